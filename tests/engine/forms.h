/* SPDX-License-Identifier: MIT */
/*
 * The kernel and the inputs for one line of h100-warps.txt. Each block is one warp and one trial.
 * A body reads %a0-7, %b0-7 and %c0-7, and writes %o0-7; capitals name their 64-bit twins, and $a4
 * is short for {%a0,%a1,%a2,%a3}. %mem points to 4 KiB of values like the %c, and %sm to a copy
 * in shared memory that replaces them at the end. %l is the lane.
 */
#ifndef MG_TESTS_ENGINE_FORMS_H
#define MG_TESTS_ENGINE_FORMS_H

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define NR_TRIALS 32

struct trial {
	uint64_t in[3][8][32];
	uint64_t memory[512];
	uint64_t out[8][32];
};

static inline uint64_t draw(uint64_t *state)
{
	uint64_t x = *state += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

/* Trials take turns: near 1, far apart, tiny, huge, sparse, and with infinities and NaNs. */
static inline uint64_t draw_real(uint64_t *state, int bits, int fraction, int trial, int operand)
{
	int top = (1 << (bits - fraction - 1)) - 1, bias = top / 2, mode = trial % 8;
	uint64_t value = draw(state), dice = draw(state), sign = value >> 63 << (bits - 1);
	int spread = mode == 1 ? 12 : 3, exponent = bias + (int)(dice % (2 * spread + 1)) - spread;

	dice >>= 16;
	if (mode == 2)
		exponent -= operand == 2 ? bias : bias / 2 + trial / 8 * 3;
	if (mode == 3)
		exponent += operand == 2 ? bias - 2 : bias / 2 - 2;
	if (mode == 4 && operand != 1)
		exponent -= bias;
	if ((mode == 5 && dice % 4) || (mode == 2 && operand == 2 && dice % 2))
		return sign;
	if (mode == 6 && dice % 16 == 0)
		return sign |
		       (dice & 16 ? (uint64_t)top << fraction | (dice & 32 && dice & 64) : 0);
	exponent = exponent < 0 ? 0 : exponent >= top ? top - 1 : exponent;
	return (mode == 7 ? 0 : sign) | (uint64_t)exponent << fraction |
	       (value & ((1ull << fraction) - 1));
}

/* A kind is half, bfloat, float, double, e4m3, e5m2, integers near their limits, or any bits. */
static inline uint64_t draw_word(uint64_t *state, char kind, int trial, int operand)
{
	static const char kinds[] = "hbfd45";
	static const int formats[][2] = { { 16, 10 }, { 16, 7 }, { 32, 23 },
					  { 64, 52 }, { 8, 3 },	 { 8, 2 } };
	static const uint32_t edges[] = { 0, 0x7fffffff, 0x80000000, 0x7f80ff00, 0x8000 };
	const char *real = strchr(kinds, kind);
	uint64_t word = draw(state);

	if (!real && kind == 'i' && trial % 2)
		return word << 32 |
		       (uint32_t)(edges[word % 5] + (int8_t)(word >> 32) / (trial % 8 * 6));
	for (int at = 0; real && at < 64; at += formats[real - kinds][0]) {
		const int *format = formats[real - kinds];

		word = (at ? word : 0) | draw_real(state, format[0], format[1], trial, operand)
						 << at;
	}
	return word;
}

static inline void fill_trials(struct trial *trials, const char *kinds)
{
	uint64_t state = 1;

	memset(trials, 0, NR_TRIALS * sizeof(*trials));
	for (int t = 0; t < NR_TRIALS; t++) {
		for (int i = 0; i < 3 * 256; i++)
			trials[t].in[i / 256][i / 32 % 8][i % 32] =
				draw_word(&state, kinds[i / 256], t, i / 256);
		for (int i = 0; i < 512; i++)
			trials[t].memory[i] = draw_word(&state, kinds[2], t, 2);
	}
}

static inline void copy_memory(FILE *out, const char *load, const char *store)
{
	fprintf(out,
		"{ mov.u32 %%i, %%l; again: mad.wide.u32 %%g, %%i, 4, %%mem; mad.lo.u32 %%s, %%i, 4, %%sm;"
		"ld.%s; st.%s; add.u32 %%i, %%i, 32; setp.lt.u32 %%p0, %%i, 1024; @%%p0 bra again; }"
		"bar.sync 0;\n",
		load, store);
}

static inline void write_form(FILE *out, const char *line)
{
	char body[2048], *end = body;

	for (; *line && end < body + sizeof(body) - 64; line++) {
		if (*line != '$') {
			*end++ = *line;
			continue;
		}
		for (int i = 0; i < line[2] - '0'; i++)
			end += sprintf(end, "%c%%%c%d", i ? ',' : '{', line[1], i);
		*end++ = '}';
		line += 2;
	}
	*end = '\0';
	fprintf(out,
		".version 8.7\n.target sm_90\n.address_size 64\n.visible .entry k(.param .u64 io) {"
		".reg .b32 %%a<8>, %%b<8>, %%c<8>, %%o<8>, %%l, %%i, %%s, %%sm, %%w; .reg .pred %%p<4>;"
		".reg .b64 %%A<8>, %%B<8>, %%C<8>, %%O<8>, %%at, %%mem, %%g; .reg .b16 %%h<8>;"
		".reg .b128 %%q<3>; .shared .align 128 .b8 sm[4096];\n"
		"ld.param.u64 %%at, [io]; cvta.to.global.u64 %%at, %%at; mov.u32 %%i, %%ctaid.x;"
		"mad.wide.u32 %%at, %%i, %zu, %%at; add.u64 %%mem, %%at, 6144; mov.u32 %%l, %%tid.x;"
		"mad.wide.u32 %%at, %%l, 8, %%at; mov.u32 %%sm, sm;\n",
		sizeof(struct trial));
	if (strstr(body, "%sm"))
		copy_memory(out, "global.b32 %w, [%g]", "shared.b32 [%s], %w");
	for (int i = 0; i < 48; i++) {
		char name[] = { '%', "abcABC"[i / 8], '0' + i % 8, 0 };

		if (strstr(body, name))
			fprintf(out, "ld.global.b%d %s, [%%at+%d];", i < 24 ? 32 : 64, name,
				i % 24 * 256);
	}
	fprintf(out, "\n%s;\n", body);
	for (int i = 0; i < 16; i++) {
		char name[] = { '%', "oO"[i / 8], '0' + i % 8, 0 };

		if (strstr(body, name))
			fprintf(out, "st.global.b%d [%%at+%d], %s;", i < 8 ? 32 : 64,
				10240 + i % 8 * 256, name);
	}
	if (strstr(body, "%sm")) {
		fputs("bar.sync 0;", out);
		copy_memory(out, "shared.b32 %w, [%s]", "global.b32 [%g], %w");
	}
	fputs("}\n", out);
}

#endif
