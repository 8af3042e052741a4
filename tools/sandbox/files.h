/* SPDX-License-Identifier: MIT */
/* Small steps on files and mounts, for programs that free nothing and end at their first failure. */
#ifndef MG_TOOLS_SANDBOX_FILES_H
#define MG_TOOLS_SANDBOX_FILES_H

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"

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

#endif
