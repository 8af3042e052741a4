/* SPDX-License-Identifier: MIT */
/*
 * The driver knows only what it has detected, and all of it ends with the driver. An address
 * space owns its memory; a channel ties one address space to one GPU.
 *
 * Locks nest in this order: mg_file.lock, mg_vm.lock, mg_gpu.lock, mg_driver.lock. No two GPUs'
 * locks are held at once. A GPU's lock is held across calls to its mailboxes, so whoever meets a
 * fault there deals with it on the spot, and nobody else sees the GPU half recovered.
 */
#ifndef MG_DRIVER_CORE_H
#define MG_DRIVER_CORE_H

#include "arena.h"
#include "driver.h"
#include "tables/models.h"
#include "uapi/queue.h"

/* Timeouts count these, not the clock, so time in which the host stood still is not counted. */
#define MG_TICK_MS 100u
#define MG_MAX_EVENTS 64u

struct mg_driver {
	struct mg_driver_config config;
	struct mg_gpu *slots[MG_MAX_GPUS]; /* by minor; they last as long as the driver */
	struct mg_gpu *gpus[MG_MAX_GPUS]; /* those of them that are bound; written under @lock */
	u64 vm_size;
	bool halted;
	bool needs_reboot;

	/** @lock: Guards all below, and each file's events. Never held across a mailbox. */
	struct mutex lock;
	char version[MG_VERSION_SIZE];
	struct list_head files;
	struct mg_arena aperture;
	u64 nr_vms;
	u32 holders;
};

struct mg_ras {
	struct mg_inforom inforom; /* as last read */
	bool inforom_corrupt;
	u32 inforom_changes;
	u64 ecc_volatile[MG_NR_ECC_COUNTERS];
	u64 storm_start_ns;
	u32 storm_count;
	bool storm_reported;
};

struct mg_gpu {
	struct mg_driver *driver;
	const struct mg_slot *slot;
	const struct mg_model *model;
	struct mg_regs __iomem *regs;
	struct mg_gpu_info info;
	wait_queue_head_t wait; /* for an interrupt */
	struct work_struct interrupt_work;
	struct delayed_work watchdog;

	/** @lock: Guards all below, both mailboxes, and the GPU's channels. */
	struct mutex lock;
	enum mg_gpu_state state; /* RESETTING while it is not bound */
	enum mg_recovery recovery;
	enum mg_channel_error error; /* what a new channel gets, if anything */
	bool wants_reset; /* though it may still run */
	bool has_firmware;
	bool introduced; /* in the log */
	u32 posted[MG_NR_DOORBELLS];
	u32 last_xid;
	u32 links_down;
	u32 nr_salts;
	bool persistent, drained;
	enum mg_compute_mode compute_mode;
	struct mg_clock_settings clocks;
	struct mg_ras ras;
	struct mg_arena vram;
	struct list_head offline_pages;
	struct list_head files;
	struct mg_channel *channels[MG_MAX_CHANNELS];
};

/* What the watchdog saw of a channel at its last tick. */
struct mg_watch {
	u64 doorbell, fetched, finished;
	u32 stalled_ticks;
	u64 launch, launch_since_ns;
	u64 busy_ns, sampled_ns;
	u32 gpu_percent;
};

struct mg_channel {
	struct mg_gpu *gpu;
	struct mg_vm *vm;
	struct mg_buffer *home; /* holds @page */
	struct mg_channel_page *page;
	struct mg_task task;
	u32 id, salt;

	/* Under the address space's lock. */
	enum mg_peer_access peers[MG_MAX_GPUS];

	/* Under the GPU's lock. */
	bool running; /* the firmware has it */
	bool failed;
	u64 vram_used;
	struct mg_watch watch;
};

/* Contiguous in the address space, and in as many extents of its target as it took. */
struct mg_buffer {
	struct mg_range addresses;
	struct list_head extents;
	u32 target;
	unsigned int nr_channels; /* whose page it holds */
	struct mg_buffer *origin; /* if it is imported: the one that has the extents */
	struct kref ref; /* its address space's, and each importer's */
	struct mg_driver *driver;
	struct mg_gpu *gpu; /* NULL if it is host memory */
	struct list_head export_node;
	u64 export_id; /* 0 unless it is exported */
	bool holds_fences;
	struct mg_arena mappings; /* if it is only addresses: the buffers that are mapped there */
	struct mg_buffer *reservation; /* if it is one of those */
	u32 gpus; /* whose kernels may use it, likewise */
};

struct mg_extent {
	struct list_head node;
	struct mg_range range;
};

struct mg_vm {
	struct mg_driver *driver;
	struct kref ref;
	u64 token;
	struct list_head exports; /* under the driver's lock */

	/** @lock: Guards all below. */
	struct mutex lock;
	struct mg_arena addresses; /* its ranges are the buffers */
	unsigned int nr_buffers;
	struct mg_channel *channels[MG_MAX_GPUS];
};

struct mg_file {
	struct mg_driver *driver;
	struct mg_gpu *gpu; /* NULL unless it is a GPU's */
	unsigned int minor;
	struct mg_task task;
	void *cookie;
	struct list_head gpu_node;

	/** @lock: Guards @channel, and @vm together with the driver's lock. */
	struct mutex lock;
	struct mg_vm *vm;
	struct mg_channel *channel;

	/* Under the driver's lock. */
	struct list_head node;
	u32 subscriptions[MG_MAX_GPUS];
	u32 events_read, events_written;
	struct mg_event_record events[MG_MAX_EVENTS];
};

/* Pairs with set_bound(). */
#define mg_load_present(array, index) smp_load_acquire(&(array)[index])
#define mg_for_each_present(item, array)                                                        \
	for (size_t item##_i = 0;                                                               \
	     item##_i < ARRAY_SIZE(array) && ((item) = mg_load_present(array, item##_i), true); \
	     item##_i++)                                                                        \
		if (item)
#define mg_for_each_gpu(gpu, driver) mg_for_each_present(gpu, (driver)->gpus)
#define mg_for_each_channel(channel, gpu) mg_for_each_present(channel, (gpu)->channels)

#define mg_host_call(driver, op, ...) (driver)->config.ops->op((driver)->config.host, __VA_ARGS__)

static inline struct mg_gpu *mg_gpu_by_minor(struct mg_driver *driver, u32 minor)
{
	/* Pairs with set_bound(). */
	return minor < MG_MAX_GPUS ? smp_load_acquire(&driver->gpus[minor]) : NULL;
}

/* A GPU that leaves the bus loses its id first: what was read before a true here is sound. */
static inline bool mg_gpu_answers(struct mg_gpu *gpu)
{
	return readl(&gpu->regs->id) != MG_ALL_ONES;
}

static inline struct mg_channel_regs __iomem *mg_channel_regs(struct mg_channel *channel)
{
	return &channel->gpu->regs->channels[channel->id];
}

/* mailbox.c: each fails with -EIO once the GPU has gone or its firmware has been given up. */
struct mg_request {
	u32 op;
	u64 args[MG_MAILBOX_ARGS];
};

int mg_board_request_locked(struct mg_gpu *gpu, const struct mg_request *request);
int mg_admin_request_locked(struct mg_gpu *gpu, const struct mg_request *request);
#define mg_board_locked(gpu, ...) mg_board_request_locked(gpu, MG_REQUEST(__VA_ARGS__, 0))
#define mg_admin_locked(gpu, ...) mg_admin_request_locked(gpu, MG_REQUEST(__VA_ARGS__, 0))
#define MG_REQUEST(opcode, ...) (&(const struct mg_request){ opcode, { __VA_ARGS__ } })
int mg_firmware_up_locked(struct mg_gpu *gpu);
void mg_firmware_down_locked(struct mg_gpu *gpu);
void mg_firmware_down_if_unused_locked(struct mg_gpu *gpu);

/* health.c */
void mg_gpu_fail_locked(struct mg_gpu *gpu, enum mg_gpu_state state, enum mg_channel_error error);
bool mg_gpu_check_vitals_locked(struct mg_gpu *gpu);
void mg_gpu_check_locked(struct mg_gpu *gpu);
void mg_gpu_start_locked(struct mg_gpu *gpu);
void mg_recovery_update_locked(struct mg_gpu *gpu);
void mg_gpu_retire_locked(struct mg_gpu *gpu);
int mg_gpu_reset_locked(struct mg_gpu *gpu);

/* watchdog.c */
void mg_watchdog_start(struct mg_gpu *gpu);
void mg_watchdog_work(struct work_struct *work);

/* trap.c */
void mg_trap_check_locked(struct mg_channel *channel);
void mg_trap_handle_locked(struct mg_channel *channel, const struct mg_trap *trap);

/* ras.c */
void mg_ras_start_locked(struct mg_gpu *gpu);
void mg_ras_read_inforom_locked(struct mg_gpu *gpu);
void mg_ras_check_locked(struct mg_gpu *gpu);
void mg_ras_dram_error_locked(struct mg_gpu *gpu, const struct mg_task *task, u64 address);
void mg_ras_count_locked(struct mg_gpu *gpu, enum mg_ecc_counter counter, u32 more);
void mg_ras_retire_locked(struct mg_gpu *gpu, const struct mg_task *task, u64 address);
bool mg_ras_is_pending_locked(struct mg_gpu *gpu);
void mg_ras_describe_locked(struct mg_gpu *gpu, struct mg_gpu_status *status);

/* log.c */
__printf(3, 4) void mg_log(struct mg_driver *driver, enum mg_log_level level, const char *format,
			   ...);
__printf(4, 5) void mg_xid_locked(struct mg_gpu *gpu, u32 xid, const struct mg_task *task,
				  const char *format, ...);
#define MG_UUID_FORMAT "GPU-%02x%02x%02x%02x-%02x%02x-%02x%02x-%02x%02x-%02x%02x%02x%02x%02x%02x"
#define MG_UUID_ARGS(u)                                                                          \
	(u)[0], (u)[1], (u)[2], (u)[3], (u)[4], (u)[5], (u)[6], (u)[7], (u)[8], (u)[9], (u)[10], \
		(u)[11], (u)[12], (u)[13], (u)[14], (u)[15]

/* event.c */
void mg_event_post(struct mg_gpu *gpu, u32 type, u64 data);
int mg_ioctl_event_subscribe(struct mg_file *file, void *argument);
int mg_ioctl_event_read(struct mg_file *file, void *argument);

/* backing.c */
int mg_backing_get(struct mg_vm *vm, struct mg_buffer *buffer);
void mg_backing_disown(struct mg_vm *vm, struct mg_buffer *buffer);
void mg_backing_put(struct mg_buffer *buffer);
void mg_vram_online_all_locked(struct mg_gpu *gpu);

/* vm.c */
struct mg_vm *mg_vm_get_by_token(struct mg_driver *driver, u64 token);
void mg_vm_put(struct mg_vm *vm);
struct mg_buffer *mg_vm_find_locked(struct mg_vm *vm, u64 address);
int mg_vm_map_target_locked(struct mg_channel *channel, u32 target);
void mg_vm_free_target_locked(struct mg_vm *vm, u32 target);
int mg_ioctl_vm_create(struct mg_file *file, void *argument);
int mg_ioctl_alloc(struct mg_file *file, void *argument);
int mg_ioctl_free(struct mg_file *file, void *argument);
int mg_ioctl_export(struct mg_file *file, void *argument);
int mg_ioctl_import(struct mg_file *file, void *argument);
int mg_ioctl_reserve(struct mg_file *file, void *argument);
int mg_ioctl_map(struct mg_file *file, void *argument);
int mg_ioctl_peer(struct mg_file *file, void *argument);

/* channel.c */
void mg_channel_fail_locked(struct mg_channel *channel, enum mg_channel_error error);
void mg_channels_fail_all_locked(struct mg_gpu *gpu, enum mg_channel_error error, u32 cause);
int mg_ioctl_channel_create(struct mg_file *file, void *argument);
int mg_ioctl_channel_destroy(struct mg_file *file, void *argument);

/* holder.c */
void mg_driver_publish_locked(struct mg_driver *driver);
bool mg_fabric_is_down(struct mg_driver *driver);

/* query.c */
int mg_ioctl_version(struct mg_file *file, void *argument);
int mg_ioctl_node_info(struct mg_file *file, void *argument);
int mg_ioctl_gpu_info(struct mg_file *file, void *argument);
int mg_ioctl_gpu_status(struct mg_file *file, void *argument);
int mg_ioctl_bad_row(struct mg_file *file, void *argument);

/* manage.c */
int mg_ioctl_gpu_set(struct mg_file *file, void *argument);
int mg_ioctl_gpu_reset(struct mg_file *file, void *argument);

#endif
