format: 1
name: acl
title: Accelerated Computing Labs, University at Buffalo
scheduler: pbs
about: >
  Three GPU nodes for graduate students' research, with CUDA 2.0 of 2008. They are reached from the
  head node acl-primary.cse.buffalo.edu, which has no GPU.
match:
  hosts: [acl-primary, acl-primary.*]
sources:
  page: A Buffalo research group's page on its GPU clusters
advice:
  - "'qsub -q cuda -I' gives a shell on a GPU node, and 'qsub -q cuda SCRIPT' queues a job."
  - Set the CUDA paths with no blanks around "=", unlike the site's page; 'nvcc -V' then answers.
setup:
  - export PATH="$PATH:/usr/local/cuda/bin"
  - export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/cuda/lib"
queues:
  - name: cuda
    access: with an account on acl-primary; ask Dr. Vipin Chaudhary
    source: page
nodes:
  - names: acl-cadi-xeon-10,acl-cadi-opteron-[1-2]
    gpus: [{}]
    about: Their cores, memory and GPUs are not published.
    queues: [cuda]
    source: page
