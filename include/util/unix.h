/* SPDX-License-Identifier: MIT */
/* Unix sockets in a node's folder, whose path may be longer than a socket's address can hold. */
#ifndef MG_UTIL_UNIX_H
#define MG_UTIL_UNIX_H

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "util/error.h"

/* Listens on @dir/@name, replacing what is there, or connects to it. Returns the socket or -errno. */
static inline int mg_unix_socket(const char *dir, const char *name, int type, bool listens)
{
	int folder = open(dir, O_PATH | O_DIRECTORY | O_CLOEXEC), fd, ret;
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct sockaddr *where = (const struct sockaddr *)&address;

	if (folder < 0)
		return mg_errno();
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/thread-self/fd/%d/%s", folder,
		 name);
	if (listens)
		unlinkat(folder, name, 0);
	fd = ret = socket(AF_UNIX, type | SOCK_CLOEXEC, 0);
	if (fd < 0 || (listens ? bind(fd, where, sizeof(address)) || listen(fd, SOMAXCONN) :
				 TEMP_FAILURE_RETRY(connect(fd, where, sizeof(address)))))
		ret = mg_errno();
	if (ret < 0 && fd >= 0)
		close(fd);
	close(folder);
	return ret;
}

#endif
