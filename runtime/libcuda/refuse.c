// SPDX-License-Identifier: MIT
/*
 * NVIDIA's own code, be it the static runtime or a library like cuBLAS, first asks for the
 * driver's private tables. Those are refused, and who asked decides what the user is told to do.
 */
#include <dlfcn.h>

#include "entry.h"
#include "libcuda.h"
#include "tables/nvidia_libraries.h"
#include "util/notice.h"

/* The executable or library that this thread last refused a table. It needs no second message. */
static __thread const void *refused;

static Dl_info object_at(const void *address)
{
	Dl_info object;

	return dladdr(address, &object) ? object : (Dl_info){ .dli_fname = "this program" };
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static void explain_refusal(const char *path)
{
	const char *file = basename(path);
	const char *product =
		starts_with(file, "lib") ? mg_nvidia_library(file + strlen("lib")) : NULL;

	/* The compilers work without a table. */
	if (starts_with(file, "libnvrtc") || starts_with(file, "libnvJitLink"))
		return;
	if (product)
		mg_notice("NVIDIA's %s is not supported: it runs only on NVIDIA's own driver",
			  product);
	else if (starts_with(file, "libcudart"))
		mg_notice("the program loaded NVIDIA's %s, which runs only on NVIDIA's own driver. "
			  "Build it with CUDA 13 and no RPATH to the toolkit, and start it with "
			  "\"mockgpu run\", not with \"nvcc -run\".",
			  path);
	else
		mg_notice(
			"%s has the static CUDA runtime linked in, which runs only on NVIDIA's own "
			"driver. Rebuild it under \"mockgpu run\" (mockgpu run make, mockgpu run nvcc "
			"...), or add \"-cudart shared\" to nvcc's flags (in CMake, "
			"-DCMAKE_CUDA_RUNTIME_LIBRARY=Shared).",
			path);
}

CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
	Dl_info caller = object_at(__builtin_return_address(0));

	if (table)
		*table = NULL;
	refused = caller.dli_fbase;
	explain_refusal(caller.dli_fname);
	return CUDA_ERROR_NOT_SUPPORTED;
}

int libcuda_refuse_call(const char *name, const void *caller)
{
	if (refused && object_at(caller).dli_fbase == refused)
		return CUDA_ERROR_NOT_SUPPORTED;
	return libcuda_unsupported(name);
}
