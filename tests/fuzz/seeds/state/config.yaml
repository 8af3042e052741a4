gpus: 4
model: a100
seed: 7
nvlink: on
modules: [nvidia_drm]
services: [nvidia-persistenced]
faults:
  - off-bus,gpu=1,at=2s
