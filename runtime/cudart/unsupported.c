// SPDX-License-Identifier: MIT
/* The rest of CUDA 13's runtime. Programs that import these load; calling one fails by name. */
#include "cudart.h"

#define UNSUPPORTED CUDART_UNSUPPORTED
#include "unsupported.def"
