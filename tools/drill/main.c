// SPDX-License-Identifier: MIT
/* mockgpu drill: a program of its own, so that other commands need not load its libraries. */
#include <ctype.h>
#include <fcntl.h>
#include <locale.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "attempt.h"

#define DEFAULT_TIMEOUT_NS (60 * NSEC_PER_SEC)
#define MAX_SIDE_BY_SIDE 64
#define MAX_DEFAULT_SIDE_BY_SIDE 16
#define NAMES_HELP \
	"A NAME is a shipped drill, the suite passive or active, all, or the path of a YAML file or of a folder of them."

enum {
	OPTION_JOBS = 'j',
	OPTION_VERBOSE = 'v',
	OPTION_DETECT = 0x100,
	OPTION_HEALTHY_EXIT,
	OPTION_STRICT,
	OPTION_UUIDS,
	OPTION_TIMEOUT,
	OPTION_NETWORK,
	OPTION_VM,
	OPTION_JUNIT,
	OPTION_JSON,
	OPTION_HTML,
	OPTION_PART,
	OPTION_ARRAY,
	OPTION_TASK,
	OPTION_RELAYED,
};

#define STRICT_OPTION { "strict", OPTION_STRICT, NULL, 0, "A warning is a failure", 0 }
#define NETWORK_OPTION { "network", OPTION_NETWORK, NULL, 0, "Allow the host's network", 0 }
#define REPORT_OPTIONS                                                        \
	{ "junit", OPTION_JUNIT, "FILE", 0, "Write a JUnit report", 0 },      \
		{ "json", OPTION_JSON, "FILE", 0, "Write a JSON report", 0 }, \
		{ "html", OPTION_HTML, "FILE", 0, "Write one self-contained page", 0 }

static const struct argp_option run_options[] = {
	{ "detect", OPTION_DETECT, NULL, 0, "SCRIPT is a health check: non-zero means unhealthy",
	  0 },
	{ "healthy-exit", OPTION_HEALTHY_EXIT, "N[,N]", 0, "With --detect, these mean healthy too",
	  0 },
	STRICT_OPTION,
	{ "uuids", OPTION_UUIDS, "VARIABLE", 0,
	  "Put the affected GPUs' UUIDs in this environment variable, with commas between", 0 },
	{ "timeout", OPTION_TIMEOUT, "TIME", 0, "For each run of SCRIPT (60s, or 15m with --vm)",
	  0 },
	{ "jobs", OPTION_JOBS, "N", 0, "Drills side by side (two for each core, up to 16)", 0 },
	NETWORK_OPTION,
	{ "vm", OPTION_VM, NULL, 0, "In guests with the real kernel module, one for each core", 0 },
	{ "verbose", OPTION_VERBOSE, NULL, 0, "Show every drill's whole timeline", 0 },
	REPORT_OPTIONS,
	{ "part", OPTION_PART, "I/N", 0, "Only every Nth drill, from the Ith on", 0 },
	{ "array", OPTION_ARRAY, "N", 0, "Spread them over Slurm, as a job array of N tasks", 0 },
	{ "task", OPTION_TASK, NULL, OPTION_HIDDEN, NULL, 0 },
	{ "relayed", OPTION_RELAYED, NULL, OPTION_HIDDEN, NULL, 0 },
	{ 0 },
};

static const struct argp_option play_options[] = { STRICT_OPTION, NETWORK_OPTION, { 0 } };
static const struct argp_option merge_options[] = { REPORT_OPTIONS, { 0 } };

static struct mg_options options = { .healthy_exits[0] = true };
static struct mg_drills drills;
static bool has_healthy_exits;
static char **given_words; /* before argp has sorted and cut them */

static void parse_timeout(const char *text, struct argp_state *state)
{
	struct mg_why why;

	if (*text && !text[strspn(text, "0123456789")])
		options.timeout_ns = mg_parse_number(text, 1, INT_MAX, state) * NSEC_PER_SEC;
	else if (mg_duration_parse(text, &options.timeout_ns, &why))
		argp_error(state, "%s", why.text);
	if (!options.timeout_ns)
		argp_error(state, "--timeout must be above 0");
}

static void parse_variable(const char *name, struct argp_state *state)
{
	const char *end = name;

	while (isalnum((unsigned char)*end) || *end == '_')
		end++;
	if (end == name || *end || isdigit((unsigned char)*name))
		argp_error(state, "--uuids takes the name of a variable, not '%s'", name);
	options.uuids = name;
}

static void parse_part(char *text, struct argp_state *state)
{
	const char *part = strsep(&text, "/");

	if (!text) {
		argp_error(state, "--part takes I/N, such as 2/4");
		return;
	}
	options.parts = mg_parse_number(text, 1, MG_MAX_DRILLS, state);
	options.part = mg_parse_number(part, 1, options.parts, state);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	switch (key) {
	case OPTION_DETECT:
		options.detect = true;
		return 0;
	case OPTION_HEALTHY_EXIT:
		has_healthy_exits = true;
		while (argument)
			options.healthy_exits[mg_parse_number(strsep(&argument, ","), 0,
							      MG_MAX_STATUS, state)] = true;
		return 0;
	case OPTION_STRICT:
		options.strict = true;
		return 0;
	case OPTION_UUIDS:
		parse_variable(argument, state);
		return 0;
	case OPTION_TIMEOUT:
		parse_timeout(argument, state);
		return 0;
	case OPTION_JOBS:
		options.side_by_side = mg_parse_number(argument, 1, MAX_SIDE_BY_SIDE, state);
		return 0;
	case OPTION_NETWORK:
		options.network = true;
		return 0;
	case OPTION_VM:
		options.vm = true;
		return 0;
	case OPTION_VERBOSE:
		options.verbose = true;
		return 0;
	case OPTION_JUNIT:
		options.junit = argument;
		return 0;
	case OPTION_JSON:
		options.json = argument;
		return 0;
	case OPTION_HTML:
		options.html = argument;
		return 0;
	case OPTION_PART:
		parse_part(argument, state);
		return 0;
	case OPTION_ARRAY:
		options.array = mg_parse_number(argument, 1, MG_MAX_DRILLS, state);
		return 0;
	case OPTION_TASK:
	case OPTION_RELAYED:
		options.is_task = true;
		options.is_relayed |= key == OPTION_RELAYED;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void choose_drills(char **names, const char *fallback)
{
	do
		mg_drills_add(&drills, *names ? *names++ : fallback);
	while (*names);
	options.timeout_ns = options.timeout_ns ?: DEFAULT_TIMEOUT_NS;
	options.secrets = mg_drills_secrets(&drills);
}

static int list(char **names)
{
	int width = 0;

	choose_drills(names, "all");
	for (unsigned int i = 0; i < drills.count; i++)
		width = max(width, (int)strlen(drills.each[i]->name));
	printf("%-*s  %-8s %-10s %-24s %s\n", width, "NAME", "SUITE", "HEALTH", "REMEDIES", "WHAT");
	for (unsigned int i = 0; i < drills.count; i++) {
		const struct mg_drill *drill = drills.each[i];
		struct mg_why remedies = { "" };

		for (enum mg_action action = 0; action < MG_NR_ACTIONS; action++)
			if (drill->accepted & BIT(action))
				mg_why_add(&remedies, "%s%s", *remedies.text ? "," : "",
					   mg_action_names[action]);
		printf("%-*s  %-8s %-10s %-24s %s\n", width, drill->name,
		       mg_suite_names[drill->suite], mg_health_names[drill->health], remedies.text,
		       drill->title);
	}
	return 0;
}

static int run(char **names)
{
	cpu_set_t cores;

	if (!options.script || !*options.script)
		mg_die(MG_EXIT_USAGE,
		       "name the script after '--': mockgpu drill run -- ./recover.sh");
	if (has_healthy_exits && !options.detect)
		mg_die(MG_EXIT_USAGE, "--healthy-exit is for health checks: add --detect");
	if (options.vm && options.network)
		mg_die(MG_EXIT_USAGE, "a guest has no network: leave out --network or --vm");
	if (options.vm && !options.timeout_ns)
		options.timeout_ns = DEFAULT_TIMEOUT_NS * MG_GUEST_SLOWNESS;
	if (!options.side_by_side)
		options.side_by_side = sched_getaffinity(0, sizeof(cores), &cores) ?
					       MAX_DEFAULT_SIDE_BY_SIDE :
					       min((options.vm ? 1 : 2) * CPU_COUNT(&cores),
						   MAX_DEFAULT_SIDE_BY_SIDE);
	if (options.is_task)
		mg_start_task(&options, given_words);
	choose_drills(names, mg_suite_names[MG_SUITE_PASSIVE]);
	if (options.array && !options.is_task)
		mg_submit_array(&options, min(options.array, (int)drills.count), given_words);
	mg_keep_part(&drills, &options);
	return mg_run_suite(&drills, &options);
}

static int merge(char **paths)
{
	if (!*paths)
		mg_die(MG_EXIT_USAGE, "name the reports: mockgpu drill merge part-*.json");
	return mg_merge(paths, &options);
}

static int play(char **names)
{
	bool is_random = *names && !strcasecmp(*names, "random");

	choose_drills(names + is_random, mg_suite_names[MG_SUITE_PASSIVE]);
	if (!is_random && drills.count > 1)
		mg_die(MG_EXIT_USAGE,
		       "name one drill, or 'random'; 'mockgpu drill list' lists them");
	return mg_play(drills.each[arc4random_uniform(drills.count)], &options, is_random);
}

static const struct verb {
	const char *name;
	int (*run)(char **names);
	const char *words;
	const struct argp_option *options;
	const char *help; /* a line, then after \v the rest */
} verbs[] = {
	{ "list", list, "[NAME...]", NULL, "List drills, or check your own files\v" NAMES_HELP },
	{ "run", run, "[NAME...] -- SCRIPT...", run_options,
	  "Grade a script on broken nodes\vWithout --detect, SCRIPT is a recovery script: 0 claims that the node is healthy, and another status hands it to a person. " NAMES_HELP
	  " The default is passive. Exit status 0 means that all passed, 1 that some did not, 2 a mistake in the command or a drill, 3 that there is no sandbox." },
	{ "merge", merge, "REPORT...", merge_options,
	  "Join the JSON reports of several runs into one\vA part that is missing counts as an error. The exit status is as for run." },
	{ "play", play, "NAME\nrandom [NAME...]", play_options,
	  "Mend a broken node yourself, for a score\v" NAMES_HELP },
};

static int run_verb(const struct verb *verb, int argc, char **argv)
{
	const struct argp argp = { .options = verb->options,
				   .parser = parse_option,
				   .args_doc = verb->words,
				   .doc = verb->help };
	static char name[32];
	int first_name;

	given_words = mg_must(calloc(argc + 1, sizeof(*given_words)));
	for (int i = 1; i < argc; i++)
		given_words[i - 1] = mg_must(strdup(argv[i]));
	for (int i = 1; verb->run == run && i < argc; i++) {
		if (strcmp(argv[i], "--") != 0)
			continue;
		options.script = argv + i + 1;
		argv[argc = i] = NULL;
	}
	snprintf(name, sizeof(name), "mockgpu drill %s", verb->name);
	argv[0] = name;
	argp_err_exit_status = MG_EXIT_USAGE;
	if (argp_parse(&argp, argc, argv, 0, &first_name, NULL))
		mg_die(MG_EXIT_REFUSED, "out of memory");
	return verb->run(argv + first_name);
}

static int dispatch(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	bool is_help = !strcmp(name, "--help") || !strcmp(name, "-h");
	FILE *out = is_help ? stdout : stderr;

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		if (!strcmp(name, verbs[i].name))
			return run_verb(&verbs[i], argc - 1, argv + 1);
	if (*name && !is_help)
		fprintf(out, "mockgpu: unknown command 'drill %s'\n", name);
	fprintf(out, "Usage: mockgpu drill COMMAND [OPTION...]\n\n");
	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++)
		fprintf(out, "  %-6s%.*s\n", verbs[i].name, (int)strcspn(verbs[i].help, "\v"),
			verbs[i].help);
	fprintf(out, "\n'mockgpu drill COMMAND --help' says more.\n");
	return is_help ? 0 : MG_EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	setlocale(LC_CTYPE, "C.UTF-8");
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	status = dispatch(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		mg_die(MG_EXIT_REFUSED, "cannot write the output");
	return status;
}
