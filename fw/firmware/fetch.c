// SPDX-License-Identifier: MIT
/*
 * The command processor's front end. A client can rewrite its ring at any time, so a command is
 * copied once, and only the copy is checked and used. Faults in transit act on the copy too.
 */
#include <stdlib.h>

#include "firmware.h"
#include "util/checksum.h"
#include "util/ring.h"

#define MAX_QUEUED 4096
#define MAX_QUEUED_BYTES (16u << 20)
#define MAX_FETCHES 64 /* at a time, from one channel */

#define OPCODE_SHAPE(opcode, body, has_tail) [MG_OP_##opcode] = { MG_CMD_SIZE(body), has_tail },
static const struct shape {
	uint16_t size;
	bool has_tail;
} shapes[MG_NR_OPCODES] = { MG_OPCODES(OPCODE_SHAPE) };

static struct mg_verdict ask_about(const struct mg_cmd_header *header)
{
	static const enum mg_moment moments[MG_NR_OPCODES] = {
		[MG_OP_LAUNCH] = MG_AT_LAUNCH,
		[MG_OP_COPY] = MG_AT_COPY,
		[MG_OP_WRITE] = MG_AT_COPY,
		[MG_OP_FILL] = MG_AT_FILL,
	};

	if (header->opcode >= MG_NR_OPCODES || !moments[header->opcode] ||
	    header->flags & MG_CMD_INTERNAL)
		return (struct mg_verdict){ 0 };
	return mg_ask_board(moments[header->opcode]);
}

static void suffer_transit(struct mg_job *job, size_t size)
{
	uint64_t random = job->verdict.random;

	if (mg_job_is_hit(job, MG_FAULT_CQE_ILLEGAL)) {
		job->cmd.header.opcode = MG_NR_OPCODES + random % (UINT16_MAX - MG_NR_OPCODES);
		job->cmd.header.checksum = mg_cmd_checksum(&job->cmd, size);
	}
	if (mg_job_is_hit(job, MG_FAULT_CQE_CORRUPT)) {
		uint8_t *covered = (uint8_t *)&job->cmd + MG_CMD_UNCHECKED;

		covered[random / 8 % (size - MG_CMD_UNCHECKED)] ^= 1 << random % 8;
	}
}

static enum mg_trap_kind check(const struct mg_channel *channel, const struct mg_cmd *cmd,
			       size_t size)
{
	const struct mg_cmd_header *header = &cmd->header;
	const struct shape *shape = &shapes[header->opcode % MG_NR_OPCODES];
	unsigned int known_flags =
		MG_CMD_INTERNAL | (header->opcode == MG_OP_LAUNCH ? MG_CMD_LAUNCH_HINTS : 0);

	if (header->size != size || header->checksum != mg_cmd_checksum(cmd, size))
		return MG_TRAP_BAD_CHECKSUM;
	if (header->opcode >= MG_NR_OPCODES || !shape->size || size < shape->size ||
	    (size > shape->size && !shape->has_tail) || header->flags & ~known_flags ||
	    header->stream >= MG_MAX_STREAMS || header->seqno != channel->seqno + 1)
		return MG_TRAP_BAD_COMMAND;
	return MG_TRAP_NONE;
}

static bool refuse_locked(struct mg_channel *channel, enum mg_trap_kind kind, uint32_t opcode)
{
	struct mg_trap trap = { .kind = kind, .address = channel->fetched, .opcode = opcode };

	mg_channel_trap_locked(channel, &trap);
	return false;
}

/* Returns false if the command has to stay in the ring for now. */
static bool take_verdict_locked(struct mg_channel *channel, const struct mg_cmd_header *header)
{
	bool first_look = !channel->holds_verdict;

	if (first_look)
		channel->verdict = ask_about(header);
	channel->holds_verdict =
		READ_ONCE(fw.silicon->stalled) ||
		(first_look && channel->verdict.faults & BIT(MG_FAULT_CQE_LOST_DOORBELL));
	return !channel->holds_verdict;
}

static bool fetch_one_locked(struct mg_channel *channel, uint64_t available)
{
	struct mg_cmd_header *slot = (void *)&channel->page->ring[channel->fetched % MG_RING_SIZE];
	/* Pairs with the client's release of the valid word. */
	bool valid = smp_load_acquire(&slot->valid) == MG_CMD_VALID;
	struct mg_cmd_header header = *slot;
	enum mg_trap_kind problem;
	struct mg_job *job;

	__asm__ volatile("" ::: "memory"); /* later reads must come from the copy */
	if (!valid || available > MG_RING_SIZE || header.size < sizeof(header) ||
	    header.size > MG_MAX_CMD_SIZE || ALIGN(header.size, MG_CMD_ALIGN) > available)
		return refuse_locked(channel, MG_TRAP_BAD_CHECKSUM, header.opcode);
	if (!take_verdict_locked(channel, &header))
		return false;
	job = malloc(offsetof(struct mg_job, cmd) +
		     max((size_t)ALIGN(header.size, 16), sizeof(job->cmd)));
	if (!job)
		return refuse_locked(channel, MG_TRAP_NO_MEMORY, header.opcode);
	*job = (struct mg_job){ .verdict = channel->verdict };
	mg_ring_read(channel->page->ring, MG_RING_SIZE, channel->fetched, &job->cmd, header.size);
	suffer_transit(job, header.size);
	problem = check(channel, &job->cmd, header.size);
	if (!problem && !mg_stream_queue_locked(channel, job))
		problem = MG_TRAP_NO_MEMORY;
	if (problem) {
		refuse_locked(channel, problem, job->cmd.header.opcode);
		free(job);
		return false;
	}
	if (mg_is_traced(channel) || unlikely(job->cmd.header.opcode == MG_OP_WATCH))
		mg_trace_fetch_locked(channel, job);
	WRITE_ONCE(slot->valid, 0);
	channel->seqno++;
	channel->fetched += ALIGN(header.size, MG_CMD_ALIGN);
	return true;
}

void mg_fetch_locked(struct mg_channel *channel, bool without_doorbell)
{
	uint64_t doorbell, before = channel->fetched;
	bool full = false;

	if (!channel->watched_page)
		return;
	/* Pairs with the client's store of the doorbell, after the command. */
	doorbell = smp_load_acquire(&channel->page->doorbell);
	if (doorbell == channel->doorbell_seen && !without_doorbell)
		return;
	WRITE_ONCE(channel->doorbell_seen, doorbell);
	for (int i = 0; channel->fetched != doorbell && !READ_ONCE(fw.silicon->stalled); i++) {
		full = channel->queued >= MAX_QUEUED || channel->queued_bytes >= MAX_QUEUED_BYTES;
		if (i == MAX_FETCHES)
			WRITE_ONCE(channel->doorbell_seen, channel->fetched);
		if (full || i == MAX_FETCHES ||
		    !fetch_one_locked(channel, doorbell - channel->fetched))
			break;
	}
	WRITE_ONCE(channel->regs->full, full);
	if (channel->fetched == before)
		return;
	WRITE_ONCE(channel->regs->fetched, channel->fetched);
	/* Pairs with the client's check for room, before it reuses the bytes. */
	smp_store_release(&channel->page->fetched, channel->fetched);
}
