/* SPDX-License-Identifier: MIT */
/* Programs name this header; its contents are elsewhere. */
#include "cuda_runtime.h"
