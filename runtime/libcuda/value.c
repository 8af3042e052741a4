// SPDX-License-Identifier: MIT
/* Stream memory operations. A stream's writes are always ordered, so no flush or barrier is needed. */
#include "libcuda.h"

#define MAX_BATCH 256

#define VALUES(bits)                                                                           \
	FORWARD_QUEUED(cuStreamWaitValue##bits##_v2,                                           \
		       (CUstream handle, CUdeviceptr address, cuuint##bits##_t value,          \
			unsigned int flags),                                                   \
		       mg_stream_wait_value(stream, address_of(address), sizeof(value), value, \
					    flags & ~CU_STREAM_WAIT_VALUE_FLUSH))              \
	FORWARD_QUEUED(                                                                        \
		cuStreamWriteValue##bits##_v2,                                                 \
		(CUstream handle, CUdeviceptr address, cuuint##bits##_t value,                 \
		 unsigned int flags),                                                          \
		flags > CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER ?                              \
			MG_ERROR_INVALID_VALUE :                                               \
			mg_stream_write_value(stream, address_of(address), sizeof(value), value))

VALUES(32)
VALUES(64)

static CUresult queue(CUstream stream, const CUstreamBatchMemOpParams *step)
{
	const struct CUstreamMemOpValueParams_st *on = &step->waitValue;

	switch (step->operation) {
	case CU_STREAM_MEM_OP_WAIT_VALUE_32:
		return cuStreamWaitValue32(stream, on->address, on->value, on->flags);
	case CU_STREAM_MEM_OP_WAIT_VALUE_64:
		return cuStreamWaitValue64(stream, on->address, on->value64, on->flags);
	case CU_STREAM_MEM_OP_WRITE_VALUE_32:
		return cuStreamWriteValue32(stream, on->address, on->value, on->flags);
	case CU_STREAM_MEM_OP_WRITE_VALUE_64:
		return cuStreamWriteValue64(stream, on->address, on->value64, on->flags);
	case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES:
	case CU_STREAM_MEM_OP_BARRIER:
		return CUDA_SUCCESS;
	}
	return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuStreamBatchMemOp_v2(CUstream stream, unsigned int count, CUstreamBatchMemOpParams *steps,
			       unsigned int flags)
{
	CUresult ret = libcuda_ready() ?: libcuda_require(steps && count <= MAX_BATCH && !flags);

	for (unsigned int i = 0; !ret && i < count; i++)
		ret = queue(stream, &steps[i]);
	return ret;
}
