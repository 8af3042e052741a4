// SPDX-License-Identifier: MIT
/* The layer: what a GPU node has that the host has not, and what of the host is hidden. */
#include <dlfcn.h>
#include <endian.h>
#include <gnu/libc-version.h>
#include <libgen.h>
#include <sys/utsname.h>

#include "internal.h"

#define NVIDIA_BIN "/usr/local/nvidia/bin"

static const char *const command_folders[] = { "/usr/bin", "/usr/sbin", "/bin", "/sbin" };

/* An ordinary user cannot have the host's root's files copied up, so these start as copies. */
static const struct {
	const char *path;
	int depth;
	bool with_files;
} adopted[] = {
	{ "/etc", 2, true },
	{ "/etc/systemd", 2, false },
	{ "/var", 1, false },
};

/* An overlay joins folders by their real names, not through links such as /bin. */
static const char *in_layer(const char *folder, const char *name)
{
	return mg_text(MG_LAYER "%s/%s", realpath(folder, NULL) ?: folder, name);
}

static void add_command(const char *folder, const char *name)
{
	const char *target = mg_text("%s/%s", folder, name);

	for (size_t i = 0; i < ARRAY_SIZE(command_folders); i++)
		mg_make_link(target, in_layer(command_folders[i], name));
}

static bool is_of_kmod(const char *name)
{
	return !strcmp(name, "modprobe") || !strcmp(name, "rmmod") || !strcmp(name, "modinfo");
}

static void add_commands(const char *top, bool has_kernel)
{
	static const char *const folders[] = { "guest/bin", "bin" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		for (char **name = mg_list(mg_text("%s/" MG_PRIVATE_DIR "/%s", top, folders[i]));
		     *name; name++)
			if (!has_kernel || !is_of_kmod(*name))
				add_command(mg_text(MG_INSIDE_PRIVATE "/%s", folders[i]), *name);
	add_command(MG_INSIDE_TOP "/bin", "mockgpu-cc");
	mg_make_link(MG_INSIDE_PRIVATE "/bin/nvidia-smi", in_layer(NVIDIA_BIN, "nvidia-smi"));
}

/* Beside libc, and wherever the loader's cache knows one of NVIDIA's by that name. */
static void add_library(const char *folder, const char *name)
{
	static const char *cache, *libc_folder;
	static size_t size;
	const char *target = mg_text("%s/%s", folder, name), *ending = mg_text("/%s", name);
	Dl_info libc;

	if (!libc_folder) {
		cache = mg_read_file("/etc/ld.so.cache", &size) ?: "";
		libc_folder = dladdr(gnu_get_libc_version(), &libc) ?
				      dirname(mg_text("%s", libc.dli_fname)) :
				      "/usr/lib";
	}
	mg_make_link(target, in_layer(libc_folder, name));
	for (const char *at = cache;
	     (at = memmem(at, cache + size - at, ending, strlen(ending) + 1)); at++) {
		const char *start = memrchr(cache, '\0', at - cache);

		if (start && start[1] == '/')
			mg_make_link(
				target,
				in_layer(mg_text("%.*s", (int)(at - start - 1), start + 1), name));
	}
}

static void add_libraries(const char *top)
{
	add_library(MG_INSIDE_TOP "/lib", "libmockgpu.so");
	add_library(MG_INSIDE_TOP "/lib", "libmockgpu.so.1");
	for (char **name = mg_list(mg_text("%s/" MG_PRIVATE_DIR, top)); *name; name++)
		if (strstr(*name, ".so"))
			add_library(MG_INSIDE_PRIVATE, *name);
}

static void add_preloads(const char *top)
{
	const char *preloads = "";

	for (char **name = mg_list(mg_text("%s/" MG_PRIVATE_DIR "/guest", top)); *name; name++)
		if (strstr(*name, ".so"))
			preloads = mg_text("%s" MG_INSIDE_PRIVATE "/guest/%s\n", preloads, *name);
	mg_make_file(MG_LAYER "/etc/ld.so.preload", preloads);
}

/* lspci warns where it finds none, as in a container. An index is a magic, a version and a root. */
static void add_module_indexes(void)
{
	static const char *const names[] = { "alias", "builtin", "builtin.alias", "dep",
					     "symbols" };
	const uint32_t empty[] = { htobe32(0xb007f457), htobe32(0x20001), htobe32(12) };
	struct utsname kernel;

	uname(&kernel);
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *name = mg_text("modules/%s/modules.%s.bin", kernel.release, names[i]);

		if (access(mg_text("/lib/%s", name), F_OK))
			mg_write_file(in_layer("/lib", name), empty, sizeof(empty));
	}
}

static void adopt(const char *folder, int depth, bool with_files)
{
	for (char **name = mg_list(folder); *name; name++) {
		const char *path = mg_text("%s/%s", folder, *name),
			   *copy = mg_text(MG_LAYER "%s", path);
		struct stat status;

		if (lstat(path, &status) || access(path, R_OK))
			continue;
		if (S_ISREG(status.st_mode) && with_files)
			mg_copy_file(path, copy);
		if (!S_ISDIR(status.st_mode))
			continue;
		if (!mkdir(copy, 0))
			chmod(copy, status.st_mode & 01777);
		if (depth > 1 && mg_is_folder(copy))
			adopt(path, depth - 1, with_files);
	}
}

static bool is_in_another(const char *path, char **hidden)
{
	for (; *hidden; hidden++)
		if (mg_is_within(path, *hidden) && strcmp(path, *hidden) != 0)
			return true;
	return false;
}

/* Where the layer has something of that name already, a shell covers it when it starts. */
static void hide(char **hidden)
{
	for (char **path = hidden; *path; path++) {
		const char *whiteout = mg_text(MG_LAYER "%s", *path);

		if (is_in_another(*path, hidden))
			continue;
		mg_make_parents(whiteout);
		if (mknod(whiteout, S_IFCHR, 0) && errno != EEXIST)
			mg_give_up("cannot hide %s: %m", *path);
	}
}

void mg_furnish_guest(const char *top)
{
	add_commands(top, true);
	add_libraries(top);
}

void mg_furnish_layer(const struct mg_boot *boot)
{
	add_commands(boot->top, false);
	add_libraries(boot->top);
	add_preloads(boot->top);
	add_module_indexes();
	/* It is often a link into the host's /run. */
	mg_copy_file("/etc/resolv.conf", MG_LAYER "/etc/resolv.conf");
	hide(boot->hidden);
	for (size_t i = 0; !boot->is_privileged && i < ARRAY_SIZE(adopted); i++) {
		if (!mg_is_folder(adopted[i].path))
			continue;
		mg_make_folder(mg_text(MG_LAYER "%s", adopted[i].path));
		adopt(adopted[i].path, adopted[i].depth, adopted[i].with_files);
	}
}
