/* SPDX-License-Identifier: MIT */
/* Process 1 of a guest. Its first failure ends it, and so the guest. */
#ifndef MG_TOOLS_VM_INIT_H
#define MG_TOOLS_VM_INIT_H

#include "tools/sandbox/guest.h"
#include "uapi/kernel.h"
#include "vm.h"

/* root.c: from the initramfs to the host's files, with the node's own over them. */
void mg_mount(const char *source, const char *path, const char *type, unsigned long flags,
	      const char *options);
void mg_enter_root(const struct mg_guest_setup *setup);

/* agent.c */
int mg_insert_module(const char *path);
_Noreturn void mg_run_agent(const struct mg_guest_setup *setup, int link);

#endif
