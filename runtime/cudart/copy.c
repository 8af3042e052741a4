// SPDX-License-Identifier: MIT
/* Copies and fills. */
#include "array.h"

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
			    cudaStream_t stream)
{
	return FIRST_ERROR(check_direction(to, from, size, kind),
			   cudart_core(mg_memcpy_async(to, from, size, CORE(stream))));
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

cudaError_t cudaMemsetAsync(void *to, int byte, size_t size, cudaStream_t stream)
{
	return cudart_core(mg_memset_async(to, byte, size, CORE(stream)));
}

static bool is_empty(struct cudaExtent extent)
{
	return !extent.width || !extent.height || !extent.depth;
}

/* The core checks that the box lies in its allocation. */
static cudaError_t lay_out(struct mg_box *layout, struct cudaPitchedPtr box, struct cudaPos corner,
			   struct cudaExtent extent)
{
	if (extent.width > box.pitch || corner.x > box.pitch - extent.width)
		return cudart_fail(cudaErrorInvalidPitchValue);
	if (!box.ptr || (extent.depth > 1 && extent.height > box.ysize) ||
	    __builtin_mul_overflow(box.pitch, box.ysize, &layout->slice_pitch))
		return cudart_fail(cudaErrorInvalidValue);
	layout->row_pitch = box.pitch;
	layout->start =
		(char *)box.ptr + corner.x + corner.y * box.pitch + corner.z * layout->slice_pitch;
	return cudaSuccess;
}

cudaError_t cudart_box_copy(struct mg_box_copy *box, const struct cudaMemcpy3DParms *copy)
{
	struct cudaMemcpy3DParms plain;
	cudaError_t ret;

	if (!copy)
		return cudart_fail(cudaErrorInvalidValue);
	ret = cudart_resolve_arrays(copy, &plain);
	if (ret)
		return ret;
	*box = (struct mg_box_copy){ .width = plain.extent.width,
				     .height = plain.extent.height,
				     .depth = plain.extent.depth };
	if (is_empty(plain.extent))
		return cudaSuccess;
	return FIRST_ERROR(lay_out(&box->to, plain.dstPtr, plain.dstPos, plain.extent),
			   lay_out(&box->from, plain.srcPtr, plain.srcPos, plain.extent),
			   check_direction(box->to.start, box->from.start, box->width, plain.kind));
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy, cudaStream_t stream)
{
	struct mg_box_copy box;

	return cudart_box_copy(&box, copy) ?: cudart_core(mg_copy_box_async(&box, CORE(stream)));
}

cudaError_t cudaMemcpy3DPeerAsync(const struct cudaMemcpy3DPeerParms *copy, cudaStream_t stream)
{
	if (!copy)
		return cudart_fail(cudaErrorInvalidValue);
	return FIRST_ERROR(
		cudart_check_device(copy->dstDevice), cudart_check_device(copy->srcDevice),
		cudaMemcpy3DAsync(
			&(struct cudaMemcpy3DParms){ copy->srcArray, copy->srcPos, copy->srcPtr,
						     copy->dstArray, copy->dstPos, copy->dstPtr,
						     copy->extent, cudaMemcpyDeviceToDevice },
			stream));
}

cudaError_t cudaMemcpy3DPeer(const struct cudaMemcpy3DPeerParms *copy)
{
	return cudaMemcpy3DPeerAsync(copy, NULL) ?: cudaStreamSynchronize(NULL);
}

/* A batch runs in order. Unless its source must be read in the stream's, that is done at once. */
static cudaError_t queue_in_batch(const struct cudaMemcpy3DParms *copy,
				  enum cudaMemcpySrcAccessOrder order, cudaStream_t stream)
{
	struct mg_box_copy box;

	if (order == cudaMemcpySrcAccessOrderStream)
		return cudart_box_copy(&box, copy) ?:
			       cudart_core(mg_copy_box_in_order(&box, CORE(stream)));
	return FIRST_ERROR(cudart_require(order && order <= cudaMemcpySrcAccessOrderAny),
			   cudaMemcpy3DAsync(copy, stream));
}

cudaError_t cudaMemcpyBatchAsync(void *const *to, const void *const *from, const size_t *sizes,
				 size_t count, struct cudaMemcpyAttributes *attributes,
				 size_t *firsts, size_t nr_attributes, cudaStream_t stream)
{
	cudaError_t ret = cudaSuccess;

	if (!to || !from || !sizes || !count || !attributes || !firsts || !nr_attributes ||
	    nr_attributes > count || firsts[0] || !stream || stream == cudaStreamLegacy)
		return cudart_fail(cudaErrorInvalidValue);
	for (size_t i = 0, which = 0; !ret && i < count; i++) {
		const struct cudaMemcpy3DParms copy = {
			.srcPtr = { (void *)from[i], sizes[i], sizes[i], 1 },
			.dstPtr = { to[i], sizes[i], sizes[i], 1 },
			.extent = { sizes[i], 1, 1 },
			.kind = cudaMemcpyDefault,
		};

		which += which + 1 < nr_attributes && firsts[which + 1] == i;
		ret = queue_in_batch(&copy, attributes[which].srcAccessOrder, stream);
	}
	return ret;
}

static struct cudaPitchedPtr pitched_operand(const struct cudaMemcpy3DOperand *operand,
					     struct cudaExtent extent)
{
	return (struct cudaPitchedPtr){ operand->op.ptr.ptr,
					operand->op.ptr.rowLength ?: extent.width, extent.width,
					operand->op.ptr.layerHeight ?: extent.height };
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, struct cudaMemcpy3DBatchOp *copies,
				   unsigned long long flags, cudaStream_t stream)
{
	cudaError_t ret = cudaSuccess;

	if (!count || !copies || flags || !stream || stream == cudaStreamLegacy)
		return cudart_fail(cudaErrorInvalidValue);
	for (const struct cudaMemcpy3DBatchOp *each = copies; !ret && each < copies + count;
	     each++) {
		const struct cudaMemcpy3DParms copy = {
			.srcPtr = pitched_operand(&each->src, each->extent),
			.dstPtr = pitched_operand(&each->dst, each->extent),
			.extent = each->extent,
			.kind = cudaMemcpyDefault,
		};

		if (each->src.type == cudaMemcpyOperandTypeArray ||
		    each->dst.type == cudaMemcpyOperandTypeArray)
			return cudart_unsupported("an array in a batch of copies");
		ret = queue_in_batch(&copy, each->srcAccessOrder, stream);
	}
	return ret;
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr box, int byte, struct cudaExtent extent,
			      cudaStream_t stream)
{
	struct mg_box_fill fill = { box.ptr, box.pitch,	   (uint8_t)byte,
				    1,	     extent.width, extent.height };
	struct mg_box to;
	cudaError_t ret;

	if (is_empty(extent))
		return cudaSuccess;
	ret = lay_out(&to, box, (struct cudaPos){}, extent);
	if (box.ysize == extent.height &&
	    !__builtin_mul_overflow(extent.height, extent.depth, &fill.height))
		extent.depth = 1;
	/* The last slice first, so that a box that is too large changes nothing. */
	while (!ret && extent.depth--) {
		fill.to = (char *)to.start + extent.depth * to.slice_pitch;
		ret = cudart_core(mg_fill_box_async(&fill, CORE(stream)));
	}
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
