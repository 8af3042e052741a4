// SPDX-License-Identifier: MIT
/*
 * mockgpud, the daemon of one node. It runs as the child of a janitor, which does nothing but
 * wait for it and tidy up after it, so that not even SIGKILL leaves a mount or a process behind.
 */
#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <sys/inotify.h>
#include <sys/pidfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "node.h"
#include "protocol.h"
#include "tools/sandbox/sandbox.h"
#include "util/unix.h"

#define NODE_FORMAT "mockgpu-node"
#define LOCK_RETRY_NS (10 * NSEC_PER_MSEC)

enum {
	OPTION_OWNER = MG_AFTER_NODE_OPTIONS,
	OPTION_FOREGROUND,
	OPTION_GUEST,
	OPTION_HIDE_TRUTH,
};

static struct {
	json_t *config, *options, *settings;
	const char *named_dir;
	char dir[PATH_MAX];
	pid_t owner_pid;
	bool in_foreground;
	int errors; /* the starter's standard error */
	struct mg_node node;
} self = { .errors = STDERR_FILENO };

static _Noreturn __printf(2, 3) void quit(int status, const char *format, ...)
{
	struct mg_why why;
	va_list args;

	va_start(args, format);
	vsnprintf(why.text, sizeof(why.text), format, args);
	va_end(args);
	dprintf(self.errors, "mockgpu: %s\n", why.text);
	_exit(status);
}

static void check(int ret, const struct mg_why *why)
{
	/* Whoever was waiting has been interrupted, and has a prompt again. */
	if (ret == -ECANCELED)
		_exit(MG_EXIT_REFUSED);
	if (ret)
		quit(ret == -EINVAL  ? MG_EXIT_USAGE :
		     ret == -ENOEXEC ? MG_EXIT_NO_SANDBOX :
				       MG_EXIT_REFUSED,
		     "%s", why->text);
}

#define SETTING_OF(id, name, argument, help, setting) \
	[MG_OPTION_##id - MG_BEFORE_NODE_OPTIONS] = setting,

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	static const char *const settings[] = { MG_NODE_OPTIONS(SETTING_OF) };
	struct mg_why why;

	if (key == MG_OPTION_CONFIG) {
		check(mg_settings_read(self.config, argument, &why), &why);
	} else if (key == MG_OPTION_SET) {
		const char *name = strsep(&argument, "=");

		if (!argument)
			quit(MG_EXIT_USAGE, "--set takes KEY=VALUE, not '%s'", name);
		check(mg_settings_set(self.options, name, argument, &why), &why);
	} else if (key > MG_BEFORE_NODE_OPTIONS && key < MG_AFTER_NODE_OPTIONS) {
		check(mg_settings_set(self.options, settings[key - MG_BEFORE_NODE_OPTIONS],
				      argument, &why),
		      &why);
	} else if (key == OPTION_OWNER) {
		self.owner_pid = strtol(argument, NULL, 10);
	} else if (key == OPTION_FOREGROUND) {
		self.in_foreground = true;
	} else if (key == OPTION_GUEST) {
		snprintf(self.node.guest.folder, sizeof(self.node.guest.folder), "%s", argument);
	} else if (key == OPTION_HIDE_TRUTH) {
		self.node.guest.hides_truth = true;
	} else if (key == ARGP_KEY_ARG && !self.named_dir) {
		self.named_dir = argument;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static void parse_options(int argc, char **argv)
{
	static const struct argp_option options[] = {
		MG_NODE_OPTIONS(MG_ARGP_OPTION){ "owner", OPTION_OWNER, "PID", 0,
						 "End when this process does", 0 },
		{ "foreground", OPTION_FOREGROUND, NULL, 0,
		  "Return when the node ends, not when it is ready", 0 },
		{ "guest", OPTION_GUEST, "FOLDER", 0, "Boot as a guest that shares this folder",
		  0 },
		{ "hide-truth", OPTION_HIDE_TRUTH, NULL, 0,
		  "Keep the control socket from the guest", 0 },
		{ 0 },
	};
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.args_doc = "[DIR]",
		.doc = "Runs a node; use 'mockgpu up' or 'mockgpu run' instead. Without DIR the node is private, and its folder is printed.",
	};

	self.config = json_object();
	self.options = json_object();
	argp_err_exit_status = MG_EXIT_USAGE;
	if (argp_parse(&argp, argc, argv, 0, NULL, NULL))
		quit(MG_EXIT_REFUSED, "out of memory");
}

static const char *path_of(const char *name)
{
	static char path[PATH_MAX + NAME_MAX];

	snprintf(path, sizeof(path), "%s/%s",
		 self.named_dir && !*self.dir ? self.named_dir : self.dir, name);
	return path;
}

/* Faults add up across the layers; any other setting is that of the last layer to have it. */
static void gather_settings(void)
{
	json_t *faults = json_array(), *layers[] = { self.config, self.options };
	const char *stored_model;
	struct mg_why why;
	int ret = self.named_dir ?
			  mg_state_load(path_of(MG_NODE_FILE), NODE_FORMAT, &self.settings, &why) :
			  -ENOENT;

	if (ret == -ENOENT)
		self.settings = json_object();
	else
		check(ret, &why);
	stored_model = strdupa(json_string_value(json_object_get(self.settings, "model")) ?: "");
	for (size_t i = 0; i < ARRAY_SIZE(layers); i++) {
		json_array_extend(faults, json_object_get(layers[i], "faults"));
		json_object_update(self.settings, layers[i]);
	}
	json_object_set_new(self.settings, "faults", faults);
	check(mg_settings_resolve(self.settings, &self.node.settings, &why), &why);
	if (*stored_model && strcmp(stored_model, self.node.settings.model->id) != 0)
		quit(MG_EXIT_USAGE,
		     "%s holds boards of the model %s: use another folder for another model",
		     self.named_dir, stored_model);
	json_object_del(self.settings, "faults");
	json_object_set_new(self.settings, "model", json_string(self.node.settings.model->id));
}

static void make_private_folder(void)
{
	if (!mg_folder_make_private(self.dir))
		quit(MG_EXIT_REFUSED, "cannot make a folder for the node in /tmp: %m; set TMPDIR");
}

static bool is_empty(const char *dir)
{
	DIR *listing = opendir(dir);
	int names = 0;

	if (!listing)
		quit(MG_EXIT_REFUSED, "cannot use %s: %m", dir);
	while (names <= 2 && readdir(listing))
		names++;
	closedir(listing);
	return names <= 2;
}

static void make_lasting_folder(void)
{
	const char *name = self.named_dir;

	if ((mkdir(name, 0700) && errno != EEXIST) || !realpath(name, self.dir))
		quit(MG_EXIT_REFUSED, "cannot make %s: %m", name);
	if (access(path_of(MG_LOCK_FILE), F_OK) && access(path_of(MG_NODE_FILE), F_OK) &&
	    !is_empty(name))
		quit(MG_EXIT_REFUSED, "%s is not empty and holds no node: name a new folder", name);
}

/* The lock may be held for a moment by a node that is still starting, or being tidied up. */
static void lock_folder(void)
{
	int ret;

	while ((ret = mg_folder_lock(self.dir)) == -EWOULDBLOCK) {
		if (mg_folder_answers(self.dir))
			quit(MG_EXIT_REFUSED, "the node in %s is already up", self.named_dir);
		mg_sleep_ns(LOCK_RETRY_NS);
	}
	if (ret < 0)
		quit(MG_EXIT_REFUSED, "cannot lock %s: %s", self.dir, strerror(-ret));
	mg_folder_tidy(self.dir);
}

static sigset_t stop_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGHUP);
	return set;
}

static void redirect(int fd, const char *path, int flags)
{
	int opened = open(path, flags | O_CLOEXEC, 0600);

	if (opened < 0 || dup2(opened, fd) < 0)
		quit(MG_EXIT_REFUSED, "cannot open %s: %m", path);
	close(opened);
}

/* Nobody could stop a lasting node whose folder has been deleted. */
static int watch_folder(void)
{
	int watch = self.named_dir ? inotify_init1(IN_CLOEXEC) : -1;

	inotify_add_watch(watch, path_of(MG_CONTROL_SOCKET), IN_ATTRIB);
	return watch;
}

static bool is_deleted(int watch)
{
	char events[sizeof(struct inotify_event) + NAME_MAX + 1];

	return read(watch, events, sizeof(events)) > 0 && access(path_of(MG_CONTROL_SOCKET), F_OK);
}

static void serve(int listener, int watch)
{
	sigset_t signals = stop_signals();
	struct pollfd fds[] = {
		{ listener, POLLIN, 0 },
		{ self.node.event, POLLIN, 0 },
		{ signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0 },
		{ self.node.owner, POLLIN, 0 },
		{ self.node.services.events, POLLIN, 0 },
		{ watch, POLLIN, 0 },
	};

	while (!self.node.is_stopping) {
		if (poll(fds, ARRAY_SIZE(fds), -1) < 0)
			continue;
		self.node.is_stopping =
			fds[2].revents || fds[3].revents || (fds[5].revents && is_deleted(watch));
		if (fds[1].revents)
			mg_node_take_strikes(&self.node);
		if (fds[0].revents)
			mg_control_serve(&self.node, listener);
		if (fds[1].revents || fds[4].revents)
			mg_system_serve(&self.node);
	}
}

static int run_daemon(int ready)
{
	int out = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), listener, watch;
	struct mg_why why;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	self.errors = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	redirect(STDOUT_FILENO, "/dev/null", O_WRONLY);
	redirect(STDERR_FILENO, path_of(MG_DAEMON_LOG), O_WRONLY | O_CREAT | O_TRUNC);
	self.node.dir = self.dir;
	self.node.is_lasting = self.named_dir;
	check(mg_node_start(&self.node, &why), &why);
	if (self.node.is_lasting)
		check(mg_state_store(path_of(MG_NODE_FILE), NODE_FORMAT, json_incref(self.settings),
				     &why),
		      &why);
	listener = mg_unix_socket(self.dir, MG_CONTROL_SOCKET, SOCK_STREAM, true);
	if (listener < 0)
		quit(MG_EXIT_REFUSED, "cannot make a socket in %s: %s", self.dir,
		     strerror(-listener));
	watch = watch_folder();
	/* A node that nobody has been told of would never be stopped. */
	self.node.is_stopping =
		(!self.node.is_lasting && write(out, self.dir, strlen(self.dir)) < 0) ||
		(!self.in_foreground && write(ready, "", 1) < 0);
	if (self.node.is_stopping && errno != EPIPE)
		dprintf(self.errors, "mockgpu: cannot say that the node is ready: %m\n");
	close(ready);
	close(out);
	close(self.errors);

	serve(listener, watch);
	close(listener);
	mg_node_stop(&self.node);
	return 0;
}

/* Passes a request to stop on to the daemon, and returns its exit status once it has ended. */
static int wait_for_daemon(pid_t daemon)
{
	sigset_t signals = stop_signals();
	int status;

	sigaddset(&signals, SIGCHLD);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	while (!waitpid(daemon, &status, WNOHANG))
		if (sigwaitinfo(&signals, NULL) != SIGCHLD)
			kill(daemon, SIGTERM);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int run_janitor(int ready)
{
	sigset_t signals = stop_signals();
	pid_t daemon;
	int status;

	setsid();
	sigprocmask(SIG_SETMASK, &signals, NULL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	if (self.named_dir)
		make_lasting_folder();
	else
		make_private_folder();
	lock_folder();
	daemon = chdir("/") ? -1 : fork();
	if (daemon < 0)
		quit(MG_EXIT_REFUSED, "cannot start the daemon: %m");
	if (!daemon)
		return run_daemon(ready);
	prctl(PR_SET_NAME, "mockgpu-janitor");
	close(ready);
	/* That is /dev/null. Opening it anew could fail, and the daemon may have said it is ready. */
	dup2(STDIN_FILENO, STDOUT_FILENO);
	dup2(STDIN_FILENO, STDERR_FILENO);

	status = wait_for_daemon(daemon);
	mg_folder_tidy(self.dir);
	while (wait(NULL) > 0)
		;
	if (!self.named_dir)
		mg_folder_remove(self.dir);
	return status;
}

/* The starter may be any program, so nothing of its state is kept. */
static void shed_inheritance(void)
{
	const char *cache = getenv("MOCKGPU_CACHE");
	char cwd[PATH_MAX], *whole;
	struct rlimit files;

	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDWR);
	signal(SIGCHLD, SIG_DFL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	umask(077);
	getrlimit(RLIMIT_NOFILE, &files);
	files.rlim_cur = files.rlim_max;
	setrlimit(RLIMIT_NOFILE, &files);
	if (cache && *cache && *cache != '/' && getcwd(cwd, sizeof(cwd)) &&
	    asprintf(&whole, "%s/%s", cwd, cache) > 0) {
		setenv("MOCKGPU_CACHE", whole, 1);
		free(whole);
	}
}

int main(int argc, char **argv)
{
	int ready[2], status = 0;
	ssize_t heard;
	pid_t janitor;
	char byte;

	shed_inheritance();
	parse_options(argc, argv);
	/* Only now, since --config may name a pipe. */
	close_range(STDERR_FILENO + 1, ~0u, 0);
	redirect(STDIN_FILENO, "/dev/null", O_RDWR);
	self.node.owner = self.owner_pid ? pidfd_open(self.owner_pid, 0) : -1;
	if (self.owner_pid && self.node.owner < 0)
		quit(MG_EXIT_REFUSED, "cannot watch process %d: %m", self.owner_pid);
	gather_settings();
	if (pipe2(ready, O_CLOEXEC))
		quit(MG_EXIT_REFUSED, "cannot start the daemon: %m");
	janitor = self.in_foreground ? 0 : fork();
	if (janitor < 0)
		quit(MG_EXIT_REFUSED, "cannot start the daemon: %m");
	if (!janitor) {
		close(ready[0]);
		return run_janitor(ready[1]);
	}
	close(ready[1]);
	heard = read(ready[0], &byte, 1);
	if (heard == 1)
		return 0;
	if (heard < 0) {
		kill(janitor, SIGTERM);
		quit(MG_EXIT_REFUSED, "cannot hear from the daemon: %m");
	}
	waitpid(janitor, &status, 0);
	if (WIFSIGNALED(status) || WEXITSTATUS(status) > 128)
		quit(MG_EXIT_REFUSED, "the node died as it started: %s",
		     strsignal(WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128));
	return WEXITSTATUS(status) ?: MG_EXIT_REFUSED;
}
