gpus: 2
model: a100
seed: 7
services: [nvidia-persistenced]
modules: [nvidia_drm]
nvlink: false
pci: ["0000:18:00.0", "0000:2a:00.0"]
firmware_timeout: 500ms
stall_timeout: 500ms
kernel_limit: 30s
transport: socket
faults:
  - pcie-degraded,gpu=1
