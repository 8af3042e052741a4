// SPDX-License-Identifier: MIT
/* A drill's private node, and processes in its sandbox. */
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attempt.h"
#include "tools/node/protocol.h"
#include "uapi/socket.h"
#include "util/exec.h"
#include "util/tree.h"

void mg_make_pipe(int ends[2])
{
	if (pipe2(ends, O_CLOEXEC))
		mg_die(MG_EXIT_REFUSED, "cannot make a pipe: %m");
}

int mg_reap(pid_t pid)
{
	int status = 0;

	TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
	return mg_exit_status(status);
}

/* Starts a program of our tree, with one more variable. It ends with this process. */
static pid_t spawn(const char *program, char *const *argv, const int fds[3], const char *variable,
		   const char *value)
{
	char path[PATH_MAX];
	sigset_t none;
	pid_t pid = mg_tree_path(path, MG_SELF, 3, program) ? -1 : fork();

	if (pid < 0)
		mg_die(MG_EXIT_REFUSED, "cannot start %s: %m", program);
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGTERM);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int source = fds[fd] < 0 ? open("/dev/null", O_RDWR | O_CLOEXEC) : fds[fd];

		if (source < 0 || dup2(source, fd) < 0)
			mg_die(MG_EXIT_NOT_RUNNABLE, "cannot run %s: %m", path);
	}
	if (value)
		setenv(variable, value, 1);
	execv(path, argv);
	mg_die(MG_EXIT_NOT_RUNNABLE, "cannot run %s: %m", path);
}

/* Where the daemon would put a private node. */
void mg_make_run_folder(struct mg_options *options)
{
	if (!mg_folder_make_private(options->folder))
		mg_die(MG_EXIT_REFUSED,
		       "cannot make a folder for the nodes in /tmp: %m; set TMPDIR");
}

bool mg_stage_start(struct mg_attempt *attempt)
{
	char owner[32], guest[PATH_MAX + 16] = "--guest=";
	char *argv[] = { "mockgpud",
			 "--config=/dev/stdin",
			 "--foreground",
			 owner,
			 attempt->options->vm ? guest : NULL,
			 "--hide-truth",
			 NULL };
	int config = memfd_create("config", MFD_CLOEXEC), out[2];
	ssize_t size;

	/* JSON is YAML. */
	if (config < 0 || json_dumpfd(attempt->drill->node, config, 0))
		mg_die(MG_EXIT_REFUSED, "cannot store the node's settings: %m");
	if (!getcwd(guest + strlen(guest), PATH_MAX))
		mg_die(MG_EXIT_REFUSED, "cannot find the working folder: %m");
	snprintf(owner, sizeof(owner), "--owner=%d", getpid());
	mg_make_pipe(out);
	attempt->daemon = spawn(MG_PRIVATE_DIR "/mockgpud", argv, (int[]){ config, out[1], out[1] },
				"XDG_RUNTIME_DIR",
				*attempt->options->folder ? attempt->options->folder : NULL);
	close(config);
	close(out[1]);
	size = TEMP_FAILURE_RETRY(read(out[0], attempt->dir, sizeof(attempt->dir) - 1));
	close(out[0]);
	if (size > 0 && *attempt->dir == '/')
		return true;
	mg_append_text(attempt->errors, "The node did not start: %s", attempt->dir);
	return false;
}

void mg_stage_stop(struct mg_attempt *attempt)
{
	kill(attempt->daemon, SIGTERM);
	mg_reap(attempt->daemon);
}

json_t *mg_stage_ask(struct mg_attempt *attempt, json_t *request)
{
	json_t *reply = mg_exchange(attempt->dir, request);
	json_t *result = json_incref(json_object_get(reply, "result"));

	if (!reply)
		mg_append_text(attempt->errors, "The node is down.");
	else if (!result)
		mg_append_text(attempt->errors, "The node refused: %s.",
			       mg_text_of(reply, "error"));
	json_decref(reply);
	return result;
}

json_t *mg_stage_status(struct mg_attempt *attempt)
{
	return mg_stage_ask(attempt, json_pack("{ss}", "op", "status"));
}

json_int_t mg_stage_boot(struct mg_attempt *attempt)
{
	json_t *answer = mg_stage_ask(attempt, json_pack("{ss}", "op", "boot"));
	json_int_t boot = json_integer_value(answer);

	json_decref(answer);
	return boot;
}

static size_t count_words(char *const *words)
{
	size_t count = 0;

	while (words[count])
		count++;
	return count;
}

static pid_t spawn_shell(const struct mg_options *options, const char *dir, char *const *words,
			 const int fds[3])
{
	size_t room = 2 * count_words(options->secrets) + count_words(words) + 7;
	char **argv = mg_must(calloc(room, sizeof(*argv))), **next = argv;
	pid_t pid;

	*next++ = "mockgpu";
	/* On a node that is in a guest already, any shell is. */
	*next++ = options->vm && !*dir ? "vm" : "shell";
	if (options->network)
		*next++ = "--network";
	if (*options->folder) {
		*next++ = "--hide";
		*next++ = (char *)options->folder;
	}
	for (char **secret = options->secrets; *secret; secret++) {
		*next++ = "--hide";
		*next++ = *secret;
	}
	*next++ = "--";
	while (*words)
		*next++ = *words++;
	pid = spawn("bin/mockgpu", argv, fds, MG_NODE_VARIABLE, dir);
	free((void *)argv);
	return pid;
}

pid_t mg_stage_spawn(struct mg_attempt *attempt, char *const *words, int in, int out, int errors)
{
	return spawn_shell(attempt->options, attempt->dir, words, (int[]){ in, out, errors });
}

/* Looks for the program in $0, and its interpreter, where it will run. It exits as a shell would. */
static char find_program[] = "path=$(command -v -- \"$0\") || exit 127\n"
			     "case $path in */*) ;; *) exit 0 ;; esac\n"
			     "[ -f \"$path\" ] && [ -x \"$path\" ] || exit 126\n"
			     "set -- $(head -c 256 \"$path\" | sed -n '1s/^#!//p')\n"
			     "[ $# = 0 ] || [ -e \"$1\" ] || exit 127\n";

void mg_need_sandbox(const struct mg_options *options)
{
	char *name = options->script ? *options->script : "true";
	int status =
		mg_reap(spawn_shell(options, "", (char *[]){ "sh", "-c", find_program, name, NULL },
				    (int[]){ -1, -1, STDERR_FILENO }));
	struct mg_why why;

	if (status == MG_EXIT_NOT_FOUND || status == MG_EXIT_NOT_RUNNABLE) {
		bool is_unfit = status == MG_EXIT_NOT_RUNNABLE ||
				(strchr(name, '/') && access(name, X_OK) && errno == EACCES);

		mg_fail(&why, 0, "%s",
			is_unfit ? "it is not an executable file" : strerror(ENOENT));
		if (!is_unfit)
			mg_explain_not_found(name, &why);
		mg_die(MG_EXIT_USAGE, "cannot run %s: %s", name, why.text);
	}
	if (status)
		mg_die(status == MG_EXIT_USAGE ? status : MG_EXIT_NO_SANDBOX,
		       "drills need the %s, so none was run", options->vm ? "guest" : "sandbox");
}
