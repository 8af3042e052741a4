/* SPDX-License-Identifier: MIT */
/* The formats of arrays, which textures of plain memory have too. */
#ifndef MG_LIBCUDA_ARRAY_H
#define MG_LIBCUDA_ARRAY_H

#include "libcuda.h"

/* What is not a format becomes one that the core refuses. */
struct mg_format libcuda_format_to_core(CUarray_format format, unsigned int channels);
CUarray_format libcuda_format_from_core(struct mg_format core);

#endif
