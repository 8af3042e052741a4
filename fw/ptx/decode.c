// SPDX-License-Identifier: MIT
/*
 * Matches an instruction's name, types and modifiers to a row of the table. What no row allows
 * is remembered against the function, and fails only the kernels that reach it. A guard becomes
 * a branch around the instruction, so later passes know of no predication.
 */
#include <stdarg.h>

#include "fw/ptx/parse.h"
#include "hw/trap.h"

#define MAX_SUFFIXES 12

struct mnemonic {
	struct name name;
	struct name modifiers[MAX_SUFFIXES];
	enum type types[MAX_SUFFIXES];
	unsigned int nr_modifiers;
	unsigned int nr_types;
};

bool unsupported(struct parser *p, const char *format, ...)
{
	char text[600];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	if (!p->function->unsupported)
		p->function->unsupported = describe_error(p->token.at, "%s", text);
	return false;
}

static void read_mnemonic(struct parser *p, struct name name, struct mnemonic *m)
{
	m->name = name;
	p->mnemonic = name;
	for (; p->token.kind == TOKEN_DOTTED; advance(p)) {
		struct name word = p->token.name;
		enum type type = find_type(word);

		if (word.text == p->mnemonic.text + p->mnemonic.size)
			p->mnemonic.size += word.size;
		/* A .b128 register is a vector of two halves. */
		if (name_is(word, ".b128") && m->nr_modifiers < MAX_SUFFIXES) {
			m->modifiers[m->nr_modifiers++] = (struct name){ "v2", 2 };
			type = TYPE_b64;
		}
		if (type && m->nr_types < MAX_SUFFIXES)
			m->types[m->nr_types++] = type;
		else if (m->nr_modifiers < MAX_SUFFIXES)
			m->modifiers[m->nr_modifiers++] =
				(struct name){ word.text + 1, word.size - 1 };
	}
}

static bool takes_types(const struct op_info *op, const struct mnemonic *m)
{
	for (unsigned int i = 0; i < max(m->nr_types, 2u); i++)
		if (!((op->types[i > 0] ?: T(none)) >> m->types[i] & 1))
			return false;
	return m->nr_types <= 2 || op->class == CLASS_MACRO || *op->operands == 'E';
}

/* Returns how many of the modifiers are part of the row's name, or -1 if it has another name. */
static int match_name(const struct parser *p, enum op op, const struct mnemonic *m)
{
#define OP_IDENTIFIER(op, ...) #op,
	static const char *const identifiers[] = { PTX_OPS(OP_IDENTIFIER) };
	const char *name = *ops[op].name || !p->is_expanding ? ops[op].name : identifiers[op];
	struct name word = m->name;

	for (unsigned int used = 0;; word = m->modifiers[used++]) {
		if (*name != *word.text || strncmp(name, word.text, word.size) != 0)
			return -1;
		name += word.size;
		if (!*name)
			return used;
		if (*name++ != '.' || used == m->nr_modifiers)
			return -1;
	}
}

/* Returns the number of the first group outside @seen that lists @word, or -1. */
static int find_group(const char *groups, uint32_t seen, struct name word)
{
	for (int group = 0; *groups; groups += !!*groups) {
		size_t size = strcspn(groups, "!| ");

		if (size == (size_t)word.size && !memcmp(groups, word.text, size) &&
		    !(seen & BIT(group)))
			return group;
		groups += size;
		group += *groups == ' ';
	}
	return -1;
}

static void apply_modifier(struct insn *insn, struct name word)
{
#define MODIFIER_NAME(name) #name,
	static const char *const names[] = { PTX_MODIFIERS(MODIFIER_NAME) };
	const char *qualifier = memchr(word.text, ':', word.size);

	if (name_is(word, "shared::cluster"))
		set_modifier(insn, MOD_cluster);
	if (qualifier)
		word.size = qualifier - word.text;
	for (enum modifier modifier = 0; modifier < NR_MODIFIERS; modifier++) {
		if (*word.text != *names[modifier] || !name_is(word, names[modifier]))
			continue;
		set_modifier(insn, modifier);
		if (modifier >= MOD_global && modifier <= MOD_const)
			insn->space = MG_SPACE_GLOBAL + (modifier - MOD_global);
	}
}

static bool apply_modifiers(struct parser *p, struct insn *insn, const struct mnemonic *m,
			    unsigned int first)
{
	const char *groups = ops[insn->op].modifiers;
	uint32_t seen = 0;

	for (unsigned int i = first; i < m->nr_modifiers; i++) {
		int group = find_group(groups, seen, m->modifiers[i]);

		if (group < 0 && !p->is_expanding)
			return unsupported(p, "unsupported modifier '.%.*s' in '%.*s'",
					   SHOW(m->modifiers[i]), SHOW(p->mnemonic));
		seen |= group < 0 ? 0 : BIT(group);
		apply_modifier(insn, m->modifiers[i]);
	}
	for (; *groups && !p->is_expanding; seen >>= 1) {
		int size = strcspn(groups, " ");

		if (*groups == '!' && !(seen & 1))
			return unsupported(p, "'%.*s' needs one of the modifiers %.*s",
					   SHOW(p->mnemonic), size - 1, groups + 1);
		groups += size + !!groups[size];
	}
	return true;
}

static bool is_valid_cvt(const struct insn *in)
{
	bool to_integral = HAS(in, rni) || HAS(in, rzi) || HAS(in, rmi) || HAS(in, rpi);
	bool directed = HAS(in, rm) || HAS(in, rp);
	bool rounds = HAS(in, rn) || HAS(in, rz) || HAS(in, rna) || directed;
	uint32_t to = 1u << in->type, from = 1u << in->type2;
	uint32_t fp8 = T(e4m3x2) | T(e5m2x2), pairs = T(f16x2) | T(bf16x2);

	if (from & fp8)
		return to == T(f16x2);
	if (to & fp8)
		return from & (T(f32) | T(f16x2)) && HAS(in, rn) && HAS(in, satfinite);
	if (to & (pairs | T(tf32)))
		return from == T(f32) && rounds && !directed;
	if (from & pairs || HAS(in, rna))
		return false;
	if (is_integer(in->type))
		return !rounds && to_integral != is_integer(in->type2);
	if (is_integer(in->type2) || types[in->type].bits < types[in->type2].bits)
		return rounds;
	return !to_integral || to == from;
}

static bool is_valid_atomic(const struct insn *in)
{
	if (!is_integer(in->type))
		return HAS(in, add);
	if (HAS(in, inc) || HAS(in, dec))
		return in->type == TYPE_u32;
	return in->type != TYPE_b16 || HAS(in, cas);
}

/* The combinations that a row cannot rule out. */
static bool is_valid(const struct insn *in)
{
	unsigned int bits = types[in->type].bits;

	switch (in->op) {
	case OP_add:
	case OP_sub:
	case OP_mul:
	case OP_mad:
	case OP_mad24:
		return !(HAS(in, wide) && (bits == 64 || HAS(in, cc))) &&
		       !(HAS(in, cc) && bits < 32) &&
		       !(HAS(in, sat) && (in->type != TYPE_s32 || HAS(in, lo) || HAS(in, wide)));
	case OP_fadd:
	case OP_fsub:
	case OP_fmul:
	case OP_fma:
		return types[in->type].kind == KIND_FLOAT ||
		       !(HAS(in, rz) || HAS(in, rm) || HAS(in, rp));
	case OP_fset:
		return (in->type2 == TYPE_f16x2 || in->type2 == TYPE_bf16x2) ?
			       in->type == in->type2 || 1u << in->type & T_I32 :
			       in->type != TYPE_f16x2 && in->type != TYPE_bf16x2;
	case OP_cvt:
		return is_valid_cvt(in);
	case OP_atom:
	case OP_red:
		return is_valid_atomic(in);
	case OP_ld:
	case OP_ldu:
	case OP_st:
		return !(HAS(in, v4) && bits == 64) && !(in->op == OP_st && HAS(in, const));
	case OP_vote:
		return HAS(in, ballot) == (in->type == TYPE_b32);
	case OP_bar:
	case OP_barrier:
		if (HAS(in, popc))
			return HAS(in, red) && in->type == TYPE_u32;
		if (HAS(in, and) || HAS(in, or))
			return HAS(in, red) && in->type == TYPE_pred;
		return !HAS(in, red) && !in->type && (!HAS(in, warp) || HAS(in, sync));
	default:
		return true;
	}
}

/* Gives one name to what PTX spells in two ways. */
static enum op canonical_op(enum op op)
{
	switch (op) {
	case OP_fmad:
		return OP_fma;
	case OP_ldu:
		return OP_ld;
	case OP_barrier:
		return OP_bar;
	case OP_membar:
		return OP_fence;
	case OP_atom_b128:
		return OP_atom;
	case OP_vadd ... OP_vmad:
		return OP_video;
	case OP_brkpt:
		return OP_trap;
	default:
		return op;
	}
}

static uint32_t describe_video(enum op op, const struct mnemonic *m)
{
	const enum type *sources = m->types + (m->nr_types > 2);

	return (union video){ .op = op,
			      .signs = is_signed(sources[0]) | is_signed(sources[1]) << 1 }
		.bits;
}

/* If no row fits, the error is that of the first with the right name and types. */
static bool decode(struct parser *p, struct insn *insn, const struct mnemonic *m)
{
	const char *earlier_error = p->function->unsupported;

	for (enum op op = 0; op < NR_OPS; op++) {
		int used = match_name(p, op, m);

		if (used < 0 || !takes_types(&ops[op], m))
			continue;
		*insn = (struct insn){
			.op = op, .type = m->types[0], .type2 = m->types[1], .at = insn->at
		};
		if (!apply_modifiers(p, insn, m, used) || (!p->is_expanding && !is_valid(insn)))
			continue;
		p->function->unsupported = earlier_error;
		insn->op = canonical_op(op);
		if (insn->op == OP_video)
			insn->target = describe_video(op, m);
		return parse_operands(p, insn, ops[op].operands);
	}
	return unsupported(p, "unsupported instruction '%.*s'", SHOW(p->mnemonic));
}

static void use_label(struct parser *p, struct name name)
{
	PUSH(p->label_uses, (struct label_use){ p->function->insns.size - 1, name, p->scope });
}

static void append_indexed_branch(struct parser *p, const struct insn *insn)
{
	struct name name = expect_name(p);
	struct symbol *list = find_symbol(p->scope, name);

	if (!list || list->kind != SYMBOL_TARGETS)
		fail(insn->at, "'%.*s' is no .branchtargets list", SHOW(name));
	for (uint32_t i = 0; i < list->targets.size; i++) {
		append_branch_if_equal(p->function, 0, insn->src[0], i, insn->at);
		use_label(p, list->targets.at[i]);
	}
	append_trap(p->function, MG_TRAP_INVALID_PC, insn->at);
}

static void append_expansion(struct parser *p, const struct insn *insn)
{
	uint32_t first = p->function->insns.size;

	expand_instruction(p, insn);
	for (uint32_t i = first; i < p->function->insns.size; i++) {
		p->function->insns.at[i].macro = insn->op;
		p->function->insns.at[i].is_sequel = i > first;
	}
}

static void append_decoded(struct parser *p, const struct insn *insn, struct operand *guard)
{
	struct function *function = p->function;
	uint32_t skip = 0;

	if (insn->op >= OP_alloca && insn->op <= OP_stackrestore)
		function->needs |= NEEDS_ALLOCA;
	if (insn->op == OP_cluster_arrive || insn->op == OP_cluster_wait)
		function->needs |= NEEDS_CLUSTER_BARRIER;
	if (insn->op == OP_bra) {
		append_branch(function, 0, guard, insn->at);
		use_label(p, expect_name(p));
		return;
	}
	if (guard) {
		skip = function->nr_labels++;
		guard->negated = !guard->negated;
		append_branch(function, skip, guard, insn->at);
		function->insns.at[function->insns.size - 1].is_guard = true;
	}
	if (insn->op == OP_brx)
		append_indexed_branch(p, insn);
	else if (insn->op == OP_trap)
		append_trap(function, MG_TRAP_SOFTWARE, insn->at);
	else if (ops[insn->op].class == CLASS_MACRO)
		append_expansion(p, insn);
	else if (ops[insn->op].class != CLASS_HINT)
		PUSH(function->insns, *insn);
	if (guard)
		append_label(function, skip, insn->at);
}

/* @first, which is the name or a guard's "@", has been read. */
void parse_instruction(struct parser *p, struct token first)
{
	struct insn insn = { .at = first.at };
	bool guarded = first.kind != TOKEN_NAME;
	struct mnemonic mnemonic = { 0 };
	struct operand guard;

	if (guarded) {
		guard = parse_predicate(p);
		first.name = expect_name(p);
	}
	read_mnemonic(p, first.name, &mnemonic);
	if (decode(p, &insn, &mnemonic))
		append_decoded(p, &insn, guarded ? &guard : NULL);
	else
		while (!looking_at(p, ";") && p->token.kind != TOKEN_END)
			advance(p);
	expect(p, ";");
	p->mnemonic.size = 0;
}
