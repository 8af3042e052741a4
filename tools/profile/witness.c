// SPDX-License-Identifier: MIT
/*
 * Under --trace, this stands between mockgpu run and the command. It outlives a command that a
 * fault kills, but not the node, and adds that node's log and history to the reports.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/mockgpu/cli.h"
#include "uapi/trace.h"

static bool add_line(int fd, const json_t *line, int64_t wall_offset_ns)
{
	const char *source = mg_text_of(line, "source");
	int64_t ns = mg_number_of(line, "wall_ns") - wall_offset_ns;
	struct mg_trace_event event = { .kind = MG_EVENT_LOG, .start_ns = ns, .end_ns = ns };
	struct mg_report_batch batch = { MG_REPORT_VERSION };
	char text[MG_MAX_EVENT_TEXT];
	struct mg_told_event told;

	source += *source == '.';
	event.values[0] = strlen(source);
	snprintf(text, sizeof(text), "%s%s", source, mg_text_of(line, "text"));
	batch.size = mg_trace_tell(&told, &event, text)->size;
	return writev(fd, (struct iovec[]){ { &batch, sizeof(batch) }, { &told, batch.size } }, 2) >
	       0;
}

static void add_log(const char *path)
{
	json_t *reply = mg_exchange(mg_node_dir(), json_pack("{ss sb}", "op", "log", "flag", true));
	json_t *lines = json_object_get(reply, "result");
	int fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
	bool is_whole = lines && fd >= 0;
	struct timespec wall;
	int64_t offset;

	clock_gettime(CLOCK_REALTIME, &wall);
	offset = wall.tv_sec * NSEC_PER_SEC + wall.tv_nsec - mg_now_ns();
	for (size_t i = 0; is_whole && i < json_array_size(lines); i++)
		is_whole = add_line(fd, json_array_get(lines, i), offset);
	if (!is_whole)
		fputs("mockgpu profile: the trace lacks the node's log\n", stderr);
	if (fd >= 0)
		close(fd);
	json_decref(reply);
}

int main(int argc, char **argv)
{
	const char *path = getenv(MG_REPORT_VARIABLE);
	int status;

	if (argc < 2 || !path || !mg_node_dir())
		mg_die(MG_EXIT_USAGE, "use 'mockgpu profile --trace'");
	status = mg_supervise(argv + 1);
	add_log(path);
	if (WIFSIGNALED(status))
		mg_die_by(WTERMSIG(status));
	return mg_exit_status(status);
}
