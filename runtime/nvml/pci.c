// SPDX-License-Identifier: MIT
/* A GPU's PCI address and its link. */
#include <stdio.h>
#include <string.h>

#include "internal.h"

#define CLASS_DISPLAY 3
#define SUBCLASS_VGA 0
#define SUBCLASS_3D 2

nvmlPciInfo_t gpu_pci_info(const struct gpu *gpu)
{
	const struct mg_gpu_info *info = &gpu->info;
	nvmlPciInfo_t pci = {
		.domain = info->pci_domain,
		.bus = info->pci_bus,
		.device = info->pci_slot,
		.pciDeviceId = (unsigned int)info->pci_device_id << 16 | MG_PCI_VENDOR,
		.pciSubSystemId = gpu->model->subsystem_device << 16 | MG_PCI_VENDOR,
	};

	snprintf(pci.busIdLegacy, sizeof(pci.busIdLegacy), "%04X:%02X:%02X.0", info->pci_domain,
		 info->pci_bus, info->pci_slot);
	snprintf(pci.busId, sizeof(pci.busId), "0000%s", pci.busIdLegacy);
	return pci;
}

static nvmlReturn_t copy_pci_info(nvmlDevice_t device, nvmlPciInfo_t *pci, size_t size)
{
	nvmlPciInfo_t whole;
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_ADDRESS, pci, &gpu);

	if (ret)
		return ret;
	whole = gpu_pci_info(&gpu);
	memcpy(pci, &whole, size);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
	return copy_pci_info(device, pci, sizeof(*pci));
}

/* Callers of the older versions have a shorter structure. */
nvmlReturn_t nvmlDeviceGetPciInfo_v2(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
	return copy_pci_info(device, pci, offsetof(nvmlPciInfo_t, busId));
}
ALIAS(nvmlDeviceGetPciInfo, nvmlDeviceGetPciInfo_v2);

nvmlReturn_t nvmlDeviceGetPciInfoExt(nvmlDevice_t device, nvmlPciInfoExt_t *pci)
{
	nvmlPciInfo_t plain;
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_ADDRESS, pci, &gpu);

	if (ret)
		return ret;
	if (pci->version != nvmlPciInfoExt_v1)
		return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	plain = gpu_pci_info(&gpu);
	pci->domain = plain.domain;
	pci->bus = plain.bus;
	pci->device = plain.device;
	pci->pciDeviceId = plain.pciDeviceId;
	pci->pciSubSystemId = plain.pciSubSystemId;
	pci->baseClass = CLASS_DISPLAY;
	pci->subClass = gpu_brand(&gpu) == NVML_BRAND_GEFORCE ? SUBCLASS_VGA : SUBCLASS_3D;
	memcpy(pci->busId, plain.busId, sizeof(pci->busId));
	return NVML_SUCCESS;
}

static unsigned int lane_mbps(unsigned int generation)
{
	return generation <= 2 ? 2500 * generation : 1000u << generation;
}

GETTER(BusType, unsigned int, NEED_PRESENT, true, NVML_BUS_TYPE_PCIE);
GETTER(IrqNum, unsigned int, NEED_PRESENT, true, MG_FIRST_IRQ + gpu.info.minor);
GETTER(CurrPcieLinkGeneration, unsigned int, NEED_PRESENT, true,
       gpu.status.telemetry.pcie_generation);
GETTER(MaxPcieLinkGeneration, unsigned int, NEED_PRESENT, true, gpu.model->pcie_generation);
ALIAS(nvmlDeviceGetGpuMaxPcieLinkGeneration, nvmlDeviceGetMaxPcieLinkGeneration);
/* NVML numbers the speeds as the generations. */
ALIAS(nvmlDeviceGetPcieLinkMaxSpeed, nvmlDeviceGetMaxPcieLinkGeneration);
GETTER(CurrPcieLinkWidth, unsigned int, NEED_PRESENT, true, gpu.status.telemetry.pcie_width);
GETTER(MaxPcieLinkWidth, unsigned int, NEED_PRESENT, true, gpu.model->pcie_width);
GETTER(PcieSpeed, unsigned int, NEED_PRESENT, true,
       lane_mbps(gpu.status.telemetry.pcie_generation));
GETTER(PcieReplayCounter, unsigned int, NEED_PRESENT, true, gpu.status.telemetry.pcie_replays);

nvmlReturn_t nvmlDeviceGetPcieThroughput(nvmlDevice_t device, nvmlPcieUtilCounter_t counter,
					 unsigned int *kbps)
{
	struct gpu gpu;
	nvmlReturn_t ret =
		gpu_read(device, NEED_PRESENT, kbps && counter < NVML_PCIE_UTIL_COUNT, &gpu);

	if (!ret && !gpu_is_at_least(&gpu, NVML_DEVICE_ARCH_MAXWELL))
		return NVML_ERROR_NOT_SUPPORTED;
	if (!ret)
		*kbps = counter == NVML_PCIE_UTIL_TX_BYTES ? gpu.status.telemetry.pcie_tx_kbps :
							     gpu.status.telemetry.pcie_rx_kbps;
	return ret;
}
