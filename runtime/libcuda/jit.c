// SPDX-License-Identifier: MIT
/* Options of the compiler. Those that tune machine code are accepted, and change nothing. */
#include "image.h"
#include "util/notice.h"

static void read_option(struct jit *jit, CUjit_option option, void **value)
{
	struct jit_log *log = option < CU_JIT_ERROR_LOG_BUFFER ? &jit->info : &jit->error;

	switch (option) {
	case CU_JIT_WALL_TIME:
		jit->wall_time = value;
		break;
	case CU_JIT_INFO_LOG_BUFFER:
	case CU_JIT_ERROR_LOG_BUFFER:
		log->text = *value;
		break;
	case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
	case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
		log->room = (unsigned int)(uintptr_t)*value;
		log->used = value;
		break;
	default:
		break;
	}
}

CUresult jit_begin(struct jit *jit, unsigned int count, const CUjit_option *options, void **values)
{
	*jit = (struct jit){ .start = mg_now_ns() };
	if (count && (!options || !values))
		return CUDA_ERROR_INVALID_VALUE;
	for (unsigned int i = 0; i < count; i++) {
		if (options[i] >= CU_JIT_NUM_OPTIONS)
			return CUDA_ERROR_INVALID_VALUE;
		if (options[i] == CU_JIT_GLOBAL_SYMBOL_COUNT && values[i])
			return libcuda_unsupported("CU_JIT_GLOBAL_SYMBOL_NAMES");
		read_option(jit, options[i], &values[i]);
	}
	return CUDA_SUCCESS;
}

static bool write_log(const struct jit_log *log, const char *text)
{
	if (!log->text || !log->room)
		return false;
	snprintf(log->text, log->room, "%s", text);
	*log->used = (void *)strlen(log->text);
	return true;
}

CUresult jit_end(struct jit *jit, CUresult ret)
{
	const char *why = ret ? jit->why.text : "";
	float ms = (float)(mg_now_ns() - jit->start) / NSEC_PER_MSEC;

	if (jit->wall_time)
		memcpy(jit->wall_time, &ms, sizeof(ms));
	write_log(&jit->info, "");
	/* A real GPU would have run machine code, so no program is ready to report that. */
	if ((!write_log(&jit->error, why) || ret == CUDA_ERROR_NO_BINARY_FOR_GPU) && *why)
		mg_notice("%s", why);
	jit->why.text[0] = '\0';
	return ret;
}
