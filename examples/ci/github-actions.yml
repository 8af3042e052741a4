# SPDX-License-Identifier: MIT
# Save as .github/workflows/gpu.yml, and set the variable MOCKGPU_REPOSITORY to OWNER/NAME.
name: gpu
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      # Only drills need these.
      options: >-
        --device /dev/fuse --cap-add SYS_ADMIN --security-opt seccomp=unconfined
        --security-opt apparmor=unconfined --security-opt systempaths=unconfined
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.MOCKGPU_REPOSITORY }}
          path: mockgpu
      - name: Install mockgpu
        run: |
          apt-get update && apt-get install -y --no-install-recommends make
          make -C mockgpu deb
          apt-get install -y --no-install-recommends ./mockgpu/build/mockgpu_*.deb
      - name: Test CUDA code
        run: |
          mockgpu-cc mockgpu/examples/matmul.cu -o matmul
          mockgpu run --check ./matmul
      - name: Grade a recovery script
        run: mockgpu drill run --junit drills.xml passive -- mockgpu/examples/ops/recover.sh
