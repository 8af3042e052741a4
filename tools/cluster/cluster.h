/* SPDX-License-Identifier: MIT */
/*
 * mockgpu cluster. A keeper is process 1 of the cluster's namespaces, so nothing outlives it. It
 * starts a lasting node for each member, and a child that logs in after each boot to start that
 * member's daemons. Slurm, munge and Prometheus thus run only in sandboxes, those of the head too.
 *
 * A joined cluster has no head and no network of its own: its slurmds belong to the host's Slurm.
 *
 * The program frees little, and its first failure ends it.
 */
#ifndef MG_TOOLS_CLUSTER_H
#define MG_TOOLS_CLUSTER_H

#include "tools/drill/drill.h"
#include "tools/sandbox/files.h"
#include "tools/sandbox/sandbox.h"

#define MG_MAX_NODES 250
#define MG_HEAD 0 /* a member's number; nodes count from 1 */

/* In the cluster's folder. */
#define MG_CLUSTER_FILE "cluster.json"
#define MG_ETC_DIR "etc" /* shared with every member */
#define MG_NODES_DIR "nodes" /* hidden from them */
#define MG_KEEPER_LOCK MG_NODES_DIR "/keeper.lock"
#define MG_DRILLS_DIR MG_NODES_DIR "/drills" /* for the nodes of relayed drills */

#define MG_FILES_DIR "cluster" /* our scripts and templates, beside the program */
#define MG_INSIDE_FILES MG_INSIDE_PRIVATE "/" MG_FILES_DIR

#define MG_WORDS(...) ((const char *[]){ __VA_ARGS__, NULL })

struct mg_cluster {
	const char *dir;
	/* Stored. */
	int nr_nodes, nr_gpus;
	bool is_joined;
	const char *prefix; /* of the nodes' names */
	const char *address; /* of a joined one's host */
	int port; /* of its first slurmd */
	const char *health_check, *recover; /* a path, "example" or "none" */
	json_t *shares; /* folders that are shared from the start */
};

/* What the command line says. A number that is not given is 0, and a text NULL. */
struct mg_request {
	char **words;
	int nr_words;
	char **command; /* after "--" */
	json_t *node_options, *shares;
	int nodes, port, prometheus, spares;
	const char *prefix, *address, *health_check, *recover, *gpu, *json_file, *html_file;
	bool json, cold, plan, only_prepares;
	uint64_t seed, duration_ns, technician_ns;
	double days;
};

#define MG_VERB(name) int mg_verb_##name(const struct mg_request *request)
MG_VERB(up);
MG_VERB(down);
MG_VERB(join);
MG_VERB(serve);
MG_VERB(shell);
MG_VERB(inject);
MG_VERB(replace);
MG_VERB(reboot);
MG_VERB(status);
MG_VERB(storm);
MG_VERB(compare);

/* folder.c */
const char *mg_cluster_path(const struct mg_cluster *cluster, const char *name);
/* A file of the built tree. */
const char *mg_tree_file(const char *relative);
/* Returns false if @dir holds none. */
bool mg_cluster_read(struct mg_cluster *cluster, const char *dir);
void mg_cluster_need(struct mg_cluster *cluster, const char *dir);
void mg_cluster_write(const struct mg_cluster *cluster);
/* Its pid for us, or 0 if the cluster is down. */
pid_t mg_keeper_of(const struct mg_cluster *cluster);
void mg_cluster_lock(const struct mg_cluster *cluster);
/* Removes what killed members have left. */
void mg_cluster_tidy(const struct mg_cluster *cluster);
int mg_first_member(const struct mg_cluster *cluster);
const char *mg_member_name(const struct mg_cluster *cluster, int member);
const char *mg_member_dir(const struct mg_cluster *cluster, int member);
int mg_member_parse(const struct mg_cluster *cluster, const char *name);
/* The complaint about an unknown name ends in @advice. */
int mg_member_parse_or(const struct mg_cluster *cluster, const char *name, const char *advice);
/* An object whose keys are the folders that every member has. */
json_t *mg_shares_read(const struct mg_cluster *cluster);
/* Returns whether it is new. */
bool mg_shares_add(const struct mg_cluster *cluster, const char *folder);

#define mg_for_each_member(member, cluster) \
	for (int member = mg_first_member(cluster); member <= (cluster)->nr_nodes; member++)

/* process.c */
void mg_need_root(void);
/* Reads the cluster, which must be up. Children start in its namespaces from now on. */
void mg_cluster_enter(struct mg_cluster *cluster, const char *dir);
/* Keeps a way back to the host's network, for mg_use_host_network(). */
void mg_remember_host_network(void);
void mg_use_host_network(void);
pid_t mg_fork(void);
void mg_empty_input(void);
/* Returns its exit status. */
int mg_wait(pid_t pid);
int mg_run(const char *const *words);
/* Becomes "mockgpu shell" on a member, in the current folder. */
_Noreturn void mg_become_shell(const struct mg_cluster *cluster, int member,
			       const char *const *words);
/* Runs @words on a member, with none of our environment, and returns their exit status. */
int mg_run_on(const struct mg_cluster *cluster, int member, const char *folder,
	      const char *const *words, char **output);
void mg_share_with(const struct mg_cluster *cluster, int member, const char *folder);
void mg_share_with_all(const struct mg_cluster *cluster, const char *folder);
/* Takes the reference to @request. Returns the node's result, or NULL. */
json_t *mg_member_ask(const struct mg_cluster *cluster, int member, json_t *request);

/* config.c */
/* @word is an option's argument. Returns what is stored. */
const char *mg_policy_parse(const char *option, const char *word);
void mg_choose_policy(struct mg_cluster *cluster, const struct mg_request *request);
void mg_write_policy(const struct mg_cluster *cluster);
void mg_write_config(const struct mg_cluster *cluster);
/* In the keeper's mounts: puts the cluster's Slurm, munge key and names over the host's. */
void mg_cover_host_config(const struct mg_cluster *cluster);

/* network.c */
const char *mg_member_address(int member);
void mg_make_switch(void);
/* Gives the calling process a network of its own, with a cable to the keeper's. */
void mg_make_link_to_switch(int member);
void mg_plug_in(int member);
int mg_listen_on_loopback(int port);
void mg_forward_to_prometheus(const struct mg_cluster *cluster, int client);

/* relay.c */
int mg_listen_for_drills(const struct mg_cluster *cluster);
void mg_relay_drill(const struct mg_cluster *cluster, int client);

/* keeper.c */
/* Writes to @starter once the cluster is up. */
_Noreturn void mg_keep(struct mg_cluster *cluster, const struct mg_request *request, int starter);

/* status.c */
/* Slurm's "nodes", by name, and its "jobs". NULL if it does not answer. */
json_t *mg_ask_slurm(const struct mg_cluster *cluster);
/* What "promtool query" answers to @words; NULL if Prometheus does not. */
json_t *mg_ask_prometheus(const struct mg_cluster *cluster, const char *const *words);
/* Whether Slurm gives new jobs to a node that is in this state. */
bool mg_is_in_service(const char *state);
#define MG_PROMETHEUS_URL "http://localhost:9090"

#endif
