format: 2
order: 6
title: Interactive shell
about: A prompt on a compute node, for trying things out. It ends when you type exit.
interactive: true
fields:
  name: shell
  gpus: ""
  gpu-type: ""
  cores: 2
  memory: 8G
  time: 1h
