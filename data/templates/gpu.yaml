format: 2
order: 4
title: GPU
about: Training, inference or simulation on one or more graphics processors.
fields:
  name: gpu-job
  gpus: 1
  gpu-type: ""
  cores: 4
  memory: 16G
  time: 1h
