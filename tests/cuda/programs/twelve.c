// SPDX-License-Identifier: MIT
/* Calls libcudart.so.12 as CUDA 12's headers declare it. Offsets are those of its structures. */
#include <stdio.h>
#include <string.h>

int cudaRuntimeGetVersion(int *version);
int cudaGetDeviceProperties_v2(void *properties, int device);
int cudaMallocManaged(void **pointer, size_t size, unsigned int flags);
int cudaMemPrefetchAsync(const void *pointer, size_t size, int device, void *stream);
int cudaPointerGetAttributes(void *attributes, const void *pointer);
int cudaThreadSynchronize(void);

int main(void)
{
	_Alignas(8) int properties[1032 / 4 + 1], attributes[24 / 4 + 1];
	void *memory;
	int version;

	memset(properties, -1, sizeof(properties));
	memset(attributes, -1, sizeof(attributes));
	if (cudaRuntimeGetVersion(&version) || cudaGetDeviceProperties_v2(properties, 0) ||
	    cudaMallocManaged(&memory, 64, 1) || cudaMemPrefetchAsync(memory, 64, -1, NULL) ||
	    cudaPointerGetAttributes(attributes, memory) || cudaThreadSynchronize())
		return 1;
	printf("%d: %d kHz, major %d, %d SMs, %d shared, type %d, then %d %d\n", version,
	       properties[348 / 4], properties[360 / 4], properties[388 / 4], properties[696 / 4],
	       attributes[0], properties[1032 / 4], attributes[24 / 4]);
	return 0;
}
