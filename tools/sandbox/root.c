// SPDX-License-Identifier: MIT
/* The sandbox's root folder: the host's files, and over them the node's own /dev, /sys and /run. */
#include "internal.h"

#define READ_ONLY (MOUNT_ATTR_RDONLY | MOUNT_ATTR_NODEV)

static const char *const harmless_devices[] = {
	"null", "zero", "full", "random", "urandom", "tty"
};
static const char *const node_sockets[] = { MG_DEVICE_SOCKET, MG_SYSTEM_SOCKET, MG_DRILL_SOCKET };
static const char *const tree_folders[] = { "bin", "include", "lib" };
static const char *const logs[] = { "syslog", "kern.log" };

static void add_devices(const char *fs)
{
	mg_bind(mg_text("%s/dev", fs), MG_ROOT "/dev", 0);
	/* Read-only, so that their modes are safe. A device takes writes all the same. */
	for (size_t i = 0; i < ARRAY_SIZE(harmless_devices); i++)
		mg_bind(mg_text("/dev/%s", harmless_devices[i]),
			mg_text(MG_ROOT "/dev/%s", harmless_devices[i]), MOUNT_ATTR_RDONLY);
	mg_mount_tmpfs(MG_ROOT "/dev/shm", "mode=1777");
	if (mount("devpts", MG_ROOT "/dev/pts", "devpts", MS_NOSUID | MS_NOEXEC,
		  "newinstance,ptmxmode=0666,mode=0620"))
		mg_give_up("cannot mount /dev/pts: %m");
}

static void add_sys(const char *fs)
{
	mg_bind(mg_text("%s/sys", fs), MG_ROOT "/sys", 0);
	if (mg_is_folder("/sys/devices/system"))
		mg_bind("/sys/devices/system", MG_ROOT "/sys/devices/system", READ_ONLY);
}

static void add_run(const struct mg_boot *boot, const char *fs)
{
	mg_mount_tmpfs(MG_ROOT "/run", "mode=755");
	chmod(mg_make_folder(MG_ROOT "/run/lock"), 01777);
	mg_bind(mg_make_folder("node"), MG_ROOT MG_INSIDE_NODE, READ_ONLY);
	/* The mount points are made through the stage's own name for that folder. */
	for (size_t i = 0; i < ARRAY_SIZE(node_sockets); i++) {
		const char *socket = mg_text("%s/%s", boot->dir, node_sockets[i]);

		if (access(socket, F_OK))
			continue;
		mg_make_file(mg_text("node/%s", node_sockets[i]), "");
		mg_bind(socket, mg_text(MG_ROOT MG_INSIDE_NODE "/%s", node_sockets[i]), READ_ONLY);
	}
	for (size_t i = 0; i < ARRAY_SIZE(tree_folders); i++) {
		mg_make_folder(mg_text("node/tree/%s", tree_folders[i]));
		mg_bind(mg_text("%s/%s", boot->top, tree_folders[i]),
			mg_text(MG_ROOT MG_INSIDE_TOP "/%s", tree_folders[i]), READ_ONLY);
	}
	mg_make_file("node/modules", "");
	mg_bind(mg_text("%s/proc/modules", fs), MG_ROOT MG_INSIDE_MODULES, READ_ONLY);
	mg_make_link("/", "node/" MG_FUSE_DIR);
	mg_make_link("tree/" MG_PRIVATE_DIR, "node/lib");
	mg_make_link("/proc/absent", "node/absent");
}

/* The host's logs would tell of the host's kernel. */
static void add_logs(const struct mg_boot *boot, const char *fs)
{
	mg_bind(mg_make_folder(mg_text("%s/" MG_DISK_DIR "/log", boot->dir)), MG_ROOT "/var/log",
		MOUNT_ATTR_NODEV);
	for (size_t i = 0; i < ARRAY_SIZE(logs); i++)
		mg_bind(mg_text("%s/var/log/%s", fs, logs[i]),
			mg_text(MG_ROOT "/var/log/%s", logs[i]), 0);
}

void mg_assemble_root(const struct mg_boot *boot)
{
	const char *fs = mg_text("%s/" MG_FUSE_DIR, boot->dir);
	const char *stage = mg_text("%s/" MG_STAGE_DIR, boot->dir);
	struct mount_attr read_only = { .attr_set = MOUNT_ATTR_RDONLY };

	mg_mount_tmpfs(stage, "mode=755");
	if (chdir(stage))
		mg_give_up("cannot enter %s: %m", stage);
	mg_mount_tmpfs(MG_ROOT, "mode=755");
	mg_furnish_layer(boot);
	mg_mirror_host(boot);
	add_devices(fs);
	add_sys(fs);
	add_run(boot, fs);
	add_logs(boot, fs);
	mg_make_folder(MG_ROOT "/proc");
	if (mount_setattr(AT_FDCWD, MG_ROOT, 0, &read_only, sizeof(read_only)))
		mg_give_up("cannot make the root folder read-only: %m");
}
