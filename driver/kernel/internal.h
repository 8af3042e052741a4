/* SPDX-License-Identifier: MIT */
/*
 * The driver's host in a real kernel. The core lives as long as the module. PCI functions come and
 * go under it; while one is away, the core has registers that read as all ones.
 */
#ifndef MG_DRIVER_KERNEL_INTERNAL_H
#define MG_DRIVER_KERNEL_INTERNAL_H

#include <linux/pci.h>

#include "control.h"
#include "exports.h"
#include "hw/platform.h"

extern struct mg_driver *mg_core;

#define mg_note(source, format, ...) \
	printk(KERN_DEBUG MG_NOTE_PREFIX source " " format "\n", ##__VA_ARGS__)

/* An ivshmem function that is switched on, with its one interrupt. */
struct mg_function {
	struct pci_dev *pdev;
	void __iomem *control;
};

/* pci.c */
extern const struct pci_device_id mg_pci_ids[];
int mg_function_start(struct mg_function *function, struct pci_dev *pdev, irq_handler_t handler);
void mg_function_stop(struct mg_function *function);
void mg_function_ring(struct mg_function *function, unsigned int vector);
int mg_slots_init(struct mg_driver_config *config);
void mg_slots_fini(void);
int mg_pci_init(void);
void mg_pci_fini(void);
void mg_pci_bind_interrupt(void *host, unsigned int minor, struct mg_gpu *gpu);
void mg_pci_ring(void *host, unsigned int minor, enum mg_doorbell_id doorbell);
void mg_pci_probe_again(unsigned int minor);

/* aperture.c */
int mg_aperture_init(struct mg_driver_config *config);
void mg_aperture_unbind(void);
void mg_aperture_fini(void);
int mg_aperture_mmap(struct file *file, struct vm_area_struct *vma);
void mg_aperture_discard(void *host, u64 offset, u64 size);
void mg_aperture_wake(void *host, u32 *word);
void mg_aperture_wake_all(void);
int mg_ioctl_sleep(void *argument);
int mg_ioctl_kick(void *argument);

/* files.c */
void mg_files_prepare(void);
int mg_files_init(void);
void mg_files_fini(void);
void mg_files_notify(void *host, void *cookie);
int mg_files_call(struct mg_file *file, unsigned int command, void *argument);
/* Takes an unbound GPU's files from the core. Until they are closed, their calls get ENODEV. */
void mg_files_revoke(unsigned int minor);
unsigned int mg_files_users(unsigned int minor, struct mg_task tasks[MG_MAX_LISTED_USERS]);
void mg_files_trap(u32 pid);
unsigned int mg_files_nr_trapped(void);

/* procfs.c */
int mg_procfs_init(void);
void mg_procfs_fini(void);
struct proc_dir_entry *mg_procfs_add_gpu(const char *address, unsigned int minor);

/* control.c */
int mg_control_init(void);
void mg_control_fini(void);

#endif
