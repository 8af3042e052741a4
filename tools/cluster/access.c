// SPDX-License-Identifier: MIT
/* The commands for one member: shell, inject, reboot and replace. */
#include <fnmatch.h>
#include <signal.h>
#include <sys/wait.h>

#include "cluster.h"
#include "util/exec.h"

static const int passed_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

/* They would point Slurm's commands at the host's cluster, or at a job there. */
static void forget_host_slurm(void)
{
	for (char **entry = environ; *entry;) {
		if (fnmatch("@(SLURM|SLURMD|SBATCH|SRUN|SALLOC|SINFO|SQUEUE|SCANCEL|SCONTROL)_*=*",
			    *entry, FNM_EXTMATCH) ||
		    unsetenv(mg_text("%.*s", (int)strcspn(*entry, "="), *entry)))
			entry++;
	}
}

/* What names no node is most often a command. */
static int member_to_enter(const struct mg_cluster *cluster, char **words)
{
	const char *advice;

	if (!words[1])
		return mg_first_member(cluster);
	advice = mg_text(". A command goes after '--': mockgpu cluster shell %s -- %s", words[0],
			 words[1]);
	return mg_member_parse_or(cluster, words[1], advice);
}

MG_VERB(shell)
{
	char folder[PATH_MAX];
	struct mg_cluster cluster;
	sigset_t signals, before;
	int member, status;
	siginfo_t info;
	pid_t shell;

	mg_cluster_enter(&cluster, request->words[0]);
	member = member_to_enter(&cluster, request->words);
	if (!getcwd(folder, sizeof(folder)))
		mg_die(MG_EXIT_REFUSED, "cannot find the working folder: %m");
	mg_share_with_all(&cluster, folder);
	forget_host_slurm();

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(passed_signals); i++)
		sigaddset(&signals, passed_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, &before);
	shell = mg_fork();
	if (!shell) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		mg_become_shell(&cluster, member, (const char *const *)request->command);
	}
	/* What the terminal sends, it has sent to the shell too. */
	while (!waitpid(shell, &status, WNOHANG))
		if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(shell, info.si_signo);
	return mg_exit_status(status);
}

/* Has "mockgpu VERB WORD..." do it, on the node that the second word names. */
static int pass_on(const struct mg_request *request, const char *verb, const char *option)
{
	const char **argv = mg_must(calloc(request->nr_words + 2, sizeof(*argv)));
	struct mg_cluster cluster;
	int count = 0, member;

	mg_cluster_enter(&cluster, request->words[0]);
	member = mg_member_parse(&cluster, request->words[1]);
	if (member == MG_HEAD && strcmp(verb, "reboot") != 0)
		mg_die(MG_EXIT_USAGE, "the head has no GPU in use; choose from %s to %s",
		       mg_member_name(&cluster, 1), mg_member_name(&cluster, cluster.nr_nodes));
	setenv(MG_NODE_VARIABLE, mg_member_dir(&cluster, member), 1);
	argv[count++] = mg_tree_file("bin/mockgpu");
	argv[count++] = verb;
	for (int i = 2; i < request->nr_words; i++)
		argv[count++] = request->words[i];
	argv[count] = option;
	mg_exec((char *const *)argv);
}

MG_VERB(inject)
{
	return pass_on(request, "inject", NULL);
}

MG_VERB(reboot)
{
	return pass_on(request, "reboot", request->cold ? "--cold" : NULL);
}

MG_VERB(replace)
{
	return pass_on(request, "replace", request->gpu ? mg_text("--gpu=%s", request->gpu) : NULL);
}
