// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fuzz.h"

#define PAGE_SIZE 4096

/* The linker's --wrap=main gives these names. */
int __wrap_main(int argc, char **argv);
__attribute__((weak)) int __real_main(int argc, char **argv);
int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *data, size_t size));

static __attribute__((section("__libfuzzer_extra_counters"), aligned(PAGE_SIZE),
		      used)) char node_counters[2 * COUNTERS_OF_A_PROGRAM];

void test_passed(void)
{
}

void test_fail(const char *file, int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	fprintf(stderr, "%s:%d: ", file, line);
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
	va_end(args);
	abort();
}

void test_check_eq(const char *file, int line, const char *what, long long got, long long want)
{
	if (got != want)
		test_fail(file, line, "%s is %lld, not %lld", what, got, want);
}

static void share(void *start, size_t size, int fd)
{
	CHECK(mmap(start, size, PROT_READ | PROT_WRITE,
		   MAP_FIXED | MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0) == start);
}

void write_input(const char *path, const void *data, size_t size)
{
	int fd = creat(path, 0600);

	CHECK_EQ(write(fd, data, size), size);
	close(fd);
}

int run_main(char **argv)
{
	pid_t child = fork();
	int argc = 0, status;

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		CHECK(freopen("input", "r", stdin) && freopen("/dev/null", "w", stdout));
		CHECK(freopen("errors", "w", stderr) && !setvbuf(stderr, NULL, _IONBF, 0));
		for (int number = 1; number < SIGSYS; number++)
			if (number != SIGSEGV)
				signal(number, SIG_DFL);
		while (argv[argc])
			argc++;
		_exit(__real_main(argc, argv));
	}
	CHECK_EQ(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)), child);
	return status;
}

const char *errors_of_main(void)
{
	static char text[1024];
	FILE *file = fopen("errors", "r");

	CHECK(file);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	return text;
}

void watch_node(void)
{
	static char path[64];
	int fd;

	if (*path)
		return;
	fd = memfd_create("counters", MFD_CLOEXEC);
	CHECK_EQ(ftruncate(fd, sizeof(node_counters)), 0);
	share(node_counters, sizeof(node_counters), fd);
	snprintf(path, sizeof(path), "/proc/%d/fd/%d", getpid(), fd);
	setenv(COUNTERS_VARIABLE, path, 1);
}

static int test_one(const uint8_t *data, size_t size)
{
	fuzz_one(data, size);
	return 0;
}

int __wrap_main(int argc, char **argv)
{
	share(fuzz_counters, fuzz_counters_end - fuzz_counters, -1);
	return LLVMFuzzerRunDriver(&argc, &argv, test_one);
}
