// SPDX-License-Identifier: MIT
/*
 * Every program in the sandbox loads this, for the two things that no mount can do. FUSE can only
 * serve our devices as plain files, so here they become character devices. And a kernel that was
 * built without modules has no /proc/modules to mount ours on.
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sandbox.h"
#include "util/util.h"

#define NVIDIA_MAJOR 195

/* The loader knows it as @symbol. Its own name keeps it apart from libc's declaration. */
#define HOOK(type, symbol, ...)                                                                  \
	__attribute__((visibility("default"))) type hook_##symbol(__VA_ARGS__) __asm__(#symbol); \
	type hook_##symbol(__VA_ARGS__)

#define NEXT(symbol)                                                 \
	({                                                           \
		static void *next;                                   \
		if (!READ_ONCE(next))                                \
			WRITE_ONCE(next, dlsym(RTLD_NEXT, #symbol)); \
		(__typeof__(&hook_##symbol))READ_ONCE(next);         \
	})

static const struct {
	const char *name;
	unsigned int major, minor;
} devices[] = {
	{ "nvidiactl", NVIDIA_MAJOR, 255 },
	{ "nvidia-uvm", 511, 0 },
	{ "kmsg", 1, 11 },
};

static bool is_slurm(void)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	return !strncmp(name, "slurm", strlen("slurm"));
}

static const char *redirect(const char *path)
{
	/* /proc is read-only, of which Slurm would complain in every job's output. */
	if (path && !strcmp(path, "/proc/self/oom_score_adj") && is_slurm())
		return "/dev/null";
	return path && !strcmp(path, "/proc/modules") ? MG_INSIDE_MODULES : path;
}

static dev_t number_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(devices); i++)
		if (!strcmp(name, devices[i].name))
			return makedev(devices[i].major, devices[i].minor);
	if (!strncmp(name, "nvidia", strlen("nvidia")))
		return makedev(NVIDIA_MAJOR, strtoul(name + strlen("nvidia"), NULL, 10));
	return 0;
}

static bool get_status(const char *path, struct stat *status)
{
	return !syscall(SYS_newfstatat, AT_FDCWD, path, status, 0);
}

/* The device number of the plain file that was found at @path, or 0 if it is just a file. */
static dev_t device_at(const char *path, dev_t file_system, ino_t inode)
{
	const char *name = path ? basename(path) : "";
	dev_t number = number_of(name);
	char in_dev[NAME_MAX + sizeof("/dev/")];
	struct stat status;

	if (!number)
		return 0;
	snprintf(in_dev, sizeof(in_dev), "/dev/%s", name);
	return get_status(in_dev, &status) && status.st_dev == file_system &&
			       status.st_ino == inode ?
		       number :
		       0;
}

static int amend(int ret, const char *path, struct stat *status)
{
	dev_t number = !ret && S_ISREG(status->st_mode) ?
			       device_at(path, status->st_dev, status->st_ino) :
			       0;

	if (number) {
		status->st_mode ^= S_IFREG ^ S_IFCHR;
		status->st_rdev = number;
		status->st_size = 0;
	}
	return ret;
}

static mode_t mode_of(int flags, va_list args)
{
	return flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(args, mode_t) : 0;
}

#define STAT(symbol)                                                              \
	HOOK(int, symbol, const char *path, struct stat *status)                  \
	{                                                                         \
		return amend(NEXT(symbol)(redirect(path), status), path, status); \
	}

#define STAT_AT(symbol)                                                                      \
	HOOK(int, symbol, int at, const char *path, struct stat *status, int flags)          \
	{                                                                                    \
		return amend(NEXT(symbol)(at, redirect(path), status, flags), path, status); \
	}

/* What programs call that were built for a libc older than 2.33. */
#define OLD_STAT(symbol, flags)                                               \
	HOOK(int, symbol, int version, const char *path, struct stat *status) \
	{                                                                     \
		return hook_fstatat(AT_FDCWD, path, status, flags);           \
	}

#define OPEN(symbol)                                              \
	HOOK(int, symbol, const char *path, int flags, ...)       \
	{                                                         \
		va_list args;                                     \
		mode_t mode;                                      \
                                                                  \
		va_start(args, flags);                            \
		mode = mode_of(flags, args);                      \
		va_end(args);                                     \
		return NEXT(symbol)(redirect(path), flags, mode); \
	}

#define OPEN_AT(symbol)                                               \
	HOOK(int, symbol, int at, const char *path, int flags, ...)   \
	{                                                             \
		va_list args;                                         \
		mode_t mode;                                          \
                                                                      \
		va_start(args, flags);                                \
		mode = mode_of(flags, args);                          \
		va_end(args);                                         \
		return NEXT(symbol)(at, redirect(path), flags, mode); \
	}

#define WITH_PATH(type, symbol, second_type)                     \
	HOOK(type, symbol, const char *path, second_type second) \
	{                                                        \
		return NEXT(symbol)(redirect(path), second);     \
	}

/* clang-format off */
STAT(stat) STAT(stat64) STAT(lstat) STAT(lstat64)
STAT_AT(fstatat) STAT_AT(fstatat64)
OLD_STAT(__xstat, 0) OLD_STAT(__xstat64, 0)
OLD_STAT(__lxstat, AT_SYMLINK_NOFOLLOW) OLD_STAT(__lxstat64, AT_SYMLINK_NOFOLLOW)
OPEN(open) OPEN(open64)
OPEN_AT(openat) OPEN_AT(openat64)
WITH_PATH(int, __open_2, int) WITH_PATH(int, __open64_2, int)
WITH_PATH(int, access, int) WITH_PATH(int, eaccess, int) WITH_PATH(int, euidaccess, int)
WITH_PATH(FILE *, fopen, const char *) WITH_PATH(FILE *, fopen64, const char *)

HOOK(int, faccessat, int at, const char *path, int mode, int flags)
/* clang-format on */
{
	return NEXT(faccessat)(at, redirect(path), mode, flags);
}

HOOK(int, __openat_2, int at, const char *path, int flags)
{
	return NEXT(__openat_2)(at, redirect(path), flags);
}

HOOK(int, statx, int at, const char *path, int flags, unsigned int mask, struct statx *status)
{
	int ret = NEXT(statx)(at, redirect(path), flags, mask, status);
	dev_t number = 0;

	if (!ret && S_ISREG(status->stx_mode))
		number = device_at(path, makedev(status->stx_dev_major, status->stx_dev_minor),
				   status->stx_ino);
	if (number) {
		status->stx_mode ^= S_IFREG ^ S_IFCHR;
		status->stx_rdev_major = major(number);
		status->stx_rdev_minor = minor(number);
		status->stx_size = 0;
	}
	return ret;
}

/* AddressSanitizer would refuse to start behind this library. */
HOOK(const char *, __asan_default_options, void)
{
	return "verify_asan_link_order=0";
}
