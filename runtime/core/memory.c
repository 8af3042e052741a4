// SPDX-License-Identifier: MIT
/* Allocations: which there are, who may free each, and what the checker is told of them. */
#include <search.h>

#include "slab.h"

#define QUARANTINE_SIZE (256ul << 20)

struct allocation {
	struct list_head node;
	struct mg_pointer_info info;
	struct mg_slab *slab; /* NULL if it has a keeper */
	struct mg_keeper *keeper;
	struct mg_slab *shadow_slab;
	void *shadow;
	void *notes;
	unsigned int host_flags;
	bool is_users;
};

static struct {
	pthread_mutex_t lock;
	void *tree;
	struct list_head all;
	bool has_foreign; /* there has been one outside the address space */
	/* Under the checker, freed memory is not used again at once. The oldest is first. */
	struct list_head quarantine;
	size_t quarantined;
} heap = { .lock = PTHREAD_MUTEX_INITIALIZER,
	   .all = LIST_HEAD_INIT(heap.all),
	   .quarantine = LIST_HEAD_INIT(heap.quarantine) };

/* Ranges that overlap are equal, so a range of one byte finds the allocation that holds it. */
static int compare(const void *a, const void *b)
{
	const struct mg_pointer_info *one = a, *other = b;

	return ((uintptr_t)one->base >= (uintptr_t)other->base + other->size) -
	       ((uintptr_t)one->base + one->size <= (uintptr_t)other->base);
}

static struct allocation *find_locked(const void *pointer)
{
	const struct mg_pointer_info key = { .base = (void *)pointer, .size = 1 };
	void **found = tfind(&key, &heap.tree, compare);

	return found ? container_of(*found, struct allocation, info) : NULL;
}

static void empty_quarantine_locked(size_t keep)
{
	struct allocation *oldest, *next;

	list_for_each_entry_safe(oldest, next, &heap.quarantine, node) {
		if (heap.quarantined <= keep)
			break;
		heap.quarantined -= oldest->slab->piece_size;
		mg_slab_put_locked(oldest->slab, oldest->info.base);
		list_del(&oldest->node);
		free(oldest);
	}
}

static void free_locked(struct allocation *allocation)
{
	struct mg_slab *slab = allocation->slab;

	tdelete(&allocation->info, &heap.tree, compare);
	list_del(&allocation->node);
	free(allocation->notes);
	if (mg_ledger)
		mg_ledger_change_locked(allocation->info.base, MG_ENTRY_FREED);
	if (allocation->shadow)
		mg_slab_put_locked(allocation->shadow_slab, allocation->shadow);
	if (mg_ledger && slab && allocation->is_users && slab->piece_size <= QUARANTINE_SIZE) {
		list_add_tail(&allocation->node, &heap.quarantine);
		heap.quarantined += slab->piece_size;
		empty_quarantine_locked(QUARANTINE_SIZE);
		return;
	}
	if (slab)
		mg_slab_put_locked(slab, allocation->info.base);
	free(allocation);
}

/* The host's writes are not seen, so only device memory has a shadow. */
static enum mg_error enter_in_ledger_locked(struct allocation *allocation, bool is_users)
{
	size_t size = ALIGN(allocation->info.size, 64ul) / 8;

	if (likely(!READ_ONCE(mg_ledger)))
		return MG_SUCCESS;
	if (is_users && allocation->info.kind == MG_MEMORY_DEVICE) {
		if (mg_slab_find_locked(NULL, mg_piece_size_for(size), &allocation->shadow_slab))
			return mg_refuse(MG_ERROR_OUT_OF_MEMORY,
					 "the checker has no room for a shadow");
		allocation->shadow = mg_slab_take_locked(allocation->shadow_slab);
		/* A buffer of its own is new, and so zero. */
		if (allocation->shadow_slab->piece_size < MG_SLAB_SIZE)
			memset(allocation->shadow, 0, size);
	}
	return mg_ledger_add_locked(&allocation->info, is_users, allocation->shadow);
}

static enum mg_error alloc_locked(struct mg_context *context, enum mg_memory_kind kind, size_t size,
				  bool is_users, void **memory)
{
	struct allocation *allocation = calloc(1, sizeof(*allocation));
	enum mg_error error = MG_ERROR_OUT_OF_MEMORY;

	if (allocation && size <= mg_runtime.vm_size)
		error = mg_slab_find_locked(kind == MG_MEMORY_DEVICE ? context : NULL,
					    mg_piece_size_for(size + mg_red_zone()),
					    &allocation->slab);
	if (error) {
		free(allocation);
		return error;
	}
	allocation->info = (struct mg_pointer_info){ kind, context->device,
						     mg_slab_take_locked(allocation->slab), size };
	allocation->is_users = is_users;
	list_add(&allocation->node, &heap.all);
	if (!tsearch(&allocation->info, &heap.tree, compare) ||
	    enter_in_ledger_locked(allocation, is_users)) {
		free_locked(allocation);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	*memory = allocation->info.base;
	return MG_SUCCESS;
}

enum mg_error mg_memory_alloc(struct mg_context *context, enum mg_memory_kind kind, size_t size,
			      void **memory)
{
	enum mg_error error;

	pthread_mutex_lock(&heap.lock);
	error = alloc_locked(context, kind, size, false, memory);
	pthread_mutex_unlock(&heap.lock);
	return error;
}

enum mg_error mg_memory_adopt(const struct mg_pointer_info *info, struct mg_keeper *keeper)
{
	struct allocation *allocation = malloc(sizeof(*allocation));
	enum mg_error error;
	void **entry;

	if (!allocation)
		return MG_ERROR_OUT_OF_MEMORY;
	*allocation = (struct allocation){ .info = *info,
					   .keeper = keeper,
					   .host_flags = keeper ? keeper->host_flags : 0 };
	if (!mg_pages_contain(info->base))
		WRITE_ONCE(heap.has_foreign, true);
	pthread_mutex_lock(&heap.lock);
	entry = tsearch(&allocation->info, &heap.tree, compare);
	if (entry && *entry == &allocation->info) {
		list_add(&allocation->node, &heap.all);
		error = enter_in_ledger_locked(allocation, keeper && keeper->release);
		if (error)
			free_locked(allocation);
	} else {
		error = entry ? MG_ERROR_INVALID_VALUE : MG_ERROR_OUT_OF_MEMORY;
		free(allocation);
	}
	pthread_mutex_unlock(&heap.lock);
	return error;
}

void mg_memory_share(const void *base)
{
	pthread_mutex_lock(&heap.lock);
	if (mg_ledger)
		mg_ledger_change_locked(base, 0);
	pthread_mutex_unlock(&heap.lock);
}

void *mg_memory_notes(const void *pointer, size_t size)
{
	struct allocation *allocation;
	void *notes = NULL;

	pthread_mutex_lock(&heap.lock);
	allocation = find_locked(pointer);
	if (allocation)
		notes = allocation->notes = allocation->notes ?: calloc(1, size);
	pthread_mutex_unlock(&heap.lock);
	return notes;
}

void mg_memory_free(void *memory)
{
	struct allocation *allocation;

	pthread_mutex_lock(&heap.lock);
	allocation = find_locked(memory);
	if (allocation)
		free_locked(allocation);
	pthread_mutex_unlock(&heap.lock);
}

void mg_memory_free_all(struct mg_context *context)
{
	struct allocation *allocation, *next;

	pthread_mutex_lock(&heap.lock);
	list_for_each_entry_safe(allocation, next, &heap.all, node)
		if (allocation->info.device == context->device &&
		    (allocation->slab || allocation->info.kind == MG_MEMORY_DEVICE))
			free_locked(allocation);
	empty_quarantine_locked(0);
	pthread_mutex_unlock(&heap.lock);
}

/* A copy of the allocation that holds that byte. */
static struct allocation describe(const void *pointer)
{
	struct allocation found = { .info = { .kind = MG_MEMORY_PAGEABLE, .device = -1 } };
	const struct allocation *allocation;

	if (!mg_pages_contain(pointer) && !READ_ONCE(heap.has_foreign))
		return found;
	pthread_mutex_lock(&heap.lock);
	allocation = find_locked(pointer);
	if (allocation)
		found = *allocation;
	pthread_mutex_unlock(&heap.lock);
	return found;
}

void mg_memory_find(const void *pointer, struct mg_pointer_info *info)
{
	*info = describe(pointer).info;
}

struct mg_keeper *mg_memory_keeper(const void *pointer)
{
	return describe(pointer).keeper;
}

enum mg_error mg_pointer_get_info(const void *pointer, struct mg_pointer_info *info)
{
	enum mg_error error = info ? mg_start() : MG_ERROR_INVALID_VALUE;

	if (!error)
		mg_memory_find(pointer, info);
	return error;
}

enum mg_error mg_host_get_flags(const void *pointer, unsigned int *flags)
{
	enum mg_error error = flags ? mg_enter() : MG_ERROR_INVALID_VALUE;
	struct allocation found = describe(pointer);

	if (error || found.info.kind != MG_MEMORY_PINNED)
		return error ?: mg_refuse(MG_ERROR_INVALID_VALUE, "%p is not pinned", pointer);
	*flags = found.host_flags | MG_HOST_MAPPED;
	return MG_SUCCESS;
}

static enum mg_error user_alloc(void **pointer, size_t size, enum mg_memory_kind kind,
				unsigned int host_flags)
{
	struct mg_context *context;
	enum mg_error error;

	if (!pointer)
		return MG_ERROR_INVALID_VALUE;
	*pointer = NULL;
	error = mg_context_current(&context) ?: mg_capture_refuse_unsafe(NULL);
	if (error || !size)
		return error;
	pthread_mutex_lock(&heap.lock);
	error = alloc_locked(context, kind, size, true, pointer);
	if (!error)
		list_first_entry(&heap.all, struct allocation, node)->host_flags = host_flags;
	pthread_mutex_unlock(&heap.lock);
	return error;
}

enum mg_error mg_malloc(void **pointer, size_t size)
{
	return user_alloc(pointer, size, MG_MEMORY_DEVICE, 0);
}

enum mg_error mg_malloc_managed(void **pointer, size_t size)
{
	return user_alloc(pointer, size, MG_MEMORY_MANAGED, 0);
}

enum mg_error mg_host_alloc(void **pointer, size_t size, unsigned int flags)
{
	if (flags & ~(MG_HOST_PORTABLE | MG_HOST_MAPPED | MG_HOST_WRITE_COMBINED))
		return MG_ERROR_INVALID_VALUE;
	return user_alloc(pointer, size, MG_MEMORY_PINNED, flags);
}

enum mg_error mg_malloc_host(void **pointer, size_t size)
{
	return mg_host_alloc(pointer, size, 0);
}

static enum mg_error check_free(const void *pointer, bool is_pinned, struct allocation *found)
{
	*found = describe(pointer);
	if (found->info.base == pointer &&
	    (found->keeper ?
		     found->keeper->release && !is_pinned :
		     found->is_users && is_pinned == (found->info.kind == MG_MEMORY_PINNED)))
		return MG_SUCCESS;
	return mg_refuse(MG_ERROR_INVALID_VALUE, "%p is not the start of such an allocation",
			 pointer);
}

static enum mg_error user_free(void *pointer, bool is_pinned)
{
	struct mg_context *context;
	struct allocation found;
	enum mg_error error = pointer ? mg_enter() : mg_context_current(&context);

	error = error ?: mg_capture_refuse_unsafe(NULL);
	if (error || !pointer)
		return error;
	error = check_free(pointer, is_pinned, &found);
	mg_for_each_active(context)
		if (found.info.kind != MG_MEMORY_DEVICE || context->device == found.info.device ||
		    READ_ONCE(context->peers[found.info.device]))
			error = error ?: mg_context_wait(context);
	if (error)
		return error;
	if (found.keeper)
		return found.keeper->release(found.keeper, &(struct mg_point){ 0 });
	mg_memory_free(pointer);
	return MG_SUCCESS;
}

void mg_memory_free_when_due(void *pointer, enum mg_error status)
{
	mg_memory_free(pointer);
}

enum mg_error mg_free_async(void *pointer, struct mg_stream *stream)
{
	struct mg_work work = { .kind = MG_WORK_FREE, .to_free = pointer };
	enum mg_error error = mg_stream_resolve(&stream);
	struct allocation found, *allocation;
	struct mg_point tail;

	if (error || !pointer || mg_captured(stream, &work, &error))
		return error;
	error = check_free(pointer, false, &found) ?: mg_queue_tail(stream, &tail);
	/* The ledger must not call it freed before the stream has done with it. */
	if (!error && READ_ONCE(mg_ledger))
		error = mg_point_wait(&tail);
	if (error || found.keeper)
		return error ?: found.keeper->release(found.keeper, &tail);
	if (READ_ONCE(mg_ledger)) {
		mg_memory_free(pointer);
		return MG_SUCCESS;
	}
	pthread_mutex_lock(&heap.lock);
	allocation = find_locked(pointer);
	if (allocation)
		allocation->is_users = false;
	pthread_mutex_unlock(&heap.lock);
	mg_call_after(&tail, mg_memory_free_when_due, pointer);
	return MG_SUCCESS;
}

enum mg_error mg_free(void *pointer)
{
	return user_free(pointer, false);
}

enum mg_error mg_free_host(void *pointer)
{
	return user_free(pointer, true);
}
