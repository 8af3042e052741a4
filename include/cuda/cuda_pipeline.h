/* SPDX-License-Identifier: MIT */
/* Asynchronous copies to shared memory. Each is done at once, which no correct program can tell. */
#ifndef __MG_CUDA_PIPELINE_H
#define __MG_CUDA_PIPELINE_H

#include "cuda_runtime.h"

/* clang-format off */
__MG_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeros = 0)
{
	__builtin_memcpy(__builtin_assume_aligned(to, 4), __builtin_assume_aligned(from, 4), size - zeros);
	__builtin_memset((char *)to + size - zeros, 0, zeros);
}

__MG_DEVICE void __pipeline_commit() {}
__MG_DEVICE void __pipeline_wait_prior(size_t) {}

#endif
