/* SPDX-License-Identifier: MIT */
/* What a guest, which has the sandbox's root folder, init and shells, needs beyond sandbox.h. */
#ifndef MG_TOOLS_SANDBOX_GUEST_H
#define MG_TOOLS_SANDBOX_GUEST_H

#include "files.h"
#include "sandbox.h"

/* In the folder where a boot is put together. A path of the sandbox is appended to each. */
#define MG_ROOT "root" /* what becomes "/" */
#define MG_LAYER "layer" /* our files and whiteouts, which lie over the host's */

/* A link that leads nowhere. Mounted on a file, it makes that file absent. */
#define MG_ABSENT MG_INSIDE_NODE "/absent"

#define MG_PREPARE_SCRIPT MG_PRIVATE_DIR "/vm/prepare"

/* For the guest, which keeps the terminal's master. value: rows << 16 | columns */
#define MG_MESSAGE_RESIZE (-1)

/* furnish.c: without what stands in for the kernel. */
void mg_furnish_guest(const char *top);

/* share.c: covers a path of the host, and its second name if it lies in the built tree at @top. */
void mg_hide(const char *top, const char *path);

/* init.c */
_Noreturn void mg_run_init(void);

/* terminal.c: by a message on the command's connection. */
void mg_terminal_resize_guest(int socket);

#endif
