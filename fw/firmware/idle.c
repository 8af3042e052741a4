// SPDX-License-Identifier: MIT
/*
 * An engine thread with nothing to do watches the doorbells for a moment, then sleeps. It yields
 * between looks, so on a shared core the client runs instead. While anyone watches, clients make
 * no system call; the doorbell page tells them when that ends.
 */
#include <sched.h>

#include "firmware.h"
#include "util/futex.h"

#define WATCH_NS (250 * NSEC_PER_USEC)
/* Another GPU's fence rings no doorbell here. */
#define FOREIGN_FENCE_POLL_NS (500 * NSEC_PER_USEC)

/* Mappings of the aperture never go away, so this needs no lock. */
static bool any_doorbell_rang(void)
{
	for (unsigned int i = 0; i < READ_ONCE(fw.nr_channels); i++) {
		struct mg_channel *channel = &fw.channels[i];
		struct mg_channel_page *page = READ_ONCE(channel->watched_page);

		if (page && load_ordered(&page->doorbell) != READ_ONCE(channel->doorbell_seen))
			return true;
	}
	return false;
}

/* A busy worker or a copying engine looks again soon, but a sleeping worker could start at once. */
void mg_publish_sleep_locked(void)
{
	uint32_t asleep =
		fw.sms.sleeping && !fw.sms.spinning && !fw.dma.spinning && !fw.dma_is_copying;

	/* Pairs with the client's store of its doorbell and load of this flag. */
	if (READ_ONCE(fw.doorbell->asleep) != asleep)
		store_ordered(&fw.doorbell->asleep, asleep);
}

void mg_engine_offer_locked(struct mg_engine *engine)
{
	WRITE_ONCE(engine->offers, engine->offers + 1);
	if (engine->sleeping && !engine->spinning)
		mg_futex_wake(engine->wake, 1);
}

static void watch_locked(struct mg_engine *engine, int64_t deadline)
{
	uint32_t offers = engine->offers, wake = READ_ONCE(*engine->wake);

	engine->spinning++;
	mg_publish_sleep_locked();
	pthread_mutex_unlock(&fw.lock);
	while (READ_ONCE(engine->offers) == offers && READ_ONCE(*engine->wake) == wake &&
	       !any_doorbell_rang() && mg_now_ns() < deadline)
		sched_yield();
	pthread_mutex_lock(&fw.lock);
	engine->spinning--;
}

/* Returns whether somebody woke it. */
static bool sleep_locked(struct mg_engine *engine)
{
	int64_t timeout = engine == &fw.sms && !list_empty(&fw.waiting) ? FOREIGN_FENCE_POLL_NS : 0;
	uint32_t wake = load_ordered(engine->wake);
	bool woken;

	engine->sleeping++;
	mg_publish_sleep_locked();
	/* The last to fall asleep may leave a wait that sleeping workers have not heard of. */
	if (engine == &fw.dma && !list_empty(&fw.waiting))
		mg_engine_offer_locked(&fw.sms);
	pthread_mutex_unlock(&fw.lock);
	woken = any_doorbell_rang() || mg_futex_wait(engine->wake, wake, timeout);
	pthread_mutex_lock(&fw.lock);
	engine->sleeping--;
	return woken;
}

/* Returns when there may be work. Being woken counts as work, since more is likely to follow. */
void mg_engine_idle_locked(struct mg_engine *engine, int64_t *last_work_ns)
{
	if (mg_now_ns() - *last_work_ns < WATCH_NS)
		watch_locked(engine, *last_work_ns + WATCH_NS);
	else if (sleep_locked(engine))
		*last_work_ns = mg_now_ns();
	mg_publish_sleep_locked();
}
