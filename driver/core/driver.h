/* SPDX-License-Identifier: MIT */
/*
 * The driver core as its host sees it. The host finds the PCI functions, delivers interrupts and
 * carries device files; the core does the rest. mg_os.h is the host's too: it gives the kernel
 * interfaces that the core is written against. Calls return 0 or -errno, and may sleep.
 */
#ifndef MG_DRIVER_H
#define MG_DRIVER_H

#include <mg_os.h>

#include "hw/regs.h"

struct mg_driver;
struct mg_gpu;
struct mg_file;

struct mg_task {
	u32 pid;
	char comm[MG_COMM_SIZE];
};

/* Its name, with whatever could forge a line or a field replaced. */
void mg_comm_for_log(char safe[MG_COMM_SIZE], const struct mg_task *task);

/* One PCI function. Its index is its minor. */
struct mg_slot {
	struct mg_regs __iomem *regs;
	u16 pci_device_id; /* as the bus enumerated it */
	u16 domain;
	u8 bus, device;
};

#define MG_BDF_FORMAT "%04x:%02x:%02x.0"
#define MG_BDF_ARGS(slot) (slot)->domain, (slot)->bus, (slot)->device

/* As in syslog. */
enum mg_log_level {
	MG_LOG_ERROR = 3,
	MG_LOG_WARNING = 4,
	MG_LOG_INFO = 6,
};

struct mg_host_ops {
	/* Until this is repeated with NULL, the slot's interrupts go to mg_gpu_interrupt(@gpu). */
	void (*bind_interrupt)(void *host, unsigned int minor, struct mg_gpu *gpu);
	void (*ring)(void *host, unsigned int minor, enum mg_doorbell_id doorbell);
	/* Changes a word of the aperture and wakes the clients that sleep on it. */
	void (*wake)(void *host, u32 *word);
	/* Makes a range of the aperture read as zero. */
	void (*discard)(void *host, u64 offset, u64 size);
	void (*log)(void *host, enum mg_log_level level, const char *line);
	/* A bit for each GPU that is bound, and for each holder. Called whenever they change. */
	void (*publish)(void *host, u32 gpus, u32 holders);
	/* The file that was opened with @cookie has become readable. */
	void (*notify)(void *host, void *cookie);
};

struct mg_timeouts {
	u32 firmware_ms; /* of silence from a firmware whose core has stopped */
	u32 stall_ms; /* of a command processor that answers and consumes nothing */
	u32 kernel_ms; /* 0 if kernels may run for ever */
};

struct mg_driver_config {
	const struct mg_host_ops *ops;
	void *host;
	u64 id; /* of this load; never 0, and never the same twice in one boot */
	u8 *aperture;
	u64 aperture_size;
	bool has_fabric;
	struct mg_timeouts timeouts;
	u32 enumerated; /* a bit for each slot in which the bus has found a function */
	unsigned int nr_slots;
	struct mg_slot slots[MG_MAX_GPUS];
};

/* What can hold the driver beside open files: its name, whether it is a module, what it needs. */
#define MG_HOLDERS(X)                                       \
	X(UVM, "nvidia_uvm", true, 0)                       \
	X(MODESET, "nvidia_modeset", true, 0)               \
	X(DRM, "nvidia_drm", true, BIT(MG_HOLDER_MODESET))  \
	X(PEERMEM, "nvidia_peermem", true, 0)               \
	X(PERSISTENCED, "nvidia-persistenced", false, 0)    \
	X(FABRIC_MANAGER, "nvidia-fabricmanager", false, 0) \
	X(DCGM, "nvidia-dcgm", false, 0)

#define MG_HOLDER_ID(id, name, is_module, needs) MG_HOLDER_##id,
enum mg_holder {
	MG_HOLDERS(MG_HOLDER_ID) MG_NR_HOLDERS
};
/* In place of a holder: the driver's own module. */
#define MG_MODULE_NVIDIA MG_NR_HOLDERS

struct mg_holder_type {
	const char *name;
	bool is_module;
	u32 needs;
};

/* With a last entry for MG_MODULE_NVIDIA. */
extern const struct mg_holder_type mg_holder_types[MG_NR_HOLDERS + 1];

/* Binds every enumerated slot that it can. */
int mg_driver_load(const struct mg_driver_config *config, struct mg_driver **driver);
/* The node is going down: fails every channel, and ends every wait for a GPU. */
void mg_driver_halt(struct mg_driver *driver);
/* No file may be open. */
void mg_driver_unload(struct mg_driver *driver);
/* Returns once the driver has dealt with all that the GPU has reported. */
void mg_driver_catch_up(struct mg_driver *driver, unsigned int minor);
/* Makes the loaded module one of another release than the libraries. */
void mg_driver_set_version(struct mg_driver *driver, const char *version);
/* One at a time. A GPU that does not answer is logged, and gets -ENODEV. */
int mg_driver_bind(struct mg_driver *driver, unsigned int minor);
/* -EBUSY while the GPU's file is open. */
int mg_driver_unbind(struct mg_driver *driver, unsigned int minor);
/* Unbinds it all the same, and fails its channels. The host is to release its files next. */
void mg_driver_evict(struct mg_driver *driver, unsigned int minor);
/* For a slot that is not bound: from now on its registers are at @regs. */
void mg_driver_wire(struct mg_driver *driver, unsigned int minor, struct mg_regs __iomem *regs);
/* The bus's reset of a bound GPU, which only a channel stands in the way of. */
int mg_driver_function_reset(struct mg_driver *driver, unsigned int minor);
/* Does not sleep. */
void mg_gpu_interrupt(struct mg_gpu *gpu);

/* Loads a module with those that it needs, or notes that a service has started. */
void mg_holder_add(struct mg_driver *driver, enum mg_holder holder);
/* -EBUSY while its reference count is not 0. */
int mg_holder_remove(struct mg_driver *driver, enum mg_holder holder);
bool mg_holder_holds(enum mg_holder holder, unsigned int module);
/* A bit for each holder that is present. */
u32 mg_holders(struct mg_driver *driver);
/* A bit for each minor that a service holds while it runs. Does not sleep. */
u32 mg_held_gpus(struct mg_driver *driver, enum mg_holder service);
/* A module's reference count. @users gets a bit for each holder that adds to it. */
unsigned int mg_module_refcount(struct mg_driver *driver, unsigned int module, u32 *users);

/* All of the above at once. It is all zero where no driver is loaded. */
struct mg_driver_state {
	u32 present; /* the holders, with MG_MODULE_NVIDIA */
	u32 refcounts[MG_NR_HOLDERS + 1], users[MG_NR_HOLDERS + 1];
	u32 held_gpus[MG_NR_HOLDERS];
	char version[MG_VERSION_SIZE];
};

void mg_driver_describe(struct mg_driver *driver, struct mg_driver_state *state);

#define MG_ANY_MINOR (~0u)

int mg_file_open(struct mg_driver *driver, unsigned int minor, const struct mg_task *task,
		 void *cookie, struct mg_file **file);
/* No other call on @file may be in progress. */
void mg_file_release(struct mg_file *file);
/* @argument is the host's copy, of the size that @command names and aligned to 8. */
int mg_file_ioctl(struct mg_file *file, unsigned int command, void *argument);
bool mg_file_is_readable(struct mg_file *file);

/* The text of /proc/driver/nvidia. Each returns its length. */
size_t mg_proc_version(struct mg_driver *driver, char *text, size_t size);
size_t mg_proc_information(struct mg_driver *driver, unsigned int minor, char *text, size_t size);
size_t mg_sysfs_version(struct mg_driver *driver, char *text, size_t size);

#endif
