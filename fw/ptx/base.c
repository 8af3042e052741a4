// SPDX-License-Identifier: MIT
/* Errors, memory, the table of names, and the making of instructions. */
#include <stdarg.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "fw/ptx/ptx.h"

#define TYPE_ROW(name, bits, kind) [TYPE_##name] = { #name, bits, KIND_##kind },
const struct type_info types[NR_TYPES] = { [TYPE_none] = { .name = "" }, PTX_TYPES(TYPE_ROW) };

#define OP_ROW(op, name, class, first, second, modifiers, operands) \
	{ name, CLASS_##class, { first, second }, modifiers, operands },
const struct op_info ops[NR_OPS] = { PTX_OPS(OP_ROW) };

char *describe_error(struct place at, const char *format, ...)
{
	enum {
		ROOM = 768
	};
	char *text = NEW(char, ROOM);
	va_list args;
	int used;

	if (at.unit)
		used = snprintf(text, ROOM, "PTX unit %u, line %u: ", at.unit, at.line);
	else
		used = snprintf(text, ROOM, "PTX line %u: ", at.line);
	va_start(args, format);
	vsnprintf(text + used, ROOM - used, format, args);
	va_end(args);
	return text;
}

void refuse(const char *message)
{
	fputs(message, stderr);
	_exit(MG_PTXC_BAD_PTX);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vfprintf(stderr, format, args);
	va_end(args);
	_exit(EXIT_FAILURE);
}

static _Noreturn void run_out_of_memory(void)
{
	fputs("the host has no memory left for the PTX compiler", stderr);
	_exit(MG_PTXC_NO_MEMORY);
}

void *allocate(size_t count, size_t size)
{
	void *memory = calloc(count ?: 1, size);

	if (!memory)
		run_out_of_memory();
	return memory;
}

void *grow_array(void *items, uint32_t size, uint32_t *room, size_t item_size)
{
	if (size < *room)
		return items;
	*room = size ? 2 * size : 4;
	items = reallocarray(items, *room, item_size);
	if (!items)
		run_out_of_memory();
	return items;
}

static struct binding {
	struct name name;
	uint32_t scope;
	void *value;
} *bindings;
static size_t nr_bindings, nr_buckets;

static struct binding *find_bucket(uint32_t scope, struct name name)
{
	for (size_t i = XXH3_64bits_withSeed(name.text, name.size, scope);; i++) {
		struct binding *bucket = &bindings[i & (nr_buckets - 1)];

		if (!bucket->value || (bucket->scope == scope && bucket->name.size == name.size &&
				       !memcmp(bucket->name.text, name.text, name.size)))
			return bucket;
	}
}

void *lookup(uint32_t scope, struct name name)
{
	return nr_buckets ? find_bucket(scope, name)->value : NULL;
}

void define(uint32_t scope, struct name name, void *value)
{
	if (++nr_bindings > nr_buckets / 2) {
		struct binding *old = bindings;
		size_t nr_old = nr_buckets;

		nr_buckets = nr_old ? 4 * nr_old : 1024;
		bindings = NEW(struct binding, nr_buckets);
		for (size_t i = 0; i < nr_old; i++)
			if (old[i].value)
				*find_bucket(old[i].scope, old[i].name) = old[i];
		free(old);
	}
	*find_bucket(scope, name) = (struct binding){ name, scope, value };
}

uint32_t new_register(struct function *function, enum type type)
{
	if (function->registers.size == MAX_REGISTERS)
		fail(function->symbol->at, "'%.*s' has more than %u registers",
		     SHOW(function->symbol->name), MAX_REGISTERS);
	PUSH(function->registers, type);
	return function->registers.size - 1;
}

struct insn *append_insn(struct function *function, enum op op, struct place at,
			 unsigned int nr_dst, unsigned int nr_src)
{
	struct operand *operands = NEW(struct operand, nr_dst + nr_src);

	PUSH(function->insns, (struct insn){ .op = op,
					     .at = at,
					     .nr_dst = nr_dst,
					     .nr_src = nr_src,
					     .dst = operands,
					     .src = operands + nr_dst });
	return &function->insns.at[function->insns.size - 1];
}

void append_label(struct function *function, uint32_t label, struct place at)
{
	append_insn(function, OP_label, at, 0, 0)->target = label;
}

void append_branch(struct function *function, uint32_t label, const struct operand *condition,
		   struct place at)
{
	struct insn *branch = append_insn(function, OP_bra, at, 0, !!condition);

	branch->target = label;
	if (condition)
		branch->src[0] = *condition;
}

void append_branch_if_equal(struct function *function, uint32_t label, struct operand value,
			    uint64_t constant, struct place at)
{
	struct operand equal = register_operand(new_register(function, TYPE_pred), TYPE_pred);
	struct insn *test = append_insn(function, OP_setp, at, 1, 2);

	test->type = value.type;
	set_modifier(test, MOD_eq);
	test->dst[0] = equal;
	test->src[0] = value;
	test->src[1] = constant_operand(constant, value.type);
	append_branch(function, label, &equal, at);
}

void append_move(struct function *function, struct operand dst, struct operand src, struct place at)
{
	struct insn *move = append_insn(function, OP_mov, at, 1, 1);

	move->type = src.type = dst.type;
	move->dst[0] = dst;
	move->src[0] = src;
}

void append_trap(struct function *function, uint32_t kind, struct place at)
{
	append_insn(function, OP_trap, at, 0, 0)->target = kind;
	append_insn(function, OP_exit, at, 0, 0);
}
