/* SPDX-License-Identifier: MIT */
/* Names are looked up on the spot, by whoever reads the request; what may sleep goes to the pool. */
#ifndef MG_DRIVER_USER_FUSE_H
#define MG_DRIVER_USER_FUSE_H

#define FUSE_USE_VERSION 35
#include <fuse3/fuse_lowlevel.h>

#include "internal.h"

#define MAX_TRAPPED 64

struct trapped {
	pid_t pid;
	fuse_req_t request; /* NULL until it has made the call */
};

struct mg_fuse {
	struct mg_source source;
	struct mg_host *host;
	struct fuse_session *session;

	/** @read_lock: Held from reading a request until it is queued. Guards down to @trapped. */
	pthread_mutex_t read_lock;
	struct fuse_buf buffer;
	bool has_heard; /* the request in @buffer has reached its operation, if it is a vital one */
	unsigned int nr_trapped;
	struct trapped trapped[MAX_TRAPPED];

	/** @lock: Guards @files, and each one's @poller. */
	pthread_mutex_t lock;
	struct list_head files;
};

static inline struct mg_fuse *fuse_of(fuse_req_t request)
{
	return fuse_req_userdata(request);
}

void mg_fuse_add_name_operations(struct fuse_lowlevel_ops *operations);
void mg_fuse_add_file_operations(struct fuse_lowlevel_ops *operations);
void mg_fuse_release_files(struct mg_fuse *fuse);

#endif
