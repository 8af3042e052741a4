// SPDX-License-Identifier: MIT
/* Reads an instruction's operands as its row describes them, and checks their number and types. */
#include <ctype.h>
#include <stdlib.h>

#include "fw/ptx/parse.h"

/* Finds a name as it was declared, or as a member of a range such as %r<8>. */
static struct symbol *find_operand(const struct parser *p, struct name name, uint32_t *member)
{
	for (const struct scope *scope = p->scope; scope; scope = scope->outer) {
		struct symbol *symbol = lookup(scope->id, name);
		struct name stem = name;

		*member = 0;
		if (symbol)
			return symbol;
		for (uint32_t weight = 1; weight <= MAX_REGISTERS; weight *= 10) {
			char digit = stem.text[--stem.size];

			if (!isdigit((unsigned char)digit))
				break;
			*member += (digit - '0') * weight;
			symbol = digit != '0' || weight == 1 ? lookup(scope->id + 1, stem) : NULL;
			if (symbol && *member < symbol->count / symbol->width)
				return symbol;
		}
	}
	return NULL;
}

static struct symbol *peek_symbol(const struct parser *p, uint32_t *member)
{
	return p->token.kind == TOKEN_NAME ? find_operand(p, p->token.name, member) : NULL;
}

static unsigned int parse_component(struct parser *p, unsigned int width)
{
	static const char *const names[] = { ".x", ".y", ".z", ".w", ".r", ".g", ".b", ".a" };

	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++)
		if (i % 4 < width && accept(p, names[i]))
			return i % 4;
	unexpected(p, "a component such as '.x'");
}

static void check_register(struct parser *p, const struct insn *insn, struct token token,
			   enum type declared, enum type wanted)
{
	const struct type_info *has = &types[declared], *needs = &types[wanted];
	bool converts = insn && (insn->op == OP_ld || insn->op == OP_st || insn->op == OP_cvt ||
				 insn->op == OP_suld || insn->op == OP_sust);
	bool fits = has->bits == needs->bits ||
		    (converts && has->bits > needs->bits && wanted != TYPE_pred);

	if (!converts && has->kind != KIND_BITS && needs->kind != KIND_BITS &&
	    is_integer(declared) != is_integer(wanted))
		fits = false;
	if (!fits)
		fail(token.at, "'%.*s' is a .%s register, but '%.*s' needs .%s", SHOW(token.name),
		     has->name, SHOW(p->mnemonic), needs->name);
}

/* With TYPE_none, any register will do. */
static struct operand parse_register(struct parser *p, const struct insn *insn, enum type type)
{
	struct token token = p->token;
	uint32_t index = 0;
	struct symbol *symbol = peek_symbol(p, &index);

	if (!symbol && token.kind == TOKEN_NAME)
		fail(token.at, "undeclared register '%.*s'", SHOW(token.name));
	if (!symbol || symbol->kind != SYMBOL_REGISTER)
		unexpected(p, "a register");
	advance(p);
	index = symbol->first + index * symbol->width;
	if (symbol->width > 1)
		index += parse_component(p, symbol->width);
	if (type)
		check_register(p, insn, token, symbol->type, type);
	return register_operand(index, type ?: symbol->type);
}

struct operand parse_predicate(struct parser *p)
{
	bool negated = accept(p, "!");
	struct operand operand = parse_register(p, NULL, TYPE_pred);

	operand.negated = negated;
	return operand;
}

/* Counters that never count, and the driver's words that it leaves empty. */
static bool is_always_zero(struct name name)
{
	static const char *const stems[] = { "%envreg", "%pm" };

	for (size_t i = 0; i < ARRAY_SIZE(stems); i++)
		if (!strncmp(name.text, stems[i], strlen(stems[i])) &&
		    isdigit((unsigned char)name.text[strlen(stems[i])]))
			return true;
	return false;
}

static struct operand parse_special(struct parser *p, enum type type)
{
#define SPECIAL_NAME(name) "%" #name,
	static const char *const names[] = { PTX_SPECIALS(SPECIAL_NAME) };
	struct operand operand = { .kind = OPERAND_SPECIAL, .type = type };
	struct token token = p->token;

	while (operand.index < NR_SPECIALS && !accept(p, names[operand.index]))
		operand.index++;
	if (operand.index < SPECIAL_laneid)
		operand.value = parse_component(p, 3);
	if (operand.index == NR_SPECIALS) {
		if (!is_always_zero(token.name))
			fail(token.at, "undeclared register or name '%.*s'", SHOW(token.name));
		advance(p);
		return constant_operand(0, type);
	}
	if (!is_integer(type) ||
	    (type == TYPE_pred && operand.index != SPECIAL_is_explicit_cluster))
		fail(token.at, "'%.*s' is an integer, but '%.*s' needs .%s", SHOW(token.name),
		     SHOW(p->mnemonic), types[type].name);
	if (operand.index >= SPECIAL_reserved_smem_offset_begin)
		p->function->needs |= NEEDS_RESERVED_SHARED;
	return operand;
}

static struct operand parse_symbol(struct parser *p, struct symbol *symbol, enum type type)
{
	struct operand operand = { .kind = OPERAND_SYMBOL, .type = type, .symbol = symbol };
	bool is_short = symbol->space >= MG_SPACE_SHARED && symbol->space <= MG_SPACE_PARAM;

	if (!symbol->space || !is_integer(type) || types[type].bits < (is_short ? 32 : 64))
		fail(p->token.at, "'%.*s' cannot be a .%s operand of '%.*s'", SHOW(symbol->name),
		     types[type].name, SHOW(p->mnemonic));
	advance(p);
	if (accept(p, "[")) {
		operand.value = parse_constant(p, TYPE_u64) * (types[symbol->type].bits / 8);
		expect(p, "]");
	}
	operand.value = (uint64_t)operand.value + parse_addend(p);
	return operand;
}

void read_source(struct reader *r, enum type type)
{
	struct parser *p = r->p;
	uint32_t member;
	struct symbol *symbol = peek_symbol(p, &member);
	struct operand operand;

	if (!symbol && at_constant(p)) {
		operand = constant_operand(parse_constant(p, type), type);
		if (type == TYPE_pred)
			operand.value = !!operand.value;
	} else if (type == TYPE_pred && looking_at(p, "!")) {
		operand = parse_predicate(p);
	} else if (!symbol && p->token.kind == TOKEN_NAME) {
		operand = parse_special(p, type);
	} else if (symbol && symbol->kind != SYMBOL_REGISTER) {
		operand = parse_symbol(p, symbol, type);
		symbol->address_taken = true;
	} else {
		operand = parse_register(p, r->insn, type);
	}
	PUSH(r->src, operand);
}

void read_result(struct reader *r, enum type type)
{
	struct operand operand = { .type = type };

	if (!accept(r->p, "_"))
		operand = parse_register(r->p, r->insn, type);
	PUSH(r->dst, operand);
}

static void read_address(struct reader *r)
{
	struct parser *p = r->p;
	struct insn *insn = r->insn;
	struct operand base;
	struct symbol *symbol;
	uint32_t member;

	expect(p, "[");
	symbol = peek_symbol(p, &member);
	if (!symbol && at_constant(p)) {
		base = constant_operand(parse_constant(p, TYPE_u64), TYPE_u64);
	} else if (symbol && symbol->kind != SYMBOL_REGISTER) {
		if (symbol->kind == SYMBOL_FUNCTION ||
		    (insn->space && insn->space != symbol->space))
			fail(insn->at, "'%.*s' is not in the space that '%.*s' addresses",
			     SHOW(symbol->name), SHOW(p->mnemonic));
		base = parse_symbol(p, symbol, TYPE_u64);
		insn->space = symbol->space;
		insn->offset = base.value;
		base.value = 0;
	} else {
		base = parse_register(p, insn, TYPE_none);
		if (types[base.type].bits < 32 || !is_integer(base.type))
			fail(insn->at, "a .%s register cannot be the address of '%.*s'",
			     types[base.type].name, SHOW(p->mnemonic));
		insn->offset = parse_addend(p);
	}
	expect(p, "]");
	PUSH(r->src, base);
}

void read_elements(struct reader *r, bool is_result, enum type type, unsigned int count)
{
	struct parser *p = r->p;
	uint32_t member;
	struct symbol *whole = peek_symbol(p, &member);
	bool braced;

	if (count > 1 && whole && whole->kind == SYMBOL_REGISTER && whole->width == count) {
		check_register(p, r->insn, p->token, whole->type, type);
		for (unsigned int i = 0; i < count; i++)
			PUSH(*(is_result ? &r->dst : &r->src),
			     register_operand(whole->first + member * count + i, type));
		advance(p);
		return;
	}
	braced = count > 1 || looking_at(p, "{");
	if (braced)
		expect(p, "{");
	for (unsigned int i = 0; i < count; i++) {
		if (i)
			expect(p, ",");
		(is_result ? read_result : read_source)(r, type);
	}
	if (braced)
		expect(p, "}");
}

static unsigned int vector_width(const struct insn *insn)
{
	return HAS(insn, v8) ? 8 : HAS(insn, v4) ? 4 : HAS(insn, v2) ? 2 : 1;
}

/* How many parts the operand at hand has, if it is a list in braces or a vector register. */
static unsigned int count_parts(const struct parser *p)
{
	struct parser ahead = *p;
	unsigned int count = 1;
	uint32_t member;
	struct symbol *symbol = peek_symbol(p, &member);

	if (symbol && symbol->kind == SYMBOL_REGISTER)
		return *p->next == '.' ? 1 : symbol->width;
	if (accept(&ahead, "{"))
		for (; !looking_at(&ahead, "}") && ahead.token.kind != TOKEN_END; advance(&ahead))
			count += looking_at(&ahead, ",");
	return count;
}

/* One instruction may have several, in different spaces. Each operand keeps its own offset. */
static void read_macro_address(struct reader *r)
{
	struct insn *insn = r->insn;
	enum mg_space named = insn->space;

	insn->space = MG_SPACE_GENERIC;
	insn->offset = 0;
	read_address(r);
	r->src.at[r->src.size - 1].value += insn->offset;
	insn->space = named ?: insn->space;
}

static void read_list(struct reader *r, bool is_result)
{
	read_elements(r, is_result, r->insn->type == TYPE_f64 ? TYPE_b64 : TYPE_b32,
		      count_parts(r->p));
}

static void read_any(struct reader *r)
{
	struct parser *p = r->p;
	uint32_t member;
	struct symbol *symbol = peek_symbol(p, &member);

	if (looking_at(p, "["))
		read_macro_address(r);
	else if (symbol || looking_at(p, "!"))
		read_source(r, symbol ? symbol->type : TYPE_pred);
	else if (p->token.kind == TOKEN_SINGLE || p->token.kind == TOKEN_DOUBLE)
		read_source(r, TYPE_f32);
	else
		read_source(r, r->insn->op == OP_mbarrier_test || r->insn->op == OP_mbarrier_try ?
				       TYPE_b64 :
				       TYPE_b32);
}

static void read_video_operand(struct reader *r, bool is_result)
{
	unsigned int place = is_result ? 0 : r->src.size + 1;
	union selector selector = { 0 };
	struct parser *p = r->p;
	struct name word;

	if (!is_result && *p->next == '%' && accept(p, "-"))
		r->insn->target |= (union video){ .negations = BIT(place - 1) }.bits;
	(is_result ? read_result : read_source)(r, TYPE_b32);
	if (p->token.kind != TOKEN_DOTTED)
		return;
	word = p->token.name;
	if (place > 2 || word.size < 3 || word.size > 6 || !strchr("bh", word.text[1]) ||
	    strspn(word.text + 2, "01234567") != word.size - 2u)
		unexpected(p, "a selector such as '.b0'");
	selector.size = word.text[1] == 'b' ? 1 : 2;
	selector.count = word.size - 2;
	for (int i = 2; i < word.size; i++)
		selector.digits = selector.digits << 3 | (word.text[i] - '0') % (8 / selector.size);
	r->insn->offset |= (int64_t)selector.bits << place * SELECTOR_BITS;
	advance(p);
}

/* Besides copying, mov packs a list into one value, or unpacks one. */
static void read_mov(struct reader *r)
{
	unsigned int width = vector_width(r->insn), bits = types[r->insn->type].bits;

	for (int is_result = 1; is_result >= 0; is_result--) {
		unsigned int parts = width > 1 ? 1 : count_parts(r->p);

		if (parts == 1)
			read_elements(r, is_result, r->insn->type, width);
		else if ((parts == 2 || parts == 4) && bits / parts >= 8 && r->dst.size <= 1)
			read_elements(r, is_result, sized_type(TYPE_b8, bits / parts), parts);
		else
			fail(r->insn->at, "'%.*s' cannot move %u parts", SHOW(r->p->mnemonic),
			     parts);
		if (is_result)
			expect(r->p, ",");
	}
}

static void read_arguments(struct reader *r, operand_list *cells)
{
	struct parser *p = r->p;

	expect(p, "(");
	while (!looking_at(p, ")")) {
		uint32_t member;
		struct symbol *symbol = peek_symbol(p, &member);
		struct operand operand;

		if (symbol && symbol->kind == SYMBOL_CELLS) {
			for (uint32_t i = 0; i < symbol->count; i++)
				PUSH(*cells, register_operand(symbol->first + i, symbol->type));
			advance(p);
		} else {
			const struct function *callee =
				r->insn->callee ? r->insn->callee->function : NULL;

			if (cells == &r->src && callee && cells->size < callee->inputs.size &&
			    at_constant(p)) {
				enum type type = callee->inputs.at[cells->size].type;

				operand = constant_operand(parse_constant(p, type), type);
			} else {
				operand = parse_register(p, r->insn, TYPE_none);
			}
			PUSH(*cells, operand);
		}
		if (cells->size > MAX_CALL_CELLS)
			fail(r->insn->at, "more than %u words of arguments", MAX_CALL_CELLS);
		if (!accept(p, ","))
			break;
	}
	expect(p, ")");
}

static void read_call(struct reader *r)
{
	struct parser *p = r->p;
	struct operand pointer = { 0 };
	struct symbol *symbol;
	uint32_t member;
	bool more;

	if (looking_at(p, "(")) {
		read_arguments(r, &r->dst);
		expect(p, ",");
	}
	symbol = peek_symbol(p, &member);
	if (!symbol && p->token.kind == TOKEN_NAME)
		fail(p->token.at, "undeclared function '%.*s'", SHOW(p->token.name));
	if (symbol && symbol->kind == SYMBOL_FUNCTION) {
		r->insn->callee = symbol;
		advance(p);
	} else {
		pointer = parse_register(p, r->insn, TYPE_u64);
	}
	more = accept(p, ",");
	if (more && looking_at(p, "(")) {
		read_arguments(r, &r->src);
		more = accept(p, ",");
	}
	if (more && !peek_symbol(p, &member))
		unexpected(p, "a prototype");
	if (more)
		advance(p);
	if (pointer.kind)
		PUSH(r->src, pointer);
}

/* Sources end up as the barrier, the thread count if there is one, and the vote of bar.red. */
static void read_barrier(struct reader *r)
{
	struct parser *p = r->p;
	struct symbol *next;
	uint32_t member;

	if (HAS(r->insn, red)) {
		read_result(r, r->insn->type);
		expect(p, ",");
	}
	read_source(r, TYPE_b32);
	if (HAS(r->insn, warp))
		return;
	if (HAS(r->insn, red)) {
		expect(p, ",");
		next = peek_symbol(p, &member);
		if (!looking_at(p, "!") && (next ? next->type != TYPE_pred : *p->next == ',')) {
			read_source(r, TYPE_b32);
			expect(p, ",");
		}
		read_source(r, TYPE_pred);
	} else if (HAS(r->insn, arrive) || looking_at(p, ",")) {
		expect(p, ",");
		read_source(r, TYPE_b32);
	}
}

static void read_irregular(struct reader *r)
{
	switch (r->insn->op) {
	case OP_mov:
		read_mov(r);
		break;
	case OP_call:
		read_call(r);
		break;
	case OP_bar:
		read_barrier(r);
		break;
	case OP_tex:
	case OP_tld4:
	case OP_txq:
	case OP_suq:
	case OP_suld:
	case OP_sust:
	case OP_sured:
		read_texture_operands(r);
		break;
	case OP_isspacep:
		read_result(r, TYPE_pred);
		expect(r->p, ",");
		read_source(r, TYPE_u64);
		break;
	case OP_brx:
		read_source(r, TYPE_u32);
		expect(r->p, ",");
		break;
	default:
		break;
	}
}

static bool takes_optional(const struct insn *in)
{
	if (in->op == OP_cvt)
		return in->type2 == TYPE_f32 &&
		       1u << in->type & (T(f16x2) | T(bf16x2) | T(e4m3x2) | T(e5m2x2));
	return HAS(in, sync) || HAS(in, cas) ||
	       (in->op != OP_atom && (HAS(in, and) || HAS(in, or) || HAS(in, xor)));
}

static enum type operand_type(const struct insn *insn, char letter)
{
	switch (letter) {
	case 'D':
	case 'A':
		return insn->type + HAS(insn, wide);
	case 'b':
		return insn->type2;
	case 'U':
	case 'u':
		return TYPE_b32;
	case 'w':
		return TYPE_b64;
	case 'P':
	case 'p':
		return TYPE_pred;
	default:
		return insn->type;
	}
}

static void read_regular(struct reader *r, const char *letters)
{
	for (const char *letter = letters; *letter; letter++) {
		enum type type = operand_type(r->insn, *letter);

		if (*letter == '?') {
			if (!takes_optional(r->insn))
				return;
			continue;
		}
		if (*letter == '|') {
			if (accept(r->p, "|"))
				read_result(r, TYPE_pred);
			continue;
		}
		if (*letter == 'r') {
			while ((ops[r->insn->op].class == CLASS_MACRO || r->src.size < 3) &&
			       accept(r->p, ","))
				read_any(r);
			continue;
		}
		if (letter != letters)
			expect(r->p, ",");
		if (*letter == 'm')
			read_address(r);
		else if (*letter == 'x')
			read_macro_address(r);
		else if (*letter == 'l' || *letter == 'L')
			read_list(r, *letter == 'l');
		else if (*letter == 'E' || *letter == 'e')
			read_video_operand(r, *letter == 'E');
		else if (*letter == 'v' || *letter == 'V')
			read_elements(r, *letter == 'v', type, vector_width(r->insn));
		else
			(strchr("dDUP", *letter) ? read_result : read_source)(r, type);
	}
}

/* The carry flag is a register like any other, read and written as a last operand. */
static void add_carry(struct reader *r)
{
	enum op op = r->insn->op;
	bool reads = op == OP_addc || op == OP_subc || op == OP_madc;
	struct parser *p = r->p;

	if (!p->carry && (reads || HAS(r->insn, cc)))
		p->carry = new_register(p->function, TYPE_pred) + 1;
	if (reads)
		PUSH(r->src, register_operand(p->carry - 1, TYPE_pred));
	if (HAS(r->insn, cc))
		PUSH(r->dst, register_operand(p->carry - 1, TYPE_pred));
}

/* The last operand, which changes nothing here. */
static void drop_cache_policy(struct reader *r, const char *letters)
{
	static const char hint[] = "::cache_hint";

	if (!memmem(r->p->mnemonic.text, r->p->mnemonic.size, hint, strlen(hint)))
		return;
	if (!strchr(letters, 'r') && accept(r->p, ","))
		read_source(r, TYPE_b64);
	else if (!strchr(letters, 'r') || r->src.size <= strlen(letters) - 1)
		return;
	r->src.size--;
}

bool parse_operands(struct parser *p, struct insn *insn, const char *letters)
{
	struct reader r = { .p = p, .insn = insn };

	if (*letters == '*')
		read_irregular(&r);
	else
		read_regular(&r, letters);
	drop_cache_policy(&r, letters);
	add_carry(&r);
	insn->dst = r.dst.at;
	insn->nr_dst = r.dst.size;
	insn->src = r.src.at;
	insn->nr_src = r.src.size;
	return true;
}
