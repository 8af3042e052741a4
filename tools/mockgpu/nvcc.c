// SPDX-License-Identifier: MIT
/*
 * Steers nvcc through the two variables that it reads, which reach it however a build finds it:
 * on PATH, by its full name or through CMake. What the user put in them stays.
 */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "nvcc.h"
#include "util/tree.h"

/*
 * These come last, to beat a build's own "-cudart static". With -lineinfo, ptxas copies its input
 * into the machine code, so a build that asks for none still keeps the PTX of each architecture.
 * Its warnings are about machine code, which is never run, and -G would add one about -lineinfo.
 */
#define LAST_FLAGS "-cudart shared -Xptxas -lineinfo,--disable-warnings"

/* nvcc hands its commands to a shell, with paths in double quotes. */
#define SPECIAL_IN_QUOTES "\"$`\\"

static int add_flags(const char *variable, const char *before, const char *after)
{
	const char *own = getenv(variable) ?: "";
	char *all;
	int ret;

	if (strstr(own, before) && strstr(own, after))
		return 0;
	if (asprintf(&all, "%s%s%s%s", before, *own && *before ? " " : "", own, after) < 0)
		return -ENOMEM;
	ret = setenv(variable, all, 1) ? -errno : 0;
	free(all);
	return ret;
}

/* The first -lcudart_static that the linker finds is then ours, which names the shared library. */
static int search_our_libraries_first(const char *top)
{
	char flag[PATH_MAX + sizeof("-L\"/" MG_PRIVATE_DIR "\"")];

	if (strpbrk(top, SPECIAL_IN_QUOTES))
		return 0;
	if (snprintf(flag, sizeof(flag), "-L\"%s/" MG_PRIVATE_DIR "\"", top) >= (int)sizeof(flag))
		return -ENAMETOOLONG;
	return add_flags("NVCC_PREPEND_FLAGS", flag, "");
}

int mg_nvcc_prepare_environment(const char *top)
{
	int ret = search_our_libraries_first(top);

	return ret ?: add_flags("NVCC_APPEND_FLAGS", "", " " LAST_FLAGS);
}
