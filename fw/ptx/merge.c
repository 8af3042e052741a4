// SPDX-License-Identifier: MIT
/*
 * Merges a node's accesses to neighbouring elements, such as the fields of a struct, into one.
 * Loads all happen at the first of them, and stores at the last.
 */
#include "fw/ptx/memory.h"

#define MAX_RUN 4

/* For each instruction of the node at hand. */
static struct member {
	const struct insn *insn; /* if it is merged */
	const struct insn *run[MAX_RUN]; /* by address */
	unsigned int count;
	bool is_due; /* the access happens here */
	struct value value;
} members[MAX_NODE_SIZE];

static struct member *member_of(const struct insn *insn)
{
	return &members[insn - gen.node->insns];
}

static bool is_merged(const struct insn *insn)
{
	return !gen.is_masked && member_of(insn)->insn == insn;
}

/* Whether @first may not change places with @other. */
static bool conflicts(const struct insn *first, const struct insn *other)
{
	if (ops[other->op].class == CLASS_PURE)
		return false;
	if ((other->op != OP_ld && other->op != OP_st) || is_ordered(other))
		return true;
	return (first->op == OP_st || other->op == OP_st) &&
	       !(first->space == MG_SPACE_GLOBAL && is_short(other->space));
}

/* Rows with no gaps are better off as they are, and overlapping stores must keep their order. */
static unsigned int longest_run(const struct access *access)
{
	struct shape shape = access->address.shape;
	int stride = shape.stride ?: shape.guess;

	if (shape.form != FORM_VARYING || (stride && !access->request.write))
		return min(max(stride, -stride) / access->request.size, MAX_RUN);
	return access->request.write ? 1 : MAX_RUN;
}

/* Fills @near with the alike accesses that follow, by their distance from its middle. */
static void find_neighbours(const struct insn *first, int size, const struct insn **near)
{
	const struct insn *end = gen.node->insns + gen.node->nr_insns;

	near[MAX_RUN] = first;
	for (const struct insn *next = first + 1; next < end && !overwrites(next - 1, first->src);
	     next++) {
		int64_t place;

		if (!is_alike(first, next, size) || is_ordered(next)) {
			if (conflicts(first, next))
				return;
			continue;
		}
		place = MAX_RUN + (next->offset - first->offset) / size;
		if (place <= 0 || place >= 2 * MAX_RUN)
			continue;
		if (near[place] || is_merged(next))
			return;
		near[place] = next;
	}
}

static void plan_run(const struct access *access)
{
	const struct insn *first = access->insn, *near[2 * MAX_RUN + 1] = { 0 }, *due = first;
	unsigned int low = MAX_RUN, count = 1, longest = longest_run(access);

	if (gen.is_masked || is_merged(first) || longest < 2 || access->request.count > 1 ||
	    is_short(first->space) || is_ordered(first) || first->offset != (int32_t)first->offset)
		return;
	find_neighbours(first, access->request.size, near);
	for (; count < longest && near[low - 1]; low--)
		count++;
	while (count < longest && near[low + count])
		count++;
	for (unsigned int i = 0; access->request.write && i < count; i++)
		due = max(due, near[low + i]);
	for (unsigned int i = 0; count > 1 && i < count; i++) {
		struct member *member = member_of(near[low + i]);

		*member = (struct member){ .insn = near[low + i],
					   .count = count,
					   .is_due = near[low + i] == due };
		memcpy(member->run, near + low, sizeof(member->run));
	}
}

bool access_merged(struct access *access, access_fn *perform)
{
	struct member *member = member_of(access->insn);
	struct access whole = *access;

	plan_run(access);
	if (!is_merged(access->insn))
		return false;
	if (access->request.write)
		member->value = access->data[0];
	if (member->is_due) {
		whole.request.count = member->count;
		whole.request.extent *= member->count;
		whole.request.packed = true;
		shift_value(&whole.address, member->run[0]->offset - access->insn->offset);
		for (unsigned int i = 0; i < member->count; i++)
			whole.data[i] = member_of(member->run[i])->value;
		perform(&whole);
		for (unsigned int i = 0; i < member->count; i++)
			member_of(member->run[i])->value = whole.data[i];
	}
	access->data[0] = member->value;
	return true;
}
