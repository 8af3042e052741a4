// SPDX-License-Identifier: MIT
/* Selects and prints the lines that the node has kept of all its boots. */
#include <fnmatch.h>

#include "journal.h"

#define BOOT_ID "%s%08lx"

static void print_short(const json_t *line);
static void print_message(const json_t *line);
static void print_json(const json_t *line);

static const struct layout layouts[] = {
	{ "short", print_short, "%b %d %T", "", false },
	{ "short-precise", print_short, "%b %d %T", "", true },
	{ "short-iso", print_short, "%FT%T", "%z", false },
	{ "short-iso-precise", print_short, "%FT%T", "%z", true },
	{ "short-full", print_short, FULL_TIME, "", false },
	{ "short-unix", print_short, "%s", "", true },
	{ "short-monotonic", .print = print_short },
	{ "cat", .print = print_message },
	{ "json", .print = print_json },
};

struct journal journal = { .layout = layouts,
			   .until = INT64_MAX,
			   .least_urgent = LOG_DEBUG,
			   .nr_lines = ALL_LINES,
			   .matches_case = -1 };

int parse_priority(const char *text)
{
	static const char *const names[][2] = {
		{ "emerg", "panic" },  { "alert", "" },	 { "crit", "" }, { "err", "error" },
		{ "warning", "warn" }, { "notice", "" }, { "info", "" }, { "debug", "" },
	};

	for (int level = 0; *text && level < (int)ARRAY_SIZE(names); level++)
		if (!strcasecmp(text, names[level][0]) || !strcasecmp(text, names[level][1]) ||
		    (text[0] == '0' + level && !text[1]))
			return level;
	return -1;
}

/* Copies the first digits of an ID that may have dashes, and returns what is left of it. */
const char *split_id(char digits[NODE_DIGITS + 1], const char *id)
{
	size_t used = 0;

	for (; *id && used < NODE_DIGITS; id++)
		if (*id != '-')
			digits[used++] = *id;
	digits[used] = '\0';
	return id;
}

const char *node_digits(void)
{
	static char digits[NODE_DIGITS + 1];

	if (!*digits)
		split_id(digits, json_string_value(node_state("boot_id")));
	return digits;
}

/* Its source without a pid. Lasts until the next call. */
static const char *tag_of(const json_t *line)
{
	static struct mg_why tag;
	const char *source = text_of(line, "source");

	mg_fail(&tag, 0, "%.*s", (int)strcspn(source, "["), source);
	return tag.text;
}

static bool is_kernels(const json_t *line)
{
	return !strcmp(text_of(line, "source"), KERNEL);
}

static void print_short(const json_t *line)
{
	const struct layout *layout = journal.layout;
	int64_t ns = number_of(line, layout->time ? "wall_ns" : "ns");
	long seconds = ns / NSEC_PER_SEC, micros = ns % NSEC_PER_SEC / NSEC_PER_USEC;

	if (journal.shown_boot && journal.shown_boot != number_of(line, "boot") &&
	    !journal.is_quiet)
		printf("-- Boot " BOOT_ID " --\n", node_digits(), number_of(line, "boot"));
	if (layout->time) {
		fputs(format_time(layout->time, seconds), stdout);
		if (layout->is_precise)
			printf(".%06ld", micros);
		fputs(format_time(layout->zone, seconds), stdout);
	} else {
		printf("[%5ld.%06ld]", seconds, micros);
	}
	if (!journal.hides_host)
		printf(" %s", host_name());
	printf(" %s: %s\n", text_of(line, "source"), text_of(line, "text"));
}

static void print_message(const json_t *line)
{
	puts(text_of(line, "text"));
}

static void print_json(const json_t *line)
{
	json_t *entry = json_pack(
		"{so so so so ss ss so ss ss}", "__CURSOR",
		json_sprintf("i=%lx", number_of(line, "number")), "__REALTIME_TIMESTAMP",
		json_sprintf("%lld", number_of(line, "wall_ns") / NSEC_PER_USEC),
		"__MONOTONIC_TIMESTAMP",
		json_sprintf("%lld", number_of(line, "ns") / NSEC_PER_USEC), "_BOOT_ID",
		json_sprintf(BOOT_ID, node_digits(), number_of(line, "boot")), "_HOSTNAME",
		host_name(), "_TRANSPORT", is_kernels(line) ? KERNEL : "syslog", "PRIORITY",
		json_sprintf("%ld", number_of(line, "level")), "SYSLOG_IDENTIFIER", tag_of(line),
		"MESSAGE", text_of(line, "text"));

	json_dumpf(entry, stdout, JSON_COMPACT);
	putchar('\n');
	json_decref(entry);
}

/* The manager's lines name their unit first, or after one word. */
static bool is_about_unit(const json_t *line, const char *pattern)
{
	const char *text = text_of(line, "text"), *end = strstr(text, ".service"), *start = end;
	struct mg_why unit;

	if (!end || strcmp(tag_of(line), "systemd") != 0)
		return false;
	while (start > text && start[-1] != ' ')
		start--;
	mg_fail(&unit, 0, "%.*s", (int)(end - start), start);
	if (!fnmatch(pattern, unit.text, 0))
		return true;
	mg_why_add(&unit, ".service");
	return !fnmatch(pattern, unit.text, 0);
}

static bool has_tag(const json_t *line, const char *tag)
{
	return !strcmp(tag_of(line), tag);
}

static bool matches_any(const json_t *line, const struct patterns *patterns,
			bool (*matches)(const json_t *line, const char *pattern))
{
	for (size_t i = 0; i < patterns->count; i++)
		if (matches(line, patterns->all[i]))
			return true;
	return !patterns->count;
}

static bool matches_grep(const char *text)
{
	pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	int ret = pcre2_match(journal.pattern, (PCRE2_SPTR)text, strlen(text), 0, 0, data, NULL);

	pcre2_match_data_free(data);
	return ret >= 0;
}

static bool is_wanted(const json_t *line)
{
	int64_t ns = number_of(line, "wall_ns"), level = number_of(line, "level");

	return (!journal.boot || journal.boot == number_of(line, "boot")) && ns >= journal.since &&
	       ns <= journal.until && level >= journal.most_urgent &&
	       level <= journal.least_urgent && (!journal.is_kernel_only || is_kernels(line)) &&
	       matches_any(line, &journal.units, is_about_unit) &&
	       matches_any(line, &journal.tags, has_tag) &&
	       (!journal.pattern || matches_grep(text_of(line, "text")));
}

static json_t *read_new_lines(void)
{
	return ask(json_pack("{ss sI sb}", "op", "journal", "after", (json_int_t)journal.after,
			     "flag", is_in_sandbox()));
}

/* Prints what has not been seen, and returns how many lines that was. */
size_t print_new_lines(void)
{
	json_t *lines = read_new_lines(), *wanted = json_array(), *line;
	size_t i, count, first = 0;

	json_array_foreach(lines, i, line) {
		if (is_wanted(line))
			json_array_append(wanted, line);
		journal.after = number_of(line, "number");
	}
	count = json_array_size(wanted);
	if (journal.nr_lines != ALL_LINES && count > (size_t)journal.nr_lines) {
		first = count - journal.nr_lines;
		count = journal.nr_lines;
	}
	for (i = 0; i < count; i++) {
		line = json_array_get(wanted, first + (journal.is_reversed ? count - 1 - i : i));
		journal.layout->print(line);
		journal.shown_boot = number_of(line, "boot");
		journal.shown_number = number_of(line, "number");
	}
	json_decref(wanted);
	return count;
}

void print_unit_log(const char *unit, long count)
{
	journal.units = (struct patterns){ 1, { unit } };
	journal.boot = json_integer_value(node_state("boot"));
	journal.nr_lines = count;
	journal.after = 0;
	print_new_lines();
}

int list_boots(void)
{
	int64_t current = json_integer_value(node_state("boot"));
	json_t *lines = read_new_lines(), *line;
	size_t i;

	if (!journal.is_quiet)
		printf("IDX %-32s %-27s %s\n", "BOOT ID", "FIRST ENTRY", "LAST ENTRY");
	json_array_foreach(lines, i, line) {
		int64_t boot = number_of(line, "boot");
		const char *when =
			format_time(FULL_TIME, number_of(line, "wall_ns") / NSEC_PER_SEC);

		if (boot != number_of(json_array_get(lines, i - 1), "boot"))
			printf("%3ld " BOOT_ID " %s", boot - current, node_digits(), boot, when);
		if (boot != number_of(json_array_get(lines, i + 1), "boot"))
			printf(" %s\n", when);
	}
	return 0;
}

void choose_layout(const char *name)
{
	for (journal.layout = layouts; strcmp(journal.layout->name, name) != 0;)
		if (++journal.layout == layouts + ARRAY_SIZE(layouts))
			refuse("the output format '%s'", name);
}

void print_no_entries(void)
{
	if (!journal.is_quiet && journal.layout->print == print_short)
		puts("-- No entries --");
}
