// SPDX-License-Identifier: MIT
/* Virtual memory management. A handle to share is a file that names the driver's export. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libcuda.h"

#define TICKET_FORMAT 0x3156474du /* "MGV1" */

struct ticket {
	uint64_t format, exported, size;
	CUuuid device;
};

static struct mg_physical *native(CUmemGenericAllocationHandle handle)
{
	return address_of(handle);
}

static CUresult find_device(const CUmemLocation *location, int *device)
{
	CUresult ret = libcuda_require(location) ?: libcuda_location(*location, device);

	if (!ret && *device == MG_ON_HOST)
		return libcuda_unsupported("virtual memory management of host memory");
	return ret;
}

static CUresult check_properties(const CUmemAllocationProp *properties, int *device)
{
	return FIRST_ERROR(
		libcuda_require(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED),
		find_device(&properties->location, device));
}

CUresult cuMemGetAllocationGranularity(size_t *granularity, const CUmemAllocationProp *properties,
				       CUmemAllocationGranularity_flags kind)
{
	int device;

	if (!granularity || kind > CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)
		return CUDA_ERROR_INVALID_VALUE;
	*granularity = MG_VM_ALIGN;
	return check_properties(properties, &device);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t size,
		     const CUmemAllocationProp *properties, unsigned long long flags)
{
	struct mg_physical_info info = { .size = size };
	CUresult ret = check_properties(properties, &info.device) ?: libcuda_require(!flags);

	if (ret)
		return ret;
	if (properties->requestedHandleTypes > CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
		return libcuda_unsupported("sharing memory by anything but a file descriptor");
	info.is_shareable = properties->requestedHandleTypes;
	return libcuda_core(mg_physical_create((struct mg_physical **)handle, info, 0));
}

/* clang-format off */
FORWARD(cuMemAddressReserve, (CUdeviceptr *pointer, size_t size, size_t alignment, CUdeviceptr hint,
			      unsigned long long flags),
	flags ? MG_ERROR_INVALID_VALUE : mg_addresses_reserve((uintptr_t *)pointer, size, alignment))
FORWARD(cuMemAddressFree, (CUdeviceptr pointer, size_t size), mg_addresses_free(pointer, size))
FORWARD(cuMemRelease, (CUmemGenericAllocationHandle handle), mg_physical_release(native(handle)))
FORWARD(cuMemRetainAllocationHandle, (CUmemGenericAllocationHandle *handle, void *pointer),
	mg_mapping_retain((uintptr_t)pointer, (struct mg_physical **)handle))
FORWARD(cuMemMap, (CUdeviceptr pointer, size_t size, size_t offset,
		   CUmemGenericAllocationHandle handle, unsigned long long flags),
	flags ? MG_ERROR_INVALID_VALUE :
	offset ? MG_ERROR_NOT_SUPPORTED : mg_map(pointer, size, native(handle)))
FORWARD(cuMemUnmap, (CUdeviceptr pointer, size_t size), mg_unmap(pointer, size))
/* clang-format on */

static bool is_access(CUmemAccess_flags flags)
{
	return flags <= CU_MEM_ACCESS_FLAGS_PROT_READ ||
	       flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
}

CUresult cuMemSetAccess(CUdeviceptr pointer, size_t size, const CUmemAccessDesc *access,
			size_t count)
{
	CUresult ret = libcuda_require(access && count);
	int device;

	for (size_t i = 0; !ret && i < count; i++)
		ret = FIRST_ERROR(find_device(&access[i].location, &device),
				  libcuda_require(is_access(access[i].flags)),
				  libcuda_core(mg_mapping_set_access(pointer, size, device,
								     access[i].flags)));
	return ret;
}

CUresult cuMemGetAccess(unsigned long long *flags, const CUmemLocation *location,
			CUdeviceptr pointer)
{
	unsigned int access;
	int device;
	CUresult ret = FIRST_ERROR(libcuda_require(flags), find_device(location, &device),
				   libcuda_core(mg_mapping_get_access(pointer, device, &access)));

	if (!ret)
		*flags = access;
	return ret;
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
						CUmemGenericAllocationHandle handle)
{
	struct mg_physical_info info;
	CUresult ret = FIRST_ERROR(libcuda_ready(), libcuda_require(properties),
				   libcuda_core(mg_physical_describe(native(handle), &info, NULL)));

	if (!ret)
		*properties = (CUmemAllocationProp){
			.type = CU_MEM_ALLOCATION_TYPE_PINNED,
			.requestedHandleTypes = info.is_shareable,
			.location = { CU_MEM_LOCATION_TYPE_DEVICE, info.device },
		};
	return ret;
}

CUresult cuMemExportToShareableHandle(void *shared, CUmemGenericAllocationHandle handle,
				      CUmemAllocationHandleType type, unsigned long long flags)
{
	struct ticket ticket = { .format = TICKET_FORMAT };
	struct mg_physical_info info;
	CUresult ret = FIRST_ERROR(
		libcuda_ready(),
		libcuda_core(mg_physical_describe(native(handle), &info, &ticket.exported)),
		libcuda_require(shared && !flags && info.is_shareable &&
				type == CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR),
		cuDeviceGetUuid(&ticket.device, info.device));
	int file;

	if (ret)
		return ret;
	ticket.size = info.size;
	file = memfd_create("mockgpu-memory", 0);
	if (file < 0)
		return CUDA_ERROR_OPERATING_SYSTEM;
	if (write(file, &ticket, sizeof(ticket)) != sizeof(ticket)) {
		close(file);
		return CUDA_ERROR_OPERATING_SYSTEM;
	}
	*(int *)shared = file;
	return CUDA_SUCCESS;
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle, void *shared,
					CUmemAllocationHandleType type)
{
	struct mg_physical_info info = { .is_shareable = true };
	struct ticket ticket;
	CUresult ret;
	CUuuid uuid;

	if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR ||
	    pread((int)(uintptr_t)shared, &ticket, sizeof(ticket), 0) != sizeof(ticket) ||
	    ticket.format != TICKET_FORMAT || !ticket.exported)
		return CUDA_ERROR_INVALID_VALUE;
	while (!(ret = cuDeviceGetUuid(&uuid, info.device)) &&
	       memcmp(&uuid, &ticket.device, sizeof(uuid)) != 0)
		info.device++;
	info.size = ticket.size;
	return ret   ?:
		       libcuda_core(mg_physical_create((struct mg_physical **)handle, info,
						       ticket.exported));
}
