// SPDX-License-Identifier: MIT
/* Arrays, a texture and a surface through the driver API. It prints what goes wrong, then "done". */
#include <cuda.h>
#include <stdio.h>

#define REQUIRE(test) ((void)((test) || printf("line %d: %s\n", __LINE__, #test)))

/* Writes the texture's value halfway between its first two texels to the surface's second. */
static const char ptx[] = ".version 7.8\n.target sm_75\n.address_size 64\n"
			  ".visible .entry blend(.param .u64 from, .param .u64 to) {\n"
			  ".reg .b64 t, s; .reg .f32 x, v<4>;\n"
			  "ld.param.u64 t, [from]; ld.param.u64 s, [to]; mov.f32 x, 1.0;\n"
			  "tex.1d.v4.f32.f32 {v0, v1, v2, v3}, [t, {x}];\n"
			  "sust.b.1d.b32.trap [s, {4}], {v0}; ret; }\n";

int main(void)
{
	CUDA_ARRAY3D_DESCRIPTOR floats = {
		2, 0, 0, CU_AD_FORMAT_FLOAT, 1, CUDA_ARRAY3D_SURFACE_LDST
	};
	CUDA_ARRAY_DESCRIPTOR bytes = { 2, 0, CU_AD_FORMAT_UNSIGNED_INT8, 1 };
	CUDA_TEXTURE_DESC sampler = { .filterMode = CU_TR_FILTER_MODE_LINEAR };
	CUDA_RESOURCE_DESC source = { 0 }, target = { 0 };
	const unsigned char texels[] = { 0, 255 };
	CUmipmappedArray mipmap;
	CUtexObject texture;
	CUsurfObject surface;
	CUfunction blend;
	CUcontext context;
	CUmodule module;
	float result = 0;

	REQUIRE(!cuInit(0) && !cuCtxCreate(&context, NULL, 0, 0));
	REQUIRE(!cuModuleLoadData(&module, ptx) && !cuModuleGetFunction(&blend, module, "blend"));
	REQUIRE(!cuArrayCreate(&source.res.array.hArray, &bytes));
	REQUIRE(!cuMemcpyHtoA(source.res.array.hArray, 0, texels, 2));
	REQUIRE(cuMemcpyHtoA(source.res.array.hArray, 1, texels, 2) == CUDA_ERROR_INVALID_VALUE);
	REQUIRE(!cuMipmappedArrayCreate(&mipmap, &floats, 2));
	REQUIRE(!cuMipmappedArrayGetLevel(&target.res.array.hArray, mipmap, 0));
	REQUIRE(!cuTexObjectCreate(&texture, &source, &sampler, NULL));
	REQUIRE(!cuSurfObjectCreate(&surface, &target));
	REQUIRE(!cuLaunchKernel(blend, 1, 1, 1, 1, 1, 1, 0, NULL, (void *[]){ &texture, &surface },
				NULL));
	REQUIRE(!cuMemcpyAtoH(&result, target.res.array.hArray, 4, 4) && result == 32768.f / 65535);
	REQUIRE(!cuArrayGetDescriptor(&bytes, target.res.array.hArray) &&
		bytes.Format == CU_AD_FORMAT_FLOAT);
	REQUIRE(!cuSurfObjectDestroy(surface) && !cuMipmappedArrayDestroy(mipmap));
	REQUIRE(!cuTexObjectGetTextureDesc(&sampler, texture) && sampler.filterMode);
	REQUIRE(!cuCtxDestroy(context) && !cuCtxCreate(&context, NULL, 0, 0));
	REQUIRE(cuTexObjectGetTextureDesc(&sampler, texture) == CUDA_ERROR_INVALID_VALUE);
	REQUIRE(cuArrayDestroy(source.res.array.hArray) == CUDA_ERROR_INVALID_HANDLE);
	puts("done");
	return 0;
}
