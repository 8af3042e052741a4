// SPDX-License-Identifier: MIT
/*
 * The host's spare memory. VRAM is sparse, so it runs out when a page is first touched, where
 * Linux can only kill a process. The engines look ahead, and fail the client that takes the last.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "firmware.h"

#define LOOK_NS (2 * NSEC_PER_MSEC)
#define RECHECK_NS (100 * NSEC_PER_MSEC) /* whether the host is still short, if nothing grows */
/* More than an engine touches between two looks, but never more than this share of a limit. */
#define RESERVE_PER_ENGINE (32ll << 20)
#define RESERVE_SHARE 8
#define OVERDRAFT_SHARE 4 /* of what is left, that one client may take from the reserve */
#define UNLIMITED (1ll << 60)

/* The two versions of control groups. */
static const struct hierarchy {
	const char *controllers, *mount;
	const char *limit, *usage, *swap_limit, *swap_usage;
	bool swap_includes_memory;
	const char *reclaimable[3]; /* in memory.stat */
} hierarchies[] = {
	{ "::",
	  "/sys/fs/cgroup",
	  "memory.max",
	  "memory.current",
	  "memory.swap.max",
	  "memory.swap.current",
	  false,
	  { "active_file ", "inactive_file ", "slab_reclaimable " } },
	{ ":memory:",
	  "/sys/fs/cgroup/memory",
	  "memory.limit_in_bytes",
	  "memory.usage_in_bytes",
	  "memory.memsw.limit_in_bytes",
	  "memory.memsw.usage_in_bytes",
	  true,
	  { "total_active_file ", "total_inactive_file " } },
};

/* The number after the @key that starts a line, or @otherwise. */
static int64_t read_number(const char *folder, const char *name, const char *key, int64_t otherwise)
{
	char path[PATH_MAX + NAME_MAX], line[128], *end;
	int64_t number = otherwise;
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	file = fopen(path, "re");
	if (!file)
		return otherwise;
	while (fgets(line, sizeof(line), file)) {
		if (strncmp(line, key, strlen(key)) != 0)
			continue;
		number = min((int64_t)strtoll(line + strlen(key), &end, 10), UNLIMITED);
		number = end == line + strlen(key) ? otherwise : number;
		break;
	}
	fclose(file);
	return number;
}

static int64_t meminfo(const char *key, int64_t otherwise)
{
	return read_number("/proc", "meminfo", key, otherwise >> 10) << 10;
}

/* Here and below, room that is not scarce counts as UNLIMITED. */
static int64_t if_scarce(int64_t room, int64_t limit)
{
	int64_t reserve =
		min(RESERVE_PER_ENGINE * (READ_ONCE(fw.nr_workers) + 1), limit / RESERVE_SHARE);

	return room < reserve ? room : UNLIMITED;
}

static int64_t room_in_group(const struct hierarchy *kind, const char *group)
{
	int64_t limit = read_number(group, kind->limit, "", UNLIMITED), room, swap;

	if (limit == UNLIMITED)
		return UNLIMITED;
	room = if_scarce(limit - read_number(group, kind->usage, "", 0), limit);
	if (room == UNLIMITED)
		return UNLIMITED;
	swap = read_number(group, kind->swap_limit, "", UNLIMITED) -
	       read_number(group, kind->swap_usage, "", 0) - kind->swap_includes_memory * room;
	room += min(swap, meminfo("SwapFree:", 0));
	for (size_t i = 0; i < ARRAY_SIZE(kind->reclaimable) && kind->reclaimable[i]; i++)
		room += read_number(group, "memory.stat", kind->reclaimable[i], 0);
	return if_scarce(room, limit);
}

/* Each ancestor's limit holds too, and a container may see only the uppermost. */
static int64_t room_in_lineage(const struct hierarchy *kind, const char *path)
{
	int64_t room = UNLIMITED;
	char group[PATH_MAX];

	snprintf(group, sizeof(group), "%s%.*s/", kind->mount, (int)strcspn(path, "\n"), path);
	for (char *slash; (slash = strrchr(group + strlen(kind->mount), '/'));) {
		*slash = '\0';
		room = min(room, room_in_group(kind, group));
	}
	return room;
}

static int64_t room_on_host(void)
{
	int64_t room = if_scarce(meminfo("MemAvailable:", UNLIMITED) + meminfo("SwapFree:", 0),
				 meminfo("MemTotal:", UNLIMITED));
	FILE *groups = fopen("/proc/self/cgroup", "re");
	char line[PATH_MAX];

	if (!groups)
		return room;
	while (fgets(line, sizeof(line), groups)) {
		for (size_t i = 0; i < ARRAY_SIZE(hierarchies); i++) {
			const struct hierarchy *kind = &hierarchies[i];
			const char *found = strstr(line, kind->controllers);

			if (found)
				room = min(room, room_in_lineage(
							 kind, found + strlen(kind->controllers)));
		}
	}
	fclose(groups);
	return room;
}

/* The most that this thread can have added to the node's memory since it last asked. */
static int64_t newly_touched(void)
{
	static __thread int64_t seen_faults, seen_blocks;
	struct stat vram = { 0 }, aperture = { 0 };
	struct rusage usage = { 0 };
	int64_t bytes;

	getrusage(RUSAGE_THREAD, &usage);
	if (usage.ru_minflt == seen_faults)
		return 0;
	fstat(MG_FD_VRAM, &vram);
	fstat(MG_FD_APERTURE, &aperture);
	bytes = min((vram.st_blocks + aperture.st_blocks - seen_blocks) * S_BLKSIZE,
		    (usage.ru_minflt - seen_faults) * getpagesize());
	seen_blocks = vram.st_blocks + aperture.st_blocks;
	seen_faults = usage.ru_minflt;
	return bytes;
}

/*
 * An engine asks after each piece of work. Once the host is short it looks every time, so that each
 * client is charged for its own pieces, and one that needs little goes on.
 */
bool mg_has_overdrawn_host(struct mg_channel *channel, int64_t now_ns)
{
	static __thread int64_t next_look_ns, recheck_ns;
	static __thread bool is_short;
	bool was_short = is_short;
	int64_t touched, room;

	if (likely(now_ns < next_look_ns))
		return false;
	next_look_ns = is_short ? 0 : now_ns + LOOK_NS;
	touched = newly_touched();
	if (touched <= 0 && !(is_short && now_ns >= recheck_ns))
		return false;
	recheck_ns = now_ns + RECHECK_NS;
	room = room_on_host();
	is_short = room != UNLIMITED;
	if (!is_short) {
		WRITE_ONCE(channel->overdraft, 0);
		return false;
	}
	next_look_ns = 0;
	return was_short && touched > 0 &&
	       __atomic_add_fetch(&channel->overdraft, touched, __ATOMIC_RELAXED) >
		       room / OVERDRAFT_SHARE;
}
