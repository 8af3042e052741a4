/* SPDX-License-Identifier: MIT */
/* The numbers of NVML's ABI. Include nvml.h instead. */
#ifndef MG_NVML_CONSTANTS_H
#define MG_NVML_CONSTANTS_H

#define NVML_API_VERSION 13
#define NVML_API_VERSION_STR "13"

#define MG_NVML_ERRORS(X)                                                                    \
	X(UNINITIALIZED, 1, "Uninitialized")                                                 \
	X(INVALID_ARGUMENT, 2, "Invalid Argument")                                           \
	X(NOT_SUPPORTED, 3, "Not Supported")                                                 \
	X(NO_PERMISSION, 4, "Insufficient Permissions")                                      \
	X(ALREADY_INITIALIZED, 5, "Already Initialized")                                     \
	X(NOT_FOUND, 6, "Not Found")                                                         \
	X(INSUFFICIENT_SIZE, 7, "Insufficient Size")                                         \
	X(INSUFFICIENT_POWER, 8, "Insufficient External Power")                              \
	X(DRIVER_NOT_LOADED, 9, "Driver Not Loaded")                                         \
	X(TIMEOUT, 10, "Timeout")                                                            \
	X(IRQ_ISSUE, 11, "Interrupt Request Issue")                                          \
	X(LIBRARY_NOT_FOUND, 12, "NVML Shared Library Not Found")                            \
	X(FUNCTION_NOT_FOUND, 13, "Function Not Found")                                      \
	X(CORRUPTED_INFOROM, 14, "Corrupted infoROM")                                        \
	X(GPU_IS_LOST, 15, "GPU is lost")                                                    \
	X(RESET_REQUIRED, 16, "GPU requires reset")                                          \
	X(OPERATING_SYSTEM, 17, "GPU access blocked by the operating system")                \
	X(LIB_RM_VERSION_MISMATCH, 18, "Driver/library version mismatch")                    \
	X(IN_USE, 19, "In use by another client")                                            \
	X(MEMORY, 20, "Insufficient Memory")                                                 \
	X(NO_DATA, 21, "No data")                                                            \
	X(VGPU_ECC_NOT_SUPPORTED, 22, "vGPU ECC not supported")                              \
	X(INSUFFICIENT_RESOURCES, 23, "Insufficient Resources")                              \
	X(FREQ_NOT_SUPPORTED, 24, "Invalid Frequency")                                       \
	X(ARGUMENT_VERSION_MISMATCH, 25, "Argument version mismatch")                        \
	X(DEPRECATED, 26, "Requested functionality has been deprecated")                     \
	X(NOT_READY, 27, "System is not in ready state")                                     \
	X(GPU_NOT_FOUND, 28, "No supported GPUs were found")                                 \
	X(INVALID_STATE, 29, "Resource not in correct state to perform requested operation") \
	X(RESET_TYPE_NOT_SUPPORTED, 30, "Reset type is not supported for given device")      \
	X(UNKNOWN, 999, "Unknown Error")

#define MG_NVML_ERROR_ID(name, number, text) NVML_ERROR_##name = (number),
typedef enum nvmlReturn_enum {
	NVML_SUCCESS = 0,
	MG_NVML_ERRORS(MG_NVML_ERROR_ID)
} nvmlReturn_t;
#undef MG_NVML_ERROR_ID

typedef unsigned int nvmlEnableState_t;
enum {
	NVML_FEATURE_DISABLED,
	NVML_FEATURE_ENABLED,
};

typedef unsigned int nvmlBrandType_t;
enum {
	NVML_BRAND_UNKNOWN,
	NVML_BRAND_TESLA = 2,
	NVML_BRAND_GEFORCE = 5,
	NVML_BRAND_NVIDIA = 14,
};

typedef unsigned int nvmlDeviceArchitecture_t;
enum {
	NVML_DEVICE_ARCH_KEPLER = 2,
	NVML_DEVICE_ARCH_MAXWELL,
	NVML_DEVICE_ARCH_PASCAL,
	NVML_DEVICE_ARCH_VOLTA,
	NVML_DEVICE_ARCH_TURING,
	NVML_DEVICE_ARCH_AMPERE,
	NVML_DEVICE_ARCH_ADA,
	NVML_DEVICE_ARCH_HOPPER,
	NVML_DEVICE_ARCH_BLACKWELL,
};

typedef unsigned int nvmlComputeMode_t;
enum {
	NVML_COMPUTEMODE_DEFAULT,
	NVML_COMPUTEMODE_EXCLUSIVE_THREAD,
	NVML_COMPUTEMODE_PROHIBITED,
	NVML_COMPUTEMODE_EXCLUSIVE_PROCESS,
	NVML_COMPUTEMODE_COUNT,
};

typedef unsigned int nvmlTemperatureSensors_t;
enum {
	NVML_TEMPERATURE_GPU,
};

typedef unsigned int nvmlTemperatureThresholds_t;
enum {
	NVML_TEMPERATURE_THRESHOLD_SHUTDOWN,
	NVML_TEMPERATURE_THRESHOLD_SLOWDOWN,
	NVML_TEMPERATURE_THRESHOLD_MEM_MAX,
	NVML_TEMPERATURE_THRESHOLD_GPU_MAX,
	NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_MIN,
	NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_CURR,
	NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_MAX,
	NVML_TEMPERATURE_THRESHOLD_GPS_CURR,
	NVML_TEMPERATURE_THRESHOLD_COUNT,
};

typedef unsigned int nvmlClockType_t;
enum {
	NVML_CLOCK_GRAPHICS,
	NVML_CLOCK_SM,
	NVML_CLOCK_MEM,
	NVML_CLOCK_VIDEO,
	NVML_CLOCK_COUNT,
};

typedef unsigned int nvmlClockId_t;
enum {
	NVML_CLOCK_ID_CURRENT,
	NVML_CLOCK_ID_APP_CLOCK_TARGET,
	NVML_CLOCK_ID_APP_CLOCK_DEFAULT,
	NVML_CLOCK_ID_CUSTOMER_BOOST_MAX,
	NVML_CLOCK_ID_COUNT,
};

typedef unsigned int nvmlPstates_t;
enum {
	NVML_PSTATE_0,
	NVML_PSTATE_2 = 2,
	NVML_PSTATE_8 = 8,
	NVML_PSTATE_UNKNOWN = 32,
};

typedef unsigned int nvmlPerfPolicyType_t;
enum {
	NVML_PERF_POLICY_POWER,
	NVML_PERF_POLICY_THERMAL,
	NVML_PERF_POLICY_SYNC_BOOST,
	NVML_PERF_POLICY_BOARD_LIMIT,
	NVML_PERF_POLICY_LOW_UTILIZATION,
	NVML_PERF_POLICY_RELIABILITY,
	NVML_PERF_POLICY_COUNT = 12,
};

typedef unsigned int nvmlMemoryErrorType_t;
enum {
	NVML_MEMORY_ERROR_TYPE_CORRECTED,
	NVML_MEMORY_ERROR_TYPE_UNCORRECTED,
	NVML_MEMORY_ERROR_TYPE_COUNT,
};

typedef unsigned int nvmlEccCounterType_t;
enum {
	NVML_VOLATILE_ECC,
	NVML_AGGREGATE_ECC,
	NVML_ECC_COUNTER_TYPE_COUNT,
};

typedef unsigned int nvmlMemoryLocation_t;
enum {
	NVML_MEMORY_LOCATION_L1_CACHE,
	NVML_MEMORY_LOCATION_L2_CACHE,
	NVML_MEMORY_LOCATION_DRAM,
	NVML_MEMORY_LOCATION_DEVICE_MEMORY = 2,
	NVML_MEMORY_LOCATION_REGISTER_FILE,
	NVML_MEMORY_LOCATION_TEXTURE_MEMORY,
	NVML_MEMORY_LOCATION_TEXTURE_SHM,
	NVML_MEMORY_LOCATION_CBU,
	NVML_MEMORY_LOCATION_SRAM,
	NVML_MEMORY_LOCATION_COUNT,
};

typedef unsigned int nvmlPageRetirementCause_t;
enum {
	NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS,
	NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR,
	NVML_PAGE_RETIREMENT_CAUSE_COUNT,
};

typedef unsigned int nvmlInforomObject_t;
enum {
	NVML_INFOROM_OEM,
	NVML_INFOROM_ECC,
	NVML_INFOROM_POWER,
	NVML_INFOROM_DEN,
	NVML_INFOROM_COUNT,
};

typedef unsigned int nvmlDeviceGpuRecoveryAction_t;
enum {
	NVML_GPU_RECOVERY_ACTION_NONE,
	NVML_GPU_RECOVERY_ACTION_GPU_RESET,
	NVML_GPU_RECOVERY_ACTION_NODE_REBOOT,
	NVML_GPU_RECOVERY_ACTION_DRAIN_P2P,
	NVML_GPU_RECOVERY_ACTION_DRAIN_AND_RESET,
};

typedef unsigned int nvmlPcieUtilCounter_t;
enum {
	NVML_PCIE_UTIL_TX_BYTES,
	NVML_PCIE_UTIL_RX_BYTES,
	NVML_PCIE_UTIL_COUNT,
};

typedef unsigned int nvmlValueType_t;
enum {
	NVML_VALUE_TYPE_DOUBLE,
	NVML_VALUE_TYPE_UNSIGNED_INT,
	NVML_VALUE_TYPE_UNSIGNED_LONG,
	NVML_VALUE_TYPE_UNSIGNED_LONG_LONG,
	NVML_VALUE_TYPE_SIGNED_LONG_LONG,
	NVML_VALUE_TYPE_SIGNED_INT,
	NVML_VALUE_TYPE_UNSIGNED_SHORT,
};

typedef unsigned int nvmlSamplingType_t;
enum {
	NVML_TOTAL_POWER_SAMPLES,
	NVML_GPU_UTILIZATION_SAMPLES,
	NVML_MEMORY_UTILIZATION_SAMPLES,
	NVML_ENC_UTILIZATION_SAMPLES,
	NVML_DEC_UTILIZATION_SAMPLES,
	NVML_PROCESSOR_CLK_SAMPLES,
	NVML_MEMORY_CLK_SAMPLES,
	NVML_MODULE_POWER_SAMPLES,
	NVML_JPG_UTILIZATION_SAMPLES,
	NVML_OFA_UTILIZATION_SAMPLES,
	NVML_SAMPLINGTYPE_COUNT,
};

typedef unsigned int nvmlGpuTopologyLevel_t;
enum {
	NVML_TOPOLOGY_INTERNAL,
	NVML_TOPOLOGY_SINGLE = 10,
	NVML_TOPOLOGY_MULTIPLE = 20,
	NVML_TOPOLOGY_HOSTBRIDGE = 30,
	NVML_TOPOLOGY_NODE = 40,
	NVML_TOPOLOGY_SYSTEM = 50,
};

typedef unsigned int nvmlGpuP2PCapsIndex_t;
enum {
	NVML_P2P_CAPS_INDEX_READ,
	NVML_P2P_CAPS_INDEX_WRITE,
	NVML_P2P_CAPS_INDEX_NVLINK,
	NVML_P2P_CAPS_INDEX_ATOMICS,
	NVML_P2P_CAPS_INDEX_PCI,
	NVML_P2P_CAPS_INDEX_UNKNOWN,
};

typedef unsigned int nvmlGpuP2PStatus_t;
enum {
	NVML_P2P_STATUS_OK,
	NVML_P2P_STATUS_CHIPSET_NOT_SUPPORTED,
	NVML_P2P_STATUS_GPU_NOT_SUPPORTED,
	NVML_P2P_STATUS_IOH_TOPOLOGY_NOT_SUPPORTED,
	NVML_P2P_STATUS_DISABLED_BY_REGKEY,
	NVML_P2P_STATUS_NOT_SUPPORTED,
	NVML_P2P_STATUS_UNKNOWN,
};

typedef unsigned int nvmlAffinityScope_t;
enum {
	NVML_AFFINITY_SCOPE_NODE,
	NVML_AFFINITY_SCOPE_SOCKET,
};

typedef unsigned int nvmlNvLinkCapability_t;
enum {
	NVML_NVLINK_CAP_P2P_SUPPORTED,
	NVML_NVLINK_CAP_SYSMEM_ACCESS,
	NVML_NVLINK_CAP_P2P_ATOMICS,
	NVML_NVLINK_CAP_SYSMEM_ATOMICS,
	NVML_NVLINK_CAP_SLI_BRIDGE,
	NVML_NVLINK_CAP_VALID,
	NVML_NVLINK_CAP_COUNT,
};

typedef unsigned int nvmlNvLinkErrorCounter_t;
enum {
	NVML_NVLINK_ERROR_DL_REPLAY,
	NVML_NVLINK_ERROR_DL_RECOVERY,
	NVML_NVLINK_ERROR_DL_CRC_FLIT,
	NVML_NVLINK_ERROR_DL_CRC_DATA,
	NVML_NVLINK_ERROR_DL_ECC_DATA,
	NVML_NVLINK_ERROR_COUNT,
};

typedef unsigned int nvmlIntNvLinkDeviceType_t;
enum {
	NVML_NVLINK_DEVICE_TYPE_GPU,
	NVML_NVLINK_DEVICE_TYPE_IBMNPU,
	NVML_NVLINK_DEVICE_TYPE_SWITCH,
};

typedef unsigned int nvmlGpuVirtualizationMode_t;
enum {
	NVML_GPU_VIRTUALIZATION_MODE_NONE,
	NVML_GPU_VIRTUALIZATION_MODE_PASSTHROUGH,
};

typedef unsigned char nvmlPowerScopeType_t;
enum {
	NVML_POWER_SCOPE_GPU,
	NVML_POWER_SCOPE_MODULE,
	NVML_POWER_SCOPE_MEMORY,
};

#define NVML_INIT_FLAG_NO_GPUS 1
#define NVML_INIT_FLAG_NO_ATTACH 2
#define NVML_BUS_TYPE_PCIE 2
#define NVML_POWER_SOURCE_AC 0
#define NVML_DEVICE_MIG_DISABLE 0
#define NVML_DEVICE_MIG_ENABLE 1
#define NVML_NVLINK_MAX_LINKS 18
#define NVML_MAX_GPU_PERF_PSTATES 16
#define NVML_MAX_GPU_UTILIZATIONS 8
#define NVML_GPU_FABRIC_STATE_NOT_SUPPORTED 0
#define NVML_GPU_FABRIC_STATE_NOT_STARTED 1
#define NVML_GPU_FABRIC_STATE_IN_PROGRESS 2
#define NVML_GPU_FABRIC_STATE_COMPLETED 3
#define NVML_PROCESS_MODE_COMPUTE 0
#define NVML_PROCESS_MODE_ALL 3
#define NVML_UUID_TYPE_ASCII 1
#define NVML_UUID_TYPE_BINARY 2
#define NVML_CLOCK_LIMIT_ID_TDP 0xffffff01u
#define NVML_CLOCK_LIMIT_ID_UNLIMITED 0xffffff02u
#define NVML_VALUE_NOT_AVAILABLE (-1)

#define NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE 80
#define NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE 80
#define NVML_DEVICE_NAME_BUFFER_SIZE 64
#define NVML_DEVICE_NAME_V2_BUFFER_SIZE 96
#define NVML_DEVICE_UUID_BUFFER_SIZE 80
#define NVML_DEVICE_UUID_V2_BUFFER_SIZE 96
#define NVML_DEVICE_SERIAL_BUFFER_SIZE 30
#define NVML_DEVICE_PART_NUMBER_BUFFER_SIZE 80
#define NVML_DEVICE_VBIOS_VERSION_BUFFER_SIZE 32
#define NVML_DEVICE_INFOROM_VERSION_BUFFER_SIZE 16
#define NVML_DEVICE_PCI_BUS_ID_BUFFER_SIZE 32
#define NVML_DEVICE_PCI_BUS_ID_BUFFER_V2_SIZE 16
#define NVML_GSP_FIRMWARE_VERSION_BUF_SIZE 64
#define NVML_PERF_MODES_BUFFER_SIZE 2048

#define nvmlEventTypeNone 0x0000ull
#define nvmlEventTypeSingleBitEccError 0x0001ull
#define nvmlEventTypeDoubleBitEccError 0x0002ull
#define nvmlEventTypePState 0x0004ull
#define nvmlEventTypeXidCriticalError 0x0008ull
#define nvmlEventTypeClock 0x0010ull
#define nvmlEventTypePowerSourceChange 0x0080ull
#define nvmlEventTypeSingleBitEccErrorStorm 0x0200ull
#define nvmlEventTypeDramRetirementEvent 0x0400ull
#define nvmlEventTypeDramRetirementFailure 0x0800ull
#define nvmlEventTypeNonFatalPoisonError 0x1000ull
#define nvmlEventTypeFatalPoisonError 0x2000ull
#define nvmlEventTypeGpuUnavailableError 0x4000ull
#define nvmlEventTypeGpuRecoveryAction 0x8000ull
#define nvmlEventTypeAll 0xff9full

#define nvmlClocksEventReasonNone 0x000ull
#define nvmlClocksEventReasonGpuIdle 0x001ull
#define nvmlClocksEventReasonApplicationsClocksSetting 0x002ull
#define nvmlClocksEventReasonSwPowerCap 0x004ull
#define nvmlClocksEventReasonSyncBoost 0x010ull
#define nvmlClocksEventReasonSwThermalSlowdown 0x020ull
#define nvmlClocksEventReasonDisplayClockSetting 0x100ull
#define nvmlClocksEventReasonAll 0x1ffull

#define nvmlClocksThrottleReasonHwSlowdown 0x008ull
#define nvmlClocksThrottleReasonHwThermalSlowdown 0x040ull
#define nvmlClocksThrottleReasonHwPowerBrakeSlowdown 0x080ull

/* The fields that nvmlDeviceGetFieldValues() answers. An _L0 field starts a run of six links. */
#define NVML_FI_DEV_ECC_CURRENT 1
#define NVML_FI_DEV_ECC_PENDING 2
#define NVML_FI_DEV_ECC_SBE_VOL_TOTAL 3
#define NVML_FI_DEV_ECC_DBE_VOL_TOTAL 4
#define NVML_FI_DEV_ECC_SBE_AGG_TOTAL 5
#define NVML_FI_DEV_ECC_DBE_AGG_TOTAL 6
#define NVML_FI_DEV_RETIRED_SBE 29
#define NVML_FI_DEV_RETIRED_DBE 30
#define NVML_FI_DEV_RETIRED_PENDING 31
#define NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_L0 32
#define NVML_FI_DEV_NVLINK_CRC_FLIT_ERROR_COUNT_TOTAL 38
#define NVML_FI_DEV_NVLINK_CRC_DATA_ERROR_COUNT_TOTAL 45
#define NVML_FI_DEV_NVLINK_REPLAY_ERROR_COUNT_TOTAL 52
#define NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_L0 53
#define NVML_FI_DEV_NVLINK_RECOVERY_ERROR_COUNT_TOTAL 59
#define NVML_FI_DEV_PERF_POLICY_POWER 74
#define NVML_FI_DEV_PERF_POLICY_THERMAL 75
#define NVML_FI_DEV_PERF_POLICY_SYNC_BOOST 76
#define NVML_FI_DEV_PERF_POLICY_RELIABILITY 79
#define NVML_FI_DEV_MEMORY_TEMP 82
#define NVML_FI_DEV_TOTAL_ENERGY_CONSUMPTION 83
#define NVML_FI_DEV_NVLINK_SPEED_MBPS_L0 84
#define NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON 90
#define NVML_FI_DEV_NVLINK_LINK_COUNT 91
#define NVML_FI_DEV_RETIRED_PENDING_SBE 92
#define NVML_FI_DEV_RETIRED_PENDING_DBE 93
#define NVML_FI_DEV_PCIE_REPLAY_COUNTER 94
#define NVML_FI_DEV_PCIE_REPLAY_ROLLOVER_COUNTER 95
#define NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX 138
#define NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX 139
#define NVML_FI_DEV_NVLINK_THROUGHPUT_RAW_TX 140
#define NVML_FI_DEV_NVLINK_THROUGHPUT_RAW_RX 141
#define NVML_FI_DEV_REMAPPED_COR 142
#define NVML_FI_DEV_REMAPPED_UNC 143
#define NVML_FI_DEV_REMAPPED_PENDING 144
#define NVML_FI_DEV_REMAPPED_FAILURE 145
#define NVML_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT 147
#define NVML_FI_DEV_NVLINK_ERROR_DL_REPLAY 161
#define NVML_FI_DEV_NVLINK_ERROR_DL_RECOVERY 162
#define NVML_FI_DEV_NVLINK_ERROR_DL_CRC 163
#define NVML_FI_DEV_NVLINK_GET_SPEED 164
#define NVML_FI_DEV_NVLINK_GET_STATE 165
#define NVML_FI_DEV_NVLINK_GET_VERSION 166
#define NVML_FI_DEV_PCIE_L0_TO_RECOVERY_COUNTER 169
#define NVML_FI_DEV_PCIE_COUNT_CORRECTABLE_ERRORS 173
#define NVML_FI_DEV_PCIE_COUNT_LANE_ERROR 183
#define NVML_FI_DEV_POWER_AVERAGE 185
#define NVML_FI_DEV_POWER_INSTANT 186
#define NVML_FI_DEV_POWER_MIN_LIMIT 187
#define NVML_FI_DEV_POWER_MAX_LIMIT 188
#define NVML_FI_DEV_POWER_DEFAULT_LIMIT 189
#define NVML_FI_DEV_POWER_CURRENT_LIMIT 190
#define NVML_FI_DEV_ENERGY 191
#define NVML_FI_DEV_POWER_REQUESTED_LIMIT 192
#define NVML_FI_DEV_TEMPERATURE_SHUTDOWN_TLIMIT 193
#define NVML_FI_DEV_TEMPERATURE_SLOWDOWN_TLIMIT 194
#define NVML_FI_DEV_TEMPERATURE_MEM_MAX_TLIMIT 195
#define NVML_FI_DEV_TEMPERATURE_GPU_MAX_TLIMIT 196
#define NVML_FI_DEV_RESET_STATUS 226
#define NVML_FI_DEV_DRAIN_AND_RESET_STATUS 227
#define NVML_FI_DEV_PCIE_OUTBOUND_ATOMICS_MASK 228
#define NVML_FI_DEV_PCIE_INBOUND_ATOMICS_MASK 229
#define NVML_FI_DEV_GET_GPU_RECOVERY_ACTION 230
#define NVML_FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN 269
#define NVML_FI_DEV_CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN 270
#define NVML_FI_DEV_CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN 271

#define NVML_FI_MAX 289

#endif
