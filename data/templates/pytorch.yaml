format: 2
order: 5
title: PyTorch on several nodes
about: Distributed training. torchrun starts your command once for each GPU, on every node.
parallel: true
program: pytorch
fields:
  name: train
  gpus: 1/node
  gpu-type: ""
  nodes: 2
  tasks-per-node: 1
  cores: 4
  memory: 16G
  time: 1h
