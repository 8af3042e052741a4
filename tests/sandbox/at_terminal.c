// SPDX-License-Identifier: MIT
/* A person at a terminal. */
#include <pty.h>

#include "fixture.h"

static int terminal;

static void type(const char *keys)
{
	CHECK_EQ(write(terminal, keys, strlen(keys)), strlen(keys));
}

static void expect(const char *text)
{
	static char screen[1 << 16];
	size_t used = 0;

	do {
		if (used == sizeof(screen) - 1 || read(terminal, screen + used, 1) != 1)
			test_fail(__FILE__, __LINE__, "no '%s' in:\n%s", text, screen);
		screen[++used] = '\0';
	} while (!strstr(screen, text));
}

void check_terminal(const char *command)
{
	struct termios before, after;
	pid_t pid;

	pid = forkpty(&terminal, NULL, NULL, &(struct winsize){ .ws_row = 30, .ws_col = 100 });
	if (!pid) {
		execlp("env", "env", "TERM=dumb", "PS1=ready>", "mockgpu", command, "bash",
		       "--norc", NULL);
		_exit(127);
	}
	expect("ready>");
	type("tty; stty size\r");
	expect("/dev/pts/");
	expect("\r\n30 100\r\n");
	ioctl(terminal, TIOCSWINSZ, &(struct winsize){ .ws_row = 40, .ws_col = 120 });
	type("until stty size | grep ^40; do :; done\r");
	expect("40 120\r\n");

	type("sh -c 'trap \"echo woken\" CONT; echo $((6*7)); while :; do read line; done'\r");
	expect("42\r\n");
	type("\x1a");
	expect("Stopped");
	type("fg\r");
	expect("woken\r\n");
	type("\x03");
	expect("ready>");
	CHECK(!tcgetattr(terminal, &before) && !(before.c_lflag & ICANON));
	type("seq 5000; exit 5\r");
	expect("\n5000\r\n");
	CHECK_EQ(sh_wait(pid), 5);
	CHECK(!tcgetattr(terminal, &after) && after.c_lflag & ICANON);
}
