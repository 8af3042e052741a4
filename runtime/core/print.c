// SPDX-License-Identifier: MIT
/* Writes out what kernels have printed. */
#include "runtime.h"
#include "util/ring.h"

static void write_text(const struct mg_channel_page *page, uint64_t position, size_t size,
		       FILE *out)
{
	size_t offset = position % MG_PRINT_SIZE, first = min(size, MG_PRINT_SIZE - offset);

	fwrite(page->print + offset, 1, first, out);
	fwrite(page->print, 1, size - first, out);
}

static void drain_locked(struct mg_context *context, uint64_t end)
{
	struct mg_channel_page *page = context->page;
	uint64_t position = page->print_read, lost = READ_ONCE(page->print_lost);

	while (position < end) {
		struct mg_print_record record;

		mg_ring_read(page->print, MG_PRINT_SIZE, position, &record, sizeof(record));
		record.size = min(record.size, MG_PRINT_SIZE);
		if (record.is_error)
			fflush(stdout);
		write_text(page, position + sizeof(record), record.size,
			   record.is_error ? stderr : stdout);
		position += sizeof(record) + ALIGN((size_t)record.size, sizeof(record));
	}
	smp_store_release(&page->print_read, position);
	fflush(stdout);
	if (lost != context->prints_lost)
		fprintf(stderr,
			"mockgpu: %llu printf calls were dropped: the device holds %u MiB between waits\n",
			(unsigned long long)(lost - context->prints_lost), MG_PRINT_SIZE >> 20);
	context->prints_lost = lost;
}

void mg_print_drain(struct mg_context *context)
{
	/* Pairs with the firmware's store, after the text. */
	uint64_t end = smp_load_acquire(&context->page->print_written);

	if (unlikely(context->reports))
		mg_reports_drain(context);
	if (likely(end == READ_ONCE(context->page->print_read)))
		return;
	pthread_mutex_lock(&context->print_lock);
	drain_locked(context, end);
	pthread_mutex_unlock(&context->print_lock);
}
