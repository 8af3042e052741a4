// SPDX-License-Identifier: MIT
/* A node's sockets, files and kernel cache are their owner's, whatever the umask. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/node/fixture.h"

#define AS_ANOTHER "setpriv --reuid=65534 --regid=65534 --clear-groups "

static void start_in_the_open(void)
{
	umask(0);
	SH("chmod 755 . && mkdir -m755 node");
	setenv("MOCKGPU_CACHE", "home/cache", 1);
	node_up("--gpus 2");
	CHECK_STR(SH(JOB "0 check"), "ok\n");
}

TEST(privacy_leaves_nothing_open_to_others)
{
	start_in_the_open();
	CHECK_HAS(SH("ls home/cache"), ".mgc");
	CHECK_STR(SH("find node/* home -path node/fs -prune -o -perm /go=rwx -print"), "");
	CHECK_STR(SH("MOCKGPU_NODE= mockgpu run sh -c 'stat -c %%a $MOCKGPU_NODE'"), "700\n");
	node_down();
}

TEST(privacy_turns_another_user_away)
{
	if (getuid())
		test_skip("only root can be a second user");
	start_in_the_open();
	SH("mkdir -p tree/tests && cp -r \"$BUILD/bin\" \"$BUILD/lib\" tree && cp \"$BUILD/tests/job\" tree/tests");
	CHECK_HAS(SH_STATUS(1, AS_ANOTHER "tree/bin/mockgpu inject off-bus"),
		  "private to its owner");
	CHECK_STR(SH_STATUS(1, AS_ANOTHER "tree/tests/job 0 check"), "error 35\n");
	CHECK_STR(
		sh(AS_ANOTHER
		   "cat node/gpu0.json node/fs/proc/driver/nvidia/version home/cache/* 2>/dev/null")
			.output,
		"");
	node_down();
}
