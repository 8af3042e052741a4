// SPDX-License-Identifier: MIT
/* The bytes of global memory that a launch reads, and writes, each counted once. */
#include "fw/profile/profile.h"

/* Nothing joins this list while a launch runs. */
static struct page_marks *take_blank(struct hierarchy *hierarchy)
{
	struct page_marks *marks = READ_ONCE(hierarchy->blank);

	while (marks &&
	       !__atomic_compare_exchange_n(&hierarchy->blank, &marks, READ_ONCE(marks->next),
					    false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
	return marks ?: calloc(1, sizeof(*marks));
}

struct page_marks *mg_footprint_add(struct hierarchy *hierarchy, uint64_t index)
{
	struct page_marks *marks = take_blank(hierarchy), *other = NULL;

	if (!marks)
		return NULL;
	marks->index = index;
	WRITE_ONCE(marks->next, __atomic_exchange_n(&hierarchy->marked, marks, __ATOMIC_RELAXED));
	/* Another worker may have been quicker. These marks then stay blank. */
	__atomic_compare_exchange_n(&hierarchy->pages[index], &other, marks, false,
				    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
	return other ?: marks;
}

uint32_t mg_footprint_partial(const struct run *run, uint64_t line)
{
	uint64_t page = line / LINES_PER_PAGE, low, high;
	struct page_marks *marks = page < run->client->size >> MG_PAGE_SHIFT ?
					   smp_load_acquire(&run->hierarchy->pages[2 * page + 1]) :
					   NULL;

	if (!marks)
		return 0;
	low = READ_ONCE(marks->bytes[line % LINES_PER_PAGE][0]);
	high = READ_ONCE(marks->bytes[line % LINES_PER_PAGE][1]);
	return sectors_of(low, high) & sectors_of(~low, ~high);
}

void mg_footprint_take(struct hierarchy *hierarchy, uint64_t *counts)
{
	while (hierarchy->marked) {
		struct page_marks *marks = hierarchy->marked;
		uint64_t bytes = 0;

		for (size_t line = 0; line < LINES_PER_PAGE; line++)
			bytes += __builtin_popcountll(marks->bytes[line][0]) +
				 __builtin_popcountll(marks->bytes[line][1]);
		counts[MG_COUNT_unique_read_bytes + marks->index % 2] += bytes;
		hierarchy->marked = marks->next;
		hierarchy->pages[marks->index] = NULL;
		memset(marks->bytes, 0, sizeof(marks->bytes));
		marks->next = hierarchy->blank;
		hierarchy->blank = marks;
	}
}

void mg_footprint_free(struct hierarchy *hierarchy)
{
	while (hierarchy->blank)
		free(take_blank(hierarchy));
}
