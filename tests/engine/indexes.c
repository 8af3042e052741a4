// SPDX-License-Identifier: MIT
/* Indexes that are not kept lane by lane give the same answers, at the ends of their ranges too. */
#include "device.h"

#define THREADS 64
#define IDLE 20 /* the thread that SKIP_ONE ends */
#define SKIP_ONE "setp.eq.u32 %p0, %t, 20; @%p0 ret;"
#define SOURCE 4096 /* words into the data */
/* The lanes of a warp in no order that rows can have. */
#define SHUFFLE \
	"mul.lo.u32 %r0, %t, %t; add.u32 %r0, %r0, %t; shr.u32 %r0, %r0, 1; and.b32 %r0, %r0, 63;"

static uint32_t shuffled(uint32_t thread)
{
	return thread * (thread + 1) / 2 % THREADS;
}

static uint32_t word_at(uint32_t index)
{
	return index * 2654435761u;
}

static void on_both_widths(void (*check)(void))
{
	for (int is_narrow = 0; is_narrow < 2; is_narrow++) {
		setenv(MG_AVX2_ONLY, is_narrow ? "1" : "", 1);
		device_reset();
		for (uint32_t i = 0; i < SOURCE; i++)
			device.data[SOURCE + i] = word_at(i);
		check();
	}
}

static void check_extremes(void)
{
	static const struct {
		char sign;
		int64_t first;
	} ranges[] = {
		{ 's', INT32_MIN },	 { 's', -30 },
		{ 's', INT32_MAX - 63 }, { 'u', 0 },
		{ 'u', INT32_MAX - 30 }, { 'u', UINT32_MAX - 63 },
		{ 'u', 1 << 29 },
	};
	FILE *out = text_begin();

	fputs(HEADER KERNEL SHUFFLE SKIP_ONE, out);
	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++)
		fprintf(out,
			"add.u32 %%r1, %%r0, %u; add.s64 %%d0, %%io, %lld; mad.wide.%c32 %%d1, %%r1, 4, %%d0;"
			"ld.global.u32 %%r2, [%%d1]; st.global.u32 [%%at+%zu], %%r2;\n",
			(uint32_t)ranges[i].first, 4ll * (SOURCE - ranges[i].first), ranges[i].sign,
			i * THREADS * 4);
	fputs("}", out);
	RUN(.ptx = text_end(), .block = { THREADS });
	for (uint32_t i = 0; i < ARRAY_SIZE(ranges) * THREADS; i++)
		CHECK_EQ(device.data[i], i % THREADS == IDLE ? 0 : word_at(shuffled(i % THREADS)));
}

TEST(indexes_reach_the_ends_of_their_ranges)
{
	on_both_widths(check_extremes);
}

/* One lane's offset is right in its low 32 bits alone. The first access teaches the site. */
static void check_strays(void)
{
	for (int is_off = 0; is_off < 2; is_off++) {
		for (int steps = -1; steps < 2; steps += 2) {
			struct mg_trap trap;

			fprintf(text_begin(),
				"%s st.global.u32 [%%at], 0; setp.eq.u32 %%p0, %%t, 37;"
				"selp.u32 %%r0, %u, %%r0, %%p0; mad.wide.s32 %%d0, %%r0, 4, %%io; %s"
				"ld.global.u32 %%r1, [%%d0]; st.global.u32 [%%at], %%r1; }",
				HEADER KERNEL SHUFFLE, steps * (1u << 30),
				is_off ? "@%p0 ret;" : "");
			trap = trap_of(text_end(), THREADS);
			CHECK_EQ(trap.kind, is_off ? MG_TRAP_NONE : MG_TRAP_UNMAPPED);
			if (!is_off)
				CHECK_EQ(trap.address, DATA_ADDRESS + steps * (1ll << 32));
		}
	}
}

TEST(indexes_that_stray_trap_unless_their_lane_is_off)
{
	on_both_widths(check_strays);
}

/* With little fuel, warps stop and go on within the loop. */
static void check_loops(void)
{
	static const char *const trips[] = { "mov.u32 %r3, 9;", "and.b32 %r3, %t, 7;" };

	for (size_t is_ragged = 0; is_ragged < ARRAY_SIZE(trips); is_ragged++) {
		fprintf(text_begin(),
			"%s %s mad.wide.u32 %%d0, %%r0, 4, %%io; mov.u32 %%r2, 0; bar.sync 0;"
			"again: ld.global.u32 %%r1, [%%d0+%d]; add.u32 %%r2, %%r2, %%r1;"
			"add.s64 %%d0, %%d0, 400; sub.s32 %%r3, %%r3, 1; setp.ge.s32 %%p0, %%r3, 0;"
			"@%%p0 bra again; ld.global.u32 %%r1, [%%d0+%d]; sub.u32 %%r2, %%r2, %%r1;"
			"st.global.u32 [%%at], %%r2; }",
			HEADER KERNEL SHUFFLE, trips[is_ragged], 4 * SOURCE, 4 * SOURCE);
		RUN(.ptx = text_end(), .block = { THREADS }, .fuel = 3);
		for (uint32_t t = 0; t < THREADS; t++) {
			uint32_t count = 1 + (is_ragged ? t % 8 : 9), sum = 0;

			for (uint32_t i = 0; i < count; i++)
				sum += word_at(shuffled(t) + 100 * i);
			CHECK_EQ(device.data[t], sum - word_at(shuffled(t) + 100 * count));
		}
	}
}

TEST(indexes_move_with_their_base_through_loops)
{
	on_both_widths(check_loops);
}

/* A warp's lanes make one, two or more runs of neighbouring words. */
static void check_runs(void)
{
	static const uint32_t lengths[] = { 64, 63, 45, 33, 31, 7 };

	for (uint32_t width = 16; width <= THREADS; width *= 4) {
		FILE *out = text_begin();

		fprintf(out,
			"%s mov.u32 %%r0, %%tid.y; mad.lo.u32 %%t, %%r0, %u, %%t; mad.wide.u32 %%at, %%t, 4, %%io;",
			HEADER KERNEL, width);
		for (size_t i = 0; i < ARRAY_SIZE(lengths); i++)
			fprintf(out,
				"rem.u32 %%r0, %%t, %u; mad.wide.s32 %%d0, %%r0, 4, %%io;"
				"ld.global.u32 %%r1, [%%d0+%d]; st.global.u32 [%%at+%zu], %%r1;\n",
				lengths[i], 4 * SOURCE, i * THREADS * 4);
		fputs("}", out);
		RUN(.ptx = text_end(), .block = { width, THREADS / width });
		for (uint32_t i = 0; i < ARRAY_SIZE(lengths) * THREADS; i++)
			CHECK_EQ(device.data[i], word_at(i % THREADS % lengths[i / THREADS]));
	}
}

TEST(indexes_that_wrap_load_every_run)
{
	on_both_widths(check_runs);
}

static void check_records(void)
{
	for (uint32_t count = 2; count <= 4; count += 2) {
		const char *fields = count == 2 ? "{%r1,%r2}" : "{%r1,%r2,%r3,%r4}";

		memset(device.data, 0, 4 * SOURCE);
		fprintf(text_begin(),
			"%s mad.wide.u32 %%d0, %%r0, %u, %%io; mad.wide.u32 %%d1, %%t, %u, %%io;"
			"ld.global.v%u.u32 %s, [%%d0+%d]; st.global.v%u.u32 [%%d1], %s;"
			"ld.global.v%u.u32 %s, [%%d1+%d]; st.global.v%u.u32 [%%d0+1024], %s; }",
			HEADER KERNEL SHUFFLE SKIP_ONE, 4 * count, 4 * count, count, fields,
			4 * SOURCE, count, fields, count, fields, 4 * SOURCE, count, fields);
		RUN(.ptx = text_end(), .block = { THREADS });
		for (uint32_t i = 0; i < THREADS * count; i++) {
			uint32_t far = shuffled(i / count) * count + i % count;

			CHECK_EQ(device.data[i], i / count == IDLE ? 0 : word_at(far));
			CHECK_EQ(device.data[256 + far], i / count == IDLE ? 0 : word_at(i));
		}
	}
}

TEST(indexes_gather_and_scatter_records)
{
	on_both_widths(check_records);
}

/* The lanes that are off would be far beyond the data. */
static void check_long_strides(void)
{
	RUN(.ptx = HEADER KERNEL
	    "setp.ge.u32 %p0, %t, 3; @%p0 ret; mad.wide.u32 %d0, %t, 0x80000, %io;"
	    "st.global.u32 [%d0+64], 1; st.global.u32 [%d0+1024], %t;"
	    "ld.global.u32 %r0, [%d0+1024]; st.global.u32 [%at], %r0; }",
	    .block = { THREADS });
	for (uint32_t t = 0; t < 4; t++) {
		CHECK_EQ(device.data[t], t % 3);
		CHECK_EQ(device.data[256 + t * 0x20000], t % 3);
	}
}

TEST(indexes_of_idle_lanes_may_leave_the_site)
{
	on_both_widths(check_long_strides);
}
