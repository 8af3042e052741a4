// SPDX-License-Identifier: MIT
/* Checks a launch against what its kernel allows, and queues it as one command. */
#include "runtime.h"

#define PORTABLE_CLUSTER_BLOCKS 8u
#define LAUNCH_FLAGS (MG_LAUNCH_COOPERATIVE | MG_LAUNCH_PRIORITY | MG_LAUNCH_CARVEOUT)

static enum mg_error check_shape(const struct mg_kernel *kernel, const struct mg_cmd_launch *launch,
				 size_t dynamic_shared)
{
	const uint32_t *block = launch->block, *grid = launch->grid,
		       *required = kernel->desc->required_block;
	uint32_t threads = mg_block_threads(block);

	if (!threads || threads > mg_kernel_max_threads(kernel) ||
	    (required[0] && memcmp(block, required, sizeof(launch->block)) != 0))
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "the kernel cannot have blocks of %u x %u x %u threads", block[0],
				 block[1], block[2]);
	if (!mg_grid_blocks(grid))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "there is no grid of %u x %u x %u blocks",
				 grid[0], grid[1], grid[2]);
	if (dynamic_shared > READ_ONCE(kernel->max_dynamic_shared))
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "the kernel may have %u bytes of dynamic shared memory, not %zu",
				 READ_ONCE(kernel->max_dynamic_shared), dynamic_shared);
	return mg_kernel_fits_shared(kernel, dynamic_shared) ? MG_SUCCESS :
							       MG_ERROR_OUT_OF_RESOURCES;
}

static enum mg_error choose_cluster(const struct mg_kernel *kernel, struct mg_cmd_launch *launch,
				    struct mg_dim3 wanted)
{
	const uint8_t *required = kernel->desc->required_cluster;
	uint32_t shape[3] = { wanted.x, wanted.y, wanted.z }, blocks = 1;
	uint32_t most = READ_ONCE(kernel->allows_large_clusters) ? MG_MAX_CLUSTER_BLOCKS :
								   PORTABLE_CLUSTER_BLOCKS;
	bool is_given = wanted.x | wanted.y | wanted.z;

	if (!is_given && !required[0] && !(kernel->desc->flags & MG_KERNEL_NEEDS_CLUSTER))
		return MG_SUCCESS;
	if (kernel->handle.context->model->cc_major < 9)
		return mg_refuse(MG_ERROR_INVALID_CLUSTER_SIZE,
				 "clusters need compute capability 9.0");
	for (int i = 0; i < 3; i++) {
		shape[i] = is_given ? shape[i] : required[i];
		if (!shape[i] || shape[i] > most / blocks || launch->grid[i] % shape[i] ||
		    (required[i] && shape[i] != required[i]))
			return mg_refuse(
				MG_ERROR_INVALID_CLUSTER_SIZE,
				"a cluster has 1 to %u blocks, divides the grid, and has any shape that its kernel requires",
				most);
		blocks *= shape[i];
		launch->cluster[i] = shape[i];
	}
	return MG_SUCCESS;
}

static enum mg_error check_residency(struct mg_kernel *kernel, const struct mg_cmd_launch *launch)
{
	uint64_t most = kernel->handle.context->model->sms;
	int per_sm = 0;
	enum mg_error error = mg_kernel_blocks_per_sm(kernel, mg_block_threads(launch->block),
						      launch->dynamic_shared, &per_sm);

	most *= per_sm;
	if (error || mg_grid_blocks(launch->grid) <= most)
		return error;
	return mg_refuse(MG_ERROR_COOPERATIVE_TOO_LARGE, "the device holds %lu such blocks at once",
			 most);
}

static enum mg_error apply_options(struct mg_kernel *kernel, struct mg_cmd_launch *launch,
				   struct mg_launch_options options)
{
	bool uses_heap = kernel->desc->flags & MG_KERNEL_USES_HEAP;
	enum mg_error error =
		options.flags & ~LAUNCH_FLAGS || (options.flags & MG_LAUNCH_CARVEOUT &&
						  !mg_is_carveout(options.carveout)) ?
			MG_ERROR_INVALID_VALUE :
			choose_cluster(kernel, launch, options.cluster);

	if (!error && options.flags & MG_LAUNCH_COOPERATIVE) {
		launch->flags = MG_CMD_COOPERATIVE;
		error = check_residency(kernel, launch);
	}
	if (error || (!uses_heap && !launch->flags))
		return error;
	return mg_scratch_prepare(kernel->handle.context, uses_heap, &launch->scratch);
}

static enum mg_error prepare(const struct mg_kernel_work *work, struct mg_cmd_launch *launch)
{
	struct mg_kernel *kernel = work->kernel;
	enum mg_error error;

	*launch = (struct mg_cmd_launch){
		.segment = (uintptr_t)kernel->module->segment,
		.grid = { work->grid.x, work->grid.y, work->grid.z },
		.block = { work->block.x, work->block.y, work->block.z },
		.dynamic_shared = work->dynamic_shared,
		.stack_size = READ_ONCE(kernel->handle.context->stack_size),
	};
	error = check_shape(kernel, launch, work->dynamic_shared) ?:
			apply_options(kernel, launch, work->options);
	for (uint32_t i = 0; !error && i < kernel->desc->nr_params; i++)
		if (!work->args || !work->args[i])
			error = mg_refuse(MG_ERROR_INVALID_VALUE,
					  "argument %u of the kernel's %u is missing", i + 1,
					  kernel->desc->nr_params);
	return error ?: mg_kernel_compile(kernel, launch->block, &launch->kernel);
}

enum mg_error mg_launch_check(const struct mg_kernel_work *work)
{
	struct mg_cmd_launch launch;

	return mg_handle_check(work->kernel, MG_HANDLE_KERNEL) ?: prepare(work, &launch);
}

static uint16_t hints_for(const struct mg_kernel_work *work, const struct mg_stream *stream)
{
	const struct mg_launch_options *options = &work->options;
	int priority = options->flags & MG_LAUNCH_PRIORITY ? mg_clamp_priority(options->priority) :
							     READ_ONCE(stream->options.priority);
	int carveout = options->flags & MG_LAUNCH_CARVEOUT ? options->carveout :
							     READ_ONCE(work->kernel->carveout) - 1;
	unsigned int cache =
		READ_ONCE(work->kernel->cache) ?: READ_ONCE(stream->handle.context->cache);

	return MG_CMD_HINTS(-priority, cache, carveout);
}

/* The caller has checked the kernel's handle, and that it is of the stream's device. */
enum mg_error mg_launch_run(struct mg_stream *stream, const struct mg_kernel_work *work)
{
	const struct mg_kernel_desc *desc = work->kernel->desc;
	const struct mg_param_desc *params =
		mg_desc_params(work->kernel->module->desc) + desc->first_param;
	uint8_t *packed = stream->handle.context->draft.bytes + MG_CMD_SIZE(launch);
	struct mg_cmd_launch launch;
	enum mg_error error = prepare(work, &launch);
	struct mg_cmd *cmd;

	if (error)
		return error;
	cmd = mg_queue_begin(stream, MG_OP_LAUNCH, MG_CMD_SIZE(launch) + desc->arg_size);
	cmd->header.flags = hints_for(work, stream);
	cmd->launch = launch;
	memset(packed, 0, desc->arg_size);
	for (uint32_t i = 0; i < desc->nr_params; i++)
		memcpy(packed + params[i].offset, work->args[i], params[i].size);
	return mg_queue_end(stream, NULL);
}

enum mg_error mg_launch_with(struct mg_kernel *kernel, struct mg_dim3 grid, struct mg_dim3 block,
			     size_t dynamic_shared, struct mg_stream *stream, void **args,
			     const struct mg_launch_options *options)
{
	enum mg_error error =
		mg_handle_check(kernel, MG_HANDLE_KERNEL) ?: mg_stream_resolve(&stream);
	struct mg_work work = {
		.kind = MG_WORK_KERNEL,
		.launch = { kernel, grid, block, dynamic_shared, args,
			    options ? *options : (struct mg_launch_options){ 0 } },
	};

	if (error)
		return error;
	if (stream->handle.context != kernel->handle.context)
		return mg_refuse(MG_ERROR_INVALID_HANDLE,
				 "the kernel was loaded on another device than the stream's");
	return mg_captured(stream, &work, &error) ? error : mg_launch_run(stream, &work.launch);
}

enum mg_error mg_launch(struct mg_kernel *kernel, struct mg_dim3 grid, struct mg_dim3 block,
			size_t dynamic_shared, struct mg_stream *stream, void **args)
{
	return mg_launch_with(kernel, grid, block, dynamic_shared, stream, args, NULL);
}
