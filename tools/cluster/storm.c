// SPDX-License-Identifier: MIT
/*
 * mockgpu cluster storm. It claims a calm cluster, starts the job, injects the plan's faults, and
 * mends the fleet afterwards. All that happens between is the policy's doing.
 */
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "storm.h"

#define STORM_DIR "storm"
#define ENDLESS_STEPS "1000000000"
#define POLL_NS (500 * NSEC_PER_MSEC)
#define PATIENCE_NS (300 * NSEC_PER_SEC)
#define DEFAULT_TECHNICIAN_NS (20 * NSEC_PER_SEC)

struct mg_storm storm;

static volatile sig_atomic_t is_interrupted;

/* What there is to undo. It is shared with the mender. */
static struct {
	pid_t keeper; /* of the cluster, while the storm has changed it */
	size_t nr_injected;
} *damage;

static void watch(void)
{
	json_int_t duration_ms = mg_number_of(storm.report, "duration_ms");
	json_t *fault;

	for (json_int_t ms = 0; ms < duration_ms && !is_interrupted;) {
		ms = mg_storm_ms();
		while ((fault = json_array_get(storm.faults, damage->nr_injected)) &&
		       mg_number_of(fault, "ms") <= ms) {
			damage->nr_injected++;
			mg_storm_inject(fault);
		}
		mg_storm_poll();
		if (ms < duration_ms)
			mg_sleep_ns(
				min(POLL_NS, ((fault ? mg_number_of(fault, "ms") : duration_ms) -
					      mg_storm_ms()) *
						     NSEC_PER_MSEC));
	}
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

		mg_for_each(gpu, json_object_get(mg_truth_of(node), "gpus"))
			is_fit &= mg_is_sound(gpu);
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
		ENDLESS_STEPS, mg_text("%d", MG_STEP_MS)));
	while (!mg_checkpointed_steps() && !is_interrupted && mg_now_ns() < deadline)
		mg_sleep_ns(POLL_NS / 10);
	storm.job_state = "RUNNING";
	return mg_checkpointed_steps();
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
				mg_replace_board(node, mg_number_of(fault, "gpu"));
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
	mg_set_number(storm.report, "technician_ms", storm.technician_ms);
	mg_set_number(storm.report, "spares", request->spares);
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
		mg_storm_score(first_step);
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
