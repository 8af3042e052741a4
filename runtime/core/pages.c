// SPDX-License-Identifier: MIT
/*
 * The address space. Its whole range is reserved in the process, so that no host pointer is ever
 * a device's too; host buffers are mapped over the reservation, and VRAM stays inaccessible.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

#define MIN_VM_SIZE (1ull << 30)
#ifdef __SANITIZE_THREAD__ /* the firmware reserves as much for each client, and TSan leaves it little */
#define MAX_VM_SIZE (208ull << 30)
#else
#define MAX_VM_SIZE UINT64_MAX
#endif

static void *reserve(void *where, size_t size)
{
	return mmap(where, size, PROT_NONE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (where ? MAP_FIXED : 0), -1, 0);
}

/* Under valgrind or a limit on address space, less has to do. */
static enum mg_error reserve_addresses(void)
{
	for (uint64_t size = min(mg_runtime.vm_size, (uint64_t)MAX_VM_SIZE); size >= MIN_VM_SIZE;
	     size = ALIGN(size / 2, MG_VM_ALIGN)) {
		uint8_t *range = reserve(NULL, size + MG_VM_ALIGN);

		if (range == MAP_FAILED)
			continue;
		mg_runtime.vm_size = size;
		smp_store_release(&mg_runtime.base, range + -(uintptr_t)range % MG_VM_ALIGN);
		return MG_SUCCESS;
	}
	return mg_refuse(MG_ERROR_OUT_OF_MEMORY, "cannot reserve addresses for the GPU: %m");
}

enum mg_error mg_pages_start_locked(void)
{
	struct mg_vm_create create;
	enum mg_error error;

	if (mg_runtime.token)
		return MG_SUCCESS;
	error = mg_runtime.base ? MG_SUCCESS : reserve_addresses();
	if (error)
		return error;
	if (mg_dev_open(MG_MINOR_UVM, &mg_runtime.uvm))
		return MG_ERROR_NO_DRIVER;
	if (mg_node_aperture(&mg_runtime.aperture, &mg_runtime.lifeline)) {
		mg_dev_close(mg_runtime.uvm);
		return MG_ERROR_NO_DRIVER;
	}
	create = (struct mg_vm_create){ .base = (uintptr_t)mg_runtime.base,
					.size = mg_runtime.vm_size };
	/* The first proves that the node has not rebooted since it told us of its GPUs. */
	error = mg_ioctl(mg_runtime.control, MG_IOCTL_NODE_INFO, &(struct mg_node_info){ 0 }) ?:
			mg_ioctl(mg_runtime.uvm, MG_IOCTL_VM_CREATE, &create);
	mg_runtime.token = create.token;
	if (error) {
		mg_node_drop_aperture(mg_runtime.aperture, mg_runtime.lifeline);
		mg_dev_close(mg_runtime.uvm);
	}
	return error;
}

bool mg_pages_contain(const void *pointer)
{
	const uint8_t *base = smp_load_acquire(&mg_runtime.base);

	return base && (uintptr_t)pointer - (uintptr_t)base < mg_runtime.vm_size;
}

static struct mg_dev *file_of(const struct mg_context *context)
{
	return context ? context->file : mg_runtime.uvm;
}

static enum mg_error map(struct mg_context *context, struct mg_alloc alloc, void **memory)
{
	void *address = (void *)(uintptr_t)alloc.address;

	if (!context && mmap(address, alloc.size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			     mg_runtime.aperture, alloc.offset) == MAP_FAILED) {
		mg_pages_put(NULL, address, alloc.size);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	/* A forked child may outlive the buffer, and its pages then be another client's. */
	if (!context)
		madvise(address, alloc.size, MADV_DONTFORK);
	*memory = address;
	return MG_SUCCESS;
}

enum mg_error mg_pages_get(struct mg_context *context, size_t size, void **memory)
{
	struct mg_alloc alloc = { .size = size };

	return mg_ioctl(file_of(context), MG_IOCTL_ALLOC, &alloc) ?: map(context, alloc, memory);
}

enum mg_error mg_pages_import(struct mg_context *context, uint64_t id, void **memory, size_t *size)
{
	struct mg_import import = { .id = id };
	enum mg_error error = mg_ioctl(file_of(context), MG_IOCTL_IMPORT, &import);

	*size = import.buffer.size;
	return error ?: map(context, import.buffer, memory);
}

void mg_pages_put(struct mg_context *context, void *memory, size_t size)
{
	/* Pages that stay mapped here must not be given to another client. */
	if (!context && reserve(memory, size) == MAP_FAILED)
		return;
	mg_ioctl(file_of(context), MG_IOCTL_FREE, &(struct mg_free){ (uintptr_t)memory });
}
