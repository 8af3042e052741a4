/* SPDX-License-Identifier: MIT */
#ifndef MG_CUDART_LOAD_H
#define MG_CUDART_LOAD_H

#include "cudart.h"
#include "runtime/front/front.h"

/* Loads @count pieces of embedded code on @device, the current one, as one module. */
cudaError_t cudart_load(const void *const *units, size_t count, int device,
			struct mg_module **module, unsigned int *arch);

#endif
