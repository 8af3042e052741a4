// SPDX-License-Identifier: MIT
/* The mockgpu command, as a user meets it. */
#include <unistd.h>

#include "fixture.h"

TEST(cli_run_is_transparent)
{
	CHECK_STR(SH_STATUS(7, "mockgpu run sh -c 'echo out; exit 7'"), "out\n");
	CHECK_STR(SH("echo in | mockgpu run --gpus 2 cat -"), "in\n");
	CHECK_EQ(sh("exec mockgpu run -- sh -c 'kill -TERM $$'").status, 128 + SIGTERM);
	CHECK_HAS(SH_STATUS(127, "mockgpu run no-such-program"), "cannot run no-such-program");
	CHECK_STR(SH("ls"), "");
}

TEST(cli_names_mistakes)
{
	static const char *const cases[][2] = {
		{ "frobnicate", "unknown command 'frobnicate'" },
		{ "run", "expected [--] CMD" },
		{ "run --gpus 17 true", "gpus: '17' is not a whole number from 1 to 16" },
		{ "run --model h900 true",
		  "choose from: h100, a100, v100, rtx4060-laptop, gtx980, k20x" },
		{ "run --fault off-bus,gpu=1 true", "unknown gpu '1'; the node has: 0" },
		{ "run --fault ecc-dram-single --model gtx980 true", "needs ECC memory" },
		{ "run --fault nvlink-down true", "needs NVLinks" },
		{ "run --fault fabric-manager-down true", "--config hgx" },
		{ "run --config absent.yaml true", "the presets are: hgx, recorded" },
		{ "run --set colour=red true", "unknown setting 'colour'; choose from: gpus," },
		{ "run --set kernel_limit=5 true", "kernel_limit:" },
		{ "status", "there is no node" },
		{ "run mockgpu reset --gpu 1", "there is no GPU 1; give a number from 0 to 0" },
		{ "run mockgpu replace", "--gpu N" },
		{ "run mockgpu run --gpus 2 true", "--gpus=2 is for a new node" },
		{ "run mockgpu service start sshd",
		  "choose from: nvidia-persistenced, nvidia-fabricmanager" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		CHECK_HAS(SH_STATUS(2, "mockgpu %s", cases[i][0]), cases[i][1]);
	CHECK_HAS(SH_STATUS(1, "MOCKGPU_NODE=nowhere mockgpu log"),
		  "the node in nowhere is not up");
	CHECK_STR(SH_STATUS(1, "MOCKGPU_NODE=nowhere " JOB "0 check"), "error 35\n");
	CHECK_HAS(sh("prlimit --fsize=1000000 \"$BUILD\"/lib/mockgpu/bin/nvidia-smi").output,
		  "cannot start a private node: cannot make");
	CHECK_STR(SH("ls"), "");
}

TEST(cli_config_reads_as_people_save_it)
{
	SH("printf '\\357\\273\\277# mine\\r\\nGPUs: 3\\r\\n\\r\\nmodel: A100\\r\\nmodules: [nvidia-drm]\\r\\nfaults:\\r\\n - off-bus,gpu=1\\r\\n' >my.yaml");
	node_up("--gpus 2 --config my.yaml --fault thermal-throttle");
	CHECK_STR(
		node_query("[.model, .modules, [.gpus[].faults[].name]]"),
		"[\"a100\",{\"nvidia\":2,\"nvidia_drm\":0,\"nvidia_modeset\":1,\"nvidia_uvm\":0},[\"thermal-throttle\",\"off-bus\"]]");
	node_down();
	SH("echo 'gpu: 3' >typo.yaml; head -c 100000 /dev/zero >vast.yaml");
	CHECK_HAS(SH_STATUS(2, "mockgpu up other --config typo.yaml"), "Unexpected key: gpu");
	CHECK_HAS(SH_STATUS(2, "mockgpu up other --config vast.yaml"), "larger than 64 KiB");
	SH("test ! -e other");
	CHECK_HAS(SH("printf 'gpus: 1\\n---\\ngpus: 2\\n' >two.yaml; "
		     "env -u MOCKGPU_NODE mockgpu run --config two.yaml true"),
		  "config file: Ignoring documents after first");
}

TEST(cli_log_says_why_there_is_no_fuse)
{
	CHECK_HAS(SH("unshare --user --map-root-user --mount sh -ec 'touch null; "
		     "mount --bind /dev/null null; mount -t tmpfs none /dev; touch /dev/null; "
		     "mount --bind null /dev/null; mockgpu up node; mockgpu down node' && "
		     "cat node/daemon.log"),
		  "there is no /dev/fuse");
}

TEST(cli_lasting_node_keeps_settings_and_boards)
{
	const char *before;

	node_up("--gpus 2 --model v100");
	SH("mockgpu inject ecc-dram-single,count=3,gpu=1 thermal-throttle pcie-degraded");
	before = node_query("[.model, (.gpus[] | .uuid, .serial, .ecc_aggregate)]");
	CHECK_HAS(before, "\"dram_corrected\":3");
	CHECK_HAS(SH_STATUS(1, "mockgpu up node"), "already up");
	node_down();
	node_down();
	CHECK_HAS(SH_STATUS(2, "mockgpu up node --model h100"), "holds boards of the model v100");
	node_up("");
	CHECK_STR(node_query("[.model, (.gpus[] | .uuid, .serial, .ecc_aggregate)]"), before);
	CHECK_STR(node_query("[.gpus[1].ecc_volatile.dram_corrected, .gpus[0].faults[].name]"),
		  "[0,\"thermal-throttle\"]");
	SH("mockgpu replace --gpu 1");
	CHECK_HAS(before, node_query(".gpus[0].uuid"));
	CHECK_LACKS(before, node_query(".gpus[1].uuid"));
	CHECK_LACKS(before, node_query(".gpus[1].serial"));
	node_down();
}

TEST(cli_opens_version_1_state)
{
	SH("cp -r \"$TOP/tests/install/stored/node\" node");
	node_up("");
	CHECK_STR(
		node_query(
			"[.model, (.gpus[1] | .ecc_aggregate.dram_uncorrected, .remapped_rows, .faults[].spec)]"),
		"[\"a100\",1,1,\"thermal-throttle,gpu=1\"]");
	CHECK_HAS(SH("cat \"$TOP/tests/install/stored/node/gpu1.json\""),
		  node_query(".gpus[1].serial"));
	node_down();
}

TEST(cli_leaves_damaged_and_foreign_files_alone)
{
	static const char *const files[] = { "gpu0.json", "node.json" };

	node_up("");
	node_down();
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *message;

		SH("cp node/%s sound && sed -i 's/h100/h1O0/' node/%s && cp node/%s damaged",
		   files[i], files[i], files[i]);
		message = SH_STATUS(1, "mockgpu up node");
		CHECK_HAS(message, files[i]);
		CHECK_HAS(message, "is damaged");
		SH("cmp damaged node/%s && cp sound node/%s", files[i], files[i]);
	}
	SH("mkdir mine && touch mine/thesis");
	CHECK_HAS(SH_STATUS(1, "mockgpu up mine"), "not empty");
	CHECK_HAS(SH_STATUS(1, "mockgpu down mine"), "holds no node");
	CHECK_STR(SH("ls mine"), "thesis\n");
}

TEST(cli_acts_on_the_gpu_that_was_meant)
{
	SH("echo faults: >none.yaml");
	node_up("--gpus 3 --config none.yaml");
	SH_STATUS(2, "mockgpu inject off-bus gpu=1");
	CHECK_STR(node_query("[.gpus[].faults[]]"), "[]");
	SH("mockgpu inject missing-at-boot firmware-crash,gpu=2,count=2");
	CHECK_HAS(SH("mockgpu status"), "cleared by: reset; it recurs");
	CHECK_STR(SH("mockgpu reset --gpu $(" SMI
		     "-i 1 --query-gpu=pci.bus_id --format=csv,noheader)"),
		  "GPU 2 at 0000:3a:00.0 was reset\n");
	CHECK_HAS(SH("mockgpu replace --gpu %s", node_query(".gpus[1].uuid")), "GPU 1 at ");
	node_down();
}

TEST(cli_node_ends_when_its_folder_is_deleted)
{
	node_up("");
	sh("rm -rf node");
	sh_until("rm -rf node");
}

TEST(cli_takes_a_long_odd_path)
{
	char dir[256];

	snprintf(dir, sizeof(dir), "a b,c-%0200d", 0);
	setenv("MOCKGPU_NODE", dir, 1);
	SH("mockgpu up \"$MOCKGPU_NODE\"");
	CHECK_STR(SH(JOB "0 check"), "ok\n");
	SH("mockgpu down \"$MOCKGPU_NODE\"");
}

TEST(cli_log_follows_until_the_node_stops)
{
	pid_t follower;

	node_up("");
	follower = sh_start("mockgpu log -f >followed");
	sh_until("grep -q loading followed");
	SH("mockgpu inject off-bus");
	sh_until("grep -q 'Xid (PCI:0000:18:00): 79, GPU has fallen off the bus' followed");
	SH("mockgpu reboot");
	CHECK_LACKS(SH("mockgpu log"), "Xid");
	sh_until("test $(grep -c loading followed) = 2");
	node_down();
	CHECK_EQ(sh_wait(follower), 0);
}

TEST(cli_every_model_computes)
{
	CHECK_STR(
		SH("for model in $(mockgpu models | awk 'NR > 1 { print $1 }'); do mockgpu run --model $model " JOB
		   "0 check; done | uniq"),
		"ok\n");
}

TEST(cli_visible_devices_choose_and_order)
{
	pid_t job;

	node_up("--gpus 16");
	setenv("CUDA_VISIBLE_DEVICES", "15,3,99,4", 1);
	job = job_start("job", 0, "check", "wait=never");
	CHECK_STR(node_query("[.gpus[] | select(.processes != []).index]"), "[15]");
	job_kill(job);
	CHECK_STR(SH(JOB "1 check peer"), "ok\n");
	CHECK_STR(SH_STATUS(1, JOB "2 check"), "error 101\n");
	CHECK_STR(SH_STATUS(1, "CUDA_VISIBLE_DEVICES= " JOB "0 check"), "error 100\n");
	SH("mockgpu inject off-bus,gpu=7");
	CHECK_STR(SH_STATUS(1, "CUDA_VISIBLE_DEVICES=%.12s " JOB "0 check",
			    node_query(".gpus[7].uuid")),
		  "error 719\n");
	node_down();
}

TEST(cli_fault_manual_is_current)
{
	SH("mockgpu faults --markdown >made && sed '1,/^## The faults$/d' \"$TOP/docs/faults.md\" | diff made -");
}
