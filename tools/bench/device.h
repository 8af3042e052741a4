/* SPDX-License-Identifier: MIT */
/* What is measured: CUDA in cuda.cu, or OpenCL in opencl.c. Each call waits, and exits on error. */
#ifndef MG_BENCH_DEVICE_H
#define MG_BENCH_DEVICE_H

#include <stdbool.h>
#include <stddef.h>

#include "suite.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KERNEL_ID(name, ...) KERNEL_##name,
enum kernel_id {
	SUITE(KERNEL_ID) SHAPES(KERNEL_ID) KERNEL_empty
};

struct launch {
	enum kernel_id id;
	const char *name;
	int n;
	unsigned int grid_x, grid_y, block_x, block_y;
	bool gives_integers;
};

enum buffer {
	BUFFER_X,
	BUFFER_Y,
	BUFFER_Z,
	NR_BUFFERS
};

/* OpenCL's @args are the path of suite.h and the options to build it with. */
void device_open(char **args, size_t buffer_size);
const char *device_name(void);
void *device_alloc_pinned(size_t size);
void device_upload(enum buffer to, const void *from, size_t size);
void device_download(void *to, enum buffer from, size_t size);
/* Chooses what device_launch() runs. */
void device_prepare(const struct launch *launch);
void device_launch(void);

#ifdef __cplusplus
}
#endif

#endif
