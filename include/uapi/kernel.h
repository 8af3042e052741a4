/* SPDX-License-Identifier: MIT */
/*
 * What only the kernel module has. Any of its device files maps the aperture, by the offsets that
 * other ioctls return. No futex reaches across a bus, so these two stand in for one.
 */
#ifndef MG_UAPI_KERNEL_H
#define MG_UAPI_KERNEL_H

#include "uapi/ioctl.h"

/* Only a guest has this: the folder of its kernel's modules. */
#define MG_GUEST_MODULES "/run/mockgpu/kernel"

#define MG_MAJOR 195
#define MG_UVM_MAJOR 511

/* Returns once the word is not @seen, the time is over, or any GPU has had news. */
struct mg_sleep {
	__u64 address;
	__u32 seen;
	__u32 timeout_ms;
};

/* Changes the word of a GPU's doorbell, and wakes the firmware that sleeps on it. */
struct mg_kick {
	__u32 minor;
	__u32 pad;
};

#define MG_IOCTL_SLEEP _IOW(MG_IOCTL_TYPE, 0xf0, struct mg_sleep)
#define MG_IOCTL_KICK _IOW(MG_IOCTL_TYPE, 0xf1, struct mg_kick)

#endif
