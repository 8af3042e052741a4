// SPDX-License-Identifier: MIT
/* The runtime's part in uapi/check.h. Once open, the ledger is under the lock of memory.c. */
#include <dlfcn.h>
#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <search.h>
#include <unistd.h>
#include <xxhash.h>

#include "runtime.h"
#include "util/notice.h"

#define MOST_FRAMES 24

struct mg_ledger *mg_ledger;

static struct {
	pid_t owner;
	uint32_t nr_allocations;
	void *origins;
} books;

enum mg_error mg_ledger_open_locked(void)
{
	void *ledger;
	enum mg_error error =
		mg_ledger ? MG_SUCCESS : mg_pages_get(NULL, sizeof(*mg_ledger), &ledger);

	if (!error && !mg_ledger) {
		books.owner = getpid();
		smp_store_release(&mg_ledger, ledger);
	}
	return error;
}

static int compare_origins(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static bool is_ours(const char *path)
{
	const char *name = basename(path);

	return strstr(name, "libmockgpu.") == name || strstr(name, "libcuda") == name ||
	       strstr(name, "san.so");
}

static void report_origin(uint32_t id, void *const *frames, int count)
{
	struct mg_origin *origin = calloc(1, sizeof(*origin) + MG_ORIGIN_FRAMES * PATH_MAX + 8);
	char *path = origin ? origin->paths : NULL;

	for (int i = 0; origin && i < count && origin->nr_frames < MG_ORIGIN_FRAMES; i++) {
		struct link_map *object;
		Dl_info info;

		if (!dladdr1(frames[i], &info, (void **)&object, RTLD_DL_LINKMAP) ||
		    is_ours(object->l_name) ||
		    !realpath(*object->l_name ? object->l_name : "/proc/self/exe", path))
			continue;
		/* The call is the instruction before the one to which it returns. */
		origin->offsets[origin->nr_frames++] = (uintptr_t)frames[i] - 1 - object->l_addr;
		path += strlen(path) + 1;
	}
	if (origin) {
		origin->origin = id;
		origin->report =
			(struct mg_report){ ALIGN(path - (char *)origin, 8), MG_REPORT_ORIGIN };
		mg_reports_add(&origin->report);
	}
	free(origin);
}

static uint32_t find_origin(void)
{
	void *frames[MOST_FRAMES];
	int count = backtrace(frames, MOST_FRAMES);
	uint32_t id = XXH32(frames, count * sizeof(*frames), 0);
	void *key = (void *)(uintptr_t)id;

	if (!tfind(key, &books.origins, compare_origins) &&
	    tsearch(key, &books.origins, compare_origins))
		report_origin(id, frames, count);
	return id;
}

/* The store pairs with the checker's loads, before and after it reads entries. */
static void step_sequence(void)
{
	store_ordered(&mg_ledger->sequence, mg_ledger->sequence + 1);
}

/* Puts @entry, or nothing, in the place of those from @first up to @end. */
static void splice_entries(uint32_t first, uint32_t end, const struct mg_entry *entry)
{
	struct mg_entry *entries = mg_ledger->entries;

	step_sequence();
	memmove(entries + first + !!entry, entries + end,
		(mg_ledger->count - end) * sizeof(*entries));
	if (entry)
		entries[first] = *entry;
	mg_ledger->count += first + !!entry - end;
	step_sequence();
}

static uint32_t rank_of(uintptr_t address)
{
	return mg_ledger_rank(mg_ledger->entries, mg_ledger->count, address);
}

static void forget_freed(void)
{
	uint32_t kept = 0;

	step_sequence();
	for (uint32_t i = 0; i < mg_ledger->count; i++)
		if (!(mg_ledger->entries[i].flags & MG_ENTRY_FREED))
			mg_ledger->entries[kept++] = mg_ledger->entries[i];
	mg_ledger->count = kept;
	step_sequence();
}

enum mg_error mg_ledger_add_locked(const struct mg_pointer_info *info, bool is_users, void *shadow)
{
	struct mg_entry entry = { (uintptr_t)info->base, info->size, (uintptr_t)shadow,
				  .kind = info->kind, .flags = is_users ? MG_ENTRY_USERS : 0 };
	const struct mg_entry *entries = mg_ledger->entries;
	uint32_t first;

	if (mg_ledger->count == MG_LEDGER_ROOM)
		forget_freed();
	if (mg_ledger->count == MG_LEDGER_ROOM)
		return mg_refuse(MG_ERROR_OUT_OF_MEMORY,
				 "the checker follows at most %u allocations", MG_LEDGER_ROOM);
	if (is_users) {
		entry.number = ++books.nr_allocations;
		entry.origin = find_origin();
	}
	first = rank_of(entry.base);
	first -= first && entries[first - 1].base + entries[first - 1].size > entry.base;
	splice_entries(first, max(first, rank_of(entry.base + entry.size - 1)), &entry);
	return MG_SUCCESS;
}

static struct mg_entry *find_entry(const void *base)
{
	uint32_t rank = rank_of((uintptr_t)base);

	return rank && mg_ledger->entries[rank - 1].base == (uintptr_t)base ?
		       &mg_ledger->entries[rank - 1] :
		       NULL;
}

void mg_ledger_change_locked(const void *base, uint16_t more_flags)
{
	struct mg_entry *entry = find_entry(base), changed;
	uint32_t index;

	if (!entry)
		return;
	index = entry - mg_ledger->entries;
	changed = *entry;
	changed.flags |= more_flags;
	changed.shadow = 0;
	splice_entries(index, index + 1, changed.flags == MG_ENTRY_FREED ? NULL : &changed);
}

/* After the program's own destructors. With a sticky error it could not have freed anything. */
__attribute__((destructor)) static void report_leaks(void)
{
	if (!mg_ledger || books.owner != getpid() || mg_check_channels())
		return;
	for (uint32_t i = 0; i < READ_ONCE(mg_ledger->count); i++) {
		struct mg_finding leak = { { sizeof(leak), MG_REPORT_FINDING },
					   MG_DEFECT_LEAK,
					   .count = 1,
					   .entry = mg_ledger->entries[i] };

		if (leak.entry.flags == MG_ENTRY_USERS)
			mg_reports_add(&leak.report);
	}
}
