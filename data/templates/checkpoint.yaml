format: 2
order: 5
title: Long work, in parts
about: Goes on after the time limit or a preemption. The program must resume from a checkpoint.
fields:
  name: long
  gpus: ""
  gpu-type: ""
  cores: 4
  memory: 16G
  time: 12h
  parts: 5
