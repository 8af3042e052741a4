/* SPDX-License-Identifier: MIT */
/* How an SM divides its memory between shared memory and L1 for a launch. */
#ifndef MG_UTIL_CARVEOUT_H
#define MG_UTIL_CARVEOUT_H

#include "tables/architectures.h"
#include "uapi/queue.h"
#include "util/occupancy.h"

/*
 * The bytes of shared memory, given the launch's MG_CMD_HINTS. Without a preference, that is the
 * least that costs no occupancy. There is always room for one block.
 */
static inline uint32_t mg_shared_carveout(const struct mg_model *model,
					  const struct mg_footprint *block, uint32_t hints)
{
	static const int percent_of_preference[] = { -1, 100, 0, 50 };
	const uint16_t *choice = mg_architecture_of(model)->carveouts_kib;
	const struct mg_footprint sm = mg_sm_capacity(model);
	int percent = (int)MG_CMD_CARVEOUT((int)hints);
	uint32_t wanted;

	if (percent < 0)
		percent = percent_of_preference[MG_CMD_CACHE(hints)];
	wanted = percent < 0 ? mg_blocks_that_fit(&sm, block) * block->of[MG_SM_SHARED] :
			       model->shared_per_sm * percent / 100;
	wanted = min(max(wanted, block->of[MG_SM_SHARED]), model->shared_per_sm);
	while (*choice * 1024u < wanted)
		choice++;
	return *choice * 1024u;
}

#endif
