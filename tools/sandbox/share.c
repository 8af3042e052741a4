// SPDX-License-Identifier: MIT
/* Mounts the current folder in a running sandbox, and covers what must not be seen there. */
#include <fnmatch.h>
#include <libgen.h>
#include <mntent.h>
#include <sched.h>

#include "internal.h"
#include "tools/node/protocol.h"

/* By its mode a cover is known again. */
#define COVER_MODE 01500
#define SOCKET_PATH_COLUMN 7

/* Neither these nor the folders that hold them are shared: the sandbox's own would be lost. */
static const struct {
	const char *path;
	bool with_all_inside;
} system_folders[] = {
	{ "/bin", true },      { "/boot", true },     { "/dev/pts", true },
	{ "/etc", true },      { "/lib", false },     { "/proc", true },
	{ "/sbin", true },     { "/sys", true },      { "/usr/bin", true },
	{ "/usr/lib", true },  { "/usr/sbin", true }, { "/usr/local/nvidia", true },
	{ "/var/lib", false }, { "/var/log", false }, { MG_INSIDE_NODE, true },
	{ "/root", false },    { "/tmp", false },     { "/var/tmp", false },
};

bool mg_is_system_folder(const char *folder)
{
	for (size_t i = 0; i < ARRAY_SIZE(system_folders); i++)
		if (mg_is_within(system_folders[i].path, folder) ||
		    (system_folders[i].with_all_inside &&
		     mg_is_within(folder, system_folders[i].path)))
			return true;
	return false;
}

/* The mounts that it covers keep their empty folders, or lsof would warn of each. */
static void cover_folder(const char *path)
{
	struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };
	const struct mntent *entry;
	FILE *table;

	mg_mount_tmpfs(path, mg_text("mode=%o", COVER_MODE));
	table = setmntent("/proc/1/mounts", "re");
	while (table && (entry = getmntent(table)))
		if (mg_is_within(entry->mnt_dir, path))
			mg_make_folder(entry->mnt_dir);
	if (table)
		endmntent(table);
	if (mount_setattr(AT_FDCWD, path, 0, &read_only, sizeof(read_only)))
		mg_give_up("cannot hide %s: %m", path);
}

static void cover(const char *path)
{
	struct stat status;
	int absent;

	if (stat(path, &status) || status.st_mode == (S_IFDIR | COVER_MODE))
		return;
	if (S_ISDIR(status.st_mode)) {
		cover_folder(path);
		return;
	}
	absent = open_tree(AT_FDCWD, MG_ABSENT, OPEN_TREE_CLONE | AT_SYMLINK_NOFOLLOW);
	if (absent < 0 || move_mount(absent, "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH))
		mg_give_up("cannot hide %s: %m", path);
	close(absent);
}

void mg_hide(const char *top, const char *path)
{
	cover(path);
	if (mg_is_within(path, top))
		cover(mg_text(MG_INSIDE_TOP "%s", path + strlen(top)));
}

/* @table is the host's /proc/net/unix. It has each socket's name as its server spelled it. */
static void cover_sockets(const char *folder, char *table)
{
	for (char *line; (line = strsep(&table, "\n"));) {
		const char *path;
		struct stat status;

		for (int column = 0; column < SOCKET_PATH_COLUMN; column++) {
			line += strcspn(line, " ");
			line += strspn(line, " ");
		}
		if (!*line || *line == '@')
			continue;
		path = realpath(*line == '/' ? line : mg_text("%s/%s", folder, line), NULL);
		if (path && mg_is_within(path, folder) && !stat(path, &status) &&
		    S_ISSOCK(status.st_mode))
			cover(path);
	}
}

/*
 * The host's nodes name their sockets through a descriptor, so they are found by the locks that
 * their daemons hold. Returns their folders, one on a line.
 */
static char *find_nodes(void)
{
	char *folders = mg_text("\n");

	for (char **pid = mg_list("/proc"); *pid; pid++) {
		const char *name = mg_read_file(mg_text("/proc/%s/comm", *pid), NULL);

		if (!name || strcmp(name, "mockgpud\n") != 0)
			continue;
		for (char **fd = mg_list(mg_text("/proc/%s/fd", *pid)); *fd; fd++) {
			char path[PATH_MAX] = "";

			if (readlink(mg_text("/proc/%s/fd/%s", *pid, *fd), path, sizeof(path) - 1) >
				    0 &&
			    fnmatch("/*/" MG_LOCK_FILE, path, 0) == 0)
				folders = mg_text("%s%s\n", folders, dirname(path));
		}
	}
	return folders;
}

static void cover_nodes(const char *folder, char *nodes)
{
	for (const char *node; (node = strsep(&nodes, "\n"));)
		if (mg_is_within(node, folder) && strcmp(node, folder) != 0 &&
		    !access(mg_text("%s/" MG_LOCK_FILE, node), F_OK))
			cover(node);
}

static void attach(int tree, const char *folder)
{
	struct mount_attr harmless = { .attr_set = MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV,
				       .propagation = MS_PRIVATE };
	struct stat outside, inside;

	if (!fstat(tree, &outside) && !stat(folder, &inside)) {
		if (inside.st_dev == outside.st_dev && inside.st_ino == outside.st_ino &&
		    !access(folder, W_OK))
			return;
		/* An earlier shell's, which the host has since removed. */
		if (!inside.st_nlink)
			umount2(folder, MNT_DETACH);
	}
	if (mount_setattr(tree, "", AT_EMPTY_PATH | AT_RECURSIVE, &harmless, sizeof(harmless)) ||
	    move_mount(tree, "", AT_FDCWD, mg_make_folder(folder), MOVE_MOUNT_F_EMPTY_PATH))
		mg_give_up("cannot mount the working folder, %s: %m", folder);
}

void mg_share_folder(const char *top, const char *init, char **hidden)
{
	int users = open(mg_text("/proc/%s/ns/user", init), O_RDONLY);
	int mounts = open(mg_text("/proc/%s/ns/mnt", init), O_RDONLY);
	char *sockets = mg_read_file("/proc/net/unix", NULL), folder[PATH_MAX];
	char *nodes = find_nodes();
	struct mg_streams streams;
	int tree;

	mg_streams_take(&streams);
	/* A copy of the host's mounts that belongs to the sandbox's user namespace can be cloned. */
	if (!getcwd(folder, sizeof(folder)) || users < 0 || mounts < 0 ||
	    setns(users, CLONE_NEWUSER) || unshare(CLONE_NEWNS))
		mg_give_up("cannot join the sandbox: %m");
	mg_streams_reopen(&streams);
	tree = open_tree(AT_FDCWD, ".", OPEN_TREE_CLONE | AT_RECURSIVE);
	if (tree < 0 || setns(mounts, CLONE_NEWNS))
		mg_give_up("cannot take %s into the sandbox: %m", folder);
	mg_streams_give_back(&streams);
	umask(022);
	if (!mg_is_system_folder(folder)) {
		attach(tree, folder);
		cover_sockets(folder, sockets);
	}
	for (; *hidden; hidden++)
		mg_hide(top, *hidden);
	if (mg_is_system_folder(folder))
		dprintf(STDERR_FILENO, MG_NOT_SHARED "\n", folder);
	else
		cover_nodes(folder, nodes);
}
