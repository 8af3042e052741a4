// SPDX-License-Identifier: MIT
/*
 * ECC for a client's VRAM. Check bits are kept only for words whose bits were really flipped.
 * Such a word's page stops being direct, so whoever touches the word next decodes it first.
 */
#include "firmware.h"
#include "fw/board/secded.h"
#include "util/random.h"

#define WORD sizeof(uint64_t)

static void count(enum mg_ecc_counter counter)
{
	__atomic_add_fetch(&fw.regs->ecc_events[counter], 1, __ATOMIC_RELEASE);
}

static uint64_t *word_of(const struct mg_damage *damage)
{
	return (uint64_t *)mg_host_address(damage->channel, damage->address);
}

static uint8_t *page_of(const struct mg_damage *damage)
{
	return &damage->channel->pages[(damage->address - damage->channel->base) >> MG_PAGE_SHIFT];
}

static bool damage_locked(struct mg_channel *channel, uint64_t address, int bits, uint64_t random)
{
	struct mg_damage *damage = &fw.damage[fw.nr_damaged];

	if (fw.nr_damaged == MG_MAX_DAMAGE)
		return false;
	for (const struct mg_damage *other = fw.damage; other < damage; other++)
		if (other->channel == channel && other->address == address)
			return false;
	*damage = (struct mg_damage){ .channel = channel, .address = address };
	WRITE_ONCE(fw.nr_damaged, fw.nr_damaged + 1);
	__atomic_and_fetch(page_of(damage), (uint8_t)~MG_PAGE_DIRECT, __ATOMIC_SEQ_CST);
	__atomic_add_fetch(&channel->generation, 1, __ATOMIC_SEQ_CST);
	damage->check = mg_secded_damage(word_of(damage), bits, random);
	return true;
}

/* Another entry takes its place. */
static void drop_locked(struct mg_damage *damage)
{
	uint8_t *page = page_of(damage);

	*damage = fw.damage[fw.nr_damaged - 1];
	smp_store_release(&fw.nr_damaged, fw.nr_damaged - 1);
	for (unsigned int i = 0; i < fw.nr_damaged; i++)
		if (page_of(&fw.damage[i]) == page)
			return;
	__atomic_or_fetch(page, MG_PAGE_DIRECT, __ATOMIC_SEQ_CST);
}

static uint64_t physical_locked(const struct mg_damage *damage)
{
	const struct mg_mapping *mapping;

	list_for_each_entry(mapping, &damage->channel->vram, node)
		if (damage->address - mapping->address < mapping->size)
			return mapping->physical + (damage->address - mapping->address);
	return 0;
}

/* Decodes each damaged word in the range. Returns one that is beyond repair, if there is one. */
static const struct mg_damage *decode_locked(const struct mg_channel *channel, uint64_t address,
					     uint64_t size)
{
	for (unsigned int i = fw.nr_damaged; i--;) {
		struct mg_damage *damage = &fw.damage[i];

		if (damage->channel != channel || damage->address + WORD <= address ||
		    damage->address >= address + size)
			continue;
		if (mg_secded_decode(word_of(damage), damage->check) == MG_SECDED_UNCORRECTABLE)
			return damage;
		count(MG_ECC_DRAM_CORRECTED);
		drop_locked(damage);
		mg_interrupt();
	}
	return NULL;
}

/* A job's first read of VRAM is a victim, if the board is waiting for one. */
static void offer_read_locked(struct mg_access *access, uint64_t address, uint64_t size)
{
	struct mg_verdict verdict;

	if (mg_page_target(access->channel, address) != fw.minor)
		return;
	access->offers_reads = false;
	if (__atomic_exchange_n(&access->job->offered_read, true, __ATOMIC_RELAXED))
		return;
	verdict = mg_ask_board(MG_AT_VRAM_READ);
	address += verdict.random % min(size, MG_PAGE_SIZE - address % MG_PAGE_SIZE);
	if (verdict.faults & BIT(MG_FAULT_ECC_DRAM_DOUBLE))
		damage_locked(access->channel, address - address % WORD, 2, verdict.random >> 32);
}

bool mg_ecc_check(struct mg_access *access, uint64_t address, uint64_t size, bool write,
		  struct mg_trap *trap)
{
	bool offer = access->offers_reads && !write && size;
	const struct mg_damage *damage;

	if (likely(!offer && !smp_load_acquire(&fw.nr_damaged)))
		return true;
	pthread_mutex_lock(&fw.ecc_lock);
	if (offer)
		offer_read_locked(access, address, size);
	damage = decode_locked(access->channel, address, size);
	if (damage) {
		trap->kind = MG_TRAP_DRAM_ECC;
		trap->address = physical_locked(damage);
	}
	pthread_mutex_unlock(&fw.ecc_lock);
	return !damage;
}

/* @word is on its way into an SM. Returns false if it arrives beyond repair. */
bool mg_ecc_check_sram(struct mg_job *job, uint64_t *word)
{
	return !mg_job_is_hit(job, MG_FAULT_ECC_SRAM_DOUBLE) ||
	       mg_secded_decode(word, mg_secded_damage(word, 2, job->verdict.random)) !=
		       MG_SECDED_UNCORRECTABLE;
}

/* A bad row stays bad until a reset remaps it, and so hits whoever is given it meanwhile. */
void mg_ecc_map_bad_rows(struct mg_channel *channel, uint64_t address, uint64_t size,
			 uint64_t physical)
{
	const struct mg_inforom *record = &fw.regs->inforom;

	pthread_mutex_lock(&fw.ecc_lock);
	for (uint32_t i = 0; i < min(record->nr_rows, (uint32_t)MG_MAX_BAD_ROWS); i++)
		if (record->rows[i].state != MG_ROW_REMAPPED &&
		    record->rows[i].address - physical < size)
			damage_locked(channel, address + (record->rows[i].address - physical), 2,
				      record->rows[i].time);
	pthread_mutex_unlock(&fw.ecc_lock);
}

/* The range is being unmapped, and no engine is using it. */
void mg_ecc_forget(struct mg_channel *channel, uint64_t address, uint64_t size)
{
	pthread_mutex_lock(&fw.ecc_lock);
	for (unsigned int i = fw.nr_damaged; i--;)
		if (fw.damage[i].channel == channel && fw.damage[i].address - address < size)
			drop_locked(&fw.damage[i]);
	pthread_mutex_unlock(&fw.ecc_lock);
}

/* A peer's firmware would read a flipped bit unawares, so memory that peers map is left out. */
static struct mg_channel *pick_channel(uint64_t random)
{
	for (unsigned int i = 0; i < fw.nr_channels; i++) {
		struct mg_channel *channel =
			&fw.channels[(i + random % fw.nr_channels) % fw.nr_channels];

		if (channel->is_open && !channel->exported && !list_empty(&channel->vram))
			return channel;
	}
	return NULL;
}

/* Flips a bit and scrubs it while the channel stands still: SMs read page bytes with no barrier. */
static bool flip_in_use(struct mg_random *random)
{
	struct mg_channel *channel = pick_channel(mg_random_next(random));
	const struct mg_mapping *mapping;
	uint64_t address;
	bool flipped;

	if (!channel)
		return false;
	mapping = list_first_entry(&channel->vram, struct mg_mapping, node);
	address = mapping->address + mg_random_next(random) % (MG_PAGE_SIZE / WORD) * WORD;
	mg_channel_pause(channel);
	pthread_mutex_lock(&fw.ecc_lock);
	flipped = damage_locked(channel, address, 1, mg_random_next(random));
	decode_locked(channel, address, WORD);
	pthread_mutex_unlock(&fw.ecc_lock);
	mg_channel_resume(channel);
	return flipped;
}

/* Called by the admin queue's thread, which alone opens channels and maps memory. */
void mg_ecc_pay_flips(void)
{
	struct mg_random random = { READ_ONCE(fw.silicon->flip_random), 0 };

	for (unsigned int paid = 0; READ_ONCE(fw.silicon->flips_owed); paid++) {
		if (paid >= MG_MAX_DAMAGE || !flip_in_use(&random)) {
			uint64_t reserved = mg_random_next(&random);
			uint8_t check = mg_secded_damage(&reserved, 1, mg_random_next(&random));

			if (mg_secded_decode(&reserved, check) == MG_SECDED_CORRECTED)
				count(MG_ECC_DRAM_CORRECTED);
			mg_interrupt();
		}
		__atomic_sub_fetch(&fw.silicon->flips_owed, 1, __ATOMIC_RELEASE);
	}
}
