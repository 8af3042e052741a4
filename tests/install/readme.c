// SPDX-License-Identifier: MIT
/*
 * The README's commands, in order and in one shell. A comment that starts with "fails" wants a
 * status other than 0, and text that it quotes must be in the output. So must each line that a
 * console block shows, apart from its times.
 */
#include "tables/faults.h"
#include "tests/node/fixture.h"

TEST(readme_commands_do_what_it_says)
{
	need_fuse();
	SH("ln -s \"$TOP\"/examples .");
	CHECK_STR(SH("bash \"$TOP\"/tests/install/readme \"$TOP\"/README.md"), "");
	/* Without it, one line was left out. */
	test_need_program("nvcc");
}

TEST(readme_counts_are_right)
{
	SH("grep \"# all %d, \" \"$TOP\"/README.md", MG_NR_FAULTS);
	SH("grep \"of $(ls \"$TOP\"/drills | wc -l) drills\" \"$TOP\"/README.md");
}

TEST(readme_mistakes_are_found)
{
	static const char *const mistakes[] = { "sh\\nfalse", "sh\\ntrue # fails",
						"sh\\necho a # \"b\"", "console\\n$ echo a\\nb",
						"sh" };

	for (size_t i = 0; i < ARRAY_SIZE(mistakes); i++)
		SH_STATUS(
			1,
			"printf '```%s\\n```\\n' >page && bash \"$TOP\"/tests/install/readme page",
			mistakes[i]);
}
