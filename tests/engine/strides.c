// SPDX-License-Identifier: MIT
/*
 * Seeded random copies of a few fields of each thread's record, against a model. They vary what
 * chooses an access's inline form: the block's shape, the space, the stride and the lanes on.
 * ENGINE_SEEDS=FIRST+COUNT chooses others.
 */
#include "device.h"

#define MAX_FIELDS 5
#define NR_OFFSETS 6
#define NR_BLOCKS 3
#define HALF (DATA_SIZE / 2)
#define PICK(...) ((int[]){ __VA_ARGS__ }[pick(sizeof((int[]){ __VA_ARGS__ }) / sizeof(int))])

struct copy {
	uint32_t block[3], nr_threads;
	uint32_t size; /* of a field */
	uint32_t pitch; /* of a record, in fields */
	uint32_t first, end; /* the threads that copy; they count their records from @first */
	uint32_t twist; /* for the index of the record read */
	bool reverses;
	bool scatters; /* those two apply to the record written instead */
	const char *space; /* through which the fields pass on their way */
	uint32_t nr_fields, from[MAX_FIELDS], to[MAX_FIELDS];
};

static uint64_t state;

static uint32_t pick(uint32_t count)
{
	state = state * 6364136223846793005ull + 1442695040888963407ull;
	return (state >> 33) % count;
}

static struct copy invent(uint32_t seed)
{
	static const uint32_t shapes[][3] = { { 64, 1, 1 }, { 12, 5, 1 }, { 16, 4, 1 }, { 5, 3, 3 },
					      { 1, 40, 1 }, { 4, 4, 1 },  { 30, 3, 1 }, { 3, 7, 2 },
					      { 1, 10, 6 }, { 20, 3, 1 }, { 37, 1, 1 } };
	static const char *const spaces[] = { ".global", "", ".shared", ".local" };
	struct copy copy = { 0 };

	state = seed * 0x9e3779b97f4a7c15ull;
	memcpy(copy.block, shapes[seed % ARRAY_SIZE(shapes)], sizeof(copy.block));
	copy.nr_threads = copy.block[0] * copy.block[1] * copy.block[2];
	copy.size = PICK(1, 2, 4, 4, 4, 8);
	copy.pitch = PICK(1, 1, 2, 3, 4, 6);
	copy.first = PICK(0, 0, 1, 9);
	copy.end = copy.nr_threads - PICK(0, 0, 1, 6);
	copy.twist = PICK(0, 0, 5, 16);
	copy.scatters = pick(2);
	copy.reverses = !pick(5);
	copy.space = spaces[pick(ARRAY_SIZE(spaces))];
	copy.nr_fields = 1 + pick(MAX_FIELDS);
	for (uint32_t i = 0, start = pick(NR_OFFSETS); i < copy.nr_fields; i++) {
		copy.from[i] = pick(4) ? (start + i) % NR_OFFSETS : pick(NR_OFFSETS);
		copy.to[i] = (pick(4) ? start + i : pick(NR_OFFSETS)) % copy.pitch;
	}
	return copy;
}

static void write_fields(FILE *out, const struct copy *copy, bool stores, const char *space,
			 const char *base, const uint32_t *fields)
{
	for (uint32_t i = 0; i < copy->nr_fields; i++) {
		if (stores)
			fprintf(out, "st%s.u%u [%s+%u], v%u;\n", space, 8 * copy->size, base,
				fields[i] * copy->size, i);
		else
			fprintf(out, "ld%s.u%u v%u, [%s+%u];\n", space, 8 * copy->size, i, base,
				fields[i] * copy->size);
	}
}

static const char *write_kernel(const struct copy *copy)
{
	uint32_t record = copy->size * copy->pitch, count = copy->end - copy->first;
	bool is_short = !strcmp(copy->space, ".shared") || !strcmp(copy->space, ".local");
	const char *outer = is_short ? ".global" : copy->space;
	FILE *out = text_begin();

	fputs(HEADER KERNEL, out);
	fprintf(out,
		".reg .b64 v<%d>, from, to; .reg .b32 i, j, own;"
		"mov.u32 i, %%tid.z; mov.u32 j, %%tid.y; mad.lo.u32 i, i, %u, j;"
		"mad.lo.u32 i, i, %u, %%t; sub.u32 i, i, %u;\n",
		MAX_FIELDS, copy->block[1], copy->block[0], copy->first);
	if (count < copy->nr_threads)
		fprintf(out, "setp.ge.u32 %%p0, i, %u; @%%p0 ret;", count);
	if (is_short)
		fprintf(out,
			"%s .align 8 .b8 room[%u]; mov.u32 own, room; mad.lo.u32 own, i, %u, own;",
			copy->space, record * count, record);
	fprintf(out, "mov.u32 j, %%ctaid.x; mad.lo.u32 i, j, %u, i; xor.b32 j, i, %u;", count,
		copy->twist);
	if (copy->reverses)
		fputs("sub.u32 j, 1000, j;", out);
	fprintf(out, "mad.wide.u32 from, %c, %u, %%io; mad.wide.u32 to, %c, %u, %%io;",
		"ji"[copy->scatters], record, "ij"[copy->scatters], record);
	fprintf(out, "add.u64 to, to, %llu;\n", (unsigned long long)HALF);
	write_fields(out, copy, false, outer, "from", copy->from);
	if (is_short) {
		write_fields(out, copy, true, copy->space, "own", copy->to);
		write_fields(out, copy, false, copy->space, "own", copy->to);
	}
	write_fields(out, copy, true, outer, "to", copy->to);
	fputs("}", out);
	return text_end();
}

static void check_seed(uint32_t seed)
{
	static uint8_t want[1 << 16];
	uint8_t *data = (uint8_t *)device.data;
	struct copy copy = invent(seed);
	size_t size = copy.size;

	for (size_t i = 0; i < sizeof(want); i++) {
		data[i] = pick(256);
		data[HALF + i] = want[i] = pick(256);
	}
	for (uint32_t i = 0; i < NR_BLOCKS * (copy.end - copy.first); i++) {
		uint32_t j = copy.reverses ? 1000 - (i ^ copy.twist) : i ^ copy.twist;
		uint32_t from = copy.scatters ? i : j, to = copy.scatters ? j : i;

		for (uint32_t field = 0; field < copy.nr_fields; field++)
			memcpy(want + (to * copy.pitch + copy.to[field]) * size,
			       data + (from * copy.pitch + copy.from[field]) * size, size);
	}
	RUN(.ptx = write_kernel(&copy), .block = { copy.block[0], copy.block[1], copy.block[2] },
	    .grid = { NR_BLOCKS });
	if (memcmp(want, data + HALF, sizeof(want)) != 0)
		test_fail(__FILE__, __LINE__, "seed %u gave other bytes, from\n%s", seed,
			  write_kernel(&copy));
}

TEST(strides_of_random_records)
{
	uint32_t first = 0, count = 22;

	sscanf(getenv("ENGINE_SEEDS") ?: "", "%u+%u", &first, &count);
	for (uint32_t seed = first; seed < first + count; seed++) {
		setenv(MG_AVX2_ONLY, seed % 2 ? "1" : "", 1);
		device_reset();
		check_seed(seed);
	}
}

/* The last lane's second field is the first word past the end. */
TEST(strides_merged_fields_are_all_checked)
{
	static const char *const accesses[] = {
		"ld.global.u32 %r0, [%d0]; ld.global.u32 %r1, [%d0+4]; add.u32 %r0, %r0, %r1;"
		"st.global.u32 [%at], %r0;",
		"st.global.u32 [%d0], %t; st.global.u32 [%d0+4], %t;",
	};

	device_reset();
	for (int stride = 12; stride < 64; stride += 48) {
		for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
			struct mg_trap trap;

			fprintf(text_begin(),
				"%smad.wide.u32 %%d0, %%t, %d, %%io; add.u64 %%d0, %%d0, %llu; %s }",
				HEADER KERNEL, stride,
				(unsigned long long)DATA_SIZE - 4 - 63ull * stride, accesses[i]);
			trap = trap_of(text_end(), 64);
			CHECK_EQ(trap.kind, MG_TRAP_UNMAPPED);
			CHECK_EQ(!!(trap.flags & MG_TRAP_WRITE), i);
		}
	}
}
