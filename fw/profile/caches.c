// SPDX-License-Identifier: MIT
/*
 * A model of the caches: an L1 for each SM, and a write-back L2. Both keep lines of four sectors,
 * in sets that are ordered by last use, and both are empty as a launch starts.
 *
 * As a launch goes on, the model follows fewer of the sets: those of the lines with the lowest
 * hashes. It has followed these from the start, and each miss in them stands for several.
 */
#include <sys/mman.h>

#include "fw/profile/profile.h"

#define L1_WAYS 8
#define L2_WAYS 16
#define MAX_WEIGHT 32
#define ACCESSES_PER_WEIGHT 1024
#define ACCESSES_PER_LOOK 64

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
	return entries_size(client) + 2 * (client->size >> MG_PAGE_SHIFT) * sizeof(void *);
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
	hierarchy->sampled = UINT64_MAX;
	hierarchy->nr_followed = 0;
	hierarchy->epoch += 1ull << EPOCH_SHIFT;
	if (!hierarchy->epoch) {
		madvise(hierarchy->l1.entries, entries_size(client), MADV_DONTNEED);
		hierarchy->epoch = 1ull << EPOCH_SHIFT;
	}
	return hierarchy;
}

void mg_hierarchy_free(const struct client *client, struct hierarchy *hierarchy)
{
	mg_footprint_free(hierarchy);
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

/* An access to a line that the model follows. */
struct sample {
	const struct visit *visit;
	uint64_t *counts;
	uint64_t weight;
};

static void count_sectors(const struct sample *sample, enum mg_counter counter, uint32_t sectors,
			  uint32_t unit)
{
	sample->counts[counter] += sample->weight * count_bits(sectors) * unit;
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
static void write_back(const struct sample *sample, uint64_t victim)
{
	uint32_t dirty = victim >> DIRTY_SHIFT & SECTORS;
	uint32_t partial = mg_footprint_partial(sample->visit->run, line_of(victim));

	count_sectors(sample, MG_COUNT_dram_write_bytes, dirty, MG_SECTOR_SIZE);
	count_sectors(sample, MG_COUNT_dram_read_bytes, dirty & ~victim & partial, MG_SECTOR_SIZE);
}

static uint32_t use_l2(const struct sample *sample, uint32_t partition, uint64_t line,
		       uint32_t bits)
{
	const struct hierarchy *hierarchy = sample->visit->run->hierarchy;
	size_t set = partition * hierarchy->l2.nr_sets + pick(line, hierarchy->l2.nr_sets);
	uint64_t victim = 0;
	uint32_t had = use(hierarchy->l2.entries + set * L2_WAYS, L2_WAYS,
			   hierarchy->epoch | line << LINE_SHIFT, bits, &victim);

	if (victim >> DIRTY_SHIFT & SECTORS)
		write_back(sample, victim);
	return had;
}

/* An SM asks its own partition, which asks the line's home. Only the home has DRAM behind it. */
static void access_l2(const struct sample *sample, uint64_t line, uint32_t read, uint32_t written)
{
	const struct mg_architecture *arch = sample->visit->run->client->arch;
	uint32_t last = arch->l2_partitions - 1, near = sample->visit->sm & last;
	uint32_t home = __builtin_parityll(line >> 5) & last, fill = read, had;

	if (arch->sectors_per_fill > 1)
		fill |= (read & 5) << 1 | (read & 10) >> 1;
	sample->counts[MG_COUNT_l2_requests] += sample->weight;
	count_sectors(sample, MG_COUNT_l2_sectors, read | written, 1);
	if (near != home && !(read & ~use_l2(sample, near, line, read | written)) && !written)
		return;
	had = use_l2(sample, home, line, fill | written << DIRTY_SHIFT);
	count_sectors(sample, MG_COUNT_l2_dirtied_bytes, written & ~(had >> DIRTY_SHIFT),
		      MG_SECTOR_SIZE);
	had |= had >> DIRTY_SHIFT;
	count_sectors(sample, MG_COUNT_l2_misses, read & ~had, 1);
	count_sectors(sample, MG_COUNT_dram_read_bytes, fill & ~had, MG_SECTOR_SIZE);
}

static uint32_t access_l1(const struct sample *sample, uint64_t line, uint32_t bits)
{
	const struct hierarchy *hierarchy = sample->visit->run->hierarchy;
	uint64_t *set = sample->visit->l1 + (size_t)pick(line, hierarchy->l1.nr_sets) * L1_WAYS;
	uint64_t victim = 0;
	uint32_t had = use(set, L1_WAYS, hierarchy->epoch | line << LINE_SHIFT, bits, &victim);

	if (victim >> DIRTY_SHIFT & SECTORS)
		access_l2(sample, line_of(victim), 0, victim >> DIRTY_SHIFT & SECTORS);
	return had;
}

/* Returns how many lines each one in the sample stands for. */
static uint64_t follow(struct visit *visit)
{
	struct hierarchy *hierarchy = visit->run->hierarchy;
	uint64_t sampled = READ_ONCE(hierarchy->sampled), weight = BIT(__builtin_clzll(sampled));

	if (weight < MAX_WEIGHT && ++visit->ledger->nr_followed % ACCESSES_PER_LOOK == 0 &&
	    __atomic_add_fetch(&hierarchy->nr_followed, ACCESSES_PER_LOOK, __ATOMIC_RELAXED) %
			    ACCESSES_PER_WEIGHT ==
		    0)
		WRITE_ONCE(hierarchy->sampled, sampled / 2);
	return weight;
}

void mg_caches_access(struct visit *visit, const struct piece *piece, uint64_t line, enum path path,
		      uint32_t warp, bool leads, uint64_t *counts)
{
	const struct sample sample = { visit, counts, follow(visit) };
	uint32_t sectors = piece->sectors, bits = warp << WARP_SHIFT | sectors, had = 0, missing;

	line %= BIT(EPOCH_SHIFT - LINE_SHIFT);
	if (path == PATH_WRITE_BACK)
		bits |= sectors << DIRTY_SHIFT;
	if (path != PATH_READ_PAST_L1 && path != PATH_ATOMIC)
		had = access_l1(&sample, line, bits);
	missing = sectors & ~had;
	if (path != PATH_ATOMIC)
		count_sectors(&sample, MG_COUNT_l1_misses, missing, 1);
	if (path == PATH_WRITE) {
		count_sectors(&sample, MG_COUNT_l2_partial_writes, piece->partial, 1);
		access_l2(&sample, line, 0, sectors);
	}
	if (path == PATH_WRITE || path == PATH_WRITE_BACK)
		return;
	if (leads && (missing || had >> WARP_SHIFT != warp))
		counts[MG_COUNT_l1_cold_requests] += sample.weight;
	if (missing) {
		counts[MG_COUNT_l1_fetches] += sample.weight;
		access_l2(&sample, line, missing, path == PATH_ATOMIC ? sectors : 0);
	}
}
