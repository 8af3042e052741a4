// SPDX-License-Identifier: MIT
/*
 * Preloaded, this makes one call fail as it would on a host that has run out of something.
 * LLVM ends mockgpu-ptxc at any such failure, so only that program's first calls count.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "saboteur.h"

#define COMPILER_CALLS 16

/* The call, its errno, and what it returns then. */
/* clang-format off */
#define CALLS(X) \
	X(malloc, ENOMEM, 0) X(calloc, ENOMEM, 0) X(realloc, ENOMEM, 0) \
	X(aligned_alloc, ENOMEM, 0) X(posix_memalign, ENOMEM, ENOMEM) X(mmap, ENOMEM, -1) \
	X(mmap64, ENOMEM, -1) X(mremap, ENOMEM, -1) X(mprotect, ENOMEM, -1) X(open, ENFILE, -1) \
	X(open64, ENFILE, -1) X(openat, ENFILE, -1) X(fopen, ENFILE, 0) X(opendir, ENFILE, 0) \
	X(pipe2, ENFILE, -1) X(memfd_create, ENFILE, -1) X(eventfd, ENFILE, -1) \
	X(signalfd, ENFILE, -1) X(timerfd_create, ENFILE, -1) X(pidfd_open, ENFILE, -1) \
	X(epoll_create1, ENFILE, -1) X(epoll_ctl, ENOMEM, -1) X(inotify_init1, ENFILE, -1) \
	X(inotify_add_watch, ENOSPC, -1) X(socket, ENFILE, -1) X(socketpair, ENFILE, -1) \
	X(bind, ENOSPC, -1) X(listen, ENOMEM, -1) X(connect, ENOMEM, -1) X(accept4, ENFILE, -1) \
	X(send, ENOBUFS, -1) X(sendmsg, ENOBUFS, -1) X(mkdir, ENOSPC, -1) X(mkdtemp, ENOSPC, 0) \
	X(rename, ENOSPC, -1) X(renameat, ENOSPC, -1) X(ftruncate, ENOSPC, -1) \
	X(fallocate, ENOSPC, -1) X(fdatasync, ENOSPC, -1) X(pread, EIO, -1) X(flock, ENOLCK, -1) \
	X(fork, EAGAIN, -1) X(posix_spawn, EAGAIN, EAGAIN) X(pthread_create, EAGAIN, EAGAIN) \
	X(ioctl, ENOMEM, -1) X(poll, ENOMEM, -1) X(recv, ENOMEM, -1) X(recvmsg, ENOMEM, -1) \
	X(read, ENOMEM, -1) X(write, ENOSPC, -1)
/* clang-format on */

static struct sabotage *sabotage;
static long calls_left = -1ul >> 1;

__attribute__((constructor)) static void enlist(void)
{
	const char *name = program_invocation_short_name, *path = getenv(SABOTAGE_VARIABLE);
	void *shared;
	int fd;

	if (!path || (strncmp(name, "mockgpu", strlen("mockgpu")) != 0 && strcmp(name, "job") != 0))
		return;
	if (!strcmp(name, "mockgpu-ptxc"))
		calls_left = COMPILER_CALLS;
	fd = open(path, O_RDWR | O_CLOEXEC);
	shared = mmap(NULL, sizeof(*sabotage), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		abort();
	close(fd);
	sabotage = shared;
}

static bool is_doomed(const char *call, const void *caller)
{
	Dl_info place = { 0 };

	if (!sabotage || __atomic_sub_fetch(&calls_left, 1, __ATOMIC_RELAXED) < 0 ||
	    __atomic_sub_fetch(&sabotage->countdown, 1, __ATOMIC_RELAXED))
		return false;
	dladdr(caller, &place);
	snprintf(sabotage->victim, sizeof(sabotage->victim), "%s in %s, from %s+%#tx", call,
		 program_invocation_short_name, basename(place.dli_fname ?: ""),
		 (const char *)caller - (const char *)place.dli_fbase);
	return true;
}

/* Six words stand for the arguments of any of them. */
#define WRAP(call, error, result)                                                               \
	__attribute__((visibility("default"))) long wrap_##call(long a, long b, long c, long d, \
								long e, long f) __asm__(#call); \
	long wrap_##call(long a, long b, long c, long d, long e, long f)                        \
	{                                                                                       \
		static __typeof__(wrap_##call) *real;                                           \
                                                                                                \
		if (is_doomed(#call, __builtin_return_address(0))) {                            \
			errno = error;                                                          \
			return result;                                                          \
		}                                                                               \
		if (!real)                                                                      \
			real = dlsym(RTLD_NEXT, #call);                                         \
		return real(a, b, c, d, e, f);                                                  \
	}

CALLS(WRAP)
