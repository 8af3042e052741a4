/* SPDX-License-Identifier: MIT */
/*
 * The node's own way into the module: one ioctl on a file that does not hold it. It can do only
 * what the daemon does to a driver in its own process.
 */
#ifndef MG_DRIVER_KERNEL_CONTROL_H
#define MG_DRIVER_KERNEL_CONTROL_H

#include "driver/core/driver.h"

#define MG_CONTROL_NAME "mockgpu"
/* Starts a line of the kernel's log that is for the node's history: a source, then its text. */
#define MG_NOTE_PREFIX "nvidia: noted "
#define MG_MAX_LISTED_USERS 8

/* What each takes as its number follows. */
enum mg_control_op {
	MG_CONTROL_DESCRIBE,
	MG_CONTROL_HOLD, /* a service */
	MG_CONTROL_RELEASE, /* a service */
	MG_CONTROL_SET_VERSION,
	MG_CONTROL_CATCH_UP, /* a minor */
	MG_CONTROL_PROBE_AGAIN, /* a minor */
	MG_CONTROL_USERS, /* a minor or MG_ANY_MINOR; the result is their count */
	MG_CONTROL_IOCTL, /* a command of nvidiactl */
	MG_CONTROL_TRAP, /* a pid, whose next call to free memory never returns */
	MG_CONTROL_NR_TRAPPED, /* the result */
	MG_NR_CONTROL_OPS
};

struct mg_control {
	u32 op;
	u32 number;
	union {
		struct mg_driver_state state;
		char text[MG_MAX_IOCTL_SIZE];
		struct mg_task users[MG_MAX_LISTED_USERS];
		u64 argument[MG_MAX_IOCTL_SIZE / sizeof(u64)];
	};
};

#define MG_IOCTL_CONTROL _IOWR(MG_IOCTL_TYPE, 0xff, struct mg_control)

#endif
