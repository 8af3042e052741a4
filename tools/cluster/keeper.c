// SPDX-License-Identifier: MIT
/* Process 1 of a cluster. It brings the members up, and then only reaps. */
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "cluster.h"
#include "util/exec.h"

#define KEEPER_LOG MG_NODES_DIR "/keeper.log"

static void make_mounts_private(void)
{
	if (unshare(CLONE_NEWNS | CLONE_NEWIPC) ||
	    mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) ||
	    mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL))
		mg_die(MG_EXIT_NO_SANDBOX, "cannot make the cluster's mounts: %m; " MG_DOCKER_FIX);
}

/* A node's sandbox has the name and the network of its daemon. */
static int start_node(const struct mg_cluster *cluster, int member, json_t *options)
{
	const char *name = mg_member_name(cluster, member);
	pid_t pid = mg_fork();
	char **argv;

	if (pid)
		return mg_wait(pid);
	if (unshare(CLONE_NEWNS | CLONE_NEWUTS) ||
	    mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) || sethostname(name, strlen(name)))
		mg_die(MG_EXIT_NO_SANDBOX, "cannot make the namespaces of %s: %m", name);
	if (!cluster->is_joined)
		mg_make_link_to_switch(member);
	argv = mg_must(calloc(json_array_size(options) + 4, sizeof(*argv)));
	argv[0] = mg_text("%s", mg_tree_file("bin/mockgpu"));
	argv[1] = "up";
	argv[2] = mg_text("%s", mg_member_dir(cluster, member));
	mg_for_each(option, options)
		argv[3 + option_at] = mg_text("%s", json_string_value(option));
	/* With it, "up" gives no advice on setting it. */
	setenv(MG_NODE_VARIABLE, argv[2], 1);
	mg_exec(argv);
}

static void show_progress(const struct mg_cluster *cluster, int count)
{
	bool is_last = count == cluster->nr_nodes;

	if (is_last || isatty(STDERR_FILENO))
		fprintf(stderr, "Nodes powered on: %d of %d%c", count, cluster->nr_nodes,
			is_last ? '\n' : '\r');
}

/* Nodes that the cluster gains are like its first. */
static void inherit_settings(const struct mg_cluster *cluster, int member)
{
	const char *dir = mg_member_dir(cluster, member);

	if (member > 1 && !mkdir(dir, 0700))
		mg_copy_file(mg_text("%s/" MG_NODE_FILE, mg_member_dir(cluster, 1)),
			     mg_text("%s/" MG_NODE_FILE, dir));
}

static void start_nodes(struct mg_cluster *cluster, json_t *options)
{
	mg_for_each_member(member, cluster) {
		int status;

		inherit_settings(cluster, member);
		status = start_node(cluster, member, member == MG_HEAD ? NULL : options);
		if (status)
			_exit(status);
		if (!cluster->is_joined)
			mg_plug_in(member);
		show_progress(cluster, member);
	}
	cluster->nr_gpus =
		json_array_size(mg_member_ask(cluster, 1, json_pack("{ss}", "op", "boards")));
	mg_cluster_write(cluster);
	mg_write_config(cluster);
}

static void leave_starter(const struct mg_cluster *cluster)
{
	int log = open(mg_cluster_path(cluster, KEEPER_LOG),
		       O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	if (log < 0 || chdir("/"))
		mg_die(MG_EXIT_REFUSED, "cannot write " KEEPER_LOG ": %m");
	mg_empty_input();
	dup2(log, STDOUT_FILENO);
	dup2(log, STDERR_FILENO);
	close(log);
}

/* The boot script lasts as long as its boot. */
static pid_t start_booter(const struct mg_cluster *cluster, int member)
{
	const char *role = member == MG_HEAD ? "head" : cluster->is_joined ? "joined" : "node";
	const char *folder;
	pid_t pid = mg_fork();
	json_t *inode;

	if (pid)
		return pid;
	leave_starter(cluster);
	while (mg_folder_answers(mg_member_dir(cluster, member))) {
		json_t *shares = mg_shares_read(cluster);

		json_object_foreach(shares, folder, inode)
			mg_share_with(cluster, member, folder);
		if (mg_run_on(cluster, member, "/",
			      MG_WORDS(MG_INSIDE_FILES "/boot", role, mg_text("%d", member)),
			      NULL) != MG_EXIT_REBOOTED)
			sleep(1);
	}
	_exit(0);
}

static void start_server(const struct mg_cluster *cluster, int listener,
			 void (*serve)(const struct mg_cluster *cluster, int client))
{
	if (mg_fork()) {
		close(listener);
		return;
	}
	leave_starter(cluster);
	signal(SIGCHLD, SIG_IGN);
	for (;;) {
		int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

		if (client < 0) {
			sleep(1);
			continue;
		}
		if (!fork()) {
			signal(SIGCHLD, SIG_DFL);
			serve(cluster, client);
			_exit(0);
		}
		close(client);
	}
}

static void need_success(const struct mg_cluster *cluster, int member, const char *const *words)
{
	char *output;
	int status = mg_run_on(cluster, member, "/", words, &output);

	fputs(output, stderr);
	if (status)
		_exit(status == MG_EXIT_NO_SANDBOX ? status : MG_EXIT_REFUSED);
}

static void await_daemons(const struct mg_cluster *cluster)
{
	const char *await = MG_INSIDE_FILES "/await", *count = mg_text("%d", cluster->nr_nodes);

	need_success(cluster, MG_HEAD, MG_WORDS(await, "slurmctld"));
	for (int member = 1; member <= cluster->nr_nodes; member++)
		need_success(cluster, member, MG_WORDS(await, "slurmd"));
	need_success(cluster, MG_HEAD, MG_WORDS(await, "nodes", count));
	need_success(cluster, MG_HEAD, MG_WORDS(await, "prometheus", count));
}

void mg_keep(struct mg_cluster *cluster, const struct mg_request *request, int starter)
{
	int web = request->prometheus ? mg_listen_on_loopback(request->prometheus) : -1;
	pid_t first;

	/* The starter may have died before its death could end us. */
	if (poll(&(struct pollfd){ starter, 0, 0 }, 1, 0))
		_exit(MG_EXIT_REFUSED);
	prctl(PR_SET_NAME, "mockgpu-keeper");
	setsid();
	make_mounts_private();
	mg_cluster_lock(cluster);
	mg_cluster_tidy(cluster);
	if (!cluster->is_joined) {
		mg_remember_host_network();
		mg_make_switch();
		mg_cover_host_config(cluster);
	}
	start_nodes(cluster, request->node_options);
	if (request->only_prepares)
		_exit(write(starter, "", 1) < 0);
	mg_shares_add(cluster, mg_cluster_path(cluster, MG_ETC_DIR));
	mg_for_each(folder, cluster->shares)
		mg_shares_add(cluster, json_string_value(folder));
	start_server(cluster, mg_listen_for_drills(cluster), mg_relay_drill);
	if (web >= 0)
		start_server(cluster, web, mg_forward_to_prometheus);
	need_success(cluster, mg_first_member(cluster), MG_WORDS("true"));
	first = start_booter(cluster, mg_first_member(cluster));
	for (int member = mg_first_member(cluster) + 1; member <= cluster->nr_nodes; member++)
		start_booter(cluster, member);
	if (!cluster->is_joined) {
		await_daemons(cluster);
		prctl(PR_SET_PDEATHSIG, 0);
	}
	leave_starter(cluster);
	if (write(starter, "", 1) < 0)
		_exit(MG_EXIT_REFUSED);
	/* A node ends by itself when its folder is deleted. */
	while (wait(NULL) != first)
		;
	_exit(0);
}
