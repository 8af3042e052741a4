/* SPDX-License-Identifier: MIT */
/* A second set of kernels, each of a shape that the first lacks. Include suite.h instead. */
#ifndef MG_BENCH_SHAPES_H
#define MG_BENCH_SHAPES_H

#define SHAPES(X)                                      \
	X(grid_stride, 1 << 22, 128, 1, 256, 1, 0)     \
	X(quads, 1 << 20, 1 << 12, 1, 256, 1, 0)       \
	X(pixels, 1 << 22, 1 << 14, 1, 256, 1, 1)      \
	X(triples, 1 << 20, 1 << 12, 1, 256, 1, 0)     \
	X(halves, 1 << 22, 1 << 14, 1, 256, 1, 0)      \
	X(nbody, 2048, 16, 1, 128, 1, 0)               \
	X(spmv, 1 << 17, 1 << 9, 1, 256, 1, 0)         \
	X(row_sums, 2048, 16, 1, 128, 1, 0)            \
	X(scan, 1 << 20, 1 << 12, 1, 256, 1, 0)        \
	X(bitonic, 1 << 18, 1 << 10, 1, 256, 1, 0)     \
	X(warp_sums, 1 << 21, 1 << 13, 1, 256, 1, 0)   \
	X(tile_turn, 2048, 64, 64, 32, 8, 0)           \
	X(stencil_3d, 160, 5, 20, 32, 8, 0)            \
	X(blur, 1024, 64, 64, 16, 16, 0)               \
	X(unflatten, 2000, 15625, 1, 256, 1, 0)        \
	X(warp_rows, 500, 1 << 10, 1, 256, 1, 0)       \
	X(sigmoid, 1 << 21, 1 << 13, 1, 256, 1, 0)     \
	X(options, 1 << 19, 1 << 11, 1, 256, 1, 0)     \
	X(waves, 1 << 19, 1 << 11, 1, 256, 1, 0)       \
	X(hashes, 1000003, 1 << 10, 1, 256, 1, 1)      \
	X(long_modulo, 1000003, 1 << 8, 1, 256, 1, 1)  \
	X(bisect, 1 << 16, 1 << 10, 1, 256, 1, 1)      \
	X(local_sort, 12, 1 << 8, 1, 256, 1, 0)        \
	X(votes, 1 << 16, 1 << 12, 1, 256, 1, 1)       \
	X(odd_stencil, 1992, 166, 166, 12, 12, 0)      \
	X(odd_matmul, 300, 30, 30, 10, 10, 0)          \
	X(small_blocks, 1 << 21, 1 << 16, 1, 32, 1, 0) \
	X(tiny_blocks, 1024, 256, 256, 4, 4, 0)

#ifdef KERNEL
KERNEL(grid_stride, float)
{
	for (IX i = GX; i < n; i += THREADS)
		z[i] = x[i] * y[i] + 1;
}

KERNEL(quads, float4)
{
	float4 a = ((GLOBAL const float4 *)x)[GX], b = ((GLOBAL const float4 *)y)[GX];
	a.x += b.w;
	a.y *= b.z;
	a.z -= b.y;
	a.w += b.x;
	z[GX] = a;
}

KERNEL(pixels, uchar4)
{
	uchar4 p = ((GLOBAL const uchar4 *)x)[GX];
	p.x = (77 * p.x + 150 * p.y + 29 * p.z) >> 8;
	p.y = 255 - p.y;
	p.w = 1;
	z[GX] = p;
}

struct triple {
	float a, b, c;
};

KERNEL(triples, struct triple)
{
	struct triple p = ((GLOBAL const struct triple *)x)[GX];
	struct triple q = ((GLOBAL const struct triple *)y)[GX];
	struct triple r = { p.b * q.c + p.c * q.b, p.c * q.a + p.a * q.c, p.a * q.b + p.b * q.a };
	z[GX] = r;
}

KERNEL(halves, float)
{
	STORE_HALF(x[GX] * y[GX], GX, z);
}

KERNEL(nbody, float)
{
	GLOBAL const float4 *bodies = (GLOBAL const float4 *)x;
	float4 p = bodies[GX];
	float ax = 0, ay = 0, az = 0;
	for (int j = 0; j < n; j++) {
		float4 q = bodies[j];
		float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
		float r = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), f = q.w * r * r * r;
		ax += dx * f;
		ay += dy * f;
		az += dz * f;
	}
	z[GX] = fabs(ax) + fabs(ay) + fabs(az);
}

KERNEL(spmv, float)
{
	int first = GX * 24, end = first + 8 + (int)(y[GX] * 16);
	float s = 0;
	for (int k = first; k < end; k++)
		s += y[k] * x[(int)(x[k] * n)];
	z[GX] = s;
}

KERNEL(row_sums, float)
{
	float s = 0;
	for (int k = 0; k < n; k++)
		s += x[GX * n + k] * y[k];
	z[GX] = s;
}

KERNEL(scan, float)
{
	SHARED float s[256];
	IX t = TX;
	s[t] = x[GX];
	for (int d = 1; d < 256; d *= 2) {
		SYNC();
		float v = t >= d ? s[t - d] : 0;
		SYNC();
		s[t] += v;
	}
	z[GX] = s[t];
}

KERNEL(bitonic, float)
{
	SHARED float s[256];
	IX t = TX;
	s[t] = x[GX];
	SYNC();
	for (int k = 2; k <= 256; k *= 2) {
		for (int j = k / 2; j > 0; j /= 2) {
			IX other = t ^ j;
			if (other > t) {
				float a = s[t], b = s[other];
				if ((a > b) == !(t & k)) {
					s[t] = b;
					s[other] = a;
				}
			}
			SYNC();
		}
	}
	z[GX] = s[t];
}

KERNEL(warp_sums, float)
{
	float v = x[GX] * y[GX];
#ifdef __CUDACC__
	for (int d = warpSize / 2; d > 0; d /= 2)
		v += __shfl_down_sync(~0u, v, d);
#else
	SHARED float s[256];
	s[TX] = v;
	SYNC();
	for (int d = 1; TX % 32 == 0 && d < 32; d++)
		v += s[TX + d];
#endif
	if (TX % 32 == 0)
		z[GX / 32] = v;
}

KERNEL(tile_turn, float)
{
	SHARED float tile[32][33];
	for (int k = 0; k < 32; k += 8)
		tile[TY + k][TX] = x[(BY * 32 + TY + k) * n + BX * 32 + TX];
	SYNC();
	for (int k = 0; k < 32; k += 8)
		z[(BX * 32 + TY + k) * n + BY * 32 + TX] = tile[TX][TY + k];
}

KERNEL(stencil_3d, float)
{
	IX c = GX, r = GY;
	if (c == 0 || r == 0 || c == n - 1 || r == n - 1)
		return;
	for (int k = 1; k < n - 1; k++) {
		IX i = (k * n + r) * n + c;
		z[i] = x[i - 1] + x[i + 1] + x[i - n] + x[i + n] + x[i - n * n] + x[i + n * n] -
		       x[i];
	}
}

KERNEL(blur, float)
{
	int c = GX, r = GY;
	float s = 0;
	for (int v = -2; v <= 2; v++)
		for (int u = -2; u <= 2; u++)
			s += x[min(max(r + v, 0), n - 1) * n + min(max(c + u, 0), n - 1)] *
			     y[v * 5 + u + 12];
	z[r * n + c] = s;
}

KERNEL(unflatten, float)
{
	int i = GX, r = i / n, c = i % n;
	z[i] = x[i] * y[r] + y[c];
}

KERNEL(warp_rows, float)
{
	int row = GX / 32, first = row * n + (int)(y[row] * 8);
	float s = 0;
	for (int k = GX % 32; k < n - 8; k += 32)
		s += x[first + k] * y[k];
	z[GX] = s;
}

KERNEL(sigmoid, float)
{
	z[GX] = 1 / (1 + exp(-x[GX]));
}

KERNEL(options, float)
{
	float price = 5 + 25 * x[GX], strike = 1 + 99 * y[GX], years = 0.25f + 9 * x[GX + n];
	float spread = 0.3f * sqrt(years), d = (log(price / strike) + 0.065f * years) / spread;
	z[GX] = 0.5f * (price * erfc(-0.70710678f * d) -
			strike * exp(-0.02f * years) * erfc(-0.70710678f * (d - spread)));
}

KERNEL(waves, float)
{
	z[GX] = 3 + sin(20 * x[GX]) * cos(9 * y[GX]) + tanh(x[GX] - y[GX]) + FAST_SIN(3 * x[GX]);
}

KERNEL(hashes, int)
{
	unsigned int h = GX;
	for (int k = 0; k < 16; k++) {
		h = (h ^ h >> 15) * 0x2c1b3c6du + k;
		h += h % n + h / 7;
	}
	z[GX] = h >> 8;
}

KERNEL(long_modulo, int)
{
	unsigned long b = GX + 2, r = 1;
	for (int e = n - 2; e; e >>= 1) {
		if (e & 1)
			r = r * b % n;
		b = b * b % n;
	}
	z[GX] = r;
}

KERNEL(bisect, int)
{
	int low = 0, high = n;
	float wanted = y[GX] * n;
	while (low < high) {
		int middle = (low + high) / 2;
		if (middle + x[middle] < wanted)
			low = middle + 1;
		else
			high = middle;
	}
	z[GX] = low;
}

KERNEL(local_sort, float)
{
	float a[32];
	for (int k = 0; k < n; k++) {
		float v = x[k * 65536 + GX];
		int j = k;
		for (; j > 0 && a[j - 1] > v; j--)
			a[j] = a[j - 1];
		a[j] = v;
	}
	z[GX] = a[n / 2];
}

KERNEL(votes, int)
{
	atomicAdd(&z[(int)(x[GX] * n)], 1);
}

KERNEL(odd_stencil, float)
{
	IX c = GX, r = GY, i = r * n + c;
	if (c > 0 && r > 0 && c < n - 1 && r < n - 1)
		z[i] = 0.2f * (x[i] + x[i - 1] + x[i + 1] + x[i - n] + x[i + n]);
}

KERNEL(odd_matmul, float)
{
	float s = 0;
	for (int k = 0; k < n; k++)
		s += x[GY * n + k] * y[k * n + GX];
	z[GY * n + GX] = s;
}

KERNEL(small_blocks, float)
{
	if (GX < n)
		z[GX] = x[GX] + y[GX];
}

KERNEL(tiny_blocks, float)
{
	z[GY * n + GX] = x[GY * n + GX] + y[GY * n + GX];
}
#endif

#endif
