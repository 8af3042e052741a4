# SPDX-License-Identifier: MIT
# mypy: ignore-errors
"""Sums each block's numbers in shared memory, with Numba's CUDA target."""

import numpy as np
from numba import cuda, int32

BLOCKS, THREADS = 256, 128


# Numba loads machine code. With line information, that keeps its PTX.
@cuda.jit(lineinfo=True)
def block_sums(numbers, sums):
    partial = cuda.shared.array(THREADS, int32)
    thread = cuda.threadIdx.x
    partial[thread] = numbers[cuda.grid(1)]
    width = THREADS // 2
    while width:
        cuda.syncthreads()
        if thread < width:
            partial[thread] += partial[thread + width]
        width //= 2
    if thread == 0:
        sums[cuda.blockIdx.x] = partial[0]


numbers = np.random.default_rng(0).integers(1000, size=BLOCKS * THREADS, dtype=np.int32)
sums = cuda.device_array(BLOCKS, np.int32)
block_sums[BLOCKS, THREADS](cuda.to_device(numbers), sums)
assert (sums.copy_to_host() == numbers.reshape(BLOCKS, THREADS).sum(axis=1)).all()
print("right")
