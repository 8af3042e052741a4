// SPDX-License-Identifier: MIT
/*
 * A model of the caches: an L1 for each SM, and a write-back L2. Both keep lines of four sectors,
 * in sets that are ordered by last use, and both are empty as a launch starts.
 */
#include <sys/mman.h>

#include "fw/profile/profile.h"

#define L1_WAYS 8
#define L2_WAYS 16
#define L2_RUN 8 /* so many lines in a row lie in sets in a row, for the host's sake */

/* An entry: the epoch, the line, its last warp, then a bit for each sector that is dirty, and that is valid. */
#define EPOCH_SHIFT 52
#define LINE_SHIFT 13
#define WARP_SHIFT 8
#define DIRTY_SHIFT 4
#define SECTORS 0xfu

#define count_bits __builtin_popcount

static void *reserve(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static size_t l1_room(const struct client *client)
{
	return client->arch->sram_kib * 1024ul / MG_LINE_SIZE * client->model->sms;
}

static size_t entries_size(const struct client *client)
{
	return (l1_room(client) + client->model->l2_size / MG_LINE_SIZE) * sizeof(uint64_t);
}

static size_t mapping_size(const struct client *client)
{
	return entries_size(client) + (client->size >> MG_PAGE_SHIFT) * sizeof(void *);
}

static struct hierarchy *new_hierarchy(const struct client *client)
{
	struct hierarchy *hierarchy = calloc(1, sizeof(*hierarchy));
	uint64_t *entries = hierarchy ? reserve(mapping_size(client)) : NULL;

	if (!entries) {
		free(hierarchy);
		return NULL;
	}
	hierarchy->l1.entries = entries;
	hierarchy->l2.entries = entries + l1_room(client);
	hierarchy->l2.nr_sets =
		client->model->l2_size / MG_LINE_SIZE / L2_WAYS / client->arch->l2_partitions;
	hierarchy->pages = (void *)((char *)entries + entries_size(client));
	return hierarchy;
}

struct hierarchy *mg_hierarchy_take(struct client *client, uint32_t l1_size)
{
	struct hierarchy *hierarchy = client->spares ?: new_hierarchy(client);

	if (!hierarchy)
		return NULL;
	client->spares = hierarchy->next_spare;
	hierarchy->l1.nr_sets = l1_size / MG_LINE_SIZE / L1_WAYS;
	hierarchy->epoch += 1ull << EPOCH_SHIFT;
	if (!hierarchy->epoch) {
		madvise(hierarchy->l1.entries, entries_size(client), MADV_DONTNEED);
		hierarchy->epoch = 1ull << EPOCH_SHIFT;
	}
	return hierarchy;
}

void mg_hierarchy_free(const struct client *client, struct hierarchy *hierarchy)
{
	munmap(hierarchy->l1.entries, mapping_size(client));
	free(hierarchy);
}

uint64_t *mg_hierarchy_l1(const struct hierarchy *hierarchy, uint32_t sm)
{
	return hierarchy->l1.entries + (size_t)sm * hierarchy->l1.nr_sets * L1_WAYS;
}

static uint32_t pick(uint64_t number, uint32_t choices)
{
	return (number * FIBONACCI >> 32) * choices >> 32;
}

static uint64_t line_of(uint64_t entry)
{
	return (entry & (BIT(EPOCH_SHIFT) - 1)) >> LINE_SHIFT;
}

/* Moves the entry of @tag to the front, with @bits set in it. Returns its low bits from before. */
static always_inline uint32_t use(uint64_t *set, unsigned int nr_ways, uint64_t tag, uint32_t bits,
				  uint64_t *victim)
{
	uint64_t first = READ_ONCE(set[0]), carried = first;

	for (unsigned int way = 1; (carried ^ tag) >> LINE_SHIFT; way++) {
		uint64_t next;

		if (way == nr_ways) {
			*victim = (carried ^ tag) >> EPOCH_SHIFT ? 0 : carried;
			carried = 0;
			break;
		}
		next = READ_ONCE(set[way]);
		WRITE_ONCE(set[way], carried);
		carried = next;
	}
	tag |= (uint8_t)carried | bits;
	if (first != tag)
		WRITE_ONCE(set[0], tag);
	return carried % BIT(LINE_SHIFT);
}

/* DRAM takes only whole sectors, so one that was written in part has to be read first. */
static void write_back(const struct run *run, uint64_t victim, uint64_t *counts)
{
	uint32_t dirty = victim >> DIRTY_SHIFT & SECTORS;

	counts[MG_COUNT_dram_write_bytes] += count_bits(dirty) * MG_SECTOR_SIZE;
	counts[MG_COUNT_dram_read_bytes] +=
		count_bits(dirty & ~victim & mg_footprint_partial(run, line_of(victim))) *
		MG_SECTOR_SIZE;
}

static uint32_t use_l2(const struct run *run, uint32_t partition, uint64_t line, uint32_t bits,
		       uint64_t *counts)
{
	const struct cache *l2 = &run->hierarchy->l2;
	size_t set = partition * l2->nr_sets + pick(line / L2_RUN, l2->nr_sets / L2_RUN) * L2_RUN +
		     line % L2_RUN;
	uint64_t victim = 0;
	uint32_t had = use(l2->entries + set * L2_WAYS, L2_WAYS,
			   run->hierarchy->epoch | line << LINE_SHIFT, bits, &victim);

	if (victim >> DIRTY_SHIFT & SECTORS)
		write_back(run, victim, counts);
	return had;
}

/* An SM asks its own partition, which asks the line's home. Only the home has DRAM behind it. */
static void access_l2(const struct visit *visit, uint64_t line, uint32_t read, uint32_t written,
		      uint64_t *counts)
{
	const struct run *run = visit->run;
	const struct mg_architecture *arch = run->client->arch;
	uint32_t last = arch->l2_partitions - 1, near = visit->sm & last;
	uint32_t home = __builtin_parityll(line >> 5) & last, fill = read, had;

	if (arch->sectors_per_fill > 1)
		fill |= (read & 5) << 1 | (read & 10) >> 1;
	counts[MG_COUNT_l2_requests]++;
	counts[MG_COUNT_l2_sectors] += count_bits(read | written);
	counts[MG_COUNT_l2_hits] += count_bits(read | written);
	if (near != home && !(read & ~use_l2(run, near, line, read | written, counts)) && !written)
		return;
	had = use_l2(run, home, line, fill | written << DIRTY_SHIFT, counts);
	written &= ~(had >> DIRTY_SHIFT);
	had |= had >> DIRTY_SHIFT;
	counts[MG_COUNT_l2_hits] -= count_bits(read & ~had);
	counts[MG_COUNT_dram_read_bytes] += count_bits(fill & ~had) * MG_SECTOR_SIZE;
	counts[MG_COUNT_l2_dirtied_bytes] += count_bits(written) * MG_SECTOR_SIZE;
}

static always_inline uint32_t access_l1(const struct visit *visit, uint64_t line, uint32_t bits,
					uint64_t *counts)
{
	const struct hierarchy *hierarchy = visit->run->hierarchy;
	uint64_t victim = 0;
	uint32_t had = use(visit->l1 + (size_t)pick(line, hierarchy->l1.nr_sets) * L1_WAYS, L1_WAYS,
			   hierarchy->epoch | line << LINE_SHIFT, bits, &victim);

	if (unlikely(victim >> DIRTY_SHIFT & SECTORS))
		access_l2(visit, line_of(victim), 0, victim >> DIRTY_SHIFT & SECTORS, counts);
	return had;
}

void mg_caches_access(const struct visit *visit, const struct pattern *pattern, uint64_t line,
		      enum path path, uint32_t warp, uint64_t *counts)
{
	bool skips_l1 = path == PATH_READ_PAST_L1 || path == PATH_ATOMIC;
	bool reads = path != PATH_WRITE && path != PATH_WRITE_BACK;
	uint32_t hits = 0, cold = 0;

	for (const struct piece *piece = pattern->pieces;
	     piece < pattern->pieces + pattern->nr_pieces; piece++) {
		uint64_t at = (line + piece->line) % BIT(EPOCH_SHIFT - LINE_SHIFT);
		uint32_t sectors = piece->sectors, bits = warp << WARP_SHIFT | sectors, had = 0;

		if (!skips_l1)
			had = access_l1(visit, at,
					path == PATH_WRITE_BACK ? bits | sectors << DIRTY_SHIFT :
								  bits,
					counts);
		hits += count_bits(sectors & had);
		cold |= (sectors & ~had) | (had >> WARP_SHIFT ^ warp);
		if (path == PATH_WRITE) {
			counts[MG_COUNT_l2_partial_writes] += count_bits(piece->partial);
			access_l2(visit, at, 0, sectors, counts);
		} else if (reads && sectors & ~had) {
			counts[MG_COUNT_l1_load_misses]++;
			access_l2(visit, at, sectors & ~had, path == PATH_ATOMIC ? sectors : 0,
				  counts);
		}
	}
	counts[MG_COUNT_l1_sectors] += pattern->sectors;
	counts[MG_COUNT_l1_hits] += hits;
	counts[MG_COUNT_l1_cold_requests] += reads && cold;
}
