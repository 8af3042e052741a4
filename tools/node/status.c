// SPDX-License-Identifier: MIT
/* The truth about a node: what its boards know, beside what its driver has detected. */
#include <unistd.h>

#include "node.h"

#define STATUS_VERSION 1

static const char *const state_names[MG_NR_GPU_STATES] = { "live", "wedged", "resetting", "lost" };
static const char *const counter_names[MG_NR_ECC_COUNTERS] = { "dram_corrected", "dram_uncorrected",
							       "sram_corrected",
							       "sram_uncorrected" };
static const char *const recovery_names[] = {
	[MG_RECOVERY_NONE] = "none",
	[MG_RECOVERY_RESET] = "reset",
	[MG_RECOVERY_REBOOT] = "reboot",
	[MG_RECOVERY_DRAIN_AND_RESET] = "drain and reset",
};

static const struct {
	uint32_t flag;
	const char *name;
} flag_names[] = {
	{ MG_GPU_PERSISTENT, "persistence_mode" },
	{ MG_GPU_ECC_ON, "ecc_mode" },
	{ MG_GPU_ECC_ON_AFTER_RESET, "ecc_mode_pending" },
	{ MG_GPU_DRAINED, "drained" },
	{ MG_GPU_REMAP_PENDING, "remap_pending" },
	{ MG_GPU_REMAP_FAILED, "remap_failed" },
	{ MG_GPU_SRAM_THRESHOLD, "sram_threshold_exceeded" },
	{ MG_GPU_INFOROM_CORRUPT, "inforom_corrupt" },
};

static json_t *describe_counters(const __u64 *counters)
{
	json_t *object = json_object();

	for (int i = 0; i < MG_NR_ECC_COUNTERS; i++)
		json_object_set_new(object, counter_names[i], json_integer(counters[i]));
	return object;
}

static json_t *describe_processes(const struct mg_gpu_status *status)
{
	json_t *list = json_array();

	for (uint32_t i = 0; i < status->nr_processes; i++) {
		const struct mg_process *process = &status->processes[i];
		struct mg_task task = { 0 };
		char name[MG_COMM_SIZE];

		memcpy(task.comm, process->comm, sizeof(task.comm));
		mg_comm_for_log(name, &task);
		json_array_append_new(list,
				      json_pack("{si ss sI}", "pid", process->pid, "name", name,
						"memory_used", (json_int_t)process->memory_used));
	}
	return list;
}

static json_t *describe_detected(const struct mg_gpu_status *status)
{
	json_t *object = json_pack(
		"{si sI si so so so}", "last_xid", status->last_xid, "memory_used",
		(json_int_t)status->memory_used, "remapped_rows", status->remapped_rows,
		"ecc_volatile", describe_counters(status->ecc_volatile), "ecc_aggregate",
		describe_counters(status->ecc_aggregate), "processes", describe_processes(status));

	for (size_t i = 0; i < ARRAY_SIZE(flag_names); i++)
		json_object_set_new(object, flag_names[i].name,
				    json_boolean(status->flags & flag_names[i].flag));
	return object;
}

static json_t *describe_settings(const struct mg_gpu_status *status)
{
	static const char *const modes[] = { [MG_COMPUTE_DEFAULT] = "default",
					     [MG_COMPUTE_PROHIBITED] = "prohibited",
					     [MG_COMPUTE_EXCLUSIVE] = "exclusive" };
	const struct mg_clock_settings *clocks = &status->clocks;

	return json_pack("{ss si s{si si si si si}}", "compute_mode", modes[status->compute_mode],
			 "power_limit_mw", clocks->power_limit_mw, "clock_limits_khz",
			 "application", clocks->application_khz, "application_memory",
			 clocks->application_memory_khz, "locked_min", clocks->locked_min_khz,
			 "locked_max", clocks->locked_max_khz, "locked_memory",
			 clocks->locked_memory_khz);
}

json_t *mg_node_describe_board(struct mg_node *node, unsigned int gpu)
{
	json_t *object = mg_board_describe(mg_node_board(node, gpu));

	json_object_set_new(object, "pci",
			    json_sprintf(MG_BDF_FORMAT, MG_BDF_ARGS(&node->settings.slots[gpu])));
	return object;
}

static json_t *describe_gpu(struct mg_node *node, unsigned int gpu, bool has_driver)
{
	struct mg_gpu_status status = { .minor = gpu };
	bool known = !node->driver->ioctl(node, MG_IOCTL_GPU_STATUS, &status);
	json_t *object = mg_node_describe_board(node, gpu);
	const char *absence = has_driver ? "missing" : "no driver";

	json_object_set_new(object, "state",
			    json_string(known ? state_names[status.state] : absence));
	if (!known)
		return object;
	json_object_set_new(object, "recovery", json_string(recovery_names[status.recovery]));
	json_object_update_new(object, describe_detected(&status));
	json_object_update_new(object, describe_settings(&status));
	return object;
}

static json_t *describe_driver(const struct mg_driver_state *driver)
{
	json_t *modules = json_object(), *services = json_array();
	u32 present = driver->present;

	for (int holder = MG_MODULE_NVIDIA; holder >= 0; holder--) {
		const struct mg_holder_type *type = &mg_holder_types[holder];

		if (present & BIT(holder) && type->is_module)
			json_object_set_new(modules, type->name,
					    json_integer(driver->refcounts[holder]));
		else if (present & BIT(holder))
			json_array_append_new(services, json_string(type->name));
	}
	return json_pack("{ss? so so}", "driver_version", present ? driver->version : NULL,
			 "modules", modules, "services", services);
}

static json_t *describe_unit_files(const struct mg_node *node)
{
	json_t *files = json_object();

	for (int id = 0; id < MG_NR_SERVICES; id++) {
		const char *state = node->settings.holders & BIT(mg_service_holder(id)) ?
					    "enabled" :
					    "disabled";

		json_object_set_new(
			files, mg_service_types[id].name,
			json_string(node->services.all[id].is_masked ? "masked" : state));
	}
	return files;
}

json_t *mg_node_status(struct mg_node *node)
{
	json_t *gpus = json_array();
	json_t *status = json_pack("{si si si ss ss}", "version", STATUS_VERSION, "pid", getpid(),
				   "boot", node->boots, "transport",
				   mg_node_has_guest(node)	? "kernel" :
				   mg_host_has_fuse(node->host) ? "fuse" :
								  "socket",
				   "model", node->settings.model->id);
	struct mg_driver_state driver;

	mg_host_settle(node->host);
	driver = mg_node_driver(node);
	json_object_update_new(status, describe_driver(&driver));
	for (unsigned int gpu = 0; gpu < node->settings.nr_gpus; gpu++)
		json_array_append_new(gpus, describe_gpu(node, gpu, driver.present));
	json_object_set_new(status, "unit_files", describe_unit_files(node));
	json_object_set_new(status, "gpus", gpus);
	return status;
}

json_t *mg_log_line_describe(const struct mg_log_line *line)
{
	return json_pack("{sI si ss sI sI si ss sb}", "number", (json_int_t)line->number, "boot",
			 line->boot, "source", line->source, "ns", (json_int_t)line->ns, "wall_ns",
			 (json_int_t)line->wall_ns, "level", line->level, "text", line->text,
			 "by_user", line->facility != 0);
}

/* Without @everything, the kernel's lines of this boot. */
json_t *mg_node_log(struct mg_node *node, uint64_t after, bool everything)
{
	struct mg_log_line line = { .number = after };
	json_t *lines = json_array();

	while (mg_host_read_log(node->host, line.number, &line))
		if (everything ||
		    (line.boot == node->boots && !strcmp(line.source, MG_KERNEL_SOURCE)))
			json_array_append_new(lines, mg_log_line_describe(&line));
	return lines;
}
