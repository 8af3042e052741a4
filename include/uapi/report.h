/* SPDX-License-Identifier: MIT */
/*
 * Variants of kernels, and their reports. A tool names a variant and a file in the environment.
 * Each context of each process then asks its channel for that variant (MG_OP_WATCH) and lends it a
 * ring. The device puts reports into the ring, and the runtime appends them to the file in batches.
 */
#ifndef MG_UAPI_REPORT_H
#define MG_UAPI_REPORT_H

#include <linux/types.h>

#define MG_VARIANT_VARIABLE "MOCKGPU_VARIANT"
#define MG_REPORT_VARIABLE "MOCKGPU_REPORT"
#define MG_REPORT_VERSION 1
/* A process that cannot append gives the file this mode, which takes no room and no descriptor. */
#define MG_REPORT_MODE_INCOMPLETE 0700

/* Its name, whether it counts instructions, and whether each access is seen before it happens. */
#define MG_VARIANTS(X) X(profile, 1, 0) X(check, 0, 1)

#define MG_VARIANT_ID(name, counts, at_once) MG_VARIANT_##name,
enum mg_variant_id {
	MG_VARIANT_NONE,
	MG_VARIANTS(MG_VARIANT_ID) MG_NR_VARIANTS
};

#define MG_VARIANT_ROW(name, counts, at_once) { #name, counts, at_once },
static const struct mg_variant_info {
	const char *name;
	__u8 counts, at_once;
} mg_variants[MG_NR_VARIANTS] = { { "", 0, 0 }, MG_VARIANTS(MG_VARIANT_ROW) };

static inline enum mg_variant_id mg_variant_by_name(const char *name)
{
	for (int id = 1; id < MG_NR_VARIANTS; id++)
		if (!__builtin_strcmp(name, mg_variants[id].name))
			return id;
	return MG_VARIANT_NONE;
}

enum mg_report_kind {
	MG_REPORT_PROFILE = 1, /* see uapi/profile.h */
	MG_REPORT_FINDING, /* these two are in uapi/check.h */
	MG_REPORT_ORIGIN,
	MG_REPORT_EVENT, /* see uapi/trace.h */
};

struct mg_report {
	__u32 size; /* with this header; a multiple of 8 */
	__u32 kind;
};

#define MG_REPORT_RING_SIZE (4u << 20)
/* No launch starts while the ring holds more, so that those that are running find room. */
#define MG_REPORT_BACKLOG (256u << 10)

struct mg_report_ring {
	__u64 read; /* by the client */
	__u64 pad0[7];
	__u64 written; /* by the device */
	__u64 lost; /* reports that found no room */
	__u32 wake; /* changes when a launch waits for the client to read */
	__u32 pad1[11];
	__u8 bytes[MG_REPORT_RING_SIZE];
};

/* In the file, before @size bytes of whole reports. */
struct mg_report_batch {
	__u32 version;
	__u32 pid;
	__u32 device; /* as that process numbers them */
	__u32 pci_device;
	__u32 size;
	__u32 lost; /* since the last batch */
};

#endif
