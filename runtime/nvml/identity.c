// SPDX-License-Identifier: MIT
/*
 * What a GPU is. A handle's index, minor, UUID and PCI address still answer once the GPU is lost,
 * so that a monitor can tell which one its Xid 79 came from.
 */
#include <string.h>

#include "internal.h"

#define MODULES_PER_BASEBOARD 8
#define PEER_IS_SWITCH 1

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *text, unsigned int size)
{
	char uuid[NVML_DEVICE_UUID_BUFFER_SIZE];
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_ADDRESS, text, &gpu);

	if (ret)
		return ret;
	gpu_uuid(&gpu, uuid);
	return answer_text(uuid, text, size);
}

/* Like the UUID, it is the chip's own, and changes when the board is replaced. */
static unsigned long long per_device_id(const struct gpu *gpu)
{
	unsigned long long id;

	memcpy(&id, gpu->info.uuid + MG_UUID_SIZE - sizeof(id), sizeof(id));
	return id;
}

static unsigned int module_id(const struct gpu *gpu)
{
	return (gpu->model->first_module_id - 1 + gpu->info.minor) % MODULES_PER_BASEBOARD + 1;
}

static bool has_gsp(const struct gpu *gpu)
{
	return gpu_is_at_least(gpu, NVML_DEVICE_ARCH_TURING);
}

nvmlDeviceArchitecture_t gpu_architecture(const struct gpu *gpu)
{
	/* The first compute capability of each, from Kepler on. */
	static const unsigned int firsts[] = { 30, 50, 60, 70, 75, 80, 89, 90, 100 };
	unsigned int capability = gpu->model->cc_major * 10 + gpu->model->cc_minor, later = 0;

	while (later + 1 < ARRAY_SIZE(firsts) && firsts[later + 1] <= capability)
		later++;
	return NVML_DEVICE_ARCH_KEPLER + later;
}

nvmlBrandType_t gpu_brand(const struct gpu *gpu)
{
	if (strstr(gpu->model->name, "GeForce"))
		return NVML_BRAND_GEFORCE;
	return strstr(gpu->model->name, "Tesla") ? NVML_BRAND_TESLA : NVML_BRAND_NVIDIA;
}

TEXT_GETTER(Name, gpu.model->name);
TEXT_GETTER(Serial, gpu.info.serial);
TEXT_GETTER(VbiosVersion, gpu.model->vbios);
TEXT_GETTER(BoardPartNumber, gpu.model->part_number);
GETTER(Index, unsigned int, NEED_ADDRESS, true, gpu.index);
GETTER(MinorNumber, unsigned int, NEED_ADDRESS, true, gpu.info.minor);
GETTER(BoardId, unsigned int, NEED_PRESENT, true,
       (unsigned int)gpu.info.pci_domain << 16 | gpu.info.pci_bus << 8 | gpu.info.pci_slot);
GETTER(ModuleId, unsigned int, NEED_PRESENT, gpu.model->first_module_id, module_id(&gpu));
GETTER(MultiGpuBoard, unsigned int, NEED_PRESENT, true, false);
GETTER(Brand, nvmlBrandType_t, NEED_PRESENT, true, gpu_brand(&gpu));
GETTER(Architecture, nvmlDeviceArchitecture_t, NEED_PRESENT, true, gpu_architecture(&gpu));
GETTER(NumGpuCores, unsigned int, NEED_PRESENT, true,
       (gpu.model->sms * gpu.model->fp32_lanes_per_sm));
GETTER(MemoryBusWidth, unsigned int, NEED_PRESENT, true, gpu.model->memory_bus_bits);
PAIR_GETTER(CudaComputeCapability, int, NEED_PRESENT, true, gpu.model->cc_major,
	    gpu.model->cc_minor);
PAIR_GETTER(GspFirmwareMode, unsigned int, NEED_PRESENT, has_gsp(&gpu), true, true);
VERSIONED_GETTER(Pdi, nvmlPdi_t, nvmlPdi_v1, NEED_PRESENT, true, .value = per_device_id(&gpu));
VERSIONED_GETTER(PlatformInfo, nvmlPlatformInfo_t, nvmlPlatformInfo_v2, NEED_PRESENT,
		 gpu.model->first_module_id, .hostId = 1,
		 .peerType = node_has_fabric() ? PEER_IS_SWITCH : 0, .moduleId = module_id(&gpu));
/* Only a hypervisor puts a GPU on the root bus. */
GETTER(VirtualizationMode, nvmlGpuVirtualizationMode_t, NEED_PRESENT, true,
       gpu.info.pci_bus ? NVML_GPU_VIRTUALIZATION_MODE_NONE :
			  NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH);

nvmlReturn_t nvmlDeviceGetGspFirmwareVersion(nvmlDevice_t device, char *version)
{
	struct gpu gpu;

	return gpu_read(device, NEED_PRESENT, version, &gpu) ?:
		       answer_text(has_gsp(&gpu) ? MG_DRIVER_VERSION : NULL, version,
				   NVML_GSP_FIRMWARE_VERSION_BUF_SIZE);
}

static nvmlReturn_t read_inforom(nvmlDevice_t device, bool arguments_valid, struct gpu *gpu)
{
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, arguments_valid, gpu);

	if (!ret && gpu_flag(gpu, MG_GPU_INFOROM_CORRUPT))
		return NVML_ERROR_CORRUPTED_INFOROM;
	return ret;
}

nvmlReturn_t nvmlDeviceValidateInforom(nvmlDevice_t device)
{
	struct gpu gpu;

	return read_inforom(device, true, &gpu);
}

static const char *inforom_version(const struct mg_model *model, nvmlInforomObject_t object)
{
	if (object == NVML_INFOROM_OEM)
		return model->inforom_oem;
	return object == NVML_INFOROM_ECC ? model->inforom_ecc : NULL;
}

nvmlReturn_t nvmlDeviceGetInforomVersion(nvmlDevice_t device, nvmlInforomObject_t object,
					 char *text, unsigned int size)
{
	struct gpu gpu;

	return read_inforom(device, text && object < NVML_INFOROM_COUNT, &gpu) ?:
		       answer_text(inforom_version(gpu.model, object), text, size);
}

nvmlReturn_t nvmlDeviceGetInforomImageVersion(nvmlDevice_t device, char *text, unsigned int size)
{
	struct gpu gpu;

	return read_inforom(device, text, &gpu) ?:
						  answer_text(gpu.model->inforom_image, text, size);
}

nvmlReturn_t nvmlDeviceGetInforomConfigurationChecksum(nvmlDevice_t device, unsigned int *checksum)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_inforom(device, checksum, &gpu);

	if (ret)
		return ret;
	*checksum = 0;
	return gpu.model->inforom_image ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

/* The board's black box has never been flushed. */
nvmlReturn_t nvmlDeviceGetLastBBXFlushTime(nvmlDevice_t device, unsigned long long *time,
					   unsigned long *duration_us)
{
	struct gpu gpu;

	return gpu_read(device, NEED_PRESENT, time && duration_us, &gpu) ?: NVML_ERROR_NOT_READY;
}
