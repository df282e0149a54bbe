format: 2
order: 6
title: Interactive shell
about: A shell on a compute node, for testing. It ends when you type exit.
interactive: true
fields:
  name: shell
  gpus: ""
  gpu-type: ""
  cores: 2
  memory: 8G
  time: 1h
