// SPDX-License-Identifier: MIT
/*
 * Seeded random kernels against a thread-by-thread model. A kernel is a few phases of statements
 * that jump about freely, with an exchange through shared memory and a ballot between phases.
 * Most statements keep a register uniform or affine, as those are what analysis can get wrong.
 * ENGINE_SEEDS=FIRST+COUNT chooses other kernels.
 */
#include "device.h"

#define NR_PHASES 3
#define PHASE_SIZE 14
#define CLASS_SIZE 3
#define MAX_TRIPS 3
#define MAX_THREADS 192
#define NR_BLOCKS 2
#define INPUT_WORDS 16384
#define OUTPUT_BYTES (4 * INPUT_WORDS)

enum {
	UNIFORM = 0,
	AFFINE = CLASS_SIZE,
	VARYING = 2 * CLASS_SIZE,
	NR_REGISTERS = 3 * CLASS_SIZE,
};

/* The PTX of x = op(x, k), and the same in C. */
#define STEPS(X)                                         \
	X(add, "add.u32 x, x, %u;", x + k)               \
	X(sub, "sub.u32 x, %u, x;", k - x)               \
	X(mul, "mul.lo.s32 x, x, %u;", x *k)             \
	X(shl, "shl.b32 x, x, %u;", k < 32 ? x << k : 0) \
	X(shr, "shr.u32 x, x, %u;", k < 32 ? x >> k : 0) \
	X(and, "and.b32 x, x, %u;", (x & k))             \
	X(or, "or.b32 x, x, %u;", x | k)                 \
	X(xor, "xor.b32 x, x, %u;", x ^ k)

#define STEP_ID(name, ptx, c) STEP_##name,
enum step {
	STEPS(STEP_ID) NR_STEPS
};

enum kind {
	BUMP, /* a += b, where b is usually uniform */
	CHAIN, /* mixes two steps from b into a */
	WIDEN, /* wide = b * k, where b is the first affine register */
	USE_WIDE,
	WALK, /* loads through a pointer that moves along */
	GATHER,
	LOCAL,
	CALL,
	LEAVE,
	JUMP,
	JUMP_TOO,
	NR_KINDS
};

static struct statement {
	enum kind kind;
	uint32_t a, b, k, target;
	enum step steps[2];
	uint32_t constants[2];
} program[NR_PHASES][PHASE_SIZE];

static struct thread {
	uint32_t r[NR_REGISTERS], local[4], trips[NR_PHASES][PHASE_SIZE], walker;
	uint64_t wide;
	bool left;
} threads[MAX_THREADS];

static uint64_t state;
static uint32_t starts[CLASS_SIZE];
static int32_t scale;
static bool widens_signed;

static uint32_t pick(uint32_t count)
{
	state = state * 6364136223846793005ull + 1442695040888963407ull;
	return (state >> 33) % count;
}

static uint32_t pick_constant(void)
{
	static const uint32_t constants[] = { 0,  1,  2,  3,  4,  5,  7,  8,   15,
					      16, 31, 32, 96, -1, -4, -8, -32, INT32_MAX - 9 };

	return constants[pick(ARRAY_SIZE(constants))];
}

static void invent(uint32_t seed)
{
	bool has_calls = seed % 3 == 0;

	state = seed * 0x9e3779b97f4a7c15ull;
	scale = pick(2) ? 4 : -12;
	widens_signed = pick(2);
	for (int i = 0; i < CLASS_SIZE; i++)
		starts[i] = pick_constant();
	for (int i = 0; i < NR_PHASES * PHASE_SIZE; i++) {
		struct statement *s = &program[i / PHASE_SIZE][i % PHASE_SIZE];

		s->kind = pick(NR_KINDS);
		if ((s->kind == CALL && !has_calls) || (s->kind == LEAVE && pick(3)))
			s->kind = BUMP;
		s->a = s->kind == BUMP ? pick(NR_REGISTERS) : VARYING + pick(CLASS_SIZE);
		s->b = s->kind == BUMP && pick(8) ? pick(CLASS_SIZE) : pick(NR_REGISTERS);
		s->k = pick(8);
		s->target = pick(PHASE_SIZE + 1);
		for (int j = 0; j < 2; j++) {
			s->steps[j] = pick(NR_STEPS);
			s->constants[j] = pick_constant();
		}
	}
}

static void write_chain(FILE *out, const struct statement *s)
{
#define STEP_PTX(name, ptx, c) ptx,
	static const char *const formats[] = { STEPS(STEP_PTX) };

	fprintf(out, "mov.u32 x, r%u;", s->b);
	for (int i = 0; i < 2; i++)
		fprintf(out, formats[s->steps[i]], s->constants[i]);
	fprintf(out, "mad.lo.u32 r%u, r%u, 3, x;", s->a, s->a);
}

static void write_jump(FILE *out, const struct statement *s, uint32_t phase, uint32_t index)
{
	fprintf(out, "and.b32 x, r%u, 7; setp.le.u32 p, x, %u;", s->b, s->k);
	if (s->target <= index)
		fprintf(out, "add.u32 trips%u, trips%u, 1; setp.le.and.u32 p, trips%u, %d, p;",
			phase * PHASE_SIZE + index, phase * PHASE_SIZE + index,
			phase * PHASE_SIZE + index, MAX_TRIPS);
	fprintf(out, "@p bra L%u_%u;", phase, s->target);
}

static void write_statement(FILE *out, const struct statement *s, uint32_t phase, uint32_t index)
{
	switch (s->kind) {
	case BUMP:
		fprintf(out, "add.u32 r%u, r%u, r%u;", s->a, s->a, s->b);
		break;
	case CHAIN:
		write_chain(out, s);
		break;
	case WIDEN:
		fprintf(out, "cvt.%c64.%c32 y, r%d; mul.lo.s64 wide, y, %d;", "us"[widens_signed],
			"us"[widens_signed], AFFINE, scale);
		break;
	case USE_WIDE:
		fprintf(out, "mov.b64 {x, z}, wide; xor.b32 x, x, z; mad.lo.u32 r%u, r%u, 5, x;",
			s->a, s->a);
		break;
	case WALK:
		fprintf(out,
			"ld.global.u32 x, [walker+%u]; add.u32 r%u, r%u, x; add.u64 walker, walker, 8;",
			4 * s->k, s->a, s->a);
		break;
	case GATHER:
		fprintf(out, "and.b32 x, r%u, 1023; mad.wide.u32 y, x, 4, %%io; ld.%su32 r%u, [y];",
			s->b, s->k % 2 ? "global." : "", s->a);
		break;
	case LOCAL:
		fprintf(out,
			"and.b32 x, r%u, 12; mov.u32 z, own; add.u32 z, z, x; ld.local.u32 x, [z];"
			"st.local.u32 [z], r%u; add.u32 r%u, r%u, x;",
			s->b, s->a, s->a, s->a);
		break;
	case CALL:
		fprintf(out, "and.b32 x, r%u, 3; call (r%u), fold, (x, r%u);", s->b, s->a, s->a);
		break;
	case LEAVE:
		fprintf(out, "and.b32 x, r%u, 7; setp.eq.u32 p, x, %u; @p ret;", s->b, s->k);
		break;
	default:
		write_jump(out, s, phase, index);
	}
}

static const char *write_kernel(uint32_t nr_threads)
{
	FILE *out = text_begin();

	fputs(HEADER
	      ".func (.reg .b32 sum) fold(.reg .b32 n, .reg .b32 v) {"
	      ".reg .pred p; .reg .b32 m; mov.u32 sum, v; setp.eq.u32 p, n, 0; @p ret;"
	      "sub.u32 m, n, 1; call (sum), fold, (m, v); mad.lo.u32 sum, sum, 7, n; }\n" KERNEL
	      ".reg .b32 r<9>, trips<99>, x, z, t, g; .reg .b64 y, wide, walker, mine; .reg .pred p;"
	      ".shared .u32 pool[256]; .local .u32 own[4];"
	      "st.local.v4.u32 [own], {1, 2, 3, 4}; mov.u32 r0, %ctaid.x; mov.u32 r1, 3;"
	      "ld.global.u32 r2, [%io]; mov.u32 r6, %tid.y; mov.u32 x, %ntid.x;"
	      "mad.lo.u32 t, r6, x, %t; mov.u32 r7, %laneid; mul.lo.u32 r8, t, t;"
	      "shl.b32 x, t, 2; mov.u32 z, pool; add.u32 z, z, x; st.shared.u32 [z], 0;"
	      "mad.wide.u32 walker, t, 4, %io;\n",
	      out);
	fprintf(out, "add.u32 r3, t, %u; sub.u32 r4, %u, %%t; mad.lo.u32 r5, r7, 2, %u;", starts[0],
		starts[1], starts[2]);
	fprintf(out, "mad.lo.u32 g, r0, %u, t; mad.wide.u32 mine, g, 4, %%io;", nr_threads);
	write_statement(out, &(struct statement){ .kind = WIDEN }, 0, 0);
	for (int i = 0; i < NR_PHASES * PHASE_SIZE; i++)
		fprintf(out, "mov.u32 trips%d, 0;", i);
	for (uint32_t phase = 0; phase < NR_PHASES; phase++) {
		for (uint32_t i = 0; i < PHASE_SIZE; i++) {
			fprintf(out, "\nL%u_%u: ", phase, i);
			write_statement(out, &program[phase][i], phase, i);
		}
		fprintf(out,
			"\nL%u_%u: bar.sync 0; mov.u32 z, pool; mad.lo.u32 x, t, 4, z; st.shared.u32 [x], r6;"
			"bar.sync 0; add.u32 x, t, 37; rem.u32 x, x, %u; mad.lo.u32 x, x, 4, z;"
			"ld.shared.u32 x, [x]; add.u32 r7, r7, x; setp.lt.s32 p, r8, r7;"
			"vote.sync.ballot.b32 x, p, -1; xor.b32 r8, r8, x;",
			phase, PHASE_SIZE, nr_threads);
		fputs("mov.u32 x, 0;", out);
		for (int i = 0; i < NR_REGISTERS; i++)
			fprintf(out, "mad.lo.u32 x, x, 31, r%d;", i);
		fprintf(out, "st.global.u32 [mine+%d], x;", OUTPUT_BYTES);
	}
	fputs("}", out);
	return text_end();
}

static uint32_t run_step(enum step step, uint32_t x, uint32_t k)
{
#define STEP_RESULT(name, ptx, c) c,
	return (uint32_t[]){ STEPS(STEP_RESULT) }[step];
}

/* Returns whether it jumps. */
static bool run_statement(struct thread *t, const struct statement *s, uint32_t *trips,
			  bool is_backward)
{
	uint32_t *a = &t->r[s->a], b = t->r[s->b], old;

	switch (s->kind) {
	case BUMP:
		*a += b;
		break;
	case CHAIN:
		*a = *a * 3 + run_step(s->steps[1], run_step(s->steps[0], b, s->constants[0]),
				       s->constants[1]);
		break;
	case WIDEN:
		t->wide = (widens_signed ? (int32_t)t->r[AFFINE] : (int64_t)t->r[AFFINE]) * scale;
		break;
	case USE_WIDE:
		*a = *a * 5 + (t->wide ^ t->wide >> 32);
		break;
	case WALK:
		*a += device.data[t->walker + s->k];
		t->walker += 2;
		break;
	case GATHER:
		*a = device.data[b % 1024];
		break;
	case LOCAL:
		old = t->local[b / 4 % 4];
		t->local[b / 4 % 4] = *a;
		*a += old;
		break;
	case CALL:
		for (uint32_t n = 1; n <= b % 4; n++)
			*a = *a * 7 + n;
		break;
	case LEAVE:
		t->left = b % 8 == s->k;
		break;
	default:
		return (!is_backward || ++*trips <= MAX_TRIPS) && b % 8 <= s->k;
	}
	return false;
}

static void run_phase(uint32_t phase, uint32_t count, uint32_t *pool, uint32_t *results)
{
	uint32_t ballots[MAX_THREADS / 32] = { 0 };

	for (struct thread *t = threads; t < threads + count; t++) {
		for (uint32_t i = 0; i < PHASE_SIZE && !t->left;) {
			const struct statement *s = &program[phase][i];

			i = run_statement(t, s, &t->trips[phase][i], s->target <= i) ? s->target :
										       i + 1;
		}
		if (!t->left)
			pool[t - threads] = t->r[6];
	}
	for (uint32_t i = 0; i < count; i++) {
		threads[i].r[7] += pool[(i + 37) % count];
		if (!threads[i].left && (int32_t)threads[i].r[8] < (int32_t)threads[i].r[7])
			ballots[i / 32] |= 1u << i % 32;
	}
	for (uint32_t i = 0; i < count; i++) {
		threads[i].r[8] ^= ballots[i / 32];
		for (int r = 0; r < NR_REGISTERS && !threads[i].left; r++)
			results[i] = (r ? results[i] * 31 : 0) + threads[i].r[r];
	}
}

static void model_block(uint32_t block, const uint32_t *shape, uint32_t *results)
{
	uint32_t count = shape[0] * shape[1], pool[MAX_THREADS] = { 0 };

	for (uint32_t t = 0; t < count; t++) {
		threads[t] =
			(struct thread){ .r = { block, 3, device.data[0], t + starts[0],
						starts[1] - t % shape[0], t % 32 * 2 + starts[2],
						t / shape[0], t % 32, t * t },
					 .local = { 1, 2, 3, 4 },
					 .walker = t };
		run_statement(&threads[t], &(struct statement){ .kind = WIDEN }, NULL, false);
	}
	for (uint32_t phase = 0; phase < NR_PHASES; phase++)
		run_phase(phase, count, pool, results);
}

static void check_seed(uint32_t seed)
{
	static const uint32_t shapes[][2] = { { 64, 1 }, { 50, 1 }, { 16, 5 }, { 8, 8 },
					      { 7, 9 },	 { 32, 3 }, { 48, 4 } };
	const uint32_t *shape = shapes[seed % ARRAY_SIZE(shapes)], count = shape[0] * shape[1];
	uint32_t want[NR_BLOCKS * MAX_THREADS] = { 0 }, *got = device.data + INPUT_WORDS;

	invent(seed);
	for (int i = 0; i < INPUT_WORDS; i++)
		device.data[i] = pick(INT32_MAX) * 3;
	memset(got, 0, sizeof(want));
	RUN(.ptx = write_kernel(count), .block = { shape[0], shape[1] }, .grid = { NR_BLOCKS },
	    .fuel = seed % 2 ? 20 : 0);
	for (uint32_t block = 0; block < NR_BLOCKS; block++)
		model_block(block, shape, want + block * count);
	for (uint32_t i = 0; i < NR_BLOCKS * count; i++)
		if (got[i] != want[i])
			test_fail(__FILE__, __LINE__,
				  "seed %u, thread %u: got %#x, not %#x, from\n%s", seed, i, got[i],
				  want[i], write_kernel(count));
}

TEST(random_kernels)
{
	uint32_t first = 0, count = 10;

	sscanf(getenv("ENGINE_SEEDS") ?: "", "%u+%u", &first, &count);
	for (uint32_t seed = first; seed < first + count; seed++) {
		setenv(MG_AVX2_ONLY, seed % 5 == 4 ? "1" : "", 1);
		device_reset();
		check_seed(seed);
	}
}
