// SPDX-License-Identifier: MIT
/*
 * The block scheduler and its workers. An SM is a row of bookkeeping: a block is placed where its
 * threads, registers, shared memory and block slot fit, and keeps them until it ends. A worker
 * runs a slice at a time, always of the client, and then the launch, that has had the least.
 *
 * To keep the lock out of the way, a slice runs a batch of consecutive blocks through one place.
 * If one of them suspends, the rest of the batch goes back to the launch. A worker reserves a few
 * batches in a row, since neighbouring blocks share cache lines that two cores would fight over.
 */
#include <sched.h>
#include <stdlib.h>

#include "firmware.h"

/* Each step of priority earns a launch 16 times the share. None starves: one may wait for another. */
#define URGENCY_SHIFT 4
#define SLICE_FUEL 200000
#define FIRST_PORTION 128
#define PORTION_GROWTH 8
#define QUICK_PORTION_NS (250 * NSEC_PER_USEC)
#define MAX_SPARE_BLOCKS 4
#define NO_SM UINT32_MAX

/* A place on an SM, and the block that is in it. */
struct mg_resident {
	struct list_head node; /* among its launch's suspended blocks, or its kernel's spares */
	struct mg_sm_block *block;
	uint64_t bound_to;
	uint32_t sm;
};

struct slice {
	struct mg_stream *stream;
	struct mg_resident *resident;
	unsigned int worker;
	bool resumes;
	struct mg_block_range blocks; /* not started yet */
	uint64_t finished;
	enum mg_sm_result result;
	struct mg_trap trap;
	struct mg_access access;
};

/* Tells the sensors and the driver what is running. */
void mg_sched_account_locked(struct mg_channel *channel)
{
	const struct mg_stream *stream;
	uint64_t oldest = 0;

	list_for_each_entry(stream, &fw.launching, node) {
		if (stream->channel == channel) {
			oldest = mg_first_job(stream)->cmd.header.seqno;
			break;
		}
	}
	WRITE_ONCE(channel->regs->oldest_launch, oldest);
	mg_meter_switch(&fw.silicon->sm_meter, !list_empty(&fw.launching), mg_now_ns());
}

static uint32_t find_sm(const struct mg_channel *channel, const struct mg_footprint *block)
{
	for (uint32_t i = 0, sm = channel->next_sm; i < fw.model->sms; i++) {
		int fitting = 0;

		while (fitting < MG_NR_SM_RESOURCES &&
		       block->of[fitting] <= channel->room[sm].of[fitting])
			fitting++;
		if (fitting == MG_NR_SM_RESOURCES)
			return sm;
		sm = sm + 1 < fw.model->sms ? sm + 1 : 0;
	}
	return NO_SM;
}

/* No block is handed out that could not be resident together with all unfinished earlier ones. */
static uint64_t claimable_end(const struct mg_launch *launch)
{
	return min(launch->total, launch->finished + launch->capacity);
}

/* Two cooperative launches that each held a part of the GPU would wait for ever. */
static bool must_let_other_gather(const struct mg_stream *stream)
{
	const struct mg_stream *other;

	if (!stream->launch.sm.grid_barrier || stream->launch.claimed)
		return false;
	list_for_each_entry(other, &fw.launching, node)
		if (other->channel == stream->channel && other->launch.sm.grid_barrier &&
		    other->launch.claimed && other->launch.claimed < other->launch.total)
			return true;
	return false;
}

static bool can_place(const struct mg_stream *stream)
{
	const struct mg_launch *launch = &stream->launch;

	return (launch->nr_returned || launch->nr_reserved ||
		launch->claimed < claimable_end(launch)) &&
	       !must_let_other_gather(stream) &&
	       find_sm(stream->channel, &launch->footprint) != NO_SM;
}

static unsigned int urgency_of(const struct mg_stream *stream)
{
	return MG_CMD_URGENCY(mg_first_job(stream)->cmd.header.flags);
}

static bool has_had_less(const struct mg_stream *one, const struct mg_stream *other)
{
	if (one->channel != other->channel)
		return one->channel->used_ns < other->channel->used_ns;
	return one->launch.used_ns == other->launch.used_ns ?
		       urgency_of(one) > urgency_of(other) :
		       one->launch.used_ns < other->launch.used_ns;
}

static struct mg_stream *pick_locked(void)
{
	struct mg_stream *stream, *best = NULL;

	list_for_each_entry(stream, &fw.launching, node)
		if (!stream->channel->paused && (!best || has_had_less(stream, best)) &&
		    (!list_empty(&stream->launch.suspended) || can_place(stream)))
			best = stream;
	return best;
}

/* Returns the worker's own reserve, filled again if need be, or else the earliest of another's. */
static struct mg_block_range *find_reserve(struct mg_launch *launch, unsigned int worker)
{
	struct mg_block_range *reserve = &launch->reserved[worker];
	uint64_t room = claimable_end(launch) - launch->claimed;

	if (reserve->first == reserve->end && room) {
		uint64_t count = min(launch->capacity / (fw.nr_workers + 1),
				     (launch->total - launch->claimed) / fw.nr_workers / 2);

		count = min(launch->batch > 1 ? max(count, launch->batch) : 1, room);
		*reserve = (struct mg_block_range){ launch->claimed, launch->claimed + count };
		launch->claimed += count;
		launch->nr_reserved += count;
	}
	if (reserve->first < reserve->end)
		return reserve;
	for (unsigned int i = 0; i < fw.nr_workers; i++) {
		struct mg_block_range *other = &launch->reserved[i];

		if (other->first < other->end &&
		    (reserve->first == reserve->end || other->first < reserve->first))
			reserve = other;
	}
	return reserve;
}

static struct mg_block_range claim(struct mg_launch *launch, unsigned int worker)
{
	struct mg_block_range range;
	uint32_t lowest = 0;

	if (!launch->nr_returned) {
		struct mg_block_range *reserve = find_reserve(launch, worker);

		range = (struct mg_block_range){ reserve->first, min(reserve->first + launch->batch,
								     reserve->end) };
		reserve->first = range.end;
		launch->nr_reserved -= range.end - range.first;
		return range;
	}
	for (uint32_t i = 1; i < launch->nr_returned; i++)
		if (launch->returned[i].first < launch->returned[lowest].first)
			lowest = i;
	range = launch->returned[lowest];
	launch->returned[lowest] = launch->returned[--launch->nr_returned];
	return range;
}

static void free_resident(struct mg_resident *resident)
{
	if (resident->block)
		mg_sm_block_free(resident->block);
	free(resident);
}

static void free_residents(struct list_head *list)
{
	struct mg_resident *resident, *next;

	list_for_each_entry_safe(resident, next, list, node)
		free_resident(resident);
	INIT_LIST_HEAD(list);
}

void mg_kernel_free_blocks(struct mg_kernel *kernel)
{
	free_residents(&kernel->spare_blocks);
}

/* Its channel is closing. */
void mg_launch_abandon_locked(struct mg_stream *stream)
{
	mg_watch_end_locked(stream, false);
	free_residents(&stream->launch.suspended);
}

static struct mg_resident *place_locked(struct mg_stream *stream)
{
	struct mg_channel *channel = stream->channel;
	struct mg_launch *launch = &stream->launch;
	struct mg_resident *resident =
		list_first_entry_or_null(&launch->kernel->spare_blocks, struct mg_resident, node);

	if (resident) {
		list_del(&resident->node);
		launch->kernel->nr_spare_blocks--;
	} else {
		resident = calloc(1, sizeof(*resident));
		if (!resident)
			return NULL;
	}
	resident->sm = find_sm(channel, &launch->footprint);
	channel->next_sm = resident->sm + 1 < fw.model->sms ? resident->sm + 1 : 0;
	for (int i = 0; i < MG_NR_SM_RESOURCES; i++)
		channel->room[resident->sm].of[i] -= launch->footprint.of[i];
	launch->resident++;
	return resident;
}

static void vacate_locked(struct mg_stream *stream, struct mg_resident *resident)
{
	struct mg_launch *launch = &stream->launch;

	for (int i = 0; i < MG_NR_SM_RESOURCES; i++)
		stream->channel->room[resident->sm].of[i] += launch->footprint.of[i];
	launch->resident--;
	if (launch->kernel->nr_spare_blocks >= MAX_SPARE_BLOCKS + fw.nr_workers) {
		free_resident(resident);
		return;
	}
	list_add(&resident->node, &launch->kernel->spare_blocks);
	launch->kernel->nr_spare_blocks++;
}

/* New blocks go first: a suspended one may be waiting for them. */
static bool begin_slice_locked(struct slice *slice, struct mg_stream *stream)
{
	struct mg_launch *launch = &stream->launch;
	struct mg_job *job = mg_first_job(stream);

	slice->stream = stream;
	slice->resumes = !can_place(stream);
	slice->blocks = (struct mg_block_range){ 0 };
	slice->finished = 0;
	if (slice->resumes) {
		slice->resident = list_first_entry(&launch->suspended, struct mg_resident, node);
		list_del(&slice->resident->node);
	} else {
		slice->resident = place_locked(stream);
		if (!slice->resident) {
			mg_stream_trap_locked(stream, MG_TRAP_NO_MEMORY);
			return false;
		}
		slice->blocks = claim(launch, slice->worker);
	}
	mg_access_begin(&slice->access, stream, false);
	slice->access.memory.watch = stream->channel->variant ? &launch->watch : NULL;
	slice->access.memory.worker = slice->worker;
	if (mg_job_is_hit(job, MG_FAULT_SILENT_CORRUPTION) && !job->corrupted &&
	    slice->resident->sm == fw.silicon->first_sm) {
		slice->access.notes_stores = true;
		slice->access.memory.pages = fw.no_pages;
	}
	fw.fair_ns = max(fw.fair_ns, stream->channel->used_ns);
	stream->channel->fair_ns = launch->used_ns;
	stream->channel->busy++;
	launch->running++;
	return true;
}

static bool bind(struct mg_resident *resident, const struct mg_launch *launch)
{
	if (resident->bound_to == launch->id)
		return true;
	resident->block = resident->block ?: mg_sm_block_alloc(launch->sm.kernel);
	if (!resident->block || mg_sm_block_bind(resident->block, &launch->sm))
		return false;
	resident->bound_to = launch->id;
	return true;
}

static void starve(struct slice *slice)
{
	slice->result = MG_SM_TRAPPED;
	slice->trap.kind = MG_TRAP_NO_MEMORY;
}

/*
 * Fuel does not count page faults, and a slice could touch gigabytes. So it is burnt in portions,
 * which grow only while they are quick, with a look at the host's memory between them. A variant's
 * counts must not depend on the clock.
 */
static void burn_fuel(struct slice *slice, int64_t since_ns)
{
	int64_t left = SLICE_FUEL, portion = slice->access.memory.watch ? left : FIRST_PORTION;
	struct mg_resident *resident = slice->resident;

	for (;;) {
		int64_t fuel = min(portion, left), now;

		left -= fuel;
		slice->result =
			mg_sm_block_run_on(resident->block, &slice->blocks.first, slice->blocks.end,
					   &slice->access.memory, &fuel, &slice->trap);
		left += fuel;
		if (fuel > 0 || left <= 0 ||
		    (slice->result == MG_SM_DONE ? slice->blocks.first == slice->blocks.end :
						   slice->result != MG_SM_PREEMPTED))
			return;
		now = mg_now_ns();
		if (mg_has_overdrawn_host(slice->stream->channel, now)) {
			starve(slice);
			return;
		}
		if (now - since_ns < QUICK_PORTION_NS)
			portion = min(portion * PORTION_GROWTH, left);
		since_ns = now;
		if (slice->result == MG_SM_DONE)
			mg_sm_block_start(resident->block, slice->blocks.first++, resident->sm);
	}
}

static void run_slice(struct slice *slice, int64_t start_ns)
{
	struct mg_resident *resident = slice->resident;
	uint64_t first = slice->blocks.first;

	slice->trap = (struct mg_trap){ 0 };
	if (!bind(resident, &slice->stream->launch)) {
		starve(slice);
		return;
	}
	if (!slice->resumes)
		mg_sm_block_start(resident->block, slice->blocks.first++, resident->sm);
	burn_fuel(slice, start_ns);
	slice->finished =
		slice->resumes + slice->blocks.first - first - (slice->result != MG_SM_DONE);
}

/* One of the upper bits, short of the sign, so that the value is wrong by more than rounding. */
static void corrupt_store_locked(struct mg_access *access)
{
	unsigned int bits = min(access->store_size, sizeof(uint64_t)) * 8;
	unsigned int bit = bits - 2 - access->job->verdict.random % (bits / 4);

	__atomic_xor_fetch(mg_host_address(access->channel, access->store_address) + bit / 8,
			   1 << bit % 8, __ATOMIC_RELAXED);
	access->job->corrupted = true;
}

static void end_launch_locked(struct mg_stream *stream)
{
	mg_watch_end_locked(stream, true);
	/* The SMs never report the last block's end. */
	if (mg_job_is_hit(mg_first_job(stream), MG_FAULT_KERNEL_HANG))
		return;
	stream->launch.kernel->module->users--;
	mg_stream_finish_locked(stream);
	mg_sched_account_locked(stream->channel);
}

/* Returns true when a whole round of resident blocks has only waited for memory to change. */
static bool end_slice_locked(struct slice *slice, int64_t used_ns)
{
	struct mg_stream *stream = slice->stream;
	struct mg_channel *channel = stream->channel;
	struct mg_launch *launch = &stream->launch;
	bool all_spin;

	channel->used_ns += used_ns;
	launch->used_ns += used_ns >> URGENCY_SHIFT * urgency_of(stream);
	WRITE_ONCE(channel->regs->busy_ns, channel->regs->busy_ns + used_ns);
	launch->finished += slice->finished;
	launch->running--;
	launch->spins = slice->result == MG_SM_SPINNING ? launch->spins + 1 : 0;
	all_spin = launch->spins && launch->spins % launch->resident == 0;
	if (slice->blocks.first < slice->blocks.end)
		launch->returned[launch->nr_returned++] = slice->blocks;
	if (slice->access.nr_stores)
		corrupt_store_locked(&slice->access);
	if (slice->result == MG_SM_DONE)
		vacate_locked(stream, slice->resident);
	else
		list_add_tail(&slice->resident->node, &launch->suspended);

	if (slice->result == MG_SM_TRAPPED) {
		slice->trap.sm = slice->resident->sm;
		slice->trap.opcode = MG_OP_LAUNCH;
		mg_channel_trap_locked(channel, &slice->trap);
	} else if (launch->finished == launch->total) {
		end_launch_locked(stream);
	}
	if (channel->stopped && !launch->running)
		mg_watch_end_locked(stream, false);
	mg_channel_leave_locked(channel);
	return all_spin;
}

void *mg_worker_run(void *unused)
{
	int64_t last_work = 0;
	bool all_spin = false;
	struct slice slice;

	pthread_mutex_lock(&fw.lock);
	slice.worker = fw.nr_workers;
	WRITE_ONCE(fw.nr_workers, slice.worker + 1);
	for (;;) {
		struct mg_stream *stream;
		uint64_t first_block;
		bool has_company;
		int64_t start;

		fw.starter_is_worker = true;
		mg_streams_advance_locked();
		fw.starter_is_worker = false;
		stream = pick_locked();
		if (!stream) {
			mg_engine_idle_locked(&fw.sms, &last_work);
			continue;
		}
		if (!begin_slice_locked(&slice, stream))
			continue;
		if ((fw.sms.sleeping || fw.sms.spinning) && pick_locked())
			mg_engine_offer_locked(&fw.sms);
		has_company = stream->launch.running > 1 || stream->launch.nr_reserved ||
			      stream->launch.claimed < stream->launch.total;
		pthread_mutex_unlock(&fw.lock);

		mg_worker_spread(slice.worker, has_company);
		/* What the blocks wait for may be a thread that needs this core. */
		if (all_spin)
			sched_yield();
		first_block = slice.blocks.first;
		start = mg_now_ns();
		run_slice(&slice, start);
		last_work = mg_now_ns();
		mg_slow_down(last_work - start, READ_ONCE(fw.silicon->sm_speed));
		if (slice.result != MG_SM_TRAPPED &&
		    mg_has_overdrawn_host(stream->channel, last_work))
			starve(&slice);

		pthread_mutex_lock(&fw.lock);
		if (mg_is_traced(stream->channel))
			mg_trace_piece_locked(stream, MG_EVENT_BLOCKS, start, last_work,
					      (uint64_t[]){ slice.resident->sm, first_block,
							    slice.blocks.first - first_block });
		all_spin = end_slice_locked(&slice, last_work - start);
	}
	return NULL;
}
