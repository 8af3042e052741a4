// SPDX-License-Identifier: MIT
/*
 * Libraries: device code that belongs to no context. One becomes a module in each context that
 * uses it, and its kernels become functions there.
 */
#include <pthread.h>

#include "image.h"

struct CUkern_st {
	struct list_head node;
	CUlibrary library;
	char *name;
	/* What has been set, by device, for the functions that are still to come. */
	unsigned int is_set[MG_MAX_GPUS];
	int attributes[MG_MAX_GPUS][CU_FUNC_ATTRIBUTE_MAX];
};

struct CUlib_st {
	struct image image;
	/** @lock: Guards all below, and its kernels' attributes. */
	pthread_mutex_t lock;
	struct list_head kernels;
	CUmodule *modules; /* some may have ended with their contexts */
	size_t nr_modules;
};

static CUresult check(const void *handle, enum object_kind kind)
{
	if (libcuda_find(handle, kind))
		return CUDA_SUCCESS;
	return libcuda_ready() ?: CUDA_ERROR_INVALID_HANDLE;
}

/* NULL if the module has ended. */
static CUcontext context_of_locked(CUlibrary library, size_t index)
{
	const struct object *module = libcuda_find(library->modules[index], OBJECT_MODULE);

	return module && module->library == library ? module->context : NULL;
}

static CUresult apply_attributes_locked(CUkernel kernel, CUmodule module, CUdevice device)
{
	CUfunction function;
	CUresult ret = cuModuleGetFunction(&function, module, kernel->name);

	for (int i = 0; !ret && i < CU_FUNC_ATTRIBUTE_MAX; i++)
		if (kernel->is_set[device] & BIT(i))
			ret = cuFuncSetAttribute(function, i, kernel->attributes[device][i]);
	return ret;
}

static CUresult module_in_locked(CUlibrary library, CUcontext context, CUmodule *module)
{
	size_t place = library->nr_modules;
	struct jit jit = { 0 };
	CUmodule *modules;
	CUkernel kernel;
	CUresult ret;

	for (size_t i = 0; i < library->nr_modules; i++) {
		CUcontext owner = context_of_locked(library, i);

		*module = library->modules[i];
		if (owner == context)
			return CUDA_SUCCESS;
		place = owner ? place : i;
	}
	modules = reallocarray(library->modules, library->nr_modules + 1, sizeof(CUmodule));
	if (!modules)
		return CUDA_ERROR_OUT_OF_MEMORY;
	library->modules = modules;
	ret = jit_end(&jit, libcuda_load(&library->image, context, library, module, &jit));
	if (ret)
		return ret;
	modules[place] = *module;
	library->nr_modules = max(library->nr_modules, place + 1);
	list_for_each_entry(kernel, &library->kernels, node)
		ret = ret ?: apply_attributes_locked(kernel, *module, context->device);
	return ret;
}

static CUresult module_in(CUlibrary library, CUcontext context, CUmodule *module)
{
	CUresult ret;

	pthread_mutex_lock(&library->lock);
	ret = module_in_locked(library, context, module);
	pthread_mutex_unlock(&library->lock);
	return ret;
}

/* The current context, or any that will do for a question about the code. */
static CUresult any_context(CUcontext *context)
{
	return libcuda_current(context) ? libcuda_context_on(0, context) : CUDA_SUCCESS;
}

static CUresult any_module(CUlibrary library, CUmodule *module)
{
	CUcontext context;

	return FIRST_ERROR(check(library, OBJECT_LIBRARY), any_context(&context),
			   module_in(library, context, module));
}

static void release_library(void *handle)
{
	CUlibrary library = handle;

	for (size_t i = 0; i < library->nr_modules; i++) {
		if (!context_of_locked(library, i))
			continue;
		libcuda_forget(library->modules[i]);
		mg_module_unload((struct mg_module *)library->modules[i]);
	}
	pthread_mutex_destroy(&library->lock);
	image_free(&library->image);
	free(library->modules);
	free(library);
}

static CUresult create(CUlibrary *result, const void *code, size_t size, struct jit *jit)
{
	struct image image = { 0 };
	CUcontext context;
	CUresult ret = FIRST_ERROR(any_context(&context), libcuda_require(result),
				   image_add(&image, code, size, context->device, jit));
	CUlibrary library = ret ? NULL : calloc(1, sizeof(*library));

	if (!library) {
		image_free(&image);
		return ret ?: CUDA_ERROR_OUT_OF_MEMORY;
	}
	library->image = image;
	pthread_mutex_init(&library->lock, NULL);
	INIT_LIST_HEAD(&library->kernels);
	*result = library;
	return libcuda_adopt(NULL, OBJECT_LIBRARY, library, release_library);
}

static CUresult check_options(const CUlibraryOption *options, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (!options || options[i] >= CU_LIBRARY_NUM_OPTIONS)
			return CUDA_ERROR_INVALID_VALUE;
	return libcuda_ready();
}

CUresult cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *jit_options,
			   void **jit_values, unsigned int jit_count, CUlibraryOption *options,
			   void **values, unsigned int count)
{
	struct jit jit;

	return FIRST_ERROR(check_options(options, count),
			   jit_begin(&jit, jit_count, jit_options, jit_values),
			   jit_end(&jit, create(library, image, 0, &jit)));
}

CUresult cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *jit_options,
			       void **jit_values, unsigned int jit_count, CUlibraryOption *options,
			       void **values, unsigned int count)
{
	struct jit jit;
	CUresult ret = check_options(options, count) ?:
			       jit_begin(&jit, jit_count, jit_options, jit_values);
	size_t size = 0;
	char *data;

	if (ret)
		return ret;
	ret = image_read_file(path, &data, &size, &jit) ?: create(library, data, size, &jit);
	free(data);
	return jit_end(&jit, ret);
}

CUresult cuLibraryUnload(CUlibrary library)
{
	CUresult ret = check(library, OBJECT_LIBRARY);

	if (ret)
		return ret;
	libcuda_forget(library);
	release_library(library);
	return CUDA_SUCCESS;
}

static void release_kernel(void *handle)
{
	CUkernel kernel = handle;

	list_del(&kernel->node);
	free(kernel->name);
	free(kernel);
}

static CUresult get_kernel_locked(CUlibrary library, const char *name, CUkernel *result)
{
	CUkernel kernel;

	list_for_each_entry(kernel, &library->kernels, node) {
		*result = kernel;
		if (!strcmp(kernel->name, name))
			return CUDA_SUCCESS;
	}
	kernel = calloc(1, sizeof(*kernel));
	if (kernel)
		kernel->name = strdup(name);
	if (!kernel || !kernel->name) {
		free(kernel);
		return CUDA_ERROR_OUT_OF_MEMORY;
	}
	kernel->library = library;
	list_add(&kernel->node, &library->kernels);
	*result = kernel;
	return libcuda_adopt(libcuda_find(library, OBJECT_LIBRARY), OBJECT_KERNEL, kernel,
			     release_kernel);
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
	CUfunction function;
	CUmodule module;
	CUresult ret = FIRST_ERROR(any_module(library, &module), libcuda_require(kernel),
				   cuModuleGetFunction(&function, module, name));

	if (ret)
		return ret;
	pthread_mutex_lock(&library->lock);
	ret = get_kernel_locked(library, name, kernel);
	pthread_mutex_unlock(&library->lock);
	return ret;
}

CUresult cuLibraryGetKernelCount(unsigned int *count, CUlibrary library)
{
	CUmodule module;

	return any_module(library, &module) ?: cuModuleGetFunctionCount(count, module);
}

CUresult cuLibraryEnumerateKernels(CUkernel *kernels, unsigned int room, CUlibrary library)
{
	unsigned int count;
	CUmodule module;
	CUresult ret = FIRST_ERROR(any_module(library, &module), libcuda_require(kernels),
				   cuModuleGetFunctionCount(&count, module));

	for (unsigned int i = 0; !ret && i < min(count, room); i++)
		ret = cuLibraryGetKernel(&kernels[i], library,
					 mg_module_kernel_name((struct mg_module *)module, i));
	return ret;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
	return FIRST_ERROR(libcuda_enter(), libcuda_require(module), any_module(library, module));
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name)
{
	CUmodule module;

	return cuLibraryGetModule(&module, library) ?:
						      cuModuleGetGlobal(address, size, module, name);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library,
			     const char *name)
{
	struct mg_pointer_info info;
	CUdeviceptr found;
	CUmodule module;
	CUresult ret = FIRST_ERROR(any_module(library, &module),
				   cuModuleGetGlobal(&found, NULL, module, name),
				   libcuda_locate(found, &info));

	if (!ret && info.kind != MG_MEMORY_MANAGED)
		return CUDA_ERROR_NOT_FOUND;
	return ret ?: cuModuleGetGlobal(address, size, module, name);
}

CUresult libcuda_kernel_in(CUkernel kernel, CUcontext context, CUfunction *function)
{
	CUmodule module;

	return FIRST_ERROR(check(kernel, OBJECT_KERNEL),
			   module_in(kernel->library, context, &module),
			   cuModuleGetFunction(function, module, kernel->name));
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
	CUcontext context;

	return libcuda_current(&context) ?: libcuda_kernel_in(kernel, context, function);
}

CUresult cuKernelGetLibrary(CUlibrary *library, CUkernel kernel)
{
	CUresult ret = check(kernel, OBJECT_KERNEL) ?: libcuda_require(library);

	if (!ret)
		*library = kernel->library;
	return ret;
}

CUresult cuKernelGetName(const char **name, CUkernel kernel)
{
	CUresult ret = check(kernel, OBJECT_KERNEL) ?: libcuda_require(name);

	if (!ret)
		*name = kernel->name;
	return ret;
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size)
{
	CUfunction function;

	return cuKernelGetFunction(&function, kernel) ?:
		       cuFuncGetParamInfo(function, index, offset, size);
}

static CUresult function_on(CUkernel kernel, CUdevice device, CUfunction *function)
{
	CUcontext context;

	return libcuda_context_on(device, &context) ?: libcuda_kernel_in(kernel, context, function);
}

CUresult cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
			      CUdevice device)
{
	CUfunction function;

	return function_on(kernel, device, &function) ?:
		       cuFuncGetAttribute(value, attribute, function);
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
			      CUdevice device)
{
	CUfunction function;
	CUresult ret = function_on(kernel, device, &function) ?:
			       cuFuncSetAttribute(function, attribute, value);
	CUlibrary library;

	if (ret)
		return ret;
	library = kernel->library;
	pthread_mutex_lock(&library->lock);
	kernel->is_set[device] |= BIT(attribute);
	kernel->attributes[device][attribute] = value;
	for (size_t i = 0; !ret && i < library->nr_modules; i++) {
		CUcontext context = context_of_locked(library, i);

		if (context && context->device == device)
			ret = apply_attributes_locked(kernel, library->modules[i], device);
	}
	pthread_mutex_unlock(&library->lock);
	return ret;
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device)
{
	CUfunction function;

	return function_on(kernel, device, &function) ?: cuFuncSetCacheConfig(function, preference);
}
