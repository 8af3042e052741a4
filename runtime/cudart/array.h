/* SPDX-License-Identifier: MIT */
/* Arrays, as the parts of libcudart share them. */
#ifndef MG_CUDART_ARRAY_H
#define MG_CUDART_ARRAY_H

#include "cudart.h"

/* array.c */

cudaError_t cudart_format_to_core(const struct cudaChannelFormatDesc *format,
				  struct mg_format *core);
struct cudaChannelFormatDesc cudart_format_from_core(struct mg_format core);

/* array_copy.c */

/* Gives the same copy with no array in it, and with its width in bytes. */
cudaError_t cudart_resolve_arrays(const struct cudaMemcpy3DParms *copy,
				  struct cudaMemcpy3DParms *plain);
/* CUDA has only the blocking forms of these two. */
cudaError_t cudart_copy_array_run(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
				  size_t from_x, size_t from_y, size_t size,
				  enum cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudart_copy_array_box(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
				  size_t from_x, size_t from_y, size_t width, size_t height,
				  enum cudaMemcpyKind kind, cudaStream_t stream);

#endif
