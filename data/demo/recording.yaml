format: 1
scheduler: slurm
taken: 1798201694
user: "alice"
uid: 1001
groups: []
storage: ["home", "scratch"]
