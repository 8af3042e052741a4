// SPDX-License-Identifier: MIT
/* __device__ and __constant__ variables, which the host names by the address of a shadow. */
#include "cudart.h"

cudaError_t cudart_locate(void **address, const void *symbol, size_t size, size_t offset,
			  enum cudaMemcpyKind kind, enum cudaMemcpyKind wrong_way)
{
	struct cudart_variable variable;
	cudaError_t ret = FIRST_ERROR(
		cudart_find_variable(symbol, &variable),
		cudart_require(size <= variable.size && offset <= variable.size - size));

	if (ret)
		return ret;
	if (kind == wrong_way || kind == cudaMemcpyHostToHost)
		return cudart_fail(cudaErrorInvalidMemcpyDirection);
	*address = (char *)variable.address + offset;
	return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol)
{
	struct cudart_variable variable;
	cudaError_t ret = cudart_require(address) ?: cudart_find_variable(symbol, &variable);

	if (!ret)
		*address = variable.address;
	return ret;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol)
{
	struct cudart_variable variable;
	cudaError_t ret = cudart_require(size) ?: cudart_find_variable(symbol, &variable);

	if (!ret)
		*size = variable.size;
	return ret;
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset,
			       enum cudaMemcpyKind kind)
{
	void *to;

	return FIRST_ERROR(cudart_locate(&to, symbol, size, offset, kind, cudaMemcpyDeviceToHost),
			   cudaMemcpy(to, from, size, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t size,
				    size_t offset, enum cudaMemcpyKind kind, cudaStream_t stream)
{
	void *to;

	return FIRST_ERROR(cudart_locate(&to, symbol, size, offset, kind, cudaMemcpyDeviceToHost),
			   cudaMemcpyAsync(to, from, size, kind, stream));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset,
				 enum cudaMemcpyKind kind)
{
	void *from;

	return FIRST_ERROR(cudart_locate(&from, symbol, size, offset, kind, cudaMemcpyHostToDevice),
			   cudaMemcpy(to, from, size, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t size, size_t offset,
				      enum cudaMemcpyKind kind, cudaStream_t stream)
{
	void *from;

	return FIRST_ERROR(cudart_locate(&from, symbol, size, offset, kind, cudaMemcpyHostToDevice),
			   cudaMemcpyAsync(to, from, size, kind, stream));
}
