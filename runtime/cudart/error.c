// SPDX-License-Identifier: MIT
/* Each thread's last error, and the names of errors. */
#include "cudart.h"
#include "runtime/front/front.h"
#include "util/notice.h"

#define UNKNOWN_ERROR "unrecognized error code"

__thread cudaError_t cudart_last_error;

void cudart_note_core_error(enum mg_error error)
{
	if (error == MG_ERROR_NOT_READY)
		return;
	front_explain(error);
	cudart_last_error = (cudaError_t)error;
}

cudaError_t cudart_unsupported(const char *what)
{
	mg_notice("%s is not supported", what);
	return cudart_fail(cudaErrorNotSupported);
}

cudaError_t cudaPeekAtLastError(void)
{
	return cudart_last_error ?: (cudaError_t)mg_sticky_error();
}

cudaError_t cudaGetLastError(void)
{
	cudaError_t error = cudaPeekAtLastError();

	cudart_last_error = cudaSuccess;
	return error;
}

const char *cudaGetErrorName(cudaError_t error)
{
	switch (error) {
#define __MG_ERROR(name, number, text) \
	case name:                     \
		return #name;
#include "detail/errors.def"
#undef __MG_ERROR
	}
	return UNKNOWN_ERROR;
}

const char *cudaGetErrorString(cudaError_t error)
{
	return front_error_text(error) ?: UNKNOWN_ERROR;
}
