// SPDX-License-Identifier: MIT
/* A cluster's folder: what is stored, who its members are, and whether it is up. */
#include "cluster.h"

#define CLUSTER_FORMAT "mockgpu-cluster"
#define CLUSTER_LAYOUT "{si si sb ss ss si ss ss sO}"
#define SHARES_FORMAT "mockgpu-shares"
#define SHARES_FILE MG_NODES_DIR "/shares.json"

const char *mg_cluster_path(const struct mg_cluster *cluster, const char *name)
{
	return mg_text("%s/%s", cluster->dir, name);
}

const char *mg_tree_file(const char *relative)
{
	static char top[PATH_MAX];

	if (!*top && mg_tree_path(top, MG_SELF, 3, ""))
		mg_die(MG_EXIT_REFUSED, "cannot find our own files: %m");
	return mg_text("%s%s", top, relative);
}

bool mg_cluster_read(struct mg_cluster *cluster, const char *dir)
{
	const char *path = mg_text("%s/" MG_CLUSTER_FILE, dir);
	struct mg_why why;
	json_t *stored;
	int is_joined, ret = mg_state_load(path, CLUSTER_FORMAT, &stored, &why);

	if (ret == -ENOENT || ret == -ENOTDIR)
		return false;
	if (ret)
		mg_die(MG_EXIT_REFUSED, "%s", why.text);
	if (json_unpack(stored, CLUSTER_LAYOUT, "nodes", &cluster->nr_nodes, "gpus",
			&cluster->nr_gpus, "joined", &is_joined, "prefix", &cluster->prefix,
			"address", &cluster->address, "port", &cluster->port, "health_check",
			&cluster->health_check, "recover", &cluster->recover, "shares",
			&cluster->shares))
		mg_die(MG_EXIT_REFUSED, MG_DAMAGED_STATE, path, "a setting is missing");
	cluster->is_joined = is_joined;
	cluster->dir = mg_must(realpath(dir, NULL));
	return true;
}

void mg_cluster_need(struct mg_cluster *cluster, const char *dir)
{
	if (!mg_cluster_read(cluster, dir))
		mg_die(MG_EXIT_REFUSED,
		       "%s holds no cluster: make one with 'mockgpu cluster up %s --nodes N'", dir,
		       dir);
}

static void store(const char *path, const char *format, json_t *content)
{
	struct mg_why why;

	if (!content)
		mg_die(MG_EXIT_USAGE, "an argument is not UTF-8");
	if (mg_state_store(path, format, content, &why))
		mg_die(MG_EXIT_REFUSED, "%s", why.text);
}

void mg_cluster_write(const struct mg_cluster *cluster)
{
	store(mg_cluster_path(cluster, MG_CLUSTER_FILE), CLUSTER_FORMAT,
	      json_pack(CLUSTER_LAYOUT, "nodes", cluster->nr_nodes, "gpus", cluster->nr_gpus,
			"joined", cluster->is_joined, "prefix", cluster->prefix, "address",
			cluster->address, "port", cluster->port, "health_check",
			cluster->health_check, "recover", cluster->recover, "shares",
			cluster->shares));
}

/* The kernel names a lock's holder, and so no stale pid is ever trusted. */
pid_t mg_keeper_of(const struct mg_cluster *cluster)
{
	int fd = open(mg_cluster_path(cluster, MG_KEEPER_LOCK), O_RDONLY | O_CLOEXEC);
	struct flock lock = { .l_type = F_WRLCK };

	if (fd < 0)
		return 0;
	fcntl(fd, F_GETLK, &lock);
	close(fd);
	if (lock.l_type != F_UNLCK && lock.l_pid <= 0)
		mg_die(MG_EXIT_REFUSED, "the cluster in %s was started in another container",
		       cluster->dir);
	return lock.l_type == F_UNLCK ? 0 : lock.l_pid;
}

void mg_cluster_lock(const struct mg_cluster *cluster)
{
	int fd = open(mg_cluster_path(cluster, MG_KEEPER_LOCK), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

	if (fd < 0 || fcntl(fd, F_SETLK, &(struct flock){ .l_type = F_WRLCK }))
		mg_die(MG_EXIT_REFUSED, "cannot lock %s: %m", cluster->dir);
}

void mg_cluster_tidy(const struct mg_cluster *cluster)
{
	mg_remove_tree(mg_cluster_path(cluster, MG_DRILLS_DIR));
	for (char **name = mg_list(mg_cluster_path(cluster, MG_NODES_DIR)); *name; name++) {
		const char *dir = mg_text("%s/" MG_NODES_DIR "/%s", cluster->dir, *name);

		if (!mg_is_folder(dir))
			continue;
		mg_folder_tidy(dir);
		unlink(mg_text("%s/" MG_DRILL_SOCKET, dir));
	}
	unlink(mg_cluster_path(cluster, SHARES_FILE));
}

int mg_first_member(const struct mg_cluster *cluster)
{
	return cluster->is_joined ? 1 : MG_HEAD;
}

const char *mg_member_name(const struct mg_cluster *cluster, int member)
{
	return member == MG_HEAD ? "head" : mg_text("%s%d", cluster->prefix, member);
}

const char *mg_member_dir(const struct mg_cluster *cluster, int member)
{
	return mg_text("%s/" MG_NODES_DIR "/%s", cluster->dir, mg_member_name(cluster, member));
}

int mg_member_parse_or(const struct mg_cluster *cluster, const char *name, const char *advice)
{
	mg_for_each_member(member, cluster)
		if (!strcasecmp(name, mg_member_name(cluster, member)) ||
		    (member != MG_HEAD && !strcmp(name, mg_text("%d", member))))
			return member;
	mg_die(MG_EXIT_USAGE, "there is no node '%s'; choose from %s to %s%s", name,
	       mg_member_name(cluster, 1), mg_member_name(cluster, cluster->nr_nodes), advice);
}

int mg_member_parse(const struct mg_cluster *cluster, const char *name)
{
	return mg_member_parse_or(cluster, name, "");
}

json_t *mg_shares_read(const struct mg_cluster *cluster)
{
	struct mg_why why;
	json_t *shares;

	return mg_state_load(mg_cluster_path(cluster, SHARES_FILE), SHARES_FORMAT, &shares, &why) ?
		       json_object() :
		       shares;
}

/* By its inode, a folder is told from an earlier one of the same name. */
bool mg_shares_add(const struct mg_cluster *cluster, const char *folder)
{
	json_t *shares = mg_shares_read(cluster);
	struct stat status;

	if (stat(folder, &status) || mg_number_of(shares, folder) == (json_int_t)status.st_ino)
		return false;
	store(mg_cluster_path(cluster, SHARES_FILE), SHARES_FORMAT,
	      json_object_set_new(shares, folder, json_integer(status.st_ino)) ? NULL : shares);
	return true;
}
