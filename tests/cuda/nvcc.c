// SPDX-License-Identifier: MIT
/* The forms in which nvcc leaves a program, and what its user is told if one cannot run. */
#include "cuda.h"

static void nvcc(const char *wrapper, const char *arguments)
{
	test_need_program("nvcc");
	SH("cp " SOURCES "*.cu . && %s nvcc -o app " SANITIZER_LIBRARY " %s", wrapper, arguments);
}

/* Edits the program's bytes with a sed command. */
static void damage(const char *command)
{
	SH("LC_ALL=C sed -i -E '%s' app", command);
}

static void check_refusal(const char *error, const char *advice)
{
	const char *output = SH_STATUS(1, "mockgpu run ./app");

	CHECK_HAS(output, error);
	CHECK_HAS(output, advice);
}

TEST(fatbin_zstd)
{
	nvcc("", "-cudart shared square.cu");
	CHECK_STR(SH("mockgpu run ./app"), SQUARED);
	damage("s/\\xb5\\x2f\\xfd/bad/g");
	check_refusal("cudaErrorInvalidKernelImage", "is damaged: an entry does not decompress");
}

TEST(fatbin_lz4)
{
	nvcc("", "-cudart shared --compress-mode speed square.cu");
	CHECK_STR(SH("mockgpu run ./app"), SQUARED);
	damage("s/(\\x50\\xed\\x55\\xba.{10})./\\1X/g");
	check_refusal("cudaErrorInvalidKernelImage", "is damaged: its size is wrong");
}

TEST(fatbin_plain)
{
	nvcc("", "-cudart shared -no-compress --default-stream per-thread square.cu");
	CHECK_STR(SH("mockgpu run ./app"), SQUARED);
	damage("s/mul\\.lo/nul.lo/");
	check_refusal("cudaErrorInvalidPtx", "nul.lo");
}

TEST(fatbin_separate_compilation)
{
	nvcc("", "-cudart shared -rdc=true caller.cu callee.cu");
	CHECK_STR(SH("mockgpu run ./app"), LINKED);
}

TEST(fatbin_without_ptx)
{
	nvcc("", "-cudart shared -gencode arch=compute_80,code=sm_80 square.cu");
	check_refusal("cudaErrorNoKernelImageForDevice",
		      "-gencode arch=compute_80,code=compute_80");
}

TEST(nvcc_static_runtime)
{
	nvcc("", "square.cu");
	check_refusal("cudaErrorNotSupported", "add \"-cudart shared\" to nvcc's flags");
}

/* The advice that both refusals give first. */
TEST(nvcc_under_mockgpu_run)
{
	nvcc("mockgpu run --", "-cudart static -gencode arch=compute_80,code=sm_80 square.cu");
	CHECK_STR(SH("mockgpu run ./app"), SQUARED);
}

TEST(nvcc_cublas)
{
	test_need_program("nvcc");
	if (sh("nvcc -cudart none " SOURCES "blas.c -lcublas -o app").status)
		test_skip("the toolkit has no cuBLAS");
	nvcc("", "-cudart shared " SOURCES "blas.c -lcublas");
	check_refusal("NVIDIA's cuBLAS is not supported", "only on NVIDIA's own driver");
}

TEST(nvcc_device_features)
{
	test_need_program("nvcc");
	CHECK_STR(SH("mockgpu run -- " PROGRAMS "features-nvcc"), "");
}
