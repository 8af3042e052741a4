// SPDX-License-Identifier: MIT
/*
 * Addresses and memory, obtained apart and joined by mappings. The driver hears of a mapping once
 * some device has access to it. Each unbroken run of those counts as one allocation.
 */
#include "front.h"
#include "runtime.h"

struct mg_physical {
	struct list_head node;
	struct mg_physical_info info;
	void *buffer;
	unsigned int resets; /* of its device, when it was made; one more ends the buffer */
	unsigned int handles, mappings;
};

struct mapping {
	struct list_head node;
	uintptr_t start;
	struct mg_physical *physical;
	uint8_t access[MG_MAX_GPUS];
	bool is_open; /* the driver has it */
};

struct reservation {
	struct list_head node;
	uintptr_t start, buffer;
	size_t size;
	struct list_head mappings; /* in order */
};

/* Guards all of the above. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct list_head physicals = LIST_HEAD_INIT(physicals);
static struct list_head reservations = LIST_HEAD_INIT(reservations);
static struct mg_keeper keeper;

/* Runs a step under the lock, unless the runtime cannot be used. */
#define LOCKED(step)                                 \
	({                                           \
		enum mg_error outcome = mg_enter();  \
		if (!outcome) {                      \
			pthread_mutex_lock(&lock);   \
			outcome = (step);            \
			pthread_mutex_unlock(&lock); \
		}                                    \
		outcome;                             \
	})

static uintptr_t end_of(const struct mapping *mapping)
{
	return mapping->start + mapping->physical->info.size;
}

static enum mg_error reserve_locked(uintptr_t *address, size_t size, size_t alignment)
{
	struct mg_alloc alloc = { .size = size + alignment - MG_VM_ALIGN };
	struct reservation *reservation = malloc(sizeof(*reservation));
	enum mg_error error = reservation ? mg_ioctl(mg_runtime.uvm, MG_IOCTL_RESERVE, &alloc) :
					    MG_ERROR_OUT_OF_MEMORY;

	if (error) {
		free(reservation);
		return error;
	}
	*address = ALIGN(alloc.address, alignment);
	*reservation =
		(struct reservation){ .start = *address, .buffer = alloc.address, .size = size };
	INIT_LIST_HEAD(&reservation->mappings);
	list_add(&reservation->node, &reservations);
	return MG_SUCCESS;
}

enum mg_error mg_addresses_reserve(uintptr_t *address, size_t size, size_t alignment)
{
	enum mg_error error = mg_enter();

	if (error || !address || !size || size % MG_VM_ALIGN || alignment & (alignment - 1))
		return error ?: MG_ERROR_INVALID_VALUE;
	if (size > mg_runtime.vm_size || alignment > mg_runtime.vm_size)
		return MG_ERROR_OUT_OF_MEMORY;
	pthread_mutex_lock(&mg_runtime.context_lock);
	error = mg_pages_start_locked();
	pthread_mutex_unlock(&mg_runtime.context_lock);
	return error ?: LOCKED(reserve_locked(address, size, max(alignment, (size_t)MG_VM_ALIGN)));
}

static struct reservation *reservation_of_locked(uintptr_t address, size_t size)
{
	struct reservation *each;

	list_for_each_entry(each, &reservations, node)
		if (size && size <= each->size && address - each->start <= each->size - size)
			return each;
	return NULL;
}

static enum mg_error free_locked(uintptr_t address, size_t size)
{
	struct reservation *reservation = reservation_of_locked(address, size);

	if (!reservation || reservation->size != size || !list_empty(&reservation->mappings))
		return MG_ERROR_INVALID_VALUE;
	mg_ioctl(mg_runtime.uvm, MG_IOCTL_FREE, &(struct mg_free){ reservation->buffer });
	list_del(&reservation->node);
	free(reservation);
	return MG_SUCCESS;
}

enum mg_error mg_addresses_free(uintptr_t address, size_t size)
{
	return LOCKED(free_locked(address, size));
}

static enum mg_error enlist_locked(struct mg_physical *physical)
{
	list_add(&physical->node, &physicals);
	return MG_SUCCESS;
}

enum mg_error mg_physical_create(struct mg_physical **result, struct mg_physical_info info,
				 uint64_t exported)
{
	struct mg_physical *physical;
	struct mg_context *context;
	enum mg_error error = result && info.size && !(info.size % MG_VM_ALIGN) ?
				      mg_context_of(info.device, &context) :
				      MG_ERROR_INVALID_VALUE;

	if (error)
		return error;
	physical = malloc(sizeof(*physical));
	if (!physical)
		return MG_ERROR_OUT_OF_MEMORY;
	*physical = (struct mg_physical){ .info = info,
					  .resets = mg_device_resets(info.device),
					  .handles = 1 };
	error = exported ? mg_pages_import(context, exported, &physical->buffer,
					   &physical->info.size) :
			   mg_pages_get(context, info.size, &physical->buffer);
	error = error ?: LOCKED(enlist_locked(physical));
	if (error)
		free(physical);
	else
		*result = physical;
	return error;
}

static bool is_live(const struct mg_physical *physical)
{
	return physical->resets == mg_device_resets(physical->info.device);
}

static enum mg_error check_physical_locked(const struct mg_physical *physical)
{
	const struct mg_physical *each;

	list_for_each_entry(each, &physicals, node)
		if (each == physical && each->handles)
			return MG_SUCCESS;
	return MG_ERROR_INVALID_VALUE;
}

static enum mg_error drop_locked(struct mg_physical *physical, unsigned int *count)
{
	--*count;
	if (physical->handles || physical->mappings)
		return MG_SUCCESS;
	if (is_live(physical))
		mg_pages_put(&mg_runtime.contexts[physical->info.device], physical->buffer,
			     physical->info.size);
	list_del(&physical->node);
	free(physical);
	return MG_SUCCESS;
}

enum mg_error mg_physical_release(struct mg_physical *physical)
{
	return LOCKED(check_physical_locked(physical) ?: drop_locked(physical, &physical->handles));
}

static enum mg_error describe_locked(const struct mg_physical *physical,
				     struct mg_physical_info *info, uint64_t *exported)
{
	struct mg_export request = { .address = (uintptr_t)physical->buffer };
	enum mg_error error;

	*info = physical->info;
	if (!exported || !is_live(physical))
		return exported ? MG_ERROR_INVALID_VALUE : MG_SUCCESS;
	error = mg_ioctl(mg_runtime.contexts[info->device].file, MG_IOCTL_EXPORT, &request);
	*exported = request.id;
	return error;
}

enum mg_error mg_physical_describe(struct mg_physical *physical, struct mg_physical_info *info,
				   uint64_t *exported)
{
	return LOCKED(check_physical_locked(physical) ?: describe_locked(physical, info, exported));
}

static enum mg_error map_locked(uintptr_t address, size_t size, struct mg_physical *physical)
{
	struct reservation *reservation = reservation_of_locked(address, size);
	struct mapping *mapping;
	struct list_head *place;

	if (!reservation || (address | size) % MG_VM_ALIGN || !is_live(physical))
		return MG_ERROR_INVALID_VALUE;
	if (size != physical->info.size)
		return MG_ERROR_NOT_SUPPORTED;
	place = &reservation->mappings;
	list_for_each_entry(mapping, &reservation->mappings, node) {
		if (end_of(mapping) <= address)
			place = &mapping->node;
		else if (mapping->start < address + size)
			return MG_ERROR_INVALID_VALUE;
	}
	mapping = malloc(sizeof(*mapping));
	if (!mapping)
		return MG_ERROR_OUT_OF_MEMORY;
	*mapping = (struct mapping){ .start = address, .physical = physical };
	physical->mappings++;
	list_add(&mapping->node, place);
	return MG_SUCCESS;
}

enum mg_error mg_map(uintptr_t address, size_t size, struct mg_physical *physical)
{
	return LOCKED(check_physical_locked(physical) ?: map_locked(address, size, physical));
}

/* Tells the driver who may use it now. */
static enum mg_error announce(struct mapping *mapping)
{
	struct mg_map request = { .address = mapping->start };
	enum mg_error error;

	if (mapping->is_open)
		mg_ioctl(mg_runtime.uvm, MG_IOCTL_MAP, &request);
	mapping->is_open = false;
	for (int device = 0; device < mg_runtime.nr_devices; device++)
		if (mapping->access[device])
			request.gpus |= BIT(mg_runtime.contexts[device].gpu.minor);
	if (!request.gpus || !is_live(mapping->physical))
		return MG_SUCCESS;
	request.source = (uintptr_t)mapping->physical->buffer;
	error = mg_ioctl(mg_runtime.uvm, MG_IOCTL_MAP, &request);
	mapping->is_open = !error;
	return error;
}

static enum mg_error adopt_runs(const struct reservation *reservation)
{
	struct mg_pointer_info run = { .kind = MG_MEMORY_DEVICE };
	enum mg_error error = MG_SUCCESS;
	const struct mapping *mapping;

	list_for_each_entry(mapping, &reservation->mappings, node) {
		if (!mapping->is_open)
			continue;
		if (run.size && (uintptr_t)run.base + run.size != mapping->start) {
			error = error ?: mg_memory_adopt(&run, &keeper);
			run.size = 0;
		}
		if (!run.size) {
			run.base = (void *)mapping->start;
			run.device = mapping->physical->info.device;
		}
		run.size += mapping->physical->info.size;
	}
	return error || !run.size ? error : mg_memory_adopt(&run, &keeper);
}

static bool is_within(const struct mapping *mapping, uintptr_t address, size_t size)
{
	return mapping->start >= address && end_of(mapping) <= address + size;
}

/* Sets a device's access to whole mappings. With a @device of -1, removes them. */
static enum mg_error change_locked(uintptr_t address, size_t size, int device, unsigned int access)
{
	struct reservation *reservation = reservation_of_locked(address, size);
	enum mg_error error = MG_SUCCESS;
	struct mapping *mapping, *next;
	size_t covered = 0;

	if (!reservation)
		return MG_ERROR_INVALID_VALUE;
	list_for_each_entry(mapping, &reservation->mappings, node)
		covered += is_within(mapping, address, size) ? mapping->physical->info.size : 0;
	if (covered != size)
		return MG_ERROR_INVALID_VALUE;
	list_for_each_entry_safe(mapping, next, &reservation->mappings, node) {
		mg_memory_free((void *)mapping->start);
		if (!is_within(mapping, address, size) ||
		    (device >= 0 && mapping->access[device] == access))
			continue;
		if (device >= 0) {
			mapping->access[device] = access;
			error = announce(mapping) ?: error;
			continue;
		}
		memset(mapping->access, 0, sizeof(mapping->access));
		announce(mapping);
		drop_locked(mapping->physical, &mapping->physical->mappings);
		list_del(&mapping->node);
		free(mapping);
	}
	return adopt_runs(reservation) ?: error;
}

enum mg_error mg_unmap(uintptr_t address, size_t size)
{
	return mg_enter() ?: mg_wait_for_all() ?: LOCKED(change_locked(address, size, -1, 0));
}

enum mg_error mg_mapping_set_access(uintptr_t address, size_t size, int device, unsigned int access)
{
	return mg_check_device(device) ?: LOCKED(change_locked(address, size, device, access));
}

static enum mg_error look_up_locked(uintptr_t address, int device, unsigned int *access,
				    struct mg_physical **retained)
{
	const struct reservation *reservation = reservation_of_locked(address, 1);
	const struct mapping *mapping;

	if (!reservation)
		return MG_ERROR_INVALID_VALUE;
	list_for_each_entry(mapping, &reservation->mappings, node) {
		if (address < mapping->start || address >= end_of(mapping))
			continue;
		*access = mapping->access[device];
		if (retained) {
			*retained = mapping->physical;
			mapping->physical->handles++;
		}
		return MG_SUCCESS;
	}
	return MG_ERROR_INVALID_VALUE;
}

enum mg_error mg_mapping_get_access(uintptr_t address, int device, unsigned int *access)
{
	return mg_check_device(device) ?: LOCKED(look_up_locked(address, device, access, NULL));
}

enum mg_error mg_mapping_retain(uintptr_t address, struct mg_physical **physical)
{
	unsigned int access;

	return physical ? LOCKED(look_up_locked(address, 0, &access, physical)) :
			  MG_ERROR_INVALID_VALUE;
}
