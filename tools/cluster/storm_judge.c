// SPDX-License-Identifier: MIT
/*
 * Follows a storm by polling Slurm and the nodes' truth, and plays the technician. It notes in each
 * fault when it has struck, when its node left service, and when that was back and sound.
 */
#include "storm.h"

json_int_t mg_storm_ms(void)
{
	return (mg_now_ns() - storm.start_ns) / NSEC_PER_MSEC;
}

void mg_set_number(json_t *object, const char *key, json_int_t number)
{
	json_object_set_new(object, key, json_integer(number));
}

static bool has(json_t *object, const char *key)
{
	return json_object_get(object, key);
}

static __printf(3, 4) void note(json_int_t ms, const char *kind, const char *format, ...)
{
	size_t place = json_array_size(storm.timeline);
	json_t *event;
	va_list args;

	va_start(args, format);
	event = json_pack("{sI ss so}", "ms", ms, "kind", kind, "text", mg_vtext(format, args));
	va_end(args);
	while (place && mg_number_of(json_array_get(storm.timeline, place - 1), "ms") > ms)
		place--;
	json_array_insert_new(storm.timeline, place, event);
	/* Alerts are read at the end, and in no order. */
	if (strcmp(kind, "alert") != 0)
		mg_print_event(event);
	fflush(stdout);
}

json_t *mg_truth_of(int node)
{
	return mg_member_ask(&storm.cluster, node, json_pack("{ss}", "op", "status"));
}

bool mg_is_sound(json_t *gpu)
{
	return !strcmp(mg_text_of(gpu, "state"), "live") &&
	       !json_array_size(json_object_get(gpu, "faults")) &&
	       !json_is_true(json_object_get(gpu, "remap_pending"));
}

static bool needs_new_board(json_t *gpu)
{
	mg_for_each(fault, json_object_get(gpu, "faults"))
		if (!strcmp(mg_text_of(fault, "cure"), "replace") && mg_number_of(fault, "strikes"))
			return true;
	return json_is_true(json_object_get(gpu, "sram_threshold_exceeded"));
}

void mg_replace_board(int node, size_t gpu)
{
	mg_member_ask(&storm.cluster, node, json_pack("{ss si}", "op", "replace", "gpu", (int)gpu));
}

void mg_storm_inject(json_t *fault)
{
	int node = mg_member_parse(&storm.cluster, mg_text_of(fault, "node"));
	json_int_t ms = mg_storm_ms();
	json_t *reply = mg_exchange(
		mg_member_dir(&storm.cluster, node),
		json_pack("{ss ss}", "op", "inject", "text", mg_text_of(fault, "spec")));

	if (!has(reply, "result")) {
		note(ms, "refused", "%s: %s: %s", mg_text_of(fault, "node"),
		     mg_text_of(fault, "spec"), mg_text_of(reply, "error"));
		return;
	}
	mg_set_number(fault, "injected_ms", ms);
	json_object_set(fault, "name", json_object_get(json_object_get(reply, "result"), "name"));
	note(ms, "fault", "%s: %s (%s)", mg_text_of(fault, "node"), mg_text_of(fault, "spec"),
	     mg_text_of(fault, "cause"));
}

static bool is_open_on(json_t *fault, const char *name)
{
	return has(fault, "injected_ms") && !has(fault, "repaired_ms") &&
	       !json_is_true(json_object_get(fault, "harmless")) &&
	       !strcmp(mg_text_of(fault, "node"), name);
}

static bool waits_for_victim(json_t *fault, json_t *gpu)
{
	mg_for_each(injected, json_object_get(gpu, "faults"))
		if (!strcmp(mg_text_of(injected, "name"), mg_text_of(fault, "name")) &&
		    !mg_number_of(injected, "strikes"))
			return true;
	return false;
}

/* It struck after it was last seen waiting, or else as it was injected. */
static void follow_fault(json_t *fault, json_t *gpu, bool is_in_service)
{
	if (!has(fault, "struck_ms") && waits_for_victim(fault, gpu)) {
		mg_set_number(fault, "waiting_ms", mg_storm_ms());
		return;
	}
	if (!has(fault, "struck_ms"))
		mg_set_number(fault, "struck_ms",
			      mg_number_of(fault, "waiting_ms") ?:
								  mg_number_of(fault, "injected_ms"));
	if (!is_in_service && !has(fault, "detected_ms"))
		mg_set_number(fault, "detected_ms", mg_storm_ms());
	if (is_in_service && mg_is_sound(gpu))
		mg_set_number(fault, "repaired_ms", mg_storm_ms());
}

static void call_technician(int node, json_t *truth)
{
	json_t *outage = storm.nodes[node].outage;

	if (!outage || mg_storm_ms() - mg_number_of(outage, "from_ms") < storm.technician_ms)
		return;
	mg_for_each(gpu, json_object_get(truth, "gpus")) {
		if (!needs_new_board(gpu))
			continue;
		mg_replace_board(node, gpu_at);
		storm.replaced++;
	}
}

/* Returns whether a fault that has struck is still open there. */
static bool follow_faults(int node, const char *name, bool is_in_service)
{
	json_t *truth = NULL;
	bool has_cause = false;

	mg_for_each(fault, storm.faults) {
		if (!is_open_on(fault, name))
			continue;
		truth = truth ?: mg_truth_of(node);
		follow_fault(
			fault,
			json_array_get(json_object_get(truth, "gpus"), mg_number_of(fault, "gpu")),
			is_in_service);
		has_cause |= has(fault, "struck_ms");
	}
	call_technician(node, truth);
	json_decref(truth);
	return has_cause;
}

static void read_history(int node, const char *name)
{
	json_t *lines = mg_member_ask(&storm.cluster, node,
				      json_pack("{ss sI sb}", "op", "log", "after",
						storm.nodes[node].log_cursor, "flag", true));

	mg_for_each(line, lines) {
		const char *source = mg_text_of(line, "source"), *text = mg_text_of(line, "text");
		json_int_t ms = mg_number_of(line, "wall_ns") / NSEC_PER_MSEC - storm.start_wall_ms;

		storm.nodes[node].log_cursor = mg_number_of(line, "number");
		if (ms < 0)
			continue;
		if (!strcmp(source, ".remedy"))
			note(ms, "remedy", "%s: %s", name, text);
		else if (strstr(text, "NVRM: Xid") && !strstr(text, "): 154,") &&
			 !strstr(text, "): 45,"))
			note(ms, "kernel", "%s: %s", name, text);
	}
	json_decref(lines);
}

static void follow_node(int node, json_t *slurm)
{
	const char *name = mg_member_name(&storm.cluster, node);
	json_t *row = json_object_get(json_object_get(slurm, "nodes"), name);
	bool is_in_service = mg_is_in_service(mg_text_of(row, "state"));
	json_t **outage = &storm.nodes[node].outage;
	bool has_cause;

	read_history(node, name);
	has_cause = follow_faults(node, name, is_in_service);
	if (*outage)
		mg_set_number(*outage, "to_ms", mg_storm_ms());
	if (*outage && is_in_service) {
		*outage = NULL;
		note(mg_storm_ms(), "slurm", "%s: back in service", name);
	} else if (!*outage && !is_in_service) {
		*outage = json_pack("{ss sI sI sb}", "node", name, "from_ms", mg_storm_ms(),
				    "to_ms", mg_storm_ms(), "needless", !has_cause);
		json_array_append_new(storm.outages, *outage);
		storm.drains++;
		storm.needless_drains += !has_cause;
		note(mg_storm_ms(), "slurm", "%s: %s%s: %s", name, mg_text_of(row, "state"),
		     has_cause ? "" : ", needlessly", mg_text_of(row, "reason"));
	}
}

static const char *job_state(json_t *slurm)
{
	mg_for_each(job, json_object_get(slurm, "jobs"))
		if (!strcmp(mg_text_of(job, "id"), storm.job))
			return mg_text_of(job, "state");
	return "ENDED";
}

long mg_checkpointed_steps(void)
{
	char *text = mg_read_file(mg_text("%s/checkpoint", storm.folder), NULL);
	long steps = text ? strtol(text + strcspn(text, " "), NULL, 10) : 0;

	free(text);
	return steps;
}

static void follow_job(json_t *slurm)
{
	const char *state = job_state(slurm);
	bool runs = !strcmp(state, "RUNNING");

	if (runs != !strcmp(storm.job_state, "RUNNING")) {
		storm.restarts += runs;
		note(mg_storm_ms(), "job", "%s; its checkpoint is at step %ld",
		     runs ? "runs again" : "has stopped", mg_checkpointed_steps());
	}
	storm.job_state = mg_text("%s", state);
}

void mg_storm_poll(void)
{
	json_t *slurm = mg_ask_slurm(&storm.cluster);

	if (!slurm)
		return;
	for (int node = 1; node <= storm.cluster.nr_nodes; node++)
		follow_node(node, slurm);
	follow_job(slurm);
	json_decref(slurm);
}

/* Prometheus keeps the history of its alerts. A series that starts is one that has fired. */
static int read_alerts(void)
{
	long start = storm.start_wall_ms / 1000, seconds = mg_storm_ms() / 1000 + 1;
	long step = seconds / 10000 + 1;
	json_t *all = mg_ask_prometheus(
		&storm.cluster,
		MG_WORDS("range", mg_text("--start=%ld", start),
			 mg_text("--end=%ld", start + seconds), mg_text("--step=%lds", step),
			 MG_PROMETHEUS_URL,
			 "count by (alertname, node, gpu) (ALERTS{alertstate='firing'})"));
	int count = 0;

	mg_for_each(series, all) {
		json_t *labels = json_object_get(series, "metric");
		long before = start - step;

		mg_for_each(sample, json_object_get(series, "values")) {
			long at = (long)json_number_value(json_array_get(sample, 0));

			if (at > before + step) {
				note(at * 1000 - storm.start_wall_ms, "alert", "%s: %s%s%s",
				     mg_text_of(labels, "node"), mg_text_of(labels, "alertname"),
				     has(labels, "gpu") ? " for GPU " : "",
				     mg_text_of(labels, "gpu"));
				count++;
			}
			before = at;
		}
	}
	return count;
}

/* A fault that never gets there counts until the end, so that ignoring it cannot pay. */
static json_t *time_until(const char *milestone)
{
	json_int_t end_ms = mg_storm_ms(), total_ms = 0;
	int reached = 0, struck = 0;

	mg_for_each(fault, storm.faults) {
		if (!has(fault, "struck_ms"))
			continue;
		struck++;
		reached += has(fault, milestone);
		total_ms += (mg_number_of(fault, milestone)		?:
				     mg_number_of(fault, "repaired_ms") ?:
									  end_ms) -
			    mg_number_of(fault, "struck_ms");
	}
	return json_pack("{si si sI}", "reached", reached, "of", struck, "mean_ms",
			 total_ms / max(struck, 1));
}

void mg_storm_score(long first_step)
{
	long steps = mg_checkpointed_steps() - first_step;
	double goodput = min((double)steps * MG_STEP_MS / (double)mg_storm_ms(), 1.0);
	json_t *detect = time_until("detected_ms"), *repair = time_until("repaired_ms");

	json_object_update_new(
		storm.report,
		json_pack("{s{ss ss} sf si so so si si si si si sO sO}", "policy", "health_check",
			  storm.cluster.health_check, "recover", storm.cluster.recover, "goodput",
			  goodput, "steps", (int)steps, "detect", detect, "repair", repair,
			  "drains", storm.drains, "needless_drains", storm.needless_drains,
			  "replaced", storm.replaced, "restarts", storm.restarts, "alerts",
			  read_alerts(), "outages", storm.outages, "timeline", storm.timeline));
}
