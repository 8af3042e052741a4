// SPDX-License-Identifier: MIT
/* Turns the trap that stopped a channel into Xid lines, and into an error for its client. */
#include "core.h"

#define SMS_PER_TPC 2
#define TPCS_PER_GPC 9
#define COMPUTE_CLASS 0xcbc0

static u32 gpc_of(const struct mg_trap *trap)
{
	return trap->sm / SMS_PER_TPC / TPCS_PER_GPC;
}

static u32 tpc_of(const struct mg_trap *trap)
{
	return trap->sm / SMS_PER_TPC % TPCS_PER_GPC;
}

#define channel_xid(channel, xid, ...) \
	mg_xid_locked((channel)->gpu, xid, &(channel)->task, __VA_ARGS__)

static void report_mmu_fault(struct mg_channel *channel, const struct mg_trap *trap,
			     const char *text)
{
	char engine[48] = "CE0 HUBCLIENT_CE0";

	if (!(trap->flags & MG_TRAP_COPY_ENGINE))
		scnprintf(engine, sizeof(engine), "GRAPHICS GPC%u GPCCLIENT_T1_%u", gpc_of(trap),
			  tpc_of(trap));
	channel_xid(
		channel, 31,
		"channel 0x%08x, intr 00000000. MMU Fault: ENGINE %s faulted @ 0x%x_%08x. Fault is of type FAULT_PDE ACCESS_TYPE_VIRT_%s",
		channel->id, engine, (u32)(trap->address >> 32), (u32)trap->address,
		trap->flags & MG_TRAP_WRITE ? "WRITE" : "READ");
}

static void report_stop(struct mg_channel *channel, const struct mg_trap *trap, const char *text)
{
	channel_xid(channel, 43, "Ch %08x", channel->id);
}

static void report_exception(struct mg_channel *channel, const struct mg_trap *trap,
			     const char *text)
{
	channel_xid(channel, 13, "Graphics SM Warp Exception on (GPC %u, TPC %u, SM %u): %s",
		    gpc_of(trap), tpc_of(trap), trap->sm % SMS_PER_TPC, text);
	report_stop(channel, trap, text);
}

static void report_corruption(struct mg_channel *channel, const struct mg_trap *trap,
			      const char *text)
{
	channel_xid(channel, 32, "Channel ID %08x intr0 00040000", channel->id);
}

static void report_bad_command(struct mg_channel *channel, const struct mg_trap *trap,
			       const char *text)
{
	channel_xid(channel, 69,
		    "Class Error: ChId %04x, Class %08x, Offset %08x, Data %08x, ErrorCode %08x",
		    channel->id, COMPUTE_CLASS, (u32)(trap->address % MG_RING_SIZE), trap->opcode,
		    trap->kind);
}

static void contain(struct mg_channel *channel, const struct mg_trap *trap)
{
	struct mg_gpu *gpu = channel->gpu;

	if (gpu->model->ecc != MG_ECC_REMAPS_ROWS) {
		mg_channels_fail_all_locked(gpu, MG_CHANNEL_ECC, 48);
		return;
	}
	channel_xid(channel, 94, "Contained: %s (0x%x). RST: No, D-RST: No",
		    trap->flags & MG_TRAP_COPY_ENGINE ? "CE User Channel" : "SM", trap->sm);
	mg_event_post(gpu, MG_EVENT_POISON_CONTAINED, 0);
}

static void report_dram(struct mg_channel *channel, const struct mg_trap *trap, const char *text)
{
	mg_ras_count_locked(channel->gpu, MG_ECC_DRAM_UNCORRECTED, 1);
	mg_ras_dram_error_locked(channel->gpu, &channel->task, trap->address);
	mg_ras_retire_locked(channel->gpu, &channel->task, trap->address);
	contain(channel, trap);
}

static void report_sram(struct mg_channel *channel, const struct mg_trap *trap, const char *text)
{
	mg_ras_count_locked(channel->gpu, MG_ECC_SRAM_UNCORRECTED, 1);
	channel_xid(
		channel, 48,
		"An uncorrectable ECC error has been detected on the GPU in the SM at gpc %u, tpc %u.",
		gpc_of(trap), tpc_of(trap));
	channel->gpu->wants_reset = true;
	channel->gpu->error = MG_CHANNEL_ECC;
	contain(channel, trap);
}

static void report_dead_link(struct mg_channel *channel, const struct mg_trap *trap,
			     const char *text)
{
	channel_xid(channel, 45, "Ch %08x caused by previous Xid 74", channel->id);
}

static void report_no_memory(struct mg_channel *channel, const struct mg_trap *trap,
			     const char *text)
{
	mg_log(channel->gpu->driver, MG_LOG_WARNING,
	       "NVRM: GPU " MG_BDF_FORMAT ": the host has no memory left for the work of pid %u",
	       MG_BDF_ARGS(channel->gpu->slot), channel->task.pid);
}

static const struct trap_type {
	enum mg_channel_error error;
	void (*report)(struct mg_channel *channel, const struct mg_trap *trap, const char *text);
	const char *text;
} trap_types[MG_NR_TRAPS] = {
	[MG_TRAP_UNMAPPED] = { MG_CHANNEL_ILLEGAL_ADDRESS, report_mmu_fault, NULL },
	[MG_TRAP_OUT_OF_RANGE] = { MG_CHANNEL_ILLEGAL_ADDRESS, report_exception,
				   "Out Of Range Address" },
	[MG_TRAP_MISALIGNED] = { MG_CHANNEL_MISALIGNED, report_exception, "Misaligned Address" },
	[MG_TRAP_STACK_OVERFLOW] = { MG_CHANNEL_STACK, report_exception, "Stack Error" },
	[MG_TRAP_INVALID_PC] = { MG_CHANNEL_INVALID_PC, report_exception, "Invalid PC" },
	[MG_TRAP_ILLEGAL_INSTRUCTION] = { MG_CHANNEL_ILLEGAL_INSTRUCTION, report_exception,
					  "Illegal Instruction Encoding" },
	[MG_TRAP_SOFTWARE] = { MG_CHANNEL_FAILURE, report_stop, NULL },
	[MG_TRAP_ASSERT] = { MG_CHANNEL_ASSERT, report_stop, NULL },
	[MG_TRAP_DRAM_ECC] = { MG_CHANNEL_ECC, report_dram, NULL },
	[MG_TRAP_SRAM_ECC] = { MG_CHANNEL_ECC, report_sram, NULL },
	[MG_TRAP_NVLINK] = { MG_CHANNEL_NVLINK, report_dead_link, NULL },
	[MG_TRAP_BAD_CHECKSUM] = { MG_CHANNEL_FAILURE, report_corruption, NULL },
	[MG_TRAP_BAD_COMPLETION] = { MG_CHANNEL_FAILURE, report_corruption, NULL },
	[MG_TRAP_BAD_COMMAND] = { MG_CHANNEL_FAILURE, report_bad_command, NULL },
	[MG_TRAP_NO_MEMORY] = { MG_CHANNEL_NO_MEMORY, report_no_memory, NULL },
};

void mg_trap_handle_locked(struct mg_channel *channel, const struct mg_trap *trap)
{
	const struct trap_type *type = &trap_types[trap->kind];
	/* A program cannot aim a copy badly: the runtime checks both ends before it sends one. */
	bool engine_failed = trap->kind == MG_TRAP_UNMAPPED && trap->flags & MG_TRAP_COPY_ENGINE;

	type->report(channel, trap, type->text);
	mg_recovery_update_locked(channel->gpu);
	mg_channel_fail_locked(channel, engine_failed ? MG_CHANNEL_FAILURE : type->error);
}

void mg_trap_check_locked(struct mg_channel *channel)
{
	struct mg_trap __iomem *reported = &mg_channel_regs(channel)->trap;
	struct mg_trap trap;

	/* Pairs with the firmware's write of the kind, after the rest. */
	if (!channel->running || channel->failed || !readl(&reported->kind))
		return;
	memcpy_fromio(&trap, reported, sizeof(trap));
	if (mg_gpu_answers(channel->gpu) && trap.kind && trap.kind < MG_NR_TRAPS)
		mg_trap_handle_locked(channel, &trap);
}
