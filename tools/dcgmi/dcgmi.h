/* SPDX-License-Identifier: MIT */
/* Our dcgmi. It has no host engine: each command asks NVML, or runs work on the GPUs, by itself. */
#ifndef MG_DCGMI_H
#define MG_DCGMI_H

#include <jansson.h>

#include "runtime/nvml/extension.h"
#include "uapi/ioctl.h"
#include "util/error.h"

/* The release of DCGM whose output is followed. */
#define DCGM_VERSION "4.2.3"

/* DCGM's negative statuses, as a shell sees them. */
enum {
	EXIT_DIAG_FAILED = 226,
	EXIT_NO_ENGINE = 235,
	EXIT_UNSUPPORTED = 250,
	EXIT_USAGE = 255,
};

#define OPTION_LETTERS 128

/* Each option's value by its letter: "" for a flag, NULL if it is absent. */
struct options {
	const char *of[OPTION_LETTERS];
};

int run_diag(const struct options *options);
int run_discovery(const struct options *options);
int run_dmon(const struct options *options);
int run_group(const struct options *options);
int run_health(const struct options *options);
int run_nvlink(const struct options *options);

/* These print the message, and return the exit status. */
__printf(1, 2) int misuse(const char *format, ...);
__printf(1, 2) int refuse(const char *format, ...);

/* Steps over a decimal number. */
bool take_number(const char **text, unsigned long *number);

struct gpu {
	unsigned int id;
	nvmlDevice_t device;
	nvmlPciInfo_t pci;
	char name[NVML_DEVICE_NAME_V2_BUFFER_SIZE];
	char uuid[NVML_DEVICE_UUID_V2_BUFFER_SIZE];
	char serial[NVML_DEVICE_SERIAL_BUFFER_SIZE];
};

struct gpus {
	unsigned int count;
	struct gpu all[MG_MAX_GPUS];
};

/* Lost GPUs are listed too. */
int gpus_find(struct gpus *gpus, struct mg_why *why);
/* The same, for a command that just prints the cause. Returns the exit status. */
int gpus_need(struct gpus *gpus);
/* @list is like "0,2-3" or "gpu:1". */
int gpus_select(struct gpus *gpus, const char *list, struct mg_why *why);
/* gpus_need(), and then gpus_select() unless @list is NULL. Returns the exit status. */
int gpus_need_some(struct gpus *gpus, const char *list);

/* Two columns, whose widths leave out borders and padding. */
struct table {
	int left, right;
};

void table_rule(const struct table *table, char line);
void table_section(const struct table *table, const char *title);
/* Text that is too long goes on in further rows. */
__printf(3, 4) void table_row(const struct table *table, const char *left, const char *format, ...);
/* Takes the reference. */
void print_json(json_t *document);
/*
 * Takes both references. @header lists titles. @body is a tree, whose entries may have a "value",
 * lines of "overflow", and "children".
 */
void print_report(const struct table *table, json_t *header, json_t *body, bool json);

#endif
