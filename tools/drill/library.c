// SPDX-License-Identifier: MIT
/* Finds drills: the shipped ones by name or suite, and users' own by path. */
#include <dirent.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "drill.h"
#include "util/tree.h"

#define SHIPPED "mockgpu-drills"

static struct mg_drills shipped;

static const char *shipped_folder(void)
{
	static char folder[PATH_MAX];

	if (!*folder && mg_tree_path(folder, MG_SELF, 2, SHIPPED))
		mg_die(MG_EXIT_REFUSED, "cannot find the shipped drills: %m");
	return folder;
}

static void add(struct mg_drills *drills, struct mg_drill *drill)
{
	for (unsigned int i = 0; i < drills->count; i++)
		if (drills->each[i] == drill)
			return;
	if (drills->count == MG_MAX_DRILLS)
		mg_die(MG_EXIT_USAGE, "there are more than %d drills", MG_MAX_DRILLS);
	drills->each[drills->count++] = drill;
}

static int is_drill_file(const struct dirent *entry)
{
	return !fnmatch("*.y?(a)ml", entry->d_name, FNM_EXTMATCH | FNM_CASEFOLD | FNM_PERIOD);
}

static int compare_names(const void *one, const void *other)
{
	return strcmp((*(struct mg_drill *const *)one)->name,
		      (*(struct mg_drill *const *)other)->name);
}

static void add_folder(struct mg_drills *drills, const char *folder)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, is_drill_file, alphasort);
	char path[PATH_MAX + NAME_MAX + 1];

	if (count < 0)
		mg_die(MG_EXIT_USAGE, "cannot read %s: %m", folder);
	if (!count)
		mg_die(MG_EXIT_USAGE, "%s holds no .yaml file", folder);
	for (int i = 0; i < count; i++) {
		snprintf(path, sizeof(path), "%s/%s", folder, entries[i]->d_name);
		add(drills, mg_drill_read(path));
		free(entries[i]);
	}
	free((void *)entries);
	qsort((void *)&drills->each[drills->count - count], count, sizeof(void *), compare_names);
}

static bool add_shipped(struct mg_drills *drills, const char *word)
{
	bool found = false;

	if (!shipped.count)
		add_folder(&shipped, shipped_folder());
	for (unsigned int i = 0; i < shipped.count; i++) {
		struct mg_drill *drill = shipped.each[i];
		const char *const names[] = { drill->name, mg_suite_names[drill->suite], "all",
					      NULL };

		drill->is_shipped = true;
		if (mg_find_name(names, word) < 0)
			continue;
		add(drills, drill);
		found = true;
	}
	return found;
}

void mg_drills_add(struct mg_drills *drills, const char *word)
{
	struct stat info;

	if (add_shipped(drills, word))
		return;
	if (!stat(word, &info) && S_ISDIR(info.st_mode)) {
		add_folder(drills, word);
		return;
	}
	if (strpbrk(word, "/.") || !access(word, F_OK)) {
		add(drills, mg_drill_read(word));
		return;
	}
	fprintf(stderr, "mockgpu: unknown drill '%s'; give a file or a folder, or choose from: all",
		word);
	for (int i = 0; mg_suite_names[i]; i++)
		fprintf(stderr, ", %s", mg_suite_names[i]);
	for (unsigned int i = 0; i < shipped.count; i++)
		fprintf(stderr, ", %s", shipped.each[i]->name);
	fputc('\n', stderr);
	_exit(MG_EXIT_USAGE);
}

static bool is_working_folder(const char *path)
{
	char folder[PATH_MAX];

	return getcwd(folder, sizeof(folder)) && !strcmp(folder, path);
}

/* The working folder itself cannot be hidden, so there it is each file. */
static char **add_source(char **next, const char *folder)
{
	glob_t files;

	if (!is_working_folder(folder)) {
		*next++ = mg_must(strdup(folder));
	} else if (!glob("*.yaml", 0, NULL, &files)) {
		for (size_t i = 0; i < min(files.gl_pathc, (size_t)MG_MAX_DRILLS); i++)
			*next++ = mg_must(strdup(files.gl_pathv[i]));
		globfree(&files);
	}
	return next;
}

/* The same for every drill of a run, so that what is absent does not tell which one this is. */
char **mg_drills_secrets(const struct mg_drills *drills)
{
	char **paths = mg_must(calloc(drills->count + MG_MAX_DRILLS + 2, sizeof(*paths))),
	     **next = paths;
	char source[PATH_MAX];

	*next++ = mg_must(strdup(shipped_folder()));
	/* A tree that is still where it was built has their source beside it. */
	for (int levels = 4; levels <= 5; levels++) {
		if (mg_tree_path(source, MG_SELF, levels, "tools/drill/drill.h") ||
		    access(source, F_OK) || mg_tree_path(source, MG_SELF, levels, "drills"))
			continue;
		next = add_source(next, source);
		break;
	}
	for (unsigned int i = 0; i < drills->count; i++) {
		*next = drills->each[i]->is_shipped ? NULL : realpath(drills->each[i]->path, NULL);
		next += *next != NULL;
	}
	return paths;
}
