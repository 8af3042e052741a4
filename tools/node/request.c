// SPDX-License-Identifier: MIT
/* Reads a request, runs its op and sends the answer: see protocol.h. */
#include <sys/socket.h>
#include <unistd.h>

#include "protocol.h"
#include "request.h"

#define MAX_REQUEST_SIZE 8192
#define PATIENCE_SECONDS 10

static int run_request(struct request *request, json_t *message, const struct mg_op *table,
		       size_t count)
{
	const char *op;

	if (json_unpack(message, "{ss s?s s?I s?I s?b s?s s?I}", "op", &op, "text", &request->text,
			"gpu", &request->gpu, "after", &request->after, "flag", &request->flag,
			"name", &request->name, "level", &request->level))
		return mg_fail(&request->why, -EINVAL,
			       "the request is malformed, or longer than %d bytes",
			       MAX_REQUEST_SIZE);
	for (size_t i = 0; i < count; i++)
		if (!strcmp(op, table[i].name))
			return table[i].run(request);
	return mg_fail(&request->why, -EINVAL, "this node does not know the request '%s'", op);
}

static json_t *answer(struct request *request, int ret)
{
	if (!ret)
		return json_pack("{so?}", "result", request->result);
	json_decref(request->result);
	return json_pack("{so si}", "error",
			 json_string(request->why.text) ?: json_string(strerror(-ret)), "status",
			 ret == -EINVAL ? MG_EXIT_USAGE : MG_EXIT_REFUSED);
}

void mg_request_serve(struct mg_node *node, int listener, const struct mg_op *table, size_t count)
{
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	FILE *out = fd < 0 ? NULL : fdopen(fd, "w");
	struct request request = {
		.node = node, .fd = fd, .name = "", .text = "", .level = MG_LOG_INFO
	};
	char text[MAX_REQUEST_SIZE];
	json_t *message, *reply;
	ssize_t size;

	if (!out) {
		close(fd);
		return;
	}
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience));
	size = recv(fd, text, sizeof(text), MSG_WAITALL);
	message = json_loadb(text, max(size, 0l), 0, NULL);
	mg_guest_watch(node);
	mg_services_sync(node);
	reply = answer(&request, run_request(&request, message, table, count));
	mg_services_sync(node);
	if (!request.is_unanswered)
		json_dumpf(reply, out, JSON_COMPACT);
	fclose(out);
	json_decref(reply);
	json_decref(message);
}
