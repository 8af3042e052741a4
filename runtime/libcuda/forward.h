/* SPDX-License-Identifier: MIT */
/* <cuda.h> for plain compilers under "mockgpu run": a toolkit's if there is one, or else ours. */
#pragma GCC system_header

#if __has_include_next(<cuda.h>)
#include_next <cuda.h>
#else
#include "../lib/mockgpu/include/cuda.h"
#endif
