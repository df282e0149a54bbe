format: 1
name: ganymede2
title: Ganymede2, UT Dallas
scheduler: slurm
about: >
  A condo cluster of 90 CPU nodes and 22 GPU nodes, most of them owned by research groups and each
  built to order. Listed here are the partitions open to all. Jobs share nodes, and some share a GPU.
network: 100 Gb/s Mellanox InfiniBand
match:
  hosts: [ganymede2.utdallas.edu]
sources:
  page: UT Dallas HPCRE's page on its three clusters, written before Juno opened in 2025
  guide: The site's user guide of May 2026, in github.com/utdal/G2-user-guide, for the home quota
advice:
  - A job in a preempt partition is killed at once when the node's owner wants it. Save checkpoints often.
  - The guide of May 2026 counts 126 nodes and 116 GPUs, and no longer lists dev and normal.
other_queues: yes
totals: {nodes: 112, gpus: 106}
storage:
  - name: home
    source: moosefs
    optional: yes
    soft: 50000000000 bytes # 50 GB, in mfsgetquota's powers of 1000
    hard: 55000000000 bytes
    soft_files: 300,000
    according_to: guide
queues:
  - {name: dev, about: For debugging and trying out scripts., max_time: "2:00:00", source: page}
  - {name: normal, about: For ordinary runs with no GPU., max_time: 2 days, source: page}
  - name: cpu-preempt
    about: Other groups' CPU nodes, at a far lower priority than their owners have.
    max_time: 7 days
    preemption: cancel
    source: page
  - name: gpu-preempt
    about: Other groups' GPU nodes, at a far lower priority than their owners have.
    max_time: 7 days
    preemption: cancel
    source: page
nodes:
  - {count: 2, processor: Intel Ice Lake, cores: 64, cpus: 128, memory: 256 GB, queues: [dev], source: page}
  - {count: 4, processor: Intel Ice Lake, cores: 64, cpus: 128, memory: 256 GB, queues: [normal], source: page}
  - count: 8
    about: The site gives their cores and memory as "VARIOUS".
    queues: [cpu-preempt]
    source: page
  - count: 6
    about: The site gives their cores, memory and GPUs as "VARIOUS".
    gpus: [{}]
    queues: [gpu-preempt]
    source: page
