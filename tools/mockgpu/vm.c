// SPDX-License-Identifier: MIT
/* What "mockgpu vm" does before it is a shell like any other. */
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "tools/sandbox/guest.h"
#include "util/error.h"

/* The launcher would do it too, but where nobody sees why it takes long or fails. */
static void prepare_image(void)
{
	char script[PATH_MAX], *argv[] = { "sh", script, NULL };
	posix_spawn_file_actions_t actions;
	int status = -1;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
	posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
	if (mg_tree_path(script, MG_SELF, 2, MG_PREPARE_SCRIPT) ||
	    posix_spawn(&pid, "/bin/sh", &actions, NULL, argv, environ))
		mg_die(MG_EXIT_NO_SANDBOX, "cannot run " MG_PREPARE_SCRIPT);
	posix_spawn_file_actions_destroy(&actions);
	if (waitpid(pid, &status, 0) < 0 || status)
		_exit(MG_EXIT_NO_SANDBOX);
}

pid_t mg_start_private_guest(const struct mg_arguments *arguments, const char *folder,
			     char dir[PATH_MAX])
{
	struct mg_arguments more = *arguments;

	prepare_image();
	if (asprintf(&more.node_options[more.nr_node_options++], "--guest=%s", folder) < 0)
		mg_die(MG_EXIT_REFUSED, "out of memory");
	return mg_start_private_node(&more, dir);
}

bool mg_switch_guest(const char *folder)
{
	json_t *has_changed;

	if (folder)
		prepare_image();
	if (mg_ask(json_pack("{ss ss sb}", "op", "guest", "text", folder ?: "", "flag", !!folder),
		   &has_changed))
		_exit(MG_EXIT_NO_SANDBOX);
	return json_is_true(has_changed);
}
