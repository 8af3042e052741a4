// SPDX-License-Identifier: MIT
/*
 * Process 1 of a boot. It runs the boot script, spawns a command for each connection, and reaps
 * orphans. It waits for nothing but its poll, and when it ends the kernel ends all the others.
 */
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "guest.h"
#include "util/exec.h"

#define BOOT_SCRIPT MG_INSIDE_PRIVATE "/guest/boot"
#define BOOT_LOG "/var/log/boot.log"
#define MAX_SESSIONS 512
#define NR_STREAMS 3

struct session {
	int socket;
	pid_t pid; /* 0 until it is spawned */
	struct mg_message request; /* has descriptors while it waits for the boot script */
};

static struct session sessions[MAX_SESSIONS];
static unsigned int nr_sessions;
static pid_t boot_script;

static pid_t fork_session(void)
{
	pid_t pid = fork();
	sigset_t none;

	if (pid)
		return pid;
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setsid();
	return 0;
}

static _Noreturn void fail(int status, const char *action, const char *name)
{
	dprintf(STDERR_FILENO, "mockgpu: cannot %s %s: %m\n", action, name);
	_exit(status);
}

/* In a guest they come through a pipe. */
static char *read_words(int file, size_t *size)
{
	char chunk[BUFSIZ], *words = NULL;
	FILE *out = open_memstream(&words, size);
	ssize_t length;

	if (!out)
		return NULL;
	while ((length = read(file, chunk, sizeof(chunk))) > 0)
		fwrite(chunk, 1, length, out);
	fclose(out);
	return words;
}

static _Noreturn void become(const struct mg_message *request)
{
	size_t size = 0, count = 0;
	char *folder = read_words(request->fds[NR_STREAMS], &size);
	char **words = calloc(size + 2, sizeof(*words));

	if (!size || !words)
		fail(MG_EXIT_NO_SANDBOX, "read", "the command");
	for (char *word = strchr(folder, '\0') + 1; word < folder + size;
	     word += strlen(word) + 1) {
		count += count == request->nr_arguments;
		words[count++] = word;
	}
	environ = words + request->nr_arguments + 1;
	umask(request->umask);
	if (chdir(folder))
		fail(MG_EXIT_NO_SANDBOX, "enter", folder);
	mg_exec(words);
}

static int open_terminal(int like, int *master, int *slave)
{
	struct termios modes;
	struct winsize size;

	if (tcgetattr(like, &modes) || ioctl(like, TIOCGWINSZ, &size) ||
	    openpty(master, slave, NULL, &modes, &size))
		return mg_errno();
	return 0;
}

static void take_streams(const struct mg_message *request, int terminal)
{
	if (terminal >= 0)
		ioctl(terminal, TIOCSCTTY, 0);
	for (int fd = 0; fd < NR_STREAMS; fd++)
		dup2(terminal >= 0 && isatty(request->fds[fd]) ? terminal : request->fds[fd], fd);
	close_range(NR_STREAMS, ~0u, CLOSE_RANGE_CLOEXEC);
}

static void spawn(struct session *session)
{
	struct mg_message *request = &session->request, reply = { .kind = MG_MESSAGE_STARTED };
	int master = -1, slave = -1, ret = 0;
	pid_t pid;

	if (request->value & MG_SPAWN_TERMINAL)
		ret = open_terminal(request->fds[STDIN_FILENO], &master, &slave);
	pid = ret ? -1 : fork_session();
	if (!pid) {
		take_streams(request, slave);
		become(request);
	}
	if (pid < 0) {
		reply = (struct mg_message){ .kind = MG_MESSAGE_FAILED, .value = -ret ?: errno };
	} else {
		session->pid = pid;
		reply.fds[reply.nr_fds++] = pidfd_open(pid, 0);
	}
	if (master >= 0) {
		reply.fds[reply.nr_fds++] = master;
		close(slave);
	}
	mg_message_close(request);
	if (mg_message_send(session->socket, &reply))
		shutdown(session->socket, SHUT_RDWR);
	mg_message_close(&reply);
}

/* A command that has only just been forked has no group yet. */
static void signal_group(const struct session *session, int number)
{
	if (session->pid && kill(-session->pid, number))
		kill(session->pid, number);
}

static void drop(struct session *session)
{
	mg_message_close(&session->request);
	close(session->socket);
	*session = sessions[--nr_sessions];
}

static void serve(struct session *session)
{
	struct mg_message message;

	if (mg_message_receive(session->socket, &message)) {
		if (!(session->request.value & MG_SPAWN_DETACHED))
			signal_group(session, SIGKILL);
		drop(session);
	} else if (message.kind == MG_MESSAGE_SPAWN && message.nr_fds == MG_MESSAGE_FDS &&
		   !session->pid && !session->request.nr_fds) {
		session->request = message;
		if (!boot_script || message.value & MG_SPAWN_AT_ONCE)
			spawn(session);
	} else {
		if (message.kind == MG_MESSAGE_SIGNAL)
			signal_group(session, message.value);
		mg_message_close(&message);
	}
}

static void reap(int signals)
{
	struct mg_message ended = { .kind = MG_MESSAGE_ENDED };
	struct signalfd_siginfo info;
	pid_t pid;

	if (read(signals, &info, sizeof(info)) < 0)
		return;
	while ((pid = waitpid(-1, &ended.value, WNOHANG)) > 0) {
		if (pid == boot_script)
			boot_script = 0;
		for (unsigned int i = nr_sessions; i--;) {
			if (sessions[i].pid == pid) {
				mg_message_send(sessions[i].socket, &ended);
				drop(&sessions[i]);
			} else if (!boot_script && sessions[i].request.nr_fds) {
				spawn(&sessions[i]);
			}
		}
	}
}

static void admit(void)
{
	int socket = accept4(MG_INIT_LISTENER, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);

	if (socket < 0)
		return;
	if (nr_sessions < MAX_SESSIONS) {
		sessions[nr_sessions++] = (struct session){ .socket = socket };
		return;
	}
	mg_message_send(socket, &(struct mg_message){ .kind = MG_MESSAGE_FAILED, .value = EUSERS });
	close(socket);
}

static void start_boot_script(void)
{
	int log;

	boot_script = access(BOOT_SCRIPT, F_OK) ? -1 : fork_session();
	if (boot_script) {
		boot_script = max(boot_script, 0);
		return;
	}
	log = open(BOOT_LOG, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
	if (log >= 0) {
		dup2(log, STDOUT_FILENO);
		dup2(log, STDERR_FILENO);
	}
	execl(BOOT_SCRIPT, BOOT_SCRIPT, NULL);
	fail(MG_EXIT_NOT_RUNNABLE, "run", BOOT_SCRIPT);
}

/* Until now the daemon has read standard error, for the reason of a failure. */
static void report_ready(void)
{
	struct mg_message ready = { .kind = MG_MESSAGE_STARTED,
				    .nr_fds = 1,
				    .fds = { pidfd_open(getpid(), 0) } };
	int null = open("/dev/null", O_RDWR);

	if (null < 0 || mg_message_send(MG_INIT_LIFELINE, &ready))
		fail(MG_EXIT_NO_SANDBOX, "start", "the init");
	mg_message_close(&ready);
	for (int fd = 0; fd < NR_STREAMS; fd++)
		dup2(null, fd);
	close(null);
	close_range(NR_STREAMS, ~0u, CLOSE_RANGE_CLOEXEC);
}

void mg_run_init(void)
{
	enum {
		LIFELINE,
		LISTENER,
		CHILDREN,
		FIRST_SESSION
	};
	static struct pollfd fds[FIRST_SESSION + MAX_SESSIONS];
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_SETMASK, &children, NULL);
	report_ready();
	fds[LIFELINE] = (struct pollfd){ MG_INIT_LIFELINE, POLLIN, 0 };
	fds[LISTENER] = (struct pollfd){ MG_INIT_LISTENER, POLLIN, 0 };
	fds[CHILDREN] = (struct pollfd){ signalfd(-1, &children, SFD_CLOEXEC), POLLIN, 0 };
	start_boot_script();
	while (!fds[LIFELINE].revents) {
		for (unsigned int i = 0; i < nr_sessions; i++)
			fds[FIRST_SESSION + i] = (struct pollfd){ sessions[i].socket, POLLIN, 0 };
		if (poll(fds, FIRST_SESSION + nr_sessions, -1) < 0)
			continue;
		/* Backwards, since the last one takes the place of one that is dropped. */
		for (unsigned int i = nr_sessions; i--;)
			if (fds[FIRST_SESSION + i].revents)
				serve(&sessions[i]);
		if (fds[CHILDREN].revents)
			reap(fds[CHILDREN].fd);
		if (fds[LISTENER].revents)
			admit();
	}
	/* At once, so that none of them lives to see the driver go. */
	kill(-1, SIGKILL);
	_exit(0);
}
