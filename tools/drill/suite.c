// SPDX-License-Identifier: MIT
/* mockgpu drill run: attempts side by side, each in a worker process. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "attempt.h"

static struct {
	const struct mg_drills *drills;
	struct mg_options *options;
	struct worker {
		pid_t pid;
		int file; /* it leaves its result there */
		json_t *result;
	} workers[MG_MAX_DRILLS];
	unsigned int started, finished, printed;
	sigset_t signals;
} suite;

static void start_worker(void)
{
	struct worker *worker = &suite.workers[suite.started];
	struct mg_attempt attempt = { .drill = suite.drills->each[suite.started++],
				      .options = suite.options,
				      .operate = mg_run_script,
				      .who = suite.options->detect ? "The check" : "The script" };
	char *text;

	fflush(stdout);
	worker->file = memfd_create("result", MFD_CLOEXEC);
	worker->pid = worker->file < 0 ? -1 : fork();
	if (worker->pid < 0)
		mg_die(MG_EXIT_REFUSED, "cannot start a drill: %m");
	if (worker->pid)
		return;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	text = mg_must(json_dumps(mg_attempt(&attempt), JSON_COMPACT));
	_exit(dprintf(worker->file, "%s", text) < 0);
}

static void take_result(struct worker *worker, int status)
{
	const struct mg_drill *drill = suite.drills->each[worker - suite.workers];
	FILE *in = mg_must(lseek(worker->file, 0, SEEK_SET) ? NULL : fdopen(worker->file, "r"));

	worker->result =
		json_loadf(in, 0, NULL) ?:
			json_pack("{ss ss ss s[o]}", "name", drill->name, "title", drill->title,
				  "verdict", "error", "errors",
				  json_sprintf("The runner died, with wait status %#x.", status));
	fclose(in);
	worker->pid = 0;
	suite.finished++;
}

/* Every node has tidied up once there is no child left: they are ours, as the subreaper. */
static void finish(void)
{
	for (unsigned int i = 0; i < suite.started; i++)
		if (suite.workers[i].pid)
			kill(suite.workers[i].pid, SIGKILL);
	while (wait(NULL) > 0)
		;
	rmdir(suite.options->folder);
}

static void show_progress(bool is_shown)
{
	if (!isatty(STDERR_FILENO))
		return;
	fflush(stdout);
	fputs("\r\033[K", stderr);
	if (is_shown)
		fprintf(stderr, "%u of %u drills done", suite.finished, suite.drills->count);
}

static void await_workers(void)
{
	int number, status;
	pid_t pid;

	show_progress(true);
	number = sigwaitinfo(&suite.signals, NULL);
	show_progress(false);
	if (number > 0 && number != SIGCHLD) {
		finish();
		raise(number);
		sigprocmask(SIG_UNBLOCK, &suite.signals, NULL);
		_exit(MG_EXIT_REFUSED);
	}
	while ((pid = waitpid(-1, &status, WNOHANG)) > 0)
		for (unsigned int i = 0; i < suite.started; i++)
			if (suite.workers[i].pid == pid)
				take_result(&suite.workers[i], status);
}

/* Results are printed in order, so that two runs can be compared. */
static json_t *run_all(void)
{
	static const int awaited[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP };
	json_t *results = json_array();
	struct sigaction action;

	sigemptyset(&suite.signals);
	for (size_t i = 0; i < ARRAY_SIZE(awaited); i++)
		if (!sigaction(awaited[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&suite.signals, awaited[i]);
	sigprocmask(SIG_BLOCK, &suite.signals, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	mg_make_run_folder(suite.options);
	while (suite.printed < suite.drills->count && !ferror(stdout)) {
		while (suite.started < suite.drills->count &&
		       suite.started - suite.finished < suite.options->side_by_side)
			start_worker();
		await_workers();
		for (; suite.printed < suite.started && suite.workers[suite.printed].result;
		     suite.printed++) {
			mg_print_result(suite.workers[suite.printed].result,
					suite.options->verbose);
			json_array_append_new(results, suite.workers[suite.printed].result);
		}
		fflush(stdout);
	}
	finish();
	return results;
}

static json_t *start_report(const struct mg_options *options)
{
	json_t *script = json_array();

	for (char **word = options->script; *word; word++) {
		char *text = mg_clean(*word, strlen(*word));

		json_array_append_new(script, json_string(text));
		free(text);
	}
	return json_pack("{si ss sb so so*}", "version", MG_REPORT_VERSION, "mode",
			 options->detect ? "detect" : "recover", "strict", options->strict,
			 "script", script, "part",
			 options->parts ? json_pack("[ii]", options->part, options->parts) : NULL);
}

int mg_run_suite(const struct mg_drills *drills, struct mg_options *options)
{
	int64_t start = mg_now_ns();
	json_t *results;

	mg_check_report_files(options);
	mg_need_sandbox(options);
	suite.drills = drills;
	suite.options = options;
	results = run_all();
	return mg_finish_report(start_report(options), results,
				(mg_now_ns() - start) / NSEC_PER_MSEC, options);
}
