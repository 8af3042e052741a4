// SPDX-License-Identifier: MIT
/* The files that Slurm, Prometheus and systemd read, from the templates in files/. */
#include <ctype.h>

#include "cluster.h"
#include "util/exec.h"

#define MIN_INTERVAL_SECONDS 2
#define MAX_INTERVAL_SECONDS 60
#define MUNGE_KEY_SIZE 128
#define HOST_STAGE "/etc/munge"

static const struct config_file {
	const char *template, *name;
	bool is_joined;
	bool is_users; /* written once, and then theirs to edit */
} config_files[] = {
	{ "slurm.conf", "slurm.conf", false, true },
	{ "cgroup.conf", "cgroup.conf", false, true },
	{ "alerts.yml", "alerts.yml", false, true },
	{ "nodes.conf", "nodes.conf", false, false },
	{ "gres.conf", "gres.conf", false, false },
	{ "prometheus.yml", "prometheus.yml", false, false },
	{ "joined.conf", "slurm.conf", true, false },
	{ "gres.conf", "gres.conf", true, false },
	{ "mockgpu-nodes.service", "mockgpu-nodes.service", true, false },
};

static const char *const policy_links[] = { "health-check", "recover" };

/* Where a Slurm, munge or Prometheus of the host keeps its settings and its state. */
static const char *const host_folders[] = {
	"/etc/slurm",	    "/etc/slurm-llnl",	   "/etc/munge",	   "/etc/prometheus",
	"/var/lib/slurm",   "/var/lib/slurm-llnl", "/var/lib/munge",	   "/var/lib/prometheus",
	"/var/spool/slurm", "/var/spool/slurmd",   "/var/spool/slurmctld",
};

static void check_runnable(const char *option, const char *path)
{
	static const char *const unseen[] = { "/dev", "/proc", "/run", "/var/log" };
	struct mg_why why;

	if (mg_is_folder(path) || access(path, X_OK))
		mg_die(MG_EXIT_USAGE, "%s: %s is not an executable file", option, path);
	if (mg_blame_interpreter(path, &why) && strstr(why.text, "CRLF"))
		mg_die(MG_EXIT_USAGE, "%s: %s: %s", option, path, why.text);
	for (size_t i = 0; i < ARRAY_SIZE(unseen); i++)
		if (mg_is_within(path, unseen[i]))
			mg_die(MG_EXIT_USAGE, "%s: nodes have a %s of their own: move %s", option,
			       unseen[i], path);
}

const char *mg_policy_parse(const char *option, const char *word)
{
	const char *path;

	if (!strcasecmp(word, "none"))
		return "none";
	if (!strcasecmp(word, "example"))
		return "example";
	path = realpath(word, NULL);
	if (!path)
		mg_die(MG_EXIT_USAGE, "%s takes a program's path, example or none; not %s: %m",
		       option, word);
	check_runnable(option, path);
	return path;
}

/* A check of the user's is not followed by our repairs, unless they ask for those. */
void mg_choose_policy(struct mg_cluster *cluster, const struct mg_request *request)
{
	if (request->health_check) {
		cluster->health_check = request->health_check;
		cluster->recover = strcmp(request->health_check, "example") ? "none" : "example";
	}
	cluster->recover = request->recover ?: cluster->recover;
	/* A stored one may have gone since. */
	mg_policy_parse("--health-check", cluster->health_check);
	mg_policy_parse("--recover", cluster->recover);
}

void mg_write_policy(const struct mg_cluster *cluster)
{
	const char *choices[] = { cluster->health_check, cluster->recover };

	for (size_t i = 0; i < ARRAY_SIZE(choices); i++) {
		const char *link = mg_text("%s/" MG_ETC_DIR "/%s", cluster->dir, policy_links[i]);

		unlink(link);
		if (!strcmp(choices[i], "example"))
			mg_make_link(mg_text(MG_INSIDE_FILES "/%s.sh", policy_links[i]), link);
		else if (strcmp(choices[i], "none") != 0)
			mg_make_link(choices[i], link);
	}
}

/* As Slurm writes it. */
static const char *range(int first, int count)
{
	return count == 1 ? mg_text("%d", first) : mg_text("[%d-%d]", first, first + count - 1);
}

/* As one word of a unit's command, where "$" is only expanded after the first. */
static const char *unit_word(const char *path, bool is_first)
{
	const char *word = "";

	for (; *path; path++) {
		if (*path == '%' || (*path == '$' && !is_first))
			word = mg_text("%s%c%c", word, *path, *path);
		else if (iscntrl((unsigned char)*path) || strchr("\"'\\", *path))
			word = mg_text("%s\\x%02x", word, *path);
		else
			word = mg_text("%s%c", word, *path);
	}
	return mg_text("\"%s\"", word);
}

/* Of checks and scrapes: a large fleet has about one of each in a second. */
static int interval_seconds(const struct mg_cluster *cluster)
{
	int seconds = max(cluster->nr_nodes - MIN_INTERVAL_SECONDS, MIN_INTERVAL_SECONDS);

	return min(seconds, MAX_INTERVAL_SECONDS);
}

static json_t *template_values(const struct mg_cluster *cluster)
{
	const char *targets = "", *addresses = "";

	for (int member = 1; member <= cluster->nr_nodes; member++) {
		const char *name = mg_member_name(cluster, member);

		targets = mg_text("%s\n      - {targets: ['%s:9400'], labels: {node: %s}}", targets,
				  name, name);
		addresses = mg_text("%s%s%s", addresses, *addresses ? "," : "", cluster->address);
	}
	return json_pack("{ss ss ss ss ss ss ss ss ss ss}", "NODES",
			 mg_text("%s%s", cluster->prefix, range(1, cluster->nr_nodes)), "PORTS",
			 range(cluster->port, cluster->nr_nodes), "ADDRESSES", addresses, "GPUS",
			 mg_text("%d", cluster->nr_gpus), "MINORS", range(0, cluster->nr_gpus),
			 "INTERVAL", mg_text("%d", interval_seconds(cluster)), "TARGETS", targets,
			 "FILES", MG_INSIDE_FILES, "MOCKGPU",
			 unit_word(mg_tree_file("bin/mockgpu"), true), "DIR",
			 unit_word(cluster->dir, false));
}

/* Replaces each @NAME@. */
static const char *fill(const char *template, json_t *values)
{
	const char *path = mg_tree_file(mg_text(MG_PRIVATE_DIR "/" MG_FILES_DIR "/%s", template));
	char *rest = mg_read_file(path, NULL);
	const char *text = "";

	if (!rest)
		mg_die(MG_EXIT_REFUSED, "cannot read %s: %m", path);
	while (rest) {
		text = mg_text("%s%s", text, strsep(&rest, "@"));
		if (rest)
			text = mg_text("%s%s", text, mg_text_of(values, strsep(&rest, "@")));
	}
	return text;
}

void mg_write_config(const struct mg_cluster *cluster)
{
	json_t *values = mg_must(template_values(cluster));

	for (size_t i = 0; i < ARRAY_SIZE(config_files); i++) {
		const struct config_file *file = &config_files[i];
		const char *path = mg_text("%s/" MG_ETC_DIR "/%s", cluster->dir, file->name);

		if (file->is_joined == cluster->is_joined &&
		    (!file->is_users || access(path, F_OK)))
			mg_make_file(path, fill(file->template, values));
	}
	if (!cluster->is_joined)
		mg_write_policy(cluster);
}

static void link_into_etc(const struct mg_cluster *cluster, const char *name)
{
	mg_make_link(mg_text("%s/" MG_ETC_DIR "/%s", cluster->dir, name),
		     mg_text("/etc/slurm/%s", name));
}

static void cover_hosts_file(const struct mg_cluster *cluster)
{
	const char *hosts = "127.0.0.1 localhost\n";

	mg_for_each_member(member, cluster)
		hosts = mg_text("%s%s %s\n", hosts, mg_member_address(member),
				mg_member_name(cluster, member));
	mg_make_file(HOST_STAGE "/hosts", hosts);
	mg_bind(HOST_STAGE "/hosts", "/etc/hosts", 0);
}

void mg_cover_host_config(const struct mg_cluster *cluster)
{
	char key[MUNGE_KEY_SIZE];

	if (!mg_is_folder("/etc/slurm") || !mg_is_folder("/etc/munge") ||
	    access("/etc/hosts", F_OK))
		mg_die(MG_EXIT_REFUSED, "the host lacks /etc/slurm, /etc/munge or /etc/hosts");
	for (size_t i = 0; i < ARRAY_SIZE(host_folders); i++)
		if (mg_is_folder(host_folders[i]))
			mg_mount_tmpfs(host_folders[i], "mode=755");
	for (size_t i = 0; i < ARRAY_SIZE(config_files); i++)
		if (!config_files[i].is_joined)
			link_into_etc(cluster, config_files[i].name);
	for (size_t i = 0; i < ARRAY_SIZE(policy_links); i++)
		link_into_etc(cluster, policy_links[i]);
	arc4random_buf(key, sizeof(key));
	mg_write_file("/etc/munge/munge.key", key, sizeof(key));
	chmod("/etc/munge/munge.key", 0400);
	cover_hosts_file(cluster);
}
