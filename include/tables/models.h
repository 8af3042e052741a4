/* SPDX-License-Identifier: MIT */
/*
 * The GPUs that a node can have. A board shows only its PCI device id; whoever needs the rest
 * looks it up here. docs/models.md gives the source of each figure.
 */
#ifndef MG_TABLES_MODELS_H
#define MG_TABLES_MODELS_H

#include <linux/types.h>

#include "util/stddef.h"

/* The same on every model. */
#define MG_PCI_VENDOR 0x10de
#define MG_WARP_SIZE 32u
#define MG_MAX_BLOCK_THREADS 1024u
#define MG_MAX_BLOCK_Z 64u
#define MG_MAX_GRID_X 0x7fffffffu
#define MG_MAX_GRID_YZ 65535u
#define MG_REGISTERS_PER_SM 65536u
#define MG_DEFAULT_BLOCK_SHARED 49152u
#define MG_CONST_SIZE 65536u

enum mg_ecc_support {
	MG_ECC_NONE,
	MG_ECC_RETIRES_PAGES,
	MG_ECC_REMAPS_ROWS, /* and contains an error to the client that met it */
};

struct mg_model {
	const char *id;
	const char *name;
	__u16 pci_device;
	__u8 cc_major, cc_minor;
	__u32 sms;
	__u32 fp32_lanes_per_sm;
	__u32 fp32_per_fp64;
	__u32 threads_per_sm;
	__u32 blocks_per_sm;
	__u32 shared_per_sm;
	__u32 shared_per_block; /* for a kernel that opts in */
	__u32 shared_reserved; /* taken from an SM for each block, beside what the block asks for */
	__u32 shared_unit;
	__u32 clock_khz;
	__u32 memory_clock_khz;
	__u32 memory_bus_bits;
	__u32 l2_size;
	__u32 copy_engines;
	__u64 memory_size; /* that programs can allocate */
	__u32 memory_reserved; /* beyond that, for the firmware */
	enum mg_ecc_support ecc;
	__u32 memory_banks; /* where rows are remapped */
	__u32 nvlinks;
	__u32 nvlink_mbps; /* MB a second, each link, each way */
	__u32 pcie_generation;
	__u32 pcie_width;
	__u32 min_clock_khz;
	__u32 idle_power_mw;
	__u32 min_power_limit_mw;
	__u32 power_limit_mw;
	__u32 idle_celsius;
	__u32 slowdown_celsius;

	/* Only NVML shows these. 0 or NULL is unknown. */
	__u32 nvlink_version; /* as NVML numbers them */
	__u32 subsystem_device;
	const char *vbios, *part_number, *chip_part_number;
	const char *inforom_image, *inforom_oem, *inforom_ecc;
	__u64 bar1_size, bar1_used;
	__u32 shutdown_celsius, max_celsius, max_memory_celsius;
	__u32 min_video_mhz, max_video_mhz;
	__u32 low_memory_mhz;
	__u32 idle_memory_mw;
	__u32 first_module_id;
};

static const struct mg_model mg_models[] = {
	{
		.id = "h100",
		.name = "NVIDIA H100 80GB HBM3",
		.pci_device = 0x2330,
		.cc_major = 9,
		.cc_minor = 0,
		.sms = 132,
		.fp32_lanes_per_sm = 128,
		.fp32_per_fp64 = 2,
		.threads_per_sm = 2048,
		.blocks_per_sm = 32,
		.shared_per_sm = 233472,
		.shared_per_block = 232448,
		.shared_reserved = 1024,
		.shared_unit = 128,
		.clock_khz = 1980000,
		.memory_clock_khz = 2619000,
		.memory_bus_bits = 5120,
		.l2_size = 50 << 20,
		.copy_engines = 3,
		.memory_size = 81079ull << 20,
		.memory_reserved = 480 << 20,
		.ecc = MG_ECC_REMAPS_ROWS,
		.memory_banks = 2560,
		.nvlinks = 18,
		.nvlink_mbps = 26562,
		.pcie_generation = 5,
		.pcie_width = 16,
		.min_clock_khz = 345000,
		.idle_power_mw = 119000,
		.min_power_limit_mw = 200000,
		.power_limit_mw = 700000,
		.idle_celsius = 37,
		.slowdown_celsius = 89,
		.nvlink_version = 6, /* 4.0 */
		.subsystem_device = 0x16c1,
		.vbios = "96.00.DA.00.0C",
		.part_number = "692-2G520-0200-000",
		.chip_part_number = "2330-885-A1",
		.inforom_image = "G520.0200.00.05",
		.inforom_oem = "2.1",
		.inforom_ecc = "7.16",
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
		.id = "a100",
		.name = "NVIDIA A100-SXM4-80GB",
		.pci_device = 0x20b2,
		.cc_major = 8,
		.cc_minor = 0,
		.sms = 108,
		.fp32_lanes_per_sm = 64,
		.fp32_per_fp64 = 2,
		.threads_per_sm = 2048,
		.blocks_per_sm = 32,
		.shared_per_sm = 167936,
		.shared_per_block = 166912,
		.shared_reserved = 1024,
		.shared_unit = 128,
		.clock_khz = 1410000,
		.memory_clock_khz = 1593000,
		.memory_bus_bits = 5120,
		.l2_size = 40 << 20,
		.copy_engines = 3,
		.memory_size = 81051ull << 20,
		.memory_reserved = 869 << 20,
		.ecc = MG_ECC_REMAPS_ROWS,
		.memory_banks = 640,
		.nvlinks = 12,
		.nvlink_mbps = 25000,
		.pcie_generation = 4,
		.pcie_width = 16,
		.min_clock_khz = 210000,
		.idle_power_mw = 60000,
		.min_power_limit_mw = 100000,
		.power_limit_mw = 400000,
		.idle_celsius = 32,
		.slowdown_celsius = 89,
		.nvlink_version = 4, /* 3.0 */
	},
	{
		.id = "v100",
		.name = "Tesla V100-SXM2-16GB",
		.pci_device = 0x1db1,
		.cc_major = 7,
		.cc_minor = 0,
		.sms = 80,
		.fp32_lanes_per_sm = 64,
		.fp32_per_fp64 = 2,
		.threads_per_sm = 2048,
		.blocks_per_sm = 32,
		.shared_per_sm = 98304,
		.shared_per_block = 98304,
		.shared_unit = 256,
		.clock_khz = 1530000,
		.memory_clock_khz = 877000,
		.memory_bus_bits = 4096,
		.l2_size = 6 << 20,
		.copy_engines = 2,
		.memory_size = 16130ull << 20,
		.memory_reserved = 254 << 20,
		.ecc = MG_ECC_RETIRES_PAGES,
		.nvlinks = 6,
		.nvlink_mbps = 25781,
		.pcie_generation = 3,
		.pcie_width = 16,
		.min_clock_khz = 135000,
		.idle_power_mw = 40000,
		.min_power_limit_mw = 150000,
		.power_limit_mw = 300000,
		.idle_celsius = 34,
		.slowdown_celsius = 87,
		.nvlink_version = 2,
	},
	{
		.id = "rtx4060-laptop",
		.name = "NVIDIA GeForce RTX 4060 Laptop GPU",
		.pci_device = 0x28a0,
		.cc_major = 8,
		.cc_minor = 9,
		.sms = 24,
		.fp32_lanes_per_sm = 128,
		.fp32_per_fp64 = 64,
		.threads_per_sm = 1536,
		.blocks_per_sm = 24,
		.shared_per_sm = 102400,
		.shared_per_block = 101376,
		.shared_reserved = 1024,
		.shared_unit = 128,
		.clock_khz = 2370000,
		.memory_clock_khz = 8001000,
		.memory_bus_bits = 128,
		.l2_size = 32 << 20,
		.copy_engines = 2,
		.memory_size = 7940ull << 20,
		.memory_reserved = 248 << 20,
		.ecc = MG_ECC_NONE,
		.pcie_generation = 4,
		.pcie_width = 8,
		.min_clock_khz = 210000,
		.idle_power_mw = 5000,
		.min_power_limit_mw = 35000,
		.power_limit_mw = 115000,
		.idle_celsius = 42,
		.slowdown_celsius = 91,
	},
	{
		.id = "gtx980",
		.name = "NVIDIA GeForce GTX 980",
		.pci_device = 0x13c0,
		.cc_major = 5,
		.cc_minor = 2,
		.sms = 16,
		.fp32_lanes_per_sm = 128,
		.fp32_per_fp64 = 32,
		.threads_per_sm = 2048,
		.blocks_per_sm = 32,
		.shared_per_sm = 98304,
		.shared_per_block = 49152,
		.shared_unit = 256,
		.clock_khz = 1216000,
		.memory_clock_khz = 3505000,
		.memory_bus_bits = 256,
		.l2_size = 2 << 20,
		.copy_engines = 2,
		.memory_size = 4038ull << 20,
		.memory_reserved = 58 << 20,
		.ecc = MG_ECC_NONE,
		.pcie_generation = 3,
		.pcie_width = 16,
		.min_clock_khz = 135000,
		.idle_power_mw = 14000,
		.min_power_limit_mw = 100000,
		.power_limit_mw = 165000,
		.idle_celsius = 35,
		.slowdown_celsius = 91,
	},
	{
		.id = "k20x",
		.name = "Tesla K20Xm",
		.pci_device = 0x1021,
		.cc_major = 3,
		.cc_minor = 5,
		.sms = 14,
		.fp32_lanes_per_sm = 192,
		.fp32_per_fp64 = 3,
		.threads_per_sm = 2048,
		.blocks_per_sm = 16,
		.shared_per_sm = 49152,
		.shared_per_block = 49152,
		.shared_unit = 256,
		.clock_khz = 732000,
		.memory_clock_khz = 2600000,
		.memory_bus_bits = 384,
		.l2_size = 1536 << 10,
		.copy_engines = 2,
		.memory_size = 5700ull << 20,
		.memory_reserved = 60 << 20,
		.ecc = MG_ECC_RETIRES_PAGES,
		.pcie_generation = 2,
		.pcie_width = 16,
		.min_clock_khz = 324000,
		.idle_power_mw = 16000,
		.min_power_limit_mw = 150000,
		.power_limit_mw = 235000,
		.idle_celsius = 33,
		.slowdown_celsius = 90,
	},
};

#define MG_NR_MODELS (sizeof(mg_models) / sizeof(mg_models[0]))

static inline const struct mg_model *mg_model_by_pci_device(__u32 pci_device)
{
	for (unsigned int i = 0; i < MG_NR_MODELS; i++)
		if (mg_models[i].pci_device == pci_device)
			return &mg_models[i];
	return NULL;
}

#endif
