// SPDX-License-Identifier: MIT
/* nvidia-smi topo. Scripts cut its matrices at tabs and find their end by the legend. */
#include <limits.h>
#include <sched.h>
#include <string.h>

#include "options.h"
#include "util/bus_id.h"

#define UNDERLINE "\033[4m"
#define PLAIN "\033[0m"
#define SET_WORDS (CPU_SETSIZE / LONG_BIT)

enum {
	MATRIX,
	PCI_MATRIX,
	PEERS,
	CPU,
	NR_OPTIONS
};

static const struct smi_option options[] = {
	[MATRIX] = { "m", "matrix", NULL, "How GPUs are connected, and their affinities" },
	[PCI_MATRIX] = { "mp", "matrix_pci", NULL, "The same without NVLink" },
	[PEERS] = { "p2p", "p2pstatus", "r|w|n|a|p",
		    "Peer reads, writes, NVLink, atomics or PCIe" },
	[CPU] = { "c", "cpu", "N", "The GPUs near a processor" },
};

static const struct syntax syntax = {
	"topo OPTION",
	options,
	NR_OPTIONS,
	NULL,
	"-i --id -n --nearest_gpus -p --gpu_path -C --get-numa-id-of-nearby-cpu "
	"-M --get-numa-id-of-nearby-mem -gnid --gpu-numa-id -nvme --matrix_nvme",
};

static const struct {
	nvmlGpuTopologyLevel_t level;
	const char *name, *path;
} levels[] = {
	{ NVML_TOPOLOGY_SYSTEM, "SYS",
	  "PCIe as well as the SMP interconnect between NUMA nodes (e.g., QPI/UPI)" },
	{ NVML_TOPOLOGY_NODE, "NODE",
	  "PCIe as well as the interconnect between PCIe Host Bridges within a NUMA node" },
	{ NVML_TOPOLOGY_HOSTBRIDGE, "PHB",
	  "PCIe as well as a PCIe Host Bridge (typically the CPU)" },
	{ NVML_TOPOLOGY_MULTIPLE, "PXB",
	  "multiple PCIe bridges (without traversing the PCIe Host Bridge)" },
	{ NVML_TOPOLOGY_SINGLE, "PIX", "at most a single PCIe bridge" },
};

static const struct {
	nvmlGpuP2PStatus_t status;
	const char *name, *meaning;
} statuses[] = {
	{ NVML_P2P_STATUS_OK, "OK", "Status Ok" },
	{ NVML_P2P_STATUS_CHIPSET_NOT_SUPPORTED, "CNS", "Chipset not supported" },
	{ NVML_P2P_STATUS_GPU_NOT_SUPPORTED, "GNS", "GPU not supported" },
	{ NVML_P2P_STATUS_IOH_TOPOLOGY_NOT_SUPPORTED, "TNS", "Topology not supported" },
	{ NVML_P2P_STATUS_NOT_SUPPORTED, "NS", "Not supported" },
	{ NVML_P2P_STATUS_UNKNOWN, "U", "Unknown" },
};

/* Adds a working link to @counts, at the index of each GPU that it leads to. */
static void follow_link(const struct gpus *gpus, const struct gpu *from, unsigned int link,
			unsigned int counts[MG_MAX_GPUS])
{
	nvmlIntNvLinkDeviceType_t type;
	nvmlEnableState_t up;
	nvmlPciInfo_t remote;

	if (nvmlDeviceGetNvLinkState(from->device, link, &up) || !up ||
	    nvmlDeviceGetNvLinkRemoteDeviceType(from->device, link, &type) ||
	    nvmlDeviceGetNvLinkRemotePciInfo(from->device, link, &remote))
		return;
	for_each_gpu(to, gpus)
		if (to != from && (type == NVML_NVLINK_DEVICE_TYPE_SWITCH ||
				   mg_same_pci_address(&remote, &to->pci)))
			counts[to->index]++;
}

static const char *pci_path(const struct gpu *a, const struct gpu *b)
{
	nvmlGpuTopologyLevel_t level;

	if (!nvmlDeviceGetTopologyCommonAncestor(a->device, b->device, &level))
		for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
			if (levels[i].level == level)
				return levels[i].name;
	return "N/A";
}

static void print_connection(const struct gpu *a, const struct gpu *b, unsigned int links)
{
	if (links)
		printf("NV%u\t", links);
	else
		printf("%s\t", a == b ? " X " : pci_path(a, b));
}

static bool has_bit(const unsigned long *set, unsigned int bit)
{
	return bit < CPU_SETSIZE && set[bit / LONG_BIT] & BIT(bit % LONG_BIT);
}

/* As in "0-3,8". */
static void print_set(nvmlReturn_t error, const unsigned long *set)
{
	const char *separator = "";

	if (error)
		printf("N/A");
	for (unsigned int bit = 0; !error && bit < CPU_SETSIZE; bit++) {
		if (!has_bit(set, bit))
			continue;
		if (!has_bit(set, bit - 1))
			printf("%s%u", separator, bit);
		else if (!has_bit(set, bit + 1))
			printf("-%u", bit);
		separator = ",";
	}
	putchar('\t');
}

static void print_titles(const struct gpus *gpus, const char *before, const char *after)
{
	printf("%s\t" UNDERLINE, before);
	for_each_gpu(gpu, gpus)
		printf("GPU%u\t", gpu->index);
	printf("%s" PLAIN "\n", after);
}

static void print_matrix(const struct gpus *gpus, bool nvlink)
{
	unsigned int links[MG_MAX_GPUS][MG_MAX_GPUS] = { 0 };
	unsigned long set[SET_WORDS];

	for_each_gpu(gpu, gpus)
		for (unsigned int link = 0; nvlink && link < NVML_NVLINK_MAX_LINKS; link++)
			follow_link(gpus, gpu, link, links[gpu->index]);
	print_titles(gpus, "", "CPU Affinity\tNUMA Affinity\tGPU NUMA ID");
	for_each_gpu(gpu, gpus) {
		printf("GPU%u\t", gpu->index);
		for_each_gpu(other, gpus)
			print_connection(gpu, other,
					 min(links[gpu->index][other->index],
					     links[other->index][gpu->index]));
		print_set(nvmlDeviceGetCpuAffinity(gpu->device, SET_WORDS, set), set);
		print_set(nvmlDeviceGetMemoryAffinity(gpu->device, SET_WORDS, set,
						      NVML_AFFINITY_SCOPE_NODE),
			  set);
		puts("\tN/A");
	}
	puts("\nLegend:\n\n  X    = Self");
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		printf("  %-4s = Connection traversing %s\n", levels[i].name, levels[i].path);
	if (nvlink)
		puts("  NV#  = Connection traversing a bonded set of # NVLinks");
}

static const char *peer_status(const struct gpu *a, const struct gpu *b,
			       nvmlGpuP2PCapsIndex_t capability)
{
	nvmlGpuP2PStatus_t status;

	if (!nvmlDeviceGetP2PStatus(a->device, b->device, capability, &status))
		for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
			if (statuses[i].status == status)
				return statuses[i].name;
	return "U";
}

static int print_peers(const struct gpus *gpus, const char *letter)
{
	static const char *const capabilities[] = { "r", "w", "n", "a", "p" };
	nvmlGpuP2PCapsIndex_t capability;

	if (!parse_choice(letter, capabilities, ARRAY_SIZE(capabilities), &capability))
		return refuse_value("-p2p", letter, "r, w, n, a or p");
	print_titles(gpus, " ", "");
	for_each_gpu(gpu, gpus) {
		printf(" GPU%u\t", gpu->index);
		for_each_gpu(other, gpus)
			printf("%s\t", gpu == other ? "X" : peer_status(gpu, other, capability));
		putchar('\n');
	}
	puts("\nLegend:\n\n  X    = Self");
	for (size_t i = 0; i < ARRAY_SIZE(statuses); i++)
		printf("  %-4s = %s\n", statuses[i].name, statuses[i].meaning);
	return 0;
}

static int print_near(const struct gpus *gpus, const char *number)
{
	const char *separator = "";
	unsigned long set[SET_WORDS];
	unsigned int cpu;

	if (!parse_number(number, &cpu))
		return refuse_value("-c", number, "the number of a processor");
	printf("The GPUs that have an affinity with CPU %u are:\n", cpu);
	for_each_gpu(gpu, gpus) {
		if (nvmlDeviceGetCpuAffinity(gpu->device, SET_WORDS, set) || !has_bit(set, cpu))
			continue;
		printf("%s%u", separator, gpu->index);
		separator = ", ";
	}
	puts("\n");
	return 0;
}

int topo_main(int argc, char **argv)
{
	const char *given[NR_OPTIONS] = { 0 };
	struct gpus gpus;
	int ret, views = 0;

	options_parse(&syntax, argc, argv, given);
	for (int i = 0; i < NR_OPTIONS; i++)
		views += given[i] != NULL;
	if (views != 1) {
		options_help(&syntax);
		return EXIT_USAGE;
	}
	ret = gpus_open(NULL, &gpus);
	if (ret)
		return ret;
	if (given[PEERS])
		ret = print_peers(&gpus, given[PEERS]);
	else if (given[CPU])
		ret = print_near(&gpus, given[CPU]);
	else
		print_matrix(&gpus, given[MATRIX]);
	return ret ?: gpus.status;
}
