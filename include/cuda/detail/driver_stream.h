/* SPDX-License-Identifier: MIT */
/* Part of cuda.h: streams and events. */

#define CU_STREAM_LEGACY ((CUstream)1)
#define CU_STREAM_PER_THREAD ((CUstream)2)

typedef enum CUstream_flags_enum {
	CU_STREAM_DEFAULT,
	CU_STREAM_NON_BLOCKING
} CUstream_flags;

typedef enum CUevent_flags_enum {
	CU_EVENT_DEFAULT = 0x0,
	CU_EVENT_BLOCKING_SYNC = 0x1,
	CU_EVENT_DISABLE_TIMING = 0x2,
	CU_EVENT_INTERPROCESS = 0x4
} CUevent_flags;

typedef enum CUevent_record_flags_enum {
	CU_EVENT_RECORD_DEFAULT,
	CU_EVENT_RECORD_EXTERNAL
} CUevent_record_flags;

typedef enum CUevent_wait_flags_enum {
	CU_EVENT_WAIT_DEFAULT,
	CU_EVENT_WAIT_EXTERNAL
} CUevent_wait_flags;

typedef enum CUstreamWaitValue_flags_enum {
	CU_STREAM_WAIT_VALUE_GEQ,
	CU_STREAM_WAIT_VALUE_EQ,
	CU_STREAM_WAIT_VALUE_AND,
	CU_STREAM_WAIT_VALUE_NOR,
	CU_STREAM_WAIT_VALUE_FLUSH = 1 << 30
} CUstreamWaitValue_flags;

typedef enum CUstreamWriteValue_flags_enum {
	CU_STREAM_WRITE_VALUE_DEFAULT,
	CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER
} CUstreamWriteValue_flags;

typedef enum CUstreamBatchMemOpType_enum {
	CU_STREAM_MEM_OP_WAIT_VALUE_32 = 1,
	CU_STREAM_MEM_OP_WRITE_VALUE_32,
	CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES,
	CU_STREAM_MEM_OP_WAIT_VALUE_64,
	CU_STREAM_MEM_OP_WRITE_VALUE_64,
	CU_STREAM_MEM_OP_BARRIER
} CUstreamBatchMemOpType;

struct CUstreamMemOpValueParams_st {
	CUstreamBatchMemOpType operation;
	CUdeviceptr address;
	union {
		cuuint32_t value;
		cuuint64_t value64;
	};
	unsigned int flags;
	CUdeviceptr alias;
};

typedef union CUstreamBatchMemOpParams_union {
	CUstreamBatchMemOpType operation;
	struct CUstreamMemOpValueParams_st waitValue, writeValue;
	struct {
		CUstreamBatchMemOpType operation;
		unsigned int flags;
	} flushRemoteWrites, memoryBarrier;
	cuuint64_t pad[6];
} CUstreamBatchMemOpParams;

typedef enum CUaccessProperty_enum {
	CU_ACCESS_PROPERTY_NORMAL,
	CU_ACCESS_PROPERTY_STREAMING,
	CU_ACCESS_PROPERTY_PERSISTING
} CUaccessProperty;

typedef struct CUaccessPolicyWindow_st {
	void *base_ptr;
	size_t num_bytes;
	float hitRatio;
	CUaccessProperty hitProp, missProp;
} CUaccessPolicyWindow;

typedef enum CUsynchronizationPolicy_enum {
	CU_SYNC_POLICY_AUTO = 1,
	CU_SYNC_POLICY_SPIN,
	CU_SYNC_POLICY_YIELD,
	CU_SYNC_POLICY_BLOCKING_SYNC
} CUsynchronizationPolicy;

/* Streams and kernel nodes have some of a launch's attributes. */
typedef enum CUlaunchAttributeID_enum {
	CU_LAUNCH_ATTRIBUTE_IGNORE,
	CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW,
	CU_LAUNCH_ATTRIBUTE_COOPERATIVE,
	CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY,
	CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
	CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
	CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
	CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT,
	CU_LAUNCH_ATTRIBUTE_PRIORITY,
	CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN_MAP,
	CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN,
	CU_LAUNCH_ATTRIBUTE_PREFERRED_CLUSTER_DIMENSION,
	CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT,
	CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE,
	CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT
} CUlaunchAttributeID, CUstreamAttrID, CUkernelNodeAttrID;

typedef union CUlaunchAttributeValue_union {
	char pad[64];
	CUaccessPolicyWindow accessPolicyWindow;
	CUsynchronizationPolicy syncPolicy;
	int cooperative, priority, programmaticStreamSerializationAllowed;
	unsigned int sharedMemCarveout;
	struct {
		unsigned int x, y, z;
	} clusterDim, preferredClusterDim;
	struct {
		CUevent event;
		int flags;
	} launchCompletionEvent;
} CUlaunchAttributeValue, CUstreamAttrValue, CUkernelNodeAttrValue;

#define CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY
#define CU_STREAM_ATTRIBUTE_PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY
#define CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE CU_LAUNCH_ATTRIBUTE_COOPERATIVE
#define CU_KERNEL_NODE_ATTRIBUTE_PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY

typedef struct CUgreenCtx_st *CUgreenCtx;
typedef void (*CUhostFn)(void *data);
typedef void (*CUstreamCallback)(CUstream stream, CUresult status, void *data);

#define cuStreamDestroy cuStreamDestroy_v2
#define cuStreamWaitValue32 cuStreamWaitValue32_v2
#define cuStreamWaitValue64 cuStreamWaitValue64_v2
#define cuStreamWriteValue32 cuStreamWriteValue32_v2
#define cuStreamWriteValue64 cuStreamWriteValue64_v2
#define cuStreamBatchMemOp cuStreamBatchMemOp_v2
#define cuEventDestroy cuEventDestroy_v2
#define cuEventElapsedTime cuEventElapsedTime_v2

CUresult cuStreamCreate(CUstream *stream, unsigned int flags);
CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned int flags, int priority);
CUresult cuStreamDestroy_v2(CUstream stream);
__MG_QUEUES(cuStreamGetFlags, (CUstream stream, unsigned int *flags));
__MG_QUEUES(cuStreamGetPriority, (CUstream stream, int *priority));
__MG_QUEUES(cuStreamGetId, (CUstream stream, unsigned long long *id));
__MG_QUEUES(cuStreamGetDevice, (CUstream stream, CUdevice *device));
__MG_QUEUES(cuStreamGetCtx, (CUstream stream, CUcontext *context));
__MG_QUEUES(cuStreamGetCtx_v2, (CUstream stream, CUcontext *context, CUgreenCtx *green));
__MG_QUEUES(cuStreamGetAttribute, (CUstream stream, CUstreamAttrID id, CUstreamAttrValue *value));
__MG_QUEUES(cuStreamSetAttribute,
	    (CUstream stream, CUstreamAttrID id, const CUstreamAttrValue *value));
__MG_QUEUES(cuStreamCopyAttributes, (CUstream to, CUstream from));
__MG_QUEUES(cuStreamQuery, (CUstream stream));
__MG_QUEUES(cuStreamSynchronize, (CUstream stream));
__MG_QUEUES(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned int flags));
__MG_QUEUES(cuStreamAddCallback,
	    (CUstream stream, CUstreamCallback callback, void *data, unsigned int flags));
__MG_QUEUES(cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data));
__MG_QUEUES(cuStreamWaitValue32_v2,
	    (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned int flags));
__MG_QUEUES(cuStreamWaitValue64_v2,
	    (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned int flags));
__MG_QUEUES(cuStreamWriteValue32_v2,
	    (CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned int flags));
__MG_QUEUES(cuStreamWriteValue64_v2,
	    (CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned int flags));
__MG_QUEUES(cuStreamBatchMemOp_v2, (CUstream stream, unsigned int count,
				    CUstreamBatchMemOpParams *steps, unsigned int flags));

CUresult cuEventCreate(CUevent *event, unsigned int flags);
CUresult cuEventDestroy_v2(CUevent event);
__MG_QUEUES(cuEventRecord, (CUevent event, CUstream stream));
__MG_QUEUES(cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned int flags));
CUresult cuEventQuery(CUevent event);
CUresult cuEventSynchronize(CUevent event);
CUresult cuEventElapsedTime_v2(float *ms, CUevent start, CUevent end);
