// SPDX-License-Identifier: MIT
/*
 * A channel's modules and kernels. A load may wait seconds for the compiler, so each gets a
 * thread of its own and holds up nothing but its stream.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "firmware.h"

#define MAX_HANDLES 65536u
#define MAX_LOADS 64 /* at once, for one channel */

struct load {
	struct mg_stream *stream;
	const struct mg_cmd *cmd;
	char *ptx;
	struct mg_module *module;
	struct mg_kernel *kernel; /* NULL when it loads the module */
	struct mg_sm_load sm;
};

void *mg_handle_get(const struct mg_handles *handles, uint32_t handle)
{
	return handle - 1 < handles->size ? handles->entries[handle - 1] : NULL;
}

/* Returns the handle, or 0 if there is no room. */
static uint32_t handle_add(struct mg_handles *handles, void *entry)
{
	uint32_t index = handles->lowest_free;

	while (index < handles->size && handles->entries[index])
		index++;
	if (index == handles->size) {
		void **grown = index < MAX_HANDLES ?
				       reallocarray(handles->entries, index + 1, sizeof(*grown)) :
				       NULL;

		if (!grown)
			return 0;
		handles->entries = grown;
		handles->size++;
	}
	handles->entries[index] = entry;
	handles->lowest_free = index + 1;
	return index + 1;
}

static void handle_drop(struct mg_handles *handles, uint32_t index)
{
	handles->entries[index] = NULL;
	handles->lowest_free = min(handles->lowest_free, index);
}

static void free_kernel(struct mg_kernel *kernel)
{
	mg_kernel_free_blocks(kernel);
	if (kernel->code)
		mg_sm_kernel_free(kernel->code);
	free(kernel);
}

static void free_module(struct mg_module *module)
{
	if (module->code)
		mg_sm_module_free(module->code);
	free(module);
}

static void unload(struct mg_channel *channel, uint32_t index)
{
	struct mg_module *module = channel->modules.entries[index];

	for (uint32_t i = 0; i < channel->kernels.size; i++) {
		struct mg_kernel *kernel = channel->kernels.entries[i];

		if (kernel && kernel->module == module) {
			free_kernel(kernel);
			handle_drop(&channel->kernels, i);
		}
	}
	free_module(module);
	handle_drop(&channel->modules, index);
}

/* The channel is closing. */
void mg_modules_free(struct mg_channel *channel)
{
	for (uint32_t i = 0; i < channel->modules.size; i++)
		if (channel->modules.entries[i])
			unload(channel, i);
	free(channel->modules.entries);
	free(channel->kernels.entries);
}

static void answer_locked(struct mg_stream *stream, uint64_t address, const void *data, size_t size)
{
	void *to = mg_stream_reach_locked(stream, address, size, true);

	if (!to)
		return;
	memcpy(to, data, size);
	mg_stream_finish_locked(stream);
}

static void end_load_locked(struct load *load, int status)
{
	struct mg_channel *channel = load->stream->channel;
	struct mg_load_reply reply = { 0 };

	if (!status) {
		reply.handle = load->kernel ? handle_add(&channel->kernels, load->kernel) :
					      handle_add(&channel->modules, load->module);
		status = reply.handle ? 0 : -ENOMEM;
	}
	if (status)
		snprintf(reply.message, sizeof(reply.message), "%s",
			 *load->sm.message ? load->sm.message : strerror(-status));
	else
		reply.desc_size = mg_desc_size(mg_sm_module_desc(load->module->code));
	reply.status = status;

	load->module->users--;
	if (status && load->kernel)
		free_kernel(load->kernel);
	else if (status)
		free_module(load->module);
	/* Both commands start with where the reply goes. */
	answer_locked(load->stream, load->cmd->module_load.reply, &reply, sizeof(reply));
	channel->loading--;
	pthread_cond_signal(&fw.quiet);
	free(load->ptx);
	free(load);
}

static void *run_load(void *data)
{
	struct load *load = data;
	const struct mg_cmd *cmd = load->cmd;
	int status;

	if (load->kernel)
		status = mg_sm_kernel_load(load->module->code, cmd->kernel_load.index,
					   load->kernel->block, &load->kernel->code, &load->sm);
	else
		status = mg_sm_module_load(load->ptx, cmd->module_load.size, &load->module->code,
					   &load->sm);
	pthread_mutex_lock(&fw.lock);
	end_load_locked(load, status);
	mg_engine_offer_locked(&fw.sms);
	pthread_mutex_unlock(&fw.lock);
	return NULL;
}

static enum mg_trap_kind prepare_module_locked(struct load *load)
{
	const struct mg_cmd_module_load *args = &load->cmd->module_load;
	const char *text;

	if (!args->size || args->size > MG_MAX_PTX_SIZE)
		return MG_TRAP_BAD_COMMAND;
	text = mg_stream_reach_locked(load->stream, args->ptx, args->size, false);
	if (!text)
		return MG_TRAP_UNMAPPED;
	load->ptx = malloc(args->size);
	if (!load->ptx)
		return MG_TRAP_NO_MEMORY;
	memcpy(load->ptx, text, args->size);
	if (load->ptx[args->size - 1])
		return MG_TRAP_BAD_COMMAND;
	load->module = calloc(1, sizeof(*load->module));
	return load->module ? MG_TRAP_NONE : MG_TRAP_NO_MEMORY;
}

static enum mg_trap_kind prepare_kernel_locked(struct load *load)
{
	const struct mg_cmd_kernel_load *args = &load->cmd->kernel_load;
	const struct mg_module_desc *desc;

	load->module = mg_handle_get(&load->stream->channel->modules, args->module);
	if (!load->module)
		return MG_TRAP_BAD_COMMAND;
	desc = mg_sm_module_desc(load->module->code);
	if (args->index >= desc->nr_kernels || !mg_block_threads(args->block) || args->pad)
		return MG_TRAP_BAD_COMMAND;
	load->kernel = calloc(1, sizeof(*load->kernel));
	if (!load->kernel)
		return MG_TRAP_NO_MEMORY;
	load->kernel->module = load->module;
	load->kernel->desc = &mg_desc_kernels(desc)[args->index];
	memcpy(load->kernel->block, args->block, sizeof(args->block));
	INIT_LIST_HEAD(&load->kernel->spare_blocks);
	return MG_TRAP_NONE;
}

void mg_load_start_locked(struct mg_stream *stream)
{
	struct mg_channel *channel = stream->channel;
	struct load *load = channel->loading < MAX_LOADS ? calloc(1, sizeof(*load)) : NULL;
	enum mg_trap_kind problem;
	pthread_t thread;
	int ret;

	if (!load) {
		mg_stream_trap_locked(stream, MG_TRAP_NO_MEMORY);
		return;
	}
	load->stream = stream;
	load->cmd = &mg_first_job(stream)->cmd;
	load->sm.cancel_fd = channel->cancel_fd;
	load->sm.variant = channel->variant;
	problem = load->cmd->header.opcode == MG_OP_MODULE_LOAD ? prepare_module_locked(load) :
								  prepare_kernel_locked(load);
	if (problem) {
		mg_stream_trap_locked(stream, problem);
		free(load->ptx);
		free(load);
		return;
	}
	channel->loading++;
	load->module->users++;
	ret = pthread_create(&thread, NULL, run_load, load);
	if (ret)
		end_load_locked(load, -ret);
	else
		pthread_detach(thread);
}

void mg_module_describe_locked(struct mg_stream *stream)
{
	const struct mg_cmd_module_describe *args = &mg_first_job(stream)->cmd.module_describe;
	const struct mg_module *module = mg_handle_get(&stream->channel->modules, args->module);
	const struct mg_module_desc *desc = module ? mg_sm_module_desc(module->code) : NULL;

	if (!desc || args->pad)
		mg_stream_trap_locked(stream, MG_TRAP_BAD_COMMAND);
	else
		answer_locked(stream, args->to, desc, mg_desc_size(desc));
}

void mg_module_unload_locked(struct mg_stream *stream)
{
	const struct mg_cmd_module_unload *args = &mg_first_job(stream)->cmd.module_unload;
	const struct mg_module *module = mg_handle_get(&stream->channel->modules, args->module);

	if (!module || module->users || args->pad) {
		mg_stream_trap_locked(stream, MG_TRAP_BAD_COMMAND);
		return;
	}
	unload(stream->channel, args->module - 1);
	mg_stream_finish_locked(stream);
}
