// SPDX-License-Identifier: MIT
/*
 * Field values: many readings from one look at the GPU. Each has its own result, so the recovery
 * action still answers when the GPU is lost and every other field says so.
 */
#include <limits.h>

#include "internal.h"

#define ALL_LINKS UINT_MAX
#define BYTES_PER_KIB 1024
#define LINK_COUNTER(error, link) NVML_FI_DEV_NVLINK_##error##_ERROR_COUNT_##link

static nvmlReturn_t put_u32(nvmlFieldValue_t *field, unsigned int value)
{
	field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
	field->value.uiVal = value;
	return NVML_SUCCESS;
}

static nvmlReturn_t put_u64(nvmlFieldValue_t *field, unsigned long long value)
{
	field->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
	field->value.ullVal = value;
	return NVML_SUCCESS;
}

/* How far a threshold lies below the highest operating temperature. */
static nvmlReturn_t put_margin(nvmlFieldValue_t *field, const struct gpu *gpu, unsigned int celsius)
{
	field->valueType = NVML_VALUE_TYPE_SIGNED_INT;
	field->value.siVal = (int)gpu->model->max_celsius - (int)celsius;
	return gpu->model->max_celsius ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
}

static nvmlReturn_t read_ecc(const struct gpu *gpu, nvmlFieldValue_t *field)
{
	unsigned int total = field->fieldId - NVML_FI_DEV_ECC_SBE_VOL_TOTAL;

	if (gpu->model->ecc == MG_ECC_NONE)
		return NVML_ERROR_NOT_SUPPORTED;
	if (field->fieldId == NVML_FI_DEV_ECC_CURRENT)
		return put_u64(field, gpu_flag(gpu, MG_GPU_ECC_ON));
	if (field->fieldId == NVML_FI_DEV_ECC_PENDING)
		return put_u64(field, gpu_flag(gpu, MG_GPU_ECC_ON_AFTER_RESET));
	if (!gpu_flag(gpu, MG_GPU_ECC_ON))
		return NVML_ERROR_NOT_SUPPORTED;
	return put_u64(field, gpu_ecc_total(gpu, total % 2, total / 2));
}

/* Corrected errors never cost the mock a row or a page. */
static nvmlReturn_t read_repair(const struct gpu *gpu, nvmlFieldValue_t *field,
				enum mg_ecc_support kind)
{
	if (gpu->model->ecc != kind)
		return NVML_ERROR_NOT_SUPPORTED;
	switch (field->fieldId) {
	case NVML_FI_DEV_REMAPPED_UNC:
	case NVML_FI_DEV_RETIRED_DBE:
		return put_u64(field, gpu->status.remapped_rows);
	case NVML_FI_DEV_REMAPPED_PENDING:
	case NVML_FI_DEV_RETIRED_PENDING:
	case NVML_FI_DEV_RETIRED_PENDING_DBE:
		return put_u64(field, gpu_flag(gpu, MG_GPU_REMAP_PENDING));
	case NVML_FI_DEV_REMAPPED_FAILURE:
		return put_u64(field, gpu_flag(gpu, MG_GPU_REMAP_FAILED));
	default:
		return put_u64(field, 0);
	}
}

/* The memory's part of the board's power; we take it to double under full load. */
static unsigned int memory_mw(const struct gpu *gpu)
{
	return gpu->model->idle_memory_mw * (100 + gpu->status.telemetry.memory_percent) / 100;
}

static nvmlReturn_t read_energy(const struct gpu *gpu, nvmlFieldValue_t *field)
{
	if (!gpu_counts_energy(gpu))
		return NVML_ERROR_NOT_SUPPORTED;
	return put_u64(field, gpu->status.telemetry.energy_mj);
}

static nvmlReturn_t read_power(const struct gpu *gpu, nvmlFieldValue_t *field)
{
	if (field->scopeId == NVML_POWER_SCOPE_MEMORY &&
	    field->fieldId == NVML_FI_DEV_POWER_AVERAGE && memory_mw(gpu))
		return put_u32(field, memory_mw(gpu));
	if (field->scopeId != NVML_POWER_SCOPE_GPU)
		return NVML_ERROR_NOT_SUPPORTED;
	switch (field->fieldId) {
	case NVML_FI_DEV_POWER_AVERAGE:
	case NVML_FI_DEV_POWER_INSTANT:
		return put_u32(field, gpu->status.telemetry.power_mw);
	case NVML_FI_DEV_POWER_MIN_LIMIT:
		return put_u32(field, gpu->model->min_power_limit_mw);
	case NVML_FI_DEV_POWER_MAX_LIMIT:
	case NVML_FI_DEV_POWER_DEFAULT_LIMIT:
		return put_u32(field, gpu->model->power_limit_mw);
	case NVML_FI_DEV_ENERGY:
		return read_energy(gpu, field);
	default:
		return put_u32(field, gpu_power_limit(gpu));
	}
}

static unsigned long long link_failures(const struct gpu *gpu, unsigned int link)
{
	unsigned long long sum = 0;

	for (unsigned int i = 0; i < gpu->info.nr_nvlinks; i++)
		if (link == ALL_LINKS || link == i)
			sum += gpu->status.telemetry.nvlink_errors[i];
	return sum;
}

/* Traffic is striped evenly over the links. */
static unsigned long long link_kib(const struct gpu *gpu, unsigned int link,
				   unsigned long long bytes)
{
	return bytes / BYTES_PER_KIB / (link == ALL_LINKS ? 1 : gpu->info.nr_nvlinks);
}

/* The fields whose scope is a link. */
static nvmlReturn_t read_link(const struct gpu *gpu, nvmlFieldValue_t *field, unsigned int id,
			      unsigned int link)
{
	bool summable = id < NVML_FI_DEV_NVLINK_GET_SPEED;

	if (link >= gpu->info.nr_nvlinks && !(summable && link == ALL_LINKS))
		return NVML_ERROR_INVALID_ARGUMENT;
	switch (id) {
	case NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX:
	case NVML_FI_DEV_NVLINK_THROUGHPUT_RAW_TX:
		return put_u64(field, link_kib(gpu, link, gpu->status.telemetry.nvlink_tx_bytes));
	case NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX:
	case NVML_FI_DEV_NVLINK_THROUGHPUT_RAW_RX:
		return put_u64(field, link_kib(gpu, link, gpu->status.telemetry.nvlink_rx_bytes));
	case NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY:
		return put_u64(field, link_failures(gpu, link));
	case NVML_FI_DEV_NVLINK_GET_SPEED:
		return put_u32(field, gpu_link_is_up(gpu, link) ? gpu->model->nvlink_mbps : 0);
	case NVML_FI_DEV_NVLINK_GET_STATE:
		return put_u32(field, gpu_link_is_up(gpu, link));
	case NVML_FI_DEV_NVLINK_GET_VERSION:
		return put_u32(field, gpu->model->nvlink_version);
	default:
		return put_u64(field, 0);
	}
}

static nvmlReturn_t read_nvlink(const struct gpu *gpu, nvmlFieldValue_t *field)
{
	unsigned int id = field->fieldId;

	if (!gpu->info.nr_nvlinks)
		return NVML_ERROR_NOT_SUPPORTED;
	switch (id) {
	case LINK_COUNTER(CRC_FLIT, L0)... LINK_COUNTER(REPLAY, TOTAL):
		return put_u64(field, 0);
	case LINK_COUNTER(RECOVERY, L0)... LINK_COUNTER(RECOVERY, TOTAL) - 1:
		return put_u64(field, link_failures(gpu, id - LINK_COUNTER(RECOVERY, L0)));
	case LINK_COUNTER(RECOVERY, TOTAL):
		return put_u64(field, link_failures(gpu, ALL_LINKS));
	case NVML_FI_DEV_NVLINK_SPEED_MBPS_L0 ... NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON - 1:
		return read_link(gpu, field, NVML_FI_DEV_NVLINK_GET_SPEED,
				 id - NVML_FI_DEV_NVLINK_SPEED_MBPS_L0);
	case NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON:
		return put_u32(field, gpu->model->nvlink_mbps);
	case NVML_FI_DEV_NVLINK_LINK_COUNT:
		return put_u32(field, gpu->info.nr_nvlinks);
	case NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX ... NVML_FI_DEV_NVLINK_THROUGHPUT_RAW_RX:
	case NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY ... NVML_FI_DEV_NVLINK_GET_VERSION:
		return read_link(gpu, field, id, field->scopeId);
	default:
		return NVML_ERROR_NOT_SUPPORTED;
	}
}

static nvmlReturn_t read_present(const struct gpu *gpu, nvmlFieldValue_t *field)
{
	const struct mg_telemetry *now = &gpu->status.telemetry;

	switch (field->fieldId) {
	case NVML_FI_DEV_ECC_CURRENT ... NVML_FI_DEV_ECC_DBE_AGG_TOTAL:
		return read_ecc(gpu, field);
	case NVML_FI_DEV_RETIRED_SBE ... NVML_FI_DEV_RETIRED_PENDING:
	case NVML_FI_DEV_RETIRED_PENDING_SBE ... NVML_FI_DEV_RETIRED_PENDING_DBE:
		return read_repair(gpu, field, MG_ECC_RETIRES_PAGES);
	case NVML_FI_DEV_REMAPPED_COR ... NVML_FI_DEV_REMAPPED_FAILURE:
		return read_repair(gpu, field, MG_ECC_REMAPS_ROWS);
	case NVML_FI_DEV_PERF_POLICY_POWER ... NVML_FI_DEV_PERF_POLICY_RELIABILITY:
		field->valueType = NVML_VALUE_TYPE_UNSIGNED_LONG_LONG;
		return gpu_violation_ns(gpu, field->fieldId - NVML_FI_DEV_PERF_POLICY_POWER,
					&field->value.ullVal);
	case NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN:
	case NVML_FI_DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN:
		return put_u64(field, now->thermal_slowdown_ns);
	case NVML_FI_DEV_CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN:
		return put_u64(field, 0);
	case NVML_FI_DEV_MEMORY_TEMP:
		return gpu_meets(gpu, NEED_RUNNING) ?: put_u32(field, now->memory_celsius);
	case NVML_FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT:
		return put_margin(field, gpu, gpu->model->shutdown_celsius);
	case NVML_FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT:
		return put_margin(field, gpu, gpu->model->slowdown_celsius);
	case NVML_FI_DEV_TEMPERATURE_MEM_MAX_TLIMIT:
	case NVML_FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT:
		return put_margin(field, gpu, gpu->model->max_celsius);
	case NVML_FI_DEV_TOTAL_ENERGY_CONSUMPTION:
		return read_energy(gpu, field);
	case NVML_FI_DEV_POWER_AVERAGE ... NVML_FI_DEV_POWER_REQUESTED_LIMIT:
		return read_power(gpu, field);
	case NVML_FI_DEV_PCIE_REPLAY_COUNTER:
		return put_u32(field, now->pcie_replays);
	/* The mock's link has no other kind of error, and carries no atomics. */
	case NVML_FI_DEV_PCIE_REPLAY_ROLLOVER_COUNTER:
	case NVML_FI_DEV_PCIE_L0_TO_RECOVERY_COUNTER:
	case NVML_FI_DEV_PCIE_COUNT_CORRECTABLE_ERRORS ... NVML_FI_DEV_PCIE_COUNT_LANE_ERROR:
	case NVML_FI_DEV_PCIE_OUTBOUND_ATOMICS_MASK ... NVML_FI_DEV_PCIE_INBOUND_ATOMICS_MASK:
		return put_u32(field, 0);
	case NVML_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT:
		return put_u32(field, node_has_fabric() ? __builtin_popcount(now->nvlinks_up) : 0);
	case NVML_FI_DEV_RESET_STATUS:
		return put_u32(field, gpu->status.recovery == MG_RECOVERY_RESET);
	case NVML_FI_DEV_DRAIN_AND_RESET_STATUS:
		return put_u32(field, gpu->status.recovery == MG_RECOVERY_DRAIN_AND_RESET);
	default:
		return read_nvlink(gpu, field);
	}
}

static nvmlReturn_t read_field(const struct gpu *gpu, nvmlFieldValue_t *field)
{
	if (!field->fieldId || field->fieldId >= NVML_FI_MAX)
		return NVML_ERROR_INVALID_ARGUMENT;
	if (field->fieldId == NVML_FI_DEV_GET_GPU_RECOVERY_ACTION)
		return put_u32(field, gpu->status.recovery);
	return gpu_meets(gpu, NEED_PRESENT) ?: read_present(gpu, field);
}

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *values)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_STATUS, values && count > 0, &gpu);

	for (int i = 0; !ret && i < count; i++) {
		values[i] = (nvmlFieldValue_t){
			.fieldId = values[i].fieldId,
			.scopeId = values[i].scopeId,
			.timestamp = (long long)wall_clock_us(),
		};
		values[i].nvmlReturn = read_field(&gpu, &values[i]);
	}
	return ret;
}
