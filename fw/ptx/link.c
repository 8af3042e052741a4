// SPDX-License-Identifier: MIT
/*
 * Joins the units of a module: picks one definition for each shared name, lays out the data
 * segment, and finds which functions and shared variables each kernel reaches.
 */
#include "fw/ptx/ptx.h"

#define LINKER_SCOPE 0

static void publish(struct symbol *symbol)
{
	struct symbol *old = lookup(LINKER_SCOPE, symbol->name);

	if (old && old->linkage == LINK_VISIBLE && symbol->linkage == LINK_VISIBLE)
		fail(symbol->at, "'%.*s' is also defined in unit %u, on line %u",
		     SHOW(symbol->name), old->at.unit, old->at.line);
	if (!old || symbol->linkage > old->linkage)
		define(LINKER_SCOPE, symbol->name, symbol);
}

static void resolve(struct symbol *symbol)
{
	struct symbol *definition = lookup(LINKER_SCOPE, symbol->name);

	if (!definition || (symbol->linkage == LINK_STATIC && symbol->defined))
		return;
	if (definition->space != symbol->space)
		fail(symbol->at, "'%.*s' is defined as something else in unit %u, on line %u",
		     SHOW(symbol->name), definition->at.unit, definition->at.line);
	symbol->definition = definition;
	definition->address_taken |= symbol->address_taken;
}

static bool is_chosen(const struct symbol *symbol)
{
	return symbol->defined && symbol->definition == symbol;
}

static void place_variables(struct module *module, bool initialised)
{
	for_each(entry, module->symbols) {
		struct symbol *symbol = *entry;

		if (!is_chosen(symbol) || !!symbol->init.size != initialised ||
		    (symbol->space != MG_SPACE_GLOBAL && symbol->space != MG_SPACE_CONST))
			continue;
		/* Compilers copy byte arrays by words wherever the hardware's layout lets them. */
		symbol->offset = ALIGN(module->segment_size, max(symbol->align, 16u));
		module->segment_size = symbol->offset + symbol->size;
		if (symbol->space == MG_SPACE_CONST)
			module->const_size += symbol->size;
		if (initialised)
			module->init_size = symbol->offset + symbol->init.size;
		if (module->segment_size > MAX_SEGMENT_SIZE || module->init_size > MAX_INIT_SIZE ||
		    module->const_size > UINT32_MAX)
			fail(symbol->at, "'%.*s' makes the module's variables too large",
			     SHOW(symbol->name));
	}
}

static bool cells_fit(const struct operand *cells, uint32_t count, const operand_list *wanted)
{
	if (count != wanted->size)
		return false;
	for (uint32_t i = 0; i < count; i++)
		if (types[cells[i].type].bits != types[wanted->at[i].type].bits)
			return false;
	return true;
}

bool call_fits(const struct insn *call, const struct function *callee)
{
	return !callee->is_kernel &&
	       cells_fit(call->src, call->nr_src - !call->callee, &callee->inputs) &&
	       (!call->nr_dst || cells_fit(call->dst, call->nr_dst, &callee->outputs));
}

static void note_call(const struct module *module, struct function *function, struct insn *call)
{
	if (!call->callee) {
		for_each(target, module->pointed_to)
			if (call_fits(call, *target))
				PUSH(function->callees, *target);
		return;
	}
	call->callee = call->callee->definition;
	if (!call->callee->defined) {
		function->needs |= is_heap_function(call->callee->name) ? NEEDS_HEAP : 0;
		return;
	}
	if (!call_fits(call, call->callee->function))
		fail(call->at, "the call does not match the parameters of '%.*s'",
		     SHOW(call->callee->name));
	PUSH(function->callees, call->callee->function);
}

static void note_uses(const struct module *module, struct function *function)
{
	for_each(insn, function->insns) {
		if (insn->op == OP_call)
			note_call(module, function, insn);
		for_each_operand(src, insn, src) {
			if (src->kind != OPERAND_SYMBOL)
				continue;
			src->symbol = src->symbol->definition;
			if (src->symbol->space == MG_SPACE_SHARED)
				PUSH(function->shared, src->symbol);
		}
	}
}

static bool has_body(const struct symbol *symbol)
{
	return symbol->kind == SYMBOL_FUNCTION && symbol->defined &&
	       symbol->function->symbol == symbol;
}

/* A function's address is its place among the symbols, within a window that holds no data. */
static void number_functions(struct module *module)
{
	for_each(entry, module->symbols)
		if ((*entry)->kind == SYMBOL_FUNCTION)
			(*entry)->offset =
				MG_WINDOW(MG_SPACE_CODE) + 16 * (entry - module->symbols.at);
	for_each(entry, module->symbols) {
		struct symbol *symbol = *entry;

		if (symbol->kind != SYMBOL_FUNCTION || !symbol->defined)
			continue;
		/* An alias shares the address of its function. */
		symbol->offset = symbol->function->symbol->offset;
		symbol->function->symbol->address_taken |=
			symbol->address_taken && is_chosen(symbol);
	}
}

void link_module(struct module *module)
{
	for_each(symbol, module->symbols)
		if ((*symbol)->defined && (*symbol)->linkage != LINK_STATIC)
			publish(*symbol);
	for_each(symbol, module->symbols)
		resolve(*symbol);
	place_variables(module, true);
	place_variables(module, false);
	number_functions(module);
	for_each(entry, module->symbols) {
		struct symbol *symbol = *entry;

		if (!has_body(symbol))
			continue;
		if (symbol->function->is_kernel && is_chosen(symbol))
			PUSH(module->kernels, symbol->function);
		else if (symbol->address_taken)
			PUSH(module->pointed_to, symbol->function);
	}
	for_each(symbol, module->symbols)
		if (has_body(*symbol))
			note_uses(module, (*symbol)->function);
}

static void place_shared(struct program *program, uint32_t visit)
{
	uint32_t dynamic_align = 16;

	for_each(function, program->functions) {
		for_each(entry, (*function)->shared) {
			struct symbol *symbol = *entry;

			program->uses_dynamic_shared |= !symbol->defined;
			if (!symbol->defined)
				dynamic_align = max(dynamic_align, symbol->align);
			if (!symbol->defined || symbol->visit == visit)
				continue;
			symbol->visit = visit;
			symbol->offset = ALIGN(program->static_shared, symbol->align);
			if (symbol->offset + symbol->size > MAX_SHARED_SIZE)
				fail(symbol->at,
				     "'%.*s' takes shared memory past the limit of %u bytes",
				     SHOW(symbol->name), MAX_SHARED_SIZE);
			program->static_shared = symbol->offset + symbol->size;
		}
	}
	program->reserved_start = ALIGN(program->static_shared, 16);
	program->dynamic_start =
		ALIGN(program->reserved_start +
			      (program->needs & NEEDS_RESERVED_SHARED ? RESERVED_SHARED_SIZE : 0),
		      dynamic_align);
}

/* Shared variables keep their offsets until another kernel is gathered. */
void gather_program(struct program *program, const struct module *module, struct function *kernel)
{
	static uint32_t visit;

	*program = (struct program){ .module = module };
	kernel->visit = ++visit;
	PUSH(program->functions, kernel);
	for (uint32_t i = 0; i < program->functions.size; i++) {
		const struct function *caller = program->functions.at[i];

		program->needs |= caller->needs;
		for_each(callee, caller->callees) {
			if ((*callee)->visit != visit)
				PUSH(program->functions, *callee);
			(*callee)->visit = visit;
		}
	}
	place_shared(program, visit);
}
