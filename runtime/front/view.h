/* SPDX-License-Identifier: MIT */
/* Views of arrays, between either of CUDA's APIs and the core. */
#ifndef MG_FRONT_VIEW_H
#define MG_FRONT_VIEW_H

#include "mockgpu.h"
#include "texture_types.h"
#include "util/util.h"

enum mg_error front_view_to_core(const struct cudaResourceViewDesc *view, struct mg_view *core);
struct cudaResourceViewDesc front_view_from_core(const struct mg_view *core);

#endif
