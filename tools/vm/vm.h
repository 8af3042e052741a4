/* SPDX-License-Identifier: MIT */
/*
 * A node's guest, as the daemon sees it.
 *
 * For each boot the daemon starts the launcher, which runs QEMU with the boards plugged in. In the
 * guest, process 1 is the sandbox's init with two more threads. One is the far end of a wire, over
 * which the node's sockets work as they do in a sandbox. The other is the agent: it makes the
 * daemon's calls to the module, and sends it the kernel's log.
 */
#ifndef MG_TOOLS_VM_H
#define MG_TOOLS_VM_H

#include <limits.h>

#include "driver/kernel/control.h"
#include "hw/platform.h"
#include "tools/node/protocol.h"

#define MG_LAUNCHER_PROGRAM "mockgpu-launch"
/* In the node's folder. */
#define MG_GUEST_LOGS MG_GUEST_DIR "/log"
#define MG_GUEST_DISK MG_GUEST_DIR "/disk"
#define MG_GUEST_CONSOLE MG_GUEST_DIR "/console"

/* On bus 0, the others are the machine's own. */
#define MG_FIRST_FREE_DEVICE 0x02
#define MG_LAST_FREE_DEVICE 0x1b

/* What the guest is told first. The launcher fills in the rest, from @top on. */
struct mg_guest_setup {
	char dir[PATH_MAX], folder[PATH_MAX];
	char boot_id[40];
	u32 nr_gpus, hides_truth;
	char top[PATH_MAX], modules[PATH_MAX];
	char host_name[HOST_NAME_MAX + 1];
};

/* The first packet on the link, which is the launcher's standard input. It inherits these too. */
struct mg_guest_plan {
	struct mg_guest_setup setup;
	struct mg_platform platform;
	int aperture;
	struct mg_guest_wiring {
		int memory, interrupt, doorbells[MG_NR_DOORBELLS];
	} boards[MG_MAX_GPUS];
};

/* The agent's own ops, after the module's. */
enum {
	MG_AGENT_SET_CLOCK = MG_NR_CONTROL_OPS, /* argument: a struct timespec */
	MG_AGENT_INSERT, /* text: a module's name */
	MG_AGENT_REMOVE,
	MG_AGENT_HIDE, /* text: a path */
	MG_AGENT_STICK, /* number: a minor */
	MG_AGENT_HALT,
	MG_AGENT_LOG, /* from it, at any time. text: lines of "PRIORITY;TEXT" */
};

/* Each further packet. What the kernel had logged before a reply arrives before it. */
struct mg_guest_call {
	s32 result; /* -ENXIO where the module is not loaded */
	struct mg_control control;
};

#endif
