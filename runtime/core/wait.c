// SPDX-License-Identifier: MIT
/* Waiting for the device: yield for a moment, then sleep until the fence or the driver wakes us. */
#include <sched.h>

#include "runtime.h"

#define YIELD_NS (150 * NSEC_PER_USEC)
/* Nobody is left to wake us if the daemon dies, and a neighbour can clear the shared doorbell. */
#define NAP_NS (100 * NSEC_PER_MSEC)

/* A damaged completion is not believed: the driver finds it, and stops the channel. */
bool mg_point_is_reached(const struct mg_point *point)
{
	uint64_t word;

	if (!point->seqno)
		return true;
	word = load_ordered(&point->context->page->fences[point->lane].word);
	return mg_fence_has_reached(word, point->seqno, point->context->salt);
}

enum mg_error mg_check_node(void)
{
	enum mg_error error = mg_check_channels();

	if (error || !mg_node_is_dead(mg_runtime.lifeline))
		return error;
	return mg_refuse(mg_raise(MG_ERROR_LAUNCH_FAILURE), "the node has stopped");
}

enum mg_error mg_point_query(const struct mg_point *point)
{
	if (mg_point_is_reached(point))
		return mg_point_wait(point);
	/* A program that polls must not keep the device off a core that they share. */
	sched_yield();
	return mg_check_node() ?: MG_ERROR_NOT_READY;
}

static void ask_to_be_woken(const struct mg_point *point)
{
	__u64 *wanted = &point->context->page->fences[point->lane].wanted,
	      seen = load_ordered(wanted);

	while ((!seen || seen > point->seqno) &&
	       !__atomic_compare_exchange_n(wanted, &seen, point->seqno, false, __ATOMIC_SEQ_CST,
					    __ATOMIC_SEQ_CST))
		;
}

static enum mg_error sleep_until(const struct mg_point *point)
{
	struct mg_context *context = point->context;

	for (;;) {
		uint32_t wake = load_ordered(&context->page->wake);
		enum mg_error error;

		/* Pairs with the firmware's store of the fence and load of what is wanted. */
		ask_to_be_woken(point);
		if (mg_point_is_reached(point))
			return MG_SUCCESS;
		error = mg_check_channels();
		if (error)
			return error;
		if (mg_node_sleep(&context->page->wake, wake, NAP_NS))
			continue;
		mg_print_drain(context);
		mg_queue_kick(context);
		error = mg_check_node();
		if (error)
			return error;
	}
}

enum mg_error mg_point_wait(const struct mg_point *point)
{
	enum mg_error error = MG_SUCCESS;
	int64_t deadline = 0;

	while (!error && !mg_point_is_reached(point)) {
		int64_t now = mg_now_ns();

		deadline = deadline ?: now + YIELD_NS;
		if (now < deadline)
			sched_yield();
		else
			error = sleep_until(point);
	}
	if (point->context)
		mg_print_drain(point->context);
	return error;
}

enum mg_error mg_context_wait(struct mg_context *context)
{
	enum mg_error error = MG_SUCCESS;

	for (unsigned int lane = 0; !error && lane < READ_ONCE(context->nr_lanes); lane++)
		if (lane != MG_LOAD_LANE)
			error = mg_point_wait(&(struct mg_point){
				context, lane, READ_ONCE(context->lanes[lane].last) });
	return error;
}

enum mg_error mg_wait_for_all(void)
{
	enum mg_error error = MG_SUCCESS;
	struct mg_context *context;

	mg_for_each_active(context)
		error = error ?: mg_context_wait(context);
	return error;
}

/* A program that has its error may count on its callbacks having been told. */
enum mg_error mg_synchronized(enum mg_error error)
{
	if (likely(!error))
		mg_pools_release();
	else if (mg_sticky_error())
		mg_calls_drain();
	return error;
}
