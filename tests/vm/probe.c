// SPDX-License-Identifier: MIT
/* In a guest: calls the module badly, and prints each answer that is not the one expected. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "hw/platform.h"
#include "mockgpu.h"
#include "uapi/kernel.h"
#include "uapi/queue.h"

#define PAGE 4096
#define BASE (1ull << 40)
#define WANT(error, call) want(error, (errno = 0, (long)(call)) < 0 ? errno : 0, #call)
#define SIZED(command, size) _IOC(_IOC_DIR(command), MG_IOCTL_TYPE, _IOC_NR(command), size)

static int nr_checks, ctl, uvm, gpu;

static void want(int wanted, int got, const char *call)
{
	nr_checks++;
	if (got != wanted)
		printf("%s: got %d, not %d\n", call, got, wanted);
}

static void check_sizes(void)
{
	static char large[1 << _IOC_SIZEBITS];

	WANT(ENOTTY, ioctl(ctl, SIZED(MG_IOCTL_GPU_INFO, sizeof(struct mg_gpu_info) - 1), large));
	WANT(ENOTTY, ioctl(ctl, SIZED(MG_IOCTL_GPU_INFO, sizeof(struct mg_gpu_info) + 8), large));
	WANT(ENOTTY, ioctl(ctl, SIZED(MG_IOCTL_GPU_RESET, 0), large));
	WANT(ENOTTY, ioctl(ctl, SIZED(MG_IOCTL_GPU_STATUS, sizeof(large) - 1), large));
	WANT(ENOTTY, ioctl(ctl, _IO(MG_IOCTL_TYPE, 0xee), large));
	WANT(ENOTTY, ioctl(ctl, MG_IOCTL_ALLOC, large));
	WANT(EINVAL, read(ctl, large, 1));
}

static void check_pointers(void)
{
	char *pages = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	munmap(pages + PAGE, PAGE);
	WANT(EFAULT, ioctl(ctl, MG_IOCTL_GPU_INFO, NULL));
	WANT(EFAULT, ioctl(ctl, MG_IOCTL_NODE_INFO, NULL));
	WANT(EFAULT, ioctl(ctl, MG_IOCTL_NODE_INFO, 0xffffffff81000000ul));
	WANT(EFAULT, ioctl(ctl, MG_IOCTL_GPU_SET, pages + PAGE - 4));
	WANT(EFAULT, ioctl(ctl, MG_IOCTL_GPU_INFO, pages));
	WANT(EFAULT, ioctl(ctl, MG_IOCTL_SLEEP, &(struct mg_sleep){ .address = 8 }));
	WANT(EINVAL, mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, uvm, 0));
	WANT(EINVAL, mmap(NULL, 2 * PAGE, PROT_READ, MAP_SHARED, uvm, MG_PLATFORM_OFFSET - PAGE));
}

static void check_flags_and_handles(void)
{
	struct mg_vm_create space = { .base = BASE, .size = 1 << 30 };
	struct mg_alloc page = { .size = sizeof(struct mg_channel_page) };
	struct mg_channel_create channel = { .token = 1 };

	WANT(EINVAL, ioctl(uvm, MG_IOCTL_ALLOC, &page));
	WANT(EINVAL,
	     ioctl(uvm, MG_IOCTL_VM_CREATE, &(struct mg_vm_create){ BASE + 1, 1 << 30, 0 }));
	WANT(0, ioctl(uvm, MG_IOCTL_VM_CREATE, &space));
	WANT(EEXIST, ioctl(uvm, MG_IOCTL_VM_CREATE, &space));
	WANT(EINVAL, ioctl(uvm, MG_IOCTL_ALLOC, &(struct mg_alloc){ .size = 1, .flags = 1 << 31 }));
	WANT(EINVAL, ioctl(uvm, MG_IOCTL_ALLOC, &(struct mg_alloc){ .size = 1, .pad = 1 }));
	WANT(ENOMEM, ioctl(uvm, MG_IOCTL_ALLOC, &(struct mg_alloc){ .size = ~0ull }));
	WANT(0, ioctl(uvm, MG_IOCTL_ALLOC, &page));
	channel.address = page.address;
	WANT(EINVAL, ioctl(gpu, MG_IOCTL_CHANNEL_CREATE, &channel));
	channel.token = space.token;
	WANT(0, ioctl(gpu, MG_IOCTL_CHANNEL_CREATE, &channel));
	WANT(EBUSY, ioctl(uvm, MG_IOCTL_FREE, &(struct mg_free){ page.address }));
	WANT(EINVAL, ioctl(gpu, MG_IOCTL_FREE, &(struct mg_free){ 1 }));
	WANT(ESTALE, ioctl(uvm, MG_IOCTL_IMPORT, &(struct mg_import){ .id = 12345 }));
	WANT(ENXIO, ioctl(gpu, MG_IOCTL_PEER, &(struct mg_peer){ 15, MG_PEER_FULL }));
	WANT(ENXIO, ioctl(ctl, MG_IOCTL_GPU_INFO, &(struct mg_gpu_info){ .minor = ~0u }));
	WANT(EINVAL, ioctl(ctl, MG_IOCTL_GPU_SET, &(struct mg_gpu_set){ .setting = ~0u }));
	WANT(EAGAIN, ioctl(ctl, MG_IOCTL_EVENT_READ, &(struct mg_event_record){ 0 }));
	WANT(ENXIO, ioctl(ctl, MG_IOCTL_KICK, &(struct mg_kick){ .minor = MG_MAX_GPUS }));
	WANT(EINVAL, ioctl(ctl, MG_IOCTL_KICK, &(struct mg_kick){ .pad = 1 }));
	want(0, poll(&(struct pollfd){ ctl, POLLIN, 0 }, 1, 0), "poll");
	WANT(EAGAIN, syscall(SYS_delete_module, "nvidia_uvm", O_NONBLOCK));
}

/* The runtime moves the aperture's pages under live memory, and a forked child keeps them. */
static void check_registered_memory(void)
{
	static char live[4 * PAGE] = "kept";
	int status = -1;

	want(0, mg_host_register(live, sizeof(live), 0), "mg_host_register");
	if (!fork())
		_exit(strcmp(live, "kept") != 0);
	wait(&status);
	want(0, status, "a child's view of registered memory");
	want(0, mg_host_unregister(live), "mg_host_unregister");
	want(0, strcmp(live, "kept"), "the bytes of memory that was registered");
}

int main(void)
{
	ctl = open("/dev/nvidiactl", O_RDWR);
	uvm = open("/dev/nvidia-uvm", O_RDWR);
	gpu = open("/dev/nvidia0", O_RDWR);
	check_sizes();
	check_pointers();
	check_flags_and_handles();
	fflush(stdout);
	check_registered_memory();
	printf("%d checks\n", nr_checks);
	return 0;
}
