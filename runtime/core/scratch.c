// SPDX-License-Identifier: MIT
/* What kernels keep on the device between launches. It is made when a launch first needs it. */
#include "runtime.h"

#define MIN_HEAP_SIZE (4ul << 20)
#define HEAP_SIZE_UNIT (64ul << 10)

static enum mg_error settle(struct mg_context *context)
{
	struct mg_point done;

	return mg_queue_tail(&context->load_stream, &done) ?: mg_point_wait(&done);
}

static enum mg_error make_scratch_locked(struct mg_context *context)
{
	struct mg_scratch *scratch;
	enum mg_error error =
		mg_memory_alloc(context, MG_MEMORY_DEVICE, sizeof(*scratch), (void **)&scratch);

	if (error)
		return error;
	error = mg_fill(&context->load_stream, scratch, 0, sizeof(*scratch), MG_CMD_INTERNAL);
	error = error ?: settle(context);
	if (!error)
		smp_store_release(&context->scratch, scratch);
	return error;
}

/* Its books come out of its size, as a GPU's do. */
static enum mg_error make_heap_locked(struct mg_context *context)
{
	size_t maps = 2 * mg_heap_map_size(context->heap_size);
	struct mg_heap heap = { .size = context->heap_size - maps };
	struct mg_stream *stream = &context->load_stream;
	char *memory;
	enum mg_error error =
		mg_memory_alloc(context, MG_MEMORY_DEVICE, heap.size + maps, (void **)&memory);

	if (error)
		return mg_refuse(error, "there is no room for a heap of %zu bytes",
				 context->heap_size);
	heap.start = (uintptr_t)memory;
	error = mg_fill(stream, memory + heap.size, 0, maps, MG_CMD_INTERNAL);
	error = error ?: mg_upload(stream, context->scratch, &heap, sizeof(heap), MG_CMD_INTERNAL);
	error = error ?: settle(context);
	smp_store_release(&context->has_heap, !error);
	return error;
}

enum mg_error mg_scratch_prepare(struct mg_context *context, bool with_heap, __u64 *address)
{
	enum mg_error error = MG_SUCCESS;

	if (!smp_load_acquire(&context->scratch) ||
	    (with_heap && !smp_load_acquire(&context->has_heap))) {
		pthread_mutex_lock(&context->load_lock);
		if (!context->scratch)
			error = make_scratch_locked(context);
		if (!error && with_heap && !context->has_heap)
			error = make_heap_locked(context);
		pthread_mutex_unlock(&context->load_lock);
	}
	*address = (uintptr_t)READ_ONCE(context->scratch);
	return error;
}

enum mg_error mg_heap_set_size(struct mg_context *context, size_t size)
{
	enum mg_error error = MG_SUCCESS;

	if (size > context->model->memory_size)
		return mg_refuse(MG_ERROR_OUT_OF_MEMORY, "the heap would not fit on the device");
	size = ALIGN(max(size, MIN_HEAP_SIZE), HEAP_SIZE_UNIT);
	pthread_mutex_lock(&context->load_lock);
	if (!context->has_heap)
		WRITE_ONCE(context->heap_size, size);
	else
		error = mg_refuse(
			MG_ERROR_INVALID_VALUE,
			"a kernel that uses the heap has been launched, which fixes its size");
	pthread_mutex_unlock(&context->load_lock);
	return error;
}
