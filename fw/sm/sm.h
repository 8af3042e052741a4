/* SPDX-License-Identifier: MIT */
/*
 * The SMs as the firmware sees them: load a module, compile one of its kernels for a block
 * shape, and run blocks a slice at a time. Nothing here starts a thread or knows a client.
 * Every call is safe from many threads, as long as each block has one thread at a time.
 */
#ifndef MG_FW_SM_H
#define MG_FW_SM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "hw/page.h"
#include "hw/trap.h"
#include "uapi/module.h"

struct mg_sm_module;
struct mg_sm_kernel;
struct mg_sm_block;

#define MG_SM_MESSAGE_SIZE 1024

/* Names mockgpu-ptxc. Call it once, before any load. */
void mg_sm_set_compiler(const char *path);

/*
 * A load may wait seconds for the compiler. It fails with -ENOEXEC for bad PTX, -ECANCELED once
 * @cancel_fd is readable, or another -errno, and leaves the cause in @message.
 */
struct mg_sm_load {
	int cancel_fd; /* or -1 */
	uint32_t variant; /* an mg_variant_id, for a kernel */
	char message[MG_SM_MESSAGE_SIZE];
};

/* @ptx holds one or more units, each ending in a NUL. It is not used after the call. */
int mg_sm_module_load(const char *ptx, size_t size, struct mg_sm_module **module,
		      struct mg_sm_load *load);
const struct mg_module_desc *mg_sm_module_desc(const struct mg_sm_module *module);
void mg_sm_module_free(struct mg_sm_module *module);

/* The caller has checked @index and that a block has 1 to 1,024 threads. */
int mg_sm_kernel_load(struct mg_sm_module *module, uint32_t index, const uint32_t block[3],
		      struct mg_sm_kernel **kernel, struct mg_sm_load *load);
/* Free a kernel after its blocks and before its module. */
void mg_sm_kernel_free(struct mg_sm_kernel *kernel);

/* In a page's byte: compiled code may touch the page without asking. Other bits are not ours. */
#define MG_PAGE_DIRECT 0x1u

/* @size bytes at @start, outside the address space, are those at @target. */
struct mg_sm_alias {
	uint64_t start, size, target;
};

/*
 * A client's address space, for the length of one slice. Device address A lies at
 * @window[A - @base]. Pages may become direct during a slice, but none stops being mapped.
 */
struct mg_sm_memory {
	uint64_t base;
	uint64_t size;
	uint8_t *window;
	/* A byte for each page of @size, and one more that is never direct. */
	const uint8_t *pages;
	/* Decides every other global access, wild ones too. Fills @trap and returns false to refuse. */
	bool (*check)(struct mg_sm_memory *memory, uint64_t address, size_t size, bool write,
		      struct mg_trap *trap);
	/* Takes the text of one printf, or with @is_error that of a failed assert. */
	void (*print)(struct mg_sm_memory *memory, const char *text, size_t size, bool is_error);
	/* Changes once a page has stopped being direct. Until then, blocks remember @pages. */
	uint64_t generation;
	/* For a variant of a kernel, and only then: see watch.h. */
	struct mg_watch *watch;
	unsigned int worker;
	const uint8_t *mapped; /* like @pages, but only unmapped pages have 0 */
	/* Finds the alias that holds an address. May be NULL. */
	bool (*find_alias)(struct mg_sm_memory *memory, uint64_t address,
			   struct mg_sm_alias *alias);
};

/* What all blocks of a launch share. It outlives them. */
struct mg_sm_launch {
	const struct mg_sm_kernel *kernel;
	const void *args; /* arg_size bytes, aligned to 16 */
	uint64_t segment; /* the device address of the module's variables */
	uint32_t grid[3];
	uint32_t dynamic_shared;
	uint32_t stack_size; /* a thread's room for recursion, beyond the kernel's local_size */
	uint32_t nr_sms;
	uint32_t clock_khz;
	uint64_t id;
	uint64_t heap; /* the device address of an mg_heap, or 0 */
	uint64_t grid_barrier; /* that of 8 bytes for a cooperative launch, or 0 */
	/* Unless these are 0, an mg_sm_block stands for a whole cluster, and an index counts those. */
	uint8_t cluster[3];
};

enum mg_sm_result {
	MG_SM_DONE,
	MG_SM_PREEMPTED, /* out of fuel */
	MG_SM_SPINNING, /* it waits for memory to change: run something else first */
	MG_SM_TRAPPED,
};

/* Room for one resident block, to be reused for any blocks of any launch of the same kernel. */
struct mg_sm_block *mg_sm_block_alloc(const struct mg_sm_kernel *kernel);
void mg_sm_block_free(struct mg_sm_block *block);
/* Readies @block for @launch, growing it if need be. Returns 0 or -ENOMEM. */
int mg_sm_block_bind(struct mg_sm_block *block, const struct mg_sm_launch *launch);
/* Makes it the block of that launch whose index, counting x fastest, is @index. */
void mg_sm_block_start(struct mg_sm_block *block, uint64_t index, uint32_t sm);
/*
 * Runs or resumes a block. Loops and calls burn @fuel, roughly one unit for each warp
 * instruction, and the block suspends soon after it falls below zero.
 */
enum mg_sm_result mg_sm_block_run(struct mg_sm_block *block, struct mg_sm_memory *memory,
				  int64_t *fuel, struct mg_trap *trap);
/*
 * The same, but while blocks end and fuel is left, it starts those from *@next up to @end in the
 * same place, and advances *@next. They must directly follow the block at hand. The result is that
 * of the last one started.
 */
enum mg_sm_result mg_sm_block_run_on(struct mg_sm_block *block, uint64_t *next, uint64_t end,
				     struct mg_sm_memory *memory, int64_t *fuel,
				     struct mg_trap *trap);

#endif
