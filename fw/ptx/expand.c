// SPDX-License-Identifier: MIT
/* Binds the operands of a MACRO instruction, and parses the text that its expander writes. */
#include <stdarg.h>

#include "fw/ptx/expand.h"

#define EXPANDER_ROW(op, name, class, ...) MACRO_ONLY_##class([OP_##op] = expand_##op, )
static bool (*const expanders[NR_OPS])(const struct insn *in) = { PTX_OPS(EXPANDER_ROW) };

static struct expansion {
	struct name mnemonic;
	ARRAY(char) text;
	bool needs_warp;
} current;

void ptx(const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (const char *c = text; *c; c++)
		PUSH(current.text, *c);
}

void gather_warp(void)
{
	current.needs_warp = true;
}

static int place_in_list(const char *choices, struct name word)
{
	for (int place = 0; *choices; place++, choices += !!*choices) {
		size_t size = strcspn(choices, "|");

		if (size == (size_t)word.size && !memcmp(choices, word.text, size))
			return place;
		choices += size;
	}
	return -1;
}

/* A qualifier such as "::cta" is no part of a word. */
int find_word(const char *choices, unsigned int nth)
{
	const char *at = current.mnemonic.text, *end = at + current.mnemonic.size;

	while ((at = memchr(at, '.', end - at))) {
		struct name word = { ++at, 0 };
		int place;

		while (at < end && *at != '.' && *at != ':')
			at++;
		word.size = at - word.text;
		place = place_in_list(choices, word);
		if (place >= 0 && !nth--)
			return place;
	}
	return -1;
}

const char *word_among(const char *choices)
{
	int place = find_word(choices, 0);

	if (place < 0)
		return "";
	while (place--)
		choices += strcspn(choices, "|") + 1;
	return memcpy(NEW(char, strlen(choices) + 1), choices, strcspn(choices, "|"));
}

const char *space_suffix(const struct insn *in)
{
	return in->space == MG_SPACE_SHARED ? ".shared" : in->space ? ".global" : "";
}

static struct operand bind(struct parser *p, char letter, unsigned int index, enum type type)
{
	char *name = NEW(char, 16);
	int size = snprintf(name, 16, "%%%c%u", letter, index);
	struct symbol *symbol = new_symbol(p, SYMBOL_REGISTER, (struct name){ name, size });

	symbol->type = type == TYPE_pred ? type : sized_type(TYPE_b8, types[type].bits);
	symbol->width = symbol->count = 1;
	symbol->first = new_register(p->function, symbol->type);
	declare(p, symbol);
	return register_operand(symbol->first, type);
}

/* A register that is an address carries its offset along. */
static void bind_source(struct parser *p, const struct insn *insn, unsigned int index)
{
	struct operand src = insn->src[index], copy = bind(p, 's', index, src.type);
	struct insn *add;

	if (src.kind != OPERAND_REGISTER || !src.value) {
		append_move(p->function, copy, src, insn->at);
		return;
	}
	add = append_insn(p->function, OP_add, insn->at, 1, 2);
	add->type = copy.type = sized_type(TYPE_u8, types[src.type].bits);
	add->dst[0] = copy;
	add->src[0] = register_operand(src.index, add->type);
	add->src[1] = constant_operand(src.value, add->type);
}

/* Lanes that have met stay together until the next branch or label. */
static void append_meeting(struct function *function, struct place at)
{
	struct insn *meeting;

	for (uint32_t i = function->insns.size; i--;) {
		const struct insn *insn = &function->insns.at[i];

		if (insn->op == OP_bar && HAS(insn, warp) && insn->src->kind == OPERAND_CONSTANT &&
		    (uint32_t)insn->src->value == UINT32_MAX)
			return;
		if (ops[insn->op].class == CLASS_FLOW || function->insns.size - i > MAX_NODE_SIZE)
			break;
	}
	meeting = append_insn(function, OP_bar, at, 0, 1);
	set_modifier(meeting, MOD_warp);
	set_modifier(meeting, MOD_sync);
	meeting->src[0] = constant_operand(UINT32_MAX, TYPE_b32);
}

void expand_instruction(struct parser *p, const struct insn *insn)
{
	struct operand *results = NEW(struct operand, insn->nr_dst);
	const struct parser outer = *p;

	current = (struct expansion){ .mnemonic = p->mnemonic };
	ptx(".reg .b32 %%t<16>; .reg .b64 %%w<4>; .reg .b16 %%h<4>; .reg .pred %%p<2>;");
	if (!expanders[insn->op](insn)) {
		unsupported(p, "unsupported form of '%.*s'", SHOW(p->mnemonic));
		return;
	}
	ptx("}");
	PUSH(current.text, '\0');
	if (current.needs_warp)
		append_meeting(p->function, insn->at);
	open_scope(p);
	for (unsigned int i = 0; i < insn->nr_src; i++)
		bind_source(p, insn, i);
	for (unsigned int i = 0; i < insn->nr_dst; i++)
		results[i] = bind(p, 'd', i, insn->dst[i].type);
	p->next = current.text.at;
	p->at = insn->at;
	p->is_expanding = true;
	advance(p);
	parse_statements(p);
	for (unsigned int i = 0; i < insn->nr_dst; i++)
		if (insn->dst[i].kind)
			append_move(p->function, insn->dst[i], results[i], insn->at);
	p->next = outer.next;
	p->at = outer.at;
	p->token = outer.token;
	p->scope = outer.scope;
	p->is_expanding = outer.is_expanding;
}
