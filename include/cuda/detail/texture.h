/* SPDX-License-Identifier: MIT */
/* The C++ side of textures and surfaces: formats by type, and the functions that kernels call. */
#ifndef __MG_DETAIL_TEXTURE_H
#define __MG_DETAIL_TEXTURE_H

/* clang-format off */

template <class T> struct __mg_texel {
	enum { bits = 0, channels = 0, kind = cudaChannelFormatKindNone };
};

#define __MG_TEXEL(T, Channel, count, Kind)                                                    \
	template <> struct __mg_texel<T> {                                                     \
		typedef Channel channel;                                                       \
		enum { bits = 8 * sizeof(Channel), channels = count,                           \
		       kind = cudaChannelFormatKind##Kind };                                   \
	};
#define __MG_TEXELS(name, T, Kind)                                                             \
	__MG_TEXEL(T, T, 1, Kind) __MG_TEXEL(name##1, T, 1, Kind)                              \
	__MG_TEXEL(name##2, T, 2, Kind) __MG_TEXEL(name##4, T, 4, Kind)
__MG_TEXEL(char, char, 1, Signed)
__MG_TEXELS(char, signed char, Signed) __MG_TEXELS(uchar, unsigned char, Unsigned)
__MG_TEXELS(short, short, Signed) __MG_TEXELS(ushort, unsigned short, Unsigned)
__MG_TEXELS(int, int, Signed) __MG_TEXELS(uint, unsigned int, Unsigned)
__MG_TEXELS(float, float, Float)

static inline cudaChannelFormatDesc __mg_format(int bits, int channels, int kind)
{
	return cudaCreateChannelDesc(bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0,
				     channels > 2 ? bits : 0, (cudaChannelFormatKind)kind);
}

template <class T> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
	return __mg_format(__mg_texel<T>::bits, __mg_texel<T>::channels, __mg_texel<T>::kind);
}

/* The normalized kinds go in threes: of 1, 2 and 4 channels. */
template <cudaChannelFormatKind kind> inline cudaChannelFormatDesc cudaCreateChannelDesc()
{
	int index = kind - cudaChannelFormatKindUnsignedNormalized8X1;

	return index < 0 ? cudaCreateChannelDesc<void>() :
			   __mg_format(8 << index / 3 % 2, 1 << index % 3, kind);
}

#define __MG_HALVES(suffix, channels)                                                          \
	static inline cudaChannelFormatDesc cudaCreateChannelDescHalf##suffix()                \
	{ return __mg_format(16, channels, cudaChannelFormatKindFloat); }
__MG_HALVES(, 1) __MG_HALVES(1, 1) __MG_HALVES(2, 2) __MG_HALVES(4, 4)

#ifdef __CUDA__
#pragma clang system_header

/* Each channel is the low bytes of a word. */
template <class T> __MG_DEVICE T __mg_from_words(const unsigned *words)
{
	typename __mg_texel<T>::channel channels[__mg_texel<T>::channels];
	T texel;

	for (int i = 0; i < __mg_texel<T>::channels; i++)
		__builtin_memcpy(&channels[i], &words[i], sizeof(*channels));
	__builtin_memcpy(&texel, channels, sizeof(texel));
	return texel;
}

#define __MG_LIST(...) __VA_ARGS__
#define __MG_FETCH(opcode, operands, ...)                                                      \
	asm(opcode " {%0, %1, %2, %3}, [%4, " operands ";"                                     \
	    : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3]) : "l"(texture), __VA_ARGS__)
/* A function gives its texel as its result, or through a pointer. */
#define __MG_TEXTURE(name, parameters, arguments, ...)                                         \
	template <class T> __MG_DEVICE T name(cudaTextureObject_t texture, __MG_LIST parameters) \
	{ unsigned w[4]; __VA_ARGS__; return __mg_from_words<T>(w); }                          \
	template <class T>                                                                     \
	__MG_DEVICE void name(T *texel, cudaTextureObject_t texture, __MG_LIST parameters)     \
	{ *texel = name<T>(texture, __MG_LIST arguments); }
/* The coordinates are always %5 to %8, so that what follows them has one place. */
#define __MG_SAMPLER(name, geometry, parameters, arguments, place, Step, steps, ...)           \
	__MG_TEXTURE(name, parameters, arguments,                                              \
		     __MG_FETCH("tex." geometry ".v4.u32.f32", place "]", __VA_ARGS__))        \
	__MG_TEXTURE(name##Lod, (__MG_LIST parameters, float level), (__MG_LIST arguments, level), \
		     __MG_FETCH("tex.level." geometry ".v4.u32.f32", place "], %9", __VA_ARGS__, \
				"f"(level)))                                                   \
	__MG_TEXTURE(name##Grad, (__MG_LIST parameters, Step dx, Step dy),                     \
		     (__MG_LIST arguments, dx, dy),                                            \
		     __MG_FETCH("tex.grad." geometry ".v4.u32.f32", place "], " steps, __VA_ARGS__, \
				__MG_STEP_##Step(dx), __MG_STEP_##Step(dy)))
#define __MG_STEP_float(d) "f"(d)
#define __MG_STEP_float2(d) "f"(d.x), "f"(d.y)
#define __MG_STEP_float4(d) "f"(d.x), "f"(d.y), "f"(d.z)
#define __MG_STEPS_1 "{%9}, {%10}"
#define __MG_STEPS_2 "{%9, %10}, {%11, %12}"
#define __MG_STEPS_3 "{%9, %10, %11, %11}, {%12, %13, %14, %14}"
#define __MG_PLACE_1 "{%5}"
#define __MG_PLACE_2 "{%5, %6}"
#define __MG_PLACE_4 "{%5, %6, %7, %8}"

__MG_TEXTURE(tex1Dfetch, (int x), (x), __MG_FETCH("tex.1d.v4.u32.s32", "{%5}]", "r"(x)))
__MG_SAMPLER(tex1D, "1d", (float x), (x), __MG_PLACE_1, float, __MG_STEPS_1,
	     "f"(x), "f"(x), "f"(x), "f"(x))
__MG_SAMPLER(tex2D, "2d", (float x, float y), (x, y), __MG_PLACE_2, float2, __MG_STEPS_2,
	     "f"(x), "f"(y), "f"(y), "f"(y))
__MG_SAMPLER(tex3D, "3d", (float x, float y, float z), (x, y, z), __MG_PLACE_4, float4,
	     __MG_STEPS_3, "f"(x), "f"(y), "f"(z), "f"(z))
__MG_SAMPLER(tex1DLayered, "a1d", (float x, int layer), (x, layer), __MG_PLACE_2, float,
	     __MG_STEPS_1, "r"(layer), "f"(x), "f"(x), "f"(x))
__MG_SAMPLER(tex2DLayered, "a2d", (float x, float y, int layer), (x, y, layer), __MG_PLACE_4,
	     float2, __MG_STEPS_2, "r"(layer), "f"(x), "f"(y), "f"(y))
__MG_SAMPLER(texCubemap, "cube", (float x, float y, float z), (x, y, z), __MG_PLACE_4, float4,
	     __MG_STEPS_3, "f"(x), "f"(y), "f"(z), "f"(z))
__MG_SAMPLER(texCubemapLayered, "acube", (float x, float y, float z, int layer), (x, y, z, layer),
	     __MG_PLACE_4, float4, __MG_STEPS_3, "r"(layer), "f"(x), "f"(y), "f"(z))

#define __MG_GATHER(letter) __MG_FETCH("tld4." letter ".2d.v4.u32.f32", "{%5, %6}]", "f"(x), "f"(y))
__MG_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), (x, y, channel),
	     if (channel == 0) __MG_GATHER("r"); else if (channel == 1) __MG_GATHER("g");
	     else if (channel == 2) __MG_GATHER("b"); else __MG_GATHER("a"))

/* A surface moves a value by its size alone. The handle is %4, and the place follows. */
#define __MG_SULD(form, registers, place, ...)                                                 \
	asm volatile("suld.b." form " " registers ", [%4, " place "];"                         \
		     : "=r"(w[0]), "=r"(w[1]), "=r"(w[2]), "=r"(w[3])                          \
		     : "l"(surface), __VA_ARGS__ : "memory")
#define __MG_SUST(form, registers, place, ...)                                                 \
	asm volatile("sust.b." form " [%4, " place "], " registers ";"                         \
		     : : "r"(w[0]), "r"(w[1]), "r"(w[2]), "r"(w[3]), "l"(surface), __VA_ARGS__ \
		     : "memory")
#define __MG_BY_MODE(move, form, ...)                                                          \
	{ if (mode == cudaBoundaryModeZero) move(form ".zero", __VA_ARGS__);                   \
	  else if (mode == cudaBoundaryModeClamp) move(form ".clamp", __VA_ARGS__);            \
	  else move(form ".trap", __VA_ARGS__); }
#define __MG_BY_SIZE(move, geometry, ...)                                                      \
	static_assert(sizeof(T) <= 16 && !(sizeof(T) & (sizeof(T) - 1)),                       \
		      "a surface moves 1, 2, 4, 8 or 16 bytes");                               \
	if (sizeof(T) == 1) __MG_BY_MODE(move, geometry ".b8", "{%0}", __VA_ARGS__)            \
	if (sizeof(T) == 2) __MG_BY_MODE(move, geometry ".b16", "{%0}", __VA_ARGS__)           \
	if (sizeof(T) == 4) __MG_BY_MODE(move, geometry ".b32", "{%0}", __VA_ARGS__)           \
	if (sizeof(T) == 8) __MG_BY_MODE(move, geometry ".v2.b32", "{%0, %1}", __VA_ARGS__)    \
	if (sizeof(T) == 16) __MG_BY_MODE(move, geometry ".v4.b32", "{%0, %1, %2, %3}", __VA_ARGS__)
#define __MG_SURFACE_PARAMETERS(parameters) \
	cudaSurfaceObject_t surface, __MG_LIST parameters, \
	cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __MG_SURFACE(name, geometry, parameters, arguments, ...)                               \
	template <class T> __MG_DEVICE T name##read(__MG_SURFACE_PARAMETERS(parameters))       \
	{ unsigned w[4]; T value; __MG_BY_SIZE(__MG_SULD, geometry, __VA_ARGS__)               \
	  __builtin_memcpy(&value, w, sizeof(T)); return value; }                              \
	template <class T> __MG_DEVICE void name##read(T *value, __MG_SURFACE_PARAMETERS(parameters)) \
	{ *value = name##read<T>(surface, __MG_LIST arguments, mode); }                        \
	template <class T> __MG_DEVICE void name##write(T value, __MG_SURFACE_PARAMETERS(parameters)) \
	{ unsigned w[4] = {}; __builtin_memcpy(w, &value, sizeof(T));                          \
	  __MG_BY_SIZE(__MG_SUST, geometry, __VA_ARGS__) }
#define __MG_LAYERED_SURFACE(name) \
	__MG_SURFACE(name, "a2d", (int x, int y, int layer), (x, y, layer), __MG_PLACE_4, \
		     "r"(layer), "r"(x), "r"(y), "r"(y))

__MG_SURFACE(surf1D, "1d", (int x), (x), __MG_PLACE_1, "r"(x))
__MG_SURFACE(surf2D, "2d", (int x, int y), (x, y), __MG_PLACE_2, "r"(x), "r"(y))
__MG_SURFACE(surf3D, "3d", (int x, int y, int z), (x, y, z), __MG_PLACE_4,
	     "r"(x), "r"(y), "r"(z), "r"(z))
__MG_SURFACE(surf1DLayered, "a1d", (int x, int layer), (x, layer), __MG_PLACE_2, "r"(layer), "r"(x))
__MG_LAYERED_SURFACE(surf2DLayered)
__MG_LAYERED_SURFACE(surfCubemap)
__MG_LAYERED_SURFACE(surfCubemapLayered)

#endif

#endif
