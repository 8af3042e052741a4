/* SPDX-License-Identifier: MIT */
/*
 * libcudart is a thin front on the native API. Streams, events and pointers are the core's own
 * and the error numbers are the same, so the front adds only what is particular to CUDA: the
 * last error, code that registers itself, and the direction of copies.
 *
 * Whatever returns a cudaError_t has already recorded it as the thread's last error.
 */
#ifndef MG_CUDART_H
#define MG_CUDART_H

#include "cuda_runtime_api.h"
#include "mockgpu_graph.h"
#include "runtime/core/front.h"
#include "runtime/front/front.h"
#include "util/util.h"

#define CUDART_MAX_DEVICES 16
#define CUDART_EXPORT __attribute__((visibility("default")))

/* A handle of CUDA's, or an array of them, as the core's. */
#define CORE(handle) ((void *)(handle))

#define CUDART_UNSUPPORTED(name)                  \
	CUDART_EXPORT cudaError_t name(void);     \
	cudaError_t name(void)                    \
	{                                         \
		return cudart_unsupported(#name); \
	}

static inline struct mg_dim3 cudart_dim3(dim3 size)
{
	return (struct mg_dim3){ size.x, size.y, size.z };
}

/* error.c */

extern __thread cudaError_t cudart_last_error;

void cudart_note_core_error(enum mg_error error);
/* Fails with cudaErrorNotSupported, and names @what the first time. */
cudaError_t cudart_unsupported(const char *what);

static inline cudaError_t cudart_fail(cudaError_t error)
{
	cudart_last_error = error;
	return error;
}

/* Passes on the result of a call of the core. */
static inline cudaError_t cudart_core(enum mg_error error)
{
	if (unlikely(error))
		cudart_note_core_error(error);
	return (cudaError_t)error;
}

static inline cudaError_t cudart_require(bool valid)
{
	return likely(valid) ? cudaSuccess : cudart_fail(cudaErrorInvalidValue);
}

/* device.c */

/* The current device, which is below CUDART_MAX_DEVICES. */
cudaError_t cudart_current_device(int *device);
cudaError_t cudart_check_device(int device);

/* copy.c */

cudaError_t cudart_box_copy(struct mg_box_copy *box, const struct cudaMemcpy3DParms *copy);

/* managed.c */

/* A device's number, or MG_ON_HOST. */
cudaError_t cudart_place(int *device, const struct cudaMemLocation *location);

/* symbol.c: @wrong_way is the direction that would take the variable for host memory. */

cudaError_t cudart_locate(void **address, const void *symbol, size_t size, size_t offset,
			  enum cudaMemcpyKind kind, enum cudaMemcpyKind wrong_way);

/* registry.c. Each loads the code on the current device if it is not there yet. */

struct cudart_kernel {
	struct mg_kernel *handle;
	unsigned int arch; /* of its PTX */
};

struct cudart_variable {
	void *address;
	size_t size;
};

cudaError_t cudart_find_kernel(const void *function, struct cudart_kernel *kernel);
/* The host's name for a kernel that has been found; NULL if it has none. */
const void *cudart_function_of(const struct mg_kernel *kernel);
cudaError_t cudart_find_variable(const void *symbol, struct cudart_variable *variable);
/* Resets @device, the current one, and forgets the code that was loaded on it. */
cudaError_t cudart_reset_and_unload(int device);

#endif
