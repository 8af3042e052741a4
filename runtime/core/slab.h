/* SPDX-License-Identifier: MIT */
/*
 * As on a real GPU, memory comes from the driver in units of 2 MiB, and small allocations of one
 * size class share such a slab; so only an access beyond it faults. The lock is that of memory.c.
 */
#ifndef MG_RUNTIME_CORE_SLAB_H
#define MG_RUNTIME_CORE_SLAB_H

#include "runtime.h"

#define MG_SLAB_SIZE MG_VM_ALIGN
#define MG_MIN_PIECE 512ul

struct mg_slab {
	struct list_head node; /* in its class, while it has room */
	struct mg_context *owner; /* NULL if it is host memory */
	uint8_t *base;
	size_t size, piece_size;
	unsigned int used;
	uint64_t taken[MG_SLAB_SIZE / MG_MIN_PIECE / 64];
};

size_t mg_piece_size_for(size_t size);
/* One with room, from which the caller must take a piece. */
enum mg_error mg_slab_find_locked(struct mg_context *owner, size_t piece_size,
				  struct mg_slab **result);
void *mg_slab_take_locked(struct mg_slab *slab);
/* The slab goes with its last piece. */
void mg_slab_put_locked(struct mg_slab *slab, const uint8_t *base);

#endif
