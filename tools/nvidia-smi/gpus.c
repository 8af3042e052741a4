// SPDX-License-Identifier: MIT
/* Reaching the driver, and choosing the GPUs that a command works on. */
#include <stdlib.h>
#include <string.h>

#include "mockgpu.h"
#include "options.h"
#include "util/bus_id.h"

#define ID_SEPARATORS ", \t\r\n"
#define MAX_ID_SIZE 64

int exit_status(nvmlReturn_t error)
{
	if (error <= NVML_ERROR_GPU_IS_LOST && error != NVML_ERROR_UNINITIALIZED)
		return error;
	return error == NVML_ERROR_LIB_RM_VERSION_MISMATCH ? error : EXIT_OTHER;
}

static void disconnect(void)
{
	nvmlShutdown();
}

int driver_connect(void)
{
	char version[NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE];
	nvmlReturn_t ret = nvmlInit();

	if (!ret)
		return atexit(disconnect) ? EXIT_OTHER : 0;
	if (ret == NVML_ERROR_DRIVER_NOT_LOADED)
		printf("NVIDIA-SMI has failed because it couldn't communicate with the NVIDIA "
		       "driver.\n%s\n",
		       mg_error_detail());
	else
		printf("Failed to initialize NVML: %s\n", nvmlErrorString(ret));
	if (ret == NVML_ERROR_LIB_RM_VERSION_MISMATCH)
		printf("NVML library version: %s\n", library_version(version));
	return exit_status(ret);
}

const char *library_version(char text[NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE])
{
	nvmlSystemGetNVMLVersion(text, NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE);
	*strrchr(text, '.') = '\0';
	return strchr(text, '.') + 1;
}

/* What is known of a GPU without opening it, and even when it is lost. */
struct candidate {
	struct gpu gpu;
	struct mg_nvml_description description;
	bool chosen;
};

static nvmlReturn_t describe(unsigned int index, struct candidate *candidate)
{
	struct gpu *gpu = &candidate->gpu;
	nvmlReturn_t ret = mg_nvml_describe(index, &candidate->description);

	if (ret)
		return ret;
	gpu->index = index;
	gpu->device = candidate->description.device;
	gpu->chip_part_number = candidate->description.chip_part_number;
	return nvmlDeviceGetPciInfo(gpu->device, &gpu->pci) ?:
		       nvmlDeviceGetUUID(gpu->device, gpu->uuid, sizeof(gpu->uuid));
}

static bool is_called(const struct candidate *candidate, const char *id)
{
	const struct gpu *gpu = &candidate->gpu;
	unsigned int index;
	nvmlPciInfo_t pci;

	return (parse_number(id, &index) && index == gpu->index) ||
	       (mg_parse_bus_id(id, &pci) && mg_same_pci_address(&pci, &gpu->pci)) ||
	       !strcasecmp(id, gpu->uuid) || !strcmp(id, candidate->description.serial);
}

/* Fails if any of @ids names no GPU. */
static bool choose(const char *ids, struct candidate *candidates, unsigned int count)
{
	while (*(ids += strspn(ids, ID_SEPARATORS))) {
		int length = strcspn(ids, ID_SEPARATORS);
		char id[MAX_ID_SIZE];
		unsigned int i = 0;

		if (snprintf(id, sizeof(id), "%.*s", length, ids) >= MAX_ID_SIZE)
			return false;
		while (i < count && !is_called(&candidates[i], id))
			i++;
		if (i == count)
			return false;
		candidates[i].chosen = true;
		ids += length;
	}
	return true;
}

static void take(struct gpu *gpu, struct gpus *gpus)
{
	nvmlReturn_t ret = nvmlDeviceGetHandleByIndex(gpu->index, &gpu->device);

	if (!ret) {
		gpus->all[gpus->count++] = *gpu;
		return;
	}
	printf("Unable to determine the device handle for GPU%u: %s: %s%s\n", gpu->index,
	       gpu->pci.busIdLegacy, nvmlErrorString(ret),
	       ret == NVML_ERROR_GPU_IS_LOST ? ".  Reboot the system to recover this GPU" : "");
	gpus->status = exit_status(ret);
}

int gpus_open(const char *ids, struct gpus *gpus)
{
	struct candidate candidates[MG_MAX_GPUS] = { 0 };
	unsigned int count = 0;
	int ret = driver_connect();

	*gpus = (struct gpus){ 0 };
	if (ret)
		return ret;
	while (count < MG_MAX_GPUS && !describe(count, &candidates[count]))
		count++;
	if (ids && !choose(ids, candidates, count))
		count = 0;
	for (unsigned int i = 0; i < count; i++)
		if (!ids || candidates[i].chosen)
			take(&candidates[i].gpu, gpus);
	if (gpus->count)
		return 0;
	if (!gpus->status)
		puts("No devices were found");
	return gpus->status ?: NVML_ERROR_NOT_FOUND;
}

int gpus_check_inforom(const struct gpus *gpus)
{
	int status = 0;

	for_each_gpu(gpu, gpus) {
		if (nvmlDeviceValidateInforom(gpu->device) != NVML_ERROR_CORRUPTED_INFOROM)
			continue;
		printf("WARNING: infoROM is corrupted at gpu %s\n", gpu->pci.busIdLegacy);
		status = NVML_ERROR_CORRUPTED_INFOROM;
	}
	return status;
}

void gpu_print_title(const struct gpu *gpu)
{
	char name[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
	nvmlReturn_t ret = nvmlDeviceGetName(gpu->device, name, sizeof(name));

	printf("GPU %u: %s (UUID: %s)\n", gpu->index, ret ? nvmlErrorString(ret) : name, gpu->uuid);
}
