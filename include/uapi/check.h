/* SPDX-License-Identifier: MIT */
/*
 * The memory checker. A process keeps a ledger of its allocations in host memory, where each of
 * its GPUs reads it, and for device memory a shadow with a bit for each byte that has been written.
 */
#ifndef MG_UAPI_CHECK_H
#define MG_UAPI_CHECK_H

#include "uapi/report.h"

#define MG_LEDGER_ROOM (1u << 20)
#define MG_RED_ZONE 256 /* after each allocation, which no other has */

#define MG_ENTRY_USERS 0x1u /* the others are the runtime's, such as a module's variables */
#define MG_ENTRY_FREED 0x2u /* it stays until its addresses are used again */

struct mg_entry {
	__u64 base, size;
	__u64 shadow; /* or 0 */
	__u32 number; /* counts the user's allocations from 1 */
	__u32 origin; /* see struct mg_origin */
	__u16 kind; /* an mg_memory_kind */
	__u16 flags;
	__u32 pad;
};

struct mg_ledger {
	__u32 sequence; /* odd while it changes */
	__u32 count;
	struct mg_entry entries[MG_LEDGER_ROOM]; /* by address; none overlap */
};

/* How many of the entries start at or below @address. */
static inline __u32 mg_ledger_rank(const struct mg_entry *entries, __u32 count, __u64 address)
{
	__u32 low = 0;

	while (low < count) {
		__u32 middle = low + (count - low) / 2;

		if (entries[middle].base <= address)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

#define MG_DEFECTS(X)                                    \
	X(OUT_OF_BOUNDS, "Out of bounds")                \
	X(USE_AFTER_FREE, "Use after free")              \
	X(UNINITIALISED, "Uninitialised memory")         \
	X(RACE, "Race in shared memory")                 \
	X(BARRIER, "Barrier that not all threads reach") \
	X(LEAK, "Leak")

#define MG_DEFECT_ID(id, title) MG_DEFECT_##id,
enum mg_defect {
	MG_DEFECTS(MG_DEFECT_ID) MG_NR_DEFECTS
};

enum mg_deed {
	MG_DEED_NONE,
	MG_DEED_READ,
	MG_DEED_WRITE,
	MG_DEED_ATOMIC,
	MG_DEED_WAIT,
	MG_NR_DEEDS
};

enum mg_region {
	MG_REGION_GLOBAL,
	MG_REGION_SHARED,
	MG_REGION_LOCAL,
};

/* What a thread did, and where in the program. */
struct mg_actor {
	__u32 deed;
	__u32 thread[3];
	__u32 file; /* offset into the names */
	__u32 line; /* 0 if the PTX has no line information */
	__u32 ptx_line;
	__u32 pad;
};

/* One defect of one instruction in one launch, as its lowest thread met it. Or a leak. */
struct mg_finding {
	struct mg_report report;
	__u32 defect;
	__u32 region;
	__u32 block[3];
	__u32 size; /* of the access; for a barrier, how many threads do not come */
	__u64 address;
	__u64 count; /* of such accesses */
	struct mg_actor actor, other;
	struct mg_entry entry; /* that holds the address or is nearest; else only a region's size */
	char names[]; /* the kernel's comes first */
};

#define MG_ORIGIN_FRAMES 4

/* The host code that made allocations, reported before the first of them. Innermost first. */
struct mg_origin {
	struct mg_report report;
	__u32 origin;
	__u32 nr_frames;
	__u64 offsets[MG_ORIGIN_FRAMES];
	char paths[]; /* of each frame's ELF file */
};

#endif
