// SPDX-License-Identifier: MIT
// What the calls for arrays, textures and surfaces answer, to good arguments and to mistakes.
#include <cuda_runtime.h>
#include <stdio.h>

#define SHOW(...) (printf("%s: %d\n", #__VA_ARGS__, (int)(__VA_ARGS__)), cudaGetLastError())

static const cudaMemcpyKind up = cudaMemcpyHostToDevice, down = cudaMemcpyDeviceToHost,
			    across = cudaMemcpyDeviceToDevice;
static const cudaChannelFormatDesc f32 = cudaCreateChannelDesc<float>(),
				   u8 = cudaCreateChannelDesc<unsigned char>(),
				   s32 = cudaCreateChannelDesc<int>();
static cudaArray_t array;
static cudaMipmappedArray_t mipmap;
static unsigned char host[4096], back[4096];
static char *device;

static cudaChannelFormatDesc format(int x, int y, int z, int w, int kind)
{
	return cudaCreateChannelDesc(x, y, z, w, (cudaChannelFormatKind)kind);
}

static void describe(cudaArray_t array)
{
	cudaChannelFormatDesc f;
	cudaExtent extent;
	unsigned flags;

	if (!cudaArrayGetInfo(&f, &extent, &flags, array))
		printf("[%zu %zu %zu, %d %d %d %d kind %d, flags %u] ", extent.width, extent.height,
		       extent.depth, f.x, f.y, f.z, f.w, f.f, flags);
}

static int make(cudaChannelFormatDesc f, size_t w, size_t h, size_t d = 0, unsigned flags = 0)
{
	int error = cudaMalloc3DArray(&array, &f, make_cudaExtent(w, h, d), flags);

	if (!error && array)
		describe(array);
	return error;
}

static int make_levels(size_t w, size_t h, size_t d, unsigned levels, unsigned flags = 0)
{
	int error = cudaMallocMipmappedArray(&mipmap, &u8, make_cudaExtent(w, h, d), levels, flags);

	for (int i = 0; !error && !cudaGetMipmappedArrayLevel(&array, mipmap, i); i++)
		describe(array);
	return error;
}

static void allocation()
{
	SHOW(make(f32, 8, 0));
	SHOW(make(f32, 0, 0));
	SHOW(make(f32, 0, 4));
	SHOW(make(f32, 8, 0, 4));
	SHOW(make(f32, 8, 0, 4, cudaArrayLayered));
	SHOW(make(f32, 8, 8, 0, cudaArrayLayered));
	SHOW(make(f32, 8, 8, 6, cudaArrayCubemap));
	SHOW(make(f32, 8, 4, 6, cudaArrayCubemap));
	SHOW(make(f32, 8, 8, 12, cudaArrayCubemap));
	SHOW(make(f32, 8, 8, 12, cudaArrayCubemap | cudaArrayLayered));
	SHOW(make(f32, 8, 8, 8, cudaArrayCubemap | cudaArrayLayered));
	SHOW(make(f32, 8, 8, 8, cudaArrayTextureGather));
	SHOW(make(f32, 8, 0, 0, cudaArrayTextureGather));
	SHOW(make(f32, 8, 8, 0, 0x1000));
	SHOW(make(u8, 131072, 0));
	SHOW(make(u8, 131073, 0));
	SHOW(make(u8, 32769, 0, 0, cudaArraySurfaceLoadStore));
	SHOW(make(u8, 1, 65537));
	SHOW(make(u8, 32769, 1, 0, cudaArrayTextureGather));
	SHOW(make(u8, 16385, 1, 1));
	SHOW(make(u8, 1, 1, 32768));
	SHOW(make(u8, 1, 1, 2049, cudaArrayLayered));
	SHOW(make(f32, 16384, 16384, 16384));
	SHOW(make(format(32, 32, 32, 0, 2), 8, 8));
	SHOW(make(format(8, 16, 0, 0, 1), 8, 8));
	SHOW(make(format(8, 0, 0, 0, 2), 8, 8));
	SHOW(make(format(64, 0, 0, 0, 2), 8, 8));
	SHOW(make(format(32, 0, 0, 0, 3), 8, 8));
	SHOW(make(format(16, 16, 0, 0, 2), 8, 8));
	SHOW(make(format(8, 8, 0, 0, cudaChannelFormatKindUnsignedNormalized8X2), 8, 8));
	SHOW(make(format(8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X2), 8, 8));
	SHOW(cudaMallocArray(NULL, &f32, 8, 8));
	SHOW(cudaMallocArray(&array, NULL, 8, 8));
	SHOW(cudaMallocArray(&array, &f32, 0, 8));
	SHOW(cudaMallocArray(&array, &f32, 8, 8, cudaArrayLayered));
	SHOW(cudaFreeArray(NULL));
	SHOW(cudaFreeMipmappedArray(NULL));
	SHOW(cudaArrayGetInfo(NULL, NULL, NULL, NULL));
	SHOW(make_levels(5, 3, 0, 9));
	SHOW(make_levels(4, 4, 0, 0));
	SHOW(make_levels(2, 2, 4, 9));
	SHOW(make_levels(2, 0, 8, 9, cudaArrayLayered));
	SHOW(cudaGetMipmappedArrayLevel(&array, mipmap, 5));
	SHOW(cudaGetMipmappedArrayLevel(&array, NULL, 0));
	SHOW(cudaFreeMipmappedArray(mipmap));
}

/* Sums up what an array of 8 by 4 floats holds. */
static int digest(cudaArray_t array)
{
	unsigned sum = 0;

	cudaMemcpy2DFromArray(back, 32, array, 0, 0, 32, 4, down);
	for (int i = 0; i < 128; i++)
		sum = sum * 31 + back[i];
	return sum;
}

static int copy_box(cudaArray_t to, cudaPos at, cudaArray_t from, void *memory, size_t pitch,
		    cudaExtent extent, cudaMemcpyKind kind)
{
	cudaMemcpy3DParms copy = {};

	copy.dstArray = to;
	copy.dstPos = at;
	copy.srcArray = from;
	copy.srcPtr = make_cudaPitchedPtr(memory, pitch, 8, 4);
	copy.extent = extent;
	copy.kind = kind;
	return cudaMemcpy3D(&copy);
}

static void copies()
{
	cudaArray_t a, b, bytes;

	for (int i = 0; i < 4096; i++)
		host[i] = i * 7 + i / 256;
	cudaMallocArray(&a, &f32, 8, 4);
	cudaMallocArray(&b, &f32, 8, 4);
	cudaMallocArray(&bytes, &u8, 32, 4);
	SHOW(cudaMemcpyToArray(a, 0, 0, host, 128, up));
	SHOW(cudaMemcpyToArray(a, 8, 1, host + 200, 72, up));
	SHOW(digest(a));
	SHOW(cudaMemcpyToArray(a, 0, 0, host, 132, up));
	/* A GPU has now copied the rows that fit, and mockgpu nothing. This makes them agree. */
	cudaMemcpyToArray(a, 0, 0, host, 128, up);
	SHOW(cudaMemcpyToArray(a, 0, 0, host, 128, down));
	SHOW(cudaMemcpyToArray(a, 0, 0, host, 128, cudaMemcpyHostToHost));
	SHOW(cudaMemcpyToArray(NULL, 0, 0, host, 128, up));
	SHOW(cudaMemcpyFromArray(device, a, 4, 0, 120, across));
	SHOW(cudaMemcpyFromArray(back, a, 0, 0, 128, up));
	SHOW(cudaMemcpy2DToArray(b, 0, 0, host, 64, 32, 4, cudaMemcpyDefault));
	SHOW(cudaMemcpy2DToArrayAsync(b, 4, 1, device, 20, 12, 3, across));
	SHOW(digest(b));
	SHOW(cudaMemcpy2DToArray(b, 0, 0, host, 16, 32, 4, up));
	SHOW(cudaMemcpy2DToArray(b, 4, 0, host, 32, 32, 4, up));
	SHOW(cudaMemcpy2DToArray(b, 0, 1, host, 32, 32, 4, up));
	SHOW(cudaMemcpy2DToArray(b, 0, 0, host, 32, 32, 4, down));
	SHOW(cudaMemcpy2DToArray(b, 0, 0, NULL, 32, 32, 4, up));
	SHOW(cudaMemcpy2DToArray(b, 0, 0, host, 32, 0, 4, up));
	SHOW(cudaMemcpy2DToArray(NULL, 0, 0, host, 32, 32, 4, up));
	SHOW(cudaMemcpy2DFromArray(back, 32, b, 2, 0, 8, 4, down));
	SHOW(cudaMemcpy2DFromArray(back, 32, b, 0, 0, 6, 4, down));
	SHOW(cudaMemcpy2DArrayToArray(a, 8, 2, b, 4, 0, 16, 2));
	SHOW(cudaMemcpyArrayToArray(a, 20, 0, b, 4, 1, 56));
	SHOW(digest(a));
	SHOW(cudaMemcpy2DArrayToArray(a, 0, 0, b, 0, 0, 16, 2, up));
	SHOW(cudaMemcpy2DArrayToArray(bytes, 0, 0, b, 0, 0, 16, 2));
	SHOW(copy_box(a, { 1, 1, 0 }, NULL, host, 40, { 5, 2, 1 }, up));
	SHOW(copy_box(a, { 6, 0, 0 }, b, NULL, 0, { 2, 4, 1 }, across));
	SHOW(digest(a));
	SHOW(copy_box(a, {}, NULL, host, 32, { 32, 4, 1 }, up));
	SHOW(copy_box(a, {}, NULL, host, 8, { 8, 4, 1 }, up));
	SHOW(copy_box(a, {}, NULL, host, 32, { 8, 4, 2 }, up));
	SHOW(copy_box(a, {}, NULL, host, 32, { 8, 4, 0 }, up));
	SHOW(copy_box(a, {}, NULL, host, 32, { 8, 4, 1 }, down));
	SHOW(copy_box(a, {}, b, host, 32, { 8, 4, 1 }, across));
	SHOW(copy_box(a, {}, NULL, NULL, 32, { 8, 4, 1 }, up));
	SHOW(copy_box(bytes, {}, b, NULL, 0, { 8, 4, 1 }, across));
}

static cudaResourceDesc of_array(cudaChannelFormatDesc f, unsigned flags = 0)
{
	cudaResourceDesc resource = {};

	cudaMallocArray(&resource.res.array.array, &f, 8, 4, flags);
	return resource;
}

static cudaResourceDesc linear(void *memory, size_t size, cudaChannelFormatDesc f = f32)
{
	cudaResourceDesc resource = { cudaResourceTypeLinear };

	resource.res.linear = { memory, f, size };
	return resource;
}

static cudaResourceDesc pitched(void *memory, size_t width, size_t height, size_t pitch)
{
	cudaResourceDesc resource = { cudaResourceTypePitch2D };

	resource.res.pitch2D = { memory, f32, width, height, pitch };
	return resource;
}

static int texture(cudaResourceDesc resource, int filter = 0, int read = 0, int address = 0,
		   const cudaResourceViewDesc *view = NULL)
{
	cudaTextureDesc desc = {};
	cudaTextureObject_t object;
	int error;

	desc.filterMode = (cudaTextureFilterMode)filter;
	desc.readMode = (cudaTextureReadMode)read;
	desc.addressMode[0] = (cudaTextureAddressMode)address;
	error = cudaCreateTextureObject(&object, &resource, &desc, view);
	if (error)
		return error;
	cudaGetTextureObjectTextureDesc(&desc, object);
	cudaGetTextureObjectResourceDesc(&resource, object);
	printf("[type %d, filter %d, read %d, address %d] ", resource.resType, desc.filterMode,
	       desc.readMode, desc.addressMode[0]);
	return cudaDestroyTextureObject(object);
}

static int viewed(cudaResourceViewFormat format, size_t width, size_t height)
{
	cudaResourceViewDesc view = { format, width, height };

	return texture(of_array(f32), 0, 0, 0, &view);
}

static int surface(cudaResourceDesc resource)
{
	cudaSurfaceObject_t object;

	return cudaCreateSurfaceObject(&object, &resource) ?: cudaDestroySurfaceObject(object);
}

static void objects()
{
	cudaResourceDesc resource = of_array(f32);
	cudaChannelFormatDesc quads = cudaCreateChannelDesc<float4>();
	cudaResourceViewDesc view;
	cudaTextureObject_t object;
	cudaTextureDesc desc = {};
	size_t width;

	SHOW(texture(of_array(f32), 1, 0, 2));
	SHOW(texture(of_array(f32), 0, 1));
	SHOW(texture(of_array(format(16, 0, 0, 0, 2)), 0, 1));
	SHOW(texture(of_array(s32), 0, 1));
	SHOW(texture(of_array(s32), 1, 0));
	SHOW(texture(of_array(u8), 1, 0));
	SHOW(texture(of_array(u8), 1, 1));
	SHOW(texture(of_array(format(8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X1)), 1,
		     0));
	SHOW(texture(of_array(format(8, 0, 0, 0, cudaChannelFormatKindUnsignedNormalized8X1)), 1,
		     1));
	SHOW(texture(of_array(f32), 2));
	SHOW(texture(of_array(f32), 0, 0, 4));
	SHOW(texture(cudaResourceDesc{}));
	SHOW(texture(linear(device, 64)));
	SHOW(texture(linear(device, 64), 1));
	SHOW(texture(linear(device, 64, s32), 1));
	SHOW(texture(linear(device, 0)));
	SHOW(texture(linear(device, 6)));
	SHOW(texture(linear(device + 4, 64)));
	SHOW(texture(linear(device + 256, 64)));
	SHOW(texture(linear(device + 512, 64)));
	SHOW(texture(linear(device, 8192)));
	SHOW(texture(linear(NULL, 64)));
	SHOW(texture(linear(device, 64, format(32, 32, 32, 0, 2))));
	SHOW(texture(pitched(device, 8, 4, 32)));
	SHOW(texture(pitched(device, 8, 4, 48)));
	SHOW(texture(pitched(device, 16, 4, 32)));
	SHOW(texture(pitched(device, 0, 4, 32)));
	SHOW(texture(pitched(device, 8, 400, 32)));
	SHOW(texture(pitched(device + 32, 8, 4, 32)));
	SHOW(viewed(cudaResViewFormatUnsignedChar4, 8, 4));
	SHOW(viewed(cudaResViewFormatUnsignedChar1, 8, 4));
	SHOW(viewed(cudaResViewFormatNone, 8, 4));
	SHOW(viewed(cudaResViewFormatFloat1, 4, 4));
	SHOW(cudaCreateTextureObject(&object, NULL, &desc, NULL));
	SHOW(cudaCreateTextureObject(&object, &resource, &desc, NULL));
	SHOW(cudaGetTextureObjectResourceViewDesc(&view, object));
	SHOW(cudaDestroyTextureObject(object));
	SHOW(cudaDestroyTextureObject(object));
	SHOW(cudaDestroyTextureObject(0));
	SHOW(cudaGetTextureObjectResourceDesc(&resource, 0));
	SHOW(surface(of_array(f32, cudaArraySurfaceLoadStore)));
	SHOW(surface(of_array(f32)));
	SHOW(surface(linear(device, 64)));
	SHOW(surface(cudaResourceDesc{}));
	SHOW(cudaDestroySurfaceObject(0));
	SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&width, &f32, 0) ?: width);
	SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&width, &u8, 0) ?: width);
	SHOW(cudaDeviceGetTexture1DLinearMaxWidth(&width, &quads, 0) ?: width);
}

int main()
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	cudaMalloc(&device, 4096);
	allocation();
	copies();
	objects();
}
