// SPDX-License-Identifier: MIT
/* The exporter on a real node, and the alert rules under promtool. */
#include "tests/node/fixture.h"

#define GET "curl -s --noproxy '*' \"$(sed -n 's/^Serving //p' served)\""

static pid_t start_exporter(const char *options)
{
	pid_t pid;

	test_need_program("curl");
	pid = sh_start("mockgpu exporter --port 0 %s >served", options);
	sh_until("grep -q Serving served");
	return pid;
}

static void stop_exporter(pid_t pid)
{
	kill(pid, SIGTERM);
	CHECK_EQ(sh_wait(pid), 0);
}

static const char *values_of(const char *metric)
{
	return SH(GET " | awk '/^DCGM_FI_DEV_%s\\{/ { printf \"%%s \", $NF }'", metric);
}

TEST(exporter_follows_faults_and_remedies)
{
	pid_t pid;

	node_up("--gpus 3");
	pid = start_exporter("");
	CHECK_HAS(SH("cat served"), "http://127.0.0.1:");
	CHECK_STR(values_of("XID_ERRORS"), "0 0 0 ");
	CHECK_HAS(SH(GET " | grep 'GPU_TEMP{gpu=\"2\"'"), node_query(".gpus[2].uuid"));
	SH("mockgpu inject ecc-dram-single,gpu=0,count=3 ecc-uncontained,gpu=2");
	sh_until(GET " | grep -q 'err_code=\"95\",err_msg=\"Uncontained memory error\"} 95$'");
	CHECK_STR(values_of("ECC_SBE_VOL_TOTAL"), "3 0 0 ");
	CHECK_STR(values_of("ECC_DBE_VOL_TOTAL"), "0 0 1 ");
	SH("mockgpu reset --gpu 2 && mockgpu reload && mockgpu inject off-bus,gpu=1");
	sh_until(GET " | grep -q '} 79$'");
	CHECK_STR(values_of("XID_ERRORS"), "0 79 0 ");
	CHECK_STR(values_of("PCIE_LINK_WIDTH"), "16 16 ");
	SH("mockgpu module unload nvidia_uvm && mockgpu module unload nvidia");
	CHECK_HAS(SH(GET " -i"), " 503 ");
	SH("mockgpu reboot");
	CHECK_STR(values_of("XID_ERRORS"), "0 0 0 ");
	stop_exporter(pid);
	node_down();
}

TEST(exporter_speaks_prometheus)
{
	pid_t pid = start_exporter("--gpus 2 --fault thermal-throttle,gpu=1");

	test_need_program("promtool");
	/* 3 is for remarks on style, which dcgm-exporter's names draw. */
	SH(GET " | promtool check metrics || test $? = 3");
	for (const char *const *name =
		     (const char *[]){ "SM_CLOCK", "GPU_TEMP", "POWER_USAGE", "FB_FREE", NULL };
	     *name; name++)
		CHECK_STR(SH(GET " | grep -c '^DCGM_FI_DEV_%s{.*modelName=\"NVIDIA H100'", *name),
			  "2\n");
	SH("for name in $(grep -o 'DCGM_FI_DEV_[A-Z_]\\+' $TOP/tools/cluster/files/alerts.yml); do " GET
	   " | grep -q \"^$name{\" || exit; done");
	CHECK_HAS(SH_STATUS(1, "mockgpu exporter --port $(sed 's/.*:\\([0-9]*\\).*/\\1/' served)"),
		  "already in use");
	stop_exporter(pid);
	CHECK_HAS(SH_STATUS(2, "mockgpu exporter --port 70000"), "not a port");
}

TEST(exporter_rules_pass_promtool)
{
	test_need_program("promtool");
	SH("cp $BUILD/lib/mockgpu/cluster/alerts.yml rules.yml && cp $TOP/tests/cluster/alerts.yml .");
	CHECK_HAS(SH("promtool test rules alerts.yml"), "SUCCESS");
}
