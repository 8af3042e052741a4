// SPDX-License-Identifier: MIT
/* The command, and the way that reports take to it. */
#include "report.h"

TEST(command_keeps_status_and_output)
{
	CHECK_STR(SH_STATUS(7, "mockgpu profile sh -c 'echo hello; exit 7' 2>errors"), "hello\n");
	CHECK_HAS(SH("cat errors"), "no kernel ran");
	CHECK_HAS(SH_STATUS(2, "mockgpu profile --json no/such touch ran"), "no/such");
	SH("test ! -e ran");
}

TEST(command_hears_every_process)
{
	json_t *launches = profile("sh -c 'for how in unwaited abrupt reset trap; do " CASES
				   " $how || exit; done'");

	CHECK_EQ(json_array_size(launches), 5);
	CHECK(number(launches, "0.pid") != number(launches, "1.pid"));
	CHECK(json_is_true(member(launches, "3.finished")));
	CHECK(json_is_false(member(launches, "4.finished")));
}

/* Their reports would fill the ring twice. */
TEST(command_loses_no_launch)
{
	CHECK_HAS(SH("mockgpu profile " CASES " collatz 16000"), " 16000 launches");
}

TEST(command_leaves_other_clients_alone)
{
	SH("mockgpu up node");
	setenv("MOCKGPU_NODE", "node", 1);
	CHECK_EQ(json_array_size(profile("sh -c 'env -u MOCKGPU_VARIANT " CASES
					 " collatz 50 & " CASES " collatz 3; wait $!'")),
		 3);
	SH("mockgpu down node");
}
