/* SPDX-License-Identifier: MIT */
/* What the ways of reaching memory share. */
#ifndef MG_PTX_MEMORY_H
#define MG_PTX_MEMORY_H

#include "fw/ptx/emit.h"

struct access {
	const struct insn *insn;
	union mg_access request;
	struct value address; /* 32 bits wide in the spaces that are short */
	bool is_rare; /* it is on a path that few warps take */
	int64_t shift; /* of a group: from its first access down to its lowest */
	struct value data[4];
};

typedef void access_fn(struct access *access);

static inline bool is_short(enum mg_space space)
{
	return space > MG_SPACE_GLOBAL;
}

/* memory.c */
ir space_start(enum mg_space space);
/* Whether @address is aligned, and @span bytes from it may be touched. Scalars or vectors. */
ir is_direct(const struct access *access, ir address, unsigned int span);
/* The same for offsets into the space or site. */
ir is_within(const struct access *access, ir offset, unsigned int span);
/* Whether a vector of predicates is true in every lane that is on. */
ir holds_for_all(ir tests);
ir space_size(enum mg_space space);
ir site_start(const struct access *access);
/* Whether other threads may rely on when it happens. */
bool is_ordered(const struct insn *in);
/* One vector after the other, and a fourth of anything after three. */
ir join_elements(const struct value *data, unsigned int count);
ir host_pointer(const struct access *access, ir address);
/* Hands the addresses to a helper, and calls it. */
void call_with_address(struct access *access, enum mg_helper helper);
void access_slowly(struct access *access);
/* Builds @inline_part for when @test holds, as it mostly will. Loads give vectors. */
void inline_if(struct access *access, ir test, access_fn *inline_part, access_fn *otherwise);
ir masked_load(ir_type type, ir pointer, ir lanes);
void masked_store(ir value, ir pointer, ir lanes);

/* rows.c: returns false if the lanes' addresses are not in rows that it can use. */
bool access_rows(struct access *access);
bool fits_rows(const struct access *access);
bool needs_all_lanes(const struct access *access);
ir rows_are_direct(const struct access *access);
/* For rows that fit and are direct. */
void move_directly(struct access *access);
/* Whether no row of a widened value wraps around. */
ir rows_have_room(const struct value *value);
bool overwrites(const struct insn *insn, const struct operand *base);
/* Whether they differ only by a multiple of @unit in their offsets. */
bool is_alike(const struct insn *a, const struct insn *b, unsigned int unit);

/* records.c: in memory a lane's elements lie side by side, and @pitch of them from the next's. */
#define OCTET 8
/* Gives @count vectors of @width lanes. */
void load_records(ir pointer, unsigned int size, unsigned int count, unsigned int width,
		  unsigned int pitch, ir *elements);
/* The same for an octet of lanes that each have a pointer. */
void gather_records(const ir *pointers, unsigned int size, unsigned int count, ir *elements);
/* The records of @width lanes from @first on fill @pitch vectors of that width. This gives one. */
ir record_piece(const struct value *data, unsigned int count, unsigned int first,
		unsigned int width, unsigned int pitch, unsigned int piece);
/* Writes @width lanes from @first on, whether on or off, and the gaps between them. */
void store_records(ir pointer, const struct value *data, unsigned int count, unsigned int first,
		   unsigned int width, unsigned int pitch);

/* guessed.c: returns false if the address has no guess that rows can use. */
bool access_guessed(struct access *access);

/* scattered.c */
void access_scattered(struct access *access);

/* merge.c: returns false if no neighbour shares the access. */
bool access_merged(struct access *access, access_fn *perform);

#endif
