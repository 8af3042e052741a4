/* SPDX-License-Identifier: MIT */
/* A failure storm: a plan of faults, a run of it against the training job, and the report. */
#ifndef MG_TOOLS_CLUSTER_STORM_H
#define MG_TOOLS_CLUSTER_STORM_H

#include "cluster.h"

#define MG_STORM_FORMAT "mockgpu-storm"
#define MG_STORM_VERSION 1
#define MG_STEP_MS 250 /* of the training job */

struct mg_storm {
	struct mg_cluster cluster;
	const char *folder, *job;
	json_t *report, *faults, *timeline, *outages;
	int64_t start_ns, start_wall_ms, technician_ms;
	const char *job_state;
	int drains, needless_drains, replaced, restarts;
	struct {
		json_t *outage; /* while it is out of service */
		json_int_t log_cursor;
	} nodes[MG_MAX_NODES + 1];
};

extern struct mg_storm storm;

/*
 * storm_plan.c. Returns the start of a report: "seed", "nodes", "gpus", "days", "duration_ms" and
 * "faults", each of which has "ms", "node", "gpu", "spec", "cause" and "harmless".
 */
json_t *mg_plan_storm(const struct mg_cluster *cluster, const struct mg_request *request);

/* storm_judge.c */
json_int_t mg_storm_ms(void);
void mg_set_number(json_t *object, const char *key, json_int_t number);
json_t *mg_truth_of(int node);
bool mg_is_sound(json_t *gpu);
void mg_replace_board(int node, size_t gpu);
long mg_checkpointed_steps(void);
void mg_storm_inject(json_t *fault);
void mg_storm_poll(void);
/* Completes the report. */
void mg_storm_score(long first_step);

/* storm_report.c */
void mg_print_plan(json_t *plan);
void mg_print_event(json_t *event);
void mg_print_scores(json_t *reports);
int mg_write_storm_page(json_t *report, FILE *out);

#endif
