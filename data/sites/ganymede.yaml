format: 1
name: ganymede
title: Ganymede, UT Dallas
scheduler: slurm
about: >
  A condo cluster, of which these are the partitions open to every researcher at UT Dallas. The site
  gives its size as over 2,000 cores and 9 TB, and calls these partitions a fraction of it, though
  they add up to about that much.
network: 100 Gb/s Mellanox InfiniBand
match:
  hosts: [ganymede.utdallas.edu]
sources:
  page: UT Dallas HPCRE's page on its three clusters, written before Juno opened in 2025
advice:
  - Each job gets its nodes to itself, whatever it asks for. Use all of a node's cores, or they idle.
other_queues: yes
queues:
  - {name: debug, max_time: "2:00:00", whole_nodes: yes, source: page}
  - {name: normal, max_time: 4 days, whole_nodes: yes, source: page}
  - {name: 128s, max_time: 4 days, whole_nodes: yes, source: page}
  - {name: 256i, max_time: 4 days, whole_nodes: yes, source: page}
  - {name: 256h, max_time: 4 days, whole_nodes: yes, source: page}
nodes:
  - {count: 2, processor: Intel Sandy Bridge, cores: 16, memory: 32 GB, queues: [debug], source: page}
  - {count: 110, processor: Intel Sandy Bridge, cores: 16, memory: 32 GB, queues: [normal], source: page}
  - {count: 8, processor: Intel Sandy Bridge, cores: 16, memory: 128 GB, queues: [128s], source: page}
  - {count: 16, processor: Intel Ivy Bridge, cores: 20, memory: 256 GB, queues: [256i], source: page}
  - {count: 1, processor: Intel Haswell, cores: 16, memory: 256 GB, queues: [256h], source: page}
