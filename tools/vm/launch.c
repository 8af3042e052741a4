// SPDX-License-Identifier: MIT
/* The launcher of one boot of a guest: see vm.h. It ends with the guest, or ends it on SIGTERM. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "launch.h"
#include "wire.h"

#define LINK STDIN_FILENO
#define DISK_SIZE "8G"

static struct mg_guest_plan plan;
static volatile sig_atomic_t qemu;

/* Once QEMU is gone the wire ends, and the boards are free by the time that we have. */
static void switch_off(int number)
{
	if (!qemu)
		_exit(EXIT_FAILURE);
	kill(qemu, SIGKILL);
}

static void watch_daemon(void)
{
	sigset_t none;

	signal(SIGTERM, switch_off);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* Returns the first line that it has printed. */
static char *run(const char *const *argv)
{
	static char line[PATH_MAX];
	int out[2], status = -1;
	pid_t pid = pipe2(out, O_CLOEXEC) ? -1 : fork();

	if (pid < 0)
		mg_give_up("cannot run %s: %m", *argv);
	if (!pid) {
		dup2(out[1], STDOUT_FILENO);
		setenv("PATH", mg_text("%s:" MG_INSIDE_PATH, getenv("PATH") ?: "/bin"), 1);
		execvp(*argv, (char **)argv);
		mg_give_up("cannot run %s: %m", *argv);
	}
	close(out[1]);
	waitpid(pid, &status, 0);
	if (status)
		mg_give_up("%s has failed", *argv);
	line[max(read(out[0], line, sizeof(line)) - 1, 0l)] = '\0';
	close(out[0]);
	return line;
}

/* It is sparse, and lasts across the guest's reboots. */
static void make_disk(void)
{
	const char *path = mg_text("%s/" MG_GUEST_DISK, plan.setup.dir);

	if (!access(path, F_OK))
		return;
	mg_make_file(path, "");
	run((const char *[]){ "mke2fs", "-qt", "ext4", "-N", "262144", "-J", "size=4", "-O",
			      "^resize_inode", "-E", "lazy_itable_init,lazy_journal_init", path,
			      DISK_SIZE, NULL });
}

int main(void)
{
	struct mg_guest_setup *setup = &plan.setup;
	struct mg_wire wire = { .link = LINK, .dir = setup->dir };
	const char *image;
	int port[2];

	watch_daemon();
	if (recv(LINK, &plan, sizeof(plan), 0) != sizeof(plan) ||
	    mg_tree_path(setup->top, MG_SELF, 3, ""))
		mg_give_up("this is a part of 'mockgpu vm'");
	setup->top[strlen(setup->top) - 1] = '\0';
	image = mg_text("%s", run((const char *[]){
				      "sh", mg_text("%s/" MG_PREPARE_SCRIPT, setup->top), NULL }));
	snprintf(setup->modules, sizeof(setup->modules), "%s/root/lib/modules", image);
	gethostname(setup->host_name, sizeof(setup->host_name));
	make_disk();
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, port) ||
	    send(port[0], setup, sizeof(*setup), 0) < 0 ||
	    mg_wire_open_doors(&wire, setup->hides_truth))
		mg_give_up("cannot make a socket: %m");
	wire.port = port[0];
	qemu = mg_qemu_start(&plan, mg_aperture_serve(&plan), image, port[1]);
	close(port[1]);

	mg_wire_run(&wire);
	signal(SIGTERM, SIG_IGN);
	kill(qemu, SIGKILL);
	waitpid(qemu, NULL, 0);
	/* The daemon is to know before any shell does. */
	close(LINK);
	_exit(0);
}
