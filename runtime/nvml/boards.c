// SPDX-License-Identifier: MIT
/* The H100's row was read from a real board. The others hold only what is common knowledge. */
#include <string.h>

#include "internal.h"

static const struct board boards[] = {
	{
		.model = "h100",
		.architecture = NVML_DEVICE_ARCH_HOPPER,
		.brand = NVML_BRAND_NVIDIA,
		.nvlink_version = 6, /* 4.0, as NVML numbers them */
		.subsystem_device = 0x16c1,
		.vbios = "96.00.DA.00.0C",
		.part_number = "692-2G520-0200-000",
		.chip_part_number = "2330-885-A1",
		.inforom_image = "G520.0200.00.05",
		.inforom_objects = { [NVML_INFOROM_OEM] = "2.1", [NVML_INFOROM_ECC] = "7.16" },
		.bar1_size = 128ull << 30,
		.bar1_used = 1664 << 10,
		.shutdown_celsius = 95,
		.max_celsius = 87,
		.max_memory_celsius = 95,
		.min_video_mhz = 765,
		.max_video_mhz = 1545,
		.low_memory_mhz = 1593,
		.idle_memory_mw = 35200,
		.first_module_id = 5,
	},
	{
		.model = "a100",
		.architecture = NVML_DEVICE_ARCH_AMPERE,
		.brand = NVML_BRAND_NVIDIA,
		.nvlink_version = 4, /* 3.0 */
	},
	{
		.model = "v100",
		.architecture = NVML_DEVICE_ARCH_VOLTA,
		.brand = NVML_BRAND_TESLA,
		.nvlink_version = 2,
	},
	{
		.model = "rtx4060-laptop",
		.architecture = NVML_DEVICE_ARCH_ADA,
		.brand = NVML_BRAND_GEFORCE,
	},
	{
		.model = "gtx980",
		.architecture = NVML_DEVICE_ARCH_MAXWELL,
		.brand = NVML_BRAND_GEFORCE,
	},
	{
		.model = "k20x",
		.architecture = NVML_DEVICE_ARCH_KEPLER,
		.brand = NVML_BRAND_TESLA,
	},
};

const struct board *board_of(const struct mg_model *model)
{
	static const struct board unknown;

	for (size_t i = 0; i < ARRAY_SIZE(boards); i++)
		if (!strcmp(boards[i].model, model->id))
			return &boards[i];
	return &unknown;
}
