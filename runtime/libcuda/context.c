// SPDX-License-Identifier: MIT
/*
 * Contexts, and each thread's stack of them. The core's current device follows the top of the
 * stack. If the two differ, the runtime API has chosen a device, and its primary context takes
 * the top. A context that has ended is kept, so that a thread that still has it can be told so.
 */
#include <pthread.h>

#include "libcuda.h"

#define MAX_DEPTH 256
#define API_VERSION 3020

static __thread struct {
	unsigned int depth;
	CUcontext contexts[MAX_DEPTH];
} stack;

/* Guards the beginning and ending of contexts, and all below. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct device {
	struct CUctx_st primary;
	unsigned int nr_active;
} devices[MG_MAX_GPUS];

static bool is_primary(CUcontext context)
{
	return context == &devices[context->device].primary;
}

static CUresult enlist(CUcontext context, CUdevice device)
{
	CUresult ret;

	context->device = device;
	ret = libcuda_adopt(NULL, OBJECT_CONTEXT, context, NULL);
	if (!ret)
		smp_store_release(&context->object, libcuda_find(context, OBJECT_CONTEXT));
	return ret;
}

static CUresult get_primary(CUdevice device, CUcontext *context)
{
	CUresult ret = libcuda_check_device(device);

	if (ret)
		return ret;
	*context = &devices[device].primary;
	if (smp_load_acquire(&(*context)->object))
		return CUDA_SUCCESS;
	pthread_mutex_lock(&lock);
	ret = (*context)->object ? CUDA_SUCCESS : enlist(*context, device);
	pthread_mutex_unlock(&lock);
	return ret;
}

int libcuda_visit(CUcontext context)
{
	int home = mg_thread_device();

	mg_thread_bind(context->device);
	return home;
}

static CUresult activate_locked(CUcontext context)
{
	int home = libcuda_visit(context);
	CUresult ret = libcuda_core(mg_device_set(context->device));

	mg_thread_bind(home);
	if (!ret && !context->is_active) {
		devices[context->device].nr_active++;
		WRITE_ONCE(context->is_active, true);
	}
	return ret;
}

/* With the last of its contexts the process lets go of the GPU. */
static void end_locked(CUcontext context)
{
	struct device *device = &devices[context->device];
	int home = libcuda_visit(context);

	device->nr_active -= context->is_active;
	WRITE_ONCE(context->is_active, false);
	WRITE_ONCE(context->flags, 0);
	libcuda_release_children(context->object);
	if (!device->nr_active && !mg_devices_are_kept())
		mg_device_reset();
	mg_thread_bind(home);
}

/* The runtime API holds a reference to every primary context. */
static bool is_usable(CUcontext context)
{
	return READ_ONCE(context->is_active) || (is_primary(context) && mg_devices_are_kept());
}

static CUcontext top(void)
{
	int device = mg_thread_device();
	CUcontext context = stack.depth ? stack.contexts[stack.depth - 1] : NULL;

	if (device < 0 || (context && context->device == device) || get_primary(device, &context))
		return context;
	stack.depth = max(stack.depth, 1u);
	stack.contexts[stack.depth - 1] = context;
	return context;
}

static void set_depth(unsigned int depth)
{
	stack.depth = depth;
	mg_thread_bind(depth ? stack.contexts[depth - 1]->device : -1);
}

static CUresult check_known(CUcontext context)
{
	CUresult ret = libcuda_ready() ?: libcuda_require(context);

	return !ret && !libcuda_find(context, OBJECT_CONTEXT) ? CUDA_ERROR_INVALID_CONTEXT : ret;
}

CUresult libcuda_current(CUcontext *context)
{
	CUresult ret = libcuda_ready();

	if (ret)
		return ret;
	*context = top();
	if (!*context)
		return CUDA_ERROR_INVALID_CONTEXT;
	return is_usable(*context) ? CUDA_SUCCESS : CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

CUresult libcuda_enter(void)
{
	CUcontext context;

	return libcuda_current(&context);
}

CUresult libcuda_resolve(CUcontext *context)
{
	CUresult ret;

	if (!*context)
		return libcuda_current(context);
	ret = check_known(*context);
	return !ret && !is_usable(*context) ? CUDA_ERROR_CONTEXT_IS_DESTROYED : ret;
}

CUresult libcuda_context_on(CUdevice device, CUcontext *context)
{
	if (!libcuda_current(context) && (*context)->device == device)
		return CUDA_SUCCESS;
	return get_primary(device, context);
}

static CUresult check_flags(unsigned int flags)
{
	return libcuda_require(front_are_device_flags(flags));
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *result, CUdevice device)
{
	CUcontext context;
	CUresult ret = get_primary(device, &context) ?: libcuda_require(result);

	if (ret)
		return ret;
	pthread_mutex_lock(&lock);
	ret = activate_locked(context);
	context->retains += !ret;
	pthread_mutex_unlock(&lock);
	if (!ret)
		*result = context;
	return ret;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
	CUcontext context;
	CUresult ret = get_primary(device, &context);

	if (ret)
		return ret;
	pthread_mutex_lock(&lock);
	if (!context->retains)
		ret = CUDA_ERROR_INVALID_CONTEXT;
	else if (!--context->retains && !mg_devices_are_kept())
		end_locked(context);
	pthread_mutex_unlock(&lock);
	return ret;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device)
{
	CUcontext context;
	CUresult ret = get_primary(device, &context);

	if (ret)
		return ret;
	pthread_mutex_lock(&lock);
	end_locked(context);
	pthread_mutex_unlock(&lock);
	return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned int flags)
{
	CUcontext context;
	CUresult ret = get_primary(device, &context) ?: check_flags(flags);

	if (!ret)
		WRITE_ONCE(context->flags, flags);
	return ret;
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned int *flags, int *active)
{
	CUcontext context;
	CUresult ret = get_primary(device, &context) ?: libcuda_require(flags && active);

	if (ret)
		return ret;
	pthread_mutex_lock(&lock);
	*flags = READ_ONCE(context->flags);
	*active = context->is_active || (mg_devices_are_kept() && !devices[device].nr_active &&
					 mg_device_is_active(device));
	pthread_mutex_unlock(&lock);
	return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *result, unsigned int flags, CUdevice device)
{
	CUresult ret = FIRST_ERROR(libcuda_check_device(device), libcuda_require(result),
				   check_flags(flags));
	CUcontext context;

	if (ret)
		return ret;
	context = stack.depth < MAX_DEPTH ? calloc(1, sizeof(*context)) : NULL;
	if (!context)
		return CUDA_ERROR_OUT_OF_MEMORY;
	context->flags = flags;
	pthread_mutex_lock(&lock);
	ret = enlist(context, device) ?: activate_locked(context);
	pthread_mutex_unlock(&lock);
	if (ret) {
		libcuda_forget(context);
		free(context);
		return ret;
	}
	*result = context;
	return cuCtxPushCurrent(context);
}

CUresult cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *affinities, int count,
			unsigned int flags, CUdevice device)
{
	if (affinities && count)
		return CUDA_ERROR_UNSUPPORTED_EXEC_AFFINITY;
	return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *parameters, unsigned int flags,
			CUdevice device)
{
	if (!parameters)
		return cuCtxCreate_v2(context, flags, device);
	if (parameters->cigParams)
		return libcuda_unsupported("a context that is shared with graphics");
	return cuCtxCreate_v3(context, parameters->execAffinityParams,
			      parameters->numExecAffinityParams, flags, device);
}

CUresult cuCtxDestroy_v2(CUcontext context)
{
	CUresult ret = check_known(context);

	if (ret)
		return ret;
	pthread_mutex_lock(&lock);
	if (is_primary(context) || !context->is_active)
		ret = CUDA_ERROR_INVALID_CONTEXT;
	else
		end_locked(context);
	pthread_mutex_unlock(&lock);
	if (!ret && top() == context)
		set_depth(stack.depth - 1);
	return ret;
}

static CUresult put(CUcontext context, bool replace)
{
	CUresult ret = check_known(context);
	unsigned int place;

	if (ret)
		return ret;
	if (!is_primary(context) && !is_usable(context))
		return CUDA_ERROR_INVALID_CONTEXT;
	place = top() ? stack.depth - replace : 0;
	if (place == MAX_DEPTH)
		return CUDA_ERROR_OUT_OF_MEMORY;
	stack.contexts[place] = context;
	set_depth(place + 1);
	return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
	return put(context, false);
}

CUresult cuCtxPopCurrent_v2(CUcontext *popped)
{
	CUcontext context;
	CUresult ret = cuCtxGetCurrent(&context);

	if (ret || !context)
		return ret ?: CUDA_ERROR_INVALID_CONTEXT;
	set_depth(stack.depth - 1);
	if (popped)
		*popped = context;
	return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
	if (context)
		return put(context, true);
	cuCtxPopCurrent(NULL);
	return libcuda_ready();
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
	CUresult ret = libcuda_ready() ?: libcuda_require(context);

	if (!ret)
		*context = top();
	return ret;
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
	CUresult ret = libcuda_resolve(&context) ?: libcuda_require(device);

	if (!ret)
		*device = context->device;
	return ret;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
	return cuCtxGetDevice_v2(device, NULL);
}

CUresult cuCtxGetFlags(unsigned int *flags)
{
	CUcontext context;
	CUresult ret = libcuda_current(&context) ?: libcuda_require(flags);

	if (!ret)
		*flags = READ_ONCE(context->flags) | (is_primary(context) ? CU_CTX_MAP_HOST : 0);
	return ret;
}

CUresult cuCtxSetFlags(unsigned int flags)
{
	CUcontext context;
	CUresult ret = libcuda_current(&context) ?: check_flags(flags);

	if (!ret)
		WRITE_ONCE(context->flags, flags);
	return ret;
}

CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
	CUresult ret = libcuda_resolve(&context) ?: libcuda_require(id);

	if (!ret)
		*id = context->object->id;
	return ret;
}

CUresult cuCtxGetApiVersion(CUcontext context, unsigned int *version)
{
	CUresult ret = libcuda_resolve(&context) ?: libcuda_require(version);

	if (!ret)
		*version = API_VERSION;
	return ret;
}

CUresult cuCtxSynchronize_v2(CUcontext context)
{
	CUresult ret = libcuda_resolve(&context);
	int home;

	if (ret)
		return ret;
	home = libcuda_visit(context);
	ret = libcuda_core(mg_device_synchronize());
	mg_thread_bind(home);
	return ret;
}

CUresult cuCtxSynchronize(void)
{
	return cuCtxSynchronize_v2(NULL);
}
