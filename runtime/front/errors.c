// SPDX-License-Identifier: MIT
/* The words for errors. Both APIs give an error the same number and text. */
#include "front.h"
#include "util/notice.h"

/* Whether a program that only prints the error's name leaves its user with no way forward. */
static bool needs_detail(enum mg_error error)
{
	switch (error) {
	case MG_ERROR_INITIALIZATION:
	case MG_ERROR_NO_DRIVER:
	case MG_ERROR_DEVICE_UNAVAILABLE:
	case MG_ERROR_INVALID_PTX:
	case MG_ERROR_NOT_FOUND:
	case MG_ERROR_DRIVER_MISMATCH:
		return true;
	default:
		return false;
	}
}

void front_explain(enum mg_error error)
{
	if (needs_detail(error) && *mg_error_detail())
		mg_notice("%s", mg_error_detail());
}

const char *front_error_text(int error)
{
	switch (error) {
#define __MG_ERROR(name, number, text) \
	case number:                   \
		return text;
#include "detail/errors.def"
#undef __MG_ERROR
	default:
		return NULL;
	}
}
