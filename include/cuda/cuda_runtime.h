/* SPDX-License-Identifier: MIT */
/* The runtime API with its C++ overloads, and in CUDA source the language of kernels too. */
#ifndef __MG_CUDA_RUNTIME_H
#define __MG_CUDA_RUNTIME_H

/* NVIDIA's guards, by which helper headers tell what has been included. */
#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#ifdef __CUDA__
#include "detail/device.h"
#endif

#include "cuda_runtime_api.h"
#include "vector_functions.h"

static inline struct cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth)
{
	struct cudaExtent extent = { width, height, depth };

	return extent;
}

static inline struct cudaPos make_cudaPos(size_t x, size_t y, size_t z)
{
	struct cudaPos position = { x, y, z };

	return position;
}

static inline struct cudaPitchedPtr make_cudaPitchedPtr(void *start, size_t pitch, size_t width,
							size_t height)
{
	struct cudaPitchedPtr box = { start, pitch, width, height };

	return box;
}

#ifdef __cplusplus
#include "detail/overloads.h"
#include "detail/texture.h"
#endif

#endif
