// SPDX-License-Identifier: MIT
/*
 * Job control needs a terminal whose session is in the sandbox, so an interactive command gets a
 * new one. The user's is made raw, and only carries bytes.
 */
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "guest.h"
#include "util/error.h"

#define CHUNK 4096
/* More than a terminal holds, and an end to a background process that floods it. */
#define LAST_CHUNKS 64

static struct {
	bool is_raw;
	struct termios modes;
	bool input_ended, output_ended;
	size_t nr_typed;
	char typed[CHUNK];
} terminal;

bool mg_terminal_is_ours(void)
{
	return isatty(STDOUT_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

void mg_terminal_resize(int master)
{
	struct winsize size;

	if (!ioctl(STDIN_FILENO, TIOCGWINSZ, &size))
		ioctl(master, TIOCSWINSZ, &size);
}

void mg_terminal_resize_guest(int socket)
{
	struct winsize size;

	if (!ioctl(STDIN_FILENO, TIOCGWINSZ, &size))
		mg_message_send(socket, &(struct mg_message){ .kind = MG_MESSAGE_RESIZE,
							      .value = (uint32_t)size.ws_row << 16 |
								       size.ws_col });
}

static void make_raw(int master)
{
	struct termios raw;

	fcntl(master, F_SETFL, O_NONBLOCK);
	if (terminal.is_raw || tcgetattr(STDIN_FILENO, &terminal.modes))
		return;
	raw = terminal.modes;
	cfmakeraw(&raw);
	terminal.is_raw = !tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

static bool show_output(int master)
{
	char bytes[CHUNK];
	ssize_t size = read(master, bytes, sizeof(bytes)), done = 0;

	terminal.output_ended = !size || (size < 0 && errno != EAGAIN);
	while (done < size) {
		ssize_t written = write(STDOUT_FILENO, bytes + done, size - done);

		if (written < 0 && errno != EAGAIN)
			return false;
		if (written < 0)
			poll(&(struct pollfd){ STDOUT_FILENO, POLLOUT, 0 }, 1, -1);
		done += max(written, 0l);
	}
	return size > 0;
}

static void take_input(void)
{
	ssize_t size = read(STDIN_FILENO, terminal.typed, sizeof(terminal.typed));

	terminal.input_ended = !size || (size < 0 && errno != EAGAIN);
	terminal.nr_typed = max(size, 0l);
}

static void pass_input(int master)
{
	ssize_t size = write(master, terminal.typed, terminal.nr_typed);

	if (size < 0)
		return;
	terminal.nr_typed -= size;
	memmove(terminal.typed, terminal.typed + size, terminal.nr_typed);
}

void mg_terminal_relay(int master, const int wakers[2])
{
	make_raw(master);
	for (;;) {
		struct pollfd fds[] = {
			{ terminal.input_ended || terminal.nr_typed ? -1 : STDIN_FILENO, POLLIN,
			  0 },
			{ terminal.output_ended ? -1 : master,
			  POLLIN | (terminal.nr_typed ? POLLOUT : 0), 0 },
			{ wakers[0], POLLIN, 0 },
			{ wakers[1], POLLIN, 0 },
		};

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[2].revents || fds[3].revents)
			return;
		if (fds[1].revents & POLLOUT)
			pass_input(master);
		if (fds[1].revents & ~POLLOUT)
			show_output(master);
		if (fds[0].revents)
			take_input();
	}
}

void mg_terminal_leave(int master)
{
	for (int i = 0; i < LAST_CHUNKS && show_output(master); i++)
		;
	if (terminal.is_raw)
		tcsetattr(STDIN_FILENO, TCSADRAIN, &terminal.modes);
	memset(&terminal, 0, sizeof(terminal));
	close(master);
}
