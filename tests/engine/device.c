// SPDX-License-Identifier: MIT
#include <limits.h>
#include <sys/mman.h>

#include "device.h"

#define BASE (DATA_ADDRESS - 2 * MG_PAGE_SIZE)
#define SIZE (32ull << 30)
#define SEGMENT (DATA_ADDRESS + 2 * DATA_SIZE)
#define MAPPED 0x2u
#define MAX_RESIDENT 8
#define SLICE_FUEL 20000

struct device device;
static uint8_t *window, pages[(SIZE >> MG_PAGE_SHIFT) + 1];

void *device_map(int64_t offset)
{
	uint8_t *page = (uint8_t *)device.data + offset;

	device.pages[offset >> MG_PAGE_SHIFT] = MAPPED | MG_PAGE_DIRECT;
	CHECK(!mprotect(page, MG_PAGE_SIZE, PROT_READ | PROT_WRITE));
	return memset(page, 0, MG_PAGE_SIZE);
}

void device_reset(void)
{
	char compiler[PATH_MAX];

	snprintf(compiler, sizeof(compiler), "%s/lib/mockgpu/mockgpu-ptxc", getenv("BUILD"));
	mg_sm_set_compiler(compiler);
	/* Whatever a kernel touches without leave crashes the test. */
	window = window ?:
			  mmap(NULL, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
			       -1, 0);
	CHECK(window != MAP_FAILED);
	memset(&device, 0, sizeof(device));
	device.data = (uint32_t *)(window + (DATA_ADDRESS - BASE));
	device.pages = pages + ((DATA_ADDRESS - BASE) >> MG_PAGE_SHIFT);
	for (uint64_t offset = 0; offset < DATA_SIZE; offset += MG_PAGE_SIZE)
		device_map(offset);
}

static bool check(struct mg_sm_memory *memory, uint64_t address, size_t size, bool write,
		  struct mg_trap *trap)
{
	uint64_t offset = address - BASE;

	device.nr_checks++;
	*trap = (struct mg_trap){ .flags = write ? MG_TRAP_WRITE : 0, .address = address };
	if (offset >= SIZE || !pages[offset >> MG_PAGE_SHIFT] ||
	    !pages[(offset + size - 1) >> MG_PAGE_SHIFT])
		trap->kind = MG_TRAP_UNMAPPED;
	else if (device.poisoned - address < size)
		trap->kind = MG_TRAP_DRAM_ECC;
	return !trap->kind;
}

static void print(struct mg_sm_memory *memory, const char *text, size_t size, bool is_error)
{
	char *log = is_error ? device.errors : device.printed;

	CHECK(strlen(log) + size < sizeof(device.printed));
	memcpy(log + strlen(log), text, size);
}

static void place_variables(const struct mg_module_desc *desc)
{
	uint8_t *segment = device_map(SEGMENT - DATA_ADDRESS);

	CHECK(desc->segment_size <= MG_PAGE_SIZE);
	memcpy(segment, mg_desc_init(desc), desc->init_size);
	for (uint32_t i = 0; i < desc->nr_relocs; i++)
		*(uint64_t *)(segment + mg_desc_relocs(desc)[i].offset) += SEGMENT;
}

static void run_blocks(struct run *run, const struct mg_sm_launch *launch)
{
	uint64_t total = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2], started = 0,
		 done = 0;
	struct mg_sm_block *blocks[MAX_RESIDENT];
	bool busy[MAX_RESIDENT] = { 0 };

	for (int i = 0; i < MAX_RESIDENT; i++) {
		blocks[i] = mg_sm_block_alloc(launch->kernel);
		CHECK(blocks[i] && !mg_sm_block_bind(blocks[i], launch));
	}
	for (uint32_t turn = 0, slices = 0; done < total && run->result != MG_SM_TRAPPED; turn++) {
		struct mg_sm_memory memory = { BASE, SIZE, window, pages, check, print, 0 };
		int64_t fuel = run->fuel ?: SLICE_FUEL;
		int i = turn % MAX_RESIDENT;
		uint64_t first, end;

		if (!busy[i] && started == total)
			continue;
		if (!busy[i])
			mg_sm_block_start(blocks[i], started++, i);
		first = started;
		end = busy[i] ? first : min(first + run->batch, total);
		run->result =
			mg_sm_block_run_on(blocks[i], &started, end, &memory, &fuel, &run->trap);
		busy[i] = run->result != MG_SM_DONE;
		done += started - first + !busy[i];
		run->nr_spins += run->result == MG_SM_SPINNING;
		if (++slices == run->max_slices)
			break;
	}
	for (int i = 0; i < MAX_RESIDENT; i++)
		mg_sm_block_free(blocks[i]);
}

void run_kernel(struct run *run)
{
	_Alignas(16) uint64_t args[2] = { DATA_ADDRESS };
	struct mg_sm_launch launch = { .args = args,
				       .segment = SEGMENT,
				       .dynamic_shared = run->dynamic_shared,
				       .stack_size = 1024,
				       .nr_sms = MAX_RESIDENT,
				       .clock_khz = 1000000 };
	struct mg_sm_load load = { .cancel_fd = -1 };
	struct mg_sm_module *module;
	struct mg_sm_kernel *kernel;

	for (int i = 0; i < 3; i++) {
		run->block[i] = run->block[i] ?: 1;
		launch.grid[i] = run->grid[i] ?: 1;
	}
	if (mg_sm_module_load(run->ptx, run->ptx_size ?: strlen(run->ptx) + 1, &module, &load) ||
	    mg_sm_kernel_load(module, run->kernel, run->block, &kernel, &load))
		test_fail(__FILE__, __LINE__, "%s", load.message);
	place_variables(mg_sm_module_desc(module));
	launch.kernel = kernel;
	run->result = MG_SM_DONE;
	run_blocks(run, &launch);
	mg_sm_kernel_free(kernel);
	mg_sm_module_free(module);
}

struct mg_trap trap_of(const char *ptx, uint32_t threads)
{
	struct run run = { .ptx = ptx, .block = { threads } };

	run_kernel(&run);
	CHECK_EQ(run.result, run.trap.kind ? MG_SM_TRAPPED : MG_SM_DONE);
	return run.trap;
}

int try_load(const char *ptx, struct mg_sm_load *load)
{
	struct mg_sm_module *module;
	struct mg_sm_kernel *kernel;
	int status = mg_sm_module_load(ptx, strlen(ptx) + 1, &module, load);

	if (status)
		return status;
	status = mg_sm_kernel_load(module, 0, (uint32_t[]){ 32, 1, 1 }, &kernel, load);
	if (!status)
		mg_sm_kernel_free(kernel);
	mg_sm_module_free(module);
	return status;
}

static FILE *stream;
static char *text;
static size_t text_size;

FILE *text_begin(void)
{
	free(text);
	stream = open_memstream(&text, &text_size);
	CHECK(stream);
	return stream;
}

const char *text_end(void)
{
	CHECK(!fclose(stream));
	return text;
}
