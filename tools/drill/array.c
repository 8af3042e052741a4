// SPDX-License-Identifier: MIT
/* Drills as a Slurm job array. Each task runs a part, and ends its log with that part's report. */
#include "attempt.h"
#include "tools/sandbox/sandbox.h"
#include "util/exec.h"
#include "util/unix.h"

void mg_submit_array(const struct mg_options *options, int tasks, char **words)
{
	char script[PATH_MAX], mockgpu[PATH_MAX], number[16], **argv;
	const char *start[] = { "/bin/sh",
				script,
				mockgpu,
				number,
				options->json ?: "",
				options->junit ?: "",
				options->html ?: "" };
	size_t count = 0;

	if (options->parts)
		mg_die(MG_EXIT_USAGE, "--array makes the parts itself: leave out --part");
	mg_check_report_files(options);
	if (mg_tree_path(script, MG_SELF, 1, "drill-array.sh") ||
	    mg_tree_path(mockgpu, MG_SELF, 3, "bin/mockgpu"))
		mg_die(MG_EXIT_REFUSED, "cannot find our own files: %m");
	snprintf(number, sizeof(number), "%d", tasks);
	while (words[count])
		count++;
	argv = mg_must(calloc(ARRAY_SIZE(start) + count + 1, sizeof(*argv)));
	memcpy(mempcpy(argv, start, sizeof(start)), words, count * sizeof(*words));
	mg_exec(argv);
}

static _Noreturn void relay(int socket, const struct mg_options *options, char **words)
{
	json_t *list =
		json_pack("[o]", json_sprintf("--part=%d/%d", options->part, options->parts));
	char bytes[PATH_MAX];
	ssize_t size;

	for (; *words; words++)
		if (json_array_append_new(list, json_string(*words)))
			mg_die(MG_EXIT_USAGE, "an argument is not UTF-8");
	if (!getcwd(bytes, sizeof(bytes)) ||
	    json_dumpfd(json_pack("{ss so}", "folder", bytes, "words", list), socket, JSON_COMPACT))
		mg_die(MG_EXIT_REFUSED, "cannot hand the drills to the cluster: %m");
	while ((size = read(socket, bytes, sizeof(bytes))) > 0)
		if (write(STDOUT_FILENO, bytes, size) != size)
			mg_die(MG_EXIT_REFUSED, "cannot write the output: %m");
	_exit(0);
}

void mg_start_task(struct mg_options *options, char **words)
{
	int socket;

	options->json = options->junit = options->html = NULL;
	if (options->is_relayed && options->network)
		mg_die(MG_EXIT_USAGE, "--network cannot be used from a mock node");
	if (options->is_relayed)
		return;
	options->part = strtol(getenv("SLURM_ARRAY_TASK_ID") ?: "", NULL, 10);
	options->parts = strtol(getenv("SLURM_ARRAY_TASK_COUNT") ?: "", NULL, 10);
	if (options->part < 1 || options->part > options->parts)
		mg_die(MG_EXIT_USAGE, "this is no task of a job array: use --array N");
	socket = mg_unix_socket(MG_INSIDE_NODE, MG_DRILL_SOCKET, SOCK_STREAM, false);
	if (socket >= 0)
		relay(socket, options, words);
}

void mg_keep_part(struct mg_drills *drills, const struct mg_options *options)
{
	static struct mg_drills all;

	if (!options->parts)
		return;
	all = *drills;
	drills->count = 0;
	for (unsigned int i = options->part - 1; i < all.count; i += options->parts)
		drills->each[drills->count++] = all.each[i];
}
