format: 1
name: ccr
title: CCR's Fermi GPU cluster, University at Buffalo
scheduler: pbs
about: >
  The GPU cluster of the Center for Computational Research, on Red Hat Enterprise Linux 5.5 with
  kernel 2.6.18, as a long outdated page describes it.
network: QDR InfiniBand, 40 Gb/s, by Mellanox MT26428 cards
sources:
  page: A Buffalo research group's page on its GPU clusters
  docs: CCR's documentation, in github.com/ubccr/ccrdocs, for what it runs today
advice:
  - CCR now runs Slurm on two clusters, ub-hpc and faculty. There berth needs no profile.
queues:
  - name: gpu
    about: The only way to the GPU cluster.
    access: by request; contact CCR
    source: page
nodes:
  - count: 32
    processor: Intel Xeon X5650 (Westmere), 2.66 GHz, with 12 MB of cache
    sockets: 2
    cores: 12
    memory: 48 GB
    disk: 0.9 TB
    gpus: [{type: m2050, count: 2}]
    about: >
      Dell PowerEdge C6100. Each Tesla M2050 (Fermi) has 3 GB. Two 500 GB SATA disks at /scratch and
      a 100 GB SSD at /ss_scratch. Instruction and data caches of 128 KB.
    queues: [gpu]
    source: page
  - count: 1
    processor: Intel Xeon X7550 (Beckton), 2.0 GHz, with 18 MB of cache
    sockets: 4
    cores: 32
    memory: 256 GB
    disk: 1.9 TB
    about: >
      Dell PowerEdge R910, for which no GPU is listed. Two 500 GB SATA disks at /scratch and
      fourteen 100 GB SSDs at /ss_scratch. Instruction and data caches of 128 KB.
    queues: [gpu]
    source: page
