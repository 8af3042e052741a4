// SPDX-License-Identifier: MIT
/* Memory use, load, temperature and power. */
#include "internal.h"

static unsigned long long memory_total(const struct gpu *gpu)
{
	return gpu->model->memory_size + gpu->model->memory_reserved;
}

static unsigned long long memory_free(const struct gpu *gpu)
{
	return gpu->model->memory_size - gpu->status.memory_used;
}

/* The first version counts the firmware's share as used. */
GETTER(MemoryInfo, nvmlMemory_t, NEED_PRESENT, true, .total = memory_total(&gpu),
       .free = memory_free(&gpu), .used = memory_total(&gpu) - memory_free(&gpu));
VERSIONED_GETTER(MemoryInfo_v2, nvmlMemory_v2_t, nvmlMemory_v2, NEED_PRESENT, true,
		 .total = memory_total(&gpu), .reserved = gpu.model->memory_reserved,
		 .free = memory_free(&gpu), .used = gpu.status.memory_used);
/* Clients never map VRAM, so only the driver's own window is in use. */
GETTER(BAR1MemoryInfo, nvmlBAR1Memory_t, NEED_PRESENT, gpu.model->bar1_size,
       .bar1Total = gpu.model->bar1_size, .bar1Free = gpu.model->bar1_size - gpu.model->bar1_used,
       .bar1Used = gpu.model->bar1_used);
GETTER(UtilizationRates, nvmlUtilization_t, NEED_PRESENT, gpu_measures_load(&gpu),
       .gpu = gpu.status.telemetry.gpu_percent, .memory = gpu.status.telemetry.memory_percent);

/* The domains are the SMs, the memory, the video engines and the bus. */
#define DOMAIN(percent) { .bIsPresent = true, .percentage = (percent) }
GETTER(DynamicPstatesInfo, nvmlGpuDynamicPstatesInfo_t, NEED_RUNNING, true,
       .utilization = { DOMAIN(gpu.status.telemetry.gpu_percent),
			DOMAIN(gpu.status.telemetry.memory_percent), DOMAIN(0), DOMAIN(0) });

static nvmlReturn_t sample_now(const struct gpu *gpu, nvmlSamplingType_t type, unsigned int *value)
{
	switch (type) {
	case NVML_TOTAL_POWER_SAMPLES:
		*value = gpu->status.telemetry.power_mw;
		return NVML_SUCCESS;
	case NVML_GPU_UTILIZATION_SAMPLES:
		*value = gpu->status.telemetry.gpu_percent;
		break;
	case NVML_MEMORY_UTILIZATION_SAMPLES:
		*value = gpu->status.telemetry.memory_percent;
		break;
	case NVML_PROCESSOR_CLK_SAMPLES:
	case NVML_MEMORY_CLK_SAMPLES:
		return NVML_ERROR_NOT_FOUND;
	case NVML_MODULE_POWER_SAMPLES:
		return NVML_ERROR_NOT_SUPPORTED;
	default: /* a video engine */
		*value = 0;
	}
	return gpu_meets(gpu, NEED_RUNNING);
}

/* The driver keeps no history, so there is one sample: the present reading. */
nvmlReturn_t nvmlDeviceGetSamples(nvmlDevice_t device, nvmlSamplingType_t type,
				  unsigned long long after_us, nvmlValueType_t *value_type,
				  unsigned int *count, nvmlSample_t *samples)
{
	nvmlSample_t sample = { .timeStamp = wall_clock_us() };
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT,
				    type < NVML_SAMPLINGTYPE_COUNT && value_type && count &&
					    (*count || !samples),
				    &gpu);

	if (!ret)
		ret = sample_now(&gpu, type, &sample.sampleValue.uiVal);
	if (ret)
		return ret;
	if (sample.timeStamp <= after_us)
		return NVML_ERROR_NOT_FOUND;
	*value_type = NVML_VALUE_TYPE_UNSIGNED_INT;
	*count = 1;
	if (samples)
		samples[0] = sample;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTemperature(nvmlDevice_t device, nvmlTemperatureSensors_t sensor,
				      unsigned int *celsius)
{
	struct gpu gpu;
	nvmlReturn_t ret =
		gpu_read(device, NEED_RUNNING, celsius && sensor == NVML_TEMPERATURE_GPU, &gpu);

	if (!ret)
		*celsius = gpu.status.telemetry.gpu_celsius;
	return ret;
}

nvmlReturn_t nvmlDeviceGetTemperatureV(nvmlDevice_t device, nvmlTemperature_t *temperature)
{
	if (!temperature)
		return bad_argument();
	if (temperature->version != nvmlTemperature_v1)
		return gpu_refuse(device, NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
	return nvmlDeviceGetTemperature(device, temperature->sensorType,
					(unsigned int *)&temperature->temperature);
}

static unsigned int threshold(const struct gpu *gpu, nvmlTemperatureThresholds_t type)
{
	const unsigned int celsius[NVML_TEMPERATURE_THRESHOLD_COUNT] = {
		[NVML_TEMPERATURE_THRESHOLD_SHUTDOWN] = gpu->model->shutdown_celsius,
		[NVML_TEMPERATURE_THRESHOLD_SLOWDOWN] = gpu->model->slowdown_celsius,
		[NVML_TEMPERATURE_THRESHOLD_MEM_MAX] = gpu->model->max_memory_celsius,
		[NVML_TEMPERATURE_THRESHOLD_GPU_MAX] = gpu->model->max_celsius,
	};

	return celsius[type];
}

nvmlReturn_t nvmlDeviceGetTemperatureThreshold(nvmlDevice_t device,
					       nvmlTemperatureThresholds_t type,
					       unsigned int *celsius)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT,
				    celsius && type < NVML_TEMPERATURE_THRESHOLD_COUNT, &gpu);

	if (ret)
		return ret;
	*celsius = threshold(&gpu, type);
	return *celsius ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

VERSIONED_GETTER(MarginTemperature, nvmlMarginTemperature_t, nvmlMarginTemperature_v1, NEED_RUNNING,
		 gpu.model->max_celsius,
		 .marginTemperature = (int)gpu.model->max_celsius -
				      (int)gpu.status.telemetry.gpu_celsius);

unsigned int gpu_power_limit(const struct gpu *gpu)
{
	return gpu->status.clocks.power_limit_mw ?: gpu->model->power_limit_mw;
}

GETTER(PowerUsage, unsigned int, NEED_PRESENT, true, gpu.status.telemetry.power_mw);
GETTER(TotalEnergyConsumption, unsigned long long, NEED_PRESENT, gpu_counts_energy(&gpu),
       gpu.status.telemetry.energy_mj);
GETTER(PowerSource, unsigned int, NEED_PRESENT, true, NVML_POWER_SOURCE_AC);
GETTER(PowerManagementMode, nvmlEnableState_t, NEED_PRESENT, true, NVML_FEATURE_ENABLED);
GETTER(PowerManagementLimit, unsigned int, NEED_PRESENT, true, gpu_power_limit(&gpu));
ALIAS(nvmlDeviceGetEnforcedPowerLimit, nvmlDeviceGetPowerManagementLimit);
GETTER(PowerManagementDefaultLimit, unsigned int, NEED_PRESENT, true, gpu.model->power_limit_mw);
PAIR_GETTER(PowerManagementLimitConstraints, unsigned int, NEED_PRESENT, true,
	    gpu.model->min_power_limit_mw, gpu.model->power_limit_mw);

nvmlReturn_t gpu_violation_ns(const struct gpu *gpu, nvmlPerfPolicyType_t policy,
			      unsigned long long *ns)
{
	switch (policy) {
	case NVML_PERF_POLICY_POWER:
		*ns = gpu->status.telemetry.power_capped_ns;
		return NVML_SUCCESS;
	case NVML_PERF_POLICY_THERMAL:
		*ns = gpu->status.telemetry.thermal_slowdown_ns;
		return NVML_SUCCESS;
	case NVML_PERF_POLICY_SYNC_BOOST:
	case NVML_PERF_POLICY_BOARD_LIMIT:
	case NVML_PERF_POLICY_RELIABILITY:
		*ns = 0; /* these never slow the mock */
		return NVML_SUCCESS;
	default:
		return NVML_ERROR_NOT_SUPPORTED;
	}
}

nvmlReturn_t nvmlDeviceGetViolationStatus(nvmlDevice_t device, nvmlPerfPolicyType_t policy,
					  nvmlViolationTime_t *time)
{
	struct gpu gpu;
	nvmlReturn_t ret =
		gpu_read(device, NEED_PRESENT, time && policy < NVML_PERF_POLICY_COUNT, &gpu);

	if (ret)
		return ret;
	time->referenceTime = wall_clock_us();
	return gpu_violation_ns(&gpu, policy, &time->violationTime);
}
