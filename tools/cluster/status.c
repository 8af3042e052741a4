// SPDX-License-Identifier: MIT
/* The fleet at a glance: what Slurm and Prometheus say, beside the truth. */
#include "cluster.h"

#define STATUS_VERSION 1
#define MAX_QUERY_WORDS 16

static json_t *next_cell(char **line)
{
	const char *cell = strsep(line, "\t") ?: "";
	char *text = mg_clean(cell, strlen(cell));
	json_t *string = json_string(text);

	free(text);
	return string;
}

static json_t *read_row(char *line, const char *const *keys)
{
	json_t *row = json_object();

	for (; *keys; keys++)
		json_object_set_new(row, *keys, next_cell(&line));
	return row;
}

json_t *mg_ask_slurm(const struct mg_cluster *cluster)
{
	json_t *nodes = json_object(), *jobs = json_array(), *row;
	json_t *answer = json_pack("{so so}", "nodes", nodes, "jobs", jobs);
	char *output, *rest;
	int status = mg_run_on(cluster, mg_first_member(cluster), "/",
			       MG_WORDS(MG_INSIDE_FILES "/fleet"), &output);

	rest = output;
	for (char *line; (line = strsep(&rest, "\n"));) {
		const char *kind = strsep(&line, "\t");

		if (!strcmp(kind, "job"))
			json_array_append_new(
				jobs, read_row(line, MG_WORDS("id", "state", "where", "name")));
		/* Nodes come first. A later line that looks like one is a part of a job's name. */
		if (strcmp(kind, "node") != 0 || json_array_size(jobs))
			continue;
		row = read_row(line, MG_WORDS("name", "state", "reason"));
		if (!strcmp(mg_text_of(row, "reason"), "none"))
			json_object_set_new(row, "reason", json_string(""));
		json_object_set_new(nodes, mg_text_of(row, "name"), row);
	}
	free(output);
	if (!status)
		return answer;
	json_decref(answer);
	return NULL;
}

json_t *mg_ask_prometheus(const struct mg_cluster *cluster, const char *const *words)
{
	const char *argv[MAX_QUERY_WORDS] = { "timeout", "30", "/usr/bin/promtool", "query",
					      "--format=json" };
	size_t count = 0;
	char *output;

	while (argv[count])
		count++;
	while (*words)
		argv[count++] = *words++;
	if (cluster->is_joined || mg_run_on(cluster, MG_HEAD, "/", argv, &output))
		return NULL;
	return json_loads(output, 0, NULL);
}

bool mg_is_in_service(const char *state)
{
	/* Of the marks that may follow, only that of a backfill plan is harmless. */
	return mg_find_name(MG_WORDS("idle", "mixed", "allocated", "allocated+", "completing",
				     "planned", "mixed-"),
			    state) >= 0;
}

static json_t *alerts_of(const char *name, json_t *alerts)
{
	json_t *list = json_array();

	mg_for_each(alert, alerts) {
		json_t *labels = json_object_get(alert, "metric");

		if (!strcmp(mg_text_of(labels, "node"), name))
			mg_append_text(list, "%s", mg_text_of(labels, "alertname"));
	}
	return list;
}

static json_t *describe_node(const struct mg_cluster *cluster, int member, json_t *slurm,
			     json_t *alerts)
{
	json_t *truth = mg_member_ask(cluster, member, json_pack("{ss}", "op", "status"));
	const char *name = mg_member_name(cluster, member);
	json_t *row = json_object_get(json_object_get(slurm, "nodes"), name),
	       *faults = json_array();
	int live = 0, busy = 0;

	mg_for_each(gpu, json_object_get(truth, "gpus")) {
		live += !strcmp(mg_text_of(gpu, "state"), "live");
		busy += json_array_size(json_object_get(gpu, "processes")) > 0;
		mg_for_each(fault, json_object_get(gpu, "faults"))
			mg_append_text(faults, "%s", mg_text_of(fault, "spec"));
	}
	return json_pack("{ss ss ss sI si si si so so}", "name", name, "state",
			 row ? mg_text_of(row, "state") : "unknown", "reason",
			 mg_text_of(row, "reason"), "boot", mg_number_of(truth, "boot"), "gpus",
			 cluster->nr_gpus, "live", live, "busy", busy, "alerts",
			 alerts_of(name, alerts), "faults", faults);
}

static void print_list(const char *title, json_t *list)
{
	mg_for_each(item, list)
		printf("  %s: %s\n", title, json_string_value(item));
}

static void print_status(const struct mg_cluster *cluster, json_t *status)
{
	int width =
		max((int)strlen(mg_member_name(cluster, cluster->nr_nodes)), (int)strlen("NODE"));
	int serving = 0, live = 0;

	printf("%-*s  %-12s %-6s %-5s %-5s %s\n", width, "NODE", "STATE", "GPUS", "BUSY", "BOOT",
	       "REASON");
	mg_for_each(node, json_object_get(status, "nodes")) {
		printf("%-*s  %-12s %-6s %-5lld %-5lld %s\n", width, mg_text_of(node, "name"),
		       mg_text_of(node, "state"),
		       mg_text("%lld/%d", mg_number_of(node, "live"), cluster->nr_gpus),
		       mg_number_of(node, "busy"), mg_number_of(node, "boot"),
		       mg_text_of(node, "reason"));
		print_list("alert", json_object_get(node, "alerts"));
		print_list("fault", json_object_get(node, "faults"));
		serving += mg_is_in_service(mg_text_of(node, "state"));
		live += mg_number_of(node, "live");
	}
	mg_for_each(job, json_object_get(status, "jobs"))
		printf("Job %s (%s): %s %s\n", mg_text_of(job, "id"), mg_text_of(job, "name"),
		       mg_text_of(job, "state"), mg_text_of(job, "where"));
	printf("%d of %d nodes are in service, and %d of %d GPUs are live\n", serving,
	       cluster->nr_nodes, live, cluster->nr_nodes * cluster->nr_gpus);
	if (json_is_false(json_object_get(status, "slurm")))
		puts("Slurm does not answer");
	if (!cluster->is_joined && json_is_false(json_object_get(status, "prometheus")))
		puts("Prometheus does not answer");
}

MG_VERB(status)
{
	json_t *nodes = json_array(), *slurm, *alerts, *status;
	struct mg_cluster cluster;

	mg_cluster_enter(&cluster, request->words[0]);
	slurm = mg_ask_slurm(&cluster);
	alerts = mg_ask_prometheus(
		&cluster, MG_WORDS("instant", MG_PROMETHEUS_URL, "ALERTS{alertstate='firing'}"));
	for (int member = 1; member <= cluster.nr_nodes; member++)
		json_array_append_new(nodes, describe_node(&cluster, member, slurm, alerts));
	status = json_pack("{si sb sb so so}", "version", STATUS_VERSION, "slurm", !!slurm,
			   "prometheus", !!alerts, "nodes", nodes, "jobs",
			   json_object_get(slurm, "jobs") ?: json_array());
	if (request->json)
		mg_write_json(status, stdout);
	else
		print_status(&cluster, status);
	return 0;
}
