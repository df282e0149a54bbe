format: 2
order: 3
title: MPI
about: Many copies of one program that work together, on several nodes if needed.
parallel: true
program: mpi
fields:
  name: mpi
  nodes: ""
  tasks: 16
  cores: 1
  memory: 2G/core
  time: 1h
