// SPDX-License-Identifier: MIT
/* The core's errors as this API's, and their names. */
#include "libcuda.h"
#include "util/notice.h"

CUresult libcuda_translate(enum mg_error error)
{
	/* Here programs look names up themselves, and may well expect one to be absent. */
	if (error != MG_ERROR_NOT_FOUND)
		front_explain(error);
	return error == MG_ERROR_NO_DRIVER ? CUDA_ERROR_NO_DEVICE : (CUresult)error;
}

CUresult libcuda_unsupported(const char *what)
{
	mg_notice("%s is not supported", what);
	return CUDA_ERROR_NOT_SUPPORTED;
}

static const char *name_of(CUresult error)
{
	switch (error) {
#define __MG_RESULT(name, number) \
	case name:                \
		return #name;
#include "detail/driver_errors.def"
#undef __MG_RESULT
	}
	return NULL;
}

static const char *text_of(CUresult error)
{
	if (error == CUDA_ERROR_CONTEXT_ALREADY_CURRENT)
		return "context already current";
	if (error == CUDA_ERROR_KEY_ROTATION)
		return "an error happened during the key rotation sequence";
	return name_of(error) ? front_error_text(error) : NULL;
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
	if (name)
		*name = name_of(error);
	return libcuda_require(name && *name);
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
	if (text)
		*text = text_of(error);
	return libcuda_require(text && *text);
}
