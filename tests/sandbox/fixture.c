// SPDX-License-Identifier: MIT
#include "fixture.h"

#include <fcntl.h>
#include <grp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#define NOBODY 65534

void sandbox_up(const char *options)
{
	test_need_program("bwrap");
	node_up(options);
	if (strcmp(node_query(".transport"), "fuse") != 0) {
		node_down();
		test_skip("FUSE cannot be mounted");
	}
}

static void set_to_here(const char *variable, const char *name, const char *rest)
{
	char here[PATH_MAX], *value;

	CHECK(getcwd(here, sizeof(here)));
	CHECK(asprintf(&value, "%s/%s%s", here, name, rest) > 0);
	setenv(variable, value, 1);
	free(value);
}

void become_ordinary_user(void)
{
	struct stat fuse;

	if (geteuid())
		return;
	CHECK(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL));
	SH("mkdir build devices home && chown %d:%d . home", NOBODY, NOBODY);
	CHECK(!mount(getenv("BUILD"), "build", NULL, MS_BIND, NULL));
	CHECK(!mount("tmpfs", "devices", "tmpfs", 0, NULL) && !stat("/dev/fuse", &fuse));
	CHECK(!mknod("devices/fuse", S_IFCHR, fuse.st_rdev) && !chmod("devices/fuse", 0666));
	CHECK(!mount("devices/fuse", "/dev/fuse", NULL, MS_BIND, NULL));
	/* A bare root has none until its first boot. */
	if (faccessat(AT_FDCWD, "/etc/mtab", F_OK, AT_SYMLINK_NOFOLLOW)) {
		SH("cp -a /etc devices && ln -s /proc/self/mounts devices/etc/mtab");
		CHECK(!mount("devices/etc", "/etc", NULL, MS_BIND, NULL));
	}
	set_to_here("BUILD", "build", "");
	set_to_here("PATH", "build/bin", ":/usr/bin:/bin");
	set_to_here("MOCKGPU_CACHE", "cache", "");
	CHECK(!chdir("home"));
	CHECK(!setgroups(0, NULL) && !setgid(NOBODY) && !setuid(NOBODY));
	/* The leak checker reads this process through ptrace. */
	prctl(PR_SET_DUMPABLE, 1);
}
