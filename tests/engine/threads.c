// SPDX-License-Identifier: MIT
/* Threads that wait for each other, calls, and blocks that are suspended. */
#include "device.h"

TEST(threads_know_their_place)
{
	static const char ptx[] = HEADER KERNEL
		"mov.u32 %r0, %ctaid.z; mov.u32 %r1, %ctaid.y; mad.lo.u32 %r0, %r0, 3, %r1;"
		"mov.u32 %r1, %ctaid.x; mad.lo.u32 %r0, %r0, 2, %r1;"
		"mov.u32 %r1, %tid.z; mov.u32 %r2, %ntid.z; mad.lo.u32 %r0, %r0, %r2, %r1;"
		"mov.u32 %r1, %tid.y; mov.u32 %r2, %ntid.y; mad.lo.u32 %r0, %r0, %r2, %r1;"
		"mov.u32 %r2, %ntid.x; mad.lo.u32 %r0, %r0, %r2, %t; mad.wide.u32 %at, %r0, 4, %io;"
		"add.u32 %r0, %r0, 1; red.global.add.u32 [%at], %r0; }";
	static const uint32_t shapes[][3] = {
		{ 1, 1, 1 }, { 1024, 1, 1 }, { 8, 3, 5 }, { 3, 7, 2 }, { 1, 1, 33 }
	};

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		uint32_t count = 12 * shapes[i][0] * shapes[i][1] * shapes[i][2];

		device_reset();
		RUN(.ptx = ptx, .block = { shapes[i][0], shapes[i][1], shapes[i][2] },
		    .grid = { 2, 3, 2 });
		for (uint32_t j = 0; j <= count; j++)
			CHECK_EQ(device.data[j], j < count ? j + 1 : 0);
	}
}

/* Little fuel stops a batch between two blocks, or within one. */
TEST(threads_of_a_batch_each_run_once)
{
	static const char ptx[] = HEADER KERNEL
		"mov.u32 %r0, %ctaid.y; mov.u32 %r1, %ctaid.x; mad.lo.u32 %r0, %r0, 7, %r1;"
		"mad.wide.u32 %at, %r0, 4, %io; mov.u32 %r2, 0;"
		"again: bar.sync 0; red.global.add.u32 [%at], 1; add.u32 %r2, %r2, 1;"
		"setp.le.u32 %p0, %r2, %r1; @%p0 bra again; }";

	for (uint32_t fuel = 10; fuel < 10000; fuel *= 6) {
		device_reset();
		RUN(.ptx = ptx, .block = { 70 }, .grid = { 7, 5 }, .batch = 9, .fuel = fuel);
		for (uint32_t i = 0; i <= 35; i++)
			CHECK_EQ(device.data[i], i < 35 ? 70 * (i % 7 + 1) : 0);
	}
}

TEST(warp_shuffles_take_each_lanes_own_operands)
{
	static const char ptx[] = HEADER KERNEL
		"ld.global.u32 %r0, [%at]; shr.u32 %r1, %r0, 16;"
		"shfl.sync.up.b32 %r2|%p0, %t, %r1, %r0, -1; @%p0 st.global.u32 [%at+1024], %r2;"
		"shfl.sync.down.b32 %r2|%p0, %t, %r1, %r0, -1; @%p0 st.global.u32 [%at+2048], %r2;"
		"shfl.sync.bfly.b32 %r2|%p0, %t, %r1, %r0, -1; @%p0 st.global.u32 [%at+3072], %r2;"
		"shfl.sync.idx.b32 %r2|%p0, %t, %r1, %r0, -1; @%p0 st.global.u32 [%at+4096], %r2; }";

	for (int avx2 = 0; avx2 < 2; avx2++) {
		setenv(MG_AVX2_ONLY, avx2 ? "1" : "", 1);
		device_reset();
		for (uint32_t t = 0; t < 256; t++)
			device.data[t] =
				(t * 2654435761u >> 7 | (t & 1 ? 31 : 0)) & ~(t & 2 ? 0x1f00 : 0);
		RUN(.ptx = ptx, .block = { 256 });
		for (uint32_t i = 0; i < 4 * 256; i++) {
			uint32_t t = i % 256, operands = device.data[t];
			int source = mg_shuffle_source(MG_SHFL_UP + i / 256, t % MG_LANES,
						       operands >> 16, operands);

			CHECK_EQ(device.data[256 + i], source < 0 ? 0 : t - t % MG_LANES + source);
		}
	}
}

TEST(threads_all_take_one_lock)
{
	device_reset();
	RUN(.ptx = HEADER KERNEL
	    "spin: atom.global.cas.b32 %r0, [%io], 0, 1; setp.ne.u32 %p0, %r0, 0; @%p0 bra spin;"
	    "ld.volatile.global.u32 %r1, [%io+4]; add.u32 %r1, %r1, %t;"
	    "st.volatile.global.u32 [%io+4], %r1; membar.gl; atom.global.exch.b32 %r0, [%io], 0; }",
	    .block = { 100 }, .grid = { 12 }, .fuel = 500);
	CHECK_EQ(device.data[1], 12 * 99 * 100 / 2);
}

/* The waiting lanes also count their trips, which must not pass for progress. */
TEST(threads_hand_off_in_reverse)
{
	device_reset();
	device.data[0] = 69;
	RUN(.ptx = HEADER KERNEL
	    "spin: red.global.add.u32 [%io+8], 1; ld.acquire.gpu.u32 %r0, [%io];"
	    "setp.ne.u32 %p0, %r0, %t; @%p0 bra spin;"
	    "atom.global.add.u32 %r1, [%io+4], 1; st.global.u32 [%at+16], %r1;"
	    "sub.u32 %r0, %t, 1; st.release.gpu.u32 [%io], %r0; }",
	    .block = { 70 });
	for (uint32_t t = 0; t < 70; t++)
		CHECK_EQ(device.data[4 + t], 69 - t);
}

TEST(threads_wait_for_a_later_block)
{
	struct run run = {
		.ptx = HEADER KERNEL
		"mov.u32 %r0, %ctaid.x; setp.eq.u32 %p0, %r0, 7;"
		"@%p0 st.volatile.global.u32 [%io], 5;"
		"spin: nanosleep.u32 20; ld.volatile.global.u32 %r1, [%io];"
		"setp.eq.u32 %p0, %r1, 0; @%p0 bra spin; red.global.add.u32 [%io+4], %r1; }",
		.block = { 40 },
		.grid = { 8 }
	};

	device_reset();
	run_kernel(&run);
	CHECK_EQ(device.data[1], 8 * 40 * 5);
	CHECK_EQ(run.nr_spins, 7);
}

TEST(threads_endless_loops_are_preempted)
{
	static const char *const loops[] = {
		HEADER KERNEL "again: bra again; }",
		HEADER KERNEL "again: bar.sync 0; bra again; }",
		HEADER KERNEL "again: bar.sync 1, 64; bra again; }",
		HEADER ".func f() { again: bra again; call f; }" KERNEL "call f; call f; }",
	};

	device_reset();
	for (size_t i = 0; i < ARRAY_SIZE(loops); i++) {
		struct run run = { .ptx = loops[i], .block = { 64 }, .max_slices = 3 };

		run_kernel(&run);
		CHECK_EQ(run.result, MG_SM_PREEMPTED);
	}
}

TEST(barrier_joins_both_arms_and_counts_votes)
{
	device_reset();
	RUN(.ptx = HEADER KERNEL
	    "setp.ge.u32 %p0, %t, 90; @%p0 exit; and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 1;"
	    "@%p0 bra odd; st.global.u32 [%at], %t; barrier.sync 0; bra join;"
	    "odd: barrier.sync 0; ld.global.u32 %r0, [%at-4];"
	    "join: bar.red.popc.u32 %r1, 0, %p0; bar.red.and.pred %p1, 0, %p0;"
	    "bar.red.or.pred %p2, 2, !%p0; @%p1 trap; @!%p2 trap;"
	    "mad.lo.u32 %r0, %r1, 1000, %r0; st.global.u32 [%at], %r0; }",
	    .block = { 128 });
	for (uint32_t t = 0; t < 128; t++)
		CHECK_EQ(device.data[t], t >= 90 ? 0 : 45000 + (t % 2 ? t - 1 : 0));
}

TEST(barrier_pairs_a_producer_with_a_consumer)
{
	device_reset();
	RUN(.ptx = HEADER KERNEL
	    ".shared .u32 box; mov.u32 %r0, 0; mov.u32 %r1, 0; setp.ge.u32 %p0, %t, 32;"
	    "next: add.u32 %r0, %r0, 1; @%p0 bra make;"
	    "bar.sync 1, 64; ld.shared.u32 %r2, [box]; bar.arrive 2, 64;"
	    "mad.lo.u32 %r1, %r1, 10, %r2; bra done;"
	    "make: st.shared.u32 [box], %r0; bar.arrive 1, 64; bar.sync 2, 64;"
	    "done: setp.lt.u32 %p1, %r0, 5; @%p1 bra next; st.global.u32 [%at], %r1; }",
	    .block = { 64 });
	CHECK_EQ(device.data[31], 12345);
}

TEST(barrier_deadlock_traps)
{
	device_reset();
	CHECK_EQ(trap_of(HEADER KERNEL "shr.u32 %r0, %t, 5; bar.sync %r0; }", 64).kind,
		 MG_TRAP_ILLEGAL_INSTRUCTION);
	CHECK_EQ(trap_of(HEADER KERNEL "bar.sync 16; }", 64).kind, MG_TRAP_ILLEGAL_INSTRUCTION);
}

TEST(warp_members_meet_at_different_instructions)
{
	device_reset();
	RUN(.ptx = HEADER KERNEL
	    "and.b32 %r0, %t, 1; setp.eq.u32 %p0, %r0, 1; @%p0 bra odd;"
	    "add.u32 %r1, %t, 100; shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1;"
	    "redux.sync.add.u32 %r3, %t, 0x55555555; bra join;"
	    "odd: add.u32 %r1, %t, 200; shfl.sync.bfly.b32 %r2, %r1, 1, 31, -1; activemask.b32 %r3;"
	    "join: bar.warp.sync -1; st.global.u32 [%at], %r2; st.global.u32 [%at+128], %r3; }",
	    .block = { 32 });
	for (uint32_t t = 0; t < 32; t++) {
		CHECK_EQ(device.data[t], (t ^ 1) + (t % 2 ? 100 : 200));
		CHECK_EQ(device.data[32 + t], t % 2 ? 0xaaaaaaaa : 240);
	}
}

/* More arms than the converged version keeps masks for. */
TEST(warp_takes_a_wide_switch)
{
	FILE *out;

	device_reset();
	out = text_begin();
	fputs(HEADER KERNEL "arms: .branchtargets A0", out);
	for (int i = 1; i < 20; i++)
		fprintf(out, ", A%d", i);
	fputs("; rem.u32 %r0, %t, 20; mov.u32 %r1, 0; brx.idx %r0, arms;", out);
	for (int i = 0; i < 20; i++)
		fprintf(out, "A%d: add.u32 %%r1, %%r1, %d;", i, i);
	fputs("st.global.u32 [%at], %r1; }", out);
	RUN(.ptx = text_end(), .block = { 64 });
	for (uint32_t t = 0; t < 64; t++)
		CHECK_EQ(device.data[t], 190 - t % 20 * (t % 20 - 1) / 2);
}

/* Each level keeps its argument in local memory, and passes a pointer to it down. */
#define SUM                                                                            \
	".func (.param .b32 out) sum(.param .b64 from) { .local .align 4 .b8 mine[4];" \
	".reg .b32 n, below; .reg .b64 p; .reg .pred last; ld.param.b64 p, [from];"    \
	"ld.u32 n, [p]; setp.eq.u32 last, n, 0; st.param.b32 [out], 0; @last ret;"     \
	"sub.u32 below, n, 1; st.local.u32 [mine], below; cvta.local.u64 p, mine;"     \
	"{ .param .b64 a; .param .b32 r; st.param.b64 [a], p; call (r), sum, (a);"     \
	"ld.param.b32 below, [r]; } add.u32 n, n, below; st.param.b32 [out], n; ret; }"
#define CALL_SUM                                                                     \
	"{ .param .b64 a; .param .b32 r; st.param.b64 [a], %at; call (r), sum, (a);" \
	"ld.param.b32 %r0, [r]; } st.global.u32 [%at], %r0; }"

TEST(calls_recurse_until_the_stack_ends)
{
	device_reset();
	for (uint32_t t = 0; t < 50; t++)
		device.data[t] = t;
	RUN(.ptx = HEADER SUM KERNEL CALL_SUM, .block = { 50 }, .fuel = 100);
	for (uint32_t t = 0; t < 50; t++)
		CHECK_EQ(device.data[t], t * (t + 1) / 2);
	CHECK_EQ(trap_of(HEADER SUM KERNEL CALL_SUM, 50).kind, MG_TRAP_STACK_OVERFLOW);
}

TEST(calls_go_through_pointers_and_across_units)
{
	static const char ptx[] = HEADER
		".extern .global .u64 table[3];" KERNEL
		"ld.global.u32 %r0, [%at]; mov.u64 %d0, table; mad.wide.u32 %d0, %r0, 8, %d0; ld.global.u64 %d1, [%d0];"
		"shape: .callprototype (.reg .b32 _) _ (.reg .b32 _); call (%r1), %d1, (%t), shape;"
		"st.global.u32 [%at+256], %r1; }\0" HEADER
		".func (.reg .b32 y) twice(.reg .b32 x); .func (.reg .b32 y) square(.reg .b32 x);"
		".visible .global .u64 table[3] = { twice, square, 8 };"
		".func (.reg .b32 y) twice(.reg .b32 x) { add.u32 y, x, x; }"
		".func (.reg .b32 y) square(.reg .b32 x) { mul.lo.u32 y, x, x; }";
	struct run wild = { .ptx = ptx, .ptx_size = sizeof(ptx), .block = { 40 } };

	device_reset();
	for (uint32_t t = 0; t < 40; t++)
		device.data[t] = t % 3 == 0;
	RUN(.ptx = ptx, .ptx_size = sizeof(ptx), .block = { 40 });
	for (uint32_t t = 0; t < 40; t++)
		CHECK_EQ(device.data[64 + t], t % 3 ? 2 * t : t * t);
	device.data[39] = 2;
	run_kernel(&wild);
	CHECK_EQ(wild.trap.kind, MG_TRAP_INVALID_PC);
}
