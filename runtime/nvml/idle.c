// SPDX-License-Identifier: MIT
/*
 * Features that a real board reports on and the mock does not model: display, video engines, MIG,
 * accounting, confidential computing, overclocking and fans. They read as off, idle or absent.
 */
#include "internal.h"

#define ACCOUNTING_BUFFER_SIZE 4000
#define ENGINE_PERIOD_US 100000

static bool has_mig(const struct gpu *gpu)
{
	return gpu->model->ecc == MG_ECC_REMAPS_ROWS;
}

static bool is_hopper(const struct gpu *gpu)
{
	return gpu_is_at_least(gpu, NVML_DEVICE_ARCH_HOPPER);
}

/* An H100 reports a display as attached, although it has no connector. */
GETTER(DisplayMode, nvmlEnableState_t, NEED_PRESENT, true, is_hopper(&gpu));
GETTER(DisplayActive, nvmlEnableState_t, NEED_PRESENT, true, NVML_FEATURE_DISABLED);
GETTER(C2cModeInfoV, nvmlC2cModeInfo_v1_t, NEED_PRESENT, is_hopper(&gpu), false);
GETTER(ConfComputeProtectedMemoryUsage, nvmlMemory_t, NEED_PRESENT, true, 0);
GETTER(MaxMigDeviceCount, unsigned int, NEED_PRESENT, true, 0);
PAIR_GETTER(MigMode, unsigned int, NEED_PRESENT, has_mig(&gpu), NVML_DEVICE_MIG_DISABLE,
	    NVML_DEVICE_MIG_DISABLE);
VERSIONED_GETTER(AddressingMode, nvmlDeviceAddressingMode_t, nvmlDeviceAddressingMode_v1,
		 NEED_PRESENT, true, .value = 0);
VERSIONED_GETTER(Capabilities, nvmlDeviceCapabilities_t, nvmlDeviceCapabilities_v1, NEED_PRESENT,
		 true, .capMask = 0);
GETTER(AccountingMode, nvmlEnableState_t, NEED_PRESENT, true, NVML_FEATURE_DISABLED);
GETTER(AccountingBufferSize, unsigned int, NEED_PRESENT, true, ACCOUNTING_BUFFER_SIZE);
PAIR_GETTER(EncoderUtilization, unsigned int, NEED_PRESENT, gpu_measures_load(&gpu), 0,
	    ENGINE_PERIOD_US);
ALIAS(nvmlDeviceGetDecoderUtilization, nvmlDeviceGetEncoderUtilization);
PAIR_GETTER(JpgUtilization, unsigned int, NEED_PRESENT,
	    gpu_measures_load(&gpu) && gpu_is_at_least(&gpu, NVML_DEVICE_ARCH_TURING), 0,
	    ENGINE_PERIOD_US);
ALIAS(nvmlDeviceGetOfaUtilization, nvmlDeviceGetJpgUtilization);
GETTER(FBCStats, nvmlFBCStats_t, NEED_PRESENT, true, 0);
GETTER(GpcClkVfOffset, int, NEED_PRESENT, true, 0);
ALIAS(nvmlDeviceGetMemClkVfOffset, nvmlDeviceGetGpcClkVfOffset);
PAIR_GETTER(GpcClkMinMaxVfOffset, int, NEED_PRESENT, true, 0, 0);
ALIAS(nvmlDeviceGetMemClkMinMaxVfOffset, nvmlDeviceGetGpcClkMinMaxVfOffset);
GETTER(NumFans, unsigned int, NEED_PRESENT, true, 0);
GETTER(FanSpeed, unsigned int, NEED_PRESENT, false, 0);

static nvmlReturn_t answer_zero(nvmlDevice_t device, unsigned int *out)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, out, &gpu);

	if (!ret)
		*out = 0;
	return ret;
}

nvmlReturn_t nvmlDeviceIsMigDeviceHandle(nvmlDevice_t device, unsigned int *is_mig)
{
	return answer_zero(device, is_mig);
}

nvmlReturn_t nvmlDeviceGetEncoderStats(nvmlDevice_t device, unsigned int *sessions,
				       unsigned int *fps, unsigned int *latency)
{
	return answer_zero(device, sessions)	?:
		       answer_zero(device, fps) ?:
						  answer_zero(device, latency);
}

#define EMPTY_LIST(name, type)                                                                  \
	nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, unsigned int *count, type *items) \
	{                                                                                       \
		return answer_zero(device, count);                                              \
	}

EMPTY_LIST(AccountingPids, unsigned int);
EMPTY_LIST(EncoderSessions, nvmlEncoderSessionInfo_t);
EMPTY_LIST(FBCSessions, nvmlFBCSessionInfo_t);
EMPTY_LIST(GraphicsRunningProcesses, nvmlProcessInfo_v1_t);
EMPTY_LIST(GraphicsRunningProcesses_v2, nvmlProcessInfo_t);
EMPTY_LIST(GraphicsRunningProcesses_v3, nvmlProcessInfo_t);
EMPTY_LIST(MPSComputeRunningProcesses, nvmlProcessInfo_v1_t);
EMPTY_LIST(MPSComputeRunningProcesses_v2, nvmlProcessInfo_t);
EMPTY_LIST(MPSComputeRunningProcesses_v3, nvmlProcessInfo_t);

/* These name a fan, and no number is one. */
nvmlReturn_t nvmlDeviceGetFanSpeed_v2(nvmlDevice_t device, unsigned int fan, unsigned int *percent)
{
	return bad_argument();
}

nvmlReturn_t nvmlDeviceGetFanSpeedRPM(nvmlDevice_t device, nvmlFanSpeedInfo_t *speed)
{
	return bad_argument();
}

nvmlReturn_t nvmlDeviceGetMinMaxFanSpeed(nvmlDevice_t device, unsigned int *lowest,
					 unsigned int *highest)
{
	return bad_argument();
}
