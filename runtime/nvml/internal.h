/* SPDX-License-Identifier: MIT */
/*
 * The library keeps no reading. Each call takes a struct gpu, a private copy of what the driver
 * says now, and derives its answer from that without a lock. Only session.c and events.c have
 * state.
 */
#ifndef MG_NVML_INTERNAL_H
#define MG_NVML_INTERNAL_H

#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include "runtime/nvml/extension.h"
#include "tables/models.h"
#include "uapi/manage.h"
#include "util/util.h"

#define KHZ_PER_MHZ 1000u
#define NO_INSTANCE 0xffffffffu /* an instance id without MIG */

struct gpu {
	nvmlDevice_t handle;
	unsigned int index;
	struct mg_gpu_info info;
	const struct mg_model *model;
	struct mg_gpu_status status; /* not read for NEED_ADDRESS */
};

/* How well a GPU must be for a call to answer. */
enum need {
	NEED_ADDRESS, /* in any state, from what the driver probed */
	NEED_STATUS, /* in any state */
	NEED_PRESENT, /* on the bus */
	NEED_RUNNING, /* and not awaiting a reset */
};

/* session.c */
nvmlReturn_t error_from_errno(int error);
bool session_is_open(void);
nvmlReturn_t session_ioctl(unsigned long command, void *argument);
/* The GPUs that have an index, or with @drained_too all that the driver found. */
nvmlReturn_t session_list(bool drained_too, nvmlDevice_t devices[MG_MAX_GPUS], unsigned int *count);
nvmlDevice_t session_device(unsigned int minor);
/* Opens the GPU's file, which stays open until the last shutdown. */
nvmlReturn_t session_hold(nvmlDevice_t device);
nvmlReturn_t session_read(nvmlDevice_t device, enum need need, struct gpu *gpu);
nvmlReturn_t gpu_meets(const struct gpu *gpu, enum need need);

/* events.c */
void events_close_all(void);

/* answer.c */
nvmlReturn_t answer_text(const char *answer, char *text, unsigned int size);
/* Sets *@count to @needed; fails unless @array, of the former *@count items, can take them. */
nvmlReturn_t answer_count(unsigned int needed, unsigned int *count, const void *array);
unsigned long long wall_clock_us(void);

/* system.c; it finds drained GPUs too. */
nvmlReturn_t gpu_find_by_address(const nvmlPciInfo_t *pci, struct gpu *gpu);

/* Readings that more than one file reports. */
void gpu_uuid(const struct gpu *gpu, char text[NVML_DEVICE_UUID_BUFFER_SIZE]);
nvmlPciInfo_t gpu_pci_info(const struct gpu *gpu);
unsigned int gpu_power_limit(const struct gpu *gpu);
bool gpu_has_memory_clock(const struct gpu *gpu, unsigned int mhz);
bool gpu_has_graphics_clock(const struct gpu *gpu, unsigned int mhz);
nvmlReturn_t gpu_violation_ns(const struct gpu *gpu, nvmlPerfPolicyType_t policy,
			      unsigned long long *ns);
unsigned long long gpu_ecc_total(const struct gpu *gpu, nvmlMemoryErrorType_t type,
				 nvmlEccCounterType_t counter);
bool node_has_fabric(void);

/* NVML reports a missing init before a bad argument. */
static inline nvmlReturn_t bad_argument(void)
{
	return session_is_open() ? NVML_ERROR_INVALID_ARGUMENT : NVML_ERROR_UNINITIALIZED;
}

static inline nvmlReturn_t check_call(bool arguments_valid)
{
	if (!arguments_valid)
		return bad_argument();
	return session_is_open() ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

static inline nvmlReturn_t gpu_read(nvmlDevice_t device, enum need need, bool arguments_valid,
				    struct gpu *gpu)
{
	return arguments_valid ? session_read(device, need, gpu) : bad_argument();
}

/* For a call that fails in any case: a missing init or a bad handle is reported before @error. */
static inline nvmlReturn_t gpu_refuse(nvmlDevice_t device, nvmlReturn_t error)
{
	struct gpu gpu;

	return session_read(device, NEED_PRESENT, &gpu) ?: error;
}

static inline bool gpu_flag(const struct gpu *gpu, unsigned int flag)
{
	return gpu->status.flags & flag;
}

/* While a real GPU awaits a reset, its load reads as not supported, not as an error. */
static inline bool gpu_measures_load(const struct gpu *gpu)
{
	return !gpu_meets(gpu, NEED_RUNNING);
}

static inline bool gpu_link_is_up(const struct gpu *gpu, unsigned int link)
{
	return gpu->status.telemetry.nvlinks_up >> link & 1;
}

nvmlDeviceArchitecture_t gpu_architecture(const struct gpu *gpu);
nvmlBrandType_t gpu_brand(const struct gpu *gpu);

static inline bool gpu_is_at_least(const struct gpu *gpu, nvmlDeviceArchitecture_t architecture)
{
	return gpu_architecture(gpu) >= architecture;
}

static inline bool gpu_counts_energy(const struct gpu *gpu)
{
	return gpu_is_at_least(gpu, NVML_DEVICE_ARCH_VOLTA);
}

/*
 * Most of NVML only copies a value out. These define such a call from its need, a condition under
 * which the GPU supports it, and its value; the last two are expressions over "gpu".
 */
#define GETTER_BODY(need, valid, supported, store)                      \
	{                                                               \
		struct gpu gpu;                                         \
		nvmlReturn_t ret = gpu_read(device, need, valid, &gpu); \
                                                                        \
		if (ret)                                                \
			return ret;                                     \
		if (!(supported))                                       \
			return NVML_ERROR_NOT_SUPPORTED;                \
		return store;                                           \
	}

#define GETTER(name, type, need, supported, ...)                         \
	nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, type *out) \
		GETTER_BODY(need, out, supported, (*out = (type){ __VA_ARGS__ }, NVML_SUCCESS))

#define PAIR_GETTER(name, type, need, supported, first, second)                                  \
	nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, type *one, type *two) GETTER_BODY( \
		need, one &&two, supported, (*one = (first), *two = (second), NVML_SUCCESS))

/* A NULL @answer is not supported. */
#define TEXT_GETTER(name, answer)                                                            \
	nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, char *text, unsigned int size) \
		GETTER_BODY(NEED_PRESENT, text, true, answer_text(answer, text, size))

/* For a structure that starts with its version; the values are those of the other members. */
#define VERSIONED_GETTER(name, type, known, need, supported, ...)                     \
	nvmlReturn_t nvmlDeviceGet##name(nvmlDevice_t device, type *out) GETTER_BODY( \
		need, out, supported,                                                 \
		out->version != (known) ?                                             \
			NVML_ERROR_ARGUMENT_VERSION_MISMATCH :                        \
			(*out = (type){ .version = (known), __VA_ARGS__ }, NVML_SUCCESS))

/* Another name for a function of the same file. */
#define ALIAS(name, target) __typeof__(target) name __attribute__((alias(#target)))

#endif
