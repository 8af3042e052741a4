// SPDX-License-Identifier: MIT
/*
 * Address spaces. Each channel has a window of host addresses in which its pages are mapped at
 * their device offsets, and a byte for each page that says who may use it. Compiled code reads
 * that byte itself; whatever it will not decide, and every copy, is decided here.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "firmware.h"
#include "util/random.h"

static bool is_inside(const struct mg_channel *channel, uint64_t address, uint64_t size)
{
	return size <= channel->size && address - channel->base <= channel->size - size;
}

static void set_pages(struct mg_channel *channel, uint64_t address, uint64_t size, uint8_t state)
{
	uint8_t *page = channel->pages + ((address - channel->base) >> MG_PAGE_SHIFT);

	for (uint64_t i = 0; i < size >> MG_PAGE_SHIFT; i++)
		smp_store_release(&page[i], state);
}

static int note_vram(struct mg_channel *channel, uint64_t address, uint64_t size, uint64_t physical)
{
	struct mg_mapping *mapping = malloc(sizeof(*mapping));

	if (!mapping)
		return -ENOMEM;
	*mapping = (struct mg_mapping){ .address = address, .size = size, .physical = physical };
	pthread_mutex_lock(&fw.ecc_lock);
	list_add(&mapping->node, &channel->vram);
	pthread_mutex_unlock(&fw.ecc_lock);
	return 0;
}

int mg_mmu_map(struct mg_channel *channel, uint64_t address, uint64_t size, uint32_t target,
	       uint64_t offset, uint32_t flags)
{
	bool is_host = target == MG_TARGET_HOST;

	if (!is_inside(channel, address, size) || target > MG_TARGET_HOST ||
	    (address | size | offset) % MG_PAGE_SIZE)
		return -EINVAL;
	if (mmap(mg_host_address(channel, address), size, PROT_READ | PROT_WRITE,
		 MAP_SHARED | MAP_FIXED, is_host ? MG_FD_APERTURE : MG_FD_VRAM,
		 is_host ? offset : target * MG_VRAM_STRIDE + offset) == MAP_FAILED)
		return -ENOMEM;
	if (target == fw.minor && note_vram(channel, address, size, offset))
		return -ENOMEM;
	if (!is_host && target != fw.minor)
		WRITE_ONCE(channel->peers, channel->peers | BIT(target));
	/* Kernels read these bytes with plain loads: the lock orders later slices after mmap. */
	pthread_mutex_lock(&fw.lock);
	set_pages(channel, address, size,
		  (target + 1) << MG_PAGE_TARGET_SHIFT |
			  (flags & MG_MAP_COPY_ONLY ? 0 : MG_PAGE_SM | MG_PAGE_DIRECT));
	pthread_mutex_unlock(&fw.lock);
	if (target == fw.minor)
		mg_ecc_map_bad_rows(channel, address, size, offset);
	return 0;
}

int mg_mmu_unmap(struct mg_channel *channel, uint64_t address, uint64_t size)
{
	struct mg_mapping *mapping, *next;

	if (!is_inside(channel, address, size) || (address | size) % MG_PAGE_SIZE)
		return -EINVAL;
	mg_channel_pause(channel);
	mg_ecc_forget(channel, address, size);
	set_pages(channel, address, size, 0);
	__atomic_add_fetch(&channel->generation, 1, __ATOMIC_SEQ_CST);
	mg_channel_resume(channel);

	pthread_mutex_lock(&fw.ecc_lock);
	list_for_each_entry_safe(mapping, next, &channel->vram, node) {
		if (mapping->address - address < size) {
			list_del(&mapping->node);
			free(mapping);
		}
	}
	pthread_mutex_unlock(&fw.ecc_lock);
	/* If this fails the old mapping stays, which no page's byte lets anyone reach. */
	return mmap(mg_host_address(channel, address), size, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) == MAP_FAILED ?
		       -ENOMEM :
		       0;
}

static uint8_t page_state(const struct mg_channel *channel, uint64_t address)
{
	return smp_load_acquire(&channel->pages[(address - channel->base) >> MG_PAGE_SHIFT]);
}

/* Of a page that is mapped. */
uint32_t mg_page_target(const struct mg_channel *channel, uint64_t address)
{
	return (page_state(channel, address) >> MG_PAGE_TARGET_SHIFT) - 1;
}

/* For the firmware's own use, with no job to blame: NULL unless it is all the host's memory. */
void *mg_host_range_locked(const struct mg_channel *channel, uint64_t address, uint64_t size)
{
	if (!is_inside(channel, address, size))
		return NULL;
	for (uint64_t at = address; at < address + size; at = (at | (MG_PAGE_SIZE - 1)) + 1)
		if (mg_page_target(channel, at) != MG_TARGET_HOST)
			return NULL;
	return mg_host_address(channel, address);
}

static struct mg_silicon *silicon_of(uint32_t gpu)
{
	return fw.silicon - fw.minor + gpu;
}

static enum mg_trap_kind check_page(const struct mg_access *access, uint64_t address)
{
	uint8_t state = page_state(access->channel, address);
	uint32_t target;

	if (!(access->by_copy_engine ? state : state & MG_PAGE_SM))
		return MG_TRAP_UNMAPPED;
	target = mg_page_target(access->channel, address);
	if (target != fw.minor && target != MG_TARGET_HOST &&
	    (READ_ONCE(fw.silicon->link_down) || READ_ONCE(silicon_of(target)->link_down)))
		return MG_TRAP_NVLINK;
	return MG_TRAP_NONE;
}

/* Returns where the range lies in the window, or NULL with @trap filled in. */
void *mg_access_range(struct mg_access *access, uint64_t address, uint64_t size, bool write,
		      struct mg_trap *trap)
{
	struct mg_channel *channel = access->channel;

	*trap = (struct mg_trap){
		.kind = MG_TRAP_UNMAPPED,
		.flags = (write ? MG_TRAP_WRITE : 0) |
			 (access->by_copy_engine ? MG_TRAP_COPY_ENGINE : 0),
		.address = address,
		.opcode = access->job->cmd.header.opcode,
	};
	if (!is_inside(channel, address, size))
		return NULL;
	for (uint64_t at = address; at < address + size; at = (at | (MG_PAGE_SIZE - 1)) + 1) {
		trap->kind = check_page(access, at);
		trap->address = at;
		if (trap->kind)
			return NULL;
	}
	return mg_ecc_check(access, address, size, write, trap) ?
		       mg_host_address(channel, address) :
		       NULL;
}

/* Reservoir sampling: each store of the slice is as likely to be the one. */
static void note_store(struct mg_access *access, uint64_t address, size_t size)
{
	struct mg_random random = { access->job->verdict.random, access->nr_stores++ };

	if (mg_random_next(&random) % access->nr_stores)
		return;
	access->store_address = address;
	access->store_size = size;
}

static bool check_for_sm(struct mg_sm_memory *memory, uint64_t address, size_t size, bool write,
			 struct mg_trap *trap)
{
	struct mg_access *access = container_of(memory, struct mg_access, memory);
	struct mg_trap refusal;

	if (!mg_access_range(access, address, size, write, &refusal)) {
		*trap = refusal;
		return false;
	}
	if (write && access->notes_stores)
		note_store(access, address, size);
	return true;
}

static bool may_cross_dead_link(const struct mg_channel *channel)
{
	for (uint32_t peers = READ_ONCE(channel->peers); peers; peers &= peers - 1)
		if (READ_ONCE(fw.silicon->link_down) ||
		    READ_ONCE(silicon_of(__builtin_ctz(peers))->link_down))
			return true;
	return false;
}

/* For the stream's first job. The caller holds the firmware's lock. */
void mg_access_begin(struct mg_access *access, struct mg_stream *stream, bool by_copy_engine)
{
	struct mg_channel *channel = stream->channel;
	struct mg_job *job = mg_first_job(stream);

	*access = (struct mg_access){
		.memory = { channel->base, channel->size, channel->window, channel->pages,
			    check_for_sm, mg_channel_print,
			    .generation = load_ordered(&channel->generation),
			    .mapped = channel->pages, .find_alias = mg_alias_find },
		.channel = channel,
		.job = job,
		.by_copy_engine = by_copy_engine,
		.offers_reads = READ_ONCE(fw.silicon->watched) & BIT(MG_AT_VRAM_READ) &&
				!READ_ONCE(job->offered_read),
	};
	if (access->offers_reads || may_cross_dead_link(channel))
		access->memory.pages = fw.no_pages;
}
