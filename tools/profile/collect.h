/* SPDX-License-Identifier: MIT */
/* Runs a command whose kernels are variants, and reads their reports. Failures end the process. */
#ifndef MG_TOOLS_COLLECT_H
#define MG_TOOLS_COLLECT_H

#include "tools/mockgpu/cli.h"
#include "uapi/report.h"

struct mg_collection {
	FILE *file;
	int wait_status;
	uint64_t lost; /* reports */
	bool is_incomplete; /* any number of others never reached the file */
	struct mg_report_batch batch; /* that the last report came in */
	struct mg_report *report;
	uint32_t left;
};

/* As "mockgpu run" with the node options and words of @arguments. The caller is in lib/mockgpu. */
void mg_collect(struct mg_collection *collection, enum mg_variant_id variant,
		const struct mg_arguments *arguments);
/* It lasts until the next call. NULL at the end. */
const struct mg_report *mg_collection_next(struct mg_collection *collection);
/* Returns the command's exit status, or dies of its signal. An incomplete one is never a success. */
int mg_collection_end(struct mg_collection *collection);

/* Text from the program, as valid UTF-8 with no control character. The caller frees these. */
char *mg_clean_text(const char *text);
char *mg_demangle(const char *name);
void *mg_must(void *memory);

#endif
