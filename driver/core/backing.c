// SPDX-License-Identifier: MIT
/*
 * What lies behind a buffer: one range of the aperture, or any free pages of a GPU's VRAM.
 * Memory is zeroed when it is freed, which also gives it back to the host.
 */
#include "core.h"

static bool is_offline(struct mg_gpu *gpu, const struct mg_row *row)
{
	return row->state != MG_ROW_REMAPPED || gpu->model->ecc == MG_ECC_RETIRES_PAGES;
}

/* A bad row's page can be set aside only once its owner has freed it, so look at each allocation. */
static int offline_pages_locked(struct mg_gpu *gpu)
{
	const struct mg_inforom *inforom = &gpu->ras.inforom;

	for (const struct mg_row *row = inforom->rows; row < inforom->rows + inforom->nr_rows;
	     row++) {
		struct mg_extent *page;

		if (!is_offline(gpu, row))
			continue;
		page = kvzalloc(sizeof(*page), GFP_KERNEL);
		if (!page)
			return -ENOMEM;
		if (mg_arena_claim(&gpu->vram, &page->range, row->address & ~(MG_PAGE_SIZE - 1),
				   MG_PAGE_SIZE))
			list_add(&page->node, &gpu->offline_pages);
		else
			kvfree(page);
	}
	return 0;
}

static void give_extents(struct mg_arena *arena, struct list_head *extents)
{
	struct mg_extent *extent, *next;

	list_for_each_entry_safe(extent, next, extents, node) {
		mg_arena_give(arena, &extent->range);
		kvfree(extent);
	}
	INIT_LIST_HEAD(extents);
}

void mg_vram_online_all_locked(struct mg_gpu *gpu)
{
	give_extents(&gpu->vram, &gpu->offline_pages);
}

static int get_vram_locked(struct mg_gpu *gpu, struct mg_buffer *buffer)
{
	u64 left = buffer->addresses.size;

	if (offline_pages_locked(gpu) || left > gpu->model->memory_size - gpu->vram.used)
		return -ENOMEM;
	while (left) {
		struct mg_extent *extent = kvzalloc(sizeof(*extent), GFP_KERNEL);

		if (!extent || !mg_arena_take_some(&gpu->vram, &extent->range, left)) {
			kvfree(extent);
			give_extents(&gpu->vram, &buffer->extents);
			return -ENOMEM;
		}
		list_add_tail(&extent->node, &buffer->extents);
		left -= extent->range.size;
	}
	return 0;
}

static int get_aperture(struct mg_driver *driver, struct mg_buffer *buffer)
{
	struct mg_extent *extent = kvzalloc(sizeof(*extent), GFP_KERNEL);
	int ret = 0;

	if (!extent)
		return -ENOMEM;
	mutex_lock(&driver->lock);
	/* Lowest first: a client maps this in one piece, so large gaps must be kept whole. */
	driver->aperture.cursor = 0;
	/* What has been freed since a halt is not zero: see put_aperture(). */
	if (READ_ONCE(driver->halted))
		ret = -ENODEV;
	else if (!mg_arena_take(&driver->aperture, &extent->range, buffer->addresses.size,
				MG_PAGE_SIZE, 0))
		ret = -ENOMEM;
	mutex_unlock(&driver->lock);
	if (ret) {
		kvfree(extent);
		return ret;
	}
	list_add(&extent->node, &buffer->extents);
	return 0;
}

/* The caller of this and of mg_backing_disown() holds the address space's lock. */
int mg_backing_get(struct mg_vm *vm, struct mg_buffer *buffer)
{
	struct mg_channel *channel;
	int ret;

	if (buffer->target == MG_TARGET_HOST)
		return get_aperture(vm->driver, buffer);
	channel = vm->channels[buffer->target];
	buffer->gpu = channel->gpu;
	mutex_lock(&channel->gpu->lock);
	ret = get_vram_locked(channel->gpu, buffer);
	if (!ret)
		channel->vram_used += buffer->addresses.size;
	mutex_unlock(&channel->gpu->lock);
	return ret;
}

static void put_aperture(struct mg_driver *driver, struct mg_buffer *buffer)
{
	const struct mg_extent *extent = list_first_entry(&buffer->extents, struct mg_extent, node);

	/* A client that outlives the node's boot still has its pinned memory and its error word. */
	if (!READ_ONCE(driver->halted))
		mg_host_call(driver, discard, extent->range.start, extent->range.size);
	mutex_lock(&driver->lock);
	give_extents(&driver->aperture, &buffer->extents);
	mutex_unlock(&driver->lock);
}

/* Its address space has freed it, though importers may keep the pages. */
void mg_backing_disown(struct mg_vm *vm, struct mg_buffer *buffer)
{
	const struct mg_extent *extent = list_first_entry(&buffer->extents, struct mg_extent, node);

	if (buffer->gpu) {
		mutex_lock(&buffer->gpu->lock);
		vm->channels[buffer->target]->vram_used -= buffer->addresses.size;
		mutex_unlock(&buffer->gpu->lock);
	} else if (buffer->holds_fences) {
		u64 *fences = (void *)(vm->driver->config.aperture + extent->range.start);

		for (u32 i = 0; i < MG_NR_SHARED_FENCES; i++)
			/* Pairs with an importer's load of the fence. */
			smp_store_release(&fences[i], mg_fence_word(mg_fence_seqno(~0ull), 0));
	}
}

/* An importer has a channel on the GPU too, so that cannot have been reset meanwhile. */
void mg_backing_put(struct mg_buffer *buffer)
{
	const struct mg_extent *extent;
	struct mg_gpu *gpu = buffer->gpu;

	if (!gpu) {
		put_aperture(buffer->driver, buffer);
		return;
	}
	mutex_lock(&gpu->lock);
	list_for_each_entry(extent, &buffer->extents, node)
		mg_board_locked(gpu, MG_BOARD_SCRUB, extent->range.start, extent->range.size);
	give_extents(&gpu->vram, &buffer->extents);
	mutex_unlock(&gpu->lock);
}
