format: 2
order: 2
title: Threads
about: One program on several cores of one node, such as OpenMP, NumPy or R's parallel.
setup: export OMP_NUM_THREADS={cpus}
fields:
  name: threads
  cores: 8
  memory: 16G
  time: 1h
