// SPDX-License-Identifier: MIT
/* A channel's life in the firmware: opened and closed by the driver, stopped by its first trap. */
#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "firmware.h"
#include "util/ring.h"

static size_t page_table_size(const struct mg_channel *channel)
{
	return (channel->size >> MG_PAGE_SHIFT) + 1;
}

static void *reserve(size_t size, int protection)
{
	void *memory =
		mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	return memory == MAP_FAILED ? NULL : memory;
}

static void release(struct mg_channel *channel)
{
	struct mg_mapping *mapping, *next;

	pthread_mutex_lock(&fw.ecc_lock);
	list_for_each_entry_safe(mapping, next, &channel->vram, node)
		free(mapping);
	pthread_mutex_unlock(&fw.ecc_lock);
	if (channel->window)
		munmap(channel->window, channel->size);
	if (channel->pages)
		munmap(channel->pages, page_table_size(channel));
	close(channel->cancel_fd);
	free(channel->room);
	pthread_mutex_lock(&fw.lock);
	memset(&channel->is_open, 0, sizeof(*channel) - offsetof(struct mg_channel, is_open));
	pthread_mutex_unlock(&fw.lock);
}

int mg_channel_open(struct mg_channel *channel, uint64_t offset, uint64_t base, uint64_t size,
		    uint32_t salt)
{
	unsigned int id = channel - fw.channels;

	if (offset > fw.aperture_size - sizeof(*channel->page) || size > MG_MAX_SPACE)
		return -EINVAL;
	channel->page = (struct mg_channel_page *)(fw.aperture + offset);
	channel->regs = &fw.regs->channels[id];
	channel->base = base;
	channel->size = size;
	channel->salt = salt;
	channel->next_sm = fw.silicon->first_sm;
	INIT_LIST_HEAD(&channel->vram);
	pthread_mutex_init(&channel->print_lock, NULL);
	channel->window = reserve(size, PROT_NONE);
	channel->pages = reserve(page_table_size(channel), PROT_READ | PROT_WRITE);
	channel->cancel_fd = eventfd(0, EFD_CLOEXEC);
	channel->room = calloc(fw.model->sms, sizeof(*channel->room));
	if (!channel->window || !channel->pages || channel->cancel_fd < 0 || !channel->room) {
		release(channel);
		return -ENOMEM;
	}
	for (uint32_t sm = 0; sm < fw.model->sms; sm++)
		channel->room[sm] = mg_sm_capacity(fw.model);
	memset(channel->regs, 0, sizeof(*channel->regs));

	pthread_mutex_lock(&fw.lock);
	channel->is_open = true;
	WRITE_ONCE(channel->doorbell_seen, 0);
	WRITE_ONCE(channel->watched_page, channel->page);
	WRITE_ONCE(fw.nr_channels, max(fw.nr_channels, id + 1));
	pthread_mutex_unlock(&fw.lock);
	return 0;
}

/* Nothing more of it starts. Engines that are in the middle of its work see that when they return. */
static void stop_locked(struct mg_channel *channel)
{
	channel->stopped = true;
	WRITE_ONCE(channel->watched_page, NULL);
	eventfd_write(channel->cancel_fd, 1);
	for (unsigned int i = 0; i < MG_MAX_STREAMS; i++)
		if (channel->streams[i])
			list_del_init(&channel->streams[i]->node);
	mg_sched_account_locked(channel);
}

static void raise_trap_locked(struct mg_channel *channel, enum mg_trap_kind kind)
{
	channel->held_trap = MG_TRAP_NONE;
	/* Pairs with the driver's read of the kind, before the rest. */
	smp_store_release(&channel->regs->trap.kind, kind);
	mg_interrupt();
}

void mg_channel_trap_locked(struct mg_channel *channel, const struct mg_trap *trap)
{
	struct mg_trap *report = &channel->regs->trap;

	if (channel->stopped)
		return;
	stop_locked(channel);
	if (mg_is_traced(channel))
		mg_trace_trap_locked(channel, trap);
	report->flags = trap->flags;
	report->address = trap->address;
	report->sm = trap->sm;
	report->opcode = trap->opcode;
	/* A client may exit as soon as it knows, so the reports of running launches go first. */
	if (channel->variant && channel->busy)
		channel->held_trap = trap->kind;
	else
		raise_trap_locked(channel, trap->kind);
}

/* Blames the stream's first job. */
void mg_stream_trap_locked(struct mg_stream *stream, enum mg_trap_kind kind)
{
	struct mg_trap trap = { .kind = kind, .opcode = mg_first_job(stream)->cmd.header.opcode };

	mg_channel_trap_locked(stream->channel, &trap);
}

void mg_channel_leave_locked(struct mg_channel *channel)
{
	if (--channel->busy)
		return;
	if (channel->held_trap)
		raise_trap_locked(channel, channel->held_trap);
	if (channel->paused || channel->stopped)
		pthread_cond_signal(&fw.quiet);
}

/* Returns with the firmware's lock held and no engine in the channel's memory. */
void mg_channel_pause(struct mg_channel *channel)
{
	pthread_mutex_lock(&fw.lock);
	channel->paused = true;
	while (channel->busy)
		pthread_cond_wait(&fw.quiet, &fw.lock);
}

void mg_channel_resume(struct mg_channel *channel)
{
	channel->paused = false;
	if (!list_empty(&fw.launching))
		mg_engine_offer_locked(&fw.sms);
	if (!list_empty(&fw.copying))
		mg_engine_offer_locked(&fw.dma);
	pthread_mutex_unlock(&fw.lock);
}

static void free_stream_locked(struct mg_stream *stream)
{
	struct mg_job *job, *next;

	mg_launch_abandon_locked(stream);
	list_for_each_entry_safe(job, next, &stream->jobs, node)
		free(job);
	free(stream);
}

void mg_channel_close(struct mg_channel *channel)
{
	pthread_mutex_lock(&fw.lock);
	stop_locked(channel);
	while (channel->busy || channel->loading)
		pthread_cond_wait(&fw.quiet, &fw.lock);
	for (unsigned int i = 0; i < MG_MAX_STREAMS; i++)
		if (channel->streams[i])
			free_stream_locked(channel->streams[i]);
	pthread_mutex_unlock(&fw.lock);
	mg_ecc_forget(channel, channel->base, channel->size);
	mg_watch_close(channel);
	mg_modules_free(channel);
	mg_aliases_free(channel);
	release(channel);
}

void mg_channel_print(struct mg_sm_memory *memory, const char *text, size_t size, bool is_error)
{
	struct mg_channel *channel = container_of(memory, struct mg_access, memory)->channel;
	struct mg_print_record record = { size, is_error };
	uint64_t need = sizeof(record) + ALIGN(size, sizeof(record)), used;
	struct mg_channel_page *page = channel->page;

	pthread_mutex_lock(&channel->print_lock);
	used = channel->print_written - smp_load_acquire(&page->print_read);
	if (used > MG_PRINT_SIZE || need > MG_PRINT_SIZE - used) {
		__atomic_add_fetch(&page->print_lost, 1, __ATOMIC_RELAXED);
	} else {
		mg_ring_write(page->print, MG_PRINT_SIZE, channel->print_written, &record,
			      sizeof(record));
		mg_ring_write(page->print, MG_PRINT_SIZE, channel->print_written + sizeof(record),
			      text, size);
		channel->print_written += need;
		smp_store_release(&page->print_written, channel->print_written);
	}
	pthread_mutex_unlock(&channel->print_lock);
}
