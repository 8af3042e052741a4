// SPDX-License-Identifier: MIT
/*
 * Matrix instructions, as an H100 runs them. A fragment is made of tiles. In each, a lane's group
 * (lane / 4) picks one of 8 lines, and its place in the group (lane % 4) picks a register's worth
 * of elements along that line. Only a product of 16 by 8 or less is left to the run time.
 */
#include <stdlib.h>

#include "fw/ptx/expand.h"

#define ELEMENTS "f16|bf16|tf32|f32|f64|s32|s8|u8|s4|u4|b1|e4m3|e5m2"
enum element {
	F16,
	BF16,
	TF32,
	F32,
	F64,
	S32,
	S8,
	U8,
	S4,
	U4,
	B1,
	E4M3,
	E5M2
};
static const int element_bits[] = { 16, 16, 32, 32, 64, 32, 8, 8, 4, 4, 1, 8, 8 };

/* For "pick": how far its source moves with each bit of the lane, the lowest in the low byte. */
#define BY_GROUP "0x0402010000"
#define OWN_GROUP "0x1008040000"
#define GROUP_BY_PLACE "0x0000001008"

struct size {
	int m, n, k;
};

struct product {
	struct size size;
	enum element d, a, b, c;
};

static struct size read_size(void)
{
	char *at = (char *)word_among(M_MMA_SHAPE "|" M_WMMA_SHAPE);
	struct size size;

	size.m = strtol(at + 1, &at, 10);
	size.n = strtol(at + 1, &at, 10);
	size.k = strtol(at + 1, &at, 10);
	return size;
}

/* Registers in a fragment of so many elements. */
static int count_registers(int elements, enum element element)
{
	return elements * min(element_bits[element], 32) / 32 / MG_LANES;
}

static void list(const char *prefix, int first, int count)
{
	for (int i = 0; i < count; i++)
		ptx("%s%%%s%d", i ? ", " : "", prefix, first + i);
}

/* Each lane names a row of 16 bytes, and each group takes one. */
static bool move_rows(const struct insn *in, bool stores)
{
	int count = 1 << find_word("x1|x2|x4", 0), bits = in->space == MG_SPACE_SHARED ? 32 : 64;
	const char *t = bits == 32 ? "%t" : "%w";

	gather_warp();
	/* A row that is not aligned gets an odd address, and faults. */
	ptx("cvt.u%d.u%d %s0, %%s0; and.b%d %s1, %s0, 15; min.u%d %s1, %s1, 1; or.b%d %s0, %s0, %s1;",
	    bits, bits, t, bits, t, t, bits, t, t, bits, t, t, t);
	ptx("mov.u32 %%t4, %%laneid; and.b32 %%t4, %%t4, 3; cvt.u%d.u32 %s1, %%t4;", bits, t);
	for (int i = 0; i < count; i++) {
		const char *copy = has_word("trans") ? "transpose" : "mov";

		ptx("pick.b%d %s2, %s0, %d, " BY_GROUP "; mad.lo.u%d %s2, %s1, 4, %s2;", bits, t, t,
		    8 * i, bits, t, t, t);
		if (stores)
			ptx("%s.b32 %%t5, %%s%d; st%s.b32 [%s2], %%t5;", copy, i + 1,
			    space_suffix(in), t);
		else
			ptx("ld%s.b32 %%t5, [%s2]; %s.b32 %%d%d, %%t5;", space_suffix(in), t, copy,
			    i);
	}
	return in->nr_dst + in->nr_src == count + 1;
}

EXPANDER(ldmatrix)
{
	return move_rows(in, false);
}

EXPANDER(stmatrix)
{
	return move_rows(in, true);
}

EXPANDER(movmatrix)
{
	gather_warp();
	ptx("transpose.b32 %%d0, %%s0;");
	return true;
}

/* Fused multiply-adds in the order of k. */
static void multiply_doubles(struct size size, int b, int c)
{
	const char *rounding = *word_among(M_ROUND) ? word_among(M_ROUND) : "rn";
	int tiles = size.m / 8;

	for (int i = 0; i < 2 * tiles; i++) {
		ptx("mov.b64 %%d%d, %%s%d;", i, c + i);
		for (int k = 0; k < size.k; k++)
			ptx("pick.b64 %%w0, %%s%d, %d, " OWN_GROUP
			    "; pick.b64 %%w1, %%s%d, %d, " GROUP_BY_PLACE
			    "; fma.%s.f64 %%d%d, %%w0, %%w1, %%d%d;",
			    k / 4 * tiles + i / 2, k % 4, b + k / 4, i % 2 * 4 + k % 4, rounding, i,
			    i);
	}
}

/* There are no 8-bit tensor cores behind mma: two steps in f16 start from 0, and C comes last. */
static void multiply_bytes(const struct product *product, int b, int c)
{
	const char *sum = product->d == F16 ? "f16" : "f32";
	int count = count_registers(16 * 8, product->d);

	ptx("mov.v4.b32 {%%t8, %%t9, %%t10, %%t11}, {0, 0, 0, 0};");
	for (int half = 0; half < 2; half++) {
		for (int i = 0; i < c; i++)
			ptx("mov.b32 {%%h0, %%h1}, %%s%d; cvt.rn.f16x2.%sx2 %%t%d, %%h%d;", i,
			    (i < b ? product->a : product->b) == E4M3 ? "e4m3" : "e5m2", i, half);
		ptx("mma.sync.aligned.m16n8k%d.row.col.%s.f16.f16.%s {", product->size.k / 2, sum,
		    sum);
		list("t", 8, count), ptx("}, {"), list("t", 0, b), ptx("}, {");
		list("t", b, c - b), ptx("}, {"), list("t", 8, count), ptx("};");
	}
	for (int i = 0; i < count; i++) {
		const char *type = product->d == F16 ? "f16x2" : "f32";

		ptx("add.%s %%t0, %%t%d, %%s%d; set.nan.u32.%s %%t1, %%t0, %%t0;"
		    "lop3.b32 %%d%d, %%t1, %d, %%t0, 0xca;",
		    type, 8 + i, c + i, type, i, product->d == F16 ? 0x7fff7fff : INT32_MAX);
	}
}

static enum mg_number number_for(enum element element)
{
	static const uint8_t numbers[E5M2 + 1] = { [F16] = MG_HALF,
						   [BF16] = MG_BFLOAT,
						   [TF32] = MG_TF32,
						   [S8] = MG_SIGNED,
						   [S4] = MG_SIGNED };

	return numbers[element];
}

static union mg_product describe(const struct product *product)
{
	return (union mg_product){
		.a = number_for(product->a),
		.b = number_for(product->b),
		.width = element_bits[product->a],
		.tiles = product->size.m / 8,
		.steps = count_registers(product->size.k * 8, product->b),
		.c_is_half = product->c == F16,
		.d_is_half = product->d == F16,
		.saturates = has_word("satfinite"),
		.differs = has_word("xor"),
	};
}

static bool is_known(const struct product *product)
{
	enum element a = product->a, b = product->b, c = product->c, d = product->d;

	if ((int)c < 0 || (a == B1) != has_word("popc") || has_word("popc") != has_word("and|xor"))
		return false;
	if (a >= S8 && a <= B1)
		return element_bits[a] == element_bits[b] && b <= B1 && c == S32 && d == S32;
	if (a >= E4M3)
		return b >= E4M3 && c == d && (c == F16 || c == F32);
	if (a == F16)
		return b == a && (c == F16 || c == F32) && (d == F16 || d == F32);
	return a == b && a != F32 && a != S32 && c == d && c == (a == F64 ? F64 : F32);
}

static struct product read_product(void)
{
	struct product product = { read_size(), find_word(ELEMENTS, 0), find_word(ELEMENTS, 1),
				   find_word(ELEMENTS, 2), find_word(ELEMENTS, 3) };

	/* For f16, wmma names the sums' types alone. */
	if ((int)product.b < 0) {
		product.c = product.a;
		product.a = product.b = F16;
	}
	return product;
}

static void call_tensor(const struct insn *in, union mg_product request)
{
	ptx("tensor.b32 {"), list("d", 0, in->nr_dst);
	ptx("}, %u, {", request.bits), list("s", 0, in->nr_src), ptx("};");
}

/* Four products of 8 by 8 side by side, as on Volta. */
static bool multiply_quads(const struct insn *in, const struct product *product)
{
	union mg_product request = describe(product);

	request.in_quads = true;
	request.a_by_column = find_word("row|col", 0);
	request.b_by_row = !find_word("row|col", 1);
	call_tensor(in, request);
	return in->nr_dst == count_registers(256, product->d) &&
	       in->nr_src == 4 + count_registers(256, product->c);
}

EXPANDER(mma)
{
	struct product product = read_product();
	struct size size = product.size;
	int b, c, steps;

	if (!is_known(&product))
		return false;
	gather_warp();
	if (product.a == F16 && size.m == 8 && size.k == 4)
		return multiply_quads(in, &product);
	steps = count_registers(size.k * 8, product.b);
	b = steps * size.m / 8;
	c = b + steps;
	if (find_word("row|col", 0) || !find_word("row|col", 1) || product.c != product.d ||
	    !steps || (product.a != F64 && steps > size.m / 8) ||
	    (size.m == 8 && (product.a < F64 || product.a > B1)) ||
	    in->nr_dst != count_registers(size.m * 8, product.d) || in->nr_src != c + in->nr_dst)
		return false;
	if (product.a == F64)
		multiply_doubles(size, b, c);
	else if (product.a >= E4M3)
		multiply_bytes(&product, b, c);
	else
		call_tensor(in, describe(&product));
	return true;
}

/*
 * The two factors of a wmma shape take the parts of mma's A ("tall") and B. Where n is 32 they
 * swap, and the sums lie transposed.
 */
struct parts {
	bool swapped;
	int tall, wide; /* lines of each */
	int steps; /* tiles along k */
};

static struct parts split(struct size size, enum element element)
{
	bool swapped = size.n > size.m;

	return (struct parts){ swapped, swapped ? size.n : size.m, swapped ? size.m : size.n,
			       count_registers(size.k * 8, element) };
}

static bool has_size(struct size size, enum element element)
{
	return element <= B1 && size.k * element_bits[element] == (element >= S8 ? 128 : 256);
}

/* Fragments of f16 factors repeat themselves to fill 8 registers. */
static int count_in_factor(int lines, struct size size, enum element element)
{
	return element == F16 ? 8 : count_registers(lines * size.k, element);
}

static void convert_sums(const struct product *product, bool inward, int sum, int first)
{
	bool is_half = (inward ? product->c : product->d) == F16;

	if (!is_half || product->c == product->d) {
		int count = is_half ? 2 : 4;

		for (int i = 0; i < count; i++)
			ptx(inward ? "mov.b32 %%t%1$d, %%s%2$d;" : "mov.b32 %%d%2$d, %%t%1$d;", i,
			    first + sum * count + i);
		return;
	}
	for (int i = 0; i < 2; i++)
		ptx(inward ?
			    "mov.b32 {%%h0, %%h1}, %%s%3$d; cvt.f32.f16 %%t%1$d, %%h0; cvt.f32.f16 %%t%2$d, %%h1;" :
			    "cvt.rn.f16x2.f32 %%d%3$d, %%t%2$d, %%t%1$d;",
		    2 * i, 2 * i + 1, first + sum * 2 + i);
}

EXPANDER(wmma_mma)
{
	struct product product = read_product(), step = product;
	struct size size = product.size;
	struct parts parts;
	int b, c, at_once;

	if (!is_known(&product) || !has_size(size, product.a) ||
	    (product.a <= TF32 && has_word("satfinite")))
		return false;
	gather_warp();
	parts = split(size, product.a);
	b = count_in_factor(size.m, size, product.a);
	c = b + count_in_factor(size.n, size, product.b);
	if (in->nr_dst != count_registers(size.m * size.n, product.d) ||
	    in->nr_src != c + count_registers(size.m * size.n, product.c))
		return false;
	if (parts.tall == 8) {
		if (product.a == F64)
			multiply_doubles(size, b, c);
		else
			call_tensor(in, describe(&product));
		return true;
	}
	/* With tf32, each half of k is rounded on its own. */
	at_once = product.a == TF32 ? 1 : parts.steps;
	step.size = (struct size){ 16, 8, size.k * at_once / parts.steps };
	step.c = step.d = product.c == product.d ? product.c : F32;
	step.a = parts.swapped ? product.b : product.a;
	step.b = parts.swapped ? product.a : product.b;
	for (int sum = 0; sum < 2; sum++) {
		int tall = (parts.swapped ? b : 0) + (parts.tall == 32) * sum * 2 * parts.steps;
		int wide = (parts.swapped ? 0 : b) + (parts.wide == 16) * sum * parts.steps;
		int count = count_registers(16 * 8, step.c);

		convert_sums(&product, true, sum, c);
		for (int k = 0; k < parts.steps; k += at_once) {
			ptx("tensor.b32 {"), list("t", 0, count),
				ptx("}, %u, {", describe(&step).bits);
			list("s", tall + 2 * k, 2 * at_once), ptx(", ");
			list("s", wide + k, at_once), ptx(", "), list("t", 0, count), ptx("};");
		}
		convert_sums(&product, false, sum, 0);
	}
	return true;
}

struct fragment {
	struct parts parts;
	enum element element;
	bool is_sum, is_tall;
	bool is_along; /* a tile's lines lie along those of memory */
	int bits; /* of an element */
	int run; /* elements of a line that a lane holds */
	int count; /* registers, with any repeats */
	int distinct;
	int stride; /* unless one is given */
};

/* The first line of a register's tile, and its first element along the line. */
static void find_tile(const struct fragment *fragment, int reg, int *line, int *element)
{
	struct parts parts = fragment->parts;

	if (fragment->is_sum) {
		int tile = fragment->bits == 16 ? reg : reg / 2;

		*line = 8 * (parts.tall == 32 ? tile : tile % 2);
		*element = (parts.wide == 16 ? tile / 2 * 8 : 0) +
			   (fragment->bits == 16 ? 0 : reg % 2);
	} else if (fragment->is_tall) {
		*line = reg % 2 * 8 + reg / (2 * parts.steps) * 16;
		*element = reg / 2 % parts.steps * 4 * fragment->run;
	} else {
		*line = reg / parts.steps * 8;
		*element = reg % parts.steps * 4 * fragment->run;
	}
}

static bool read_fragment(struct fragment *fragment)
{
	int which = min(find_word("a|b|c|d", 0), 2), element = find_word(ELEMENTS, 0);
	struct size size = read_size();
	int rows = which == 1 ? size.k : size.m, columns = which ? size.n : size.k;
	bool by_row = has_word("row");

	if (element < 0)
		return false;
	*fragment = (struct fragment){ .parts = split(size, element),
				       .element = element,
				       .is_sum = which == 2,
				       .bits = element_bits[element],
				       .distinct = count_registers(rows * columns, element),
				       .stride = by_row ? columns : rows };
	fragment->is_tall = which == fragment->parts.swapped;
	fragment->is_along = by_row != (fragment->is_sum ? fragment->parts.swapped : which);
	fragment->run = fragment->is_sum ? 2 : max(32 / fragment->bits, 1);
	fragment->count = !fragment->is_sum && element == F16 ? 8 : fragment->distinct;
	if (fragment->is_sum)
		return element == F16 || (element >= F32 && element <= S32);
	return element != F32 && element != S32 && has_size(size, element) &&
	       (fragment->is_along || fragment->bits >= 8);
}

/* Writes an access at the lane's place, @major lines of memory and @minor elements on. */
static void access_at(const struct insn *in, const struct fragment *fragment, int major, int minor,
		      int bits, const char *reg)
{
	const char *address = in->space == MG_SPACE_SHARED ? "%t4" : "%w0";
	int offset = minor * fragment->bits / 8;

	ptx("mad.lo.u32 %%t4, %%t2, %d, %%t3;", major);
	if (in->space != MG_SPACE_SHARED)
		ptx("mad.wide.u32 %%w0, %%t4, 1, %%s0;");
	if (in->nr_dst)
		ptx("ld%s.b%d %s, [%s+%d];", space_suffix(in), bits, reg, address, offset);
	else
		ptx("st%s.b%d [%s+%d], %s;", space_suffix(in), bits, address, offset, reg);
}

/* Moves %t5, or %w1 for doubles. Pairs of 16 bits move as they lie, and turn in the registers. */
static void move_register(const struct insn *in, const struct fragment *fragment, int reg)
{
	bool turns = !fragment->is_along && fragment->bits == 16;
	int line, element;

	find_tile(fragment, reg, &line, &element);
	if (!fragment->is_along && fragment->bits == 8) {
		ptx("mov.b32 %%t5, 0;");
		for (int i = 0; i < 4; i++) {
			access_at(in, fragment, element + i, line, 8, "%t6");
			ptx("shl.b32 %%t6, %%t6, %d; or.b32 %%t5, %%t5, %%t6;", 8 * i);
		}
		return;
	}
	if (turns && !in->nr_dst)
		ptx("transpose.b32 %%t5, %%t5;");
	access_at(in, fragment, fragment->is_along ? line : element,
		  fragment->is_along ? element : line, max(fragment->bits, 32),
		  fragment->bits == 64 ? "%w1" : "%t5");
	if (turns && in->nr_dst)
		ptx("transpose.b32 %%t5, %%t5;");
}

/* Leaves the bytes between lines of memory in %t2, and the lane's offset in %t3. */
static void locate_lane(const struct insn *in, const struct fragment *fragment, bool has_stride)
{
	if (has_stride)
		ptx("mov.b32 %%t2, %%s%d;", in->nr_src - 1);
	else
		ptx("mov.b32 %%t2, %d;", fragment->stride);
	if (fragment->bits < 8)
		ptx("div.u32 %%t2, %%t2, %d;", 8 / fragment->bits);
	else
		ptx("mul.lo.u32 %%t2, %%t2, %d;", fragment->bits / 8);
	ptx("mov.u32 %%t1, %%laneid; shr.u32 %%t0, %%t1, 2; and.b32 %%t1, %%t1, 3;");
	if (fragment->is_along || fragment->bits == 16)
		ptx("mul.lo.u32 %%t3, %%t1, %d; mad.lo.u32 %%t3, %%t0, %%t2, %%t3;",
		    fragment->run * fragment->bits / 8);
	else
		ptx("mul.lo.u32 %%t3, %%t0, %d; mul.lo.u32 %%t1, %%t1, %d;"
		    "mad.lo.u32 %%t3, %%t1, %%t2, %%t3;",
		    fragment->bits / 8, fragment->run);
	if (in->space == MG_SPACE_SHARED)
		ptx("cvt.u32.u32 %%t4, %%s0; add.u32 %%t3, %%t3, %%t4;");
}

EXPANDER(wmma_load)
{
	struct fragment fragment;
	const char *held;
	int nr_given, bits;

	if (!read_fragment(&fragment))
		return false;
	nr_given = in->nr_dst ?: in->nr_src - 1;
	if (nr_given != fragment.count && (in->nr_dst || nr_given != fragment.count + 1))
		return false;
	gather_warp();
	bits = max(fragment.bits, 32);
	held = bits == 64 ? "%w1" : "%t5";
	locate_lane(in, &fragment, in->nr_dst + in->nr_src > fragment.count + 1);
	for (int reg = 0; reg < fragment.distinct; reg++) {
		if (!in->nr_dst)
			ptx("mov.b%d %s, %%s%d;", bits, held, reg + 1);
		move_register(in, &fragment, reg);
		for (int copy = reg; copy < in->nr_dst; copy += fragment.distinct)
			ptx("mov.b%d %%d%d, %s;", bits, copy, held);
	}
	return true;
}

EXPANDER(wmma_store)
{
	return expand_wmma_load(in);
}
