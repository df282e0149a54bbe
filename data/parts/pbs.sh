#!/bin/bash
#PBS -r y

# The job runs in parts. Before the walltime ends the commands get SIGUSR1, and the next part is
# submitted. They must save a checkpoint, and resume from it when they start again.
if [[ ${PART_OF_JOB-} != "${PBS_JOBID-}" ]]; then
  max_parts='{parts}' part=1
  working_s='{working_s}' saving_s='{saving_s}' # Together they must be less than the walltime.
  set +e -m
  PART_OF_JOB=$PBS_JOBID "$0" "$@" &
  group=$!
  set +m
  while ((SECONDS < working_s)) && kill -0 "$group" 2>/dev/null; do sleep 1; done
  if ! kill -0 "$group" 2>/dev/null; then
    wait "$group"
    exit
  fi
  kill -USR1 -- "-$group"
  while ((saving_s--)) && kill -0 -- "-$group" 2>/dev/null; do sleep 1; done
  kill -KILL -- "-$group" 2>/dev/null
  echo "Part $part of at most $max_parts has stopped, and the work is not finished." >&2
  ((part < max_parts)) || exit 1
  sed "/^  max_parts=/s/ part=.*/ part=$((part + 1))/" "$0" |
    (cd -- "$PBS_O_WORKDIR" && qsub -W "depend=afterany:$PBS_JOBID")
  exit 1
fi
