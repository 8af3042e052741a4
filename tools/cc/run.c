// SPDX-License-Identifier: MIT
/* Builds and runs commands, without a shell, and cleans up after them. */
#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cc.h"

static char *scratch;
static volatile sig_atomic_t fatal_signal, child;

__attribute__((visibility("default"))) int __lsan_is_turned_off(void);
int __lsan_is_turned_off(void)
{
	return 1;
}

void die(const char *text, ...)
{
	va_list args;

	fputs("mockgpu-cc: ", stderr);
	va_start(args, text);
	vfprintf(stderr, text, args);
	va_end(args);
	fputc('\n', stderr);
	exit(EXIT_FAILURE);
}

char *format(const char *text, ...)
{
	va_list args;
	char *result;

	va_start(args, text);
	if (vasprintf(&result, text, args) < 0)
		die("out of memory");
	va_end(args);
	return result;
}

void add_list(struct words *words, const char *const *list)
{
	for (; list && *list; list++) {
		words->word = reallocarray(words->word, words->count + 2, sizeof(*list));
		if (!words->word)
			die("out of memory");
		words->word[words->count++] = *list;
		words->word[words->count] = NULL;
	}
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
	return remove(path);
}

static void clean_up(void)
{
	nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
	if (fatal_signal) {
		signal(fatal_signal, SIG_DFL);
		raise(fatal_signal);
	}
}

static void pass_on_signal(int number)
{
	fatal_signal = number;
	if (child)
		kill(child, number);
}

static void make_scratch(void)
{
	static const int signals[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM };
	const char *parent = getenv("TMPDIR");

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signal(signals[i], pass_on_signal) == SIG_IGN)
			signal(signals[i], SIG_IGN);
	parent = parent && *parent ? parent : P_tmpdir;
	scratch = format("%s/mockgpu-cc.XXXXXX", parent);
	if (!mkdtemp(scratch))
		die("cannot make a folder in %s: %m", parent);
	atexit(clean_up);
}

const char *temporary(const char *name)
{
	static unsigned int count;

	if (!scratch)
		make_scratch();
	return format("%s/%u-%.200s", scratch, count++, name);
}

void run(const struct options *options, const struct words *command)
{
	const char *program = command->word[0];
	int status;
	pid_t pid;

	for (size_t i = 0; options->verbose && i < command->count; i++)
		fprintf(stderr, "%s%c", command->word[i], i + 1 < command->count ? ' ' : '\n');
	if (fatal_signal)
		exit(EXIT_FAILURE);
	errno = posix_spawnp(&pid, program, NULL, NULL, (char **)command->word, environ);
	if (errno && strstr(program, "clang"))
		die("cannot run %s: %m. Install clang 19 or newer, or name it in MOCKGPU_CLANG",
		    program);
	if (errno)
		die("cannot run %s: %m", program);
	child = pid;
	if (waitpid(pid, &status, 0) < 0)
		die("cannot wait for %s: %m", program);
	child = 0;
	if (WIFSIGNALED(status) && !fatal_signal)
		die("%s: %s", program, strsignal(WTERMSIG(status)));
	if (status)
		exit(WEXITSTATUS(status) ?: EXIT_FAILURE);
}
