/* SPDX-License-Identifier: MIT */
/* The mockgpu command. A subcommand returns its exit status. */
#ifndef MG_TOOLS_CLI_H
#define MG_TOOLS_CLI_H

#include <jansson.h>
#include <limits.h>
#include <sys/types.h>

#include "tools/node/protocol.h"
#include "util/util.h"

struct mg_arguments {
	char **words; /* those that are no options, ending in NULL */
	int nr_words;
	char **node_options; /* as the daemon takes them */
	int nr_node_options;
	char **hidden;
	int nr_hidden;
	const char *gpu;
	bool check, json, follow, cold, markdown, network;
};

/* client.c */
_Noreturn __printf(2, 3) void mg_die(int status, const char *format, ...);
/* Takes the reference to @request. NULL if no node answers in @dir. */
json_t *mg_exchange(const char *dir, json_t *request);
/* Asks the node of MOCKGPU_NODE. After a refusal, which it prints, returns its exit status. */
int mg_ask(json_t *request, json_t **result);
const char *mg_node_dir(void);
int mg_exit_status(int wait_status);
const char *mg_text_of(const json_t *object, const char *key);
json_int_t mg_number_of(const json_t *object, const char *key);

/* run.c */
/* Each leaves the node's folder in @dir. The first returns the daemon, which ends with us. */
pid_t mg_start_private_node(const struct mg_arguments *arguments, char dir[PATH_MAX]);
void mg_join_node(const struct mg_arguments *arguments, char dir[PATH_MAX]);
/* For a command that is to use the built tree at @top, and the node in @dir. */
void mg_prepare_environment(const char *top, const char *dir);

/* supervise.c: the first returns the wait status, and leaves the signals that it passed on blocked. */
int mg_supervise(char **words);
void mg_die_by(int number);

/* vm.c */
pid_t mg_start_private_guest(const struct mg_arguments *arguments, const char *folder,
			     char dir[PATH_MAX]);
/* Moves the node of MOCKGPU_NODE into a guest, or with NULL back. False if it was there already. */
bool mg_switch_guest(const char *folder);

/* start.c */
pid_t mg_start_daemon(const struct mg_arguments *arguments, char *const *more, int out);

#define MG_COMMAND(name) int mg_command_##name(const struct mg_arguments *arguments)
MG_COMMAND(run);
MG_COMMAND(shell);
MG_COMMAND(vm);
MG_COMMAND(up);
MG_COMMAND(down);
MG_COMMAND(inject);
MG_COMMAND(faults);
MG_COMMAND(models);
MG_COMMAND(status);
MG_COMMAND(log);
MG_COMMAND(reset);
MG_COMMAND(reload);
MG_COMMAND(reboot);
MG_COMMAND(replace);
MG_COMMAND(service);
MG_COMMAND(module);

#endif
