/* SPDX-License-Identifier: MIT */
/* A client with a channel to GPU 0, made with the uapi alone. */
#ifndef MG_TESTS_CLIENT_H
#define MG_TESTS_CLIENT_H

#include <stdint.h>

#include "runtime/transport/transport.h"
#include "uapi/ioctl.h"
#include "uapi/queue.h"

#define BASE (1ull << 40)

struct client {
	struct mg_dev *uvm, *gpu;
	struct mg_alloc home;
	struct mg_channel_create channel;
	struct mg_channel_page *page;
	struct mg_doorbell *doorbell;
	uint64_t seqno; /* of its last command */
};

void connect_client(struct client *client);
void disconnect_client(struct client *client);

#endif
