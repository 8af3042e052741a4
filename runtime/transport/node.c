// SPDX-License-Identifier: MIT
/* Finding the process's node, or starting a private one, and talking on its device socket. */
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>

#include "internal.h"
#include "util/tree.h"
#include "util/unix.h"

static struct {
	pthread_once_t once;
	char daemon[PATH_MAX];
	char dir[PATH_MAX];
	struct mg_why failure; /* if @dir is empty */
} node = { .once = PTHREAD_ONCE_INIT };

/* Leaves what it printed in @text: its folder, or why it did not start. */
static void run_daemon(const char *program, char *text, size_t size)
{
	char owner[32], *argv[] = { "mockgpud", owner, NULL };
	posix_spawn_file_actions_t actions;
	ssize_t length = 0;
	int out[2];
	pid_t pid;

	if (pipe2(out, O_CLOEXEC)) {
		snprintf(text, size, "%m");
		return;
	}
	snprintf(owner, sizeof(owner), "--owner=%d", getpid());
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, out[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, out[1], STDERR_FILENO);
	errno = posix_spawn(&pid, program, &actions, NULL, argv, environ);
	if (errno) {
		snprintf(text, size, "cannot run its daemon: %m");
		pid = 0;
	}
	posix_spawn_file_actions_destroy(&actions);
	close(out[1]);
	if (pid) {
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
		length = TEMP_FAILURE_RETRY(read(out[0], text, size - 1));
		text[max(length, 0l)] = '\0';
	}
	close(out[0]);
}

/* At once, since the library's path may be relative to a folder that the program then leaves. */
__attribute__((constructor)) static void find_daemon(void)
{
	Dl_info library;

	if (!dladdr(&node, &library) ||
	    mg_tree_path(node.daemon, library.dli_fname, 2, MG_PRIVATE_DIR "/mockgpud"))
		node.daemon[0] = '\0';
}

static void start_private_node(void)
{
	char text[PATH_MAX] = "", *cause = text;

	run_daemon(node.daemon, text, sizeof(text));
	if (!strncmp(cause, "mockgpu: ", strlen("mockgpu: ")))
		cause += strlen("mockgpu: ");
	if (*text == '/' && !access(text, F_OK))
		memcpy(node.dir, text, sizeof(node.dir));
	else
		mg_fail(&node.failure, 0, "cannot start a private node: %.*s",
			(int)strcspn(cause, "\n"), cause);
}

static void find_node(void)
{
	const char *named = getenv(MG_NODE_VARIABLE);

	if ((!named || !*named) && !access(MG_INSIDE_NODE "/" MG_DEVICE_SOCKET, F_OK))
		named = MG_INSIDE_NODE;
	if (!named || !*named)
		start_private_node();
	else if (!realpath(named, node.dir))
		snprintf(node.dir, sizeof(node.dir), "%s", named);
}

const char *mg_node_folder(void)
{
	return mg_node_is_guest() ? MG_INSIDE_NODE : node.dir;
}

int mg_node_connect(void)
{
	int fd;

	pthread_once(&node.once, find_node);
	if (!*node.dir)
		return mg_fail(&mg_detail, -ENOENT, "%s", node.failure.text);
	fd = mg_unix_socket(node.dir, MG_DEVICE_SOCKET, SOCK_SEQPACKET, false);
	if (fd == -ENOENT || fd == -ECONNREFUSED)
		return mg_fail(
			&mg_detail, fd,
			"the node in %s is not up: start it with 'mockgpu up', or unset " MG_NODE_VARIABLE,
			node.dir);
	return fd < 0 ? mg_fail(&mg_detail, fd, "cannot reach the node in %s: %s", node.dir,
				strerror(-fd)) :
			fd;
}

int mg_node_request(int socket, struct mg_socket_message *message, size_t payload, int *passed_fd)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	struct iovec data = { message, sizeof(*message) };
	struct msghdr packet = { .msg_iov = &data, .msg_iovlen = 1, .msg_control = control };

	message->result = 0;
	message->pad = 0;
	if (TEMP_FAILURE_RETRY(
		    send(socket, message, MG_SOCKET_HEADER_SIZE + payload, MSG_NOSIGNAL)) < 0)
		return -ENODEV;
	do {
		packet.msg_controllen = sizeof(control);
		if (TEMP_FAILURE_RETRY(recvmsg(socket, &packet, MSG_CMSG_CLOEXEC)) <= 0) {
			/* Or the next request would take this one's reply for its own. */
			shutdown(socket, SHUT_WR);
			return -ENODEV;
		}
	} while (message->op == MG_SOCKET_READABLE);
	if (passed_fd && !CMSG_FIRSTHDR(&packet))
		return -EMFILE;
	if (passed_fd)
		memcpy(passed_fd, CMSG_DATA((struct cmsghdr *)control), sizeof(int));
	return message->result;
}

int mg_node_aperture(int *aperture, int *lifeline)
{
	struct mg_socket_message message = { .op = MG_SOCKET_APERTURE };
	int socket, ret;

	*lifeline = -1;
	if (mg_node_is_guest())
		return mg_kernel_aperture(aperture);
	socket = mg_node_connect();
	if (socket < 0)
		return socket;
	ret = mg_node_request(socket, &message, 0, aperture);
	if (ret)
		close(socket);
	else
		*lifeline = socket;
	return ret;
}

bool mg_node_is_dead(int lifeline)
{
	struct pollfd hangup = { lifeline, POLLRDHUP, 0 };

	return poll(&hangup, 1, 0) > 0;
}
