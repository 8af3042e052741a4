/* SPDX-License-Identifier: MIT */
/*
 * What a texture or surface handle points to, in device memory. The runtime writes it and the SMs
 * read it. A kernel can overwrite it like any other memory, so the SMs trust none of it.
 */
#ifndef MG_UAPI_TEXTURE_H
#define MG_UAPI_TEXTURE_H

#include <linux/types.h>

#define MG_TEXTURE_MAGIC 0x31584554u
#define MG_TEXTURE_MAX_LEVELS 18
#define MG_TEXTURE_MAX_SIZE 131072u /* along an axis that is sampled */

enum mg_texel_kind {
	MG_TEXEL_SIGNED,
	MG_TEXEL_UNSIGNED,
	MG_TEXEL_FLOAT,
	MG_TEXEL_SNORM, /* integers that read as -1 to 1 */
	MG_TEXEL_UNORM, /* and as 0 to 1 */
};

/* What lies beyond an edge. */
enum mg_texture_edge {
	MG_EDGE_WRAP,
	MG_EDGE_CLAMP,
	MG_EDGE_MIRROR,
	MG_EDGE_BORDER,
};

#define MG_TEXTURE_NORMALIZED 0x1u /* coordinates run from 0 to 1 */
#define MG_TEXTURE_LINEAR 0x2u
#define MG_TEXTURE_LINEAR_LEVELS 0x4u
#define MG_TEXTURE_SRGB 0x8u
#define MG_TEXTURE_SEAMLESS 0x10u
#define MG_TEXTURE_LAYERED 0x20u
#define MG_TEXTURE_CUBE 0x40u

/* Slices of rows. A slice is a layer, a cube's face or a step in depth. */
struct mg_texture_level {
	__u64 address;
	__u32 size[3];
	__u32 pitch; /* bytes from row to row */
};

struct mg_texture_header {
	__u32 magic;
	__u8 kind;
	__u8 channel_size;
	__u8 channels;
	__u8 flags;
	__u8 edges[3];
	__u8 nr_levels;
	__s32 bias, lowest, highest; /* of the level of detail, in 256ths */
	__u32 border[4]; /* the bits of floats */
};

struct mg_texture_descriptor {
	struct mg_texture_header header;
	struct mg_texture_level levels[MG_TEXTURE_MAX_LEVELS];
};

#endif
