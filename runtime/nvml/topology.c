// SPDX-License-Identifier: MIT
/*
 * Where GPUs lie relative to each other and to the processors. A node is one NUMA node that has
 * all of the host's processors, and each PCI bus has a host bridge of its own.
 */
#include <limits.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

static nvmlReturn_t read_pair(nvmlDevice_t device, nvmlDevice_t other, bool valid,
			      struct gpu pair[2])
{
	return gpu_read(device, NEED_PRESENT, valid, &pair[0]) ?:
		       session_read(other, NEED_PRESENT, &pair[1]);
}

static nvmlGpuTopologyLevel_t common_ancestor(const struct gpu pair[2])
{
	const struct mg_gpu_info *a = &pair[0].info, *b = &pair[1].info;

	if (a->minor == b->minor)
		return NVML_TOPOLOGY_INTERNAL;
	if (a->pci_domain == b->pci_domain && a->pci_bus == b->pci_bus)
		return NVML_TOPOLOGY_HOSTBRIDGE;
	return NVML_TOPOLOGY_NODE;
}

nvmlReturn_t nvmlDeviceOnSameBoard(nvmlDevice_t device, nvmlDevice_t other, int *same)
{
	struct gpu pair[2];
	nvmlReturn_t ret = read_pair(device, other, same, pair);

	if (!ret)
		*same = device == other;
	return ret;
}

nvmlReturn_t nvmlDeviceGetTopologyCommonAncestor(nvmlDevice_t device, nvmlDevice_t other,
						 nvmlGpuTopologyLevel_t *level)
{
	struct gpu pair[2];
	nvmlReturn_t ret = read_pair(device, other, level, pair);

	if (!ret)
		*level = common_ancestor(pair);
	return ret;
}

/* Unlike other lists, these succeed when asked only for their length. */
static nvmlReturn_t answer_devices(const nvmlDevice_t *found, unsigned int nr_found,
				   unsigned int *count, nvmlDevice_t *devices)
{
	bool length_only = !*count;
	nvmlReturn_t ret;

	if (!length_only && !devices)
		return NVML_ERROR_INVALID_ARGUMENT;
	ret = answer_count(nr_found, count, devices);
	if (length_only)
		return NVML_SUCCESS;
	for (unsigned int i = 0; !ret && i < nr_found; i++)
		devices[i] = found[i];
	return ret;
}

/* They go in steps of ten. */
static bool is_level(nvmlGpuTopologyLevel_t level)
{
	return level <= NVML_TOPOLOGY_SYSTEM && !(level % NVML_TOPOLOGY_SINGLE);
}

nvmlReturn_t nvmlDeviceGetTopologyNearestGpus(nvmlDevice_t device, nvmlGpuTopologyLevel_t level,
					      unsigned int *count, nvmlDevice_t *devices)
{
	nvmlDevice_t all[MG_MAX_GPUS];
	unsigned int nr_all, nr_near = 0;
	struct gpu pair[2];
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT, count && is_level(level), &pair[0]) ?:
				   session_list(false, all, &nr_all);

	if (ret)
		return ret;
	for (unsigned int i = 0; i < nr_all; i++)
		if (all[i] != device && !session_read(all[i], NEED_PRESENT, &pair[1]) &&
		    common_ancestor(pair) <= level)
			all[nr_near++] = all[i];
	return answer_devices(all, nr_near, count, devices);
}

static unsigned int nr_cpus(void)
{
	return min(sysconf(_SC_NPROCESSORS_CONF), (long)CPU_SETSIZE);
}

nvmlReturn_t nvmlSystemGetTopologyGpuSet(unsigned int cpu, unsigned int *count,
					 nvmlDevice_t *devices)
{
	nvmlDevice_t all[MG_MAX_GPUS];
	unsigned int nr_all;

	if (!count || cpu >= nr_cpus())
		return bad_argument();
	return session_list(false, all, &nr_all) ?: answer_devices(all, nr_all, count, devices);
}

/* GPUs are peers over NVLink alone. */
nvmlReturn_t nvmlDeviceGetP2PStatus(nvmlDevice_t device, nvmlDevice_t other,
				    nvmlGpuP2PCapsIndex_t capability, nvmlGpuP2PStatus_t *status)
{
	struct gpu pair[2];
	nvmlReturn_t ret =
		read_pair(device, other, status && capability < NVML_P2P_CAPS_INDEX_UNKNOWN, pair);

	if (ret)
		return ret;
	if (device == other ||
	    (pair[0].status.telemetry.nvlinks_up && pair[1].status.telemetry.nvlinks_up))
		*status = NVML_P2P_STATUS_OK;
	else
		*status = NVML_P2P_STATUS_NOT_SUPPORTED;
	return NVML_SUCCESS;
}

static nvmlReturn_t answer_first_bits(nvmlDevice_t device, unsigned int bits, unsigned int words,
				      unsigned long *set, nvmlAffinityScope_t scope)
{
	struct gpu gpu;
	nvmlReturn_t ret = gpu_read(device, NEED_PRESENT,
				    set && words && scope <= NVML_AFFINITY_SCOPE_SOCKET, &gpu);

	if (ret)
		return ret;
	memset(set, 0, words * sizeof(*set));
	for (unsigned int bit = 0; bit < bits && bit / LONG_BIT < words; bit++)
		set[bit / LONG_BIT] |= BIT(bit % LONG_BIT);
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCpuAffinityWithinScope(nvmlDevice_t device, unsigned int words,
						 unsigned long *set, nvmlAffinityScope_t scope)
{
	return answer_first_bits(device, nr_cpus(), words, set, scope);
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned int words, unsigned long *set)
{
	return answer_first_bits(device, nr_cpus(), words, set, NVML_AFFINITY_SCOPE_NODE);
}

nvmlReturn_t nvmlDeviceGetMemoryAffinity(nvmlDevice_t device, unsigned int words,
					 unsigned long *set, nvmlAffinityScope_t scope)
{
	return answer_first_bits(device, 1, words, set, scope);
}

nvmlReturn_t nvmlDeviceSetCpuAffinity(nvmlDevice_t device)
{
	unsigned long set[CPU_SETSIZE / LONG_BIT];
	nvmlReturn_t ret = nvmlDeviceGetCpuAffinity(device, ARRAY_SIZE(set), set);

	if (!ret && sched_setaffinity(0, sizeof(set), (cpu_set_t *)set))
		return NVML_ERROR_UNKNOWN;
	return ret;
}
/* Every processor is as near as any other. */
ALIAS(nvmlDeviceClearCpuAffinity, nvmlDeviceSetCpuAffinity);
