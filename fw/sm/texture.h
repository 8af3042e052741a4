/* SPDX-License-Identifier: MIT */
/* The texture unit. Each step works on a whole warp, in loops that become vector code. */
#ifndef MG_FW_SM_TEXTURE_H
#define MG_FW_SM_TEXTURE_H

#include "fw/sm/block.h"
#include "fw/sm/texture_abi.h"
#include "uapi/texture.h"

#define VECTORIZED __attribute__((target("avx2")))
#define for_all_lanes(lane) for (int lane = 0; lane < MG_LANES; lane++)

#define WEIGHT_BITS 8
#define FULL_WEIGHT (1 << WEIGHT_BITS)
#define NR_FACES 6
#define SIGN_BIT 0x80000000u

union words {
	uint32_t u[MG_LANES];
	int32_t s[MG_LANES];
	float f[MG_LANES];
};

/* One instruction, for the lanes that name the same handle. */
struct texturing {
	struct mg_context *ctx;
	union mg_texture_request request;
	uint64_t handle;
	struct mg_texture_header header;
	const union words *layer, *coordinates, *rest; /* operands */
};

/* A texel for each lane. One with a negative coordinate is the border. */
struct texel_places {
	const int32_t *x, *y, *z;
};

/* The sum so far of texels times their weights. */
struct blend {
	double sums[4][MG_LANES];
};

/* A mask. A choice that feeds floating point would keep a loop from becoming vector code. */
static inline int32_t all_if(bool condition)
{
	return -(int32_t)condition;
}

static inline float as_float(uint32_t bits)
{
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

static inline uint32_t as_bits(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* texture.c: every access to a descriptor or a texel goes through these. */
struct mg_texture_level mg_texture_level(const struct texturing *t, uint32_t index);
void *mg_texel_locate(const struct texturing *t, uint64_t address, unsigned int size, bool write);
/* Gives each channel as it is stored, and returns the lanes that are on the border instead. */
uint32_t mg_texels_load(const struct texturing *t, const struct mg_texture_level *level,
			struct texel_places places, uint32_t lanes, union words *channels);

/* texel.c */
void mg_texels_paint_border(const struct mg_texture_header *header, uint32_t lanes,
			    union words *channels);
/* Turns stored channels into what an unfiltered read gives. */
void mg_texels_decode(const struct mg_texture_header *header, union words *channels);
/* Adds those of four stored texels that have a bit in @taps. @channels is spoilt. */
void mg_blend_add(struct blend *blend, const struct mg_texture_header *header,
		  union words channels[4][4], const union words weights[4], uint32_t taps);
void mg_blend_finish(const struct blend *blend, const struct mg_texture_header *header,
		     union words *channels);
uint32_t mg_narrow_to_half(uint32_t bits, enum mg_rounding rounding);

/* cube.c */
unsigned int mg_cube_face(const float direction[3]);
/* Where @direction meets the plane of @face, which spans 0 to 1. */
void mg_cube_project(unsigned int face, const float direction[3], float place[2]);
/* Moves a texel that is one step off an edge of @face to the next face, and returns that. */
unsigned int mg_cube_cross(unsigned int face, int32_t size, int32_t *x, int32_t *y);

/* sample.c and surface.c. These may also fill in the results of other lanes. */
void mg_texture_sample(const struct texturing *t, uint32_t lanes, union words *results);
void mg_surface_access(const struct texturing *t, uint32_t lanes, union words *results);

#endif
