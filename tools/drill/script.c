// SPDX-License-Identifier: MIT
/* Runs a script in the sandbox, within limits of time and output. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <unistd.h>

#include "attempt.h"
#include "util/exec.h"

#define KEPT_SIZE (16 << 10) /* of each end of the output */
#define FLOOD_SIZE (64 << 20)
#define HISTORY_MS 500 /* the node's log is a ring, so it is read as it grows */
#define GRACE_NS NSEC_PER_SEC
#define CHILDREN_NS (10 * NSEC_PER_SEC)
#define NAP_NS (100 * NSEC_PER_MSEC)
#define RUN_VARIABLE "INVOCATION_ID" /* as systemd marks the processes of a unit's run */
#define EXIT_SIGNAL 128

struct capture {
	size_t total;
	char head[KEPT_SIZE], tail[KEPT_SIZE];
};

/* Returns false at the end, or in a flood. */
static bool capture_more(struct capture *capture, int fd)
{
	size_t at = capture->total % KEPT_SIZE;
	char *buffer = capture->total < KEPT_SIZE ? capture->head : capture->tail;
	ssize_t size = read(fd, buffer + at, KEPT_SIZE - at);

	capture->total += max(size, 0l);
	return size > 0 && capture->total <= FLOOD_SIZE;
}

static char *captured_text(const struct capture *capture)
{
	size_t at = capture->total % KEPT_SIZE, size = 0;
	char *raw = NULL, *text;
	FILE *out = mg_must(open_memstream(&raw, &size));

	fwrite(capture->head, 1, min(capture->total, (size_t)KEPT_SIZE), out);
	if (capture->total > 2 * KEPT_SIZE)
		fprintf(out, "\n[%zu bytes are left out]\n", capture->total - 2 * KEPT_SIZE);
	if (capture->total >= 2 * KEPT_SIZE)
		fwrite(capture->tail + at, 1, KEPT_SIZE - at, out);
	if (capture->total > KEPT_SIZE)
		fwrite(capture->tail, 1, at, out);
	fclose(out);
	text = mg_clean(raw, size);
	free(raw);
	return text;
}

static void drain(struct capture *capture, int fd, int64_t left)
{
	int64_t deadline = mg_now_ns() + left;

	while (poll(&(struct pollfd){ fd, POLLIN, 0 }, 1, left / NSEC_PER_MSEC) > 0 &&
	       capture_more(capture, fd))
		left = max(deadline - mg_now_ns(), 0l);
}

/* Returns whether @pid has ended by itself. The jobs are watched too, to note when they end. */
static bool watch(struct mg_attempt *attempt, pid_t pid, int out, int64_t limit_ns,
		  struct capture *capture)
{
	enum {
		PROCESS,
		OUTPUT,
		FIRST_JOB
	};
	struct pollfd fds[FIRST_JOB + MG_MAX_JOBS] = { { pidfd_open(pid, 0), POLLIN, 0 },
						       { out, POLLIN, 0 } };
	unsigned int nr_jobs = attempt->drill->nr_jobs;
	int64_t start = mg_now_ns(), looked = start;

	while (!fds[PROCESS].revents && mg_now_ns() - start <= limit_ns &&
	       capture->total <= FLOOD_SIZE) {
		for (unsigned int i = 0; i < nr_jobs; i++)
			fds[FIRST_JOB + i] =
				(struct pollfd){ attempt->jobs[i].shell ? attempt->jobs[i].out : -1,
						 POLLIN, 0 };
		poll(fds, FIRST_JOB + nr_jobs, HISTORY_MS);
		if (fds[OUTPUT].revents && !capture_more(capture, out))
			fds[OUTPUT].fd = -1;
		for (unsigned int i = 0; i < nr_jobs; i++)
			if (fds[FIRST_JOB + i].revents)
				mg_job_hear(attempt, &attempt->jobs[i]);
		if (mg_now_ns() - looked > HISTORY_MS * NSEC_PER_MSEC) {
			mg_history_read(attempt);
			looked = mg_now_ns();
		}
	}
	if (!fds[PROCESS].revents)
		kill(pid, SIGKILL);
	close(fds[PROCESS].fd);
	return fds[PROCESS].revents;
}

/*
 * Returns whether all that carry @mark have ended in time, so that "reboot &" has had its effect.
 * It looks twice, since a process shows no environment in the middle of an exec.
 */
static bool await_children(struct mg_attempt *attempt, char *mark, int out, struct capture *capture)
{
	static char script[] =
		"naps=0; lives() { grep -qsF \"$0\" /proc/[0-9]*/environ; }\n"
		"while lives || lives; do [ $((naps += 1)) -le $1 ] && sleep 0.1 || exit; done";
	int64_t limit_ns = min((int64_t)attempt->options->timeout_ns, (int64_t)CHILDREN_NS);
	char naps[32];
	bool ended;
	pid_t pid;

	/* A guest is given that time in naps, so that its slowness does not count. */
	snprintf(naps, sizeof(naps), "%lld", DIV_ROUND_UP(limit_ns, NAP_NS));
	pid = mg_stage_spawn(attempt, (char *[]){ "sh", "-c", script, mark, naps, NULL }, -1, -1,
			     -1);
	ended = watch(attempt, pid, out, attempt->options->vm ? mg_patience_ns(attempt) : limit_ns,
		      capture);
	return mg_reap(pid) != EXIT_FAILURE && ended;
}

static struct mg_outcome run(struct mg_attempt *attempt, char *const *words, int64_t limit_ns,
			     bool awaits_children)
{
	json_int_t boot = mg_stage_boot(attempt);
	struct mg_outcome outcome = { 0 };
	struct capture capture = { 0 };
	char mark[sizeof("0123456789abcdef")];
	int out[2];
	pid_t pid;

	snprintf(mark, sizeof(mark), "%08x%08x", arc4random(), arc4random());
	mg_make_pipe(out);
	setenv(RUN_VARIABLE, mark, 1);
	pid = mg_stage_spawn(attempt, words, -1, out[1], out[1]);
	unsetenv(RUN_VARIABLE);
	close(out[1]);
	outcome.timed_out = !watch(attempt, pid, out[0], limit_ns, &capture);
	outcome.status = mg_reap(pid);
	if (awaits_children && !outcome.timed_out && mg_stage_boot(attempt) == boot) {
		mg_note(attempt, "script", "exits with %d", outcome.status);
		outcome.left_children = !await_children(attempt, mark, out[0], &capture);
	}
	drain(&capture, out[0], outcome.left_children ? 0 : GRACE_NS);
	close(out[0]);
	outcome.flooded = capture.total > FLOOD_SIZE;
	outcome.output = captured_text(&capture);
	outcome.rebooted = mg_stage_boot(attempt) > boot;
	return outcome;
}

struct mg_outcome mg_run_command(struct mg_attempt *attempt, char *const *words, int64_t limit_ns)
{
	return run(attempt, words, limit_ns, false);
}

static void export_uuids(const struct mg_attempt *attempt)
{
	struct mg_why list = { "" };

	mg_for_each(gpu, json_object_get(attempt->broken, "gpus"))
		if (attempt->affected & BIT(gpu_at))
			mg_why_add(&list, "%s%s", *list.text ? "," : "", mg_text_of(gpu, "uuid"));
	setenv(attempt->options->uuids, list.text, 1);
}

static bool has_broken_down(struct mg_attempt *attempt, const struct mg_outcome *outcome)
{
	int status = outcome->rebooted ? 0 : outcome->status;
	char *crash = status ? mg_find_crash(outcome->output) : NULL;

	if (outcome->flooded)
		mg_append_text(attempt->errors, "The script was stopped after %d MiB of output.",
			       FLOOD_SIZE >> 20);
	else if (outcome->timed_out)
		mg_append_text(attempt->errors, "The script was stopped after %g s (--timeout).",
			       (double)attempt->options->timeout_ns / NSEC_PER_SEC);
	else if (status == MG_EXIT_NOT_RUNNABLE || status == MG_EXIT_NOT_FOUND)
		mg_append_text(attempt->errors, "The script exited with %d: a command was not %s.",
			       status, status == MG_EXIT_NOT_FOUND ? "found" : "runnable");
	else if (status > EXIT_SIGNAL && status <= EXIT_SIGNAL + SIGRTMAX)
		mg_append_text(attempt->errors, "The script crashed with status %d: %s.", status,
			       strsignal(status - EXIT_SIGNAL));
	else if (crash)
		mg_append_text(attempt->errors, "The script crashed with status %d: %.300s", status,
			       crash);
	free(crash);
	return json_array_size(attempt->errors);
}

/* Or the sandbox's failure would pass for the script's verdict. */
static bool can_enter(struct mg_attempt *attempt)
{
	struct mg_outcome outcome =
		mg_run_command(attempt, (char *[]){ "true", NULL }, mg_patience_ns(attempt));

	if (outcome.status)
		mg_append_text(attempt->errors, "The sandbox did not start: %s", outcome.output);
	free(outcome.output);
	return !outcome.status;
}

enum mg_ending mg_run_script(struct mg_attempt *attempt)
{
	const struct mg_options *options = attempt->options;
	struct mg_outcome outcome;
	bool broke_down;

	if (!can_enter(attempt))
		return MG_STOPPED;
	if (options->uuids)
		export_uuids(attempt);
	mg_note(attempt, "script", attempt->nr_runs++ ? "starts again" : "starts");
	attempt->gap = NULL;
	outcome = run(attempt, options->script, options->timeout_ns, true);
	attempt->status = outcome.status;
	json_array_append_new(attempt->outputs, json_string(outcome.output));
	if (outcome.timed_out || outcome.flooded)
		mg_note(attempt, "script", "is stopped");
	else if (outcome.left_children && !outcome.rebooted)
		mg_append_text(attempt->warnings,
			       "%s left processes running; what they do later is not graded.",
			       attempt->who);
	mg_history_read(attempt);
	broke_down = has_broken_down(attempt, &outcome);
	free(outcome.output);
	if (broke_down)
		return MG_STOPPED;
	if (outcome.rebooted)
		return MG_REBOOTED;
	if (options->healthy_exits[outcome.status])
		return MG_CLAIMED_HEALTHY;
	if (attempt->gap)
		mg_append_text(attempt->warnings,
			       "Status %d may be due to what the mock cannot do (%s).",
			       outcome.status, json_string_value(attempt->gap));
	return MG_HANDED_OVER;
}
