/* SPDX-License-Identifier: MIT */
/*
 * A parsed module, and the passes over it. The compiler is a short-lived process: nothing is
 * freed, and the first error ends it with a message that names the line.
 */
#ifndef MG_PTX_PTX_H
#define MG_PTX_PTX_H

#include <stdio.h>
#include <string.h>

#include "fw/ptx/ops.h"
#include "fw/sm/abi.h"
#include "util/util.h"

#define MAX_NESTING 128 /* of braces, expressions and loops */
#define MAX_CALL_DEPTH 1024
#define MAX_REGISTERS (1u << 20) /* in a function */
#define MAX_INSNS 250000u /* in a kernel and its callees, after inlining */
#define MAX_NODES 30000u /* basic blocks, likewise */
#define MAX_NODE_SIZE 400u /* longer ones are cut, as LLVM is slow on them */
#define MAX_CALL_CELLS 1024u
#define MAX_SHARED_SIZE (1u << 20)
#define MAX_SEGMENT_SIZE (1ull << 40)
#define MAX_INIT_SIZE (1u << 30)

/* base.c */

struct place {
	uint32_t unit; /* counted from 1, or 0 if there is only one */
	uint32_t line;
	uint32_t loc; /* the .loc in force, for source_of() */
};

__printf(2, 3) char *describe_error(struct place at, const char *format, ...);
_Noreturn void refuse(const char *message);
#define fail(at, ...) refuse(describe_error(at, __VA_ARGS__))
/* For faults that are not the PTX's. */
_Noreturn __printf(1, 2) void die(const char *format, ...);

void *allocate(size_t count, size_t size);
#define NEW(type, count) ((type *)allocate(count, sizeof(type)))

#define ARRAY(type)            \
	struct {               \
		type *at;      \
		uint32_t size; \
		uint32_t room; \
	}
void *grow_array(void *items, uint32_t size, uint32_t *room, size_t item_size);
#define PUSH(array, ...)                                                         \
	do {                                                                     \
		(array).at = grow_array((array).at, (array).size, &(array).room, \
					sizeof(__typeof__(*(array).at)));        \
		(array).at[(array).size++] = __VA_ARGS__;                        \
	} while (0)
#define for_each(item, array) \
	for (__auto_type item = (array).at; item && item < (array).at + (array).size; item++)

#define for_each_operand(operand, insn, side)    \
	for (__auto_type operand = (insn)->side; \
	     operand && operand < (insn)->side + (insn)->nr_##side; operand++)

struct name {
	const char *text;
	int size;
};

/* For "%.*s". A name may be megabytes long. */
#define SHOW(name) ((name).size < 200 ? (name).size : 200), (name).text

static inline bool name_is(struct name name, const char *text)
{
	return !strncmp(name.text, text, name.size) && !text[name.size];
}

/* One table holds the names of all scopes. */
void *lookup(uint32_t scope, struct name name);
void define(uint32_t scope, struct name name, void *value);

/* Types and instructions */

#define TYPE_ID(name, bits, kind) TYPE_##name,
enum type {
	TYPE_none,
	PTX_TYPES(TYPE_ID) NR_TYPES
};

enum type_kind {
	KIND_BITS,
	KIND_UNSIGNED,
	KIND_SIGNED,
	KIND_FLOAT,
	KIND_SMALL, /* floating formats that the host cannot compute in */
};

extern const struct type_info {
	const char *name;
	uint8_t bits;
	uint8_t kind;
} types[NR_TYPES];

static inline bool is_signed(enum type type)
{
	return types[type].kind == KIND_SIGNED;
}

static inline bool is_integer(enum type type)
{
	return types[type].kind < KIND_FLOAT;
}

/* The 8-, 16-, 32- or 64-bit member of the family that starts at @first. */
static inline enum type sized_type(enum type first, unsigned int bits)
{
	return first + __builtin_ctz(bits / 8);
}

#define OP_ID(op, ...) OP_##op,
enum op {
	PTX_OPS(OP_ID) NR_OPS
};

enum op_class {
	CLASS_PURE, /* each lane's results follow from its sources */
	CLASS_MEMORY, /* its first source is an address */
	CLASS_EFFECT,
	CLASS_SYNC, /* needs other lanes or warps */
	CLASS_FLOW,
	CLASS_ALIAS, /* another spelling of some other row */
	CLASS_MACRO, /* the parser writes it as other instructions */
	CLASS_HINT, /* it changes nothing here, and the parser drops it */
};

extern const struct op_info {
	const char *name;
	enum op_class class;
	uint32_t types[2];
	const char *modifiers;
	const char *operands;
} ops[NR_OPS];

#define MODIFIER_ID(name) MOD_##name,
enum modifier {
	PTX_MODIFIERS(MODIFIER_ID) NR_MODIFIERS
};

#define SPECIAL_ID(name) SPECIAL_##name,
enum special {
	PTX_SPECIALS(SPECIAL_ID) NR_SPECIALS
};

enum operand_kind {
	OPERAND_NONE, /* the sink, "_" */
	OPERAND_REGISTER,
	OPERAND_CONSTANT,
	OPERAND_SPECIAL, /* @value is the dimension */
	OPERAND_SYMBOL, /* plus @value; lowering turns it into a constant or one of the next two */
	OPERAND_SEGMENT, /* @value bytes into the module's variables */
	OPERAND_FRAME, /* @value bytes into the function's local memory */
};

struct operand {
	uint8_t kind;
	uint8_t type;
	bool negated;
	uint32_t index;
	int64_t value;
	struct symbol *symbol;
};

struct insn {
	uint8_t op;
	uint8_t type;
	uint8_t type2;
	uint8_t space;
	bool polls; /* a loop may be waiting for the value that it reads */
	bool is_guard; /* a branch that stands for the predicate of the next instruction */
	uint8_t macro; /* the MACRO instruction that it is a part of, or 0 */
	bool is_sequel; /* any part but the first */
	uint16_t nr_dst;
	uint16_t nr_src;
	struct place at;
	uint32_t target; /* a label, a math function, a trap's kind or a site */
	uint64_t modifiers[2];
	int64_t offset; /* added to the address */
	struct operand *dst;
	struct operand *src;
	struct symbol *callee; /* NULL if the last source points to it */
};

/* A video instruction's @target. */
union video {
	struct {
		uint32_t op : 8;
		uint32_t signs : 2; /* these two have a bit for each source */
		uint32_t negations : 3;
	};
	uint32_t bits;
};

/* Such as ".b3" or ".h10". A video instruction's @offset has those of d, a and b. */
#define SELECTOR_BITS 17
union selector {
	struct {
		uint32_t size : 2; /* in bytes; 0 if there is no selector */
		uint32_t count : 3;
		uint32_t digits : 12;
	};
	uint32_t bits;
};

static inline bool has_modifier(const struct insn *insn, enum modifier modifier)
{
	return insn->modifiers[modifier / 64] >> modifier % 64 & 1;
}

static inline void set_modifier(struct insn *insn, enum modifier modifier)
{
	insn->modifiers[modifier / 64] |= 1ull << modifier % 64;
}

#define HAS(insn, name) has_modifier(insn, MOD_##name)

static inline struct operand register_operand(uint32_t index, enum type type)
{
	return (struct operand){ .kind = OPERAND_REGISTER, .type = type, .index = index };
}

static inline struct operand constant_operand(int64_t value, enum type type)
{
	return (struct operand){ .kind = OPERAND_CONSTANT, .type = type, .value = value };
}

/* Symbols */

enum symbol_kind {
	SYMBOL_VARIABLE,
	SYMBOL_FUNCTION,
	SYMBOL_REGISTER,
	SYMBOL_CELLS, /* a function's or a call's .param, kept in registers */
	SYMBOL_LABEL,
	SYMBOL_TARGETS, /* .branchtargets */
	SYMBOL_PROTOTYPE,
};

enum linkage {
	LINK_STATIC,
	LINK_EXTERN,
	LINK_WEAK,
	LINK_VISIBLE,
};

struct pointer_init {
	uint64_t offset;
	struct symbol *target;
	int64_t addend;
};

struct symbol {
	struct name name;
	struct place at;
	uint8_t kind;
	uint8_t linkage;
	uint8_t space;
	uint8_t type;
	bool defined;
	bool managed;
	bool address_taken;
	bool is_range; /* name<count> */
	uint32_t width; /* of a vector register */
	uint32_t first; /* register or label */
	uint32_t count; /* of registers */
	uint32_t align;
	uint32_t visit;
	uint64_t size;
	uint64_t offset; /* within its space */
	struct symbol *definition; /* itself, until linking finds a better one */
	struct function *function;
	ARRAY(uint8_t) init;
	ARRAY(struct pointer_init) pointers;
	ARRAY(struct name) targets;
};

typedef ARRAY(struct symbol *) symbol_list;
typedef ARRAY(struct function *) function_list;
typedef ARRAY(struct operand) operand_list;
typedef ARRAY(struct insn) insn_list;

/* What a function or a program needs beyond its own registers and variables. */
enum need {
	NEEDS_HEAP = 1,
	NEEDS_ALLOCA = 2,
	NEEDS_CLUSTER_BARRIER = 4,
	NEEDS_RESERVED_SHARED = 8,
};

/* Cooperative groups keep the state of tiles of several warps there. */
#define RESERVED_SHARED_SIZE 288u

struct function {
	struct symbol *symbol;
	bool is_kernel;
	const char *unsupported; /* the error for any kernel that reaches it */
	symbol_list params;
	symbol_list results;
	operand_list inputs; /* the registers that hold them */
	operand_list outputs;
	ARRAY(uint8_t) registers; /* their types */
	insn_list insns;
	uint32_t nr_labels;
	uint32_t frame_size;
	uint32_t arg_size;
	uint32_t max_threads;
	uint32_t required_block[3];
	uint32_t max_registers;
	uint32_t min_blocks;
	uint32_t cubin_registers; /* or 0 */
	uint32_t cubin_frame;
	uint32_t required_cluster[3];
	bool wants_cluster;
	uint32_t needs;

	/* Set by linking. */
	function_list callees; /* one for each call and possible target */
	symbol_list shared;
	uint32_t visit;
	uint32_t pressure;
	uint32_t deepest_stack;

	/* Set by lowering. */
	uint32_t nr_calls;
	bool on_path;
	bool lowered;
	bool recursive;
	bool polls;
	uint32_t index; /* in its program */
};

struct module {
	symbol_list symbols; /* all but those of registers, labels and local memory */
	function_list kernels;
	function_list pointed_to;
	uint64_t segment_size;
	uint64_t init_size;
	uint64_t const_size;
};

/* A kernel with all that it reaches. */
struct program {
	const struct module *module;
	function_list functions; /* the kernel first */
	uint32_t block[3];
	uint32_t variant; /* an mg_variant_id */
	uint32_t static_shared;
	uint32_t reserved_start;
	uint32_t dynamic_start;
	uint32_t needs;
	bool uses_dynamic_shared;
	bool recursive;
};

struct register_use {
	uint32_t count;
	uint32_t spilled; /* bytes */
	bool from_cubin;
};

/* Of a program that has not been lowered. */
struct register_use find_register_use(const struct program *program);

uint32_t new_register(struct function *function, enum type type);
/* Appends an instruction with room for its operands. The pointer lasts until the next one. */
struct insn *append_insn(struct function *function, enum op op, struct place at,
			 unsigned int nr_dst, unsigned int nr_src);
void append_label(struct function *function, uint32_t label, struct place at);
void append_branch(struct function *function, uint32_t label, const struct operand *condition,
		   struct place at);
void append_branch_if_equal(struct function *function, uint32_t label, struct operand value,
			    uint64_t constant, struct place at);
void append_move(struct function *function, struct operand dst, struct operand src,
		 struct place at);
void append_trap(struct function *function, uint32_t kind, struct place at);

enum output {
	OUTPUT_IMAGE,
	OUTPUT_IR,
	OUTPUT_ASSEMBLY,
};

/* The passes, in order. */
void parse_module(struct module *module, const char *text, size_t size);
void link_module(struct module *module);
void describe_module(const struct module *module, FILE *out);
void gather_program(struct program *program, const struct module *module, struct function *kernel);
void lower_program(struct program *program);
void lower_variant(struct program *program);
void compile_program(const struct program *program, enum output output, FILE *out);

bool call_fits(const struct insn *call, const struct function *callee);
void lower_params(struct function *function);
bool is_builtin(struct name name);
bool is_heap_function(struct name name);
bool lower_extern_call(struct function *function, const struct insn *call);

#endif
