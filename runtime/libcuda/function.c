// SPDX-License-Identifier: MIT
/* Asking about a function, tuning it, and how many of its blocks an SM holds. */
#include "libcuda.h"
#include "tables/models.h"
#include "uapi/module.h"

static struct mg_kernel *native(CUfunction function)
{
	return (struct mg_kernel *)function;
}

static CUresult lay_out(CUfunction function, bool valid, struct mg_kernel_layout *layout)
{
	return FIRST_ERROR(libcuda_ready(),
			   libcuda_core(mg_kernel_get_layout(native(function), layout)),
			   libcuda_require(valid));
}

static int attribute_value(CUfunction_attribute attribute, const struct mg_kernel_layout *layout,
			   const struct mg_kernel_info *info, int arch, int carveout)
{
	const struct object *module = libcuda_find(layout->module, OBJECT_MODULE);
	const int values[CU_FUNC_ATTRIBUTE_MAX] = {
		[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = info->max_threads,
		[CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES] = info->shared_size,
		[CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES] = info->const_size,
		[CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES] = info->local_size,
		[CU_FUNC_ATTRIBUTE_NUM_REGS] = info->registers,
		[CU_FUNC_ATTRIBUTE_PTX_VERSION] = module ? (int)module->arch : arch,
		[CU_FUNC_ATTRIBUTE_BINARY_VERSION] = arch,
		[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = info->max_dynamic_shared,
		[CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT] = carveout,
		[CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET] = layout->needs_cluster,
		[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = layout->required_cluster[0],
		[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT] = layout->required_cluster[1],
		[CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH] = layout->required_cluster[2],
		[CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED] =
			layout->allows_large_clusters,
	};

	return values[attribute];
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
	struct mg_kernel_layout layout;
	struct mg_kernel_info info;
	int major, minor, carveout;
	CUresult ret =
		FIRST_ERROR(lay_out(function, value && attribute < CU_FUNC_ATTRIBUTE_MAX, &layout),
			    libcuda_core(mg_kernel_get_info(native(function), &info)),
			    libcuda_core(mg_kernel_get_carveout(native(function), &carveout)),
			    cuDeviceComputeCapability(&major, &minor, layout.device));

	if (!ret)
		*value = attribute_value(attribute, &layout, &info, major * 10 + minor, carveout);
	return ret;
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
	struct mg_kernel_layout layout;
	CUresult ret = lay_out(function, true, &layout);

	if (ret)
		return ret;
	switch (attribute) {
	case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
		return libcuda_core(mg_kernel_set_max_dynamic_shared(native(function), value));
	case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
		return libcuda_core(mg_kernel_set_carveout(native(function), value));
	case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
		return libcuda_core(mg_kernel_allow_large_clusters(native(function), value));
	case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH ... CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
	case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
		return libcuda_unsupported("cuFuncSetAttribute for a cluster's shape or policy");
	default:
		return CUDA_ERROR_INVALID_VALUE;
	}
}

FORWARD(cuFuncSetCacheConfig, (CUfunction function, CUfunc_cache preference),
	mg_kernel_set_cache(native(function), (enum mg_cache_preference)preference))

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig banks)
{
	struct mg_kernel_layout layout;

	return lay_out(function, banks <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE, &layout);
}

CUresult cuFuncGetModule(CUmodule *module, CUfunction function)
{
	struct mg_kernel_layout layout;
	CUresult ret = lay_out(function, module, &layout);

	if (!ret)
		*module = (CUmodule)layout.module;
	return ret;
}

CUresult cuFuncGetName(const char **name, CUfunction function)
{
	struct mg_kernel_layout layout;
	CUresult ret = lay_out(function, name, &layout);

	if (!ret)
		*name = layout.name;
	return ret;
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
	struct mg_kernel_layout layout;
	CUresult ret =
		lay_out(function, offset, &layout) ?: libcuda_require(index < layout.nr_params);

	if (ret)
		return ret;
	*offset = layout.params[index].offset;
	if (size)
		*size = layout.params[index].size;
	return CUDA_SUCCESS;
}

/* Any function that a program holds is ready for a launch. */
CUresult cuFuncLoad(CUfunction function)
{
	struct mg_kernel_layout layout;

	return lay_out(function, true, &layout);
}

CUresult cuFuncIsLoaded(CUfunctionLoadingState *state, CUfunction function)
{
	if (state)
		*state = CU_FUNCTION_LOADING_STATE_LOADED;
	return cuFuncLoad(function) ?: libcuda_require(state);
}

static CUresult find_kernel(CUfunction function, bool valid, struct mg_kernel **kernel)
{
	*kernel = native(function);
	if (libcuda_find(function, OBJECT_KERNEL))
		return FIRST_ERROR(cuKernelGetFunction((CUfunction *)kernel, (CUkernel)function),
				   libcuda_require(valid));
	return libcuda_ready() ?: libcuda_require(valid);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, CUfunction function,
							      int threads, size_t shared,
							      unsigned int flags)
{
	struct mg_kernel *kernel;

	return FIRST_ERROR(
		find_kernel(function, threads > 0 && flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE,
			    &kernel),
		libcuda_core(mg_kernel_blocks_per_sm(kernel, threads, shared, blocks)));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
						     size_t shared)
{
	return cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads,
								    shared, CU_OCCUPANCY_DEFAULT);
}

/* The largest of the block sizes that give an SM the most threads. */
CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *best, CUfunction function,
						   CUoccupancyB2DSize shared_for, size_t shared,
						   int limit, unsigned int flags)
{
	struct mg_kernel_layout layout;
	struct mg_kernel *kernel;
	int most, sms, blocks, resident = 0;
	CUresult ret =
		FIRST_ERROR(find_kernel(function, grid && best && limit >= 0, &kernel),
			    lay_out((CUfunction)kernel, true, &layout),
			    cuFuncGetAttribute(&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
					       (CUfunction)kernel),
			    cuDeviceGetAttribute(&sms, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT,
						 layout.device));

	if (ret)
		return ret;
	*grid = *best = 0;
	for (int threads = limit ? min(limit, most) : most; !ret && threads > 0;
	     threads = (threads - 1) / MG_WARP_SIZE * MG_WARP_SIZE) {
		ret = cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
			&blocks, (CUfunction)kernel, threads,
			shared_for ? shared_for(threads) : shared, flags);
		if (!ret && blocks * threads > resident) {
			resident = blocks * threads;
			*grid = blocks * sms;
			*best = threads;
		}
	}
	return ret;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *grid, int *threads, CUfunction function,
					  CUoccupancyB2DSize shared_for, size_t shared, int limit)
{
	return cuOccupancyMaxPotentialBlockSizeWithFlags(grid, threads, function, shared_for,
							 shared, limit, CU_OCCUPANCY_DEFAULT);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t *shared, CUfunction function, int blocks,
						 int threads)
{
	struct mg_kernel *kernel;

	return find_kernel(function, blocks > 0 && threads > 0, &kernel) ?:
		       libcuda_core(mg_kernel_spare_shared(kernel, threads, blocks, shared));
}
