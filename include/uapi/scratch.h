/* SPDX-License-Identifier: MIT */
/* Device memory that a client zeroes once and names in its launches, for what outlives them. */
#ifndef MG_UAPI_SCRATCH_H
#define MG_UAPI_SCRATCH_H

#include "queue.h"

#define MG_HEAP_UNIT 16u
#define MG_HEAP_ALIGN (64 * MG_HEAP_UNIT) /* of its size */

/* What malloc() hands out. Two zeroed maps follow its @size bytes, with a bit for each unit. */
struct mg_heap {
	__u64 start;
	__u64 size;
	__u64 cursor; /* these two are the device's */
	__u64 too_many;
};

static inline __u64 mg_heap_map_size(__u64 heap_size)
{
	return heap_size / MG_HEAP_UNIT / 8;
}

struct mg_scratch {
	struct mg_heap heap;
	__u64 grid_barriers[MG_MAX_STREAMS]; /* of each stream's cooperative launch */
};

#endif
