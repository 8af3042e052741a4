// SPDX-License-Identifier: MIT
/*
 * Instructions against results recorded on an NVIDIA H100. In the recording, a form is the line
 * "@ BODY, type of d, types of a b c e, tolerance", with tabs between. Each line under it holds a
 * thread's inputs and "= result". [m] is eight bytes of the thread's own.
 */
#include <math.h>

#include "device.h"

#define NR_FORMS 711
#define MAX_CASES 64
#define BATCH 180 /* forms in a kernel */
#define CASE_WORDS 6 /* four inputs, the result and [m] */
#define RESULT 4

enum mode {
	VECTORS,
	SCALARS, /* a block for each case, so that every value is uniform */
	MASKED, /* in a function that stays one, as it calls itself */
};

static struct form {
	char body[160], type[16], sources[40], tolerance[16];
	unsigned int nr_cases;
	uint64_t cases[MAX_CASES][CASE_WORDS];
} forms[BATCH];

static const char *storage(const char *type)
{
	return !strstr(type, "f16") ? type : strstr(type, "x2") ? "b32" : "b16";
}

static void write_form(FILE *out, const struct form *form)
{
	char type[16];
	int used;

	fprintf(out, "{ .reg .%s d; add.u64 m, p, 40;\n", storage(form->type));
	for (int i = 0, at = 0; i < 4 && sscanf(form->sources + at, "%15s%n", type, &used) == 1;
	     i++, at += used) {
		fprintf(out, ".reg .%s %c;", storage(type), "abce"[i]);
		if (!strcmp(type, "pred"))
			fprintf(out, "ld.global.b64 w, [p+%d]; setp.ne.b64 %c, w, 0;\n", 8 * i,
				"abce"[i]);
		else
			fprintf(out, "ld.global.%s %c, [p+%d];\n", storage(type), "abce"[i], 8 * i);
	}
	fprintf(out, "%s\n", form->body);
	if (!strcmp(form->type, "pred"))
		fprintf(out, "selp.b64 w, 1, 0, d; st.global.b64 [p+32], w;");
	else
		fprintf(out, "st.global.%s [p+32], d;", storage(form->type));
	fprintf(out, "} add.u64 p, p, %zu;\n", sizeof(form->cases));
}

static const char *write_module(unsigned int count, enum mode mode)
{
	static const char start[] = ".reg .b64 p, m, w; .reg .b32 i, j, n; mov.u32 i, %ctaid.x;"
				    "mov.u32 n, %ntid.x; mov.u32 j, %tid.x; mad.lo.u32 i, i, n, j;"
				    "mad.wide.u32 p, i, 48, %io;\n";
	FILE *out = text_begin();

	if (mode == MASKED)
		fputs(HEADER ".func f(.reg .b64 %io) { .reg .pred never; setp.eq.u64 never, %io, 0;"
			     "@never call f, (%io);\n",
		      out);
	else
		fputs(HEADER KERNEL, out);
	fputs(start, out);
	for (unsigned int i = 0; i < count; i++)
		write_form(out, &forms[i]);
	fputs(mode == MASKED ? "}" KERNEL "call f, (%io); }" : "}", out);
	return text_end();
}

static double real_value(const char *type, uint64_t bits)
{
	union {
		uint64_t bits;
		float f32;
		double f64;
	} real = { *type == 'b' ? bits << 16 : bits };
	int exponent = bits >> 10 & 31, fraction = bits & 1023;
	double half = exponent == 31 ?
			      (fraction ? NAN : INFINITY) :
			      ldexp(fraction + (exponent ? 1024 : 0), max(exponent, 1) - 25);

	if (!strncmp(type, "f16", 3))
		return bits & 0x8000 ? -half : half;
	return !strcmp(type, "f64") ? real.f64 : real.f32;
}

static bool is_close(const struct form *form, uint64_t got_bits, uint64_t want_bits)
{
	double got = real_value(form->type, got_bits), want = real_value(form->type, want_bits);
	const char *bound = strchr(form->tolerance, '=');

	return got_bits == want_bits || (isnan(got) && isnan(want)) ||
	       (bound && fabs(got - want) <= strtod(bound + 1, NULL) *
						     (*form->tolerance == 'r' ? fabs(want) : 1));
}

static bool agrees(const struct form *form, uint64_t got, uint64_t want)
{
	if (got == want || !strcmp(form->tolerance, "any"))
		return true;
	if (strstr(form->type, "16x2"))
		return is_close(form, got & 0xffff, want & 0xffff) &&
		       is_close(form, got >> 16, want >> 16);
	return strchr(form->type, 'f') && is_close(form, got, want);
}

static unsigned int count_failures(unsigned int count, enum mode mode)
{
	uint64_t(*memory)[MAX_CASES][CASE_WORDS] = (void *)device.data;
	unsigned int threads = mode == SCALARS ? 1 : 64, failures = 0;

	for (unsigned int i = 0; i < count; i++) {
		memcpy(memory[i], forms[i].cases, sizeof(memory[i]));
		for (unsigned int j = 0; j < MAX_CASES; j++)
			memory[i][j][RESULT] = 0;
	}
	RUN(.ptx = write_module(count, mode), .block = { threads },
	    .grid = { MAX_CASES / threads });
	for (unsigned int i = 0; i < count; i++) {
		for (unsigned int j = 0; j < forms[i].nr_cases; j++) {
			const uint64_t *words = forms[i].cases[j];

			if (agrees(&forms[i], memory[i][j][RESULT], words[RESULT]))
				continue;
			fprintf(stderr, "%s  %lx %lx %lx %lx -> %lx, recorded %lx\n", forms[i].body,
				words[0], words[1], words[2], words[3], memory[i][j][RESULT],
				words[RESULT]);
			failures++;
			break;
		}
	}
	return failures;
}

/* Returns the text that follows the form. */
static char *read_form(char *text, struct form *form)
{
	char *fields = strsep(&text, "\n") + strlen("@ ");

	memset(form, 0, sizeof(*form));
	snprintf(form->body, sizeof(form->body), "%s", strsep(&fields, "\t"));
	snprintf(form->type, sizeof(form->type), "%s", strsep(&fields, "\t"));
	snprintf(form->sources, sizeof(form->sources), "%s", strsep(&fields, "\t"));
	snprintf(form->tolerance, sizeof(form->tolerance), "%s", fields);
	while (text && *text && *text != '@') {
		char *rest = strsep(&text, "\n");
		uint64_t *words = form->cases[form->nr_cases];

		CHECK(form->nr_cases++ < MAX_CASES);
		for (int i = 0; i < RESULT; i++)
			words[i] = strtoull(rest, &rest, 16);
		words[RESULT] = strtoull(rest + strspn(rest, " ="), NULL, 16);
	}
	return text;
}

/* Checks every @step-th form. */
static void check_forms(enum mode mode, unsigned int step)
{
	unsigned int count = 0, total = 0, failures = 0;
	char *recording = strdup(SH("xz -dc \"$TOP/tests/engine/h100-vectors.txt.xz\""));

	device_reset();
	for (char *text = recording; text && *text;) {
		bool needs_warp;

		text = read_form(text, &forms[count]);
		needs_warp =
			strstr(forms[count].body, ".sync") || strstr(forms[count].body, "%lane");
		count += needs_warp ? mode != SCALARS : total % step == 0;
		if (++total == NR_FORMS || count == BATCH) {
			failures += count_failures(count, mode);
			count = 0;
		}
	}
	free(recording);
	CHECK_EQ(total, NR_FORMS);
	CHECK_EQ(failures, 0);
}

/* The versions share their emitters, so a sample will do unless $ENGINE_THOROUGH is set. */
static unsigned int sample(unsigned int step)
{
	return getenv("ENGINE_THOROUGH") ? 1 : step;
}

TEST(vectors_converged)
{
	check_forms(VECTORS, 1);
}

TEST(vectors_uniform)
{
	check_forms(SCALARS, sample(5));
}

TEST(vectors_masked)
{
	check_forms(MASKED, sample(11));
}

TEST(vectors_avx2)
{
	setenv(MG_AVX2_ONLY, "1", 1);
	check_forms(VECTORS, sample(9));
}

/* The recording has no fns, so these follow from its definition. */
TEST(vectors_fns)
{
	static const uint32_t cases[][4] = {
		{ 0xaaaaaaaa, 3, 1, 3 },  { 0xaaaaaaaa, 3, -1, 3 },  { 0xaaaaaaaa, 2, 1, 3 },
		{ 0xaaaaaaaa, 2, -1, 1 }, { 0xaaaaaaaa, 0, 16, 31 }, { 0xaaaaaaaa, 0, 17, -1 },
		{ 0xaaaaaaaa, 2, 0, -1 }, { 0xaaaaaaaa, 5, 0, 5 },   { 0x80000001, 31, -2, 0 },
	};

	device_reset();
	memcpy(device.data, cases, sizeof(cases));
	RUN(.ptx = HEADER KERNEL
	    "mad.wide.u32 %d0, %t, 16, %io; ld.global.v4.u32 {%r0, %r1, %r2, _}, [%d0];"
	    "fns.b32 %r3, %r0, %r1, %r2; st.global.u32 [%at+1024], %r3; }",
	    .block = { ARRAY_SIZE(cases) });
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK_EQ(device.data[256 + i], cases[i][3]);
}
