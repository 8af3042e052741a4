// SPDX-License-Identifier: MIT
/* Limits, preferences and peers. They are the device's, so its contexts share them. */
#include "libcuda.h"

static CUresult check_limit(CUlimit limit)
{
	return FIRST_ERROR(libcuda_enter(), libcuda_require(limit < CU_LIMIT_MAX),
			   front_has_limit(limit) ? CUDA_SUCCESS : CUDA_ERROR_UNSUPPORTED_LIMIT);
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
	return check_limit(limit) ?: libcuda_core(front_get_limit(limit, value));
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
	return check_limit(limit) ?: libcuda_core(front_set_limit(limit, value));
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
