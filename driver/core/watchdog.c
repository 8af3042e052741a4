// SPDX-License-Identifier: MIT
/*
 * Finds what raises no interrupt. It ticks while a GPU has running channels, and pings the
 * firmware only while they have work: that is the heartbeat, and the poll for lost signals.
 */
#include "core.h"

/* A lost doorbell holds a command back for one tick, and that is no stall. */
#define MIN_STALL_TICKS 3u
#define SAMPLE_NS (2 * MG_TICK_MS * NSEC_PER_MSEC)

void mg_watchdog_start(struct mg_gpu *gpu)
{
	queue_delayed_work(system_long_wq, &gpu->watchdog, msecs_to_jiffies(MG_TICK_MS));
}

static bool has_work_locked(struct mg_channel *channel)
{
	struct mg_channel_regs __iomem *regs = mg_channel_regs(channel);

	channel->watch.doorbell = READ_ONCE(channel->page->doorbell);
	return channel->watch.doorbell != readq(&regs->fetched) || readl(&regs->queued);
}

static void check_completions_locked(struct mg_channel *channel)
{
	u64 finished = readq(&mg_channel_regs(channel)->finished);

	if (finished == channel->watch.finished)
		return;
	channel->watch.finished = finished;
	for (u32 i = 0; i < MG_MAX_STREAMS; i++) {
		if (!mg_fence_is_sound(READ_ONCE(channel->page->fences[i].word), channel->salt)) {
			mg_trap_handle_locked(channel,
					      &(struct mg_trap){ .kind = MG_TRAP_BAD_COMPLETION });
			return;
		}
	}
}

/* The firmware has just answered a ping, and so has seen the doorbell as it was before that. */
static void check_stall_locked(struct mg_channel *channel)
{
	struct mg_channel_regs __iomem *regs = mg_channel_regs(channel);
	struct mg_watch *watch = &channel->watch;
	struct mg_gpu *gpu = channel->gpu;
	u32 limit = DIV_ROUND_UP(gpu->driver->config.timeouts.stall_ms, MG_TICK_MS);
	u64 fetched = readq(&regs->fetched);
	bool stalled =
		fetched == watch->fetched && fetched != watch->doorbell && !readl(&regs->full);

	watch->fetched = fetched;
	watch->stalled_ticks = stalled ? watch->stalled_ticks + 1 : 0;
	if (watch->stalled_ticks < max(limit, MIN_STALL_TICKS))
		return;
	mg_xid_locked(gpu, 109, &channel->task,
		      "channel 0x%08x, errorString CTX SWITCH TIMEOUT, Info 0x%llx", channel->id,
		      fetched);
	mg_gpu_fail_locked(gpu, MG_GPU_WEDGED, MG_CHANNEL_FAILURE);
}

static void check_kernel_locked(struct mg_channel *channel)
{
	u64 launch = readq(&mg_channel_regs(channel)->oldest_launch), now = ktime_get_ns();
	u32 limit_ms = channel->gpu->driver->config.timeouts.kernel_ms;
	struct mg_watch *watch = &channel->watch;

	if (!launch || launch != watch->launch)
		watch->launch_since_ns = now;
	watch->launch = launch;
	if (!limit_ms || now - watch->launch_since_ns < (u64)limit_ms * NSEC_PER_MSEC)
		return;
	mg_log(channel->gpu->driver, MG_LOG_WARNING,
	       "NVRM: krcWatchdog_IMPL: RC watchdog: GPU is probably locked!  Notify Timeout Seconds: %u",
	       DIV_ROUND_UP(limit_ms, 1000));
	mg_xid_locked(channel->gpu, 8, &channel->task, "channel 0x%08x", channel->id);
	mg_channel_fail_locked(channel, MG_CHANNEL_TIMEOUT);
}

static void sample_load_locked(struct mg_channel *channel)
{
	u64 busy = readq(&mg_channel_regs(channel)->busy_ns), now = ktime_get_ns();
	struct mg_watch *watch = &channel->watch;
	u64 percent = 100;

	if (now - watch->sampled_ns < SAMPLE_NS)
		return;
	if (watch->launch_since_ns > watch->sampled_ns)
		percent = min(percent, (busy - watch->busy_ns) * 100 / (now - watch->sampled_ns));
	watch->gpu_percent = percent;
	watch->busy_ns = busy;
	watch->sampled_ns = now;
}

static void (*const checks[])(struct mg_channel *channel) = {
	mg_trap_check_locked, check_completions_locked, check_stall_locked,
	check_kernel_locked,  sample_load_locked,
};

void mg_watchdog_work(struct work_struct *work)
{
	struct mg_gpu *gpu = container_of(to_delayed_work(work), struct mg_gpu, watchdog);
	struct mg_channel *channel;
	bool has_work = false;

	mutex_lock(&gpu->lock);
	mg_for_each_channel(channel, gpu)
		has_work |= channel->running && has_work_locked(channel);
	if (has_work)
		mg_admin_locked(gpu, MG_ADMIN_PING);
	mg_for_each_channel(channel, gpu)
		for (size_t i = 0; i < ARRAY_SIZE(checks); i++)
			if (channel->running && mg_gpu_answers(gpu))
				checks[i](channel);
	if (gpu->has_firmware)
		mg_watchdog_start(gpu);
	mutex_unlock(&gpu->lock);
}
