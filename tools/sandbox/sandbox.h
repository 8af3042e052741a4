/* SPDX-License-Identifier: MIT */
/*
 * The sandbox, as the daemon and "mockgpu shell" see it.
 *
 * For a boot's first shell the daemon runs "mockgpu-sandbox boot", which puts a root folder
 * together and becomes bubblewrap, whose child is the init. Each shell then has its working folder
 * mounted by "mockgpu-sandbox share", connects to the init, and asks it to spawn a command. The
 * init has no more privilege than those commands: all mounting is done from outside.
 */
#ifndef MG_TOOLS_SANDBOX_H
#define MG_TOOLS_SANDBOX_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "uapi/socket.h"
#include "util/tree.h"

#define MG_SANDBOX_PROGRAM "mockgpu-sandbox"
#define MG_EXIT_NO_SANDBOX 3
#define MG_EXIT_REBOOTED 255
#define MG_DOCKER_FIX \
	"in Docker, add --device /dev/fuse --cap-add SYS_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined --security-opt systempaths=unconfined"

/* In the node's folder. */
#define MG_SHELL_SOCKET "shell.sock"
#define MG_DRILL_SOCKET "drill.sock" /* only in a cluster: see tools/cluster/relay.c */
#define MG_DISK_DIR "disk"
#define MG_WORK_DIR MG_DISK_DIR "/work"
#define MG_STAGE_DIR "stage"

/* Inside: our built tree. */
#define MG_INSIDE_TOP MG_INSIDE_NODE "/tree"
#define MG_INSIDE_PRIVATE MG_INSIDE_NODE "/lib"
#define MG_INSIDE_PATH "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
#define MG_INSIDE_MODULES MG_INSIDE_NODE "/modules"

/* What the init inherits. It ends when the daemon's end of the lifeline closes. */
enum {
	MG_INIT_LIFELINE = 3,
	MG_INIT_LISTENER,
};

enum mg_message_kind {
	/* To the init. A connection that closes early takes its command's process group along. */
	MG_MESSAGE_SPAWN, /* value: MG_SPAWN_*; carries the three streams and a file of words */
	MG_MESSAGE_SIGNAL, /* value: the signal, for the process group */
	/* From it. */
	MG_MESSAGE_STARTED, /* carries a pidfd, then the terminal's master if one was asked for */
	MG_MESSAGE_FAILED, /* value: an errno */
	MG_MESSAGE_ENDED, /* value: the wait status */
	/* To "mockgpu-sandbox share", and back. */
	MG_MESSAGE_DEVICES, /* carries the streams that are devices */
};

/* The streams that are terminals are replaced by a new one, which is like that of stream 0. */
#define MG_SPAWN_TERMINAL 1
/* Does not wait for the boot script, which may itself be waiting for the daemon. */
#define MG_SPAWN_AT_ONCE 2
/* The command outlives the connection. */
#define MG_SPAWN_DETACHED 4

#define MG_MESSAGE_FDS 4

struct mg_message {
	int32_t kind, value;
	uint32_t umask, nr_arguments; /* of a spawn */
	uint32_t nr_fds;
	int fds[MG_MESSAGE_FDS];
};

struct mg_spawn {
	int flags;
	mode_t umask;
	int streams[3];
	const char *folder;
	char *const *argv, *const *envp;
};

/* message.c: each returns 0 or -errno, and -EPIPE once the other end is gone. */
int mg_message_send(int socket, const struct mg_message *message);
int mg_message_receive(int socket, struct mg_message *message);
void mg_message_close(struct mg_message *message);
/* Asks the init of the node in @dir. Returns the connection, with the answer in @started. */
int mg_sandbox_spawn(const char *dir, const struct mg_spawn *spawn, struct mg_message *started);

/* share.c: such a folder is not shared, since the node's own files would be lost under it. */
bool mg_is_system_folder(const char *folder);
#define MG_NOT_SHARED "%s is not shared with the host: no change there reaches it"

/* terminal.c: joins the user's terminal to one in the sandbox. */
bool mg_terminal_is_ours(void);
void mg_terminal_resize(int master);
/* Copies both ways until one of the two descriptors in @wakers is readable. */
void mg_terminal_relay(int master, const int wakers[2]);
/* Shows what is left, and puts the user's terminal back as it was. */
void mg_terminal_leave(int master);

#endif
