// SPDX-License-Identifier: MIT
/* Names the host code that made an allocation, through addr2line. */
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define KEY_SIZE 24

/* By process and number: a list of [path, offset], which becomes its text once asked for. */
static json_t *origins;

static const char *key_of(char key[KEY_SIZE], uint32_t origin, uint32_t pid)
{
	snprintf(key, KEY_SIZE, "%u %u", pid, origin);
	return key;
}

void mg_origin_keep(const struct mg_origin *origin, uint32_t pid)
{
	const char *path = origin->paths, *end = (const char *)origin + origin->report.size;
	json_t *frames = json_array();
	char key[KEY_SIZE];

	if (path > end) {
		json_decref(frames);
		return;
	}
	for (uint32_t i = 0; i < min(origin->nr_frames, (uint32_t)MG_ORIGIN_FRAMES) &&
			     memchr(path, '\0', end - path);
	     i++, path += strlen(path) + 1)
		json_array_append_new(frames, json_pack("[o I]", json_string_nocheck(path),
							(json_int_t)origin->offsets[i]));
	origins = origins ?: json_object();
	json_object_set_new(origins, key_of(key, origin->origin, pid), frames);
}

/* Its output is a line for each function that was inlined there: "NAME at FILE:LINE". */
static FILE *start_addr2line(const char *path, uint64_t offset, pid_t *pid)
{
	char address[24], *argv[] = { "addr2line", "-pifC", "-e", (char *)path, address, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		mg_die(MG_EXIT_REFUSED, "cannot run addr2line: %m");
	snprintf(address, sizeof(address), "%#" PRIx64, offset);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawnp(pid, argv[0], &actions, NULL, argv, environ))
		*pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	return mg_must(fdopen(ends[0], "r"));
}

/* NULL if it is within a wrapper from CUDA's headers. */
static char *name_frame(const char *path, uint64_t offset)
{
	char line[PATH_MAX], *name = NULL;
	bool is_known = false;
	pid_t pid;
	FILE *lines = start_addr2line(path, offset, &pid);

	while (fgets(line, sizeof(line), lines)) {
		char *function = line + (strstr(line, " (inlined by) ") == line ? 14 : 0);
		char *place = strstr(function, " at ");

		is_known |= place && *function != '?';
		if (name || !is_known || !place || strstr(function, "cudaError") == function ||
		    strstr(function, "cudaMalloc") == function)
			continue;
		place[strchr(place, '?') ? 0 : 4 + strcspn(place + 4, "(\n")] = '\0';
		name = mg_clean_text(function);
	}
	fclose(lines);
	if (pid)
		waitpid(pid, NULL, 0);
	if (is_known)
		return name;
	snprintf(line, sizeof(line), "%s+%#" PRIx64, basename(path), offset);
	return mg_clean_text(line);
}

const char *mg_origin_text(uint32_t origin, uint32_t pid)
{
	char key[KEY_SIZE], *name = NULL;
	json_t *frames = json_object_get(origins, key_of(key, origin, pid));

	for (size_t i = 0; !name && i < json_array_size(frames); i++) {
		json_t *frame = json_array_get(frames, i);

		name = name_frame(json_string_value(json_array_get(frame, 0)),
				  json_integer_value(json_array_get(frame, 1)));
	}
	if (json_is_array(frames))
		json_object_set_new(origins, key, json_string(name ?: ""));
	free(name);
	return mg_text_of(origins, key);
}
