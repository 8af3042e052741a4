// SPDX-License-Identifier: MIT
/* An open device file: one in the FUSE tree, or a connection that stands for one. */
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <fcntl.h>
#include <unistd.h>

#include "internal.h"
#include "util/list.h"

struct mg_dev {
	struct list_head node;
	unsigned int minor;
	bool is_socket;
	int fd; /* -1 in a forked child */
	pthread_mutex_t lock; /* a socket carries one request at a time */
};

static struct {
	pthread_once_t once;
	pthread_mutex_t lock;
	struct list_head list;
	bool has_fuse; /* once it is known to */
} devices = { PTHREAD_ONCE_INIT, PTHREAD_MUTEX_INITIALIZER, LIST_HEAD_INIT(devices.list), false };

static void lock_devices(void)
{
	pthread_mutex_lock(&devices.lock);
}

static void unlock_devices(void)
{
	pthread_mutex_unlock(&devices.lock);
}

/* Or a worker that a program forks would go on holding the GPU in its dead parent's name. */
static void close_in_child(void)
{
	struct mg_dev *dev;

	list_for_each_entry(dev, &devices.list, node) {
		close(dev->fd);
		dev->fd = -1;
		pthread_mutex_init(&dev->lock, NULL);
	}
	unlock_devices();
}

static void watch_forks(void)
{
	pthread_atfork(lock_devices, unlock_devices, close_in_child);
}

static int open_in_tree(unsigned int minor)
{
	char name[16], path[PATH_MAX + 32];
	int fd;

	snprintf(name, sizeof(name), "%u", minor);
	snprintf(path, sizeof(path), "%s/" MG_FUSE_DIR "/dev/nvidia%s", mg_node_folder(),
		 minor == MG_MINOR_CTL ? "ctl" :
		 minor == MG_MINOR_UVM ? "-uvm" :
					 name);
	fd = TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CLOEXEC));
	return fd < 0 ? mg_errno() : fd;
}

/* The tree may be mounted and still be out of our sight, in another mount namespace. */
static bool is_out_of_reach(int error)
{
	return error == -ENOENT || error == -EACCES || error == -ENOTCONN;
}

static int open_anew(struct mg_dev *dev)
{
	struct mg_socket_message message = { .op = MG_SOCKET_TRANSPORT };
	bool is_guest = mg_node_is_guest();
	int socket,
		ret = is_guest || READ_ONCE(devices.has_fuse) ? open_in_tree(dev->minor) : -ENOENT;

	dev->is_socket = false;
	if (is_guest || !is_out_of_reach(ret))
		return ret;
	socket = mg_node_connect();
	if (socket < 0)
		return socket;
	if (mg_node_request(socket, &message, 0, NULL) == 1)
		ret = open_in_tree(dev->minor);
	dev->is_socket = is_out_of_reach(ret);
	WRITE_ONCE(devices.has_fuse, !dev->is_socket);
	if (dev->is_socket) {
		message.op = MG_SOCKET_OPEN;
		message.argument = dev->minor;
		ret = mg_node_request(socket, &message, 0, NULL) ?: socket;
	}
	if (ret != socket)
		close(socket);
	return ret;
}

int mg_dev_open(unsigned int minor, struct mg_dev **result)
{
	struct mg_dev *dev = calloc(1, sizeof(*dev));
	int ret;

	if (!dev)
		return -ENOMEM;
	pthread_once(&devices.once, watch_forks);
	mg_detail.text[0] = '\0';
	dev->minor = minor;
	ret = dev->fd = open_anew(dev);
	if (ret < 0) {
		free(dev);
		if (ret == -ENXIO && minor >= MG_MINOR_CTL)
			return mg_fail(&mg_detail, ret, "the node's driver is not loaded");
		return *mg_detail.text ?
			       ret :
			       mg_fail(&mg_detail, ret, "cannot open device %u of the node: %s",
				       minor, strerror(-ret));
	}
	pthread_mutex_init(&dev->lock, NULL);
	lock_devices();
	list_add(&dev->node, &devices.list);
	unlock_devices();
	*result = dev;
	return 0;
}

int mg_dev_fd(const struct mg_dev *dev)
{
	return dev->fd;
}

void mg_dev_close(struct mg_dev *dev)
{
	lock_devices();
	list_del(&dev->node);
	close(dev->fd);
	unlock_devices();
	free(dev);
}

static int ioctl_on_socket(int socket, unsigned long command, void *argument)
{
	struct mg_socket_message message = { .op = MG_SOCKET_IOCTL, .argument = command };
	size_t size = _IOC_SIZE(command);
	int ret;

	if (size > sizeof(message.data))
		return -ENOTTY;
	if (_IOC_DIR(command) & _IOC_WRITE)
		memcpy(message.data, argument, size);
	ret = mg_node_request(socket, &message, size, NULL);
	if (!ret && _IOC_DIR(command) & _IOC_READ)
		memcpy(argument, message.data, size);
	return ret;
}

int mg_dev_ioctl(struct mg_dev *dev, unsigned long command, void *argument)
{
	bool in_tree;
	int ret = -ENODEV;

	pthread_mutex_lock(&dev->lock);
	/* A monitor works on in a forked child; nothing that computes does. */
	if (dev->fd < 0 && dev->minor == MG_MINOR_CTL)
		dev->fd = max(open_anew(dev), -1);
	in_tree = dev->fd >= 0 && !dev->is_socket;
	if (dev->fd >= 0 && dev->is_socket)
		ret = ioctl_on_socket(dev->fd, command, argument);
	pthread_mutex_unlock(&dev->lock);
	if (in_tree)
		ret = TEMP_FAILURE_RETRY(ioctl(dev->fd, command, argument)) ? mg_errno() : 0;
	return ret == -ENOTCONN || ret == -ECONNABORTED ? -ENODEV : ret;
}

/* Over a socket, a notice that is waiting is dropped by the next request. */
int mg_dev_poll(struct mg_dev *dev, int timeout_ms)
{
	struct pollfd readable = { dev->fd, POLLIN, 0 };

	return poll(&readable, 1, timeout_ms) ? 0 : -ETIMEDOUT;
}
