// SPDX-License-Identifier: MIT
/* The commands that start a keeper and end it: up, join, serve and down. */
#include <ctype.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>

#include "cluster.h"

#define DEFAULT_NODES 2
#define DEFAULT_PORT 17001
#define MAX_PREFIX 50

static const struct {
	const char *program, *package;
	bool is_for_head;
} programs[] = {
	{ "/usr/sbin/munged", "munge", false },	       { "/usr/sbin/slurmd", "slurmd", false },
	{ "/usr/bin/sinfo", "slurm-client", false },   { "/usr/sbin/slurmctld", "slurmctld", true },
	{ "/usr/bin/prometheus", "prometheus", true }, { "/bin/ip", "iproute2", true },
};

static void need_programs(bool has_head)
{
	const char *names = "", *packages = "";

	for (size_t i = 0; i < ARRAY_SIZE(programs); i++) {
		if ((programs[i].is_for_head && !has_head) || !access(programs[i].program, X_OK))
			continue;
		names = mg_text("%s%s%s", names, *names ? ", " : "", programs[i].program);
		packages = mg_text("%s %s", packages, programs[i].package);
	}
	if (*names)
		mg_die(MG_EXIT_REFUSED,
		       "a cluster needs %s; on Debian, run: sudo apt-get install --no-install-recommends%s",
		       names, packages);
}

/* One starter at a time: the lock is held until we end, and the keeper drops its copy. */
static void lock_folder(const char *dir)
{
	int lock = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (lock < 0)
		mg_die(MG_EXIT_REFUSED, "cannot use %s: %m", dir);
	if (flock(lock, LOCK_EX | LOCK_NB))
		mg_die(MG_EXIT_REFUSED, "the cluster in %s is already up, or starting", dir);
}

struct start {
	struct mg_cluster cluster;
	bool is_new, made_folder;
};

static void open_folder(struct start *start, const char *dir, bool is_joined)
{
	struct mg_cluster *cluster = &start->cluster;

	need_programs(!is_joined);
	mg_need_root();
	umask(022);
	start->made_folder = !mkdir(dir, 0755);
	if (!start->made_folder && errno != EEXIST)
		mg_die(MG_EXIT_REFUSED, "cannot make %s: %m", dir);
	lock_folder(dir);
	start->is_new = !mg_cluster_read(cluster, dir);
	if (start->is_new && *mg_list(dir))
		mg_die(MG_EXIT_REFUSED, "%s is not empty and holds no cluster: name a new folder",
		       dir);
	if (start->is_new)
		cluster->dir = mg_must(realpath(dir, NULL));
	else if (cluster->is_joined != is_joined)
		mg_die(MG_EXIT_REFUSED, "%s was made by 'mockgpu cluster %s': name another folder",
		       dir, is_joined ? "up" : "join");
	else if (mg_keeper_of(cluster))
		mg_die(MG_EXIT_REFUSED, "the cluster in %s is already up", dir);
}

static void undo(const struct start *start)
{
	const struct mg_cluster *cluster = &start->cluster;

	mg_cluster_tidy(cluster);
	if (!start->is_new)
		return;
	mg_remove_tree(mg_cluster_path(cluster, MG_NODES_DIR));
	mg_remove_tree(mg_cluster_path(cluster, MG_ETC_DIR));
	mg_remove_tree(mg_cluster_path(cluster, MG_CLUSTER_FILE));
	if (start->made_folder)
		rmdir(cluster->dir);
}

static sigset_t interruptions(void)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
	struct sigaction action;
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		if (!sigaction(numbers[i], NULL, &action) && action.sa_handler != SIG_IGN)
			sigaddset(&signals, numbers[i]);
	return signals;
}

/* Returns the signal that came before @fd was readable, or 0. */
static int await(int fd)
{
	const sigset_t signals = interruptions();
	struct pollfd fds[] = { { fd, POLLIN, 0 }, { signalfd(-1, &signals, 0), POLLIN, 0 } };
	struct signalfd_siginfo info;

	poll(fds, ARRAY_SIZE(fds), -1);
	return fds[1].revents && read(fds[1].fd, &info, sizeof(info)) > 0 ? (int)info.ssi_signo : 0;
}

static pid_t fork_keeper(struct start *start, const struct mg_request *request, int ready[2])
{
	const sigset_t signals = interruptions();
	pid_t keeper;

	if (pipe2(ready, O_CLOEXEC) || unshare(CLONE_NEWPID))
		mg_die(MG_EXIT_NO_SANDBOX, "cannot make a PID namespace: %m; " MG_DOCKER_FIX);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	if (start->is_new)
		mg_cluster_write(&start->cluster);
	mkdir(mg_cluster_path(&start->cluster, MG_NODES_DIR), 0700);
	keeper = mg_fork();
	if (!keeper) {
		sigprocmask(SIG_UNBLOCK, &signals, NULL);
		dup3(ready[1], STDERR_FILENO + 1, O_CLOEXEC);
		close_range(STDERR_FILENO + 2, ~0u, 0);
		mg_keep(&start->cluster, request, STDERR_FILENO + 1);
	}
	close(ready[1]);
	return keeper;
}

/* Returns the keeper once the cluster is up. Otherwise nothing of it is left, and we end. */
static pid_t start_keeper(struct start *start, const struct mg_request *request)
{
	int ready[2], number, status;
	pid_t keeper = fork_keeper(start, request, ready);
	char byte;

	number = await(ready[0]);
	if (!number && read(ready[0], &byte, 1) == 1)
		return keeper;
	if (number)
		kill(keeper, SIGKILL);
	status = mg_wait(keeper);
	undo(start);
	if (!number)
		_exit(status ?: MG_EXIT_REFUSED);
	fprintf(stderr, "mockgpu: interrupted; nothing of the cluster is left running\n");
	raise(number);
	sigprocmask(SIG_SETMASK, &(sigset_t){ 0 }, NULL);
	_exit(MG_EXIT_REFUSED);
}

static void stop_keeper(pid_t keeper, const struct mg_cluster *cluster)
{
	kill(keeper, SIGKILL);
	mg_wait(keeper);
	mg_cluster_tidy(cluster);
}

/* Without --share, it is the working folder. */
static json_t *folders_to_share(const struct mg_request *request)
{
	char folder[PATH_MAX];

	return json_array_size(request->shares) || !getcwd(folder, sizeof(folder)) ?
		       request->shares :
		       json_pack("[s]", folder);
}

MG_VERB(up)
{
	struct start start = { .cluster = { .nr_nodes = DEFAULT_NODES,
					    .prefix = "n",
					    .address = "",
					    .health_check = "example",
					    .recover = "example" } };
	struct mg_cluster *cluster = &start.cluster;
	int64_t start_ns = mg_now_ns();

	open_folder(&start, request->words[0], false);
	cluster->nr_nodes = request->nodes ?: cluster->nr_nodes;
	cluster->shares = folders_to_share(request);
	mg_choose_policy(cluster, request);
	start_keeper(&start, request);
	printf("The cluster is up after %.1f s. To log in: mockgpu cluster shell %s\n",
	       (double)(mg_now_ns() - start_ns) / NSEC_PER_SEC, request->words[0]);
	if (request->prometheus)
		printf("Prometheus is at http://127.0.0.1:%d\n", request->prometheus);
	return 0;
}

static bool is_made_of(const char *text, const char *others)
{
	for (const char *letter = text; *letter; letter++)
		if (!isalnum((unsigned char)*letter) && !strchr(others, *letter))
			return false;
	return *text;
}

MG_VERB(join)
{
	static char host[HOST_NAME_MAX + 1];
	struct start start = { .cluster = { .nr_nodes = 1,
					    .is_joined = true,
					    .address = host,
					    .port = DEFAULT_PORT,
					    .health_check = "none",
					    .recover = "none" } };
	struct mg_cluster *cluster = &start.cluster;
	struct mg_request preparation = *request;
	const char *etc;

	gethostname(host, sizeof(host) - 1);
	cluster->prefix = mg_text("%.*s-mock", min((int)strcspn(host, "."), MAX_PREFIX), host);
	if (request->prefix &&
	    (!is_made_of(request->prefix, "-") || strlen(request->prefix) > MAX_PREFIX))
		mg_die(MG_EXIT_USAGE, "--name takes up to %d letters, digits and hyphens, not '%s'",
		       MAX_PREFIX, request->prefix);
	if (request->address && !is_made_of(request->address, "-.:"))
		mg_die(MG_EXIT_USAGE, "--address takes a host's name or address, not '%s'",
		       request->address);
	open_folder(&start, request->words[0], true);
	cluster->nr_nodes = request->nodes ?: cluster->nr_nodes;
	cluster->prefix = request->prefix ?: cluster->prefix;
	cluster->address = request->address ?: cluster->address;
	cluster->port = request->port ?: cluster->port;
	cluster->shares = folders_to_share(request);
	preparation.only_prepares = true;
	stop_keeper(start_keeper(&start, &preparation), cluster);

	etc = mg_cluster_path(cluster, MG_ETC_DIR);
	printf("# From %s/slurm.conf\n%s\n# From %s/gres.conf\n%s\n", etc,
	       mg_read_file(mg_text("%s/slurm.conf", etc), NULL), etc,
	       mg_read_file(mg_text("%s/gres.conf", etc), NULL));
	printf("# Add those to the cluster's files, and restart slurmctld. Then, on this host:\n"
	       "#   systemctl enable --now %s/mockgpu-nodes.service\n",
	       etc);
	return 0;
}

MG_VERB(serve)
{
	struct start start = { 0 };
	pid_t keeper;
	int number;

	mg_cluster_need(&start.cluster, request->words[0]);
	open_folder(&start, request->words[0], true);
	if (access("/etc/slurm/slurm.conf", R_OK) || access("/etc/munge/munge.key", R_OK))
		mg_die(MG_EXIT_REFUSED,
		       "this host needs the cluster's /etc/slurm/slurm.conf and /etc/munge/munge.key");
	keeper = start_keeper(&start, request);
	printf("Each node's slurmd logs to %s/" MG_NODES_DIR "/NAME/" MG_DISK_DIR "/log\n",
	       start.cluster.dir);
	fflush(stdout);
	number = await(pidfd_open(keeper, 0));
	stop_keeper(keeper, &start.cluster);
	return number ? 0 : MG_EXIT_REFUSED;
}

/* The keeper ends only once the kernel has ended every other process of its namespace. */
MG_VERB(down)
{
	struct mg_cluster cluster = { .dir = request->words[0] };
	pid_t keeper;

	mg_need_root();
	/* One that is up needs no settings to end, so they may be lost or damaged. */
	if (mg_keeper_of(&cluster))
		cluster.dir = mg_must(realpath(cluster.dir, NULL));
	else
		mg_cluster_need(&cluster, request->words[0]);
	while ((keeper = mg_keeper_of(&cluster))) {
		int pidfd = pidfd_open(keeper, 0);

		if (pidfd < 0 && errno != ESRCH)
			mg_die(MG_EXIT_REFUSED, "cannot stop the cluster: %m");
		if (mg_keeper_of(&cluster) == keeper && !pidfd_send_signal(pidfd, SIGKILL, NULL, 0))
			poll(&(struct pollfd){ pidfd, POLLIN, 0 }, 1, -1);
	}
	mg_cluster_tidy(&cluster);
	return 0;
}
