// SPDX-License-Identifier: MIT
/*
 * Host work in a stream's order. A lane that has some gets a thread, which waits for each call's
 * place in turn. To hold the stream meanwhile, the device waits on a word that the thread then sets.
 */
#include <signal.h>

#include "runtime.h"

#define LINGER_SECONDS 1

struct call {
	struct list_head node;
	struct mg_point after;
	mg_call_fn *run;
	void *data;
	uint64_t *gate; /* may be NULL */
	uint64_t word;
};

struct caller {
	struct list_head calls;
	pthread_cond_t arrived;
	bool has_thread;
};

static struct {
	/** @lock: Guards all below. Nests inside a context's lock. */
	pthread_mutex_t lock;
	pthread_cond_t drained;
	unsigned int pending;
	struct caller *of[MG_MAX_GPUS][MG_MAX_STREAMS];
} callers = { .lock = PTHREAD_MUTEX_INITIALIZER, .drained = PTHREAD_COND_INITIALIZER };

__thread bool mg_in_callback;

void mg_call_user(void (*function)(void *data), void *data)
{
	bool was_in_callback = mg_in_callback;

	mg_in_callback = true;
	function(data);
	mg_in_callback = was_in_callback;
}

static void make_call(struct call *call)
{
	call->run(call->data, mg_point_wait(&call->after));
	if (call->gate) {
		/* Pairs with the firmware's load, before it starts what follows. */
		smp_store_release(call->gate, call->word);
		mg_queue_kick(call->after.context);
	}
	free(call);
}

static struct call *next_call_locked(struct caller *caller)
{
	struct timespec deadline;

	clock_gettime(CLOCK_REALTIME, &deadline);
	deadline.tv_sec += LINGER_SECONDS;
	while (list_empty(&caller->calls) &&
	       !pthread_cond_timedwait(&caller->arrived, &callers.lock, &deadline))
		;
	/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a call leaves the list before it is freed */
	return list_first_entry_or_null(&caller->calls, struct call, node);
}

static void *serve(void *argument)
{
	struct caller *caller = argument;
	struct call *call;

	mg_in_callback = true;
	pthread_mutex_lock(&callers.lock);
	while ((call = next_call_locked(caller))) {
		list_del(&call->node);
		pthread_mutex_unlock(&callers.lock);
		make_call(call);
		pthread_mutex_lock(&callers.lock);
		if (!--callers.pending)
			pthread_cond_broadcast(&callers.drained);
	}
	caller->has_thread = false;
	pthread_mutex_unlock(&callers.lock);
	return NULL;
}

/* The program's signals are not for our threads. */
static bool start_thread(struct caller *caller)
{
	sigset_t all, old;
	pthread_t thread;
	bool started;

	sigfillset(&all);
	sigdelset(&all, SIGSEGV);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	started = !pthread_create(&thread, NULL, serve, caller);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (started)
		pthread_detach(thread);
	return started;
}

static struct caller *find_caller_locked(const struct mg_point *point)
{
	struct caller **place = &callers.of[point->context->device][point->lane], *caller = *place;

	if (!caller) {
		caller = *place = calloc(1, sizeof(*caller));
		if (!caller)
			return NULL;
		INIT_LIST_HEAD(&caller->calls);
		pthread_cond_init(&caller->arrived, NULL);
	}
	caller->has_thread = caller->has_thread || start_thread(caller);
	return caller->has_thread ? caller : NULL;
}

static bool post(struct call wanted)
{
	struct call *call = malloc(sizeof(*call));
	struct caller *caller;

	pthread_mutex_lock(&callers.lock);
	caller = call ? find_caller_locked(&wanted.after) : NULL;
	if (caller) {
		*call = wanted;
		list_add_tail(&call->node, &caller->calls);
		callers.pending++;
		pthread_cond_signal(&caller->arrived);
	}
	pthread_mutex_unlock(&callers.lock);
	if (!caller)
		free(call);
	return caller;
}

void mg_call_after(const struct mg_point *point, mg_call_fn *run, void *data)
{
	if (mg_point_is_reached(point) ||
	    !post((struct call){ .after = *point, .run = run, .data = data }))
		run(data, mg_point_wait(point));
}

struct countdown {
	unsigned int left;
	mg_call_fn *run;
	void *data;
};

static void count_down(void *data, enum mg_error status)
{
	struct countdown *countdown = data;

	if (__atomic_sub_fetch(&countdown->left, 1, __ATOMIC_ACQ_REL))
		return;
	countdown->run(countdown->data, mg_sticky_error());
	free(countdown);
}

void mg_call_after_all(mg_call_fn *run, void *data)
{
	struct countdown *countdown = malloc(sizeof(*countdown));
	struct mg_context *context;

	if (!countdown) {
		run(data, mg_wait_for_all());
		return;
	}
	*countdown = (struct countdown){ 1, run, data };
	/* NOLINTBEGIN(clang-analyzer-unix.Malloc): our own count keeps it until the end */
	mg_for_each_active(context) {
		for (unsigned int lane = 0; lane < READ_ONCE(context->nr_lanes); lane++) {
			struct mg_point tail = { context, lane,
						 READ_ONCE(context->lanes[lane].last) };

			__atomic_add_fetch(&countdown->left, 1, __ATOMIC_RELAXED);
			mg_call_after(&tail, count_down, countdown);
		}
	}
	count_down(countdown, MG_SUCCESS);
	/* NOLINTEND(clang-analyzer-unix.Malloc) */
}

static enum mg_error make_gates(struct mg_context *context)
{
	const size_t size = MG_MAX_STREAMS * sizeof(*context->gates);
	enum mg_error error = MG_SUCCESS;
	void *gates;

	if (likely(smp_load_acquire(&context->gates)))
		return MG_SUCCESS;
	pthread_mutex_lock(&context->load_lock);
	if (!context->gates)
		error = mg_memory_alloc(context, MG_MEMORY_PINNED, size, &gates);
	if (!context->gates && !error)
		smp_store_release(&context->gates, memset(gates, 0, size));
	pthread_mutex_unlock(&context->load_lock);
	return error;
}

enum mg_error mg_call_in_stream(struct mg_stream *stream, mg_call_fn *run, void *data)
{
	struct mg_context *context = stream->handle.context;
	struct call call = { .run = run, .data = data };
	enum mg_error error = make_gates(context);
	struct mg_cmd *cmd;

	if (error)
		goto err_run;
	cmd = mg_queue_begin(stream, MG_OP_WAIT, MG_CMD_SIZE(wait));
	/* If this fails, so does the end. */
	mg_queue_place_locked(stream, &call.after);
	call.gate = &context->gates[stream->lane];
	call.word = mg_fence_word(context->seqno + 1, 0);
	cmd->wait.fence = (uintptr_t)call.gate;
	/* Under the context's lock, so that a lane's calls are in the order of their gates. */
	if (post(call)) {
		cmd->wait.seqno = mg_fence_seqno(call.word);
		return mg_queue_end(stream, NULL);
	}
	error = mg_queue_end(stream, NULL) ?: MG_ERROR_OUT_OF_MEMORY;
err_run:
	run(data, error);
	return error;
}

/* Only when the device has nothing left to do, or has failed: each call is then due. */
void mg_calls_drain(void)
{
	if (mg_in_callback)
		return;
	pthread_mutex_lock(&callers.lock);
	while (callers.pending)
		pthread_cond_wait(&callers.drained, &callers.lock);
	pthread_mutex_unlock(&callers.lock);
}

struct user_call {
	void (*function)(void *data);
	void (*callback)(struct mg_stream *stream, enum mg_error status, void *data);
	struct mg_stream *stream;
	void *data;
};

static void call_user(void *data, enum mg_error status)
{
	struct user_call *call = data;

	if (call->callback)
		call->callback(call->stream, status, call->data);
	else if (!status)
		call->function(call->data);
	free(call);
}

static enum mg_error queue_user_call(struct mg_stream *stream, struct user_call wanted)
{
	struct user_call *call = malloc(sizeof(*call));

	if (!call)
		return MG_ERROR_OUT_OF_MEMORY;
	*call = wanted;
	return mg_call_in_stream(stream, call_user, call);
}

enum mg_error mg_host_run(struct mg_stream *stream, const struct mg_host_work *work)
{
	return queue_user_call(
		stream, (struct user_call){ .function = work->function, .data = work->data });
}

enum mg_error mg_launch_host(struct mg_stream *stream, void (*function)(void *data), void *data)
{
	struct mg_work work = { .kind = MG_WORK_HOST, .host = { function, data } };
	enum mg_error error = function ? mg_stream_resolve(&stream) : MG_ERROR_INVALID_VALUE;

	if (error || mg_captured(stream, &work, &error))
		return error;
	return mg_host_run(stream, &work.host);
}

enum mg_error mg_stream_add_callback(struct mg_stream *stream,
				     void (*callback)(struct mg_stream *stream,
						      enum mg_error status, void *data),
				     void *data)
{
	struct user_call call = { .callback = callback, .stream = stream, .data = data };
	enum mg_error error = callback ? mg_stream_resolve(&stream) : MG_ERROR_INVALID_VALUE;

	error = error ?: mg_capture_refuse(stream);
	return error ?: queue_user_call(stream, call);
}
