/* SPDX-License-Identifier: MIT */
/* The caches and pipes of each model's SM, for estimates. docs/profiling.md gives the sources. */
#ifndef MG_TABLES_ARCHITECTURES_H
#define MG_TABLES_ARCHITECTURES_H

#include "tables/models.h"

#define MG_SECTOR_SIZE 32u
#define MG_LINE_SIZE 128u
#define MG_SHARED_BANKS 32u

struct mg_architecture {
	__u8 cc_major, cc_minor;
	__u16 sram_kib; /* of an SM: L1 and shared memory together */
	__u16 carveouts_kib[10]; /* what shared memory may have of that, ascending */
	__u8 l1_takes_global;
	__u8 l2_partitions; /* each keeps its own copy of what its SMs use */
	__u8 sectors_per_fill; /* of L2 from DRAM */
	__u8 issue_width; /* warp instructions a cycle */
	__u8 fp16_per_fp32;
	__u16 integer_lanes, special_lanes;
	__u16 tensor_flops; /* of an SM in a cycle, in half precision */
	__u16 l2_bytes_per_sm; /* in a cycle, while all SMs ask */
	__u16 l1_latency, l2_latency, dram_latency; /* cycles */
};

/* clang-format off */
static const struct mg_architecture mg_architectures[] = {
	{ 9, 0, 256, { 0, 8, 16, 32, 64, 100, 132, 164, 196, 228 }, 1, 2, 2, 4, 2, 64, 16, 4096, 24, 33, 280, 690 },
	{ 8, 0, 192, { 0, 8, 16, 32, 64, 100, 132, 164 },           1, 2, 2, 4, 4, 64, 16, 2048, 32, 33, 200, 500 },
	{ 7, 0, 128, { 0, 8, 16, 32, 64, 96 },                      1, 1, 2, 4, 2, 64, 16, 1024, 20, 28, 190, 400 },
	{ 8, 9, 128, { 0, 8, 16, 32, 64, 100 },                     1, 1, 2, 4, 1, 64, 16, 512,  24, 35, 250, 600 },
	{ 5, 2, 120, { 96 },                                        0, 1, 1, 4, 1, 128, 32, 0,   24, 80, 210, 380 },
	{ 3, 5, 64,  { 16, 32, 48 },                                0, 1, 1, 6, 1, 160, 32, 0,   32, 35, 220, 400 },
};
/* clang-format on */

static inline const struct mg_architecture *mg_architecture_of(const struct mg_model *model)
{
	const struct mg_architecture *row = mg_architectures;

	for (unsigned int i = 0; i < sizeof(mg_architectures) / sizeof(*row); i++)
		if (row[i].cc_major == model->cc_major && row[i].cc_minor == model->cc_minor)
			return &row[i];
	return row;
}

#endif
