// SPDX-License-Identifier: MIT
/*
 * Seeded cycles of fault, SIGKILL and remedy under the load of SOAK_CLIENTS clients. The two tests
 * share SOAK_CYCLES cycles, or else each runs for SOAK_SECONDS and watches the daemon's size.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/node/fixture.h"
#include "tables/faults.h"
#include "util/random.h"

#define MAX_CLIENTS 64
#define NR_GPUS 2
#define CYCLE_SECONDS 100 /* a long run must not hide a hang that the driver's backstop ends */
#define LOG_LINES 8192
#define NR_SAMPLES 10
#define MAX_GROWTH_KIB 1024
#define DOORBELL_BLOCKS (NR_GPUS * 4096 / 512)

static pid_t clients[MAX_CLIENTS];
static int nr_clients;

static long setting(const char *name, const char *otherwise)
{
	return strtol(getenv(name) ?: otherwise, NULL, 10);
}

/* They append to one file, which is to hold nothing but errors. */
static void keep_clients_running(void)
{
	for (int i = 0; i < nr_clients; i++)
		if (!clients[i] || waitpid(clients[i], NULL, WNOHANG))
			clients[i] = sh_start(JOB "%d %s checks=1000000000 >>clients.out 2>&1",
					      i % NR_GPUS,
					      i == nr_clients - 1 ? "peer" :
					      i			  ? "" :
								    "relay");
}

static void stop_client(int which)
{
	if (clients[which])
		job_kill(clients[which]);
	clients[which] = 0;
}

static void stop_clients(void)
{
	for (int i = 0; i < nr_clients; i++)
		stop_client(i);
}

static void recover(enum mg_remedy cure, int gpu)
{
	if (cure == MG_REMEDY_REPLACE)
		SH("mockgpu replace --gpu %d", gpu);
	else if (cure >= MG_REMEDY_REBOOT)
		SH("mockgpu reboot%s", cure == MG_REMEDY_COLD ? " --cold" : "");
	/* After a reboot, too: one of them may be waiting on a hung kernel of the new boot's. */
	if (cure != MG_REMEDY_ITSELF)
		stop_clients();
	if (cure == MG_REMEDY_RESET)
		SH("mockgpu reset --gpu %d", gpu);
	else if (cure == MG_REMEDY_RELOAD)
		SH("mockgpu reload");
}

static bool is_waiting(void)
{
	const char *status = SH("mockgpu status");

	return strstr(status, ": scheduled, ") || strstr(status, ": armed, strikes so far: 0");
}

static bool suits_the_soak(enum mg_fault_kind kind, enum mg_cause cause)
{
	return mg_fault_cure(kind, cause) && kind != MG_FAULT_SILENT_CORRUPTION &&
	       kind != MG_FAULT_STUCK_CLIENT && kind != MG_FAULT_FABRIC_MANAGER_DOWN;
}

static void run_cycle(struct mg_random *random)
{
	static const char *const triggers[] = { "now", "launch:3", "copy:5" };
	int gpu = mg_random_next(random) % NR_GPUS;
	enum mg_fault_kind kind;
	enum mg_cause cause;

	do {
		kind = mg_random_next(random) % MG_NR_FAULTS;
		cause = mg_random_next(random) % 2 ? mg_random_next(random) % MG_NR_CAUSES :
						     MG_CAUSE_NONE;
	} while (!suits_the_soak(kind, cause));
	alarm(CYCLE_SECONDS);
	keep_clients_running();
	SH("mockgpu inject %s,gpu=%d,at=%s%s%s", mg_fault_types[kind].name, gpu,
	   triggers[mg_random_next(random) % ARRAY_SIZE(triggers)], cause ? ",cause=" : "",
	   cause ? mg_cause_names[cause] : "");
	mg_sleep_ns(mg_random_next(random) % (10 * NSEC_PER_MSEC));
	stop_client(mg_random_next(random) % nr_clients);
	while (is_waiting())
		keep_clients_running();
	recover(mg_fault_cure(kind, cause), gpu);
	if (strstr(SH("mockgpu status"), "sram threshold exceeded"))
		recover(MG_REMEDY_REPLACE, gpu);
	CHECK_STR(SH(JOB "%d check", gpu), "ok\n");
	CHECK_LACKS(SH("mockgpu status"), "  fault ");
}

/* Descriptors, and the blocks of shared memory behind those that hold VRAM and the aperture. */
static const char *holdings(void)
{
	long pid = node_number(".pid");

	return SH(
		"ls /proc/%ld/fd | wc -l; stat -Lc %%b $(find /proc/%ld/fd -lname '*mockgpu-vram*'); test $(stat -Lc %%b $(find /proc/%ld/fd -lname '*mockgpu-aperture*')) -le %d",
		pid, pid, pid, DOORBELL_BLOCKS);
}

static long daemon_kib(void)
{
	return strtol(SH("awk '/RssAnon/ { print $2 }' /proc/%ld/status", node_number(".pid")),
		      NULL, 10);
}

/* They have a fixed size, but cost memory only as they fill. */
static void fill_logs(void)
{
	SH("yes ecc-sram-single | head -n%d | xargs mockgpu inject", LOG_LINES);
	SH("test ! -d node/fs || seq %d | while read -r line; do echo $line >node/fs/dev/kmsg; done",
	   LOG_LINES);
}

/* The first sample is the measure for the others. */
static void endure(struct mg_random *random, long seconds, const char *before)
{
	long cycles = 0, kib = 0, first_kib = 0;

	fill_logs();
	for (int sample = 1; sample <= NR_SAMPLES; sample++) {
		int64_t end = mg_now_ns() + seconds * NSEC_PER_SEC / NR_SAMPLES;

		for (; mg_now_ns() < end; cycles++)
			run_cycle(random);
		stop_clients();
		CHECK_STR(holdings(), before);
		kib = daemon_kib();
		first_kib = first_kib ?: kib;
		printf("\n%ld cycles: %ld KiB, %ld descriptors ", cycles, kib,
		       strtol(before, NULL, 10));
	}
	CHECK(kib - first_kib < MAX_GROWTH_KIB);
}

static void soak(const char *options)
{
	long seconds = setting("SOAK_SECONDS", "0"),
	     cycles = seconds ? 0 : setting("SOAK_CYCLES", "40") / 2;
	struct mg_random random = { .seed = strlen(options) };
	const char *before;

	nr_clients = setting("SOAK_CLIENTS", "4");
	CHECK(nr_clients > 0 && nr_clients <= MAX_CLIENTS);
	node_up(options);
	before = holdings();
	if (seconds)
		endure(&random, seconds, before);
	for (long cycle = 0; cycle < cycles; cycle++)
		run_cycle(&random);
	stop_clients();
	CHECK_STR(sh("grep -v '^error [0-9]*$' clients.out").output, "");
	CHECK_HAS(SH("cat clients.out"), "error 719");
	CHECK_STR(node_query("[.gpus[] | .processes[], .memory_used, .firmware_pid]"),
		  "[0,null,0,null]");
	CHECK_STR(holdings(), before);
	node_down();
}

TEST(soak_on_the_default_transport)
{
	soak("--gpus 2 " QUICK_TIMEOUTS);
}

TEST(soak_on_the_socket)
{
	soak("--gpus 2 " QUICK_TIMEOUTS "--set transport=socket");
}
