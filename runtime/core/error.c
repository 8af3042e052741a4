// SPDX-License-Identifier: MIT
/* Errors: their names, and the one that stays. */
#include "runtime.h"

#define ERROR_ROW(id, number, text) { id, #id, text },
static const struct error_row {
	enum mg_error error;
	const char *name, *text;
} errors[] = { MG_ERRORS(ERROR_ROW) };

static const struct error_row *row_of(enum mg_error error)
{
	static const struct error_row unknown = { MG_SUCCESS, "unknown error", "unknown error" };

	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (errors[i].error == error)
			return &errors[i];
	return &unknown;
}

const char *mg_error_name(enum mg_error error)
{
	return row_of(error)->name;
}

const char *mg_error_string(enum mg_error error)
{
	return row_of(error)->text;
}

enum mg_error mg_sticky_error(void)
{
	return READ_ONCE(mg_runtime.sticky);
}

static void trace_error(enum mg_error error)
{
	struct mg_trace_event event = { .kind = MG_EVENT_ERROR, .values = { error } };
	struct mg_context *context;

	event.start_ns = event.end_ns = mg_now_ns();
	mg_for_each_active(context)
		if (context->is_traced)
			mg_reports_trace(context, event, mg_error_string(error));
}

/* Returns the first that was ever raised. */
enum mg_error mg_raise(enum mg_error error)
{
	enum mg_error first = MG_SUCCESS;

	if (!__atomic_compare_exchange_n(&mg_runtime.sticky, &first, error, false, __ATOMIC_RELAXED,
					 __ATOMIC_RELAXED))
		return first;
	trace_error(error);
	return error;
}

enum mg_error mg_check_channels(void)
{
	struct mg_context *context;

	if (unlikely(mg_sticky_error()))
		return mg_sticky_error();
	mg_for_each_active(context) {
		/* Pairs with the driver's store, which follows a failed assert's text. */
		enum mg_error error = smp_load_acquire(&context->page->error);

		if (unlikely(error)) {
			mg_print_drain(context);
			return mg_raise(error);
		}
	}
	return MG_SUCCESS;
}

enum mg_error mg_ioctl(struct mg_dev *file, unsigned long command, void *argument)
{
	int ret = mg_dev_ioctl(file, command, argument);

	switch (ret) {
	case 0:
		return MG_SUCCESS;
	case -ENOMEM:
		return MG_ERROR_OUT_OF_MEMORY;
	case -EBUSY:
		return mg_refuse(
			MG_ERROR_DEVICE_UNAVAILABLE,
			"the GPU is drained, or its compute mode admits no further process");
	case -EUSERS:
		return mg_refuse(MG_ERROR_DEVICE_UNAVAILABLE,
				 "%d processes are using the GPU, which is the limit",
				 MG_MAX_CHANNELS);
	case -ESTALE:
		return mg_refuse(MG_ERROR_INVALID_HANDLE,
				 "the exporter has freed it, or has ended, or is on another node");
	case -ENOLINK:
		return MG_ERROR_SYSTEM_NOT_READY;
	case -ENODEV:
		return mg_check_channels() ?:
					     mg_refuse(mg_raise(MG_ERROR_LAUNCH_FAILURE),
						       "the node has rebooted or stopped");
	default:
		return mg_refuse(MG_ERROR_INITIALIZATION, "the driver refused a call: %s",
				 strerror(-ret));
	}
}
