/* SPDX-License-Identifier: MIT */
/*
 * libcuda is a thin front on the native API. Streams, events, modules, functions and pointers are
 * the core's own, so they pass freely between this API and the runtime API. The core has one
 * context for each device; a CUcontext is a list of what was made while it was current.
 */
#ifndef MG_LIBCUDA_H
#define MG_LIBCUDA_H

#include "cuda.h"
#include "runtime/core/front.h"
#include "runtime/front/front.h"
#include "uapi/ioctl.h"
#include "util/list.h"

/* Defines a call that only passes its arguments on to the core. */
#define FORWARD(name, parameters, call)                       \
	CUresult name parameters                              \
	{                                                     \
		return libcuda_ready() ?: libcuda_core(call); \
	}

/* The same for one with a parameter named @handle, which @call sees as the core's @stream. */
#define FORWARD_QUEUED(name, parameters, call)                                \
	CUresult name parameters                                              \
	{                                                                     \
		struct mg_stream *stream;                                     \
                                                                              \
		return libcuda_stream(handle, &stream) ?: libcuda_core(call); \
	}

/* Defines an older version of a call, whose name cuda.h gives to the newest. */
#define OLD(name, parameters)                                                                 \
	__attribute__((visibility("default"))) CUresult old_##name parameters __asm__(#name); \
	CUresult old_##name parameters

static inline void *address_of(CUdeviceptr pointer)
{
	return (void *)(uintptr_t)pointer;
}

static inline CUresult libcuda_require(bool valid)
{
	return likely(valid) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* error.c */

CUresult libcuda_translate(enum mg_error error);
/* Fails with CUDA_ERROR_NOT_SUPPORTED, and names @what the first time. */
CUresult libcuda_unsupported(const char *what);

/* Passes on the result of a call of the core. */
static inline CUresult libcuda_core(enum mg_error error)
{
	return likely(!error) ? CUDA_SUCCESS : libcuda_translate(error);
}

/* device.c: every call begins with one of these, or with libcuda_current() or libcuda_stream(). */

CUresult libcuda_ready(void);
CUresult libcuda_check_device(CUdevice device);

/* object.c */

enum object_kind {
	OBJECT_CONTEXT,
	OBJECT_MEMORY,
	OBJECT_STREAM,
	OBJECT_EVENT,
	OBJECT_MODULE,
	OBJECT_FUNCTION,
	OBJECT_LIBRARY,
	OBJECT_KERNEL,
	OBJECT_LINK,
	OBJECT_OTHER,
};

/* What this API knows of a handle or an allocation that it has given out. */
struct object {
	void *handle; /* first, as the key */
	enum object_kind kind;
	CUcontext context; /* NULL if it belongs to none */
	unsigned int resets; /* of the context's device when it was made; one more ends it */
	unsigned long long id;
	void (*release)(void *handle); /* when its parent ends; may be NULL */
	struct list_head node, children;
	union {
		bool sync_memops; /* of memory */
		struct {
			unsigned int arch; /* of a module's PTX */
			CUlibrary library; /* that loaded it, if one did */
		};
	};
};

/* @parent may be NULL. On failure @handle has been released. */
CUresult libcuda_adopt(struct object *parent, enum object_kind kind, void *handle,
		       void (*release)(void *handle));
struct object *libcuda_find(const void *handle, enum object_kind kind);
/* Drops a handle that the caller is about to end itself, and releases its children. */
void libcuda_forget(const void *handle);
void libcuda_release_children(struct object *parent);

/* context.c */

struct CUctx_st {
	struct object *object; /* the parent of all that it owns */
	CUdevice device;
	bool is_active;
	unsigned int flags;
	unsigned int retains; /* of a primary one */
};

CUresult libcuda_current(CUcontext *context);
/* Fails unless some context is current. */
CUresult libcuda_enter(void);
/* Checks *@context, or replaces NULL with the current one. */
CUresult libcuda_resolve(CUcontext *context);
/* The current context if it is on @device, or else the primary one, retained or not. */
CUresult libcuda_context_on(CUdevice device, CUcontext *context);
/* Makes the core's calls go to the device of @context. Pass the result to mg_thread_bind() after. */
int libcuda_visit(CUcontext context);

/* entry.c */

/* Set while the thread is in a call whose name ends in _ptsz or _ptds. */
extern __thread bool libcuda_per_thread;

/* stream.c */

CUresult libcuda_stream(CUstream handle, struct mg_stream **stream);
/* Completes a blocking call that has queued its work on stream 0 with the result @queued. */
CUresult libcuda_finish(CUresult queued);

/* memory.c */

/* Fails unless the device can reach @pointer. */
CUresult libcuda_locate(CUdeviceptr pointer, struct mg_pointer_info *info);
/* Gives a device, or MG_ON_HOST. */
CUresult libcuda_location(CUmemLocation location, int *device);

/* copy.c */

CUresult libcuda_box_copy(const CUDA_MEMCPY3D *copy, struct mg_box_copy *box);

/* library.c */

/* Loads the kernel's library in @context if it is not there yet. */
CUresult libcuda_kernel_in(CUkernel kernel, CUcontext context, CUfunction *function);

/* launch.c */

/* The arguments of a launch, one by one, in whichever way they were passed. */
struct arguments {
	void **each;
	void *storage; /* the caller frees it */
};

/* @function may be a CUkernel. */
CUresult libcuda_kernel(CUfunction function, CUcontext context, struct mg_kernel **kernel);
CUresult libcuda_arguments(struct mg_kernel *kernel, void **args, void **extra,
			   struct arguments *arguments);

#endif
