// SPDX-License-Identifier: MIT
/* Children in the cluster's namespaces, and commands in its members' sandboxes. */
#include <sched.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "cluster.h"
#include "util/exec.h"

static int keeper_mounts = -1, host_network = -1;

void mg_need_root(void)
{
	if (geteuid())
		mg_die(MG_EXIT_REFUSED,
		       "a cluster needs root, for its networks and for Slurm: use sudo");
}

void mg_cluster_enter(struct mg_cluster *cluster, const char *dir)
{
	pid_t keeper;
	int pids;

	mg_need_root();
	mg_cluster_need(cluster, dir);
	keeper = mg_keeper_of(cluster);
	if (!keeper)
		mg_die(MG_EXIT_REFUSED,
		       "the cluster in %s is not up: start it with 'mockgpu cluster %s %s'", dir,
		       cluster->is_joined ? "serve" : "up", dir);
	pids = open(mg_text("/proc/%d/ns/pid", keeper), O_RDONLY | O_CLOEXEC);
	keeper_mounts = open(mg_text("/proc/%d/ns/mnt", keeper), O_RDONLY | O_CLOEXEC);
	if (pids < 0 || keeper_mounts < 0 || setns(pids, CLONE_NEWPID))
		mg_die(MG_EXIT_REFUSED, "cannot enter the cluster: %m");
	close(pids);
}

void mg_remember_host_network(void)
{
	host_network = open("/proc/self/ns/net", O_RDONLY | O_CLOEXEC);
	if (host_network < 0)
		mg_die(MG_EXIT_REFUSED, "cannot open our network namespace: %m");
}

/* Only from there does "mockgpu shell" see the host's sockets, to hide those in its folder. */
void mg_use_host_network(void)
{
	if (host_network >= 0 && setns(host_network, CLONE_NEWNET))
		mg_die(MG_EXIT_REFUSED, "cannot look at the host's sockets: %m");
}

pid_t mg_fork(void)
{
	char folder[PATH_MAX];
	pid_t pid;

	fflush(stdout);
	pid = fork();
	if (pid < 0)
		mg_die(MG_EXIT_REFUSED,
		       "cannot start a process in the cluster, which may be down: %m");
	if (pid)
		return pid;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (keeper_mounts >= 0 &&
	    (!getcwd(folder, sizeof(folder)) || setns(keeper_mounts, CLONE_NEWNS) || chdir(folder)))
		mg_die(MG_EXIT_REFUSED, "cannot take the working folder into the cluster: %m");
	return 0;
}

int mg_wait(pid_t pid)
{
	int status;

	return TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 ? MG_EXIT_REFUSED :
								  mg_exit_status(status);
}

int mg_run(const char *const *words)
{
	pid_t pid = mg_fork();

	if (!pid)
		mg_exec((char *const *)words);
	return mg_wait(pid);
}

void mg_become_shell(const struct mg_cluster *cluster, int member, const char *const *words)
{
	const char *start[] = { mg_tree_file("bin/mockgpu"),
				"shell",
				"--network",
				"--hide",
				mg_cluster_path(cluster, MG_NODES_DIR),
				"--" };
	size_t count = 0;
	char **argv;

	while (words[count])
		count++;
	argv = mg_must(calloc(ARRAY_SIZE(start) + count + 1, sizeof(*argv)));
	memcpy(mempcpy(argv, start, sizeof(start)), words, count * sizeof(*words));
	setenv(MG_NODE_VARIABLE, mg_member_dir(cluster, member), 1);
	setenv("SLURM_CONF", cluster->is_joined ? "/run/slurm/slurm.conf" : "/etc/slurm/slurm.conf",
	       1);
	mg_exec(argv);
}

void mg_empty_input(void)
{
	if (!freopen("/dev/null", "r", stdin))
		mg_die(MG_EXIT_REFUSED, "cannot open /dev/null: %m");
}

static _Noreturn void become_own_command(const struct mg_cluster *cluster, int member,
					 const char *folder, const char *const *words, int out)
{
	mg_empty_input();
	if (out >= 0) {
		dup2(out, STDOUT_FILENO);
		dup2(out, STDERR_FILENO);
	}
	if (chdir(folder))
		mg_die(MG_EXIT_REFUSED, "cannot enter %s: %m", folder);
	if (strcmp(folder, "/") != 0)
		mg_use_host_network();
	clearenv();
	mg_become_shell(cluster, member, words);
}

/* With @output, it gets what they print on both streams. */
int mg_run_on(const struct mg_cluster *cluster, int member, const char *folder,
	      const char *const *words, char **output)
{
	int out = output ? memfd_create("output", MFD_CLOEXEC) : -1, status;
	pid_t pid = mg_fork();

	if (!pid)
		become_own_command(cluster, member, folder, words, out);
	status = mg_wait(pid);
	if (output) {
		*output = mg_must(mg_read_file(mg_text("/proc/self/fd/%d", out), NULL));
		close(out);
	}
	return status;
}

/* A shell's working folder stays until the node reboots. */
void mg_share_with(const struct mg_cluster *cluster, int member, const char *folder)
{
	char *complaint;

	mg_run_on(cluster, member, folder, MG_WORDS("true"), &complaint);
	free(complaint);
}

/* It is listed first, so that a member that is rebooting just now gets it too. */
void mg_share_with_all(const struct mg_cluster *cluster, const char *folder)
{
	int lock = open(mg_cluster_path(cluster, MG_NODES_DIR), O_RDONLY | O_CLOEXEC);

	flock(lock, LOCK_EX);
	if (mg_shares_add(cluster, folder))
		mg_for_each_member(member, cluster)
			mg_share_with(cluster, member, folder);
	close(lock);
}

json_t *mg_member_ask(const struct mg_cluster *cluster, int member, json_t *request)
{
	json_t *reply = mg_exchange(mg_member_dir(cluster, member), request);
	json_t *result = json_incref(json_object_get(reply, "result"));

	json_decref(reply);
	return result;
}
