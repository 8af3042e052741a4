// SPDX-License-Identifier: MIT
/* The daemon's hold on its guest, and on the driver in there: see tools/vm/vm.h. */
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <syslog.h>

#include "node.h"
#include "tools/vm/vm.h"
#include "util/tree.h"
#include "util/unix.h"

/* A guest that is silent for this long has been halted. */
#define PATIENCE_MS (30000 * MG_GUEST_SLOWNESS)
#define LAST_WORDS 600

static const char *path_of(const struct mg_node *node, const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", node->dir, name);
	return path;
}

static void switch_off(struct mg_node *node)
{
	struct mg_guest *guest = &node->guest;

	if (!guest->launcher)
		return;
	kill(guest->launcher, SIGTERM);
	epoll_ctl(node->services.events, EPOLL_CTL_DEL, guest->link, NULL);
	close(guest->link);
	waitpid(guest->launcher, NULL, 0);
	close(guest->signals);
	guest->launcher = 0;
}

static void take_note(struct mg_node *node, char *text)
{
	char source[MG_LOG_SOURCE_SIZE];

	snprintf(source, sizeof(source), ".%s", strsep(&text, " "));
	if (!text)
		return;
	mg_host_note(node->host, source, text);
	if (!strcmp(text, mg_remedy_names[MG_REMEDY_RELOAD]))
		mg_node_cure(node, MG_FAULT_VERSION_MISMATCH);
}

/* Only the kernel's own lines have the facility 0. */
static void take_log(struct mg_node *node, char *lines)
{
	for (char *text; (text = strsep(&lines, "\n")) && *text;) {
		unsigned int priority = strtoul(text, &text, 10);

		text += !!*text;
		if (priority == LOG_DEBUG && !strncmp(text, MG_NOTE_PREFIX, strlen(MG_NOTE_PREFIX)))
			take_note(node, text + strlen(MG_NOTE_PREFIX));
		else
			mg_host_log(node->host, MG_KERNEL_SOURCE, priority, text);
	}
}

/*
 * Returns whether it has left a reply in @call. Whatever ends the node ends a wait. The end of the
 * guest's user does so only in a boot: later, the driver's state must first be read, to move back.
 */
static bool hear(struct mg_node *node, struct mg_guest_call *call, int timeout_ms)
{
	struct mg_guest *guest = &node->guest;
	int waiter = guest->is_booting && guest->user ? guest->user : node->owner;
	struct pollfd fds[] = { { guest->link, POLLIN, 0 },
				{ guest->signals, POLLIN, 0 },
				{ waiter, POLLIN, 0 } };

	while (guest->launcher) {
		int ready = TEMP_FAILURE_RETRY(poll(fds, ARRAY_SIZE(fds), timeout_ms));

		if (!ready && !timeout_ms)
			return false;
		if (!fds[0].revents || recv(guest->link, call, sizeof(*call), 0) != sizeof(*call)) {
			guest->has_ended = !fds[1].revents && !fds[2].revents;
			switch_off(node);
			return false;
		}
		if (call->control.op != MG_AGENT_LOG)
			return true;
		call->control.text[sizeof(call->control.text) - 1] = '\0';
		take_log(node, call->control.text);
	}
	return false;
}

/* @data goes there, and comes back unless the call fails. */
static int exchange(struct mg_node *node, u32 op, u32 number, void *data, size_t size)
{
	struct mg_guest_call call = { .control = { .op = op, .number = number } };

	if (!node->guest.launcher)
		return -ENXIO;
	if (size)
		memcpy(call.control.argument, data, size);
	send(node->guest.link, &call, sizeof(call), MSG_NOSIGNAL);
	if (!hear(node, &call, PATIENCE_MS))
		return -ENXIO;
	if (size && call.result >= 0)
		memcpy(data, call.control.argument, size);
	return call.result;
}

static int order(struct mg_node *node, u32 op, u32 number)
{
	return exchange(node, op, number, NULL, 0);
}

static int tell(struct mg_node *node, u32 op, const char *text, int length)
{
	char copy[MG_MAX_IOCTL_SIZE];

	snprintf(copy, sizeof(copy), "%.*s", length, text);
	return exchange(node, op, 0, copy, strlen(copy) + 1);
}

static int tell_module(struct mg_node *node, u32 op, unsigned int module)
{
	return tell(node, op, mg_holder_types[module].name, INT_MAX);
}

static void describe(struct mg_node *node, struct mg_driver_state *state)
{
	exchange(node, MG_CONTROL_DESCRIBE, 0, state, sizeof(*state));
}

static unsigned int users(struct mg_node *node, unsigned int minor,
			  struct mg_task tasks[MG_MAX_LISTED_USERS])
{
	memset(tasks, 0, MG_MAX_LISTED_USERS * sizeof(*tasks));
	return max(exchange(node, MG_CONTROL_USERS, minor, tasks,
			    MG_MAX_LISTED_USERS * sizeof(*tasks)),
		   0);
}

static int load(struct mg_node *node)
{
	return tell_module(node, MG_AGENT_INSERT, MG_MODULE_NVIDIA);
}

static int remove_holder(struct mg_node *node, enum mg_holder holder)
{
	return mg_holder_types[holder].is_module ? tell_module(node, MG_AGENT_REMOVE, holder) :
						   order(node, MG_CONTROL_RELEASE, holder);
}

/* A module is listed after the one that it needs. */
static int unload(struct mg_node *node, u32 along)
{
	u32 holders = mg_node_driver(node).present & ~BIT(MG_MODULE_NVIDIA);
	struct mg_task tasks[MG_MAX_LISTED_USERS];

	if (holders & ~along || users(node, MG_ANY_MINOR, tasks))
		return -EBUSY;
	for (int holder = MG_NR_HOLDERS; holder--;)
		if (holders & BIT(holder))
			remove_holder(node, holder);
	return tell_module(node, MG_AGENT_REMOVE, MG_MODULE_NVIDIA);
}

static void add_holder(struct mg_node *node, enum mg_holder holder)
{
	const struct mg_holder_type *type = &mg_holder_types[holder];

	if (type->needs)
		tell_module(node, MG_AGENT_INSERT, __builtin_ctz(type->needs));
	if (type->is_module)
		tell_module(node, MG_AGENT_INSERT, holder);
	else
		order(node, MG_CONTROL_HOLD, holder);
}

static void set_version(struct mg_node *node, const char *version)
{
	tell(node, MG_CONTROL_SET_VERSION, version, MG_VERSION_SIZE);
}

static void catch_up(struct mg_node *node, unsigned int gpu)
{
	order(node, MG_CONTROL_CATCH_UP, gpu);
}

static void probe_again(struct mg_node *node, unsigned int gpu)
{
	order(node, MG_CONTROL_PROBE_AGAIN, gpu);
}

static int control(struct mg_node *node, unsigned int command, void *argument)
{
	return exchange(node, MG_CONTROL_IOCTL, command, argument, _IOC_SIZE(command));
}

const struct mg_driver_ops mg_guest_driver = { describe,      load,	   unload,   add_holder,
					       remove_holder, set_version, catch_up, probe_again,
					       control,	      users };

bool mg_guest_stick_client(struct mg_node *node, unsigned int gpu)
{
	return !order(node, MG_AGENT_STICK, gpu);
}

int mg_guest_enter(struct mg_node *node, const char *hidden, json_t **result, struct mg_why *why)
{
	if (!node->guest.launcher)
		return mg_fail(why, -ENOEXEC, "the guest is off: try 'mockgpu reboot'");
	while (*hidden) {
		int length = strcspn(hidden, "\n");

		tell(node, MG_AGENT_HIDE, hidden, length);
		hidden += length + !!hidden[length];
	}
	*result = json_pack("{so?}", "guest", json_string(node->guest.folder) ?: json_string(""));
	return 0;
}

static int make_plan(struct mg_node *node, struct mg_guest_plan *plan, struct mg_why *why)
{
	const struct mg_settings *settings = &node->settings;

	snprintf(plan->setup.dir, sizeof(plan->setup.dir), "%s", node->dir);
	memcpy(plan->setup.folder, node->guest.folder, sizeof(plan->setup.folder));
	memcpy(plan->setup.boot_id, node->boot_id, sizeof(node->boot_id));
	plan->setup.nr_gpus = settings->nr_gpus;
	plan->setup.hides_truth = node->guest.hides_truth;
	plan->aperture = node->aperture;
	plan->platform = (struct mg_platform){ .has_fabric = node->has_fabric,
					       .firmware_ms = settings->timeouts.firmware_ms,
					       .stall_ms = settings->timeouts.stall_ms,
					       .kernel_ms = settings->timeouts.kernel_ms,
					       .nr_slots = settings->nr_gpus };
	for (unsigned int gpu = 0; gpu < settings->nr_gpus; gpu++) {
		const struct mg_board_wiring *wiring = mg_board_wiring(mg_node_board(node, gpu));
		const struct mg_slot *slot = &settings->slots[gpu];

		if (slot->domain || (!slot->bus && (slot->device < MG_FIRST_FREE_DEVICE ||
						    slot->device > MG_LAST_FREE_DEVICE)))
			return mg_fail(why, -EINVAL,
				       "pci: a guest has no place for " MG_BDF_FORMAT
				       ": use domain 0000, and on bus 00 the devices %02x to %02x",
				       MG_BDF_ARGS(slot), MG_FIRST_FREE_DEVICE,
				       MG_LAST_FREE_DEVICE);
		plan->platform.slots[gpu] =
			(struct mg_platform_slot){ slot->pci_device_id, slot->bus, slot->device };
		plan->boards[gpu].memory = wiring->regs_fd;
		plan->boards[gpu].interrupt = wiring->interrupt;
		memcpy(plan->boards[gpu].doorbells, wiring->doorbells, sizeof(wiring->doorbells));
	}
	return 0;
}

static int launch(struct mg_node *node, const struct mg_guest_plan *plan, int link)
{
	char program[PATH_MAX], *argv[] = { program, NULL };
	posix_spawn_file_actions_t actions;
	int error;

	if (mg_tree_path(program, MG_SELF, 1, MG_LAUNCHER_PROGRAM))
		return -ENOENT;
	mkdir(path_of(node, MG_GUEST_DIR), 0700);
	mkdir(path_of(node, MG_GUEST_LOGS), 0700);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, link, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, path_of(node, MG_GUEST_CONSOLE),
					 O_WRONLY | O_CREAT | O_APPEND, 0600);
	posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	posix_spawn_file_actions_adddup2(&actions, plan->aperture, plan->aperture);
	for (unsigned int gpu = 0; gpu < plan->platform.nr_slots; gpu++) {
		const struct mg_guest_wiring *board = &plan->boards[gpu];

		posix_spawn_file_actions_adddup2(&actions, board->memory, board->memory);
		posix_spawn_file_actions_adddup2(&actions, board->interrupt, board->interrupt);
		for (int i = 0; i < MG_NR_DOORBELLS; i++)
			posix_spawn_file_actions_adddup2(&actions, board->doorbells[i],
							 board->doorbells[i]);
	}
	error = posix_spawn(&node->guest.launcher, program, &actions, NULL, argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return -error;
}

/* The launcher, QEMU and the guest's kernel all write to the console. */
static int explain_failure(struct mg_node *node, struct mg_why *why)
{
	int console = open(path_of(node, MG_GUEST_CONSOLE), O_RDONLY | O_CLOEXEC);
	char text[LAST_WORDS + 1] = "", *start = text;
	off_t skipped;

	if (console >= 0) {
		skipped = max(lseek(console, 0, SEEK_END) - LAST_WORDS, 0l);
		text[max(pread(console, text, LAST_WORDS, skipped) - 1, 0l)] = '\0';
		start = skipped ? strchrnul(text, '\n') : text;
		close(console);
	}
	if (!node->guest.has_ended)
		return mg_fail(why, -ECANCELED, "the guest's boot was called off");
	node->guest.has_ended = false;
	return mg_fail(why, -ENOEXEC, "the guest did not boot: %s", start);
}

int mg_guest_boot(struct mg_node *node, struct mg_why *why)
{
	static struct mg_guest_plan plan;
	struct mg_guest *guest = &node->guest;
	int link[2], ret = make_plan(node, &plan, why);
	struct timespec now;
	sigset_t blocked;

	if (ret)
		return ret;
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link))
		return mg_fail(why, mg_errno(), "cannot start the guest: %m");
	send(link[0], &plan, sizeof(plan), 0);
	ret = launch(node, &plan, link[1]);
	close(link[1]);
	if (ret) {
		close(link[0]);
		guest->launcher = 0;
		return mg_fail(why, -ENOEXEC, "cannot start " MG_LAUNCHER_PROGRAM ": %s",
			       strerror(-ret));
	}
	/* The signals that stop the daemon are those that it has blocked. They are left pending. */
	pthread_sigmask(SIG_BLOCK, NULL, &blocked);
	guest->signals = signalfd(-1, &blocked, SFD_CLOEXEC);
	guest->link = link[0];
	epoll_ctl(node->services.events, EPOLL_CTL_ADD, guest->link,
		  &(struct epoll_event){ .events = EPOLLIN });
	guest->is_booting = true;
	order(node, MG_CONTROL_DESCRIBE, 0);
	guest->is_booting = false;
	clock_gettime(CLOCK_REALTIME, &now);
	return exchange(node, MG_AGENT_SET_CLOCK, 0, &now, sizeof(now)) ?
		       explain_failure(node, why) :
		       0;
}

void mg_guest_halt(struct mg_node *node)
{
	order(node, MG_AGENT_HALT, 0);
	switch_off(node);
	node->guest.has_ended = false;
}

void mg_guest_watch(struct mg_node *node)
{
	struct mg_guest *guest = &node->guest;
	struct mg_guest_call unasked;
	struct mg_why why;
	int ret = 0;

	if (!mg_node_has_guest(node))
		return;
	hear(node, &unasked, 0);
	if (guest->user && poll(&(struct pollfd){ guest->user, POLLIN, 0 }, 1, 0) > 0)
		ret = mg_node_move(node, NULL, &why);
	else if (guest->has_ended)
		ret = mg_node_reboot(node, MG_REMEDY_REBOOT, MG_NO_GPU, &why);
	if (ret)
		fprintf(stderr, "%s\n", why.text);
}

void mg_guest_copy_logs(struct mg_node *node)
{
	if (node->guest.launcher)
		mg_host_copy_logs(node->host, path_of(node, MG_GUEST_LOGS));
}
