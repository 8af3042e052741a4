// SPDX-License-Identifier: MIT
/*
 * usage: job DEVICE STEP...
 *
 * A client for tests. It prints "ok", "wrong" or "error N" and exits with 0, 3 or 1. Steps:
 *   check       copy in, run a kernel, copy out and compare
 *   checks=N    the same N times, printing the rounds that were wrong
 *   peer        copy to device 0
 *   spin        start a kernel that never ends
 *   sync        wait for it
 *   ready=FILE  create FILE
 *   wait=FILE   wait until FILE exists
 *   name=NAME   rename the process
 *   relay       from here on, run kernels on another stream than the copies
 *   poll        ask how much memory is free, for ever
 *   fill        allocate all that there is, use the start of each piece, and print the MiB left
 *   write=MIB   allocate that much, and write all of it with the copy engine
 *   compute=MIB the same with kernels
 *   stride=MIB  the same, but only a byte of each page
 *   vast        allocate 70 GB, zero it, and write 100 MB
 */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "kernels.h"
#include "mockgpu.h"
#include "util/util.h"

#define THREADS 128
#define WORDS (64 * THREADS)
#define EXIT_WRONG 3

static struct mg_kernel *step, *await;
static struct mg_stream *kernel_stream;
static uint32_t *data;
static bool any_wrong;

static void must(enum mg_error error)
{
	if (!error)
		return;
	printf("error %d\n", error);
	exit(EXIT_FAILURE);
}

static void prepare(void)
{
	struct mg_module *module;

	if (data)
		return;
	must(mg_malloc((void **)&data, WORDS * sizeof(*data)));
	must(mg_module_load(&module, kernels_ptx));
	must(mg_module_get_kernel(module, "step", &step));
	must(mg_module_get_kernel(module, "await", &await));
}

static void launch(struct mg_kernel *kernel, unsigned int blocks)
{
	must(mg_launch(kernel, (struct mg_dim3){ blocks, 1, 1 }, (struct mg_dim3){ THREADS, 1, 1 },
		       0, kernel_stream, (void *[]){ &data }));
}

static bool is_right(uint32_t salt)
{
	static uint32_t words[WORDS];

	for (uint32_t i = 0; i < WORDS; i++)
		words[i] = i * i + salt;
	must(mg_memcpy(data, words, sizeof(words)));
	launch(step, WORDS / THREADS);
	must(mg_memcpy(words, data, sizeof(words)));
	for (uint32_t i = 0; i < WORDS; i++)
		if (words[i] != 3 * (i * i + salt) + i)
			return false;
	return true;
}

static void do_check(const char *unused)
{
	any_wrong |= !is_right(getpid());
}

static void do_checks(const char *count)
{
	for (long round = 0; round < strtol(count, NULL, 10); round++) {
		if (is_right(round))
			continue;
		printf("round %ld\n", round);
		fflush(stdout);
		any_wrong = true;
	}
}

static void do_peer(const char *unused)
{
	void *other;
	int device;

	must(mg_device_get(&device));
	must(mg_device_set(0));
	must(mg_malloc(&other, WORDS));
	must(mg_device_set(device));
	must(mg_memcpy(other, data, WORDS));
}

static void do_spin(const char *unused)
{
	must(mg_memset(data, 0, sizeof(*data)));
	launch(await, 1);
}

static void do_sync(const char *unused)
{
	must(mg_device_synchronize());
}

static void do_ready(const char *path)
{
	close(creat(path, 0666));
}

static void do_wait(const char *path)
{
	while (access(path, F_OK))
		mg_sleep_ns(2 * NSEC_PER_MSEC);
}

static void do_vast(const char *unused)
{
	void *vast;

	must(mg_malloc(&vast, 70000000000));
	must(mg_memset(vast, 0, 4000000000));
	must(mg_memset((char *)vast + 35000000000, 1, 100000000));
}

static void do_write(const char *mib)
{
	size_t size = strtoul(mib, NULL, 10) << 20;
	void *memory;

	must(mg_malloc(&memory, size));
	must(mg_memset(memory, 1, size));
	must(mg_device_synchronize());
}

static void cover(struct mg_kernel *kernel, const char *mib, size_t bytes_per_thread)
{
	size_t size = strtoul(mib, NULL, 10) << 20;
	uint32_t *small = data;

	must(mg_malloc((void **)&data, size));
	launch(kernel, size / bytes_per_thread / THREADS);
	must(mg_device_synchronize());
	data = small;
}

static void do_compute(const char *mib)
{
	cover(step, mib, sizeof(*data));
}

static void do_stride(const char *mib)
{
	static const char ptx[] =
		".version 7.0\n.target sm_35\n.address_size 64\n"
		".visible .entry poke(.param .u64 data) { .reg .b32 %r<3>; .reg .b64 %rd;\n"
		"ld.param.u64 %rd, [data]; mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x;\n"
		"mov.u32 %r2, %tid.x; mad.lo.u32 %r0, %r0, %r1, %r2;\n"
		"mad.wide.u32 %rd, %r0, 4096, %rd; st.global.u8 [%rd], 1; }";
	struct mg_module *module;
	struct mg_kernel *poke;

	must(mg_module_load(&module, ptx));
	must(mg_module_get_kernel(module, "poke", &poke));
	cover(poke, mib, 4096);
}

static void do_relay(const char *unused)
{
	must(mg_stream_create(&kernel_stream, 0));
}

static void do_poll(const char *unused)
{
	size_t left, total;

	for (;;)
		must(mg_memory_get_info(&left, &total));
}

static void do_fill(const char *unused)
{
	size_t left, total;
	void *memory;

	must(mg_device_reset());
	for (size_t size = 1ul << 40; size >= 2 << 20; size /= 2)
		while (!mg_malloc(&memory, size))
			must(mg_memset(memory, 1, 1 << 20));
	must(mg_memory_get_info(&left, &total));
	printf("%zu\n", left >> 20);
}

#define STEP(name) { #name, do_##name }
static const struct {
	const char *name;
	void (*run)(const char *argument);
} steps[] = { STEP(check), STEP(checks), STEP(peer),	STEP(spin),  STEP(sync),
	      STEP(ready), STEP(wait),	 STEP(vast),	STEP(relay), STEP(poll),
	      STEP(fill),  STEP(write),	 STEP(compute), STEP(stride) };

int main(int argc, char **argv)
{
	for (int i = 2; i < argc; i++) {
		char *argument = argv[i];
		const char *name = strsep(&argument, "=");
		size_t which = 0;

		if (!strcmp(name, "name")) {
			prctl(PR_SET_NAME, argument);
			continue;
		}
		while (strcmp(name, steps[which].name) != 0)
			if (++which == ARRAY_SIZE(steps))
				abort();
		must(mg_device_set(strtol(argv[1], NULL, 10)));
		prepare();
		steps[which].run(argument);
	}
	puts(any_wrong ? "wrong" : "ok");
	return any_wrong ? EXIT_WRONG : 0;
}
