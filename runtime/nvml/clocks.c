// SPDX-License-Identifier: MIT
/* Clocks, performance states, and why a clock is low. The graphics clock is the SMs'. */
#include <stdio.h>
#include <string.h>

#include "internal.h"

#define CLOCK_STEP_MHZ 15

static unsigned int top_mhz(const struct gpu *gpu)
{
	return gpu->model->clock_khz / KHZ_PER_MHZ;
}

static unsigned int bottom_mhz(const struct gpu *gpu)
{
	return gpu->model->min_clock_khz / KHZ_PER_MHZ;
}

static unsigned int top_memory_mhz(const struct gpu *gpu)
{
	return gpu->model->memory_clock_khz / KHZ_PER_MHZ;
}

/* It rises in step with the SMs' clock. */
static unsigned int video_mhz(const struct gpu *gpu, unsigned int sm_mhz)
{
	unsigned int range = gpu->model->max_video_mhz - gpu->model->min_video_mhz;
	unsigned int above = max(sm_mhz, bottom_mhz(gpu)) - bottom_mhz(gpu);

	return gpu->model->min_video_mhz + range * above / (top_mhz(gpu) - bottom_mhz(gpu));
}

static unsigned int clock_mhz(const struct gpu *gpu, nvmlClockType_t type, nvmlClockId_t id)
{
	const struct mg_clock_settings *set = &gpu->status.clocks;
	unsigned int sm_khz = gpu->model->clock_khz, memory_khz = gpu->model->memory_clock_khz;

	if (id == NVML_CLOCK_ID_CURRENT) {
		sm_khz = gpu->status.telemetry.sm_clock_khz;
		memory_khz = set->locked_memory_khz ?: set->application_memory_khz ?: memory_khz;
	} else if (id == NVML_CLOCK_ID_APP_CLOCK_TARGET) {
		sm_khz = set->application_khz ?: sm_khz;
		memory_khz = set->application_memory_khz ?: memory_khz;
	}
	if (type == NVML_CLOCK_VIDEO)
		return video_mhz(gpu, sm_khz / KHZ_PER_MHZ);
	return (type == NVML_CLOCK_MEM ? memory_khz : sm_khz) / KHZ_PER_MHZ;
}

nvmlReturn_t nvmlDeviceGetClock(nvmlDevice_t device, nvmlClockType_t type, nvmlClockId_t id,
				unsigned int *mhz)
{
	struct gpu gpu;
	nvmlReturn_t ret =
		gpu_read(device, NEED_PRESENT,
			 mhz && type < NVML_CLOCK_COUNT && id < NVML_CLOCK_ID_COUNT, &gpu);

	if (ret)
		return ret;
	if (type == NVML_CLOCK_VIDEO && !gpu.model->max_video_mhz)
		return NVML_ERROR_NOT_SUPPORTED;
	*mhz = clock_mhz(&gpu, type, id);
	return NVML_SUCCESS;
}

#define CLOCK_GETTER(name, id)                                                      \
	nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, nvmlClockType_t type, \
					 unsigned int *mhz)                         \
	{                                                                           \
		return nvmlDeviceGetClock(device, type, id, mhz);                   \
	}

CLOCK_GETTER(ClockInfo, NVML_CLOCK_ID_CURRENT);
CLOCK_GETTER(ApplicationsClock, NVML_CLOCK_ID_APP_CLOCK_TARGET);
CLOCK_GETTER(DefaultApplicationsClock, NVML_CLOCK_ID_APP_CLOCK_DEFAULT);
CLOCK_GETTER(MaxCustomerBoostClock, NVML_CLOCK_ID_CUSTOMER_BOOST_MAX);
ALIAS(nvmlDeviceGetMaxClockInfo, nvmlDeviceGetMaxCustomerBoostClock);

bool gpu_has_memory_clock(const struct gpu *gpu, unsigned int mhz)
{
	return mhz && (mhz == top_memory_mhz(gpu) || mhz == gpu->model->low_memory_mhz);
}

bool gpu_has_graphics_clock(const struct gpu *gpu, unsigned int mhz)
{
	return mhz >= bottom_mhz(gpu) && mhz <= top_mhz(gpu) &&
	       !((top_mhz(gpu) - mhz) % CLOCK_STEP_MHZ);
}

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t device, unsigned int *count,
						unsigned int *mhz)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, count, &gpu);

	if (!ret)
		ret = answer_count(gpu.model->low_memory_mhz ? 2 : 1, count, mhz);
	for (unsigned int i = 0; !ret && i < *count; i++)
		mhz[i] = i ? gpu.model->low_memory_mhz : top_memory_mhz(&gpu);
	return ret;
}

nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t device, unsigned int memory_mhz,
						  unsigned int *count, unsigned int *mhz)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, count, &gpu);

	if (ret)
		return ret;
	if (!gpu_has_memory_clock(&gpu, memory_mhz))
		return NVML_ERROR_NOT_FOUND;
	ret = answer_count((top_mhz(&gpu) - bottom_mhz(&gpu)) / CLOCK_STEP_MHZ + 1, count, mhz);
	for (unsigned int i = 0; !ret && i < *count; i++)
		mhz[i] = top_mhz(&gpu) - i * CLOCK_STEP_MHZ;
	return ret;
}

/* A clock that rests at the bottom for no other reason is idle. */
static unsigned long long clock_reasons(const struct gpu *gpu)
{
	const struct mg_telemetry *now = &gpu->status.telemetry;
	bool resting = !now->gpu_percent && now->sm_clock_khz <= gpu->model->min_clock_khz;

	return now->clock_reasons ?: resting ? nvmlClocksEventReasonGpuIdle : 0;
}

GETTER(CurrentClocksEventReasons, unsigned long long, NEED_PRESENT, true, clock_reasons(&gpu));
ALIAS(nvmlDeviceGetCurrentClocksThrottleReasons, nvmlDeviceGetCurrentClocksEventReasons);
GETTER(SupportedClocksEventReasons, unsigned long long, NEED_PRESENT, true,
       nvmlClocksEventReasonAll);
ALIAS(nvmlDeviceGetSupportedClocksThrottleReasons, nvmlDeviceGetSupportedClocksEventReasons);
GETTER(AdaptiveClockInfoStatus, unsigned int, NEED_PRESENT,
       gpu_is_at_least(&gpu, NVML_DEVICE_ARCH_HOPPER), true);

/* The states differ in their memory clock alone. */
static nvmlPstates_t performance_state(const struct gpu *gpu)
{
	bool low =
		clock_mhz(gpu, NVML_CLOCK_MEM, NVML_CLOCK_ID_CURRENT) <= gpu->model->low_memory_mhz;

	return low ? NVML_PSTATE_2 : NVML_PSTATE_0;
}

GETTER(PerformanceState, nvmlPstates_t, NEED_RUNNING, true, performance_state(&gpu));
ALIAS(nvmlDeviceGetPowerState, nvmlDeviceGetPerformanceState);

nvmlReturn_t nvmlDeviceGetSupportedPerformanceStates(nvmlDevice_t device, nvmlPstates_t *states,
						     unsigned int size)
{
	unsigned int room = min(size / sizeof(*states), (size_t)NVML_MAX_GPU_PERF_PSTATES),
		     count = 0;
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, states, &gpu);

	if (ret)
		return ret;
	if (room < (gpu.model->low_memory_mhz ? 2 : 1))
		return NVML_ERROR_INSUFFICIENT_SIZE;
	if (gpu.model->low_memory_mhz)
		states[count++] = NVML_PSTATE_2;
	states[count++] = NVML_PSTATE_0;
	while (count < room)
		states[count++] = NVML_PSTATE_UNKNOWN;
	return NVML_SUCCESS;
}

static char *describe_clock(char *text, const char *name, unsigned int mhz, unsigned int lowest,
			    unsigned int highest)
{
	return text + sprintf(text, "%s=%u, %smin=%u, %smax=%u, %seditable=0", name, mhz, name,
			      lowest, name, highest, name);
}

static char *describe_clocks(char *text, const struct gpu *gpu, unsigned int sm,
			     unsigned int memory)
{
	text = describe_clock(text, "nvclock", sm, bottom_mhz(gpu), top_mhz(gpu));
	text = describe_clock(stpcpy(text, ", "), "memclock", memory, memory, memory);
	return describe_clock(stpcpy(text, ", "), "memTransferRate", 2 * memory, 2 * memory,
			      2 * memory);
}

nvmlReturn_t nvmlDeviceGetCurrentClockFreqs(nvmlDevice_t device,
					    nvmlDeviceCurrentClockFreqs_t *clocks)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, clocks, &gpu);

	if (ret)
		return ret;
	if (clocks->version != nvmlDeviceCurrentClockFreqs_v1)
		return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	describe_clocks(clocks->str, &gpu, clock_mhz(&gpu, NVML_CLOCK_SM, NVML_CLOCK_ID_CURRENT),
			clock_mhz(&gpu, NVML_CLOCK_MEM, NVML_CLOCK_ID_CURRENT));
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetPerformanceModes(nvmlDevice_t device, nvmlDevicePerfModes_t *modes)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, modes, &gpu);
	char *text;

	if (ret)
		return ret;
	if (modes->version != nvmlDevicePerfModes_v1)
		return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	text = stpcpy(modes->str, "perf=0, ");
	if (gpu.model->low_memory_mhz) {
		text = describe_clocks(text, &gpu, bottom_mhz(&gpu), gpu.model->low_memory_mhz);
		text = stpcpy(text, " ; perf=1, ");
	}
	describe_clocks(text, &gpu, bottom_mhz(&gpu), top_memory_mhz(&gpu));
	return NVML_SUCCESS;
}
