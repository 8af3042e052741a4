// SPDX-License-Identifier: MIT
/* The stuck-client fault: starts mockgpu-stuck, and has the driver leave its call unanswered. */
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/pidfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "node.h"
#include "protocol.h"
#include "tools/sandbox/sandbox.h"

static pid_t spawn_outside(char *const *argv, int input, int *pidfd)
{
	posix_spawn_file_actions_t actions;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
	if (posix_spawn(&pid, argv[0], &actions, NULL, argv, environ))
		pid = 0;
	else
		*pidfd = pidfd_open(pid, 0);
	posix_spawn_file_actions_destroy(&actions);
	return pid;
}

/* It waits for its standard input to close, so that its call comes after the trap is set. */
static void start_stuck_client(struct mg_node *node, struct mg_stuck *stuck)
{
	char program[PATH_MAX], number[16];
	int gate[2];

	snprintf(number, sizeof(number), "%u", stuck->gpu);
	if (mg_tree_path(program, MG_SELF, 1, MG_STUCK_PROGRAM) || pipe2(gate, O_CLOEXEC))
		return;
	if (node->sandbox.launcher)
		stuck->pid =
			mg_node_spawn_inside(node,
					     (char *[]){ MG_INSIDE_PRIVATE "/" MG_STUCK_PROGRAM,
							 MG_INSIDE_NODE, number, NULL },
					     gate[0], &stuck->pidfd);
	else
		stuck->pid = spawn_outside((char *[]){ program, (char *)node->dir, number, NULL },
					   gate[0], &stuck->pidfd);
	if (stuck->pid)
		mg_host_trap_process(node->host, stuck->pid);
	close(gate[0]);
	close(gate[1]);
}

/* One in the sandbox is its init's to wait for. */
static void reap_stuck(const struct mg_stuck *stuck)
{
	siginfo_t info;

	waitid(P_PIDFD, stuck->pidfd, &info, WEXITED);
	close(stuck->pidfd);
}

static bool get_stuck(struct mg_node *node, struct mg_stuck *stuck)
{
	start_stuck_client(node, stuck);
	while (stuck->pid && !mg_host_has_trapped(node->host, stuck->pid)) {
		if (poll(&(struct pollfd){ stuck->pidfd, POLLIN, 0 }, 1, 1) > 0) {
			mg_host_free_process(node->host, stuck->pid);
			reap_stuck(stuck);
			return false;
		}
	}
	return stuck->pid;
}

void mg_node_stick_client(struct mg_node *node, unsigned int gpu)
{
	struct mg_stuck stuck = { .pidfd = -1, .gpu = gpu };

	if (node->nr_stuck < MG_MAX_STUCK &&
	    (mg_node_has_guest(node) ? mg_guest_stick_client(node, gpu) : get_stuck(node, &stuck)))
		node->stuck[node->nr_stuck++] = stuck;
}

/* One whose GPU takes no new client any more stays where it is. */
void mg_node_move_stuck(struct mg_node *node)
{
	for (unsigned int i = 0; i < node->nr_stuck; i++) {
		struct mg_stuck *outside = &node->stuck[i], inside = { .gpu = outside->gpu };

		if (!get_stuck(node, &inside))
			continue;
		mg_host_free_process(node->host, outside->pid);
		reap_stuck(outside);
		*outside = inside;
	}
}

/* Their calls have been answered. */
void mg_node_free_stuck(struct mg_node *node)
{
	while (node->nr_stuck)
		reap_stuck(&node->stuck[--node->nr_stuck]);
}
