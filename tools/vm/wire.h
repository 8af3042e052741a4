/* SPDX-License-Identifier: MIT */
/*
 * Unix sockets over the one byte stream that joins host and guest. A descriptor that is passed on
 * one becomes a further channel, with a socket or a pipe for it at the other end. One thread runs
 * each end, and a channel whose reader is slow holds up no other.
 */
#ifndef MG_TOOLS_VM_WIRE_H
#define MG_TOOLS_VM_WIRE_H

#include <stdbool.h>

#define MG_MAX_WIRE_DOORS 4

/* A connection to this listener becomes one to the socket of that name in the other end's folder. */
struct mg_wire_door {
	const char *name;
	int type;
	int listener; /* 0 at the end that connects */
};

struct mg_wire {
	int port;
	bool is_guest;
	int link; /* a SOCK_SEQPACKET that is joined to the other end's from the start */
	const char *dir;
	struct mg_wire_door doors[MG_MAX_WIRE_DOORS];
};

/* Listens on the sockets of this end, in @dir. Returns 0 or -errno. */
int mg_wire_open_doors(struct mg_wire *wire, bool hides_truth);
/* Returns once the port or the link has closed. */
void mg_wire_run(const struct mg_wire *wire);

#endif
