// SPDX-License-Identifier: MIT
/*
 * Launching kernels, and asking about them. For <<<>>> the caller pushes the configuration,
 * evaluates the arguments and calls the kernel's host stub, which pops it and launches.
 * The address of that stub is the kernel's only handle.
 */
#include "abi.h"
#include "cudart.h"
#include "uapi/module.h"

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

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function)
{
	struct mg_device_info device_info;
	struct mg_kernel_layout layout;
	struct cudart_kernel kernel;
	struct mg_kernel_info info;
	int device;
	cudaError_t ret =
		FIRST_ERROR(cudart_require(attributes), cudart_find_kernel(function, &kernel),
			    cudart_current_device(&device));

	if (ret)
		return ret;
	ret = FIRST_ERROR(cudart_core(mg_kernel_get_info(kernel.handle, &info)),
			  cudart_core(mg_kernel_get_layout(kernel.handle, &layout)),
			  cudart_core(mg_device_get_info(device, &device_info)));
	if (ret)
		return ret;
	*attributes = (struct cudaFuncAttributes){
		.sharedSizeBytes = info.shared_size,
		.constSizeBytes = info.const_size,
		.localSizeBytes = info.local_size,
		.maxThreadsPerBlock = info.max_threads,
		.numRegs = info.registers,
		.ptxVersion = kernel.arch,
		.binaryVersion = device_info.cc_major * 10 + device_info.cc_minor,
		.maxDynamicSharedSizeBytes = info.max_dynamic_shared,
		.clusterDimMustBeSet = layout.needs_cluster,
		.requiredClusterWidth = layout.required_cluster[0],
		.requiredClusterHeight = layout.required_cluster[1],
		.requiredClusterDepth = layout.required_cluster[2],
		.nonPortableClusterSizeAllowed = layout.allows_large_clusters,
	};
	return cudart_core(
		mg_kernel_get_carveout(kernel.handle, &attributes->preferredShmemCarveout));
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value)
{
	struct cudart_kernel kernel;
	cudaError_t ret = cudart_find_kernel(function, &kernel);

	if (ret)
		return ret;
	switch (attribute) {
	case cudaFuncAttributeMaxDynamicSharedMemorySize:
		return FIRST_ERROR(
			cudart_require(value >= 0),
			cudart_core(mg_kernel_set_max_dynamic_shared(kernel.handle, value)));
	case cudaFuncAttributePreferredSharedMemoryCarveout:
		return cudart_core(mg_kernel_set_carveout(kernel.handle, value));
	case cudaFuncAttributeNonPortableClusterSizeAllowed:
		return cudart_core(mg_kernel_allow_large_clusters(kernel.handle, value));
	default:
		return cudart_unsupported("cudaFuncSetAttribute for clusters");
	}
}

cudaError_t cudaKernelSetAttributeForDevice(cudaKernel_t kernel, enum cudaFuncAttribute attribute,
					    int value, int device)
{
	int current;
	cudaError_t ret = cudart_check_device(device) ?: cudart_current_device(&current);

	if (ret)
		return ret;
	mg_thread_bind(device);
	ret = cudaFuncSetAttribute(kernel, attribute, value);
	mg_thread_bind(current);
	return ret;
}

cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache preference)
{
	struct cudart_kernel kernel;

	return FIRST_ERROR(cudart_find_kernel(function, &kernel),
			   cudart_core(mg_kernel_set_cache(kernel.handle, (int)preference)));
}

cudaError_t cudaFuncSetSharedMemConfig(const void *function, enum cudaSharedMemConfig banks)
{
	struct cudart_kernel kernel;

	return cudart_find_kernel(function, &kernel) ?: cudaDeviceSetSharedMemConfig(banks);
}

cudaError_t cudaFuncGetName(const char **name, const void *function)
{
	struct cudart_kernel kernel;
	struct mg_kernel_layout layout;
	cudaError_t ret = FIRST_ERROR(cudart_require(name), cudart_find_kernel(function, &kernel),
				      cudart_core(mg_kernel_get_layout(kernel.handle, &layout)));

	if (!ret)
		*name = layout.name;
	return ret;
}

cudaError_t cudaFuncGetParamInfo(const void *function, size_t index, size_t *offset, size_t *size)
{
	struct cudart_kernel kernel;
	struct mg_kernel_layout layout;
	cudaError_t ret = FIRST_ERROR(cudart_require(offset), cudart_find_kernel(function, &kernel),
				      cudart_core(mg_kernel_get_layout(kernel.handle, &layout)));

	if (ret || index >= layout.nr_params)
		return ret ?: cudart_fail(cudaErrorInvalidValue);
	*offset = layout.params[index].offset;
	if (size)
		*size = layout.params[index].size;
	return cudaSuccess;
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *handle, const void *function)
{
	struct cudart_kernel kernel;
	cudaError_t ret = cudart_require(handle) ?: cudart_find_kernel(function, &kernel);

	if (!ret)
		*handle = (cudaFunction_t)kernel.handle;
	return ret;
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *shared, const void *function,
						      int blocks, int threads)
{
	struct cudart_kernel kernel;

	return FIRST_ERROR(
		cudart_find_kernel(function, &kernel),
		cudart_core(mg_kernel_spare_shared(kernel.handle, threads, blocks, shared)));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function,
							  int threads, size_t shared)
{
	struct cudart_kernel kernel;

	return FIRST_ERROR(
		cudart_require(blocks && threads > 0), cudart_find_kernel(function, &kernel),
		cudart_core(mg_kernel_blocks_per_sm(kernel.handle, threads, shared, blocks)));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks,
								   const void *function,
								   int threads, size_t shared,
								   unsigned int flags)
{
	return FIRST_ERROR(
		cudart_require(flags <= cudaOccupancyDisableCachingOverride),
		cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared));
}
