// SPDX-License-Identifier: MIT
/* Code that a program loads while it runs. */
#include <errno.h>
#include <stdlib.h>

#include "load.h"
#include "runtime/front/fatbin.h"

static cudaError_t load(cudaLibrary_t *library, const void *code, size_t size)
{
	char *text = NULL;
	int device;
	cudaError_t ret = FIRST_ERROR(cudart_require(library), cudart_current_device(&device),
				      cudart_extract(code, size, device, &text));

	if (!ret)
		*library = (cudaLibrary_t)cudart_add_library(text);
	return ret;
}

/* The options tune NVIDIA's compiler, and mean nothing here. */
cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
				enum cudaJitOption *jit_options, void **jit_values,
				unsigned int nr_jit_options, enum cudaLibraryOption *options,
				void **values, unsigned int nr_options)
{
	const struct fatbin_wrapper *wrapper = code;

	if (!code)
		return cudart_fail(cudaErrorInvalidValue);
	if (fatbin_has_magic(code, sizeof(*wrapper), &(uint32_t){ FATBIN_WRAPPER_MAGIC }))
		code = wrapper->code;
	return load(library, code, front_elf_object(code).readable);
}

cudaError_t cudaLibraryLoadFromFile(cudaLibrary_t *library, const char *path,
				    enum cudaJitOption *jit_options, void **jit_values,
				    unsigned int nr_jit_options, enum cudaLibraryOption *options,
				    void **values, unsigned int nr_options)
{
	cudaError_t ret;
	size_t size;
	char *code;
	int error;

	if (!path)
		return cudart_fail(cudaErrorInvalidValue);
	error = front_read_file(path, &code, &size);
	if (error)
		ret = cudart_fail(error == -ENOENT ? cudaErrorFileNotFound :
						     cudaErrorInvalidKernelImage);
	else
		ret = load(library, code, size + 1);
	free(code);
	return ret;
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library)
{
	return cudart_remove_library((struct image *)library);
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name)
{
	struct mg_module *module;
	struct mg_kernel *found;

	return FIRST_ERROR(cudart_library_module((struct image *)library, &module),
			   cudart_require(kernel),
			   cudart_core(mg_module_get_kernel(module, name, &found)),
			   cudart_library_kernel((struct image *)library, name, kernel));
}

cudaError_t cudaLibraryGetGlobal(void **pointer, size_t *size, cudaLibrary_t library,
				 const char *name)
{
	struct mg_module *module;

	return FIRST_ERROR(cudart_require(pointer || size),
			   cudart_library_module((struct image *)library, &module),
			   cudart_core(mg_module_get_symbol(module, name, pointer, size)));
}

cudaError_t cudaLibraryGetManaged(void **pointer, size_t *size, cudaLibrary_t library,
				  const char *name)
{
	return cudaLibraryGetGlobal(pointer, size, library, name);
}

cudaError_t cudaLibraryGetKernelCount(unsigned int *count, cudaLibrary_t library)
{
	struct mg_module *module;

	return FIRST_ERROR(cudart_require(count),
			   cudart_library_module((struct image *)library, &module),
			   cudart_core(mg_module_count_kernels(module, count)));
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned int count,
					cudaLibrary_t library)
{
	struct mg_module *module;
	unsigned int all = 0;
	cudaError_t ret = FIRST_ERROR(cudart_require(kernels),
				      cudart_library_module((struct image *)library, &module),
				      cudart_core(mg_module_count_kernels(module, &all)));

	for (unsigned int i = 0; !ret && i < min(count, all); i++)
		ret = cudart_library_kernel((struct image *)library,
					    mg_module_kernel_name(module, i), &kernels[i]);
	return ret;
}
