// SPDX-License-Identifier: MIT
/* Memory errors and their repair. All of it still answers on a GPU that awaits a reset. */
#include "internal.h"

static bool has_ecc(const struct gpu *gpu)
{
	return gpu->model->ecc != MG_ECC_NONE;
}

static bool remaps_rows(const struct gpu *gpu)
{
	return gpu->model->ecc == MG_ECC_REMAPS_ROWS;
}

static bool retires_pages(const struct gpu *gpu)
{
	return gpu->model->ecc == MG_ECC_RETIRES_PAGES;
}

PAIR_GETTER(EccMode, nvmlEnableState_t, NEED_PRESENT, has_ecc(&gpu), gpu_flag(&gpu, MG_GPU_ECC_ON),
	    gpu_flag(&gpu, MG_GPU_ECC_ON_AFTER_RESET));
GETTER(DefaultEccMode, nvmlEnableState_t, NEED_PRESENT, has_ecc(&gpu), NVML_FEATURE_ENABLED);

static unsigned long long count_errors(const struct gpu *gpu, nvmlMemoryErrorType_t type,
				       nvmlEccCounterType_t counter, bool in_sram)
{
	const __u64 *counts =
		counter == NVML_VOLATILE_ECC ? gpu->status.ecc_volatile : gpu->status.ecc_aggregate;

	if (type == NVML_MEMORY_ERROR_TYPE_CORRECTED)
		return counts[in_sram ? MG_ECC_SRAM_CORRECTED : MG_ECC_DRAM_CORRECTED];
	return counts[in_sram ? MG_ECC_SRAM_UNCORRECTED : MG_ECC_DRAM_UNCORRECTED];
}

unsigned long long gpu_ecc_total(const struct gpu *gpu, nvmlMemoryErrorType_t type,
				 nvmlEccCounterType_t counter)
{
	return count_errors(gpu, type, counter, false) + count_errors(gpu, type, counter, true);
}

static nvmlReturn_t read_counters(nvmlDevice_t device, nvmlMemoryErrorType_t type,
				  nvmlEccCounterType_t counter, bool valid, struct gpu *gpu)
{
	nvmlReturn_t ret;

	if (!valid || type >= NVML_MEMORY_ERROR_TYPE_COUNT ||
	    counter >= NVML_ECC_COUNTER_TYPE_COUNT)
		return bad_argument();
	ret = session_read(device, NEED_PRESENT, gpu);
	if (!ret && !gpu_flag(gpu, MG_GPU_ECC_ON))
		return NVML_ERROR_NOT_SUPPORTED;
	return ret;
}

nvmlReturn_t nvmlDeviceGetTotalEccErrors(nvmlDevice_t device, nvmlMemoryErrorType_t type,
					 nvmlEccCounterType_t counter, unsigned long long *count)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_counters(device, type, counter, count, &gpu);

	if (!ret)
		*count = gpu_ecc_total(&gpu, type, counter);
	return ret;
}

nvmlReturn_t nvmlDeviceGetMemoryErrorCounter(nvmlDevice_t device, nvmlMemoryErrorType_t type,
					     nvmlEccCounterType_t counter,
					     nvmlMemoryLocation_t location,
					     unsigned long long *count)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_counters(device, type, counter,
					 count && location < NVML_MEMORY_LOCATION_COUNT, &gpu);

	if (ret)
		return ret;
	if (location != NVML_MEMORY_LOCATION_DRAM && location != NVML_MEMORY_LOCATION_SRAM)
		return NVML_ERROR_NOT_SUPPORTED;
	*count = count_errors(&gpu, type, counter, location == NVML_MEMORY_LOCATION_SRAM);
	return NVML_SUCCESS;
}

VERSIONED_GETTER(SramEccErrorStatus, nvmlEccSramErrorStatus_t, nvmlEccSramErrorStatus_v1,
		 NEED_PRESENT, gpu_flag(&gpu, MG_GPU_ECC_ON),
		 .aggregateUncSecDed = gpu.status.ecc_aggregate[MG_ECC_SRAM_UNCORRECTED],
		 .aggregateCor = gpu.status.ecc_aggregate[MG_ECC_SRAM_CORRECTED],
		 .volatileUncSecDed = gpu.status.ecc_volatile[MG_ECC_SRAM_UNCORRECTED],
		 .volatileCor = gpu.status.ecc_volatile[MG_ECC_SRAM_CORRECTED],
		 .aggregateUncBucketSm = gpu.status.ecc_aggregate[MG_ECC_SRAM_UNCORRECTED],
		 .bThresholdExceeded = gpu_flag(&gpu, MG_GPU_SRAM_THRESHOLD));
/* The mock repairs rows only, never whole channels or TPCs. */
VERSIONED_GETTER(RepairStatus, nvmlRepairStatus_t, nvmlRepairStatus_v1, NEED_PRESENT,
		 remaps_rows(&gpu), .bChannelRepairPending = false);
GETTER(RowRemapperHistogram, nvmlRowRemapperHistogramValues_t, NEED_PRESENT, remaps_rows(&gpu),
       .max = gpu.status.banks[MG_SPARES_MAX], .high = gpu.status.banks[MG_SPARES_HIGH],
       .partial = gpu.status.banks[MG_SPARES_PARTIAL], .low = gpu.status.banks[MG_SPARES_LOW],
       .none = gpu.status.banks[MG_SPARES_NONE]);
GETTER(RemappedRows_v2, nvmlRemappedRowsInfo_v2_t, NEED_PRESENT, remaps_rows(&gpu),
       .uncActiveRemaps = gpu.status.remapped_rows - gpu.status.pending_rows,
       .uncInactiveRemaps = gpu.status.pending_rows,
       .bPending = gpu_flag(&gpu, MG_GPU_REMAP_PENDING),
       .bFailureOccurred = gpu_flag(&gpu, MG_GPU_REMAP_FAILED));

/* nvidia-ml-py puts a version before the flag. In NVIDIA's header the flag is all there is. */
nvmlReturn_t nvmlDeviceGetUnrepairableMemoryFlag_v1(nvmlDevice_t device,
						    nvmlUnrepairableMemoryStatus_t *status)
{
	unsigned int *words = (unsigned int *)status;
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, status, &gpu);

	if (ret)
		return ret;
	if (!remaps_rows(&gpu))
		return NVML_ERROR_NOT_SUPPORTED;
	words[words[0] == nvmlUnrepairableMemoryStatus_v1] = false;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetRemappedRows(nvmlDevice_t device, unsigned int *corrected,
				       unsigned int *uncorrected, unsigned int *pending,
				       unsigned int *failed)
{
	struct gpu gpu;
	nvmlReturn_t ret =
		gpu_read(device, NEED_PRESENT, corrected && uncorrected && pending && failed, &gpu);

	if (ret)
		return ret;
	if (!remaps_rows(&gpu))
		return NVML_ERROR_NOT_SUPPORTED;
	*corrected = 0;
	*uncorrected = gpu.status.remapped_rows;
	*pending = gpu_flag(&gpu, MG_GPU_REMAP_PENDING);
	*failed = gpu_flag(&gpu, MG_GPU_REMAP_FAILED);
	return NVML_SUCCESS;
}

GETTER(RetiredPagesPendingStatus, nvmlEnableState_t, NEED_PRESENT, retires_pages(&gpu),
       gpu_flag(&gpu, MG_GPU_REMAP_PENDING));

nvmlReturn_t nvmlDeviceGetRetiredPages_v2(nvmlDevice_t device, nvmlPageRetirementCause_t cause,
					  unsigned int *count, unsigned long long *addresses,
					  unsigned long long *times)
{
	bool double_bit = cause == NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR;
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT,
				    count && cause < NVML_PAGE_RETIREMENT_CAUSE_COUNT, &gpu);

	if (ret)
		return ret;
	if (!retires_pages(&gpu))
		return NVML_ERROR_NOT_SUPPORTED;
	ret = answer_count(double_bit ? gpu.status.remapped_rows : 0, count, addresses);
	for (unsigned int i = 0; !ret && i < *count; i++) {
		struct mg_bad_row page = { .minor = gpu.info.minor, .index = i };

		ret = session_ioctl(MG_IOCTL_BAD_ROW, &page);
		addresses[i] = page.address;
		if (times)
			times[i] = page.time;
	}
	return ret;
}

nvmlReturn_t nvmlDeviceGetRetiredPages(nvmlDevice_t device, nvmlPageRetirementCause_t cause,
				       unsigned int *count, unsigned long long *addresses)
{
	return nvmlDeviceGetRetiredPages_v2(device, cause, count, addresses, NULL);
}
