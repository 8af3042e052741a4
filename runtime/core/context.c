// SPDX-License-Identifier: MIT
/* A context's life, from a device's first use until its reset, and its access to peers. */
#include <sys/mman.h>

#include "front.h"
#include "runtime.h"

#define DEFAULT_STACK_SIZE 1024
#define DEFAULT_HEAP_SIZE (8u << 20)

__thread int mg_current_device;

static bool is_active(const struct mg_context *context)
{
	return smp_load_acquire(&mg_runtime.active) & BIT(context->device);
}

static void init_state(struct mg_context *context)
{
	mg_stream_init(&context->default_stream, context, MG_DEFAULT_LANE, 0);
	mg_stream_init(&context->load_stream, context, MG_LOAD_LANE, MG_STREAM_NON_BLOCKING);
	context->cache = MG_PREFER_NONE;
	context->gates = NULL;
	context->enabled_peers = 0;
	context->lent_peers = 0;
	context->stack_size = DEFAULT_STACK_SIZE;
	context->written = 0;
	context->seqno = 0;
	context->nr_lanes = MG_FIRST_USER_LANE;
	context->next_lane = MG_FIRST_USER_LANE;
	context->has_blocking_work = false;
	context->reply = NULL;
	context->scratch = NULL;
	context->heap_size = DEFAULT_HEAP_SIZE;
	context->has_heap = false;
	context->prints_lost = 0;
	memset(context->lanes, 0, sizeof(context->lanes));
	memset(context->peers, 0, sizeof(context->peers));
	INIT_LIST_HEAD(&context->handles);
	INIT_LIST_HEAD(&context->stagers.spare);
	INIT_LIST_HEAD(&context->stamps.spare);
}

static enum mg_error create_channel_locked(struct mg_context *context)
{
	struct mg_channel_create create = { .token = mg_runtime.token,
					    .address = (uintptr_t)context->page };
	enum mg_error error = mg_ioctl(context->file, MG_IOCTL_CHANNEL_CREATE, &create);
	void *doorbell;

	if (error)
		return error;
	context->salt = create.salt;
	doorbell = context->doorbell ?:
			   mmap(NULL, MG_DOORBELL_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				mg_runtime.aperture, create.doorbell_offset);
	if (doorbell == MAP_FAILED)
		return MG_ERROR_OUT_OF_MEMORY;
	context->doorbell = doorbell;
	return MG_SUCCESS;
}

static enum mg_error activate_locked(struct mg_context *context)
{
	enum mg_error error = mg_pages_start_locked();

	if (!error && !context->page)
		error = mg_pages_get(NULL, sizeof(*context->page), (void **)&context->page);
	if (error)
		return error;
	if (mg_dev_open(context->gpu.minor, &context->file))
		return MG_ERROR_DEVICE_UNAVAILABLE;
	init_state(context);
	error = create_channel_locked(context) ?: mg_reports_start_locked(context);
	if (error) {
		mg_dev_close(context->file);
		return error;
	}
	smp_store_release(&mg_runtime.active, mg_runtime.active | BIT(context->device));
	mg_registered_announce(context);
	return MG_SUCCESS;
}

static enum mg_error activate(struct mg_context *context)
{
	enum mg_error error = MG_SUCCESS;

	if (likely(is_active(context)))
		return MG_SUCCESS;
	pthread_mutex_lock(&mg_runtime.context_lock);
	if (!is_active(context))
		error = activate_locked(context);
	pthread_mutex_unlock(&mg_runtime.context_lock);
	/* Whatever went wrong, a reboot in the middle is the better explanation. */
	if (error)
		return mg_ioctl(mg_runtime.control, MG_IOCTL_NODE_INFO, &(struct mg_node_info){ 0 }) ?:
			       error;
	return mg_check_channels();
}

enum mg_error mg_context_current(struct mg_context **context)
{
	enum mg_error error = mg_enter();

	if (error)
		return error;
	mg_thread_is_bound = true;
	*context = &mg_runtime.contexts[mg_current_device];
	return activate(*context);
}

enum mg_error mg_context_of(int device, struct mg_context **context)
{
	enum mg_error error = mg_check_device(device) ?: mg_enter();

	if (error)
		return error;
	*context = &mg_runtime.contexts[device];
	return activate(*context);
}

static enum mg_error set_peer_locked(struct mg_context *context, int device,
				     enum mg_peer_access access)
{
	struct mg_peer peer = { mg_runtime.contexts[device].gpu.minor, access };
	enum mg_error error = mg_ioctl(context->file, MG_IOCTL_PEER, &peer);

	if (!error)
		WRITE_ONCE(context->peers[device], access);
	return error;
}

static void end_locked(struct mg_context *context)
{
	struct mg_context *peer;

	smp_store_release(&mg_runtime.active, mg_runtime.active & ~BIT(context->device));
	mg_handles_destroy(context);
	if (mg_sticky_error())
		mg_calls_drain();
	mg_imports_forget(context);
	mg_graph_memory_forget(context);
	mg_pools_forget(context);
	mg_lender_forget(&context->stagers);
	mg_lender_forget(&context->stamps);
	mg_memory_free_all(context);
	mg_dev_ioctl(context->file, MG_IOCTL_CHANNEL_DESTROY, NULL);
	mg_dev_close(context->file);
	mg_for_each_active(peer) {
		peer->enabled_peers &= ~BIT(context->device);
		peer->lent_peers &= ~BIT(context->device);
		if (peer->peers[context->device] == MG_PEER_FULL)
			set_peer_locked(peer, context->device, MG_PEER_COPY);
	}
	WRITE_ONCE(context->resets, context->resets + 1);
	memset(context->page, 0, offsetof(struct mg_channel_page, print));
}

/* It lets go of the GPU even after a sticky error, which stays. */
enum mg_error mg_device_reset(void)
{
	enum mg_error error = mg_in_callback ? MG_ERROR_NOT_PERMITTED : mg_start();
	struct mg_context *context;

	if (error)
		return error;
	context = &mg_runtime.contexts[mg_current_device];
	/* Other devices may be waiting on its fences, or using its memory. */
	if (is_active(context)) {
		mg_captures_forget(context);
		mg_wait_for_all();
		mg_calls_drain();
		mg_registered_forget(context);
	}
	pthread_mutex_lock(&mg_runtime.context_lock);
	if (is_active(context))
		end_locked(context);
	memset(mg_device_idle_limits(context->device), 0, MG_NR_IDLE_LIMITS * sizeof(size_t));
	pthread_mutex_unlock(&mg_runtime.context_lock);
	return MG_SUCCESS;
}

/* Lets its copy engine use the memory of @device. */
enum mg_error mg_context_reach(struct mg_context *context, int device)
{
	enum mg_error error = MG_SUCCESS;

	if (device == context->device || READ_ONCE(context->peers[device]))
		return MG_SUCCESS;
	pthread_mutex_lock(&mg_runtime.context_lock);
	if (!context->peers[device])
		error = set_peer_locked(context, device, MG_PEER_COPY);
	pthread_mutex_unlock(&mg_runtime.context_lock);
	return error;
}

enum mg_error mg_context_lend(int owner, int borrower)
{
	struct mg_context *context;
	enum mg_error error = mg_context_of(borrower, &context);

	if (error || owner == borrower)
		return error;
	pthread_mutex_lock(&mg_runtime.context_lock);
	if (context->peers[owner] != MG_PEER_FULL)
		error = set_peer_locked(context, owner, MG_PEER_FULL);
	context->lent_peers |= BIT(owner);
	pthread_mutex_unlock(&mg_runtime.context_lock);
	return error;
}

static enum mg_error switch_peer(int device, bool enable)
{
	struct mg_context *context;
	enum mg_error error = mg_context_current(&context);

	if (error)
		return error;
	if (device < 0 || device >= mg_runtime.nr_devices)
		return MG_ERROR_INVALID_DEVICE;
	if (device == context->device)
		return enable ? MG_ERROR_PEER_UNSUPPORTED : MG_ERROR_PEER_NOT_ENABLED;
	error = enable ? MG_SUCCESS : mg_context_wait(context);
	pthread_mutex_lock(&mg_runtime.context_lock);
	if (!error && enable == !!(context->enabled_peers & BIT(device)))
		error = enable ? MG_ERROR_PEER_ALREADY_ENABLED : MG_ERROR_PEER_NOT_ENABLED;
	if (!error && !(context->lent_peers & BIT(device)))
		error = set_peer_locked(context, device, enable ? MG_PEER_FULL : MG_PEER_COPY);
	if (!error)
		context->enabled_peers ^= BIT(device);
	pthread_mutex_unlock(&mg_runtime.context_lock);
	return error;
}

enum mg_error mg_peer_enable(int peer)
{
	return switch_peer(peer, true);
}

enum mg_error mg_peer_disable(int peer)
{
	return switch_peer(peer, false);
}
