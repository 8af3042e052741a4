// SPDX-License-Identifier: MIT
/*
 * Accesses whose address varies, but probably has rows. The guess is tested as the kernel runs,
 * and an access that fails it is scattered.
 */
#include "fw/ptx/memory.h"

/* The rows that an access has if they go through one lane of each, and the lanes that agree. */
struct guess {
	struct access access;
	ir agrees;
};

static struct guess guess_through(const struct access *access, unsigned int lane)
{
	const struct value *address = &access->address;
	int32_t scale = address->shape.scale;
	ir varying = scale ? address->index : address->parts[0];
	struct guess guess = { .access = *access };
	struct value *rows = &guess.access.address;

	*rows = (struct value){ .shape = { .form = FORM_ROWS,
					   .stride = address->shape.guess / (scale ?: 1) } };
	for (unsigned int i = 0; i < graph.nr_rows; i++) {
		ir known = LLVMBuildExtractElement(builder, varying,
						   ir_i32(i * graph.row_width + lane), "");

		rows->parts[i] = ir_subi(known, (int64_t)rows->shape.stride * lane);
	}
	guess.agrees = ir_cmp(EQ, to_vector(rows), varying);
	if (!scale)
		return guess;
	rows->shape.step = max(rows->shape.stride, 0);
	rows->shape.stride *= scale;
	for (unsigned int i = 0; i < graph.nr_rows; i++) {
		rows->rooms[i] = ir_xori(rows->parts[i], INT32_MAX);
		rows->parts[i] = value_at(address, rows->parts[i]);
	}
	return guess;
}

static void move_as_guessed(struct access *access)
{
	struct guess guess = guess_through(access, 0);

	move_directly(&guess.access);
	memcpy(access->data, guess.access.data, sizeof(access->data));
}

static void load_from_both_ends(struct access *access)
{
	struct guess first = guess_through(access, 0);
	struct guess last = guess_through(access, graph.row_width - 1);

	move_directly(&first.access);
	move_directly(&last.access);
	for (unsigned int i = 0; i < access->request.count; i++)
		access->data[i] =
			varying_value(ir_select(first.agrees, to_vector(&first.access.data[i]),
						to_vector(&last.access.data[i])));
}

/* Rows mostly break in two: at the end of a line, or where some lanes have had one trip more. */
static void load_broken_rows(struct access *access)
{
	struct guess first = guess_through(access, 0);
	struct guess last = guess_through(access, graph.row_width - 1);
	ir are_direct = ir_and(rows_are_direct(&first.access), rows_are_direct(&last.access));

	inline_if(access, ir_and(holds_for_all(ir_or(first.agrees, last.agrees)), are_direct),
		  load_from_both_ends, access_scattered);
}

bool access_guessed(struct access *access)
{
	struct guess guess;
	bool is_contiguous;

	if (gen.is_masked || !access->address.shape.is_guessed)
		return false;
	guess = guess_through(access, 0);
	if (!fits_rows(&guess.access) || needs_all_lanes(&guess.access) ||
	    (access->request.write && !guess.access.address.shape.stride))
		return false;
	is_contiguous = access->address.shape.guess == (int)access->request.size;
	inline_if(access, ir_and(holds_for_all(guess.agrees), rows_are_direct(&guess.access)),
		  move_as_guessed,
		  is_contiguous && !access->request.write ? load_broken_rows : access_scattered);
	return true;
}
