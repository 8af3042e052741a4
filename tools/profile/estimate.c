// SPDX-License-Identifier: MIT
/*
 * A launch's time. Each part of the GPU would need a certain time for its share of the work if it
 * had no other to wait for, and so would the warps if none ever waited for another. The estimate
 * joins the longest of the first with the second, and adds the cost of a launch.
 */
#include <math.h>

#include "profile.h"

#define LAUNCH_NS 2000.0
#define BLOCK_START_CYCLES 1.0 /* the GPU starts one at a time */
#define BLOCK_TURNOVER_CYCLES 300.0 /* from one's end until the next runs in its place */
#define DRAM_EFFICIENCY 0.9 /* refreshes, and turning the bus around */
#define L2_PORT_BYTES 64.0 /* that one SM can move in a cycle */
#define ATOMIC_CYCLES 1.5
#define PARTIAL_WRITE_COST 2 /* further sectors: L2 reads the old one to renew its check bits */

#define LIMIT_WORDS(name, words) words,
const char *const limit_words[NR_LIMITS] = { LIMITS(LIMIT_WORDS) };

uint32_t warps_to_hide(double latency, double work)
{
	return ceil(ratio(latency, work));
}

static uint64_t most_blocks_on_an_sm(const struct launch *launch)
{
	return DIV_ROUND_UP(launch->blocks, launch->model->sms);
}

/* The busiest SM's part of the work. Blocks that wait go to whichever SM is free first. */
static double busiest_share(const struct launch *launch)
{
	uint64_t most = 0;

	if (launch->waves > 1 || !COUNT(launch, issue_slots))
		return ratio(most_blocks_on_an_sm(launch), launch->blocks);
	for (uint32_t sm = 0; sm < launch->raw->nr_sms; sm++)
		most = max(most, (uint64_t)mg_profile_sms(launch->raw)[sm].issue_slots);
	return ratio(most, COUNT(launch, issue_slots));
}

static void find_throughput_limits(const struct launch *launch, double *cycles)
{
	const struct mg_architecture *arch = launch->arch;
	const struct mg_model *model = launch->model;
	double share = busiest_share(launch);
	/* A warp can use only the pipes of its own partition of the SM. */
	double slots = share * MG_SM_PARTITIONS / fmin(launch->resident_warps, MG_SM_PARTITIONS);
	double lanes = slots * MG_WARP_SIZE;
	double l2_bytes = (double)COUNT(launch, l2_sectors) * MG_SECTOR_SIZE;
	double dram_bytes = COUNT(launch, dram_read_bytes) + COUNT(launch, dram_write_bytes);

	cycles[LIMIT_blocks] = launch->blocks * BLOCK_START_CYCLES;
	cycles[LIMIT_dram] =
		dram_bytes / (peak_bandwidth(model) * DRAM_EFFICIENCY) * model->clock_khz * 1e3;
	cycles[LIMIT_l2] = fmax((l2_bytes + (double)COUNT(launch, l2_partial_writes) *
						    PARTIAL_WRITE_COST * MG_SECTOR_SIZE) /
					arch->l2_bytes_per_sm / model->sms,
				share * fmax(l2_bytes / L2_PORT_BYTES, COUNT(launch, l2_requests)));
	cycles[LIMIT_l1] = share * COUNT(launch, l1_cycles);
	cycles[LIMIT_atomics] = launch->raw->hottest_atomic * ATOMIC_CYCLES;
	cycles[LIMIT_issue] = slots * COUNT(launch, issue_slots) / arch->issue_width;
	cycles[LIMIT_integer] = lanes * COUNT(launch, integer_slots) / arch->integer_lanes;
	cycles[LIMIT_fp32] = lanes * COUNT(launch, fp32_slots) / model->fp32_lanes_per_sm;
	cycles[LIMIT_fp64] =
		lanes * COUNT(launch, fp64_slots) * model->fp32_per_fp64 / model->fp32_lanes_per_sm;
	cycles[LIMIT_special] = lanes * COUNT(launch, special_slots) / arch->special_lanes;
	cycles[LIMIT_tensor] = slots * ratio(COUNT(launch, tensor_work), arch->tensor_flops);
}

/*
 * Warps that run side by side wait for the same lines, so a wait is as long as the slowest of them
 * takes: it reaches L2 if the block missed L1 meanwhile, and DRAM if the wave missed L2. A warp does not
 * wait for a line that it was the last to use.
 */
static double find_wait(const struct launch *launch, double waits_per_warp)
{
	const struct mg_architecture *arch = launch->arch;
	double fills = (double)COUNT(launch, dram_read_bytes) / MG_SECTOR_SIZE;
	double to_l2 =
		fmin(ratio(COUNT(launch, l1_fetches), waits_per_warp * launch->blocks),
		     fmin(ratio(COUNT(launch, l1_cold_requests), COUNT(launch, memory_waits)), 1));
	double to_dram = fmin(
		ratio(fills / arch->sectors_per_fill, waits_per_warp * ceil(launch->waves)), to_l2);

	return arch->l1_latency + to_l2 * (arch->l2_latency - arch->l1_latency) +
	       to_dram * (arch->dram_latency - arch->l2_latency);
}

static double find_latency_limit(struct launch *launch)
{
	double warps = launch->warps, busy = fmax(warps - launch->raw->idle_warps, 1);
	double waits = COUNT(launch, memory_waits), slots = COUNT(launch, issue_slots), all;

	launch->wait_cycles = waits ? find_wait(launch, waits / busy) : 0;
	launch->work_cycles = ratio(slots, waits);
	all = COUNT(launch, dependent_cycles) + waits * launch->wait_cycles;
	return fmax(launch->waves * all / warps, ratio(all, slots) * launch->raw->longest_warp) +
	       (launch->waves - 1) * BLOCK_TURNOVER_CYCLES;
}

void estimate_time(struct launch *launch)
{
	double cycles[NR_LIMITS] = { 0 }, throughput = 0, blocks = most_blocks_on_an_sm(launch);
	double resident = fmin(max(launch->blocks_per_sm, 1u), blocks);

	launch->waves = blocks / resident;
	launch->resident_warps = resident * launch->footprint.of[MG_SM_WARPS];
	find_throughput_limits(launch, cycles);
	cycles[LIMIT_latency] = find_latency_limit(launch);
	launch->limits_ns[LIMIT_launch] = LAUNCH_NS;
	for (enum limit limit = LIMIT_launch + 1; limit < NR_LIMITS; limit++) {
		launch->limits_ns[limit] = cycles[limit] * 1e6 / launch->model->clock_khz;
		if (launch->limits_ns[limit] > launch->limits_ns[launch->bottleneck])
			launch->bottleneck = limit;
		if (limit != LIMIT_latency)
			throughput = fmax(throughput, launch->limits_ns[limit]);
	}
	launch->time_ns = LAUNCH_NS + hypot(throughput, launch->limits_ns[LIMIT_latency]);
}
