// SPDX-License-Identifier: MIT
/* The daemon's hold on the sandbox of this boot: see tools/sandbox/sandbox.h. */
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "node.h"
#include "protocol.h"
#include "tools/sandbox/sandbox.h"
#include "util/unix.h"

#define START_PATIENCE_MS 30000

static int explain_no_fuse(struct mg_node *node, struct mg_why *why)
{
	const char *reason =
		mg_fuse_obstacle() ?:
			"mounting it failed; install fuse3, or in Docker add --cap-add SYS_ADMIN --security-opt apparmor=unconfined";

	if (!node->settings.tries_fuse)
		reason = "the node has the setting transport=socket; leave that out";
	return mg_fail(why, -EOPNOTSUPP, "cannot make the sandbox: it needs FUSE, and %s", reason);
}

/* Its pid for us, or 0 once it is gone. */
static pid_t pid_of(int pidfd)
{
	char path[64], line[256];
	long pid = 0;
	FILE *info;

	snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", pidfd);
	info = fopen(path, "re");
	if (!info)
		return 0;
	while (!pid && fgets(line, sizeof(line), info))
		if (!strncmp(line, "Pid:", strlen("Pid:")))
			pid = strtol(line + strlen("Pid:"), NULL, 10);
	fclose(info);
	return max(pid, 0l);
}

/* @fds become its standard error, the lifeline and the listener. Returns its pid, or -errno. */
static pid_t launch(struct mg_node *node, bool has_network, const char *hidden, const int fds[3])
{
	char program[PATH_MAX], clock[32];
	char *argv[] = { program,
			 has_network ? "boot-with-network" : "boot",
			 (char *)node->dir,
			 (char *)hidden,
			 node->boot_id,
			 clock,
			 NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid;
	int error;

	if (mg_tree_path(program, MG_SELF, 1, MG_SANDBOX_PROGRAM))
		return -ENOENT;
	snprintf(clock, sizeof(clock), "%lld", (long long)mg_host_inner_clock(node->host));
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fds[0], STDERR_FILENO);
	posix_spawn_file_actions_adddup2(&actions, fds[1], MG_INIT_LIFELINE);
	posix_spawn_file_actions_adddup2(&actions, fds[2], MG_INIT_LISTENER);
	posix_spawn_file_actions_addclosefrom_np(&actions, MG_INIT_LISTENER + 1);
	error = posix_spawn(&pid, program, &actions, &attributes, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	return error ? -error : pid;
}

/* bubblewrap's own words say what failed, but not what to do. */
static int explain_failure(int errors, struct mg_why *why)
{
	char text[sizeof(why->text)] = "";

	if (read(errors, text, sizeof(text) - 1) <= 0)
		return mg_fail(
			why, -ETIMEDOUT,
			"cannot make the sandbox: it did not start in %d s; does a mount of the host hang?",
			START_PATIENCE_MS / 1000);
	return mg_fail(why, -EPERM, "cannot make the sandbox: %.*s%s", (int)strcspn(text, "\n"),
		       text,
		       strncmp(text, "bwrap:", strlen("bwrap:")) ?
			       "" :
			       ". A container or a security policy may forbid it; " MG_DOCKER_FIX);
}

static int await_init(struct mg_sandbox *sandbox, int errors, struct mg_why *why)
{
	struct mg_message ready;

	if (poll(&(struct pollfd){ sandbox->lifeline, POLLIN, 0 }, 1, START_PATIENCE_MS) > 0 &&
	    !mg_message_receive(sandbox->lifeline, &ready) && ready.nr_fds == 1) {
		sandbox->init = ready.fds[0];
		return 0;
	}
	kill(sandbox->launcher, SIGKILL);
	waitpid(sandbox->launcher, NULL, 0);
	fcntl(errors, F_SETFL, O_NONBLOCK);
	return explain_failure(errors, why);
}

static int start(struct mg_node *node, bool has_network, const char *hidden, struct mg_why *why)
{
	struct mg_sandbox *sandbox = &node->sandbox;
	int listener = mg_unix_socket(node->dir, MG_SHELL_SOCKET, SOCK_SEQPACKET, true);
	int lifeline[2] = { -1, -1 }, errors[2] = { -1, -1 }, ret = listener;

	if (ret >= 0)
		ret = socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, lifeline) ||
				      pipe2(errors, O_CLOEXEC) ?
			      mg_errno() :
			      launch(node, has_network, hidden,
				     (int[]){ errors[1], lifeline[1], listener });
	close(errors[1]);
	close(lifeline[1]);
	if (listener >= 0)
		close(listener);
	*sandbox = (struct mg_sandbox){ .launcher = ret,
					.lifeline = lifeline[0],
					.has_network = has_network };
	ret = ret < 0 ? mg_fail(why, -EIO, "cannot start " MG_SANDBOX_PROGRAM ": %s",
				strerror(-ret)) :
			await_init(sandbox, errors[0], why);
	close(errors[0]);
	if (ret) {
		close(lifeline[0]);
		sandbox->launcher = 0;
	}
	return ret;
}

/* What one shell has had hidden stays so for the others, until the reboot. */
static void add_hidden(struct mg_sandbox *sandbox, const char *paths)
{
	char *all;

	while (*paths) {
		int length = strcspn(paths, "\n");
		char line[PATH_MAX + 2];

		snprintf(line, sizeof(line), "\n%.*s\n", length, paths);
		if (length && !strstr(sandbox->hidden ?: "", line) &&
		    asprintf(&all, "%s%s", sandbox->hidden ?: "", line) > 0) {
			free(sandbox->hidden);
			sandbox->hidden = all;
		}
		paths += length + !!paths[length];
	}
}

int mg_node_open_sandbox(struct mg_node *node, bool has_network, const char *hidden,
			 json_t **result, struct mg_why *why)
{
	struct mg_sandbox *sandbox = &node->sandbox;
	char *all;
	int ret;

	if (!mg_host_has_fuse(node->host))
		return explain_no_fuse(node, why);
	if (sandbox->launcher && poll(&(struct pollfd){ sandbox->init, POLLIN, 0 }, 1, 0) > 0)
		mg_node_reap_sandbox(node);
	if (!sandbox->launcher) {
		ret = mg_folder_prepare_disk(node->dir);
		if (ret)
			return mg_fail(why, -EIO, "cannot make the sandbox's disk in /dev/shm: %s",
				       strerror(-ret));
		if (asprintf(&all, "%s\n%s", node->dir, hidden) < 0)
			return mg_fail(why, -ENOMEM, "out of memory");
		ret = start(node, has_network, all, why);
		free(all);
		if (ret)
			return ret;
		mg_node_move_stuck(node);
	}
	if (has_network != sandbox->has_network)
		return mg_fail(
			why, -EINVAL,
			"this boot's first shell ran %s --network: do the same, or run 'mockgpu reboot' first",
			has_network ? "without" : "with");
	add_hidden(sandbox, node->dir);
	add_hidden(sandbox, hidden);
	*result = json_pack("{si ss}", "init", pid_of(sandbox->init), "hidden", sandbox->hidden);
	return *result ? 0 :
			 mg_fail(why, -EINVAL, "the node's folder has a name that is not UTF-8");
}

pid_t mg_node_spawn_inside(struct mg_node *node, char *const *argv, int input, int *pidfd)
{
	/* It writes nothing, and our /dev/null is the host's own. */
	const struct mg_spawn spawn = { .flags = MG_SPAWN_AT_ONCE | MG_SPAWN_DETACHED,
					.streams = { input, input, input },
					.folder = "/",
					.argv = argv,
					.envp = (char *[]){ NULL } };
	struct mg_message started;
	int socket = mg_sandbox_spawn(node->dir, &spawn, &started);
	pid_t pid;

	if (socket < 0)
		return 0;
	close(socket);
	pid = pid_of(started.fds[0]);
	if (pid)
		*pidfd = started.fds[0];
	else
		mg_message_close(&started);
	return pid;
}

/* Once its lifeline has closed, the init has dealt every other process its SIGKILL. */
void mg_node_kill_sandbox(struct mg_node *node)
{
	struct mg_sandbox *sandbox = &node->sandbox;

	if (!sandbox->launcher)
		return;
	shutdown(sandbox->lifeline, SHUT_WR);
	poll(&(struct pollfd){ sandbox->lifeline, POLLIN, 0 }, 1, START_PATIENCE_MS);
	pidfd_send_signal(sandbox->init, SIGKILL, NULL, 0);
}

void mg_node_reap_sandbox(struct mg_node *node)
{
	struct mg_sandbox *sandbox = &node->sandbox;

	if (!sandbox->launcher)
		return;
	waitpid(sandbox->launcher, NULL, 0);
	close(sandbox->lifeline);
	close(sandbox->init);
	free(sandbox->hidden);
	*sandbox = (struct mg_sandbox){ 0 };
}
