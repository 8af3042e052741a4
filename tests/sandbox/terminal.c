// SPDX-License-Identifier: MIT
#include "fixture.h"

TEST(terminal_has_job_control)
{
	sandbox_up("");
	check_terminal("shell");
	node_down();
}
