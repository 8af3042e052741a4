// SPDX-License-Identifier: MIT
/* mockgpu shell and vm. The command is a child of the sandbox's init; this process stands in for it. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "tools/sandbox/guest.h"

#define MAX_HIDDEN_SIZE 7000

/* They name places and services of the host. */
static const char *const host_variables[] = {
	"DBUS_SESSION_BUS_ADDRESS", "DISPLAY",	      "SSH_AUTH_SOCK",	 "TMPDIR",
	"WAYLAND_DISPLAY",	    "XDG_CACHE_HOME", "XDG_RUNTIME_DIR",
};

/* The first two end the command. The others are the terminal's, or passed on. */
static const int taken_signals[] = { SIGTERM, SIGHUP, SIGWINCH, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2 };

static struct {
	char dir[PATH_MAX], folder[PATH_MAX], hidden[MAX_HIDDEN_SIZE];
	pid_t daemon; /* of a private node */
	bool is_in_guest, has_moved_node;
	bool relays_terminal;
	mode_t umask;
	int streams[3];
} shell = { .streams = { STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO } };

static void add_hidden(const char *name)
{
	size_t used = strlen(shell.hidden), length;
	char path[PATH_MAX];

	if (!realpath(name, path))
		mg_die(MG_EXIT_USAGE, "cannot hide %s: %m", name);
	length = strlen(path);
	if (strchr(path, '\n'))
		mg_die(MG_EXIT_USAGE, "cannot hide a path that has a line break in it");
	if (length == 1 || (!strncmp(shell.folder, path, length) &&
			    (!shell.folder[length] || shell.folder[length] == '/')))
		mg_die(MG_EXIT_USAGE, "cannot hide %s: it holds the working folder", name);
	if (used + length + 1 >= sizeof(shell.hidden))
		mg_die(MG_EXIT_USAGE,
		       "the hidden paths are longer than %d bytes: hide their folder",
		       MAX_HIDDEN_SIZE);
	snprintf(shell.hidden + used, sizeof(shell.hidden) - used, "%s\n", path);
}

static void give_back_node(void)
{
	if (shell.has_moved_node && mg_folder_answers(shell.dir)) {
		setenv(MG_NODE_VARIABLE, shell.dir, 1);
		mg_switch_guest(NULL);
	}
	if (!shell.daemon)
		return;
	kill(shell.daemon, SIGTERM);
	waitpid(shell.daemon, NULL, 0);
}

static _Noreturn void leave(int status)
{
	give_back_node();
	_exit(status);
}

/* Returns what the node says of its sandbox, which it starts if this boot has none. */
static json_t *open_sandbox(const struct mg_arguments *arguments)
{
	json_t *sandbox;
	int status = mg_ask(json_pack("{ss ss sb}", "op", "sandbox", "text", shell.hidden, "flag",
				      arguments->network),
			    &sandbox);

	if (status)
		leave(status == MG_EXIT_USAGE ? status : MG_EXIT_NO_SANDBOX);
	return sandbox;
}

static bool passes_device(int fd)
{
	struct stat status;

	return !(shell.relays_terminal && isatty(fd)) && !fstat(fd, &status) &&
	       (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode));
}

/* The helper swaps them for safe ones: see tools/sandbox/streams.c. */
static void send_devices(int helper)
{
	struct mg_message devices = { .kind = MG_MESSAGE_DEVICES };

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (passes_device(fd)) {
			devices.value |= BIT(fd);
			devices.fds[devices.nr_fds++] = fd;
		}
	}
	mg_message_send(helper, &devices);
}

static bool receive_devices(int helper)
{
	struct mg_message devices;
	unsigned int count = 0;

	if (mg_message_receive(helper, &devices))
		return false;
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (devices.value & BIT(fd))
			shell.streams[fd] = devices.fds[count++];
	return count == devices.nr_fds;
}

/* One shell at a time, so that none mounts its folder over what another has just hidden. */
static bool share_folder(json_t *sandbox, struct mg_why *why)
{
	int lock = open(shell.dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC), errors[2], link[2];
	int status = -1;
	char program[PATH_MAX], init[32];
	ssize_t length;
	pid_t helper;

	snprintf(init, sizeof(init), "%lld", json_integer_value(json_object_get(sandbox, "init")));
	flock(lock, LOCK_EX);
	helper = mg_tree_path(program, MG_SELF, 2, MG_PRIVATE_DIR "/" MG_SANDBOX_PROGRAM) ||
				 pipe2(errors, O_CLOEXEC) ||
				 socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) ?
			 -1 :
			 fork();
	if (helper < 0)
		mg_die(MG_EXIT_NO_SANDBOX, "cannot run " MG_SANDBOX_PROGRAM ": %m");
	if (!helper) {
		dup2(link[1], STDIN_FILENO);
		dup2(errors[1], STDERR_FILENO);
		execl(program, program, "share", init,
		      json_string_value(json_object_get(sandbox, "hidden")), NULL);
		_exit(MG_EXIT_NO_SANDBOX);
	}
	close(errors[1]);
	close(link[1]);
	send_devices(link[0]);
	waitpid(helper, &status, 0);
	status = status ?: !receive_devices(link[0]);
	close(link[0]);
	length = read(errors[0], why->text, sizeof(why->text) - 1);
	why->text[max(length - 1, 0l)] = '\0';
	close(errors[0]);
	close(lock);
	return !status;
}

/* A guest's reader is in another session, so no job control keeps it from the terminal. */
static void enter_guest(const char *folder)
{
	shell.is_in_guest = true;
	if (isatty(STDIN_FILENO) && tcgetpgrp(STDIN_FILENO) != getpgrp())
		shell.streams[STDIN_FILENO] = open("/dev/null", O_RDONLY | O_CLOEXEC);
	if ((mg_is_system_folder(folder) || !mg_is_within(shell.folder, folder)) &&
	    (shell.daemon || isatty(STDERR_FILENO)))
		fprintf(stderr, "mockgpu: " MG_NOT_SHARED "\n", shell.folder);
}

/* A reboot may come in between, and then the next boot's sandbox is the one to enter. */
static void prepare_sandbox(const struct mg_arguments *arguments)
{
	json_t *sandbox = open_sandbox(arguments), *again;
	struct mg_why why = { "" };

	if (json_object_get(sandbox, "guest"))
		enter_guest(mg_text_of(sandbox, "guest"));
	while (!shell.is_in_guest && !share_folder(sandbox, &why)) {
		again = open_sandbox(arguments);
		if (json_equal(again, sandbox)) {
			fprintf(stderr, "mockgpu: cannot make the sandbox: %s\n", why.text);
			leave(MG_EXIT_NO_SANDBOX);
		}
		json_decref(sandbox);
		sandbox = again;
	}
	/* A program that runs many shells on one node would get it from each. */
	if (*why.text && (shell.daemon || isatty(STDERR_FILENO)))
		fprintf(stderr, "mockgpu: %s\n", why.text);
	json_decref(sandbox);
}

static void prepare_environment(void)
{
	char *path;

	for (size_t i = 0; i < ARRAY_SIZE(host_variables); i++)
		unsetenv(host_variables[i]);
	mg_prepare_environment(MG_INSIDE_TOP, MG_INSIDE_NODE);
	if (asprintf(&path, "%s%s:" MG_INSIDE_PATH,
		     shell.is_in_guest ? "" : MG_INSIDE_PRIVATE "/guest/bin:", getenv("PATH")) < 0)
		mg_die(MG_EXIT_REFUSED, "out of memory");
	setenv("PATH", path, 1);
	free(path);
	setenv("HOME", "/root", 1);
	setenv("USER", "root", 1);
	setenv("LOGNAME", "root", 1);
	setenv("PWD", shell.folder, 1);
}

static int take_signals(void)
{
	struct sigaction action;
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(taken_signals); i++)
		if (!sigaction(taken_signals[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&signals, taken_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	return signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
}

/* Returns the command's wait status, or -EPIPE if the init has ended first. */
static int follow(int socket, int master)
{
	const int wakers[] = { socket, take_signals() };
	struct signalfd_siginfo info;
	struct mg_message message;

	for (;;) {
		if (master >= 0)
			mg_terminal_relay(master, wakers);
		else
			poll((struct pollfd[]){ { wakers[0], POLLIN, 0 },
						{ wakers[1], POLLIN, 0 } },
			     ARRAY_SIZE(wakers), -1);
		if (read(wakers[1], &info, sizeof(info)) < 0)
			return mg_message_receive(socket, &message) ?: message.value;
		if (info.ssi_signo == SIGTERM || info.ssi_signo == SIGHUP)
			return W_EXITCODE(0, info.ssi_signo);
		if (info.ssi_signo == SIGWINCH && shell.is_in_guest)
			mg_terminal_resize_guest(socket);
		else if (info.ssi_signo == SIGWINCH)
			mg_terminal_resize(master);
		else
			mg_message_send(socket, &(struct mg_message){ .kind = MG_MESSAGE_SIGNAL,
								      .value = info.ssi_signo });
	}
}

/* Returns its wait status, or -errno. */
static int run_inside(char *const *words)
{
	const struct mg_spawn spawn = { .flags = shell.relays_terminal ? MG_SPAWN_TERMINAL : 0,
					.umask = shell.umask,
					.streams = { shell.streams[0], shell.streams[1],
						     shell.streams[2] },
					.folder = shell.folder,
					.argv = words,
					.envp = environ };
	struct mg_message started;
	int socket = mg_sandbox_spawn(shell.dir, &spawn, &started), master, status;

	if (socket < 0)
		return socket;
	master = started.nr_fds > 1 ? started.fds[1] : -1;
	status = follow(socket, master);
	if (master >= 0)
		mg_terminal_leave(master);
	close(socket);
	return status;
}

static void find_node(const struct mg_arguments *arguments, bool wants_guest)
{
	if (mg_node_dir()) {
		shell.has_moved_node = wants_guest && mg_switch_guest(shell.folder);
		mg_join_node(arguments, shell.dir);
	} else {
		shell.daemon = wants_guest ?
				       mg_start_private_guest(arguments, shell.folder, shell.dir) :
				       mg_start_private_node(arguments, shell.dir);
	}
	setenv(MG_NODE_VARIABLE, shell.dir, 1);
}

/* The node answers nothing in the middle of a reboot. Returns whether it is up again. */
static bool await_reboot(void)
{
	json_t *reply = mg_exchange(shell.dir, json_pack("{ss}", "op", "boards"));
	bool is_up = reply;

	json_decref(reply);
	fprintf(stderr, "mockgpu: the node has %s\n", is_up ? "rebooted" : "gone down");
	return is_up;
}

static int be_root(const struct mg_arguments *arguments, bool wants_guest)
{
	char *login[] = { access("/bin/bash", X_OK) ? "/bin/sh" : "/bin/bash", NULL };
	int status;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	if (!getcwd(shell.folder, sizeof(shell.folder)))
		mg_die(MG_EXIT_NO_SANDBOX, "cannot find the working folder: %m");
	for (int i = 0; i < arguments->nr_hidden; i++)
		add_hidden(arguments->hidden[i]);
	signal(SIGCHLD, SIG_DFL);
	find_node(arguments, wants_guest);
	shell.relays_terminal = mg_terminal_is_ours();
	prepare_sandbox(arguments);
	prepare_environment();

	shell.umask = umask(0);
	while ((status = run_inside(arguments->nr_words ? arguments->words : login)) == -EPIPE) {
		/* A guest would end with us, so a person is logged in again. */
		if (!await_reboot() || !wants_guest || arguments->nr_words ||
		    !shell.relays_terminal)
			leave(MG_EXIT_REBOOTED);
		setenv(MG_NODE_VARIABLE, shell.dir, 1);
		json_decref(open_sandbox(arguments));
		setenv(MG_NODE_VARIABLE, MG_INSIDE_NODE, 1);
	}
	if (status < 0) {
		fprintf(stderr, "mockgpu: cannot start a command in the sandbox: %s\n",
			strerror(-status));
		leave(MG_EXIT_NO_SANDBOX);
	}
	give_back_node();
	if (WIFSIGNALED(status))
		mg_die_by(WTERMSIG(status));
	return mg_exit_status(status);
}

MG_COMMAND(shell)
{
	return be_root(arguments, false);
}

MG_COMMAND(vm)
{
	return be_root(arguments, true);
}
