/* SPDX-License-Identifier: MIT */
/*
 * What the compiler and the block runner agree on. Compiled code finds everything through one
 * pointer, to its block's context, so an image holds no address and imports no symbol.
 *
 * A "node" is a basic block, as "block" means a block of threads here. Nodes are numbered so that
 * running the lowest one at which lanes wait brings a warp back together.
 */
#ifndef MG_FW_SM_ABI_H
#define MG_FW_SM_ABI_H

#include <stdint.h>

#define MG_LANES 32
#define MG_MAX_ROWS 4
#define MG_MAX_WAITING 11
#define MG_NR_SITES 64
#define MG_NR_BARRIERS 16
#define MG_NONE UINT32_MAX
/* Trips of a polling loop before others get a turn: enough for 32 lanes to win a CAS each. */
#define MG_PATIENCE 40

/* The compiler's exit status when the fault is the PTX's, or the host's. */
#define MG_PTXC_BAD_PTX 65
#define MG_PTXC_NO_MEMORY 71

/* In the environment: compile as for a host without AVX-512. */
#define MG_AVX2_ONLY "MOCKGPU_AVX2_ONLY"

enum mg_space {
	MG_SPACE_GENERIC,
	MG_SPACE_GLOBAL,
	MG_SPACE_SHARED,
	MG_SPACE_LOCAL,
	MG_SPACE_PARAM,
	MG_SPACE_CONST,
	MG_SPACE_CODE,
};

/* Where 4 GiB of a space appear among generic addresses: in the half that no process can map. */
#define MG_WINDOW(space) (0xffff900000000000ull + ((uint64_t)(space) << 32))

/* Above this bit, an address in shared memory has 1 + the rank of another block of the cluster. */
#define MG_RANK_SHIFT 24

/*
 * An mbarrier counts pending arrivals in its low bits, then its members, then bytes in transit. Its
 * top bit is its phase. The combiner "arrive" adds to all counts at once.
 */
#define MG_MBARRIER_MEMBER (1ll << 20)
#define MG_MBARRIER_BYTE (1ll << 40)

/* What atomics and reductions do. */
#define MG_COMBINERS(X) \
	X(add) X(min) X(max) X(inc) X(dec) X(and) X(or) X(xor) X(exch) X(arrive) X(cas)
#define MG_COMBINER_ID(name) MG_COMBINE_##name,
enum mg_combiner {
	MG_COMBINERS(MG_COMBINER_ID)
};

enum mg_number {
	MG_UNSIGNED,
	MG_SIGNED,
	MG_DOUBLE,
	MG_FLOAT,
	MG_TF32,
	MG_HALF,
	MG_BFLOAT,
	MG_E4M3,
	MG_E5M2,
};

/* How a helper is given the lanes' addresses. */
enum mg_layout {
	MG_LAYOUT_WIDE, /* 64 bits each, in @address */
	MG_LAYOUT_NARROW, /* 32 bits each */
	MG_LAYOUT_ROWS, /* by @starts and @rooms, with step << 32 | stride as the last argument */
	MG_LAYOUT_INDEXED, /* @starts[0] plus the last argument times a signed word of @address */
};

/* One memory instruction, or for the check helper a group of them. */
union mg_access {
	struct {
		uint64_t size : 4; /* of an element */
		uint64_t count : 3; /* elements for each lane */
		uint64_t space : 3;
		uint64_t write : 1;
		uint64_t layout : 2;
		uint64_t width : 6; /* lanes in a row */
		uint64_t site : 6;
		uint64_t combiner : 4;
		uint64_t number : 4;
		uint64_t extent : 16; /* bytes that each lane touches */
		uint64_t packed : 1; /* merged from several, so only its elements are aligned */
	};
	uint64_t bits;
};

static inline unsigned int mg_alignment(union mg_access access)
{
	return access.packed ? access.size : access.size * access.count;
}

enum mg_rounded_op {
	MG_ROUNDED_ADD,
	MG_ROUNDED_MUL,
	MG_ROUNDED_DIV,
	MG_ROUNDED_FMA,
	MG_ROUNDED_SQRT,
};

/* The first four are in the order of the x86 rounding control field. */
enum mg_rounding {
	MG_ROUND_NEAREST,
	MG_ROUND_DOWN,
	MG_ROUND_UP,
	MG_ROUND_ZERO,
	MG_ROUND_AWAY,
};

/* Arithmetic or a conversion that the host's vectors cannot do. */
union mg_operation {
	struct {
		uint64_t op : 4;
		uint64_t rounding : 4;
		uint64_t from : 4; /* an mg_number */
		uint64_t to : 4;
		uint64_t finite : 1; /* saturates instead of overflowing */
	};
	uint64_t bits;
};

/* One step of a tensor core. The registers of A, B and C follow each other in @data. */
union mg_product {
	struct {
		uint32_t a : 4; /* these two are an mg_number */
		uint32_t b : 4;
		uint32_t width : 6; /* bits of an element */
		uint32_t tiles : 2; /* of 8 rows */
		uint32_t steps : 2; /* registers of B */
		uint32_t c_is_half : 1;
		uint32_t d_is_half : 1;
		uint32_t saturates : 1;
		uint32_t differs : 1; /* single bits are combined by xor, not and */
		uint32_t in_quads : 1;
		uint32_t a_by_column : 1; /* these two only in quads */
		uint32_t b_by_row : 1;
	};
	uint32_t bits;
};

enum mg_stack_op {
	MG_STACK_ALLOCATE,
	MG_STACK_SAVE,
	MG_STACK_RESTORE,
};

/* Operands are the value, two more and the members. Results are a value and a mask of lanes. */
enum mg_collective {
	MG_WARP_SYNC,
	MG_SHFL_UP,
	MG_SHFL_DOWN,
	MG_SHFL_BFLY,
	MG_SHFL_IDX,
	MG_VOTE_ALL,
	MG_VOTE_ANY,
	MG_VOTE_UNI,
	MG_VOTE_BALLOT,
	MG_MATCH_ANY,
	MG_MATCH_ALL,
	MG_REDUX, /* the other operands are an mg_combiner and an mg_number */
};

#define MG_RESULT_PLANE 4

/* The lane that a shuffle reads for @lane, or -1 if that would be out of range. */
static inline int mg_shuffle_source(enum mg_collective op, int lane, uint32_t b, uint32_t c)
{
	int distance = b % MG_LANES, segment = c >> 8 & 31, first = lane & segment;
	int bound = first | (c & 31 & ~segment);
	int source = op == MG_SHFL_UP	? lane - distance :
		     op == MG_SHFL_DOWN ? lane + distance :
		     op == MG_SHFL_BFLY ? lane ^ distance :
					  first | (distance & ~segment);

	return (op == MG_SHFL_UP ? source >= bound : source <= bound) ? source : -1;
}

/* Operands are the vote, the barrier and its number of threads, which is 0 for all. */
enum mg_barrier_op {
	MG_BARRIER_SYNC,
	MG_BARRIER_ARRIVE,
	MG_BARRIER_POPC,
	MG_BARRIER_AND,
	MG_BARRIER_OR,
};

/*
 * C routines that compiled code calls. Each takes the context, a request, the lanes and a detail.
 * Operands and results travel in the context's @data, a plane each. One that traps never returns.
 */
#define MG_HELPERS(X)                                                                        \
	X(access) /* mg_access: loads or stores, lane by lane */                             \
	X(check) /* mg_access: turns @starts into host addresses that the lanes may touch */ \
	X(atomic) /* mg_access */                                                            \
	X(math) /* mg_math */                                                                \
	X(rounded) /* mg_operation, on floats or doubles */                                  \
	X(convert) /* mg_operation, on 64 bits a lane */                                     \
	X(divide) /* whether signed: 64-bit quotients */                                     \
	X(collective) /* mg_collective: returns the mask of lanes */                         \
	X(texture) /* mg_texture_request */                                                  \
	X(clock) /* whether in nanoseconds */                                                \
	X(print) /* vprintf */                                                               \
	X(assert_failed) /* __assertfail */                                                  \
	X(tensor) /* mg_product */                                                           \
	X(malloc)                                                                            \
	X(free)                                                                              \
	X(stack) /* mg_stack_op */                                                           \
	X(cluster) /* whether to arrive at its barrier, or to ask */                         \
	X(observe) /* hands a variant's trace to its observer */                             \
	X(trap) /* mg_trap_kind */

#define MG_HELPER_ID(name) MG_HELPER_##name,
enum mg_helper {
	MG_HELPERS(MG_HELPER_ID) MG_NR_HELPERS
};

/* Why the converged version returned. But for the first, the context names the warp. */
enum mg_stop {
	MG_STOP_IDLE, /* no warp is ready */
	MG_STOP_FUEL,
	MG_STOP_POLL, /* a loop has long been reading what another thread may write */
	MG_STOP_MASKED, /* only the masked version can run the warp's node */
};

union mg_plane {
	uint8_t u8[MG_LANES];
	uint16_t u16[MG_LANES];
	uint32_t u32[MG_LANES];
	uint64_t u64[MG_LANES];
	float f32[MG_LANES];
	double f64[MG_LANES];
};

/* No inline access through a site reaches further from its start. */
#define MG_MAX_SPAN 512

/* A range of addresses that were all found direct. Related accesses share one. */
struct mg_site {
	_Alignas(64) uint64_t start;
	uint64_t to_host; /* add this to an address */
	uint64_t limit[5]; /* starts to which MG_MAX_SPAN bytes can be added, in units of 1 << i */
	uint32_t reach; /* its size, up to 2 GiB */
	uint32_t misses;
};

/* A warp between runs of the converged version. Its registers follow, at the slots' offsets. */
struct mg_warp {
	_Alignas(64) uint32_t node;
	uint32_t lanes;
	int32_t patience; /* trips of polling loops until it gives way */
	uint32_t waiting[MG_MAX_WAITING]; /* at the nodes that @node lists */
	uint32_t *local; /* word W of lane L is at W * MG_LANES + L */
};

struct mg_context;
typedef uint64_t mg_helper_fn(struct mg_context *ctx, uint64_t request, uint32_t lanes,
			      uint64_t detail);
/* Runs each ready warp until it exits, arrives at barrier 0 or has had its turn. */
typedef enum mg_stop mg_converged_fn(struct mg_context *ctx);
/* Runs one node, and returns the lanes that take its branch. */
typedef uint32_t mg_masked_fn(struct mg_context *ctx, struct mg_warp *warp, uint32_t node,
			      uint32_t lanes);

struct mg_context {
	int64_t fuel;
	uint32_t warp; /* the running one */
	uint32_t ready; /* these four have a bit for each warp */
	uint32_t deferred; /* until the next round */
	uint32_t arrived;
	uint32_t exited;
	uint32_t nr_started; /* warps start in order */
	uint32_t last_x; /* of the blocks that compiled code may go on to */

	uint32_t warp_size;
	uint8_t *warps;
	const uint8_t *args;
	uint64_t segment;
	uint32_t ctaid[3];
	uint32_t nctaid[3];
	uint32_t cluster[3];
	uint32_t cluster_rank;
	uint32_t has_cluster; /* the launch asked for one */
	uint64_t grid_id;
	uint64_t grid_barrier;
	uint32_t smid;
	uint32_t nsmid;
	uint32_t dynamic_shared;
	uint32_t shared_size;
	uint32_t local_size;
	struct mg_sm_block *block;
	mg_helper_fn *helpers[MG_NR_HELPERS];

	uint64_t starts[MG_MAX_ROWS];
	uint32_t rooms[MG_MAX_ROWS];
	_Alignas(64) union mg_plane address;
	union mg_plane data[8];
	struct mg_site sites[MG_NR_SITES];
	/* For variants: see probe.h. */
	uint64_t *trace, *trace_full;
	union mg_tally *tallies;
	uint64_t issue_slots[MG_LANES]; /* of each warp */
	/* Whole rows are read if one lane is in range. This margin, and one after, take the rest. */
	_Alignas(64) uint8_t margin[MG_MAX_SPAN];
	uint8_t shared[];
};

/*
 * The value of lane @n of a row. If @step is not 0, the row was widened from 32-bit values that
 * far apart, which wrap around once they have moved by more than @room.
 */
static inline uint64_t mg_row_value(uint64_t start, uint32_t room, int64_t stride, uint32_t step,
				    unsigned int n)
{
	return start + stride * n - (step * n > room ? (uint64_t)(stride / step) << 32 : 0);
}

/* Each call takes at least this much of a thread's stack, so that recursion has an end. */
#define MG_FRAME_ALIGN 16
/* Hardware hands out shared memory in such units, and faults only past them. */
#define MG_SHARED_UNIT 128

/* Where a warp keeps a register. */
struct mg_slot {
	uint32_t lanes; /* offset of a value for each lane, or of a predicate's mask */
	uint32_t rows; /* of the converged version's mg_row array, if it does not use @lanes */
	uint8_t size; /* 0 for a predicate */
	uint8_t width; /* lanes in a row */
	uint32_t step;
	int32_t stride;
};

struct mg_row {
	uint64_t start;
	uint32_t room;
	uint32_t pad;
};

enum mg_node_kind {
	MG_NODE_PLAIN,
	MG_NODE_LATCH, /* the only way back to a loop's header; it has no instruction */
	MG_NODE_EXIT,
	MG_NODE_CALL,
	MG_NODE_RETURN,
	MG_NODE_BARRIER,
	MG_NODE_COLLECTIVE,
};

struct mg_list {
	uint32_t first; /* among the image's numbers */
	uint32_t count;
};

struct mg_node {
	uint8_t kind;
	uint8_t op; /* an mg_collective or mg_barrier_op */
	uint8_t polls;
	uint8_t resumes; /* the converged version can start here */
	uint8_t masked; /* and so can the other */
	uint32_t code; /* offset of its mg_masked_fn, or 0 */
	uint32_t cost; /* in fuel */
	uint32_t next[2]; /* for the lanes that branch or call, and for the rest */
	uint32_t results[2]; /* offsets in a warp of a word's and a predicate's lanes, or 0 */
	uint32_t frame; /* of the calling function */
	uint32_t callee_frame;
	struct mg_list waiting; /* nodes */
	struct mg_list live; /* slots that have rows, where the versions change over */
	struct mg_list saved; /* slots that a recursive call would overwrite */
};

/* A compiled kernel: this header, position-independent x86-64 code, then the tables. */
struct mg_image {
	_Alignas(64) uint32_t converged; /* these four are offsets from the header */
	uint32_t nodes;
	uint32_t slots;
	uint32_t numbers;
	uint32_t entry; /* node */
	uint32_t warp_size;
	uint32_t frames; /* offset in a warp of where each lane's frame starts, or 0 */
	uint32_t arg_size;
	uint32_t shared_size; /* where dynamic shared memory starts */
	uint32_t local_size; /* of a thread that calls every function once */
	uint32_t recursive;
	uint32_t allocates; /* it uses alloca */
	uint32_t has_cluster_barrier;
	uint32_t uses_avx512;
	uint32_t probing; /* offset of a variant's mg_probing, or 0 */
	uint32_t cost; /* fuel for a warp's instructions outside loops */
	uint32_t nr_warps;
};

#endif
