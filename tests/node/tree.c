// SPDX-License-Identifier: MIT
/* The FUSE tree's text files, logs and PCI bus, from outside any sandbox. */
#include <fcntl.h>
#include <jansson.h>

#include "fixture.h"
#include "util/unix.h"

#define PCI "node/fs/sys/bus/pci/"
#define GPU1 PCI "devices/0000:2a:00.0/"

static const char *lspci(const char *options)
{
	return SH("lspci -A linux-sysfs -O sysfs.path=" PCI " %s 2>/dev/null", options);
}

/* The text of the lines, history included, that pass a filter of jq. */
static const char *logged(const char *filter)
{
	static const char request[] = "{\"op\":\"log\",\"flag\":true}";
	int fd = mg_unix_socket("node", "control.sock", SOCK_STREAM, false);
	json_t *reply;

	CHECK(fd >= 0 && write(fd, request, strlen(request)) > 0 && !shutdown(fd, SHUT_WR));
	reply = json_loadfd(fd, 0, NULL);
	close(fd);
	CHECK_EQ(json_dump_file(reply, "log.json", 0), 0);
	json_decref(reply);
	return SH("jq -r '.result[] | %s.text' log.json", filter);
}

TEST(tree_shows_the_link_and_its_loss)
{
	need_fuse();
	node_up("--gpus 2");
	CHECK_STR(lspci("-n"),
		  "18:00.0 0302: 10de:2330 (rev a1)\n2a:00.0 0302: 10de:2330 (rev a1)\n");
	SH("mockgpu inject pcie-degraded,gpu=1");
	CHECK_HAS(lspci("-vv -s 2a:00.0"), "Speed 32GT/s, Width x4 (downgraded)");
	CHECK_STR(SH("cat " GPU1 "current_link_width " GPU1 "max_link_speed"),
		  "4\n32.0 GT/s PCIe\n");
	SH("mockgpu inject off-bus,gpu=1");
	CHECK_HAS(lspci("-n"), "2a:00.0 0302: 10de:2330 (rev ff)");
	SH("echo 1 >" GPU1 "remove && echo 1 >" PCI "rescan && mockgpu reload");
	CHECK_LACKS(lspci("-n"), "2a:00.0");
	SH("mockgpu reboot");
	CHECK_STR(SH(JOB "1 check"), "ok\n");
	node_down();
}

TEST(tree_removal_waits_for_the_job_and_cures_nothing)
{
	pid_t job, remover;

	need_fuse();
	node_up("--gpus 2 --fault nvlink-down,gpu=1");
	job = job_start("job", 1, "check", "wait=go check");
	CHECK(sh("echo 1 >" GPU1 "reset").status);
	SH_STATUS(124, "timeout 0.1 sh -c 'echo 1 >" GPU1 "remove'");
	remover = sh_start("sh -c 'echo 1 >" GPU1 "remove'");
	sh_until(
		"test $(mockgpu log | grep -c 'remove device 0000:2a:00.0 with non-zero usage') = 2");
	SH("touch go");
	CHECK_STR(job_finish("job", job), "ok\n");
	CHECK_EQ(sh_wait(remover), 0);
	CHECK_STR(SH_STATUS(1, JOB "1 check"), "error 101\n");
	SH("echo 1 >" PCI "rescan");
	CHECK_STR(SH_STATUS(1, JOB "1 peer"), "error 220\n");
	SH("echo 0000:2a:00.0 >" PCI "drivers/nvidia/unbind && test ! -e " GPU1 "driver");
	SH("echo 1 >" GPU1 "reset && echo 0000:2a:00.0 >" PCI "drivers/nvidia/bind && test -e " GPU1
	   "driver/module");
	CHECK_STR(SH(JOB "1 peer"), "ok\n");
	node_down();
}

TEST(tree_unbinding_waits_for_persistenced)
{
	need_fuse();
	node_up("--gpus 2 --set services=nvidia-persistenced");
	SH_STATUS(124, "timeout 0.1 sh -c 'echo 0000:2a:00.0 >" PCI "drivers/nvidia/unbind'");
	SH("mockgpu service stop nvidia-persistenced");
	SH("echo 0000:2a:00.0 >" PCI "drivers/nvidia/unbind");
	SH("mockgpu module unload nvidia_uvm");
	CHECK_STR(logged("select(.source | startswith(\".\"))"), "unbind 1\nunload nvidia_uvm\n");
	node_down();
}

TEST(tree_counts_the_modules)
{
	need_fuse();
	node_up("--config hgx --set modules=nvidia_drm");
	CHECK_STR(
		SH("cut -d' ' -f1,3,4 node/fs/proc/modules"),
		"nvidia_drm 0 -\nnvidia_modeset 1 nvidia_drm,\nnvidia_uvm 0 -\nnvidia 4 nvidia_uvm,nvidia_modeset,\n");
	CHECK_STR(
		SH("cd node/fs/sys/module && ls nvidia/holders && cat nvidia/holders/nvidia_modeset/refcnt"),
		"nvidia_modeset\nnvidia_uvm\n1\n");
	node_down();
}

TEST(tree_logs_can_be_followed)
{
	pid_t follower;

	need_fuse();
	node_up("");
	follower = sh_start("cat node/fs/dev/kmsg >followed");
	SH("printf '<3>mine\\033\\n' >node/fs/dev/kmsg && mockgpu inject firmware-halt");
	sh_until("grep -qE '^4,[0-9]+,[0-9]+,-;NVRM: Xid .*: 62, ' followed");
	CHECK_HAS(SH("grep ^11, followed"), ",-;mine\\x1b\n");
	CHECK_STR(SH("awk -F, '$2 != NR - 1' followed"), "");
	CHECK_STR(logged("select(.by_user)"), "mine\\x1b\n");
	job_kill(follower);
	SH("mockgpu reboot");
	CHECK_STR(SH("dd if=node/fs/dev/kmsg iflag=nonblock 2>/dev/null | wc -l"), "1\n");
	SH("grep -qE '^[A-Z][a-z]{2} [ 0-9]{2} [0-9:]{8} [^ ]+ kernel: \\[ *[0-9.]+\\] NVRM: Xid' node/fs/var/log/syslog");
	CHECK_HAS(SH("tail -1 node/fs/var/log/syslog"), "NVRM: loading");
	CHECK_LACKS(SH("cat node/fs/var/log/syslog"), "firmware-halt");
	node_down();
}

TEST(tree_logs_have_no_holes)
{
	off_t size;
	int log;

	need_fuse();
	node_up("");
	SH("seq 100 >node/fs/dev/kmsg && cat node/fs/var/log/syslog >read");
	SH("cp node/fs/var/log/syslog copied && cmp read copied");
	SH("tar -cSf logs.tar -C node/fs/var/log syslog && tar -xOf logs.tar | cmp read");
	log = open("node/fs/var/log/syslog", O_RDONLY | O_CLOEXEC);
	CHECK(log >= 0);
	size = lseek(log, 0, SEEK_END);
	CHECK_EQ(lseek(log, 1, SEEK_DATA), 1);
	CHECK_EQ(lseek(log, 1, SEEK_HOLE), size);
	CHECK(lseek(log, size, SEEK_DATA) < 0 && errno == ENXIO);
	close(log);
	node_down();
}
