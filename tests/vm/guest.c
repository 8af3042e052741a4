// SPDX-License-Identifier: MIT
/* The module is loaded only in guests. A boot is slow, so each serves many checks. */
#include "tests/sandbox/fixture.h"

#define IN "mockgpu vm "
#define BASH(script) IN "bash -c '" script "'"
#define MATMUL "\"$BUILD/examples/matmul\""
#define GPU1 "/sys/bus/pci/devices/0000:2a:00.0"
#define NR_CYCLES 100
/* The whole kernel's use drifts by some 20 KB either way. The driver's own is counted exactly. */
#define SLAB_NOISE (64 << 10)

/* For "make check-vm". */
#define THOROUGH_TEST(name)                                            \
	static void test_##name(void);                                 \
	__attribute__((constructor)) static void register_##name(void) \
	{                                                              \
		if (getenv("VM_THOROUGH"))                             \
			test_register(#name, test_##name);             \
	}                                                              \
	static void test_##name(void)

/* The guest lasts as long as the process that is returned. */
static pid_t guest_up(const char *options)
{
	pid_t first;

	node_up(options);
	first = sh_start(IN "sh -c 'touch booted; sleep 9999' 2>first.err");
	sh_until("test -e booted -o -s first.err");
	CHECK_STR(SH("cat first.err"), "");
	CHECK_STR(node_query(".transport"), "kernel");
	return first;
}

static pid_t guest_job_start(int device)
{
	pid_t job = sh_start(IN JOB "%d check ready=ready wait=go check >job.out", device);

	sh_until("rm ready || test -s job.out");
	return job;
}

/* Unsigned modules and a cleared CPU flag taint the kernel. A warning or an oops would add to it. */
static void check_kernel_is_sound(void)
{
	CHECK_STR(
		SH(IN
		   "sh -c 'echo $(($(cat /proc/sys/kernel/tainted) & ~12292)); dmesg | grep -A30 -E \"WARNING:|BUG|Oops\"; :'"),
		"0\n");
}

static void check_streams(void)
{
	CHECK_STR(SH("seq 100000 | " IN
		     "sh -c 'tac; echo aside >/dev/stderr' 2>err | sed -n '1p;$p'; cat err"),
		  "100000\n1\naside\n");
	CHECK_STR(SH_STATUS(7, IN "sh -c 'echo 1; echo 2 >&2; echo 3; exit 7'"), "1\n2\n3\n");
}

static void check_files(void)
{
	SH(IN "sh -c 'test -c /dev/nvidia1 && echo guest >shared && ! touch /usr/bin/made'");
	CHECK_STR(SH("cat shared"), "guest\n");
	CHECK_STR(SH(IN "ls /sys/class/net"), "lo\n");
}

static void check_removal_under_a_job(void)
{
	pid_t job = guest_job_start(1);

	CHECK_STR(SH_STATUS(1, IN "rmmod nvidia_uvm nvidia"),
		  "rmmod: ERROR: Module nvidia_uvm is in use\n"
		  "rmmod: ERROR: Module nvidia is in use by: nvidia_uvm\n");
	SH(BASH("echo 1 >" GPU1 "/remove; touch go"));
	CHECK_EQ(sh_wait(job), 1);
	CHECK_STR(SH("cat job.out; rm go"), "error 719\n");
	CHECK_STR(node_query(".gpus[1].state"), "missing");
	CHECK_STR(SH(BASH("echo 1 >/sys/bus/pci/rescan; " JOB "1 check")), "ok\n");
}

static void check_reload_cures(void)
{
	SH("mockgpu inject cqe-corrupt,cause=driver");
	CHECK_STR(SH(BASH(JOB "0 check; nvidia-smi -i 0 -r >/dev/null; " JOB "0 check; :")),
		  "error 719\nerror 719\n");
	CHECK_HAS(SH(IN "dmesg"), "NVRM: Xid (PCI:0000:18:00): 32, pid=");
	CHECK_HAS(SH("mockgpu log"), "NVRM: Xid (PCI:0000:18:00): 32, pid=");
	SH(IN "rmmod nvidia_uvm nvidia");
	CHECK_STR(node_query(".gpus[0].state"), "no driver");
	CHECK_HAS(SH(BASH("modprobe nvidia; " MATMUL)), "tiled matmul: verified against the CPU");
}

TEST(guest_has_the_real_module)
{
	pid_t first;

	become_ordinary_user();
	first = guest_up("--gpus 2 --set transport=socket");
	check_streams();
	check_files();
	CHECK_STR(SH(IN "\"$BUILD/tests/vm-probe\""), "40 checks\n");
	check_removal_under_a_job();
	check_reload_cures();
	check_kernel_is_sound();
	job_kill(first);
	CHECK_STR(node_query(".transport"), "socket");
	CHECK_STR(SH(JOB "1 check; ls node | grep -c guest; :"), "ok\n0\n");
	node_down();
}

TEST(guest_names_what_is_missing)
{
	const char *said = SH_STATUS(
		3,
		"mkdir few && for name in sh cat dirname; do ln -s $(command -v $name) few; done && PATH=$PWD/few \"$BUILD/bin/mockgpu\" vm true");

	CHECK_HAS(said, "sudo apt-get install qemu-system-x86");
	CHECK_HAS(SH_STATUS(2, IN "--set pci=0001:18:00.0 true"), "no place for 0001:18:00.0");
}

THOROUGH_TEST(guest_serves_a_person)
{
	pid_t first = guest_up("--config recorded"), sleeper;

	check_terminal("vm");
	CHECK_HAS(SH_STATUS(127, IN "absent"), "cannot run absent");
	CHECK_STR(SH(IN "yes | head -1"), "y\n");
	sleeper = sh_start("env --default-signal " IN
			   "sh -c 'trap \"exit 9\" INT; touch trapped; while :; do sleep 1; done'");
	sh_until("test -e trapped");
	kill(sleeper, SIGINT);
	CHECK_EQ(sh_wait(sleeper), 9);
	CHECK_HAS(SH(IN "lspci -k -s 00:06.0"), "Kernel driver in use: nvidia\n");
	CHECK_HAS(
		SH(BASH("modprobe nvidia_drm; rmmod nvidia_modeset; nvidia-smi -pm 0; ! nvidia-smi -r")),
		"Module nvidia_modeset is in use by: nvidia_drm");
	CHECK_HAS(SH(BASH("modprobe -r nvidia_drm nvidia_uvm; ! rmmod nvidia")),
		  "nvidia is in use\n");
	SH(BASH("systemctl stop nvidia-persistenced && rmmod nvidia"));
	SH("mockgpu reload");
	SH(BASH("cd $BUILD/examples && ./vector_add && for source in $TOP/examples/*.cu; do ./$(basename $source .cu) || exit; done"));
	check_kernel_is_sound();
	kill(first, SIGTERM);
	sh_wait(first);
	node_down();
}

THOROUGH_TEST(guest_reboots_and_boards_remember)
{
	pid_t first = guest_up("");

	/* It would take the guest along. */
	kill(first, SIGSTOP);
	SH(BASH("mockgpu inject ecc-dram-single,count=3; mockgpu inject off-bus; touch /var/kept /tmp/lost"));
	CHECK_STR(SH_STATUS(255, IN "reboot"), "mockgpu: the node has rebooted\n");
	CHECK_STR(
		SH(BASH("nvidia-smi --query-gpu=ecc.errors.corrected.aggregate.total --format=csv,noheader; ls /var/kept /tmp/lost 2>/dev/null; dmesg | grep -c Xid; grep -c \"): 79\" /var/log/kern.log")),
		"3\n/var/kept\n0\n1\n");
	CHECK_STR(
		SH_STATUS(255, BASH("echo 1 >/proc/sys/kernel/sysrq; echo b >/proc/sysrq-trigger")),
		"mockgpu: the node has rebooted\n");
	CHECK_STR(SH(IN JOB "0 check"), "ok\n");
	job_kill(first);
	node_down();
}

/* The harness looks for processes that are left. */
THOROUGH_TEST(guest_of_its_own_leaves_nothing)
{
	pid_t pid = sh_start("env XDG_RUNTIME_DIR=$PWD " IN
			     "--fault off-bus sh -c 'dmesg >log; touch booted; sleep 9999'");

	sh_until("test -e booted");
	CHECK_HAS(SH("cat log"), "79, GPU has fallen off the bus.");
	job_kill(pid);
	sh_until("! ls -d mockgpu-*");
	pid = sh_start("env XDG_RUNTIME_DIR=$PWD " IN "true");
	sh_until("test -e mockgpu-*/guest/disk");
	job_kill(pid);
	sh_until("! ls -d mockgpu-*");
}

THOROUGH_TEST(cycles_leave_the_kernel_as_it_was)
{
	const char *grown;
	pid_t first;

	setenv("MOCKGPU_VM_KERNEL_OPTIONS", "slub_debug", 1);
	first = guest_up(QUICK_TIMEOUTS);
	grown = SH(IN "bash \"$TOP/tests/vm/cycles.sh\" " JOB "%d", NR_CYCLES);
	printf("%s", grown);
	check_kernel_is_sound();
	CHECK_HAS(grown, "own_objects=0 ");
	CHECK(strtol(strstr(grown, "mappings=") + strlen("mappings="), NULL, 10) < NR_CYCLES / 10);
	CHECK(strtol(strchr(grown, '=') + 1, NULL, 10) < SLAB_NOISE);
	job_kill(first);
	node_down();
}
