// SPDX-License-Identifier: MIT
/* Every way to memory gives the right values, and stops at exactly the first bad access. */
#include "device.h"

#define WORDS (DATA_SIZE / 4)

static void fill_data(void)
{
	for (uint32_t i = 0; i < WORDS; i++)
		device.data[i] = i * 2654435761u;
}

/* Two threads in three copy an element, from a stride to 4096 bytes further on. */
static void check_copies(const char *space, uint32_t width)
{
	static const struct {
		const char *type;
		const char *value;
		uint32_t size;
		uint32_t stride;
	} copies[] = {
		{ "u8", "%r0", 1, 1 },
		{ "u8", "%r0", 1, 3 },
		{ "u16", "%r0", 2, 2 },
		{ "u32", "%r0", 4, 4 },
		{ "u32", "%r0", 4, 12 },
		{ "u32", "%r0", 4, 40 },
		{ "u64", "%d1", 8, 8 },
		{ "u64", "%d1", 8, 24 },
		{ "v2.u32", "{%r0,%r1}", 8, 8 },
		{ "v2.u16", "{%r0,%r1}", 4, 8 },
		{ "v4.u32", "{%r0,%r1,%r2,%r3}", 16, 16 },
	};
	static uint8_t want[ARRAY_SIZE(copies) * 8192];
	FILE *out = text_begin();

	device_reset();
	fill_data();
	memcpy(want, device.data, sizeof(want));
	fprintf(out, HEADER "%s mov.u32 %%r4, %%tid.y; mad.lo.u32 %%t, %%r4, %u, %%t;", KERNEL,
		width);
	fputs("rem.u32 %r4, %t, 3; setp.eq.u32 %p0, %r4, 0; @%p0 ret;", out);
	for (size_t i = 0; i < ARRAY_SIZE(copies); i++) {
		fprintf(out,
			"mad.wide.u32 %%d0, %%t, %u, %%io; ld%s.%s %s, [%%d0+%zu]; st%s.%s [%%d0+%zu], %s;\n",
			copies[i].stride, space, copies[i].type, copies[i].value, i * 8192, space,
			copies[i].type, i * 8192 + 4096, copies[i].value);
		for (size_t t = 0, at = i * 8192; t < 3 * width; t++, at += copies[i].stride)
			memcpy(want + at + 4096, want + at, t % 3 ? copies[i].size : 0);
	}
	fputs("}", out);
	RUN(.ptx = text_end(), .block = { width, 3 }, .grid = { 2 });
	CHECK(!memcmp(device.data, want, sizeof(want)));
}

TEST(memory_copies_of_every_shape)
{
	check_copies(".global", 32);
	check_copies("", 16);
	check_copies(".global", 12);
	setenv(MG_AVX2_ONLY, "1", 1);
	check_copies(".global", 16);
}

static void check_trap(const char *body, uint32_t threads, uint32_t kind, uint64_t address)
{
	struct mg_trap trap;

	fprintf(text_begin(),
		HEADER ".const .u32 fixed[4];%s .shared .u32 pool[32]; .local .u32 own[4]; %s }",
		KERNEL, body);
	trap = trap_of(text_end(), threads);
	if (trap.kind != kind || (kind && address && trap.address != address))
		test_fail(__FILE__, __LINE__, "trap %u at %#llx from %s", trap.kind, trap.address,
			  body);
	if (kind)
		CHECK_EQ(trap.flags, strstr(body, "ld.") ? 0 : MG_TRAP_WRITE);
}

/* The first access teaches the site its range. */
TEST(memory_global_bounds)
{
	static const char to_the_end[] =
		"st.global.u32 [%at], 1; st.global.u32 [%at+2097152-160], 1;";

	device_reset();
	check_trap(to_the_end, 40, MG_TRAP_NONE, 0);
	check_trap(to_the_end, 41, MG_TRAP_UNMAPPED, DATA_ADDRESS + DATA_SIZE);
	check_trap("ld.global.u32 %r0, [%at]; ld.global.u32 %r0, [%at-4];", 32, MG_TRAP_UNMAPPED,
		   DATA_ADDRESS - 4);
	check_trap("setp.eq.u32 %p0, %t, 0; @%p0 ret; st.global.u32 [%at-4], 1;", 32, MG_TRAP_NONE,
		   0);
	check_trap("ld.global.u32 %r0, [%io]; ld.global.u32 %r0, [%io+2];", 1, MG_TRAP_MISALIGNED,
		   DATA_ADDRESS + 2);
	check_trap("st.global.u8 [%io], 0; st.global.v2.u32 [%at], {1, 2};", 2, MG_TRAP_MISALIGNED,
		   DATA_ADDRESS + 4);
	check_trap("mul.lo.u32 %r0, %t, %t; mad.wide.u32 %d0, %r0, 1024, %io; st.u32 [%d0], 1;", 64,
		   MG_TRAP_UNMAPPED, DATA_ADDRESS + 46 * 46 * 1024);
	check_trap("mov.u64 %d0, 16; red.global.add.u32 [%d0], 1;", 1, MG_TRAP_UNMAPPED, 16);
	check_trap("ld.const.u32 %r0, [fixed+65536];", 1, MG_TRAP_UNMAPPED, 0);
}

TEST(memory_short_space_bounds)
{
	static const char shared[] =
		"mov.u32 %r0, pool; mad.lo.u32 %r0, %t, 4, %r0; ld.shared.u32 %r1, [%r0]; ld.shared.u32 %r1, [%r0+8];";

	device_reset();
	check_trap(shared, 30, MG_TRAP_NONE, 0);
	check_trap(shared, 31, MG_TRAP_OUT_OF_RANGE, 0);
	check_trap(
		"mul.lo.u32 %r0, %t, %t; shl.b32 %r0, %r0, 2; red.shared.add.u32 [%r0], 1; st.shared.u32 [pool], 0;",
		7, MG_TRAP_OUT_OF_RANGE, 144);
	check_trap("cvta.shared.u64 %d0, pool; st.u32 [%d0+128], 1;", 1, MG_TRAP_OUT_OF_RANGE, 128);
	check_trap("st.shared.u64 [pool+4], 1;", 1, MG_TRAP_MISALIGNED, 4);
	check_trap("st.local.u32 [own+16], 1;", 32, MG_TRAP_OUT_OF_RANGE, 16);
	check_trap("mov.u32 %r0, own; add.u32 %r0, %r0, %t; ld.local.u8 %r1, [%r0];", 17,
		   MG_TRAP_OUT_OF_RANGE, 16);
	check_trap("ld.param.u32 %r0, [io+8];", 1, MG_TRAP_OUT_OF_RANGE, 8);
}

TEST(memory_dynamic_shared_follows_static)
{
	device_reset();
	RUN(.ptx = HEADER
	    ".extern .shared .align 16 .u32 more[];" KERNEL
	    ".shared .u32 one; st.shared.u32 [one], 7; mov.u32 %r0, more; mad.lo.u32 %r1, %t, 4, %r0;"
	    "st.shared.u32 [%r1], %t; bar.sync 0; ld.shared.u32 %r2, [more+3996]; ld.shared.u32 %r3, [one];"
	    "add.u32 %r2, %r2, %r3; st.global.u32 [%at], %r2; }",
	    .block = { 1000 }, .dynamic_shared = 4000);
	CHECK_EQ(device.data[0], 1006);
}

TEST(memory_generic_pointers_differ_by_lane)
{
	device_reset();
	RUN(.ptx = HEADER KERNEL
	    ".shared .align 8 .u64 pool[64]; .local .align 8 .u64 own[2];"
	    "rem.u32 %r0, %t, 3; mad.wide.u32 %d0, %t, 8, %io; mov.u64 %d3, %d0;"
	    "cvta.shared.u64 %d1, pool; mad.wide.u32 %d1, %t, 8, %d1; cvta.local.u64 %d2, own;"
	    "setp.eq.u32 %p0, %r0, 1; @%p0 mov.u64 %d0, %d1; setp.eq.u32 %p0, %r0, 2; @%p0 mov.u64 %d0, %d2;"
	    "mov.b64 %d4, {%t, %r0}; st.u64 [%d0], %d4; ld.u16 %r1, [%d0]; ld.u32 %r2, [%d0+4];"
	    "isspacep.local %p1, %d0; selp.u32 %r3, 10, 0, %p1; add.u32 %r2, %r2, %r3;"
	    "st.global.v2.u32 [%d3], {%r1, %r2}; }",
	    .block = { 64 });
	for (uint32_t t = 0; t < 64; t++) {
		CHECK_EQ(device.data[2 * t], t);
		CHECK_EQ(device.data[2 * t + 1], t % 3 == 2 ? 12 : t % 3);
	}
}

TEST(memory_index_wraps_within_a_warp)
{
	uint32_t *far;

	device_reset();
	far = device_map((4ll << 32) - MG_PAGE_SIZE);
	RUN(.ptx = HEADER KERNEL
	    "st.global.u32 [%at+512], 0; sub.u32 %r0, %t, 5; mad.wide.u32 %d0, %r0, 4, %io;"
	    "st.global.u32 [%d0], %t; }",
	    .block = { 64 });
	CHECK_EQ(far[MG_PAGE_SIZE / 4 - 1], 4);
	CHECK_EQ(device.data[0], 5);
	CHECK_EQ(device.data[58], 63);
}

TEST(memory_checks_see_only_what_is_touched)
{
	static const char skips_lane_9[] =
		"setp.eq.u32 %p0, %t, 9; @%p0 ret; ld.global.u32 %r0, [%at]; ld.global.u32 %r0, [%at+65536];";

	device_reset();
	check_trap(skips_lane_9, 32, MG_TRAP_NONE, 0);
	CHECK_EQ(device.nr_checks, 0);
	device.pages[1] &= ~MG_PAGE_DIRECT;
	device.poisoned = DATA_ADDRESS + MG_PAGE_SIZE + 37;
	check_trap(skips_lane_9, 32, MG_TRAP_NONE, 0);
	CHECK_EQ(device.nr_checks, 31);
	device.poisoned += 4;
	check_trap(skips_lane_9, 32, MG_TRAP_DRAM_ECC, DATA_ADDRESS + MG_PAGE_SIZE + 40);
}

TEST(memory_atomics_give_each_lane_its_turn)
{
	uint32_t seen[4] = { 0 };

	device_reset();
	RUN(.ptx = HEADER KERNEL
	    ".shared .u32 bins[4]; st.shared.v4.u32 [bins], {0, 0, 0, 0}; bar.sync 0;"
	    "mul.lo.u32 %r0, %t, %t; and.b32 %r0, %r0, 12; atom.shared.add.u32 %r1, [%r0], 1;"
	    "atom.global.add.u32 %r2, [%io+1024], 2; st.global.u32 [%at], %r1; st.global.u32 [%at+512], %r2;"
	    "red.global.add.f32 [%io+1028], 0.5; mov.b32 %r3, 0x3c003800;"
	    "red.global.add.noftz.f16x2 [%io+1032], %r3; }",
	    .block = { 64 });
	for (uint32_t t = 0; t < 64; t++) {
		CHECK_EQ(device.data[t], seen[t * t / 4 % 4]++);
		CHECK_EQ(device.data[128 + t], 2 * t);
	}
	CHECK_EQ(device.data[257], 0x42000000);
	CHECK_EQ(device.data[258], 0x54005000);
}

TEST(memory_clamped_indexes_are_sometimes_rows)
{
	device_reset();
	fill_data();
	RUN(.ptx = HEADER KERNEL
	    "sub.s32 %r0, %t, 3; max.s32 %r0, %r0, 0; min.s32 %r0, %r0, 100;"
	    "mad.wide.s32 %d0, %r0, 4, %io; ld.global.u32 %r1, [%d0]; st.global.u32 [%at+1024], %r1;"
	    "setp.gt.u32 %p0, %t, 50; @%p0 ret; st.global.u32 [%d0+2048], %r0; }",
	    .block = { 128 });
	for (int t = 0; t < 128; t++) {
		CHECK_EQ(device.data[256 + t], device.data[min(max(t - 3, 0), 100)]);
		CHECK_EQ(device.data[512 + t], t < 48 ? (uint32_t)t : (512 + t) * 2654435761u);
	}
}
