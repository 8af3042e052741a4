// SPDX-License-Identifier: MIT
/*
 * A scrape, under dcgm-exporter's names and labels. NVML is open only meanwhile and no GPU is held,
 * so the exporter stands in no remedy's way, and follows a node through its reboots.
 */
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "metrics.h"
#include "tools/dcgmi/fields.h"

#define XID_FIELD 230

static const struct metric {
	unsigned int field;
	const char *name, *type, *help;
} metrics[] = {
	{ 100, "SM_CLOCK", "gauge", "Clock of the SMs, in MHz" },
	{ 101, "MEM_CLOCK", "gauge", "Clock of the memory, in MHz" },
	{ 112, "CLOCKS_EVENT_REASONS", "gauge", "Why the clocks are lowered, as bits" },
	{ 140, "MEMORY_TEMP", "gauge", "Temperature of the memory, in C" },
	{ 150, "GPU_TEMP", "gauge", "Temperature of the GPU, in C" },
	{ 155, "POWER_USAGE", "gauge", "Power drawn, in W" },
	{ 156, "TOTAL_ENERGY_CONSUMPTION", "counter", "Energy used, in mJ" },
	{ 202, "PCIE_REPLAY_COUNTER", "counter", "PCIe packets that were sent again" },
	{ 203, "GPU_UTIL", "gauge", "Time with a kernel running, in percent" },
	{ 204, "MEM_COPY_UTIL", "gauge", "Time with the memory busy, in percent" },
	{ 206, "ENC_UTIL", "gauge", "Time with the encoder busy, in percent" },
	{ 207, "DEC_UTIL", "gauge", "Time with the decoder busy, in percent" },
	{ XID_FIELD, "XID_ERRORS", "gauge", "The last Xid, or 0" },
	{ 236, "PCIE_MAX_LINK_WIDTH", "gauge", "PCIe lanes that the link can have" },
	{ 238, "PCIE_LINK_WIDTH", "gauge", "PCIe lanes that the link has" },
	{ 251, "FB_FREE", "gauge", "Memory that is free, in MiB" },
	{ 252, "FB_USED", "gauge", "Memory in use, in MiB" },
	{ 253, "FB_RESERVED", "gauge", "Memory that the driver keeps, in MiB" },
	{ 310, "ECC_SBE_VOL_TOTAL", "counter", "Corrected ECC errors since the last reset" },
	{ 311, "ECC_DBE_VOL_TOTAL", "counter", "Uncorrectable ECC errors since the last reset" },
	{ 312, "ECC_SBE_AGG_TOTAL", "counter", "Corrected ECC errors in the board's life" },
	{ 313, "ECC_DBE_AGG_TOTAL", "counter", "Uncorrectable ECC errors in the board's life" },
	{ 393, "UNCORRECTABLE_REMAPPED_ROWS", "counter", "Rows remapped for uncorrectable errors" },
	{ 394, "CORRECTABLE_REMAPPED_ROWS", "counter", "Rows remapped for corrected errors" },
	{ 395, "ROW_REMAP_FAILURE", "gauge", "Whether a row could not be remapped" },
	{ 396, "ROW_REMAP_PENDING", "gauge", "Whether a remap waits for a reset" },
};

/* Those that the driver can log, by their titles in NVIDIA's catalogue. */
static const char *const xid_titles[] = {
	[0] = "No Error",
	[8] = "GPU stopped processing",
	[13] = "Graphics Engine Exception",
	[31] = "GPU memory page fault",
	[32] = "Invalid or corrupted push buffer stream",
	[43] = "GPU stopped processing",
	[45] = "Preemptive cleanup, due to previous errors",
	[48] = "Double Bit ECC Error",
	[62] = "Internal micro-controller halt",
	[63] = "GPU memory remapping event",
	[64] = "GPU memory remapping failure",
	[69] = "Graphics Engine class error",
	[74] = "NVLINK Error",
	[79] = "GPU has fallen off the bus",
	[92] = "High single-bit ECC error rate",
	[94] = "Contained memory error",
	[95] = "Uncontained memory error",
	[109] = "Context Switch Timeout Error",
	[119] = "GSP RPC Timeout",
	[120] = "GSP Error",
};

struct source {
	nvmlDevice_t device;
	char *labels;
};

static void write_label(FILE *out, const char *name, const char *value)
{
	fprintf(out, ",%s=\"", name);
	for (; *value; value++) {
		if (strchr("\\\"\n", *value))
			fputc('\\', out);
		fputc(*value == '\n' ? 'n' : *value & 0x80 ? '?' : *value, out);
	}
	fputc('"', out);
}

/* A lost GPU does not tell its name, but a node's GPUs are all alike. */
static void find_model(unsigned int count, char name[NVML_DEVICE_NAME_V2_BUFFER_SIZE])
{
	struct mg_nvml_description gpu;

	for (unsigned int index = 0; index < count; index++)
		if (!mg_nvml_describe(index, &gpu) &&
		    !nvmlDeviceGetName(gpu.device, name, NVML_DEVICE_NAME_V2_BUFFER_SIZE))
			return;
}

static struct source describe(unsigned int index, const char *model)
{
	char uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE], host[HOST_NAME_MAX + 1] = "";
	char driver[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
	struct mg_nvml_description gpu;
	struct source source = { 0 };
	unsigned int minor;
	nvmlPciInfo_t pci;
	size_t size;
	FILE *out;

	if (mg_nvml_describe(index, &gpu) || nvmlDeviceGetUUID(gpu.device, uuid, sizeof(uuid)) ||
	    nvmlDeviceGetPciInfo(gpu.device, &pci) ||
	    nvmlDeviceGetMinorNumber(gpu.device, &minor) ||
	    nvmlSystemGetDriverVersion(driver, sizeof(driver)))
		return source;
	out = open_memstream(&source.labels, &size);
	if (!out)
		return source;
	gethostname(host, sizeof(host) - 1);
	fprintf(out, "gpu=\"%u\",UUID=\"%s\",pci_bus_id=\"%s\",device=\"nvidia%u\"", index, uuid,
		pci.busId, minor);
	write_label(out, "modelName", model);
	write_label(out, "hostname", host);
	write_label(out, "Hostname", host);
	write_label(out, "DCGM_FI_DRIVER_VERSION", driver);
	fclose(out);
	source.device = gpu.device;
	return source;
}

static void write_sample(FILE *out, const struct metric *metric, const struct source *source)
{
	char value[FIELD_TEXT_SIZE];

	if (!source->labels || !field_read(field_by_id(metric->field), source->device, value))
		return;
	fprintf(out, "DCGM_FI_DEV_%s{%s", metric->name, source->labels);
	if (metric->field == XID_FIELD) {
		unsigned long xid = strtoul(value, NULL, 10);

		write_label(out, "err_code", value);
		write_label(out, "err_msg",
			    (xid < ARRAY_SIZE(xid_titles) ? xid_titles[xid] : NULL) ?:
				    "Unknown Error");
	}
	fprintf(out, "} %s\n", value);
}

bool mg_write_metrics(FILE *out)
{
	static char model[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
	struct source sources[MG_MAX_GPUS];
	nvmlReturn_t ret = nvmlInit();
	unsigned int count = 0;

	if (ret) {
		fprintf(out, "NVML cannot be used: %s\n", nvmlErrorString(ret));
		return false;
	}
	nvmlDeviceGetCount(&count);
	find_model(count, model);
	for (unsigned int index = 0; index < count; index++)
		sources[index] = describe(index, model);
	for (const struct metric *metric = metrics; metric < metrics + ARRAY_SIZE(metrics);
	     metric++) {
		fprintf(out, "# HELP DCGM_FI_DEV_%s %s.\n# TYPE DCGM_FI_DEV_%s %s\n", metric->name,
			metric->help, metric->name, metric->type);
		for (unsigned int index = 0; index < count; index++)
			write_sample(out, metric, &sources[index]);
	}
	for (unsigned int index = 0; index < count; index++)
		free(sources[index].labels);
	nvmlShutdown();
	return true;
}
