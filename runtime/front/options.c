// SPDX-License-Identifier: MIT
/* Flags, and attributes of launches and managed ranges, which both APIs number and lay out alike. */
#include <string.h>

#include "driver_types.h"
#include "front.h"

enum range_attribute {
	RANGE_READ_MOSTLY = 1,
	RANGE_PREFERRED,
	RANGE_ACCESSED_BY,
	RANGE_PREFETCHED,
	RANGE_PREFERRED_TYPE,
	RANGE_PREFERRED_ID,
	RANGE_PREFETCHED_TYPE,
	RANGE_PREFETCHED_ID,
};

bool front_are_device_flags(unsigned int flags)
{
	return flags <= cudaDeviceMask && __builtin_popcount(flags & cudaDeviceScheduleMask) < 2;
}

bool front_is_attachment(unsigned int flags)
{
	return flags <= cudaMemAttachSingle && __builtin_popcount(flags) == 1;
}

bool front_launch_attribute(int id, const void *value, struct mg_launch_options *options)
{
	const int *number = value;

	switch (id) {
	case cudaLaunchAttributeCooperative:
		options->flags &= ~MG_LAUNCH_COOPERATIVE;
		options->flags |= *number ? MG_LAUNCH_COOPERATIVE : 0;
		return true;
	case cudaLaunchAttributeClusterDimension:
		memcpy(&options->cluster, value, sizeof(options->cluster));
		return true;
	case cudaLaunchAttributePriority:
		options->flags |= MG_LAUNCH_PRIORITY;
		options->priority = *number;
		return true;
	case cudaLaunchAttributePreferredSharedMemoryCarveout:
		options->flags |= MG_LAUNCH_CARVEOUT;
		options->carveout = *number;
		return true;
	/* Hints, and leave to overlap: no result depends on them. */
	case cudaLaunchAttributeIgnore:
	case cudaLaunchAttributeAccessPolicyWindow:
	case cudaLaunchAttributeClusterSchedulingPolicyPreference:
	case cudaLaunchAttributeProgrammaticStreamSerialization:
	case cudaLaunchAttributeMemSyncDomainMap:
	case cudaLaunchAttributeMemSyncDomain:
		return true;
	default:
		return false;
	}
}

static int location_type(int device)
{
	if (device == MG_NOWHERE)
		return cudaMemLocationTypeInvalid;
	return device == MG_ON_HOST ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
}

static int range_value(enum range_attribute attribute, const struct mg_managed_info *info)
{
	const int values[] = {
		[RANGE_READ_MOSTLY] = info->read_mostly,
		[RANGE_PREFERRED] = info->preferred,
		[RANGE_PREFETCHED] = info->last_prefetch,
		[RANGE_PREFERRED_TYPE] = location_type(info->preferred),
		[RANGE_PREFERRED_ID] = info->preferred,
		[RANGE_PREFETCHED_TYPE] = location_type(info->last_prefetch),
		[RANGE_PREFETCHED_ID] = info->last_prefetch,
	};

	return values[attribute];
}

enum mg_error front_range_attribute(void *value, size_t value_size, int attribute,
				    const void *pointer, size_t size)
{
	size_t count = value_size / sizeof(int);
	struct mg_managed_info info;
	int *numbers = value;
	enum mg_error error;

	if (!value || !count || value_size % sizeof(int) || attribute < RANGE_READ_MOSTLY ||
	    attribute > RANGE_PREFETCHED_ID || (count > 1 && attribute != RANGE_ACCESSED_BY))
		return MG_ERROR_INVALID_VALUE;
	error = mg_managed_get_info(pointer, size, &info);
	if (error)
		return error;
	if (attribute != RANGE_ACCESSED_BY) {
		*numbers = range_value(attribute, &info);
		return MG_SUCCESS;
	}
	for (unsigned int left = info.accessed_by; count--; left &= left - 1)
		*numbers++ = left ? __builtin_ctz(left) - 1 : MG_NOWHERE;
	return MG_SUCCESS;
}
