// SPDX-License-Identifier: MIT
/* The table of fields, and how each is read. */
#include "fields.h"
#include "runtime/transport/transport.h"
#include "uapi/manage.h"

#define MW_PER_W 1000.0
#define MIB_SHIFT 20

static bool read_number(const struct field *field, nvmlDevice_t device, unsigned long long *value)
{
	unsigned int number = 0;
	nvmlReturn_t ret = field->get(device, &number);

	*value = number;
	return !ret;
}

static bool read_nvml(const struct field *field, nvmlDevice_t device, unsigned long long *value)
{
	nvmlFieldValue_t answer = { .fieldId = field->which };

	if (nvmlDeviceGetFieldValues(device, 1, &answer) || answer.nvmlReturn)
		return false;
	*value = answer.valueType == NVML_VALUE_TYPE_UNSIGNED_INT ? answer.value.uiVal :
								    answer.value.ullVal;
	return true;
}

static bool read_reasons(const struct field *field, nvmlDevice_t device, unsigned long long *value)
{
	return !nvmlDeviceGetCurrentClocksEventReasons(device, value);
}

static bool read_load(const struct field *field, nvmlDevice_t device, unsigned long long *value)
{
	nvmlUtilization_t load;

	if (nvmlDeviceGetUtilizationRates(device, &load))
		return false;
	*value = field->which ? load.memory : load.gpu;
	return true;
}

static bool read_memory(const struct field *field, nvmlDevice_t device, unsigned long long *value)
{
	nvmlMemory_v2_t memory = { .version = nvmlMemory_v2 };

	if (nvmlDeviceGetMemoryInfo_v2(device, &memory))
		return false;
	memcpy(value, (const char *)&memory + field->which, sizeof(*value));
	*value >>= MIB_SHIFT;
	return true;
}

/* NVML tells of an Xid only as it happens, and no host engine was there to hear it. */
static bool read_xid(const struct field *field, nvmlDevice_t device, unsigned long long *value)
{
	struct mg_gpu_status status = { 0 };
	struct mg_dev *control;
	int ret;

	if (nvmlDeviceGetMinorNumber(device, &status.minor) || mg_dev_open(MG_MINOR_CTL, &control))
		return false;
	ret = mg_dev_ioctl(control, MG_IOCTL_GPU_STATUS, &status);
	mg_dev_close(control);
	*value = status.last_xid;
	return !ret;
}

static nvmlReturn_t get_sm_clock(nvmlDevice_t device, unsigned int *mhz)
{
	return nvmlDeviceGetClockInfo(device, NVML_CLOCK_SM, mhz);
}

static nvmlReturn_t get_memory_clock(nvmlDevice_t device, unsigned int *mhz)
{
	return nvmlDeviceGetClockInfo(device, NVML_CLOCK_MEM, mhz);
}

static nvmlReturn_t get_temperature(nvmlDevice_t device, unsigned int *celsius)
{
	return nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, celsius);
}

static nvmlReturn_t get_encoder_load(nvmlDevice_t device, unsigned int *percent)
{
	return nvmlDeviceGetEncoderUtilization(device, percent, &(unsigned int){ 0 });
}

static nvmlReturn_t get_decoder_load(nvmlDevice_t device, unsigned int *percent)
{
	return nvmlDeviceGetDecoderUtilization(device, percent, &(unsigned int){ 0 });
}

#define GET(function) read_number, .get = (function)
#define NVML(id) read_nvml, .which = NVML_FI_DEV_##id
#define MEMORY(member) read_memory, .which = offsetof(nvmlMemory_v2_t, member)
#define LINK_ERRORS(kind) NVML(NVLINK_##kind##_ERROR_COUNT_TOTAL)

const struct field fields[] = {
	{ 100, "sm_clock", "SMCLK", "", GET(get_sm_clock) },
	{ 101, "memory_clock", "MMCLK", "", GET(get_memory_clock) },
	{ 112, "current_clocks_event_reasons", "DVCCTR", "", .read = read_reasons },
	{ 140, "memory_temp", "MMTMP", "C", NVML(MEMORY_TEMP) },
	{ 150, "gpu_temp", "TMPTR", "C", GET(get_temperature) },
	{ 155, "power_usage", "POWER", "W", GET(nvmlDeviceGetPowerUsage) },
	{ 156, "total_energy_consumption", "TOTEC", "mJ", NVML(TOTAL_ENERGY_CONSUMPTION) },
	{ 160, "power_management_limit", "PMLMT", "W", GET(nvmlDeviceGetPowerManagementLimit) },
	{ 164, "enforced_power_limit", "EPLMT", "W", GET(nvmlDeviceGetEnforcedPowerLimit) },
	{ 190, "pstate", "PSTAT", "", GET(nvmlDeviceGetPerformanceState) },
	{ 202, "pcie_replay_counter", "RPCTR", "#", NVML(PCIE_REPLAY_COUNTER) },
	{ 203, "gpu_utilization", "GPUTL", "", read_load, .which = 0 },
	{ 204, "mem_copy_utilization", "MCUTL", "", read_load, .which = 1 },
	{ 206, "enc_utilization", "ECUTL", "", GET(get_encoder_load) },
	{ 207, "dec_utilization", "DCUTL", "", GET(get_decoder_load) },
	{ 230, "xid_errors", "XIDER", "", .read = read_xid },
	{ 235, "pcie_max_link_gen", "PCIMG", "", GET(nvmlDeviceGetMaxPcieLinkGeneration) },
	{ 236, "pcie_max_link_width", "PCIMW", "", GET(nvmlDeviceGetMaxPcieLinkWidth) },
	{ 237, "pcie_link_gen", "PCILG", "", GET(nvmlDeviceGetCurrPcieLinkGeneration) },
	{ 238, "pcie_link_width", "PCILW", "", GET(nvmlDeviceGetCurrPcieLinkWidth) },
	{ 240, "power_violation", "PVIOL", "", NVML(PERF_POLICY_POWER) },
	{ 241, "thermal_violation", "TVIOL", "", NVML(PERF_POLICY_THERMAL) },
	{ 250, "fb_total", "FBTTL", "", MEMORY(total) },
	{ 251, "fb_free", "FBFRE", "", MEMORY(free) },
	{ 252, "fb_used", "FBUSD", "", MEMORY(used) },
	{ 253, "fb_resv", "FBRSV", "", MEMORY(reserved) },
	{ 300, "ecc", "ECCUR", "", NVML(ECC_CURRENT) },
	{ 301, "ecc_pending", "ECPEN", "", NVML(ECC_PENDING) },
	{ 310, "ecc_sbe_volatile_total", "ESVTL", "", NVML(ECC_SBE_VOL_TOTAL) },
	{ 311, "ecc_dbe_volatile_total", "EDVTL", "", NVML(ECC_DBE_VOL_TOTAL) },
	{ 312, "ecc_sbe_aggregate_total", "ESATL", "", NVML(ECC_SBE_AGG_TOTAL) },
	{ 313, "ecc_dbe_aggregate_total", "EDATL", "", NVML(ECC_DBE_AGG_TOTAL) },
	{ 390, "retired_pages_sbe", "RPSBE", "", NVML(RETIRED_SBE) },
	{ 391, "retired_pages_dbe", "RPDBE", "", NVML(RETIRED_DBE) },
	{ 392, "retired_pages_pending", "RPPEN", "", NVML(RETIRED_PENDING) },
	{ 393, "uncorrectable_remapped_rows", "URMPS", "", NVML(REMAPPED_UNC) },
	{ 394, "correctable_remapped_rows", "CRMPS", "", NVML(REMAPPED_COR) },
	{ 395, "row_remap_failure", "RRF", "", NVML(REMAPPED_FAILURE) },
	{ 396, "row_remap_pending", "RRP", "", NVML(REMAPPED_PENDING) },
	{ 409, "nvlink_flit_crc_error_count_total", "NFELT", "", LINK_ERRORS(CRC_FLIT) },
	{ 419, "nvlink_data_crc_error_count_total", "NDELT", "", LINK_ERRORS(CRC_DATA) },
	{ 429, "nvlink_replay_error_count_total", "NRELT", "", LINK_ERRORS(REPLAY) },
	{ 439, "nvlink_recovery_error_count_total", "NRCLT", "", LINK_ERRORS(RECOVERY) },
	{ 0 },
};

const struct field *field_by_id(unsigned long id)
{
	for (const struct field *field = fields; field->id; field++)
		if (field->id == id)
			return field;
	return NULL;
}

bool field_read(const struct field *field, nvmlDevice_t device, char text[FIELD_TEXT_SIZE])
{
	unsigned long long value;

	if (!field->read(field, device, &value))
		return false;
	if (!strcmp(field->unit, "W"))
		snprintf(text, FIELD_TEXT_SIZE, "%.3f", (double)value / MW_PER_W);
	else
		snprintf(text, FIELD_TEXT_SIZE, "%llu", value);
	return true;
}
