// SPDX-License-Identifier: MIT
/* Limits, preferences and peers. They are the device's, so its contexts share them. */
#include "libcuda.h"

/* Limits that change nothing in the mock, kept so that they read back. */
static size_t idle_limits[MG_MAX_GPUS][CU_LIMIT_MAX] = {
	[0 ... MG_MAX_GPUS - 1] = { [CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT] = 2048,
				    [CU_LIMIT_MAX_L2_FETCH_GRANULARITY] = 64 },
};

/* Leaves @idle NULL for the core's limits, which have the same numbers. */
static CUresult find_limit(CUlimit limit, size_t **idle)
{
	CUcontext context;
	CUresult ret = libcuda_current(&context) ?: libcuda_require(limit < CU_LIMIT_MAX);

	*idle = NULL;
	if (ret || limit <= CU_LIMIT_MALLOC_HEAP_SIZE)
		return ret;
	if (limit == CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH || limit > CU_LIMIT_PERSISTING_L2_CACHE_SIZE)
		return CUDA_ERROR_UNSUPPORTED_LIMIT;
	*idle = &idle_limits[context->device][limit];
	return CUDA_SUCCESS;
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
	size_t *idle;
	CUresult ret = find_limit(limit, &idle) ?: libcuda_require(value);

	if (ret || !idle)
		return ret ?: libcuda_core(mg_device_get_limit((enum mg_limit)limit, value));
	*value = READ_ONCE(*idle);
	return CUDA_SUCCESS;
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
	size_t *idle;
	CUresult ret = find_limit(limit, &idle);

	if (ret || !idle)
		return ret ?: libcuda_core(mg_device_set_limit((enum mg_limit)limit, value));
	WRITE_ONCE(*idle, value);
	return CUDA_SUCCESS;
}

CUresult cuCtxGetCacheConfig(CUfunc_cache *preference)
{
	return FIRST_ERROR(libcuda_enter(), libcuda_core(mg_device_get_cache(
						    (enum mg_cache_preference *)preference)));
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference)
{
	return FIRST_ERROR(libcuda_enter(),
			   libcuda_core(mg_device_set_cache((enum mg_cache_preference)preference)));
}

/* Banks are four bytes wide, whatever is asked for. */
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *banks)
{
	if (banks)
		*banks = CU_SHARED_MEM_CONFIG_FOUR_BYTE_BANK_SIZE;
	return libcuda_enter() ?: libcuda_require(banks);
}

CUresult cuCtxSetSharedMemConfig(CUsharedconfig banks)
{
	return FIRST_ERROR(libcuda_enter(),
			   libcuda_require(banks <= CU_SHARED_MEM_CONFIG_EIGHT_BYTE_BANK_SIZE));
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
	if (least)
		*least = MG_LEAST_PRIORITY;
	if (greatest)
		*greatest = MG_GREATEST_PRIORITY;
	return libcuda_enter();
}

/* No line of the cache persists. */
CUresult cuCtxResetPersistingL2Cache(void)
{
	return libcuda_enter();
}

static CUresult check_peer(CUcontext peer)
{
	return libcuda_enter() ?: peer ? libcuda_resolve(&peer) : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int flags)
{
	return FIRST_ERROR(check_peer(peer), libcuda_require(!flags),
			   libcuda_core(mg_peer_enable(peer->device)));
}

CUresult cuCtxDisablePeerAccess(CUcontext peer)
{
	return check_peer(peer) ?: libcuda_core(mg_peer_disable(peer->device));
}

/* These mark a range for an attached profiler of NVIDIA's, and do nothing without one. */
CUresult cuProfilerStart(void)
{
	return libcuda_enter();
}

CUresult cuProfilerStop(void)
{
	return libcuda_enter();
}
