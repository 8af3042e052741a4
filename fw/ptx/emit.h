/* SPDX-License-Identifier: MIT */
/* Code generation. One set of instruction emitters serves both versions of a kernel. */
#ifndef MG_PTX_EMIT_H
#define MG_PTX_EMIT_H

#include "fw/ptx/graph.h"
#include "fw/ptx/ir.h"

#define NODES_PER_FUNCTION 64 /* of the masked version */

struct value {
	struct shape shape;
	ir parts[MG_MAX_ROWS]; /* a scalar, one for each row, or a vector */
	ir rooms[MG_MAX_ROWS]; /* if the shape has a step */
	ir base, index; /* if it has a scale; the index is signed */
};

extern struct emitter {
	bool has_avx512;
	bool is_masked; /* the version being built */
	ir context;
	ir warp; /* its mg_warp */
	ir warp_index;
	ir mask; /* never empty */
	const struct node *node;
	uint32_t nr_streams; /* inline accesses so far to rows of global memory */
	/* Gives a lasting register's value at the start of the node. */
	struct value (*fetch)(uint32_t reg);

	struct mg_slot *slots; /* of lasting registers, filled in as they are needed */
	uint32_t warp_size;
	uint32_t frames;
} gen;

/* Words in one of the host's vectors. */
static inline unsigned int host_width(void)
{
	return gen.has_avx512 ? 16 : 8;
}

/* Whether it is known, while compiling, that no lane is off. */
static inline bool is_whole_warp(void)
{
	return gen.mask == ir_i32(UINT32_MAX);
}

#define FIELD(name) ir_at(gen.context, offsetof(struct mg_context, name))
#define FIELD_BITS(name) (8 * sizeof(((struct mg_context *)0)->name))
#define LOAD_FIELD(name) \
	ir_load(ir_int_type(FIELD_BITS(name), 0), FIELD(name), FIELD_BITS(name) / 8)
#define STORE_FIELD(name, value) ir_store(value, FIELD(name), FIELD_BITS(name) / 8)
#define FIXED_FIELD(name) ir_invariant(LOAD_FIELD(name))
#define POINTER_FIELD(name) ir_invariant(ir_load(ir_pointer_type(), FIELD(name), 8))

/* value.c */
unsigned int nr_parts(struct shape shape);
struct value uniform_value(ir scalar);
struct value varying_value(ir vector);
struct value indexed_value(struct shape shape, ir base, ir index);
/* What a value with a scale is where its index is @index. Scalars or vectors. */
ir value_at(const struct value *value, ir index);
void shift_value(struct value *value, int64_t amount);
ir to_vector(const struct value *value);
struct value coerce(struct value value, struct shape shape);
struct value resize_value(struct value value, unsigned int bits, bool extend_sign);
void start_node(const struct node *node);
struct value read_register(uint32_t reg);
struct value read_operand(const struct operand *operand);
ir read_vector(const struct operand *operand);
void write_operand(const struct operand *operand, struct value value);
/* The offsets in a warp of a register's lanes, and of its rows. */
uint32_t lanes_slot(uint32_t reg);
uint32_t rows_slot(uint32_t reg);
/* Predicates are kept as masks between nodes. */
ir_type stored_type(uint32_t reg, struct shape shape);
ir to_stored(ir part);
ir from_stored(uint32_t reg, struct shape shape, ir stored);
/* Takes @fresh in the lanes that are on. */
ir blend_stored(ir fresh, ir old);

/* helper.c */
ir call_helper(enum mg_helper helper, uint64_t request, ir lanes, uint64_t detail);
void call_rarely(enum mg_helper helper, uint64_t request, uint64_t detail);
ir plane_at(unsigned int plane);
void put_plane(unsigned int plane, ir value);
ir get_plane(unsigned int plane, unsigned int bits, unsigned int width);
/* Runs a helper on scalars or on vectors. The result has as many bits as the first. */
ir call_on_planes(enum mg_helper helper, uint64_t request, const ir *args, size_t count);
/* The same as 64 bits a lane. */
ir apply_helper(enum mg_helper helper, uint64_t request, unsigned int bits, const ir *args,
		size_t count);

/* special.c */
struct value read_special(const struct operand *operand);

/* emit.c */
void emit_insn(const struct insn *insn);

/*
 * emit_NAME() builds the operation NAME of the table. A pure one gets its sources as scalars or
 * as vectors, and gives its results likewise.
 */
#define EMITTER(op) void emit_##op(const struct insn *in, const ir *s, ir *d)
#define EFFECT_EMITTER(op) void emit_##op(const struct insn *in)
#define DECLARE_PURE(op) EMITTER(op);
#define DECLARE_MEMORY(op) EFFECT_EMITTER(op);
#define DECLARE_EFFECT(op) EFFECT_EMITTER(op);
#define DECLARE_SYNC(op)
#define DECLARE_FLOW(op)
#define DECLARE_ALIAS(op)
#define DECLARE_MACRO(op)
#define DECLARE_HINT(op)
#define DECLARE_EMITTER(op, name, class, ...) DECLARE_##class(op)
PTX_OPS(DECLARE_EMITTER)

/* convert.c */
enum mg_rounding rounding_of(const struct insn *in);
enum mg_number number_of(enum type type);
unsigned int nr_halves(enum type type);
ir saturate_real(ir real);
ir rectify(ir real);
/* Half @index of @bits, or all of it, as a float or a double. */
ir unpack_real(enum type type, ir bits, unsigned int index, bool flush);
/* Rounds a float or a double to the nearest value of @type, or of one of its halves. */
ir pack_real(enum type type, ir real, bool flush);
ir join_halves(ir low, ir high);
/* @high + @low as a float, such that rounding it again does no harm. */
ir round_to_odd(ir high, ir low);

/* memory.c */
enum mg_combiner combiner_of(const struct insn *in);

/* sync.c */
uint8_t sync_op(const struct node *node);
/* Leaves the operands of a barrier or a collective in the planes. */
void put_sync_operands(const struct node *node);
struct value read_members(const struct insn *insn);
/* For when all members are here. */
void emit_collective(const struct node *node);

/* converged.c, masked.c */
void build_converged(void);
void build_masked(void);
bool has_masked_code(const struct node *node);
const char *masked_function_name(uint32_t node);

/* probe.c: returns the offset in the image of a variant's mg_probing. */
uint32_t append_probing(void);

/* image.c */
void write_image(FILE *out);

/* object.c */
typedef ARRAY(uint8_t) byte_list;
extern byte_list image;
/* Returns their offset in the image, which starts with room for its header. */
uint32_t append_bytes(const void *bytes, size_t size, size_t align);
/* Appends the code and constants of an ELF object, and resolves their references. */
void link_object(const uint8_t *object);
uint32_t find_function(const char *name);

#endif
