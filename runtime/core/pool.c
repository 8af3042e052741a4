// SPDX-License-Identifier: MIT
/*
 * Memory pools. A pool takes large chunks from the driver and cuts them into blocks. A freed block
 * notes the point after which nothing uses it: its own stream may have it again at once, and
 * others when that point is reached or they are made to wait for it.
 */
#include "runtime.h"

#define BLOCK_ALIGN 512ul
#define HOST_SLOT MG_MAX_GPUS

struct block {
	struct mg_keeper keeper;
	struct mg_pool *pool;
	struct list_head neighbours; /* a ring of its chunk's blocks, by address */
	struct list_head node; /* among the pool's free or used blocks */
	uint8_t *base;
	size_t size, asked; /* @asked is 0 while it is free */
	struct mg_point freed;
};

struct mg_pool {
	struct mg_handle handle;
	struct list_head node;
	int device;
	size_t max_size;
	uint32_t peers;
	bool is_default, is_destroyed;
	struct list_head free, used;
	uint64_t figures[MG_POOL_USED_HIGH + 1];
};

static struct {
	/** @lock: Guards every pool. Nests inside mg_runtime.context_lock. */
	pthread_mutex_t lock;
	struct list_head all;
	struct mg_pool *defaults[HOST_SLOT + 1], *current[HOST_SLOT + 1];
	bool has_surplus; /* may be read without the lock */
} pools = { .lock = PTHREAD_MUTEX_INITIALIZER, .all = LIST_HEAD_INIT(pools.all) };

static int slot_of(int device)
{
	return device == MG_ON_HOST ? HOST_SLOT : device;
}

static struct mg_context *owner_of(const struct mg_pool *pool)
{
	return pool->device == MG_ON_HOST ? NULL : &mg_runtime.contexts[pool->device];
}

/* The figure after @figure is its high mark. */
static void count(struct mg_pool *pool, enum mg_pool_attribute figure, int64_t change)
{
	pool->figures[figure] += change;
	pool->figures[figure + 1] = max(pool->figures[figure + 1], pool->figures[figure]);
}

static void delete_block(struct block *block)
{
	list_del(&block->neighbours);
	list_del(&block->node);
	free(block);
}

static bool same_lane(const struct mg_point *one, const struct mg_point *other)
{
	return one->context == other->context && one->lane == other->lane;
}

/* Takes in the free blocks that follow, as long as one point can speak for all. */
static void grow_locked(struct block *block)
{
	for (;;) {
		struct block *next = list_entry(block->neighbours.next, struct block, neighbours);

		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): a deleted block has left the ring */
		if (next->asked || next->base != block->base + block->size)
			return;
		if (mg_point_is_reached(&block->freed) || (same_lane(&block->freed, &next->freed) &&
							   next->freed.seqno > block->freed.seqno))
			block->freed = next->freed;
		else if (!same_lane(&block->freed, &next->freed) &&
			 !mg_point_is_reached(&next->freed))
			return;
		block->size += next->size;
		delete_block(next);
	}
}

static void trim_locked(struct mg_pool *pool, size_t keep)
{
	struct block *block, *next;

	list_for_each_entry(block, &pool->free, node)
		grow_locked(block);
	list_for_each_entry_safe(block, next, &pool->free, node) {
		if (!list_empty(&block->neighbours) || !mg_point_is_reached(&block->freed) ||
		    pool->figures[MG_POOL_RESERVED] - block->size < keep)
			continue;
		mg_pages_put(owner_of(pool), block->base, block->size);
		count(pool, MG_POOL_RESERVED, -block->size);
		delete_block(block);
	}
}

void mg_pools_release(void)
{
	struct mg_pool *pool, *next;
	bool has_surplus = false;

	if (likely(!READ_ONCE(pools.has_surplus)))
		return;
	pthread_mutex_lock(&pools.lock);
	list_for_each_entry_safe(pool, next, &pools.all, node) {
		uint64_t threshold = pool->figures[MG_POOL_RELEASE_THRESHOLD];
		const struct block *block;

		if (pool->figures[MG_POOL_RESERVED] > threshold) {
			trim_locked(pool, threshold);
			list_for_each_entry(block, &pool->free, node)
				has_surplus |= !mg_point_is_reached(&block->freed);
		}
		if (pool->is_destroyed && !pool->figures[MG_POOL_RESERVED]) {
			list_del(&pool->node);
			free(pool);
		}
	}
	WRITE_ONCE(pools.has_surplus, has_surplus);
	pthread_mutex_unlock(&pools.lock);
}

static void release_locked(struct block *block, const struct mg_point *after)
{
	mg_memory_free(block->base);
	count(block->pool, MG_POOL_USED, -block->asked);
	block->asked = 0;
	block->freed = *after;
	list_del(&block->node);
	list_add(&block->node, &block->pool->free);
	WRITE_ONCE(pools.has_surplus, true);
}

static enum mg_error release(struct mg_keeper *keeper, const struct mg_point *after)
{
	pthread_mutex_lock(&pools.lock);
	release_locked(container_of(keeper, struct block, keeper), after);
	pthread_mutex_unlock(&pools.lock);
	return MG_SUCCESS;
}

static bool may_reuse(const struct block *block, const struct mg_point *place)
{
	return !block->freed.seqno || same_lane(&block->freed, place) ||
	       (block->pool->figures[MG_POOL_OPPORTUNISTIC] && mg_point_is_reached(&block->freed));
}

/* The smallest that fits. With a NULL @place, whatever stream freed it. */
static struct block *find_locked(struct mg_pool *pool, size_t size, const struct mg_point *place)
{
	struct block *block, *best = NULL;

	list_for_each_entry(block, &pool->free, node)
		grow_locked(block);
	list_for_each_entry(block, &pool->free, node)
		if (block->size >= size && (!best || block->size < best->size) &&
		    (!place || may_reuse(block, place)))
			best = block;
	return best;
}

static struct block *add_block(struct mg_pool *pool, uint8_t *base, size_t size)
{
	struct block *block = malloc(sizeof(*block));

	if (!block)
		return NULL;
	*block = (struct block){
		.keeper.release = release, .pool = pool, .base = base, .size = size
	};
	INIT_LIST_HEAD(&block->neighbours);
	list_add(&block->node, &pool->free);
	return block;
}

static struct block *add_chunk_locked(struct mg_pool *pool, size_t size)
{
	struct block *block;
	void *base;

	size = ALIGN(size, MG_POOL_UNIT);
	if ((pool->max_size && pool->figures[MG_POOL_RESERVED] + size > pool->max_size) ||
	    mg_pages_get(owner_of(pool), size, &base))
		return NULL;
	block = add_block(pool, base, size);
	if (block)
		count(pool, MG_POOL_RESERVED, size);
	else
		mg_pages_put(owner_of(pool), base, size);
	return block;
}

static struct block *choose_locked(struct mg_pool *pool, size_t size, const struct mg_point *place)
{
	struct block *block = find_locked(pool, size, place) ?: add_chunk_locked(pool, size);

	if (!block && pool->figures[MG_POOL_ADD_DEPENDENCIES])
		block = find_locked(pool, size, NULL);
	if (block)
		return block;
	trim_locked(pool, 0);
	return add_chunk_locked(pool, size);
}

/* @place comes back as the point that the stream has to wait for. */
static enum mg_error take_locked(struct mg_pool *pool, size_t asked, struct mg_point *place,
				 void **pointer)
{
	size_t size = ALIGN(asked + mg_red_zone(), BLOCK_ALIGN);
	struct block *block = asked <= mg_runtime.vm_size ? choose_locked(pool, size, place) : NULL;
	struct mg_pointer_info info = { MG_MEMORY_DEVICE, pool->device, NULL, asked };
	struct block *rest;

	if (!block)
		return MG_ERROR_OUT_OF_MEMORY;
	rest = size < block->size ? add_block(pool, block->base + size, block->size - size) : NULL;
	if (rest) {
		rest->freed = block->freed;
		list_add(&rest->neighbours, &block->neighbours);
		block->size = size;
	}
	if (pool->device == MG_ON_HOST)
		info = (struct mg_pointer_info){ MG_MEMORY_PINNED, place->context->device, NULL,
						 asked };
	info.base = block->base;
	if (mg_memory_adopt(&info, &block->keeper))
		return MG_ERROR_OUT_OF_MEMORY;
	block->asked = asked;
	list_move_tail(&block->node, &pool->used);
	count(pool, MG_POOL_USED, asked);
	*place = same_lane(&block->freed, place) ? (struct mg_point){ 0 } : block->freed;
	*pointer = block->base;
	return MG_SUCCESS;
}

static enum mg_error check_pool(const struct mg_pool *pool)
{
	enum mg_error error = mg_handle_check(pool, MG_HANDLE_POOL);

	return error == MG_ERROR_INVALID_HANDLE ? MG_ERROR_INVALID_VALUE : error;
}

enum mg_error mg_malloc_async(void **pointer, size_t size, struct mg_pool *pool,
			      struct mg_stream *stream)
{
	enum mg_error error = pointer ? mg_stream_resolve(&stream) : MG_ERROR_INVALID_VALUE;
	struct mg_work work = { .kind = MG_WORK_ALLOC };
	struct mg_context *owner;
	struct mg_point place;

	if (error)
		return error;
	*pointer = NULL;
	error = pool ? check_pool(pool) :
		       mg_pool_get_current(&pool, stream->handle.context->device);
	if (error || !size)
		return error;
	work.alloc = (struct mg_alloc_work){ size, pool->device, READ_ONCE(pool->peers), NULL };
	if (mg_captured(stream, &work, &error)) {
		*pointer = work.alloc.address;
		return error;
	}
	error = owner_of(pool) ? mg_context_of(pool->device, &owner) : MG_SUCCESS;
	if (error)
		return error;
	place = (struct mg_point){ stream->handle.context, stream->lane, 0 };
	pthread_mutex_lock(&pools.lock);
	error = take_locked(pool, size, &place, pointer);
	pthread_mutex_unlock(&pools.lock);
	return error ?: mg_queue_wait(stream, &place);
}

static enum mg_error check_place(int device)
{
	return device == MG_ON_HOST ? mg_start() : mg_check_device(device);
}

static struct mg_pool *create_locked(int device, size_t max_size)
{
	struct mg_pool *pool = calloc(1, sizeof(*pool));

	if (!pool || !mg_handle_add(&pool->handle, MG_HANDLE_POOL, NULL, NULL)) {
		free(pool);
		return NULL;
	}
	pool->device = device;
	pool->max_size = ALIGN(max_size, MG_POOL_UNIT);
	for (int i = MG_POOL_FOLLOW_EVENTS; i <= MG_POOL_ADD_DEPENDENCIES; i++)
		pool->figures[i] = true;
	INIT_LIST_HEAD(&pool->free);
	INIT_LIST_HEAD(&pool->used);
	list_add(&pool->node, &pools.all);
	return pool;
}

enum mg_error mg_pool_create(struct mg_pool **pool, int device, size_t max_size)
{
	enum mg_error error = pool ? check_place(device) : MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	pthread_mutex_lock(&pools.lock);
	*pool = create_locked(device, max_size);
	pthread_mutex_unlock(&pools.lock);
	return *pool ? MG_SUCCESS : MG_ERROR_OUT_OF_MEMORY;
}

enum mg_error mg_pool_destroy(struct mg_pool *pool)
{
	enum mg_error error = check_pool(pool);

	if (error || pool->is_default)
		return error ?: MG_ERROR_INVALID_VALUE;
	mg_handle_remove(&pool->handle);
	pthread_mutex_lock(&pools.lock);
	if (pools.current[slot_of(pool->device)] == pool)
		pools.current[slot_of(pool->device)] = NULL;
	pool->is_destroyed = true;
	pool->figures[MG_POOL_RELEASE_THRESHOLD] = 0;
	WRITE_ONCE(pools.has_surplus, true);
	pthread_mutex_unlock(&pools.lock);
	mg_pools_release();
	return MG_SUCCESS;
}

static enum mg_error get_pool(struct mg_pool **pool, int device, bool is_current)
{
	enum mg_error error = pool ? check_place(device) : MG_ERROR_INVALID_VALUE;
	int slot = slot_of(device);

	if (error)
		return error;
	pthread_mutex_lock(&pools.lock);
	pools.defaults[slot] = pools.defaults[slot] ?: create_locked(device, 0);
	if (pools.defaults[slot])
		pools.defaults[slot]->is_default = true;
	*pool = is_current && pools.current[slot] ? pools.current[slot] : pools.defaults[slot];
	pthread_mutex_unlock(&pools.lock);
	return *pool ? MG_SUCCESS : MG_ERROR_OUT_OF_MEMORY;
}

enum mg_error mg_pool_get_default(struct mg_pool **pool, int device)
{
	return get_pool(pool, device, false);
}

enum mg_error mg_pool_get_current(struct mg_pool **pool, int device)
{
	return get_pool(pool, device, true);
}

enum mg_error mg_pool_set_current(struct mg_pool *pool, int device)
{
	enum mg_error error = check_place(device) ?: check_pool(pool);

	if (error || pool->device != device)
		return error ?: MG_ERROR_INVALID_VALUE;
	pthread_mutex_lock(&pools.lock);
	pools.current[slot_of(device)] = pool;
	pthread_mutex_unlock(&pools.lock);
	return MG_SUCCESS;
}

static enum mg_error check_attribute(const struct mg_pool *pool, enum mg_pool_attribute attribute,
				     const void *value)
{
	return value && attribute && attribute <= MG_POOL_USED_HIGH ? check_pool(pool) :
								      MG_ERROR_INVALID_VALUE;
}

enum mg_error mg_pool_get_attribute(struct mg_pool *pool, enum mg_pool_attribute attribute,
				    void *value)
{
	enum mg_error error = check_attribute(pool, attribute, value);

	if (error)
		return error;
	pthread_mutex_lock(&pools.lock);
	if (attribute < MG_POOL_RELEASE_THRESHOLD)
		*(int *)value = (int)pool->figures[attribute];
	else
		*(uint64_t *)value = pool->figures[attribute];
	pthread_mutex_unlock(&pools.lock);
	return MG_SUCCESS;
}

enum mg_error mg_pool_set_attribute(struct mg_pool *pool, enum mg_pool_attribute attribute,
				    const void *value)
{
	enum mg_error error = check_attribute(pool, attribute, value);

	if (error)
		return error;
	pthread_mutex_lock(&pools.lock);
	if (attribute < MG_POOL_RELEASE_THRESHOLD)
		pool->figures[attribute] = *(const int *)value != 0;
	else if (attribute == MG_POOL_RELEASE_THRESHOLD)
		pool->figures[attribute] = *(const uint64_t *)value;
	else if (attribute == MG_POOL_RESERVED || attribute == MG_POOL_USED ||
		 *(const uint64_t *)value)
		error = mg_refuse(MG_ERROR_INVALID_VALUE, "only a high mark can be set, and to 0");
	else
		pool->figures[attribute] = pool->figures[attribute - 1];
	WRITE_ONCE(pools.has_surplus, true);
	pthread_mutex_unlock(&pools.lock);
	return error;
}

enum mg_error mg_pool_get_device(struct mg_pool *pool, int *device)
{
	enum mg_error error = device ? check_pool(pool) : MG_ERROR_INVALID_VALUE;

	if (!error)
		*device = pool->device;
	return error;
}

enum mg_error mg_pool_trim(struct mg_pool *pool, size_t keep)
{
	enum mg_error error = check_pool(pool);

	if (error)
		return error;
	pthread_mutex_lock(&pools.lock);
	trim_locked(pool, keep);
	pthread_mutex_unlock(&pools.lock);
	return MG_SUCCESS;
}

enum mg_error mg_pool_get_access(struct mg_pool *pool, int device, int *allowed)
{
	enum mg_error error = allowed ? check_pool(pool) : MG_ERROR_INVALID_VALUE;

	error = error ?: check_place(device);
	if (!error)
		*allowed = device == pool->device || READ_ONCE(pool->peers) & BIT(slot_of(device));
	return error;
}

enum mg_error mg_pool_set_access(struct mg_pool *pool, int device, int allowed)
{
	enum mg_error error = check_pool(pool) ?: check_place(device);

	if (error || device == pool->device)
		return error ?: allowed ? MG_SUCCESS : MG_ERROR_INVALID_DEVICE;
	if (device == MG_ON_HOST)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "the host cannot use a device's pool");
	if (!allowed) {
		__atomic_and_fetch(&pool->peers, ~BIT(device), __ATOMIC_RELAXED);
		return MG_SUCCESS;
	}
	error = owner_of(pool) ? mg_context_lend(pool->device, device) : MG_SUCCESS;
	if (!error)
		__atomic_or_fetch(&pool->peers, BIT(device), __ATOMIC_RELAXED);
	return error;
}

/* The device is being reset, and all work has ended. Its pools are emptied, and remain. */
void mg_pools_forget(struct mg_context *context)
{
	struct block *block, *next;
	struct mg_pool *pool;

	pthread_mutex_lock(&pools.lock);
	list_for_each_entry(pool, &pools.all, node) {
		list_for_each_entry(block, &pool->free, node)
			block->freed = (struct mg_point){ 0 };
		__atomic_and_fetch(&pool->peers, ~BIT(context->device), __ATOMIC_RELAXED);
		if (pool->device != context->device)
			continue;
		WRITE_ONCE(pool->peers, 0);
		list_for_each_entry_safe(block, next, &pool->used, node)
			release_locked(block, &(struct mg_point){ 0 });
		trim_locked(pool, 0);
	}
	pthread_mutex_unlock(&pools.lock);
}
