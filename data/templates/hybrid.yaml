format: 2
order: 5
title: MPI with threads
about: A few MPI ranks on each node, each with several OpenMP threads.
parallel: true
program: mpi
setup: export OMP_NUM_THREADS={cpus}
fields:
  name: hybrid
  nodes: 2
  tasks-per-node: 2
  cores: 4
  memory: 2G/core
  time: 1h
