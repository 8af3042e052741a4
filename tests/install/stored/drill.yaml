version: 1
title: The firmware crashes under a job
suite: passive
node: {config: hgx, gpus: 2}
jobs:
  - {name: train, gpu: 1, work: compute}
timeline:
  - run: {name: probe, gpu: 0}
  - inject: firmware-crash,gpu=1
  - await: Xid
  - shell: logger -t slurmd 'job 17 failed'
briefing: A job has died on this node.
hints:
  - Read the kernel log.
debrief: Xid 120 needs a reset of that GPU alone.
health: unhealthy
remedies: [reset]
source: NVIDIA's Xid catalogue
