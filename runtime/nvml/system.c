// SPDX-License-Identifier: MIT
/* The node as a whole: its versions, and finding its GPUs. */
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <uuid/uuid.h>

#include "internal.h"
#include "util/bus_id.h"

#define CUDA_VERSION 13000
#define UUID_PREFIX "GPU-"

nvmlReturn_t nvmlSystemGetDriverVersion(char *text, unsigned int size)
{
	return check_call(text) ?: answer_text(MG_DRIVER_VERSION, text, size);
}

/* The library's own versions need no driver, so that a mismatch can be reported. */
nvmlReturn_t nvmlSystemGetNVMLVersion(char *text, unsigned int size)
{
	return answer_text(NVML_API_VERSION_STR "." MG_DRIVER_VERSION, text, size);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion_v2(int *version)
{
	if (!version)
		return NVML_ERROR_INVALID_ARGUMENT;
	*version = CUDA_VERSION;
	return NVML_SUCCESS;
}
ALIAS(nvmlSystemGetCudaDriverVersion, nvmlSystemGetCudaDriverVersion_v2);

/* There is no S-class unit, and the driver excludes no GPU. */
nvmlReturn_t nvmlUnitGetCount(unsigned int *count)
{
	nvmlReturn_t ret = check_call(count);

	if (!ret)
		*count = 0;
	return ret;
}
ALIAS(nvmlGetExcludedDeviceCount, nvmlUnitGetCount);

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count)
{
	nvmlDevice_t devices[MG_MAX_GPUS];

	return count ? session_list(false, devices, count) : bad_argument();
}
ALIAS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);

void gpu_uuid(const struct gpu *gpu, char text[NVML_DEVICE_UUID_BUFFER_SIZE])
{
	uuid_unparse_lower(gpu->info.uuid, stpcpy(text, UUID_PREFIX));
}

typedef bool match_fn(const struct gpu *gpu, const void *key);

static bool has_index(const struct gpu *gpu, const void *index)
{
	return gpu->index == *(const unsigned int *)index;
}

static bool has_address(const struct gpu *gpu, const void *pci)
{
	nvmlPciInfo_t own = gpu_pci_info(gpu);

	return mg_same_pci_address(&own, pci);
}

static bool has_serial(const struct gpu *gpu, const void *serial)
{
	return !strcmp(gpu->info.serial, serial);
}

static bool has_uuid_bytes(const struct gpu *gpu, const void *bytes)
{
	return !memcmp(gpu->info.uuid, bytes, MG_UUID_SIZE);
}

static bool has_uuid(const struct gpu *gpu, const void *uuid)
{
	char own[NVML_DEVICE_UUID_BUFFER_SIZE];

	gpu_uuid(gpu, own);
	return !strcasecmp(own, uuid) || !strcasecmp(own + strlen(UUID_PREFIX), uuid);
}

static nvmlReturn_t find(bool drained_too, match_fn *matches, const void *key, struct gpu *gpu)
{
	nvmlDevice_t devices[MG_MAX_GPUS];
	unsigned int count;
	nvmlReturn_t ret = session_list(drained_too, devices, &count);

	for (unsigned int i = 0; !ret && i < count; i++) {
		ret = session_read(devices[i], NEED_ADDRESS, gpu);
		if (!ret && matches(gpu, key))
			return NVML_SUCCESS;
	}
	return ret ?: NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t gpu_find_by_address(const nvmlPciInfo_t *pci, struct gpu *gpu)
{
	return pci ? find(true, has_address, pci, gpu) : bad_argument();
}

static nvmlReturn_t look_up(match_fn *matches, const void *key, nvmlDevice_t *device)
{
	struct gpu gpu;
	nvmlReturn_t ret;

	if (!key || !device)
		return bad_argument();
	ret = find(false, matches, key, &gpu);
	if (ret)
		return ret;
	ret = session_read(gpu.handle, NEED_PRESENT, &gpu) ?: session_hold(gpu.handle);
	if (!ret)
		*device = gpu.handle;
	return ret;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device)
{
	nvmlReturn_t ret = look_up(has_index, &index, device);

	return ret == NVML_ERROR_NOT_FOUND ? NVML_ERROR_INVALID_ARGUMENT : ret;
}
ALIAS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, nvmlDevice_t *device)
{
	nvmlPciInfo_t pci;

	if (!bus_id || !mg_parse_bus_id(bus_id, &pci))
		return bad_argument();
	return look_up(has_address, &pci, device);
}
ALIAS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);

nvmlReturn_t nvmlDeviceGetHandleBySerial(const char *serial, nvmlDevice_t *device)
{
	return look_up(has_serial, serial, device);
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device)
{
	return look_up(has_uuid, uuid, device);
}

nvmlReturn_t nvmlDeviceGetHandleByUUIDV(const nvmlUUID_t *uuid, nvmlDevice_t *device)
{
	if (uuid && uuid->version != nvmlUUID_v1)
		return check_call(true) ?: NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	if (uuid && uuid->type == NVML_UUID_TYPE_ASCII)
		return look_up(has_uuid, uuid->value.str, device);
	if (uuid && uuid->type == NVML_UUID_TYPE_BINARY)
		return look_up(has_uuid_bytes, uuid->value.bytes, device);
	return bad_argument();
}

nvmlReturn_t mg_nvml_describe(unsigned int index, struct mg_nvml_description *description)
{
	struct gpu gpu;
	nvmlReturn_t ret = find(false, has_index, &index, &gpu);

	if (ret)
		return ret;
	description->device = gpu.handle;
	description->chip_part_number = gpu.model->chip_part_number;
	return answer_text(gpu.info.serial, description->serial, sizeof(description->serial));
}
