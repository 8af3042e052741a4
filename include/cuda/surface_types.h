/* SPDX-License-Identifier: MIT */
/* Programs name this header; its contents are elsewhere. */
#include "texture_types.h"
