// SPDX-License-Identifier: MIT
/*
 * A GPU's state machine. An interrupt carries no cause, so every check looks at all registers
 * and acts on what differs from what the driver knows. The driver never resets a GPU by itself:
 * it fails the clients, says what is needed, and waits for an operator.
 */
#include "core.h"

static const u8 next_states[MG_NR_GPU_STATES] = {
	[MG_GPU_LIVE] = BIT(MG_GPU_WEDGED) | BIT(MG_GPU_RESETTING) | BIT(MG_GPU_GONE),
	[MG_GPU_WEDGED] = BIT(MG_GPU_RESETTING) | BIT(MG_GPU_GONE),
	[MG_GPU_RESETTING] = BIT(MG_GPU_LIVE) | BIT(MG_GPU_WEDGED) | BIT(MG_GPU_GONE),
	[MG_GPU_GONE] = BIT(MG_GPU_RESETTING),
};

static const char *const recovery_names[] = {
	[MG_RECOVERY_NONE] = "None",
	[MG_RECOVERY_RESET] = "GPU Reset Required",
	[MG_RECOVERY_REBOOT] = "Node Reboot Required",
	[MG_RECOVERY_DRAIN_AND_RESET] = "Drain and Reset",
};

static bool change_state_locked(struct mg_gpu *gpu, enum mg_gpu_state state)
{
	if (!(next_states[gpu->state] & BIT(state)))
		return false;
	gpu->state = state;
	return true;
}

static enum mg_recovery needed_recovery_locked(struct mg_gpu *gpu)
{
	if (READ_ONCE(gpu->driver->needs_reboot))
		return MG_RECOVERY_REBOOT;
	if (gpu->state != MG_GPU_LIVE || gpu->wants_reset)
		return MG_RECOVERY_RESET;
	return mg_ras_is_pending_locked(gpu) ? MG_RECOVERY_DRAIN_AND_RESET : MG_RECOVERY_NONE;
}

void mg_recovery_update_locked(struct mg_gpu *gpu)
{
	enum mg_recovery old = gpu->recovery;

	gpu->recovery = needed_recovery_locked(gpu);
	if (gpu->recovery == old)
		return;
	/* Monitors take any Xid for bad news, so the end of trouble gets only its event. */
	if (gpu->recovery != MG_RECOVERY_NONE) {
		u32 cause = gpu->last_xid;

		mg_xid_locked(gpu, 154, NULL,
			      "GPU recovery action changed from 0x%x (%s) to 0x%x (%s)", old,
			      recovery_names[old], gpu->recovery, recovery_names[gpu->recovery]);
		gpu->last_xid = cause ?: gpu->last_xid;
	}
	mg_event_post(gpu, MG_EVENT_RECOVERY, gpu->recovery);
}

/* The caller has logged why. Clients hear last, so one that sees its error finds all the rest. */
void mg_gpu_fail_locked(struct mg_gpu *gpu, enum mg_gpu_state state, enum mg_channel_error error)
{
	if (!change_state_locked(gpu, state))
		return;
	gpu->error = error;
	mg_firmware_down_locked(gpu);
	mg_event_post(gpu, MG_EVENT_UNAVAILABLE, 0);
	mg_channels_fail_all_locked(gpu, error, gpu->last_xid);
}

static void lose_locked(struct mg_gpu *gpu)
{
	struct mg_driver *driver = gpu->driver;
	struct mg_channel *channel;
	struct mg_gpu *other;

	mg_xid_locked(gpu, 79, NULL, "GPU has fallen off the bus.");
	mg_log(driver, MG_LOG_ERROR, "NVRM: GPU " MG_BDF_FORMAT ": GPU has fallen off the bus.",
	       MG_BDF_ARGS(gpu->slot));
	mg_log(driver, MG_LOG_ERROR, "NVRM: GPU " MG_BDF_FORMAT ": GPU serial number is %s.",
	       MG_BDF_ARGS(gpu->slot), gpu->info.serial);
	/* Address spaces span GPUs, so losing one that is in use puts the whole node in doubt. */
	mg_for_each_channel(channel, gpu)
		WRITE_ONCE(driver->needs_reboot, true);
	mg_gpu_fail_locked(gpu, MG_GPU_GONE, MG_CHANNEL_FAILURE);
	if (READ_ONCE(driver->needs_reboot) && !READ_ONCE(driver->halted))
		mg_for_each_gpu(other, driver)
			queue_work(system_long_wq, &other->interrupt_work);
}

static void report_poison_locked(struct mg_gpu *gpu, u64 address)
{
	mg_ras_check_locked(gpu);
	mg_ras_dram_error_locked(gpu, NULL, address);
	mg_xid_locked(gpu, 95, NULL, "Uncontained: FBHUB. RST: Yes, D-RST: No");
	mg_event_post(gpu, MG_EVENT_POISON_FATAL, 0);
	mg_gpu_fail_locked(gpu, MG_GPU_WEDGED, MG_CHANNEL_ECC);
}

/* Returns whether the GPU can still run anything. Makes no call to the firmware. */
bool mg_gpu_check_vitals_locked(struct mg_gpu *gpu)
{
	u32 status = readl(&gpu->regs->status), firmware = readl(&gpu->regs->firmware_state);
	u32 cause = readl(&gpu->regs->crash_cause), words[MG_HALT_WORDS];
	u64 poison = readq(&gpu->regs->poison_address);

	memcpy_fromio(words, gpu->regs->halt_words, sizeof(words));
	if ((gpu->state == MG_GPU_LIVE || gpu->state == MG_GPU_WEDGED) && !mg_gpu_answers(gpu))
		lose_locked(gpu);
	if (gpu->state != MG_GPU_LIVE)
		return false;
	if (status & MG_STATUS_UNCONTAINED) {
		report_poison_locked(gpu, poison);
	} else if (firmware == MG_FIRMWARE_CRASHED) {
		mg_xid_locked(gpu, 120, NULL,
			      "GSP task exception: terminated (cause:0x%x) @ pc:0x0, task:1",
			      cause);
		mg_gpu_fail_locked(gpu, MG_GPU_WEDGED, MG_CHANNEL_FAILURE);
	} else if (firmware == MG_FIRMWARE_HALTED) {
		mg_xid_locked(gpu, 62, NULL, "%08x %08x %08x %08x %08x %08x %08x %08x", words[0],
			      words[1], words[2], words[3], words[4], words[5], words[6], words[7]);
		mg_gpu_fail_locked(gpu, MG_GPU_WEDGED, MG_CHANNEL_FAILURE);
	}
	return gpu->state == MG_GPU_LIVE;
}

static void check_links_locked(struct mg_gpu *gpu)
{
	u32 down = readl(&gpu->regs->nvlinks_down);

	if (!mg_gpu_answers(gpu))
		return;
	for (u32 link = 0; link < MG_MAX_NVLINKS; link++) {
		if (!(down & ~gpu->links_down & BIT(link)))
			continue;
		mg_xid_locked(
			gpu, 74, NULL,
			"NVLink: fatal error detected on link %u(0x0, 0x0, 0x10000, 0x0, 0x0, 0x0, 0x0)",
			link);
		gpu->wants_reset = true;
	}
	gpu->links_down = down;
}

static void try_firmware_locked(struct mg_gpu *gpu)
{
	int ret = mg_firmware_up_locked(gpu) ?: mg_admin_locked(gpu, MG_ADMIN_PING);

	if (ret && ret != -EIO) {
		mg_xid_locked(gpu, 120, NULL,
			      "GSP task exception: cannot start (cause:0x%x) @ pc:0x0, task:1",
			      -ret);
		mg_gpu_fail_locked(gpu, MG_GPU_WEDGED, MG_CHANNEL_FAILURE);
	}
	mg_firmware_down_if_unused_locked(gpu);
}

void mg_gpu_check_locked(struct mg_gpu *gpu)
{
	struct mg_channel *channel;
	u32 status;

	if (gpu->state == MG_GPU_RESETTING || READ_ONCE(gpu->driver->halted))
		return;
	mg_gpu_check_vitals_locked(gpu);
	mg_for_each_channel(channel, gpu)
		mg_trap_check_locked(channel);
	mg_ras_check_locked(gpu);
	check_links_locked(gpu);
	status = readl(&gpu->regs->status);
	if (mg_gpu_check_vitals_locked(gpu)) {
		/* While there is firmware, the trap of the poison's victim says so, and names it. */
		if (status & MG_STATUS_SRAM_POISON && !gpu->has_firmware) {
			gpu->wants_reset = true;
			gpu->error = MG_CHANNEL_ECC;
		}
		if (status & MG_STATUS_CHECK_FIRMWARE)
			try_firmware_locked(gpu);
	}
	mg_recovery_update_locked(gpu);
}

/* After a probe or a reset: forgets all but the operator's settings, and looks afresh. */
void mg_gpu_start_locked(struct mg_gpu *gpu)
{
	gpu->error = MG_CHANNEL_OK;
	gpu->wants_reset = false;
	gpu->links_down = 0;
	gpu->last_xid = 0;
	gpu->clocks = (struct mg_clock_settings){ 0 };
	memcpy_toio(&gpu->regs->clocks, &gpu->clocks, sizeof(gpu->clocks));
	mg_board_locked(gpu, MG_BOARD_SET_CLOCKS);
	mg_ras_start_locked(gpu);
	change_state_locked(gpu, MG_GPU_LIVE);
	mg_gpu_check_locked(gpu);
}

/* It has no channels. From here until it is started, nothing that it does is looked at. */
void mg_gpu_retire_locked(struct mg_gpu *gpu)
{
	change_state_locked(gpu, MG_GPU_RESETTING);
	mg_firmware_down_locked(gpu);
}

/* It has no channels. Fails if the GPU is lost, or does not come back. */
int mg_gpu_reset_locked(struct mg_gpu *gpu)
{
	mg_gpu_check_locked(gpu);
	if (gpu->state != MG_GPU_LIVE && gpu->state != MG_GPU_WEDGED)
		return -EIO;
	mg_gpu_retire_locked(gpu);
	mg_board_locked(gpu, MG_BOARD_RESET);
	mg_gpu_start_locked(gpu);
	try_firmware_locked(gpu);
	if (gpu->state != MG_GPU_LIVE)
		return -EIO;
	mg_log(gpu->driver, MG_LOG_INFO, "NVRM: GPU " MG_BDF_FORMAT ": reset",
	       MG_BDF_ARGS(gpu->slot));
	return 0;
}
