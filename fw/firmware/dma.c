// SPDX-License-Identifier: MIT
/*
 * The DMA engine: a thread that moves copies and fills along a piece at a time, in turn, while
 * kernels run. A job that takes less time than waking it is done by the thread that started it.
 */
#include <sys/mman.h>

#include "firmware.h"
#include "util/stream_copy.h"

#define PIECE_SIZE (256ul << 10)
#define SMALL_SIZE (16ul << 10)
#define HOST_PAGE_SIZE 4096ul

struct piece {
	struct mg_access access;
	struct mg_trap trap;
	uint64_t offset, size;
	int64_t start_ns; /* if it is traced */
};

static uint64_t size_of(const struct mg_cmd *cmd)
{
	if (cmd->header.opcode == MG_OP_WRITE)
		return cmd->header.size - MG_CMD_SIZE(write);
	return cmd->header.opcode == MG_OP_COPY ? cmd->copy.size : cmd->fill.size;
}

/* Zeroing memory that was never touched must not make the host allocate it. */
static bool zero_sparsely(uint8_t *to, size_t size)
{
	unsigned char resident[PIECE_SIZE / HOST_PAGE_SIZE];

	if (size != PIECE_SIZE || (uintptr_t)to % HOST_PAGE_SIZE || mincore(to, size, resident))
		return false;
	for (size_t i = 0; i < sizeof(resident); i++)
		if (resident[i] & 1)
			return false;
	/* It may be in swap. */
	return !madvise(to, size, MADV_REMOVE);
}

/* A piece starts at an element's start. */
static void fill(uint8_t *to, size_t size, const struct mg_cmd_fill *cmd)
{
	size_t done = min(size, (cmd->more_bytes & 3) + 1ul);

	if (!cmd->byte && zero_sparsely(to, size))
		return;
	if (done == 1) {
		memset(to, (uint8_t)cmd->byte, size);
		return;
	}
	for (memcpy(to, &cmd->byte, done); done < size; done *= 2)
		memcpy(to + done, to, min(done, size - done));
}

/* Counts the bytes on whatever link leads to @address, and returns whether that is PCIe. */
static bool count_traffic(const struct piece *piece, uint64_t address, bool outward)
{
	uint32_t target = mg_page_target(piece->access.channel, address);
	struct mg_silicon *peer = fw.silicon - fw.minor + target;

	if (target == fw.minor)
		return false;
	if (target == MG_TARGET_HOST) {
		__atomic_add_fetch(&fw.silicon->bytes[outward ? MG_PCIE_TX : MG_PCIE_RX],
				   piece->size, __ATOMIC_RELAXED);
		return true;
	}
	__atomic_add_fetch(&(outward ? fw.silicon : peer)->bytes[MG_NVLINK_TX], piece->size,
			   __ATOMIC_RELAXED);
	__atomic_add_fetch(&(outward ? peer : fw.silicon)->bytes[MG_NVLINK_RX], piece->size,
			   __ATOMIC_RELAXED);
	return !fw.regs->nr_nvlinks;
}

/* Returns false if it trapped. */
static bool move(struct piece *piece, bool *crossed_pcie)
{
	const struct mg_cmd *cmd = &piece->access.job->cmd;
	/* Each of the three commands starts with where it writes. */
	uint64_t target = cmd->copy.to + piece->offset, source = cmd->copy.from + piece->offset;
	uint8_t *to = mg_access_range(&piece->access, target, piece->size, true, &piece->trap);
	const uint8_t *from = (const uint8_t *)cmd + MG_CMD_SIZE(write) + piece->offset;

	if (!to)
		return false;
	mg_watch_copy(&piece->access, target, cmd->header.opcode == MG_OP_COPY ? source : 0,
		      piece->size);
	*crossed_pcie = count_traffic(piece, target, true);
	if (cmd->header.opcode == MG_OP_FILL) {
		fill(to, piece->size, &cmd->fill);
		return true;
	}
	if (cmd->header.opcode == MG_OP_COPY) {
		from = mg_access_range(&piece->access, source, piece->size, false, &piece->trap);
		if (!from)
			return false;
		*crossed_pcie |= count_traffic(piece, source, false);
	}
	if (size_of(cmd) >= MG_STREAMING_SIZE &&
	    (to >= from + piece->size || from >= to + piece->size))
		mg_copy_past_caches(to, from, piece->size);
	else
		memmove(to, from, piece->size);
	return true;
}

/* Where the job stops: at its end, or in the middle if the engine is to fault there. */
static uint64_t end_of(const struct mg_job *job)
{
	return size_of(&job->cmd) / (mg_job_is_hit(job, MG_FAULT_DMA_ERROR) ? 2 : 1);
}

static void begin_piece_locked(struct piece *piece, struct mg_stream *stream)
{
	mg_access_begin(&piece->access, stream, true);
	piece->offset = stream->copied;
	piece->size = min(end_of(piece->access.job) - piece->offset, PIECE_SIZE);
	piece->start_ns = mg_is_traced(stream->channel) ? mg_now_ns() : 0;
}

static void end_piece_locked(struct piece *piece, struct mg_stream *stream, bool moved)
{
	const struct mg_job *job = piece->access.job;

	if (unlikely(piece->start_ns))
		mg_trace_piece_locked(stream, MG_EVENT_DMA, piece->start_ns, mg_now_ns(),
				      (uint64_t[3]){ piece->offset, piece->size });
	stream->copied += piece->size;
	if (moved && stream->copied < end_of(job))
		return;
	/* The engine's address register loses a high bit, and its next access goes astray. */
	if (moved && mg_job_is_hit(job, MG_FAULT_DMA_ERROR))
		moved = mg_access_range(&piece->access,
					(job->cmd.copy.to + stream->copied) ^ 1ull << 48, 1, true,
					&piece->trap);
	if (moved)
		mg_stream_finish_locked(stream);
	else
		mg_channel_trap_locked(stream->channel, &piece->trap);
}

void mg_copy_start_locked(struct mg_stream *stream)
{
	struct piece piece;
	bool crossed_pcie;

	stream->copied = 0;
	if (size_of(&mg_first_job(stream)->cmd) > SMALL_SIZE) {
		list_add_tail(&stream->node, &fw.copying);
		mg_engine_offer_locked(&fw.dma);
		return;
	}
	begin_piece_locked(&piece, stream);
	end_piece_locked(&piece, stream, !piece.size || move(&piece, &crossed_pcie));
}

static struct mg_stream *pick_locked(void)
{
	struct mg_stream *stream;

	list_for_each_entry(stream, &fw.copying, node) {
		if (!stream->channel->paused) {
			list_move_tail(&stream->node, &fw.copying);
			return stream;
		}
	}
	return NULL;
}

void *mg_dma_run(void *unused)
{
	int64_t last_work = 0;

	pthread_mutex_lock(&fw.lock);
	for (;;) {
		bool moved, crossed_pcie = false;
		struct mg_stream *stream;
		struct piece piece;
		int64_t start;

		mg_streams_advance_locked();
		stream = pick_locked();
		start = mg_now_ns();
		fw.dma_is_copying = stream;
		mg_meter_switch(&fw.silicon->copy_meter, stream, start);
		if (!stream) {
			mg_engine_idle_locked(&fw.dma, &last_work);
			continue;
		}
		mg_publish_sleep_locked();
		begin_piece_locked(&piece, stream);
		stream->channel->busy++;
		pthread_mutex_unlock(&fw.lock);

		moved = move(&piece, &crossed_pcie);
		last_work = mg_now_ns();
		if (crossed_pcie)
			mg_slow_down(last_work - start, READ_ONCE(fw.silicon->pcie_speed));
		if (moved && mg_has_overdrawn_host(stream->channel, last_work)) {
			piece.trap = (struct mg_trap){ .kind = MG_TRAP_NO_MEMORY };
			moved = false;
		}

		pthread_mutex_lock(&fw.lock);
		end_piece_locked(&piece, stream, moved);
		mg_channel_leave_locked(stream->channel);
	}
	return NULL;
}
