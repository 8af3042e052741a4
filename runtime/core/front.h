/* SPDX-License-Identifier: MIT */
/* What libcudart and libcuda need of the core beyond the native API. Not for programs. */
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

/* A word for each of CUDA's limits, for those that only read back. A reset makes them 0. */
#define MG_NR_IDLE_LIMITS 8
size_t *mg_device_idle_limits(int device);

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
/* Fails as a launch would, if a kernel has an unsupported instruction or an undefined name. */
enum mg_error mg_module_check(struct mg_module *module);
/* @index is below that count. */
const char *mg_module_kernel_name(struct mg_module *module, unsigned int index);

/* Like mg_copy_box_async(), but even pageable memory is used only when the copy's turn comes. */
enum mg_error mg_copy_box_in_order(const struct mg_box_copy *copy, struct mg_stream *stream);

/* A word has 4 or 8 bytes. @test is one of uapi/queue.h's. */
enum mg_error mg_stream_write_value(struct mg_stream *stream, void *word, size_t size,
				    uint64_t value);
enum mg_error mg_stream_wait_value(struct mg_stream *stream, void *word, size_t size,
				   uint64_t value, unsigned int test);

/* Virtual memory. Sizes and addresses are multiples of MG_VM_ALIGN. */

struct mg_physical;

struct mg_physical_info {
	size_t size;
	int device;
	bool is_shareable;
};

enum mg_error mg_addresses_reserve(uintptr_t *address, size_t size, size_t alignment);
enum mg_error mg_addresses_free(uintptr_t address, size_t size);
/* With the pages that another has @exported, unless that is 0. */
enum mg_error mg_physical_create(struct mg_physical **physical, struct mg_physical_info info,
				 uint64_t exported);
/* It lasts until it is unmapped too. */
enum mg_error mg_physical_release(struct mg_physical *physical);
/* Also exports it, unless @exported is NULL. */
enum mg_error mg_physical_describe(struct mg_physical *physical, struct mg_physical_info *info,
				   uint64_t *exported);
enum mg_error mg_map(uintptr_t address, size_t size, struct mg_physical *physical);
enum mg_error mg_unmap(uintptr_t address, size_t size);
/* Any @access but 0 lets the device read and write. */
enum mg_error mg_mapping_set_access(uintptr_t address, size_t size, int device,
				    unsigned int access);
enum mg_error mg_mapping_get_access(uintptr_t address, int device, unsigned int *access);
enum mg_error mg_mapping_retain(uintptr_t address, struct mg_physical **physical);

#pragma GCC visibility pop

#endif
