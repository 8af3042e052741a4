// SPDX-License-Identifier: MIT
/* The driver's core with no GPU, on a host that is only an aperture. */
#include "driver/core/driver.h"
#include "tests/lib/test.h"

static u8 aperture[MG_APERTURE_RESERVED + 8 * MG_VM_ALIGN];

static void discard(void *host, u64 offset, u64 size)
{
	memset(aperture + offset, 0, size);
}

static void log_nothing(void *host, enum mg_log_level level, const char *line)
{
}

static void publish_nothing(void *host, u32 gpus, u32 holders)
{
}

static int allocate(struct mg_file *file, struct mg_alloc *buffer)
{
	*buffer = (struct mg_alloc){ .size = MG_PAGE_SIZE };
	return mg_file_ioctl(file, MG_IOCTL_ALLOC, buffer);
}

static void soil_and_free(struct mg_file *file, const struct mg_alloc *buffer)
{
	aperture[buffer->offset] = 1;
	CHECK_EQ(mg_file_ioctl(file, MG_IOCTL_FREE, &(struct mg_free){ buffer->address }), 0);
}

/* Clients go on calling while a node reboots, and take a new channel's page to be zero. */
TEST(halt_gives_no_client_a_used_page)
{
	static const struct mg_host_ops ops = { .discard = discard,
						.log = log_nothing,
						.publish = publish_nothing };
	const struct mg_driver_config config = {
		.ops = &ops, .id = 1, .aperture = aperture, .aperture_size = sizeof(aperture)
	};
	struct mg_vm_create space = { .base = MG_VM_ALIGN, .size = 8 * MG_VM_ALIGN };
	struct mg_driver *driver;
	struct mg_alloc buffer;
	struct mg_file *file;

	CHECK_EQ(mg_driver_load(&config, &driver), 0);
	CHECK_EQ(mg_file_open(driver, MG_MINOR_UVM, &(struct mg_task){ 0 }, NULL, &file), 0);
	CHECK_EQ(mg_file_ioctl(file, MG_IOCTL_VM_CREATE, &space), 0);
	CHECK_EQ(allocate(file, &buffer), 0);
	soil_and_free(file, &buffer);
	CHECK_EQ(allocate(file, &buffer), 0);
	CHECK_EQ(aperture[buffer.offset], 0);

	mg_driver_halt(driver);
	soil_and_free(file, &buffer);
	CHECK_EQ(allocate(file, &buffer), -ENODEV);
	mg_file_release(file);
	mg_driver_unload(driver);
}
