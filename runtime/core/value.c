// SPDX-License-Identifier: MIT
/* A stream writes a word, or waits until one passes a test. */
#include "front.h"
#include "runtime.h"

/* Leaves @word as the address that the device has for it. */
static enum mg_error begin(struct mg_stream **stream, void **word, size_t size)
{
	enum mg_error error = mg_stream_resolve(stream) ?: mg_capture_refuse(*stream);
	struct mg_pointer_info info;
	void *reachable;

	if (error)
		return error;
	mg_memory_find(*word, &info);
	reachable = mg_pages_contain(*word) ? *word : mg_registered_alias(*word);
	if (info.kind == MG_MEMORY_PAGEABLE || !reachable || (uintptr_t)*word % size)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "%p is no word of the device's", *word);
	*word = reachable;
	return info.kind == MG_MEMORY_DEVICE ?
		       mg_context_reach((*stream)->handle.context, info.device) :
		       MG_SUCCESS;
}

enum mg_error mg_stream_write_value(struct mg_stream *stream, void *word, size_t size,
				    uint64_t value)
{
	enum mg_error error = begin(&stream, &word, size);

	return error ?: mg_upload(stream, word, &value, size, MG_CMD_INTERNAL);
}

enum mg_error mg_stream_wait_value(struct mg_stream *stream, void *word, size_t size,
				   uint64_t value, unsigned int test)
{
	enum mg_error error = begin(&stream, &word, size);

	if (error || test >= MG_NR_VALUE_TESTS)
		return error ?: MG_ERROR_INVALID_VALUE;
	mg_queue_begin(stream, MG_OP_WAIT_VALUE, MG_CMD_SIZE(wait_value))->wait_value =
		(struct mg_cmd_wait_value){ (uintptr_t)word, value, size, test };
	return mg_queue_end(stream, NULL);
}
