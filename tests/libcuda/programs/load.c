// SPDX-License-Identifier: MIT
/* Loads a file as a module, and prints how that went. */
#include <cuda.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	unsigned int count = 0;
	CUcontext context;
	const char *name;
	CUmodule module;
	CUresult ret = cuInit(0) ?: cuCtxCreate(&context, NULL, 0, 0);

	ret = ret ?: cuModuleLoad(&module, argv[1]);
	cuGetErrorName(ret ?: cuModuleGetFunctionCount(&count, module), &name);
	printf("%s %u\n", name, count);
	return 0;
}
