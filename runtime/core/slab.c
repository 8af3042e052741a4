// SPDX-License-Identifier: MIT
/* Cuts the driver's buffers into pieces: see slab.h. */
#include "slab.h"

#define NR_CLASSES 11 /* up to 512 KiB */
#define HOST_POOL MG_MAX_GPUS

static struct list_head classes[HOST_POOL + 1][NR_CLASSES];

__attribute__((constructor)) static void init_classes(void)
{
	for (int pool = 0; pool <= HOST_POOL; pool++)
		for (int class = 0; class < NR_CLASSES; class ++)
			INIT_LIST_HEAD(&classes[pool][class]);
}

/* NULL for a size that gets its own buffer. */
static struct list_head *class_of_locked(const struct mg_context *owner, size_t piece_size)
{
	unsigned int class = __builtin_ctzl(piece_size / MG_MIN_PIECE);

	return piece_size < MG_SLAB_SIZE ? &classes[owner ? owner->device : HOST_POOL][class] :
					   NULL;
}

size_t mg_piece_size_for(size_t size)
{
	size_t piece = MG_MIN_PIECE;

	if (size > MG_MIN_PIECE << (NR_CLASSES - 1))
		return ALIGN(size, MG_SLAB_SIZE);
	while (piece < size)
		piece *= 2;
	return piece;
}

enum mg_error mg_slab_find_locked(struct mg_context *owner, size_t piece_size,
				  struct mg_slab **result)
{
	struct list_head *class = class_of_locked(owner, piece_size);
	enum mg_error error;
	struct mg_slab *slab;

	if (class && !list_empty(class)) {
		*result = list_first_entry(class, struct mg_slab, node);
		return MG_SUCCESS;
	}
	slab = calloc(1, sizeof(*slab));
	if (!slab)
		return MG_ERROR_OUT_OF_MEMORY;
	slab->owner = owner;
	slab->piece_size = piece_size;
	slab->size = ALIGN(piece_size, MG_SLAB_SIZE);
	INIT_LIST_HEAD(&slab->node);
	error = mg_pages_get(owner, slab->size, (void **)&slab->base);
	if (error) {
		free(slab);
		return error;
	}
	if (class)
		list_add(&slab->node, class);
	*result = slab;
	return MG_SUCCESS;
}

void *mg_slab_take_locked(struct mg_slab *slab)
{
	size_t word = 0, bit;

	while (!~slab->taken[word])
		word++;
	bit = __builtin_ctzl(~slab->taken[word]);
	slab->taken[word] |= BIT(bit);
	if (++slab->used == slab->size / slab->piece_size)
		list_del_init(&slab->node);
	return slab->base + (word * 64 + bit) * slab->piece_size;
}

void mg_slab_put_locked(struct mg_slab *slab, const uint8_t *base)
{
	size_t piece = (base - slab->base) / slab->piece_size;

	slab->taken[piece / 64] &= ~BIT(piece % 64);
	list_del(&slab->node);
	if (--slab->used) {
		list_add(&slab->node, class_of_locked(slab->owner, slab->piece_size));
		return;
	}
	mg_pages_put(slab->owner, slab->base, slab->size);
	free(slab);
}
