// SPDX-License-Identifier: MIT
/* Runs mockgpu-ptxc. Its input and output are memory files, and its errors come down a pipe. */
#include <cpuid.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fw/sm/abi.h"
#include "fw/sm/load.h"
#include "uapi/report.h"

static char compiler[PATH_MAX];
static XXH128_hash_t identity;

void mg_sm_set_compiler(const char *path)
{
	const char *avx2_only = getenv(MG_AVX2_ONLY);
	struct stat status = { 0 };
	uint32_t leaves[4][4] = { 0 };

	snprintf(compiler, sizeof(compiler), "%s", path);
	/* If it is missing, the first load says so. */
	stat(path, &status);
	__get_cpuid(1, &leaves[0][0], &leaves[0][1], &leaves[0][2], &leaves[0][3]);
	__get_cpuid_count(7, 0, &leaves[1][0], &leaves[1][1], &leaves[1][2], &leaves[1][3]);
	__get_cpuid_count(7, 1, &leaves[2][0], &leaves[2][1], &leaves[2][2], &leaves[2][3]);
	/* This word names the core that ran the instruction. */
	leaves[0][1] = __builtin_cpu_supports("avx512f") && !(avx2_only && *avx2_only);
	leaves[3][0] = status.st_size;
	leaves[3][1] = status.st_mtim.tv_sec;
	leaves[3][2] = status.st_mtim.tv_nsec;
	identity = XXH3_128bits(leaves, sizeof(leaves));
}

XXH128_hash_t mg_compiler_identity(void)
{
	return identity;
}

static int spawn(const int streams[3], const uint32_t *kernel, pid_t *pid)
{
	char numbers[5][12], *argv[8] = { compiler };
	posix_spawn_file_actions_t actions;
	int error = 0;

	for (int i = 0; i < (kernel ? 5 : 1); i++) {
		snprintf(numbers[i], sizeof(numbers[i]), "%u",
			 i ? kernel[i - 1] : (uint32_t)getpid());
		argv[1 + i] = numbers[i];
	}
	if (kernel && kernel[4])
		argv[6] = (char *)mg_variants[kernel[4]].name;
	posix_spawn_file_actions_init(&actions);
	for (int i = 0; i < 3; i++)
		error = error ?: posix_spawn_file_actions_adddup2(&actions, streams[i], i);
	error = error ?: posix_spawn_file_actions_addclosefrom_np(&actions, 3);
	error = error ?: posix_spawn(pid, compiler, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return -error;
}

/* Reads until the compiler exits. Returns false if the load is cancelled first. */
static bool collect_errors(int errors, struct mg_sm_load *load)
{
	struct pollfd watched[] = { { errors, POLLIN, 0 }, { load->cancel_fd, POLLIN, 0 } };

	for (;;) {
		size_t used = strlen(load->message);
		char text[MG_SM_MESSAGE_SIZE];
		ssize_t size;

		if (poll(watched, ARRAY_SIZE(watched), -1) < 0)
			continue;
		if (watched[1].revents)
			return false;
		size = read(errors, text, sizeof(text));
		if (size <= 0)
			return true;
		snprintf(load->message + used, sizeof(load->message) - used, "%.*s", (int)size,
			 text);
	}
}

static int await(pid_t pid, int errors, struct mg_sm_load *load)
{
	bool cancelled = !collect_errors(errors, load);
	int status;

	if (cancelled)
		kill(pid, SIGKILL);
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return -errno;
	if (cancelled)
		return -ECANCELED;
	if (WIFSIGNALED(status) && !*load->message)
		snprintf(load->message, sizeof(load->message), "the PTX compiler died: %s",
			 strsignal(WTERMSIG(status)));
	if (!status)
		return 0;
	/* Its SIGKILL comes from Linux, for want of memory. */
	if (WIFSIGNALED(status) ? WTERMSIG(status) == SIGKILL :
				  WEXITSTATUS(status) == MG_PTXC_NO_MEMORY)
		return -ENOMEM;
	return WIFEXITED(status) && WEXITSTATUS(status) == MG_PTXC_BAD_PTX ? -ENOEXEC : -EIO;
}

static int compile(int input, int output, const uint32_t *kernel, struct mg_sm_load *load)
{
	int errors[2], status;
	pid_t pid = 0;

	if (pipe2(errors, O_CLOEXEC))
		return -errno;
	status = spawn((int[]){ input, output, errors[1] }, kernel, &pid);
	close(errors[1]);
	if (status)
		snprintf(load->message, sizeof(load->message), "cannot run %.800s: %s", compiler,
			 strerror(-status));
	else
		status = await(pid, errors[0], load);
	close(errors[0]);
	return status;
}

int mg_compiler_run(const char *ptx, size_t size, const uint32_t *kernel, struct mg_blob *output,
		    struct mg_sm_load *load)
{
	int source = memfd_create("ptx", MFD_CLOEXEC), product, status;

	if (source < 0)
		return -errno;
	product = memfd_create("compiled", MFD_CLOEXEC);
	if (product < 0) {
		status = -errno;
		goto out_close_source;
	}
	status = mg_write_all(source, ptx, size) ? compile(source, product, kernel, load) : -ENOMEM;
	status = status ?: mg_blob_read(output, product, 0, lseek(product, 0, SEEK_END));
	close(product);
out_close_source:
	close(source);
	return status;
}
