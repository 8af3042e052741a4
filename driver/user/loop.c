// SPDX-License-Identifier: MIT
/*
 * The event loop, on io_uring. Docker's default filter and some distributions forbid io_uring;
 * there the same one-shot polls go to epoll.
 */
#include <liburing.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "internal.h"

#define RING_ENTRIES 256
#define RESUBMIT_MS 1 /* what the kernel had no memory for */

static struct {
	struct io_uring ring;
	int epoll; /* -1 while the ring is used */
	pthread_t thread;
	struct mg_source kick;

	/** @lock: Guards all below. Only the loop's thread submits: a request ends with its thread. */
	pthread_mutex_t lock;
	struct list_head unarmed;
	bool stopping;
} loop = { .lock = PTHREAD_MUTEX_INITIALIZER, .unarmed = LIST_HEAD_INIT(loop.unarmed) };

static __thread bool is_loop_thread;

void mg_loop_arm(struct mg_source *source)
{
	pthread_mutex_lock(&loop.lock);
	list_add_tail(&source->node, &loop.unarmed);
	pthread_mutex_unlock(&loop.lock);
	if (!is_loop_thread)
		eventfd_write(loop.kick.fd, 1);
}

static void on_kick(struct mg_source *source)
{
	eventfd_t kicks;

	eventfd_read(source->fd, &kicks);
	mg_loop_arm(source);
}

static void submit(struct mg_source *source)
{
	struct epoll_event event = { EPOLLIN, { source } };
	struct io_uring_sqe *request;

	if (loop.epoll >= 0) {
		/* A source that was dropped would never be served again. */
		while (epoll_ctl(loop.epoll, EPOLL_CTL_ADD, source->fd, &event) &&
		       (errno == ENOMEM || errno == ENOSPC))
			mg_sleep_ns(RESUBMIT_MS * NSEC_PER_MSEC);
		return;
	}
	while (!(request = io_uring_get_sqe(&loop.ring)))
		io_uring_submit(&loop.ring);
	io_uring_prep_poll_add(request, source->fd, POLLIN);
	io_uring_sqe_set_data(request, source);
}

/* NULL if it is to be called again. */
static struct mg_source *wait_for_one(void)
{
	struct io_uring_cqe *completion;
	struct mg_source *source;
	struct epoll_event event;

	if (loop.epoll >= 0) {
		if (epoll_wait(loop.epoll, &event, 1, -1) != 1)
			return NULL;
		source = event.data.ptr;
		epoll_ctl(loop.epoll, EPOLL_CTL_DEL, source->fd, NULL);
		return source;
	}
	io_uring_submit(&loop.ring);
	if (io_uring_peek_cqe(&loop.ring, &completion)) {
		/* A wait inside the ring would count as a processor's worth of iowait. */
		poll(&(struct pollfd){ loop.ring.ring_fd, POLLIN, 0 }, 1,
		     io_uring_sq_ready(&loop.ring) ? RESUBMIT_MS : -1);
		return NULL;
	}
	source = io_uring_cqe_get_data(completion);
	io_uring_cqe_seen(&loop.ring, completion);
	return source;
}

static void *run_loop(void *unused)
{
	is_loop_thread = true;
	pthread_mutex_lock(&loop.lock);
	while (!loop.stopping) {
		struct mg_source *source;

		list_for_each_entry(source, &loop.unarmed, node)
			submit(source);
		INIT_LIST_HEAD(&loop.unarmed);
		pthread_mutex_unlock(&loop.lock);
		source = wait_for_one();
		if (source)
			source->ready(source);
		pthread_mutex_lock(&loop.lock);
	}
	pthread_mutex_unlock(&loop.lock);
	return NULL;
}

/* A filter may let a ring be made, and forbid its use. */
static bool open_ring(void)
{
	if (io_uring_queue_init(RING_ENTRIES, &loop.ring, 0))
		return false;
	if (io_uring_get_events(&loop.ring) >= 0)
		return true;
	io_uring_queue_exit(&loop.ring);
	return false;
}

int mg_loop_start(void)
{
	loop.epoll = -1;
	if (!open_ring()) {
		loop.epoll = epoll_create1(EPOLL_CLOEXEC);
		if (loop.epoll < 0)
			return mg_errno();
	}
	loop.kick = (struct mg_source){ .fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
					.ready = on_kick };
	if (loop.kick.fd < 0)
		return mg_errno();
	mg_loop_arm(&loop.kick);
	return -pthread_create(&loop.thread, NULL, run_loop, NULL);
}

void mg_loop_stop(void)
{
	pthread_mutex_lock(&loop.lock);
	loop.stopping = true;
	pthread_mutex_unlock(&loop.lock);
	eventfd_write(loop.kick.fd, 1);
	pthread_join(loop.thread, NULL);
	if (loop.epoll < 0)
		io_uring_queue_exit(&loop.ring);
}
