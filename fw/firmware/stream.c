// SPDX-License-Identifier: MIT
/* Streams: each runs its jobs in order, on whichever engine a job needs, and posts their ends. */
#include <limits.h>
#include <stdlib.h>

#include "firmware.h"
#include "util/futex.h"

static void count_queued_locked(struct mg_channel *channel, const struct mg_job *job, int change)
{
	channel->queued += change;
	channel->queued_bytes += change * job->cmd.header.size;
	WRITE_ONCE(channel->regs->queued, channel->queued);
}

bool mg_stream_queue_locked(struct mg_channel *channel, struct mg_job *job)
{
	struct mg_stream *stream = channel->streams[job->cmd.header.stream];

	if (!stream) {
		stream = calloc(1, sizeof(*stream));
		if (!stream)
			return false;
		stream->channel = channel;
		stream->fence = &channel->page->fences[job->cmd.header.stream];
		INIT_LIST_HEAD(&stream->jobs);
		INIT_LIST_HEAD(&stream->node);
		INIT_LIST_HEAD(&stream->launch.suspended);
		channel->streams[job->cmd.header.stream] = stream;
	}
	if (list_empty(&stream->jobs))
		list_add_tail(&stream->node, &fw.ready);
	list_add_tail(&job->node, &stream->jobs);
	count_queued_locked(channel, job, 1);
	return true;
}

/* Either a bit flips on the way, or the completion is one meant for the channel's predecessor. */
static uint64_t spoil(const struct mg_job *job, uint32_t salt)
{
	uint64_t seqno = job->cmd.header.seqno, random = job->verdict.random;

	return random >> 32 & 1 ? mg_fence_word(seqno, salt - 1) :
				  mg_fence_word(seqno, salt) ^ 1ull << random % 64;
}

static void post_locked(struct mg_stream *stream, const struct mg_job *job)
{
	struct mg_channel *channel = stream->channel;
	uint64_t seqno = job->cmd.header.seqno, wanted;

	stream->posted = mg_fence_word(seqno, channel->salt);
	/* Pairs with a sleeping client's store of @wanted and load of the word. */
	store_ordered(&stream->fence->word, mg_job_is_hit(job, MG_FAULT_CQE_BAD_COMPLETION) ?
						    spoil(job, channel->salt) :
						    stream->posted);
	wanted = load_ordered(&stream->fence->wanted);
	if (wanted && wanted <= seqno) {
		store_ordered(&stream->fence->wanted, 0);
		mg_futex_wake(&channel->page->wake, INT_MAX);
		if (READ_ONCE(fw.doorbell->interrupts))
			mg_interrupt();
	}
	smp_store_release(&channel->regs->finished, channel->regs->finished + 1);
}

/* Every job that ends well ends here. */
void mg_stream_finish_locked(struct mg_stream *stream)
{
	struct mg_channel *channel = stream->channel;
	struct mg_job *job = mg_first_job(stream);

	if (channel->stopped)
		return;
	if (mg_job_is_hit(job, MG_FAULT_CQE_LOST_COMPLETION)) {
		job->verdict.faults &= ~BIT(MG_FAULT_CQE_LOST_COMPLETION);
		list_move_tail(&stream->node, &fw.unposted);
		return;
	}
	/* Overwriting a bad completion would hide it from the driver. */
	if (READ_ONCE(stream->fence->word) != stream->posted) {
		mg_stream_trap_locked(stream, MG_TRAP_BAD_COMPLETION);
		return;
	}
	if (mg_is_traced(channel))
		mg_trace_completion_locked(stream);
	post_locked(stream, job);
	fw.nr_finished++;
	count_queued_locked(channel, job, -1);
	list_del(&job->node);
	free(job);
	list_del_init(&stream->node);
	if (!list_empty(&stream->jobs))
		list_add_tail(&stream->node, &fw.ready);
	if (unlikely(channel->regs->full))
		mg_fetch_locked(channel, true);
}

/* The client's memory, for the stream's first job; NULL once that has trapped. */
void *mg_stream_reach_locked(struct mg_stream *stream, uint64_t address, uint64_t size, bool write)
{
	struct mg_access access;
	struct mg_trap trap;
	void *memory;

	mg_access_begin(&access, stream, true);
	memory = mg_access_range(&access, address, size, write, &trap);
	if (!memory)
		mg_channel_trap_locked(stream->channel, &trap);
	return memory;
}

static uint64_t *reach_word_locked(struct mg_stream *stream, uint64_t address, bool write)
{
	if (address % sizeof(uint64_t) == 0)
		return mg_stream_reach_locked(stream, address, sizeof(uint64_t), write);
	mg_stream_trap_locked(stream, MG_TRAP_BAD_COMMAND);
	return NULL;
}

static void timestamp_locked(struct mg_stream *stream)
{
	uint64_t *word = reach_word_locked(stream, mg_first_job(stream)->cmd.timestamp.to, true);

	if (!word)
		return;
	WRITE_ONCE(*word, mg_now_ns());
	mg_stream_finish_locked(stream);
}

static void wait_locked(struct mg_stream *stream)
{
	const struct mg_cmd_wait *wait = &mg_first_job(stream)->cmd.wait;
	uint64_t *word = reach_word_locked(stream, wait->fence, false);

	if (!word)
		return;
	if (mg_fence_has_reached(smp_load_acquire(word), wait->seqno, wait->salt))
		mg_stream_finish_locked(stream);
	else
		list_add_tail(&stream->node, &fw.waiting);
}

static bool passes(const struct mg_cmd_wait_value *wait, const void *memory)
{
	/* With the word in the top bits, both sizes wrap alike. */
	unsigned int shift = 64 - 8 * wait->size;
	uint64_t word = shift ? smp_load_acquire((const uint32_t *)memory) :
				smp_load_acquire((const uint64_t *)memory);
	const bool results[MG_NR_VALUE_TESTS] = {
		[MG_VALUE_REACHED] = (int64_t)((word - wait->value) << shift) >= 0,
		[MG_VALUE_EQUAL] = !((word ^ wait->value) << shift),
		[MG_VALUE_ANY_BIT] = word & wait->value,
		[MG_VALUE_NOR] = ~(word | wait->value) << shift != 0,
	};

	return results[wait->test];
}

static void wait_value_locked(struct mg_stream *stream)
{
	const struct mg_cmd_wait_value *wait = &mg_first_job(stream)->cmd.wait_value;
	const void *memory;

	if ((wait->size != sizeof(uint32_t) && wait->size != sizeof(uint64_t)) ||
	    wait->word % wait->size || wait->test >= MG_NR_VALUE_TESTS) {
		mg_stream_trap_locked(stream, MG_TRAP_BAD_COMMAND);
		return;
	}
	memory = mg_stream_reach_locked(stream, wait->word, wait->size, false);
	if (!memory)
		return;
	if (passes(wait, memory))
		mg_stream_finish_locked(stream);
	else
		list_add_tail(&stream->node, &fw.waiting);
}

static void (*const starters[MG_NR_OPCODES])(struct mg_stream *stream) = {
	[MG_OP_LAUNCH] = mg_launch_start_locked,
	[MG_OP_COPY] = mg_copy_start_locked,
	[MG_OP_WRITE] = mg_copy_start_locked,
	[MG_OP_FILL] = mg_copy_start_locked,
	[MG_OP_TIMESTAMP] = timestamp_locked,
	[MG_OP_WAIT] = wait_locked,
	[MG_OP_WAIT_VALUE] = wait_value_locked,
	[MG_OP_ALIAS] = mg_alias_change_locked,
	[MG_OP_MODULE_LOAD] = mg_load_start_locked,
	[MG_OP_MODULE_DESCRIBE] = mg_module_describe_locked,
	[MG_OP_MODULE_UNLOAD] = mg_module_unload_locked,
	[MG_OP_KERNEL_LOAD] = mg_load_start_locked,
	[MG_OP_WATCH] = mg_watch_start_locked,
};

/* Returns whether that ended any job, which may be what another stream waits for. */
static bool start_ready_locked(void)
{
	uint64_t before = fw.nr_finished;

	while (!list_empty(&fw.waiting))
		list_move_tail(fw.waiting.next, &fw.ready);
	while (!list_empty(&fw.ready)) {
		struct mg_stream *stream = list_first_entry(&fw.ready, struct mg_stream, node);

		list_del_init(&stream->node);
		if (mg_is_traced(stream->channel))
			mg_trace_start_locked(stream);
		starters[mg_first_job(stream)->cmd.header.opcode](stream);
	}
	return !list_empty(&fw.waiting) && fw.nr_finished != before;
}

/* Fetches what has been rung for, and starts every job that can start. */
void mg_streams_advance_locked(void)
{
	for (unsigned int i = 0; i < fw.nr_channels; i++)
		mg_fetch_locked(&fw.channels[i], false);
	while (start_ready_locked())
		;
}

/* The same for a thread that is no engine, and finds work whose signal was lost as well. */
void mg_streams_poll_locked(void)
{
	while (!list_empty(&fw.unposted))
		mg_stream_finish_locked(list_first_entry(&fw.unposted, struct mg_stream, node));
	for (unsigned int i = 0; i < fw.nr_channels; i++)
		mg_fetch_locked(&fw.channels[i], true);
	mg_streams_advance_locked();
	mg_engine_offer_locked(&fw.sms);
}
