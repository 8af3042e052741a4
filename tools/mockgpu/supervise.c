// SPDX-License-Identifier: MIT
/* Runs a command as a child that gets our signals, and whose fate we can then share. */
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "util/exec.h"

static const int passed_signals[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2 };

int mg_supervise(char **words)
{
	pid_t parent = getpid(), child;
	sigset_t signals, before;
	siginfo_t info;
	int status;

	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < ARRAY_SIZE(passed_signals); i++)
		sigaddset(&signals, passed_signals[i]);
	sigprocmask(SIG_BLOCK, &signals, &before);
	child = fork();
	if (child < 0)
		mg_die(MG_EXIT_REFUSED, "cannot run %s: %m", words[0]);
	if (!child) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent)
			_exit(MG_EXIT_REFUSED);
		mg_exec(words);
	}
	/* What the terminal sends, it has sent to the child too. */
	while (!waitpid(child, &status, WNOHANG))
		if (sigwaitinfo(&signals, &info) > 0 && info.si_signo != SIGCHLD &&
		    info.si_code != SI_KERNEL)
			kill(child, info.si_signo);
	return status;
}

/* A shell tells a death by signal from an exit status, and stops its loop for Ctrl-C. */
void mg_die_by(int number)
{
	sigset_t only;

	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	signal(number, SIG_DFL);
	sigemptyset(&only);
	sigaddset(&only, number);
	raise(number);
	sigprocmask(SIG_UNBLOCK, &only, NULL);
}
