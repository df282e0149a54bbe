format: 1
name: monsoon
title: Monsoon, Northern Arizona University
scheduler: slurm
about: >
  A cluster of many generations, whose nodes are chosen by feature. The site publishes no cores,
  memory, GPU counts, partitions or limits, except that himem nodes take requests up to 1963 GiB.
match:
  hosts: [monsoon.hpc.nau.edu]
sources:
  page: Monsoon's page on node features
advice:
  - Features go in --constraint, joined by &. Stock Slurm refuses the page's --gres=il:a100; write -C 'il&a100' --gpus=1.
  - A GPU feature alone gives the node but no GPU. Ask for one too.
  - bw is Broadwell, sl Sky Lake or Cascade Lake, il Ice Lake, and gr Granite Rapids. The page lists hw (Haswell), which no node has.
  - No avx512 node is tagged avx2, so -C avx2 excludes those. amd and epyc mark the same nodes.
other_queues: yes
# No node is taken to offer more memory than the high-memory ones do.
nodes:
  - names: cn1
    processor: Intel Broadwell
    features: [gpu, avx2, bw, v100]
    gpus: [{type: v100}]
    memory_at_most: 1963 GiB
    source: page
  - names: cn2
    processor: AMD EPYC
    features: [gpu, avx2, amd, epyc, a100]
    gpus: [{type: a100}]
    memory_at_most: 1963 GiB
    source: page
  - names: cn3
    processor: Intel Ice Lake
    features: [gpu, avx512, il, a100]
    gpus: [{type: a100}]
    memory_at_most: 1963 GiB
    source: page
  - names: cn[4-27]
    processor: AMD EPYC
    features: [avx2, amd, epyc]
    memory_at_most: 1963 GiB
    source: page
  - names: cn[28-30]
    processor: AMD EPYC
    features: [himem, avx2, amd, epyc]
    usable_memory: 1963 GiB
    source: page
  - names: cn[31-32]
    processor: Intel Granite Rapids
    features: [gpu, avx512, h200, gr]
    gpus: [{type: h200}]
    memory_at_most: 1963 GiB
    source: page
  - names: cn33
    processor: Intel Broadwell
    features: [gpu, avx2, bw, p100]
    gpus: [{type: p100}]
    memory_at_most: 1963 GiB
    source: page
  - names: cn34
    processor: Intel Granite Rapids
    features: [gpu, avx2, bw, h200_mig]
    gpus: [{type: h200_mig}]
    memory_at_most: 1963 GiB
    about: Tagged as Broadwell, unlike the other nodes with this processor.
    source: page
  - names: cn[35-69]
    processor: Intel Broadwell
    features: [avx2, bw]
    memory_at_most: 1963 GiB
    source: page
  - names: cn[70-105]
    processor: Intel Sky Lake
    features: [avx512, sl]
    memory_at_most: 1963 GiB
    source: page
  - names: cn[106-108]
    processor: Intel Cascade Lake
    features: [avx512, sl]
    memory_at_most: 1963 GiB
    source: page
  - names: cn109
    processor: Intel Granite Rapids
    features: [gpu, avx512, rtx6000, gr]
    gpus: [{type: rtx6000}]
    memory_at_most: 1963 GiB
    source: page
