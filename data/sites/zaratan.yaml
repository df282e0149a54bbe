format: 1
name: zaratan
title: Zaratan, University of Maryland
scheduler: slurm
url: https://hpcc.umd.edu/home/clusters/zaratan/
about: The campus cluster. Jobs are charged in SUs by their most expensive resource, not by the sum.
match:
  hosts: ["*.zaratan.umd.edu"]
sources:
  page: A UMD course's page on its compute resource, for the home quota, team figures and advice
  umd: https://hpcc.umd.edu/home/clusters/zaratan/
  lab: Slurm's output in 2024, in github.com/Bix4UMD/BIOI611_lab (docs/basic_linux.ipynb)
  notes: A user's notes of September 2026, in github.com/morph-graphs/morph_graph (zaratan.md)
advice:
  - Login nodes are shared. Use them to edit, move data, and submit and watch jobs; run the rest as a job.
  - Home holds 10 GB. Keep data sets, models and checkpoints on scratch or project storage.
  - "'berth caches --apply' moves the conda, Hugging Face and DeepSpeed caches to ~/scratch."
  - A course's teams are each asked to stay under about 9,000 SU and 400 GB; 'berth team' tracks this.
  - QOS scavenger is free and preemptible, and the site refuses it for GPU jobs.
  - The site's documentation at https://hpcc.umd.edu may need UMD's GlobalProtect VPN.
team:
  budget: 9000 SU
  storage: 400 GB
charge: largest
filter:
  rules:
    - when: {qos: scavenger, gpus: yes}
      refuse: yes
      says: QOS scavenger is only for jobs that use no GPU.
      source: notes
    - {when: {partition: gpu, gpu_type: a100}, set: {partition: gpu-a100}, source: notes}
    - {when: {partition: gpu, gpu_type: h100}, set: {partition: gpu-h100}, source: notes}
    - {when: {partition: gpu, gpu_type: v100}, set: {partition: gpu-v100}, source: notes}
    - when: {partition: gpu, gpu_type: a100_1g.5gb}
      set: {partition: gpu-a100_1g.5gb}
      source: notes
storage:
  - {name: home, hard: 10 GB, according_to: page}
  - name: scratch
    paths: [~/scratch, ~/scratch.*, $SCRATCH]
    search: [/scratch/zt1/project/$GROUP/user/$USER]
    source: scratch_quota
    optional: yes
queues:
  - name: standard
    default: yes
    max_time: 7 days
    default_time: 15 min
    prices: {cpu: 1, memory: 0.25}
    source: lab
  - {name: debug, max_time: 15 min, default_time: 15 min, source: lab}
  - {name: bigmem, max_time: 7 days, default_time: 15 min, source: lab}
  - {name: serial, max_time: 14 days, default_time: 15 min, source: lab}
  - name: scavenger
    about: For free, preemptible jobs that use no GPU.
    max_time: 14 days
    default_time: 15 min
    source: [lab, notes]
  - name: gpu
    about: The site moves each job to the partition for its type of GPU, whose prices then apply.
    max_time: 7 days
    default_time: 15 min
    moves_to: [gpu-a100, gpu-h100, gpu-a100_1g.5gb, gpu-v100]
    source: notes
  - name: gpu-a100
    max_time: 7 days
    default_time: 15 min
    per_user: {"gpu:a100": 38}
    prices: {cpu: 1.5, memory: 0.375, "gpu:a100": 48}
    source: notes
  - name: gpu-h100
    max_time: 7 days
    default_time: 15 min
    per_user: {"gpu:h100": 16}
    prices: {cpu: 6, memory: 1.125, "gpu:h100": 144}
    source: notes
  - name: gpu-a100_1g.5gb
    about: Slices of an A100, for trying things out.
    max_time: 7 days
    default_time: 15 min
    per_user: {"gpu:a100_1g.5gb": 10}
    prices: {cpu: 1.5, memory: 0.375, "gpu:a100_1g.5gb": 7}
    source: notes
  - name: gpu-v100
    max_time: 7 days
    default_time: 15 min
    prices: {cpu: 1.2, memory: 0.03125, "gpu:v100": 12}
    source: notes
nodes:
  - count: 360
    cores: 128
    memory: 512 GiB
    usable_memory: 500 GiB
    queues: [standard]
    source: [umd, lab]
  - {count: 6, cores: 128, memory: 2 TiB, queues: [bigmem], source: umd}
  - names: gpu-b9-[1-7],gpu-b10-[1-7],gpu-b11-[1-5]
    processor: AMD EPYC 7763
    cores: 128
    memory: 512 GiB
    usable_memory: 500 GiB
    gpus: [{type: a100, count: 4}]
    about: Each A100 has 40 GB. InfiniBand, and about 12 TB of local NVMe.
    queues: [gpu, gpu-a100]
    source: [umd, notes]
  - names: gpu-b11-6
    processor: AMD EPYC 7763
    cores: 128
    memory: 512 GiB
    usable_memory: 500 GiB
    gpus: [{type: a100_1g.5gb, count: 28}]
    about: Four A100s, each cut into seven slices of 5 GB.
    queues: [gpu, gpu-a100_1g.5gb]
    source: [umd, notes]
  - names: gpu-a6-[2-9]
    processor: Intel Xeon 8468
    sockets: 2
    cores: 96
    memory: 512 GiB
    usable_memory: 500 GiB
    gpus: [{type: h100, count: 4}]
    about: Each H100 has 80 GB. InfiniBand, and about 12 TB of local NVMe.
    queues: [gpu, gpu-h100]
    source: [umd, notes]
  - names: gpu-a5-1
    processor: Intel Xeon 6248
    sockets: 2
    cores: 40
    memory: 1.5 TB
    disk: 120 GB
    gpus: [{type: v100, count: 4}]
    about: It has no InfiniBand.
    queues: [gpu, gpu-v100]
    source: notes
