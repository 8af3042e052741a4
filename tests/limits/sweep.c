// SPDX-License-Identifier: MIT
/*
 * Fails the nth allocation or system call of a step, for each n until the step makes no more.
 * The step may fail, but must say so; afterwards the node must work and hold what it held.
 * SWEEP_STRIDE=1 tries every n, where "make check" tries some.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "saboteur.h"
#include "tests/node/fixture.h"

#define SABOTAGED "env LD_PRELOAD=\"$BUILD/tests/saboteur.so\" "
#define ROUND_SECONDS 30
#define UP "mockgpu up node " QUICK_TIMEOUTS

static struct sabotage *sabotage;
static long nth;

static void share_sabotage(void)
{
	int fd = open("sabotage", O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	CHECK_EQ(ftruncate(fd, sizeof(*sabotage)), 0);
	sabotage = mmap(NULL, sizeof(*sabotage), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	CHECK(sabotage != MAP_FAILED);
	close(fd);
	setenv(SABOTAGE_VARIABLE, SH("printf %%s \"$PWD/sabotage\""), 1);
}

static void require(bool is_so, const char *what, struct test_run run)
{
	if (!is_so)
		test_fail(__FILE__, __LINE__, "call %ld, %s: %s; status %d:\n%s\n%s", nth,
			  sabotage->victim, what, run.status, run.output,
			  sh("cat node/daemon.log").output);
	test_passed();
}

static void must_work(const char *command)
{
	struct test_run run = sh("%s", command);

	require(!run.status, command, run);
}

/* Returns whether it succeeded. */
static bool attempt(const char *command)
{
	struct test_run run;

	*sabotage->victim = '\0';
	WRITE_ONCE(sabotage->countdown, nth);
	run = sh(SABOTAGED "%s", command);
	/* This waits for the daemon to close the command's files. */
	sh("mockgpu status");
	WRITE_ONCE(sabotage->countdown, 0);
	if (run.status)
		require(*sabotage->victim && run.status <= 2 && *run.output &&
				!strstr(run.output, "died"),
			"it crashed, was wrong or failed in silence", run);
	return !run.status;
}

static void name_the_hang(int signal)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler): it interrupts only a wait for a command */
	test_fail(__FILE__, __LINE__, "call %ld, %s: it hangs", nth, sabotage->victim);
}

static void sweep(void (*round)(void))
{
	long stride = strtol(getenv("SWEEP_STRIDE") ?: "17", NULL, 10), failures = 0;

	signal(SIGALRM, name_the_hang);
	for (nth = 1; nth == 1 || *sabotage->victim; nth += stride) {
		alarm(ROUND_SECONDS);
		round();
		failures += !!*sabotage->victim;
	}
	printf("%ld calls failed ... ", failures);
	CHECK(failures > 1);
}

static const char *descriptors(void)
{
	return SH("ls /proc/%ld/fd | wc -l", node_number(".pid"));
}

static void start_round(void)
{
	SH("rm -rf node");
	if (attempt(UP "--fault remap-failure")) {
		must_work(JOB "0 check");
		must_work("mockgpu down node");
		must_work(UP);
		must_work("mockgpu status | grep remap-failure");
	} else {
		must_work(UP);
	}
	must_work("mockgpu down node");
}

TEST(sweep_through_a_start)
{
	share_sabotage();
	setenv("MOCKGPU_NODE", "node", 1);
	sweep(start_round);
}

static void private_round(void)
{
	attempt(JOB "0 check");
}

TEST(sweep_through_a_private_node)
{
	share_sabotage();
	sweep(private_round);
}

static void sweep_on_a_node(const char *options, void (*round)(void))
{
	const char *before;

	share_sabotage();
	setenv("MOCKGPU_NODE", "node", 1);
	setenv("MOCKGPU_CACHE", "cache", 1);
	SH(SABOTAGED UP "%s", options);
	before = descriptors();
	sweep(round);
	CHECK_STR(node_query("[.gpus[] | .processes[], .memory_used, .firmware_pid]"), "[0,null]");
	CHECK_STR(descriptors(), before);
	node_down();
}

/* A firmware that cannot boot has crashed, and wants a reset. */
static void launch_round(void)
{
	if (!attempt(JOB "0 check") && strcmp(node_query(".gpus[0].state"), "live") != 0)
		must_work("mockgpu reset");
	must_work(JOB "0 check");
}

static void compile_round(void)
{
	SH("rm -rf cache");
	launch_round();
}

TEST(sweep_through_a_first_launch)
{
	sweep_on_a_node("", compile_round);
}

TEST(sweep_through_a_launch_on_the_socket)
{
	sweep_on_a_node("--set transport=socket", launch_round);
}

static void remedy_round(const char *remedy)
{
	SH("mockgpu inject firmware-crash");
	SH_STATUS(1, JOB "0 check");
	if (!attempt(remedy))
		must_work(remedy);
	must_work(JOB "0 check");
}

static void reset_round(void)
{
	remedy_round("mockgpu reset");
}

static void reboot_round(void)
{
	remedy_round("mockgpu reboot");
}

TEST(sweep_through_a_reset)
{
	sweep_on_a_node("", reset_round);
}

TEST(sweep_through_a_reboot)
{
	sweep_on_a_node("", reboot_round);
}
