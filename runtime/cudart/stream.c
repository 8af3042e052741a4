// SPDX-License-Identifier: MIT
/* Streams, events and host callbacks. Handles, the special streams' too, are the core's. */
#include "cudart.h"

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
	if (least)
		*least = MG_LEAST_PRIORITY;
	if (greatest)
		*greatest = MG_GREATEST_PRIORITY;
	return cudart_check_device(0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned int flags, int priority)
{
	return cudart_core(mg_stream_create_with_priority(CORE(stream), flags, priority));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags)
{
	return cudart_core(mg_stream_create(CORE(stream), flags));
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
	return cudart_core(mg_stream_create(CORE(stream), 0));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
	return cudart_core(mg_stream_destroy(CORE(stream)));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags)
{
	return cudart_core(mg_stream_get_flags(CORE(stream), flags));
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
	return cudart_core(mg_stream_get_attribute(CORE(stream), MG_ATTRIBUTE_PRIORITY, priority));
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
	return cudart_core(mg_stream_get_id(CORE(stream), id));
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device)
{
	return cudart_core(mg_stream_get_device(CORE(stream), device));
}

cudaError_t cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID id,
				   cudaLaunchAttributeValue *value)
{
	return cudart_core(mg_stream_get_attribute(CORE(stream), (int)id, value));
}

cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID id,
				   const cudaLaunchAttributeValue *value)
{
	return cudart_core(mg_stream_set_attribute(CORE(stream), (int)id, value));
}

cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from)
{
	return cudart_core(mg_stream_copy_attributes(CORE(to), CORE(from)));
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
	return cudart_core(mg_stream_query(CORE(stream)));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
	return cudart_core(mg_stream_synchronize(CORE(stream)));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned int flags)
{
	if (flags == cudaEventWaitExternal)
		return cudart_core(mg_stream_wait_external(CORE(stream), CORE(event)));
	return FIRST_ERROR(cudart_require(!flags),
			   cudart_core(mg_stream_wait_event(CORE(stream), CORE(event))));
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
	return cudart_core(mg_launch_host(CORE(stream), function, data));
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
				  unsigned int flags)
{
	return FIRST_ERROR(cudart_require(!flags),
			   cudart_core(mg_stream_add_callback(CORE(stream), CORE(callback), data)));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
	return cudart_core(mg_event_create(CORE(event), flags & ~cudaEventBlockingSync));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
	return cudart_core(mg_event_create(CORE(event), 0));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
	return cudart_core(mg_event_destroy(CORE(event)));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
	return cudart_core(mg_event_record(CORE(event), CORE(stream)));
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned int flags)
{
	if (flags == cudaEventRecordExternal)
		return cudart_core(mg_event_record_external(CORE(event), CORE(stream)));
	return cudart_require(!flags) ?: cudaEventRecord(event, stream);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
	return cudart_core(mg_event_query(CORE(event)));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
	return cudart_core(mg_event_synchronize(CORE(event)));
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
	return cudart_require(ms) ?: cudart_core(mg_event_elapsed_ms(ms, CORE(start), CORE(end)));
}
