format: 2
order: 5
title: Sweep from a CSV file
about: One task for each row. Write {NAME} in the command for the column called NAME.
fields:
  name: sweep
  csv: ""
  array: ""
  gpus: ""
  gpu-type: ""
  cores: 1
  memory: 4G
  time: 1h
