// SPDX-License-Identifier: MIT
/* The daemon's hands in the guest: see vm.h. Being a thread of process 1, it cannot be killed. */
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "init.h"

#define RECORD_SIZE 8192
#define LINE_SIZE 1024
#define TRAP_POLL_MS 10

static const struct mg_guest_setup *guest;
static int daemon_link, kmsg;

int mg_insert_module(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), ret;

	if (fd < 0)
		return mg_errno();
	ret = syscall(SYS_finit_module, fd, "", 0) && errno != EEXIST ? mg_errno() : 0;
	close(fd);
	return ret;
}

static int insert(char *name)
{
	char path[PATH_MAX];
	struct utsname kernel;

	uname(&kernel);
	for (char *c = name; (c = strchr(c, '_'));)
		*c = '-';
	snprintf(path, sizeof(path), MG_GUEST_MODULES "/%s/updates/dkms/%.64s.ko", kernel.release,
		 name);
	return mg_insert_module(path);
}

static int call_module(struct mg_control *control)
{
	int fd = open("/proc/" MG_CONTROL_NAME, O_RDONLY | O_CLOEXEC), ret;

	if (fd < 0)
		return -ENXIO;
	ret = ioctl(fd, MG_IOCTL_CONTROL, control);
	if (ret < 0)
		ret = mg_errno();
	close(fd);
	return ret;
}

static int order(enum mg_control_op op, u32 number)
{
	return call_module(&(struct mg_control){ .op = op, .number = number });
}

/* It waits for its standard input to close, so that its call comes after the trap is set. */
static int stick_client(u32 minor)
{
	char number[16],
		*argv[] = { MG_INSIDE_PRIVATE "/" MG_STUCK_PROGRAM, MG_INSIDE_NODE, number, NULL };
	int before = order(MG_CONTROL_NR_TRAPPED, 0), gate[2], ret;
	struct pollfd end = { -1, POLLIN, 0 };
	posix_spawn_file_actions_t actions;
	pid_t pid;

	if (pipe2(gate, O_CLOEXEC))
		return mg_errno();
	snprintf(number, sizeof(number), "%u", minor);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, gate[0], STDIN_FILENO);
	ret = -posix_spawn(&pid, *argv, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	if (!ret) {
		end.fd = pidfd_open(pid, 0);
		ret = end.fd < 0 ? mg_errno() : order(MG_CONTROL_TRAP, pid);
	}
	close(gate[0]);
	close(gate[1]);
	while (!ret && order(MG_CONTROL_NR_TRAPPED, 0) == before)
		ret = poll(&end, 1, TRAP_POLL_MS) > 0 ? -ESRCH : 0;
	order(MG_CONTROL_TRAP, 0);
	close(end.fd);
	return ret;
}

static int serve(struct mg_control *control)
{
	switch (control->op) {
	case MG_AGENT_SET_CLOCK:
		return clock_settime(CLOCK_REALTIME, (struct timespec *)control->argument);
	case MG_AGENT_INSERT:
		return insert(control->text);
	case MG_AGENT_REMOVE:
		return syscall(SYS_delete_module, control->text, O_NONBLOCK) ? mg_errno() : 0;
	case MG_AGENT_HIDE:
		mg_hide(guest->top, control->text);
		return 0;
	case MG_AGENT_STICK:
		return stick_client(control->number);
	case MG_AGENT_HALT:
		/* Stopped and not killed, so that no shell hears of its command's end. */
		kill(-1, SIGSTOP);
		sync();
		return 0;
	default:
		return call_module(control);
	}
}

static void send_log(void)
{
	struct mg_guest_call lines = { .control.op = MG_AGENT_LOG };
	char record[RECORD_SIZE];
	size_t used = 0;
	ssize_t size;

	do {
		/* EPIPE says that records were overwritten before they were read. */
		while ((size = read(kmsg, record, sizeof(record) - 1)) < 0 && errno == EPIPE)
			;
		if (size > 0) {
			const char *text;

			record[size] = '\0';
			text = strchrnul(record, ';');
			used += sprintf(lines.control.text + used, "%lu%.*s\n",
					strtoul(record, NULL, 10),
					min((int)strcspn(text, "\n"), LINE_SIZE / 2), text);
		}
		if (used && (size <= 0 || used > sizeof(lines.control.text) - LINE_SIZE)) {
			send(daemon_link, &lines, sizeof(lines), MSG_NOSIGNAL);
			used = 0;
		}
	} while (size > 0);
}

void mg_run_agent(const struct mg_guest_setup *setup, int link)
{
	struct mg_guest_call call;

	guest = setup;
	daemon_link = link;
	kmsg = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	for (;;) {
		struct pollfd fds[] = { { link, POLLIN, 0 }, { kmsg, POLLIN, 0 } };

		poll(fds, ARRAY_SIZE(fds), -1);
		if (fds[0].revents && recv(link, &call, sizeof(call), 0) != sizeof(call))
			mg_give_up("the daemon has gone");
		if (fds[0].revents)
			call.result = serve(&call.control);
		send_log();
		if (fds[0].revents)
			send(link, &call, sizeof(call), MSG_NOSIGNAL);
	}
}
