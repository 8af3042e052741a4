// SPDX-License-Identifier: MIT
/* The ops of the control socket. */
#include <sys/epoll.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "request.h"

static int check_gpu(struct request *request)
{
	unsigned int count = request->node->settings.nr_gpus;

	if (request->gpu >= 0 && request->gpu < count)
		return 0;
	mg_fail(&request->why, 0, "there is no GPU %lld; choose from:", request->gpu);
	for (unsigned int gpu = 0; gpu < count; gpu++)
		mg_why_add(&request->why, "%s %u", gpu ? "," : "", gpu);
	return -EINVAL;
}

static int op_status(struct request *request)
{
	request->result = mg_node_status(request->node);
	return 0;
}

/* Unlike a status, these two never wait for a GPU. */
static int op_boot(struct request *request)
{
	request->result = json_integer(request->node->boots);
	return 0;
}

static int op_boards(struct request *request)
{
	request->result = json_array();
	for (unsigned int gpu = 0; gpu < request->node->settings.nr_gpus; gpu++)
		json_array_append_new(request->result, mg_node_describe_board(request->node, gpu));
	return 0;
}

static int op_log(struct request *request)
{
	request->result = mg_node_log(request->node, request->after, request->flag);
	return 0;
}

static int op_inject(struct request *request)
{
	struct mg_fault_spec spec;
	int ret =
		mg_spec_parse(request->text, request->node->settings.nr_gpus, &spec, &request->why);

	/* With the flag it is only checked. */
	if (ret || request->flag)
		return ret ?: mg_node_check_fault(request->node, &spec, &request->why);
	request->result = mg_spec_describe(&spec);
	return mg_node_inject(request->node, &spec, &request->why);
}

static int op_reset(struct request *request)
{
	return check_gpu(request) ?: mg_node_reset(request->node, request->gpu, &request->why);
}

static int op_reload(struct request *request)
{
	return mg_node_reload(request->node, &request->why);
}

static int op_reboot(struct request *request)
{
	return mg_node_reboot(request->node, request->flag ? MG_REMEDY_COLD : MG_REMEDY_REBOOT,
			      MG_NO_GPU, &request->why);
}

static int op_replace(struct request *request)
{
	return check_gpu(request) ?:
		       mg_node_reboot(request->node, MG_REMEDY_COLD, request->gpu, &request->why);
}

static int switch_holder(struct request *request, bool is_module)
{
	int holder = mg_holder_parse(request->text, is_module, &request->why);

	if (holder < 0)
		return holder;
	return (request->flag ? mg_node_add_holder : mg_node_remove_holder)(request->node, holder,
									    &request->why);
}

static int op_module(struct request *request)
{
	return switch_holder(request, true);
}

static int op_service(struct request *request)
{
	return switch_holder(request, false);
}

static int op_sandbox(struct request *request)
{
	if (mg_node_has_guest(request->node) && request->flag)
		return mg_fail(&request->why, -EINVAL,
			       "the node is in a guest, which has no network");
	if (mg_node_has_guest(request->node))
		return mg_guest_enter(request->node, request->text, &request->result,
				      &request->why);
	return mg_node_open_sandbox(request->node, request->flag, request->text, &request->result,
				    &request->why);
}

/* With the flag, starts a guest that ends with the caller, unless there is one; true if it did. */
static int op_guest(struct request *request)
{
	struct mg_node *node = request->node;
	socklen_t size = sizeof(struct ucred);
	struct ucred caller;
	int ret;

	request->result = json_boolean(request->flag != mg_node_has_guest(node));
	if (json_is_false(request->result))
		return 0;
	if (node->guest.user) {
		epoll_ctl(node->services.events, EPOLL_CTL_DEL, node->guest.user, NULL);
		close(node->guest.user);
	}
	node->guest.user = 0;
	if (!request->flag)
		return mg_node_move(node, NULL, &request->why);
	ret = getsockopt(request->fd, SOL_SOCKET, SO_PEERCRED, &caller, &size) ?:
		      pidfd_open(caller.pid, 0);
	if (ret < 0)
		return mg_fail(&request->why, -ESRCH, "cannot watch the guest's user: %m");
	node->guest.user = ret;
	epoll_ctl(node->services.events, EPOLL_CTL_ADD, ret,
		  &(struct epoll_event){ .events = EPOLLIN | EPOLLONESHOT });
	return mg_node_move(node, request->text, &request->why);
}

static int op_down(struct request *request)
{
	request->node->is_stopping = true;
	return 0;
}

static const struct mg_op ops[] = { OP(status),	 OP(boot),   OP(boards),  OP(log),     OP(inject),
				    OP(reset),	 OP(reload), OP(reboot),  OP(replace), OP(module),
				    OP(service), OP(down),   OP(sandbox), OP(guest) };

void mg_control_serve(struct mg_node *node, int listener)
{
	mg_request_serve(node, listener, ops, ARRAY_SIZE(ops));
}
