// SPDX-License-Identifier: MIT
/*
 * The memory of allocation nodes. Its address never changes, so it is set aside when the node is
 * added, and kept while a node names it or it is live: from a launch until it is freed.
 */
#include "graph.h"

struct mg_graph_alloc {
	struct mg_keeper keeper;
	struct list_head node;
	struct mg_context *context; /* NULL once a reset has taken the memory */
	void *address;
	size_t size;
	unsigned int references;
	bool is_live;
};

static struct {
	pthread_mutex_t lock;
	struct list_head all;
	/* Graphs that do not run together share memory, so the most that was live is reserved. */
	struct usage {
		uint64_t live, reserved, used_high, reserved_high;
	} on[MG_MAX_GPUS];
} memory = { .lock = PTHREAD_MUTEX_INITIALIZER, .all = LIST_HEAD_INIT(memory.all) };

static void put_locked(struct mg_graph_alloc *alloc)
{
	if (--alloc->references)
		return;
	if (alloc->context) {
		mg_memory_free(alloc->address);
		mg_pages_put(alloc->context, alloc->address, alloc->size);
	}
	list_del(&alloc->node);
	free(alloc);
}

void mg_graph_alloc_put(struct mg_graph_alloc *alloc)
{
	pthread_mutex_lock(&memory.lock);
	put_locked(alloc);
	pthread_mutex_unlock(&memory.lock);
}

struct mg_graph_alloc *mg_graph_alloc_get(struct mg_graph_alloc *alloc)
{
	pthread_mutex_lock(&memory.lock);
	alloc->references++;
	pthread_mutex_unlock(&memory.lock);
	return alloc;
}

bool mg_graph_alloc_is_live(struct mg_graph_alloc *alloc)
{
	return READ_ONCE(alloc->is_live);
}

static enum mg_error set_live_locked(struct mg_graph_alloc *alloc, bool live)
{
	struct usage *usage;

	if (!alloc->context || alloc->is_live == live)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "%p is not allocated", alloc->address);
	usage = &memory.on[alloc->context->device];
	WRITE_ONCE(alloc->is_live, live);
	usage->live += live ? alloc->size : -alloc->size;
	usage->reserved = max(usage->reserved, ALIGN(usage->live, MG_POOL_UNIT));
	usage->used_high = max(usage->used_high, usage->reserved);
	usage->reserved_high = max(usage->reserved_high, usage->reserved);
	alloc->references += live ? 1 : -1;
	return MG_SUCCESS;
}

/* The caller has a reference of its own. */
enum mg_error mg_graph_alloc_set_live(struct mg_graph_alloc *alloc, bool live)
{
	enum mg_error error;

	pthread_mutex_lock(&memory.lock);
	error = set_live_locked(alloc, live);
	pthread_mutex_unlock(&memory.lock);
	return error;
}

static void put_later(void *alloc, enum mg_error status)
{
	mg_graph_alloc_put(alloc);
}

static enum mg_error release(struct mg_keeper *keeper, const struct mg_point *after)
{
	struct mg_graph_alloc *alloc =
		mg_graph_alloc_get(container_of(keeper, struct mg_graph_alloc, keeper));
	enum mg_error error = mg_graph_alloc_set_live(alloc, false);

	mg_call_after(after, put_later, alloc);
	return error;
}

struct mg_graph_alloc *mg_graph_alloc_find(const void *address)
{
	struct mg_keeper *keeper = mg_memory_keeper(address);
	struct mg_graph_alloc *alloc;

	if (!keeper || keeper->release != release)
		return NULL;
	alloc = container_of(keeper, struct mg_graph_alloc, keeper);
	return alloc->address == address ? mg_graph_alloc_get(alloc) : NULL;
}

static enum mg_error set_aside(struct mg_graph_alloc *alloc, const struct mg_alloc_work *work)
{
	enum mg_error error =
		work->size ? mg_context_of(work->device, &alloc->context) : MG_ERROR_INVALID_VALUE;

	for (uint32_t peers = work->peers; !error && peers; peers &= peers - 1)
		error = mg_context_lend(work->device, __builtin_ctz(peers));
	error = error ?: mg_pages_get(alloc->context, work->size, &alloc->address);
	if (error)
		return error;
	error = mg_memory_adopt(&(struct mg_pointer_info){ MG_MEMORY_DEVICE, work->device,
							   alloc->address, work->size },
				&alloc->keeper);
	if (error)
		mg_pages_put(alloc->context, alloc->address, work->size);
	return error;
}

enum mg_error mg_graph_alloc_make(struct mg_graph_alloc **result, struct mg_alloc_work *work)
{
	struct mg_graph_alloc *alloc = calloc(1, sizeof(*alloc));
	enum mg_error error;

	if (!alloc)
		return MG_ERROR_OUT_OF_MEMORY;
	alloc->keeper.release = release;
	alloc->size = work->size;
	alloc->references = 1;
	error = set_aside(alloc, work);
	if (error) {
		free(alloc);
		return error;
	}
	pthread_mutex_lock(&memory.lock);
	list_add(&alloc->node, &memory.all);
	pthread_mutex_unlock(&memory.lock);
	work->address = alloc->address;
	*result = alloc;
	return MG_SUCCESS;
}

void mg_graph_memory_forget(struct mg_context *context)
{
	struct mg_graph_alloc *alloc, *next;

	pthread_mutex_lock(&memory.lock);
	list_for_each_entry_safe(alloc, next, &memory.all, node) {
		if (alloc->context != context)
			continue;
		mg_memory_free(alloc->address);
		alloc->context = NULL;
		if (__atomic_exchange_n(&alloc->is_live, false, __ATOMIC_RELAXED))
			put_locked(alloc);
	}
	memory.on[context->device] = (struct usage){ 0 };
	pthread_mutex_unlock(&memory.lock);
}

static uint64_t *find_figure(int device, enum mg_graph_memory figure)
{
	struct usage *usage = &memory.on[device];

	if (figure == MG_GRAPH_MEMORY_USED_HIGH)
		return &usage->used_high;
	return figure == MG_GRAPH_MEMORY_RESERVED_HIGH ? &usage->reserved_high : &usage->reserved;
}

enum mg_error mg_graph_memory_get(int device, enum mg_graph_memory figure, uint64_t *value)
{
	enum mg_error error = value && figure <= MG_GRAPH_MEMORY_RESERVED_HIGH ?
				      mg_check_device(device) :
				      MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	pthread_mutex_lock(&memory.lock);
	*value = *find_figure(device, figure);
	pthread_mutex_unlock(&memory.lock);
	return MG_SUCCESS;
}

enum mg_error mg_graph_memory_set(int device, enum mg_graph_memory figure, uint64_t value)
{
	bool is_mark =
		figure == MG_GRAPH_MEMORY_USED_HIGH || figure == MG_GRAPH_MEMORY_RESERVED_HIGH;
	enum mg_error error = is_mark && !value ? mg_check_device(device) : MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	pthread_mutex_lock(&memory.lock);
	*find_figure(device, figure) = memory.on[device].reserved;
	pthread_mutex_unlock(&memory.lock);
	return MG_SUCCESS;
}

enum mg_error mg_graph_memory_trim(int device)
{
	enum mg_error error = mg_check_device(device);

	if (error)
		return error;
	pthread_mutex_lock(&memory.lock);
	memory.on[device].reserved = ALIGN(memory.on[device].live, MG_POOL_UNIT);
	pthread_mutex_unlock(&memory.lock);
	return MG_SUCCESS;
}
