format: 2
order: 7
title: Notebook
about: JupyterLab on a compute node. Its log says how to reach it from your own computer.
setup: |
  port=$(shuf -i 20000-29999 -n 1)
  echo "On your own computer, run:"
  echo "  ssh -L $port:$(hostname):$port $USER@LOGIN-NODE"
  echo "then open the 127.0.0.1 link below."
fields:
  name: notebook
  command: jupyter lab --no-browser --ip="$(hostname)" --port="$port"
  gpus: ""
  gpu-type: ""
  cores: 2
  memory: 8G
  time: 4h
