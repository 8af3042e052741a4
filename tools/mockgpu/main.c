// SPDX-License-Identifier: MIT
/* The table of subcommands, and their options. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "uapi/ioctl.h"
#include "util/tree.h"

enum {
	OPTION_FOLLOW = 'f',
	OPTION_GPU = MG_AFTER_NODE_OPTIONS,
	OPTION_JSON,
	OPTION_COLD,
	OPTION_MARKDOWN,
	OPTION_NETWORK,
	OPTION_HIDE,
	OPTION_CHECK,
};

#define OPTIONS(...) ((const struct argp_option[]){ __VA_ARGS__, { 0 } })

#define HIDE_OPTION \
	{ "hide", OPTION_HIDE, "PATH", 0, "Make a path of the host absent; may be repeated", 0 }

static const struct argp_option node_options[] = { MG_NODE_OPTIONS(MG_ARGP_OPTION){ 0 } };

static const struct command {
	const char *name;
	int (*run)(const struct mg_arguments *arguments);
	const char *words;
	int least_words, most_words;
	const struct argp_option *options;
	const char *help; /* a line, then after \v the rest */
} commands[] = {
	{ "run", mg_command_run, "[--] CMD...", 1, INT_MAX,
	  OPTIONS(MG_NODE_OPTIONS(MG_ARGP_OPTION){
		  "check", OPTION_CHECK, NULL, 0,
		  "Report kernels' memory bugs, races, bad barriers and leaks, and then fail", 0 }),
	  "Run a command with mock GPUs\vIt gets our libraries and nvidia-smi, and any nvcc that it starts builds for them. The node is the one that MOCKGPU_NODE names, or else a private one that ends with CMD. The exit status is CMD's." },
	{ "shell", mg_command_shell, "[--] [CMD...]", 0, INT_MAX,
	  OPTIONS(MG_NODE_OPTIONS(MG_ARGP_OPTION){ "network", OPTION_NETWORK, NULL, 0,
						   "Share the host's network", 0 },
		  HIDE_OPTION),
	  "Be root on the node, in its sandbox\vIt has a GPU node's /dev, /proc, /sys, logs and commands. The working folder is writable, and the rest of the host is safe. The node is the one that MOCKGPU_NODE names, or else a private one. The exit status is CMD's, 3 if the sandbox cannot be made, and 255 if a reboot ended it." },
	{ "vm", mg_command_vm, "[--] [CMD...]", 0, INT_MAX,
	  OPTIONS(MG_NODE_OPTIONS(MG_ARGP_OPTION) HIDE_OPTION),
	  "Be root on the node, in a guest with the real kernel module\vIt boots Debian's kernel in QEMU, with the host's files read-only, the working folder writable, and no network. It needs no root, KVM or FUSE. The node is the one that MOCKGPU_NODE names, or else a private one. The exit status is CMD's, 3 if the guest cannot be made, and 255 if a reboot ended it." },
	{ "up", mg_command_up, "DIR", 1, 1, node_options,
	  "Start a lasting node\vIt keeps its settings and its boards' records in DIR. Programs and the other commands reach it by MOCKGPU_NODE=DIR." },
	{ "down", mg_command_down, "DIR", 1, 1, NULL, "Stop a lasting node" },
	{ "inject", mg_command_inject, "SPEC...", 1, INT_MAX, NULL,
	  "Inject a fault\vA SPEC is NAME[,gpu=N][,at=WHEN][,cause=CAUSE][,count=N][,rate=R]. WHEN is now, a duration such as 2s, launch:N or copy:N. 'mockgpu faults' lists the names and causes." },
	{ "faults", mg_command_faults, "", 0, 0,
	  OPTIONS({ "markdown", OPTION_MARKDOWN, NULL, 0, "Describe each in full", 0 }),
	  "List the faults and their cures" },
	{ "models", mg_command_models, "", 0, 0, NULL, "List the GPU models" },
	{ "status", mg_command_status, "", 0, 0,
	  OPTIONS({ "json", OPTION_JSON, NULL, 0, "For scripts", 0 }),
	  "Show the truth about the node, injected faults included" },
	{ "log", mg_command_log, "", 0, 0,
	  OPTIONS({ "follow", OPTION_FOLLOW, NULL, 0, "Wait for more", 0 }),
	  "Show the node's kernel log since its boot" },
	{ "reset", mg_command_reset, "", 0, 0,
	  OPTIONS({ "gpu", OPTION_GPU, "N", 0,
		    "This one only: its slot's number, PCI address or UUID", 0 }),
	  "Reset the GPUs\vRefused while a process holds the GPU, persistence mode is on, or nvidia_drm is loaded." },
	{ "reload", mg_command_reload, "", 0, 0, NULL,
	  "Unload the driver and load it again\vRefused while a process or a service holds it." },
	{ "reboot", mg_command_reboot, "", 0, 0,
	  OPTIONS({ "cold", OPTION_COLD, NULL, 0, "Cycle the power too", 0 }),
	  "Reboot the mock node\vPrograms that are using it get error 719." },
	{ "replace", mg_command_replace, "--gpu N", 0, 0,
	  OPTIONS({ "gpu", OPTION_GPU, "N", 0, "Its slot's number, PCI address or UUID", 0 }),
	  "Power the node down, put in a new board, and boot" },
	{ "drill", NULL, NULL, 0, 0, NULL, "Grade a script, or yourself, on broken nodes" },
	{ "cluster", NULL, NULL, 0, 0, NULL, "Run mock nodes under Slurm and Prometheus" },
	{ "exporter", NULL, NULL, 0, 0, NULL, "Serve the GPUs' metrics to Prometheus" },
	{ "profile", NULL, NULL, 0, 0, NULL, "Run a command, and look inside its kernels" },
	{ "occupancy", NULL, NULL, 0, 0, NULL, "Work out how many blocks an SM holds" },
	{ "service", mg_command_service, "start|stop NAME", 2, 2, NULL,
	  "Start or stop one of the mock node's services" },
	{ "module", mg_command_module, "load|unload NAME", 2, 2, NULL,
	  "Load or unload one of the mock node's modules" },
};

static const struct command *command;
static struct mg_arguments parsed;

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	if (key > MG_BEFORE_NODE_OPTIONS && key < MG_AFTER_NODE_OPTIONS) {
		if (asprintf(&parsed.node_options[parsed.nr_node_options++], "--%s=%s",
			     node_options[key - MG_BEFORE_NODE_OPTIONS - 1].name, argument) < 0)
			return ENOMEM;
		return 0;
	}
	switch (key) {
	case OPTION_GPU:
		parsed.gpu = argument;
		return 0;
	case OPTION_CHECK:
		parsed.check = true;
		return 0;
	case OPTION_JSON:
		parsed.json = true;
		return 0;
	case OPTION_FOLLOW:
		parsed.follow = true;
		return 0;
	case OPTION_COLD:
		parsed.cold = true;
		return 0;
	case OPTION_MARKDOWN:
		parsed.markdown = true;
		return 0;
	case OPTION_NETWORK:
		parsed.network = true;
		return 0;
	case OPTION_HIDE:
		parsed.hidden[parsed.nr_hidden++] = argument;
		return 0;
	case ARGP_KEY_ARGS:
		parsed.words = state->argv + state->next;
		parsed.nr_words = state->argc - state->next;
		return 0;
	case ARGP_KEY_END:
		if (parsed.nr_words > command->most_words)
			argp_error(state, "unexpected argument '%s'",
				   parsed.words[command->most_words]);
		if (parsed.nr_words < command->least_words)
			argp_error(state, "expected %s", command->words);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static void print_usage(FILE *out)
{
	fprintf(out, "Usage: mockgpu COMMAND [OPTION...]\nA GPU you can break.\n\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		fprintf(out, "  %-11s%.*s\n", commands[i].name,
			(int)strcspn(commands[i].help, "\v"), commands[i].help);
	fprintf(out,
		"\n'mockgpu COMMAND --help' says more. Exit status 1 is a refusal, 2 a mistake in the command.\n");
}

static int run_command(int argc, char **argv)
{
	static char name[32];
	const struct argp argp = { .options = command->options,
				   .parser = parse_option,
				   .args_doc = command->words,
				   .doc = command->help };

	snprintf(name, sizeof(name), "mockgpu %s", command->name);
	argv[0] = name;
	argp_err_exit_status = MG_EXIT_USAGE;
	parsed.node_options = calloc(argc + 1, sizeof(*parsed.node_options));
	parsed.hidden = calloc(argc + 1, sizeof(*parsed.hidden));
	/* CMD's own options are not ours, with or without the "--". */
	if (!parsed.node_options || !parsed.hidden ||
	    argp_parse(&argp, argc, argv, strstr(command->words, "CMD...") ? ARGP_IN_ORDER : 0,
		       NULL, NULL))
		mg_die(MG_EXIT_REFUSED, "out of memory");
	return command->run(&parsed);
}

/* A command with no function is a program of its own, and reads its own options. */
static int delegate(char **argv)
{
	char name[NAME_MAX], program[PATH_MAX];

	snprintf(name, sizeof(name), MG_PRIVATE_DIR "/mockgpu-%s", command->name);
	if (!mg_tree_path(program, MG_SELF, 2, name))
		execv(program, argv);
	mg_die(MG_EXIT_REFUSED, "cannot run %s: %m", name);
}

static int dispatch(int argc, char **argv)
{
	const char *name = argc > 1 ? argv[1] : "";

	for (command = commands; command < commands + ARRAY_SIZE(commands); command++)
		if (!strcmp(name, command->name))
			return command->run ? run_command(argc - 1, argv + 1) : delegate(argv + 1);
	if (!strcmp(name, "--version")) {
		printf("mockgpu " MG_VERSION ", as driver " MG_DRIVER_VERSION "\n");
		return 0;
	}
	if (!strcmp(name, "--help") || !strcmp(name, "-h") || !strcmp(name, "help")) {
		print_usage(stdout);
		return 0;
	}
	if (*name)
		fprintf(stderr, "mockgpu: unknown command '%s'\n", name);
	print_usage(stderr);
	return MG_EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status = dispatch(argc, argv);

	if (fflush(stdout) || ferror(stdout))
		mg_die(MG_EXIT_REFUSED, "cannot write the output: %m");
	return status;
}
