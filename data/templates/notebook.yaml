format: 2
order: 11
title: Notebook
about: JupyterLab on a compute node. Once it runs, berth shows how to open it on your own computer.
setup: |
  # 'berth connect' finds the server's address and token here. Only you can read them.
  job=${SLURM_JOB_ID:-${PBS_JOBID:-$(sed -n 's/^ClusterId = //p' "${_CONDOR_JOB_AD:-/dev/null}")}}
  job=${job%%.*}
  server=~/.local/state/berth/servers/${job:-$$}
  trap 'rm -rf "$server"' EXIT
  host=$(hostname)
  while port=$(shuf -i 20000-29999 -n 1) && (: <"/dev/tcp/$host/$port") 2>/dev/null; do :; done
  (
    umask 077
    rm -rf "$server" && mkdir -p "$server" && chmod 700 "$server" &&
      od -An -N16 -tx1 /dev/urandom | tr -d ' \n' >"$server/token" &&
      echo "http://$host:$port/lab" >"$server/address"
  ) || exit
  export JUPYTER_TOKEN_FILE=$server/token JUPYTER_RUNTIME_DIR=$server JUPYTER_PORT_RETRIES=0
  echo "To open this notebook, run: berth connect $job"
fields:
  name: notebook
  command: jupyter lab --no-browser --ip="$host" --port="$port"
  gpus: ""
  gpu-type: ""
  cores: 2
  memory: 8G
  time: 4h
