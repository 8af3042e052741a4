// SPDX-License-Identifier: MIT
/* The guest's root folder, which is laid out as the sandbox's is. We start in the stage. */
#include <sys/utsname.h>
#include <sys/xattr.h>

#include "init.h"

#define HOST "/host"
#define DISK "/disk"
#define SHARE_OPTIONS "trans=virtio,version=9p2000.L,msize=512000,"

static const struct {
	const char *path, *store;
	mode_t mode;
} writable[] = {
	{ "/etc", DISK, 0755 },
	{ "/root", DISK, 0700 },
	{ "/var", DISK, 0755 },
	{ "/tmp", "changes", 01777 },
};

static const char *const links[][2] = {
	{ "/proc/self/fd", "/dev/fd" },		 { "/proc/self/fd/0", "/dev/stdin" },
	{ "/proc/self/fd/1", "/dev/stdout" },	 { "/proc/self/fd/2", "/dev/stderr" },
	{ "/", MG_INSIDE_NODE "/" MG_FUSE_DIR }, { "tree/" MG_PRIVATE_DIR, MG_INSIDE_PRIVATE },
	{ "/proc/absent", MG_ABSENT },
};

void mg_mount(const char *source, const char *path, const char *type, unsigned long flags,
	      const char *options)
{
	if (mount(source, mg_make_folder(path), type, flags, options))
		mg_give_up("cannot mount %s on %s: %m", source, path);
}

static void change_root(const char *folder)
{
	if (chroot(folder))
		mg_give_up("cannot enter %s: %m", folder);
}

/* The host's modules are not for this kernel, and its rules for a real nvidia not for ours. */
static void replace_modules(void)
{
	const char *rules = mg_make_folder(MG_LAYER "/etc/modprobe.d");
	struct utsname kernel;

	uname(&kernel);
	mg_make_link(mg_text(MG_GUEST_MODULES "/%s", kernel.release),
		     mg_text(MG_LAYER "%s/modules/%s", realpath("/lib", NULL), kernel.release));
	setxattr(rules, "trusted.overlay.opaque", "y", 1, 0);
}

/* From within the host's files, whose links are absolute. The stage stays our current folder. */
static void furnish(const struct mg_guest_setup *setup)
{
	int stage = open(".", O_PATH), root = open("/", O_PATH);

	change_root(HOST);
	mg_furnish_guest(setup->top);
	replace_modules();
	if (stage < 0 || root < 0 || fchdir(root) || chroot(".") || fchdir(stage))
		mg_give_up("cannot leave the host's files: %m");
	close(stage);
	close(root);
}

/* What our user may not read on the host, such as /root, starts empty. */
static void make_writable(const char *path, const char *store, mode_t mode)
{
	const char *upper = mg_make_folder(mg_text("%s/files%s", store, path));
	const char *lower = mg_make_folder(mg_text(MG_LAYER "%s", path));
	int folder = open(mg_text(HOST "%s", path), O_RDONLY | O_DIRECTORY);

	chmod(upper, mode);
	if (folder >= 0 && !close(folder))
		lower = mg_text("%s:" HOST "%s", lower, path);
	mg_mount("overlay", mg_text(MG_ROOT "%s", path), "overlay", 0,
		 mg_text("lowerdir=%s,upperdir=%s,workdir=%s", lower, upper,
			 mg_make_folder(mg_text("%s/work%s", store, path))));
}

/* An overlay remembers which names are absent. The loader tries dozens for each program. */
static void bind(const char *from, const char *to)
{
	const char *lower = strrchr(to, '/') + 1;

	mg_mount(mg_text(HOST "%s", from), lower, NULL, MS_BIND, NULL);
	mg_mount("overlay", mg_text(MG_ROOT "%s", to), "overlay", MS_RDONLY,
		 mg_text("lowerdir=%s:%s", mg_make_folder("empty"), lower));
}

static void assemble(const struct mg_guest_setup *setup)
{
	/* Nothing in here writes to the host's files, so the guest may keep what it has read. */
	mg_mount("host", HOST, "9p", MS_RDONLY | MS_NODEV, SHARE_OPTIONS "cache=loose,noxattr");
	mg_mount("/dev/vda", DISK, "ext4", 0, "noinit_itable");
	furnish(setup);
	for (size_t i = 0; i < ARRAY_SIZE(writable); i++)
		mg_make_folder(mg_text(MG_LAYER "%s", writable[i].path));
	mg_mount("overlay", MG_ROOT, "overlay", MS_RDONLY, "lowerdir=" MG_LAYER ":" HOST);
	for (size_t i = 0; i < ARRAY_SIZE(writable); i++)
		make_writable(writable[i].path, writable[i].store, writable[i].mode);
	mg_mount("/dev", MG_ROOT "/dev", NULL, MS_MOVE, NULL);
	mg_mount_tmpfs(MG_ROOT "/run", "mode=755");
	bind(setup->top, MG_INSIDE_TOP);
	bind(setup->modules, MG_GUEST_MODULES);
}

static void add_own_files(const struct mg_guest_setup *setup)
{
	mg_mount("proc", "/proc", "proc", 0, NULL);
	mg_mount("sysfs", "/sys", "sysfs", 0, NULL);
	mg_mount("devpts", "/dev/pts", "devpts", 0, "mode=0620");
	mg_mount_tmpfs("/dev/shm", "mode=1777");
	mg_mount("logs", "/var/log", "9p", MS_NODEV, SHARE_OPTIONS "cache=mmap");
	chmod(mg_make_folder("/run/lock"), 01777);
	for (size_t i = 0; i < ARRAY_SIZE(links); i++)
		mg_make_link(links[i][0], links[i][1]);
	mg_make_file(MG_INSIDE_NODE "/boot_id", mg_text("%s\n", setup->boot_id));
	mg_bind(MG_INSIDE_NODE "/boot_id", "/proc/sys/kernel/random/boot_id", MOUNT_ATTR_RDONLY);
}

void mg_enter_root(const struct mg_guest_setup *setup)
{
	mg_mount("tmpfs", "/stage", "tmpfs", 0, "mode=755");
	if (chdir("/stage"))
		mg_give_up("cannot enter the stage: %m");
	assemble(setup);
	if (chdir(MG_ROOT) || mount(".", "/", NULL, MS_MOVE, NULL))
		mg_give_up("cannot move the root folder: %m");
	change_root(".");
	add_own_files(setup);
	if (!mg_is_system_folder(setup->folder))
		mg_mount("folder", setup->folder, "9p", MS_NODEV, SHARE_OPTIONS "cache=mmap");
	if (strcmp(setup->dir, setup->folder) != 0)
		mg_hide(setup->top, setup->dir);
}
