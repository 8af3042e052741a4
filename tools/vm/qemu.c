// SPDX-License-Identifier: MIT
/* The guest's machine. It has no network, and of the host's files it can write only those given. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <x86intrin.h>

#include "launch.h"

#define QEMU "qemu-system-x86_64"
#define MAX_WORDS 256
#define HOST_PEER 0
#define GUEST_PEER 1
#define APERTURE_DEVICE (MG_LAST_FREE_DEVICE + 1)
#define VIRTIO_DEVICE (MG_LAST_FREE_DEVICE + 2)
#define BRIDGE_DEVICE (MG_LAST_FREE_DEVICE + 3) /* and the next, with 8 functions each */
#define NR_FUNCTIONS 8
#define CALIBRATION_NS (10 * NSEC_PER_MSEC)

/*
 * A starved host must not look like a broken clock or a locked-up CPU. The rest is for speed:
 * at a random address, each run of a program would be translated anew.
 */
#define KERNEL_OPTIONS                                                                                                                                 \
	"console=ttyS0 loglevel=2 panic=-1 printk.devkmsg=on log_buf_len=2M nowatchdog "                                                               \
	"rcupdate.rcu_cpu_stall_suppress=1 no_timer_check tsc=reliable nr_cpus=1 reboot=triple "                                                       \
	"mitigations=off cryptomgr.notests lsm=capability audit=0 init_on_alloc=0 norandmaps clearcpuid=rep_good acpi=noirq rodata=off noreplace-smp " \
	"initcall_blacklist=i8042_init"

static struct {
	const char *words[MAX_WORDS];
	size_t count;
} command;

static void add_words(const char *const *words)
{
	while (*words)
		command.words[command.count++] = *words++;
}

#define ADD(...) add_words((const char *[]){ __VA_ARGS__, NULL })

/* In an option's value a comma is doubled. */
static const char *escaped(const char *path)
{
	const char *comma = strchr(path, ',');

	return comma ? mg_text("%.*s,,%s", (int)(comma - path), path, escaped(comma + 1)) : path;
}

/* The ivshmem server's protocol: numbers, of which some carry a descriptor. */
static void announce(int socket, int64_t number, int fd)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(fd))] = { 0 };
	const struct msghdr packet = { .msg_iov = &(struct iovec){ &number, sizeof(number) },
				       .msg_iovlen = 1,
				       .msg_control = control,
				       .msg_controllen = fd < 0 ? 0 : sizeof(control) };

	*(struct cmsghdr *)control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(fd)),
						       .cmsg_level = SOL_SOCKET,
						       .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA((struct cmsghdr *)control), &fd, sizeof(fd));
	if (sendmsg(socket, &packet, 0) < 0)
		mg_give_up("cannot describe a device to QEMU: %m");
}

static void add_ivshmem(const char *place, int memory, const int *doorbells, int count,
			int interrupt)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		mg_give_up("cannot make a socket: %m");
	announce(ends[0], 0, -1);
	announce(ends[0], GUEST_PEER, -1);
	announce(ends[0], -1, memory);
	for (int i = 0; i < count; i++)
		announce(ends[0], HOST_PEER, doorbells[i]);
	announce(ends[0], GUEST_PEER, interrupt);
	ADD("-chardev", mg_text("socket,id=shm%d,fd=%d", ends[1], ends[1]));
	ADD("-device",
	    mg_text("ivshmem-doorbell,chardev=shm%d,vectors=%d,%s", ends[1], count, place));
}

/*
 * Each bridge gets the bus number after the last that the one before has reserved. So that GPUs
 * have their addresses, an empty bridge takes up the numbers before the first.
 */
static void add_bridge(unsigned int index, unsigned int bus, unsigned int next_bus)
{
	const char *place = index ? mg_text("%x.%u", BRIDGE_DEVICE + (index - 1) / NR_FUNCTIONS,
					    (index - 1) % NR_FUNCTIONS) :
				    mg_text("%x.%u", VIRTIO_DEVICE, NR_FUNCTIONS - 1);

	ADD("-device",
	    mg_text("pci-bridge,id=pci.%u,bus=pci.0,chassis_nr=%u,addr=%s,multifunction=on,shpc=off,msi=off,bus-reserve=%u",
		    bus, index + 1, place, next_bus - bus - 1));
}

static unsigned int bus_after(const struct mg_platform *platform, unsigned int bus)
{
	for (unsigned int gpu = 0; gpu < platform->nr_slots; gpu++)
		if (platform->slots[gpu].bus > bus)
			return platform->slots[gpu].bus;
	return 0;
}

static void add_boards(const struct mg_guest_plan *plan)
{
	const struct mg_platform *platform = &plan->platform;
	unsigned int bus = bus_after(platform, 0);

	if (bus > 1)
		add_bridge(0, 1, bus);
	for (unsigned int index = 1; bus; bus = bus_after(platform, bus))
		add_bridge(index++, bus, bus_after(platform, bus) ?: bus + 1);
	for (unsigned int gpu = 0; gpu < platform->nr_slots; gpu++) {
		const struct mg_platform_slot *slot = &platform->slots[gpu];
		const struct mg_guest_wiring *board = &plan->boards[gpu];

		add_ivshmem(mg_text("bus=pci.%u,addr=%x", slot->bus, slot->device), board->memory,
			    board->doorbells, MG_NR_DOORBELLS, board->interrupt);
	}
}

static void add_virtio(const char *device)
{
	static unsigned int function;

	ADD("-device", mg_text("%s,bus=pci.0,addr=%x.%u,multifunction=on,disable-legacy=on", device,
			       VIRTIO_DEVICE, function++));
}

static void share(const char *tag, const char *path, const char *readonly)
{
	ADD("-fsdev", mg_text("local,id=%s,path=%s,security_model=none,multidevs=remap,readonly=%s",
			      tag, escaped(path), readonly));
	add_virtio(mg_text("virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag));
}

/* An emulated guest has our time stamp counter, but cannot measure it while it is starved. */
static long long tsc_khz(void)
{
	struct {
		int64_t ns, error;
		uint64_t ticks;
	} ends[2] = { { .error = INT64_MAX }, { .error = INT64_MAX } };

	for (size_t end = 0; end < ARRAY_SIZE(ends); end++) {
		mg_sleep_ns(end * CALIBRATION_NS);
		for (int i = 0; i < 8; i++) {
			int64_t before = mg_now_ns();
			uint64_t ticks = __rdtsc();
			int64_t error = mg_now_ns() - before;

			if (error < ends[end].error)
				ends[end] = (__typeof__(*ends)){ before, error, ticks };
		}
	}
	return (ends[1].ticks - ends[0].ticks) * NSEC_PER_MSEC / (ends[1].ns - ends[0].ns);
}

static void add_machine(const char *image)
{
	ADD(QEMU, "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none");
	ADD("-nic", "none", "-machine", "pc", "-m", "2G");
	/* x86-64-v2. Wider vectors and string instructions are slower, emulated, than plain code. */
	ADD("-cpu", "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt");
	ADD("-global", "PIIX4_PM.acpi-pci-hotplug-with-bridge-support=off");
	ADD("-global", "PIIX4_PM.acpi-root-pci-hotplug=off");
	/* Only with room for a second CPU are fences and atomics real, as the firmware needs them. */
	ADD("-accel", "tcg,thread=multi", "-smp", "1,maxcpus=2");
	ADD("-chardev", "stdio,id=console,signal=off", "-serial", "chardev:console");
	ADD("-kernel", mg_text("%s/vmlinux", image), "-initrd", mg_text("%s/initramfs", image));
	ADD("-append", mg_text(KERNEL_OPTIONS " tsc_early_khz=%lld %s", tsc_khz(),
			       getenv("MOCKGPU_VM_KERNEL_OPTIONS") ?: ""));
}

pid_t mg_qemu_start(const struct mg_guest_plan *plan, const struct mg_bridge *bridge,
		    const char *image, int port)
{
	const struct mg_guest_setup *setup = &plan->setup;
	pid_t parent = getpid(), pid;
	sigset_t none;

	add_machine(image);
	add_virtio("virtio-serial-pci,max_ports=2");
	ADD("-chardev", mg_text("socket,id=wire,fd=%d", port), "-device",
	    "virtserialport,chardev=wire");
	ADD("-drive", mg_text("id=disk,if=none,format=raw,cache=unsafe,file=%s/" MG_GUEST_DISK,
			      escaped(setup->dir)));
	add_virtio("virtio-blk-pci,drive=disk");
	share("host", "/", "on");
	share("logs", mg_text("%s/" MG_GUEST_LOGS, setup->dir), "off");
	if (!mg_is_system_folder(setup->folder))
		share("folder", setup->folder, "off");
	add_ivshmem(mg_text("bus=pci.0,addr=%x", APERTURE_DEVICE), plan->aperture, bridge->vectors,
		    MG_NR_PLATFORM_VECTORS, bridge->interrupt);
	add_boards(plan);

	pid = fork();
	if (pid < 0)
		mg_give_up("cannot start QEMU: %m");
	if (pid)
		return pid;
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
		_exit(EXIT_FAILURE);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	umask(0);
	close(STDIN_FILENO);
	if (open("/dev/null", O_RDONLY) == STDIN_FILENO && !fcntl(port, F_SETFD, 0))
		execvp(QEMU, (char **)command.words);
	mg_give_up("cannot run " QEMU ": %m");
}
