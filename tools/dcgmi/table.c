// SPDX-License-Identifier: MIT
/* The two forms of output: a table with borders, and JSON. */
#include "dcgmi.h"

#define PADDING 2
#define INDENT 3
#define SECTION_START "+-----"

static void repeat(char line, int count)
{
	while (count-- > 0)
		putchar(line);
}

static void end_rule(const struct table *table, char line, int used)
{
	repeat(line, 1 + table->left + PADDING - used);
	putchar('+');
	repeat(line, table->right + PADDING);
	puts("+");
}

void table_rule(const struct table *table, char line)
{
	end_rule(table, line, printf("+"));
}

void table_section(const struct table *table, const char *title)
{
	end_rule(table, '-', printf(SECTION_START "  %s  ", title));
}

static void table_title(const struct table *table, const char *title)
{
	printf("| %-*s |\n", table->left + PADDING + 1 + table->right, title);
}

/* How much of @text goes in a row: whole words, if any fit. */
static int fit(const char *text, int width)
{
	const char *space;

	if ((int)strlen(text) <= width)
		return strlen(text);
	space = memrchr(text, ' ', width + 1);
	return space ? space - text : width;
}

void table_row(const struct table *table, const char *left, const char *format, ...)
{
	char right[1024];
	const char *text = right;
	va_list args;

	va_start(args, format);
	vsnprintf(right, sizeof(right), format, args);
	va_end(args);
	do {
		int length = fit(text, table->right);

		printf("| %-*s | %-*.*s |\n", table->left, left, table->right, length, text);
		text += length + strspn(text + length, " ");
		left = "";
	} while (*text);
}

/* Scripts that search the real tool's JSON as text expect a space before each colon. */
void print_json(json_t *document)
{
	char *text = json_dumps(document, JSON_INDENT(4)), *rest = text, *line;

	while ((line = strsep(&rest, "\n"))) {
		char *colon = strstr(line, "\": ");

		if (colon)
			printf("%.*s\" %s\n", (int)(colon - line), line, colon + 1);
		else
			puts(line);
	}
	free(text);
	json_decref(document);
}

static void print_tree(const struct table *table, json_t *entries, int depth)
{
	const char *name;
	json_t *entry, *line;
	size_t i;

	json_object_foreach(entries, name, entry) {
		char label[64];

		snprintf(label, sizeof(label), "%*s%s", depth * INDENT, depth ? "-> " : "", name);
		table_row(table, label, "%s",
			  json_string_value(json_object_get(entry, "value")) ?: "");
		json_array_foreach(json_object_get(entry, "overflow"), i, line)
			table_row(table, "", "%s", json_string_value(line));
		print_tree(table, json_object_get(entry, "children"), depth + 1);
	}
}

void print_report(const struct table *table, json_t *header, json_t *body, bool json)
{
	json_t *report = json_pack("{so so}", "body", body, "header", header), *title;
	size_t i;

	if (json) {
		print_json(report);
		return;
	}
	table_rule(table, '-');
	json_array_foreach(header, i, title)
		table_title(table, json_string_value(title));
	table_rule(table, '=');
	print_tree(table, body, 0);
	table_rule(table, '-');
	json_decref(report);
}
