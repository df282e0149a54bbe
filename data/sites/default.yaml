# What berth assumes of a cluster that it knows nothing about.
format: 1
name: default
storage:
  - name: home
    path: "~"
  - name: scratch
    # The first that exists is used. A path whose variable is not set is passed over.
    paths:
      - $SCRATCH
      - $SCRATCHDIR
      - ~/scratch
      - ~/scratch.*
      - /scratch/$USER
      - /scratch/users/$USER
      - /scratch/user/$USER
