/* SPDX-License-Identifier: MIT */
/*
 * mockgpu-sandbox. It is short-lived: it frees nothing, and its first failure ends it.
 *
 * A boot works in a stage, a tmpfs that only its own mount namespace has, and is its current folder.
 */
#ifndef MG_TOOLS_SANDBOX_INTERNAL_H
#define MG_TOOLS_SANDBOX_INTERNAL_H

#include "guest.h"

struct mg_boot {
	const char *dir; /* the node's */
	const char *id;
	int64_t clock_ns; /* what the node's clock is ahead of our monotonic one */
	const char *top; /* of our built tree */
	bool has_network;
	bool is_privileged; /* the host's root, who can change any file's copy */
	char **hidden;
};

/* mirror.c */
void mg_mirror_host(const struct mg_boot *boot);

/* furnish.c */
void mg_furnish_layer(const struct mg_boot *boot);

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
void mg_share_folder(const char *top, const char *init, char **hidden);

#endif
