// SPDX-License-Identifier: MIT
/*
 * Readies a kernel and its callees for analysis, callees first. Symbols become addresses, a call
 * through a pointer becomes a choice among direct ones, and functions that are small or have few
 * callers are inlined. The others stay functions, which only the masked version runs.
 */
#include "fw/ptx/ptx.h"
#include "hw/trap.h"
#include "uapi/module.h"

#define SMALL_FUNCTION 48 /* instructions */
#define MAX_GROWTH 800 /* from the copies of any other */
#define MAX_INLINED_SIZE 20000

/* Where an inlined body's registers, labels and local memory start in its caller. */
struct renaming {
	uint32_t registers;
	uint32_t labels;
	uint32_t frame;
};

static void lower_symbol(const struct program *program, const struct insn *insn,
			 struct operand *operand)
{
	const struct symbol *symbol = operand->symbol;
	bool is_dynamic = symbol->space == MG_SPACE_SHARED && !symbol->defined;

	if (symbol->kind == SYMBOL_CELLS)
		fail(insn->at, "the address of the argument '%.*s' cannot be taken",
		     SHOW(symbol->name));
	operand->value += is_dynamic ? program->dynamic_start : symbol->offset;
	operand->kind = symbol->space == MG_SPACE_LOCAL ? OPERAND_FRAME : OPERAND_CONSTANT;
	if (symbol->space == MG_SPACE_GLOBAL || symbol->space == MG_SPACE_CONST) {
		if (!symbol->defined)
			fail(insn->at, "undefined variable '%.*s'", SHOW(symbol->name));
		operand->kind = OPERAND_SEGMENT;
	}
}

static struct operand renamed(struct operand operand, const struct renaming *renaming)
{
	if (operand.kind == OPERAND_REGISTER)
		operand.index += renaming->registers;
	if (operand.kind == OPERAND_FRAME)
		operand.value = (uint64_t)operand.value + renaming->frame;
	return operand;
}

static struct insn *append_copy(struct function *function, const struct insn *original,
				const struct renaming *renaming)
{
	struct insn *copy = append_insn(function, original->op, original->at, original->nr_dst,
					original->nr_src);
	struct operand *dst = copy->dst, *src = copy->src;

	*copy = *original;
	copy->dst = dst;
	copy->src = src;
	for (unsigned int i = 0; i < copy->nr_dst; i++)
		dst[i] = renamed(original->dst[i], renaming);
	for (unsigned int i = 0; i < copy->nr_src; i++)
		src[i] = renamed(original->src[i], renaming);
	if (copy->op == OP_bra || copy->op == OP_label)
		copy->target += renaming->labels;
	return copy;
}

static void inline_call(struct function *function, const struct insn *call,
			const struct function *callee, uint32_t own_frame)
{
	struct renaming renaming = { function->registers.size, function->nr_labels, own_frame };
	uint32_t end = renaming.labels + callee->nr_labels;

	for_each(type, callee->registers)
		new_register(function, *type);
	function->nr_labels = end + 1;
	function->frame_size = max(function->frame_size, own_frame + callee->frame_size);
	for (uint32_t i = 0; i < callee->inputs.size; i++)
		append_move(function, renamed(callee->inputs.at[i], &renaming), call->src[i],
			    call->at);
	for_each(insn, callee->insns) {
		if (insn->op == OP_ret)
			append_branch(function, end, NULL, insn->at);
		else
			append_copy(function, insn, &renaming);
	}
	append_label(function, end, call->at);
	for (uint32_t i = 0; i < call->nr_dst; i++)
		append_move(function, call->dst[i], renamed(callee->outputs.at[i], &renaming),
			    call->at);
}

static void append_call(struct function *function, const struct insn *call, struct function *callee,
			uint32_t own_frame)
{
	struct insn *direct;

	if (callee->lowered && !callee->recursive &&
	    (callee->insns.size <= SMALL_FUNCTION ||
	     (uint64_t)callee->insns.size * (callee->nr_calls - 1) <= MAX_GROWTH) &&
	    function->insns.size + callee->insns.size <= MAX_INLINED_SIZE &&
	    function->registers.size + callee->registers.size <= MAX_REGISTERS / 2) {
		inline_call(function, call, callee, own_frame);
		return;
	}
	direct = append_copy(function, call, &(struct renaming){ 0 });
	direct->callee = callee->symbol;
	direct->nr_src = callee->inputs.size;
}

static void lower_indirect_call(const struct program *program, struct function *function,
				const struct insn *call, uint32_t own_frame)
{
	const function_list *targets = &program->module->pointed_to;
	uint32_t first = function->nr_labels, end = first + targets->size;

	function->nr_labels = end + 1;
	for (uint32_t i = 0; i < targets->size; i++)
		if (call_fits(call, targets->at[i]))
			append_branch_if_equal(function, first + i, call->src[call->nr_src - 1],
					       targets->at[i]->symbol->offset, call->at);
	append_trap(function, MG_TRAP_INVALID_PC, call->at);
	for (uint32_t i = 0; i < targets->size; i++) {
		if (!call_fits(call, targets->at[i]))
			continue;
		append_label(function, first + i, call->at);
		append_call(function, call, targets->at[i], own_frame);
		append_branch(function, end, NULL, call->at);
	}
	append_label(function, end, call->at);
}

static void check_size(const struct function *function, uint64_t nr_insns)
{
	if (nr_insns > MAX_INSNS)
		fail(function->symbol->at, "'%.*s' comes to more than %u instructions",
		     SHOW(function->symbol->name), MAX_INSNS);
}

static void append_restore(struct function *function, struct operand state, struct place at)
{
	append_insn(function, OP_stackrestore, at, 0, 1)->src[0] = state;
}

/* A thread starts with nothing from alloca, and a function gives back what it took. */
static struct operand open_stack(const struct program *program, struct function *function)
{
	struct operand state = { 0 };

	if (function->is_kernel && program->needs & NEEDS_ALLOCA) {
		append_restore(function, constant_operand(0, TYPE_u64), function->symbol->at);
	} else if (function->needs & NEEDS_ALLOCA) {
		state = register_operand(new_register(function, TYPE_u64), TYPE_u64);
		append_insn(function, OP_stacksave, function->symbol->at, 1, 0)->dst[0] = state;
	}
	return state;
}

static void lower_body(const struct program *program, struct function *function)
{
	struct operand stack;
	uint32_t own_frame;
	insn_list old;

	lower_params(function);
	own_frame = ALIGN(function->frame_size, MG_FRAME_ALIGN);
	old = function->insns;
	function->insns = (insn_list){ 0 };
	stack = open_stack(program, function);
	for_each(insn, old) {
		if (insn->op == OP_ret && stack.kind)
			append_restore(function, stack, insn->at);
		for (unsigned int i = 0; i < insn->nr_src; i++)
			if (insn->src[i].kind == OPERAND_SYMBOL)
				lower_symbol(program, insn, &insn->src[i]);
		if (ops[insn->op].class == CLASS_MEMORY && insn->space == MG_SPACE_CONST)
			insn->space = MG_SPACE_GLOBAL;
		if (insn->op != OP_call)
			PUSH(function->insns, *insn);
		else if (!insn->callee)
			lower_indirect_call(program, function, insn, own_frame);
		else if (insn->callee->defined)
			append_call(function, insn, insn->callee->function, own_frame);
		else if (!lower_extern_call(function, insn))
			fail(insn->at, "call of the undefined or unsupported function '%.*s'",
			     SHOW(insn->callee->name));
		check_size(function, function->insns.size);
	}
	function->frame_size = ALIGN(function->frame_size, MG_FRAME_ALIGN);
	if (function->frame_size > MG_MAX_STACK_SIZE)
		fail(function->symbol->at, "'%.*s' needs more than %u bytes of local memory",
		     SHOW(function->symbol->name), MG_MAX_STACK_SIZE);
}

static void lower_function(struct program *program, struct function *function, unsigned int depth)
{
	if (function->on_path)
		program->recursive = function->recursive = true;
	if (function->on_path || function->lowered)
		return;
	if (depth > MAX_CALL_DEPTH)
		fail(function->symbol->at, "calls are nested more than %d deep", MAX_CALL_DEPTH);
	function->on_path = true;
	for_each(callee, function->callees)
		lower_function(program, *callee, depth + 1);
	lower_body(program, function);
	function->on_path = false;
	function->lowered = true;
}

/* Keeps the functions that are still called. */
static void drop_inlined(struct program *program)
{
	uint64_t nr_insns = 0;

	for_each(function, program->functions)
		(*function)->nr_calls = 0;
	program->functions.size = 1;
	for (uint32_t i = 0; i < program->functions.size; i++) {
		const struct function *caller = program->functions.at[i];

		nr_insns += caller->insns.size;
		for_each(insn, caller->insns)
			if (insn->op == OP_call && !insn->callee->function->nr_calls++)
				PUSH(program->functions, insn->callee->function);
	}
	check_size(program->functions.at[0], nr_insns);
}

/* Marks the reads that can see another thread's write, and the calls that lead to one. */
static bool mark_polls(struct function *function)
{
	bool polled = function->polls;

	for_each(insn, function->insns) {
		if (insn->op == OP_call)
			insn->polls = insn->callee->function->polls;
		else if (insn->op == OP_ld)
			insn->polls = insn->space != MG_SPACE_LOCAL &&
				      (HAS(insn, volatile) || HAS(insn, relaxed) ||
				       HAS(insn, acquire) || HAS(insn, cv));
		else
			insn->polls = insn->op == OP_atom || insn->op == OP_nanosleep;
		function->polls |= insn->polls;
	}
	return function->polls != polled;
}

void lower_program(struct program *program)
{
	bool changed;

	for_each(function, program->functions) {
		if ((*function)->unsupported)
			refuse((*function)->unsupported);
		for_each(callee, (*function)->callees)
			(*callee)->nr_calls++;
	}
	lower_function(program, program->functions.at[0], 0);
	drop_inlined(program);
	do {
		changed = false;
		for (uint32_t i = program->functions.size; i--;)
			changed |= mark_polls(program->functions.at[i]);
	} while (changed);
}
