// SPDX-License-Identifier: MIT
/* Messages to and from the init, with the descriptors that they carry. */
#include <sys/mman.h>

#include "sandbox.h"
#include "util/unix.h"

#define CONTROL_SIZE CMSG_SPACE(MG_MESSAGE_FDS * sizeof(int))

int mg_message_send(int socket, const struct mg_message *message)
{
	_Alignas(struct cmsghdr) char control[CONTROL_SIZE] = { 0 };
	struct cmsghdr *rights = (struct cmsghdr *)control;
	size_t size = message->nr_fds * sizeof(int);
	struct iovec data = { (void *)message, sizeof(*message) };
	const struct msghdr packet = { .msg_iov = &data,
				       .msg_iovlen = 1,
				       .msg_control = control,
				       .msg_controllen = size ? CMSG_SPACE(size) : 0 };

	rights->cmsg_len = CMSG_LEN(size);
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(rights), message->fds, size);
	if (TEMP_FAILURE_RETRY(sendmsg(socket, &packet, MSG_NOSIGNAL)) >= 0)
		return 0;
	return errno == ECONNRESET ? -EPIPE : mg_errno();
}

int mg_message_receive(int socket, struct mg_message *message)
{
	_Alignas(struct cmsghdr) char control[CONTROL_SIZE];
	struct iovec data = { message, sizeof(*message) };
	struct msghdr packet = { .msg_iov = &data,
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control) };
	ssize_t size = TEMP_FAILURE_RETRY(recvmsg(socket, &packet, MSG_CMSG_CLOEXEC));
	const struct cmsghdr *rights = size > 0 ? CMSG_FIRSTHDR(&packet) : NULL;

	message->nr_fds = rights ? (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int) : 0;
	if (rights)
		memcpy(message->fds, CMSG_DATA(rights), message->nr_fds * sizeof(int));
	if (size == sizeof(*message))
		return 0;
	mg_message_close(message);
	return -EPIPE;
}

void mg_message_close(struct mg_message *message)
{
	while (message->nr_fds)
		close(message->fds[--message->nr_fds]);
}

static int put_words(int file, char *const *words)
{
	int count;

	for (count = 0; words[count]; count++)
		if (dprintf(file, "%s%c", words[count], '\0') < 0)
			return mg_errno();
	return count;
}

/* The words are the folder, the arguments and the environment. A file holds any number. */
static int send_spawn(int socket, const struct mg_spawn *spawn)
{
	struct mg_message message = { .kind = MG_MESSAGE_SPAWN,
				      .value = spawn->flags,
				      .umask = spawn->umask,
				      .nr_fds = MG_MESSAGE_FDS };
	int file = memfd_create("mockgpu-command", MFD_CLOEXEC), ret;

	if (file < 0)
		return mg_errno();
	memcpy(message.fds, spawn->streams, sizeof(spawn->streams));
	message.fds[ARRAY_SIZE(spawn->streams)] = file;
	ret = put_words(file, (char *[]){ (char *)spawn->folder, NULL });
	if (ret >= 0)
		message.nr_arguments = ret = put_words(file, spawn->argv);
	if (ret >= 0)
		ret = put_words(file, spawn->envp);
	if (ret >= 0)
		ret = lseek(file, 0, SEEK_SET) ? mg_errno() : mg_message_send(socket, &message);
	close(file);
	return ret;
}

int mg_sandbox_spawn(const char *dir, const struct mg_spawn *spawn, struct mg_message *started)
{
	int socket = mg_unix_socket(dir, MG_SHELL_SOCKET, SOCK_SEQPACKET, false), ret;

	if (socket < 0)
		return socket == -ECONNREFUSED || socket == -ENOENT ? -EPIPE : socket;
	ret = send_spawn(socket, spawn) ?: mg_message_receive(socket, started);
	if (!ret && started->kind == MG_MESSAGE_FAILED)
		ret = -started->value;
	if (ret)
		close(socket);
	return ret ?: socket;
}
