// SPDX-License-Identifier: MIT
/* mockgpu-cc, as people use it. */
#include "cuda.h"

#define COPY_SOURCES "cp " SOURCES "*.cu . && "

TEST(cc_needs_no_set_up)
{
	SH(COPY_SOURCES "env -i PATH=/usr/bin:/bin \"$BUILD\"/bin/mockgpu-cc square.cu -o app");
	CHECK_STR(SH("env -i MOCKGPU_CACHE=\"$MOCKGPU_CACHE\" ./app"), SQUARED);
}

TEST(cc_in_a_moved_tree)
{
	SH("mkdir 'new place' && cd \"$BUILD\" && "
	   "cp -a bin lib include examples \"$OLDPWD/new place\"");
	SH(COPY_SOURCES "'new place'/bin/mockgpu-cc square.cu");
	CHECK_STR(SH("./a.out"), SQUARED);
	CHECK_HAS(SH("ldd a.out | grep libcudart"), "new place");
	CHECK_HAS(SH("ldd 'new place'/examples/matmul | grep libcudart"), "new place");
}

TEST(cc_takes_the_flags_of_nvcc)
{
	SH("mkdir headers && echo '#define seven (SIX + 1)' >headers/seven.h && "
	   "sed 's/= 7/= seven/' " SOURCES "square.cu >square.cpp");
	CHECK_STR(
		SH("mockgpu-cc -x cu -O3 -g -G -std=c++17 -m64 -lineinfo --use_fast_math "
		   "-gencode arch=compute_80,code=sm_80 -Xcompiler -Wall,-fPIC -Xptxas=-v -DSIX=6 "
		   "-Iheaders --pre-include seven.h --default-stream per-thread -MMD -c square.cpp"),
		"");
	CHECK_HAS(SH("cat square.d"), "seven.h");
	CHECK_STR(SH("mockgpu-cc square.o -lcudart -lm -o app -run"), SQUARED);
}

TEST(cc_separate_compilation)
{
	SH(COPY_SOURCES
	   "mockgpu-cc -dc caller.cu callee.cu && mockgpu-cc -lib callee.o -o libcallee.a");
	SH("mockgpu-cc -dlink caller.o callee.o -o link.o && mockgpu-cc caller.o link.o -L. -lcallee");
	CHECK_STR(SH("./a.out"), LINKED);
}

TEST(cc_headers_compute_what_nvidias_do)
{
	SH("mockgpu-cc -arch=sm_80 -lineinfo " SOURCES "headers.cu && ./a.out >got");
	SH("diff got " SOURCES "headers.out");
}

TEST(cc_plain_c_kernels)
{
	SH("mockgpu-cc -ptx \"$TOP\"/examples/vector_add_kernel.c -o app.ptx");
	SH("mockgpu run -- cc \"$TOP\"/examples/vector_add.c " SANITIZER_LIBRARY
	   " -lmockgpu -o app");
	CHECK_HAS(SH("mockgpu run ./app"), "verified");
}

TEST(cc_names_mistakes)
{
	SH("echo '__global__ void kernel() { nonsense(); }' >bad.cu");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc bad.cu"), "bad.cu:1:28: error");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc"), "no input files");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc gone.cu"), "gone.cu: No such file");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc --frobnicate bad.cu"), "unknown option '--frobnicate'");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc bad.cu -o"), "-o needs a value");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc -arch=fast bad.cu"), "'fast' names no architecture");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc bad.cu -o bad.cu"), "both an input and the output");
	CHECK_STR(SH("ls"), "bad.cu\n");
}

TEST(cc_names_nvidia_libraries)
{
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc " SOURCES "blas.c -lcublas"),
		  "NVIDIA's cuBLAS is not supported");
	SH("echo '#include <cublas_v2.h>' >blas.cu");
	CHECK_HAS(SH_STATUS(1, "mockgpu-cc blas.cu"), "library that mockgpu does not support");
}
