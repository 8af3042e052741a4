// SPDX-License-Identifier: MIT
/*
 * Texture and surface instructions. Each becomes one request to the run time's texture unit, which
 * is worked out from its suffixes, and kept as its target. Its first source is the handle.
 */
#include "fw/ptx/emit.h"
#include "fw/ptx/parse.h"
#include "fw/sm/texture_abi.h"

static const struct {
	const char *name;
	union mg_texture_request request;
} suffixes[] = {
	{ "1d", { .axes = 1 } },
	{ "2d", { .axes = 2 } },
	{ "3d", { .axes = 3 } },
	{ "a1d", { .axes = 1, .layered = true } },
	{ "a2d", { .axes = 2, .layered = true } },
	{ "cube", { .axes = 3, .cube = true } },
	{ "acube", { .axes = 3, .cube = true, .layered = true } },
	{ "level", { .detail = MG_DETAIL_LEVEL } },
	{ "grad", { .detail = MG_DETAIL_GRADIENTS } },
	{ "g", { .channel = 1 } },
	{ "b", { .channel = 2 } },
	{ "a", { .channel = 3 } },
	{ "clamp", { .bounds = MG_BOUNDS_CLAMP } },
	{ "zero", { .bounds = MG_BOUNDS_ZERO } },
	{ "height", { .query = MG_QUERY_HEIGHT } },
	{ "depth", { .query = MG_QUERY_DEPTH } },
	{ "array_size", { .query = MG_QUERY_LAYERS } },
	{ "num_mipmap_levels", { .query = MG_QUERY_LEVELS } },
};

static const uint8_t operations[NR_OPS] = {
	[OP_tex] = MG_TEXTURE_SAMPLE,	[OP_tld4] = MG_TEXTURE_GATHER, [OP_txq] = MG_TEXTURE_QUERY,
	[OP_suq] = MG_TEXTURE_QUERY,	[OP_suld] = MG_SURFACE_LOAD,   [OP_sust] = MG_SURFACE_STORE,
	[OP_sured] = MG_SURFACE_REDUCE,
};

static union mg_texture_request make_request(const struct insn *in, struct name mnemonic)
{
	union mg_texture_request request = { .op = operations[in->op] };
	const char *end = mnemonic.text + mnemonic.size;

	for (const char *word = mnemonic.text, *dot; word < end; word = dot + 1) {
		dot = memchr(word, '.', end - word) ?: end;
		for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
			if (name_is((struct name){ word, (int)(dot - word) }, suffixes[i].name))
				request.bits |= suffixes[i].request.bits;
	}
	request.integer = in->type2 == TYPE_s32;
	request.half = types[in->type].kind == KIND_SMALL;
	request.size = types[in->type].bits / 8;
	request.count = HAS(in, v4) ? 4 : HAS(in, v2) ? 2 : 1;
	request.is_signed = is_signed(in->type);
	if (in->op == OP_sured)
		request.combiner = combiner_of(in);
	return request;
}

static void skip_unsupported(struct parser *p, const char *what)
{
	unsupported(p, "unsupported %s '%.*s'", what, SHOW(p->mnemonic));
	while (!looking_at(p, ";") && p->token.kind != TOKEN_END)
		advance(p);
}

/* Reads a list that may be padded, and keeps the first @count of it. The first may be a layer. */
static void read_padded(struct reader *r, enum type first, enum type type, unsigned int count)
{
	uint32_t start = r->src.size;
	bool braced = accept(r->p, "{");

	read_source(r, first);
	while (braced && accept(r->p, ","))
		read_source(r, r->src.size - start < count ? type : TYPE_b32);
	if (braced)
		expect(r->p, "}");
	if (r->src.size - start < count)
		fail(r->insn->at, "'%.*s' needs a list of %u", SHOW(r->p->mnemonic), count);
	r->src.size = start + count;
}

static void read_place(struct reader *r, union mg_texture_request request)
{
	enum type type = r->insn->type2 ?: TYPE_s32;

	expect(r->p, "[");
	read_source(r, TYPE_u64);
	if (request.axes) {
		expect(r->p, ",");
		read_padded(r, request.layered ? TYPE_b32 : type, type,
			    request.layered + request.axes);
	}
	expect(r->p, "]");
}

/* The level or the gradients, then any offsets. */
static void read_details(struct reader *r, union mg_texture_request *request)
{
	if (request->detail == MG_DETAIL_LEVEL) {
		expect(r->p, ",");
		read_source(r, r->insn->type2 ?: TYPE_s32);
	}
	for (int i = 0; i < 2 && request->detail == MG_DETAIL_GRADIENTS; i++) {
		expect(r->p, ",");
		read_padded(r, TYPE_f32, TYPE_f32, request->axes);
	}
	if (!request->axes || !accept(r->p, ","))
		return;
	request->offsets = !request->cube && looking_at(r->p, "{");
	if (request->offsets)
		read_padded(r, TYPE_s32, TYPE_s32, request->axes);
	if (!request->offsets || looking_at(r->p, ","))
		skip_unsupported(r->p, "depth comparison in");
}

static bool is_valid(const struct insn *in, union mg_texture_request request)
{
	if (request.op > MG_TEXTURE_QUERY)
		return request.size * request.count <= 16;
	if (request.op == MG_TEXTURE_QUERY)
		return true;
	return request.count == (in->type == TYPE_f16x2 ? 2 : 4) &&
	       !(request.integer && (request.cube || request.detail == MG_DETAIL_GRADIENTS));
}

void read_texture_operands(struct reader *r)
{
	struct insn *in = r->insn;
	union mg_texture_request request = make_request(in, r->p->mnemonic);

	if (!is_valid(in, request)) {
		skip_unsupported(r->p, "instruction");
		return;
	}
	if (request.op >= MG_SURFACE_STORE) {
		read_place(r, request);
		expect(r->p, ",");
		read_elements(r, false, in->type, request.count);
	} else {
		read_elements(r, true, in->type, request.count);
		if (request.op < MG_TEXTURE_QUERY && accept(r->p, "|"))
			read_result(r, TYPE_pred);
		expect(r->p, ",");
		read_place(r, request);
		if (request.op != MG_SURFACE_LOAD)
			read_details(r, &request);
	}
	in->target = request.bits;
}

static ir word_at(unsigned int index)
{
	return ir_at(FIELD(data), index * sizeof(uint32_t[MG_LANES]));
}

static ir result_word(unsigned int index, unsigned int bits)
{
	return ir_resize(
		ir_load(ir_int_type(32, MG_LANES), word_at(MG_FIRST_RESULT_WORD + index), 64), bits,
		false);
}

static ir read_result_of(enum type type, unsigned int index)
{
	unsigned int bits = types[type].bits;

	/* It says whether the texels are resident, which all are. */
	if (type == TYPE_pred)
		return ir_splat(ir_int(1, 1), MG_LANES);
	if (bits < 64 && type != TYPE_f16x2)
		return result_word(index, bits);
	return ir_or(result_word(2 * index, bits),
		     ir_shli(result_word(2 * index + 1, bits), bits / 2));
}

static void emit_request(const struct insn *in)
{
	unsigned int word = 0;

	ir_store(read_vector(&in->src[0]), FIELD(address), 64);
	for (unsigned int i = 1; i < in->nr_src; i++) {
		ir value = read_vector(&in->src[i]);

		ir_store(ir_resize(value, 32, false), word_at(word++), 64);
		if (ir_bits(value) == 64)
			ir_store(ir_resize(ir_lshri(value, 32), 32, false), word_at(word++), 64);
	}
	call_helper(MG_HELPER_texture, in->target, gen.mask, 0);
	for (unsigned int i = 0; i < in->nr_dst; i++)
		write_operand(&in->dst[i], varying_value(read_result_of(in->dst[i].type, i)));
}

#define TEXTURE_EMITTER(op)       \
	EFFECT_EMITTER(op)        \
	{                         \
		emit_request(in); \
	}
TEXTURE_EMITTER(tex)
TEXTURE_EMITTER(tld4)
TEXTURE_EMITTER(txq)
TEXTURE_EMITTER(suq)
TEXTURE_EMITTER(suld)
TEXTURE_EMITTER(sust)
TEXTURE_EMITTER(sured)
