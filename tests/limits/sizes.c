// SPDX-License-Identifier: MIT
/* Each stated limit: what is within it works, and what is past it is refused in little memory. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <zstd.h>

#include "mockgpu.h"
#include "runtime/front/fatbin.h"
#include "tests/node/fixture.h"
#include "tests/node/kernels.h"
#include "uapi/manage.h"
#include "uapi/module.h"
#include "uapi/queue.h"

#define MEMORY_CAP (384ul << 20)
#define HEADER ".version 7.0\n.target sm_35\n.address_size 64\n"
#define KERNEL HEADER ".visible .entry k() { .reg .b32 %r; "

/* For this process and the node that it starts, whose stacks count: one for each core. */
static void cap_memory(void)
{
	keep_to_cores(2);
	CHECK_EQ(setrlimit(RLIMIT_DATA, &(struct rlimit){ MEMORY_CAP, MEMORY_CAP }), 0);
}

static void check_refusal(const char *start, const char *piece, size_t count, const char *end,
			  const char *reason)
{
	size_t size = strlen(start) + strlen(piece) * count + strlen(end) + 1;
	/* Shared, so that the text itself does not count against the cap. */
	char *text = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	const struct mg_dim3 one = { 1, 1, 1 };
	struct mg_module *module;
	struct mg_kernel *kernel;
	enum mg_error error;
	char *next;

	CHECK(text != MAP_FAILED);
	next = stpcpy(text, start);
	while (count--)
		next = stpcpy(next, piece);
	stpcpy(next, end);
	error = mg_module_load(&module, text) ?: mg_module_get_kernel(module, "k", &kernel);
	CHECK_EQ(error ?: mg_launch(kernel, one, one, 0, NULL, NULL), MG_ERROR_INVALID_PTX);
	CHECK_HAS(mg_error_detail(), reason);
	munmap(text, size);
	CHECK_EQ(mg_module_load(&module, kernels_ptx), MG_SUCCESS);
}

TEST(limit_on_ptx)
{
	cap_memory();
	check_refusal(HEADER, "// sixteen bytes", MG_MAX_PTX_SIZE / 16, "", "at most 256 MiB");
	check_refusal(KERNEL, "{", 10000000, "", "nested more than 128");
	check_refusal(KERNEL "mov.b32 %r, ", "(", 10000000, "", "nested more than 128");
	check_refusal(HEADER ".global .b8 a", "[1]", 1000000, ";", "dimensions");
	check_refusal(KERNEL, "", 0, ".reg .b32 %x<2000000000>; }", "over the limit of 1048576");
	check_refusal(KERNEL, "add.u32 %r, %r, 1;", 3000000, "}", "250000 instructions");
	check_refusal(KERNEL "bra end; {", "{ add.u32 %r, %r, 1; }", 3000000, "} end: ret; }",
		      "250000 instructions");
}

/* A few kilobytes that would unpack to @size bytes, with a header that claims @claimed. */
static int unpack_bomb(size_t size, uint64_t claimed, struct fatbin_ptx *ptx)
{
	static struct {
		uint32_t magic, version;
		uint64_t entries_size;
		uint16_t kind, entry_version;
		uint32_t header_size;
		uint64_t payload_size, compressed_size, unused[2], flags, more_unused, plain_size;
		char payload[1 << 16];
	} bomb = { FATBIN_MAGIC,   FATBIN_VERSION_AND_SIZE, sizeof(bomb) - 16,
		   .kind = 1,	   .header_size = 64,	    .payload_size = sizeof(bomb.payload),
		   .flags = 0x8000 };
	void *zeros = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	bomb.compressed_size = ZSTD_compress(bomb.payload, sizeof(bomb.payload), zeros, size, 1);
	CHECK(!ZSTD_isError(bomb.compressed_size));
	munmap(zeros, size);
	bomb.plain_size = claimed;
	return fatbin_extract(&bomb, sizeof(bomb), 90, ptx);
}

TEST(limit_on_decompressed_size)
{
	struct fatbin_ptx ptx;

	cap_memory();
	CHECK_EQ(unpack_bomb(1 << 20, 1 << 20, &ptx), 0);
	free(ptx.text);
	CHECK_EQ(unpack_bomb(2 * MEMORY_CAP, 2 * MEMORY_CAP, &ptx), -EINVAL);
	CHECK_HAS(ptx.problem, "larger than 256 MiB");
	CHECK_EQ(unpack_bomb(2 * MEMORY_CAP, 1 << 20, &ptx), -EINVAL);
	CHECK_HAS(ptx.problem, "does not decompress");
}

TEST(limit_on_clients)
{
	pid_t clients[MG_MAX_CHANNELS];
	void *memory;

	cap_memory();
	node_up("");
	for (int i = 0; i < MG_MAX_CHANNELS; i++)
		clients[i] = job_start("client", 0, "check", "wait=never");
	CHECK_EQ(mg_malloc(&memory, 1), MG_ERROR_DEVICE_UNAVAILABLE);
	CHECK_HAS(mg_error_detail(), "48 processes are using the GPU");
	for (int i = 0; i < MG_MAX_CHANNELS; i++)
		job_kill(clients[i]);
	CHECK_EQ(node_number(".gpus[0].processes | length"), 0);
	CHECK_EQ(mg_malloc(&memory, 1), MG_SUCCESS);
	node_down();
}

TEST(limit_on_queues)
{
	static struct mg_stream *streams[2 * MG_MAX_STREAMS];
	static uint8_t got[ARRAY_SIZE(streams)];
	uint8_t *bytes;

	cap_memory();
	CHECK_EQ(mg_malloc((void **)&bytes, sizeof(got)), MG_SUCCESS);
	for (size_t i = 0; i < ARRAY_SIZE(streams); i++) {
		CHECK_EQ(mg_stream_create(&streams[i], 0), MG_SUCCESS);
		CHECK_EQ(mg_memset_async(bytes + i, i % 251, 1, streams[i]), MG_SUCCESS);
	}
	CHECK_EQ(mg_memcpy(got, bytes, sizeof(got)), MG_SUCCESS);
	for (size_t i = 0; i < ARRAY_SIZE(got); i++)
		CHECK_EQ(got[i], i % 251);
}

TEST(limit_on_the_log)
{
	need_fuse();
	cap_memory();
	node_up("");
	SH("awk 'BEGIN { for (i = 1; i <= 10000; i++) { printf \"line %%d %%0900d\\n\", i, 0; fflush() } }' >node/fs/dev/kmsg");
	CHECK_STR(SH("mockgpu log | awk 'length > 600 { long++ } END { print NR, long + 0 }'"),
		  "8192 0\n");
	CHECK_HAS(SH("mockgpu log | tail -n1"), "line 10000 ");
	node_down();
}
