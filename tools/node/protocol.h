/* SPDX-License-Identifier: MIT */
/*
 * What "mockgpu" and the node's daemon agree on.
 *
 * On the control socket a client sends one JSON object, whose "op" names the request, and shuts
 * its side. The answer is an object with "result", or with "error" and the exit "status" to give.
 */
#ifndef MG_TOOLS_NODE_PROTOCOL_H
#define MG_TOOLS_NODE_PROTOCOL_H

#include <argp.h>
#include <limits.h>
#include <stdbool.h>

#define MG_CONTROL_SOCKET "control.sock"
#define MG_NODE_FILE "node.json"
#define MG_LOCK_FILE "node.lock"
#define MG_DAEMON_LOG "daemon.log"
#define MG_GUEST_DIR "guest"
#define MG_STUCK_PROGRAM "mockgpu-stuck"

/* In an emulated guest, patience is this many times longer. */
#define MG_GUEST_SLOWNESS 15

#define MG_EXIT_REFUSED 1
#define MG_EXIT_USAGE 2

/* The node options. Each but the first sets the key of a config file that is named last. */
#define MG_NODE_OPTIONS(X)                                                                        \
	X(CONFIG, "config", "FILE|PRESET", "Settings from a YAML file, or hgx or recorded", NULL) \
	X(GPUS, "gpus", "N", "How many GPUs the node has, up to 16 (1)", "gpus")                  \
	X(MODEL, "model", "NAME", "Their model (h100); 'mockgpu models' lists them", "model")     \
	X(FAULT, "fault", "SPEC", "Inject this at the start; may be repeated", "faults")          \
	X(SEED, "seed", "N", "The same seed gives the same faults (0)", "seed")                   \
	X(SET, "set", "KEY=VALUE", "Any one setting of a config file, such as kernel_limit=2s",   \
	  NULL)

#define MG_OPTION_KEY(id, ...) MG_OPTION_##id,
enum {
	MG_BEFORE_NODE_OPTIONS = 0x100,
	MG_NODE_OPTIONS(MG_OPTION_KEY) MG_AFTER_NODE_OPTIONS
};

#define MG_ARGP_OPTION(id, name, argument, help, key) \
	{ name, MG_OPTION_##id, argument, 0, help, 0 },

/* folder.c: a node's folder. Its lock is held for as long as anything of the node is left. */
int mg_folder_lock(const char *dir);
/* Makes a new one where private nodes go. After a failure errno has the cause. */
bool mg_folder_make_private(char dir[PATH_MAX]);
bool mg_folder_answers(const char *dir);
/* Removes the mount and the sockets that a node has left. The caller holds the lock. */
void mg_folder_tidy(const char *dir);
void mg_folder_remove(const char *dir);
/* Follows no link, and enters no other file system. */
void mg_remove_tree(const char *path);
/* Removes the disk and the logs of its guest. */
void mg_folder_drop_guest(const char *dir);
/* Readies the place where the sandbox keeps its changes. Returns 0 or -errno. */
int mg_folder_prepare_disk(const char *dir);

#endif
