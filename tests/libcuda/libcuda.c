// SPDX-License-Identifier: MIT
/* The driver API: against an H100's recordings, beside the runtime API, and with nvcc's files. */
#include "tests/lib/test.h"

#define SOURCES "\"$TOP\"/tests/libcuda/programs/"
#define PROGRAMS "\"$BUILD\"/tests/libcuda-programs/"
#define MIXED "mockgpu run --gpus 2 -- " PROGRAMS "mixed.cu-cc "

TEST(driver_api_as_on_an_h100)
{
	SH("mockgpu run -- " PROGRAMS "api.c-cc >got && diff got " SOURCES "api.out");
}

TEST(errors_as_on_an_h100)
{
	SH(PROGRAMS "tables.c-cc >got && diff got " SOURCES "errors.tsv");
}

TEST(attributes_as_on_an_h100)
{
	SH("tail -n +2 " SOURCES "attributes.tsv | cut -f1,3 >wanted");
	SH("mockgpu run --config recorded -- " PROGRAMS "tables.c-cc driver | diff - wanted");
	SH("mockgpu run --config recorded -- " PROGRAMS "tables.c-cc runtime | diff - wanted");
}

#define MIXED_TEST(name)         \
	TEST(name)               \
	{                        \
		SH(MIXED #name); \
	}

MIXED_TEST(runtime_binds_the_primary_context)
MIXED_TEST(runtime_follows_a_created_context)
MIXED_TEST(destroy_returns_memory)
MIXED_TEST(peers)
MIXED_TEST(stream_zero_is_the_threads_own)
MIXED_TEST(stream_waits_for_a_value)
MIXED_TEST(value_in_registered_memory)
MIXED_TEST(context_forgets_what_a_stream_frees)
MIXED_TEST(both_apis_have_the_same_limits)
MIXED_TEST(mapping_admits_chosen_devices)

TEST(unsupported_call_is_named_once)
{
	CHECK_STR(SH(MIXED "unsupported"),
		  "mockgpu: cuGraphicsUnregisterResource is not supported\n");
}

static void build_loader(void)
{
	/* A toolkit's stub must not stand in for our library. */
	SH("env -u LIBRARY_PATH mockgpu run cc " SANITIZER_LIBRARY " " SOURCES
	   "load.c -lcuda -o load");
}

TEST(plain_compiler_builds_a_program)
{
	build_loader();
	SH("printf '.version 8.0\\r\\n.target\\tsm_75\\r\\n.address_size 64\\r\\n"
	   ".entry k() { ret; }\\r\\n' >k.ptx");
	CHECK_STR(SH("mockgpu run ./load k.ptx"), "CUDA_SUCCESS 1\n");
	CHECK_HAS(SH("mockgpu run ./load ."), "CUDA_ERROR_FILE_NOT_FOUND");
}

TEST(nvcc_containers)
{
	test_need_program("nvcc");
	build_loader();
	SH("echo '__global__ void k() {}' >k.cu && nvcc -ptx k.cu && nvcc -fatbin k.ptx && "
	   "ptxas -arch=sm_90 k.ptx -o bare.cubin && nvcc -lineinfo -cubin k.cu && "
	   "head -c 100 k.fatbin >cut.fatbin");
	CHECK_STR(SH("mockgpu run ./load k.fatbin"), "CUDA_SUCCESS 1\n");
	CHECK_STR(SH("mockgpu run ./load k.cubin"), "CUDA_SUCCESS 1\n");
	CHECK_HAS(SH("mockgpu run ./load bare.cubin"), "CUDA_ERROR_NO_BINARY_FOR_GPU");
	CHECK_HAS(SH("mockgpu run ./load cut.fatbin"), "CUDA_ERROR_INVALID_IMAGE");
}

/* If this fails, run "make compatibility". */
TEST(compatibility_page_is_current)
{
	SH("diff \"$TOP\"/docs/compatibility.md \"$BUILD\"/compatibility.md");
}
