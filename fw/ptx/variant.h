/* SPDX-License-Identifier: MIT */
/* What the passes that make a variant of a kernel share. */
#ifndef MG_PTX_VARIANT_H
#define MG_PTX_VARIANT_H

#include "fw/ptx/ptx.h"
#include "fw/sm/probe.h"

enum hook_kind {
	HOOK_EVENT, /* its sources are the address, or else as struct mg_event says */
	HOOK_STRETCH,
	HOOK_FORK, /* its source is the predicate */
};

/* What a "probe" instruction does. Its target is an index into variant.hooks. */
struct hook {
	enum hook_kind kind;
	uint32_t tally;
	uint32_t issue_slots;
	struct mg_probe probe;
};

extern struct variant {
	const struct mg_variant_info *info;
	ARRAY(struct hook) hooks;
	ARRAY(struct mg_probe) probes;
	ARRAY(struct mg_charge) charges;
	ARRAY(struct mg_fork) forks;
	ARRAY(struct mg_source) sources;
	ARRAY(char) names;
	uint32_t nr_tallies;
	struct register_use registers;
} variant;

/* source.c */
uint32_t add_variant_name(struct name name);
/* Returns an index into variant.sources. */
uint32_t source_of(struct place at);

/* cost.c: charges each run of @tally with @count instructions, and returns their issue slots. */
uint32_t charge_stretch(const struct function *function, const struct insn *insns, uint32_t count,
			uint32_t tally);

#endif
