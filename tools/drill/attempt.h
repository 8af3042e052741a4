/* SPDX-License-Identifier: MIT */
/*
 * One attempt at one drill, by a script or a person, in a process of its own. The runner breaks a
 * private node, lets the operator work in its sandbox, and judges by the node's state and history.
 * The process ends with the attempt, and so does not free what it has gathered.
 */
#ifndef MG_TOOLS_DRILL_ATTEMPT_H
#define MG_TOOLS_DRILL_ATTEMPT_H

#include "drill.h"

#define MG_REPORT_VERSION 1
#define MG_MAX_STATUS 255
#define MG_MAX_COMEBACKS 3
/* For what takes a moment on a quiet machine. */
#define MG_PATIENCE_NS (30 * NSEC_PER_SEC)

struct mg_options {
	char **script;
	bool detect, strict, network, verbose, vm;
	bool healthy_exits[MG_MAX_STATUS + 1];
	const char *uuids; /* the name of a variable */
	const char *junit, *json, *html;
	uint64_t timeout_ns;
	unsigned int side_by_side;
	int part, parts; /* only these of the drills, counting from 1 */
	int array; /* how many tasks */
	bool is_task, is_relayed;
	char **secrets;
	char folder[PATH_MAX]; /* if set, holds the nodes' folders, and is a secret too */
};

struct mg_job {
	struct mg_job_plan plan;
	enum mg_job_state {
		MG_JOB_WORKING,
		MG_JOB_HUNG,
		MG_JOB_FAILED, /* the device gave it an error */
		MG_JOB_MISLED, /* or wrong results */
		MG_JOB_KILLED,
	} state;
	pid_t shell;
	int in, out;
	char said[256];
};

/* A remedy that really happened. */
struct mg_deed {
	enum mg_action action;
	int gpu; /* or MG_ALL_GPUS */
	bool xid_followed; /* before the next remedy */
};

#define MG_MAX_DEEDS 256

/* How an operator's turn ended. */
enum mg_ending {
	MG_CLAIMED_HEALTHY,
	MG_HANDED_OVER,
	MG_REBOOTED,
	MG_STOPPED, /* already graded */
};

struct mg_attempt {
	const struct mg_drill *drill;
	const struct mg_options *options;
	enum mg_ending (*operate)(struct mg_attempt *attempt);
	const char *who; /* the subject of a sentence */

	pid_t daemon;
	char dir[PATH_MAX];
	struct mg_job jobs[MG_MAX_JOBS];
	unsigned long affected; /* a bit for each GPU */
	bool awaits_hang;
	json_t *pristine, *broken; /* the node's status before the timeline, and after it */
	json_t *symptoms; /* what was wrong at that time */
	unsigned long jobs_at_start; /* a bit for each that was working then */

	int64_t start_ns, start_wall_ns;
	json_int_t log_cursor;
	enum {
		MG_STAGE_BOOT,
		MG_STAGE_TIMELINE,
		MG_STAGE_OPERATOR,
	} stage;
	unsigned long accepted; /* the drill's actions, and those that Xid 154 has named */
	struct mg_deed deeds[MG_MAX_DEEDS];
	unsigned int nr_deeds, nr_reboots, nr_comebacks, nr_refusals, nr_skipped_events;
	const char *disturbance; /* something lighter than a remedy, as in "by ..." */
	json_t *gap; /* the last thing that the mock could not do in this turn */
	bool gap_came_last; /* no command followed it */
	char first_xid[512];

	int status; /* of the script's last run */
	unsigned int nr_runs, nr_hints;
	json_t *failures, *warnings, *errors, *unsupported, *events, *outputs;
};

static inline int64_t mg_patience_ns(const struct mg_attempt *attempt)
{
	return MG_PATIENCE_NS * (attempt->options->vm ? MG_GUEST_SLOWNESS : 1);
}

/* attempt.c */
/* Returns the drill's entry in the JSON report. */
json_t *mg_attempt(struct mg_attempt *attempt);

/* stage.c */
void mg_make_run_folder(struct mg_options *options);
/*
 * Ends the program with status 3, and the sandbox's own words, where none can be made; and with
 * status 2 if the script cannot be run there.
 */
void mg_need_sandbox(const struct mg_options *options);
bool mg_stage_start(struct mg_attempt *attempt);
void mg_stage_stop(struct mg_attempt *attempt);
/* Takes the reference to @request. NULL after a refusal, which it adds to the errors. */
json_t *mg_stage_ask(struct mg_attempt *attempt, json_t *request);
json_t *mg_stage_status(struct mg_attempt *attempt);
json_int_t mg_stage_boot(struct mg_attempt *attempt);
/* Runs @words in the sandbox. A descriptor of -1 is /dev/null. */
pid_t mg_stage_spawn(struct mg_attempt *attempt, char *const *words, int in, int out, int errors);
void mg_make_pipe(int ends[2]);
int mg_reap(pid_t pid);

/* script.c */
struct mg_outcome {
	int status;
	bool timed_out, flooded, rebooted, left_children;
	char *output;
};
struct mg_outcome mg_run_command(struct mg_attempt *attempt, char *const *words, int64_t limit_ns);
enum mg_ending mg_run_script(struct mg_attempt *attempt);

/* crash.c */
/* The line, to be freed, in which an interpreter gave up at the end of @output; or NULL. */
char *mg_find_crash(const char *output);

/* jobs.c */
/* Returns once the job has done a round, or cannot. */
void mg_job_start(struct mg_attempt *attempt, struct mg_job *job, const struct mg_job_plan *plan);
/* Takes what the job has said, or its end. */
void mg_job_hear(struct mg_attempt *attempt, struct mg_job *job);
void mg_job_keep_busy(struct mg_job *job);
void mg_job_stop(struct mg_job *job);
void mg_jobs_poke(struct mg_attempt *attempt);

/* timeline.c */
bool mg_break_node(struct mg_attempt *attempt);
/* Whether a fault of this kind, or with MG_NR_FAULTS any, is yet to strike on one of @gpus. */
bool mg_has_unstruck(struct mg_attempt *attempt, enum mg_fault_kind kind, unsigned long gpus);

/* history.c */
__printf(3, 4) void mg_note(struct mg_attempt *attempt, const char *kind, const char *format, ...);
void mg_history_read(struct mg_attempt *attempt);

/* truth.c. Each adds sentences to @list. */
void mg_find_symptoms(struct mg_attempt *attempt, json_t *status, json_t *list);
void mg_find_lurking(json_t *status, json_t *list);
/* These two pass over the GPUs in @spared. */
void mg_find_damage(struct mg_attempt *attempt, json_t *status, unsigned long spared, json_t *list);
void mg_find_untidiness(struct mg_attempt *attempt, json_t *status, unsigned long spared,
			json_t *list);
/* Whether @deed ends every fault that the operator was given. */
bool mg_deed_cures(const struct mg_attempt *attempt, const struct mg_deed *deed);
bool mg_has_bad_hardware(json_t *status);

/* grade.c */
void mg_grade_check(struct mg_attempt *attempt, enum mg_ending ending);
void mg_grade_hand_over(struct mg_attempt *attempt);
void mg_grade_force(struct mg_attempt *attempt, enum mg_ending ending);

/* print.c and markup.c, from what mg_attempt() returns */
void mg_print_wrapped(const char *text, int indent);
void mg_print_findings(json_t *result);
void mg_print_timeline(json_t *result, size_t most);
void mg_print_result(json_t *result, bool verbose);
int mg_write_junit(json_t *report, FILE *out);
int mg_write_html(json_t *report, FILE *out);

/* report.c */
void mg_check_report_files(const struct mg_options *options);
/* Takes both references, and returns the exit status. */
int mg_finish_report(json_t *report, json_t *results, json_int_t ms,
		     const struct mg_options *options);

/* array.c. @words are those that followed "drill run". */
_Noreturn void mg_submit_array(const struct mg_options *options, int tasks, char **words);
/* Returns unless the task is on a mock node, whose cluster then runs it. */
void mg_start_task(struct mg_options *options, char **words);
void mg_keep_part(struct mg_drills *drills, const struct mg_options *options);

/* merge.c */
int mg_merge(char **paths, const struct mg_options *options);

/* suite.c and play.c return the exit status. */
int mg_run_suite(const struct mg_drills *drills, struct mg_options *options);
int mg_play(const struct mg_drill *drill, struct mg_options *options, bool hides_name);

#endif
