/* SPDX-License-Identifier: MIT */
/* mockgpu-launch. Its first failure ends it, and its words go to the guest's console. */
#ifndef MG_TOOLS_VM_LAUNCH_H
#define MG_TOOLS_VM_LAUNCH_H

#include "tools/sandbox/guest.h"
#include "vm.h"

/* The aperture's device: eventfds. */
struct mg_bridge {
	int vectors[MG_NR_PLATFORM_VECTORS];
	int interrupt;
};

/* aperture.c: serves that device from a thread. */
const struct mg_bridge *mg_aperture_serve(const struct mg_guest_plan *plan);

/* qemu.c: @image is the folder that "prepare" has made; @port becomes the guest's end of the wire. */
pid_t mg_qemu_start(const struct mg_guest_plan *plan, const struct mg_bridge *bridge,
		    const char *image, int port);

#endif
