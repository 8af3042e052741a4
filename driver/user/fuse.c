// SPDX-License-Identifier: MIT
/* The FUSE session: mounting it, and reading its requests. */
#include "fuse.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/fuse.h>
#include <sys/stat.h>
#include <unistd.h>

#include "uapi/socket.h"

#define RELEASE_TRIES 100
#define RETRY_NS (10 * NSEC_PER_MSEC)

static void on_init(void *data, struct fuse_conn_info *connection)
{
	struct mg_fuse *fuse = data;

	fuse->has_heard = true;
	/* Releases are background requests, and mg_host_settle() must find them all. */
	connection->max_background = USHRT_MAX;
}

/* libfuse refuses a request for which it has no memory, and Linux never repeats a release. */
static void process_locked(struct mg_fuse *fuse)
{
	const struct fuse_in_header *header = fuse->buffer.mem;

	fuse->has_heard = false;
	for (int try = 0; try < RELEASE_TRIES; try++) {
		fuse_session_process_buf(fuse->session, &fuse->buffer);
		if (header->opcode != FUSE_RELEASE || fuse->has_heard)
			return;
		mg_sleep_ns(RETRY_NS);
	}
}

/* Returns false once somebody has unmounted the tree. */
static bool read_requests(struct mg_fuse *fuse)
{
	int size;

	pthread_mutex_lock(&fuse->read_lock);
	while ((size = fuse_session_receive_buf(fuse->session, &fuse->buffer)) > 0)
		process_locked(fuse);
	pthread_mutex_unlock(&fuse->read_lock);
	return size == -EAGAIN || size == -EINTR || size == -ENOMEM;
}

void mg_fuse_read_requests(struct mg_host *host)
{
	if (host->fuse)
		read_requests(host->fuse);
}

static void on_request(struct mg_source *source)
{
	if (read_requests(container_of(source, struct mg_fuse, source)))
		mg_loop_arm(source);
}

/* The mount has queued the first request. If that is refused, so is all else. */
static bool shake_hands(struct mg_fuse *fuse)
{
	if (fuse_session_receive_buf(fuse->session, &fuse->buffer) > 0)
		fuse_session_process_buf(fuse->session, &fuse->buffer);
	return fuse->has_heard;
}

static void free_session(struct mg_fuse *fuse)
{
	if (fuse->session) {
		fuse_session_unmount(fuse->session);
		fuse_session_destroy(fuse->session);
	}
	free(fuse->buffer.mem);
	free(fuse);
}

const char *mg_fuse_obstacle(void)
{
	if (access("/dev/fuse", F_OK))
		return "there is no /dev/fuse; run 'sudo modprobe fuse', or in Docker add --device /dev/fuse --cap-add SYS_ADMIN";
	if (access("/dev/fuse", R_OK | W_OK))
		return "you may not open /dev/fuse; run 'sudo chmod 666 /dev/fuse'";
	if (geteuid() && access("/etc/mtab", R_OK))
		return "fusermount3 could not unmount it without /etc/mtab; run 'sudo ln -s /proc/self/mounts /etc/mtab'";
	return NULL;
}

/* libfuse says on standard error why a mount failed. */
void mg_fuse_mount(struct mg_host *host)
{
	char *options[] = { "mockgpud", "-ofsname=mockgpu,subtype=mockgpu" }, path[PATH_MAX];
	struct fuse_args args = FUSE_ARGS_INIT(ARRAY_SIZE(options), options);
	struct fuse_lowlevel_ops operations = { .init = on_init };
	const char *obstacle = mg_fuse_obstacle();
	struct mg_fuse *fuse = obstacle ? NULL : calloc(1, sizeof(*fuse));

	if (obstacle)
		fprintf(stderr, "mockgpu: FUSE is not used: %s\n", obstacle);
	if (!fuse)
		return;
	snprintf(path, sizeof(path), "%s/" MG_FUSE_DIR, host->config.dir);
	mkdir(path, 0700);
	mg_fuse_add_name_operations(&operations);
	mg_fuse_add_file_operations(&operations);
	fuse->session = fuse_session_new(&args, &operations, sizeof(operations), fuse);
	fuse_opt_free_args(&args);
	if (!fuse->session || fuse_session_mount(fuse->session, path) || !shake_hands(fuse)) {
		free_session(fuse);
		rmdir(path);
		return;
	}
	fuse->host = host;
	fuse->source =
		(struct mg_source){ .fd = fuse_session_fd(fuse->session), .ready = on_request };
	fcntl(fuse->source.fd, F_SETFL, O_NONBLOCK);
	pthread_mutex_init(&fuse->read_lock, NULL);
	pthread_mutex_init(&fuse->lock, NULL);
	INIT_LIST_HEAD(&fuse->files);
	host->fuse = fuse;
	mg_loop_arm(&fuse->source);
}

void mg_fuse_unmount(struct mg_host *host)
{
	struct mg_fuse *fuse = host->fuse;

	if (!fuse)
		return;
	mg_fuse_release_files(fuse);
	free_session(fuse);
}
