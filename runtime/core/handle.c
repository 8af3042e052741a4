// SPDX-License-Identifier: MIT
/* Every live handle is in one tree, so that a stale or wild one is refused without being read. */
#include <search.h>

#include "runtime.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static int compare(const void *one, const void *other)
{
	return ((uintptr_t)one > (uintptr_t)other) - ((uintptr_t)one < (uintptr_t)other);
}

bool mg_handle_add(struct mg_handle *handle, enum mg_handle_kind kind, struct mg_context *context,
		   void (*destroy)(struct mg_handle *handle))
{
	bool added;

	*handle = (struct mg_handle){ .kind = kind, .context = context, .destroy = destroy };
	pthread_mutex_lock(&lock);
	added = tsearch(handle, &tree, compare);
	/* Newest first, so a kernel goes before its module. */
	INIT_LIST_HEAD(&handle->node);
	if (added && context)
		list_add(&handle->node, &context->handles);
	pthread_mutex_unlock(&lock);
	return added;
}

static void remove_locked(struct mg_handle *handle)
{
	tdelete(handle, &tree, compare);
	list_del(&handle->node);
}

void mg_handle_remove(struct mg_handle *handle)
{
	pthread_mutex_lock(&lock);
	remove_locked(handle);
	pthread_mutex_unlock(&lock);
}

static enum mg_error look_up(const struct mg_handle *handle, enum mg_handle_kind kind,
			     struct mg_handle *taken)
{
	enum mg_error error = mg_enter();

	if (error)
		return error;
	pthread_mutex_lock(&lock);
	if (!tfind(handle, &tree, compare) || handle->kind != kind)
		error = MG_ERROR_INVALID_HANDLE;
	else if (taken)
		remove_locked(taken);
	pthread_mutex_unlock(&lock);
	return error;
}

enum mg_error mg_handle_check(const void *handle, enum mg_handle_kind kind)
{
	return look_up(handle, kind, NULL);
}

enum mg_error mg_handle_take(void *handle, enum mg_handle_kind kind)
{
	return look_up(handle, kind, handle);
}

void mg_handles_destroy(struct mg_context *context)
{
	while (!list_empty(&context->handles)) {
		struct mg_handle *handle =
			list_first_entry(&context->handles, struct mg_handle, node);

		mg_handle_remove(handle);
		handle->destroy(handle);
	}
}
