// SPDX-License-Identifier: MIT
/* Locking and tidying a node's folder. */
#include <fnmatch.h>
#include <fts.h>
#include <limits.h>
#include <linux/magic.h>
#include <spawn.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>

#include "protocol.h"
#include "tools/sandbox/sandbox.h"
#include "util/unix.h"

#define SPARE_DISK "/dev/shm/mockgpu-disk-"

static const char *join(char path[PATH_MAX], const char *dir, const char *name)
{
	snprintf(path, PATH_MAX, "%s/%s", dir, name);
	return path;
}

bool mg_folder_make_private(char dir[PATH_MAX])
{
	const char *places[] = { getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp" };
	char pattern[PATH_MAX];

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		if (!places[i] || !*places[i])
			continue;
		snprintf(pattern, sizeof(pattern), "%s/mockgpu-XXXXXX", places[i]);
		if (mkdtemp(pattern) && realpath(pattern, dir))
			return true;
	}
	return false;
}

/* Returns the descriptor that holds it, or -errno. */
int mg_folder_lock(const char *dir)
{
	char path[PATH_MAX];
	int fd = open(join(path, dir, MG_LOCK_FILE), O_RDWR | O_CREAT | O_CLOEXEC, 0600), ret;

	if (fd < 0)
		return mg_errno();
	if (!TEMP_FAILURE_RETRY(flock(fd, LOCK_EX | LOCK_NB)))
		return fd;
	ret = mg_errno();
	close(fd);
	return ret;
}

/* A daemon that has just been killed may still be connected to, so this waits for a word from it. */
bool mg_folder_answers(const char *dir)
{
	int fd = mg_unix_socket(dir, MG_CONTROL_SOCKET, SOCK_STREAM, false);
	bool answers;
	char byte;

	if (fd < 0)
		return false;
	answers = !shutdown(fd, SHUT_WR) && read(fd, &byte, 1) == 1;
	close(fd);
	return answers;
}

static void unmount(const char *path)
{
	char *argv[] = { "fusermount3", "-uzq", "--", (char *)path, NULL };
	pid_t helper;

	if (umount2(path, MNT_DETACH | UMOUNT_NOFOLLOW) &&
	    !posix_spawnp(&helper, argv[0], NULL, NULL, argv, environ))
		waitpid(helper, NULL, 0);
}

/* An overlay leaves folders that even their owner may not open. */
void mg_remove_tree(const char *path)
{
	const FTSENT *entry;
	FTS *tree;

	if (!remove(path) || errno == ENOENT)
		return;
	tree = fts_open((char *[]){ (char *)path, NULL }, FTS_PHYSICAL | FTS_XDEV | FTS_NOCHDIR,
			NULL);
	if (!tree)
		return;
	while ((entry = fts_read(tree))) {
		if (entry->fts_info == FTS_D)
			chmod(entry->fts_path, 0700);
		else
			remove(entry->fts_path);
	}
	fts_close(tree);
}

/* A container's root folder is the usual one. */
static bool can_back_an_overlay(const char *dir)
{
	static const long unfit[] = { OVERLAYFS_SUPER_MAGIC, NFS_SUPER_MAGIC,
				      FUSE_SUPER_MAGIC,	     V9FS_MAGIC,
				      SMB2_SUPER_MAGIC,	     MSDOS_SUPER_MAGIC,
				      ECRYPTFS_SUPER_MAGIC };
	struct statfs system = { 0 };

	statfs(dir, &system);
	for (size_t i = 0; i < ARRAY_SIZE(unfit); i++)
		if (system.f_type == unfit[i])
			return false;
	return true;
}

int mg_folder_prepare_disk(const char *dir)
{
	char path[PATH_MAX], spare[] = SPARE_DISK "XXXXXX";

	mg_remove_tree(join(path, dir, MG_WORK_DIR));
	if (!access(join(path, dir, MG_DISK_DIR), F_OK) || can_back_an_overlay(dir))
		return 0;
	return !mkdtemp(spare) || symlink(spare, path) ? mg_errno() : 0;
}

static void tidy_disk(const char *dir)
{
	char path[PATH_MAX], spare[PATH_MAX] = "";

	mg_remove_tree(join(path, dir, MG_WORK_DIR));
	if (readlink(join(path, dir, MG_DISK_DIR), spare, sizeof(spare) - 1) < 0 ||
	    fnmatch(SPARE_DISK "??????", spare, FNM_PATHNAME))
		return;
	mg_remove_tree(spare);
	unlink(path);
}

void mg_folder_drop_guest(const char *dir)
{
	char path[PATH_MAX];

	mg_remove_tree(join(path, dir, MG_GUEST_DIR));
}

void mg_folder_tidy(const char *dir)
{
	char path[PATH_MAX];

	unlink(join(path, dir, MG_CONTROL_SOCKET));
	unlink(join(path, dir, MG_SYSTEM_SOCKET));
	unlink(join(path, dir, MG_DEVICE_SOCKET));
	unlink(join(path, dir, MG_SHELL_SOCKET));
	rmdir(join(path, dir, MG_STAGE_DIR));
	tidy_disk(dir);
	mg_folder_drop_guest(dir);
	if (rmdir(join(path, dir, MG_FUSE_DIR)) && errno != ENOENT) {
		unmount(path);
		rmdir(path);
	}
}

/* A private node's, once it is tidy. */
void mg_folder_remove(const char *dir)
{
	char path[PATH_MAX];

	mg_remove_tree(join(path, dir, MG_DISK_DIR));
	unlink(join(path, dir, MG_DAEMON_LOG));
	unlink(join(path, dir, MG_LOCK_FILE));
	rmdir(dir);
}
