// SPDX-License-Identifier: MIT
/* The processes that have a channel on a GPU. All of them are compute processes. */
#include <limits.h>
#include <stdio.h>

#include "internal.h"

/* Leaves out those that the caller's pid namespace cannot see, as a real driver does. */
static nvmlReturn_t read_processes(nvmlDevice_t device, enum need need, bool valid, struct gpu *gpu)
{
	nvmlReturn_t ret = gpu_read(device, need, valid, gpu);
	struct mg_gpu_status *status = &gpu->status;
	unsigned int visible = 0;

	if (ret)
		return ret;
	for (unsigned int i = 0; i < status->nr_processes; i++)
		if (status->processes[i].pid)
			status->processes[visible++] = status->processes[i];
	status->nr_processes = visible;
	return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned int *count,
						  nvmlProcessInfo_v1_t *processes)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_processes(device, NEED_PRESENT, count, &gpu) ?:
				   answer_count(gpu.status.nr_processes, count, processes);

	for (unsigned int i = 0; !ret && i < *count; i++)
		processes[i] = (nvmlProcessInfo_v1_t){
			.pid = gpu.status.processes[i].pid,
			.usedGpuMemory = gpu.status.processes[i].memory_used,
		};
	return ret;
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned int *count,
						     nvmlProcessInfo_t *processes)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_processes(device, NEED_PRESENT, count, &gpu) ?:
				   answer_count(gpu.status.nr_processes, count, processes);

	for (unsigned int i = 0; !ret && i < *count; i++)
		processes[i] = (nvmlProcessInfo_t){
			.pid = gpu.status.processes[i].pid,
			.usedGpuMemory = gpu.status.processes[i].memory_used,
			.gpuInstanceId = NO_INSTANCE,
			.computeInstanceId = NO_INSTANCE,
		};
	return ret;
}
ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetComputeRunningProcesses_v3);

nvmlReturn_t nvmlDeviceGetRunningProcessDetailList(nvmlDevice_t device,
						   nvmlProcessDetailList_t *list)
{
	struct gpu gpu;
	nvmlReturn_t ret;

	if (!list || list->version != nvmlProcessDetailList_v1 ||
	    list->mode > NVML_PROCESS_MODE_ALL)
		return bad_argument();
	ret = read_processes(device, NEED_PRESENT, true, &gpu);
	if (ret)
		return ret;
	if (list->mode != NVML_PROCESS_MODE_COMPUTE && list->mode != NVML_PROCESS_MODE_ALL)
		gpu.status.nr_processes = 0;
	ret = answer_count(gpu.status.nr_processes, &list->numProcArrayEntries, list->procArray);
	for (unsigned int i = 0; !ret && i < list->numProcArrayEntries; i++)
		list->procArray[i] = (nvmlProcessDetail_v1_t){
			.pid = gpu.status.processes[i].pid,
			.usedGpuMemory = gpu.status.processes[i].memory_used,
			.gpuInstanceId = NO_INSTANCE,
			.computeInstanceId = NO_INSTANCE,
		};
	return ret;
}

/*
 * The driver measures a process by the host time that its blocks got, which varies with the host.
 * So that the processes add up to their GPU, they share its @percent in that proportion.
 */
static unsigned int share_of(const struct gpu *gpu, unsigned int process, unsigned int percent)
{
	const struct mg_process *processes = gpu->status.processes;
	unsigned int sum = 0;

	for (unsigned int i = 0; i < gpu->status.nr_processes; i++)
		sum += processes[i].gpu_percent;
	return sum ? percent * processes[process].gpu_percent / sum : 0;
}

/* There is one sample a process, taken now. */
static nvmlReturn_t count_samples(const struct gpu *gpu, unsigned long long after_us,
				  unsigned int *count, const void *samples)
{
	if (gpu->status.nr_processes && after_us < wall_clock_us())
		return answer_count(gpu->status.nr_processes, count, samples);
	*count = 0;
	return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t device,
					     nvmlProcessUtilizationSample_t *samples,
					     unsigned int *count, unsigned long long after_us)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_processes(device, NEED_RUNNING, count, &gpu) ?:
				   count_samples(&gpu, after_us, count, samples);

	for (unsigned int i = 0; !ret && i < *count; i++)
		samples[i] = (nvmlProcessUtilizationSample_t){
			.pid = gpu.status.processes[i].pid,
			.timeStamp = wall_clock_us(),
			.smUtil = share_of(&gpu, i, gpu.status.telemetry.gpu_percent),
			.memUtil = share_of(&gpu, i, gpu.status.telemetry.memory_percent),
		};
	return ret;
}

nvmlReturn_t nvmlDeviceGetProcessesUtilizationInfo(nvmlDevice_t device,
						   nvmlProcessesUtilizationInfo_t *info)
{
	struct gpu gpu;
	nvmlReturn_t ret = read_processes(device, NEED_RUNNING, info, &gpu);

	if (ret)
		return ret;
	if (info->version != nvmlProcessesUtilizationInfo_v1)
		return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
	ret = count_samples(&gpu, info->lastSeenTimeStamp, &info->processSamplesCount,
			    info->procUtilArray);
	for (unsigned int i = 0; !ret && i < info->processSamplesCount; i++)
		info->procUtilArray[i] = (nvmlProcessUtilizationInfo_v1_t){
			.timeStamp = wall_clock_us(),
			.pid = gpu.status.processes[i].pid,
			.smUtil = share_of(&gpu, i, gpu.status.telemetry.gpu_percent),
			.memUtil = share_of(&gpu, i, gpu.status.telemetry.memory_percent),
		};
	return ret;
}

static bool name_from_procfs(unsigned int pid, char *text, unsigned int size)
{
	char path[PATH_MAX];
	size_t length;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%u/cmdline", pid);
	file = fopen(path, "re");
	if (!file)
		return false;
	length = fread(text, 1, size - 1, file);
	fclose(file);
	text[length] = '\0';
	return text[0];
}

/* A process that is stuck on its way out has no command line any more. */
static bool name_from_driver(unsigned int pid, char *text, unsigned int size)
{
	nvmlDevice_t devices[MG_MAX_GPUS];
	unsigned int count;
	struct gpu gpu;

	session_list(true, devices, &count);
	while (count--) {
		if (read_processes(devices[count], NEED_PRESENT, true, &gpu))
			continue;
		for (unsigned int i = 0; i < gpu.status.nr_processes; i++)
			if (gpu.status.processes[i].pid == pid)
				return snprintf(text, size, "%s", gpu.status.processes[i].comm) >=
				       0;
	}
	return false;
}

nvmlReturn_t nvmlSystemGetProcessName(unsigned int pid, char *text, unsigned int size)
{
	nvmlReturn_t ret = check_call(text && size);

	if (ret || name_from_procfs(pid, text, size) || name_from_driver(pid, text, size))
		return ret;
	return NVML_ERROR_NOT_FOUND;
}
