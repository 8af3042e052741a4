// SPDX-License-Identifier: MIT
/*
 * Keeps busy workers on different CPUs. The host tends to wake one where its waker runs, and may
 * take longer to part them than a kernel lasts. Pinning them would crowd other GPUs' workers.
 */
#include <sched.h>

#include "firmware.h"

/* A move can mean waiting for a turn on the new CPU. */
#define LEAST_STAY_NS (4 * NSEC_PER_MSEC)

static struct seat {
	int cpu; /* one more than where the worker last ran; 0 if it never has */
	int64_t moved_ns;
} seats[MG_MAX_WORKERS];

static bool is_taken(int cpu, const struct seat *own)
{
	for (const struct seat *seat = seats; seat < seats + ARRAY_SIZE(seats); seat++)
		if (seat != own && READ_ONCE(seat->cpu) == cpu + 1)
			return true;
	return false;
}

static void move_to_free_cpu(struct seat *own)
{
	cpu_set_t allowed, free;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	free = allowed;
	for (const struct seat *seat = seats; seat < seats + ARRAY_SIZE(seats); seat++) {
		int cpu = READ_ONCE(seat->cpu) - 1;

		if (cpu >= 0)
			CPU_CLR(cpu, &free);
	}
	if (sched_setaffinity(0, sizeof(free), &free))
		return;
	WRITE_ONCE(own->cpu, sched_getcpu() + 1);
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

void mg_worker_spread(unsigned int worker, bool has_company)
{
	struct seat *own = &seats[worker];
	int cpu = sched_getcpu();

	if (own->cpu != cpu + 1)
		WRITE_ONCE(own->cpu, cpu + 1);
	if (has_company && is_taken(cpu, own) && mg_now_ns() - own->moved_ns > LEAST_STAY_NS) {
		own->moved_ns = mg_now_ns();
		move_to_free_cpu(own);
	}
}
