/* SPDX-License-Identifier: MIT */
/*
 * A node's boards as a guest sees them. Each is an ivshmem device whose shared memory is its
 * register file. One more, the aperture's, ends in a table that says what else the machine has.
 */
#ifndef MG_HW_PLATFORM_H
#define MG_HW_PLATFORM_H

#include "hw/regs.h"

#define MG_IVSHMEM_VENDOR 0x1af4
#define MG_IVSHMEM_DEVICE 0x1110
#define MG_IVSHMEM_CONTROL_BAR 0
#define MG_IVSHMEM_MEMORY_BAR 2
/* Takes a vector of peer 0, which is the host. A board's vectors are its doorbells. */
#define MG_IVSHMEM_DOORBELL 12

#define MG_PLATFORM_BAR_SIZE (16ull << 30)
#define MG_PLATFORM_OFFSET (MG_PLATFORM_BAR_SIZE - MG_PAGE_SIZE)

/* The vectors of the aperture's device. */
enum {
	MG_VECTOR_DISCARD,
	MG_VECTOR_KICK, /* plus a minor: wakes whoever sleeps on that GPU's doorbell */
	MG_NR_PLATFORM_VECTORS = MG_VECTOR_KICK + MG_MAX_GPUS
};

struct mg_platform_slot {
	__u16 pci_device_id;
	__u8 bus, device;
};

struct mg_platform {
	__u32 has_fabric;
	__u32 firmware_ms, stall_ms, kernel_ms;
	__u32 nr_slots;
	__u32 nr_loads; /* by the driver: the one thing that it keeps from one load to the next */
	struct mg_platform_slot slots[MG_MAX_GPUS];
	struct mg_mailbox discard; /* offset, size */
};

#endif
