// SPDX-License-Identifier: MIT
/* The options of mockgpu profile, and its table of writers. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile.h"

/* Each takes a FILE. The summary always goes to standard error. */
#define OUTPUTS(X) X(json, "Write every launch's figures to FILE")

#define OUTPUT_KEY(name, help) OPTION_##name,
enum {
	BEFORE_OUTPUTS = MG_AFTER_NODE_OPTIONS,
	OUTPUTS(OUTPUT_KEY) AFTER_OUTPUTS
};

#define OUTPUT_ROW(name, help) { .writer = &name##_writer },
static struct output {
	const struct writer *writer;
	const char *path;
	FILE *file;
} outputs[] = { { .writer = &summary_writer }, OUTPUTS(OUTPUT_ROW) };

#define for_each_output(output) \
	for (struct output *output = outputs; output < outputs + ARRAY_SIZE(outputs); output++)

#define OUTPUT_OPTION(name, help) { #name, OPTION_##name, "FILE", 0, help, 0 },
static const struct argp_option options[] = { MG_NODE_OPTIONS(MG_ARGP_OPTION)
						      OUTPUTS(OUTPUT_OPTION){ 0 } };

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	struct mg_arguments *arguments = state->input;

	if (key > MG_BEFORE_NODE_OPTIONS && key < MG_AFTER_NODE_OPTIONS) {
		if (asprintf(&arguments->node_options[arguments->nr_node_options++], "--%s=%s",
			     options[key - MG_BEFORE_NODE_OPTIONS - 1].name, argument) < 0)
			return ENOMEM;
	} else if (key > BEFORE_OUTPUTS && key < AFTER_OUTPUTS) {
		outputs[key - BEFORE_OUTPUTS].path = argument;
	} else if (key == ARGP_KEY_ARGS) {
		arguments->words = state->argv + state->next;
		arguments->nr_words = state->argc - state->next;
	} else if (key == ARGP_KEY_NO_ARGS) {
		argp_error(state, "expected [--] CMD...");
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* Before the command runs, so that a bad path costs no run. What the file holds stays till then. */
static void open_output(struct output *output)
{
	int fd = open(output->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	if (fd < 0)
		mg_die(MG_EXIT_USAGE, "cannot write %s: %m", output->path);
	output->file = mg_must(fdopen(fd, "a"));
}

static void begin_output(struct output *output, const struct profile *profile)
{
	struct stat status;

	if (output->path && !fstat(fileno(output->file), &status) && S_ISREG(status.st_mode) &&
	    ftruncate(fileno(output->file), 0))
		mg_die(MG_EXIT_REFUSED, "cannot write %s: %m", output->path);
	if (output->writer->begin)
		output->writer->begin(output->file, profile);
}

static void end_output(struct output *output, const struct profile *profile)
{
	if (output->writer->end)
		output->writer->end(output->file, profile);
	if (output->path && (ferror(output->file) | fclose(output->file)))
		mg_die(MG_EXIT_REFUSED, "cannot write %s: %m", output->path);
}

static void write_profile(struct profile *profile, struct mg_collection *collection)
{
	const struct mg_report *report;
	struct launch launch;

	for_each_output(output) if (output->file) begin_output(output, profile);
	while ((report = mg_collection_next(collection))) {
		if (!read_launch(&launch, report, &collection->batch)) {
			profile->lost++;
			continue;
		}
		launch.index = profile->nr_launches;
		add_to_kernels(profile, &launch);
		for_each_output(output) if (output->file && output->writer->launch)
			output->writer->launch(output->file, &launch);
	}
	profile->lost += collection->lost;
	sort_kernels(profile);
	for_each_output(output) if (output->file) end_output(output, profile);
	free_kernels(profile);
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		options, parse_option, "[--] CMD...",
		.doc = "Run a command as 'mockgpu run' does, and look inside its kernels\vA summary goes to standard error. Counts go to source lines if the program was built with -lineinfo. The exit status is CMD's."
	};
	static struct mg_arguments arguments;
	struct mg_collection collection;
	struct profile profile = { 0 };

	argv[0] = "mockgpu profile";
	argp_err_exit_status = MG_EXIT_USAGE;
	arguments.node_options = mg_must(calloc(argc + 1, sizeof(*arguments.node_options)));
	if (argp_parse(&argp, argc, argv, ARGP_IN_ORDER, NULL, &arguments))
		mg_die(MG_EXIT_REFUSED, "out of memory");
	outputs[0].file = stderr;
	for_each_output(output) if (output->path) open_output(output);
	mg_collect(&collection, MG_VARIANT_profile, &arguments);
	profile.command = arguments.words;
	profile.exit_status = mg_exit_status(collection.wait_status);
	write_profile(&profile, &collection);
	return mg_collection_end(&collection);
}
