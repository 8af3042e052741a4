// SPDX-License-Identifier: MIT
/* What a monitor relies on in the library: its conventions, its handles and its events. */
#include <dlfcn.h>
#include <pthread.h>

#include "node.h"

#define LONG_WAIT_MS 60000

static nvmlEventSet_t watch(nvmlDevice_t device, unsigned long long types)
{
	nvmlEventSet_t set;

	CHECK_EQ(nvmlEventSetCreate(&set), NVML_SUCCESS);
	CHECK_EQ(nvmlDeviceRegisterEvents(device, types, set), NVML_SUCCESS);
	return set;
}

static void finish(void)
{
	CHECK_EQ(nvmlShutdown(), NVML_SUCCESS);
	node_down();
}

TEST(library_conventions)
{
	nvmlReturn_t (*unsupported)(void) = dlsym(RTLD_DEFAULT, "nvmlDeviceSetMigMode");
	nvmlMemory_v2_t memory = { .version = 1 };
	unsigned int count = 0;
	nvmlDevice_t device;
	char name[8];

	node_up("");
	CHECK_EQ(nvmlDeviceGetCount(&count), NVML_ERROR_UNINITIALIZED);
	device = open_gpu(0);
	CHECK_EQ(nvmlDeviceGetName(device, name, sizeof(name)), NVML_ERROR_INSUFFICIENT_SIZE);
	CHECK_EQ(nvmlDeviceGetPowerUsage(device, NULL), NVML_ERROR_INVALID_ARGUMENT);
	CHECK_EQ(nvmlDeviceGetPowerUsage((nvmlDevice_t)name, &count), NVML_ERROR_INVALID_ARGUMENT);
	CHECK_EQ(nvmlDeviceGetMemoryInfo_v2(device, &memory), NVML_ERROR_ARGUMENT_VERSION_MISMATCH);
	CHECK_EQ(nvmlDeviceGetSupportedMemoryClocks(device, &count, NULL),
		 NVML_ERROR_INSUFFICIENT_SIZE);
	CHECK_EQ(count, 2);
	CHECK(unsupported);
	CHECK_EQ(unsupported(), NVML_ERROR_NOT_SUPPORTED);

	CHECK_EQ(nvmlInit(), NVML_SUCCESS);
	CHECK_EQ(nvmlShutdown(), NVML_SUCCESS);
	CHECK_EQ(nvmlDeviceGetPowerUsage(device, &count), NVML_SUCCESS);
	finish();
	CHECK_EQ(nvmlDeviceGetPowerUsage(device, &count), NVML_ERROR_UNINITIALIZED);
}

TEST(library_refuses_as_documented)
{
	nvmlProcessDetailList_t list = { 0 };
	nvmlDevice_t device = NULL, near[2];
	unsigned int none = 0, two = 2;
	nvmlValueType_t type;
	nvmlSample_t sample;

	CHECK_EQ(nvmlDeviceSetComputeMode(device, NVML_COMPUTEMODE_EXCLUSIVE_THREAD),
		 NVML_ERROR_UNINITIALIZED);
	CHECK_EQ(nvmlDeviceClearEccErrorCounts(device, NVML_AGGREGATE_ECC),
		 NVML_ERROR_UNINITIALIZED);
	CHECK_EQ(nvmlDeviceGetTemperatureV(device, &(nvmlTemperature_t){ 0 }),
		 NVML_ERROR_UNINITIALIZED);
	CHECK_EQ(nvmlDeviceGetHandleByUUIDV(&(nvmlUUID_t){ 0 }, &device), NVML_ERROR_UNINITIALIZED);
	node_up("");
	device = open_gpu(0);
	CHECK_EQ(nvmlDeviceGetSamples(device, NVML_TOTAL_POWER_SAMPLES, 0, &type, &none, &sample),
		 NVML_ERROR_INVALID_ARGUMENT);
	CHECK_EQ(nvmlDeviceGetTopologyNearestGpus(device, NVML_TOPOLOGY_NODE + 1, &two, near),
		 NVML_ERROR_INVALID_ARGUMENT);
	CHECK_EQ(nvmlSystemGetTopologyGpuSet(0, &two, NULL), NVML_ERROR_INVALID_ARGUMENT);
	CHECK_EQ(nvmlSystemGetTopologyGpuSet(0, &none, NULL), NVML_SUCCESS);
	CHECK_EQ(none, 1);
	CHECK_EQ(nvmlDeviceGetRunningProcessDetailList(device, &list), NVML_ERROR_INVALID_ARGUMENT);
	CHECK_EQ(nvmlDeviceSetGpuLockedClocks(device, 1000, NVML_CLOCK_LIMIT_ID_TDP),
		 NVML_ERROR_INVALID_ARGUMENT);
	CHECK_EQ(nvmlDeviceSetGpuLockedClocks(device, NVML_CLOCK_LIMIT_ID_UNLIMITED,
					      NVML_CLOCK_LIMIT_ID_TDP),
		 NVML_SUCCESS);
	finish();
}

TEST(library_unrepairable_flag_may_lack_a_version)
{
	unsigned int words[] = { 7, 7 };

	node_up("");
	CHECK_EQ(nvmlDeviceGetUnrepairableMemoryFlag_v1(open_gpu(0), (void *)words), NVML_SUCCESS);
	CHECK_EQ(words[0], 0);
	CHECK_EQ(words[1], 7);
	finish();
}

TEST(library_old_board_lacks_later_features)
{
	nvmlFieldValue_t energy = { .fieldId = NVML_FI_DEV_TOTAL_ENERGY_CONSUMPTION };
	unsigned long long number;
	unsigned int load, period;
	nvmlDevice_t device;
	nvmlEventSet_t set;

	node_up("--model gtx980");
	device = open_gpu(0);
	CHECK_EQ(nvmlDeviceGetTotalEnergyConsumption(device, &number), NVML_ERROR_NOT_SUPPORTED);
	CHECK_EQ(nvmlDeviceGetFieldValues(device, 1, &energy), NVML_SUCCESS);
	CHECK_EQ(energy.nvmlReturn, NVML_ERROR_NOT_SUPPORTED);
	CHECK_EQ(nvmlDeviceGetOfaUtilization(device, &load, &period), NVML_ERROR_NOT_SUPPORTED);
	CHECK_EQ(nvmlDeviceSetGpuLockedClocks(device, 1000, 1000), NVML_ERROR_NOT_SUPPORTED);
	CHECK_EQ(nvmlDeviceResetMemoryLockedClocks(device), NVML_ERROR_NOT_SUPPORTED);
	CHECK_EQ(nvmlDeviceGetSupportedEventTypes(device, &number), NVML_SUCCESS);
	set = watch(device, number);
	CHECK_EQ(nvmlDeviceRegisterEvents(device, nvmlEventTypeDoubleBitEccError, set),
		 NVML_ERROR_NOT_SUPPORTED);
	finish();
}

TEST(library_field_values)
{
	nvmlFieldValue_t fields[] = {
		{ .fieldId = NVML_FI_DEV_ECC_SBE_AGG_TOTAL },
		{ .fieldId = NVML_FI_DEV_NVLINK_LINK_COUNT },
		{ .fieldId = NVML_FI_DEV_RETIRED_DBE },
		{ .fieldId = NVML_FI_MAX },
	};
	nvmlDevice_t device;

	node_up("--config hgx");
	SH("mockgpu inject ecc-dram-single,gpu=1,count=3");
	sh_until("test $(" QUERY "ecc.errors.corrected.aggregate.total -i 1) = 3");
	device = open_gpu(1);
	CHECK_EQ(nvmlDeviceGetFieldValues(device, ARRAY_SIZE(fields), fields), NVML_SUCCESS);
	CHECK_EQ(fields[0].value.ullVal, 3);
	CHECK_EQ(fields[1].value.uiVal, 18);
	CHECK_EQ(fields[2].nvmlReturn, NVML_ERROR_NOT_SUPPORTED);
	CHECK_EQ(fields[3].nvmlReturn, NVML_ERROR_INVALID_ARGUMENT);
	finish();
}

TEST(library_xid_wakes_a_wait)
{
	nvmlEventSet_t set, other_set;
	nvmlEventData_t event;
	nvmlDevice_t device, other;
	char uuid[NVML_DEVICE_UUID_BUFFER_SIZE];
	unsigned int power;
	pid_t injector;

	node_up("--gpus 2");
	device = open_gpu(1);
	CHECK_EQ(nvmlDeviceGetHandleByIndex(0, &other), NVML_SUCCESS);
	set = watch(device, nvmlEventTypeXidCriticalError);
	other_set = watch(other, nvmlEventTypeXidCriticalError);
	CHECK_EQ(nvmlEventSetWait(set, &event, 10), NVML_ERROR_TIMEOUT);

	injector = sh_start("sh -c 'sleep 0.1; mockgpu inject off-bus,gpu=1 >/dev/null'");
	CHECK_EQ(nvmlEventSetWait(set, &event, LONG_WAIT_MS), NVML_SUCCESS);
	CHECK_EQ(sh_wait(injector), 0);
	CHECK(event.device == device);
	CHECK_EQ(event.eventType, nvmlEventTypeXidCriticalError);
	CHECK_EQ(event.eventData, 79);
	CHECK_EQ(event.gpuInstanceId, 0xffffffff);
	CHECK_EQ(nvmlEventSetWait(other_set, &event, 0), NVML_ERROR_TIMEOUT);

	CHECK_EQ(nvmlDeviceGetUUID(device, uuid, sizeof(uuid)), NVML_SUCCESS);
	CHECK_EQ(nvmlDeviceGetPowerUsage(device, &power), NVML_ERROR_GPU_IS_LOST);
	CHECK_EQ(nvmlDeviceGetHandleByUUID(uuid, &device), NVML_ERROR_GPU_IS_LOST);
	CHECK_EQ(nvmlDeviceGetPowerUsage(other, &power), NVML_SUCCESS);
	CHECK_EQ(nvmlEventSetFree(set), NVML_SUCCESS);
	finish();
}

static void *wait_for_event(void *set)
{
	static nvmlReturn_t result;
	nvmlEventData_t event;

	result = nvmlEventSetWait(set, &event, LONG_WAIT_MS);
	return &result;
}

TEST(library_set_changes_under_its_waiter)
{
	nvmlDevice_t device;
	nvmlEventSet_t set;
	pthread_t waiter;
	void *result;

	node_up("");
	device = open_gpu(0);
	set = watch(device, nvmlEventTypeXidCriticalError);
	CHECK_EQ(pthread_create(&waiter, NULL, wait_for_event, set), 0);
	CHECK_EQ(nvmlDeviceRegisterEvents(device, nvmlEventTypeSingleBitEccError, set),
		 NVML_SUCCESS);
	SH("mockgpu inject ecc-dram-single");
	pthread_join(waiter, &result);
	CHECK_EQ(*(nvmlReturn_t *)result, NVML_SUCCESS);

	CHECK_EQ(pthread_create(&waiter, NULL, wait_for_event, set), 0);
	CHECK_EQ(nvmlEventSetFree(set), NVML_SUCCESS);
	pthread_join(waiter, &result);
	CHECK_EQ(*(nvmlReturn_t *)result, NVML_ERROR_INVALID_ARGUMENT);
	finish();
}

TEST(library_monitor_holds_its_gpus)
{
	node_up("--gpus 2");
	open_gpu(1);
	SH("nvidia-smi -r -i 0");
	CHECK_HAS(SH_STATUS(255, "nvidia-smi -r -i 1"), "In use by another client");
	CHECK_EQ(nvmlShutdown(), NVML_SUCCESS);
	sh_until("nvidia-smi -r -i 1");
	node_down();
}

TEST(library_handle_outlives_a_reboot)
{
	nvmlDevice_t device;
	unsigned int power;

	node_up("");
	device = open_gpu(0);
	SH("mockgpu inject off-bus");
	CHECK_EQ(nvmlDeviceGetPowerUsage(device, &power), NVML_ERROR_GPU_IS_LOST);
	SH("mockgpu reboot");
	CHECK_EQ(nvmlDeviceGetPowerUsage(device, &power), NVML_SUCCESS);
	node_down();
	CHECK_EQ(nvmlDeviceGetPowerUsage(device, &power), NVML_ERROR_DRIVER_NOT_LOADED);
	CHECK_EQ(nvmlShutdown(), NVML_SUCCESS);
}

static nvmlDevice_t far_end(nvmlDevice_t device, unsigned int link)
{
	nvmlDevice_t peer = NULL;
	nvmlPciInfo_t pci;

	if (!nvmlDeviceGetNvLinkRemotePciInfo(device, link, &pci))
		CHECK_EQ(nvmlDeviceGetHandleByPciBusId(pci.busId, &peer), NVML_SUCCESS);
	return peer;
}

TEST(library_both_ends_of_a_link_agree)
{
	for (unsigned int gpus = 7; gpus <= 8; gpus++) {
		unsigned int wired = 0;
		nvmlDevice_t device;

		node_up(SH("rm -rf node workload; printf -- '--gpus %u'", gpus));
		device = open_gpu(2);
		for (unsigned int link = 0; link < 7; link++) {
			nvmlDevice_t peer = far_end(device, link);
			unsigned int index;

			if (!peer)
				continue;
			CHECK(far_end(peer, link) == device);
			CHECK_EQ(nvmlDeviceGetIndex(peer, &index), NVML_SUCCESS);
			wired |= BIT(index);
		}
		CHECK_EQ(wired, BIT(gpus) - 1 - BIT(2));
		finish();
	}
}
