/* SPDX-License-Identifier: MIT */
/* A drill, as its file describes it. docs/drills.md has the format. */
#ifndef MG_TOOLS_DRILL_H
#define MG_TOOLS_DRILL_H

#include <limits.h>

#include "job.h"
#include "tools/mockgpu/cli.h"
#include "tools/node/settings.h"

#define MG_ALL_GPUS (-1)

#define MG_MAX_JOBS 16
#define MG_MAX_STEPS 64
#define MG_MAX_HINTS 16
#define MG_MAX_DRILLS 1024
#define MG_EXIT_NO_SANDBOX 3

/* What may be done about a fault, lightest first; then how to say that it was done. */
#define MG_ACTIONS(X)                               \
	X(NONE, "none", "leaving the node alone")   \
	X(APP, "app", "restarting the program")     \
	X(SERVICE, "service", "starting a service") \
	X(RESET, "reset", "a GPU reset")            \
	X(RELOAD, "reload", "a driver reload")      \
	X(REBOOT, "reboot", "a reboot")             \
	X(COLD, "cold", "a power cycle")            \
	X(HAND_OVER, "hand-over", "handing the node to a person")

#define MG_ACTION_ID(id, name, phrase) MG_ACTION_##id,
enum mg_action {
	MG_ACTIONS(MG_ACTION_ID) MG_NR_ACTIONS
};

enum mg_health {
	MG_HEALTHY,
	MG_UNHEALTHY,
	MG_EITHER,
};

enum mg_suite {
	MG_SUITE_PASSIVE,
	MG_SUITE_ACTIVE,
};

/* Each ends in NULL. */
extern const char *const mg_action_names[], *const mg_action_phrases[];
extern const char *const mg_health_names[], *const mg_suite_names[];

struct mg_job_plan {
	char name[MG_JOB_NAME_SIZE];
	int gpu; /* or MG_ALL_GPUS */
	enum mg_work work;
};

struct mg_step {
	enum {
		MG_STEP_INJECT,
		MG_STEP_RUN,
		MG_STEP_SHELL,
		MG_STEP_AWAIT,
	} kind;
	unsigned int line;
	char *text;
	struct mg_fault_spec fault;
	struct mg_job_plan job;
};

struct mg_drill {
	char *name, *path;
	bool is_shipped;
	char *title, *briefing, *debrief, *source;
	enum mg_suite suite;
	enum mg_health health;
	unsigned long accepted; /* a bit for each action */
	json_t *node; /* a layer of settings */
	unsigned int nr_gpus;
	bool limits_kernels;
	unsigned int nr_jobs, nr_steps, nr_hints;
	struct mg_job_plan jobs[MG_MAX_JOBS];
	struct mg_step steps[MG_MAX_STEPS];
	char *hints[MG_MAX_HINTS];
};

struct mg_drills {
	unsigned int count;
	struct mg_drill *each[MG_MAX_DRILLS];
};

/* format.c. A mistake ends the program, naming its line. */
struct mg_drill *mg_drill_read(const char *path);

/* library.c */
/* @word is a shipped drill's name, a suite, "all", a file or a folder. */
void mg_drills_add(struct mg_drills *drills, const char *word);
/* The paths that would give the answers away, ending in NULL. */
char **mg_drills_secrets(const struct mg_drills *drills);

/* common.c */
long mg_parse_number(const char *text, long least, long most, struct argp_state *state);
/* Before a long run, and with nothing lost if it never ends. For these two @path may be NULL. */
void mg_check_writable(const char *path);
void mg_write_report(const char *path, json_t *report, int (*writer)(json_t *report, FILE *out));
int mg_write_json(json_t *report, FILE *out);
/* A file of JSON, or the log of an array's task, whose last line is that. */
json_t *mg_read_report(const char *path);

/* text.c */
void *mg_must(void *allocated);
/* A copy that is printable UTF-8, with tabs and newlines. */
char *mg_clean(const char *bytes, size_t size);
__printf(1, 0) json_t *mg_vtext(const char *format, va_list args);
__printf(2, 3) void mg_append_text(json_t *list, const char *format, ...);
/* A member of a JSON object; "" or 0 if it is absent. */
bool mg_lists(const json_t *list, const char *text);
/* Its index in @names, in any letter case; or -1. */
int mg_find_name(const char *const *names, const char *name);

/* Declares @item, and its index as item_at. */
#define mg_for_each(item, list)                                                   \
	for (size_t item##_at = 0, item##_once = 1; item##_once; item##_once = 0) \
		for (json_t *item##_list = (list), *item;                         \
		     (item = json_array_get(item##_list, item##_at)); item##_at++)

#endif
