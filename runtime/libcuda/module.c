// SPDX-License-Identifier: MIT
/* Modules: device code that is loaded in one context. */
#include <pthread.h>

#include "image.h"

static void release_module(void *module)
{
	mg_module_unload(module);
}

CUresult libcuda_load(const struct image *image, CUcontext context, CUlibrary library,
		      CUmodule *result, struct jit *jit)
{
	struct mg_module *module;
	struct object *object;
	CUresult ret =
		FIRST_ERROR(image_load(image, context, &module, jit),
			    libcuda_adopt(context->object, OBJECT_MODULE, module, release_module));

	if (ret)
		return ret;
	object = libcuda_find(module, OBJECT_MODULE);
	object->arch = image->arch;
	object->library = library;
	*result = (CUmodule)module;
	return CUDA_SUCCESS;
}

static CUresult load(CUmodule *module, const void *code, size_t size, struct jit *jit)
{
	struct image image = { 0 };
	CUcontext context;
	CUresult ret = FIRST_ERROR(libcuda_current(&context), libcuda_require(module),
				   image_add(&image, code, size, context->device, jit),
				   libcuda_load(&image, context, NULL, module, jit));

	image_free(&image);
	return ret;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned int count,
			    CUjit_option *options, void **values)
{
	struct jit jit;

	return jit_begin(&jit, count, options, values) ?:
							 jit_end(&jit, load(module, image, 0, &jit));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
	return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
	struct jit jit = { 0 };
	char *data = NULL;
	size_t size;
	CUresult ret = FIRST_ERROR(libcuda_enter(), image_read_file(path, &data, &size, &jit),
				   load(module, data, size, &jit));

	free(data);
	return jit_end(&jit, ret);
}

CUresult cuModuleUnload(CUmodule module)
{
	const struct object *object = libcuda_find(module, OBJECT_MODULE);

	if (!object)
		return libcuda_ready() ?: CUDA_ERROR_INVALID_HANDLE;
	if (object->library)
		return CUDA_ERROR_NOT_PERMITTED;
	libcuda_forget(module);
	return libcuda_core(mg_module_unload((struct mg_module *)module));
}

/* A kernel is compiled at its first launch. */
CUresult cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
	if (mode)
		*mode = CU_MODULE_LAZY_LOADING;
	return libcuda_ready() ?: libcuda_require(mode);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	struct object *parent = libcuda_find(module, OBJECT_MODULE);
	struct mg_kernel *kernel;
	CUresult ret = FIRST_ERROR(
		libcuda_ready(), libcuda_require(function),
		libcuda_core(mg_module_get_kernel((struct mg_module *)module, name, &kernel)));

	if (ret)
		return ret;
	pthread_mutex_lock(&lock);
	if (parent && !libcuda_find(kernel, OBJECT_FUNCTION))
		ret = libcuda_adopt(parent, OBJECT_FUNCTION, kernel, NULL);
	pthread_mutex_unlock(&lock);
	*function = (CUfunction)kernel;
	return ret;
}

/* clang-format off */
FORWARD(cuModuleGetFunctionCount, (unsigned int *count, CUmodule module),
	count ? mg_module_count_kernels((struct mg_module *)module, count) : MG_ERROR_INVALID_VALUE)
FORWARD(cuModuleGetGlobal_v2,
	(CUdeviceptr *address, size_t *size, CUmodule module, const char *name),
	address || size ?
		mg_module_get_symbol((struct mg_module *)module, name, (void **)address, size) :
		MG_ERROR_INVALID_VALUE)
/* clang-format on */

CUresult cuModuleEnumerateFunctions(CUfunction *functions, unsigned int room, CUmodule module)
{
	unsigned int count;
	CUresult ret = cuModuleGetFunctionCount(&count, module) ?: libcuda_require(functions);

	for (unsigned int i = 0; !ret && i < min(count, room); i++)
		ret = cuModuleGetFunction(&functions[i], module,
					  mg_module_kernel_name((struct mg_module *)module, i));
	return ret;
}
