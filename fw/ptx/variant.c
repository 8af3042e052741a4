// SPDX-License-Identifier: MIT
/*
 * Makes a variant of a lowered kernel by putting "probe" instructions into it. Later passes take
 * them for instructions like any other, so an ordinary kernel is compiled as if there were none.
 */
#include <stdlib.h>

#include "fw/ptx/variant.h"

struct variant variant;

static struct insn *append_hook(struct function *function, const struct insn *insn,
				struct hook hook, unsigned int nr_src)
{
	struct insn *probe = append_insn(function, OP_probe, insn->at, 0, nr_src);

	probe->target = variant.hooks.size;
	hook.probe.source = source_of(insn->at);
	hook.probe.ptx_line = insn->at.line;
	PUSH(variant.hooks, hook);
	return probe;
}

/* The matrices of one ldmatrix or stmatrix are one request, though each has its turn at the banks. */
static bool continues_request(const struct function *function, const struct insn *insn)
{
	if (insn->macro != OP_ldmatrix && insn->macro != OP_stmatrix)
		return false;
	for (uint32_t i = function->insns.size; i--;) {
		const struct insn *before = &function->insns.at[i];

		if (before->macro && (!before->is_sequel || before->op == insn->op))
			return before->is_sequel;
	}
	return false;
}

static void probe_access(struct function *function, const struct insn *insn)
{
	bool is_ordered = HAS(insn, volatile) || HAS(insn, relaxed) || HAS(insn, acquire) ||
			  HAS(insn, release) || HAS(insn, acq_rel);
	unsigned int count = insn->op == OP_ld ? insn->nr_dst :
			     insn->op == OP_st ? insn->nr_src - 1 :
						 1 + HAS(insn, v2);
	struct mg_probe probe = {
		.kind = insn->op == OP_ld ? MG_PROBE_LOAD :
			insn->op == OP_st ? MG_PROBE_STORE :
					    MG_PROBE_ATOMIC,
		.space = HAS(insn, const) ? MG_SPACE_CONST : insn->space,
		.size = count * types[insn->type].bits / 8,
		.flags = (is_ordered ? MG_PROBE_VOLATILE : 0) |
			 (HAS(insn, nc) ? MG_PROBE_READ_ONLY : 0),
	};
	struct insn *hook;

	if (insn->space == MG_SPACE_PARAM)
		return;
	if (probe.kind == MG_PROBE_ATOMIC && !HAS(insn, cas) && !HAS(insn, exch))
		probe.flags |= is_integer(insn->type) ? MG_PROBE_MERGES : MG_PROBE_REAL;
	if (probe.kind != MG_PROBE_STORE &&
	    (is_ordered || HAS(insn, cas) || HAS(insn, exch) || insn->macro))
		probe.flags |= MG_PROBE_LISTENS;
	if (continues_request(function, insn))
		probe.flags |= MG_PROBE_CONTINUES;
	if (HAS(insn, cg) || HAS(insn, cv) || (is_ordered && !HAS(insn, cta)))
		probe.flags |= MG_PROBE_PAST_L1;
	hook = append_hook(function, insn, (struct hook){ .probe = probe }, 1);
	hook->src[0] = insn->src[0];
	hook->offset = insn->offset;
}

static void probe_sync(struct function *function, const struct insn *insn)
{
	struct mg_probe probe = { .kind = MG_PROBE_WARP_SYNC };
	struct insn *hook;

	if (insn->op == OP_bar && !HAS(insn, warp)) {
		probe.kind = MG_PROBE_BARRIER;
		probe.flags = HAS(insn, arrive) ? MG_PROBE_ARRIVES : 0;
		hook = append_hook(function, insn, (struct hook){ .probe = probe },
				   insn->nr_src - HAS(insn, red));
		memcpy(hook->src, insn->src, hook->nr_src * sizeof(*hook->src));
	} else if (HAS(insn, sync) && insn->nr_src) {
		hook = append_hook(function, insn, (struct hook){ .probe = probe }, 1);
		hook->src[0] = insn->src[insn->nr_src - 1];
	}
}

static void probe_fork(struct function *function, const struct insn *insn, uint32_t stretch)
{
	struct mg_fork fork = { variant.nr_tallies++, stretch, source_of(insn->at),
				insn->op == OP_selp ? MG_FORK_SELECT :
				insn->is_guard	    ? MG_FORK_GUARD :
						      MG_FORK_BRANCH };
	struct insn *hook =
		append_hook(function, insn, (struct hook){ HOOK_FORK, .tally = fork.tally }, 1);

	hook->src[0] = insn->src[insn->nr_src - 1];
	/* A guard has become a branch around its instruction. */
	hook->src[0].negated ^= insn->is_guard;
	PUSH(variant.forks, fork);
}

static bool is_fork(const struct insn *insn)
{
	return !insn->macro && (insn->op == OP_selp || (insn->op == OP_bra && insn->nr_src)) &&
	       insn->src[insn->nr_src - 1].kind == OPERAND_REGISTER;
}

/* A probe before a bare exit would keep lanes waiting that could have gone. */
static bool only_leaves(const struct insn *insns, uint32_t count)
{
	for (const struct insn *insn = insns; insn < insns + count; insn++)
		if (ops[insn->op].class != CLASS_FLOW || insn->op == OP_call || insn->nr_src)
			return false;
	return true;
}

static void probe_stretch(struct function *function, const struct insn *insns, uint32_t count)
{
	bool counts = variant.info->counts && !only_leaves(insns, count);
	struct hook stretch = { HOOK_STRETCH, .tally = variant.nr_tallies };

	if (counts) {
		variant.nr_tallies++;
		stretch.issue_slots = charge_stretch(function, insns, count, stretch.tally);
		append_hook(function, insns, stretch, 0);
	}
	for (const struct insn *insn = insns; insn < insns + count; insn++) {
		if (ops[insn->op].class == CLASS_MEMORY)
			probe_access(function, insn);
		else if (ops[insn->op].class == CLASS_SYNC)
			probe_sync(function, insn);
		else if (counts && is_fork(insn))
			probe_fork(function, insn, stretch.tally);
		PUSH(function->insns, *insn);
	}
}

static void probe_function(struct function *function)
{
	bool *is_target = NEW(bool, function->nr_labels);
	insn_list old = function->insns;
	uint32_t first = 0;

	for_each(insn, old)
		if (insn->op == OP_bra)
			is_target[insn->target] = true;
	function->insns = (insn_list){ 0 };
	for (uint32_t i = 0; i < old.size; i++) {
		const struct insn *insn = &old.at[i];
		bool is_label = insn->op == OP_label;

		if (is_label ?
			    !is_target[insn->target] :
			    ops[insn->op].class != CLASS_FLOW && ops[insn->op].class != CLASS_SYNC)
			continue;
		probe_stretch(function, old.at + first, i + !is_label - first);
		if (is_label)
			PUSH(function->insns, *insn);
		first = i + 1;
	}
	probe_stretch(function, old.at + first, old.size - first);
	free(is_target);
}

void lower_variant(struct program *program)
{
	variant.registers = find_register_use(program);
	lower_program(program);
	variant.info = &mg_variants[program->variant];
	add_variant_name(program->functions.at[0]->symbol->name);
	source_of((struct place){ 0 });
	for_each(function, program->functions)
		probe_function(*function);
}
