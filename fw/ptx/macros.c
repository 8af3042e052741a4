// SPDX-License-Identifier: MIT
/* Instructions that are a few plainer ones. */
#include "fw/ptx/expand.h"

static bool on_each_half(const char *name, bool rectifies)
{
	ptx("mov.b32 {%%h0, %%h1}, %%s0; mov.b32 {%%h2, %%h3}, %%s1;");
	for (int i = 0; i < 2; i++)
		ptx("%s%s.%c16 %%h%d, %%h%d, %%h%d;", name, rectifies ? ".relu" : "",
		    has_word("s16x2") ? 's' : 'u', i, i, i + 2);
	ptx("mov.b32 %%d0, {%%h0, %%h1};");
	return true;
}

EXPANDER(add_pair)
{
	return on_each_half("add", false);
}

EXPANDER(min_pair)
{
	return on_each_half("min", HAS(in, relu));
}

EXPANDER(max_pair)
{
	return on_each_half("max", HAS(in, relu));
}

EXPANDER(lop3_test)
{
	ptx("lop3.b32 %%d0, %%s0, %%s1, %%s2, %%s3; setp.ne.%s.b32 %%d1, %%d0, 0, %%s4;",
	    word_among("and|or"));
	return in->nr_dst == 2;
}

EXPANDER(cvt_pack)
{
	int type = find_word("u2|s2|u4|s4|u8|s8|u16|s16", 0), bits, lowest;

	if (type < 0 || in->nr_src != (type < 6 ? 3 : 2))
		return false;
	bits = 2 << type / 2;
	lowest = type % 2 ? -(1 << (bits - 1)) : 0;
	for (int i = 0; i < 2; i++)
		ptx("max.s32 %%t%d, %%s%d, %d; min.s32 %%t%d, %%t%d, %d;", i, i, lowest, i, i,
		    lowest + (1 << bits) - 1);
	ptx("shl.b32 %%t2, %%s%d, %d; bfi.b32 %%t2, %%t0, %%t2, %d, %d;"
	    "bfi.b32 %%d0, %%t1, %%t2, 0, %d;",
	    in->nr_src - 1, 2 * bits, bits, bits, bits);
	return true;
}

EXPANDER(elect)
{
	ptx("vote.sync.ballot.b32 %%t0, 1, %%s0; brev.b32 %%t0, %%t0; clz.b32 %%d0, %%t0;"
	    "mov.u32 %%t1, %%laneid; setp.eq.u32 %%d1, %%d0, %%t1;");
	return in->nr_dst == 2;
}

/* Each element is atomic on its own, as in hardware. */
EXPANDER(atom_vector)
{
	unsigned int size = types[in->type].bits / 8, count = in->nr_src - 1;

	/* The first element faults unless the whole vector is aligned. */
	ptx("and.b64 %%w0, %%s0, %u; min.u64 %%w0, %%w0, 1; or.b64 %%w0, %%w0, %%s0;",
	    size * count - 1);
	for (unsigned int i = 0; i < count; i++) {
		ptx("%s%s.%s.%s ", in->nr_dst ? "atom" : "red", space_suffix(in),
		    word_among("add|min|max"), types[in->type].name);
		if (in->nr_dst)
			ptx("%%d%u, ", i);
		ptx("[%%w0+%u], %%s%u;", i * size, i + 1);
	}
	return size * count <= 16 && (in->type != TYPE_f32 || HAS(in, add));
}

EXPANDER(red_vector)
{
	return expand_atom_vector(in);
}

/* There is no cache for a policy to steer. */
EXPANDER(createpolicy)
{
	ptx("mov.b64 %%d0, 0;");
	return true;
}

EXPANDER(mapa)
{
	int bits = types[in->type].bits;

	ptx("mov.u32 %%t0, %%cluster_ctarank; setp.eq.u32 %%p0, %%t0, %%s1; add.u32 %%t1, %%s1, 1;"
	    "selp.b32 %%t1, 0, %%t1, %%p0; cvt.u%d.u32 %%d0, %%t1; bfi.b%d %%d0, %%d0, %%s0, %d, 8;",
	    bits, bits, MG_RANK_SHIFT);
	return true;
}

EXPANDER(getctarank)
{
	ptx("cvt.u32.u32 %%t0, %%s0; shr.u32 %%t0, %%t0, %d; setp.eq.u32 %%p0, %%t0, 0;"
	    "sub.u32 %%t0, %%t0, 1; mov.u32 %%t1, %%cluster_ctarank; selp.b32 %%d0, %%t1, %%t0, %%p0;",
	    MG_RANK_SHIFT);
	return true;
}

EXPANDER(cluster_wait)
{
	ptx("again: nanosleep.u32 0; cluster_waits.u32 %%t0; setp.ne.u32 %%p0, %%t0, 0;"
	    "@%%p0 bra again;");
	return true;
}
