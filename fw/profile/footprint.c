// SPDX-License-Identifier: MIT
/* The bytes of global memory that a launch reads, and writes, each counted once. */
#include "fw/profile/profile.h"

#define LINES_PER_PAGE (MG_PAGE_SIZE / MG_LINE_SIZE)

struct page_marks {
	uint64_t bytes[2][LINES_PER_PAGE][2]; /* by whether written; a bit for each */
	struct page_marks *next;
	uint64_t page;
};

static struct page_marks *add_page(struct hierarchy *hierarchy, uint64_t page)
{
	struct page_marks *marks = calloc(1, sizeof(*marks)), *other = NULL;

	if (!marks)
		return NULL;
	if (!__atomic_compare_exchange_n(&hierarchy->pages[page], &other, marks, false,
					 __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
		free(marks);
		return other;
	}
	marks->page = page;
	marks->next = __atomic_exchange_n(&hierarchy->marked, marks, __ATOMIC_RELAXED);
	return marks;
}

static uint32_t mark_word(uint64_t *word, uint64_t bytes)
{
	uint64_t old = READ_ONCE(*word);

	while (bytes & ~old && !__atomic_compare_exchange_n(word, &old, old | bytes, false,
							    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
		;
	return __builtin_popcountll(bytes & ~old);
}

uint32_t mg_footprint_mark(const struct run *run, const struct pattern *pattern, uint64_t line,
			   bool write)
{
	uint64_t nr_pages = run->client->size >> MG_PAGE_SHIFT;
	uint32_t fresh = 0;

	for (uint32_t i = 0; i < pattern->nr_pieces; i++) {
		const struct piece *piece = &pattern->pieces[i];
		uint64_t at = line + piece->line, page = at / LINES_PER_PAGE, *words;
		struct page_marks *marks;

		if (unlikely(page >= nr_pages))
			continue;
		marks = smp_load_acquire(&run->hierarchy->pages[page]) ?:
				add_page(run->hierarchy, page);
		if (unlikely(!marks))
			continue;
		words = marks->bytes[write][at % LINES_PER_PAGE];
		if ((piece->bytes[0] & ~READ_ONCE(words[0])) |
		    (piece->bytes[1] & ~READ_ONCE(words[1])))
			fresh += mark_word(&words[0], piece->bytes[0]) +
				 mark_word(&words[1], piece->bytes[1]);
	}
	return fresh;
}

uint32_t mg_footprint_partial(const struct run *run, uint64_t line)
{
	uint64_t page = line / LINES_PER_PAGE, low, high;
	struct page_marks *marks = page < run->client->size >> MG_PAGE_SHIFT ?
					   smp_load_acquire(&run->hierarchy->pages[page]) :
					   NULL;

	if (!marks)
		return 0;
	low = READ_ONCE(marks->bytes[true][line % LINES_PER_PAGE][0]);
	high = READ_ONCE(marks->bytes[true][line % LINES_PER_PAGE][1]);
	return sectors_of(low, high) & sectors_of(~low, ~high);
}

void mg_footprint_clear(struct hierarchy *hierarchy)
{
	while (hierarchy->marked) {
		struct page_marks *marks = hierarchy->marked;

		hierarchy->marked = marks->next;
		hierarchy->pages[marks->page] = NULL;
		free(marks);
	}
}
