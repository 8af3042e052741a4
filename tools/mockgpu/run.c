// SPDX-License-Identifier: MIT
/* mockgpu run. It stays as CMD's parent, so that the node is gone by the time that it returns. */
#include <fcntl.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "nvcc.h"
#include "uapi/socket.h"
#include "util/exec.h"
#include "util/tree.h"

/* Each goes to the front, so a variable's last row ends up first. */
static const struct {
	const char *variable, *folder;
} search_paths[] = {
	{ "PATH", "bin" },
	{ "PATH", MG_PRIVATE_DIR "/bin" },
	{ "LD_LIBRARY_PATH", "lib" },
	{ "LD_LIBRARY_PATH", MG_PRIVATE_DIR },
	{ "LIBRARY_PATH", "lib" },
	{ "LIBRARY_PATH", MG_PRIVATE_DIR },
	{ "CPATH", "include" },
};

void mg_prepare_environment(const char *top, const char *dir)
{
	char *value;
	int ret;

	for (size_t i = 0; i < ARRAY_SIZE(search_paths); i++) {
		const char *rest = getenv(search_paths[i].variable) ?: "";

		if (!*rest && !strcmp(search_paths[i].variable, "PATH"))
			rest = "/usr/bin:/bin";
		if (asprintf(&value, "%s/%s%s%s", top, search_paths[i].folder, *rest ? ":" : "",
			     rest) < 0)
			mg_die(MG_EXIT_REFUSED, "out of memory");
		setenv(search_paths[i].variable, value, 1);
		free(value);
	}
	setenv(MG_NODE_VARIABLE, dir, 1);
	ret = mg_nvcc_prepare_environment(top);
	if (ret)
		mg_die(MG_EXIT_REFUSED, "cannot prepare for nvcc: %s", strerror(-ret));
}

static void prepare_environment(const char *dir)
{
	char top[PATH_MAX];

	if (mg_tree_path(top, MG_SELF, 2, ""))
		mg_die(MG_EXIT_REFUSED, "cannot find our libraries: %m");
	top[strlen(top) - 1] = '\0';
	mg_prepare_environment(top, dir);
}

pid_t mg_start_private_node(const struct mg_arguments *arguments, char dir[PATH_MAX])
{
	char owner[32];
	int out[2], status = 0;
	ssize_t length;
	pid_t daemon;

	if (pipe2(out, O_CLOEXEC))
		mg_die(MG_EXIT_REFUSED, "cannot start the node: %m");
	snprintf(owner, sizeof(owner), "--owner=%d", getpid());
	daemon = mg_start_daemon(arguments, (char *[]){ owner, "--foreground", NULL }, out[1]);
	close(out[1]);
	length = read(out[0], dir, PATH_MAX - 1);
	close(out[0]);
	if (length <= 0) {
		waitpid(daemon, &status, 0);
		_exit(mg_exit_status(status) ?: MG_EXIT_REFUSED);
	}
	dir[length] = '\0';
	return daemon;
}

/* A node that is up has its settings; it can only be given faults. */
void mg_join_node(const struct mg_arguments *arguments, char dir[PATH_MAX])
{
	static const char fault[] = "--fault=";
	int status;

	for (int i = 0; i < arguments->nr_node_options; i++)
		if (strncmp(arguments->node_options[i], fault, strlen(fault)) != 0)
			mg_die(MG_EXIT_USAGE,
			       "%s is for a new node, but " MG_NODE_VARIABLE " names one: unset it",
			       arguments->node_options[i]);
	status = mg_ask(json_pack("{ss}", "op", "boards"), NULL);
	for (int i = 0; !status && i < arguments->nr_node_options; i++)
		status = mg_ask(json_pack("{ss ss}", "op", "inject", "text",
					  arguments->node_options[i] + strlen(fault)),
				NULL);
	if (status || !realpath(mg_node_dir(), dir))
		_exit(status ?: MG_EXIT_REFUSED);
}

static _Noreturn void run_checked(const struct mg_arguments *arguments)
{
	int count = arguments->nr_node_options;
	char program[PATH_MAX], **argv = calloc(count + arguments->nr_words + 3, sizeof(*argv));

	if (!argv || mg_tree_path(program, MG_SELF, 2, MG_PRIVATE_DIR "/mockgpu-check"))
		mg_die(MG_EXIT_REFUSED, "cannot run the checker: %m");
	argv[0] = program;
	memcpy(argv + 1, arguments->node_options, count * sizeof(*argv));
	argv[1 + count] = "--";
	memcpy(argv + 2 + count, arguments->words, arguments->nr_words * sizeof(*argv));
	mg_exec(argv);
}

MG_COMMAND(run)
{
	char dir[PATH_MAX];
	pid_t daemon;
	int status;

	if (arguments->check)
		run_checked(arguments);
	if (mg_node_dir()) {
		mg_join_node(arguments, dir);
		prepare_environment(dir);
		mg_exec(arguments->words);
	}
	signal(SIGCHLD, SIG_DFL);
	daemon = mg_start_private_node(arguments, dir);
	prepare_environment(dir);
	status = mg_supervise(arguments->words);
	kill(daemon, SIGTERM);
	waitpid(daemon, NULL, 0);
	if (WIFSIGNALED(status))
		mg_die_by(WTERMSIG(status));
	return mg_exit_status(status);
}
