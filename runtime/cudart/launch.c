// SPDX-License-Identifier: MIT
/*
 * Launching kernels. For <<<>>> the caller pushes the configuration, evaluates the arguments and
 * calls the kernel's host stub, which pops it and launches. The address of that stub is the
 * kernel's only handle.
 */
#include "abi.h"
#include "cudart.h"

/* An argument may call a function that launches too. */
#define MAX_NESTED_LAUNCHES 16

static __thread struct {
	unsigned int depth;
	cudaLaunchConfig_t configs[MAX_NESTED_LAUNCHES];
} pushed;

unsigned int __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
	/* Only an argument that throws leaves its entry behind, so the oldest is the one to lose. */
	pushed.configs[pushed.depth++ % MAX_NESTED_LAUNCHES] = (cudaLaunchConfig_t){
		.gridDim = grid,
		.blockDim = block,
		.dynamicSmemBytes = shared,
		.stream = stream,
	};
	return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
				       cudaStream_t *stream)
{
	/* clang's stubs ignore the result, and then launch an empty grid, which is refused. */
	static const cudaLaunchConfig_t missing;
	const cudaLaunchConfig_t *config =
		pushed.depth ? &pushed.configs[--pushed.depth % MAX_NESTED_LAUNCHES] : &missing;

	*grid = config->gridDim;
	*block = config->blockDim;
	*shared = config->dynamicSmemBytes;
	*stream = config->stream;
	return config == &missing ? cudart_fail(cudaErrorMissingConfiguration) : cudaSuccess;
}

static cudaError_t launch(const void *function, dim3 grid, dim3 block, void **args, size_t shared,
			  cudaStream_t stream, const struct mg_launch_options *options)
{
	struct cudart_kernel kernel;

	return FIRST_ERROR(
		cudart_find_kernel(function, &kernel),
		cudart_core(mg_launch_with(kernel.handle, cudart_dim3(grid), cudart_dim3(block),
					   shared, CORE(stream), args, options)));
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
			     size_t shared, cudaStream_t stream)
{
	return launch(function, grid, block, args, shared, stream, NULL);
}

cudaError_t cudaLaunchCooperativeKernel(const void *function, dim3 grid, dim3 block, void **args,
					size_t shared, cudaStream_t stream)
{
	struct mg_launch_options options = { .flags = MG_LAUNCH_COOPERATIVE };

	return launch(function, grid, block, args, shared, stream, &options);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *function, void **args)
{
	struct mg_launch_options options = { 0 };
	cudaError_t ret = cudaSuccess;

	if (!config || (config->numAttrs && !config->attrs))
		return cudart_fail(cudaErrorInvalidValue);
	for (unsigned int i = 0; !ret && i < config->numAttrs; i++)
		if (!front_launch_attribute(config->attrs[i].id, &config->attrs[i].val, &options))
			ret = cudart_unsupported("cudaLaunchKernelEx with this launch attribute");
	return ret   ?:
		       launch(function, config->gridDim, config->blockDim, args,
			      config->dynamicSmemBytes, config->stream, &options);
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block, void **args,
			       size_t shared, cudaStream_t stream)
{
	return cudaLaunchKernel(kernel, grid, block, args, shared, stream);
}

/* A stub asks only once, so failures are left to each launch. */
cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *stub)
{
	*kernel = (cudaKernel_t)stub;
	return cudaSuccess;
}

cudaError_t cudaGetKernel(cudaKernel_t *handle, const void *function)
{
	struct cudart_kernel kernel;

	return FIRST_ERROR(cudart_require(handle), cudart_find_kernel(function, &kernel),
			   __cudaGetKernel(handle, function));
}
