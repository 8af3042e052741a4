// SPDX-License-Identifier: MIT
/*
 * Asynchronous copies, and the barriers in shared memory that wait for them. A copy is done by the
 * time its instruction ends, which PTX allows, so waiting for a group of them takes no time.
 */
#include "fw/ptx/expand.h"

static const char *words_of(unsigned int size)
{
	return size == 16 ? "{%t0, %t1, %t2, %t3}" : size == 8 ? "{%t0, %t1}" : "%t0";
}

static const char *vector_of(unsigned int size)
{
	return size == 16 ? ".v4" : size == 8 ? ".v2" : "";
}

/* Sources are the target, the source, the size, and how much to read or whether to read nothing. */
EXPANDER(cp_async)
{
	unsigned int size = in->src[2].value;
	const struct operand *limit = in->nr_src > 3 ? &in->src[3] : NULL;

	if (in->src[2].kind != OPERAND_CONSTANT || (size != 4 && size != 8 && size != 16))
		return false;
	if (limit && limit->kind == OPERAND_CONSTANT && limit->value >= size)
		limit = NULL;
	if (limit && limit->type == TYPE_pred)
		ptx("selp.b32 %%t4, 0, %u, %%s3;", size);
	else if (limit)
		ptx("mov.b32 %%t4, %%s3;");
	if (limit)
		ptx("mov.v4.b32 %s, {0, 0, 0, 0}; setp.ge.u32 %%p0, %%t4, %u; @%%p0 ", words_of(16),
		    size);
	ptx("ld.global%s.b32 %s, [%%s1]; st.shared%s.b32 [%%s0], %s;", vector_of(size),
	    words_of(size), vector_of(size), words_of(size));
	if (limit)
		ptx("selp.b32 %%t4, 0, %%t4, %%p0; setp.eq.u32 %%p1, %%t4, 0; @%%p1 bra done;"
		    "again: sub.u32 %%t4, %%t4, 1; mad.wide.u32 %%w0, %%t4, 1, %%s1;"
		    "cvt.u32.u32 %%t5, %%s0; add.u32 %%t5, %%t5, %%t4;"
		    "ld.global.u8 %%t6, [%%w0]; st.shared.u8 [%%t5], %%t6;"
		    "setp.ne.u32 %%p1, %%t4, 0; @%%p1 bra again; done:");
	return true;
}

/* Adds @count times @unit to the change in %w0. */
static void add_change(const char *count, int64_t unit)
{
	ptx("mov.b32 %%t8, %s; cvt.u64.u32 %%w1, %%t8; mad.lo.s64 %%w0, %%w1, %ld, %%w0;", count,
	    unit);
}

static void begin_change(const char *count, int64_t unit)
{
	ptx("mov.b64 %%w0, 0;");
	add_change(count, unit);
}

static void apply_change(const char *space, const char *barrier, const char *old_state)
{
	ptx("atom%s.arrive.b64 %s, [%s], %%w0;", space, old_state, barrier);
}

static void complete_bytes(const char *space, const char *barrier, const char *count)
{
	begin_change(count, -MG_MBARRIER_BYTE);
	apply_change(space, barrier, "_");
}

/* The last source of the copies that tell a barrier. */
static void report_copy(const struct insn *in, const char *space, const char *count)
{
	char barrier[16];

	snprintf(barrier, sizeof(barrier), "%%s%d", in->nr_src - 1);
	complete_bytes(space, barrier, count);
}

EXPANDER(cp_async_bulk)
{
	static const char *const spaces[] = { "shared", "global" };
	int to = find_word("shared|global", 0), from = find_word("shared|global", 1);

	if (from < 0 || (to && from) || in->nr_src != (to ? 3 : 4) || to == has_word("mbarrier"))
		return false;
	ptx("cvt.u64.u%d %%w2, %%s0; cvt.u64.u%d %%w3, %%s1; shr.u32 %%t4, %%s2, 4;",
	    types[in->src[0].type].bits, types[in->src[1].type].bits);
	ptx("again: setp.eq.u32 %%p0, %%t4, 0; @%%p0 bra done; ld.%s.v4.b32 %s, [%%w3];"
	    "st.%s.v4.b32 [%%w2], %s; add.u64 %%w2, %%w2, 16; add.u64 %%w3, %%w3, 16;"
	    "sub.u32 %%t4, %%t4, 1; bra again; done:",
	    spaces[from], words_of(16), spaces[to], words_of(16));
	if (!to)
		report_copy(in, ".shared", "%s2");
	return true;
}

static bool report_operands(const struct insn *in)
{
	char size[16];

	snprintf(size, sizeof(size), "%d", (in->nr_src - 2) * types[in->type].bits / 8);
	report_copy(in, space_suffix(in), size);
	return true;
}

EXPANDER(st_async)
{
	ptx("st%s%s.b%d [%%s0], {%%s1", space_suffix(in), vector_of(4 * (in->nr_src - 2)),
	    types[in->type].bits);
	for (int i = 2; i < in->nr_src - 1; i++)
		ptx(", %%s%d", i);
	ptx("};");
	return report_operands(in) && (in->nr_src - 2) * types[in->type].bits <= 128;
}

EXPANDER(red_async)
{
	ptx("red%s.%s.%s [%%s0], %%s1;", space_suffix(in),
	    word_among("add|min|max|inc|dec|and|or|xor"), types[in->type].name);
	return report_operands(in);
}

/* Without .noinc, the barrier is made to wait for one more arrival, which then comes. */
EXPANDER(cp_async_arrive)
{
	if (has_word("noinc")) {
		begin_change("1", -1);
		apply_change(space_suffix(in), "%s0", "_");
	}
	return true;
}

EXPANDER(mbarrier_init)
{
	begin_change("%s1", MG_MBARRIER_MEMBER + 1);
	ptx("st%s.b64 [%%s0], %%w0;", space_suffix(in));
	return true;
}

static bool arrive(const struct insn *in, int64_t unit)
{
	bool expects = has_word("expect_tx");

	begin_change(in->nr_src > 1 && !expects ? "%s1" : "1", unit);
	if (expects)
		add_change("%s1", MG_MBARRIER_BYTE);
	apply_change(space_suffix(in), "%s0", "%d0");
	return in->nr_src > 1 || !expects;
}

EXPANDER(mbarrier_arrive)
{
	return arrive(in, -1);
}

EXPANDER(mbarrier_drop)
{
	return arrive(in, -1 - MG_MBARRIER_MEMBER);
}

EXPANDER(mbarrier_expect)
{
	begin_change("%s1", MG_MBARRIER_BYTE);
	apply_change(space_suffix(in), "%s0", "_");
	return true;
}

EXPANDER(mbarrier_complete)
{
	complete_bytes(space_suffix(in), "%s0", "%s1");
	return true;
}

/* A phase is over once the top bit has changed. */
EXPANDER(mbarrier_test)
{
	if (in->nr_src < 2)
		return false;
	if (has_word("parity"))
		ptx("cvt.u64.u32 %%w1, %%s1; shl.b64 %%w1, %%w1, 63;");
	else
		ptx("mov.b64 %%w1, %%s1;");
	ptx("ld.acquire%s.b64 %%w0, [%%s0]; xor.b64 %%w0, %%w0, %%w1; setp.lt.s64 %%d0, %%w0, 0;",
	    space_suffix(in));
	return true;
}

EXPANDER(mbarrier_try)
{
	return expand_mbarrier_test(in);
}

EXPANDER(mbarrier_pending)
{
	ptx("cvt.u32.u64 %%t0, %%s0; and.b32 %%d0, %%t0, %lld;", MG_MBARRIER_MEMBER - 1);
	return true;
}
