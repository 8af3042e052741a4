// SPDX-License-Identifier: MIT
/* Checks accesses against the client's ledger and shadows, of which nothing is trusted. */
#include <sched.h>

#include "fw/check/check.h"
#include "uapi/ioctl.h"

#define MOST_TRIES 100000 /* to read a ledger that a stopped client may have left half changed */

/* NULL unless all of the range is mapped. */
static void *reach(struct mg_sm_memory *memory, uint64_t address, uint64_t size)
{
	uint64_t offset = address - memory->base;

	if (offset >= memory->size || size > memory->size - offset)
		return NULL;
	for (uint64_t at = offset; at < offset + size; at = (at | (MG_PAGE_SIZE - 1)) + 1)
		if (!smp_load_acquire(&memory->mapped[at >> MG_PAGE_SHIFT]))
			return NULL;
	return memory->window + offset;
}

static uint64_t distance(const struct mg_entry *entry, uint64_t address)
{
	if (address < entry->base)
		return entry->base - address;
	return address - entry->base < entry->size ? 0 : address - entry->base - entry->size + 1;
}

static struct mg_entry nearest_of(const struct mg_entry *entries, uint32_t count, uint64_t address)
{
	uint32_t rank = mg_ledger_rank(entries, count, address);

	if (rank && (rank == count ||
		     distance(&entries[rank - 1], address) <= distance(&entries[rank], address)))
		rank--;
	return entries[rank];
}

/* Returns false if the ledger cannot be read. */
static bool find_nearest(struct mg_sm_memory *memory, uint64_t at, uint64_t address,
			 struct mg_entry *entry)
{
	const struct mg_ledger *ledger = at % 8 ? NULL : reach(memory, at, sizeof(uint64_t));

	for (int tries = 0; ledger && tries < MOST_TRIES; tries++) {
		uint32_t sequence = load_ordered(&ledger->sequence);
		uint32_t count = READ_ONCE(ledger->count);

		if (!reach(memory, at, sizeof(uint64_t) + (uint64_t)count * sizeof(*entry)) ||
		    count > MG_LEDGER_ROOM)
			return false;
		*entry = count ? nearest_of(ledger->entries, count, address) :
				 (struct mg_entry){ 0 };
		if (!(sequence & 1) && load_ordered(&ledger->sequence) == sequence)
			return true;
		sched_yield();
	}
	return false;
}

static bool holds(const struct mg_entry *entry, uint64_t address, uint64_t size)
{
	return address - entry->base < entry->size && size <= entry->size - (address - entry->base);
}

static uint64_t *shadow_word(struct mg_sm_memory *memory, const struct mg_entry *entry,
			     uint64_t offset)
{
	if (!entry->shadow || entry->shadow % 8)
		return NULL;
	return reach(memory, entry->shadow + offset / 64 * 8, sizeof(uint64_t));
}

/* Those that lie in the word of @offset. */
static uint64_t shadow_bits(uint64_t offset, uint64_t size)
{
	return (size < 64 ? BIT(size) - 1 : UINT64_MAX) << offset % 64;
}

/*
 * Memory that no allocation holds is out of bounds if it is not mapped, or was mapped along with
 * the nearest one. The rest, such as a window on registered memory, is unknown to the ledger.
 */
static bool is_astray(struct mg_sm_memory *memory, const struct mg_entry *entry, uint64_t address)
{
	struct mg_sm_alias alias;
	uint64_t unit = address / MG_VM_ALIGN;

	if (address - memory->base >= memory->size)
		return !memory->find_alias(memory, address, &alias) ||
		       distance(entry, address) < MG_RED_ZONE;
	return distance(entry, address) <= MG_RED_ZONE || unit == entry->base / MG_VM_ALIGN ||
	       unit == (entry->base + entry->size - 1) / MG_VM_ALIGN || !reach(memory, address, 1);
}

static void note(const struct step *step, unsigned int lane, enum mg_defect defect,
		 const struct mg_entry *entry)
{
	struct mg_finding finding = { .defect = defect,
				      .size = step->probe->size,
				      .address = step->addresses[lane],
				      .entry = *entry };

	mg_check_note(step->turn, &finding, stamp_of(step, lane), NULL);
}

static void check_shadow(const struct step *step, unsigned int lane, const struct mg_entry *entry)
{
	uint64_t offset = step->addresses[lane] - entry->base;
	uint64_t *word = shadow_word(step->turn->block->memory, entry, offset);
	uint64_t bits = shadow_bits(offset, step->probe->size);

	if (!word || (READ_ONCE(*word) & bits) == bits)
		return;
	if (step->probe->kind != MG_PROBE_STORE)
		note(step, lane, MG_DEFECT_UNINITIALISED, entry);
	if (step->probe->kind != MG_PROBE_LOAD)
		__atomic_or_fetch(word, bits, __ATOMIC_RELAXED);
}

void mg_check_global(const struct step *step, uint32_t lanes)
{
	struct mg_sm_memory *memory = step->turn->block->memory;
	struct mg_entry entry = { 0 };

	for_each_bit(lane, lanes) {
		uint64_t address = step->addresses[lane];

		if (!holds(&entry, address, step->probe->size) &&
		    !find_nearest(memory, step->turn->watch->ledger, address, &entry))
			return;
		if (!holds(&entry, address, step->probe->size)) {
			if (is_astray(memory, &entry, address))
				note(step, lane, MG_DEFECT_OUT_OF_BOUNDS, &entry);
		} else if (entry.flags & MG_ENTRY_FREED) {
			note(step, lane, MG_DEFECT_USE_AFTER_FREE, &entry);
		} else {
			check_shadow(step, lane, &entry);
		}
	}
}

/* A copy passes on whether each byte has been written. */
void mg_check_copy(struct mg_sm_memory *memory, uint64_t ledger, uint64_t to, uint64_t from,
		   uint64_t size)
{
	struct mg_entry target, source;

	if (!find_nearest(memory, ledger, to, &target) || !holds(&target, to, size))
		return;
	if (!from || !find_nearest(memory, ledger, from, &source) || !holds(&source, from, size))
		source = (struct mg_entry){ 0 };
	to -= target.base;
	from -= source.base;
	for (uint64_t done = 0, part; target.shadow && done < size; done += part) {
		uint64_t *word = shadow_word(memory, &target, to + done), bits;
		const uint64_t *known = shadow_word(memory, &source, from + done);

		part = min(size - done, 64 - max((to + done) % 64, known ? (from + done) % 64 : 0));
		bits = shadow_bits(to + done, part);
		if (word && known) {
			__atomic_and_fetch(word, ~bits, __ATOMIC_RELAXED);
			bits &= READ_ONCE(*known) >> (from + done) % 64 << (to + done) % 64;
		}
		if (word)
			__atomic_or_fetch(word, bits, __ATOMIC_RELAXED);
	}
}
