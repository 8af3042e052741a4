// SPDX-License-Identifier: MIT
/* Who owns what: a context its memory, streams and modules, a module its functions, and so on. */
#include <pthread.h>
#include <search.h>

#include "libcuda.h"

/* Guards all below, and every object's lists. Nothing is released under it. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *tree;
static unsigned long long last_id;

static int compare(const void *a, const void *b)
{
	uintptr_t one = (uintptr_t)*(void *const *)a, other = (uintptr_t)*(void *const *)b;

	return (one > other) - (one < other);
}

static struct object *find_locked(const void *handle)
{
	struct object **found = tfind(&handle, &tree, compare);

	return found ? *found : NULL;
}

static bool is_live(const struct object *object)
{
	return !object->context || object->kind == OBJECT_CONTEXT ||
	       object->resets == mg_device_resets(object->context->device);
}

static void unlink_locked(struct object *object)
{
	tdelete(object, &tree, compare);
	list_del(&object->node);
}

CUresult libcuda_adopt(struct object *parent, enum object_kind kind, void *handle,
		       void (*release)(void *handle))
{
	struct object *object = calloc(1, sizeof(*object));
	bool added = false;

	/* Another API may have ended an earlier one at this address. */
	libcuda_forget(handle);
	if (object) {
		*object = (struct object){ .handle = handle, .kind = kind, .release = release };
		object->context = kind == OBJECT_CONTEXT ? handle : parent ? parent->context : NULL;
		object->resets = object->context ? mg_device_resets(object->context->device) : 0;
		INIT_LIST_HEAD(&object->node);
		INIT_LIST_HEAD(&object->children);
		pthread_rwlock_wrlock(&lock);
		object->id = ++last_id;
		added = tsearch(object, &tree, compare);
		if (added && parent)
			list_add(&object->node, &parent->children);
		pthread_rwlock_unlock(&lock);
	}
	if (added)
		return CUDA_SUCCESS;
	free(object);
	if (release)
		release(handle);
	return CUDA_ERROR_OUT_OF_MEMORY;
}

struct object *libcuda_find(const void *handle, enum object_kind kind)
{
	struct object *object;

	pthread_rwlock_rdlock(&lock);
	object = find_locked(handle);
	if (object && (object->kind != kind || !is_live(object)))
		object = NULL;
	pthread_rwlock_unlock(&lock);
	return object;
}

/* Newest first, so that whatever was made from an earlier one goes before it. */
void libcuda_release_children(struct object *parent)
{
	struct object *child, *next;
	struct list_head orphans = LIST_HEAD_INIT(orphans);

	pthread_rwlock_wrlock(&lock);
	list_for_each_entry_safe(child, next, &parent->children, node) {
		unlink_locked(child);
		list_add_tail(&child->node, &orphans);
	}
	pthread_rwlock_unlock(&lock);
	list_for_each_entry_safe(child, next, &orphans, node) {
		libcuda_release_children(child);
		if (child->release && is_live(child))
			child->release(child->handle);
		free(child);
	}
}

void libcuda_forget(const void *handle)
{
	struct object *object;

	pthread_rwlock_wrlock(&lock);
	object = find_locked(handle);
	if (object)
		unlink_locked(object);
	pthread_rwlock_unlock(&lock);
	if (object)
		libcuda_release_children(object);
	free(object);
}
