/* SPDX-License-Identifier: MIT */
/*
 * How compiled code asks for a texture or surface instruction. The handles are in the context's
 * @address. The other operands fill its @data with one word for each lane, in this order: the
 * layer, the coordinates, the level or both gradients, the offsets, and what is to be stored.
 */
#ifndef MG_FW_SM_TEXTURE_ABI_H
#define MG_FW_SM_TEXTURE_ABI_H

#include "fw/sm/abi.h"

#define MG_FIRST_RESULT_WORD 12

_Static_assert(sizeof(((struct mg_context *)0)->data) >=
		       (MG_FIRST_RESULT_WORD + 4) * sizeof(uint32_t[MG_LANES]),
	       "the planes hold a texture instruction's operands and results");

enum mg_texture_op {
	MG_TEXTURE_SAMPLE,
	MG_TEXTURE_GATHER,
	MG_TEXTURE_QUERY,
	MG_SURFACE_LOAD,
	MG_SURFACE_STORE,
	MG_SURFACE_REDUCE,
};

enum mg_texture_detail {
	MG_DETAIL_BASE,
	MG_DETAIL_LEVEL,
	MG_DETAIL_GRADIENTS,
};

enum mg_surface_bounds {
	MG_BOUNDS_TRAP,
	MG_BOUNDS_CLAMP,
	MG_BOUNDS_ZERO,
};

enum mg_texture_query {
	MG_QUERY_WIDTH,
	MG_QUERY_HEIGHT,
	MG_QUERY_DEPTH,
	MG_QUERY_LAYERS,
	MG_QUERY_LEVELS,
};

union mg_texture_request {
	struct {
		uint32_t op : 3;
		uint32_t axes : 2; /* how many coordinates */
		uint32_t layered : 1;
		uint32_t cube : 1;
		uint32_t integer : 1; /* coordinates */
		uint32_t detail : 2;
		uint32_t offsets : 1;
		uint32_t half : 1; /* results */
		uint32_t channel : 2; /* that is gathered */
		uint32_t query : 3;
		uint32_t bounds : 2;
		uint32_t size : 4; /* of a surface's element; one of 8 bytes takes two words */
		uint32_t count : 3;
		uint32_t combiner : 4;
		uint32_t is_signed : 1;
	};
	uint32_t bits;
};

#endif
