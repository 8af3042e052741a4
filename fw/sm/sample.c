// SPDX-License-Identifier: MIT
/*
 * Which texels a sample takes, and their weights, as measured on Hopper. Positions and the level
 * of detail have 8 bits of fraction. The weight of a level is split along z, then x, then y, and
 * rounded to 8 bits each time.
 */
#include <math.h>

#include "fw/sm/texture.h"

#define FINE_BITS (WEIGHT_BITS + 1) /* of a position that is yet to be rounded */
#define UNIT_BITS 23 /* of fraction, in a normalized coordinate */
/* Such a coordinate has two bits fewer at a size of 1,000, but not at 100,003. This is a guess. */
#define COARSE_SIZE 16384

struct sample {
	const struct texturing *t;
	union words at[3];
	union words slice; /* unless there is a third axis */
	const union words *offsets;
	unsigned int axes;
	bool is_linear; /* it takes two texels along each axis */
	bool is_seamless;
};

/* Two neighbours along an axis, and the second one's share. */
struct span {
	int32_t index[2][MG_LANES];
	int32_t share[MG_LANES];
};

static const union words zeros;

/* Rounds @bits times @scale down. NaNs and subnormal numbers count as 0. */
static always_inline int32_t to_fixed(uint32_t bits, float limit, float scale)
{
	int32_t size = (int32_t)(bits & ~SIGN_BIT), whole;
	float scaled;

	size = min(size, (int32_t)as_bits(limit)) & all_if(size <= 0x7f800000) &
	       all_if(size >= 0x800000);
	scaled = as_float(size | (bits & SIGN_BIT)) * scale;
	whole = (int32_t)scaled;
	return whole - ((float)whole > scaled);
}

/* The same number modulo 2. */
static always_inline uint32_t drop_periods(uint32_t bits)
{
	float small = as_float(bits & all_if((bits & ~SIGN_BIT) < as_bits(0x1p24f)));

	return as_bits(small - (float)((int32_t)small & ~1));
}

static always_inline void scale_up(const union words *at, int32_t size, bool repeats,
				   int32_t *restrict fine)
{
	const int32_t lift = 1 << 30; /* so that truncation rounds down */
	int32_t kept = size <= COARSE_SIZE ? ~3 : ~0;
	double scale = (double)size / BIT(UNIT_BITS - FINE_BITS);

	if (repeats)
		for_all_lanes(lane)
			fine[lane] = to_fixed(drop_periods(at->u[lane]), 4, BIT(UNIT_BITS));
	else
		for_all_lanes(lane)
			fine[lane] = to_fixed(at->u[lane], 15, BIT(UNIT_BITS));
	for_all_lanes(lane)
		fine[lane] = (int32_t)((fine[lane] & kept) * scale + lift) - lift;
}

static always_inline void repeat(int32_t *index, int32_t size, int32_t period)
{
	const int32_t lift = 64; /* periods, which is more than an offset can go back */
	double inverse = 1.0 / period;

	for_all_lanes(lane) {
		int32_t turns = (int32_t)((index[lane] + 0.5) * inverse + lift) - lift;
		int32_t rest = index[lane] - turns * period;

		index[lane] = rest < size ? rest : period - 1 - rest;
	}
}

static always_inline void confine(int32_t *index, int32_t size, enum mg_texture_edge edge)
{
	if (edge == MG_EDGE_CLAMP)
		for_all_lanes(lane)
			index[lane] = min(max(index[lane], 0), size - 1);
	else if (edge == MG_EDGE_BORDER)
		for_all_lanes(lane)
			index[lane] = index[lane] < size ? index[lane] : -1;
	else
		repeat(index, size, edge == MG_EDGE_MIRROR ? 2 * size : size);
}

/* Hardware keeps six bits of an offset. */
static always_inline void add_offsets(int32_t *restrict positions, const union words *offsets,
				      int bits)
{
	for_all_lanes(lane)
		positions[lane] += ((int32_t)(offsets->u[lane] << 26) >> 26) * (1 << bits);
}

/* A seam is an edge that positions may pass, for cross_seams() to put right. */
static enum mg_texture_edge edge_of(const struct sample *s, unsigned int axis)
{
	if (s->t->request.cube && s->t->header.flags & MG_TEXTURE_SEAMLESS)
		return s->is_seamless ? MG_EDGE_BORDER : MG_EDGE_CLAMP;
	return s->t->header.edges[axis] & 3;
}

static VECTORIZED void find_span(const struct sample *s, unsigned int axis, int32_t size,
				 struct span *restrict span)
{
	const struct texturing *t = s->t;
	enum mg_texture_edge edge = edge_of(s, axis);
	bool repeats = edge == MG_EDGE_WRAP || edge == MG_EDGE_MIRROR;
	int32_t fine[MG_LANES], lowest = INT32_MIN, highest = INT32_MAX;

	if (t->header.flags & MG_TEXTURE_NORMALIZED || t->request.cube)
		scale_up(&s->at[axis], size, repeats, fine);
	else
		for_all_lanes(lane)
			fine[lane] = to_fixed(s->at[axis].u[lane], 0x1p20f, BIT(FINE_BITS));
	if (t->request.offsets && axis < t->request.axes)
		add_offsets(fine, &s->offsets[axis], FINE_BITS);
	if (!s->is_linear) {
		for_all_lanes(lane) {
			span->index[0][lane] = fine[lane] >> FINE_BITS;
			span->index[1][lane] = span->share[lane] = 0;
		}
		confine(span->index[0], size, edge);
		return;
	}
	if (edge == MG_EDGE_CLAMP && t->request.op != MG_TEXTURE_GATHER) {
		lowest = 0;
		highest = (size - 1) * FULL_WEIGHT;
	}
	for_all_lanes(lane) {
		int32_t position = ((fine[lane] + 1) >> 1) - FULL_WEIGHT / 2;

		position = min(max(position, lowest), highest);
		span->index[0][lane] = position >> WEIGHT_BITS;
		span->index[1][lane] = (position >> WEIGHT_BITS) + 1;
		span->share[lane] = position & (FULL_WEIGHT - 1);
	}
	for (int i = 0; i < 2 && !s->is_seamless; i++)
		confine(span->index[i], size, edge);
}

static VECTORIZED void find_spans(const struct sample *s, const struct mg_texture_level *level,
				  struct span *restrict spans)
{
	uint32_t last = level->size[2] - 1;

	for (unsigned int axis = 0; axis < s->axes; axis++)
		find_span(s, axis, (int32_t)level->size[axis], &spans[axis]);
	if (s->axes == 2)
		for_all_lanes(lane)
			spans[2].index[0][lane] = (int32_t)min(s->slice.u[lane], last);
}

static void load(const struct texturing *t, const struct mg_texture_level *level,
		 struct texel_places places, uint32_t lanes, union words *channels)
{
	uint32_t border;

	memset(channels, 0, t->header.channels * sizeof(*channels));
	border = mg_texels_load(t, level, places, lanes, channels);
	if (border && !t->request.integer)
		mg_texels_paint_border(&t->header, border, channels);
}

/* A cube has no texel beyond a corner, so the three that meet there share its weight. */
static void share_corner(union words weights[4], unsigned int corner, unsigned int lane)
{
	int32_t weight = weights[corner].s[lane], third = (weight + 1) / 3;

	weights[corner].s[lane] = 0;
	weights[corner ^ 1].s[lane] += third;
	weights[corner ^ 2].s[lane] += third;
	weights[corner ^ 3].s[lane] += weight - 2 * third;
}

static void cross_seams(struct texel_places *places, union words moved[3], int32_t size,
			uint32_t lanes, union words weights[4], unsigned int tap)
{
	memcpy(&moved[0], places->x, sizeof(*moved));
	memcpy(&moved[1], places->y, sizeof(*moved));
	memcpy(&moved[2], places->z, sizeof(*moved));
	*places = (struct texel_places){ moved[0].s, moved[1].s, moved[2].s };
	for_each_bit(lane, lanes) {
		int32_t *x = &moved[0].s[lane], *y = &moved[1].s[lane];
		bool off_x = *x < 0 || *x >= size, off_y = *y < 0 || *y >= size;
		uint32_t face = moved[2].u[lane] % NR_FACES;

		if (off_x && off_y) {
			share_corner(weights, tap, lane);
			*x = *y = -1;
		} else if (off_x || off_y) {
			moved[2].u[lane] += mg_cube_cross(face, size, x, y) - face;
		}
	}
}

static always_inline int32_t part_of(int32_t weight, int32_t share)
{
	return (weight * share + FULL_WEIGHT / 2) >> WEIGHT_BITS;
}

static always_inline void split_weight(const int32_t *weight, const struct span *spans,
				       union words *restrict weights)
{
	for_all_lanes(lane) {
		int32_t right = part_of(weight[lane], spans[0].share[lane]);
		int32_t left = weight[lane] - right, below = spans[1].share[lane];

		weights[0].s[lane] = part_of(left, FULL_WEIGHT - below);
		weights[2].s[lane] = left - weights[0].s[lane];
		weights[3].s[lane] = part_of(right, below);
		weights[1].s[lane] = right - weights[3].s[lane];
	}
}

/* Adds a square of four texels in one slice. */
static VECTORIZED void blend_square(const struct sample *s, const struct mg_texture_level *level,
				    const struct span *spans, unsigned int slice,
				    const int32_t *weight, struct blend *blend)
{
	union words weights[4], channels[4][4], moved[3];
	uint32_t taps = 0;

	split_weight(weight, spans, weights);
	for (unsigned int tap = 0; tap < 4; tap++) {
		struct texel_places places = { spans[0].index[tap % 2], spans[1].index[tap / 2],
					       spans[2].index[slice] };
		uint32_t lanes = 0;

		for_all_lanes(lane)
			lanes |= (uint32_t)(weights[tap].s[lane] != 0) << lane;
		if (s->is_seamless) {
			for_all_lanes(lane)
				lanes |= (uint32_t)(weight[lane] != 0) << lane;
			cross_seams(&places, moved, (int32_t)level->size[0], lanes, weights, tap);
		}
		if (!lanes)
			continue;
		taps |= BIT(tap);
		load(s->t, level, places, lanes, channels[tap]);
	}
	mg_blend_add(blend, &s->t->header, channels, weights, taps);
}

/* A lane whose @weight is 0 touches no memory. */
static VECTORIZED void blend_level(const struct sample *s, uint32_t index, int32_t *restrict weight,
				   struct blend *blend)
{
	struct mg_texture_level level = mg_texture_level(s->t, index);
	int32_t deeper[MG_LANES];
	struct span spans[3];

	find_spans(s, &level, spans);
	if (s->axes == 3 && s->is_linear) {
		for_all_lanes(lane) {
			deeper[lane] = part_of(weight[lane], spans[2].share[lane]);
			weight[lane] -= deeper[lane];
		}
		blend_square(s, &level, spans, 1, deeper, blend);
	}
	blend_square(s, &level, spans, 0, weight, blend);
}

/* @detail is each lane's level, in 256ths, and @levels has a bit for each that is needed. */
static VECTORIZED void filter(const struct sample *s, const int32_t *detail, uint32_t levels,
			      uint32_t lanes, union words *results)
{
	int32_t weight[MG_LANES];
	struct blend blend;

	for (unsigned int i = 0; i < s->t->header.channels; i++)
		for_all_lanes(lane)
			blend.sums[i][lane] = -0.0;
	for_each_bit(level, levels) {
		for_all_lanes(lane) {
			int32_t distance =
				__builtin_abs(detail[lane] - (int32_t)level * FULL_WEIGHT);

			weight[lane] =
				max(FULL_WEIGHT - distance, 0) & -(int32_t)(lanes >> lane & 1);
		}
		blend_level(s, level, weight, &blend);
	}
	mg_blend_finish(&blend, &s->t->header, results);
}

/* Integer coordinates know no address mode: all that is outside reads as 0. */
static VECTORIZED void find_exact(const struct sample *s, const struct mg_texture_level *level,
				  struct span *restrict spans)
{
	for (unsigned int axis = 0; axis < 3; axis++) {
		const union words *at = axis < s->axes ? &s->at[axis] : &s->slice;
		const union words *offsets = s->t->request.offsets && axis < s->t->request.axes ?
						     &s->offsets[axis] :
						     &zeros;

		for_all_lanes(lane) {
			uint32_t index = at->u[lane] + offsets->u[lane];

			spans[axis].index[0][lane] =
				index < level->size[axis] ? (int32_t)index : -1;
		}
	}
}

static void pick_level(const struct sample *s, uint32_t index, uint32_t lanes,
		       union words *channels)
{
	struct mg_texture_level level = mg_texture_level(s->t, index);
	struct span spans[3];

	(s->t->request.integer ? find_exact : find_spans)(s, &level, spans);
	load(s->t, &level,
	     (struct texel_places){ spans[0].index[0], spans[1].index[0], spans[2].index[0] },
	     lanes, channels);
}

/* Takes the one nearest texel. */
static void pick(const struct sample *s, const int32_t *detail, uint32_t levels, uint32_t lanes,
		 union words *results)
{
	union words channels[4];

	if (!(levels & (levels - 1))) {
		pick_level(s, __builtin_ctz(levels), lanes, results);
		levels = 0;
	}
	for_each_bit(level, levels) {
		uint32_t here = 0;

		for_each_bit(lane, lanes)
			here |= (uint32_t)(detail[lane] == (int32_t)level * FULL_WEIGHT) << lane;
		pick_level(s, level, here, channels);
		for_each_bit(lane, here)
			for (unsigned int i = 0; i < s->t->header.channels; i++)
				results[i].u[lane] = channels[i].u[lane];
	}
	mg_texels_decode(&s->t->header, results);
}

/* One channel of the four texels that a filter would take, anticlockwise from the lower left. */
static void gather(const struct sample *s, uint32_t lanes, union words *results)
{
	static const uint8_t taps[] = { 2, 3, 1, 0 };
	struct mg_texture_level level = mg_texture_level(s->t, 0);
	union words channels[4] = { 0 }, weights[4] = { 0 }, moved[3];
	struct span spans[3];

	find_spans(s, &level, spans);
	for (size_t i = 0; i < ARRAY_SIZE(taps); i++) {
		struct texel_places places = { spans[0].index[taps[i] % 2],
					       spans[1].index[taps[i] / 2], spans[2].index[0] };

		if (s->is_seamless)
			cross_seams(&places, moved, (int32_t)level.size[0], lanes, weights,
				    taps[i]);
		load(s->t, &level, places, lanes, channels);
		mg_texels_decode(&s->t->header, channels);
		results[i] = channels[s->t->request.channel];
	}
}

/* The hardware's estimate of the length of @a + @sign * @b. */
static float rough_length(const float *a, const float *b, float sign)
{
	float x = fabsf(a[0] + sign * b[0]), y = fabsf(a[1] + sign * b[1]),
	      z = fabsf(a[2] + sign * b[2]);
	float high = max(x, y), low = min(x, y);

	return max(high, z) + max(low, min(high, z)) * 11 / 32 + min(low, z) / 4;
}

static void read_vector(const union words *operands, unsigned int count, unsigned int lane,
			float *vector)
{
	for (unsigned int i = 0; i < count; i++)
		vector[i] = operands[i].f[lane];
}

/* Turns a step in space into one on the face that the lane looks at. */
static void project_step(const struct sample *s, unsigned int lane, float step[3])
{
	float direction[3];

	read_vector(s->t->coordinates, 3, lane, direction);
	for (int axis = 0; axis < 3; axis++)
		direction[axis] += step[axis];
	mg_cube_project(s->slice.u[lane] % NR_FACES, direction, step);
	step[0] -= s->at[0].f[lane];
	step[1] -= s->at[1].f[lane];
	step[2] = 0;
}

static float level_from_gradients(const struct sample *s, const struct mg_texture_level *base,
				  unsigned int lane)
{
	size_t axes = s->t->request.axes;
	float steps[2][3] = { 0 }, straight, diagonal;

	for (size_t i = 0; i < 2; i++) {
		read_vector(s->t->rest + i * axes, axes, lane, steps[i]);
		if (s->t->request.cube)
			project_step(s, lane, steps[i]);
		for (int axis = 0; axis < 3; axis++)
			steps[i][axis] *= (float)base->size[axis];
	}
	straight = max(rough_length(steps[0], steps[1], 0), rough_length(steps[1], steps[0], 0));
	diagonal = max(rough_length(steps[0], steps[1], 1), rough_length(steps[0], steps[1], -1));
	return log2f(max(straight, diagonal * 11 / 16)) + 0.5f / FULL_WEIGHT;
}

/* Fills in each lane's level in 256ths, and returns a bit for each level that is needed. */
static uint32_t choose_levels(const struct sample *s, bool can_blend, uint32_t lanes,
			      int32_t *detail)
{
	const struct texturing *t = s->t;
	const struct mg_texture_header *header = &t->header;
	struct mg_texture_level base = mg_texture_level(t, 0);
	uint32_t levels = 0;

	for_each_bit(lane, lanes) {
		int64_t level = 0;

		if (t->request.detail == MG_DETAIL_GRADIENTS)
			level = to_fixed(as_bits(level_from_gradients(s, &base, lane)), 64,
					 FULL_WEIGHT);
		else if (t->request.detail)
			level = t->request.integer ? (int64_t)t->rest->s[lane] * FULL_WEIGHT :
						     to_fixed(t->rest->u[lane], 64, FULL_WEIGHT);
		else if (!t->request.integer)
			level = INT32_MIN; /* no gradient, and so the finest level whatever the bias */
		if (!t->request.integer)
			level = min(max(level + header->bias, header->lowest), header->highest);
		level = min(max(level, 0), (header->nr_levels - 1) * FULL_WEIGHT);
		if (!can_blend || !(header->flags & MG_TEXTURE_LINEAR_LEVELS))
			level = (level + FULL_WEIGHT / 2) & -FULL_WEIGHT;
		detail[lane] = (int32_t)level;
		levels |= BIT(level / FULL_WEIGHT) | BIT(DIV_ROUND_UP(level, FULL_WEIGHT));
	}
	return levels;
}

static void face_the_cube(struct sample *s, uint32_t lanes)
{
	uint32_t last = max(mg_texture_level(s->t, 0).size[2] / NR_FACES, 1u) - 1;

	for_each_bit(lane, lanes) {
		float direction[3], place[2];
		unsigned int face;

		read_vector(s->t->coordinates, 3, lane, direction);
		face = mg_cube_face(direction);
		mg_cube_project(face, direction, place);
		s->at[0].f[lane] = place[0];
		s->at[1].f[lane] = place[1];
		s->slice.u[lane] = min(s->slice.u[lane], last) * NR_FACES + face;
	}
}

/* A texture of one dimension is one of two, sampled at y = 0. */
static void start_sample(struct sample *s, const struct texturing *t, bool can_blend,
			 uint32_t lanes)
{
	union mg_texture_request request = t->request;

	s->t = t;
	s->axes = request.axes == 3 && !request.cube ? 3 : 2;
	s->is_linear = request.op == MG_TEXTURE_GATHER ||
		       (can_blend && t->header.flags & MG_TEXTURE_LINEAR);
	s->is_seamless = request.cube && s->is_linear && t->header.flags & MG_TEXTURE_SEAMLESS;
	s->offsets = t->rest +
		     (request.detail == MG_DETAIL_GRADIENTS ? 2 * request.axes : request.detail);
	s->slice = request.layered ? *t->layer : zeros;
	for (unsigned int axis = 0; axis < s->axes; axis++)
		s->at[axis] = axis < request.axes ? t->coordinates[axis] : zeros;
	if (request.cube)
		face_the_cube(s, lanes);
}

void mg_texture_sample(const struct texturing *t, uint32_t lanes, union words *results)
{
	bool can_blend = !t->request.integer && t->header.kind >= MG_TEXEL_FLOAT;
	int32_t detail[MG_LANES] = { 0 };
	uint32_t levels = BIT(0);
	struct sample s;

	start_sample(&s, t, can_blend, lanes);
	if (t->request.op == MG_TEXTURE_GATHER) {
		gather(&s, lanes, results);
		return;
	}
	if (t->header.nr_levels > 1)
		levels = choose_levels(&s, can_blend, lanes, detail);
	if (s.is_linear || (can_blend && t->header.flags & MG_TEXTURE_LINEAR_LEVELS && levels != 1))
		filter(&s, detail, levels, lanes, results);
	else
		pick(&s, detail, levels, lanes, results);
	for (unsigned int i = t->header.channels; i < 4; i++)
		results[i] = zeros;
	for_each_bit(lane, t->request.half ? lanes : 0)
		for (unsigned int i = 0; i < t->header.channels; i++)
			results[i].u[lane] =
				mg_narrow_to_half(results[i].u[lane], MG_ROUND_NEAREST);
}
