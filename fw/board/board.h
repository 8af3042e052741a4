/* SPDX-License-Identifier: MIT */
/*
 * The boards of a node, as the node's owner handles them: plug them in, break them, power them,
 * and look at the truth. The driver sees none of this; it has only hw/regs.h.
 * Calls are safe from many threads, and return 0 or -errno.
 */
#ifndef MG_FW_BOARD_H
#define MG_FW_BOARD_H

#include <jansson.h>

#include "hw/regs.h"
#include "tables/faults.h"
#include "tables/models.h"
#include "util/error.h"

enum mg_trigger {
	MG_TRIGGER_TIME, /* in nanoseconds from now */
	MG_TRIGGER_LAUNCH,
	MG_TRIGGER_COPY,
};

/* NAME[,gpu=N][,at=WHEN][,cause=CAUSE][,count=N][,rate=R] */
struct mg_fault_spec {
	enum mg_fault_kind kind;
	enum mg_cause cause;
	enum mg_trigger trigger;
	uint64_t when;
	uint32_t gpu;
	uint32_t count; /* 0 if it is not given */
	double rate; /* likewise */
};

#define MG_SPEC_SIZE 256

int mg_spec_parse(const char *text, unsigned int nr_gpus, struct mg_fault_spec *spec,
		  struct mg_why *why);
void mg_spec_format(const struct mg_fault_spec *spec, char text[MG_SPEC_SIZE]);
/* The members of a fault's entry in "mockgpu status" that follow from its SPEC alone. */
json_t *mg_spec_describe(const struct mg_fault_spec *spec);
/* A number and a unit, such as 250ms or 1.5s. */
int mg_duration_parse(const char *text, uint64_t *ns, struct mg_why *why);

/* A node's lasting files: a JSON object with its format, version and checksum. */

/* Takes the reference to @content. */
int mg_state_store(const char *path, const char *format, json_t *content, struct mg_why *why);
/* -ENOENT if there is no such file. A damaged one is named in @why and left as it is. */
int mg_state_load(const char *path, const char *format, json_t **content, struct mg_why *why);

#define MG_DAMAGED_STATE "%s is damaged (%s) and was left as it is: restore it, or move it away"

struct mg_chassis;
struct mg_board;

struct mg_chassis_config {
	const struct mg_model *model;
	unsigned int nr_gpus;
	unsigned int nr_nvlinks;
	uint64_t seed;
	const char *dir; /* for the boards' records; NULL to keep them in memory only */
	const char *firmware; /* the program */
	int node_event; /* an eventfd: see mg_board_take_node_strikes() */
};

/* What a board's slot is wired to; it stays valid as long as the chassis. */
struct mg_board_wiring {
	struct mg_regs *regs;
	int regs_fd; /* their memory, of a size that a BAR can have */
	int interrupt; /* eventfds */
	int doorbells[MG_NR_DOORBELLS];
};

int mg_chassis_create(const struct mg_chassis_config *config, struct mg_chassis **chassis,
		      struct mg_why *why);
void mg_chassis_destroy(struct mg_chassis *chassis);
struct mg_board *mg_chassis_board(struct mg_chassis *chassis, unsigned int gpu);

const struct mg_board_wiring *mg_board_wiring(const struct mg_board *board);
/* Starts the board after a reboot, a power cycle or its replacement. No driver may be loaded. */
int mg_board_boot(struct mg_board *board, enum mg_remedy remedy, int aperture, struct mg_why *why);
/* Gives the board to another host as it is. No driver may be loaded, and the next is no reload. */
void mg_board_move(struct mg_board *board, int aperture);
/* Refuses a fault that this board cannot have. */
int mg_board_check_fault(struct mg_board *board, const struct mg_fault_spec *spec,
			 struct mg_why *why);
int mg_board_inject(struct mg_board *board, const struct mg_fault_spec *spec, struct mg_why *why);
int mg_board_flush(struct mg_board *board, struct mg_why *why);
/*
 * Boards keep the triggers of all faults, but some happen outside them. Returns a bit for each
 * kind that has struck since the last call, and is for the node to carry out.
 */
uint64_t mg_board_take_node_strikes(struct mg_board *board);
/* The node has mended such a fault. */
void mg_board_cure(struct mg_board *board, enum mg_fault_kind kind);
/* Identity, firmware and injected faults. */
json_t *mg_board_describe(struct mg_board *board);

#endif
