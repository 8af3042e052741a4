/* SPDX-License-Identifier: MIT */
/* A failure storm: a plan of faults, a run of it against the training job, and the report. */
#ifndef MG_TOOLS_CLUSTER_STORM_H
#define MG_TOOLS_CLUSTER_STORM_H

#include "cluster.h"

#define MG_STORM_FORMAT "mockgpu-storm"
#define MG_STORM_VERSION 1

/*
 * storm_plan.c. Returns the start of a report: "seed", "nodes", "gpus", "days", "duration_ms" and
 * "faults", each of which has "ms", "node", "gpu", "spec", "cause" and "harmless".
 */
json_t *mg_plan_storm(const struct mg_cluster *cluster, const struct mg_request *request);

/* storm_report.c */
void mg_print_plan(json_t *plan);
void mg_print_event(json_t *event);
void mg_print_scores(json_t *reports);
int mg_write_storm_page(json_t *report, FILE *out);

#endif
