// SPDX-License-Identifier: MIT
/*
 * NVLinks and their fabric. With switches every link ends at one; without, a GPU's links go to
 * the other GPUs in turn.
 */
#include <string.h>

#include "internal.h"

static unsigned int node_flags(void)
{
	struct mg_node_info node = { 0 };

	return session_ioctl(MG_IOCTL_NODE_INFO, &node) ? 0 : node.flags;
}

bool node_has_fabric(void)
{
	return node_flags() & MG_NODE_HAS_FABRIC;
}

static nvmlReturn_t read_link(nvmlDevice_t device, unsigned int link, bool valid, struct gpu *gpu)
{
	nvmlReturn_t ret =
		gpu_read(device, NEED_PRESENT, valid && link < NVML_NVLINK_MAX_LINKS, gpu);

	if (!ret && link >= gpu->info.nr_nvlinks)
		return NVML_ERROR_NOT_SUPPORTED;
	return ret;
}

nvmlReturn_t nvmlDeviceGetNvLinkState(nvmlDevice_t device, unsigned int link,
				      nvmlEnableState_t *active)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_link(device, link, active, &gpu);

	if (!ret)
		*active = gpu_link_is_up(&gpu, link);
	return ret;
}

nvmlReturn_t nvmlDeviceGetNvLinkVersion(nvmlDevice_t device, unsigned int link,
					unsigned int *version)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_link(device, link, version, &gpu);

	if (!ret)
		*version = gpu.model->nvlink_version;
	return ret;
}

nvmlReturn_t nvmlDeviceGetNvLinkCapability(nvmlDevice_t device, unsigned int link,
					   nvmlNvLinkCapability_t capability, unsigned int *has)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_link(device, link, has && capability < NVML_NVLINK_CAP_COUNT, &gpu);

	if (!ret)
		*has = capability != NVML_NVLINK_CAP_SLI_BRIDGE;
	return ret;
}

/* The mock's links fail outright, which counts as a failed recovery; they never garble data. */
nvmlReturn_t nvmlDeviceGetNvLinkErrorCounter(nvmlDevice_t device, unsigned int link,
					     nvmlNvLinkErrorCounter_t counter,
					     unsigned long long *count)
{
	struct gpu gpu;
	nvmlReturn_t ret =
		read_link(device, link, count && counter < NVML_NVLINK_ERROR_COUNT, &gpu);

	if (!ret)
		*count = counter == NVML_NVLINK_ERROR_DL_RECOVERY ?
				 gpu.status.telemetry.nvlink_errors[link] :
				 0;
	return ret;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemoteDeviceType(nvmlDevice_t device, unsigned int link,
						 nvmlIntNvLinkDeviceType_t *type)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_link(device, link, type, &gpu);

	if (!ret)
		*type = node_has_fabric() ? NVML_NVLINK_DEVICE_TYPE_SWITCH :
					    NVML_NVLINK_DEVICE_TYPE_GPU;
	return ret;
}

/*
 * Link N of every GPU is round N of a tournament in which all meet all, so both ends of a link
 * agree. Among an odd number of GPUs each sits one round out, and the result is then @count.
 */
static unsigned int opponent(unsigned int self, unsigned int count, unsigned int link)
{
	unsigned int last = (count - 1) | 1, round = link % last;

	if (self == last)
		return round;
	return self == round ? last : (2 * round + last - self) % last;
}

static nvmlReturn_t find_peer(nvmlDevice_t device, unsigned int link, nvmlDevice_t *peer)
{
	nvmlDevice_t all[MG_MAX_GPUS];
	unsigned int count;
	nvmlReturn_t ret = session_list(true, all, &count);

	for (unsigned int self = 0; self < count; self++) {
		if (all[self] != device || opponent(self, count, link) == count)
			continue;
		*peer = all[opponent(self, count, link)];
		return NVML_SUCCESS;
	}
	return ret ?: NVML_ERROR_NOT_SUPPORTED;
}

static nvmlReturn_t copy_remote(nvmlDevice_t device, unsigned int link, nvmlPciInfo_t *pci,
				size_t size)
{
	/* The switches are not on the node's PCI bus. */
	nvmlPciInfo_t remote = {
		.busIdLegacy = "FFFF:FF:FF.0",
		.domain = 0xffffffff,
		.bus = 0xff,
		.device = 0xff,
		.busId = "FFFFFFFF:FF:FF.0",
	};
	nvmlDevice_t peer;
	struct gpu gpu;
	nvmlReturn_t ret = read_link(device, link, pci, &gpu);

	if (!ret && !node_has_fabric())
		ret = find_peer(device, link, &peer) ?: nvmlDeviceGetPciInfo_v3(peer, &remote);
	if (!ret)
		memcpy(pci, &remote, size);
	return ret;
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo_v2(nvmlDevice_t device, unsigned int link,
						 nvmlPciInfo_t *pci)
{
	return copy_remote(device, link, pci, sizeof(*pci));
}

nvmlReturn_t nvmlDeviceGetNvLinkRemotePciInfo(nvmlDevice_t device, unsigned int link,
					      nvmlPciInfo_t *pci)
{
	return copy_remote(device, link, pci, offsetof(nvmlPciInfo_t, busId));
}

/* A GPU's registration with the fabric stays in progress while nothing manages the switches. */
static unsigned char fabric_state(void)
{
	unsigned int flags = node_flags();

	if (!(flags & MG_NODE_HAS_FABRIC))
		return NVML_GPU_FABRIC_STATE_NOT_SUPPORTED;
	return flags & MG_NODE_FABRIC_DOWN ? NVML_GPU_FABRIC_STATE_IN_PROGRESS :
					     NVML_GPU_FABRIC_STATE_COMPLETED;
}

GETTER(GpuFabricInfo, nvmlGpuFabricInfo_t, NEED_PRESENT, true, .state = fabric_state());

nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *info)
{
	nvmlGpuFabricInfoV_t whole = { 0 };
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, info, &gpu);

	if (ret)
		return ret;
	memcpy(&whole.version, info, sizeof(whole.version));
	if (whole.version != nvmlGpuFabricInfo_v2 && whole.version != nvmlGpuFabricInfo_v3)
		return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	whole.state = fabric_state();
	memcpy(info, &whole,
	       whole.version == nvmlGpuFabricInfo_v2 ? sizeof(nvmlGpuFabricInfo_v2_t) :
						       sizeof(whole));
	return NVML_SUCCESS;
}
