// SPDX-License-Identifier: MIT
/* Hints about managed memory. It lives on the host, so none of them moves a byte. */
#include "cudart.h"

cudaError_t cudart_place(int *device, const struct cudaMemLocation *location)
{
	if (!location || !location->type || location->type > cudaMemLocationTypeHostNumaCurrent)
		return cudart_fail(cudaErrorInvalidValue);
	*device = location->type == cudaMemLocationTypeDevice ? location->id : MG_ON_HOST;
	return location->type == cudaMemLocationTypeDevice ? cudart_check_device(*device) :
							     cudaSuccess;
}

cudaError_t cudaMemAdvise(const void *pointer, size_t size, enum cudaMemoryAdvise advice,
			  struct cudaMemLocation location)
{
	bool has_location =
		advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy;
	int device = MG_NOWHERE;

	return FIRST_ERROR(has_location ? cudart_place(&device, &location) : cudaSuccess,
			   cudart_core(mg_managed_advise(pointer, size, (int)advice, device)));
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t size, struct cudaMemLocation location,
				 unsigned int flags, cudaStream_t stream)
{
	int device;

	return FIRST_ERROR(cudart_require(!flags), cudart_place(&device, &location),
			   cudart_core(mg_managed_prefetch(pointer, size, device, CORE(stream))));
}

cudaError_t cudaMemPrefetchBatchAsync(void **pointers, size_t *sizes, size_t count,
				      struct cudaMemLocation *locations, size_t *firsts,
				      size_t nr_locations, unsigned long long flags,
				      cudaStream_t stream)
{
	cudaError_t ret = cudaSuccess;

	if (!pointers || !sizes || !count || !locations || !firsts || !nr_locations || firsts[0] ||
	    flags)
		return cudart_fail(cudaErrorInvalidValue);
	for (size_t i = 0, which = 0; !ret && i < count; i++) {
		which += which + 1 < nr_locations && firsts[which + 1] == i;
		ret = cudaMemPrefetchAsync(pointers[i], sizes[i], locations[which], 0, stream);
	}
	return ret;
}

cudaError_t cudaMemRangeGetAttribute(void *value, size_t value_size,
				     enum cudaMemRangeAttribute attribute, const void *pointer,
				     size_t size)
{
	return cudart_core(front_range_attribute(value, value_size, attribute, pointer, size));
}

cudaError_t cudaMemRangeGetAttributes(void **values, size_t *value_sizes,
				      enum cudaMemRangeAttribute *attributes, size_t count,
				      const void *pointer, size_t size)
{
	cudaError_t ret = cudaSuccess;

	if (!values || !value_sizes || !attributes)
		return cudart_fail(cudaErrorInvalidValue);
	for (size_t i = 0; !ret && i < count; i++)
		ret = cudaMemRangeGetAttribute(values[i], value_sizes[i], attributes[i], pointer,
					       size);
	return ret;
}

/* The host and all streams may use managed memory at any time, however it is attached. */
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer, size_t size,
				     unsigned int flags)
{
	bool is_legacy = !stream || stream == cudaStreamLegacy;
	struct mg_pointer_info info;
	unsigned int stream_flags;

	return FIRST_ERROR(cudart_require(front_is_attachment(flags) &&
					  !(flags == cudaMemAttachSingle && is_legacy)),
			   cudart_core(mg_pointer_get_info(pointer, &info)),
			   cudart_require(info.kind == MG_MEMORY_MANAGED && info.base == pointer &&
					  (!size || size == info.size)),
			   cudaStreamGetFlags(stream, &stream_flags));
}
