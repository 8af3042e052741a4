// SPDX-License-Identifier: MIT
/*
 * How many registers a kernel's threads would have on a GPU. A cubin knows, and the runtime passes
 * that on in a pragma. Otherwise it is estimated from the most values that are live at once.
 */
#include <stdlib.h>

#include "fw/ptx/parse.h"
#include "uapi/module.h"
#include "util/occupancy.h"

#define MIN_REGISTERS 16u
#define MAX_THREAD_REGISTERS 255u
/* The stack pointer, what hardware keeps for itself, and gaps where pairs must be aligned. */
#define SPARE_REGISTERS 6u
/* With this many, an SM still holds all its threads, so a compiler tries hard to stay there. */
#define FULL_OCCUPANCY 32u
#define SQUEEZE 4u
#define MAX_STEPS 20000000 /* of liveness in one function, beyond which it gets rougher */

struct mention {
	uint32_t position;
	uint32_t block;
	bool writes;
};

struct life {
	ARRAY(struct mention) mentions;
	uint32_t nr_writes;
	bool is_free; /* it needs no register: an operand can name it, or all lanes share it */
};

/* A basic block. The marks hold the number, plus one, of the register that they are true of. */
struct block {
	uint32_t first, end;
	ARRAY(uint32_t) before;
	uint32_t live_in, live_out, written, mentioned;
};

struct analysis {
	struct life *lives;
	ARRAY(struct block) blocks;
	ARRAY(uint32_t) reached;
	int *changes; /* in the words that are live, at each position */
	long steps;
};

void parse_pragma(struct parser *p)
{
	static const char prefix[] = "\"" MG_REGISTERS_PRAGMA " ";
	struct symbol *symbol;
	unsigned long numbers[2];
	char *next;

	if (p->token.kind != TOKEN_STRING ||
	    strncmp(p->token.name.text, prefix, strlen(prefix)) != 0)
		return;
	next = (char *)p->token.name.text + strlen(prefix);
	for (int i = 0; i < 2; i++)
		numbers[i] = strtoul(next, &next, 10);
	next += *next == ' ';
	symbol = find_symbol(p->scope, (struct name){ next, strcspn(next, "\"") });
	if (!symbol || !symbol->function)
		return;
	symbol->function->cubin_registers = min(numbers[0], MAX_THREAD_REGISTERS);
	symbol->function->cubin_frame = min(numbers[1], MG_MAX_STACK_SIZE);
}

static bool is_free(const struct function *function, const struct life *lives,
		    const struct insn *insn)
{
	if (insn->op == OP_ld)
		return function->is_kernel && insn->space == MG_SPACE_PARAM &&
		       insn->src->kind != OPERAND_REGISTER;
	if (ops[insn->op].class != CLASS_PURE || !is_integer(insn->type))
		return insn->op == OP_mov && insn->src->kind == OPERAND_CONSTANT;
	for_each_operand(src, insn, src)
		if (src->kind == OPERAND_REGISTER ?
			    !lives[src->index].is_free :
			    src->kind == OPERAND_SPECIAL && src->index == SPECIAL_tid)
			return false;
	return true;
}

static void mention(struct analysis *a, const struct operand *operands, uint32_t count,
		    struct mention where)
{
	for (uint32_t i = 0; i < count; i++) {
		if (operands[i].kind != OPERAND_REGISTER)
			continue;
		PUSH(a->lives[operands[i].index].mentions, where);
		a->lives[operands[i].index].nr_writes += where.writes;
	}
}

static bool ends_block(const struct insn *insn)
{
	return insn->op == OP_bra || insn->op == OP_ret || insn->op == OP_exit;
}

static void find_blocks(struct analysis *a, const struct function *function)
{
	uint32_t *labels = NEW(uint32_t, function->nr_labels);

	for (uint32_t i = 0; i < function->insns.size; i++) {
		const struct insn *insn = &function->insns.at[i];

		if (!i || insn->op == OP_label || ends_block(insn - 1))
			PUSH(a->blocks, (struct block){ .first = i });
		if (insn->op == OP_label)
			labels[insn->target] = a->blocks.size - 1;
		a->blocks.at[a->blocks.size - 1].end = i + 1;
		mention(a, insn->src, insn->nr_src,
			(struct mention){ i, a->blocks.size - 1, false });
		mention(a, insn->dst, insn->nr_dst,
			(struct mention){ i, a->blocks.size - 1, true });
	}
	for (uint32_t i = 0; i < a->blocks.size; i++) {
		const struct insn *last = &function->insns.at[a->blocks.at[i].end - 1];

		if (last->op == OP_bra)
			PUSH(a->blocks.at[labels[last->target]].before, i);
		if ((!ends_block(last) || last->nr_src) && i + 1 < a->blocks.size)
			PUSH(a->blocks.at[i + 1].before, i);
	}
	free(labels);
}

/* Back from each read to the writes that it may see. A guarded write may have none before it. */
static void trace_life(struct analysis *a, const struct life *life, uint32_t mark)
{
	a->reached.size = 0;
	for_each(at, life->mentions) {
		struct block *block = &a->blocks.at[at->block];

		if (!at->writes && block->mentioned != mark) {
			block->live_in = mark;
			PUSH(a->reached, at->block);
		}
		block->mentioned = mark;
		block->written = at->writes ? mark : block->written;
	}
	for (uint32_t i = 0; i < a->reached.size && a->steps < MAX_STEPS; i++) {
		for_each(index, a->blocks.at[a->reached.at[i]].before) {
			struct block *block = &a->blocks.at[*index];

			a->steps++;
			if (*index < life->mentions.at[0].block)
				continue;
			block->live_out = mark;
			if (block->written != mark && block->live_in != mark) {
				block->live_in = mark;
				PUSH(a->reached, *index);
			}
		}
	}
}

static void occupy(struct analysis *a, uint32_t first, uint32_t end, int words)
{
	a->changes[first] += words;
	a->changes[end] -= words;
}

static void add_life(struct analysis *a, const struct life *life, uint32_t mark, int words)
{
	const struct mention *at = life->mentions.at, *end = at + life->mentions.size;

	trace_life(a, life, mark);
	for_each(index, a->reached)
		if (a->blocks.at[*index].mentioned != mark)
			occupy(a, a->blocks.at[*index].first, a->blocks.at[*index].end, words);
	while (at < end) {
		const struct block *block = &a->blocks.at[at->block];
		uint32_t first = block->live_in == mark ? block->first : at->position;

		while (at < end && at->position < block->end)
			at++;
		occupy(a, first, block->live_out == mark ? block->end : at[-1].position, words);
	}
}

/* The most 32-bit values that are live at once, and the spare registers. */
static uint32_t find_pressure(const struct function *function)
{
	struct analysis a = { .lives = NEW(struct life, function->registers.size),
			      .changes = NEW(int, function->insns.size + 1) };
	int live = 0, most = 0;

	find_blocks(&a, function);
	for_each(insn, function->insns)
		for_each_operand(dst, insn, dst)
			if (dst->kind == OPERAND_REGISTER && a.lives[dst->index].nr_writes == 1)
				a.lives[dst->index].is_free = is_free(function, a.lives, insn);
	for (uint32_t reg = 0; reg < function->registers.size; reg++) {
		int words = (types[function->registers.at[reg]].bits + 24) / 32;

		if (words && a.blocks.at && a.lives[reg].mentions.size && !a.lives[reg].is_free)
			add_life(&a, &a.lives[reg], reg + 1, words);
		free(a.lives[reg].mentions.at);
	}
	for (uint32_t i = 0; i < function->insns.size; i++) {
		live += a.changes[i];
		most = max(most, live);
	}
	for_each(block, a.blocks)
		free(block->before.at);
	free(a.blocks.at);
	free(a.reached.at);
	free(a.changes);
	free(a.lives);
	return most + SPARE_REGISTERS;
}

static uint32_t most_allowed(const struct function *kernel)
{
	const uint32_t *required = kernel->required_block;
	uint32_t threads = kernel->max_threads ?: required[0] * required[1] * required[2];
	uint64_t warps = DIV_ROUND_UP((uint64_t)threads, MG_LANES) * (kernel->min_blocks ?: 1);
	uint32_t most = min(kernel->max_registers ?: UINT32_MAX, MAX_THREAD_REGISTERS);

	if (warps)
		most = min(most, MG_REGISTERS_PER_SM / MG_LANES / ALIGN(warps, MG_SM_PARTITIONS) &
					 -MG_REGISTER_UNIT);
	return max(most, MIN_REGISTERS);
}

struct register_use find_register_use(const struct program *program)
{
	const struct function *kernel = program->functions.at[0];
	uint32_t wanted = MIN_REGISTERS, frames = 0, count;

	for_each(function, program->functions) {
		frames += (*function)->frame_size;
		if (kernel->cubin_registers)
			continue;
		(*function)->pressure = (*function)->pressure ?: find_pressure(*function);
		wanted = max(wanted, (*function)->pressure);
	}
	if (kernel->cubin_registers)
		return (struct register_use){ kernel->cubin_registers,
					      kernel->cubin_frame -
						      min(frames, kernel->cubin_frame),
					      true };
	if (wanted <= FULL_OCCUPANCY + SQUEEZE)
		wanted = min(wanted, FULL_OCCUPANCY);
	count = min(wanted, most_allowed(kernel));
	return (struct register_use){ count, 4 * (wanted - min(wanted, count + SQUEEZE)), false };
}
