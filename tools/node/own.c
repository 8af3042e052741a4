// SPDX-License-Identifier: MIT
/* The driver that runs in the daemon itself. */
#include "node.h"

static void describe(struct mg_node *node, struct mg_driver_state *state)
{
	if (mg_host_driver(node->host))
		mg_driver_describe(mg_host_driver(node->host), state);
}

static int load(struct mg_node *node)
{
	return mg_host_load(node->host);
}

static int unload(struct mg_node *node, u32 along)
{
	return mg_host_unload(node->host, along);
}

static void add_holder(struct mg_node *node, enum mg_holder holder)
{
	mg_holder_add(mg_host_driver(node->host), holder);
}

static int remove_holder(struct mg_node *node, enum mg_holder holder)
{
	return mg_holder_remove(mg_host_driver(node->host), holder);
}

static void set_version(struct mg_node *node, const char *version)
{
	mg_driver_set_version(mg_host_driver(node->host), version);
}

static void catch_up(struct mg_node *node, unsigned int gpu)
{
	mg_driver_catch_up(mg_host_driver(node->host), gpu);
}

static void probe_again(struct mg_node *node, unsigned int gpu)
{
	mg_host_probe_again(node->host, gpu);
}

static int control(struct mg_node *node, unsigned int command, void *argument)
{
	return mg_host_ioctl(node->host, command, argument);
}

static unsigned int users(struct mg_node *node, unsigned int minor,
			  struct mg_task tasks[MG_MAX_LISTED_USERS])
{
	return mg_host_users(node->host, minor, tasks, MG_MAX_LISTED_USERS);
}

const struct mg_driver_ops mg_own_driver = { describe,	    load,	 unload,   add_holder,
					     remove_holder, set_version, catch_up, probe_again,
					     control,	    users };
