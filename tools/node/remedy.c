// SPDX-License-Identifier: MIT
/* Remedies short of a reboot. The driver decides; here its refusals are put into words. */
#include "node.h"

#define NOT_LOADED "the driver is not loaded; 'mockgpu reload' loads it"

static u32 module_holders(void)
{
	u32 modules = 0;

	for (int holder = 0; holder < MG_NR_HOLDERS; holder++)
		modules |= mg_holder_types[holder].is_module ? BIT(holder) : 0;
	return modules;
}

static u32 holders_of(struct mg_node *node)
{
	return mg_node_driver(node).present;
}

static void name_processes(struct mg_node *node, unsigned int minor, struct mg_why *why)
{
	struct mg_task tasks[MG_MAX_LISTED_USERS];
	unsigned int count = node->driver->users(node, minor, tasks);

	for (unsigned int i = 0; i < count; i++) {
		char comm[MG_COMM_SIZE];

		mg_comm_for_log(comm, &tasks[i]);
		mg_why_add(why, "\n  process %u (%s) has it open", tasks[i].pid, comm);
	}
}

static void name_holders(u32 holders, struct mg_why *why)
{
	for (int holder = 0; holder < MG_NR_HOLDERS; holder++) {
		const struct mg_holder_type *type = &mg_holder_types[holder];

		if (holders & BIT(holder))
			mg_why_add(why, "\n  %s is %s (mockgpu %s %s)", type->name,
				   type->is_module ? "loaded" : "running",
				   type->is_module ? "module unload" : "service stop", type->name);
	}
}

int mg_node_reset(struct mg_node *node, unsigned int gpu, struct mg_why *why)
{
	struct mg_gpu_reset reset = { .minor = gpu };
	struct mg_gpu_status status = { .minor = gpu };
	int ret;

	if (!holders_of(node))
		return mg_fail(why, -ENXIO, NOT_LOADED);
	mg_host_settle_gpu(node->host, gpu);
	ret = node->driver->ioctl(node, MG_IOCTL_GPU_RESET, &reset);
	if (ret == -ENXIO)
		return mg_fail(why, ret, "GPU %u cannot be reset: the driver did not find it", gpu);
	if (ret) {
		node->driver->ioctl(node, MG_IOCTL_GPU_STATUS, &status);
		return mg_fail(why, ret, "the reset of GPU %u failed: %s", gpu,
			       status.state == MG_GPU_GONE ? "it has fallen off the bus" :
							     "it did not come back");
	}
	if (!reset.blockers)
		return 0;
	mg_fail(why, 0, "GPU %u cannot be reset while it is in use:", gpu);
	name_processes(node, gpu, why);
	if (reset.blockers & MG_BLOCKED_BY_PERSISTENCE)
		mg_why_add(
			why,
			"\n  persistence mode is on (nvidia-smi -pm 0, or mockgpu service stop nvidia-persistenced)");
	name_holders(holders_of(node) & BIT(MG_HOLDER_DCGM), why);
	if (reset.blockers & MG_BLOCKED_BY_DRM)
		name_holders(BIT(MG_HOLDER_DRM), why);
	return -EBUSY;
}

static int unload(struct mg_node *node, u32 along, struct mg_why *why)
{
	if (!node->driver->unload(node, along))
		return 0;
	mg_fail(why, 0, "module nvidia is in use:");
	name_processes(node, MG_ANY_MINOR, why);
	name_holders(holders_of(node) & ~along, why);
	return -EBUSY;
}

int mg_node_reload(struct mg_node *node, struct mg_why *why)
{
	u32 present = holders_of(node);
	u32 modules = (present ?: node->settings.holders) & module_holders();
	int ret = present ? unload(node, modules, why) : 0;

	return ret ?: mg_node_load(node, modules, why);
}

/* As with modprobe, or a service's own start, the driver is loaded first if need be. */
int mg_node_add_holder(struct mg_node *node, int holder, struct mg_why *why)
{
	int ret = holders_of(node) ? 0 : mg_node_load(node, 0, why);

	if (ret || holder == MG_MODULE_NVIDIA)
		return ret;
	node->driver->add_holder(node, holder);
	if (holder == MG_HOLDER_FABRIC_MANAGER)
		mg_node_cure(node, MG_FAULT_FABRIC_MANAGER_DOWN);
	return 0;
}

static int note_removal(struct mg_node *node, int holder)
{
	if (mg_holder_types[holder].is_module)
		mg_host_notef(node->host, ".module", "unload %s", mg_holder_types[holder].name);
	else
		mg_services_note_stop(node, holder);
	return 0;
}

int mg_node_remove_holder(struct mg_node *node, int holder, struct mg_why *why)
{
	const struct mg_holder_type *type = &mg_holder_types[holder];

	if (!(holders_of(node) & BIT(holder)))
		return type->is_module ?
			       mg_fail(why, -ENOENT, "module %s is not loaded", type->name) :
			       0;
	if (holder == MG_MODULE_NVIDIA)
		return unload(node, 0, why) ?: note_removal(node, holder);
	mg_host_settle(node->host);
	if (!node->driver->remove_holder(node, holder))
		return note_removal(node, holder);
	mg_fail(why, 0, "module %s is in use:", type->name);
	if (holder == MG_HOLDER_UVM)
		name_processes(node, MG_MINOR_UVM, why);
	name_holders(mg_node_driver(node).users[holder], why);
	return -EBUSY;
}
