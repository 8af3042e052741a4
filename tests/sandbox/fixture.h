/* SPDX-License-Identifier: MIT */
/* Scripts in a node's sandbox. */
#ifndef MG_TESTS_SANDBOX_FIXTURE_H
#define MG_TESTS_SANDBOX_FIXTURE_H

#include <limits.h>
#include <unistd.h>

#include "tests/node/fixture.h"

/* Runs a script, which has no single quote, with "sh -e". */
#define IN_SHELL(script) "mockgpu shell -- sh -ec '" script "'"
#define INSIDE(script) SH("%s", IN_SHELL(script))

/* Starts a node in "node", or skips the test where there can be no sandbox. */
void sandbox_up(const char *options);
/*
 * If the test runs as root, the rest of it runs as nobody, in a mount namespace whose /dev/fuse
 * is open to all, as distributions have it. $BUILD can be read there.
 */
void become_ordinary_user(void);
/* Uses "mockgpu COMMAND bash" as a person would. */
void check_terminal(const char *command);

/* Defines a test twice: for whoever runs it, and for an ordinary user. */
#define TEST_AS_BOTH(name)              \
	static void body_##name(void);  \
	TEST(name)                      \
	{                               \
		body_##name();          \
	}                               \
	TEST(name##_as_user)            \
	{                               \
		need_fuse();            \
		become_ordinary_user(); \
		body_##name();          \
	}                               \
	static void body_##name(void)

#endif
