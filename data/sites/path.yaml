format: 1
name: path
title: The PATh Facility
scheduler: condor
about: >
  An HTCondor pool of about 30,000 cores at six sites, with no queues and no shared file system.
  Most machines have 64 cores and 256 GB, some 128 and 512 GB; GPU machines have four 40 GB A100s.
  How many there are of each is not all published, so berth lists none.
match:
  hosts: ["*.facility.path-cc.io"]
sources:
  page: The PATh Facility's page on GPUs
  facility: https://path-cc.io/facility/index.html
  guides: https://portal.path-cc.io/documentation/
  charges: https://portal.path-cc.io/documentation/overview/references/credit-account-charges
  manual: HTCondor's manual, on the ClassAd function versioncmp
advice:
  - Ask with request_gpus, request_cpus, request_memory and request_disk, and for a GPU only if your software uses one.
  - Ask for as little as you can. Each requirement leaves fewer machines, and none at all is best.
  - GPUs_Capability is the compute capability (8.0 for an A100), GPUs_DriverVersion the newest GPU libraries that it supports, and GPUs_GlobalMemoryMb its memory.
  - For 8 GB of GPU memory or more, write requirements = (GPUs_GlobalMemoryMb >= 8192).
  - For an A100 or newer, write gpus_minimum_capability = 8.0, or before HTCondor 23.5 require_gpus = Capability >= 8.0. The page's versioncmp("8.0", GPUs_Capability) >= 0 selects older GPUs.
  - A job runs on one machine, and has only the files that transfer_input_files sends. The guides advise at most 8 cores.
  - '+ProjectName = "NAME", with the quotes, picks the account to charge.'
  - Credits are charged for what a job requests, reruns included, and CPU and GPU credits are kept apart. No command reports the balance.
  - Bring machine-learning libraries in a container.
storage:
  - name: home
    soft: 50G
    according_to: guides
  - name: data
    path: /path-facility/data/$USER
    soft: 500G
    soft_files: 250,000
    according_to: guides
# For an hour. The site's accounting code differs for GPU jobs of over 16 cores a GPU, and for
# over 128 GB of extra memory, and a hyperthread costs 40% less: what these give is an estimate.
credits:
  source: charges
  cpu_jobs:
    cpu: {rates: {1: 1.0, 8: 1.2, 32: 1.5, more: 2.0}}
    memory: {free: 2, rates: {8: 0.125, 32: 0.25, 128: 0.375, 512: 0.5}}
  gpu_jobs:
    gpu: {rates: {1: 1.0, 2: 1.2, 3: 1.5, 4: 2.0}}
    cpu: {free: 16, by_share: true, rates: {48: 0.125, more: 0.20}}
    memory: {free: 128, by_share: true, rates: {384: 0.012, more: 0.020}}
