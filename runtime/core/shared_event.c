// SPDX-License-Identifier: MIT
/* An interprocess event. Records are numbered, and the device posts each on a fence of its own. */
#include <sched.h>

#include "runtime.h"

#define POLL_NS (100 * NSEC_PER_USEC)

struct mg_shared_event {
	uint64_t fences[MG_NR_SHARED_FENCES];
	uint64_t latest;
};

enum mg_error mg_shared_event_create(struct mg_shared_event **shared)
{
	return mg_pages_get(NULL, sizeof(**shared), (void **)shared);
}

void mg_shared_event_free(void *shared, enum mg_error status)
{
	mg_pages_put(NULL, shared, MG_VM_ALIGN); /* buffers lie at least that far apart */
}

enum mg_error mg_shared_event_record(struct mg_shared_event *shared, struct mg_stream *stream)
{
	uint64_t number = __atomic_add_fetch(&shared->latest, 1, __ATOMIC_RELAXED);
	uint64_t word = mg_fence_word(number, 0);

	return mg_upload(stream, &shared->fences[number % MG_NR_SHARED_FENCES], &word, sizeof(word),
			 MG_CMD_INTERNAL);
}

static struct mg_cmd_wait latest_of(struct mg_shared_event *shared)
{
	uint64_t number = READ_ONCE(shared->latest);

	return (struct mg_cmd_wait){
		.fence = (uintptr_t)&shared->fences[number % MG_NR_SHARED_FENCES], .seqno = number
	};
}

enum mg_error mg_shared_event_queue_wait(struct mg_shared_event *shared, struct mg_stream *stream)
{
	mg_queue_begin(stream, MG_OP_WAIT, MG_CMD_SIZE(wait))->wait = latest_of(shared);
	return mg_queue_end(stream, NULL);
}

/* No other process can wake this one, so it polls. */
enum mg_error mg_shared_event_wait(struct mg_shared_event *shared, bool only_look)
{
	const struct mg_cmd_wait wait = latest_of(shared);

	while (!mg_fence_has_reached(smp_load_acquire((uint64_t *)(uintptr_t)wait.fence),
				     wait.seqno, 0)) {
		enum mg_error error = mg_check_node();

		sched_yield();
		if (error || only_look)
			return error ?: MG_ERROR_NOT_READY;
		mg_sleep_ns(POLL_NS);
	}
	return MG_SUCCESS;
}
