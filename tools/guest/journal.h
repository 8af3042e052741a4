/* SPDX-License-Identifier: MIT */
/* What journalctl's command line asks of the journal. */
#ifndef MG_TOOLS_GUEST_JOURNAL_H
#define MG_TOOLS_GUEST_JOURNAL_H

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <syslog.h>

#include "guest.h"

#define MAX_PATTERNS 64
#define ALL_LINES (-1)
#define KERNEL "kernel"
/* An ID is the node's 24 hexadecimal digits, and 8 for the boot's number. */
#define NODE_DIGITS 24

struct patterns {
	size_t count;
	const char *all[MAX_PATTERNS];
};

struct layout {
	const char *name;
	void (*print)(const json_t *line);
	const char *time, *zone; /* for strftime() */
	bool is_precise;
};

struct journal {
	const struct layout *layout;
	const char *boot_word, *grep, *cursor_file;
	int64_t boot; /* or 0 for all */
	int64_t since, until, after;
	int most_urgent, least_urgent;
	long nr_lines;
	int matches_case; /* -1: only if the pattern has a capital */
	struct patterns units, tags;
	pcre2_code *pattern;
	bool is_kernel_only, follows, is_reversed, is_quiet, hides_host, shows_cursor, lists_boots;
	bool has_count;
	int64_t shown_boot, shown_number;
};

extern struct journal journal;

const char *split_id(char digits[NODE_DIGITS + 1], const char *id);
const char *node_digits(void);
void choose_layout(const char *name);
size_t print_new_lines(void);
void print_no_entries(void);
int list_boots(void);

#endif
