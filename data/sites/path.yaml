format: 1
name: path
title: The PATh Facility
scheduler: condor
about: >
  An HTCondor pool with a growing number of GPUs, most of them A100s. It has no queues, and its
  page on GPUs gives no inventory.
sources:
  page: The PATh Facility's page on GPUs
  manual: HTCondor's manual, on the ClassAd function versioncmp
advice:
  - Ask with request_gpus, request_cpus, request_memory and request_disk, and for a GPU only if your software uses one.
  - Ask for as little as you can. Each requirement leaves fewer machines, and none at all is best.
  - GPUs_Capability is the compute capability (8.0 for an A100), GPUs_DriverVersion the newest GPU libraries that it supports, and GPUs_GlobalMemoryMb its memory.
  - For 8 GB of GPU memory or more, write requirements = (GPUs_GlobalMemoryMb >= 8192).
  - For an A100 or newer, write requirements = (GPUs_Capability >= 8.0). The page's versioncmp("8.0", GPUs_Capability) >= 0 selects older GPUs.
  - Bring machine-learning libraries in a container.
