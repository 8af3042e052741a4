/* SPDX-License-Identifier: MIT */
/*
 * The firmware of one GPU. Its threads are the admin queue's, the DMA engine, a worker for each
 * core, and one for each load in progress. None of them is the command processor: whichever
 * engine thread holds the lock fetches commands and starts them, so a launch that finds a worker
 * awake changes no thread.
 */
#ifndef MG_FW_FIRMWARE_H
#define MG_FW_FIRMWARE_H

#include <pthread.h>
#include <string.h>

#include "fw/board/silicon.h"
#include "fw/sm/observer.h"
#include "uapi/queue.h"
#include "uapi/trace.h"
#include "util/list.h"
#include "util/occupancy.h"

#define MG_MAX_WORKERS 64
#define MG_MAX_DAMAGE 64
#define MG_MAX_SPACE (4 * MG_VRAM_STRIDE * MG_MAX_GPUS) /* of one channel's addresses */

/* A page's byte, beside MG_PAGE_DIRECT: whether SMs may use it, and 1 + its target; 0 if none. */
#define MG_PAGE_SM 0x2u
#define MG_PAGE_TARGET_SHIFT 2

/* A fetched command. */
struct mg_job {
	struct list_head node; /* in its stream */
	struct mg_verdict verdict;
	bool offered_read; /* as a victim, to the board */
	bool corrupted; /* by the SM that computes wrongly */
	_Alignas(16) struct mg_cmd cmd; /* and the bytes that follow it */
};

struct mg_module {
	struct mg_sm_module *code;
	unsigned int users; /* running launches and loads */
};

struct mg_kernel {
	struct mg_sm_kernel *code;
	struct mg_module *module;
	const struct mg_kernel_desc *desc;
	uint32_t block[3];
	struct list_head spare_blocks;
	unsigned int nr_spare_blocks;
};

/* Handle N is entry N - 1. */
struct mg_handles {
	void **entries;
	uint32_t size;
	uint32_t lowest_free;
};

struct mg_block_range {
	uint64_t first, end;
};

struct mg_launch {
	struct mg_sm_launch sm;
	struct mg_watch watch; /* its observer is NULL but while a variant runs */
	struct mg_kernel *kernel;
	struct mg_footprint footprint;
	uint64_t id; /* never used twice */
	uint64_t total, claimed, finished; /* blocks */
	uint64_t capacity; /* how many the GPU holds at once */
	uint32_t batch; /* in a launch with clusters, all these count clusters */
	uint32_t resident, running, spins;
	int64_t used_ns;
	struct list_head suspended;
	/* Claimed, but handed back unstarted. A worker takes these first, so it holds at most one. */
	uint32_t nr_returned;
	struct mg_block_range returned[MG_MAX_WORKERS];
	/* What each worker has claimed beyond its present batch. All are empty between launches. */
	uint64_t nr_reserved;
	struct mg_block_range reserved[MG_MAX_WORKERS];
};

/* Only its first job runs, so the state of that job's engine lives here. */
struct mg_stream {
	struct mg_channel *channel;
	struct list_head jobs;
	struct list_head node; /* in one of the firmware's lists of streams, or none */
	struct mg_fence *fence;
	uint64_t posted; /* the word last written there */
	uint64_t copied;
	struct mg_launch launch;
	uint64_t traced_seqno, nr_pieces; /* of the last job that the trace saw start */
};

struct mg_mapping {
	struct list_head node;
	uint64_t address, size, physical;
};

struct mg_channel {
	/* Read without the lock by threads that watch for a doorbell; the page is NULL once stopped. */
	struct mg_channel_page *watched_page;
	uint64_t doorbell_seen;

	/* Constant while it is open. */
	bool is_open;
	struct mg_channel_page *page;
	struct mg_channel_regs *regs;
	uint64_t base, size;
	uint8_t *window, *pages;
	uint32_t salt;
	int cancel_fd;

	uint32_t peers; /* GPUs whose memory it has ever mapped; written by the admin queue */
	uint64_t generation; /* counts the times that pages stopped being direct; atomic */
	int64_t overdraft; /* bytes that it has touched while the host was short; atomic */

	/** @print_lock: Guards @print_written. */
	pthread_mutex_t print_lock;
	uint64_t print_written;

	struct mg_alias *aliases; /* under the lock of alias.c */

	/* Under mg_firmware.ecc_lock. */
	bool exported;
	struct list_head vram; /* its mappings of this GPU's */

	/* Under mg_firmware.lock. */
	bool stopped;
	bool paused;
	unsigned int busy; /* engines that are using its memory */
	enum mg_trap_kind held_trap; /* until they have left */
	unsigned int loading;
	uint64_t fetched, seqno;
	uint32_t queued, queued_bytes;
	bool holds_verdict; /* for the next command, whose doorbell was lost */
	struct mg_verdict verdict;
	int64_t used_ns;
	int64_t fair_ns; /* what its launch that ran last had used */
	uint32_t next_sm;
	struct mg_footprint *room; /* on each SM: clients take turns, so each has the whole GPU */
	uint32_t variant; /* of all its kernels */
	uint64_t ledger;
	void *observed; /* what that variant's observer keeps of it */
	uint64_t report_ring, reports_written;
	uint64_t trace_ring; /* the same ring, if the channel is traced */
	uint32_t events_lost;
	struct mg_handles modules, kernels;
	struct mg_stream *streams[MG_MAX_STREAMS];
};

struct mg_damage {
	struct mg_channel *channel;
	uint64_t address;
	uint8_t check;
};

/* Workers and the DMA engine sleep apart, and watch for work the same way. */
struct mg_engine {
	uint32_t *wake;
	uint32_t offers; /* changes when there is new work for it */
	unsigned int spinning, sleeping;
};

struct mg_firmware {
	unsigned int minor;
	const struct mg_model *model;
	struct mg_regs *regs;
	struct mg_silicon *silicon; /* this GPU's, within the node's array */
	uint8_t *aperture;
	uint64_t aperture_size;
	struct mg_doorbell *doorbell;
	const uint8_t *no_pages; /* all zero: with it, every access is checked */

	/** @lock: Guards the scheduling state below and in each channel. Engines drop it to work. */
	pthread_mutex_t lock;
	pthread_cond_t quiet; /* an engine has left a paused or stopped channel */
	unsigned int nr_channels; /* no higher one has been opened */
	/* Streams, by what their first job needs. */
	struct list_head ready, waiting, launching, copying, unposted;
	uint64_t nr_launches, nr_finished;
	int64_t fair_ns; /* what the channel that ran last had used */
	struct mg_engine sms, dma;
	unsigned int nr_workers;
	bool starter_is_worker; /* it will run what it starts, so nobody need be woken for that */
	uint32_t dma_wake;
	bool dma_is_copying;

	/** @ecc_lock: Guards the damaged words. Nests inside @lock. */
	pthread_mutex_t ecc_lock;
	unsigned int nr_damaged;
	struct mg_damage damage[MG_MAX_DAMAGE];

	/** @board_lock: One question to the board at a time. Nests inside both. */
	pthread_mutex_t board_lock;

	struct mg_channel channels[MG_MAX_CHANNELS];
};

extern struct mg_firmware fw;

/* An engine's view of a channel's memory for one slice of one job. */
struct mg_access {
	struct mg_sm_memory memory;
	struct mg_channel *channel;
	struct mg_job *job;
	bool by_copy_engine;
	bool offers_reads;
	/* On an SM that computes wrongly: one of the slice's stores, picked at random. */
	bool notes_stores;
	uint64_t nr_stores, store_address, store_size;
};

static inline struct mg_job *mg_first_job(const struct mg_stream *stream)
{
	return list_first_entry(&stream->jobs, struct mg_job, node);
}

static inline bool mg_job_is_hit(const struct mg_job *job, enum mg_fault_kind kind)
{
	return job->verdict.faults & BIT(kind);
}

static inline uint8_t *mg_host_address(const struct mg_channel *channel, uint64_t address)
{
	return channel->window + (address - channel->base);
}

/* main.c */
void mg_interrupt(void);
struct mg_verdict mg_ask_board(enum mg_moment moment);
void mg_slow_down(int64_t worked_ns, uint32_t speed);

/* headroom.c */
bool mg_has_overdrawn_host(struct mg_channel *channel, int64_t now_ns);

/* admin.c */
_Noreturn void mg_admin_run(void);

/* alias.c */
void mg_alias_change_locked(struct mg_stream *stream);
bool mg_alias_find(struct mg_sm_memory *memory, uint64_t address, struct mg_sm_alias *range);
void mg_aliases_free(struct mg_channel *channel);

/* channel.c */
int mg_channel_open(struct mg_channel *channel, uint64_t offset, uint64_t base, uint64_t size,
		    uint32_t salt);
void mg_channel_close(struct mg_channel *channel);
void mg_channel_pause(struct mg_channel *channel);
void mg_channel_resume(struct mg_channel *channel);
void mg_channel_leave_locked(struct mg_channel *channel);
void mg_channel_trap_locked(struct mg_channel *channel, const struct mg_trap *trap);
void mg_stream_trap_locked(struct mg_stream *stream, enum mg_trap_kind kind);
void mg_channel_print(struct mg_sm_memory *memory, const char *text, size_t size, bool is_error);

/* mmu.c */
int mg_mmu_map(struct mg_channel *channel, uint64_t address, uint64_t size, uint32_t target,
	       uint64_t offset, uint32_t flags);
int mg_mmu_unmap(struct mg_channel *channel, uint64_t address, uint64_t size);
void mg_access_begin(struct mg_access *access, struct mg_stream *stream, bool by_copy_engine);
void *mg_access_range(struct mg_access *access, uint64_t address, uint64_t size, bool write,
		      struct mg_trap *trap);
uint32_t mg_page_target(const struct mg_channel *channel, uint64_t address);
void *mg_host_range_locked(const struct mg_channel *channel, uint64_t address, uint64_t size);

/* ecc.c */
bool mg_ecc_check(struct mg_access *access, uint64_t address, uint64_t size, bool write,
		  struct mg_trap *trap);
bool mg_ecc_check_sram(struct mg_job *job, uint64_t *word);
void mg_ecc_map_bad_rows(struct mg_channel *channel, uint64_t address, uint64_t size,
			 uint64_t physical);
void mg_ecc_forget(struct mg_channel *channel, uint64_t address, uint64_t size);
void mg_ecc_pay_flips(void);

/* fetch.c */
void mg_fetch_locked(struct mg_channel *channel, bool without_doorbell);

/* stream.c */
bool mg_stream_queue_locked(struct mg_channel *channel, struct mg_job *job);
void mg_stream_finish_locked(struct mg_stream *stream);
void *mg_stream_reach_locked(struct mg_stream *stream, uint64_t address, uint64_t size, bool write);
void mg_streams_advance_locked(void);
void mg_streams_poll_locked(void);

/* launch.c */
void mg_launch_start_locked(struct mg_stream *stream);

/* sched.c */
void mg_launch_abandon_locked(struct mg_stream *stream);
void mg_sched_account_locked(struct mg_channel *channel);
void mg_kernel_free_blocks(struct mg_kernel *kernel);
void *mg_worker_run(void *unused);

/* dma.c */
void mg_copy_start_locked(struct mg_stream *stream);
void *mg_dma_run(void *unused);

/* loader.c */
void mg_load_start_locked(struct mg_stream *stream);
void mg_module_describe_locked(struct mg_stream *stream);
void mg_module_unload_locked(struct mg_stream *stream);
void mg_modules_free(struct mg_channel *channel);
void *mg_handle_get(const struct mg_handles *handles, uint32_t handle);

/* watch.c: the second and third, if they return false, have parked or trapped the stream. */
void mg_watch_start_locked(struct mg_stream *stream);
bool mg_watch_admits_locked(struct mg_stream *stream);
bool mg_watch_begin_locked(struct mg_stream *stream);
void mg_watch_end_locked(struct mg_stream *stream, bool is_done);
void mg_watch_copy(struct mg_access *access, uint64_t to, uint64_t from, uint64_t size);
void mg_watch_close(struct mg_channel *channel);
/* Returns false if the ring would then hold more than @limit. */
bool mg_watch_post_locked(struct mg_channel *channel, struct mg_report_ring *ring,
			  const struct mg_report *report, uint32_t limit);

/* trace.c: for a traced channel; the first is also for any MG_OP_WATCH. */
void mg_trace_fetch_locked(struct mg_channel *channel, const struct mg_job *job);
void mg_trace_start_locked(struct mg_stream *stream);
void mg_trace_piece_locked(struct mg_stream *stream, enum mg_trace_kind kind, int64_t start_ns,
			   int64_t end_ns, const uint64_t values[3]);
void mg_trace_completion_locked(struct mg_stream *stream);
void mg_trace_trap_locked(struct mg_channel *channel, const struct mg_trap *trap);

static inline bool mg_is_traced(const struct mg_channel *channel)
{
	return unlikely(channel->trace_ring);
}

/* spread.c: before a slice. @has_company says that there is work for another worker too. */
void mg_worker_spread(unsigned int worker, bool has_company);

/* idle.c */
void mg_engine_offer_locked(struct mg_engine *engine);
void mg_engine_idle_locked(struct mg_engine *engine, int64_t *last_work_ns);
void mg_publish_sleep_locked(void);

#endif
