// SPDX-License-Identifier: MIT
/*
 * Sharing with other processes. A handle names a buffer that the driver has exported, and the
 * driver keeps its pages until the last process lets go of them.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

#define MEMORY_FORMAT 0x314d474du /* "MGM1" */
#define EVENT_FORMAT 0x3145474du /* "MGE1" */
#define POOL_FORMAT 0x3150474du /* "MGP1" */
#define POOLED_FORMAT 0x3141474du /* "MGA1" */

struct ticket {
	uint32_t format, pad;
	uint64_t exporter; /* its address space */
	uint64_t id;
	uint64_t offset, size; /* within the buffer */
	uint8_t uuid[MG_UUID_SIZE];
	uint64_t unused;
};

_Static_assert(sizeof(struct ticket) == sizeof(struct mg_ipc_handle), "a handle is a ticket");

struct import {
	struct mg_keeper keeper;
	struct list_head node;
	struct ticket ticket;
	struct mg_context *owner;
	uint8_t *buffer;
	unsigned int opens;
};

static struct {
	pthread_mutex_t lock;
	struct list_head all;
} imports = { PTHREAD_MUTEX_INITIALIZER, LIST_HEAD_INIT(imports.all) };

static enum mg_error issue_ticket(struct mg_ipc_handle *handle, struct mg_dev *file,
				  struct ticket ticket, struct mg_export request)
{
	enum mg_error error = mg_ioctl(file, MG_IOCTL_EXPORT, &request);

	ticket.exporter = mg_runtime.token;
	ticket.id = request.id;
	ticket.offset = request.offset;
	if (!error)
		memcpy(handle, &ticket, sizeof(ticket));
	return error;
}

static enum mg_error read_ticket(struct ticket *ticket, const struct mg_ipc_handle *handle,
				 uint32_t format)
{
	memcpy(ticket, handle, sizeof(*ticket));
	if (ticket->format != format)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "this is no such handle");
	return ticket->exporter == mg_runtime.token ? MG_ERROR_WRONG_CONTEXT : MG_SUCCESS;
}

static enum mg_error export_memory(struct mg_ipc_handle *handle, void *pointer, uint32_t format)
{
	struct ticket ticket = { .format = format };
	enum mg_error error = handle ? mg_enter() : MG_ERROR_INVALID_VALUE;
	const struct mg_context *owner;
	struct mg_pointer_info info;

	if (error)
		return error;
	mg_memory_find(pointer, &info);
	if (info.kind != MG_MEMORY_DEVICE ||
	    !mg_memory_keeper(pointer) != (format == MEMORY_FORMAT))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "%p is not such device memory", pointer);
	owner = &mg_runtime.contexts[info.device];
	mg_memory_share(info.base);
	ticket.size = info.size;
	memcpy(ticket.uuid, owner->gpu.uuid, sizeof(ticket.uuid));
	return issue_ticket(handle, owner->file, ticket,
			    (struct mg_export){ .address = (uintptr_t)info.base });
}

enum mg_error mg_ipc_export_memory(struct mg_ipc_handle *handle, void *pointer)
{
	return export_memory(handle, pointer, MEMORY_FORMAT);
}

enum mg_error mg_ipc_export_pooled(struct mg_ipc_handle *handle, void *pointer)
{
	return export_memory(handle, pointer, POOLED_FORMAT);
}

static enum mg_error find_owner(const struct ticket *ticket, struct mg_context **owner)
{
	for (int device = 0; device < mg_runtime.nr_devices; device++)
		if (!memcmp(mg_runtime.contexts[device].gpu.uuid, ticket->uuid, MG_UUID_SIZE))
			return mg_context_of(device, owner);
	return mg_refuse(MG_ERROR_INVALID_DEVICE,
			 "the memory is on a GPU that is not visible here");
}

static enum mg_error release(struct mg_keeper *keeper, const struct mg_point *after);

static enum mg_error import_locked(struct import *import)
{
	const struct ticket *ticket = &import->ticket;
	size_t size;
	enum mg_error error =
		mg_pages_import(import->owner, ticket->id, (void **)&import->buffer, &size);

	if (error)
		return error;
	if (!ticket->size || ticket->size > size || ticket->offset > size - ticket->size)
		error = MG_ERROR_INVALID_VALUE;
	else
		error = mg_memory_adopt(
			&(struct mg_pointer_info){ MG_MEMORY_DEVICE, import->owner->device,
						   import->buffer + ticket->offset, ticket->size },
			&import->keeper);
	if (error)
		mg_pages_put(import->owner, import->buffer, size);
	else
		mg_memory_share(import->buffer + ticket->offset);
	return error;
}

static enum mg_error open_locked(const struct ticket *ticket, struct mg_context *owner,
				 void **pointer)
{
	struct import *import, *each;
	enum mg_error error;

	import = NULL;
	list_for_each_entry(each, &imports.all, node)
		if (!memcmp(&each->ticket, ticket, sizeof(*ticket)))
			import = each;
	if (!import) {
		import = malloc(sizeof(*import));
		if (!import)
			return MG_ERROR_OUT_OF_MEMORY;
		*import = (struct import){ .ticket = *ticket, .owner = owner };
		import->keeper.release = ticket->format == POOLED_FORMAT ? release : NULL;
		error = import_locked(import);
		if (error) {
			free(import);
			return error;
		}
		list_add(&import->node, &imports.all);
	}
	import->opens++;
	*pointer = import->buffer + ticket->offset;
	return MG_SUCCESS;
}

static enum mg_error open_memory(void **pointer, const struct mg_ipc_handle *handle,
				 uint32_t format)
{
	struct mg_context *context, *owner;
	struct ticket ticket;
	enum mg_error error =
		pointer && handle ? mg_context_current(&context) : MG_ERROR_INVALID_VALUE;

	error = error ?: read_ticket(&ticket, handle, format);
	error = error ?: find_owner(&ticket, &owner);
	error = error ?: mg_context_lend(owner->device, context->device);
	if (error)
		return error;
	pthread_mutex_lock(&imports.lock);
	error = open_locked(&ticket, owner, pointer);
	pthread_mutex_unlock(&imports.lock);
	return error;
}

enum mg_error mg_ipc_open_memory(void **pointer, const struct mg_ipc_handle *handle)
{
	return open_memory(pointer, handle, MEMORY_FORMAT);
}

enum mg_error mg_ipc_open_pooled(void **pointer, const struct mg_ipc_handle *handle)
{
	return open_memory(pointer, handle, POOLED_FORMAT);
}

static void close_locked(struct import *import)
{
	mg_memory_free(import->buffer + import->ticket.offset);
	mg_pages_put(import->owner, import->buffer, 0);
	list_del(&import->node);
	free(import);
}

static void close_when_due(void *data, enum mg_error status)
{
	struct import *import = data;

	pthread_mutex_lock(&imports.lock);
	if (!--import->opens)
		close_locked(import);
	pthread_mutex_unlock(&imports.lock);
}

static enum mg_error release(struct mg_keeper *keeper, const struct mg_point *after)
{
	mg_call_after(after, close_when_due, container_of(keeper, struct import, keeper));
	return MG_SUCCESS;
}

enum mg_error mg_ipc_close_memory(void *pointer)
{
	enum mg_error error = mg_enter() ?: mg_wait_for_all();
	struct import *each, *found = NULL;

	if (error)
		return error;
	pthread_mutex_lock(&imports.lock);
	list_for_each_entry(each, &imports.all, node)
		if (each->buffer + each->ticket.offset == pointer)
			found = each;
	if (found && !--found->opens)
		close_locked(found);
	pthread_mutex_unlock(&imports.lock);
	return found ? MG_SUCCESS : MG_ERROR_INVALID_VALUE;
}

void mg_imports_forget(struct mg_context *context)
{
	struct import *each, *next;

	pthread_mutex_lock(&imports.lock);
	list_for_each_entry_safe(each, next, &imports.all, node)
		if (each->owner == context)
			close_locked(each);
	pthread_mutex_unlock(&imports.lock);
}

/* Each allocation is exported by itself, so the file has only to name the GPU. */
enum mg_error mg_ipc_export_pool(int *fd, struct mg_pool *pool)
{
	struct ticket ticket = { .format = POOL_FORMAT };
	int device = MG_ON_HOST;
	enum mg_error error = mg_pool_get_device(pool, &device);

	if (error || !fd || device == MG_ON_HOST)
		return error ?: MG_ERROR_INVALID_VALUE;
	memcpy(ticket.uuid, mg_runtime.contexts[device].gpu.uuid, sizeof(ticket.uuid));
	*fd = memfd_create("mockgpu-pool", MFD_CLOEXEC);
	if (*fd >= 0 && write(*fd, &ticket, sizeof(ticket)) == sizeof(ticket))
		return MG_SUCCESS;
	error = mg_refuse(MG_ERROR_OPERATING_SYSTEM, "cannot make a file for the pool: %m");
	if (*fd >= 0)
		close(*fd);
	return error;
}

enum mg_error mg_ipc_open_pool(struct mg_pool **pool, int fd)
{
	enum mg_error error = mg_enter();
	struct mg_context *owner;
	struct ticket ticket;

	if (error)
		return error;
	if (pread(fd, &ticket, sizeof(ticket), 0) != sizeof(ticket) || ticket.format != POOL_FORMAT)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "descriptor %d is not a pool's", fd);
	return find_owner(&ticket, &owner) ?: mg_pool_create(pool, owner->device, 0);
}

enum mg_error mg_ipc_export_event(struct mg_ipc_handle *handle, struct mg_event *event)
{
	enum mg_error error =
		handle ? mg_handle_check(event, MG_HANDLE_EVENT) : MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	if (!(event->flags & MG_EVENT_INTERPROCESS))
		return mg_refuse(MG_ERROR_INVALID_HANDLE, "the event was not created for sharing");
	return issue_ticket(handle, mg_runtime.uvm, (struct ticket){ .format = EVENT_FORMAT },
			    (struct mg_export){ .address = (uintptr_t)event->shared,
						.flags = MG_EXPORT_FENCES });
}

enum mg_error mg_ipc_open_event(struct mg_event **event, const struct mg_ipc_handle *handle)
{
	struct mg_context *context;
	struct ticket ticket;
	void *shared;
	size_t size;
	enum mg_error error =
		event && handle ? mg_context_current(&context) : MG_ERROR_INVALID_VALUE;

	error = error ?: read_ticket(&ticket, handle, EVENT_FORMAT);
	error = error ?: mg_pages_import(NULL, ticket.id, &shared, &size);
	if (error)
		return error;
	error = mg_event_create(event, MG_EVENT_NO_TIMING);
	if (error)
		mg_pages_put(NULL, shared, size);
	else
		(*event)->shared = shared;
	return error;
}
