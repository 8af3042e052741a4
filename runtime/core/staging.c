// SPDX-License-Identifier: MIT
/*
 * Moves one run of bytes. The device reaches all memory but the pageable kind, which travels inside
 * the command if it is small, and otherwise through a ring of pinned pieces: this thread fills one
 * while the DMA engine empties another.
 */
#include "runtime.h"
#include "util/stream_copy.h"

#define INLINE_SIZE (16ul << 10)
#define PIECE_SIZE (256ul << 10)
#define NR_PIECES 8
#define MAX_STAGERS 32

enum mg_error mg_queue_copy(struct mg_stream *stream, void *to, const void *from, size_t size,
			    unsigned int flags, struct mg_point *done)
{
	struct mg_cmd *cmd = mg_queue_begin(stream, MG_OP_COPY, MG_CMD_SIZE(copy));

	cmd->header.flags = flags;
	cmd->copy = (struct mg_cmd_copy){ (uintptr_t)to, (uintptr_t)from, size };
	return mg_queue_end(stream, done);
}

static enum mg_error queue_write(struct mg_stream *stream, void *to, const void *from, size_t size,
				 unsigned int flags)
{
	struct mg_cmd *cmd = mg_queue_begin(stream, MG_OP_WRITE, MG_CMD_SIZE(write) + size);

	cmd->header.flags = flags;
	cmd->write.to = (uintptr_t)to;
	memcpy(stream->handle.context->draft.bytes + MG_CMD_SIZE(write), from, size);
	return mg_queue_end(stream, NULL);
}

struct staged_copy {
	struct mg_stream *stream;
	uint8_t *to;
	const uint8_t *from;
	size_t size;
	unsigned int flags;
	struct mg_loan *stager;
	struct mg_point done[NR_PIECES];
};

static uint8_t *place_of(const struct staged_copy *copy, size_t piece)
{
	return (uint8_t *)copy->stager->memory + piece % NR_PIECES * PIECE_SIZE;
}

static size_t size_of(const struct staged_copy *copy, size_t piece)
{
	return min(copy->size - piece * PIECE_SIZE, PIECE_SIZE);
}

static enum mg_error queue_piece(struct staged_copy *copy, size_t piece, void *to, const void *from)
{
	struct mg_point *done = &copy->done[piece % NR_PIECES];
	enum mg_error error = mg_queue_copy(copy->stream, to, from, size_of(copy, piece),
					    piece ? MG_CMD_INTERNAL : copy->flags, done);

	copy->stager->busy_until = *done;
	return error;
}

static enum mg_error stage_upload(struct staged_copy *copy)
{
	enum mg_error error = MG_SUCCESS;

	for (size_t piece = 0; !error && piece * PIECE_SIZE < copy->size; piece++) {
		error = mg_point_wait(&copy->done[piece % NR_PIECES]);
		if (error)
			break;
		memcpy(place_of(copy, piece), copy->from + piece * PIECE_SIZE,
		       size_of(copy, piece));
		error = queue_piece(copy, piece, copy->to + piece * PIECE_SIZE,
				    place_of(copy, piece));
	}
	return error;
}

static void unstage(const struct staged_copy *copy, size_t piece)
{
	uint8_t *to = copy->to + piece * PIECE_SIZE;

	if (copy->size >= MG_STREAMING_SIZE)
		mg_copy_past_caches(to, place_of(copy, piece), size_of(copy, piece));
	else
		memcpy(to, place_of(copy, piece), size_of(copy, piece));
}

static enum mg_error stage_download(struct staged_copy *copy)
{
	size_t count = DIV_ROUND_UP(copy->size, PIECE_SIZE), queued = 0;
	enum mg_error error = MG_SUCCESS;

	for (size_t piece = 0; !error && piece < count; piece++) {
		for (; !error && queued < min(count, piece + NR_PIECES); queued++)
			error = queue_piece(copy, queued, place_of(copy, queued),
					    copy->from + queued * PIECE_SIZE);
		error = error ?: mg_point_wait(&copy->done[piece % NR_PIECES]);
		if (!error)
			unstage(copy, piece);
	}
	return error;
}

static enum mg_error stage(struct staged_copy *copy,
			   enum mg_error (*move)(struct staged_copy *copy))
{
	struct mg_context *context = copy->stream->handle.context;
	enum mg_error error = mg_loan_take(context, &context->stagers, NR_PIECES * PIECE_SIZE,
					   MAX_STAGERS, &copy->stager);

	if (error)
		return error;
	error = move(copy);
	mg_loan_return(context, &context->stagers, copy->stager);
	return error;
}

enum mg_error mg_upload(struct mg_stream *stream, void *to, const void *from, size_t size,
			unsigned int flags)
{
	if (size <= INLINE_SIZE)
		return queue_write(stream, to, from, size, flags);
	return stage(
		&(struct staged_copy){
			.stream = stream, .to = to, .from = from, .size = size, .flags = flags },
		stage_upload);
}

enum mg_error mg_download(struct mg_stream *stream, void *to, const void *from, size_t size,
			  unsigned int flags)
{
	return stage(
		&(struct staged_copy){
			.stream = stream, .to = to, .from = from, .size = size, .flags = flags },
		stage_download);
}
