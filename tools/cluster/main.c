// SPDX-License-Identifier: MIT
/* The verbs of "mockgpu cluster", and their options. */
#include <locale.h>
#include <signal.h>

#include "cluster.h"

#define MAX_DAYS 1e6
#define MAX_DURATION_NS (NSEC_PER_SEC * 24 * 3600)

enum {
	OPTION_NODES = MG_AFTER_NODE_OPTIONS,
	OPTION_HEALTH_CHECK,
	OPTION_RECOVER,
	OPTION_SHARE,
	OPTION_PROMETHEUS,
	OPTION_NAME,
	OPTION_ADDRESS,
	OPTION_PORT,
	OPTION_GPU,
	OPTION_COLD,
	OPTION_JSON,
	OPTION_SEED,
	OPTION_DAYS,
	OPTION_DURATION,
	OPTION_TECHNICIAN,
	OPTION_SPARES,
	OPTION_PLAN,
	OPTION_JSON_FILE,
	OPTION_HTML_FILE,
};

#define OPTION(name, key, argument, help) { name, OPTION_##key, argument, 0, help, 0 }
#define OPTIONS(...) ((const struct argp_option[]){ __VA_ARGS__, { 0 } })
#define POLICY_OPTIONS                                                            \
	OPTION("health-check", HEALTH_CHECK, "PROGRAM",                           \
	       "Drains its node by a non-zero exit status; or example, or none"), \
		OPTION("recover", RECOVER, "PROGRAM",                             \
		       "Mends a drained node; or example, or none, as with a check of yours")
#define SHARE_OPTION \
	OPTION("share", SHARE, "FOLDER", "Writable on every node (this one); may be repeated")

static const struct argp_option node_options[] = { MG_NODE_OPTIONS(MG_ARGP_OPTION){ 0 } };

static const struct verb {
	const char *name;
	int (*run)(const struct mg_request *request);
	const char *words;
	int least_words, most_words;
	const struct argp_option *options;
	const char *help; /* a line, then after \v the rest */
} verbs[] = {
	{ "up", mg_verb_up, "DIR", 1, 1,
	  OPTIONS(MG_NODE_OPTIONS(MG_ARGP_OPTION) OPTION("nodes", NODES, "N", "How many (2)"),
		  POLICY_OPTIONS, SHARE_OPTION,
		  OPTION("prometheus", PROMETHEUS, "PORT",
			 "Show Prometheus at this port of the host's loopback")),
	  "Start mock nodes under a Slurm and a Prometheus of their own\vIt needs root. The nodes are n1, n2 and so on, and each takes the node options. DIR keeps the cluster's settings, its boards and its logs." },
	{ "shell", mg_verb_shell, "DIR [NODE] [-- CMD...]", 1, 2, NULL,
	  "Log in to the head, or to a node\vThe working folder is shared with every node from then on. The exit status is CMD's, or 255 if a reboot ended it." },
	{ "status", mg_verb_status, "DIR", 1, 1, OPTIONS(OPTION("json", JSON, NULL, "For scripts")),
	  "Show the fleet: states, jobs, alerts and the injected faults" },
	{ "inject", mg_verb_inject, "DIR NODE SPEC...", 3, INT_MAX, NULL,
	  "Break a node\vA SPEC is as for 'mockgpu inject'; 'mockgpu faults' lists them." },
	{ "reboot", mg_verb_reboot, "DIR NODE", 2, 2,
	  OPTIONS(OPTION("cold", COLD, NULL, "Cycle the power too")),
	  "Reboot a node, without telling Slurm" },
	{ "replace", mg_verb_replace, "DIR NODE --gpu N", 2, 2,
	  OPTIONS(OPTION("gpu", GPU, "N", "Its slot's number, PCI address or UUID")),
	  "Power a node down, put in a new board, and boot" },
	{ "storm", mg_verb_storm, "DIR", 1, 1,
	  OPTIONS(OPTION("seed", SEED, "N", "The same seed gives the same storm (0)"),
		  OPTION("duration", DURATION, "TIME", "How long it really takes (180s)"),
		  OPTION("days", DAYS, "N",
			 "How many days of faults that holds (enough for one in 40 s)"),
		  POLICY_OPTIONS,
		  OPTION("technician", TECHNICIAN, "TIME",
			 "A drained node's bad boards are replaced after this (20s)"),
		  OPTION("spares", SPARES, "N", "Nodes that the job leaves free (0)"),
		  OPTION("plan", PLAN, NULL, "Only list the faults"),
		  OPTION("json", JSON_FILE, "FILE", "Write a JSON report"),
		  OPTION("html", HTML_FILE, "FILE", "Write one self-contained page")),
	  "Score a recovery policy in a failure storm\vFaults come at the published rates, with time compressed, under the example training job. The policy is the cluster's unless options give another." },
	{ "compare", mg_verb_compare, "REPORT...", 1, INT_MAX, NULL,
	  "Show storms' JSON reports side by side" },
	{ "down", mg_verb_down, "DIR", 1, 1, NULL,
	  "Stop the cluster\vNo process, mount or network is left. DIR stays, for its logs and for the next 'up'." },
	{ "join", mg_verb_join, "DIR", 1, 1,
	  OPTIONS(MG_NODE_OPTIONS(MG_ARGP_OPTION) OPTION("nodes", NODES, "N", "How many (1)"),
		  OPTION("name", NAME, "PREFIX", "Each gets this and its number (HOST-mock)"),
		  OPTION("address", ADDRESS, "HOST", "How the controller reaches this host (HOST)"),
		  OPTION("port", PORT, "PORT", "Of the first node's slurmd (17001)"), SHARE_OPTION),
	  "Prepare nodes for an existing Slurm\vIt writes lines for slurm.conf and gres.conf, and a systemd unit, into DIR/etc, and changes nothing else." },
	{ "serve", mg_verb_serve, "DIR", 1, 1, NULL,
	  "Run the nodes of 'join' until stopped, as the unit does" },
};

static const struct verb *verb;
static struct mg_request request;

static uint64_t parse_time(const char *text, struct argp_state *state)
{
	struct mg_why why;
	uint64_t ns = 0;

	if (*text && !text[strspn(text, "0123456789")])
		text = mg_text("%ss", text);
	if (mg_duration_parse(text, &ns, &why))
		argp_error(state, "%s", why.text);
	if (ns < NSEC_PER_SEC || ns > MAX_DURATION_NS)
		argp_error(state, "'%s' is not a time from a second to a day", text);
	return ns;
}

static double parse_days(const char *text, struct argp_state *state)
{
	char *end;
	double days = strtod(text, &end);

	if (*end || !(days > 0 && days <= MAX_DAYS))
		argp_error(state, "--days takes a number above 0 and up to %.0f, not '%s'",
			   MAX_DAYS, text);
	return days;
}

static void add_text(json_t *list, const char *text)
{
	if (json_array_append_new(list, json_string(text)))
		mg_die(MG_EXIT_USAGE, "an argument is not UTF-8");
}

static void add_share(const char *name, struct argp_state *state)
{
	if (!mg_is_folder(name))
		argp_error(state, "--share takes a folder, not '%s'", name);
	add_text(request.shares, realpath(name, NULL));
}

static error_t parse_storm_option(int key, char *argument, struct argp_state *state)
{
	switch (key) {
	case OPTION_SEED:
		request.seed = mg_parse_number(argument, 0, LONG_MAX, state);
		return 0;
	case OPTION_DAYS:
		request.days = parse_days(argument, state);
		return 0;
	case OPTION_DURATION:
		request.duration_ns = parse_time(argument, state);
		return 0;
	case OPTION_TECHNICIAN:
		request.technician_ns = parse_time(argument, state);
		return 0;
	case OPTION_SPARES:
		request.spares = mg_parse_number(argument, 0, MG_MAX_NODES - 1, state);
		return 0;
	case OPTION_PLAN:
		request.plan = true;
		return 0;
	case OPTION_JSON_FILE:
		request.json_file = argument;
		return 0;
	case OPTION_HTML_FILE:
		request.html_file = argument;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void take_words(struct argp_state *state)
{
	request.words = state->argv + state->next;
	request.nr_words = state->argc - state->next;
	if (request.nr_words > verb->most_words)
		argp_error(state, "unexpected argument '%s'; expected %s",
			   request.words[verb->most_words], verb->words);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	if (key > MG_BEFORE_NODE_OPTIONS && key < MG_AFTER_NODE_OPTIONS) {
		add_text(request.node_options,
			 mg_text("--%s=%s", node_options[key - MG_BEFORE_NODE_OPTIONS - 1].name,
				 argument));
		return 0;
	}
	switch (key) {
	case OPTION_NODES:
		request.nodes = mg_parse_number(argument, 1, MG_MAX_NODES, state);
		return 0;
	case OPTION_HEALTH_CHECK:
		request.health_check = mg_policy_parse("--health-check", argument);
		return 0;
	case OPTION_RECOVER:
		request.recover = mg_policy_parse("--recover", argument);
		return 0;
	case OPTION_SHARE:
		add_share(argument, state);
		return 0;
	case OPTION_PROMETHEUS:
		request.prometheus = mg_parse_number(argument, 1, UINT16_MAX, state);
		return 0;
	case OPTION_NAME:
		request.prefix = argument;
		return 0;
	case OPTION_ADDRESS:
		request.address = argument;
		return 0;
	case OPTION_PORT:
		request.port = mg_parse_number(argument, 1, UINT16_MAX - MG_MAX_NODES, state);
		return 0;
	case OPTION_GPU:
		request.gpu = argument;
		return 0;
	case OPTION_COLD:
		request.cold = true;
		return 0;
	case OPTION_JSON:
		request.json = true;
		return 0;
	case ARGP_KEY_ARGS:
		take_words(state);
		return 0;
	case ARGP_KEY_END:
		if (request.nr_words < verb->least_words)
			argp_error(state, "expected %s", verb->words);
		return 0;
	default:
		return parse_storm_option(key, argument, state);
	}
}

static int run_verb(int argc, char **argv)
{
	const struct argp argp = { .options = verb->options,
				   .parser = parse_option,
				   .args_doc = verb->words,
				   .doc = verb->help };
	unsigned int flags = 0;

	request.command = argv + argc;
	for (int i = 1; verb->run == mg_verb_shell && i < argc; i++) {
		if (strcmp(argv[i], "--") != 0)
			continue;
		request.command = argv + i + 1;
		argv[argc = i] = NULL;
	}
	/* Without "--", a command's options would be blamed as ours. */
	if (verb->run == mg_verb_shell && strcmp(argv[argc - 1], "--help") != 0)
		flags = ARGP_IN_ORDER;
	argv[0] = mg_text("mockgpu cluster %s", verb->name);
	request.node_options = json_array();
	request.shares = json_array();
	argp_err_exit_status = MG_EXIT_USAGE;
	if (argp_parse(&argp, argc, argv, flags, NULL, NULL))
		mg_die(MG_EXIT_REFUSED, "out of memory");
	return verb->run(&request);
}

static int dispatch(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";
	bool is_help = !strcmp(name, "--help") || !strcmp(name, "-h");
	FILE *out = is_help ? stdout : stderr;

	for (verb = verbs; verb < verbs + ARRAY_SIZE(verbs); verb++)
		if (!strcmp(name, verb->name))
			return run_verb(argc - 1, argv + 1);
	if (*name && !is_help)
		fprintf(out, "mockgpu: unknown command 'cluster %s'\n", name);
	fprintf(out, "Usage: mockgpu cluster COMMAND [OPTION...]\n\n");
	for (verb = verbs; verb < verbs + ARRAY_SIZE(verbs); verb++)
		fprintf(out, "  %-9s%.*s\n", verb->name, (int)strcspn(verb->help, "\v"),
			verb->help);
	fprintf(out, "\n'mockgpu cluster COMMAND --help' says more.\n");
	return is_help ? 0 : MG_EXIT_USAGE;
}

/* LeakSanitizer would start a thread, which a process cannot once its children go elsewhere. */
const char *__asan_default_options(void);
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
	return "detect_leaks=0";
}

int main(int argc, char **argv)
{
	int status;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	setlocale(LC_CTYPE, "C.UTF-8");
	signal(SIGCHLD, SIG_DFL);
	status = dispatch(argc, argv);
	if (fflush(stdout) || ferror(stdout))
		mg_die(MG_EXIT_REFUSED, "cannot write the output");
	return status;
}
