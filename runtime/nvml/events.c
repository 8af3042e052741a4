// SPDX-License-Identifier: MIT
/*
 * Event sets. Each is an open nvidiactl of its own, in which the driver queues events. A file that
 * is being polled cannot be used by another thread, so a waiter polls in slices and lets
 * registration, freeing and shutdown in between them.
 */
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "internal.h"
#include "runtime/transport/transport.h"

#define SLICE_MS 100
/* The rest of what may be registered never happens on the mock. */
#define DRIVER_EVENTS                                                                           \
	(MG_EVENT_SINGLE_BIT | MG_EVENT_DOUBLE_BIT | MG_EVENT_XID | MG_EVENT_SINGLE_BIT_STORM | \
	 MG_EVENT_ROW_RETIRED | MG_EVENT_RETIREMENT_FAILED | MG_EVENT_POISON_CONTAINED |        \
	 MG_EVENT_POISON_FATAL | MG_EVENT_UNAVAILABLE | MG_EVENT_RECOVERY)
#define ECC_EVENTS                                                         \
	(nvmlEventTypeSingleBitEccError | nvmlEventTypeDoubleBitEccError | \
	 nvmlEventTypeSingleBitEccErrorStorm)

struct nvmlEventSet_st {
	struct nvmlEventSet_st *next;
	struct mg_dev *file;
	/* A thread takes a ticket, and has @file to itself while that is @serving. */
	unsigned int tickets, serving;
};

/** @lock: Guards the list and all of each set but its file. Nests inside the session's lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_ended = PTHREAD_COND_INITIALIZER;
static struct nvmlEventSet_st *sets;

static struct nvmlEventSet_st **find_locked(nvmlEventSet_t set)
{
	struct nvmlEventSet_st **link = &sets;

	while (*link && *link != set)
		link = &(*link)->next;
	return link;
}

static void await_turn_locked(nvmlEventSet_t set)
{
	unsigned int ticket = set->tickets++;

	while (set->serving != ticket)
		pthread_cond_wait(&turn_ended, &lock);
}

/* Fails if @set is not, or no longer, a set. */
static bool begin_turn(nvmlEventSet_t set)
{
	bool found;

	pthread_mutex_lock(&lock);
	found = *find_locked(set);
	if (found)
		await_turn_locked(set);
	pthread_mutex_unlock(&lock);
	return found;
}

static void end_turn(nvmlEventSet_t set)
{
	pthread_mutex_lock(&lock);
	set->serving++;
	pthread_cond_broadcast(&turn_ended);
	pthread_mutex_unlock(&lock);
}

/* Once unlinked the set gives out no more tickets, so this turn is its last. */
static void destroy_locked(struct nvmlEventSet_st **link)
{
	nvmlEventSet_t set = *link;

	*link = set->next;
	await_turn_locked(set);
	mg_dev_close(set->file);
	free(set);
}

void events_close_all(void)
{
	pthread_mutex_lock(&lock);
	while (sets)
		destroy_locked(&sets);
	pthread_mutex_unlock(&lock);
}

nvmlReturn_t nvmlEventSetFree(nvmlEventSet_t set)
{
	struct nvmlEventSet_st **link;
	bool found;

	pthread_mutex_lock(&lock);
	link = find_locked(set);
	found = *link;
	if (found)
		destroy_locked(link);
	pthread_mutex_unlock(&lock);
	return found ? NVML_SUCCESS : bad_argument();
}

nvmlReturn_t nvmlEventSetCreate(nvmlEventSet_t *out)
{
	nvmlReturn_t ret = check_call(out);
	nvmlEventSet_t set;

	if (ret)
		return ret;
	set = calloc(1, sizeof(*set));
	if (!set)
		return NVML_ERROR_MEMORY;
	if (mg_dev_open(MG_MINOR_CTL, &set->file)) {
		free(set);
		return NVML_ERROR_DRIVER_NOT_LOADED;
	}
	pthread_mutex_lock(&lock);
	set->next = sets;
	sets = set;
	pthread_mutex_unlock(&lock);
	*out = set;
	return NVML_SUCCESS;
}

static unsigned long long supported_events(const struct gpu *gpu)
{
	return gpu_flag(gpu, MG_GPU_ECC_ON) ? nvmlEventTypeAll : nvmlEventTypeAll & ~ECC_EVENTS;
}

GETTER(SupportedEventTypes, unsigned long long, NEED_PRESENT, true, supported_events(&gpu));

nvmlReturn_t nvmlDeviceRegisterEvents(nvmlDevice_t device, unsigned long long types,
				      nvmlEventSet_t set)
{
	struct mg_event_subscribe subscribe = { .types = types & DRIVER_EVENTS };
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, !(types & ~nvmlEventTypeAll), &gpu);

	if (ret)
		return ret;
	if (types & ~supported_events(&gpu))
		return NVML_ERROR_NOT_SUPPORTED;
	if (!begin_turn(set))
		return bad_argument();
	subscribe.minor = gpu.info.minor;
	ret = error_from_errno(mg_dev_ioctl(set->file, MG_IOCTL_EVENT_SUBSCRIBE, &subscribe));
	end_turn(set);
	return ret;
}

/* -EAGAIN asks for another turn. */
static int read_or_poll(struct mg_dev *file, struct mg_event_record *record, int64_t deadline_ns)
{
	int ret = mg_dev_ioctl(file, MG_IOCTL_EVENT_READ, record);
	int64_t left_ms = DIV_ROUND_UP(deadline_ns - mg_now_ns(), NSEC_PER_MSEC);

	if (ret != -EAGAIN)
		return ret;
	if (left_ms <= 0)
		return -ETIMEDOUT;
	ret = mg_dev_poll(file, (int)min(left_ms, (int64_t)SLICE_MS));
	return !ret || ret == -ETIMEDOUT || ret == -EINTR ? -EAGAIN : ret;
}

nvmlReturn_t nvmlEventSetWait_v2(nvmlEventSet_t set, nvmlEventData_t *event,
				 unsigned int timeout_ms)
{
	int64_t deadline_ns = mg_now_ns() + timeout_ms * NSEC_PER_MSEC;
	struct mg_event_record record = { 0 };
	int error;

	do {
		if (!event || !begin_turn(set))
			return bad_argument();
		error = read_or_poll(set->file, &record, deadline_ns);
		end_turn(set);
	} while (error == -EAGAIN);
	if (error)
		return error_from_errno(error);
	*event = (nvmlEventData_t){
		.device = session_device(record.minor),
		.eventType = record.type,
		.eventData = record.data,
		.gpuInstanceId = NO_INSTANCE,
		.computeInstanceId = NO_INSTANCE,
	};
	return NVML_SUCCESS;
}

/* The first version's structure ends before the instance ids. */
nvmlReturn_t nvmlEventSetWait(nvmlEventSet_t set, nvmlEventData_t *event, unsigned int timeout_ms)
{
	nvmlEventData_t whole;
	nvmlReturn_t ret = event ? nvmlEventSetWait_v2(set, &whole, timeout_ms) : bad_argument();

	if (!ret)
		memcpy(event, &whole, offsetof(nvmlEventData_t, gpuInstanceId));
	return ret;
}
