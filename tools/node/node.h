/* SPDX-License-Identifier: MIT */
/*
 * A node: a chassis of boards, and a host with their driver. The daemon's main thread alone
 * uses this, so remedies and injections happen one at a time. -EINVAL blames the user's words.
 */
#ifndef MG_TOOLS_NODE_H
#define MG_TOOLS_NODE_H

#include <limits.h>
#include <uuid/uuid.h>

#include "driver/kernel/control.h"
#include "driver/user/host.h"
#include "services.h"
#include "settings.h"

#define MG_MAX_STUCK 16

struct mg_sandbox {
	pid_t launcher; /* 0 while this boot has no sandbox */
	int init; /* a pidfd */
	int lifeline;
	bool has_network;
	char *hidden; /* paths, one on a line */
};

struct mg_stuck {
	pid_t pid;
	int pidfd;
	unsigned int gpu;
};

struct mg_node;

/* The driver, in the daemon or in a guest. Each is as its namesake in host.h or the core's header. */
struct mg_driver_ops {
	void (*describe)(struct mg_node *node, struct mg_driver_state *state);
	int (*load)(struct mg_node *node);
	int (*unload)(struct mg_node *node, u32 along);
	void (*add_holder)(struct mg_node *node, enum mg_holder holder);
	int (*remove_holder)(struct mg_node *node, enum mg_holder holder);
	void (*set_version)(struct mg_node *node, const char *version);
	void (*catch_up)(struct mg_node *node, unsigned int gpu);
	void (*probe_again)(struct mg_node *node, unsigned int gpu);
	int (*ioctl)(struct mg_node *node, unsigned int command, void *argument);
	unsigned int (*users)(struct mg_node *node, unsigned int minor,
			      struct mg_task tasks[MG_MAX_LISTED_USERS]);
};

extern const struct mg_driver_ops mg_own_driver, mg_guest_driver;

struct mg_guest {
	char folder[PATH_MAX]; /* the working folder; empty while the node has no guest */
	bool hides_truth; /* it gets no control socket */
	int user; /* a pidfd: the guest ends with it. Or 0 */
	pid_t launcher; /* 0 while the guest is off */
	int link, signals;
	bool is_booting;
	bool has_ended; /* by itself, which is a reboot */
};

struct mg_node {
	const char *dir;
	bool is_lasting;
	struct mg_settings settings;
	struct mg_chassis *chassis;
	struct mg_host *host;
	const struct mg_driver_ops *driver;
	struct mg_guest guest;
	int owner; /* a pidfd: the node ends with it. Or -1 */
	int aperture;
	bool has_fabric;
	int event; /* a board has a strike for the node */
	unsigned int boots;
	char boot_id
		[UUID_STR_LEN]; /* the boots of a daemon differ in the last 8 digits, their number */
	unsigned int nr_stuck;
	struct mg_stuck stuck[MG_MAX_STUCK];
	struct mg_sandbox sandbox;
	struct mg_services services;
	bool is_stopping;
};

static inline struct mg_board *mg_node_board(struct mg_node *node, unsigned int gpu)
{
	return mg_chassis_board(node->chassis, gpu);
}

static inline struct mg_driver_state mg_node_driver(struct mg_node *node)
{
	struct mg_driver_state state = { 0 };

	node->driver->describe(node, &state);
	return state;
}

static inline bool mg_node_has_guest(const struct mg_node *node)
{
	return node->driver == &mg_guest_driver;
}

/* node.c */
#define MG_NO_GPU (~0u)
int mg_node_start(struct mg_node *node, struct mg_why *why);
void mg_node_stop(struct mg_node *node);
/* @replaced is the GPU that gets a new board meanwhile, or MG_NO_GPU. */
int mg_node_reboot(struct mg_node *node, enum mg_remedy remedy, unsigned int replaced,
		   struct mg_why *why);
int mg_node_load(struct mg_node *node, u32 holders, struct mg_why *why);
/* Gives the boards as they are to a guest that shares @folder, or with NULL takes them back. */
int mg_node_move(struct mg_node *node, const char *folder, struct mg_why *why);
void mg_node_cure(struct mg_node *node, enum mg_fault_kind kind);

/* inject.c */
int mg_node_check_fault(struct mg_node *node, const struct mg_fault_spec *spec, struct mg_why *why);
int mg_node_inject(struct mg_node *node, const struct mg_fault_spec *spec, struct mg_why *why);
void mg_node_take_strikes(struct mg_node *node);

/* stuck_client.c */
void mg_node_stick_client(struct mg_node *node, unsigned int gpu);
void mg_node_free_stuck(struct mg_node *node);
/* Into a sandbox that has just started, where the node's tools can see them. */
void mg_node_move_stuck(struct mg_node *node);

/* sandbox.c */
/* Starts this boot's sandbox if need be. @hidden has a path on each line. */
int mg_node_open_sandbox(struct mg_node *node, bool has_network, const char *hidden,
			 json_t **result, struct mg_why *why);
/* Returns the pid that the process has outside, or 0. */
pid_t mg_node_spawn_inside(struct mg_node *node, char *const *argv, int input, int *pidfd);
/* Its processes end only once the driver has answered their calls, so this takes two steps. */
void mg_node_kill_sandbox(struct mg_node *node);
void mg_node_reap_sandbox(struct mg_node *node);

/* guest.c. -ENOEXEC blames the machine that we are on. */
int mg_guest_boot(struct mg_node *node, struct mg_why *why);
void mg_guest_halt(struct mg_node *node);
/* Takes what the guest has logged, and acts on its end or its user's. */
void mg_guest_watch(struct mg_node *node);
void mg_guest_copy_logs(struct mg_node *node);
int mg_guest_enter(struct mg_node *node, const char *hidden, json_t **result, struct mg_why *why);
bool mg_guest_stick_client(struct mg_node *node, unsigned int gpu);

/* remedy.c */
int mg_node_reset(struct mg_node *node, unsigned int gpu, struct mg_why *why);
int mg_node_reload(struct mg_node *node, struct mg_why *why);
int mg_node_add_holder(struct mg_node *node, int holder, struct mg_why *why);
int mg_node_remove_holder(struct mg_node *node, int holder, struct mg_why *why);

/* status.c */
json_t *mg_node_describe_board(struct mg_node *node, unsigned int gpu);
json_t *mg_node_status(struct mg_node *node);
json_t *mg_log_line_describe(const struct mg_log_line *line);
json_t *mg_node_log(struct mg_node *node, uint64_t after, bool everything);

/* services.c */
enum mg_holder mg_service_holder(int id);
/* To be called when holders may have come or gone. One that went unannounced has failed. */
void mg_services_sync(struct mg_node *node);
u32 mg_services_unmasked(const struct mg_node *node, u32 wanted);
void mg_services_note_stop(struct mg_node *node, int holder);
void mg_services_take_manager(struct mg_node *node, int fd);

/* system.c */
int mg_system_start(struct mg_node *node, struct mg_why *why);
/* When node->services.events is readable. */
void mg_system_serve(struct mg_node *node);

/* control.c */
void mg_control_serve(struct mg_node *node, int listener);

#endif
