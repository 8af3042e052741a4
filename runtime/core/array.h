/* SPDX-License-Identifier: MIT */
/* An array is device memory with no gaps between rows. A mipmap is one allocation of several. */
#ifndef MG_RUNTIME_ARRAY_H
#define MG_RUNTIME_ARRAY_H

#include "uapi/texture.h"
#include "runtime.h"

#define MG_TEXTURE_ALIGN 512
#define MG_CUBE_FACES 6

struct mg_array {
	struct mg_handle handle;
	struct mg_array_desc desc;
	struct mg_texture_level layout;
	bool is_level;
};

struct mg_mipmap {
	struct mg_handle handle;
	unsigned int nr_levels;
	struct mg_array levels[MG_TEXTURE_MAX_LEVELS];
};

#endif
