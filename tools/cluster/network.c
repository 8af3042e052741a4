// SPDX-License-Identifier: MIT
/*
 * Each member has a network namespace, with one cable to a switch in the keeper's. Nothing leads
 * to the host's network but the port that the user may ask for, from its loopback to Prometheus.
 */
#include <arpa/inet.h>
#include <poll.h>
#include <sched.h>

#include "cluster.h"

#define SUBNET "10.77.0"
#define PROMETHEUS_PORT 9090

const char *mg_member_address(int member)
{
	return mg_text(SUBNET ".%d", member == MG_HEAD ? MG_MAX_NODES + 1 : member);
}

static void configure(const char *commands)
{
	if (mg_run(MG_WORDS("/bin/sh", "-c", "printf %s \"$0\" | /bin/ip -batch -", commands)))
		mg_die(MG_EXIT_NO_SANDBOX,
		       "cannot make the cluster's network: the kernel needs veth and bridge");
}

static void leave_network(void)
{
	if (unshare(CLONE_NEWNET))
		mg_die(MG_EXIT_NO_SANDBOX, "cannot make a network namespace: %m; " MG_DOCKER_FIX);
}

void mg_make_switch(void)
{
	leave_network();
	configure("link add name switch address 02:00:00:00:00:01 type bridge mcast_snooping 0\n"
		  "link set dev switch addrgenmode none\n"
		  "address add " SUBNET ".254/24 dev switch\n"
		  "link set dev switch up\n");
}

void mg_make_link_to_switch(int member)
{
	leave_network();
	configure(mg_text("link add name eth0 type veth peer name port%d netns 1\n"
			  "link set dev eth0 addrgenmode none\n"
			  "address add %s/24 dev eth0\n"
			  "link set dev eth0 up\n"
			  "link set dev lo up\n",
			  member, mg_member_address(member)));
}

void mg_plug_in(int member)
{
	configure(mg_text("link set dev port%d addrgenmode none\n"
			  "link set dev port%d master switch up\n",
			  member, member));
}

static struct sockaddr_in address_of(const char *host, int port)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(port),
				     .sin_addr.s_addr = inet_addr(host) };
}

int mg_listen_on_loopback(int port)
{
	const struct sockaddr_in address = address_of("127.0.0.1", port);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, (const struct sockaddr *)&address, sizeof(address)) || listen(fd, SOMAXCONN))
		mg_die(MG_EXIT_REFUSED, "cannot listen on port %d of 127.0.0.1: %m", port);
	return fd;
}

void mg_forward_to_prometheus(const struct mg_cluster *cluster, int client)
{
	const struct sockaddr_in address = address_of(mg_member_address(MG_HEAD), PROMETHEUS_PORT);
	int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	struct pollfd ends[] = { { client, POLLIN, 0 }, { server, POLLIN, 0 } };
	char bytes[BUFSIZ];

	if (server < 0 || connect(server, (const struct sockaddr *)&address, sizeof(address)))
		return;
	while (poll(ends, ARRAY_SIZE(ends), -1) > 0) {
		int from = !ends[0].revents;
		ssize_t size = read(ends[from].fd, bytes, sizeof(bytes));

		if (size <= 0 || send(ends[!from].fd, bytes, size, MSG_NOSIGNAL) != size)
			return;
	}
}
