# SPDX-License-Identifier: MIT
# mypy: ignore-errors
"""Reverses an array in shared memory, with NVRTC and the driver API of cuda-bindings."""

import ctypes

import numpy as np
from cuda.bindings import driver, nvrtc

SIZE = 256
SOURCE = b"""
extern "C" __global__ void reverse(int *numbers)
{
    extern __shared__ int copy[];

    copy[threadIdx.x] = numbers[threadIdx.x];
    __syncthreads();
    numbers[threadIdx.x] = copy[blockDim.x - 1 - threadIdx.x];
}
"""


def call(function, *arguments):
    error, *results = function(*arguments)
    assert error == 0, (function.__name__, error)
    return results[0] if results else None


program = call(nvrtc.nvrtcCreateProgram, SOURCE, b"reverse.cu", 0, [], [])
call(nvrtc.nvrtcCompileProgram, program, 1, [b"--gpu-architecture=compute_90"])
ptx = b" " * call(nvrtc.nvrtcGetPTXSize, program)
call(nvrtc.nvrtcGetPTX, program, ptx)

call(driver.cuInit, 0)
context = call(driver.cuCtxCreate, None, 0, call(driver.cuDeviceGet, 0))
kernel = call(driver.cuModuleGetFunction, call(driver.cuModuleLoadData, ptx), b"reverse")
numbers = np.arange(SIZE, dtype=np.int32)
memory = call(driver.cuMemAlloc, numbers.nbytes)
call(driver.cuMemcpyHtoD, memory, numbers, numbers.nbytes)
arguments = ((int(memory),), (ctypes.c_void_p,))
call(driver.cuLaunchKernel, kernel, 1, 1, 1, SIZE, 1, 1, numbers.nbytes, 0, arguments, 0)
call(driver.cuMemcpyDtoH, numbers, memory, numbers.nbytes)
call(driver.cuCtxDestroy, context)
assert (numbers == np.arange(SIZE)[::-1]).all()
print("right")
