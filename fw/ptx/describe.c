// SPDX-License-Identifier: MIT
/* Writes the description of a linked module, in the layout of uapi/module.h. */
#include <stdlib.h>

#include "fw/ptx/ptx.h"
#include "uapi/module.h"

struct description {
	ARRAY(struct mg_kernel_desc) kernels;
	ARRAY(struct mg_param_desc) params;
	ARRAY(struct mg_symbol_desc) symbols;
	ARRAY(struct mg_reloc_desc) relocs;
	ARRAY(char) strings;
	uint8_t *init;
};

static uint32_t deepest_stack(struct function *function, unsigned int depth)
{
	uint32_t below = 0;

	if (function->on_path)
		return 0;
	if (function->deepest_stack)
		return function->deepest_stack - 1;
	if (depth > MAX_CALL_DEPTH)
		fail(function->symbol->at, "calls are nested more than %d deep", MAX_CALL_DEPTH);
	function->on_path = true;
	for_each(callee, function->callees)
		below = max(deepest_stack(*callee, depth + 1), below);
	function->on_path = false;
	function->deepest_stack = min(function->frame_size + below, 1u << 30) + 1;
	return function->deepest_stack - 1;
}

static uint32_t add_name(struct description *d, struct name name)
{
	uint32_t offset = d->strings.size;

	for (int i = 0; i < name.size; i++)
		PUSH(d->strings, name.text[i]);
	PUSH(d->strings, '\0');
	return offset;
}

static bool lacks_definition(const struct insn *insn)
{
	for (unsigned int i = 0; i < insn->nr_src; i++) {
		const struct symbol *symbol = insn->src[i].symbol;

		if (insn->src[i].kind == OPERAND_SYMBOL && symbol->kind == SYMBOL_VARIABLE &&
		    !symbol->defined &&
		    (symbol->space == MG_SPACE_GLOBAL || symbol->space == MG_SPACE_CONST))
			return true;
	}
	return insn->op == OP_call && insn->callee && !insn->callee->defined &&
	       !is_builtin(insn->callee->name);
}

static bool is_flawed(const struct program *program)
{
	for_each(function, program->functions) {
		if ((*function)->unsupported)
			return true;
		for_each(insn, (*function)->insns)
			if (lacks_definition(insn))
				return true;
	}
	return false;
}

static void add_kernel(struct description *d, const struct module *module, struct function *kernel)
{
	struct mg_kernel_desc desc = {
		.name = add_name(d, kernel->symbol->name),
		.first_param = d->params.size,
		.nr_params = kernel->params.size,
		.arg_size = kernel->arg_size,
		.local_size = deepest_stack(kernel, 0),
		.max_threads = kernel->max_threads,
	};
	struct program program;

	gather_program(&program, module, kernel);
	desc.shared_size = program.static_shared;
	desc.registers = find_register_use(&program).count;
	memcpy(desc.required_block, kernel->required_block, sizeof(desc.required_block));
	desc.flags = (is_flawed(&program) ? MG_KERNEL_IS_FLAWED : 0) |
		     (program.needs & NEEDS_HEAP ? MG_KERNEL_USES_HEAP : 0) |
		     (kernel->wants_cluster ? MG_KERNEL_NEEDS_CLUSTER : 0);
	for (int i = 0; i < 3; i++)
		desc.required_cluster[i] = kernel->required_cluster[i];
	PUSH(d->kernels, desc);
	for_each(param, kernel->params)
		PUSH(d->params, (struct mg_param_desc){ (*param)->offset, (*param)->size });
	free(program.functions.at);
}

static void add_variable(struct description *d, const struct symbol *symbol)
{
	struct mg_symbol_desc desc = {
		.name = add_name(d, symbol->name),
		.flags = symbol->managed ? MG_SYMBOL_MANAGED : 0,
		.offset = symbol->offset,
		.size = symbol->size,
	};

	PUSH(d->symbols, desc);
	if (symbol->init.size)
		memcpy(d->init + symbol->offset, symbol->init.at, symbol->init.size);
	for_each(pointer, symbol->pointers) {
		const struct symbol *target = pointer->target->definition;
		uint64_t value = target->offset + pointer->addend;
		uint64_t offset = symbol->offset + pointer->offset;

		memcpy(d->init + offset, &value, sizeof(value));
		if (target->kind == SYMBOL_FUNCTION)
			continue;
		if (!target->defined)
			fail(symbol->at, "undefined variable '%.*s'", SHOW(target->name));
		PUSH(d->relocs, (struct mg_reloc_desc){ offset });
	}
}

#define WRITE_ARRAY(array, out) \
	((array).size ? fwrite((array).at, sizeof(*(array).at), (array).size, out) : 0)

void describe_module(const struct module *module, FILE *out)
{
	struct description d = { .init = NEW(uint8_t, module->init_size) };
	struct mg_module_desc header;

	for_each(kernel, module->kernels)
		add_kernel(&d, module, *kernel);
	for_each(entry, module->symbols) {
		const struct symbol *symbol = *entry;

		if (symbol->defined && symbol->definition == symbol &&
		    (symbol->space == MG_SPACE_GLOBAL || symbol->space == MG_SPACE_CONST))
			add_variable(&d, symbol);
	}
	while (d.strings.size % 8)
		PUSH(d.strings, '\0');
	header = (struct mg_module_desc){
		.nr_kernels = d.kernels.size,
		.nr_params = d.params.size,
		.nr_symbols = d.symbols.size,
		.nr_relocs = d.relocs.size,
		.strings_size = d.strings.size,
		.const_size = module->const_size,
		.segment_size = module->segment_size,
		.init_size = module->init_size,
	};
	fwrite(&header, sizeof(header), 1, out);
	WRITE_ARRAY(d.kernels, out);
	WRITE_ARRAY(d.params, out);
	WRITE_ARRAY(d.symbols, out);
	WRITE_ARRAY(d.relocs, out);
	WRITE_ARRAY(d.strings, out);
	fwrite(d.init, 1, module->init_size, out);
	free(d.init);
}
