/* SPDX-License-Identifier: MIT */
/*
 * libcudart is a thin front on the native API. Streams, events and pointers are the core's own
 * and the error numbers are the same, so the front adds only what is particular to CUDA: the
 * last error, code that registers itself, special streams and the direction of copies.
 *
 * Whatever returns a cudaError_t has already recorded it as the thread's last error.
 */
#ifndef MG_CUDART_H
#define MG_CUDART_H

#include "cuda_runtime_api.h"
#include "mockgpu.h"
#include "runtime/front/front.h"
#include "util/util.h"

#define CUDART_MAX_DEVICES 16
#define CUDART_EXPORT __attribute__((visibility("default")))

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

/* stream.c */

cudaError_t cudart_stream(cudaStream_t handle, struct mg_stream **stream);
/* Fails unless @handle names a live stream. */
cudaError_t cudart_check_stream(cudaStream_t handle);
void cudart_forget_streams(int device);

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
cudaError_t cudart_find_variable(const void *symbol, struct cudart_variable *variable);
/* Resets @device, the current one, and forgets the code that was loaded on it. */
cudaError_t cudart_reset_and_unload(int device);

#endif
