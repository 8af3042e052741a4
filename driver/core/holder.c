// SPDX-License-Identifier: MIT
/* The modules and services that stand on the driver. Reference counts are derived, never kept. */
#include "core.h"

#define HOLDER_TYPE(id, name, is_module, needs) { name, is_module, needs },
const struct mg_holder_type mg_holder_types[MG_NR_HOLDERS + 1] = {
	MG_HOLDERS(HOLDER_TYPE)[MG_MODULE_NVIDIA] = { "nvidia", true, 0 },
};

void mg_driver_publish_locked(struct mg_driver *driver)
{
	const struct mg_gpu *gpu;
	u32 gpus = 0;

	mg_for_each_gpu(gpu, driver)
		gpus |= BIT(gpu->info.minor);
	mg_host_call(driver, publish, gpus, driver->holders);
}

static void set_persistence(struct mg_driver *driver, bool on)
{
	struct mg_gpu *gpu;

	mg_for_each_gpu(gpu, driver) {
		mutex_lock(&gpu->lock);
		WRITE_ONCE(gpu->persistent, on && !gpu->drained);
		mutex_unlock(&gpu->lock);
	}
}

/* The fabric manager of a node that can reset one GPU at a time holds none of them. */
u32 mg_held_gpus(struct mg_driver *driver, enum mg_holder service)
{
	struct mg_gpu *gpu;
	u32 minors = 0;

	mg_for_each_gpu(gpu, driver)
		if (service == MG_HOLDER_DCGM ||
		    (service == MG_HOLDER_PERSISTENCED && READ_ONCE(gpu->persistent)))
			minors |= BIT(gpu->info.minor);
	return minors;
}

/* A module that needs another holds the driver only through that one. */
bool mg_holder_holds(enum mg_holder holder, unsigned int module)
{
	u32 needs = mg_holder_types[holder].needs;

	return module == MG_MODULE_NVIDIA ? !needs : needs & BIT(module);
}

static unsigned int refcount_locked(struct mg_driver *driver, unsigned int module, u32 *users)
{
	const struct mg_file *file;
	unsigned int count = 0;

	*users = 0;
	for (int holder = 0; holder < MG_NR_HOLDERS; holder++) {
		if (driver->holders & BIT(holder) && mg_holder_holds(holder, module)) {
			*users |= BIT(holder);
			count++;
		}
	}
	list_for_each_entry(file, &driver->files, node)
		count += module == (file->minor == MG_MINOR_UVM ? MG_HOLDER_UVM : MG_MODULE_NVIDIA);
	return count;
}

unsigned int mg_module_refcount(struct mg_driver *driver, unsigned int module, u32 *users)
{
	unsigned int count;

	mutex_lock(&driver->lock);
	count = refcount_locked(driver, module, users);
	mutex_unlock(&driver->lock);
	return count;
}

void mg_holder_add(struct mg_driver *driver, enum mg_holder holder)
{
	bool is_new;

	mutex_lock(&driver->lock);
	is_new = !(driver->holders & BIT(holder));
	driver->holders |= BIT(holder) | mg_holder_types[holder].needs;
	mg_driver_publish_locked(driver);
	mutex_unlock(&driver->lock);
	if (is_new && holder == MG_HOLDER_PERSISTENCED)
		set_persistence(driver, true);
}

int mg_holder_remove(struct mg_driver *driver, enum mg_holder holder)
{
	bool busy, was_there;
	u32 users;

	mutex_lock(&driver->lock);
	was_there = driver->holders & BIT(holder);
	busy = refcount_locked(driver, holder, &users);
	if (!busy)
		driver->holders &= ~BIT(holder);
	mg_driver_publish_locked(driver);
	mutex_unlock(&driver->lock);
	if (was_there && holder == MG_HOLDER_PERSISTENCED)
		set_persistence(driver, false);
	return busy ? -EBUSY : 0;
}

u32 mg_holders(struct mg_driver *driver)
{
	u32 holders;

	mutex_lock(&driver->lock);
	holders = driver->holders;
	mutex_unlock(&driver->lock);
	return holders;
}

void mg_driver_describe(struct mg_driver *driver, struct mg_driver_state *state)
{
	mutex_lock(&driver->lock);
	state->present = driver->holders | BIT(MG_MODULE_NVIDIA);
	for (int module = 0; module <= MG_MODULE_NVIDIA; module++)
		state->refcounts[module] = refcount_locked(driver, module, &state->users[module]);
	for (int holder = 0; holder < MG_NR_HOLDERS; holder++)
		state->held_gpus[holder] = mg_held_gpus(driver, holder);
	memcpy(state->version, driver->version, sizeof(state->version));
	mutex_unlock(&driver->lock);
}

bool mg_fabric_is_down(struct mg_driver *driver)
{
	return driver->config.has_fabric && !(mg_holders(driver) & BIT(MG_HOLDER_FABRIC_MANAGER));
}
