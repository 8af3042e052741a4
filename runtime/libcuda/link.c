// SPDX-License-Identifier: MIT
/* Linking. The device links units of PTX as it loads them, so the result is their text, checked. */
#include "image.h"

struct CUlinkState_st {
	CUcontext context;
	struct image image;
	struct jit jit;
	char *result;
};

static void release_link(void *handle)
{
	CUlinkState link = handle;

	image_free(&link->image);
	free(link->result);
	free(link);
}

static CUresult check_link(CUlinkState link)
{
	if (libcuda_find(link, OBJECT_LINK))
		return CUDA_SUCCESS;
	return libcuda_ready() ?: CUDA_ERROR_INVALID_HANDLE;
}

CUresult cuLinkCreate_v2(unsigned int count, CUjit_option *options, void **values,
			 CUlinkState *result)
{
	struct CUlinkState_st state = { 0 };
	CUresult ret = FIRST_ERROR(libcuda_current(&state.context), libcuda_require(result),
				   jit_begin(&state.jit, count, options, values));

	if (ret)
		return ret;
	*result = malloc(sizeof(state));
	if (!*result)
		return CUDA_ERROR_OUT_OF_MEMORY;
	**result = state;
	return libcuda_adopt(NULL, OBJECT_LINK, *result, release_link);
}

static CUresult try_load(CUlinkState link, const struct image *image)
{
	struct mg_module *module;

	return FIRST_ERROR(image_load(image, link->context, &module, &link->jit),
			   libcuda_core(mg_module_unload(module)));
}

/* Alone, a unit may lack what others define. */
static CUresult check_units(CUlinkState link, size_t first)
{
	struct image added = { link->image.units + first, link->image.count - first, 0,
			       link->image.has_text };
	CUresult ret = try_load(link, &added);

	return ret == CUDA_ERROR_INVALID_PTX && strstr(link->jit.why.text, "undefined") ?
		       CUDA_SUCCESS :
		       ret;
}

static CUresult add(CUlinkState link, CUjitInputType type, const void *data, size_t size)
{
	__auto_type method = type >= CU_JIT_INPUT_OBJECT ? image_add_embedded : image_add;
	size_t first = link->image.count;
	CUresult ret;

	if (!data || !size || type >= CU_JIT_NUM_INPUT_TYPES)
		return CUDA_ERROR_INVALID_VALUE;
	if (type == CU_JIT_INPUT_NVVM)
		return libcuda_unsupported("linking LTO IR");
	ret = method(&link->image, data, size, link->context->device, &link->jit) ?:
		      check_units(link, first);
	while (ret && link->image.count > first)
		free(link->image.units[--link->image.count]);
	return ret;
}

CUresult cuLinkAddData_v2(CUlinkState link, CUjitInputType type, void *data, size_t size,
			  const char *name, unsigned int count, CUjit_option *options,
			  void **values)
{
	struct jit for_input;

	return FIRST_ERROR(check_link(link), jit_begin(&for_input, count, options, values),
			   jit_end(&link->jit, add(link, type, data, size)));
}

CUresult cuLinkAddFile_v2(CUlinkState link, CUjitInputType type, const char *path,
			  unsigned int count, CUjit_option *options, void **values)
{
	CUresult ret = check_link(link);
	size_t size = 0;
	char *data;

	/* What the device runtime offers is either built in, or unsupported and named when used. */
	if (ret || (path && !strcmp(basename(path), "libcudadevrt.a")))
		return ret;
	ret = FIRST_ERROR(jit_end(&link->jit, image_read_file(path, &data, &size, &link->jit)),
			  cuLinkAddData(link, type, data, size, path, count, options, values));
	free(data);
	return ret;
}

CUresult cuLinkComplete(CUlinkState link, void **image, size_t *size)
{
	CUresult ret = check_link(link) ?: libcuda_require(image && link->image.count);

	if (ret)
		return ret;
	ret = jit_end(&link->jit, try_load(link, &link->image));
	/* The real driver has no better word for a symbol that is missing or defined twice. */
	if (ret)
		return ret == CUDA_ERROR_INVALID_PTX ? CUDA_ERROR_UNKNOWN : ret;
	free(link->result);
	link->result = image_join(&link->image);
	if (!link->result)
		return CUDA_ERROR_OUT_OF_MEMORY;
	*image = link->result;
	if (size)
		*size = strlen(link->result) + 1;
	return CUDA_SUCCESS;
}

CUresult cuLinkDestroy(CUlinkState link)
{
	CUresult ret = check_link(link);

	if (ret)
		return ret;
	libcuda_forget(link);
	release_link(link);
	return CUDA_SUCCESS;
}
