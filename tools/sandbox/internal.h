/* SPDX-License-Identifier: MIT */
/*
 * mockgpu-sandbox. It is short-lived: it frees nothing, and its first failure ends it.
 *
 * A boot works in a stage, a tmpfs that only its own mount namespace has, and is its current folder.
 */
#ifndef MG_TOOLS_SANDBOX_INTERNAL_H
#define MG_TOOLS_SANDBOX_INTERNAL_H

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"
#include "util/error.h"

/* In the stage. A path of the sandbox is appended to each. */
#define MG_ROOT "root" /* what becomes "/" */
#define MG_LAYER "layer" /* our files and whiteouts, which lie over the host's */

/* A link that leads nowhere. Mounted on a file, it makes that file absent. */
#define MG_ABSENT MG_INSIDE_NODE "/absent"

struct mg_boot {
	const char *dir; /* the node's */
	const char *id;
	int64_t clock_ns; /* what the node's clock is ahead of our monotonic one */
	const char *top; /* of our built tree */
	bool has_network;
	bool is_privileged; /* the host's root, who can change any file's copy */
	char **hidden;
};

/* files.c */
_Noreturn __printf(1, 2) void mg_give_up(const char *format, ...);
__printf(1, 2) char *mg_text(const char *format, ...);
/* Whether @path is @folder or lies in it. */
bool mg_is_within(const char *path, const char *folder);
bool mg_is_folder(const char *path);
/* With its parents. Returns @path. */
const char *mg_make_folder(const char *path);
void mg_make_parents(const char *path);
void mg_make_link(const char *target, const char *path);
void mg_write_file(const char *path, const void *bytes, size_t size);
void mg_make_file(const char *path, const char *text);
/* NULL if it cannot be read. */
char *mg_read_file(const char *path, size_t *size);
/* Leaves what is at @to alone. Fails for a large file too. */
bool mg_copy_file(const char *from, const char *to);
/* The names in a folder, ending in NULL; none if it cannot be read. */
char **mg_list(const char *folder);
/* Makes @to if need be. @attributes are MOUNT_ATTR_*. Returns 0 or -errno. */
int mg_try_bind(const char *from, const char *to, uint64_t attributes);
void mg_bind(const char *from, const char *to, uint64_t attributes);
void mg_mount_tmpfs(const char *path, const char *options);

/* mirror.c */
void mg_mirror_host(const struct mg_boot *boot);

/* furnish.c */
void mg_furnish_layer(const struct mg_boot *boot);
/* Without what stands in for the kernel. */
void mg_furnish_guest(const char *top);

/* root.c */
void mg_assemble_root(const struct mg_boot *boot);

/* confine.c */
_Noreturn void mg_boot_sandbox(struct mg_boot *boot);

/* streams.c: the shell's streams that are devices. They come and go back on standard input. */
struct mg_streams {
	struct mg_message message;
	const char *paths[MG_MESSAGE_FDS];
	bool was_exposed[MG_MESSAGE_FDS];
};

/* These three are called on the host, in our copy of its mounts, and in the sandbox. */
void mg_streams_take(struct mg_streams *streams);
void mg_streams_reopen(const struct mg_streams *streams);
void mg_streams_give_back(const struct mg_streams *streams);

/* share.c */
/* Such a folder is not shared, since the node's own files would be lost under it. */
bool mg_is_system_folder(const char *folder);
#define MG_NOT_SHARED "%s is not shared with the host: no change there reaches it"
/* Covers a path of the host, and its second name if it lies in the built tree at @top. */
void mg_hide(const char *top, const char *path);
void mg_share_folder(const char *top, const char *init, char **hidden);

#endif
