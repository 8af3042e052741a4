// SPDX-License-Identifier: MIT
/*
 * Instructions that need a whole warp or memory, against an NVIDIA H100 80GB HBM3. Each line of
 * the recording has the XXH3 of the trials that it left, the kinds of a, b and c, and a body.
 */
#include <xxhash.h>

#include "device.h"
#include "forms.h"

/* Which NaN a double becomes is not modelled. */
static void unify_nans(struct trial *trials)
{
	for (int i = 0; i < NR_TRIALS * 256; i++) {
		uint64_t *result = &trials[i / 256].out[i / 32 % 8][i % 32];

		if (*result << 1 > 0x7ffull << 53)
			*result = INT64_MAX;
	}
}

static void check_form(const char *line)
{
	char *kinds;
	uint64_t recorded = strtoull(line, &kinds, 16);

	device_reset();
	fill_trials((struct trial *)device.data, ++kinds);
	write_form(text_begin(), kinds + 4);
	RUN(.ptx = text_end(), .block = { 32 }, .grid = { NR_TRIALS });
	if (*kinds == 'd')
		unify_nans((struct trial *)device.data);
	if (XXH3_64bits(device.data, NR_TRIALS * sizeof(struct trial)) != recorded)
		test_fail(__FILE__, __LINE__, "an H100 gives other results for %s", kinds);
}

/* Checks the first form with each text, or with $ENGINE_THOROUGH all of them. */
static void check_forms(const char *const *texts)
{
	char *recording = strdup(SH("xz -dc \"$TOP/tests/engine/h100-warps.txt.xz\"")),
	     *rest = recording;
	bool is_thorough = getenv("ENGINE_THOROUGH");
	uint32_t seen = 0, count = 0;

	while (texts[count])
		count++;
	for (const char *line; (line = strsep(&rest, "\n"));) {
		uint32_t matches = 0;

		for (uint32_t i = 0; i < count; i++)
			matches |= !!strstr(line, texts[i]) << i;
		if (matches & ~(is_thorough ? 0 : seen))
			check_form(line);
		seen |= matches;
	}
	free(recording);
	CHECK_EQ(seen, (1u << count) - 1);
}

#define FORMS(name, ...)                                            \
	TEST(warps_##name)                                          \
	{                                                           \
		check_forms((const char *[]){ __VA_ARGS__, NULL }); \
	}

/* clang-format off */
FORMS(mma, " mma.", "f16.f16.f16.f16", "tf32.f32", "m8n8k4.col.row", "e4m3.e5m2", "f64.f64",
      "satfinite.s32.s4", "xor.popc")
FORMS(wmma, "wmma.", "b.sync.aligned.row.m8n32k16.global.u8", "d.sync.aligned.col.m32n8k16",
      "m8n32k16.f16.f32")
FORMS(matrix_moves, "ldmatrix", "stmatrix", "movmatrix")
FORMS(video, "iii v", "vmad", "vset4", "vavrg2")
FORMS(packed_numbers, "s16x2", "cvt.", "xorsign", "lop3")
FORMS(memory, "atom.", "b128", "cp.async", "mbarrier")
/* vote.all, vote.uni, both match.all and redux.and, where lanes agree and where they do not. */
FORMS(agreement, "match.all", "elect")
FORMS(not_a_number, "testp.notanumber.f64")
/* clang-format on */

/* Some lanes leave a polling loop long before the rest, which only the masked version allows. */
TEST(warps_meet_for_a_matrix)
{
	device_reset();
	RUN(.ptx = HEADER KERNEL
	    "mul.lo.u32 %r0, %t, 9; again: nanosleep.u32 1; sub.s32 %r0, %r0, 1;"
	    "setp.gt.s32 %p0, %r0, 0; @%p0 bra again; mad.lo.u32 %r1, %t, 0x20002, 0x10000;"
	    "movmatrix.sync.aligned.m8n8.trans.b16 %r2, %r1; st.global.u32 [%at], %r2; }",
	    .block = { 32 });
	for (int i = 0; i < 64; i++)
		CHECK_EQ(device.data[i / 2] >> i % 2 * 16 & 0xffff, i % 8 * 8 + i / 8);
}

static enum mg_trap_kind trap_in(const char *body)
{
	device_reset();
	fprintf(text_begin(), "%s.shared .align 16 .b8 s[256]; %s; }", HEADER KERNEL, body);
	return trap_of(text_end(), 32).kind;
}

TEST(warps_faults)
{
	CHECK_EQ(trap_in("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [s+8]"),
		 MG_TRAP_MISALIGNED);
	CHECK_EQ(trap_in("cp.async.cg.shared.global [s+256], [%io], 16"), MG_TRAP_OUT_OF_RANGE);
	CHECK_EQ(trap_in("cp.async.cg.shared.global [s], [%io+-16], 16, 1"), MG_TRAP_UNMAPPED);
	CHECK_EQ(trap_in("cp.async.cg.shared.global [s], [%io+-16], 16, 0"), MG_TRAP_NONE);
	CHECK_EQ(trap_in("mapa.shared::cluster.u32 %r0, s, 1; st.shared::cluster.u32 [%r0], 1"),
		 MG_TRAP_OUT_OF_RANGE);
	CHECK_EQ(trap_in("alloca.u64 %d0, 1000; alloca.u64 %d0, 1000"), MG_TRAP_STACK_OVERFLOW);
}

TEST(warps_refusals_have_names)
{
	static const char *const names[] = {
		"wgmma.fence.sync.aligned",
		"mma.sp.sync.aligned.m16n8k32.row.col.f32.f16.f16.f32",
		"cp.async.bulk.tensor.1d.global.shared::cta.tile.bulk_group",
	};
	struct mg_sm_load load = { .cancel_fd = -1 };

	device_reset();
	for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++) {
		fprintf(text_begin(), "%s%s; }", HEADER KERNEL, names[i]);
		CHECK(try_load(text_end(), &load));
		CHECK_HAS(load.message, names[i]);
	}
}
