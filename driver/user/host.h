/* SPDX-License-Identifier: MIT */
/*
 * The driver's host in user space: what a kernel would be to it. A process has one. Its own
 * threads serve the device files; the calls here are for one further thread, the node's.
 */
#ifndef MG_DRIVER_HOST_H
#define MG_DRIVER_HOST_H

#include <sys/types.h>

#include "driver/core/driver.h"
#include "util/error.h"

struct mg_host;

struct mg_host_slot {
	struct mg_slot pci;
	int interrupt; /* eventfds */
	int doorbells[MG_NR_DOORBELLS];
};

struct mg_host_config {
	const char *dir; /* for the device socket and the FUSE tree */
	bool tries_fuse;
	bool has_fabric;
	struct mg_timeouts timeouts;
	unsigned int nr_slots;
	struct mg_host_slot slots[MG_MAX_GPUS];
};

int mg_host_create(const struct mg_host_config *config, struct mg_host **host, struct mg_why *why);
void mg_host_destroy(struct mg_host *host);
bool mg_host_has_fuse(const struct mg_host *host);
/* Why no mount would be tried, and the fix; or NULL. */
const char *mg_fuse_obstacle(void);

/* Takes the driver from under its clients, whose files are dead from then on. */
void mg_host_shut_down(struct mg_host *host);
/* Starts a boot, with a new aperture. Returns its descriptor, or -errno. */
int mg_host_boot(struct mg_host *host);
/*
 * Leaves the boards' interrupts to a guest, whose aperture has @size from the next boot on; or with
 * 0 takes them back. Meanwhile the driver is not loaded here, and the log is all that is used.
 */
void mg_host_lend(struct mg_host *host, u64 size);
int mg_host_load(struct mg_host *host);
/* -EBUSY while a file is open, or a holder other than those in @along is present. */
int mg_host_unload(struct mg_host *host, u32 along);
/* Unbinds a GPU and binds it again, unless it is in use. */
void mg_host_probe_again(struct mg_host *host, unsigned int minor);
/* NULL while it is not loaded. */
struct mg_driver *mg_host_driver(struct mg_host *host);
/* On nvidiactl, for the node itself. */
int mg_host_ioctl(struct mg_host *host, unsigned int command, void *argument);

/* Returns once every file that has been closed is released, which otherwise takes a moment. */
void mg_host_settle(struct mg_host *host);
/* The same for one GPU's files, so that another which has hung holds up nothing. */
void mg_host_settle_gpu(struct mg_host *host, unsigned int minor);
/* Lists the processes that have @minor open, each once. */
unsigned int mg_host_users(struct mg_host *host, unsigned int minor, struct mg_task *tasks,
			   unsigned int room);
/* Until the next boot, the calls of @pid that free memory are never answered. */
void mg_host_trap_process(struct mg_host *host, pid_t pid);
bool mg_host_has_trapped(struct mg_host *host, pid_t pid);
void mg_host_free_process(struct mg_host *host, pid_t pid);

#define MG_LOG_LINE_SIZE 512
#define MG_LOG_SOURCE_SIZE 32
#define MG_KERNEL_SOURCE "kernel"

/* A source that starts with '.' is history: it is in none of the node's own files. */
struct mg_log_line {
	uint64_t number; /* counts from 1, across boots and sources */
	uint64_t sequence; /* of a kernel line: counts from 0, within its boot */
	unsigned int boot; /* from 1 */
	int64_t ns; /* since the boot */
	int64_t wall_ns;
	enum mg_log_level level;
	unsigned int facility; /* as in syslog; not 0 just if a user wrote it to a log file */
	uint32_t inner_pid; /* of the process that the text names, if that is in a sandbox */
	char source[MG_LOG_SOURCE_SIZE];
	char text[MG_LOG_LINE_SIZE];
};

/* These are safe from any thread. A byte that is not printable ASCII is written as \xNN. */
void mg_host_log(struct mg_host *host, const char *source, enum mg_log_level level,
		 const char *text);
void mg_host_note(struct mg_host *host, const char *source, const char *text);
__printf(3, 4) void mg_host_notef(struct mg_host *host, const char *source, const char *format,
				  ...);
/* Gets the first line that is still kept after the one numbered @after. */
bool mg_host_read_log(struct mg_host *host, uint64_t after, struct mg_log_line *line);
/* Rewrites the line for a reader inside the sandbox, which has its own process ids and uptime. */
void mg_log_line_localize(struct mg_log_line *line);
/* What, added to mg_now_ns(), gives that uptime. */
int64_t mg_host_inner_clock(struct mg_host *host);
/* Adds what is new to syslog and kern.log in @folder, for a guest. */
void mg_host_copy_logs(struct mg_host *host, const char *folder);
/* /dev/kmsg starts after the present end, as after "dmesg -C". */
void mg_host_clear_kmsg(struct mg_host *host);

#endif
