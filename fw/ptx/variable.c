// SPDX-License-Identifier: MIT
/*
 * Declarations of registers, parameters and variables, with their initial values. The .param
 * variables of calls become "cells": registers of 8 bytes if the size allows it, else of 4.
 */
#include "fw/ptx/parse.h"
#include "uapi/module.h"

#define MAX_DIMENSIONS 8

struct declarator {
	bool is_register;
	bool managed;
	enum mg_space space;
	enum type type;
	uint32_t width;
	uint32_t align;
};

/* The bytes that a pair of braces covers at each depth of an initialiser. */
struct extents {
	uint64_t bytes[MAX_DIMENSIONS + 2];
	unsigned int depth;
};

static const char *const space_names[] = {
	[MG_SPACE_GENERIC] = ".reg", [MG_SPACE_GLOBAL] = ".global", [MG_SPACE_SHARED] = ".shared",
	[MG_SPACE_LOCAL] = ".local", [MG_SPACE_PARAM] = ".param",   [MG_SPACE_CONST] = ".const",
};

static int space_at(const struct parser *p)
{
	for (size_t space = 0; space < ARRAY_SIZE(space_names); space++)
		if (looking_at(p, space_names[space]))
			return space;
	return -1;
}

bool at_variable(const struct parser *p)
{
	return space_at(p) >= 0;
}

struct symbol *find_symbol(const struct scope *scope, struct name name)
{
	for (; scope; scope = scope->outer) {
		struct symbol *symbol = lookup(scope->id, name);

		if (symbol)
			return symbol;
	}
	return NULL;
}

struct symbol *new_symbol(struct parser *p, enum symbol_kind kind, struct name name)
{
	struct symbol *symbol = NEW(struct symbol, 1);

	*symbol = (struct symbol){ .name = name, .kind = kind, .at = p->token.at, .defined = true };
	symbol->definition = symbol;
	return symbol;
}

/* Returns the symbol that now has the name: a definition completes its earlier declaration. */
struct symbol *declare(struct parser *p, struct symbol *symbol)
{
	/* Ranges have a scope of their own, as r<4> and r may both exist. */
	uint32_t scope = p->scope->id + symbol->is_range;
	struct symbol *old = lookup(scope, symbol->name);

	if (!old) {
		define(scope, symbol->name, symbol);
		if (symbol->kind == SYMBOL_FUNCTION ||
		    (symbol->kind == SYMBOL_VARIABLE && symbol->space != MG_SPACE_LOCAL &&
		     symbol->space != MG_SPACE_PARAM))
			PUSH(p->module->symbols, symbol);
		return symbol;
	}
	if (old->kind != symbol->kind || old->space != symbol->space ||
	    (old->defined && symbol->defined))
		fail(symbol->at, "'%.*s' was already declared on line %u", SHOW(symbol->name),
		     old->at.line);
	if (symbol->defined) {
		symbol->address_taken = old->address_taken;
		*old = *symbol;
		old->definition = old;
	}
	return old;
}

static bool parse_attribute(struct parser *p, struct declarator *d)
{
	if (accept(p, ".align")) {
		d->align = expect_integer(p, 1 << 16);
		if (__builtin_popcount(d->align) != 1)
			fail(p->token.at, ".align %u is not a power of two", d->align);
	} else if (accept(p, ".attribute")) {
		expect(p, "(");
		expect(p, ".managed");
		expect(p, ")");
		d->managed = true;
	} else if (accept(p, ".v2")) {
		d->width = 2;
	} else if (accept(p, ".v4")) {
		d->width = 4;
	} else if (accept(p, ".ptr")) {
		/* This describes what the parameter points to. */
		if (at_variable(p))
			advance(p);
		if (accept(p, ".align"))
			expect_integer(p, UINT32_MAX);
	} else if (accept(p, ".texref") || accept(p, ".surfref") || accept(p, ".samplerref")) {
		d->type = TYPE_b64;
	} else if (accept(p, ".b128")) {
		d->type = TYPE_b64;
		d->width *= 2;
	} else if (p->token.kind == TOKEN_DOTTED && !d->type && find_type(p->token.name)) {
		d->type = find_type(p->token.name);
		advance(p);
	} else {
		return false;
	}
	return true;
}

static struct declarator parse_declarator(struct parser *p)
{
	struct declarator d = { .space = space_at(p), .width = 1 };

	d.is_register = d.space == MG_SPACE_GENERIC;
	if (!p->function && d.space != MG_SPACE_GLOBAL && d.space != MG_SPACE_SHARED &&
	    d.space != MG_SPACE_CONST)
		fail(p->token.at, "'%s' outside a function is not supported", space_names[d.space]);
	advance(p);
	while (parse_attribute(p, &d))
		;
	if (!d.type || (d.type == TYPE_pred && !d.is_register))
		unexpected(p, "a type");
	d.align = d.align ?: d.width * types[d.type].bits / 8;
	return d;
}

static void give_registers(struct parser *p, struct symbol *symbol, uint32_t count)
{
	symbol->first = p->function->registers.size;
	symbol->count = count;
	while (count--)
		new_register(p->function, symbol->type);
}

static void store_bytes(struct parser *p, struct symbol *symbol, uint64_t offset, uint64_t value,
			unsigned int size)
{
	if (offset + size > (symbol->size ?: MAX_INIT_SIZE))
		fail(p->token.at, "too many initial values for '%.*s'", SHOW(symbol->name));
	if (offset + size > MAX_INIT_SIZE)
		fail(p->token.at, "more than %u bytes of initial values", MAX_INIT_SIZE);
	while (!symbol->init.at || symbol->init.size < offset + size)
		PUSH(symbol->init, 0);
	memcpy(symbol->init.at + offset, &value, size);
}

static struct pointer_init parse_pointer(struct parser *p, uint64_t offset)
{
	struct name name = expect_name(p);
	bool wrapped = name_is(name, "generic") && accept(p, "(");
	struct pointer_init pointer = { .offset = offset };

	if (wrapped)
		name = expect_name(p);
	pointer.target = find_symbol(p->scope, name);
	if (!pointer.target ||
	    (pointer.target->kind != SYMBOL_FUNCTION && pointer.target->space != MG_SPACE_GLOBAL &&
	     pointer.target->space != MG_SPACE_CONST))
		fail(p->token.at, "'%.*s' is no function, .global or .const", SHOW(name));
	pointer.target->address_taken = true;
	if (wrapped)
		expect(p, ")");
	pointer.addend = parse_addend(p);
	return pointer;
}

/* A packed pointer is written a byte at a time: 0xFF(x), 0xFF00(x) and so on. */
static void parse_pointer_byte(struct parser *p, struct symbol *symbol, uint64_t offset,
			       uint64_t mask)
{
	unsigned int byte = __builtin_ctzll(mask | 1ull << 63) / 8;
	struct pointer_init pointer = parse_pointer(p, offset - byte), *last = NULL;

	expect(p, ")");
	if (symbol->pointers.size)
		last = &symbol->pointers.at[symbol->pointers.size - 1];
	if (mask != 0xffull << 8 * byte ||
	    (byte && (!last || last->offset != pointer.offset || last->target != pointer.target)))
		fail(p->token.at, "part of a pointer in '%.*s' is not supported",
		     SHOW(symbol->name));
	if (!byte) {
		store_bytes(p, symbol, offset, 0, 8);
		PUSH(symbol->pointers, pointer);
	}
}

/* Returns the offset that follows the value. */
static uint64_t parse_value(struct parser *p, struct symbol *symbol, const struct extents *extents,
			    unsigned int depth, uint64_t offset)
{
	unsigned int size = types[symbol->type].bits / 8;
	uint64_t start = offset, value = 0;

	if (depth < extents->depth && accept(p, "{")) {
		while (!looking_at(p, "}")) {
			offset = parse_value(p, symbol, extents, depth + 1, offset);
			if (!accept(p, ","))
				break;
		}
		if (extents->bytes[depth] && offset > start + extents->bytes[depth])
			fail(p->token.at, "too many initial values for '%.*s'", SHOW(symbol->name));
		expect(p, "}");
		return max(offset, start + extents->bytes[depth]);
	}
	if (at_constant(p)) {
		value = parse_constant(p, symbol->type);
		if (size == 1 && accept(p, "(")) {
			parse_pointer_byte(p, symbol, offset, value);
			return offset + 1;
		}
	} else if (size == 8) {
		struct pointer_init pointer = parse_pointer(p, offset);

		PUSH(symbol->pointers, pointer);
	} else {
		unexpected(p, "a number");
	}
	store_bytes(p, symbol, offset, value, size);
	return offset + size;
}

static struct extents parse_dimensions(struct parser *p, const struct declarator *d,
				       struct symbol *symbol)
{
	struct extents extents = { 0 };

	while (accept(p, "[")) {
		if (extents.depth == MAX_DIMENSIONS)
			fail(p->token.at, "an array has more than %d dimensions", MAX_DIMENSIONS);
		extents.bytes[extents.depth++] =
			looking_at(p, "]") ? 0 : expect_integer(p, MAX_SEGMENT_SIZE);
		expect(p, "]");
	}
	if (d->width > 1)
		extents.bytes[extents.depth++] = d->width;
	symbol->size = types[d->type].bits / 8;
	for (int i = extents.depth - 1; i >= 0; i--) {
		if (__builtin_mul_overflow(symbol->size, extents.bytes[i], &symbol->size) ||
		    symbol->size > MAX_SEGMENT_SIZE)
			fail(symbol->at, "'%.*s' is too large", SHOW(symbol->name));
		extents.bytes[i] = symbol->size;
	}
	return extents;
}

static uint32_t place_in(uint32_t *used, const struct symbol *symbol, uint32_t limit,
			 const char *what)
{
	uint64_t offset = ALIGN((uint64_t)*used, symbol->align);

	if (offset + symbol->size > limit)
		fail(symbol->at, "'%.*s' takes %s past the limit of %u bytes", SHOW(symbol->name),
		     what, limit);
	*used = offset + symbol->size;
	return offset;
}

static struct symbol *parse_one(struct parser *p, const struct declarator *d, enum linkage linkage,
				bool is_kernel_param)
{
	struct symbol *symbol = new_symbol(p, SYMBOL_VARIABLE, p->token.name);
	struct extents extents;

	expect_name(p);
	symbol->type = d->type;
	symbol->width = d->width;
	if (d->is_register) {
		uint32_t count = 1;

		symbol->kind = SYMBOL_REGISTER;
		symbol->is_range = accept(p, "<");
		if (symbol->is_range) {
			count = expect_integer(p, MAX_REGISTERS);
			expect(p, ">");
		}
		give_registers(p, symbol, count * d->width);
		return declare(p, symbol);
	}
	symbol->space = d->space;
	symbol->align = d->align;
	symbol->managed = d->managed;
	symbol->linkage = linkage;
	symbol->defined = linkage != LINK_EXTERN;
	extents = parse_dimensions(p, d, symbol);
	if (is_kernel_param) {
		symbol->offset =
			place_in(&p->function->arg_size, symbol, MG_MAX_ARG_SIZE, "the arguments");
	} else if (d->space == MG_SPACE_PARAM) {
		symbol->kind = SYMBOL_CELLS;
		symbol->type = symbol->size % 8 ? TYPE_b32 : TYPE_b64;
		if (symbol->size > 4 * MAX_CALL_CELLS)
			fail(symbol->at, "'%.*s' is over the limit of %u bytes", SHOW(symbol->name),
			     4 * MAX_CALL_CELLS);
		give_registers(p, symbol, DIV_ROUND_UP(symbol->size, types[symbol->type].bits / 8));
	} else if (d->space == MG_SPACE_LOCAL) {
		symbol->offset = place_in(&p->function->frame_size, symbol, MG_MAX_STACK_SIZE,
					  "local memory");
	}
	symbol = declare(p, symbol);
	if ((d->space == MG_SPACE_GLOBAL || d->space == MG_SPACE_CONST) && linkage != LINK_EXTERN &&
	    accept(p, "="))
		symbol->size = max(parse_value(p, symbol, &extents, 0, 0), symbol->size);
	return symbol;
}

void parse_variables(struct parser *p, enum linkage linkage)
{
	struct declarator d = parse_declarator(p);

	do
		parse_one(p, &d, linkage, false);
	while (accept(p, ","));
	expect(p, ";");
}

struct symbol *parse_param(struct parser *p)
{
	struct declarator d;

	if (!looking_at(p, ".param") && (p->function->is_kernel || !looking_at(p, ".reg")))
		unexpected(p, "'.param'");
	d = parse_declarator(p);
	return parse_one(p, &d, LINK_STATIC, p->function->is_kernel);
}
