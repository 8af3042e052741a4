// SPDX-License-Identifier: MIT
/* A channel whose kernels are variants: their observer, and the ring that takes its reports. */
#include "firmware.h"
#include "util/carveout.h"
#include "util/futex.h"
#include "util/ring.h"

_Static_assert(MG_MAX_WORKERS <= MG_MAX_WATCH_WORKERS, "an observer has a place for each worker");

#define OBSERVER_ROW(name, counts, at_once) [MG_VARIANT_##name] = &mg_##name##_observer,
static const struct mg_observer *const observers[MG_NR_VARIANTS] = { MG_VARIANTS(OBSERVER_ROW) };

void mg_watch_start_locked(struct mg_stream *stream)
{
	const struct mg_cmd_watch *args = &mg_first_job(stream)->cmd.watch;
	struct mg_channel *channel = stream->channel;

	if (!args->variant || args->variant >= MG_NR_VARIANTS || args->flags & ~MG_WATCH_TRACE ||
	    args->ring % 64 || channel->variant || channel->modules.size || channel->loading) {
		mg_stream_trap_locked(stream, MG_TRAP_BAD_COMMAND);
		return;
	}
	channel->observed = observers[args->variant]->open(fw.model, channel->base, channel->size);
	if (!channel->observed) {
		mg_stream_trap_locked(stream, MG_TRAP_NO_MEMORY);
		return;
	}
	channel->variant = args->variant;
	channel->report_ring = args->ring;
	channel->ledger = args->ledger;
	mg_stream_finish_locked(stream);
}

/* The client may have freed it. */
static struct mg_report_ring *reach_ring_locked(struct mg_stream *stream)
{
	return mg_stream_reach_locked(stream, stream->channel->report_ring,
				      sizeof(struct mg_report_ring), true);
}

static uint64_t backlog(const struct mg_channel *channel, const struct mg_report_ring *ring)
{
	return channel->reports_written - smp_load_acquire(&ring->read);
}

bool mg_watch_admits_locked(struct mg_stream *stream)
{
	struct mg_report_ring *ring = reach_ring_locked(stream);

	if (!ring || backlog(stream->channel, ring) <= MG_REPORT_BACKLOG)
		return ring;
	mg_futex_wake(&ring->wake, 1);
	list_add_tail(&stream->node, &fw.waiting);
	return false;
}

bool mg_watch_post_locked(struct mg_channel *channel, struct mg_report_ring *ring,
			  const struct mg_report *report, uint32_t limit)
{
	uint64_t used = backlog(channel, ring);

	if (used > limit || report->size > limit - used)
		return false;
	mg_ring_write(ring->bytes, MG_REPORT_RING_SIZE, channel->reports_written, report,
		      report->size);
	channel->reports_written += report->size;
	/* Pairs with the client's load, before it reads the bytes. */
	smp_store_release(&ring->written, channel->reports_written);
	return true;
}

static void post_locked(struct mg_watch *watch, const struct mg_report *report)
{
	struct mg_stream *stream = container_of(watch, struct mg_stream, launch.watch);
	struct mg_report_ring *ring = reach_ring_locked(stream);

	if (ring &&
	    (!report || !mg_watch_post_locked(stream->channel, ring, report, MG_REPORT_RING_SIZE)))
		__atomic_add_fetch(&ring->lost, 1, __ATOMIC_RELAXED);
}

bool mg_watch_begin_locked(struct mg_stream *stream)
{
	struct mg_launch *launch = &stream->launch;

	launch->watch = (struct mg_watch){
		.observer = observers[stream->channel->variant],
		.client = stream->channel->observed,
		.launch = &launch->sm,
		.desc = launch->kernel->desc,
		.ledger = stream->channel->ledger,
		.stream = mg_first_job(stream)->cmd.header.stream,
		.shared_per_sm = mg_shared_carveout(fw.model, &launch->footprint,
						    mg_first_job(stream)->cmd.header.flags),
		.resident_blocks = launch->capacity,
		.post = post_locked,
	};
	if (launch->watch.observer->begin(&launch->watch))
		return true;
	launch->watch.observer = NULL;
	mg_stream_trap_locked(stream, MG_TRAP_NO_MEMORY);
	return false;
}

void mg_watch_end_locked(struct mg_stream *stream, bool is_done)
{
	struct mg_watch *watch = &stream->launch.watch;

	if (watch->observer)
		watch->observer->end(watch, is_done);
	watch->observer = NULL;
}

void mg_watch_copy(struct mg_access *access, uint64_t to, uint64_t from, uint64_t size)
{
	const struct mg_observer *observer = observers[access->channel->variant];

	if (observer && observer->copy)
		observer->copy(&access->memory, access->channel->ledger, to, from, size);
}

/* Its channel is closing, and its launches have ended. */
void mg_watch_close(struct mg_channel *channel)
{
	if (channel->variant)
		observers[channel->variant]->close(channel->observed);
}
