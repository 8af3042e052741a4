// SPDX-License-Identifier: MIT
/* Checks a launch's command, works out its blocks' needs, and hands it to the scheduler. */
#include "firmware.h"
#include "uapi/scratch.h"

#define MIN_BATCHES_PER_WORKER 32

/* Returns 0 if the grid cannot have such clusters. */
static uint32_t cluster_blocks(const struct mg_cmd_launch *launch)
{
	uint32_t blocks = 1;

	if (!(launch->cluster[0] | launch->cluster[1] | launch->cluster[2]))
		return 1;
	for (int i = 0; i < 3; i++)
		blocks *= launch->cluster[i] && launch->grid[i] % launch->cluster[i] == 0 ?
				  launch->cluster[i] :
				  0;
	return blocks <= MG_MAX_CLUSTER_BLOCKS ? blocks : 0;
}

static bool is_valid(const struct mg_cmd *cmd, const struct mg_kernel *kernel)
{
	const struct mg_cmd_launch *launch = &cmd->launch;

	return kernel && cmd->header.size == MG_CMD_SIZE(launch) + kernel->desc->arg_size &&
	       !memcmp(launch->block, kernel->block, sizeof(kernel->block)) &&
	       mg_grid_blocks(launch->grid) && launch->stack_size <= MG_MAX_STACK_SIZE &&
	       (uint64_t)launch->dynamic_shared + kernel->desc->shared_size <=
		       fw.model->shared_per_block &&
	       cluster_blocks(launch) &&
	       (!launch->flags || (launch->flags == MG_CMD_COOPERATIVE && launch->scratch));
}

/* Every SM gets a batch, workers finish together, and each can hold one at the same time. */
static uint64_t choose_batch(const struct mg_launch *launch)
{
	uint64_t nr_batches =
		max((uint64_t)fw.model->sms, (uint64_t)MIN_BATCHES_PER_WORKER * fw.nr_workers);

	return max(min(launch->total / nr_batches, launch->capacity / (fw.nr_workers + 1)), 1ul);
}

static void plan(struct mg_launch *launch, struct mg_kernel *kernel, const struct mg_cmd *cmd)
{
	const struct mg_cmd_launch *args = &cmd->launch;
	const struct mg_footprint empty_sm = mg_sm_capacity(fw.model);

	launch->sm = (struct mg_sm_launch){
		.kernel = kernel->code,
		.args = (const char *)cmd + MG_CMD_SIZE(launch),
		.segment = args->segment,
		.grid = { args->grid[0], args->grid[1], args->grid[2] },
		.dynamic_shared = args->dynamic_shared,
		.stack_size = args->stack_size,
		.nr_sms = fw.model->sms,
		.clock_khz = fw.model->clock_khz,
		.id = fw.nr_launches + 1,
		.heap = args->scratch,
		.cluster = { args->cluster[0], args->cluster[1], args->cluster[2] },
	};
	if (args->flags & MG_CMD_COOPERATIVE)
		launch->sm.grid_barrier =
			args->scratch +
			offsetof(struct mg_scratch, grid_barriers[cmd->header.stream]);
	launch->kernel = kernel;
	launch->footprint =
		mg_block_footprint(fw.model, mg_block_threads(args->block), kernel->desc->registers,
				   kernel->desc->shared_size + args->dynamic_shared);
	launch->id = ++fw.nr_launches;
	launch->total = mg_grid_blocks(args->grid) / (cluster_blocks(args) ?: 1);
	launch->claimed = 0;
	launch->finished = 0;
	launch->capacity =
		(uint64_t)mg_blocks_that_fit(&empty_sm, &launch->footprint) * fw.model->sms;
	launch->batch = choose_batch(launch);
	if (launch->sm.grid_barrier)
		launch->batch = 1;
	launch->spins = 0;
	launch->used_ns = 0;
}

void mg_launch_start_locked(struct mg_stream *stream)
{
	struct mg_channel *channel = stream->channel;
	struct mg_job *job = mg_first_job(stream);
	struct mg_kernel *kernel = mg_handle_get(&channel->kernels, job->cmd.launch.kernel);
	struct mg_launch *launch = &stream->launch;

	if (!is_valid(&job->cmd, kernel)) {
		mg_stream_trap_locked(stream, MG_TRAP_BAD_COMMAND);
		return;
	}
	if (channel->variant && !mg_watch_admits_locked(stream))
		return;
	plan(launch, kernel, &job->cmd);
	if (!mg_ecc_check_sram(job, &launch->sm.segment)) {
		struct mg_trap trap = { .kind = MG_TRAP_SRAM_ECC, .sm = channel->next_sm };

		mg_channel_trap_locked(channel, &trap);
		return;
	}
	if (channel->variant && !mg_watch_begin_locked(stream))
		return;
	kernel->module->users++;
	/* Time spent idle earns no credit. */
	channel->used_ns = max(channel->used_ns, fw.fair_ns);
	launch->used_ns = channel->fair_ns;
	list_add_tail(&stream->node, &fw.launching);
	mg_sched_account_locked(channel);
	if (!fw.starter_is_worker)
		mg_engine_offer_locked(&fw.sms);
}
