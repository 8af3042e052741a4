/* SPDX-License-Identifier: MIT */
/*
 * What the compiler and the run time agree on for a variant of a kernel. Before each access to
 * memory and each barrier, a warp appends an event to its context's trace. A variant that counts
 * also keeps a tally for each "stretch" of instructions that always run together, and for each
 * "fork" at which lanes may disagree.
 */
#ifndef MG_FW_SM_PROBE_H
#define MG_FW_SM_PROBE_H

#include "fw/sm/abi.h"
#include "uapi/profile.h"

/* Compiled code looks whether the trace is full only once in this many events. */
#define MG_EVENTS_PER_LOOK 16
#define MG_MAX_EVENT_WORDS (1 + MG_LANES)

enum mg_probe_kind {
	MG_PROBE_LOAD,
	MG_PROBE_STORE,
	MG_PROBE_ATOMIC,
	MG_PROBE_BARRIER, /* of the block */
	MG_PROBE_WARP_SYNC, /* __syncwarp(), or a shuffle, vote, match or reduction */
};

#define MG_PROBE_PAST_L1 0x1u /* .cg, .cv, or an order that other SMs must see */
#define MG_PROBE_VOLATILE 0x2u /* or relaxed, acquire or release */
#define MG_PROBE_ARRIVES 0x4u /* a barrier at which the warp does not wait */
#define MG_PROBE_READ_ONLY 0x8u /* .nc */
#define MG_PROBE_REAL 0x10u /* an atomic on floating-point numbers */
#define MG_PROBE_MERGES 0x20u /* one that a warp does just once if it has a single address */
#define MG_PROBE_CONTINUES 0x40u /* the request of the one before */
#define MG_PROBE_LISTENS 0x80u /* it may read a flag or take a lock */

/* An instruction that leaves events. Each version of a kernel has its own. */
struct mg_probe {
	/* How the lanes' addresses follow from an event. */
	int32_t stride;
	uint32_t step; /* as for mg_row_value() */
	uint8_t kind;
	uint8_t space; /* constants have global addresses */
	uint8_t size; /* bytes for each lane */
	uint8_t layout;
	uint8_t nr_rows;
	uint8_t nr_words; /* in an event */
	uint8_t flags;
	uint32_t source;
	uint32_t ptx_line; /* the same in both versions */
};

/*
 * By the probe's layout, @words hold an address for each lane, or the start of each row and then,
 * if there is a step, the room of each. For a barrier, "addresses" are its number, with the threads
 * that it waits for, or 0, in the upper half. For a warp's operation they are its members.
 */
struct mg_event {
	uint32_t lanes;
	uint32_t warp : 8;
	uint32_t probe : 24;
	uint64_t words[];
};

union mg_tally {
	struct { /* a stretch's */
		uint64_t runs;
		uint64_t lanes;
	};
	struct { /* a fork's */
		uint64_t splits;
		uint64_t example; /* the greatest of lanes << 32 | lanes that said yes */
	};
};

/* What each run of a stretch adds to a counter. */
struct mg_charge {
	uint32_t tally;
	uint32_t source;
	uint16_t counter;
	uint16_t per_lane;
	uint32_t amount;
};

struct mg_fork {
	uint32_t tally;
	uint32_t stretch; /* its tally */
	uint32_t source;
	uint32_t kind;
};

/* At mg_image.probing. Each list starts that many bytes from here. */
struct mg_probing {
	struct mg_list probes;
	struct mg_list charges;
	struct mg_list forks;
	struct mg_list sources; /* the first stands for no line */
	struct mg_list names; /* the kernel's comes first */
	uint32_t nr_tallies;
	uint32_t spilled; /* as in struct mg_profile */
	uint32_t from_cubin;
};

#define MG_PROBING_LIST(probing, list) \
	((const void *)((const char *)(probing) + (probing)->list.first))

#endif
