// SPDX-License-Identifier: MIT
/* mockgpu exporter: an HTTP server that answers one request at a time. */
#include <error.h>
#include <microhttpd.h>
#include <netdb.h>
#include <signal.h>

#include "metrics.h"
#include "tools/node/protocol.h"
#include "uapi/socket.h"
#include "util/error.h"
#include "util/tree.h"

#define DEFAULT_HOST "127.0.0.1"
#define DEFAULT_PORT "9400"
#define IDLE_SECONDS 300u
#define MAX_OWN_WORDS 8

enum {
	OPTION_ADDRESS = 'a',
	OPTION_PORT = 'p',
};

static const struct argp_option options[] = {
	{ "address", OPTION_ADDRESS, "[HOST][:PORT]", 0,
	  "Where to listen (" DEFAULT_HOST ":" DEFAULT_PORT "); 0.0.0.0 is everywhere", 0 },
	{ "listen", OPTION_ADDRESS, NULL, OPTION_ALIAS, NULL, 0 },
	{ "port", OPTION_PORT, "PORT", 0, "The port alone; 0 picks a free one", 0 },
	MG_NODE_OPTIONS(MG_ARGP_OPTION){ 0 },
};

static const char *host = DEFAULT_HOST, *port = DEFAULT_PORT;
static char **run_words;
static int nr_run_words;

static void parse_address(char *text)
{
	char *colon = strrchr(text, ':'), *bracket = strchr(text, ']');

	if (colon && (bracket ? colon > bracket : colon == strchr(text, ':'))) {
		*colon = '\0';
		port = colon + 1;
	}
	if (*text == '[' && bracket) {
		*bracket = '\0';
		text++;
	}
	host = *text ? text : DEFAULT_HOST;
}

static __printf(1, 2) void add_run_word(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (vasprintf(&run_words[nr_run_words++], format, args) < 0)
		error(MG_EXIT_REFUSED, 0, "out of memory");
	va_end(args);
}

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
	if (key == OPTION_ADDRESS) {
		parse_address(argument);
	} else if (key == OPTION_PORT) {
		port = argument;
	} else if (key == ARGP_KEY_END) {
		if (!*port || port[strspn(port, "0123456789")] ||
		    strtoul(port, NULL, 10) > UINT16_MAX)
			argp_error(state, "'%s' is not a port from 0 to %d", port, UINT16_MAX);
	} else if (key > MG_BEFORE_NODE_OPTIONS && key < MG_AFTER_NODE_OPTIONS) {
		const struct argp_option *option = options;

		while (option->key != key)
			option++;
		add_run_word("--%s=%s", option->name, argument);
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* "mockgpu run" knows the node options, and starts a private node if there is none. */
static _Noreturn void start_again_on_a_node(void)
{
	char mockgpu[PATH_MAX];

	if (!mg_tree_path(mockgpu, MG_SELF, 3, "bin/mockgpu")) {
		add_run_word("%s", mockgpu);
		add_run_word("exporter");
		add_run_word("--address=[%s]:%s", host, port);
		execv(mockgpu, run_words);
	}
	error(0, errno, "cannot run mockgpu");
	exit(MG_EXIT_REFUSED);
}

static enum MHD_Result answer(void *unused, struct MHD_Connection *connection, const char *url,
			      const char *method, const char *version, const char *upload,
			      size_t *upload_size, void **state)
{
	unsigned int status = MHD_HTTP_OK;
	struct MHD_Response *response;
	enum MHD_Result result;
	char *text = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return MHD_NO;
	if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
		status = MHD_HTTP_METHOD_NOT_ALLOWED;
	} else if (!strcmp(url, "/metrics")) {
		status = mg_write_metrics(out) ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE;
	} else if (!strcmp(url, "/health")) {
		fputs("OK\n", out);
	} else {
		status = strcmp(url, "/") ? MHD_HTTP_NOT_FOUND : MHD_HTTP_OK;
		fputs("The metrics are at /metrics.\n", out);
	}
	fclose(out);
	response = MHD_create_response_from_buffer(size, text, MHD_RESPMEM_MUST_COPY);
	free(text);
	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE,
				"text/plain; version=0.0.4; charset=utf-8");
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static int open_listener(void)
{
	const struct addrinfo wanted = { .ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV };
	char bound[NI_MAXSERV] = "";
	struct addrinfo *found;
	int ret = getaddrinfo(host, port, &wanted, &found), fd;

	if (ret)
		error(MG_EXIT_USAGE, 0, "cannot listen on '%s': %s", host, gai_strerror(ret));
	fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)) ||
	    bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, found->ai_addr, &found->ai_addrlen))
		error(MG_EXIT_REFUSED, errno, "cannot listen on port %s of %s", port, host);
	getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, bound, sizeof(bound),
		    NI_NUMERICSERV);
	printf(strchr(host, ':') ? "Serving http://[%s]:%s/metrics\n" :
				   "Serving http://%s:%s/metrics\n",
	       host, bound);
	fflush(stdout);
	freeaddrinfo(found);
	return fd;
}

static void serve(int listener)
{
	struct MHD_Daemon *server;
	sigset_t endings;

	sigemptyset(&endings);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGINT);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	server = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer,
				  NULL, MHD_OPTION_LISTEN_SOCKET, listener,
				  MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	if (!server)
		error(MG_EXIT_REFUSED, errno, "cannot start the server");
	sigwait(&endings, &(int){ 0 });
	MHD_stop_daemon(server);
}

int main(int argc, char **argv)
{
	static const struct argp argp = {
		.options = options,
		.parser = parse_option,
		.doc = "Serve the GPUs' metrics to Prometheus\vThey have dcgm-exporter's names and labels. The node is the one that MOCKGPU_NODE names, or else a private one.",
	};
	const char *node = getenv(MG_NODE_VARIABLE);
	int nr_own_words;

	argv[0] = "mockgpu exporter";
	program_invocation_name = "mockgpu";
	argp_err_exit_status = MG_EXIT_USAGE;
	run_words = calloc(argc + MAX_OWN_WORDS, sizeof(*run_words));
	if (!run_words)
		return MG_EXIT_REFUSED;
	add_run_word("mockgpu");
	add_run_word("run");
	nr_own_words = nr_run_words;
	if (argp_parse(&argp, argc, argv, 0, NULL, NULL))
		error(MG_EXIT_REFUSED, 0, "out of memory");
	if (nr_run_words > nr_own_words || ((!node || !*node) && access(MG_INSIDE_NODE, F_OK)))
		start_again_on_a_node();
	if (node && *node && access(node, F_OK))
		error(MG_EXIT_REFUSED, errno, "there is no node in %s", node);
	serve(open_listener());
	return 0;
}
