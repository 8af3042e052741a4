// SPDX-License-Identifier: MIT
/* Launching. Arguments come as a pointer to each, or packed in one buffer that @extra describes. */
#include <string.h>

#include "libcuda.h"
#include "uapi/module.h"

CUresult libcuda_kernel(CUfunction function, CUcontext context, struct mg_kernel **kernel)
{
	const struct object *object = libcuda_find(function, OBJECT_FUNCTION);
	CUresult ret = CUDA_SUCCESS;

	if (object && object->context != context)
		return CUDA_ERROR_INVALID_HANDLE;
	if (!object && libcuda_find(function, OBJECT_KERNEL))
		ret = libcuda_kernel_in((CUkernel)function, context, &function);
	*kernel = (struct mg_kernel *)function;
	return ret;
}

static CUresult read_extra(void **extra, const void **packed, size_t *size)
{
	for (; *extra != CU_LAUNCH_PARAM_END; extra += 2) {
		if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
			*packed = extra[1];
		else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE && extra[1])
			*size = *(size_t *)extra[1];
		else
			return CUDA_ERROR_INVALID_VALUE;
	}
	return CUDA_SUCCESS;
}

/* As on a real GPU, a buffer may be too short but not too long. */
CUresult libcuda_arguments(struct mg_kernel *kernel, void **args, void **extra,
			   struct arguments *arguments)
{
	const struct mg_param_desc *last;
	struct mg_kernel_layout layout;
	const void *packed = NULL;
	size_t size = 0;
	CUresult ret;
	char *copy;

	*arguments = (struct arguments){ args, NULL };
	if (!extra)
		return CUDA_SUCCESS;
	ret = FIRST_ERROR(libcuda_require(!args), read_extra(extra, &packed, &size),
			  libcuda_core(mg_kernel_get_layout(kernel, &layout)));
	if (ret || !layout.nr_params)
		return ret;
	last = &layout.params[layout.nr_params - 1];
	if (!packed || !size)
		return CUDA_ERROR_INVALID_VALUE;
	if (size > last->offset + last->size)
		return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
	args = calloc(1, layout.nr_params * sizeof(*args) + last->offset + last->size);
	if (!args)
		return CUDA_ERROR_OUT_OF_MEMORY;
	copy = memcpy(args + layout.nr_params, packed, size);
	for (unsigned int i = 0; i < layout.nr_params; i++)
		args[i] = copy + layout.params[i].offset;
	*arguments = (struct arguments){ args, args };
	return CUDA_SUCCESS;
}

static CUresult launch(const CUlaunchConfig *config, CUfunction function, void **args, void **extra,
		       const struct mg_launch_options *options)
{
	struct mg_dim3 grid = { config->gridDimX, config->gridDimY, config->gridDimZ };
	struct mg_dim3 block = { config->blockDimX, config->blockDimY, config->blockDimZ };
	struct arguments arguments;
	struct mg_kernel *kernel;
	struct mg_stream *stream;
	CUcontext context;
	CUresult ret = FIRST_ERROR(libcuda_stream(config->hStream, &stream),
				   cuStreamGetCtx(config->hStream, &context),
				   libcuda_kernel(function, context, &kernel),
				   libcuda_arguments(kernel, args, extra, &arguments));

	if (ret)
		return ret;
	ret = libcuda_core(mg_launch_with(kernel, grid, block, config->sharedMemBytes, stream,
					  arguments.each, options));
	free(arguments.storage);
	return ret;
}

#define CONFIG                                                                                 \
	(&(CUlaunchConfig){ grid_x, grid_y, grid_z, block_x, block_y, block_z, shared, stream, \
			    NULL, 0 })

CUresult cuLaunchKernel(CUfunction function, unsigned int grid_x, unsigned int grid_y,
			unsigned int grid_z, unsigned int block_x, unsigned int block_y,
			unsigned int block_z, unsigned int shared, CUstream stream, void **args,
			void **extra)
{
	return launch(CONFIG, function, args, extra, NULL);
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned int grid_x, unsigned int grid_y,
				   unsigned int grid_z, unsigned int block_x, unsigned int block_y,
				   unsigned int block_z, unsigned int shared, CUstream stream,
				   void **args)
{
	return launch(CONFIG, function, args, NULL,
		      &(struct mg_launch_options){ .flags = MG_LAUNCH_COOPERATIVE });
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **args,
			  void **extra)
{
	struct mg_launch_options options = { 0 };

	if (!config || (config->numAttrs && !config->attrs))
		return CUDA_ERROR_INVALID_VALUE;
	for (unsigned int i = 0; i < config->numAttrs; i++)
		if (!front_launch_attribute(config->attrs[i].id, &config->attrs[i].value, &options))
			return libcuda_unsupported("cuLaunchKernelEx with this launch attribute");
	return launch(config, function, args, extra, &options);
}
