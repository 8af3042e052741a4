/* SPDX-License-Identifier: MIT */
/*
 * A kernel and its callees as one graph, with one set of registers, and what analysis finds.
 * Registers that outlive their node are "lasting". They are numbered first, and sets hold them.
 */
#ifndef MG_PTX_GRAPH_H
#define MG_PTX_GRAPH_H

#include "fw/ptx/ptx.h"

#define MAX_OPERANDS 6 /* of any instruction but a call */

enum form {
	FORM_UNKNOWN,
	FORM_UNIFORM, /* one scalar */
	FORM_ROWS, /* a scalar for each row of the warp, plus a stride for each lane of it */
	FORM_VARYING,
};

struct shape {
	uint8_t form;
	uint8_t zeros; /* low bits of each scalar that are known to be 0 */
	uint8_t site; /* the pointer that it probably comes from, or 0 */
	bool is_guessed; /* it varies, but will often have rows of the stride @guess */
	int32_t guess;
	int32_t stride;
	uint32_t step; /* as for mg_row_value() */
	uint32_t scale; /* if not 0, it varies as a uniform base plus this times a 32-bit index */
};

#define UNIFORM ((struct shape){ .form = FORM_UNIFORM })
#define VARYING ((struct shape){ .form = FORM_VARYING })

/* In ascending order. It has room for the two successors that a node adds. */
struct node_set {
	uint32_t count;
	uint32_t at[MG_MAX_WAITING + 2];
};

struct node {
	enum mg_node_kind kind; /* all but plain ones have at most one instruction */
	const struct function *function;
	struct insn *insns;
	uint32_t nr_insns;
	struct operand condition; /* for taking next[0], if there is a next[1] */
	uint32_t next[2];
	uint32_t loop_end; /* of a loop's header: its latch */
	uint32_t cost; /* of a latch: the instructions of its loop, without inner ones */
	bool in_loop;
	bool polls; /* of a latch */
	uint64_t *live; /* on entry */
	uint64_t *written;

	/* The converged version. */
	struct node_set waiting; /* where other lanes of the warp may be while this node runs */
	uint32_t part; /* the function that it is built in */
	uint64_t *dirty; /* on entry: registers whose slot may be stale */
	bool varies; /* lanes may disagree about its branch */
	bool too_wide; /* its lanes could wait at too many nodes */
	bool converged; /* it has code in that version */
	bool is_whole; /* all 32 lanes are on whenever it runs */
	bool resumes;
	bool masked;
};

struct graph {
	const struct program *program;
	ARRAY(struct node) nodes;
	ARRAY(uint8_t) registers; /* their types */
	ARRAY(uint32_t) entries; /* of the program's functions */
	struct shape *shapes; /* of lasting registers, in the converged version */
	uint32_t nr_lasting;
	uint32_t set_words;
	uint32_t cost;
	bool has_masked_nodes;

	uint32_t extent[3]; /* of the block, with any padding */
	uint32_t along; /* the dimension that changes from lane to lane */
	uint32_t nr_warps;
	bool has_rows; /* or else thread indices vary */
	uint32_t nr_rows;
	uint32_t row_width;
};

extern struct graph graph;

static inline uint64_t *new_set(void)
{
	return NEW(uint64_t, graph.set_words);
}

static inline bool set_has(const uint64_t *set, uint32_t index)
{
	return index < graph.nr_lasting && set[index / 64] >> index % 64 & 1;
}

static inline void set_add(uint64_t *set, uint32_t index)
{
	set[index / 64] |= 1ull << index % 64;
}

/* Returns whether @set grew. */
bool set_merge(uint64_t *set, const uint64_t *more);
/* The first member from @index on, or MG_NONE. */
uint32_t set_next(const uint64_t *set, uint32_t index);
#define for_each_member(member, set)                                \
	for (uint32_t member = set_next(set, 0); member != MG_NONE; \
	     member = set_next(set, member + 1))

#define for_each_insn(insn, node) \
	for (struct insn *insn = (node)->insns; insn < (node)->insns + (node)->nr_insns; insn++)

static inline struct node *node_at(uint32_t index)
{
	return &graph.nodes.at[index];
}

/* The passes, in order. */
void fold_constants(struct function *function, const uint32_t block[3]);
void build_graph(const struct program *program);
void order_nodes(void);
void find_liveness(void);
void analyse_warps(void);
void plan_versions(void);

/* layout.c */
void lay_out_threads(void);
/* Threads and padding. */
uint32_t nr_places(void);
/* The lanes of @warp that hold a thread. */
uint32_t first_lanes(uint32_t warp);

/* shape.c */
struct shape blended_shape(struct shape shape);
struct shape join_shapes(struct shape a, struct shape b);
/* For any operand but a register. */
struct shape operand_shape(const struct operand *operand);
struct shape resized_shape(struct shape shape, unsigned int from_bits, unsigned int to_bits);
/* The shape of all results of @insn, given those of its sources. */
struct shape infer_shape(const struct insn *insn, const struct shape *sources);

/* warps.c */
int find_node(const struct node_set *set, uint32_t node);
/* Where lanes may be once those of @node have gone on to the @count nodes of @next. */
struct node_set pending_after(const struct node *node, const uint32_t *next, unsigned int count);
/* How many of @pending, from the first, could be the one to run next. */
unsigned int count_candidates(const struct node_set *pending, const uint32_t *next,
			      unsigned int count);
bool is_live_after(const struct node *node, uint32_t reg);
/* Whether lanes that wait elsewhere still need their old value of @reg. */
bool must_blend(const struct node *node, uint32_t reg);
/* The registers that any lane needs as @node starts. The set lasts until the next call. */
uint64_t *live_in_warp(const struct node *node);
bool is_plain_barrier(const struct node *node);
/* Whether the converged version always hands @node to the masked one. */
bool is_masked_only(const struct node *node);

#endif
