// SPDX-License-Identifier: MIT
/* The options of mockgpu profile, and its table of writers. */
#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "profile.h"
#include "util/tree.h"

/* Each takes a FILE. The summary always goes to standard error. */
#define OUTPUTS(X)                                                             \
	X(json, "Write every launch's figures to FILE")                        \
	X(html, "Write a page with the roofline and a map of the SMs to FILE") \
	X(trace, "Write the life of each command to FILE, for Perfetto")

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
	struct stat status;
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

static bool is_program(const char *path)
{
	struct stat status;
	char start[SELFMAG + 1] = "";
	FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) ? fopen(path, "re") : NULL;
	bool has_start = file && fgets(start, sizeof(start), file);

	if (file)
		fclose(file);
	return has_start && (!strcmp(start, ELFMAG) || !strncmp(start, "#!", 2));
}

/* Before the command runs, so that a bad path costs no run. What the file holds stays till then. */
static void open_output(struct output *output)
{
	int fd;

	if (is_program(output->path))
		mg_die(MG_EXIT_USAGE, "%s is a program: name the output's FILE before the command",
		       output->path);
	fd = open(output->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
	if (fd < 0)
		mg_die(MG_EXIT_USAGE, "cannot write %s: %m", output->path);
	output->file = mg_must(fdopen(fd, "a"));
	if (fstat(fd, &output->status) || !S_ISREG(output->status.st_mode))
		return;
	for (const struct output *other = outputs; other < output; other++)
		if (other->status.st_ino == output->status.st_ino &&
		    other->status.st_dev == output->status.st_dev)
			mg_die(MG_EXIT_USAGE, "%s cannot hold two outputs", output->path);
}

static void begin_output(struct output *output, const struct profile *profile)
{
	if (S_ISREG(output->status.st_mode) && ftruncate(fileno(output->file), 0))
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

	for_each_output(output)
		if (output->file)
			begin_output(output, profile);
	while ((report = mg_collection_next(collection))) {
		if (report->kind == MG_REPORT_EVENT) {
			for_each_output(output)
				if (output->file && output->writer->event)
					output->writer->event(output->file, report,
							      &collection->batch);
			continue;
		}
		if (!read_launch(&launch, report, &collection->batch)) {
			profile->lost++;
			continue;
		}
		launch.index = profile->nr_launches;
		add_to_kernels(profile, &launch);
		for_each_output(output)
			if (output->file && output->writer->launch)
				output->writer->launch(output->file, &launch);
	}
	profile->lost += collection->lost;
	sort_kernels(profile);
	/* The summary comes last: a closed pipe there must not cost the files. */
	for (size_t i = ARRAY_SIZE(outputs); i--;)
		if (outputs[i].file)
			end_output(&outputs[i], profile);
	free_kernels(profile);
}

/* A trace also needs the node's log, which a program between the node and the command fetches. */
static void collect(struct mg_collection *collection, struct mg_arguments arguments)
{
	char witness[PATH_MAX], **words = NULL;

	unsetenv(MG_TRACE_VARIABLE);
	if (outputs[OPTION_trace - BEFORE_OUTPUTS].path) {
		if (mg_tree_path(witness, MG_SELF, 3, MG_PRIVATE_DIR "/mockgpu-witness"))
			mg_die(MG_EXIT_REFUSED, "cannot find mockgpu-witness: %m");
		words = mg_must(calloc(arguments.nr_words + 2, sizeof(*words)));
		words[0] = witness;
		memcpy(words + 1, arguments.words, arguments.nr_words++ * sizeof(*words));
		arguments.words = words;
		setenv(MG_TRACE_VARIABLE, "1", 1);
	}
	mg_collect(collection, MG_VARIANT_profile, &arguments);
	free(words);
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
	for_each_output(output)
		if (output->path)
			open_output(output);
	profile.start_ns = mg_now_ns();
	collect(&collection, arguments);
	profile.end_ns = mg_now_ns();
	profile.command = arguments.words;
	profile.exit_status = mg_exit_status(collection.wait_status);
	write_profile(&profile, &collection);
	return mg_collection_end(&collection);
}
