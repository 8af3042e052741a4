/* SPDX-License-Identifier: MIT */
/* Another name that programs include. */
#include "cuda_pipeline.h"
