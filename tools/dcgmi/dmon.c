// SPDX-License-Identifier: MIT
/* "dcgmi dmon". */
#include <limits.h>

#include "fields.h"

#define MAX_COLUMNS 128
#define DEFAULT_DELAY_MS "1000"
#define ENTITY "%-9s"
#define CELL " %-12s"

struct columns {
	unsigned int count;
	const struct field *all[MAX_COLUMNS];
};

static int list_fields(void)
{
	printf("%-40s%-14s%s\n", "Long Name", "Short Name", "Field ID");
	for (size_t i = 0; fields[i].id; i++)
		printf("%-40s%-14s%u\n", fields[i].name, fields[i].tag, fields[i].id);
	return EXIT_SUCCESS;
}

static int parse_fields(const char *list, struct columns *columns)
{
	const char *text = list;
	unsigned long id;

	do {
		const struct field *field;

		if (!take_number(&text, &id) || (*text && *text != ','))
			return misuse("'%s' is not a list of fields, such as 150,155", list);
		if (columns->count == MAX_COLUMNS)
			return misuse("--field-id takes at most %d fields", MAX_COLUMNS);
		field = field_by_id(id);
		if (!field)
			return refuse("dcgmi dmon with field %lu", id);
		columns->all[columns->count++] = field;
	} while (*text++);
	return EXIT_SUCCESS;
}

static int parse_amount(const char *option, const char *text, unsigned long least,
			unsigned long *amount)
{
	const char *rest = text;

	if (!take_number(&rest, amount) || *rest || *amount < least || *amount > INT_MAX)
		return misuse("%s takes %lu to %d, not '%s'", option, least, INT_MAX, text);
	return EXIT_SUCCESS;
}

static void print_header(const struct columns *columns)
{
	printf(ENTITY, "#Entity");
	for (unsigned int i = 0; i < columns->count; i++)
		printf(CELL, columns->all[i]->tag);
	printf("\n" ENTITY, "ID");
	for (unsigned int i = 0; i < columns->count; i++)
		printf(CELL, columns->all[i]->unit);
	putchar('\n');
}

static void print_sample(const struct columns *columns, const struct gpu *gpu)
{
	char text[FIELD_TEXT_SIZE];

	snprintf(text, sizeof(text), "GPU %u", gpu->id);
	printf(ENTITY, text);
	for (unsigned int i = 0; i < columns->count; i++)
		printf(CELL, field_read(columns->all[i], gpu->device, text) ? text : "N/A");
	putchar('\n');
}

/* A count of 0 goes on for ever. */
int run_dmon(const struct options *options)
{
	unsigned long count = 0, delay_ms = 0;
	struct columns columns = { 0 };
	struct gpus gpus = { 0 };
	int status;

	if (options->of['l'])
		return list_fields();
	if (!options->of['e'])
		return misuse("dcgmi dmon needs --field-id or --list");
	status = parse_fields(options->of['e'], &columns);
	status = status ?: parse_amount("--count", options->of['c'] ?: "0", 0, &count);
	status =
		status ?:
			 parse_amount("--delay", options->of['d'] ?: DEFAULT_DELAY_MS, 1, &delay_ms);
	status = status ?: gpus_need_some(&gpus, options->of['i']);
	if (status)
		return status;
	print_header(&columns);
	for (unsigned long taken = 1;; taken++) {
		for (unsigned int i = 0; i < gpus.count; i++)
			print_sample(&columns, &gpus.all[i]);
		if (fflush(stdout))
			return EXIT_FAILURE;
		if (taken == count)
			return EXIT_SUCCESS;
		mg_sleep_ns((int64_t)delay_ms * NSEC_PER_MSEC);
	}
}
