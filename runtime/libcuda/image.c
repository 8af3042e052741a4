// SPDX-License-Identifier: MIT
/* Gets the PTX out of whatever a program hands over as device code. */
#include <elf.h>

#include "image.h"
#include "runtime/front/fatbin.h"

/* Between the units of what a link gives. The number is the format's version. */
#define NEXT_UNIT "\n// mockgpu link 1: next unit\n"
#define NEWEST_PTX_MAJOR 9
/* What compilers target by default, which older models accept too. */
#define COMMON_ARCH 75u

static unsigned int arch_of(CUdevice device)
{
	int major = 0, minor = 0;

	cuDeviceComputeCapability(&major, &minor, device);
	return major * 10 + minor;
}

/* Takes over @text, which may be NULL. */
static CUresult add_unit(struct image *image, char *text, unsigned int arch)
{
	char **units = text ? reallocarray(image->units, image->count + 1, sizeof(*units)) : NULL;

	if (!units) {
		free(text);
		return CUDA_ERROR_OUT_OF_MEMORY;
	}
	image->units = units;
	image->units[image->count++] = text;
	image->arch = image->arch ?: arch;
	return CUDA_SUCCESS;
}

/* The number in the first directive that fits @format, which begins with @name; 0 if none does. */
static unsigned int directive(const char *text, const char *name, const char *format)
{
	unsigned int number;

	for (; (text = strstr(text, name)); text++)
		if (sscanf(text, format, &number) == 1)
			return number;
	return 0;
}

static CUresult add_text(struct image *image, const char *text, CUdevice device, struct jit *jit)
{
	unsigned int arch = directive(text, ".target", ".target sm_%u");
	CUresult ret = CUDA_SUCCESS;

	if (!strstr(text, ".version"))
		return jit_fail(jit, CUDA_ERROR_INVALID_IMAGE,
				"the device code is neither PTX, a fatbin nor a cubin");
	if (directive(text, ".version", ".version %u") > NEWEST_PTX_MAJOR)
		return jit_fail(jit, CUDA_ERROR_UNSUPPORTED_PTX_VERSION,
				"the PTX is newer than version %d", NEWEST_PTX_MAJOR);
	if (arch > max(arch_of(device), COMMON_ARCH))
		return jit_fail(jit, CUDA_ERROR_INVALID_PTX,
				"the PTX is for sm_%u, and the device is sm_%u", arch,
				arch_of(device));
	image->has_text = true;
	for (const char *end; !ret && (end = strstr(text, NEXT_UNIT));
	     text = end + strlen(NEXT_UNIT))
		ret = add_unit(image, strndup(text, end - text), arch);
	return ret ?: add_unit(image, strdup(text), arch);
}

static CUresult add_extracted(struct image *image, int error, const struct fatbin_ptx *ptx,
			      struct jit *jit)
{
	if (error == -EINVAL)
		return jit_fail(jit, CUDA_ERROR_INVALID_IMAGE, "the device code is damaged: %s",
				ptx->problem);
	if (error == -ENOENT)
		return jit_fail(
			jit, CUDA_ERROR_NO_BINARY_FOR_GPU,
			"the device code has no PTX, and mockgpu does not run machine code "
			"(SASS). Load PTX, or build it under \"mockgpu run\" or with "
			"-lineinfo (in Numba, lineinfo=True), which leaves the PTX in a cubin.");
	if (error)
		return CUDA_ERROR_OUT_OF_MEMORY;
	return add_unit(image, ptx->text,
			ptx->arch ?: directive(ptx->text, ".target", ".target sm_%u"));
}

static CUresult add_code(struct image *image, const void *code, size_t size, CUdevice device,
			 struct jit *jit)
{
	struct fatbin_ptx ptx = { 0 };
	CUresult ret;
	char *text;

	size = size ?: front_elf_object(code).readable;
	if (fatbin_has_magic(code, size, &(uint32_t){ FATBIN_MAGIC }))
		return add_extracted(image, fatbin_extract(code, size, arch_of(device), &ptx), &ptx,
				     jit);
	if (fatbin_has_magic(code, size, ELFMAG))
		return add_extracted(image, cubin_extract(code, size, &ptx), &ptx, jit);
	text = strndup(code, size);
	ret = text ? add_text(image, text, device, jit) : CUDA_ERROR_OUT_OF_MEMORY;
	free(text);
	return ret;
}

CUresult image_add(struct image *image, const void *code, size_t size, CUdevice device,
		   struct jit *jit)
{
	const struct fatbin_wrapper *wrapper = code;
	CUresult ret = CUDA_SUCCESS;

	if (!code)
		return CUDA_ERROR_INVALID_VALUE;
	/* Its pointers mean something only in the program that was linked with it. */
	if (size || !fatbin_has_magic(code, sizeof(*wrapper), &(uint32_t){ FATBIN_WRAPPER_MAGIC }))
		return add_code(image, code, size, device, jit);
	if (!fatbin_has_units(wrapper))
		return add_code(image, wrapper->code, 0, device, jit);
	for (const void *const *unit = wrapper->units; !ret && *unit; unit++)
		ret = add_code(image, *unit, 0, device, jit);
	return ret;
}

CUresult image_add_embedded(struct image *image, const void *file, size_t size, CUdevice device,
			    struct jit *jit)
{
	static const uint32_t start[] = { FATBIN_MAGIC, FATBIN_VERSION_AND_SIZE };
	const char *at = file, *end = at + size;
	size_t before = image->count;
	CUresult ret = CUDA_SUCCESS;

	for (; !ret && (at = memmem(at, end - at, start, sizeof(start))); at++)
		ret = add_code(image, at, end - at, device, jit);
	if (!ret && image->count == before)
		return jit_fail(jit, CUDA_ERROR_INVALID_IMAGE, "the object holds no device code");
	return ret;
}

char *image_join(const struct image *image)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return NULL;
	for (size_t i = 0; i < image->count; i++)
		fprintf(stream, "%s%s", i ? NEXT_UNIT : "", image->units[i]);
	fclose(stream);
	return text;
}

CUresult image_read_file(const char *path, char **data, size_t *size, struct jit *jit)
{
	*data = NULL;
	if (!path)
		return CUDA_ERROR_INVALID_VALUE;
	switch (front_read_file(path, data, size)) {
	case 0:
		return CUDA_SUCCESS;
	case -ENOENT:
		return CUDA_ERROR_FILE_NOT_FOUND;
	case -ENOMEM:
		return CUDA_ERROR_OUT_OF_MEMORY;
	case -EINVAL:
		return jit_fail(jit, CUDA_ERROR_FILE_NOT_FOUND, "%s is not a regular file", path);
	case -ERANGE:
		return jit_fail(jit, CUDA_ERROR_INVALID_IMAGE, "%s is empty or larger than 1 GiB",
				path);
	default:
		return jit_fail(jit, CUDA_ERROR_FILE_NOT_FOUND, "cannot read all of %s", path);
	}
}

static CUresult explain(enum mg_error error, struct jit *jit)
{
	if (error == MG_ERROR_INVALID_PTX)
		return jit_fail(jit, CUDA_ERROR_INVALID_PTX, "%s", mg_error_detail());
	return libcuda_core(error);
}

CUresult image_load(const struct image *image, CUcontext context, struct mg_module **module,
		    struct jit *jit)
{
	int home = libcuda_visit(context);
	enum mg_error error =
		mg_module_link(module, (const char *const *)image->units, image->count);
	CUresult ret;

	mg_thread_bind(home);
	if (error)
		return explain(error, jit);
	ret = explain(image->has_text ? mg_module_check(*module) : MG_SUCCESS, jit);
	if (ret)
		mg_module_unload(*module);
	return ret;
}

void image_free(struct image *image)
{
	while (image->count)
		free(image->units[--image->count]);
	free(image->units);
	*image = (struct image){ 0 };
}
