format: 2
order: 5
title: Array
about: The same command many times. Write {task} in it where the array index goes.
fields:
  name: sweep
  array: 1-10
  gpus: ""
  gpu-type: ""
  cores: 1
  memory: 4G
  time: 1h
