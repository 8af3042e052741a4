/* SPDX-License-Identifier: MIT */
/* What a guest, which has the sandbox's init and shells, needs beyond sandbox.h. */
#ifndef MG_TOOLS_SANDBOX_GUEST_H
#define MG_TOOLS_SANDBOX_GUEST_H

#include "sandbox.h"

#define MG_PREPARE_SCRIPT MG_PRIVATE_DIR "/vm/prepare"

/* For the guest, which keeps the terminal's master. value: rows << 16 | columns */
#define MG_MESSAGE_RESIZE (-1)

/* init.c */
_Noreturn void mg_run_init(void);

/* terminal.c: by a message on the command's connection. */
void mg_terminal_resize_guest(int socket);

#endif
