// SPDX-License-Identifier: MIT
/* The tool's part in uapi/report.h. Reports wait on disk until the command has ended. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collect.h"
#include "util/tree.h"

/* From the C++ ABI. */
char *cxa_demangle(const char *name, char *buffer, size_t *size,
		   int *status) __asm__("__cxa_demangle");

void *mg_must(void *memory)
{
	if (!memory)
		mg_die(MG_EXIT_REFUSED, "out of memory");
	return memory;
}

char *mg_clean_text(const char *text)
{
	json_t *valid = json_string(text);
	char *clean = mg_must(strdup(text));

	for (unsigned char *c = (unsigned char *)clean; *c; c++)
		if (*c < ' ' || *c == 0x7f || (*c > 0x7f && !valid))
			*c = '?';
	json_decref(valid);
	return clean;
}

char *mg_demangle(const char *name)
{
	char *plain = strncmp(name, "_Z", 2) ? NULL : cxa_demangle(name, NULL, NULL, NULL);
	char *clean = mg_clean_text(plain ?: name);

	free(plain);
	return clean;
}

static FILE *make_file(char path[PATH_MAX])
{
	const char *folder = getenv("TMPDIR");
	int fd;

	snprintf(path, PATH_MAX, "%s/mockgpu-reports-XXXXXX",
		 folder && *folder == '/' ? folder : "/tmp");
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		mg_die(MG_EXIT_REFUSED, "cannot create %s: %m", path);
	return mg_must(fdopen(fd, "r"));
}

void mg_collect(struct mg_collection *collection, enum mg_variant_id variant,
		const struct mg_arguments *arguments)
{
	char **argv = mg_must(
		calloc(arguments->nr_node_options + arguments->nr_words + 4, sizeof(*argv)));
	char program[PATH_MAX], path[PATH_MAX], **end = argv;
	struct stat at_start = { 0 }, at_end = { 0 };
	sigset_t before;

	if (mg_tree_path(program, MG_SELF, 3, "bin/mockgpu"))
		mg_die(MG_EXIT_REFUSED, "cannot find mockgpu: %m");
	*end++ = program;
	*end++ = "run";
	for (int i = 0; i < arguments->nr_node_options; i++)
		*end++ = arguments->node_options[i];
	*end++ = "--";
	memcpy(end, arguments->words, arguments->nr_words * sizeof(*argv));
	*collection = (struct mg_collection){ .file = make_file(path) };
	fstat(fileno(collection->file), &at_start);
	setenv(MG_VARIANT_VARIABLE, mg_variants[variant].name, 1);
	setenv(MG_REPORT_VARIABLE, path, 1);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, NULL, &before);
	collection->wait_status = mg_supervise(argv);
	fstat(fileno(collection->file), &at_end);
	/* Some file systems show one mode for every file. */
	collection->is_incomplete = at_end.st_mode != at_start.st_mode &&
				    (at_end.st_mode & ACCESSPERMS) == MG_REPORT_MODE_INCOMPLETE;
	unlink(path);
	sigprocmask(SIG_SETMASK, &before, NULL);
	free(argv);
}

static bool read_batch(struct mg_collection *collection)
{
	struct mg_report_batch *batch = &collection->batch;

	if (fread(batch, sizeof(*batch), 1, collection->file) != 1)
		return false;
	if (batch->version != MG_REPORT_VERSION)
		mg_die(MG_EXIT_REFUSED, "the command's reports are of version %u, not %u",
		       batch->version, MG_REPORT_VERSION);
	collection->lost += batch->lost;
	collection->left = batch->size;
	return true;
}

const struct mg_report *mg_collection_next(struct mg_collection *collection)
{
	struct mg_report header;

	while (!collection->left)
		if (!read_batch(collection))
			return NULL;
	if (fread(&header, sizeof(header), 1, collection->file) == 1 &&
	    header.size > sizeof(header) &&
	    header.size <= min(collection->left, MG_REPORT_RING_SIZE)) {
		collection->report = mg_must(realloc(collection->report, header.size));
		*collection->report = header;
		collection->left -= header.size;
		if (fread(collection->report + 1, header.size - sizeof(header), 1,
			  collection->file) == 1)
			return collection->report;
	}
	/* The disk was full, or a process was killed as it wrote. */
	collection->lost++;
	return NULL;
}

int mg_collection_end(struct mg_collection *collection)
{
	fclose(collection->file);
	free(collection->report);
	if (collection->is_incomplete)
		fputs("mockgpu: the result is incomplete, as some reports could not be written; TMPDIR chooses their folder\n",
		      stderr);
	if (WIFSIGNALED(collection->wait_status))
		mg_die_by(WTERMSIG(collection->wait_status));
	return mg_exit_status(collection->wait_status) ?: collection->is_incomplete;
}
