// SPDX-License-Identifier: MIT
/* Commands, shells and boots: how each starts and ends. */
#include <sched.h>
#include <sys/mount.h>

#include "fixture.h"

/* Holds a lock on a file of the working folder, by which the host can tell that it lives. */
#define HOLD(file) "flock " file " sh -c \"touch " file ".held; exec sleep 600\""

TEST(shell_acts_as_its_command)
{
	sandbox_up("");
	CHECK_STR(
		SH("echo in | X='a b' mockgpu shell sh -c 'cat; echo \"$X|$1|$2\"; echo err >&2' sh '' -z"),
		"in\na b||-z\nerr\n");
	CHECK_STR(SH("umask 027; mockgpu shell sh -c umask"), "0027\n");
	CHECK_STR(SH("echo 'echo $0' | mockgpu shell"), "/bin/bash\n");
	CHECK_STR(SH("mockgpu shell sh -c 'echo $#' sh $(seq 50000)"), "50000\n");
	CHECK_STR(INSIDE("yes | head -1"), "y\n");
	SH_STATUS(42, IN_SHELL("exit 42"));
	SH_STATUS(128 + SIGKILL, "exec " IN_SHELL("kill -9 $$"));
	CHECK_HAS(SH_STATUS(127, "mockgpu shell no-such-command"), "no-such-command");
	SH_STATUS(126, "touch plain && mockgpu shell ./plain");
	SH("printf '#!/bin/sh\\r\\n' >crlf; echo '#! /no/such -e' >odd; chmod +x crlf odd");
	CHECK_HAS(SH_STATUS(127, "mockgpu shell ./crlf"), "/bin/sh^M: the script has CRLF");
	CHECK_HAS(SH_STATUS(127, "PATH=$PATH:$PWD mockgpu shell odd"), "bad interpreter /no/such:");
	CHECK_HAS(SH_STATUS(127, "mockgpu shell odd"), "did you mean ./odd?");
	SH_STATUS(2, "mockgpu shell --gpus 2 true");
	node_down();
}

TEST_AS_BOTH(shell_private_node_leaves_nothing)
{
	need_fuse();
	SH("mkdir 'odd, name:'");
	CHECK_STR(
		SH("XDG_RUNTIME_DIR=\"$PWD/odd, name:\" "
		   "mockgpu shell --gpus 3 sh -ec 'nvidia-smi -L | wc -l; mkdir -m0 /root/shut; sleep 600 &'"),
		"3\n");
	CHECK_STR(SH("find . -mindepth 2"), "");
}

TEST(shell_is_refused_a_mount_that_would_stay)
{
	need_fuse();
	if (geteuid())
		test_skip("only root can hide /etc/mtab");
	CHECK(!unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL));
	SH("cp -a /etc . && ln -sf gone etc/mtab && mount --bind etc /etc");
	become_ordinary_user();
	CHECK_HAS(SH_STATUS(3, "mockgpu shell true"), "without /etc/mtab");
}

TEST(shell_signals)
{
	static const int deadly[] = { SIGTERM, SIGKILL };
	pid_t pid;

	sandbox_up("");
	for (size_t i = 0; i < ARRAY_SIZE(deadly); i++) {
		pid = sh_start(IN_SHELL("trap \"\" TERM; " HOLD("child") " & wait"));
		sh_until("rm child.held");
		kill(pid, deadly[i]);
		CHECK_EQ(sh_wait(pid), 128 + deadly[i]);
		SH("flock child true");
	}
	pid = sh_start(IN_SHELL("trap \"exit 9\" USR1; " HOLD("child") " & wait"));
	sh_until("rm child.held");
	kill(pid, SIGUSR1);
	CHECK_EQ(sh_wait(pid), 9);
	node_down();
}

TEST(shell_shares_one_boot)
{
	sandbox_up("");
	SH("mkdir a b; export MOCKGPU_NODE=$PWD/node; for name in a b; do (cd $name; " IN_SHELL(
		"readlink /proc/self/ns/pid >boot; echo >>/run/count") ") & done; wait; cmp a/boot b/boot");
	CHECK_STR(INSIDE("wc -l </run/count"), "2\n");
	node_down();
}

TEST(shell_follows_a_replaced_folder)
{
	sandbox_up("");
	CHECK_STR(SH("export MOCKGPU_NODE=$PWD/node; for round in 1 2; do mkdir again; "
		     "(cd again && mockgpu shell touch $round); ls again; rm -r again; done"),
		  "1\n2\n");
	node_down();
}

TEST_AS_BOTH(reboot_ends_all_and_keeps_the_disk)
{
	const char *boot_id;
	pid_t pid;

	sandbox_up("");
	/* The mounts come first: a write must not be tried on a folder that is the host's. */
	SH("mockgpu shell sh -c 'stat -c %%d:%%i /etc /var /root /var/lib /var/log /run /tmp' >inside");
	CHECK_STR(
		SH("stat -c %%d:%%i /etc /var /root /var/lib /var/log /run /tmp | grep -Fxf inside || :"),
		"");
	INSIDE("for folder in /etc /var /root /var/lib /var/log /run /tmp /dev/shm; do "
	       "echo $folder >$folder/mockgpu-test-mark; done");
	SH_STATUS(2, "ls /etc/mockgpu-test-mark");
	boot_id = INSIDE("cat /proc/sys/kernel/random/boot_id");
	INSIDE("setsid " HOLD("daemon") " >/dev/null 2>&1 &");
	pid = sh_start(IN_SHELL(HOLD("shell")) " 2>errors");
	sh_until("test -e daemon.held -a -e shell.held");

	SH("mockgpu reboot && flock -n daemon true && flock -n shell true");
	CHECK_EQ(sh_wait(pid), 255);
	CHECK_HAS(SH("cat errors"), "rebooted");
	CHECK_LACKS(INSIDE("cat /proc/sys/kernel/random/boot_id"), boot_id);
	CHECK_STR(INSIDE("for folder in /etc /var /root /var/lib /var/log /run /tmp /dev/shm; do "
			 "cat $folder/mockgpu-test-mark 2>/dev/null || :; done | xargs"),
		  "/etc /var /root /var/lib /var/log\n");
	node_down();
}

/* As in a container, whose root folder is an overlay and whose root is not the host's. */
TEST(reboot_keeps_the_disk_of_a_node_on_an_overlay)
{
	need_fuse();
	SH("mkdir lower upper work merged");
	CHECK_STR(
		SH("unshare -rm sh -ec 'mount -t overlay -o userxattr,lowerdir=lower,upperdir=upper,workdir=work none merged;"
		   "cd merged; mockgpu up node; trap \"mockgpu down node\" EXIT; export MOCKGPU_NODE=node;"
		   "mockgpu shell sh -c \"test -e /dev/nvidia0 && echo kept >/var/mockgpu-test-mark\"; mockgpu reboot >/dev/null;"
		   "mockgpu shell cat /var/mockgpu-test-mark; readlink node/disk >../disk'"),
		"kept\n");
	SH("test ! -e $(cat disk) && rmdir work/work");
}

TEST(shell_ends_with_a_killed_daemon)
{
	pid_t pid;

	sandbox_up("--fault stuck-client");
	pid = sh_start(IN_SHELL(HOLD("shell")) " 2>errors");
	sh_until("test -e shell.held");
	kill(node_number(".pid"), SIGKILL);
	CHECK_EQ(sh_wait(pid), 255);
	CHECK_HAS(SH("cat errors"), "gone down");
	node_down();
	node_up("");
	INSIDE("true");
	node_down();
}
