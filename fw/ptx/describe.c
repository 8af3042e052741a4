// SPDX-License-Identifier: MIT
/* Writes the description of a linked module, in the layout of uapi/module.h. */
#include <stdlib.h>

#include "fw/ptx/ptx.h"
#include "uapi/module.h"

#define MIN_REGISTERS 16u
#define MAX_THREAD_REGISTERS 255u
#define REGISTERS_PER_SM 65536u
/* For addresses, the stack pointer and the like. */
#define SPARE_REGISTERS 6u

struct description {
	ARRAY(struct mg_kernel_desc) kernels;
	ARRAY(struct mg_param_desc) params;
	ARRAY(struct mg_symbol_desc) symbols;
	ARRAY(struct mg_reloc_desc) relocs;
	ARRAY(char) strings;
	uint8_t *init;
};

struct interval {
	uint32_t first; /* instruction, plus one */
	uint32_t last;
};

static void extend(struct interval *intervals, const struct operand *operands, uint32_t count,
		   uint32_t position)
{
	for (uint32_t i = 0; i < count; i++) {
		if (operands[i].kind != OPERAND_REGISTER)
			continue;
		intervals[operands[i].index].first = intervals[operands[i].index].first ?: position;
		intervals[operands[i].index].last = position;
	}
}

/* The most 32-bit registers in use at once, if each lives from its first mention to its last. */
static uint32_t register_pressure(struct function *function)
{
	struct interval *intervals;
	int *changes, live = 0;

	if (function->pressure)
		return function->pressure;
	intervals = NEW(struct interval, function->registers.size);
	changes = NEW(int, function->insns.size + 1);
	for (uint32_t i = 0; i < function->insns.size; i++) {
		const struct insn *insn = &function->insns.at[i];

		extend(intervals, insn->src, insn->nr_src, i + 1);
		extend(intervals, insn->dst, insn->nr_dst, i + 1);
	}
	for (uint32_t i = 0; i < function->registers.size; i++) {
		int words = (types[function->registers.at[i]].bits + 24) / 32;

		changes[intervals[i].first] += words;
		changes[intervals[i].last] -= words;
	}
	for (uint32_t i = 0; i <= function->insns.size; i++) {
		live += changes[i];
		function->pressure = max(function->pressure, live + SPARE_REGISTERS);
	}
	free(intervals);
	free(changes);
	return function->pressure;
}

static uint32_t estimate_registers(const struct program *program)
{
	const struct function *kernel = program->functions.at[0];
	const uint32_t *required = kernel->required_block;
	uint64_t threads = kernel->max_threads ?: required[0] * required[1] * required[2];
	uint64_t estimate = 0;

	for_each(function, program->functions)
		estimate = max(estimate, register_pressure(*function));
	estimate = min(estimate, kernel->max_registers ?: MAX_THREAD_REGISTERS);
	threads = ALIGN(threads, MG_LANES) * (kernel->min_blocks ?: 1);
	if (threads)
		estimate = min(estimate, REGISTERS_PER_SM / threads & ~7ul);
	estimate = max(estimate, MIN_REGISTERS);
	return min(estimate, MAX_THREAD_REGISTERS);
}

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
	desc.registers = estimate_registers(&program);
	memcpy(desc.required_block, kernel->required_block, sizeof(desc.required_block));
	desc.flags = (program.needs & NEEDS_HEAP ? MG_KERNEL_USES_HEAP : 0) |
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
