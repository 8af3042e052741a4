// SPDX-License-Identifier: MIT
/* Copies to and from arrays. Each finds the array's bytes, and is then a copy like any other. */
#include "array.h"

/* An array is on the device, so a copy goes in the @expected direction or stays there. */
static cudaError_t check_kind(enum cudaMemcpyKind kind, enum cudaMemcpyKind expected)
{
	return kind == expected || kind == cudaMemcpyDeviceToDevice || kind == cudaMemcpyDefault ?
		       cudaSuccess :
		       cudart_fail(cudaErrorInvalidMemcpyDirection);
}

static cudaError_t find_run(cudaArray_const_t array, size_t x, size_t y, size_t size, void **start)
{
	return cudart_core(mg_array_locate_run((struct mg_array *)array, x, y, size, start));
}

static cudaError_t find_rows(cudaArray_const_t array, size_t x, size_t y, size_t width,
			     size_t height, struct mg_box *place)
{
	return cudart_core(mg_array_locate((struct mg_array *)array,
					   (struct mg_array_box){ x, y, 0, width, height, 1 },
					   place));
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
				   size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
	void *start;

	return FIRST_ERROR(check_kind(kind, cudaMemcpyHostToDevice),
			   find_run(to, x, y, size, &start),
			   cudaMemcpyAsync(start, from, size, kind, stream));
}

cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
				     size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
	void *start;

	return FIRST_ERROR(check_kind(kind, cudaMemcpyDeviceToHost),
			   find_run(from, x, y, size, &start),
			   cudaMemcpyAsync(to, start, size, kind, stream));
}

cudaError_t cudart_copy_array_run(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
				  size_t from_x, size_t from_y, size_t size,
				  enum cudaMemcpyKind kind, cudaStream_t stream)
{
	void *start;

	return FIRST_ERROR(
		check_kind(kind, cudaMemcpyDeviceToDevice), find_run(to, to_x, to_y, size, &start),
		cudaMemcpyFromArrayAsync(start, from, from_x, from_y, size, kind, stream));
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
				     size_t pitch, size_t width, size_t height,
				     enum cudaMemcpyKind kind, cudaStream_t stream)
{
	struct mg_box place;

	return FIRST_ERROR(check_kind(kind, cudaMemcpyHostToDevice),
			   find_rows(to, x, y, width, height, &place),
			   cudaMemcpy2DAsync(place.start, place.row_pitch, from, pitch, width,
					     height, kind, stream));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
				       size_t y, size_t width, size_t height,
				       enum cudaMemcpyKind kind, cudaStream_t stream)
{
	struct mg_box place;

	return FIRST_ERROR(check_kind(kind, cudaMemcpyDeviceToHost),
			   find_rows(from, x, y, width, height, &place),
			   cudaMemcpy2DAsync(to, pitch, place.start, place.row_pitch, width, height,
					     kind, stream));
}

cudaError_t cudart_copy_array_box(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
				  size_t from_x, size_t from_y, size_t width, size_t height,
				  enum cudaMemcpyKind kind, cudaStream_t stream)
{
	struct mg_box place;

	return FIRST_ERROR(check_kind(kind, cudaMemcpyDeviceToDevice),
			   find_rows(to, to_x, to_y, width, height, &place),
			   cudaMemcpy2DFromArrayAsync(place.start, place.row_pitch, from, from_x,
						      from_y, width, height, kind, stream));
}

static cudaError_t wait_after(cudaError_t ret)
{
	return ret ?: cudaStreamSynchronize(NULL);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t size,
			      enum cudaMemcpyKind kind)
{
	return wait_after(cudaMemcpyToArrayAsync(to, x, y, from, size, kind, NULL));
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t size,
				enum cudaMemcpyKind kind)
{
	return wait_after(cudaMemcpyFromArrayAsync(to, from, x, y, size, kind, NULL));
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
				   size_t from_x, size_t from_y, size_t size,
				   enum cudaMemcpyKind kind)
{
	return wait_after(
		cudart_copy_array_run(to, to_x, to_y, from, from_x, from_y, size, kind, NULL));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
				size_t width, size_t height, enum cudaMemcpyKind kind)
{
	return wait_after(
		cudaMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height, kind, NULL));
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
				  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind)
{
	return wait_after(
		cudaMemcpy2DFromArrayAsync(to, pitch, from, x, y, width, height, kind, NULL));
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y,
				     cudaArray_const_t from, size_t from_x, size_t from_y,
				     size_t width, size_t height, enum cudaMemcpyKind kind)
{
	return wait_after(cudart_copy_array_box(to, to_x, to_y, from, from_x, from_y, width, height,
						kind, NULL));
}

/* Leaves @size as it is if there is no @array, and otherwise requires that it be 0 or agree. */
static cudaError_t find_texel_size(cudaArray_t array, size_t *size)
{
	struct mg_array_desc desc;
	size_t other = *size;
	cudaError_t ret;

	if (!array)
		return cudaSuccess;
	ret = cudart_core(mg_array_get_desc((struct mg_array *)array, &desc));
	if (ret)
		return ret;
	*size = mg_format_size(desc.format);
	return cudart_require(!other || other == *size);
}

static cudaError_t resolve_side(cudaArray_t *array, struct cudaPos *corner,
				struct cudaPitchedPtr *memory, struct cudaExtent bytes,
				size_t texel)
{
	struct mg_array_box box = {
		0, corner->y, corner->z, bytes.width, bytes.height, bytes.depth
	};
	struct mg_box place;
	cudaError_t ret;

	if (!*array)
		return cudart_require(memory->ptr && memory->pitch >= bytes.width);
	ret = FIRST_ERROR(
		cudart_require(!memory->ptr && !__builtin_mul_overflow(corner->x, texel, &box.x)),
		cudart_core(mg_array_locate((struct mg_array *)*array, box, &place)));
	if (ret)
		return ret;
	*array = NULL;
	*corner = (struct cudaPos){};
	*memory = (struct cudaPitchedPtr){ place.start, place.row_pitch, place.row_pitch,
					   place.slice_pitch / place.row_pitch };
	return cudaSuccess;
}

cudaError_t cudart_resolve_arrays(const struct cudaMemcpy3DParms *copy,
				  struct cudaMemcpy3DParms *plain)
{
	enum cudaMemcpyKind kind = copy->kind;
	bool to_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyDeviceToHost;
	bool from_host = kind == cudaMemcpyHostToHost || kind == cudaMemcpyHostToDevice;
	size_t texel = 0;
	cudaError_t ret =
		find_texel_size(copy->dstArray, &texel) ?: find_texel_size(copy->srcArray, &texel);

	*plain = *copy;
	if (ret || !texel)
		return ret;
	if ((plain->dstArray && to_host) || (plain->srcArray && from_host) ||
	    __builtin_mul_overflow(plain->extent.width, texel, &plain->extent.width))
		return cudart_fail(cudaErrorInvalidValue);
	return FIRST_ERROR(resolve_side(&plain->dstArray, &plain->dstPos, &plain->dstPtr,
					plain->extent, texel),
			   resolve_side(&plain->srcArray, &plain->srcPos, &plain->srcPtr,
					plain->extent, texel));
}
