// SPDX-License-Identifier: MIT
/* A kernel's attributes, parameters and occupancy. */
#include "cudart.h"
#include "uapi/module.h"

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
