/* SPDX-License-Identifier: MIT */
/*
 * The runtime's core. A process has one address space, and for each device that it has used a
 * context: a channel to that GPU, and the streams, events, modules and memory that came with it.
 *
 * Locks nest in this order: mg_graph_lock, mg_context.load_lock, mg_runtime.context_lock, that of a
 * keeper of memory, the lock of memory.c, mg_context.lock. Nobody waits for the device's work
 * under the last two.
 */
#ifndef MG_RUNTIME_CORE_H
#define MG_RUNTIME_CORE_H

#include <pthread.h>
#include <stdlib.h>

#include "mockgpu_graph.h"
#include "runtime/transport/transport.h"
#include "uapi/check.h"
#include "uapi/manage.h"
#include "uapi/module.h"
#include "uapi/queue.h"
#include "uapi/trace.h"
#include "uapi/scratch.h"
#include "util/list.h"
#include "util/occupancy.h"

#define MG_DEFAULT_LANE 0
#define MG_LOAD_LANE 1 /* a load must not queue behind a kernel that waits for its outcome */
#define MG_FIRST_USER_LANE 2
#define MG_HOST_PAGE 4096ul
#define MG_POOL_UNIT (32ul << 20) /* in which pools and graphs reserve memory */

enum mg_handle_kind {
	MG_HANDLE_STREAM,
	MG_HANDLE_EVENT,
	MG_HANDLE_MODULE,
	MG_HANDLE_KERNEL,
	MG_HANDLE_POOL,
	MG_HANDLE_GRAPH,
	MG_HANDLE_NODE,
	MG_HANDLE_EXEC,
	MG_HANDLE_USER_OBJECT,
	MG_HANDLE_ARRAY,
	MG_HANDLE_MIPMAP,
	MG_HANDLE_TEXTURE,
};

/* The start of everything that a user holds a pointer to. */
struct mg_handle {
	struct list_head node; /* in its context */
	enum mg_handle_kind kind;
	struct mg_context *context; /* NULL if it outlasts resets */
	void (*destroy)(struct mg_handle *handle); /* at a device reset */
};

/* The attributes that no launch carries. */
struct mg_hints {
	struct mg_access_window window;
	int sync_policy, cluster_policy, sync_domain;
	uint8_t domain_map[2];
};

#define MG_DEFAULT_HINTS ((struct mg_hints){ .sync_policy = -1, .domain_map = { 0, 1 } })

struct mg_node_set {
	struct mg_graph_node **nodes;
	size_t count, room;
};

struct mg_stream {
	struct mg_handle handle;
	unsigned int lane;
	unsigned int flags;
	uint64_t id;
	/* Under the lock of attribute.c. The priority may be read without it. */
	struct mg_hints hints;
	struct mg_launch_options options;
	/* Under mg_graph_lock. */
	struct mg_capture *capture;
	struct list_head capture_node;
	struct mg_node_set after;
};

/* A place in a lane's work. One with seqno 0 has always been reached. */
struct mg_point {
	struct mg_context *context;
	unsigned int lane;
	uint64_t seqno;
};

/* One of the channel's streams. Once all are taken, a program's further streams share them. */
struct mg_lane {
	uint64_t last; /* may be read without the lock */
	uint64_t last_blocking; /* that the default stream has to wait for; 0 once it has */
	uint64_t follows_default; /* the default stream's work that it has been made to wait for */
	unsigned int users;
};

/* Pinned memory of the runtime's own, which the device may use until @busy_until. */
struct mg_loan {
	struct list_head node;
	void *memory;
	struct mg_point busy_until;
};

struct mg_event {
	struct mg_handle handle;
	unsigned int flags;
	struct mg_shared_event *shared; /* if other processes may use it */
	bool is_recorded;
	/* Under the context's lock. */
	struct mg_point point;
	struct mg_loan *stamp;
	/* Of the capture in which it was last recorded, or 0. The nodes are under mg_graph_lock. */
	uint64_t capture_id;
	struct mg_node_set after;
};

/* Stands for whatever manages an allocation that is not of memory.c's making. */
struct mg_keeper {
	/* Frees it for use after that point. NULL if mg_free() is not the way. */
	enum mg_error (*release)(struct mg_keeper *keeper, const struct mg_point *after);
	unsigned int host_flags;
};

struct mg_lender {
	struct list_head spare;
	unsigned int count;
};

struct mg_context {
	int device;
	struct mg_gpu_info gpu;
	const struct mg_model *model;

	/* Set under mg_runtime.context_lock, before the context's bit in @active. */
	struct mg_dev *file;
	struct mg_channel_page
		*page; /* kept across a reset, since others may be reading its error */
	struct mg_doorbell *doorbell;
	uint32_t salt;
	struct mg_stream default_stream, load_stream;
	struct list_head handles; /* under the lock of handle.c */
	enum mg_peer_access peers[MG_MAX_GPUS]; /* by device; under mg_runtime.context_lock */
	uint32_t enabled_peers, lent_peers; /* likewise: by the user, and for a pool or IPC */
	uint32_t stack_size;
	enum mg_cache_preference cache;
	unsigned int resets;

	/** @lock: Guards the ring, and all down to the next lock. */
	pthread_mutex_t lock;
	uint64_t written, seqno;
	unsigned int nr_lanes; /* no higher one has been used */
	unsigned int next_lane;
	bool has_blocking_work;
	bool is_traced; /* set before its first command */
	struct mg_lane lanes[MG_MAX_STREAMS];
	struct mg_lender stagers, stamps;
	union {
		struct mg_cmd cmd;
		_Alignas(16) uint8_t bytes[MG_MAX_CMD_SIZE];
	} draft;

	/** @load_lock: One load at a time. Guards all down to the next lock. */
	pthread_mutex_t load_lock;
	struct mg_load_reply *reply;
	uint64_t *gates; /* a word for each lane, on which it waits for host work */
	struct mg_scratch *scratch; /* on the device */
	size_t heap_size;
	bool has_heap;

	/** @print_lock: Guards the reading ends of the print ring and of @reports. */
	pthread_mutex_t print_lock;
	uint64_t prints_lost;
	struct mg_report_ring *reports; /* if its kernels are variants; kept across a reset */
};

struct mg_runtime {
	enum mg_error sticky;
	bool is_capturing;
	uint32_t active; /* a bit for each device that has a context */

	/* Constant once it has started. */
	struct mg_dev *control;
	uint64_t vm_size;
	int nr_devices;
	struct mg_context *contexts;

	/** @context_lock: Guards the making and ending of contexts, and all below. */
	pthread_mutex_t context_lock;
	struct mg_dev *uvm;
	int aperture, lifeline;
	uint8_t *base;
	uint64_t token;
};

extern struct mg_runtime mg_runtime;

#define mg_for_each_active(context)                                                               \
	for (uint32_t context##_left = smp_load_acquire(&mg_runtime.active);                      \
	     context##_left && ((context) = &mg_runtime.contexts[__builtin_ctz(context##_left)]); \
	     context##_left &= context##_left - 1)

/* Evaluates to @error, and leaves its cause for mg_error_detail(). */
#define mg_refuse(error, ...) ((enum mg_error)mg_fail(&mg_detail, error, __VA_ARGS__))

/* start.c: every call of the API begins with one of these, or with mg_context_current(). */
enum mg_error mg_start(void);
/* Also fails with the sticky error. */
enum mg_error mg_enter(void);

/* error.c */
enum mg_error mg_raise(enum mg_error error);
enum mg_error mg_check_channels(void);
enum mg_error mg_ioctl(struct mg_dev *file, unsigned long command, void *argument);

/* context.c */
enum mg_error mg_context_current(struct mg_context **context);
enum mg_error mg_context_reach(struct mg_context *context, int device);
enum mg_error mg_context_of(int device, struct mg_context **context);
/* Lets kernels on @borrower use the memory of @owner, without enabling it as a peer. */
enum mg_error mg_context_lend(int owner, int borrower);
extern __thread int mg_current_device;
extern __thread bool mg_thread_is_bound; /* to that device, by using it */

/* device.c */
enum mg_error mg_check_device(int device);

/* handle.c */
bool mg_handle_add(struct mg_handle *handle, enum mg_handle_kind kind, struct mg_context *context,
		   void (*destroy)(struct mg_handle *handle));
/* These two begin a call. The second also takes the handle out, for one caller alone. */
enum mg_error mg_handle_check(const void *handle, enum mg_handle_kind kind);
enum mg_error mg_handle_take(void *handle, enum mg_handle_kind kind);
void mg_handle_remove(struct mg_handle *handle);
void mg_handles_destroy(struct mg_context *context);

/* queue.c: between begin and end the caller holds the context's lock, and fills in the draft. */
struct mg_cmd *mg_queue_begin(struct mg_stream *stream, enum mg_opcode opcode, size_t size);
enum mg_error mg_queue_end(struct mg_stream *stream, struct mg_point *done);
/* Where the stream will be when it has done all that it has been given, or must wait for. */
enum mg_error mg_queue_tail(struct mg_stream *stream, struct mg_point *tail);
enum mg_error mg_queue_wait(struct mg_stream *stream, const struct mg_point *point);
/* Between begin and end: the point that the command will follow. */
void mg_queue_place_locked(struct mg_stream *stream, struct mg_point *place);
void mg_queue_kick(struct mg_context *context);

/* wait.c */
bool mg_point_is_reached(const struct mg_point *point);
enum mg_error mg_point_query(const struct mg_point *point);
enum mg_error mg_point_wait(const struct mg_point *point);
enum mg_error mg_context_wait(struct mg_context *context);
enum mg_error mg_wait_for_all(void);
enum mg_error mg_check_node(void);
/* Ends a call that has synchronised, and passes on its @error. */
enum mg_error mg_synchronized(enum mg_error error);

/* print.c */
void mg_print_drain(struct mg_context *context);

/* report.c: the first readies a new channel for any variant that the environment names. */
enum mg_error mg_reports_start_locked(struct mg_context *context);
void mg_reports_drain(struct mg_context *context);
void mg_reports_add(const struct mg_report *report);
void mg_reports_trace(const struct mg_context *context, struct mg_trace_event event,
		      const char *text);

/* ledger.c: there is a ledger only under the checker. It opens under mg_runtime.context_lock. */
extern struct mg_ledger *mg_ledger;
enum mg_error mg_ledger_open_locked(void);
enum mg_error mg_ledger_add_locked(const struct mg_pointer_info *info, bool is_users, void *shadow);
/* The entry also loses its shadow. */
void mg_ledger_change_locked(const void *base, uint16_t more_flags);

static inline size_t mg_red_zone(void)
{
	return READ_ONCE(mg_ledger) ? MG_RED_ZONE : 0;
}

/* stream.c: begins a call, and replaces NULL with the current device's default stream. */
enum mg_error mg_stream_resolve(struct mg_stream **stream);
void mg_stream_init(struct mg_stream *stream, struct mg_context *context, unsigned int lane,
		    unsigned int flags);
/* A stream with a lane of its own, and no handle. */
void mg_stream_open(struct mg_stream *stream, struct mg_context *context, unsigned int flags);
void mg_stream_close(struct mg_stream *stream);

static inline int mg_clamp_priority(int priority)
{
	return max(MG_GREATEST_PRIORITY, min(priority, MG_LEAST_PRIORITY));
}

static inline bool mg_is_carveout(int percent)
{
	return percent >= -1 && percent <= 100;
}

/* attribute.c */
enum mg_error mg_attribute_get(struct mg_hints *hints, struct mg_launch_options *options,
			       enum mg_attribute attribute, void *value);
enum mg_error mg_attribute_set(struct mg_hints *hints, struct mg_launch_options *options,
			       enum mg_attribute attribute, const void *value);

/* Each kind of work: check it, or queue it on a stream that is resolved and not capturing. */
enum mg_error mg_launch_check(const struct mg_kernel_work *work);
enum mg_error mg_launch_run(struct mg_stream *stream, const struct mg_kernel_work *work);
enum mg_error mg_copy_check(const struct mg_box_copy *copy);
/* Even pageable memory is read and written in the stream's order. */
enum mg_error mg_copy_run_later(struct mg_stream *stream, const struct mg_box_copy *copy);
enum mg_error mg_fill_check(const struct mg_box_fill *fill);
enum mg_error mg_fill_run(struct mg_stream *stream, const struct mg_box_fill *fill);
enum mg_error mg_host_run(struct mg_stream *stream, const struct mg_host_work *work);
enum mg_error mg_event_run_record(struct mg_stream *stream, struct mg_event *event);
enum mg_error mg_event_run_wait(struct mg_stream *stream, struct mg_event *event);

/* capture.c: the first three say whether they have dealt with the call, and then set @error. */
bool mg_capture_take(struct mg_stream *stream, struct mg_work *work, enum mg_error *error);
bool mg_capture_take_record(struct mg_stream *stream, struct mg_event *event, enum mg_error *error);
bool mg_capture_take_wait(struct mg_stream *stream, struct mg_event *event, enum mg_error *error);
/* These fail, and spoil the captures in the way, for a call that no graph could hold. */
enum mg_error mg_capture_refuse(struct mg_stream *stream);
enum mg_error mg_capture_refuse_event(struct mg_event *event);
/* Of any capture on the context that is @waited_for; if that is NULL, as the modes say. */
enum mg_error mg_capture_refuse_unsafe(const struct mg_context *waited_for);
void mg_capture_drop_stream(struct mg_stream *stream);

static inline bool mg_captured(struct mg_stream *stream, struct mg_work *work, enum mg_error *error)
{
	return unlikely(READ_ONCE(mg_runtime.is_capturing)) && mg_capture_take(stream, work, error);
}

/* callback.c: each calls @run exactly once, with the error that ended the wait, if any. */
typedef void mg_call_fn(void *data, enum mg_error status);
void mg_call_after(const struct mg_point *point, mg_call_fn *run, void *data);
/* After all that any device has been given so far. */
void mg_call_after_all(mg_call_fn *run, void *data);
/* The stream's later work waits for it. */
enum mg_error mg_call_in_stream(struct mg_stream *stream, mg_call_fn *run, void *data);
void mg_calls_drain(void);
/* Calls a function of the user's that may not use the GPU. */
void mg_call_user(void (*function)(void *data), void *data);
extern __thread bool mg_in_callback;

/* What a reset of the device takes from each part. */
void mg_captures_forget(struct mg_context *context);
void mg_graph_memory_forget(struct mg_context *context);
void mg_imports_forget(struct mg_context *context);
void mg_pools_forget(struct mg_context *context);
void mg_registered_forget(struct mg_context *context);

/* pool.c: gives back what pools hold beyond their thresholds. */
void mg_pools_release(void);

/* register.c */
void mg_registered_announce(struct mg_context *context);
/* Where the device has that byte of registered memory; NULL if it has it nowhere. */
void *mg_registered_alias(const void *pointer);

/* remap.c */
struct mg_survey {
	bool is_writable;
	size_t shared_size;
};

enum mg_error mg_remap_survey(const void *start, size_t size, struct mg_survey *survey);
bool mg_remap(uint8_t *live, size_t size, uint8_t *like, bool is_writable);

/* shared_event.c */
enum mg_error mg_shared_event_create(struct mg_shared_event **shared);
void mg_shared_event_free(void *shared, enum mg_error status);
enum mg_error mg_shared_event_record(struct mg_shared_event *shared, struct mg_stream *stream);
enum mg_error mg_shared_event_queue_wait(struct mg_shared_event *shared, struct mg_stream *stream);
enum mg_error mg_shared_event_wait(struct mg_shared_event *shared, bool only_look);

/* pages.c: whole buffers from the driver. @context is NULL for host memory. */
enum mg_error mg_pages_start_locked(void);
enum mg_error mg_pages_get(struct mg_context *context, size_t size, void **memory);
enum mg_error mg_pages_import(struct mg_context *context, uint64_t id, void **memory, size_t *size);
void mg_pages_put(struct mg_context *context, void *memory, size_t size);
bool mg_pages_contain(const void *pointer);

/* memory.c: what the runtime allocates for itself, a user cannot free. */
enum mg_error mg_memory_alloc(struct mg_context *context, enum mg_memory_kind kind, size_t size,
			      void **memory);
void mg_memory_free(void *memory);
void mg_memory_free_when_due(void *memory, enum mg_error status);
void mg_memory_free_all(struct mg_context *context);
/* Makes a range known as an allocation, until mg_memory_free(). Its pages stay the keeper's. */
enum mg_error mg_memory_adopt(const struct mg_pointer_info *info, struct mg_keeper *keeper);
struct mg_keeper *mg_memory_keeper(const void *pointer);
/* Other processes may now write it, unseen by the checker. */
void mg_memory_share(const void *base);
/* @size zeroed bytes that last as long as the allocation; the same at every call. */
void *mg_memory_notes(const void *pointer, size_t size);
void mg_memory_find(const void *pointer, struct mg_pointer_info *info);

/* loan.c */
enum mg_error mg_loan_take(struct mg_context *context, struct mg_lender *lender, size_t size,
			   unsigned int most, struct mg_loan **loan);
void mg_loan_return(struct mg_context *context, struct mg_lender *lender, struct mg_loan *loan);
void mg_lender_forget(struct mg_lender *lender);

/* staging.c: nothing is checked, and only a download waits for the device to finish. */
enum mg_error mg_queue_copy(struct mg_stream *stream, void *to, const void *from, size_t size,
			    unsigned int flags, struct mg_point *done);
enum mg_error mg_upload(struct mg_stream *stream, void *to, const void *from, size_t size,
			unsigned int flags);
enum mg_error mg_download(struct mg_stream *stream, void *to, const void *from, size_t size,
			  unsigned int flags);

/* copy.c: for the runtime's own work; it does not wait either. */
enum mg_error mg_fill(struct mg_stream *stream, void *to, int byte, size_t size,
		      unsigned int flags);

/* scratch.c */
enum mg_error mg_scratch_prepare(struct mg_context *context, bool with_heap, __u64 *address);
enum mg_error mg_heap_set_size(struct mg_context *context, size_t size);

/* module.c */
/* A kernel's code for one shape of block. */
struct mg_compiled {
	struct mg_compiled *next;
	uint32_t block[3];
	uint32_t handle;
};

struct mg_module {
	struct mg_handle handle;
	uint32_t number; /* the firmware's */
	struct mg_module_desc *desc;
	void *segment;
	bool shares_segment;
	struct mg_kernel *kernels;
};

struct mg_kernel {
	struct mg_handle handle;
	struct mg_module *module; /* NULL until it has been asked for */
	const struct mg_kernel_desc *desc;
	uint32_t max_dynamic_shared;
	bool allows_large_clusters;
	enum mg_cache_preference cache;
	uint8_t carveout; /* 1 more than the percentage */
	struct mg_compiled *compiled; /* only ever added to */
};

enum mg_error mg_kernel_compile(struct mg_kernel *kernel, const uint32_t block[3],
				uint32_t *handle);

/* kernel.c */
uint32_t mg_kernel_max_threads(const struct mg_kernel *kernel);
bool mg_kernel_fits_shared(const struct mg_kernel *kernel, size_t dynamic_shared);

#endif
