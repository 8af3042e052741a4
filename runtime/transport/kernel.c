// SPDX-License-Identifier: MIT
/* Sleeping on the aperture, and waking the firmware: by futex, or in a guest through the module. */
#include <sys/ioctl.h>

#include "internal.h"
#include "uapi/kernel.h"
#include "util/futex.h"

/* The open file that the aperture is mapped from, in a guest. */
static struct mg_dev *module;

bool mg_node_is_guest(void)
{
	static enum {
		UNKNOWN,
		NO,
		YES
	} answer;

	if (READ_ONCE(answer) == UNKNOWN)
		WRITE_ONCE(answer, access(MG_GUEST_MODULES, F_OK) ? NO : YES);
	return READ_ONCE(answer) == YES;
}

int mg_kernel_aperture(int *aperture)
{
	int ret = mg_dev_open(MG_MINOR_UVM, &module);

	if (!ret)
		*aperture = mg_dev_fd(module);
	return ret;
}

void mg_node_drop_aperture(int aperture, int lifeline)
{
	if (module) {
		mg_dev_close(module);
		module = NULL;
		return;
	}
	close(aperture);
	close(lifeline);
}

bool mg_node_sleep(uint32_t *word, uint32_t seen, int64_t ns)
{
	struct mg_sleep sleep = { (uintptr_t)word, seen, DIV_ROUND_UP(ns, NSEC_PER_MSEC) };

	if (!module)
		return mg_futex_wait(word, seen, ns);
	ioctl(mg_dev_fd(module), MG_IOCTL_SLEEP, &sleep);
	return READ_ONCE(*word) != seen;
}

/* In a guest, the host changes the word. */
void mg_node_kick(unsigned int minor, uint32_t *word)
{
	if (module)
		ioctl(mg_dev_fd(module), MG_IOCTL_KICK, &(struct mg_kick){ .minor = minor });
	else
		mg_futex_wake(word, 1);
}
