// SPDX-License-Identifier: MIT
/* journalctl's command line. */
#include <ctype.h>

#include "journal.h"

#define DEFAULT_LINES 10
#define FOLLOW_NS (100 * NSEC_PER_MSEC)

static bool parse_number(const char *text, int base, long *number)
{
	char *end;

	*number = strtol(text, &end, base);
	return end != text && !*end;
}

/* An offset, an ID, or "all" for 0. Returns whether @word is one of those. */
static bool parse_boot(const char *word, long *number, bool *is_offset)
{
	char digits[NODE_DIGITS + 1];
	const char *rest = split_id(digits, word);

	*number = 0;
	*is_offset = false;
	if (*rest && parse_number(rest, 16, number)) {
		if (*number < 1 || strcasecmp(digits, node_digits()) != 0)
			*number = LONG_MAX;
		return true;
	}
	*is_offset = strcmp(word, "all") != 0;
	return !*is_offset || parse_number(word, 10, number);
}

static void choose_boot(const char *word)
{
	int64_t current = json_integer_value(node_state("boot"));
	bool is_offset;
	long boot;

	if (!parse_boot(word, &boot, &is_offset))
		die(EXIT_FAILURE, "Failed to parse boot descriptor '%s'", word);
	journal.boot = is_offset && boot <= 0 ? current + boot : boot;
	if (journal.boot > current || (is_offset && journal.boot < 1))
		die(EXIT_FAILURE,
		    "Data from the specified boot (%s) is not available: No such boot ID in journal",
		    word);
}

/* The value of -b and -n may be left out, or be the next word. */
static void take_boot(char **argv)
{
	bool is_offset;
	long boot;

	if (!optarg && argv[optind] && parse_boot(argv[optind], &boot, &is_offset))
		optarg = argv[optind++];
	journal.boot_word = optarg ?: "0";
}

static void take_count(char **argv)
{
	const char *next = argv[optind] ?: "";

	if (!optarg && (isdigit((unsigned char)*next) || !strcmp(next, "all")))
		optarg = argv[optind++];
	journal.has_count = true;
	if (!optarg || !strcmp(optarg, "all"))
		journal.nr_lines = optarg ? ALL_LINES : DEFAULT_LINES;
	else if (!parse_number(optarg, 10, &journal.nr_lines) || journal.nr_lines < 0)
		die(EXIT_FAILURE, "Failed to parse lines '%s'", optarg);
}

static void take_priorities(const char *text)
{
	const char *dots = strstr(text, "..");
	int from = dots ? parse_priority(strndupa(text, dots - text)) : LOG_EMERG;
	int to = parse_priority(dots ? dots + 2 : text);

	if (from < 0 || to < 0)
		die(EXIT_FAILURE, "Unknown log level %s", text);
	journal.most_urgent = min(from, to);
	journal.least_urgent = max(from, to);
}

static void take_cursor(const char *cursor, bool is_included)
{
	long number;

	if (strncmp(cursor, "i=", 2) != 0 || !parse_number(cursor + 2, 16, &number) || number < 1)
		die(EXIT_FAILURE, "Failed to seek to cursor: Invalid argument");
	journal.after = number - is_included;
}

static void take_cursor_file(const char *path)
{
	FILE *file = fopen(path, "r");
	char cursor[64];

	journal.cursor_file = path;
	if (!file)
		return;
	if (fscanf(file, "%63s", cursor) == 1)
		take_cursor(cursor, false);
	fclose(file);
}

static void add_pattern(struct patterns *patterns, const char *pattern)
{
	if (patterns->count == MAX_PATTERNS)
		refuse("more than %d units or identifiers", MAX_PATTERNS);
	patterns->all[patterns->count++] = pattern;
}

static void take_match(const char *match)
{
	const char *value = strchrnul(match, '=');
	const char *field = strndupa(match, value - match);

	if (!strcmp(match, "_TRANSPORT=" KERNEL))
		journal.is_kernel_only = true;
	else if (*value && !strcmp(field, "SYSLOG_IDENTIFIER"))
		add_pattern(&journal.tags, value + 1);
	else if (*value && !strcmp(field, "_SYSTEMD_UNIT"))
		add_pattern(&journal.units, value + 1);
	else
		refuse("the match %s", match);
}

static void compile_grep(void)
{
	PCRE2_UCHAR message[256];
	bool has_capital = false;
	PCRE2_SIZE offset;
	int error;

	for (const char *c = journal.grep; *c; c++)
		has_capital |= isupper((unsigned char)*c) != 0;
	if (journal.matches_case < 0)
		journal.matches_case = has_capital;
	journal.pattern =
		pcre2_compile((PCRE2_SPTR)journal.grep, PCRE2_ZERO_TERMINATED,
			      journal.matches_case ? 0 : PCRE2_CASELESS, &error, &offset, NULL);
	if (journal.pattern)
		return;
	pcre2_get_error_message(error, message, sizeof(message));
	die(EXIT_FAILURE, "Bad pattern \"%s\": %s", journal.grep, message);
}

enum {
	LIST_BOOTS = FIRST_LONG_OPTION,
	UTC,
	NO_HOSTNAME,
	SHOW_CURSOR,
	AFTER_CURSOR,
	CURSOR_FILE,
	CASE_SENSITIVE,
	NO_TAIL,
};

static void take_option(int key, char **argv)
{
	journal.is_kernel_only |= key == 'k';
	journal.follows |= key == 'f';
	journal.is_reversed |= key == 'r';
	journal.is_quiet |= key == 'q';
	journal.lists_boots |= key == LIST_BOOTS;
	journal.hides_host |= key == NO_HOSTNAME;
	journal.shows_cursor |= key == SHOW_CURSOR;
	journal.has_count |= key == NO_TAIL;
	if (key == 'k' && !journal.boot_word)
		journal.boot_word = "0";
	else if (key == 'b')
		take_boot(argv);
	else if (key == 'n')
		take_count(argv);
	else if (key == 'p')
		take_priorities(optarg);
	else if (key == 'o')
		choose_layout(optarg);
	else if (key == 'u' || key == 't')
		add_pattern(key == 'u' ? &journal.units : &journal.tags, optarg);
	else if (key == 'c' || key == AFTER_CURSOR)
		take_cursor(optarg, key == 'c');
	else if (key == CURSOR_FILE)
		take_cursor_file(optarg);
	else if (key == 'g')
		journal.grep = optarg;
	else if (key == CASE_SENSITIVE)
		journal.matches_case = !optarg || strchr("yt1", *optarg);
	else if (key == UTC)
		setenv("TZ", "UTC0", 1);
	else if ((key == 'S' || key == 'U') &&
		 !parse_time(optarg, key == 'S' ? &journal.since : &journal.until))
		die(EXIT_FAILURE, "Failed to parse timestamp: %s", optarg);
}

static void parse_options(int argc, char **argv)
{
	static const struct option options[] = {
		FLAG("dmesg", 'k'),
		{ "boot", optional_argument, NULL, 'b' },
		{ "lines", optional_argument, NULL, 'n' },
		VALUE("since", 'S'),
		VALUE("until", 'U'),
		VALUE("unit", 'u'),
		VALUE("identifier", 't'),
		VALUE("priority", 'p'),
		VALUE("grep", 'g'),
		VALUE("output", 'o'),
		VALUE("cursor", 'c'),
		FLAG("follow", 'f'),
		FLAG("reverse", 'r'),
		FLAG("quiet", 'q'),
		FLAG("all", 'a'),
		FLAG("full", 'l'),
		FLAG("catalog", 'x'),
		FLAG("pager-end", 'e'),
		FLAG("merge", 'm'),
		FLAG("list-boots", LIST_BOOTS),
		FLAG("utc", UTC),
		FLAG("no-hostname", NO_HOSTNAME),
		FLAG("show-cursor", SHOW_CURSOR),
		VALUE("after-cursor", AFTER_CURSOR),
		VALUE("cursor-file", CURSOR_FILE),
		{ "case-sensitive", optional_argument, NULL, CASE_SENSITIVE },
		FLAG("no-tail", NO_TAIL),
		FLAG("no-pager", IGNORED),
		FLAG("system", IGNORED),
		{ 0 },
	};
	int key;

	/* In order, since -b and -n may take the word after them. */
	while ((key = next_option(argc, argv, "-kb::n::S:U:u:t:p:g:o:c:frqalxem", options)) != -1)
		key == 1 ? take_match(optarg) : take_option(key, argv);
	while (optind < argc)
		take_match(argv[optind++]);
	tzset();
	if (journal.since > journal.until)
		die(EXIT_FAILURE, "--since= must be before --until=.");
	if (journal.follows && journal.is_reversed)
		die(EXIT_FAILURE, "Please specify either --reverse or --follow, not both.");
	if (journal.follows && !journal.has_count && !journal.since && !journal.after)
		journal.nr_lines = DEFAULT_LINES;
	if (journal.boot_word)
		choose_boot(journal.boot_word);
	if (journal.grep)
		compile_grep();
}

static void leave_cursor(void)
{
	FILE *file;

	if (journal.shows_cursor)
		printf("-- cursor: i=%lx\n", journal.shown_number);
	if (!journal.cursor_file)
		return;
	file = fopen(journal.cursor_file, "w");
	if (!file)
		die(EXIT_FAILURE, "Failed to write new cursor to %s: %m", journal.cursor_file);
	fprintf(file, "i=%lx\n", journal.shown_number);
	fclose(file);
}

int journalctl_main(int argc, char **argv)
{
	size_t count;

	parse_options(argc, argv);
	if (journal.lists_boots)
		return list_boots();
	count = print_new_lines();
	for (journal.nr_lines = ALL_LINES; journal.follows; print_new_lines()) {
		if (fflush(stdout))
			return EXIT_FAILURE;
		mg_sleep_ns(FOLLOW_NS);
	}
	if (count)
		leave_cursor();
	else
		print_no_entries();
	return journal.grep && !count;
}
