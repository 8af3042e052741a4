/* SPDX-License-Identifier: MIT */
/*
 * One thread runs the loop: it reads requests, interrupts and the timer, and never sleeps in the
 * driver. Whatever may sleep is a work item, which gets a thread of the pool.
 */
#ifndef MG_DRIVER_USER_INTERNAL_H
#define MG_DRIVER_USER_INTERNAL_H

#include "host.h"

#define MG_LOG_LINES 8192 /* in each ring */
#define MG_NR_LOG_RINGS 4
#define MG_NR_LOG_LEVELS 8

/* A descriptor that the loop watches. Each arming brings one call of @ready. */
struct mg_source {
	struct list_head node;
	int fd;
	void (*ready)(struct mg_source *source);
};

struct mg_interrupt_line {
	struct mg_source source;
	struct mg_host *host;
	struct mg_gpu *gpu;
	bool is_parked; /* not watched, while a guest has it */
};

/* An open device file, over either transport. */
struct mg_handle {
	struct list_head node;
	struct mg_host *host;
	struct mg_file *file; /* NULL once a reboot has taken it; under the host's driver_lock */
	unsigned int minor;
	struct mg_task task;
	u32 inner_pid; /* in the sandbox; 0 if it is outside */
	int socket; /* whose hanging up closes it, or -1 */
	void (*notify)(struct mg_handle *handle);
	uint64_t number;
	/* Under the host's lock. */
	bool is_closing;
	unsigned int settling;
};

enum mg_log_view {
	MG_VIEW_KMSG,
	MG_VIEW_KERN_LOG,
	MG_VIEW_SYSLOG,
};

struct mg_log_reader {
	enum mg_log_view view;
	bool is_inside;
	uint64_t after; /* the last line that it has read whole */
	off_t offset; /* at which the next starts */
};

struct mg_log_ring {
	uint64_t count; /* ever added */
	struct mg_log_line lines[MG_LOG_LINES];
};

struct mg_log {
	pthread_mutex_t lock;
	unsigned int boot;
	int64_t boot_ns;
	uint64_t last, kmsg_after; /* numbers */
	uint64_t nr_kernel_lines; /* in this boot */
	struct mg_log_ring rings[MG_NR_LOG_RINGS];
};

struct mg_host {
	struct mg_host_config config;
	struct mg_fuse *fuse; /* NULL if it is not mounted */
	struct mg_sockets *sockets;

	/* Bits that the loop's thread reads without a lock, to know which files there are. */
	u32 enumerated, bound;
	u32 modules; /* the driver's holders, with MG_MODULE_NVIDIA; 0 while it is not loaded */
	bool is_stopping;

	/** @pci_lock: One write to the bus's files at a time. Nests inside @driver_lock. */
	pthread_mutex_t pci_lock;

	/** @driver_lock: Read by whoever is in the driver; written to load or unload it. */
	pthread_rwlock_t driver_lock;
	struct mg_driver *driver;
	u64 nr_loads;
	bool was_unloaded; /* in this boot */
	u8 *aperture;
	u64 aperture_size, next_aperture_size;

	/** @lock: Guards all below. Nests inside @driver_lock, and is never held in a sleep. */
	pthread_mutex_t lock;
	pthread_cond_t released;
	bool is_lent;
	int aperture_fd;
	struct list_head handles;
	uint64_t nr_opens;
	struct mg_interrupt_line interrupts[MG_MAX_GPUS];

	struct mg_log log;
	struct mg_log_reader copiers[2];
};

/* loop.c */
int mg_loop_start(void);
void mg_loop_stop(void);
/* From any thread. */
void mg_loop_arm(struct mg_source *source);

/* work.c */
int mg_work_start(void);
/* Finishes what is queued. The loop has stopped. */
void mg_work_stop(void);
/* Queues an item that frees itself. */
void mg_work_once(struct work_struct *work, void (*run)(struct work_struct *work));

/* handle.c */
int mg_handle_open(struct mg_host *host, struct mg_handle *handle, unsigned int minor,
		   pid_t thread);
int mg_handle_ioctl(struct mg_handle *handle, unsigned int command, void *argument);
bool mg_handle_is_readable(struct mg_handle *handle);
void mg_handle_mark_closing(struct mg_handle *handle);
void mg_handle_release(struct mg_handle *handle);
void mg_handles_revoke(struct mg_host *host);
u32 mg_handles_inner_pid(struct mg_host *host, u32 pid);
bool mg_thread_is_inside(pid_t thread);

/* host.c */
int mg_host_file_ioctl(struct mg_host *host, struct mg_file *file, unsigned int command,
		       void *argument);

/* log.c */
void mg_log_restart(struct mg_log *log);
/* @priority is syslog's: a facility and a level. */
void mg_log_add(struct mg_host *host, const char *source, unsigned int priority, const char *text);

/* logfile.c: /dev/kmsg and /var/log. */
size_t mg_logfile_read(struct mg_host *host, struct mg_log_reader *reader, off_t offset,
		       char *buffer, size_t size);
off_t mg_logfile_size(struct mg_host *host, struct mg_log_reader reader);
void mg_logfile_write(struct mg_host *host, enum mg_log_view view, char *text);

/* A text file's access to the host. The driver's lock is held for reading. */
struct mg_text {
	struct mg_host *host;
	unsigned int index; /* of its GPU or module */
	bool is_repeated; /* a write, after -EINPROGRESS */
	size_t length;
	char bytes[2048];
};

__printf(2, 3) void mg_text_add(struct mg_text *text, const char *format, ...);

/* modules.c */
void mg_read_version(struct mg_text *text);
void mg_read_information(struct mg_text *text);
void mg_read_modules(struct mg_text *text);
void mg_read_module_version(struct mg_text *text);
void mg_read_refcnt(struct mg_text *text);
void mg_read_coresize(struct mg_text *text);

/* pci.c: a write returns 0 or -errno; -EINPROGRESS asks to be repeated until the GPU is let go. */
/* clang-format off */
#define MG_PCI_ATTRIBUTES(X) \
	X(config) \
	X(device) \
	X(subsystem_device) \
	X(irq) \
	X(resource) \
	X(uevent) \
	X(current_link_speed) \
	X(current_link_width) \
	X(max_link_speed) \
	X(max_link_width)
/* clang-format on */
#define MG_PCI_READER(name) void mg_read_##name(struct mg_text *text);
MG_PCI_ATTRIBUTES(MG_PCI_READER)
int mg_write_remove(struct mg_text *text);
int mg_write_reset(struct mg_text *text);
int mg_write_rescan(struct mg_text *text);
int mg_write_bind(struct mg_text *text);
int mg_write_unbind(struct mg_text *text);

/* socket.c */
int mg_sockets_listen(struct mg_host *host);
void mg_sockets_free(struct mg_host *host);

/* fuse.c and fuse_files.c: each does nothing if the tree is not mounted. */
void mg_fuse_mount(struct mg_host *host);
void mg_fuse_read_requests(struct mg_host *host);
void mg_fuse_log_grew(struct mg_host *host);
void mg_fuse_free_trapped(struct mg_host *host);
void mg_fuse_unmount(struct mg_host *host);

/* tree.c */
#define MG_ROOT_INODE 1
#define MG_NAME_SIZE 32

enum mg_entry_kind {
	MG_ENTRY_DIRECTORY,
	MG_ENTRY_LINK,
	MG_ENTRY_DEVICE,
	MG_ENTRY_TEXT,
	MG_ENTRY_LOG,
};

struct mg_entry {
	uint64_t inode;
	enum mg_entry_kind kind;
	unsigned int number; /* a device's minor, or a log's view */
	bool is_lasting; /* it is always there */
	bool is_readable, is_writable;
	char name[MG_NAME_SIZE];
};

bool mg_tree_get(struct mg_host *host, uint64_t inode, struct mg_entry *entry);
/* Finds the child of @parent that has the lowest inode above @after. */
bool mg_tree_next(struct mg_host *host, uint64_t parent, uint64_t after, struct mg_entry *entry);
void mg_tree_read_link(struct mg_host *host, uint64_t inode, struct mg_text *text);
/* These two may sleep. */
int mg_tree_read(struct mg_host *host, uint64_t inode, struct mg_text *text);
int mg_tree_write(struct mg_host *host, uint64_t inode, struct mg_text *text);

#endif
