// SPDX-License-Identifier: MIT
/* Copies and fills. The core moves runs of bytes; a pitched box is one run for each row. */
#include "array.h"

/* Where the rows of a box lie. */
struct layout {
	char *start;
	size_t row_pitch, slice_pitch;
};

static cudaError_t check_on_device(const void *pointer)
{
	struct mg_pointer_info info;

	return FIRST_ERROR(cudart_core(mg_pointer_get_info(pointer, &info)),
			   cudart_require(info.kind != MG_MEMORY_PAGEABLE));
}

/* Addresses say where memory is, so a direction is wrong only if it takes the host for a device. */
static cudaError_t check_direction(void *to, const void *from, size_t size,
				   enum cudaMemcpyKind kind)
{
	if (kind > cudaMemcpyDefault)
		return cudart_fail(cudaErrorInvalidMemcpyDirection);
	if (!size)
		return cudaSuccess;
	switch (kind) {
	case cudaMemcpyHostToDevice:
		return check_on_device(to);
	case cudaMemcpyDeviceToHost:
		return check_on_device(from);
	case cudaMemcpyDeviceToDevice:
		return check_on_device(to) ?: check_on_device(from);
	default:
		return cudaSuccess;
	}
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind)
{
	return check_direction(to, from, size, kind) ?: cudart_core(mg_memcpy(to, from, size));
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t size, enum cudaMemcpyKind kind,
			    cudaStream_t handle)
{
	struct mg_stream *stream;

	return FIRST_ERROR(check_direction(to, from, size, kind), cudart_stream(handle, &stream),
			   cudart_core(mg_memcpy_async(to, from, size, stream)));
}

static cudaError_t synchronize_device(int device)
{
	return cudaSetDevice(device) ?: cudaStreamSynchronize(cudaStreamLegacy);
}

/* Unlike other copies, this one comes after the earlier work of both devices. */
cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device, size_t size)
{
	int current;
	cudaError_t ret = cudart_current_device(&current);

	if (ret)
		return ret;
	ret = synchronize_device(to_device) ?: synchronize_device(from_device);
	mg_device_set(current);
	return ret ?: cudaMemcpy(to, from, size, cudaMemcpyDeviceToDevice);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
				size_t size, cudaStream_t stream)
{
	return FIRST_ERROR(cudart_check_device(to_device), cudart_check_device(from_device),
			   cudaMemcpyAsync(to, from, size, cudaMemcpyDeviceToDevice, stream));
}

cudaError_t cudaMemset(void *to, int byte, size_t size)
{
	return cudart_core(mg_memset(to, byte, size));
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t handle)
{
	struct mg_stream *stream;

	return FIRST_ERROR(cudart_stream(handle, &stream),
			   cudart_core(mg_memset_async(to, byte, size, stream)));
}

static bool is_empty(struct cudaExtent extent)
{
	return !extent.width || !extent.height || !extent.depth;
}

static char *row_start(const struct layout *layout, size_t y, size_t z)
{
	return layout->start + y * layout->row_pitch + z * layout->slice_pitch;
}

/* Checks the whole box first, so that a bad one moves nothing. @extent is not empty. */
static cudaError_t lay_out(struct layout *layout, struct cudaPitchedPtr box, struct cudaPos corner,
			   struct cudaExtent extent)
{
	struct mg_pointer_info info;
	size_t last_row, size;
	cudaError_t ret;

	if (extent.width > box.pitch || corner.x > box.pitch - extent.width)
		return cudart_fail(cudaErrorInvalidPitchValue);
	if (!box.ptr || (extent.depth > 1 && extent.height > box.ysize) ||
	    __builtin_mul_overflow(extent.depth - 1, box.ysize, &last_row) ||
	    __builtin_add_overflow(last_row, extent.height - 1, &last_row) ||
	    __builtin_mul_overflow(last_row, box.pitch, &size) ||
	    __builtin_add_overflow(size, extent.width, &size))
		return cudart_fail(cudaErrorInvalidValue);
	*layout = (struct layout){ (char *)box.ptr + corner.x, box.pitch, box.pitch * box.ysize };
	layout->start = row_start(layout, corner.y, corner.z);
	ret = cudart_core(mg_pointer_get_info(layout->start, &info));
	if (ret || info.kind == MG_MEMORY_PAGEABLE)
		return ret;
	return cudart_require(size <= info.size - (layout->start - (char *)info.base));
}

/* Rows without padding between them are one run. */
static struct cudaExtent join_rows(struct cudaExtent extent)
{
	return (struct cudaExtent){ extent.width * extent.height, 1, extent.depth };
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
	struct cudaMemcpy3DParms plain;
	struct layout to, from;
	struct cudaExtent extent;
	cudaError_t ret;

	if (!copy)
		return cudart_fail(cudaErrorInvalidValue);
	if (copy->srcArray || copy->dstArray)
		return cudart_resolve_arrays(copy, &plain) ?: cudaMemcpy3DAsync(&plain, stream);
	extent = copy->extent;
	if (is_empty(extent))
		return cudaSuccess;
	ret = FIRST_ERROR(lay_out(&to, copy->dstPtr, copy->dstPos, extent),
			  lay_out(&from, copy->srcPtr, copy->srcPos, extent));
	if (ret)
		return ret;
	if (to.row_pitch == extent.width && from.row_pitch == extent.width)
		extent = join_rows(extent);
	for (size_t z = 0; z < extent.depth && !ret; z++)
		for (size_t y = 0; y < extent.height && !ret; y++)
			ret = cudaMemcpyAsync(row_start(&to, y, z), row_start(&from, y, z),
					      extent.width, copy->kind, stream);
	return ret;
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr box, int byte, struct cudaExtent extent,
			      cudaStream_t stream)
{
	struct layout to;
	cudaError_t ret;

	if (is_empty(extent))
		return cudaSuccess;
	ret = lay_out(&to, box, (struct cudaPos){}, extent);
	if (box.pitch == extent.width)
		extent = join_rows(extent);
	for (size_t z = 0; z < extent.depth && !ret; z++)
		for (size_t y = 0; y < extent.height && !ret; y++)
			ret = cudaMemsetAsync(row_start(&to, y, z), byte, extent.width, stream);
	return ret;
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
			      size_t width, size_t height, enum cudaMemcpyKind kind,
			      cudaStream_t stream)
{
	struct cudaMemcpy3DParms copy = {
		.srcPtr = { (void *)from, from_pitch, width, height },
		.dstPtr = { to, to_pitch, width, height },
		.extent = { width, height, 1 },
		.kind = kind,
	};

	return cudaMemcpy3DAsync(&copy, stream);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
			      cudaStream_t stream)
{
	return cudaMemset3DAsync((struct cudaPitchedPtr){ to, pitch, width, height }, byte,
				 (struct cudaExtent){ width, height, 1 }, stream);
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
	return cudaMemcpy3DAsync(copy, NULL) ?: cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
			 size_t width, size_t height, enum cudaMemcpyKind kind)
{
	return FIRST_ERROR(
		cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, NULL),
		cudaStreamSynchronize(NULL));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int byte, struct cudaExtent extent)
{
	return cudaMemset3DAsync(to, byte, extent, NULL) ?: cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height)
{
	return FIRST_ERROR(cudaMemset2DAsync(to, pitch, byte, width, height, NULL),
			   cudaStreamSynchronize(NULL));
}
