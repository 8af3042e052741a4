// SPDX-License-Identifier: MIT
/* The way from this API to the driver API's entry points. */
#include <dlfcn.h>

#include "cudart.h"
#include "util/tree.h"

typedef int get_address_fn(const char *name, void **address, int version, uint64_t flags,
			   int *status);

/* Ours lies beside this library, whatever the program's search path would find. */
static get_address_fn *open_driver(void)
{
	char path[PATH_MAX];
	Dl_info self;
	void *driver;

	if (!dladdr((void *)open_driver, &self) ||
	    mg_tree_path(path, self.dli_fname, 1, "libcuda.so.1"))
		return NULL;
	driver = dlopen(path, RTLD_NOW | RTLD_NODELETE);
	return driver ? (get_address_fn *)dlsym(driver, "cuGetProcAddress_v2") : NULL;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **address, unsigned int version,
					     unsigned long long flags,
					     enum cudaDriverEntryPointQueryResult *status)
{
	get_address_fn *get_address = open_driver();
	int result = cudaDriverEntryPointSymbolNotFound, (*init)(unsigned int flags) = NULL;

	if (!name || !address || version > CUDART_VERSION ||
	    flags > cudaEnablePerThreadDefaultStream)
		return cudart_fail(cudaErrorInvalidValue);
	if (!get_address)
		return cudart_fail(cudaErrorInsufficientDriver);
	if (!get_address("cuInit", (void **)&init, CUDART_VERSION, 0, &result) && init)
		init(0);
	*address = NULL;
	get_address(name, address, (int)version, flags, &result);
	if (status)
		*status = result;
	return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPoint(const char *name, void **address, unsigned long long flags,
				    enum cudaDriverEntryPointQueryResult *status)
{
	return cudaGetDriverEntryPointByVersion(name, address, CUDART_VERSION, flags, status);
}
