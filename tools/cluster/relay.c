// SPDX-License-Identifier: MIT
/*
 * A drill needs a node and a sandbox of its own, which no sandbox may make. So the task of a job
 * array asks the keeper, which runs it beside the members: see tools/drill/array.c. It gets only
 * what the task has already: a shared folder to write in, and no network.
 */
#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>

#include "cluster.h"
#include "util/exec.h"
#include "util/unix.h"

int mg_listen_for_drills(const struct mg_cluster *cluster)
{
	const char *dir = mg_make_folder(mg_cluster_path(cluster, MG_DRILLS_DIR));
	int listener = mg_unix_socket(dir, MG_DRILL_SOCKET, SOCK_STREAM, true);
	const char *socket = mg_text("%s/" MG_DRILL_SOCKET, dir);

	if (listener < 0 || chmod(socket, 0600))
		mg_die(MG_EXIT_REFUSED, "cannot make a socket in %s: %m", dir);
	for (int member = 1; member <= cluster->nr_nodes; member++)
		if (link(socket, mg_text("%s/" MG_DRILL_SOCKET, mg_member_dir(cluster, member))))
			mg_die(MG_EXIT_REFUSED, "cannot link to %s: %m", socket);
	return listener;
}

/* Only in a shared folder is the task in the very folder that has this name here. */
static void enter_shared(int client, const char *name)
{
	socklen_t size = sizeof(struct ucred);
	struct stat theirs, ours;
	struct ucred task;

	if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &task, &size) ||
	    stat(mg_text("/proc/%d/cwd", task.pid), &theirs) || chdir(name) || stat(".", &ours) ||
	    theirs.st_dev != ours.st_dev || theirs.st_ino != ours.st_ino ||
	    access(mg_text("/proc/%d/cwd", task.pid), W_OK))
		mg_die(MG_EXIT_USAGE, "%s is not one of the cluster's shared folders", name);
}

static _Noreturn void become_drill(const struct mg_cluster *cluster, int client, json_t *task)
{
	json_t *words = json_object_get(task, "words");
	char **argv = mg_must(calloc(json_array_size(words) + 5, sizeof(*argv))), **next = argv;

	enter_shared(client, mg_text_of(task, "folder"));
	*next++ = mg_text("%s", mg_tree_file("bin/mockgpu"));
	*next++ = "drill";
	*next++ = "run";
	*next++ = "--relayed";
	mg_for_each(word, words)
		*next++ = mg_text("%s", json_string_value(word) ?: "");
	mg_use_host_network();
	unsetenv(MG_NODE_VARIABLE);
	setenv("XDG_RUNTIME_DIR", mg_cluster_path(cluster, MG_DRILLS_DIR), 1);
	mg_exec(argv);
}

/* The task sends one JSON object, and reads the output. If it goes away, the drills are stopped. */
void mg_relay_drill(const struct mg_cluster *cluster, int client)
{
	json_t *task = json_loadfd(client, JSON_DISABLE_EOF_CHECK, NULL);
	pid_t drill;

	dup2(client, STDOUT_FILENO);
	dup2(client, STDERR_FILENO);
	drill = mg_fork();
	if (!drill)
		become_drill(cluster, client, task);
	poll((struct pollfd[]){ { client, 0, 0 }, { pidfd_open(drill, 0), POLLIN, 0 } }, 2, -1);
	kill(drill, SIGTERM);
	mg_wait(drill);
}
