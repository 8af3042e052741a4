// SPDX-License-Identifier: MIT
// With no argument, replays the texture fetches that are recorded on standard input, and names
// those that differ. An argument chooses one of the other cases.
#include <iostream>
#include <math.h>
#include <sstream>
#include <stdio.h>
#include <string.h>
#include <string>
#include <vector>

#define THREADS 40
#define REQUIRE(test) ((test) ? 0 : printf("line %d: %s\n", __LINE__, #test))
#define RESULTS "=r"(r.x), "=r"(r.y), "=r"(r.z), "=r"(r.w)

/* As the recording numbers them. */
enum Op {
	TEX1,
	TEX2,
	TEX3,
	LAYER,
	CUBE,
	LOD,
	GRAD,
	FETCH,
	GATHER,
	EXACT,
	OFFSET,
	HALVES = 13
};

struct Probe {
	float at[9];
	uint4 answer;
};

__global__ void fetch(int op, cudaTextureObject_t even, cudaTextureObject_t odd, Probe *probes)
{
	cudaTextureObject_t t = threadIdx.x % 2 ? odd : even;
	const float *p = probes[threadIdx.x].at;
	uint4 r = {};

	switch (op) {
	case TEX1:
		r = tex1D<uint4>(t, p[0]);
		break;
	case TEX2:
		r = tex2D<uint4>(t, p[0], p[1]);
		break;
	case TEX3:
		tex3D(&r, t, p[0], p[1], p[2]);
		break;
	case LAYER:
		r = tex2DLayered<uint4>(t, p[0], p[1], (int)p[2]);
		break;
	case CUBE:
		r = texCubemap<uint4>(t, p[0], p[1], p[2]);
		break;
	case LOD:
		r = tex2DLod<uint4>(t, p[0], p[1], p[2]);
		break;
	case GRAD:
		r = tex2DGrad<uint4>(t, p[0], p[1], make_float2(p[3], p[4]),
				     make_float2(p[6], p[7]));
		break;
	case FETCH:
		r = tex1Dfetch<uint4>(t, (int)p[0]);
		break;
	case GATHER:
		r = tex2Dgather<uint4>(t, p[0], p[1]);
		break;
	case EXACT:
		asm("tex.2d.v4.u32.s32 {%0, %1, %2, %3}, [%4, {%5, %6}];"
		    : RESULTS
		    : "l"(t), "r"((int)p[0]), "r"((int)p[1]));
		break;
	case OFFSET:
		asm("tex.2d.v4.u32.f32 {%0, %1, %2, %3}, [%4, {%5, %6}], {%7, %8};"
		    : RESULTS
		    : "l"(t), "f"(p[0]), "f"(p[1]), "r"((int)p[2]), "r"((int)p[3]));
		break;
	case HALVES:
		asm("tex.2d.v2.f16x2.f32 {%0, %1}, [%2, {%3, %4}];"
		    : "=r"(r.x), "=r"(r.y)
		    : "l"(t), "f"(p[0]), "f"(p[1]));
		break;
	}
	probes[threadIdx.x].answer = r;
}

template <class T> static T *managed(size_t count)
{
	T *memory;

	cudaMallocManaged(&memory, count * sizeof(T));
	return (T *)memset(memory, 0, count * sizeof(T));
}

static std::vector<unsigned> read_words()
{
	std::vector<unsigned> words;
	std::string line;

	std::getline(std::cin >> std::ws, line);
	std::istringstream in(line);
	for (unsigned word; in >> std::hex >> word;)
		words.push_back(word);
	return words;
}

static void fill(cudaArray_t array, const void *texels)
{
	cudaMemcpy3DParms copy = {};
	cudaChannelFormatDesc f;
	cudaExtent &e = copy.extent;

	cudaArrayGetInfo(&f, &e, NULL, array);
	e = make_cudaExtent(e.width, e.height ?: 1, e.depth ?: 1);
	copy.srcPtr = make_cudaPitchedPtr((void *)texels, e.width * (f.x + f.y + f.z + f.w) / 8,
					  e.width, e.height);
	copy.dstArray = array;
	copy.kind = cudaMemcpyHostToDevice;
	REQUIRE(!cudaMemcpy3D(&copy));
}

/* Its type, format, size, flags and number of levels, then a line of texels for each level. */
static cudaResourceDesc read_resource()
{
	std::vector<unsigned> w = read_words();
	cudaResourceDesc resource = { (cudaResourceType)w[0] };
	cudaChannelFormatDesc f =
		cudaCreateChannelDesc(w[1], w[2], w[3], w[4], (cudaChannelFormatKind)w[5]);
	cudaExtent extent = make_cudaExtent(w[6], w[7], w[8]);
	cudaArray_t level;

	if (resource.resType == cudaResourceTypeArray) {
		cudaMalloc3DArray(&resource.res.array.array, &f, extent, w[9]);
		fill(resource.res.array.array, read_words().data());
	} else if (resource.resType == cudaResourceTypeMipmappedArray) {
		cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &f, extent, w[10], w[9]);
		for (unsigned i = 0; i < w[10]; i++) {
			cudaGetMipmappedArrayLevel(&level, resource.res.mipmap.mipmap, i);
			fill(level, read_words().data());
		}
	} else {
		std::vector<unsigned> texels = read_words();
		void *device;

		cudaMalloc(&device, 4 * texels.size());
		cudaMemcpy(device, texels.data(), 4 * texels.size(), cudaMemcpyHostToDevice);
		resource.res.pitch2D = { device, f, w[6], w[7],
					 w[8] }; // linear memory's size is its width
	}
	return resource;
}

/* A line of a cudaTextureDesc's words, and one of Probes. Odd threads use a second handle. */
static void replay_fetches(const std::string &name, const cudaResourceDesc &resource, Probe *probes)
{
	cudaTextureObject_t twins[2];
	float tolerance;
	int op;

	std::cin >> op >> tolerance;
	std::vector<unsigned> desc = read_words(), recorded = read_words();
	for (cudaTextureObject_t &twin : twins)
		REQUIRE(!cudaCreateTextureObject(&twin, &resource, (cudaTextureDesc *)desc.data(),
						 NULL));
	for (int i = 0; i < THREADS; i++)
		memcpy(probes[i].at, &recorded.at(13 * i), sizeof(probes->at));
	fetch<<<1, THREADS>>>(op, twins[0], twins[1], probes);
	REQUIRE(!cudaDeviceSynchronize());
	for (int i = 0; i < 4 * THREADS; i++) {
		float got, wanted;

		memcpy(&got, &probes[i / 4].answer.x + i % 4, 4);
		memcpy(&wanted, &recorded.at(13 * (i / 4) + 9 + i % 4), 4);
		if (memcmp(&got, &wanted, 4) && !(fabsf(got - wanted) < tolerance))
			printf("%s, fetch %d: %.9g instead of %.9g\n", name.c_str(), i / 4, got,
			       wanted);
	}
	for (cudaTextureObject_t twin : twins)
		cudaDestroyTextureObject(twin);
}

static void replay()
{
	Probe *probes = managed<Probe>(THREADS);
	cudaResourceDesc resource = {};
	int count = 0;

	for (std::string name; std::cin >> name; count += name != "resource") {
		if (name == "resource")
			resource = read_resource();
		else
			replay_fetches(name, resource, probes);
	}
	printf("%d textures\n", count);
}

/* On 8 by 4 by 3 words, each of which holds its own index. */
__global__ void use_surfaces(cudaSurfaceObject_t flat, cudaSurfaceObject_t deep,
			     cudaSurfaceObject_t layers, cudaTextureObject_t view,
			     unsigned (*out)[THREADS])
{
	int i = threadIdx.x, x = i % 10 - 1, y = i / 10;

	out[0][i] = surf3Dread<unsigned>(deep, 4 * x, y + 1, x, cudaBoundaryModeClamp);
	out[1][i] = surf2DLayeredread<uint2>(layers, 8 * x, y, 2, cudaBoundaryModeZero).y;
	out[2][i] = surf2Dread<unsigned char>(flat, i % 32, y);
	out[3][i] = tex2DLayered<uchar4>(view, x, y, i % 3).x;
	asm("suq.width.b32 %0, [%1];" : "=r"(out[4][i]) : "l"(flat));
	asm("txq.height.b32 %0, [%1];" : "=r"(out[5][i]) : "l"(view));
	__syncthreads();
	surf2Dwrite(make_short2(i, 1), flat, 4 * x, y, cudaBoundaryModeZero);
	__syncthreads();
	asm volatile("sured.b.add.2d.u32.trap [%0, {%1, %1}], %2;"
		     :
		     : "l"(flat), "r"(0), "r"(i)
		     : "memory");
}

static cudaResourceDesc numbered(int depth, unsigned flags)
{
	cudaChannelFormatDesc f = cudaCreateChannelDesc<unsigned>();
	cudaResourceDesc resource = {};
	unsigned numbers[96];

	for (int i = 0; i < 96; i++)
		numbers[i] = i;
	cudaMalloc3DArray(&resource.res.array.array, &f, make_cudaExtent(8, 4, depth),
			  flags | cudaArraySurfaceLoadStore);
	fill(resource.res.array.array, numbers);
	return resource;
}

static unsigned clamp(int value, int last)
{
	return value < 0 ? 0 : value > last ? last : value;
}

static void surfaces()
{
	cudaResourceDesc resources[] = { numbered(0, 0), numbered(3, 0),
					 numbered(3, cudaArrayLayered) };
	cudaResourceViewDesc last_two = { cudaResViewFormatUnsignedChar4, 8, 4, 3, 0, 0, 1, 2 };
	unsigned(*out)[THREADS] = managed<unsigned[THREADS]>(6), after[4][8];
	cudaSurfaceObject_t objects[3];
	cudaTextureObject_t view;
	cudaTextureDesc desc = {};

	for (int i = 0; i < 3; i++)
		REQUIRE(!cudaCreateSurfaceObject(&objects[i], &resources[i]));
	REQUIRE(!cudaCreateTextureObject(&view, &resources[2], &desc, &last_two));
	use_surfaces<<<1, THREADS>>>(objects[0], objects[1], objects[2], view, out);
	REQUIRE(!cudaMemcpyFromArray(after, resources[0].res.array.array, 0, 0, sizeof(after),
				     cudaMemcpyDeviceToHost));
	for (int i = 0; i < THREADS; i++) {
		int x = i % 10 - 1, y = i / 10;

		REQUIRE(out[0][i] == 32 * clamp(x, 2) + 8 * clamp(y + 1, 3) + clamp(x, 7));
		REQUIRE(out[1][i] == (x >= 0 && x < 4 ? 65u + 8 * y + 2 * x : 0));
		REQUIRE(out[2][i] == (i % 4 ? 0u : 8 * y + i % 32 / 4));
		REQUIRE(out[3][i] == 32 * clamp(1 + i % 3, 2) + 8 * y + clamp(x, 7));
		REQUIRE(out[4][i] == 8 && out[5][i] == 4);
		if (x >= 0 && x < 8)
			REQUIRE(after[y][x] ==
				0x10000u + i + (i == 1) * THREADS * (THREADS - 1) / 2);
	}
}

__global__ void write_row(cudaSurfaceObject_t surface)
{
	surf2Dwrite(1, surface, 4 * threadIdx.x, 0);
}

int main(int argc, char **argv)
{
	std::string name = argc > 1 ? argv[1] : "";
	cudaResourceDesc resource = numbered(0, 0);
	cudaSurfaceObject_t surface;

	cudaCreateSurfaceObject(&surface, &resource);
	if (name.empty())
		replay();
	if (name == "surfaces")
		surfaces();
	if (name == "destroyed")
		cudaDestroySurfaceObject(surface);
	if (name == "outside" || name == "destroyed" || name == "null")
		write_row<<<1, name == "outside" ? 9 : 8>>>(name == "null" ? 0 : surface);
	if (name == "reset") {
		cudaDeviceReset();
		REQUIRE(cudaFreeArray(resource.res.array.array) == cudaErrorInvalidResourceHandle);
		REQUIRE(cudaGetSurfaceObjectResourceDesc(&resource, surface) ==
			cudaErrorInvalidValue);
	}
	printf("error %d\n", cudaDeviceSynchronize());
}
