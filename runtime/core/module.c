// SPDX-License-Identifier: MIT
/*
 * Modules. The device parses the PTX and describes it; the runtime gives the variables their
 * memory. A kernel is compiled when it is first launched with a block shape.
 */
#include "runtime.h"

static enum mg_error finish_load_command(struct mg_context *context)
{
	struct mg_point done;
	enum mg_error error = mg_queue_end(&context->load_stream, &done);

	return error ?: mg_point_wait(&done);
}

/* Finishes a command that has a reply. */
static enum mg_error finish_load_locked(struct mg_context *context)
{
	const struct mg_load_reply *reply = context->reply;
	enum mg_error error = finish_load_command(context);

	if (error || !reply->status)
		return error;
	return mg_refuse(reply->status == -ENOMEM ? MG_ERROR_OUT_OF_MEMORY : MG_ERROR_INVALID_PTX,
			 "%.*s", (int)sizeof(reply->message) - 1, reply->message);
}

static enum mg_error send_text_locked(struct mg_context *context, const char *const *units,
				      size_t count)
{
	enum mg_error error = MG_SUCCESS;
	char *text, *end;
	size_t size = 0;

	for (size_t i = 0; i < count; i++) {
		if (!units[i])
			return MG_ERROR_INVALID_VALUE;
		size += strnlen(units[i], MG_MAX_PTX_SIZE) + 1;
		if (size > MG_MAX_PTX_SIZE)
			return mg_refuse(MG_ERROR_INVALID_PTX, "a module has at most %u MiB of PTX",
					 MG_MAX_PTX_SIZE >> 20);
	}
	if (!context->reply)
		error = mg_memory_alloc(context, MG_MEMORY_PINNED, sizeof(*context->reply),
					(void **)&context->reply);
	error = error ?: mg_memory_alloc(context, MG_MEMORY_PINNED, size, (void **)&text);
	if (error)
		return error;
	end = text;
	for (size_t i = 0; i < count; i++)
		end = stpcpy(end, units[i]) + 1;
	mg_queue_begin(&context->load_stream, MG_OP_MODULE_LOAD, MG_CMD_SIZE(module_load))
		->module_load =
		(struct mg_cmd_module_load){ (uintptr_t)context->reply, (uintptr_t)text, size };
	error = finish_load_locked(context);
	mg_memory_free(text);
	return error;
}

static enum mg_error fetch_description(struct mg_context *context, struct mg_module *module,
				       size_t size)
{
	enum mg_error error;
	void *pinned;

	module->desc = malloc(size);
	if (!module->desc)
		return MG_ERROR_OUT_OF_MEMORY;
	error = mg_memory_alloc(context, MG_MEMORY_PINNED, size, &pinned);
	if (error)
		return error;
	mg_queue_begin(&context->load_stream, MG_OP_MODULE_DESCRIBE, MG_CMD_SIZE(module_describe))
		->module_describe = (struct mg_cmd_module_describe){ .to = (uintptr_t)pinned,
								     .module = module->number };
	error = finish_load_command(context);
	memcpy(module->desc, pinned, size);
	mg_memory_free(pinned);
	return error;
}

static enum mg_memory_kind segment_kind(const struct mg_module_desc *desc)
{
	for (uint32_t i = 0; i < desc->nr_symbols; i++)
		if (mg_desc_symbols(desc)[i].flags & MG_SYMBOL_MANAGED)
			return MG_MEMORY_MANAGED;
	return MG_MEMORY_DEVICE;
}

static enum mg_error make_segment(struct mg_context *context, struct mg_module *module)
{
	const struct mg_module_desc *desc = module->desc;
	struct mg_stream *stream = &context->load_stream;
	uint8_t *image = (uint8_t *)mg_desc_init(desc);
	struct mg_point done;
	enum mg_error error;

	if (!desc->segment_size)
		return MG_SUCCESS;
	error = mg_memory_alloc(context, segment_kind(desc), desc->segment_size, &module->segment);
	if (error)
		return error;
	for (uint32_t i = 0; i < desc->nr_relocs; i++) {
		uint8_t *place = image + mg_desc_relocs(desc)[i].offset;
		uint64_t address;

		memcpy(&address, place, sizeof(address));
		address += (uintptr_t)module->segment;
		memcpy(place, &address, sizeof(address));
	}
	error = mg_fill(stream, module->segment, 0, desc->segment_size, MG_CMD_INTERNAL);
	error = error ?:
			mg_upload(stream, module->segment, image, desc->init_size, MG_CMD_INTERNAL);
	error = error ?: mg_queue_tail(stream, &done);
	return error ?: mg_point_wait(&done);
}

static void forget_kernel(struct mg_handle *handle)
{
	struct mg_kernel *kernel = container_of(handle, struct mg_kernel, handle);

	while (kernel->compiled) {
		struct mg_compiled *code = kernel->compiled;

		kernel->compiled = code->next;
		free(code);
	}
}

static void forget_module(struct mg_handle *handle)
{
	struct mg_module *module = container_of(handle, struct mg_module, handle);

	free(module->kernels);
	free(module->desc);
	free(module);
}

static enum mg_error unload_locked(struct mg_context *context, struct mg_module *module)
{
	enum mg_error error = MG_SUCCESS;

	if (module->number) {
		mg_queue_begin(&context->load_stream, MG_OP_MODULE_UNLOAD,
			       MG_CMD_SIZE(module_unload))
			->module_unload = (struct mg_cmd_module_unload){ .module = module->number };
		error = finish_load_command(context);
	}
	if (module->segment && !module->shares_segment)
		mg_memory_free(module->segment);
	forget_module(&module->handle);
	return error;
}

static enum mg_error load_locked(struct mg_context *context, struct mg_module *module,
				 const char *const *units, size_t count)
{
	enum mg_error error = send_text_locked(context, units, count);

	if (error)
		return error;
	module->number = context->reply->handle;
	error = fetch_description(context, module, context->reply->desc_size);
	error = error ?: make_segment(context, module);
	if (error)
		return error;
	module->kernels = calloc(module->desc->nr_kernels + 1, sizeof(*module->kernels));
	return module->kernels && mg_handle_add(&module->handle, MG_HANDLE_MODULE, context,
						forget_module) ?
		       MG_SUCCESS :
		       MG_ERROR_OUT_OF_MEMORY;
}

enum mg_error mg_module_link(struct mg_module **result, const char *const *units, size_t count)
{
	struct mg_context *context;
	enum mg_error error =
		result && units && count ? mg_context_current(&context) : MG_ERROR_INVALID_VALUE;
	struct mg_module *module;

	if (error)
		return error;
	module = calloc(1, sizeof(*module));
	if (!module)
		return MG_ERROR_OUT_OF_MEMORY;
	pthread_mutex_lock(&context->load_lock);
	error = load_locked(context, module, units, count);
	if (error)
		unload_locked(context, module);
	else
		*result = module;
	pthread_mutex_unlock(&context->load_lock);
	return error;
}

enum mg_error mg_module_load(struct mg_module **module, const char *ptx)
{
	return mg_module_link(module, &ptx, 1);
}

static enum mg_error load_stream(struct mg_module **module, FILE *file, const char *path)
{
	char *text = NULL;
	size_t size = 0, room = 0;
	enum mg_error error;

	do {
		char *grown = realloc(text, (room = room * 2 + BUFSIZ) + 1);

		if (!grown) {
			free(text);
			return MG_ERROR_OUT_OF_MEMORY;
		}
		text = grown;
		size += fread(text + size, 1, room - size, file);
		text[size] = '\0';
	} while (size == room && size <= MG_MAX_PTX_SIZE && strlen(text) == size);
	if (ferror(file))
		error = mg_refuse(MG_ERROR_FILE_NOT_FOUND, "cannot read %s: %m", path);
	else if (strlen(text) + 1 < size)
		error = mg_refuse(MG_ERROR_INVALID_PTX,
				  "%s is not text; mockgpu runs PTX, not machine code", path);
	else
		error = mg_module_load(module, text);
	free(text);
	return error;
}

enum mg_error mg_module_load_file(struct mg_module **module, const char *path)
{
	FILE *file = path ? fopen(path, "re") : NULL;
	enum mg_error error;

	if (!file)
		return path ? mg_refuse(MG_ERROR_FILE_NOT_FOUND, "cannot read %s: %m", path) :
			      MG_ERROR_INVALID_VALUE;
	error = load_stream(module, file, path);
	fclose(file);
	return error;
}

enum mg_error mg_module_unload(struct mg_module *module)
{
	enum mg_error error = mg_handle_take(module, MG_HANDLE_MODULE);
	struct mg_context *context;

	if (error)
		return error;
	context = module->handle.context;
	for (uint32_t i = 0; i < module->desc->nr_kernels; i++) {
		if (!module->kernels[i].module)
			continue;
		mg_handle_remove(&module->kernels[i].handle);
		forget_kernel(&module->kernels[i].handle);
	}
	error = mg_context_wait(context);
	pthread_mutex_lock(&context->load_lock);
	error = unload_locked(context, module) ?: error;
	pthread_mutex_unlock(&context->load_lock);
	return error;
}

static bool is_named(const struct mg_module *module, uint32_t offset, const char *name)
{
	return !strcmp(mg_desc_strings(module->desc) + offset, name);
}

static enum mg_error publish_kernel(struct mg_module *module, uint32_t index)
{
	struct mg_context *context = module->handle.context;
	struct mg_kernel *kernel = &module->kernels[index];

	pthread_mutex_lock(&context->load_lock);
	if (!kernel->module &&
	    mg_handle_add(&kernel->handle, MG_HANDLE_KERNEL, context, forget_kernel)) {
		kernel->module = module;
		kernel->desc = &mg_desc_kernels(module->desc)[index];
		kernel->max_dynamic_shared =
			MG_DEFAULT_BLOCK_SHARED -
			min(kernel->desc->shared_size, MG_DEFAULT_BLOCK_SHARED);
	}
	pthread_mutex_unlock(&context->load_lock);
	return kernel->module ? MG_SUCCESS : MG_ERROR_OUT_OF_MEMORY;
}

enum mg_error mg_module_get_kernel(struct mg_module *module, const char *name,
				   struct mg_kernel **kernel)
{
	enum mg_error error =
		name && kernel ? mg_handle_check(module, MG_HANDLE_MODULE) : MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	for (uint32_t i = 0; i < module->desc->nr_kernels; i++) {
		if (is_named(module, mg_desc_kernels(module->desc)[i].name, name)) {
			*kernel = &module->kernels[i];
			return publish_kernel(module, i);
		}
	}
	return mg_refuse(MG_ERROR_NOT_FOUND, "the module has no kernel named %s", name);
}

enum mg_error mg_module_get_symbol(struct mg_module *module, const char *name, void **address,
				   size_t *size)
{
	enum mg_error error =
		name ? mg_handle_check(module, MG_HANDLE_MODULE) : MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	for (uint32_t i = 0; i < module->desc->nr_symbols; i++) {
		const struct mg_symbol_desc *symbol = &mg_desc_symbols(module->desc)[i];

		if (!is_named(module, symbol->name, name))
			continue;
		if (address)
			*address = (char *)module->segment + symbol->offset;
		if (size)
			*size = symbol->size;
		return MG_SUCCESS;
	}
	return mg_refuse(MG_ERROR_NOT_FOUND, "the module has no variable named %s", name);
}

static uint32_t find_compiled(const struct mg_kernel *kernel, const uint32_t block[3])
{
	for (const struct mg_compiled *code = smp_load_acquire(&kernel->compiled); code;
	     code = code->next)
		if (!memcmp(code->block, block, sizeof(code->block)))
			return code->handle;
	return 0;
}

static enum mg_error compile_locked(struct mg_kernel *kernel, const uint32_t block[3])
{
	struct mg_context *context = kernel->handle.context;
	struct mg_compiled *code = malloc(sizeof(*code));
	enum mg_error error;

	if (!code)
		return MG_ERROR_OUT_OF_MEMORY;
	mg_queue_begin(&context->load_stream, MG_OP_KERNEL_LOAD, MG_CMD_SIZE(kernel_load))
		->kernel_load = (struct mg_cmd_kernel_load){
		.reply = (uintptr_t)context->reply,
		.module = kernel->module->number,
		.index = kernel - kernel->module->kernels,
		.block = { block[0], block[1], block[2] },
	};
	error = finish_load_locked(context);
	if (error) {
		free(code);
		return error;
	}
	*code = (struct mg_compiled){ kernel->compiled,
				      { block[0], block[1], block[2] },
				      context->reply->handle };
	smp_store_release(&kernel->compiled, code);
	return MG_SUCCESS;
}

enum mg_error mg_kernel_compile(struct mg_kernel *kernel, const uint32_t block[3], uint32_t *handle)
{
	struct mg_context *context = kernel->handle.context;
	enum mg_error error = MG_SUCCESS;

	*handle = find_compiled(kernel, block);
	if (likely(*handle))
		return MG_SUCCESS;
	pthread_mutex_lock(&context->load_lock);
	if (!find_compiled(kernel, block))
		error = compile_locked(kernel, block);
	pthread_mutex_unlock(&context->load_lock);
	*handle = find_compiled(kernel, block);
	return error;
}

enum mg_error mg_module_share_variables(struct mg_module *module, struct mg_module *home)
{
	enum mg_error error = mg_handle_check(module, MG_HANDLE_MODULE) ?:
				      mg_handle_check(home, MG_HANDLE_MODULE);

	if (error)
		return error;
	if (module == home || module->shares_segment ||
	    segment_kind(home->desc) != MG_MEMORY_MANAGED ||
	    module->desc->segment_size != home->desc->segment_size)
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "the modules cannot share their variables");
	mg_memory_free(module->segment);
	module->segment = home->segment;
	module->shares_segment = true;
	return MG_SUCCESS;
}
