format: 1
name: juno
title: Juno, UT Dallas
scheduler: slurm
about: >
  The newest of UT Dallas's clusters, as it opened in 2025. Its 77 compute nodes have 5,184 cores,
  32,256 GB of memory and 12 GPUs.
network: 100 Gb/s Mellanox InfiniBand
match:
  hosts: [juno-l-*]
sources:
  page: UT Dallas HPCRE's page on its three clusters, written before Juno opened in 2025
  guide: The site's user guide, in github.com/utdal/Juno-user-guide, for partitions and the home quota
advice:
  - The site's later guide counts 101 nodes, and has more partitions for slices of GPUs and for desktops.
  - A job that does not say how much memory it needs gets 64 GB.
other_queues: yes
storage:
  - name: home
    source: moosefs
    optional: yes
    soft: 50000000000 bytes # 50 GB, in mfsgetquota's powers of 1000
    hard: 55000000000 bytes
    soft_files: 300,000
    according_to: guide
queues:
  - name: dev
    about: For short jobs and trying things out, on eight of the nodes of normal.
    max_time: 2 hours
    max_nodes: 1
    per_user: &per_user {running: 4, queued: 8}
    source: guide
  - {name: normal, max_time: 2 days, max_nodes: 8, per_user: *per_user, source: guide}
  - {name: h100, max_time: 2 days, max_nodes: 1, per_user: *per_user, source: guide}
  - name: a30
    about: The guide has two of these nodes here, and the other two cut into slices.
    max_time: 2 days
    max_nodes: 2
    per_user: *per_user
    source: guide
nodes:
  - count: 64
    processor: &epyc 2 x AMD EPYC 9334, 2.7 GHz, each with 32 cores, 64 threads and 128 MB of cache
    sockets: 2
    cores: 64
    memory: 384 GB
    queues: [normal]
    source: [page, guide]
  - count: 8
    processor: *epyc
    sockets: 2
    cores: 64
    memory: 384 GB
    queues: [normal, dev]
    source: [page, guide]
  - count: 1
    processor: 2 x Intel Xeon Platinum 8462Y, 2.8 GHz, each with 32 cores, 64 threads and 60 MB of cache
    sockets: 2
    cores: 64
    memory: 512 GB
    gpus: [{type: h100, count: 4}]
    about: NVIDIA HGX H100, each with 80 GB of HBM3.
    queues: [h100]
    source: [page, guide]
  - count: 4
    processor: 2 x AMD EPYC 9534, 2.4 GHz, each with 64 cores, 128 threads and 256 MB of cache
    sockets: 2
    cores: 128
    memory: 1 TB
    gpus: [{type: a30, count: 2}]
    about: Each A30 has 24 GB.
    queues: [a30]
    source: [page, guide]
