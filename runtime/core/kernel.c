// SPDX-License-Identifier: MIT
/* What a kernel needs and allows, and how many of its blocks an SM holds. */
#include "front.h"
#include "runtime.h"

uint32_t mg_kernel_max_threads(const struct mg_kernel *kernel)
{
	return min(kernel->desc->max_threads ?: MG_MAX_BLOCK_THREADS, MG_MAX_BLOCK_THREADS);
}

enum mg_error mg_kernel_get_info(struct mg_kernel *kernel, struct mg_kernel_info *info)
{
	enum mg_error error =
		info ? mg_handle_check(kernel, MG_HANDLE_KERNEL) : MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	*info = (struct mg_kernel_info){
		.nr_args = kernel->desc->nr_params,
		.max_threads = mg_kernel_max_threads(kernel),
		.registers = kernel->desc->registers,
		.shared_size = kernel->desc->shared_size,
		.max_dynamic_shared = READ_ONCE(kernel->max_dynamic_shared),
		.local_size = kernel->desc->local_size,
		.const_size = kernel->module->desc->const_size,
	};
	return MG_SUCCESS;
}

bool mg_kernel_fits_shared(const struct mg_kernel *kernel, size_t dynamic_shared)
{
	uint32_t most = kernel->handle.context->model->shared_per_block;

	return dynamic_shared <= most && kernel->desc->shared_size <= most - dynamic_shared;
}

enum mg_error mg_kernel_set_max_dynamic_shared(struct mg_kernel *kernel, size_t size)
{
	enum mg_error error = mg_handle_check(kernel, MG_HANDLE_KERNEL);

	if (error)
		return error;
	if (!mg_kernel_fits_shared(kernel, size))
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "a block has at most %u bytes of shared memory",
				 kernel->handle.context->model->shared_per_block);
	WRITE_ONCE(kernel->max_dynamic_shared, size);
	return MG_SUCCESS;
}

enum mg_error mg_kernel_blocks_per_sm(struct mg_kernel *kernel, unsigned int threads,
				      size_t dynamic_shared, int *blocks)
{
	enum mg_error error = blocks && threads ? mg_handle_check(kernel, MG_HANDLE_KERNEL) :
						  MG_ERROR_INVALID_VALUE;
	struct mg_footprint sm, block;

	if (error)
		return error;
	*blocks = 0;
	if (threads > mg_kernel_max_threads(kernel) ||
	    dynamic_shared > READ_ONCE(kernel->max_dynamic_shared))
		return MG_SUCCESS;
	sm = mg_sm_capacity(kernel->handle.context->model);
	block = mg_block_footprint(kernel->handle.context->model, threads, kernel->desc->registers,
				   kernel->desc->shared_size + dynamic_shared);
	*blocks = mg_blocks_that_fit(&sm, &block);
	return MG_SUCCESS;
}

enum mg_error mg_kernel_spare_shared(struct mg_kernel *kernel, unsigned int threads,
				     unsigned int blocks, size_t *dynamic_shared)
{
	int fitting = 0;
	enum mg_error error = mg_kernel_blocks_per_sm(kernel, threads, 0, &fitting);
	const struct mg_model *model;
	uint32_t share;

	if (error || !dynamic_shared || !blocks || blocks > (unsigned int)fitting)
		return error ?: MG_ERROR_INVALID_VALUE;
	/* Like an H100's driver, this overlooks the bytes that are reserved in each block. */
	model = kernel->handle.context->model;
	share = model->shared_per_sm / blocks / model->shared_unit * model->shared_unit;
	*dynamic_shared =
		min(share - kernel->desc->shared_size, READ_ONCE(kernel->max_dynamic_shared));
	return MG_SUCCESS;
}

enum mg_error mg_kernel_set_cache(struct mg_kernel *kernel, enum mg_cache_preference preference)
{
	enum mg_error error = preference <= MG_PREFER_EQUAL ?
				      mg_handle_check(kernel, MG_HANDLE_KERNEL) :
				      MG_ERROR_INVALID_VALUE;

	if (!error)
		WRITE_ONCE(kernel->cache, preference);
	return error;
}

enum mg_error mg_kernel_get_carveout(struct mg_kernel *kernel, int *percent)
{
	enum mg_error error =
		percent ? mg_handle_check(kernel, MG_HANDLE_KERNEL) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*percent = READ_ONCE(kernel->carveout) - 1;
	return error;
}

enum mg_error mg_kernel_set_carveout(struct mg_kernel *kernel, int percent)
{
	enum mg_error error = mg_is_carveout(percent) ? mg_handle_check(kernel, MG_HANDLE_KERNEL) :
							MG_ERROR_INVALID_VALUE;

	if (!error)
		WRITE_ONCE(kernel->carveout, percent + 1);
	return error;
}

enum mg_error mg_kernel_allow_large_clusters(struct mg_kernel *kernel, int allow)
{
	enum mg_error error = mg_handle_check(kernel, MG_HANDLE_KERNEL);

	if (!error)
		WRITE_ONCE(kernel->allows_large_clusters, allow);
	return error;
}

enum mg_error mg_kernel_get_layout(struct mg_kernel *kernel, struct mg_kernel_layout *layout)
{
	enum mg_error error = mg_handle_check(kernel, MG_HANDLE_KERNEL);
	const struct mg_kernel_desc *desc;

	if (error)
		return error;
	desc = kernel->desc;
	*layout = (struct mg_kernel_layout){
		.name = mg_desc_strings(kernel->module->desc) + desc->name,
		.module = kernel->module,
		.device = kernel->handle.context->device,
		.nr_params = desc->nr_params,
		.params = mg_desc_params(kernel->module->desc) + desc->first_param,
		.required_cluster = { desc->required_cluster[0], desc->required_cluster[1],
				      desc->required_cluster[2] },
		.needs_cluster = desc->flags & MG_KERNEL_NEEDS_CLUSTER,
		.allows_large_clusters = READ_ONCE(kernel->allows_large_clusters),
	};
	return MG_SUCCESS;
}
