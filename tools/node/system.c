// SPDX-License-Identifier: MIT
/*
 * The system socket, behind the node's own commands. It speaks as the control socket does, but
 * offers only what root on a real node could do and see: no injection, no truth, no history.
 */
#include <sys/epoll.h>
#include <sys/timerfd.h>

#include "request.h"
#include "util/history.h"

static json_t *describe_modules(struct mg_node *node)
{
	const struct mg_driver_state driver = mg_node_driver(node);
	json_t *modules = json_object();

	for (int module = 0; module <= MG_MODULE_NVIDIA; module++) {
		const struct mg_holder_type *type = &mg_holder_types[module];
		const char *needs =
			mg_holder_types[__builtin_ctz(type->needs | BIT(MG_MODULE_NVIDIA))].name;
		bool is_loaded = driver.present & BIT(module);
		unsigned int count = is_loaded ? driver.refcounts[module] : 0;
		u32 holders = is_loaded ? driver.users[module] : 0;
		json_t *users;

		if (!type->is_module)
			continue;
		users = json_array();
		for (int user = 0; user < MG_NR_HOLDERS; user++)
			if (holders & BIT(user) && mg_holder_types[user].is_module)
				json_array_append_new(users,
						      json_string(mg_holder_types[user].name));
		json_object_set_new(modules, type->name,
				    json_pack("{sb si so ss?}", "loaded", is_loaded, "refcount",
					      count, "users", users, "needs",
					      module == MG_MODULE_NVIDIA ? NULL : needs));
	}
	return modules;
}

static json_t *describe_services(struct mg_node *node)
{
	json_t *services = json_array();

	for (int id = 0; id < MG_NR_SERVICES; id++) {
		const struct mg_service *service = &node->services.all[id];
		bool is_enabled = node->settings.holders & BIT(mg_service_holder(id));

		json_array_append_new(services,
				      json_pack("{si sI sb sb sb si}", "state", service->state,
						"since", (json_int_t)service->since, "enabled",
						is_enabled, "masked", service->is_masked, "killed",
						service->was_killed, "pid", service->pid));
	}
	return services;
}

static int op_state(struct request *request)
{
	struct mg_node *node = request->node;

	mg_host_settle(node->host);
	request->result =
		json_pack("{si ss so so}", "boot", node->boots, "boot_id", node->boot_id, "modules",
			  describe_modules(node), "services", describe_services(node));
	return 0;
}

static int op_module(struct request *request)
{
	int module = mg_holder_parse(request->name, true, &request->why);

	if (module < 0)
		return module;
	return (request->flag ? mg_node_add_holder : mg_node_remove_holder)(request->node, module,
									    &request->why);
}

static int parse_service(struct request *request)
{
	for (int id = 0; id < MG_NR_SERVICES; id++)
		if (!strcmp(request->name, mg_service_types[id].name))
			return id;
	return mg_fail(&request->why, -EINVAL, "there is no such service");
}

static int op_run(struct request *request)
{
	int id = parse_service(request);

	if (id < 0)
		return id;
	return (request->flag ? mg_node_add_holder : mg_node_remove_holder)(
		request->node, mg_service_holder(id), &request->why);
}

static int op_enable(struct request *request)
{
	u32 *holders = &request->node->settings.holders;
	int id = parse_service(request);

	if (id < 0)
		return id;
	*holders &= ~BIT(mg_service_holder(id));
	*holders |= request->flag ? BIT(mg_service_holder(id)) : 0;
	return 0;
}

static int op_mask(struct request *request)
{
	int id = parse_service(request);

	if (id >= 0)
		request->node->services.all[id].is_masked = request->flag;
	return min(id, 0);
}

static int op_forgive(struct request *request)
{
	int id = parse_service(request);

	if (id >= 0 && request->node->services.all[id].state == MG_SERVICE_FAILED)
		request->node->services.all[id].state = MG_SERVICE_INACTIVE;
	return min(id, 0);
}

static int op_manage(struct request *request)
{
	int fd = fcntl(request->fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);

	if (fd < 0)
		return mg_fail(&request->why, mg_errno(), "cannot keep the connection: %m");
	mg_services_take_manager(request->node, fd);
	request->is_unanswered = true;
	return 0;
}

static int op_reboot(struct request *request)
{
	return mg_node_reboot(request->node, request->flag ? MG_REMEDY_COLD : MG_REMEDY_REBOOT,
			      MG_NO_GPU, &request->why);
}

static int op_journal(struct request *request)
{
	struct mg_log_line line = { .number = request->after };

	request->result = json_array();
	while (mg_host_read_log(request->node->host, line.number, &line)) {
		if (*line.source == '.')
			continue;
		if (request->flag && !mg_node_has_guest(request->node))
			mg_log_line_localize(&line);
		json_array_append_new(request->result, mg_log_line_describe(&line));
	}
	return 0;
}

static int op_clear(struct request *request)
{
	mg_host_note(request->node->host, MG_HISTORY_COMMAND, "dmesg --clear");
	mg_host_clear_kmsg(request->node->host);
	return 0;
}

/* Remedies and faults are noted by the node alone, where they happen. */
static int op_note(struct request *request)
{
	const char *source = request->name;
	bool is_own = !*source || *source == '.' || !strcmp(source, MG_KERNEL_SOURCE);

	if (is_own && strcmp(source, MG_HISTORY_COMMAND) != 0 &&
	    strcmp(source, MG_HISTORY_UNSUPPORTED) != 0)
		return mg_fail(&request->why, -EINVAL, "the tag '%s' is kept for the node", source);
	mg_host_log(request->node->host, source, request->level & 7, request->text);
	return 0;
}

static const struct mg_op ops[] = { OP(state),	 OP(module),  OP(run),	  OP(enable),
				    OP(mask),	 OP(forgive), OP(manage), OP(reboot),
				    OP(journal), OP(clear),   OP(note) };

int mg_system_start(struct mg_node *node, struct mg_why *why)
{
	struct mg_services *services = &node->services;
	struct epoll_event readable = { .events = EPOLLIN };

	services->listener =
		mg_unix_socket(node->dir, MG_SYSTEM_SOCKET, SOCK_STREAM | SOCK_NONBLOCK, true);
	if (services->listener < 0)
		return mg_fail(why, services->listener, "cannot make a socket in %s: %s", node->dir,
			       strerror(-services->listener));
	services->events = epoll_create1(EPOLL_CLOEXEC);
	services->tick = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	if (epoll_ctl(services->events, EPOLL_CTL_ADD, services->listener, &readable) ||
	    epoll_ctl(services->events, EPOLL_CTL_ADD, services->tick, &readable))
		return mg_fail(why, mg_errno(), "cannot watch the node's services: %m");
	return 0;
}

void mg_system_serve(struct mg_node *node)
{
	uint64_t ticks;

	TEMP_FAILURE_RETRY(read(node->services.tick, &ticks, sizeof(ticks)));
	mg_guest_watch(node);
	mg_services_sync(node);
	mg_request_serve(node, node->services.listener, ops, ARRAY_SIZE(ops));
}
