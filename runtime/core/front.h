/* SPDX-License-Identifier: MIT */
/* What libcuda needs of the core beyond the native API. Not for programs. */
#ifndef MG_RUNTIME_CORE_FRONT_H
#define MG_RUNTIME_CORE_FRONT_H

#include <stdbool.h>

#include "mockgpu.h"

#pragma GCC visibility push(default)

/* The device that this thread last used or was bound to, through any API; -1 if there is none. */
int mg_thread_device(void);
/* Makes @device the current one without starting anything. It may be -1. */
void mg_thread_bind(int device);

/* How often it has been reset, which ends all of its handles and memory. */
unsigned int mg_device_resets(int device);
bool mg_device_is_active(int device);

/* libcudart says that it is loaded. It counts as a user of every device from then on. */
void mg_devices_keep(void);
bool mg_devices_are_kept(void);

struct mg_kernel_layout {
	const char *name;
	struct mg_module *module;
	int device;
	unsigned int nr_params;
	const struct mg_param_desc *params; /* see uapi/module.h */
	unsigned int required_cluster[3];
	bool needs_cluster, allows_large_clusters;
};

enum mg_error mg_kernel_get_layout(struct mg_kernel *kernel, struct mg_kernel_layout *layout);
enum mg_error mg_module_count_kernels(struct mg_module *module, unsigned int *count);
/* @index is below that count. */
const char *mg_module_kernel_name(struct mg_module *module, unsigned int index);

#pragma GCC visibility pop

#endif
