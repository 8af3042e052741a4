// SPDX-License-Identifier: MIT
/*
 * Requests to the board and to its firmware. A firmware is late only for the ticks in which the
 * board says that its core has stopped, so one that merely gets no CPU is never given up.
 */
#include "core.h"

/* For a firmware that ticks and still never answers. */
#define BACKSTOP_TICKS (300000 / MG_TICK_MS)

static void post_locked(struct mg_gpu *gpu, enum mg_doorbell_id id,
			const struct mg_request *request)
{
	struct mg_mailbox __iomem *mailbox = &gpu->regs->mailbox[id];

	writel(request->op, &mailbox->op);
	for (int i = 0; i < MG_MAILBOX_ARGS; i++)
		writeq(request->args[i], &mailbox->args[i]);
	writel(++gpu->posted[id], &mailbox->posted);
	mg_host_call(gpu->driver, ring, gpu->info.minor, id);
}

static bool is_answered(struct mg_gpu *gpu, enum mg_doorbell_id id)
{
	return readl(&gpu->regs->mailbox[id].done) == gpu->posted[id];
}

static int result_of(struct mg_gpu *gpu, enum mg_doorbell_id id)
{
	int result = (s32)readl(&gpu->regs->mailbox[id].result);

	return mg_gpu_answers(gpu) ? result : -EIO;
}

int mg_board_request_locked(struct mg_gpu *gpu, const struct mg_request *request)
{
	if (!mg_gpu_answers(gpu))
		return -EIO;
	post_locked(gpu, MG_DOORBELL_BOARD, request);
	while (!wait_event_timeout(gpu->wait,
				   is_answered(gpu, MG_DOORBELL_BOARD) || !mg_gpu_answers(gpu),
				   msecs_to_jiffies(MG_TICK_MS)))
		;
	return result_of(gpu, MG_DOORBELL_BOARD);
}

static bool has_booted(struct mg_gpu *gpu)
{
	return readl(&gpu->regs->firmware_state) == MG_FIRMWARE_READY;
}

static bool has_answered(struct mg_gpu *gpu)
{
	return is_answered(gpu, MG_DOORBELL_FIRMWARE);
}

static bool may_yet_answer(struct mg_gpu *gpu)
{
	u32 state = readl(&gpu->regs->firmware_state);

	return (state == MG_FIRMWARE_BOOTING || state == MG_FIRMWARE_READY) &&
	       !READ_ONCE(gpu->driver->halted);
}

static void give_up_locked(struct mg_gpu *gpu, const struct mg_request *request, u32 waited_ms)
{
	mg_xid_locked(
		gpu, 119, NULL,
		"Timeout after %us of waiting for RPC response from GPU%u GSP! Expected function 76 (GSP_RM_CONTROL) sequence %u (0x%x 0x%llx).",
		DIV_ROUND_UP(waited_ms, 1000), gpu->info.minor, gpu->posted[MG_DOORBELL_FIRMWARE],
		request->op, request->args[0]);
	mg_gpu_fail_locked(gpu, MG_GPU_WEDGED, MG_CHANNEL_FAILURE);
}

static int await_firmware_locked(struct mg_gpu *gpu, bool (*is_done)(struct mg_gpu *gpu),
				 const struct mg_request *request)
{
	u32 silent_ms = 0;

	for (u32 ticks = 1;; ticks++) {
		bool woken = wait_event_timeout(gpu->wait, is_done(gpu) || !may_yet_answer(gpu),
						msecs_to_jiffies(MG_TICK_MS));

		if (is_done(gpu))
			return 0;
		if (READ_ONCE(gpu->driver->halted) || !mg_gpu_check_vitals_locked(gpu))
			return -EIO;
		/* It has been stopped, and the board is about to say why. */
		if (woken)
			msleep(1);
		else if (mg_board_locked(gpu, MG_BOARD_FIRMWARE_PULSE) == 1)
			silent_ms = 0;
		else
			silent_ms += MG_TICK_MS;
		if (silent_ms >= gpu->driver->config.timeouts.firmware_ms ||
		    ticks == BACKSTOP_TICKS) {
			give_up_locked(gpu, request, ticks * MG_TICK_MS);
			return -EIO;
		}
	}
}

int mg_admin_request_locked(struct mg_gpu *gpu, const struct mg_request *request)
{
	if (!gpu->has_firmware || !mg_gpu_check_vitals_locked(gpu))
		return -EIO;
	post_locked(gpu, MG_DOORBELL_FIRMWARE, request);
	return await_firmware_locked(gpu, has_answered, request) ?:
		       result_of(gpu, MG_DOORBELL_FIRMWARE);
}

int mg_firmware_up_locked(struct mg_gpu *gpu)
{
	int ret;

	if (gpu->has_firmware)
		return 0;
	if (READ_ONCE(gpu->driver->halted) || !mg_gpu_check_vitals_locked(gpu))
		return -EIO;
	ret = mg_board_locked(gpu, MG_BOARD_FIRMWARE_START);
	if (ret)
		return mg_gpu_check_vitals_locked(gpu) ? ret : -EIO;
	gpu->has_firmware = true;
	return await_firmware_locked(gpu, has_booted, MG_REQUEST(MG_ADMIN_PING, 0));
}

/* From here on nothing touches a client's memory, so it may be freed. */
void mg_firmware_down_locked(struct mg_gpu *gpu)
{
	struct mg_channel *channel;

	if (gpu->has_firmware)
		mg_board_locked(gpu, MG_BOARD_FIRMWARE_STOP);
	gpu->has_firmware = false;
	mg_for_each_channel(channel, gpu)
		channel->running = false;
}

void mg_firmware_down_if_unused_locked(struct mg_gpu *gpu)
{
	struct mg_channel *channel;

	mg_for_each_channel(channel, gpu)
		if (channel->running)
			return;
	mg_firmware_down_locked(gpu);
}
