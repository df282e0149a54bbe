format: 2
order: 1
title: One core
about: A script or program that does one thing at a time.
fields:
  name: job
  cores: 1
  memory: 4G
  time: 1h
