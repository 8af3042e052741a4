/* SPDX-License-Identifier: MIT */
/* The calls that compilers generate and programs never spell. */
#ifndef MG_CUDART_ABI_H
#define MG_CUDART_ABI_H

#include "cuda_runtime_api.h"
#include "runtime/front/fatbin.h"

struct image;

#pragma GCC visibility push(default)

struct image *__cudaRegisterFatBinary(const struct fatbin_wrapper *wrapper);
void __cudaRegisterFunction(struct image *image, const void *stub, char *unused, const char *name);
void __cudaRegisterVar(struct image *image, const void *shadow, char *unused, const char *name);
void __cudaRegisterManagedVar(struct image *image, void **pointer, char *unused, const char *name,
			      int is_extern, size_t size);
void __cudaRegisterFatBinaryEnd(struct image *image);
void __cudaUnregisterFatBinary(struct image *image);
/* Called before the host first touches a __managed__ variable. Returns whether it succeeded. */
char __cudaInitModule(struct image *image);
/* Our own: what each object of "mockgpu-cc -rdc=true" calls, in place of a device link. */
void __cudaRegisterUnit(void (*register_names)(struct image *image),
			const struct fatbin_wrapper *wrapper);

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
				       cudaStream_t *stream);
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub);
cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **args,
			       size_t shared, cudaStream_t stream);

#pragma GCC visibility pop

#endif
