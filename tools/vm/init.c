// SPDX-License-Identifier: MIT
/* A guest's boot: see vm.h. */
#include "init.h"

#include <glob.h>
#include <net/if.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/sysmacros.h>

#include "uapi/kernel.h"
#include "util/unix.h"
#include "wire.h"

#define PORT_POLL_NS NSEC_PER_MSEC

static struct mg_guest_setup setup;
static struct mg_wire wire = { .is_guest = true, .dir = MG_INSIDE_NODE };
static int agent_link;
static pthread_barrier_t wire_is_apart;

/* Their names give their order. */
static void insert_modules(void)
{
	glob_t found = { 0 };

	glob("/modules/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++)
		if (mg_insert_module(found.gl_pathv[i]))
			mg_give_up("cannot load %s: %m", found.gl_pathv[i]);
}

/* The port appears, and then stops reading as ended, as QEMU's messages about it come in. */
static int hear_setup(void)
{
	glob_t found;
	size_t done = 0;
	int port;

	while (glob("/dev/vport*", 0, NULL, &found))
		mg_sleep_ns(PORT_POLL_NS);
	while ((port = open(found.gl_pathv[0], O_RDWR | O_CLOEXEC)) < 0)
		mg_sleep_ns(PORT_POLL_NS);
	while (done < sizeof(setup)) {
		ssize_t size = read(port, (char *)&setup + done, sizeof(setup) - done);

		done += max(size, 0l);
		if (size <= 0)
			mg_sleep_ns(PORT_POLL_NS);
	}
	return port;
}

/* As on a real node, these stay while the driver is not loaded. */
static void add_device_files(void)
{
	umask(0);
	for (unsigned int minor = 0; minor < setup.nr_gpus; minor++)
		mknod(mg_text("/dev/nvidia%u", minor), S_IFCHR | 0666, makedev(MG_MAJOR, minor));
	mknod("/dev/nvidiactl", S_IFCHR | 0666, makedev(MG_MAJOR, MG_MINOR_CTL));
	mknod("/dev/nvidia-uvm", S_IFCHR | 0666, makedev(MG_UVM_MAJOR, 0));
	umask(022);
}

static void raise_loopback(void)
{
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	if (fd < 0)
		return;
	ioctl(fd, SIOCSIFFLAGS, &(struct ifreq){ .ifr_name = "lo", .ifr_flags = IFF_UP });
	close(fd);
}

/* With descriptors of its own, so that no child of the init holds the far end of its own pipes. */
static void *run_wire(void *unused)
{
	if (unshare(CLONE_FILES))
		mg_give_up("cannot start the wire: %m");
	pthread_barrier_wait(&wire_is_apart);
	mg_wire_run(&wire);
	mg_give_up("the wire to the host has broken");
}

static void *run_agent(void *unused)
{
	mg_run_agent(&setup, agent_link);
}

static void start_threads(void)
{
	int link[2],
		listener = mg_unix_socket(MG_INSIDE_NODE, MG_SHELL_SOCKET, SOCK_SEQPACKET, true);
	pthread_t thread;
	sigset_t children;

	sigemptyset(&children);
	sigaddset(&children, SIGCHLD);
	sigprocmask(SIG_SETMASK, &children, NULL);
	if (listener < 0 || dup2(listener, MG_INIT_LISTENER) < 0 || close(listener) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) ||
	    mg_wire_open_doors(&wire, setup.hides_truth))
		mg_give_up("cannot make a socket: %m");
	wire.link = link[0];
	agent_link = link[1];
	pthread_barrier_init(&wire_is_apart, NULL, 2);
	if (pthread_create(&thread, NULL, run_wire, NULL) ||
	    pthread_create(&thread, NULL, run_agent, NULL))
		mg_give_up("cannot start a thread");
	pthread_barrier_wait(&wire_is_apart);
}

int main(void)
{
	int lifeline[2];

	/* The end that the init sends to is the first free one, and the other is never closed. */
	if (getpid() != 1 || access("/modules", F_OK) ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET, 0, lifeline) || lifeline[0] != MG_INIT_LIFELINE ||
	    dup(lifeline[1]) < 0)
		mg_give_up("this is a part of 'mockgpu vm'");
	mg_mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
	insert_modules();
	wire.port = hear_setup();
	mg_enter_root(&setup);
	add_device_files();
	sethostname(setup.host_name, strlen(setup.host_name));
	raise_loopback();
	clearenv();
	setenv("PATH", MG_INSIDE_PATH, 1);
	setenv("HOME", "/root", 1);
	start_threads();
	mg_run_init();
}
