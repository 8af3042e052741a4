// SPDX-License-Identifier: MIT
/*
 * The values of texels, and the filter's arithmetic, as measured on Hopper. Normalized integers
 * are filtered in 16 bits. Floats are aligned to the largest of four, lose the bits that fall off,
 * and are rounded once, to their own format, with ties away from zero.
 */
#include <math.h>

#include "fw/sm/texture.h"

#define FLOAT_DIGITS 24
#define HALF_DIGITS 11
#define GUARD_DIGITS 4
#define SRGB_DIGITS 8
#define SRGB_ONE 16384.f
#define EXPONENT 0x7f800000u
#define GPU_NAN 0x7fffffffu

/* The hardware's own table, which is up to a 256th off the standard's curve. */
/* clang-format off */
static const uint16_t srgb_curve[256] = {
	0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50, 55,
	60, 66, 72, 78, 85, 92, 99, 107, 115, 123, 131, 140,
	150, 159, 169, 180, 190, 201, 213, 224, 236, 250, 262, 276,
	290, 304, 318, 332, 348, 364, 380, 396, 412, 430, 448, 466,
	484, 504, 524, 544, 564, 584, 604, 624, 648, 672, 692, 716,
	740, 764, 788, 816, 840, 864, 896, 920, 944, 976, 1000, 1032,
	1064, 1088, 1120, 1152, 1184, 1216, 1248, 1280, 1312, 1352, 1384, 1416,
	1456, 1488, 1528, 1560, 1600, 1640, 1672, 1712, 1752, 1792, 1832, 1872,
	1920, 1952, 2000, 2048, 2080, 2128, 2176, 2224, 2272, 2320, 2368, 2416,
	2464, 2512, 2560, 2608, 2656, 2704, 2752, 2816, 2864, 2912, 2976, 3024,
	3072, 3136, 3184, 3248, 3296, 3360, 3424, 3472, 3536, 3600, 3664, 3712,
	3776, 3840, 3904, 3968, 4032, 4096, 4160, 4224, 4288, 4352, 4416, 4512,
	4576, 4640, 4704, 4768, 4864, 4928, 4992, 5056, 5152, 5216, 5280, 5376,
	5440, 5536, 5600, 5696, 5760, 5824, 5920, 6016, 6080, 6176, 6240, 6336,
	6400, 6496, 6592, 6688, 6752, 6848, 6944, 7008, 7104, 7200, 7296, 7392,
	7488, 7584, 7680, 7744, 7872, 7936, 8064, 8128, 8256, 8320, 8448, 8512,
	8640, 8768, 8832, 8960, 9024, 9152, 9280, 9344, 9472, 9600, 9664, 9792,
	9920, 9984, 10112, 10240, 10304, 10432, 10560, 10688, 10816, 10880, 11008, 11136,
	11264, 11392, 11456, 11584, 11712, 11840, 11968, 12096, 12224, 12352, 12480, 12608,
	12736, 12864, 12992, 13120, 13248, 13376, 13504, 13632, 13760, 13888, 14016, 14144,
	14272, 14400, 14528, 14656, 14848, 14976, 15104, 15232, 15360, 15488, 15616, 15744,
	16000, 16128, 16256, 16384,
};
/* clang-format on */

static bool is_srgb(const struct mg_texture_header *header, unsigned int channel)
{
	return header->flags & MG_TEXTURE_SRGB && channel < (header->channels == 4 ? 3u : 1u);
}

static bool is_real(const struct mg_texture_header *header, unsigned int channel)
{
	return header->kind == MG_TEXEL_FLOAT || is_srgb(header, channel);
}

/* The integer that reads as 1. */
static float full_scale(const struct mg_texture_header *header, unsigned int size)
{
	return (float)(BIT(8 * size - (header->kind == MG_TEXEL_SNORM)) - 1);
}

uint32_t mg_narrow_to_half(uint32_t bits, enum mg_rounding rounding)
{
	return mg_convert(
		(union mg_operation){ .from = MG_FLOAT, .to = MG_HALF, .rounding = rounding },
		bits);
}

/* The border's colour is first stored like a texel. An integer takes the float's low bits. */
static uint32_t border_texel(const struct mg_texture_header *header, unsigned int channel)
{
	uint32_t bits = header->border[channel], code = 0;
	float value = fminf(fmaxf(as_float(bits), header->kind == MG_TEXEL_SNORM ? -1 : 0), 1);

	if (!bits || header->kind < MG_TEXEL_FLOAT)
		return bits;
	if (header->kind == MG_TEXEL_FLOAT)
		return header->channel_size == 2 ? mg_narrow_to_half(bits, MG_ROUND_ZERO) : bits;
	if (!is_srgb(header, channel))
		return lrintf(value * full_scale(header, header->channel_size));
	while (code < UINT8_MAX &&
	       (float)(srgb_curve[code] + srgb_curve[code + 1]) < 2 * SRGB_ONE * value)
		code++;
	return code;
}

void mg_texels_paint_border(const struct mg_texture_header *header, uint32_t lanes,
			    union words *channels)
{
	for (unsigned int i = 0; i < header->channels; i++) {
		uint32_t texel = border_texel(header, i) & (BIT(8 * header->channel_size) - 1);

		for_each_bit(lane, lanes)
			channels[i].u[lane] = texel;
	}
}

static always_inline uint32_t widen_half(uint32_t half)
{
	uint32_t shifted = (half & 0x7fff) << (FLOAT_DIGITS - HALF_DIGITS);

	return as_bits(as_float(shifted) * 0x1p112f) |
	       (EXPONENT & all_if((half & 0x7c00) == 0x7c00)) | (half & 0x8000) << 16;
}

/* Makes a stored channel a float if it is real, and otherwise a 32-bit integer. */
static always_inline void widen(const struct mg_texture_header *header, unsigned int channel,
				union words *words)
{
	unsigned int spare = 32 - 8 * header->channel_size;

	if (is_srgb(header, channel))
		for_all_lanes(lane)
			words->f[lane] = (float)srgb_curve[words->u[lane] & 0xff] / SRGB_ONE;
	else if (spare && header->kind == MG_TEXEL_FLOAT)
		for_all_lanes(lane)
			words->u[lane] = widen_half(words->u[lane]);
	else if (header->kind == MG_TEXEL_SIGNED || header->kind == MG_TEXEL_SNORM)
		for_all_lanes(lane)
			words->s[lane] = (int32_t)(words->u[lane] << spare) >> spare;
}

static always_inline void normalize(union words *words, float scale)
{
	for_all_lanes(lane)
		words->f[lane] = (float)max(words->s[lane], -(int32_t)scale) / scale;
}

VECTORIZED void mg_texels_decode(const struct mg_texture_header *header, union words *channels)
{
	for (unsigned int i = 0; i < header->channels; i++) {
		widen(header, i, &channels[i]);
		if (header->kind > MG_TEXEL_FLOAT && !is_srgb(header, i))
			normalize(&channels[i], full_scale(header, header->channel_size));
	}
}

/* @digits of the largest texel survive. A texel of no weight becomes -0, which adds nothing. */
static always_inline void add_reals(double *restrict sums, union words channels[4][4],
				    unsigned int channel, const union words *weights, uint32_t taps,
				    int digits)
{
	int32_t largest[MG_LANES] = { 0 };

	for_each_bit(tap, taps) {
		for_all_lanes(lane) {
			uint32_t bits = channels[tap][channel].u[lane];
			int32_t exponent = (int32_t)((bits & EXPONENT) >> 23);

			largest[lane] = max(largest[lane], weights[tap].s[lane] ? exponent : 0);
		}
	}
	for_each_bit(tap, taps) {
		for_all_lanes(lane) {
			uint32_t bits = channels[tap][channel].u[lane];
			int32_t exponent = (int32_t)((bits & EXPONENT) >> 23);
			int32_t lost = max(largest[lane] - exponent + FLOAT_DIGITS - digits, 0);
			uint32_t counts = all_if(weights[tap].s[lane]);

			lost = (lost | all_if(lost >= FLOAT_DIGITS) | all_if(!exponent)) & 31;
			bits = (bits >> lost << lost & counts) | (SIGN_BIT & ~counts);
			sums[lane] += (double)as_float(bits) * weights[tap].s[lane];
		}
	}
}

VECTORIZED void mg_blend_add(struct blend *blend, const struct mg_texture_header *header,
			     union words channels[4][4], const union words weights[4],
			     uint32_t taps)
{
	int digits = (header->channel_size == 4 ? FLOAT_DIGITS : HALF_DIGITS) + GUARD_DIGITS;

	for (unsigned int i = 0; i < header->channels; i++) {
		for_each_bit(tap, taps)
			widen(header, i, &channels[tap][i]);
		if (is_real(header, i)) {
			add_reals(blend->sums[i], channels, i, weights, taps,
				  is_srgb(header, i) ? SRGB_DIGITS : digits);
			continue;
		}
		for_each_bit(tap, taps)
			for_all_lanes(lane)
				blend->sums[i][lane] +=
					(double)channels[tap][i].s[lane] * weights[tap].s[lane];
	}
}

static always_inline void round_reals(const double *sums, union words *words, int digits)
{
	uint64_t unit = BIT(53 - digits);

	for_all_lanes(lane) {
		double sum = sums[lane] / FULL_WEIGHT;
		uint64_t wide;
		uint32_t bits;

		memcpy(&wide, &sum, sizeof(wide));
		wide = (wide + unit / 2) & -unit;
		memcpy(&sum, &wide, sizeof(wide));
		bits = as_bits((float)sum);
		bits = bits & EXPONENT ? bits : bits & SIGN_BIT;
		words->u[lane] = (bits & ~SIGN_BIT) > EXPONENT ? GPU_NAN : bits;
	}
}

VECTORIZED void mg_blend_finish(const struct blend *blend, const struct mg_texture_header *header,
				union words *channels)
{
	const int32_t lift = 1 << 16; /* so that truncation rounds down */
	double scale = (double)full_scale(header, 2) / full_scale(header, header->channel_size);

	for (unsigned int i = 0; i < header->channels; i++) {
		if (is_real(header, i)) {
			round_reals(blend->sums[i], &channels[i],
				    header->channel_size == 4 ? FLOAT_DIGITS : HALF_DIGITS);
			continue;
		}
		for_all_lanes(lane)
			channels[i].s[lane] =
				(int32_t)(blend->sums[i][lane] * scale / FULL_WEIGHT + 0.5 + lift) -
				lift;
		normalize(&channels[i], full_scale(header, 2));
	}
}
