// SPDX-License-Identifier: MIT
/* Keeps the services' states, their processes and the driver's holders in step: see services.h. */
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "node.h"
#include "protocol.h"

#define PATIENCE_SECONDS 3
#define MANAGER "systemd[1]"

#define HOLDER_OF(id, ...) MG_HOLDER_##id,
static const enum mg_holder holders[] = { MG_SERVICES(HOLDER_OF) };

enum mg_holder mg_service_holder(int id)
{
	return holders[id];
}

u32 mg_services_unmasked(const struct mg_node *node, u32 wanted)
{
	for (int id = 0; id < MG_NR_SERVICES; id++)
		wanted &= node->services.all[id].is_masked ? ~BIT(holders[id]) : ~0u;
	return wanted;
}

static bool is_running(const struct mg_driver_state *driver, int id)
{
	return driver->present & BIT(holders[id]);
}

static void set_state(struct mg_node *node, int id, enum mg_service_state state)
{
	const struct mg_service_type *type = &mg_service_types[id];
	struct mg_service *service = &node->services.all[id];
	struct mg_why line;

	if (service->state == state)
		return;
	service->state = state;
	service->since = time(NULL);
	if (state == MG_SERVICE_FAILED)
		mg_fail(&line, 0, "%s.service: Failed with result '%s'.", type->name,
			service->was_killed ? "signal" : "exit-code");
	else
		mg_fail(&line, 0, "%s %s.service - %s.",
			state == MG_SERVICE_ACTIVE ? "Started" : "Stopped", type->name,
			type->description);
	mg_host_log(node->host, MANAGER, state == MG_SERVICE_FAILED ? MG_LOG_WARNING : MG_LOG_INFO,
		    line.text);
}

/* A descriptor that a starting firmware has a copy of would stay in the epoll. */
static void drop_link(struct mg_node *node, struct mg_service *service)
{
	if (service->link) {
		epoll_ctl(node->services.events, EPOLL_CTL_DEL, service->link, NULL);
		close(service->link);
	}
	service->link = 0;
	service->pid = 0;
}

static void end_process(struct mg_node *node, struct mg_service *service)
{
	int32_t word;

	if (service->link && !shutdown(service->link, SHUT_WR))
		while (recv(service->link, &word, sizeof(word), 0) > 0)
			;
	drop_link(node, service);
}

/* Takes one word from the process, or learns of its end. Returns whether there may be more. */
static bool hear_process(struct mg_node *node, int id, int flags)
{
	struct mg_service *service = &node->services.all[id];
	int32_t word = MG_SERVICE_ENDING;
	ssize_t size = recv(service->link, &word, sizeof(word), flags);

	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return false;
	if (word != MG_SERVICE_ENDING) {
		service->pid = word;
		return true;
	}
	drop_link(node, service);
	service->was_killed = size <= 0;
	if (mg_node_driver(node).present & BIT(holders[id]))
		node->driver->remove_holder(node, holders[id]);
	set_state(node, id, service->was_killed ? MG_SERVICE_FAILED : MG_SERVICE_INACTIVE);
	return false;
}

static void drop_manager(struct mg_services *services)
{
	if (services->manager)
		close(services->manager);
	services->manager = 0;
	timerfd_settime(services->tick, 0, &(struct itimerspec){ 0 }, NULL);
}

/* The tick catches what changes without a request, such as persistence mode set through NVML. */
void mg_services_take_manager(struct mg_node *node, int fd)
{
	const struct itimerspec each_second = { .it_interval.tv_sec = 1, .it_value.tv_sec = 1 };

	drop_manager(&node->services);
	node->services.manager = fd;
	timerfd_settime(node->services.tick, 0, &each_second, NULL);
}

static void start_process(struct mg_node *node, int id)
{
	const struct timeval patience = {
		.tv_sec = PATIENCE_SECONDS * (mg_node_has_guest(node) ? MG_GUEST_SLOWNESS : 1)
	};
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = { 0 };
	char index = id;
	struct msghdr order = { .msg_iov = &(struct iovec){ &index, 1 },
				.msg_iovlen = 1,
				.msg_control = control,
				.msg_controllen = sizeof(control) };
	struct mg_services *services = &node->services;
	int link[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link))
		return;
	*(struct cmsghdr *)control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(int)),
						       .cmsg_level = SOL_SOCKET,
						       .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA((struct cmsghdr *)control), &link[1], sizeof(int));
	if (sendmsg(services->manager, &order, MSG_NOSIGNAL | MSG_DONTWAIT) == 1) {
		setsockopt(link[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
		epoll_ctl(services->events, EPOLL_CTL_ADD, link[0],
			  &(struct epoll_event){ .events = EPOLLIN });
		services->all[id].link = link[0];
		services->all[id].gpus = ~0u;
	} else {
		close(link[0]);
		drop_manager(services);
	}
	close(link[1]);
}

static void direct_process(struct mg_node *node, int id, uint32_t gpus)
{
	struct mg_service *service = &node->services.all[id];

	if (gpus == service->gpus)
		return;
	service->gpus = gpus;
	send(service->link, &gpus, sizeof(gpus), MSG_NOSIGNAL | MSG_DONTWAIT);
	hear_process(node, id, 0);
}

static void forget_boot(struct mg_node *node)
{
	struct mg_services *services = &node->services;

	services->boot = node->boots;
	drop_manager(services);
	for (int id = 0; id < MG_NR_SERVICES; id++) {
		drop_link(node, &services->all[id]);
		services->all[id] = (struct mg_service){ .is_masked = services->all[id].is_masked };
	}
}

void mg_services_sync(struct mg_node *node)
{
	struct mg_driver_state driver;

	if (node->services.boot != node->boots)
		forget_boot(node);
	for (int id = 0; id < MG_NR_SERVICES; id++)
		while (node->services.all[id].link && hear_process(node, id, MSG_DONTWAIT))
			;
	driver = mg_node_driver(node);
	for (int id = 0; id < MG_NR_SERVICES; id++) {
		struct mg_service *service = &node->services.all[id];

		if (!is_running(&driver, id)) {
			end_process(node, service);
			if (service->state == MG_SERVICE_ACTIVE)
				set_state(node, id, MG_SERVICE_FAILED);
			continue;
		}
		service->was_killed = false;
		set_state(node, id, MG_SERVICE_ACTIVE);
		if (!service->link && node->services.manager)
			start_process(node, id);
		if (service->link)
			direct_process(node, id, driver.held_gpus[holders[id]]);
	}
	mg_guest_copy_logs(node);
}

void mg_services_note_stop(struct mg_node *node, int holder)
{
	for (int id = 0; id < MG_NR_SERVICES; id++) {
		if (holders[id] != (enum mg_holder)holder)
			continue;
		end_process(node, &node->services.all[id]);
		set_state(node, id, MG_SERVICE_INACTIVE);
	}
}
