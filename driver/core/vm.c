// SPDX-License-Identifier: MIT
/*
 * Address spaces. Each channel maps its address space's host buffers, those on its own GPU, and
 * those on the peers that it has asked for. A channel that has failed maps nothing, and that is
 * no error here: its client learns of it from the error word.
 */
#include "core.h"

#define MAX_BUFFERS 16384
#define MAX_ADDRESS (1ull << 47)
/* So that running off the end of a buffer faults. */
#define GUARD_SIZE MG_VM_ALIGN
/* Within this, addresses are reused late, so that a stale pointer faults. Beyond it they are packed. */
#define ROAMING_SIZE (1ull << 30)

#define for_each_buffer(buffer, next, vm) \
	list_for_each_entry_safe(buffer, next, &(vm)->addresses.ranges, addresses.node)
#define for_each_mapping(mapping, next, buffer) \
	list_for_each_entry_safe(mapping, next, &(buffer)->mappings.ranges, addresses.node)

static enum mg_peer_access access_to(const struct mg_channel *channel,
				     const struct mg_buffer *buffer)
{
	u32 minor = channel->gpu->info.minor;

	if (buffer->reservation)
		return buffer->gpus & BIT(minor) ? MG_PEER_FULL : MG_PEER_COPY;
	if (buffer->target == MG_TARGET_HOST || buffer->target == minor)
		return MG_PEER_FULL;
	return channel->peers[buffer->target];
}

static int tell_firmware(struct mg_channel *channel, const struct mg_request *request)
{
	int ret = 0;

	mutex_lock(&channel->gpu->lock);
	if (channel->running)
		ret = mg_admin_request_locked(channel->gpu, request);
	mutex_unlock(&channel->gpu->lock);
	return ret == -EIO ? 0 : ret;
}

static const struct list_head *extents_of(const struct mg_buffer *buffer)
{
	return buffer->origin ? &buffer->origin->extents : &buffer->extents;
}

static int map(struct mg_channel *channel, const struct mg_buffer *buffer)
{
	enum mg_peer_access access = access_to(channel, buffer);
	u64 address = buffer->addresses.start;
	const struct mg_extent *extent;

	if (access == MG_PEER_NONE)
		return 0;
	list_for_each_entry(extent, extents_of(buffer), node) {
		int ret = tell_firmware(
			channel, MG_REQUEST(MG_ADMIN_MAP, channel->id, address, extent->range.size,
					    buffer->target, extent->range.start,
					    access == MG_PEER_COPY ? MG_MAP_COPY_ONLY : 0));

		if (ret)
			return ret;
		address += extent->range.size;
	}
	return 0;
}

static void unmap(struct mg_channel *channel, const struct mg_buffer *buffer)
{
	if (access_to(channel, buffer) != MG_PEER_NONE)
		tell_firmware(channel, MG_REQUEST(MG_ADMIN_UNMAP, channel->id,
						  buffer->addresses.start, buffer->addresses.size));
}

static void release_buffer(struct kref *ref)
{
	struct mg_buffer *buffer = container_of(ref, struct mg_buffer, ref);

	if (buffer->origin)
		kref_put(&buffer->origin->ref, release_buffer);
	else if (!list_empty(&buffer->extents))
		mg_backing_put(buffer);
	kvfree(buffer);
}

static void free_locked(struct mg_vm *vm, struct mg_buffer *buffer)
{
	struct mg_buffer *mapping, *next;

	for_each_mapping(mapping, next, buffer)
		free_locked(vm, mapping);
	for (int i = 0; i < MG_MAX_GPUS; i++)
		if (vm->channels[i])
			unmap(vm->channels[i], buffer);
	if (buffer->export_id) {
		mutex_lock(&vm->driver->lock);
		list_del(&buffer->export_node);
		mutex_unlock(&vm->driver->lock);
	}
	if (!list_empty(&buffer->extents))
		mg_backing_disown(vm, buffer);
	mg_arena_give(buffer->reservation ? &buffer->reservation->mappings : &vm->addresses,
		      &buffer->addresses);
	vm->nr_buffers--;
	kref_put(&buffer->ref, release_buffer);
}

static struct mg_buffer *new_buffer(const struct mg_vm *vm)
{
	return vm->nr_buffers < MAX_BUFFERS ? kvzalloc(sizeof(struct mg_buffer), GFP_KERNEL) : NULL;
}

/* It has been given its addresses. */
static void init_locked(struct mg_vm *vm, struct mg_buffer *buffer, u32 target,
			struct mg_buffer *origin)
{
	vm->nr_buffers++;
	buffer->target = target;
	INIT_LIST_HEAD(&buffer->extents);
	mg_arena_init(&buffer->mappings, buffer->addresses.start, buffer->addresses.size);
	buffer->driver = vm->driver;
	buffer->origin = origin;
	kref_init(&buffer->ref);
	if (origin)
		kref_get(&origin->ref);
}

static struct mg_buffer *place_locked(struct mg_vm *vm, u32 target, u64 size,
				      struct mg_buffer *origin)
{
	struct mg_buffer *buffer = new_buffer(vm);

	if (vm->addresses.cursor - vm->addresses.start > ROAMING_SIZE)
		vm->addresses.cursor = vm->addresses.start;
	if (!buffer ||
	    !mg_arena_take(&vm->addresses, &buffer->addresses, size, MG_VM_ALIGN, GUARD_SIZE)) {
		kvfree(buffer);
		return NULL;
	}
	init_locked(vm, buffer, target, origin);
	return buffer;
}

/* Frees it on failure. */
static int back_and_map_locked(struct mg_vm *vm, struct mg_buffer *buffer)
{
	int ret = buffer->origin ? 0 : mg_backing_get(vm, buffer);

	for (int i = 0; !ret && i < MG_MAX_GPUS; i++)
		if (vm->channels[i])
			ret = map(vm->channels[i], buffer);
	if (ret)
		free_locked(vm, buffer);
	return ret;
}

/* With the pages of @origin, unless that is NULL. */
static int alloc_locked(struct mg_vm *vm, u32 target, struct mg_alloc *args,
			struct mg_buffer *origin)
{
	struct mg_buffer *buffer = place_locked(vm, target, args->size, origin);
	int ret = buffer ? back_and_map_locked(vm, buffer) : -ENOMEM;

	if (ret)
		return ret;
	args->address = buffer->addresses.start;
	args->offset =
		target == MG_TARGET_HOST ?
			list_first_entry(extents_of(buffer), struct mg_extent, node)->range.start :
			0;
	return 0;
}

/* The buffer that starts at @address. */
struct mg_buffer *mg_vm_find_locked(struct mg_vm *vm, u64 address)
{
	struct mg_buffer *buffer;

	list_for_each_entry(buffer, &vm->addresses.ranges, addresses.node)
		if (buffer->addresses.start == address)
			return buffer;
	return NULL;
}

int mg_vm_map_target_locked(struct mg_channel *channel, u32 target)
{
	struct mg_buffer *buffer, *next, *mapping, *later;
	int ret = 0;

	for_each_buffer(buffer, next, channel->vm) {
		if (buffer->target != target)
			continue;
		ret = ret ?: map(channel, buffer);
		for_each_mapping(mapping, later, buffer)
			ret = ret ?: map(channel, mapping);
	}
	return ret;
}

static void free_if_on_locked(struct mg_vm *vm, struct mg_buffer *buffer, u32 target)
{
	if (buffer->target == target)
		free_locked(vm, buffer);
}

void mg_vm_free_target_locked(struct mg_vm *vm, u32 target)
{
	struct mg_buffer *buffer, *next, *mapping, *later;

	for_each_buffer(buffer, next, vm) {
		for_each_mapping(mapping, later, buffer)
			free_if_on_locked(vm, mapping, target);
		free_if_on_locked(vm, buffer, target);
	}
}

static void release_vm(struct kref *ref)
{
	struct mg_vm *vm = container_of(ref, struct mg_vm, ref);

	mg_vm_free_target_locked(vm, MG_TARGET_HOST);
	mutex_destroy(&vm->lock);
	kvfree(vm);
}

void mg_vm_put(struct mg_vm *vm)
{
	kref_put(&vm->ref, release_vm);
}

struct mg_vm *mg_vm_get_by_token(struct mg_driver *driver, u64 token)
{
	const struct mg_file *file;
	struct mg_vm *vm = NULL;

	mutex_lock(&driver->lock);
	list_for_each_entry(file, &driver->files, node)
		if (file->vm && file->vm->token == token)
			vm = file->vm;
	if (vm)
		kref_get(&vm->ref);
	mutex_unlock(&driver->lock);
	return vm;
}

int mg_ioctl_vm_create(struct mg_file *file, void *argument)
{
	struct mg_driver *driver = file->driver;
	struct mg_vm_create *args = argument;
	struct mg_vm *vm;

	if (file->vm)
		return -EEXIST;
	if (!args->base || !args->size || (args->base | args->size) % MG_VM_ALIGN ||
	    args->size > driver->vm_size || args->base > MAX_ADDRESS - args->size)
		return -EINVAL;
	vm = kvzalloc(sizeof(*vm), GFP_KERNEL);
	if (!vm)
		return -ENOMEM;
	vm->driver = driver;
	kref_init(&vm->ref);
	mutex_init(&vm->lock);
	INIT_LIST_HEAD(&vm->exports);
	mg_arena_init(&vm->addresses, args->base, args->size);

	mutex_lock(&driver->lock);
	/* With the pid in it, a client's wrong guess does not land on a neighbour's. */
	args->token = vm->token = ++driver->nr_vms << 32 | file->task.pid;
	file->vm = vm;
	mutex_unlock(&driver->lock);
	return 0;
}

static struct mg_vm *vm_of(const struct mg_file *file)
{
	return file->channel ? file->channel->vm : file->vm;
}

static u32 target_of(const struct mg_file *file)
{
	return file->gpu ? file->minor : MG_TARGET_HOST;
}

int mg_ioctl_alloc(struct mg_file *file, void *argument)
{
	struct mg_alloc *args = argument;
	struct mg_vm *vm = vm_of(file);
	int ret;

	if (!vm || !args->size || args->flags || args->pad)
		return -EINVAL;
	if (args->size > file->driver->vm_size)
		return -ENOMEM;
	args->size = ALIGN(args->size, MG_PAGE_SIZE);
	mutex_lock(&vm->lock);
	ret = alloc_locked(vm, target_of(file), args, NULL);
	mutex_unlock(&vm->lock);
	return ret;
}

int mg_ioctl_free(struct mg_file *file, void *argument)
{
	const struct mg_free *args = argument;
	struct mg_vm *vm = vm_of(file);
	struct mg_buffer *buffer;
	int ret = -EINVAL;

	if (!vm)
		return ret;
	mutex_lock(&vm->lock);
	buffer = mg_vm_find_locked(vm, args->address);
	if (buffer && buffer->target == target_of(file))
		ret = buffer->nr_channels ? -EBUSY : 0;
	if (!ret)
		free_locked(vm, buffer);
	mutex_unlock(&vm->lock);
	return ret;
}

/* The firmware keeps damaged words by channel, so it must not put any in memory that others read. */
static void note_shared_locked(struct mg_file *file)
{
	if (file->channel)
		tell_firmware(file->channel, MG_REQUEST(MG_ADMIN_EXPORT, file->channel->id));
}

static struct mg_buffer *holder_of(struct mg_arena *arena, u64 address)
{
	struct mg_buffer *buffer;

	list_for_each_entry(buffer, &arena->ranges, addresses.node)
		if (address - buffer->addresses.start < buffer->addresses.size)
			return buffer;
	return NULL;
}

static int export_locked(struct mg_file *file, struct mg_vm *vm, struct mg_export *args)
{
	struct mg_buffer *buffer = holder_of(&vm->addresses, args->address);

	if (!buffer || list_empty(&buffer->extents) || buffer->nr_channels ||
	    buffer->target != target_of(file))
		return -EINVAL;
	note_shared_locked(file);
	buffer->holds_fences |= args->flags & MG_EXPORT_FENCES;
	mutex_lock(&vm->driver->lock);
	if (!buffer->export_id) {
		buffer->export_id = ++vm->driver->nr_vms << 32 | file->task.pid;
		list_add(&buffer->export_node, &vm->exports);
	}
	mutex_unlock(&vm->driver->lock);
	args->id = buffer->export_id;
	args->offset = args->address - buffer->addresses.start;
	return 0;
}

int mg_ioctl_export(struct mg_file *file, void *argument)
{
	struct mg_export *args = argument;
	struct mg_vm *vm = vm_of(file);
	int ret;

	if (!vm || args->flags & ~MG_EXPORT_FENCES || args->pad)
		return -EINVAL;
	mutex_lock(&vm->lock);
	ret = export_locked(file, vm, args);
	mutex_unlock(&vm->lock);
	return ret;
}

static struct mg_buffer *get_export(struct mg_driver *driver, u64 id, u32 target)
{
	struct mg_buffer *each, *buffer = NULL;
	const struct mg_file *file;

	mutex_lock(&driver->lock);
	list_for_each_entry(file, &driver->files, node) {
		if (!file->vm)
			continue;
		list_for_each_entry(each, &file->vm->exports, export_node)
			if (each->export_id == id && each->target == target)
				buffer = each;
	}
	if (buffer)
		kref_get(&buffer->ref);
	mutex_unlock(&driver->lock);
	return buffer;
}

int mg_ioctl_import(struct mg_file *file, void *argument)
{
	struct mg_import *args = argument;
	struct mg_vm *vm = vm_of(file);
	struct mg_buffer *origin;
	int ret;

	if (!vm || args->buffer.flags || args->buffer.pad)
		return -EINVAL;
	origin = get_export(file->driver, args->id, target_of(file));
	if (!origin)
		return -ESTALE;
	args->buffer.size = origin->addresses.size;
	mutex_lock(&vm->lock);
	note_shared_locked(file);
	ret = alloc_locked(vm, origin->target, &args->buffer, origin);
	mutex_unlock(&vm->lock);
	kref_put(&origin->ref, release_buffer);
	return ret;
}

int mg_ioctl_reserve(struct mg_file *file, void *argument)
{
	struct mg_alloc *args = argument;
	struct mg_vm *vm = file->vm;
	struct mg_buffer *buffer;

	if (!vm || !args->size || args->size % MG_VM_ALIGN || args->flags || args->pad)
		return -EINVAL;
	if (args->size > file->driver->vm_size)
		return -ENOMEM;
	mutex_lock(&vm->lock);
	buffer = place_locked(vm, MG_TARGET_HOST, args->size, NULL);
	args->address = buffer ? buffer->addresses.start : 0;
	mutex_unlock(&vm->lock);
	return buffer ? 0 : -ENOMEM;
}

static int add_mapping_locked(struct mg_vm *vm, struct mg_buffer *reservation,
			      const struct mg_map *args)
{
	struct mg_buffer *source = mg_vm_find_locked(vm, args->source), *mapping;
	struct mg_channel *owner;

	if (!source || source->target == MG_TARGET_HOST)
		return -EINVAL;
	mapping = new_buffer(vm);
	if (!mapping)
		return -ENOMEM;
	if (!mg_arena_claim(&reservation->mappings, &mapping->addresses, args->address,
			    source->addresses.size)) {
		kvfree(mapping);
		return -EINVAL;
	}
	init_locked(vm, mapping, source->target, source->origin ?: source);
	mapping->reservation = reservation;
	mapping->gpus = args->gpus;
	/* Damaged words are kept by address, and these now have two. */
	owner = vm->channels[source->target];
	tell_firmware(owner, MG_REQUEST(MG_ADMIN_EXPORT, owner->id));
	return back_and_map_locked(vm, mapping);
}

static int change_mapping_locked(struct mg_vm *vm, const struct mg_map *args)
{
	struct mg_buffer *reservation = holder_of(&vm->addresses, args->address), *mapping;

	if (!reservation || !list_empty(extents_of(reservation)))
		return -EINVAL;
	if (args->source)
		return add_mapping_locked(vm, reservation, args);
	mapping = holder_of(&reservation->mappings, args->address);
	if (!mapping)
		return -EINVAL;
	free_locked(vm, mapping);
	return 0;
}

int mg_ioctl_map(struct mg_file *file, void *argument)
{
	const struct mg_map *args = argument;
	struct mg_vm *vm = file->vm;
	int ret;

	if (!vm || args->address % MG_VM_ALIGN || args->pad)
		return -EINVAL;
	mutex_lock(&vm->lock);
	ret = change_mapping_locked(vm, args);
	mutex_unlock(&vm->lock);
	return ret;
}

static int set_peer_locked(struct mg_channel *channel, u32 minor, enum mg_peer_access access)
{
	struct mg_channel *owner = channel->vm->channels[minor];
	struct mg_buffer *buffer, *next;

	if (access == MG_PEER_NONE)
		for_each_buffer(buffer, next, channel->vm)
			if (buffer->target == minor)
				unmap(channel, buffer);
	channel->peers[minor] = access;
	if (owner)
		tell_firmware(owner, MG_REQUEST(MG_ADMIN_EXPORT, owner->id));
	return mg_vm_map_target_locked(channel, minor);
}

int mg_ioctl_peer(struct mg_file *file, void *argument)
{
	const struct mg_peer *args = argument;
	struct mg_channel *channel = file->channel;
	int ret;

	if (!channel || args->minor == file->minor || args->access > MG_PEER_FULL)
		return -EINVAL;
	if (!mg_gpu_by_minor(file->driver, args->minor))
		return -ENXIO;
	mutex_lock(&channel->vm->lock);
	ret = set_peer_locked(channel, args->minor, args->access);
	mutex_unlock(&channel->vm->lock);
	return ret;
}
