/* SPDX-License-Identifier: MIT */
#ifndef MG_CUDART_LOAD_H
#define MG_CUDART_LOAD_H

#include "cudart.h"
#include "runtime/front/front.h"

/* Loads @count pieces of embedded code on @device, the current one, as one module. */
cudaError_t cudart_load(const void *const *units, size_t count, int device,
			struct mg_module **module, unsigned int *arch);
/* The caller frees @text. */
cudaError_t cudart_extract(const void *code, size_t size, int device, char **text);

/* registry.c: a library is an image that owns its PTX, and names its kernels as they are asked for. */

struct image;

struct image *cudart_add_library(char *text);
cudaError_t cudart_remove_library(struct image *library);
cudaError_t cudart_library_module(struct image *library, struct mg_module **module);
cudaError_t cudart_library_kernel(struct image *library, const char *name, cudaKernel_t *kernel);

#endif
