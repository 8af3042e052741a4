// SPDX-License-Identifier: MIT
/* Prints what both APIs say of attributes or errors, in the columns of the recordings. */
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <string.h>

static void print_errors(void)
{
	const char *name, *text;

	puts("api\tcode\tname\tstring");
	for (int code = 0; code < 1000; code++)
		if (!strncmp(cudaGetErrorName(code), "cuda", 4))
			printf("runtime\t%d\t%s\t%s\n", code, cudaGetErrorName(code),
			       cudaGetErrorString(code));
	for (int code = 0; code < 1000; code++)
		if (!cuGetErrorName(code, &name) && !cuGetErrorString(code, &text))
			printf("driver\t%d\t%s\t%s\n", code, name, text);
}

static void print_attributes(int by_driver)
{
	struct cudaDeviceProp properties;
	size_t total = 0;
	int value;

	cuInit(0);
	for (int number = 1; number < 1000; number++)
		if (by_driver ? !cuDeviceGetAttribute(&value, number, 0) :
				!cudaDeviceGetAttribute(&value, number, 0))
			printf("%d\t%d\n", number, value);
	if (by_driver)
		cuDeviceTotalMem(&total, 0);
	else if (!cudaGetDeviceProperties(&properties, 0))
		total = properties.totalGlobalMem;
	printf("-\t%zu\n", total);
}

int main(int argc, char **argv)
{
	if (argc < 2)
		print_errors();
	else
		print_attributes(!strcmp(argv[1], "driver"));
	return 0;
}
