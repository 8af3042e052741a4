// SPDX-License-Identifier: MIT
/* What changes a GPU. The driver decides; this file checks only NVML's own rules and units. */
#include "internal.h"

static nvmlReturn_t apply(const struct gpu *gpu, enum mg_setting setting, unsigned int value,
			  unsigned int second)
{
	struct mg_gpu_set set = {
		.minor = gpu->info.minor,
		.setting = setting,
		.value = value,
		.second = second,
	};

	return session_ioctl(MG_IOCTL_GPU_SET, &set);
}

static nvmlReturn_t set(nvmlDevice_t device, bool valid, enum mg_setting setting,
			unsigned int value)
{
	struct gpu gpu;

	return gpu_read(device, NEED_PRESENT, valid, &gpu) ?: apply(&gpu, setting, value, 0);
}

GETTER(PersistenceMode, nvmlEnableState_t, NEED_PRESENT, true, gpu_flag(&gpu, MG_GPU_PERSISTENT));
GETTER(ComputeMode, nvmlComputeMode_t, NEED_PRESENT, true, gpu.status.compute_mode);

nvmlReturn_t nvmlDeviceSetPersistenceMode(nvmlDevice_t device, nvmlEnableState_t mode)
{
	return set(device, mode <= NVML_FEATURE_ENABLED, MG_SET_PERSISTENT, mode);
}

nvmlReturn_t nvmlDeviceSetComputeMode(nvmlDevice_t device, nvmlComputeMode_t mode)
{
	if (mode == NVML_COMPUTEMODE_EXCLUSIVE_THREAD)
		return gpu_refuse(device, NVML_ERROR_NOT_SUPPORTED);
	return set(device, mode < NVML_COMPUTEMODE_COUNT, MG_SET_COMPUTE_MODE, mode);
}

nvmlReturn_t nvmlDeviceSetEccMode(nvmlDevice_t device, nvmlEnableState_t mode)
{
	return set(device, mode <= NVML_FEATURE_ENABLED, MG_SET_ECC, mode);
}

nvmlReturn_t nvmlDeviceClearEccErrorCounts(nvmlDevice_t device, nvmlEccCounterType_t counter)
{
	struct gpu gpu;
	nvmlReturn_t ret =
		gpu_read(device, NEED_PRESENT, counter < NVML_ECC_COUNTER_TYPE_COUNT, &gpu);

	if (ret)
		return ret;
	if (counter == NVML_AGGREGATE_ECC || !gpu_flag(&gpu, MG_GPU_ECC_ON))
		return NVML_ERROR_NOT_SUPPORTED;
	return apply(&gpu, MG_SET_CLEAR_VOLATILE_ECC, 0, 0);
}

nvmlReturn_t nvmlDeviceSetPowerManagementLimit(nvmlDevice_t device, unsigned int mw)
{
	return set(device, mw, MG_SET_POWER_LIMIT, mw);
}

nvmlReturn_t nvmlDeviceSetPowerManagementLimit_v2(nvmlDevice_t device, nvmlPowerValue_v2_t *limit)
{
	if (!limit)
		return bad_argument();
	if (limit->version != nvmlPowerValue_v2)
		return gpu_refuse(device, NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
	if (limit->powerScope != NVML_POWER_SCOPE_GPU)
		return gpu_refuse(device, NVML_ERROR_NOT_SUPPORTED);
	return nvmlDeviceSetPowerManagementLimit(device, limit->powerValueMw);
}

nvmlReturn_t nvmlDeviceSetApplicationsClocks(nvmlDevice_t device, unsigned int memory_mhz,
					     unsigned int graphics_mhz)
{
	struct gpu gpu;
	nvmlReturn_t ret = session_read(device, NEED_PRESENT, &gpu);

	if (ret)
		return ret;
	if (!gpu_has_memory_clock(&gpu, memory_mhz) || !gpu_has_graphics_clock(&gpu, graphics_mhz))
		return NVML_ERROR_INVALID_ARGUMENT;
	return apply(&gpu, MG_SET_APPLICATION_CLOCKS, graphics_mhz * KHZ_PER_MHZ,
		     memory_mhz * KHZ_PER_MHZ);
}

/* A lock outside the GPU's range takes its nearest end; so do NVML's symbolic limits. */
static unsigned int clamp_khz(unsigned int mhz, unsigned int lowest_khz, unsigned int highest_khz)
{
	return max(min(mhz, highest_khz / KHZ_PER_MHZ) * KHZ_PER_MHZ, lowest_khz);
}

static nvmlReturn_t read_lockable(nvmlDevice_t device, enum mg_setting lock, bool valid,
				  struct gpu *gpu)
{
	nvmlDeviceArchitecture_t first =
		lock == MG_SET_LOCKED_CLOCKS ? NVML_DEVICE_ARCH_VOLTA : NVML_DEVICE_ARCH_AMPERE;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, valid, gpu);

	if (!ret && !gpu_is_at_least(gpu, first))
		return NVML_ERROR_NOT_SUPPORTED;
	return ret;
}

static nvmlReturn_t unlock(nvmlDevice_t device, enum mg_setting lock)
{
	struct gpu gpu;

	return read_lockable(device, lock, true, &gpu) ?: apply(&gpu, lock, 0, 0);
}

static bool is_symbolic(unsigned int mhz)
{
	return mhz == NVML_CLOCK_LIMIT_ID_TDP || mhz == NVML_CLOCK_LIMIT_ID_UNLIMITED;
}

nvmlReturn_t nvmlDeviceSetGpuLockedClocks(nvmlDevice_t device, unsigned int lowest_mhz,
					  unsigned int highest_mhz)
{
	struct gpu gpu;
	nvmlReturn_t ret;

	if (is_symbolic(lowest_mhz) != is_symbolic(highest_mhz))
		return bad_argument();
	if (lowest_mhz == NVML_CLOCK_LIMIT_ID_UNLIMITED && highest_mhz == lowest_mhz)
		return unlock(device, MG_SET_LOCKED_CLOCKS);
	if (lowest_mhz == NVML_CLOCK_LIMIT_ID_UNLIMITED)
		lowest_mhz = 0;
	ret = read_lockable(device, MG_SET_LOCKED_CLOCKS, lowest_mhz <= highest_mhz, &gpu);
	if (ret)
		return ret;
	return apply(&gpu, MG_SET_LOCKED_CLOCKS,
		     clamp_khz(lowest_mhz, gpu.model->min_clock_khz, gpu.model->clock_khz),
		     clamp_khz(highest_mhz, gpu.model->min_clock_khz, gpu.model->clock_khz));
}

nvmlReturn_t nvmlDeviceSetMemoryLockedClocks(nvmlDevice_t device, unsigned int lowest_mhz,
					     unsigned int highest_mhz)
{
	unsigned int khz;
	struct gpu gpu;
	nvmlReturn_t ret =
		read_lockable(device, MG_SET_LOCKED_MEMORY_CLOCK, lowest_mhz <= highest_mhz, &gpu);

	if (ret)
		return ret;
	khz = gpu.model->memory_clock_khz;
	if (highest_mhz < khz / KHZ_PER_MHZ && gpu.model->low_memory_mhz)
		khz = gpu.model->low_memory_mhz * KHZ_PER_MHZ;
	return apply(&gpu, MG_SET_LOCKED_MEMORY_CLOCK, khz, 0);
}

nvmlReturn_t nvmlDeviceResetApplicationsClocks(nvmlDevice_t device)
{
	return set(device, true, MG_SET_APPLICATION_CLOCKS, 0);
}

nvmlReturn_t nvmlDeviceResetGpuLockedClocks(nvmlDevice_t device)
{
	return unlock(device, MG_SET_LOCKED_CLOCKS);
}

nvmlReturn_t nvmlDeviceResetMemoryLockedClocks(nvmlDevice_t device)
{
	return unlock(device, MG_SET_LOCKED_MEMORY_CLOCK);
}

/* A drained GPU has no handle, so these two take its address. */
nvmlReturn_t nvmlDeviceModifyDrainState(nvmlPciInfo_t *pci, nvmlEnableState_t draining)
{
	struct gpu gpu;

	if (draining > NVML_FEATURE_ENABLED)
		return bad_argument();
	return gpu_find_by_address(pci, &gpu) ?: apply(&gpu, MG_SET_DRAINED, draining, 0);
}

nvmlReturn_t nvmlDeviceQueryDrainState(nvmlPciInfo_t *pci, nvmlEnableState_t *draining)
{
	struct mg_node_info node = { 0 };
	struct gpu gpu;
	nvmlReturn_t ret;

	if (!draining)
		return bad_argument();
	ret = gpu_find_by_address(pci, &gpu) ?: session_ioctl(MG_IOCTL_NODE_INFO, &node);
	if (!ret)
		*draining = node.drained >> gpu.info.minor & 1;
	return ret;
}

nvmlReturn_t mg_nvml_reset(nvmlDevice_t device)
{
	struct mg_gpu_reset reset = { 0 };
	struct gpu gpu;
	nvmlReturn_t ret = session_read(device, NEED_PRESENT, &gpu);

	if (ret)
		return ret;
	reset.minor = gpu.info.minor;
	ret = session_ioctl(MG_IOCTL_GPU_RESET, &reset);
	return !ret && reset.blockers ? NVML_ERROR_IN_USE : ret;
}
