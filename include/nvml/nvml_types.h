/* SPDX-License-Identifier: MIT */
/* The structures of NVML's ABI. Include nvml.h instead. */
#ifndef MG_NVML_TYPES_H
#define MG_NVML_TYPES_H

#include "nvml_constants.h"

typedef struct nvmlDevice_st *nvmlDevice_t;
typedef struct nvmlEventSet_st *nvmlEventSet_t;

/* What the caller puts in a structure's first member. */
#define MG_NVML_VERSION(type, number) ((unsigned int)sizeof(type) | (number) << 24)

typedef union {
	double dVal;
	int siVal;
	unsigned int uiVal;
	unsigned long ulVal;
	unsigned long long ullVal;
	long long sllVal;
	unsigned short usVal;
} nvmlValue_t;

typedef struct {
	char busIdLegacy[NVML_DEVICE_PCI_BUS_ID_BUFFER_V2_SIZE];
	unsigned int domain, bus, device, pciDeviceId, pciSubSystemId;
	char busId[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE];
} nvmlPciInfo_t;

typedef struct {
	unsigned int version;
	unsigned int domain, bus, device, pciDeviceId, pciSubSystemId, baseClass, subClass;
	char busId[NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE];
} nvmlPciInfoExt_t, nvmlPciInfoExt_v1_t;
#define nvmlPciInfoExt_v1 MG_NVML_VERSION(nvmlPciInfoExt_t, 1u)

typedef struct {
	unsigned int version;
	unsigned int type;
	union {
		char str[41];
		unsigned char bytes[16];
	} value;
} nvmlUUID_t, nvmlUUID_v1_t;
#define nvmlUUID_v1 MG_NVML_VERSION(nvmlUUID_t, 1u)

typedef struct {
	unsigned int version;
	unsigned long long value;
} nvmlPdi_t, nvmlPdi_v1_t;
#define nvmlPdi_v1 MG_NVML_VERSION(nvmlPdi_t, 1u)

typedef struct {
	unsigned int version;
	unsigned char ibGuid[16], chassisSerialNumber[16];
	unsigned char slotNumber, trayIndex, hostId, peerType, moduleId;
} nvmlPlatformInfo_t, nvmlPlatformInfo_v2_t;
#define nvmlPlatformInfo_v2 MG_NVML_VERSION(nvmlPlatformInfo_t, 2u)

typedef struct {
	unsigned int version;
	unsigned int value;
} nvmlDeviceAddressingMode_t, nvmlDeviceAddressingMode_v1_t;
#define nvmlDeviceAddressingMode_v1 MG_NVML_VERSION(nvmlDeviceAddressingMode_t, 1u)

typedef struct {
	unsigned int version;
	unsigned int capMask;
} nvmlDeviceCapabilities_t, nvmlDeviceCapabilities_v1_t;
#define nvmlDeviceCapabilities_v1 MG_NVML_VERSION(nvmlDeviceCapabilities_t, 1u)

typedef struct {
	unsigned int isC2cEnabled;
} nvmlC2cModeInfo_v1_t;

typedef struct {
	unsigned long long total, free, used;
} nvmlMemory_t;

typedef struct {
	unsigned int version;
	unsigned long long total, reserved, free, used;
} nvmlMemory_v2_t;
#define nvmlMemory_v2 MG_NVML_VERSION(nvmlMemory_v2_t, 2u)

typedef struct {
	unsigned long long bar1Total, bar1Free, bar1Used;
} nvmlBAR1Memory_t;

typedef struct {
	unsigned int gpu, memory;
} nvmlUtilization_t;

typedef struct {
	unsigned int flags;
	struct {
		unsigned int bIsPresent, percentage, incThreshold, decThreshold;
	} utilization[NVML_MAX_GPU_UTILIZATIONS];
} nvmlGpuDynamicPstatesInfo_t;

typedef struct {
	unsigned long long timeStamp;
	nvmlValue_t sampleValue;
} nvmlSample_t;

typedef struct {
	unsigned long long referenceTime, violationTime;
} nvmlViolationTime_t;

typedef struct {
	unsigned int version;
	nvmlTemperatureSensors_t sensorType;
	int temperature;
} nvmlTemperature_t, nvmlTemperature_v1_t;
#define nvmlTemperature_v1 MG_NVML_VERSION(nvmlTemperature_t, 1u)

typedef struct {
	unsigned int version;
	int marginTemperature;
} nvmlMarginTemperature_t, nvmlMarginTemperature_v1_t;
#define nvmlMarginTemperature_v1 MG_NVML_VERSION(nvmlMarginTemperature_t, 1u)

typedef struct {
	unsigned int version;
	unsigned int fan, speed;
} nvmlFanSpeedInfo_t, nvmlFanSpeedInfo_v1_t;
#define nvmlFanSpeedInfo_v1 MG_NVML_VERSION(nvmlFanSpeedInfo_t, 1u)

typedef struct {
	unsigned int version;
	char str[NVML_PERF_MODES_BUFFER_SIZE];
} nvmlDevicePerfModes_t, nvmlDevicePerfModes_v1_t;
#define nvmlDevicePerfModes_v1 MG_NVML_VERSION(nvmlDevicePerfModes_t, 1u)

typedef struct {
	unsigned int version;
	char str[NVML_PERF_MODES_BUFFER_SIZE];
} nvmlDeviceCurrentClockFreqs_t, nvmlDeviceCurrentClockFreqs_v1_t;
#define nvmlDeviceCurrentClockFreqs_v1 MG_NVML_VERSION(nvmlDeviceCurrentClockFreqs_t, 1u)

typedef struct {
	unsigned int version;
	nvmlPowerScopeType_t powerScope;
	unsigned int powerValueMw;
} nvmlPowerValue_v2_t;
#define nvmlPowerValue_v2 MG_NVML_VERSION(nvmlPowerValue_v2_t, 2u)

typedef struct {
	unsigned int sessionsCount, averageFPS, averageLatency;
} nvmlFBCStats_t;

typedef struct {
	unsigned int sessionId, pid, vgpuInstance, codecType;
	unsigned int hResolution, vResolution, averageFps, averageLatency;
} nvmlEncoderSessionInfo_t;

typedef struct {
	unsigned int sessionId, pid, vgpuInstance, displayOrdinal, sessionType, sessionFlags;
	unsigned int hMaxResolution, vMaxResolution, hResolution, vResolution;
	unsigned int averageFPS, averageLatency;
} nvmlFBCSessionInfo_t;

typedef struct {
	unsigned int fieldId, scopeId;
	long long timestamp, latencyUsec;
	nvmlValueType_t valueType;
	nvmlReturn_t nvmlReturn;
	nvmlValue_t value;
} nvmlFieldValue_t;

typedef struct {
	unsigned int pid;
	unsigned long long usedGpuMemory;
} nvmlProcessInfo_v1_t;

typedef struct {
	unsigned int pid;
	unsigned long long usedGpuMemory;
	unsigned int gpuInstanceId, computeInstanceId;
} nvmlProcessInfo_t, nvmlProcessInfo_v2_t;

typedef struct {
	unsigned int pid;
	unsigned long long usedGpuMemory;
	unsigned int gpuInstanceId, computeInstanceId;
	unsigned long long usedGpuCcProtectedMemory;
} nvmlProcessDetail_v1_t;

typedef struct {
	unsigned int version;
	unsigned int mode, numProcArrayEntries;
	nvmlProcessDetail_v1_t *procArray;
} nvmlProcessDetailList_t, nvmlProcessDetailList_v1_t;
#define nvmlProcessDetailList_v1 MG_NVML_VERSION(nvmlProcessDetailList_t, 1u)

typedef struct {
	unsigned int pid;
	unsigned long long timeStamp;
	unsigned int smUtil, memUtil, encUtil, decUtil;
} nvmlProcessUtilizationSample_t;

typedef struct {
	unsigned long long timeStamp;
	unsigned int pid, smUtil, memUtil, encUtil, decUtil, jpgUtil, ofaUtil;
} nvmlProcessUtilizationInfo_v1_t;

typedef struct {
	unsigned int version;
	unsigned int processSamplesCount;
	unsigned long long lastSeenTimeStamp;
	nvmlProcessUtilizationInfo_v1_t *procUtilArray;
} nvmlProcessesUtilizationInfo_t, nvmlProcessesUtilizationInfo_v1_t;
#define nvmlProcessesUtilizationInfo_v1 MG_NVML_VERSION(nvmlProcessesUtilizationInfo_t, 1u)

typedef struct {
	unsigned int version;
	unsigned long long aggregateUncParity, aggregateUncSecDed, aggregateCor;
	unsigned long long volatileUncParity, volatileUncSecDed, volatileCor;
	unsigned long long aggregateUncBucketL2, aggregateUncBucketSm, aggregateUncBucketPcie;
	unsigned long long aggregateUncBucketMcu, aggregateUncBucketOther;
	unsigned int bThresholdExceeded;
} nvmlEccSramErrorStatus_t, nvmlEccSramErrorStatus_v1_t;
#define nvmlEccSramErrorStatus_v1 MG_NVML_VERSION(nvmlEccSramErrorStatus_t, 1u)

typedef struct {
	unsigned int max, high, partial, low, none;
} nvmlRowRemapperHistogramValues_t;

typedef struct {
	unsigned int corrActiveRemaps, corrInactiveRemaps, uncActiveRemaps, uncInactiveRemaps;
	unsigned int bPending, bFailureOccurred;
} nvmlRemappedRowsInfo_v2_t;

typedef struct {
	unsigned int version;
	unsigned int bChannelRepairPending, bTpcRepairPending;
} nvmlRepairStatus_t, nvmlRepairStatus_v1_t;
#define nvmlRepairStatus_v1 MG_NVML_VERSION(nvmlRepairStatus_t, 1u)

typedef struct {
	unsigned int version;
	unsigned int bUnrepairableMemory;
} nvmlUnrepairableMemoryStatus_t, nvmlUnrepairableMemoryStatus_v1_t;
#define nvmlUnrepairableMemoryStatus_v1 MG_NVML_VERSION(nvmlUnrepairableMemoryStatus_t, 1u)

typedef struct {
	unsigned char clusterUuid[16];
	nvmlReturn_t status;
	unsigned int cliqueId;
	unsigned char state;
} nvmlGpuFabricInfo_t;

typedef struct {
	unsigned int version;
	unsigned char clusterUuid[16];
	nvmlReturn_t status;
	unsigned int cliqueId;
	unsigned char state;
	unsigned int healthMask;
} nvmlGpuFabricInfo_v2_t;
#define nvmlGpuFabricInfo_v2 MG_NVML_VERSION(nvmlGpuFabricInfo_v2_t, 2u)

typedef struct {
	unsigned int version;
	unsigned char clusterUuid[16];
	nvmlReturn_t status;
	unsigned int cliqueId;
	unsigned char state;
	unsigned int healthMask;
	unsigned char healthSummary;
} nvmlGpuFabricInfoV_t, nvmlGpuFabricInfo_v3_t;
#define nvmlGpuFabricInfo_v3 MG_NVML_VERSION(nvmlGpuFabricInfoV_t, 3u)

typedef struct {
	nvmlDevice_t device;
	unsigned long long eventType, eventData;
	unsigned int gpuInstanceId, computeInstanceId;
} nvmlEventData_t;

#endif
