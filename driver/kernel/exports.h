/* SPDX-License-Identifier: MIT */
/* What the modules export to each other. Their dependencies follow from their use of these. */
#ifndef MG_DRIVER_KERNEL_EXPORTS_H
#define MG_DRIVER_KERNEL_EXPORTS_H

#include <linux/fs.h>
#include <linux/module.h>

#include "driver/core/driver.h"

#define MG_MODULE(description)             \
	MODULE_DESCRIPTION(description);   \
	MODULE_VERSION(MG_DRIVER_VERSION); \
	MODULE_LICENSE("Dual MIT/GPL")

/* nvidia */
extern const struct file_operations mg_device_fops;
int mg_module_attach(enum mg_holder module);
void mg_module_detach(enum mg_holder module);

/* nvidia_modeset */
int mg_display_attach(void);
void mg_display_detach(void);

#endif
