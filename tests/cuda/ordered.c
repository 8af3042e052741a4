// SPDX-License-Identifier: MIT
/* Graphs, callbacks, pools, registered memory, IPC, and CUDA 12's library. */
#include "cuda.h"

TEST(cc_ordered_as_on_an_h100)
{
	SH("mockgpu run -- " PROGRAMS "ordered-cc >got && diff got " SOURCES "ordered.out");
}

TEST(nvcc_ordered_as_on_an_h100)
{
	test_need_program("nvcc");
	SH("mockgpu run -- " PROGRAMS "ordered-nvcc >got && diff got " SOURCES "ordered.out");
}

TEST(cc_ordered_work)
{
	SH("mockgpu run --gpus 2 -- " PROGRAMS "async-cc");
	CHECK_HAS(SH("cat graph.dot"), "wait_for");
}

TEST(cc_ipc)
{
	SH("mockgpu run --gpus 2 -- " PROGRAMS "ipc-cc");
	SH("mockgpu run --gpus 2 --check -- " PROGRAMS "ipc-cc");
}

TEST(cudart_12)
{
	SH("cc " SOURCES "twelve.c " SANITIZER_LIBRARY
	   " \"$BUILD\"/lib/mockgpu/libcudart.so.12 -o app");
	CHECK_HAS(SH("grep -a -o 'libcudart.so.1.' app"), "libcudart.so.12");
	CHECK_STR(SH("mockgpu run ./app"),
		  "12090: 1980000 kHz, major 9, 132 SMs, 232448 shared, type 3, then -1 -1\n");
}
