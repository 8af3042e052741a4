// SPDX-License-Identifier: MIT
/* Streams and events. One that a program has created needs no current context. */
#include "libcuda.h"
#include "mockgpu_graph.h"

#define EVENT_FLAGS (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING | CU_EVENT_INTERPROCESS)

static bool is_special(CUstream handle)
{
	return !handle || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
}

CUresult libcuda_stream(CUstream handle, struct mg_stream **stream)
{
	*stream = !handle && libcuda_per_thread ? MG_STREAM_PER_THREAD : (struct mg_stream *)handle;
	return is_special(handle) ? libcuda_enter() : libcuda_ready();
}

CUresult libcuda_finish(CUresult queued)
{
	return queued ?: cuStreamSynchronize(NULL);
}

static void release_stream(void *stream)
{
	mg_stream_destroy(stream);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned int flags, int priority)
{
	CUcontext context;

	return FIRST_ERROR(libcuda_current(&context),
			   libcuda_core(mg_stream_create_with_priority((struct mg_stream **)stream,
								       flags, priority)),
			   libcuda_adopt(context->object, OBJECT_STREAM, *stream, release_stream));
}

CUresult cuStreamCreate(CUstream *stream, unsigned int flags)
{
	return cuStreamCreateWithPriority(stream, flags, MG_LEAST_PRIORITY);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
	if (libcuda_find(stream, OBJECT_STREAM))
		libcuda_forget(stream);
	return FIRST_ERROR(libcuda_ready(), is_special(stream) ? CUDA_ERROR_INVALID_HANDLE : 0,
			   libcuda_core(mg_stream_destroy((struct mg_stream *)stream)));
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
	const struct object *object;
	CUdevice device;

	if (!context || is_special(stream))
		return libcuda_require(context) ?: libcuda_current(context);
	object = libcuda_find(stream, OBJECT_STREAM);
	if (!object)
		return cuStreamGetDevice(stream, &device) ?: libcuda_context_on(device, context);
	*context = object->context;
	return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx_v2(CUstream stream, CUcontext *context, CUgreenCtx *green)
{
	if (green)
		*green = NULL;
	return cuStreamGetCtx(stream, context);
}

/* clang-format off */
FORWARD_QUEUED(cuStreamGetFlags, (CUstream handle, unsigned int *flags),
	       mg_stream_get_flags(stream, flags))
FORWARD_QUEUED(cuStreamGetPriority, (CUstream handle, int *priority),
	       mg_stream_get_attribute(stream, MG_ATTRIBUTE_PRIORITY, priority))
FORWARD_QUEUED(cuStreamGetId, (CUstream handle, unsigned long long *id),
	       mg_stream_get_id(stream, id))
FORWARD_QUEUED(cuStreamGetDevice, (CUstream handle, CUdevice *device),
	       mg_stream_get_device(stream, device))
FORWARD_QUEUED(cuStreamGetAttribute, (CUstream handle, CUstreamAttrID id, CUstreamAttrValue *value),
	       mg_stream_get_attribute(stream, (enum mg_attribute)id, value))
FORWARD_QUEUED(cuStreamSetAttribute,
	       (CUstream handle, CUstreamAttrID id, const CUstreamAttrValue *value),
	       mg_stream_set_attribute(stream, (enum mg_attribute)id, value))
FORWARD_QUEUED(cuStreamQuery, (CUstream handle), mg_stream_query(stream))
FORWARD_QUEUED(cuStreamSynchronize, (CUstream handle), mg_stream_synchronize(stream))
FORWARD_QUEUED(cuLaunchHostFunc, (CUstream handle, CUhostFn function, void *data),
	       mg_launch_host(stream, function, data))

FORWARD(cuEventQuery, (CUevent event), mg_event_query((struct mg_event *)event))
FORWARD(cuEventSynchronize, (CUevent event), mg_event_synchronize((struct mg_event *)event))
FORWARD(cuEventElapsedTime_v2, (float *ms, CUevent start, CUevent end),
	ms ? mg_event_elapsed_ms(ms, (struct mg_event *)start, (struct mg_event *)end) :
	     MG_ERROR_INVALID_HANDLE)
/* clang-format on */

CUresult cuStreamCopyAttributes(CUstream to_handle, CUstream from_handle)
{
	struct mg_stream *to, *from;

	return FIRST_ERROR(libcuda_stream(to_handle, &to), libcuda_stream(from_handle, &from),
			   libcuda_core(mg_stream_copy_attributes(to, from)));
}

CUresult cuStreamAddCallback(CUstream handle, CUstreamCallback callback, void *data,
			     unsigned int flags)
{
	struct mg_stream *stream;

	return FIRST_ERROR(libcuda_stream(handle, &stream), libcuda_require(!flags),
			   libcuda_core(mg_stream_add_callback(stream, (void *)callback, data)));
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned int flags)
{
	__auto_type wait = flags ? mg_stream_wait_external : mg_stream_wait_event;
	struct mg_stream *stream;

	return FIRST_ERROR(libcuda_stream(handle, &stream),
			   libcuda_require(flags <= CU_EVENT_WAIT_EXTERNAL),
			   libcuda_core(wait(stream, (struct mg_event *)event)));
}

static void release_event(void *event)
{
	mg_event_destroy(event);
}

CUresult cuEventCreate(CUevent *event, unsigned int flags)
{
	CUcontext context;

	return FIRST_ERROR(libcuda_current(&context), libcuda_require(!(flags & ~EVENT_FLAGS)),
			   libcuda_core(mg_event_create((struct mg_event **)event,
							flags & ~CU_EVENT_BLOCKING_SYNC)),
			   libcuda_adopt(context->object, OBJECT_EVENT, *event, release_event));
}

CUresult cuEventDestroy_v2(CUevent event)
{
	if (libcuda_find(event, OBJECT_EVENT))
		libcuda_forget(event);
	return libcuda_ready() ?: libcuda_core(mg_event_destroy((struct mg_event *)event));
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream handle, unsigned int flags)
{
	__auto_type record = flags ? mg_event_record_external : mg_event_record;
	const struct object *object = libcuda_find(event, OBJECT_EVENT);
	struct mg_stream *stream;
	CUcontext context;
	CUresult ret =
		FIRST_ERROR(libcuda_stream(handle, &stream), cuStreamGetCtx(handle, &context),
			    libcuda_require(flags <= CU_EVENT_RECORD_EXTERNAL));

	if (!ret && object && object->context != context)
		return CUDA_ERROR_INVALID_HANDLE;
	return ret ?: libcuda_core(record((struct mg_event *)event, stream));
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	return cuEventRecordWithFlags(event, stream, CU_EVENT_RECORD_DEFAULT);
}
