// SPDX-License-Identifier: MIT
/*
 * The runtime's part in uapi/report.h. Reports are passed on at every wait, so a program that is
 * killed loses none of work that it has waited for. A thread passes on the others.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "runtime.h"
#include "util/futex.h"
#include "util/notice.h"

#define NAP_NS (100 * NSEC_PER_MSEC)
#define EXIT_WAIT_SECONDS 30

static struct {
	pthread_once_t once;
	enum mg_variant_id variant;
	bool is_traced;
	char *path;
} wanted = { .once = PTHREAD_ONCE_INIT };

/* The file is opened each time, as a program may close descriptors that it does not know. */
static void append(const struct iovec *parts, int count)
{
	int fd = open(wanted.path, O_WRONLY | O_APPEND | O_CLOEXEC);
	ssize_t written = fd < 0 ? -1 : writev(fd, parts, count), size = 0;

	for (int i = 0; i < count; i++)
		size += parts[i].iov_len;
	if (written != size) {
		mg_notice("cannot add reports to %s: %s", wanted.path,
			  strerror(written < 0 ? errno : ENOSPC));
		chmod(wanted.path, MG_REPORT_MODE_INCOMPLETE);
	}
	if (fd >= 0)
		close(fd);
}

static void add(const struct mg_report *report, int device)
{
	struct mg_report_batch batch = { MG_REPORT_VERSION, getpid(), device,
					 .size = report->size };

	append((struct iovec[]){ { &batch, sizeof(batch) }, { (void *)report, report->size } }, 2);
}

void mg_reports_add(const struct mg_report *report)
{
	add(report, 0);
}

void mg_reports_trace(const struct mg_context *context, struct mg_trace_event event,
		      const char *text)
{
	struct mg_told_event told;

	event.salt = context->salt;
	add(mg_trace_tell(&told, &event, text), context->device);
}

static void drain_locked(struct mg_context *context, struct mg_report_ring *ring)
{
	/* Pairs with the firmware's store, after the bytes. */
	uint64_t end = smp_load_acquire(&ring->written);
	size_t size = min(end - ring->read, MG_REPORT_RING_SIZE);
	size_t offset = ring->read % MG_REPORT_RING_SIZE;
	size_t first = min(size, MG_REPORT_RING_SIZE - offset);
	struct mg_report_batch batch = {
		.version = MG_REPORT_VERSION,
		.device = context->device,
		.pci_device = context->model->pci_device,
		.size = size,
		.lost = __atomic_exchange_n(&ring->lost, 0, __ATOMIC_RELAXED),
	};

	if (!size && !batch.lost)
		return;
	batch.pid = getpid();
	append((struct iovec[]){ { &batch, sizeof(batch) },
				 { ring->bytes + offset, first },
				 { ring->bytes, size - first } },
	       3);
	smp_store_release(&ring->read, end);
}

void mg_reports_drain(struct mg_context *context)
{
	pthread_mutex_lock(&context->print_lock);
	drain_locked(context, context->reports);
	pthread_mutex_unlock(&context->print_lock);
}

static void *keep_draining(void *data)
{
	struct mg_context *context = data;

	for (;;) {
		uint32_t wake = load_ordered(&context->reports->wake);

		mg_reports_drain(context);
		mg_futex_wait(&context->reports->wake, wake, NAP_NS);
	}
	return NULL;
}

static bool is_idle(struct mg_context *context)
{
	for (unsigned int lane = 0; lane < READ_ONCE(context->nr_lanes); lane++)
		if (!mg_point_is_reached(&(struct mg_point){
			    context, lane, READ_ONCE(context->lanes[lane].last) }))
			return false;
	return true;
}

/* A program need not wait for its last launches, but they belong in the report. */
static void drain_at_exit(void)
{
	int64_t deadline = mg_now_ns() + EXIT_WAIT_SECONDS * NSEC_PER_SEC;
	struct mg_context *context;

	mg_for_each_active(context) {
		while (!is_idle(context) && !mg_check_node() && mg_now_ns() < deadline)
			mg_sleep_ns(NSEC_PER_MSEC);
		if (mg_now_ns() >= deadline)
			mg_notice("launches that still run %d s after the exit are not reported",
				  EXIT_WAIT_SECONDS);
		if (context->reports)
			mg_reports_drain(context);
	}
}

static void read_environment(void)
{
	const char *name = getenv(MG_VARIANT_VARIABLE), *path = getenv(MG_REPORT_VARIABLE);

	if (!name || !*name)
		return;
	if (!mg_variant_by_name(name)) {
		mg_notice(MG_VARIANT_VARIABLE " names no variant: kernels run as usual");
	} else if (!path || access(path, W_OK)) {
		mg_notice(MG_REPORT_VARIABLE " names no writable file: kernels run as usual");
	} else {
		wanted.path = strdup(path);
		if (wanted.path && !atexit(drain_at_exit))
			wanted.variant = mg_variant_by_name(name);
		wanted.is_traced =
			wanted.variant == MG_VARIANT_profile && getenv(MG_TRACE_VARIABLE);
	}
}

static enum mg_error start_drain_locked(struct mg_context *context)
{
	sigset_t all, before;
	pthread_t thread;
	void *ring;
	enum mg_error error = mg_pages_get(NULL, sizeof(*context->reports), &ring);
	int ret;

	if (error)
		return error;
	context->reports = ring;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	ret = pthread_create(&thread, NULL, keep_draining, context);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (ret)
		return mg_refuse(MG_ERROR_OUT_OF_MEMORY, "cannot start a thread for reports");
	pthread_detach(thread);
	return MG_SUCCESS;
}

enum mg_error mg_reports_start_locked(struct mg_context *context)
{
	enum mg_error error;

	pthread_once(&wanted.once, read_environment);
	if (likely(!wanted.variant))
		return MG_SUCCESS;
	error = context->reports ? MG_SUCCESS : start_drain_locked(context);
	if (!error && wanted.variant == MG_VARIANT_check)
		error = mg_ledger_open_locked();
	if (error)
		return error;
	/* After a reset, a new channel counts from the start. */
	pthread_mutex_lock(&context->print_lock);
	drain_locked(context, context->reports);
	context->reports->read = context->reports->written = 0;
	pthread_mutex_unlock(&context->print_lock);
	context->is_traced = wanted.is_traced;
	mg_queue_begin(&context->load_stream, MG_OP_WATCH, MG_CMD_SIZE(watch))->watch =
		(struct mg_cmd_watch){ (uintptr_t)context->reports, wanted.variant,
				       wanted.is_traced ? MG_WATCH_TRACE : 0,
				       (uintptr_t)mg_ledger };
	return mg_queue_end(&context->load_stream, NULL);
}
