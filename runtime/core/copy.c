// SPDX-License-Identifier: MIT
/* Copies and fills of boxes: checks both ends, picks the stream, and queues the work row by row. */
#include "front.h"
#include "runtime.h"

static enum mg_error wait_for_stream(struct mg_stream *stream)
{
	struct mg_point tail;
	enum mg_error error = mg_queue_tail(stream, &tail);

	return error ?: mg_point_wait(&tail);
}

/* Checks one end of a copy or fill, and leaves it with the address that the device has for it. */
static enum mg_error reach(struct mg_box *box, size_t width, size_t height, size_t depth,
			   struct mg_pointer_info *info)
{
	size_t rows, slices, size;
	void *alias;

	mg_memory_find(box->start, info);
	if (info->kind == MG_MEMORY_PAGEABLE && (!box->start || mg_pages_contain(box->start)))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "%p is in no allocation", box->start);
	if (!width || !height || !depth || (height > 1 && width > box->row_pitch) ||
	    __builtin_mul_overflow(height - 1, box->row_pitch, &rows) ||
	    __builtin_mul_overflow(depth - 1, box->slice_pitch, &slices) ||
	    __builtin_add_overflow(rows, slices, &size) ||
	    __builtin_add_overflow(size, width, &size))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "there is no such box");
	if (info->kind == MG_MEMORY_PAGEABLE)
		return MG_SUCCESS;
	if (size > info->size - ((char *)box->start - (char *)info->base))
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "%zu bytes at %p run past the end of an allocation of %zu", size,
				 box->start, info->size);
	alias = mg_pages_contain(box->start) ? box->start : mg_registered_alias(box->start);
	if (alias)
		box->start = alias;
	else
		info->kind = MG_MEMORY_PAGEABLE;
	return MG_SUCCESS;
}

static struct mg_context *owner_of(const struct mg_pointer_info *info)
{
	return info->kind == MG_MEMORY_DEVICE ? &mg_runtime.contexts[info->device] : NULL;
}

/*
 * Picks the stream that does the work. Given none, the work is for a device that has the memory,
 * and is ordered with the default stream of each other device that it touches, by waiting.
 */
static enum mg_error choose_stream(struct mg_stream **stream, struct mg_context *target,
				   struct mg_context *source, bool *must_wait)
{
	struct mg_context *context = (*stream)->handle.context;
	struct mg_context *involved[] = { context, target, source };
	bool is_default = (*stream)->lane == MG_DEFAULT_LANE;
	enum mg_error error = MG_SUCCESS;

	if (is_default && (target || source) && target != context && source != context) {
		context = target ?: source;
		*stream = &context->default_stream;
	}
	for (size_t i = 0; !error && i < ARRAY_SIZE(involved); i++) {
		if (!involved[i] || involved[i] == context)
			continue;
		*must_wait |= is_default;
		if (is_default)
			error = wait_for_stream(&involved[i]->default_stream);
		if (!error && i)
			error = mg_context_reach(context, involved[i]->device);
	}
	return error;
}

/* A copy that has been checked. */
struct transfer {
	struct mg_box_copy box;
	struct mg_pointer_info target, source;
};

static enum mg_error plan(struct transfer *transfer, const struct mg_box_copy *copy)
{
	struct mg_box_copy *box = &transfer->box;
	enum mg_error error;

	*box = *copy;
	error = reach(&box->to, box->width, box->height, box->depth, &transfer->target) ?:
			reach(&box->from, box->width, box->height, box->depth, &transfer->source);
	/* Rows without padding between them are one run. */
	if (!error && box->to.row_pitch == box->width && box->from.row_pitch == box->width) {
		box->width *= box->height;
		box->height = 1;
	}
	return error;
}

enum mg_error mg_copy_check(const struct mg_box_copy *copy)
{
	struct transfer transfer;

	return plan(&transfer, copy);
}

static uint8_t *row_of(const struct mg_box *box, size_t row, size_t height)
{
	return (uint8_t *)box->start + row % height * box->row_pitch +
	       row / height * box->slice_pitch;
}

static void copy_on_host(const struct mg_box_copy *box)
{
	for (size_t row = 0; row < box->height * box->depth; row++)
		memmove(row_of(&box->to, row, box->height), row_of(&box->from, row, box->height),
			box->width);
}

static enum mg_error queue_rows(struct mg_stream *stream, const struct transfer *transfer)
{
	const struct mg_box_copy *box = &transfer->box;
	enum mg_error error = MG_SUCCESS;

	for (size_t row = 0; !error && row < box->height * box->depth; row++) {
		uint8_t *to = row_of(&box->to, row, box->height);
		const uint8_t *from = row_of(&box->from, row, box->height);
		unsigned int flags = row ? MG_CMD_INTERNAL : 0;

		if (transfer->target.kind == MG_MEMORY_PAGEABLE)
			error = mg_download(stream, to, from, box->width, flags);
		else if (transfer->source.kind == MG_MEMORY_PAGEABLE)
			error = mg_upload(stream, to, from, box->width, flags);
		else
			error = mg_queue_copy(stream, to, from, box->width, flags, NULL);
	}
	return error;
}

static enum mg_error run_copy(struct mg_stream *stream, const struct transfer *transfer,
			      bool must_wait)
{
	enum mg_error error = choose_stream(&stream, owner_of(&transfer->target),
					    owner_of(&transfer->source), &must_wait);

	if (error)
		return error;
	if (transfer->target.kind == MG_MEMORY_PAGEABLE &&
	    transfer->source.kind == MG_MEMORY_PAGEABLE) {
		error = wait_for_stream(stream);
		if (!error)
			copy_on_host(&transfer->box);
		return error;
	}
	error = queue_rows(stream, transfer);
	if (error || !must_wait || transfer->target.kind == MG_MEMORY_PAGEABLE)
		return error;
	return wait_for_stream(stream);
}

static void copy_when_due(void *box, enum mg_error status)
{
	if (!status)
		copy_on_host(box);
	free(box);
}

static enum mg_error queue_on_host(struct mg_stream *stream, struct mg_box_copy wanted)
{
	struct mg_box_copy *box = malloc(sizeof(*box));

	if (!box)
		return MG_ERROR_OUT_OF_MEMORY;
	*box = wanted;
	return mg_call_in_stream(stream, copy_when_due, box);
}

/* The host moves the bytes between pageable memory and a pinned buffer, and the device the rest. */
static enum mg_error relay(struct mg_stream *stream, struct transfer on_device, void *pinned)
{
	struct mg_box_copy on_host = on_device.box;
	const struct mg_box packed = { pinned, on_host.width, on_host.width * on_host.height };

	if (on_device.source.kind == MG_MEMORY_PAGEABLE) {
		on_host.to = on_device.box.from = packed;
		on_device.source.kind = MG_MEMORY_PINNED;
		return queue_on_host(stream, on_host) ?: run_copy(stream, &on_device, false);
	}
	on_host.from = on_device.box.to = packed;
	on_device.target.kind = MG_MEMORY_PINNED;
	return run_copy(stream, &on_device, false) ?: queue_on_host(stream, on_host);
}

enum mg_error mg_copy_run_later(struct mg_stream *stream, const struct mg_box_copy *copy)
{
	struct transfer transfer;
	enum mg_error error = plan(&transfer, copy);
	struct mg_point tail;
	void *pinned;

	if (error)
		return error;
	if (transfer.target.kind != MG_MEMORY_PAGEABLE &&
	    transfer.source.kind != MG_MEMORY_PAGEABLE)
		return run_copy(stream, &transfer, false);
	if (transfer.target.kind == transfer.source.kind)
		return queue_on_host(stream, transfer.box);
	error = mg_memory_alloc(stream->handle.context, MG_MEMORY_PINNED,
				copy->width * copy->height * copy->depth, &pinned);
	if (error)
		return error;
	error = relay(stream, transfer, pinned);
	mg_queue_tail(stream, &tail);
	mg_call_after(&tail, mg_memory_free_when_due, pinned);
	return error;
}

enum timing {
	BLOCKING,
	QUEUED, /* but pageable memory is used before the call returns */
	IN_ORDER,
};

static enum mg_error copy_on(struct mg_stream *stream, const struct mg_box_copy *copy,
			     enum timing timing)
{
	struct mg_work work = { .kind = MG_WORK_COPY, .copy = *copy };
	enum mg_error error = mg_stream_resolve(&stream);
	struct transfer transfer;

	if (error || !copy->width || !copy->height || !copy->depth)
		return error;
	error = plan(&transfer, copy);
	if (error || mg_captured(stream, &work, &error))
		return error;
	if (timing == IN_ORDER)
		return mg_copy_run_later(stream, copy);
	/* Earlier host work, once there has been any, may be what writes the source. */
	if (timing == BLOCKING && transfer.source.kind == MG_MEMORY_PAGEABLE &&
	    READ_ONCE(stream->handle.context->gates))
		error = wait_for_stream(stream);
	return error ?: run_copy(stream, &transfer, timing == BLOCKING);
}

#define RUN_OF(to, from, size) \
	(&(struct mg_box_copy){ { to, size, size }, { (void *)(from), size, size }, size, 1, 1 })

enum mg_error mg_memcpy(void *to, const void *from, size_t size)
{
	return copy_on(NULL, RUN_OF(to, from, size), BLOCKING);
}

enum mg_error mg_memcpy_async(void *to, const void *from, size_t size, struct mg_stream *stream)
{
	return copy_on(stream, RUN_OF(to, from, size), QUEUED);
}

enum mg_error mg_copy_box_async(const struct mg_box_copy *copy, struct mg_stream *stream)
{
	return copy ? copy_on(stream, copy, QUEUED) : MG_ERROR_INVALID_VALUE;
}

enum mg_error mg_copy_box_in_order(const struct mg_box_copy *copy, struct mg_stream *stream)
{
	return copy_on(stream, copy, IN_ORDER);
}

static enum mg_error queue_fill(struct mg_stream *stream, struct mg_cmd_fill fill,
				unsigned int flags)
{
	struct mg_cmd *cmd = mg_queue_begin(stream, MG_OP_FILL, MG_CMD_SIZE(fill));

	cmd->header.flags = flags;
	cmd->fill = fill;
	return mg_queue_end(stream, NULL);
}

enum mg_error mg_fill(struct mg_stream *stream, void *to, int byte, size_t size, unsigned int flags)
{
	return queue_fill(stream, (struct mg_cmd_fill){ (uintptr_t)to, size, (uint8_t)byte, 0 },
			  flags);
}

static enum mg_error plan_fill(const struct mg_box_fill *fill, struct mg_box *box,
			       struct mg_pointer_info *target)
{
	size_t element = fill->element_size;
	enum mg_error error;

	*box = (struct mg_box){ fill->to, fill->height > 1 ? fill->pitch : 0, 0 };
	if ((element != 1 && element != 2 && element != 4) || fill->width > SIZE_MAX / element ||
	    ((uintptr_t)box->start | box->row_pitch) % element)
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "a fill has aligned elements of 1, 2 or 4 bytes");
	error = reach(box, fill->width * element, fill->height, 1, target);
	if (!error && target->kind == MG_MEMORY_PAGEABLE)
		return mg_refuse(MG_ERROR_INVALID_VALUE,
				 "%p is pageable memory, which the device cannot fill", fill->to);
	return error;
}

enum mg_error mg_fill_check(const struct mg_box_fill *fill)
{
	struct mg_pointer_info target;
	struct mg_box box;

	return plan_fill(fill, &box, &target);
}

static enum mg_error run_fill(struct mg_stream *stream, const struct mg_box_fill *fill,
			      bool must_wait)
{
	size_t size = fill->width * fill->element_size, rows = fill->height;
	struct mg_pointer_info target;
	struct mg_box box;
	enum mg_error error = plan_fill(fill, &box, &target);

	error = error ?: choose_stream(&stream, owner_of(&target), NULL, &must_wait);
	if (size == box.row_pitch) {
		size *= rows;
		rows = 1;
	}
	for (size_t row = 0; !error && row < rows; row++)
		error = queue_fill(stream,
				   (struct mg_cmd_fill){ (uintptr_t)row_of(&box, row, rows), size,
							 fill->value, fill->element_size - 1 },
				   row ? MG_CMD_INTERNAL : 0);
	return error || !must_wait ? error : wait_for_stream(stream);
}

enum mg_error mg_fill_run(struct mg_stream *stream, const struct mg_box_fill *fill)
{
	return run_fill(stream, fill, false);
}

static enum mg_error fill_on(struct mg_stream *stream, const struct mg_box_fill *fill,
			     bool must_wait)
{
	struct mg_work work = { .kind = MG_WORK_FILL, .fill = *fill };
	enum mg_error error = mg_stream_resolve(&stream);

	if (error || !fill->width || !fill->height || mg_captured(stream, &work, &error))
		return error;
	return run_fill(stream, fill, must_wait);
}

enum mg_error mg_memset(void *to, int byte, size_t size)
{
	return fill_on(NULL, &(struct mg_box_fill){ to, 0, (uint8_t)byte, 1, size, 1 }, true);
}

enum mg_error mg_memset_async(void *to, int byte, size_t size, struct mg_stream *stream)
{
	return fill_on(stream, &(struct mg_box_fill){ to, 0, (uint8_t)byte, 1, size, 1 }, false);
}

enum mg_error mg_fill_box_async(const struct mg_box_fill *fill, struct mg_stream *stream)
{
	return fill ? fill_on(stream, fill, false) : MG_ERROR_INVALID_VALUE;
}
