// SPDX-License-Identifier: MIT
/* Channels. One runs until it fails or is destroyed; a failed one keeps its memory until then. */
#include "core.h"

/* With two bits set, no single flip turns a completion into the 0 of an unused fence. */
#define SALT_BITS 0xc000u

static void stop_locked(struct mg_channel *channel)
{
	if (!channel->running)
		return;
	channel->running = false;
	channel->watch.gpu_percent = 0;
	mg_firmware_down_if_unused_locked(channel->gpu);
	mg_admin_locked(channel->gpu, MG_ADMIN_CLOSE, channel->id);
}

/* The caller has logged why. */
void mg_channel_fail_locked(struct mg_channel *channel, enum mg_channel_error error)
{
	if (channel->failed)
		return;
	channel->failed = true;
	stop_locked(channel);
	/* Pairs with the client's load, after which it may read the log. */
	smp_store_release(&channel->page->error, error);
	mg_host_call(channel->gpu->driver, wake, &channel->page->wake);
}

void mg_channels_fail_all_locked(struct mg_gpu *gpu, enum mg_channel_error error, u32 cause)
{
	struct mg_channel *channel;

	mg_for_each_channel(channel, gpu)
		if (!channel->failed)
			mg_xid_locked(gpu, 45, &channel->task, "Ch %08x caused by previous Xid %u",
				      channel->id, cause);
	gpu->last_xid = cause;
	mg_recovery_update_locked(gpu);
	mg_for_each_channel(channel, gpu)
		mg_channel_fail_locked(channel, error);
}

static int admit_locked(struct mg_gpu *gpu, struct mg_channel *channel)
{
	struct mg_channel *other;

	if (gpu->drained || gpu->compute_mode == MG_COMPUTE_PROHIBITED)
		return -EBUSY;
	mg_for_each_channel(other, gpu)
		if (gpu->compute_mode == MG_COMPUTE_EXCLUSIVE)
			return -EBUSY;
	while (gpu->channels[channel->id])
		if (++channel->id == MG_MAX_CHANNELS)
			return -EUSERS;
	channel->salt = SALT_BITS | gpu->nr_salts++;
	return 0;
}

static bool has_peer_locked(const struct mg_channel *channel)
{
	for (int i = 0; i < MG_MAX_GPUS; i++)
		if (channel->vm->channels[i] &&
		    channel->vm->channels[i]->peers[channel->gpu->info.minor])
			return true;
	return false;
}

static int start_locked(struct mg_gpu *gpu, struct mg_channel *channel)
{
	const struct mg_arena *addresses = &channel->vm->addresses;
	int ret = admit_locked(gpu, channel);

	if (ret)
		return ret;
	mg_gpu_check_locked(gpu);
	if (!gpu->error)
		ret = mg_firmware_up_locked(gpu) ?:
						   mg_admin_locked(gpu, MG_ADMIN_OPEN, channel->id,
								   (u8 *)channel->page - gpu->driver->config.aperture,
								   addresses->start, addresses->end - addresses->start,
								   channel->salt);
	if (!gpu->error && !ret && has_peer_locked(channel))
		ret = mg_admin_locked(gpu, MG_ADMIN_EXPORT, channel->id);
	mg_gpu_check_vitals_locked(gpu);
	if (READ_ONCE(gpu->driver->halted))
		gpu->error = MG_CHANNEL_FAILURE;
	if (ret && !gpu->error) {
		mg_firmware_down_if_unused_locked(gpu);
		return ret;
	}
	gpu->channels[channel->id] = channel;
	channel->running = !gpu->error;
	if (gpu->error)
		mg_channel_fail_locked(channel, gpu->error);
	else
		mg_watchdog_start(gpu);
	return 0;
}

static void detach_locked(struct mg_vm *vm, struct mg_channel *channel)
{
	struct mg_gpu *gpu = channel->gpu;

	mutex_lock(&gpu->lock);
	/* A client may leave without waiting for the command that failed. */
	mg_gpu_check_locked(gpu);
	stop_locked(channel);
	mutex_unlock(&gpu->lock);

	mg_vm_free_target_locked(vm, gpu->info.minor);

	mutex_lock(&gpu->lock);
	gpu->channels[channel->id] = NULL;
	mutex_unlock(&gpu->lock);
	vm->channels[gpu->info.minor] = NULL;
	channel->home->nr_channels--;
}

static int attach_locked(struct mg_vm *vm, struct mg_channel *channel, u64 address)
{
	struct mg_buffer *home = mg_vm_find_locked(vm, address);
	struct mg_gpu *gpu = channel->gpu;
	int ret;

	if (vm->channels[gpu->info.minor])
		return -EEXIST;
	if (!home || home->target != MG_TARGET_HOST || home->nr_channels || home->origin ||
	    list_empty(&home->extents) || home->addresses.size < sizeof(*channel->page))
		return -EINVAL;
	channel->home = home;
	channel->page =
		(void *)(gpu->driver->config.aperture +
			 list_first_entry(&home->extents, struct mg_extent, node)->range.start);
	mutex_lock(&gpu->lock);
	ret = start_locked(gpu, channel);
	mutex_unlock(&gpu->lock);
	if (ret)
		return ret;
	home->nr_channels++;
	vm->channels[gpu->info.minor] = channel;
	ret = mg_vm_map_target_locked(channel, MG_TARGET_HOST);
	if (ret)
		detach_locked(vm, channel);
	return ret;
}

int mg_ioctl_channel_create(struct mg_file *file, void *argument)
{
	struct mg_channel_create *args = argument;
	struct mg_channel *channel;
	int ret = -EINVAL;

	if (file->channel)
		return -EEXIST;
	if (mg_fabric_is_down(file->driver))
		return -ENOLINK;
	channel = kvzalloc(sizeof(*channel), GFP_KERNEL);
	if (!channel)
		return -ENOMEM;
	channel->gpu = file->gpu;
	channel->task = file->task;
	channel->vm = mg_vm_get_by_token(file->driver, args->token);
	if (!channel->vm)
		goto err_free;
	mutex_lock(&channel->vm->lock);
	ret = attach_locked(channel->vm, channel, args->address);
	mutex_unlock(&channel->vm->lock);
	if (ret)
		goto err_put_vm;
	file->channel = channel;
	args->doorbell_offset = (u64)file->minor * MG_DOORBELL_SIZE;
	args->id = channel->id;
	args->salt = channel->salt;
	return 0;

err_put_vm:
	mg_vm_put(channel->vm);
err_free:
	kvfree(channel);
	return ret;
}

int mg_ioctl_channel_destroy(struct mg_file *file, void *argument)
{
	struct mg_channel *channel = file->channel;

	if (!channel)
		return -EINVAL;
	mutex_lock(&channel->vm->lock);
	detach_locked(channel->vm, channel);
	mutex_unlock(&channel->vm->lock);
	mg_vm_put(channel->vm);
	kvfree(channel);
	file->channel = NULL;
	return 0;
}
