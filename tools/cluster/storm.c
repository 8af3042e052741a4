// SPDX-License-Identifier: MIT
/*
 * mockgpu cluster storm. It injects the plan's faults and plays the technician; all else is the
 * policy's doing. It judges by polling Slurm and the nodes' truth, and notes in each fault when it
 * has struck, when its node left service, and when that was back and sound.
 */
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "storm.h"

#define STORM_DIR "storm"
#define STEP_MS 250
#define ENDLESS_STEPS "1000000000"
#define POLL_NS (500 * NSEC_PER_MSEC)
#define PATIENCE_NS (300 * NSEC_PER_SEC)
#define DEFAULT_TECHNICIAN_NS (20 * NSEC_PER_SEC)

static struct {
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
} storm;

static volatile sig_atomic_t is_interrupted;

/* What there is to undo. It is shared with the mender. */
static struct {
	pid_t keeper; /* of the cluster, while the storm has changed it */
	size_t nr_injected;
} *damage;

static json_int_t now_ms(void)
{
	return (mg_now_ns() - storm.start_ns) / NSEC_PER_MSEC;
}

static void set_number(json_t *object, const char *key, json_int_t number)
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

static json_t *truth_of(int node)
{
	return mg_member_ask(&storm.cluster, node, json_pack("{ss}", "op", "status"));
}

static bool is_sound(json_t *gpu)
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

static void replace_board(int node, size_t gpu)
{
	mg_member_ask(&storm.cluster, node, json_pack("{ss si}", "op", "replace", "gpu", (int)gpu));
}

static void inject(json_t *fault)
{
	int node = mg_member_parse(&storm.cluster, mg_text_of(fault, "node"));
	json_int_t ms = now_ms();
	json_t *reply = mg_exchange(
		mg_member_dir(&storm.cluster, node),
		json_pack("{ss ss}", "op", "inject", "text", mg_text_of(fault, "spec")));

	if (!has(reply, "result")) {
		note(ms, "refused", "%s: %s: %s", mg_text_of(fault, "node"),
		     mg_text_of(fault, "spec"), mg_text_of(reply, "error"));
		return;
	}
	set_number(fault, "injected_ms", ms);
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
		set_number(fault, "waiting_ms", now_ms());
		return;
	}
	if (!has(fault, "struck_ms"))
		set_number(fault, "struck_ms",
			   mg_number_of(fault, "waiting_ms") ?: mg_number_of(fault, "injected_ms"));
	if (!is_in_service && !has(fault, "detected_ms"))
		set_number(fault, "detected_ms", now_ms());
	if (is_in_service && is_sound(gpu))
		set_number(fault, "repaired_ms", now_ms());
}

static void call_technician(int node, json_t *truth)
{
	json_t *outage = storm.nodes[node].outage;

	if (!outage || now_ms() - mg_number_of(outage, "from_ms") < storm.technician_ms)
		return;
	mg_for_each(gpu, json_object_get(truth, "gpus")) {
		if (!needs_new_board(gpu))
			continue;
		replace_board(node, gpu_at);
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
		truth = truth ?: truth_of(node);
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
		set_number(*outage, "to_ms", now_ms());
	if (*outage && is_in_service) {
		*outage = NULL;
		note(now_ms(), "slurm", "%s: back in service", name);
	} else if (!*outage && !is_in_service) {
		*outage = json_pack("{ss sI sI sb}", "node", name, "from_ms", now_ms(), "to_ms",
				    now_ms(), "needless", !has_cause);
		json_array_append_new(storm.outages, *outage);
		storm.drains++;
		storm.needless_drains += !has_cause;
		note(now_ms(), "slurm", "%s: %s%s: %s", name, mg_text_of(row, "state"),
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

static long checkpointed_steps(void)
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
		note(now_ms(), "job", "%s; its checkpoint is at step %ld",
		     runs ? "runs again" : "has stopped", checkpointed_steps());
	}
	storm.job_state = mg_text("%s", state);
}

static void watch(void)
{
	json_int_t duration_ms = mg_number_of(storm.report, "duration_ms");
	json_t *fault;

	for (json_int_t ms = 0; ms < duration_ms && !is_interrupted;) {
		json_t *slurm;

		ms = now_ms();
		while ((fault = json_array_get(storm.faults, damage->nr_injected)) &&
		       mg_number_of(fault, "ms") <= ms) {
			damage->nr_injected++;
			inject(fault);
		}
		slurm = mg_ask_slurm(&storm.cluster);
		for (int node = 1; slurm && node <= storm.cluster.nr_nodes; node++)
			follow_node(node, slurm);
		if (slurm)
			follow_job(slurm);
		json_decref(slurm);
		if (ms < duration_ms)
			mg_sleep_ns(
				min(POLL_NS,
				    ((fault ? mg_number_of(fault, "ms") : duration_ms) - now_ms()) *
					    NSEC_PER_MSEC));
	}
}

/* Prometheus keeps the history of its alerts. A series that starts is one that has fired. */
static int read_alerts(void)
{
	long start = storm.start_wall_ms / 1000, seconds = now_ms() / 1000 + 1;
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
	json_int_t end_ms = now_ms(), total_ms = 0;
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

static void score(long first_step)
{
	long steps = checkpointed_steps() - first_step;
	double goodput = min((double)steps * STEP_MS / (double)now_ms(), 1.0);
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

static const char *on_head(const char *const *words)
{
	char *output;

	if (mg_run_on(&storm.cluster, MG_HEAD, storm.folder, words, &output) && !is_interrupted)
		mg_die(MG_EXIT_REFUSED, "%s has failed: %s", *words, output);
	return mg_text("%.*s", (int)strcspn(output, "\n"), output);
}

static void need_calm(void)
{
	json_t *slurm = mg_ask_slurm(&storm.cluster);

	if (!slurm)
		mg_die(MG_EXIT_REFUSED, "Slurm does not answer");
	if (json_array_size(json_object_get(slurm, "jobs")))
		mg_die(MG_EXIT_REFUSED, "a storm needs the cluster to itself: end its jobs first");
	for (int node = 1; node <= storm.cluster.nr_nodes; node++) {
		const char *name = mg_member_name(&storm.cluster, node);
		json_t *row = json_object_get(json_object_get(slurm, "nodes"), name);
		bool is_fit = mg_is_in_service(mg_text_of(row, "state"));

		mg_for_each(gpu, json_object_get(truth_of(node), "gpus"))
			is_fit &= is_sound(gpu);
		if (!is_fit)
			mg_die(MG_EXIT_REFUSED,
			       "a storm starts with a sound fleet in service: mend %s first", name);
	}
}

/* The clock starts at the job's first checkpoint. */
static long start_job(int spares)
{
	int64_t deadline = mg_now_ns() + PATIENCE_NS;

	unlink(mg_text("%s/checkpoint", storm.folder));
	unlink(mg_text("%s/train.log", storm.folder));
	mg_share_with_all(&storm.cluster, storm.folder);
	storm.job = on_head(MG_WORDS(
		"sbatch", "--parsable", mg_text("--nodes=%d", storm.cluster.nr_nodes - spares),
		mg_text("--gres=gpu:%d", storm.cluster.nr_gpus), MG_INSIDE_FILES "/train.sbatch",
		ENDLESS_STEPS, mg_text("%d", STEP_MS)));
	while (!checkpointed_steps() && !is_interrupted && mg_now_ns() < deadline)
		mg_sleep_ns(POLL_NS / 10);
	storm.job_state = "RUNNING";
	return checkpointed_steps();
}

/* So that the next storm starts as this one did. No policy acts meanwhile. */
static void restore_fleet(const struct mg_cluster *before)
{
	struct mg_cluster idle = *before;

	idle.health_check = idle.recover = "none";
	mg_write_policy(&idle);
	/* A job whose node reboots while it ends stays in the queue for a minute. */
	on_head(MG_WORDS(MG_INSIDE_FILES "/await", "cancelled"));
	for (int node = 1; node <= before->nr_nodes; node++) {
		mg_run_on(before, node, "/", MG_WORDS("rm", "-rf", "/var/lib/cluster/incident"),
			  NULL);
		mg_for_each(fault, storm.faults)
			if (fault_at < damage->nr_injected &&
			    !strcmp(mg_text_of(fault, "node"), mg_member_name(before, node)))
				replace_board(node, mg_number_of(fault, "gpu"));
	}
	on_head(MG_WORDS(MG_INSIDE_FILES "/await", "calm"));
	mg_write_policy(before);
	damage->keeper = 0;
}

/* Fails with EWOULDBLOCK, or waits, while a storm has the cluster. It is ours until we end. */
static int lock_cluster(int flags)
{
	return flock(open(mg_cluster_path(&storm.cluster, MG_ETC_DIR), O_RDONLY | O_CLOEXEC),
		     LOCK_EX | flags);
}

/* It outlives a storm that is killed or fails, and restores the fleet in its place. */
static void start_mender(void)
{
	int alive[2];
	pid_t mender;
	char byte;

	damage = mmap(NULL, sizeof(*damage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	if (damage == MAP_FAILED || pipe2(alive, O_CLOEXEC))
		mg_die(MG_EXIT_REFUSED, "cannot start the storm: %m");
	mender = mg_fork();
	if (mender) {
		close(alive[0]);
		return;
	}
	prctl(PR_SET_PDEATHSIG, 0);
	setsid();
	close(alive[1]);
	if (!freopen("/dev/null", "w", stdout) || !freopen("/dev/null", "w", stderr))
		_exit(EXIT_FAILURE);
	if (read(alive[0], &byte, 1) || !damage->keeper || lock_cluster(0) ||
	    mg_keeper_of(&storm.cluster) != damage->keeper)
		_exit(0);
	mg_cluster_enter(&storm.cluster, storm.cluster.dir);
	restore_fleet(&storm.cluster);
	_exit(0);
}

static void interrupt(int number)
{
	is_interrupted = true;
}

static void start_clock(void)
{
	struct timespec wall;

	clock_gettime(CLOCK_REALTIME, &wall);
	storm.start_wall_ms = wall.tv_sec * 1000 + wall.tv_nsec / NSEC_PER_MSEC;
	storm.start_ns = mg_now_ns();
}

static void claim_cluster(const struct mg_request *request)
{
	storm.folder = mg_cluster_path(&storm.cluster, STORM_DIR);
	storm.faults = json_object_get(storm.report, "faults");
	start_mender();
	mg_cluster_enter(&storm.cluster, request->words[0]);
	if (storm.cluster.is_joined)
		mg_die(MG_EXIT_REFUSED, "a storm needs a cluster of 'mockgpu cluster up'");
	if (request->spares >= storm.cluster.nr_nodes)
		mg_die(MG_EXIT_USAGE, "--spares leaves the job none of the %d nodes",
		       storm.cluster.nr_nodes);
	if (lock_cluster(LOCK_NB))
		mg_die(MG_EXIT_REFUSED, "another storm is running on this cluster");
	need_calm();
}

static int run_storm(const struct mg_request *request)
{
	const struct mg_cluster before = storm.cluster;
	long first_step;

	storm.timeline = json_array();
	storm.outages = json_array();
	storm.technician_ms = (request->technician_ns ?: DEFAULT_TECHNICIAN_NS) / NSEC_PER_MSEC;
	set_number(storm.report, "technician_ms", storm.technician_ms);
	set_number(storm.report, "spares", request->spares);
	signal(SIGINT, interrupt);
	signal(SIGTERM, interrupt);
	signal(SIGHUP, interrupt);
	signal(SIGPIPE, interrupt);
	mg_choose_policy(&storm.cluster, request);
	mg_make_folder(storm.folder);
	damage->keeper = mg_keeper_of(&storm.cluster);
	mg_write_policy(&storm.cluster);
	puts("\nStarting the training job");
	first_step = start_job(request->spares);
	start_clock();
	if (first_step)
		watch();
	if (first_step && !is_interrupted) {
		score(first_step);
		puts("\nFrom Prometheus's history:");
		mg_for_each(event, storm.timeline)
			if (!strcmp(mg_text_of(event, "kind"), "alert"))
				mg_print_event(event);
		putchar('\n');
		mg_print_scores(json_pack("[O]", storm.report));
		mg_write_report(request->json_file, storm.report, mg_write_json);
		mg_write_report(request->html_file, storm.report, mg_write_storm_page);
	}
	restore_fleet(&before);
	if (is_interrupted)
		mg_die(MG_EXIT_REFUSED, "the storm was interrupted, and the fleet is mended");
	if (!first_step)
		mg_die(MG_EXIT_REFUSED, "the job did not start: see %s/train.log", storm.folder);
	return 0;
}

MG_VERB(storm)
{
	mg_check_writable(request->json_file);
	mg_check_writable(request->html_file);
	mg_cluster_need(&storm.cluster, request->words[0]);
	if (!storm.cluster.nr_gpus)
		mg_die(MG_EXIT_REFUSED, "the cluster in %s has never been up", request->words[0]);
	storm.report = mg_plan_storm(&storm.cluster, request);
	if (!request->plan)
		claim_cluster(request);
	mg_print_plan(storm.report);
	if (!request->plan)
		return run_storm(request);
	mg_for_each(fault, json_object_get(storm.report, "faults"))
		printf("%7.1fs %s: %s (%s)\n", (double)mg_number_of(fault, "ms") / 1000,
		       mg_text_of(fault, "node"), mg_text_of(fault, "spec"),
		       mg_text_of(fault, "cause"));
	mg_write_report(request->json_file, storm.report, mg_write_json);
	return 0;
}
