/* SPDX-License-Identifier: MIT */
/* The driver API, with the names, values and layouts of CUDA 13. Link with -lcuda. */
#ifndef __MG_CUDA_H
#define __MG_CUDA_H

#include <stdint.h>
#include <stdlib.h>

#include "detail/uuid.h"

#define CUDA_VERSION 13000
#define CUDAAPI
#define CUDA_CB

/* These declare the calls for which stream 0 may be the thread's own. */
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#define __MG_BLOCKS(name, parameters) CUresult name parameters __asm__(#name "_ptds")
#define __MG_QUEUES(name, parameters) CUresult name parameters __asm__(#name "_ptsz")
#else
#define __MG_BLOCKS(name, parameters) CUresult name parameters
#define __MG_QUEUES(name, parameters) CUresult name parameters
#endif

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef struct CUarray_st *CUarray;

typedef enum cudaError_enum {
#define __MG_RESULT(name, number) name = number,
#include "detail/driver_errors.def"
#undef __MG_RESULT
} CUresult;

typedef enum CUdriverProcAddress_flags_enum {
	CU_GET_PROC_ADDRESS_DEFAULT,
	CU_GET_PROC_ADDRESS_LEGACY_STREAM,
	CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
} CUdriverProcAddress_flags;

typedef enum CUdriverProcAddressQueryResult_enum {
	CU_GET_PROC_ADDRESS_SUCCESS,
	CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND,
	CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT
} CUdriverProcAddressQueryResult;

#define cuGetProcAddress cuGetProcAddress_v2

CUresult cuInit(unsigned int flags);
CUresult cuDriverGetVersion(int *version);
CUresult cuGetErrorName(CUresult error, const char **name);
CUresult cuGetErrorString(CUresult error, const char **text);
CUresult cuGetProcAddress_v2(const char *name, void **function, int version, cuuint64_t flags,
			     CUdriverProcAddressQueryResult *status);
/* Always refuses: the tables are private to NVIDIA. */
CUresult cuGetExportTable(const void **table, const CUuuid *id);

/* Each part needs those before it. */
/* clang-format off */
#include "detail/driver_context.h"
#include "detail/driver_stream.h"
#include "detail/driver_memory.h"
#include "detail/driver_pool.h"
#include "detail/driver_texture.h"
#include "detail/driver_module.h"
#include "detail/driver_graph.h"
/* clang-format on */

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
