// SPDX-License-Identifier: MIT
/* The current device's limits. The first three are the core's, and the others only read back. */
#include "driver_types.h"
#include "front.h"
#include "runtime/core/front.h"

#define PENDING_LAUNCHES 2048
#define L2_FETCH_SIZE 64
#define MAX_L2_FETCH_SIZE 128

_Static_assert(cudaLimitPersistingL2CacheSize < MG_NR_IDLE_LIMITS, "each has a word");
_Static_assert((int)cudaLimitMallocHeapSize == MG_LIMIT_HEAP_SIZE, "both count limits alike");

bool front_has_limit(unsigned int limit)
{
	return limit <= cudaLimitPersistingL2CacheSize && limit != cudaLimitDevRuntimeSyncDepth;
}

static size_t most_persisting(int device)
{
	int size = 0;

	front_attribute(device, cudaDevAttrMaxPersistingL2CacheSize, &size);
	return size;
}

static size_t default_limit(int device, unsigned int limit)
{
	if (limit == cudaLimitPersistingL2CacheSize)
		return most_persisting(device) / 10 * 3;
	return limit == cudaLimitMaxL2FetchGranularity ? L2_FETCH_SIZE : PENDING_LAUNCHES;
}

enum mg_error front_get_limit(unsigned int limit, size_t *value)
{
	int device;
	enum mg_error error = value ? mg_device_get(&device) : MG_ERROR_INVALID_VALUE;
	size_t kept;

	if (error || limit <= MG_LIMIT_HEAP_SIZE)
		return error ?: mg_device_get_limit(limit, value);
	kept = READ_ONCE(mg_device_idle_limits(device)[limit]);
	*value = kept ? kept - 1 : default_limit(device, limit);
	return MG_SUCCESS;
}

enum mg_error front_set_limit(unsigned int limit, size_t value)
{
	int device;
	enum mg_error error = mg_device_get(&device);

	if (error || limit <= MG_LIMIT_HEAP_SIZE)
		return error ?: mg_device_set_limit(limit, value);
	if ((limit == cudaLimitPersistingL2CacheSize && value > most_persisting(device)) ||
	    (limit == cudaLimitMaxL2FetchGranularity && value > MAX_L2_FETCH_SIZE))
		return MG_ERROR_INVALID_VALUE;
	/* Zero stands for the default. */
	WRITE_ONCE(mg_device_idle_limits(device)[limit], value + 1);
	return MG_SUCCESS;
}
