// SPDX-License-Identifier: MIT
/* Copies and fills. Addresses say where memory is, so a direction has only to be checked. */
#include "libcuda.h"

enum sides {
	ANY = 0x0,
	TO_DEVICE = 0x1,
	FROM_DEVICE = 0x2,
};

static CUresult check_sides(CUdeviceptr to, CUdeviceptr from, size_t size, unsigned int sides)
{
	struct mg_pointer_info info;

	return FIRST_ERROR(size && sides & TO_DEVICE ? libcuda_locate(to, &info) : CUDA_SUCCESS,
			   size && sides & FROM_DEVICE ? libcuda_locate(from, &info) :
							 CUDA_SUCCESS);
}

static CUresult queue_copy(CUdeviceptr to, CUdeviceptr from, size_t size, unsigned int sides,
			   CUstream handle)
{
	struct mg_stream *stream;

	return FIRST_ERROR(
		libcuda_stream(handle, &stream), check_sides(to, from, size, sides),
		libcuda_core(mg_memcpy_async(address_of(to), address_of(from), size, stream)));
}

static CUresult copy_now(CUdeviceptr to, CUdeviceptr from, size_t size, unsigned int sides)
{
	if (libcuda_per_thread)
		return libcuda_finish(queue_copy(to, from, size, sides, NULL));
	return FIRST_ERROR(libcuda_enter(), check_sides(to, from, size, sides),
			   libcuda_core(mg_memcpy(address_of(to), address_of(from), size)));
}

#define COPY(blocking, queued, to_type, from_type, sides)                               \
	CUresult blocking(to_type to, from_type from, size_t size)                      \
	{                                                                               \
		return copy_now((uintptr_t)to, (uintptr_t)from, size, sides);           \
	}                                                                               \
	CUresult queued(to_type to, from_type from, size_t size, CUstream stream)       \
	{                                                                               \
		return queue_copy((uintptr_t)to, (uintptr_t)from, size, sides, stream); \
	}

COPY(cuMemcpy, cuMemcpyAsync, CUdeviceptr, CUdeviceptr, ANY)
COPY(cuMemcpyHtoD_v2, cuMemcpyHtoDAsync_v2, CUdeviceptr, const void *, TO_DEVICE)
COPY(cuMemcpyDtoH_v2, cuMemcpyDtoHAsync_v2, void *, CUdeviceptr, FROM_DEVICE)
COPY(cuMemcpyDtoD_v2, cuMemcpyDtoDAsync_v2, CUdeviceptr, CUdeviceptr, TO_DEVICE | FROM_DEVICE)

CUresult cuMemcpyPeer(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
		      CUcontext from_context, size_t size)
{
	return FIRST_ERROR(libcuda_resolve(&to_context), libcuda_resolve(&from_context),
			   cuMemcpyDtoD(to, from, size));
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext to_context, CUdeviceptr from,
			   CUcontext from_context, size_t size, CUstream stream)
{
	return FIRST_ERROR(libcuda_resolve(&to_context), libcuda_resolve(&from_context),
			   cuMemcpyDtoDAsync(to, from, size, stream));
}

/* One side of a CUDA_MEMCPY3D. */
struct side {
	CUmemorytype type;
	const void *host;
	CUdeviceptr device;
	CUarray array;
	size_t x, y, z, pitch, height;
};

#define SIDE(copy, end)                                                                   \
	(&(struct side){ (copy)->end##MemoryType, (copy)->end##Host, (copy)->end##Device, \
			 (copy)->end##Array, (copy)->end##XInBytes, (copy)->end##Y,       \
			 (copy)->end##Z, (copy)->end##Pitch, (copy)->end##Height })

/* A pitch or a height of 0 means that there is no padding. */
static CUresult lay_out(const struct side *side, const CUDA_MEMCPY3D *copy, struct mg_box *box)
{
	CUdeviceptr start = side->type == CU_MEMORYTYPE_HOST ? (uintptr_t)side->host : side->device;
	size_t pitch = side->pitch ?: copy->WidthInBytes, height = side->height ?: copy->Height;
	struct mg_pointer_info info;

	if (side->type == CU_MEMORYTYPE_ARRAY)
		return libcuda_core(mg_array_locate(
			(struct mg_array *)side->array,
			(struct mg_array_box){ side->x, side->y, side->z, copy->WidthInBytes,
					       copy->Height, copy->Depth },
			box));
	if (!side->type || side->type > CU_MEMORYTYPE_UNIFIED || !start ||
	    (copy->Depth > 1 && height < copy->Height))
		return CUDA_ERROR_INVALID_VALUE;
	if (copy->Height == 1 && copy->Depth == 1 && !side->y && !side->z)
		pitch = max(pitch, copy->WidthInBytes);
	if (pitch < copy->WidthInBytes)
		return CUDA_ERROR_INVALID_VALUE;
	start += side->x + (side->y + side->z * height) * pitch;
	*box = (struct mg_box){ address_of(start), pitch, pitch * height };
	return side->type == CU_MEMORYTYPE_DEVICE ? libcuda_locate(start, &info) : CUDA_SUCCESS;
}

CUresult libcuda_box_copy(const CUDA_MEMCPY3D *copy, struct mg_box_copy *box)
{
	if (!copy)
		return CUDA_ERROR_INVALID_VALUE;
	*box = (struct mg_box_copy){ .width = copy->WidthInBytes,
				     .height = copy->Height,
				     .depth = copy->Depth };
	return lay_out(SIDE(copy, dst), copy, &box->to) ?:
							  lay_out(SIDE(copy, src), copy, &box->from);
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *copy, CUstream handle)
{
	struct mg_stream *stream;
	struct mg_box_copy box;
	CUresult ret = libcuda_stream(handle, &stream) ?: libcuda_require(copy);

	if (ret || !copy->WidthInBytes || !copy->Height || !copy->Depth)
		return ret;
	return libcuda_box_copy(copy, &box) ?: libcuda_core(mg_copy_box_async(&box, stream));
}

#define PLANE(copy, end)                                                            \
	.end##XInBytes = (copy)->end##XInBytes, .end##Y = (copy)->end##Y,           \
	.end##MemoryType = (copy)->end##MemoryType, .end##Host = (copy)->end##Host, \
	.end##Device = (copy)->end##Device, .end##Array = (copy)->end##Array,       \
	.end##Pitch = (copy)->end##Pitch

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream)
{
	if (!copy)
		return CUDA_ERROR_INVALID_VALUE;
	return cuMemcpy3DAsync(&(CUDA_MEMCPY3D){ PLANE(copy, src), PLANE(copy, dst),
						 .WidthInBytes = copy->WidthInBytes,
						 .Height = copy->Height, .Depth = 1 },
			       stream);
}

/* Its contexts lie where the plain structure has spare fields. */
CUresult cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER *copy, CUstream stream)
{
	return cuMemcpy3DAsync((const CUDA_MEMCPY3D *)copy, stream);
}

CUresult cuMemcpy2D_v2(const CUDA_MEMCPY2D *copy)
{
	return libcuda_finish(cuMemcpy2DAsync(copy, NULL));
}

CUresult cuMemcpy2DUnaligned_v2(const CUDA_MEMCPY2D *copy)
{
	return cuMemcpy2D(copy);
}

CUresult cuMemcpy3D_v2(const CUDA_MEMCPY3D *copy)
{
	return libcuda_finish(cuMemcpy3DAsync(copy, NULL));
}

CUresult cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER *copy)
{
	return libcuda_finish(cuMemcpy3DPeerAsync(copy, NULL));
}

static CUresult fill(struct mg_box_fill box, CUstream handle)
{
	struct mg_stream *stream;
	CUresult ret = libcuda_stream(handle, &stream);

	if (ret || !box.width || !box.height)
		return ret;
	if (box.height == 1 && __builtin_mul_overflow(box.width, box.element_size, &box.pitch))
		return CUDA_ERROR_INVALID_VALUE;
	return FIRST_ERROR(libcuda_require(!(((uintptr_t)box.to | box.pitch) % box.element_size) &&
					   box.width <= box.pitch / box.element_size),
			   libcuda_core(mg_fill_box_async(&box, stream)));
}

#define FILLS(bits, type)                                                                          \
	CUresult cuMemsetD2D##bits##Async(CUdeviceptr to, size_t pitch, type value, size_t width,  \
					  size_t height, CUstream stream)                          \
	{                                                                                          \
		return fill((struct mg_box_fill){ address_of(to), pitch, value, sizeof(type),      \
						  width, height },                                 \
			    stream);                                                               \
	}                                                                                          \
	CUresult cuMemsetD2D##bits##_v2(CUdeviceptr to, size_t pitch, type value, size_t width,    \
					size_t height)                                             \
	{                                                                                          \
		return libcuda_finish(                                                             \
			cuMemsetD2D##bits##Async(to, pitch, value, width, height, NULL));          \
	}                                                                                          \
	CUresult cuMemsetD##bits##Async(CUdeviceptr to, type value, size_t count, CUstream stream) \
	{                                                                                          \
		return cuMemsetD2D##bits##Async(to, 0, value, count, 1, stream);                   \
	}                                                                                          \
	CUresult cuMemsetD##bits##_v2(CUdeviceptr to, type value, size_t count)                    \
	{                                                                                          \
		return cuMemsetD2D##bits##_v2(to, 0, value, count, 1);                             \
	}

FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned int)
