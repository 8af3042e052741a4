// SPDX-License-Identifier: MIT
/* Turns the device code that a program embeds into a module, or says why it cannot. */
#include <errno.h>

#include "load.h"
#include "runtime/front/fatbin.h"
#include "util/notice.h"

static cudaError_t explain(int error, const void *unit, const struct fatbin_ptx *ptx)
{
	const char *name = front_elf_object(unit).name;

	if (error == -ENOMEM)
		return cudart_fail(cudaErrorMemoryAllocation);
	if (error == -EINVAL) {
		mg_notice("the device code in %s is damaged: %s", name, ptx->problem);
		return cudart_fail(cudaErrorInvalidKernelImage);
	}
	mg_notice("%s has no PTX, and mockgpu does not run machine code (SASS). Rebuild it under "
		  "\"mockgpu run\" (mockgpu run make, mockgpu run nvcc ...), or add "
		  "\"-gencode arch=compute_%u,code=compute_%u\" to nvcc's flags.",
		  name, ptx->arch ?: 75, ptx->arch ?: 75);
	return cudart_fail(cudaErrorNoKernelImageForDevice);
}

static cudaError_t extract(const void *code, size_t size, int device, char **text,
			   unsigned int *arch)
{
	struct mg_device_info info;
	cudaError_t ret = cudart_core(mg_device_get_info(device, &info));
	struct fatbin_ptx ptx;
	int error;

	if (ret)
		return ret;
	error = fatbin_extract(code, size, info.cc_major * 10 + info.cc_minor, &ptx);
	if (error)
		return explain(error, code, &ptx);
	*text = ptx.text;
	*arch = ptx.arch;
	return cudaSuccess;
}

cudaError_t cudart_extract(const void *code, size_t size, int device, char **text)
{
	unsigned int arch;

	return extract(code, size, device, text, &arch);
}

cudaError_t cudart_load(const void *const *units, size_t count, int device,
			struct mg_module **module, unsigned int *arch)
{
	char **texts = calloc(count, sizeof(*texts));
	cudaError_t ret = cudaSuccess;

	if (!texts)
		return cudart_fail(cudaErrorMemoryAllocation);
	/* Backwards, to leave the first one's architecture. */
	for (size_t i = count; !ret && i--;)
		ret = extract(units[i], front_elf_object(units[i]).readable, device, &texts[i],
			      arch);
	ret = ret ?: cudart_core(mg_module_link(module, (const char *const *)texts, count));
	for (size_t i = 0; i < count; i++)
		free(texts[i]);
	free(texts);
	return ret;
}
