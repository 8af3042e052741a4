// SPDX-License-Identifier: MIT
/* What a guest cannot do to the aperture through a BAR: free its pages, and wake its futexes. */
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <sys/mman.h>

#include "launch.h"
#include "uapi/queue.h"
#include "util/futex.h"

static struct mg_bridge bridge;
static int aperture;
static u8 *doorbells;
static struct mg_platform *platform;

static void discard(void)
{
	struct mg_mailbox *mailbox = &platform->discard;
	/* Pairs with the driver's store, after the arguments. */
	u32 posted = smp_load_acquire(&mailbox->posted);

	if (posted == mailbox->done)
		return;
	fallocate(aperture, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, mailbox->args[0],
		  mailbox->args[1]);
	smp_store_release(&mailbox->done, posted);
	eventfd_write(bridge.interrupt, 1);
}

static void kick(unsigned int minor)
{
	mg_futex_wake(&((struct mg_doorbell *)(doorbells + minor * MG_DOORBELL_SIZE))->wake, 1);
}

static void *serve(void *unused)
{
	struct pollfd fds[MG_NR_PLATFORM_VECTORS];
	eventfd_t rings;

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		fds[i] = (struct pollfd){ bridge.vectors[i], POLLIN, 0 };
	while (TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), -1)) > 0) {
		for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
			if (!fds[i].revents || eventfd_read(fds[i].fd, &rings))
				continue;
			if (i == MG_VECTOR_DISCARD)
				discard();
			else
				kick(i - MG_VECTOR_KICK);
		}
	}
	return NULL;
}

static void *map_page(u64 offset)
{
	void *page = mmap(NULL, MG_PAGE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, aperture, offset);

	if (page == MAP_FAILED)
		mg_give_up("cannot map the aperture: %m");
	return page;
}

static int make_eventfd(void)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);

	if (fd < 0)
		mg_give_up("cannot make an eventfd: %m");
	return fd;
}

const struct mg_bridge *mg_aperture_serve(const struct mg_guest_plan *plan)
{
	pthread_t thread;

	aperture = plan->aperture;
	doorbells = map_page(0);
	platform = map_page(MG_PLATFORM_OFFSET);
	*platform = plan->platform;
	bridge.interrupt = make_eventfd();
	for (size_t i = 0; i < ARRAY_SIZE(bridge.vectors); i++)
		bridge.vectors[i] = make_eventfd();
	errno = pthread_create(&thread, NULL, serve, NULL);
	if (errno)
		mg_give_up("cannot start a thread: %m");
	return &bridge;
}
