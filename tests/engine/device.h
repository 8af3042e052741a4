/* SPDX-License-Identifier: MIT */
/* The least that can stand in for the firmware: some memory, and a loop over resident blocks. */
#ifndef MG_TESTS_ENGINE_DEVICE_H
#define MG_TESTS_ENGINE_DEVICE_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fw/sm/abi.h"
#include "fw/sm/sm.h"
#include "tests/lib/test.h"

#define HEADER ".version 8.0\n.target sm_90\n.address_size 64\n"
/* Opens the kernel: %io is its argument, %t the thread's place in x, and %at the word there. */
#define KERNEL                                                                     \
	".visible .entry k(.param .u64 io) {\n"                                    \
	".reg .b64 %io, %at, %d<8>; .reg .b32 %t, %r<16>; .reg .pred %p<4>;"       \
	"ld.param.u64 %io, [io]; cvta.to.global.u64 %io, %io; mov.u32 %t, %tid.x;" \
	"mad.wide.u32 %at, %t, 4, %io;\n"

/* The kernel's argument points to the start of the data. Nothing is mapped on either side. */
#define DATA_ADDRESS (0x7000000000ull + 2 * MG_PAGE_SIZE)
#define DATA_SIZE (32 * MG_PAGE_SIZE)

struct run {
	const char *ptx;
	size_t ptx_size; /* if it has several units */
	uint32_t kernel;
	uint32_t block[3]; /* here and in @grid, 0 means 1 */
	uint32_t grid[3];
	uint32_t dynamic_shared;
	uint32_t max_slices; /* 0 for no limit */
	uint32_t fuel; /* for each slice; 0 for plenty */
	uint32_t batch; /* blocks that may follow the one that a slice starts */

	enum mg_sm_result result;
	struct mg_trap trap;
	uint32_t nr_spins;
};

extern struct device {
	uint32_t *data;
	uint8_t *pages; /* from that of DATA_ADDRESS */
	uint64_t poisoned; /* the address of a byte that checks refuse, or 0 */
	uint32_t nr_checks;
	char printed[1 << 16];
	char errors[1 << 16];
} device;

/* Also clears the data. Each test calls it first. */
void device_reset(void);
/* Maps one more page, @offset bytes from the data. */
void *device_map(int64_t offset);
void run_kernel(struct run *run);
/* Runs the kernel to its end. */
#define RUN(...)                                             \
	do {                                                 \
		struct run whole_run = { __VA_ARGS__ };      \
		run_kernel(&whole_run);                      \
		CHECK_EQ(whole_run.trap.kind, MG_TRAP_NONE); \
		CHECK_EQ(whole_run.result, MG_SM_DONE);      \
	} while (0)
struct mg_trap trap_of(const char *ptx, uint32_t threads);
/* Loads the module and its first kernel. Returns 0 or the first error. */
int try_load(const char *ptx, struct mg_sm_load *load);

/* Text that grows. It lasts until the next text_begin(). */
FILE *text_begin(void);
const char *text_end(void);

#endif
