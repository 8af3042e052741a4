// SPDX-License-Identifier: MIT
/* The figures that follow from a launch's report and its model: occupancy and the roofline. */
#include "profile.h"

const char *const precision_names[NR_PRECISIONS] = { "fp16", "fp32", "fp64", "tensor" };
const char *const resource_names[MG_NR_SM_RESOURCES] = { "blocks", "warps", "registers",
							 "shared_memory" };
const char *const resource_words[MG_NR_SM_RESOURCES] = { "block slots", "threads", "registers",
							 "shared memory" };

static bool is_sound(const struct mg_profile *raw, const struct mg_model *model)
{
	if (!model || raw->report.kind != MG_REPORT_PROFILE || raw->report.size < sizeof(*raw) ||
	    mg_profile_names(raw) + raw->names_size != (const char *)raw + raw->report.size ||
	    raw->name >= raw->names_size || mg_profile_names(raw)[raw->names_size - 1] ||
	    raw->nr_sms > model->sms || !mg_block_threads(raw->block) || !mg_grid_blocks(raw->grid))
		return false;
	for (uint32_t i = 0; i < raw->nr_counts; i++)
		if (mg_profile_counts(raw)[i].source >= raw->nr_sources ||
		    mg_profile_counts(raw)[i].counter >= MG_NR_COUNTERS)
			return false;
	for (uint32_t i = 0; i < raw->nr_forks; i++)
		if (mg_profile_forks(raw)[i].source >= raw->nr_sources ||
		    mg_profile_forks(raw)[i].kind >= MG_NR_FORK_KINDS)
			return false;
	for (uint32_t i = 0; i < raw->nr_sources; i++)
		if (mg_profile_sources(raw)[i].file >= raw->names_size)
			return false;
	return true;
}

const char *mangled_name(const struct launch *launch)
{
	return mg_profile_names(launch->raw) + launch->raw->name;
}

double peak_flops(const struct mg_model *model, enum precision precision)
{
	double per_cycle = 2.0 * model->fp32_lanes_per_sm;

	if (precision == PRECISION_TENSOR && mg_architecture_of(model)->tensor_flops)
		per_cycle = mg_architecture_of(model)->tensor_flops;
	else if (precision == PRECISION_FP64)
		per_cycle /= model->fp32_per_fp64;
	else if (precision == PRECISION_FP16)
		per_cycle *= mg_architecture_of(model)->fp16_per_fp32;
	return per_cycle * model->sms * model->clock_khz * 1e3;
}

/* Data moves on both edges of the memory's clock. */
double peak_bandwidth(const struct mg_model *model)
{
	return 2e3 * model->memory_clock_khz * model->memory_bus_bits / 8;
}

double ridge(const struct mg_model *model, enum precision precision)
{
	return peak_flops(model, precision) / peak_bandwidth(model);
}

bool is_compute_bound(const struct launch *launch)
{
	return launch->flops > launch->unique_bytes * ridge(launch->model, launch->precision);
}

uint64_t l1_sectors(const struct launch *launch)
{
	uint64_t sectors = 0;

	for (int i = MG_COUNT_global_load_sectors; i <= MG_COUNT_texture_sectors; i += 3)
		sectors += launch->counts[i];
	return sectors;
}

double hit_percent(uint64_t misses, uint64_t sectors)
{
	return 100 * ratio(sectors - min(misses, sectors), sectors);
}

double occupancy(const struct launch *launch)
{
	return ratio(launch->blocks_per_sm * launch->footprint.of[MG_SM_WARPS],
		     mg_sm_capacity(launch->model).of[MG_SM_WARPS]);
}

enum mg_sm_resource find_limiter(const struct mg_footprint *sm, const struct mg_footprint *block,
				 uint32_t blocks_by[MG_NR_SM_RESOURCES])
{
	static const enum mg_sm_resource blamed_first[] = { MG_SM_WARPS, MG_SM_BLOCKS, MG_SM_SHARED,
							    MG_SM_REGISTERS };
	enum mg_sm_resource limiter = blamed_first[0];

	for (int i = 0; i < MG_NR_SM_RESOURCES; i++) {
		enum mg_sm_resource resource = blamed_first[i];
		struct mg_footprint alone = { 0 };

		alone.of[resource] = block->of[resource];
		blocks_by[resource] = mg_blocks_that_fit(sm, &alone);
		if (blocks_by[resource] < blocks_by[limiter])
			limiter = resource;
	}
	return limiter;
}

static void find_occupancy(struct launch *launch)
{
	const struct mg_profile *raw = launch->raw;
	struct mg_footprint sm = mg_sm_capacity(launch->model);

	launch->footprint =
		mg_block_footprint(launch->model, mg_block_threads(raw->block), raw->registers,
				   raw->static_shared + raw->dynamic_shared);
	sm.of[MG_SM_SHARED] = raw->shared_per_sm;
	launch->blocks_per_sm = mg_blocks_that_fit(&sm, &launch->footprint);
	launch->warps = launch->blocks * launch->footprint.of[MG_SM_WARPS];
	launch->limiter = find_limiter(&sm, &launch->footprint, launch->blocks_by);
}

static void find_roofline(struct launch *launch)
{
	const uint64_t flops[NR_PRECISIONS] = {
		COUNT(launch, hadd) + COUNT(launch, hmul) + 2 * COUNT(launch, hfma),
		COUNT(launch, fadd) + COUNT(launch, fmul) + 2 * COUNT(launch, ffma),
		COUNT(launch, dadd) + COUNT(launch, dmul) + 2 * COUNT(launch, dfma),
		COUNT(launch, tensor_flops),
	};

	launch->precision = PRECISION_FP32;
	for (enum precision each = 0; each < NR_PRECISIONS; each++) {
		launch->flops += flops[each];
		if (flops[each] / peak_flops(launch->model, each) >
		    flops[launch->precision] / peak_flops(launch->model, launch->precision))
			launch->precision = each;
	}
	launch->unique_bytes =
		COUNT(launch, unique_read_bytes) + COUNT(launch, unique_written_bytes);
}

bool read_launch(struct launch *launch, const struct mg_report *report,
		 const struct mg_report_batch *batch)
{
	const struct mg_profile *raw = (const struct mg_profile *)report;

	*launch = (struct launch){ raw, mg_model_by_pci_device(batch->pci_device),
				   .pid = batch->pid, .device = batch->device };
	if (!is_sound(raw, launch->model))
		return false;
	launch->arch = mg_architecture_of(launch->model);
	launch->blocks = mg_grid_blocks(raw->grid);
	for (uint32_t i = 0; i < raw->nr_counts; i++)
		launch->counts[mg_profile_counts(raw)[i].counter] +=
			mg_profile_counts(raw)[i].value;
	find_occupancy(launch);
	find_roofline(launch);
	estimate_time(launch);
	return true;
}
