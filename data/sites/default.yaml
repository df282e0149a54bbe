# What berth assumes of a cluster that it knows nothing about.
# A path whose variable is not set is passed over.
format: 1
name: default
storage:
  - name: home
    path: "~"
  - name: scratch
    paths:
      - $SCRATCH
      - $SCRATCHDIR
      - ~/scratch
      - ~/scratch.*
      - /scratch/$USER
      - /scratch/users/$USER
      - /scratch/user/$USER
    # Of two that are one inside the other, the earlier counts; so a user's comes before a group's.
    search:
      - $SCRATCH_DIR
      - $PSCRATCH
      - $MYSCRATCH
      - $VSC_SCRATCH
      - ~/*scratch*
      - ~/links/scratch
      - $SCRATCH/$USER
      - $SCRATCH/$GROUP/$USER
      - $SCRATCH/$GROUP/*/$USER
      - $SCRATCH/$GROUP
      - $SCRATCH/$GROUP/Lab
      - $GROUP_SCRATCH
      - /scratch/$GROUP/$USER
      - /scratch/*/$USER
      - /scratch/*/$GROUP/$USER
      - /scratch/*/*/$USER
      - /scratch/$GROUP
      - /scratch/*/$GROUP
      - /scratch?/$USER
      - /scratch/*/project/$GROUP/user/$USER
      - $MOUNT/scratch/$USER
  - name: project
    search:
      - $WORK
      - $PROJECT
      - $PROJECT_DIR
      - $GROUP_HOME
      - $OAK
      - $STORE
      - $VSC_DATA
      - ~/project*
      - ~/projects/*
      - ~/links/projects/*
      - ~/SHELL*
      - $CFS/$GROUP
      - $PROJECT/$GROUP
      - /project/$GROUP
      - /projects/$GROUP
      - /projects/$USER
      - /proj/$GROUP
      - /work/$USER
      - /work/$GROUP
      - /groups/$GROUP
      - /data/$GROUP
      - /n/holylabs/$GROUP
      - /n/holylabs/LABS/$GROUP
      - $MOUNT/$GROUP
      - $MOUNT/project/$GROUP
      - $MOUNT/projects/$GROUP
      - ~/*
