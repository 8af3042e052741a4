// SPDX-License-Identifier: MIT
/*
 * usage: PROGRAM start|launch|copies|kernels|shapes|sustained [DEVICE-ARG...]
 *
 * Takes one kind of measurement on one side, the same way on both. But for "start", each line
 * of output is a name, a time in seconds and a checksum of the result, between tabs.
 * BENCH_KERNELS is a shell pattern that chooses among kernels.
 */
#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "util/util.h"

#define ELEMENTS (1 << 22)
#define KERNEL_ROUNDS 7
#define SUSTAINED_ROUNDS 41
#define COPY_SIZE (64 << 20)
#define LAUNCHES 2000
#define MEDIAN_ROUNDS 9

static const struct launch empty = { KERNEL_empty, "empty", 0, 1, 1, 1, 1, false };

static int compare_times(const void *a, const void *b)
{
	const double *left = a, *right = b;

	return (*left > *right) - (*left < *right);
}

/* Fills @seconds with the time of one call in each round, shortest first. */
static void time_rounds(void (*call)(void), int calls, double *seconds, int rounds)
{
	for (int round = 0; round < rounds; round++) {
		int64_t start = mg_now_ns();

		for (int i = 0; i < calls; i++)
			call();
		seconds[round] = (double)(mg_now_ns() - start) / NSEC_PER_SEC / calls;
	}
	qsort(seconds, rounds, sizeof(*seconds), compare_times);
}

static double median_time(void (*call)(void), int calls)
{
	double seconds[MEDIAN_ROUNDS];

	call();
	time_rounds(call, calls, seconds, MEDIAN_ROUNDS);
	return seconds[MEDIAN_ROUNDS / 2];
}

static void report(const char *name, double seconds, double checksum)
{
	printf("%s\t%.6e\t%.9e\n", name, seconds, checksum);
}

/* Our caller holds the clock: it stops at this line. */
static void measure_start(void)
{
	device_prepare(&empty);
	device_launch();
	puts(device_name());
	fflush(stdout);
}

static void measure_launch(void)
{
	device_prepare(&empty);
	report("launch and wait", median_time(device_launch, LAUNCHES), 0);
}

static char *source, *target;

static void copy_on_host(void)
{
	memcpy(target, source, COPY_SIZE);
}

static void copy_to_device(void)
{
	device_upload(BUFFER_X, source, COPY_SIZE);
}

static void copy_from_device(void)
{
	device_download(target, BUFFER_X, COPY_SIZE);
}

static void measure_round_trip(const char *to_name, const char *from_name, void *(*alloc)(size_t))
{
	source = alloc(COPY_SIZE);
	target = alloc(COPY_SIZE);
	if (!source || !target)
		errx(EXIT_FAILURE, "out of memory");
	for (size_t i = 0; i < COPY_SIZE; i++)
		source[i] = (char)(i % 251 + strlen(to_name));
	report(to_name, median_time(copy_to_device, 1), 0);
	report(from_name, median_time(copy_from_device, 1), 0);
	if (memcmp(source, target, COPY_SIZE) != 0)
		errx(EXIT_FAILURE, "%s and back gave other bytes", to_name);
}

static void measure_copies(void)
{
	measure_round_trip("pinned to device", "device to pinned", device_alloc_pinned);
	measure_round_trip("pageable to device", "device to pageable", malloc);
	report("memcpy", median_time(copy_on_host, 1), 0);
}

static union {
	float real;
	int integer;
} host[ELEMENTS];

static void upload_random(enum buffer buffer)
{
	static uint32_t state = 1;

	for (int i = 0; i < ELEMENTS; i++) {
		state = state * 1664525 + 1013904223;
		host[i].real = (float)(state >> 8) / (1 << 24);
	}
	device_upload(buffer, host, sizeof(host));
}

static void measure_kernel(const struct launch *launch)
{
	double seconds[KERNEL_ROUNDS], checksum = 0;

	memset(host, 0, sizeof(host));
	device_upload(BUFFER_Z, host, sizeof(host));
	device_prepare(launch);
	device_launch();
	device_download(host, BUFFER_Z, sizeof(host));
	/* Weighted, so that a right value in the wrong place shows. */
	for (int i = 0; i < ELEMENTS; i++) {
		double value = launch->gives_integers ? (double)host[i].integer : host[i].real;

		checksum += value * (1 + i % 7);
	}
	time_rounds(device_launch, 1, seconds, KERNEL_ROUNDS);
	report(launch->name, seconds[0], checksum);
}

#define LAUNCH(name, ...) { KERNEL_##name, #name, __VA_ARGS__ },

/* It waits for a line of input, so that our caller can start two of us together. */
static void sustain_kernel(const struct launch *launch)
{
	double seconds[SUSTAINED_ROUNDS];

	device_prepare(launch);
	device_launch();
	puts("ready");
	fflush(stdout);
	getchar();
	time_rounds(device_launch, 1, seconds, SUSTAINED_ROUNDS);
	report(launch->name, seconds[SUSTAINED_ROUNDS / 2], 0);
}

static void measure_set(const struct launch *launches, size_t count,
			void (*measure)(const struct launch *launch))
{
	const char *pattern = getenv("BENCH_KERNELS") ?: "*";

	upload_random(BUFFER_X);
	upload_random(BUFFER_Y);
	for (size_t i = 0; i < count; i++)
		if (!fnmatch(pattern, launches[i].name, FNM_EXTMATCH))
			measure(&launches[i]);
}

static void measure_kernels(void)
{
	static const struct launch launches[] = { SUITE(LAUNCH) };

	measure_set(launches, ARRAY_SIZE(launches), measure_kernel);
}

static void measure_shapes(void)
{
	static const struct launch launches[] = { SHAPES(LAUNCH) };

	measure_set(launches, ARRAY_SIZE(launches), measure_kernel);
}

static void measure_sustained(void)
{
	static const struct launch launches[] = { SUITE(LAUNCH) SHAPES(LAUNCH) };

	measure_set(launches, ARRAY_SIZE(launches), sustain_kernel);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*measure)(void);
		size_t buffer_size;
	} kinds[] = {
		{ "start", measure_start, sizeof(float) },
		{ "launch", measure_launch, sizeof(float) },
		{ "copies", measure_copies, COPY_SIZE },
		{ "kernels", measure_kernels, sizeof(host) },
		{ "shapes", measure_shapes, sizeof(host) },
		{ "sustained", measure_sustained, sizeof(host) },
	};

	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(kinds); i++) {
		if (!strcmp(argv[1], kinds[i].name)) {
			device_open(argv + 2, kinds[i].buffer_size);
			kinds[i].measure();
			return EXIT_SUCCESS;
		}
	}
	errx(EXIT_FAILURE, "usage: %s start|launch|copies|kernels|shapes|sustained [DEVICE-ARG...]",
	     argv[0]);
}
