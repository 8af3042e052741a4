// SPDX-License-Identifier: MIT
/* mockgpu status and log. */
#include <string.h>

#include "cli.h"

#define FOLLOW_POLL_NS (100 * NSEC_PER_MSEC)

static void print_in_words(const char *key)
{
	for (; *key; key++)
		putchar(*key == '_' ? ' ' : *key);
}

static void print_counters(const json_t *gpu)
{
	const char *name;
	json_t *total;

	json_object_foreach(json_object_get(gpu, "ecc_aggregate"), name, total) {
		if (!json_integer_value(total))
			continue;
		printf("  ECC, ");
		print_in_words(name);
		printf(": %lld volatile, %lld aggregate\n",
		       mg_number_of(json_object_get(gpu, "ecc_volatile"), name),
		       json_integer_value(total));
	}
}

static void print_ecc_mode(json_t *gpu)
{
	bool is_on = json_is_true(json_object_get(gpu, "ecc_mode"));

	if (is_on != json_is_true(json_object_get(gpu, "ecc_mode_pending")))
		printf("  ECC is %s until the next reset\n", is_on ? "on" : "off");
	else if (is_on)
		printf("  ECC is on\n");
}

static void print_gpu(json_t *gpu)
{
	const char *recovery = mg_text_of(gpu, "recovery"), *key;
	json_t *item;
	size_t i;

	printf("GPU %lld: %s at %s, %s", mg_number_of(gpu, "index"), mg_text_of(gpu, "name"),
	       mg_text_of(gpu, "pci"), mg_text_of(gpu, "state"));
	if (*recovery && strcmp(recovery, "none") != 0)
		printf(", asks for: %s", recovery);
	if (mg_number_of(gpu, "last_xid"))
		printf(", last Xid %lld", mg_number_of(gpu, "last_xid"));
	printf("\n  %s, serial %s\n", mg_text_of(gpu, "uuid"), mg_text_of(gpu, "serial"));
	json_object_foreach(gpu, key, item) {
		if (!json_is_true(item) || !strcmp(key, "on_bus") || strstr(key, "ecc_mode"))
			continue;
		printf("  ");
		print_in_words(key);
		printf("\n");
	}
	print_ecc_mode(gpu);
	print_counters(gpu);
	json_array_foreach(json_object_get(gpu, "processes"), i, item)
		printf("  process %lld (%s): %lld MiB\n", mg_number_of(item, "pid"),
		       mg_text_of(item, "name"), mg_number_of(item, "memory_used") >> 20);
	json_array_foreach(json_object_get(gpu, "faults"), i, item)
		printf("  fault %s: %s, strikes so far: %lld, cleared by: %s%s\n",
		       mg_text_of(item, "spec"), mg_text_of(item, "state"),
		       mg_number_of(item, "strikes"), mg_text_of(item, "cure"),
		       json_is_true(json_object_get(item, "recurs")) ?
			       "; it recurs until it runs out or the board is replaced" :
			       "");
}

static void print_status(json_t *status)
{
	const char *name;
	json_t *item;
	size_t i;

	printf("Node: boot %lld, daemon pid %lld, transport %s\n", mg_number_of(status, "boot"),
	       mg_number_of(status, "pid"), mg_text_of(status, "transport"));
	printf("Driver: %s", *mg_text_of(status, "driver_version") ?
				     mg_text_of(status, "driver_version") :
				     "not loaded");
	json_object_foreach(json_object_get(status, "modules"), name, item)
		printf(", %s (used by %lld)", name, json_integer_value(item));
	printf("\n");
	json_array_foreach(json_object_get(status, "services"), i, item)
		printf("Service: %s\n", json_string_value(item));
	json_array_foreach(json_object_get(status, "gpus"), i, item)
		print_gpu(item);
}

MG_COMMAND(status)
{
	json_t *status;
	int ret = mg_ask(json_pack("{ss}", "op", "status"), &status);

	if (!ret && arguments->json) {
		json_dumpf(status, stdout, JSON_INDENT(2));
		printf("\n");
	} else if (!ret) {
		print_status(status);
	}
	json_decref(status);
	return ret;
}

static json_t *request_lines(long long after)
{
	return json_pack("{ss sI}", "op", "log", "after", after);
}

/* Returns the number of the last line. */
static long long print_lines(const json_t *lines, long long last)
{
	json_t *line;
	size_t i;

	json_array_foreach(lines, i, line) {
		long long ns = mg_number_of(line, "ns");

		printf("[%5lld.%06lld] %s\n", ns / NSEC_PER_SEC, ns % NSEC_PER_SEC / NSEC_PER_USEC,
		       mg_text_of(line, "text"));
		last = mg_number_of(line, "number");
	}
	return last;
}

MG_COMMAND(log)
{
	json_t *lines, *reply;
	int ret = mg_ask(request_lines(0), &lines);
	long long last = print_lines(lines, 0);

	json_decref(lines);
	while (arguments->follow && !fflush(stdout) &&
	       (reply = mg_exchange(mg_node_dir(), request_lines(last)))) {
		last = print_lines(json_object_get(reply, "result"), last);
		json_decref(reply);
		mg_sleep_ns(FOLLOW_POLL_NS);
	}
	return ret;
}
