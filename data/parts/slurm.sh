#!/bin/bash
#SBATCH --requeue
#SBATCH --signal=B:TERM@{warning_s}
#SBATCH --open-mode=append

# The job runs in parts. Before the time limit the commands get SIGUSR1, and the job is requeued;
# also after a preemption. They must save a checkpoint, and resume from it when they start again.
if [[ ${PART_OF_JOB-} != "${SLURM_JOB_ID-}" ]]; then
  max_parts='{parts}' part=$((${SLURM_RESTART_COUNT:-0} + 1))
  job=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
  state() { squeue -h -t all -j "$job" -O state:30,preempttime:30; }
  await_commands() {
    local left='{saving_s}'
    signalled=
    while [[ ! $signalled ]] && ((left--)) && kill -0 -- "-$group" 2>/dev/null; do sleep 1; done
  }
  signalled=
  trap 'signalled=yes' TERM
  set +e -m
  PART_OF_JOB=$SLURM_JOB_ID "$0" "$@" &
  group=$!
  set +m
  wait "$group"
  status=$? now=$(state)
  [[ $signalled || $now == *:* ]] || exit "$status" # A preempted job's state has a time.
  if [[ $now == RUNNING* || ! $now ]]; then
    kill -USR1 -- "-$group" 2>/dev/null
    await_commands
    kill -KILL -- "-$group" 2>/dev/null
    now=$(state)
  fi
  if [[ $now == RUNNING* || $now == *:* ]]; then # Otherwise it was cancelled.
    echo "Part $part of at most $max_parts has stopped, and the work is not finished." >&2
    ((part >= max_parts)) || scontrol requeue "$job"
  fi
  await_commands
  exit 1
fi
