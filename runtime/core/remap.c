// SPDX-License-Identifier: MIT
/* Swapping the pages under a program's live memory, its stack included, for others with the same bytes. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "runtime.h"

/* Looks at each mapping that the range touches. */
enum mg_error mg_remap_survey(const void *start, size_t size, struct mg_survey *survey)
{
	uintptr_t next = (uintptr_t)start, end = next + size, from, to;
	FILE *maps = fopen("/proc/self/maps", "re");
	char rights[5];

	if (!maps)
		return mg_refuse(MG_ERROR_OPERATING_SYSTEM, "cannot read /proc/self/maps: %m");
	*survey = (struct mg_survey){ .is_writable = true };
	while (next < end && fscanf(maps, "%lx-%lx %4s%*[^\n]", &from, &to, rights) == 3) {
		if (to <= next)
			continue;
		if (from > next || rights[0] != 'r')
			break;
		survey->is_writable &= rights[1] == 'w';
		survey->shared_size += rights[3] == 's' ? min(to, end) - next : 0;
		next = to;
	}
	fclose(maps);
	if (next < end)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "there is no readable memory at %#lx",
				 next);
	return MG_SUCCESS;
}

/*
 * Copies @size bytes at @live to @spare, and moves the pages of @spare in their place. Between the
 * two nothing may be written to the stack, which could be among them; hence the assembly.
 */
static bool swap_in(void *live, void *spare, size_t size)
{
	register long flags __asm__("r10") = MREMAP_MAYMOVE | MREMAP_FIXED;
	register void *target __asm__("r8") = live;
	void *to = spare, *from = live;
	long result = SYS_mremap;
	size_t left = size;

	__asm__ volatile("rep movsb; sub %%rdx, %%rdi; mov %%rdx, %%rsi; syscall"
			 : "+a"(result), "+D"(to), "+S"(from), "+c"(left)
			 : "d"(size), "r"(flags), "r"(target)
			 : "r11", "cc", "memory");
	return result == (long)live;
}

/*
 * @like is a shared mapping whose pages are wanted, or NULL for private ones. The first and last
 * page may hold other threads' data, so each is swapped on its own, in a moment.
 */
bool mg_remap(uint8_t *live, size_t size, uint8_t *like, bool is_writable)
{
	size_t ends[] = { MG_HOST_PAGE, size - MG_HOST_PAGE, size }, done = 0;
	uint8_t *spare =
		like ? mremap(like, 0, size, MREMAP_MAYMOVE) :
		       mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigset_t all, old;

	if (spare == MAP_FAILED)
		return false;
	madvise(spare, size, MADV_DOFORK);
	madvise(spare, size, MADV_POPULATE_WRITE);
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &old);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (ends[i] > done && !swap_in(live + done, spare + done, ends[i] - done))
			break;
		done = max(done, ends[i]);
	}
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (done < size)
		munmap(spare + done, size - done);
	if (!is_writable)
		mprotect(live, size, PROT_READ);
	return done == size;
}
