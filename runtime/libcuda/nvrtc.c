// SPDX-License-Identifier: MIT
/*
 * A cubin keeps its PTX only if it is compiled with -lineinfo. A program that links this library
 * before NVRTC finds this definition first, which passes the call on with that option.
 */
#include <dlfcn.h>
#include <stdlib.h>

#define NVRTC_ERROR_OUT_OF_MEMORY 1
#define NVRTC_ERROR_INTERNAL_ERROR 11

typedef int compile_fn(void *program, int count, const char *const *options);

__attribute__((visibility("default"))) compile_fn nvrtcCompileProgram;

int nvrtcCompileProgram(void *program, int count, const char *const *options)
{
	compile_fn *compile = dlsym(RTLD_NEXT, __func__);
	const char **more;
	int ret;

	if (!compile)
		return NVRTC_ERROR_INTERNAL_ERROR;
	if (count < 0 || (count && !options))
		return compile(program, count, options);
	more = calloc(count + 1ul, sizeof(*more));
	if (!more)
		return NVRTC_ERROR_OUT_OF_MEMORY;
	for (int i = 0; i < count; i++)
		more[i] = options[i];
	more[count] = "-lineinfo";
	ret = compile(program, count + 1, more);
	free(more);
	return ret;
}
