// SPDX-License-Identifier: MIT
/* Either end of the wire: see wire.h. */
#include "wire.h"

#include <poll.h>
#include <pty.h>
#include <sys/ioctl.h>

#include "tools/node/protocol.h"
#include "tools/sandbox/guest.h"
#include "util/list.h"
#include "util/unix.h"

#define CHUNK (32 << 10)
/* How far a channel's sender may be ahead of its reader. */
#define WINDOW (8 * CHUNK)
/* More than a pipe holds, and an end to a background process that floods it. */
#define LAST_CHUNKS 64
#define LINK_ID 0

/* What stands for a passed descriptor, to whoever receives it. */
enum shape {
	NOTHING,
	PACKETS,
	BYTES,
	SOURCE,
	SINK,
	SAME, /* as the one before, as after 2>&1 */
	TERMINAL, /* only its modes and size */
};

struct attachment {
	uint32_t id, shape;
	struct termios modes;
	struct winsize size;
};

enum verb {
	DATA,
	END, /* no more data will come */
	GONE, /* no more is wanted */
	TAKEN, /* value: how many bytes the reader has had */
	CONNECT, /* value: a door */
};

/* Its attachments follow, then its data. */
struct frame {
	uint32_t id, verb, value;
	uint32_t nr_attached, size;
};

struct parcel {
	struct list_head node;
	uint64_t number; /* in the order of arrival, across channels */
	bool is_end;
	unsigned int nr_fds;
	int fds[MG_MESSAGE_FDS];
	size_t size, done;
	char data[];
};

struct channel {
	struct list_head node;
	uint32_t id, parent; /* on which it was passed; LINK_ID if on none */
	int fd;
	bool is_socket; /* of ours, with both directions */
	bool reads, writes;
	size_t ahead, taken;
	struct list_head parcels;
};

struct buffer {
	char *bytes;
	size_t start, end, room;
};

static const struct mg_wire *wire;
static struct list_head channels = LIST_HEAD_INIT(channels);
static size_t nr_channels;
static uint32_t last_id;
static struct buffer incoming, outgoing;

static void *must(void *allocated)
{
	if (!allocated)
		mg_give_up("out of memory");
	return allocated;
}

static char *make_room(struct buffer *buffer, size_t size)
{
	if (buffer->start && buffer->end + size > buffer->room) {
		memmove(buffer->bytes, buffer->bytes + buffer->start, buffer->end - buffer->start);
		buffer->end -= buffer->start;
		buffer->start = 0;
	}
	if (buffer->end + size > buffer->room) {
		buffer->room = 2 * (buffer->end + size);
		buffer->bytes = must(realloc(buffer->bytes, buffer->room));
	}
	return buffer->bytes + buffer->end;
}

static void put(const void *bytes, size_t size)
{
	memcpy(make_room(&outgoing, size), bytes, size);
	outgoing.end += size;
}

static void say(uint32_t id, enum verb verb, uint32_t value)
{
	put(&(struct frame){ .id = id, .verb = verb, .value = value }, sizeof(struct frame));
}

/* The host's are even and the guest's odd. */
static uint32_t new_id(void)
{
	return 2 * ++last_id + wire->is_guest;
}

static void add_channel(uint32_t id, uint32_t parent, int fd, bool reads, bool writes)
{
	struct channel *channel = must(calloc(1, sizeof(*channel)));

	*channel = (struct channel){ .id = id,
				     .parent = parent,
				     .fd = fd,
				     .is_socket = reads && writes && !isatty(fd),
				     .reads = reads,
				     .writes = writes };
	INIT_LIST_HEAD(&channel->parcels);
	list_add_tail(&channel->node, &channels);
	nr_channels++;
}

static struct channel *find_channel(uint32_t id)
{
	struct channel *channel;

	list_for_each_entry(channel, &channels, node)
		if (channel->id == id)
			return channel;
	return NULL;
}

static void free_parcel(struct parcel *parcel)
{
	while (parcel->nr_fds)
		close(parcel->fds[--parcel->nr_fds]);
	free(parcel);
}

static void stop_writing(struct channel *channel)
{
	struct parcel *parcel, *next;

	list_for_each_entry_safe(parcel, next, &channel->parcels, node)
		free_parcel(parcel);
	INIT_LIST_HEAD(&channel->parcels);
	channel->writes = false;
}

static void refuse_more(struct channel *channel)
{
	stop_writing(channel);
	say(channel->id, GONE, 0);
}

static bool is_same_file(int one, int other)
{
	struct stat a, b;

	return !fstat(one, &a) && !fstat(other, &b) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Only a spawn has four descriptors: the three streams, and its words. */
static enum shape shape_of(const struct mg_message *message, const int *fds, unsigned int count,
			   unsigned int i)
{
	socklen_t size = sizeof(int);
	int type;

	if (count < MG_MESSAGE_FDS && isatty(fds[i]))
		return BYTES;
	if (count < MG_MESSAGE_FDS)
		return getsockopt(fds[i], SOL_SOCKET, SO_TYPE, &type, &size) ? NOTHING : PACKETS;
	if (message->value & MG_SPAWN_TERMINAL && isatty(fds[i]))
		return TERMINAL;
	if (i == STDERR_FILENO && is_same_file(fds[i], fds[STDOUT_FILENO]))
		return SAME;
	return i == STDOUT_FILENO || i == STDERR_FILENO ? SINK : SOURCE;
}

/* A terminal's other readers may take what a poll has promised, and its flags are theirs too. */
static int without_waiting(int terminal)
{
	char path[32];
	int again;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", terminal);
	again = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
	close(terminal);
	return again;
}

/* Takes @fd. */
static struct attachment attach(uint32_t parent, int fd, enum shape shape)
{
	struct attachment attachment = { .id = new_id(), .shape = shape };

	if (shape == TERMINAL) {
		tcgetattr(fd, &attachment.modes);
		ioctl(fd, TIOCGWINSZ, &attachment.size);
	}
	if (shape == SOURCE && isatty(fd))
		fd = without_waiting(fd);
	if (shape == BYTES)
		fcntl(fd, F_SETFL, O_NONBLOCK);
	if (shape >= PACKETS && shape <= SINK)
		add_channel(attachment.id, parent, fd, shape != SINK, shape != SOURCE);
	else
		close(fd);
	return attachment;
}

/* Returns the descriptor to pass on. */
static int stand_in(uint32_t parent, const struct attachment *attachment, int before)
{
	int ends[2] = { -1, -1 };
	bool is_sink = attachment->shape == SINK;

	switch (attachment->shape) {
	case PACKETS:
	case BYTES:
		socketpair(AF_UNIX,
			   (attachment->shape == BYTES ? SOCK_STREAM : SOCK_SEQPACKET) |
				   SOCK_CLOEXEC,
			   0, ends);
		add_channel(attachment->id, parent, ends[1], true, true);
		return ends[0];
	case SOURCE:
	case SINK:
		if (!pipe2(ends, O_CLOEXEC))
			fcntl(ends[!is_sink], F_SETFL, O_NONBLOCK);
		add_channel(attachment->id, parent, ends[!is_sink], is_sink, !is_sink);
		return ends[is_sink];
	case SAME:
		return before < 0 ? before : dup(before);
	case TERMINAL:
		/* A master answers for its slave's modes, and needs no slave to be open. */
		if (!openpty(&ends[0], &ends[1], NULL, &attachment->modes, &attachment->size))
			close(ends[1]);
		return ends[0];
	default:
		return open("/dev/null", O_RDWR | O_CLOEXEC);
	}
}

static ssize_t receive(struct channel *channel, void *data, int *fds, unsigned int *nr_fds)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(MG_MESSAGE_FDS * sizeof(int))];
	struct msghdr packet = { .msg_iov = &(struct iovec){ data, CHUNK },
				 .msg_iovlen = 1,
				 .msg_control = control,
				 .msg_controllen = sizeof(control) };
	const struct cmsghdr *rights;
	ssize_t size;

	if (!channel->is_socket)
		return read(channel->fd, data, CHUNK);
	size = recvmsg(channel->fd, &packet, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
	rights = size > 0 ? CMSG_FIRSTHDR(&packet) : NULL;
	if (rights) {
		*nr_fds = (rights->cmsg_len - CMSG_LEN(0)) / sizeof(int);
		memcpy(fds, CMSG_DATA(rights), *nr_fds * sizeof(int));
	}
	return size;
}

/* Returns whether there may be more. */
static bool forward(struct channel *channel)
{
	static union {
		struct mg_message message;
		char bytes[CHUNK];
	} data;
	struct frame frame = { .id = channel->id, .verb = DATA };
	struct attachment attached[MG_MESSAGE_FDS];
	enum shape shapes[MG_MESSAGE_FDS];
	int fds[MG_MESSAGE_FDS];
	ssize_t size = receive(channel, &data, fds, &frame.nr_attached);

	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return false;
	if (size <= 0) {
		channel->reads = false;
		say(channel->id, END, 0);
		return false;
	}
	for (unsigned int i = 0; i < frame.nr_attached; i++)
		shapes[i] = shape_of(&data.message, fds, frame.nr_attached, i);
	for (unsigned int i = 0; i < frame.nr_attached; i++)
		attached[i] = attach(channel->id, fds[i], shapes[i]);
	frame.size = size;
	channel->ahead += size;
	put(&frame, sizeof(frame));
	put(attached, frame.nr_attached * sizeof(*attached));
	put(&data, size);
	return true;
}

static bool is_child(const struct channel *channel, const struct channel *parent)
{
	return parent->id != LINK_ID && channel->parent == parent->id;
}

/* What a command has written leaves the guest before the word of its end does, and arrives so. */
static void forward_in_order(struct channel *channel)
{
	struct channel *child;

	list_for_each_entry(child, &channels, node)
		if (wire->is_guest && is_child(child, channel))
			for (int i = 0; i < LAST_CHUNKS && child->reads && forward(child); i++)
				;
	forward(channel);
}

static bool may_deliver(const struct channel *channel, uint64_t number)
{
	const struct channel *child;

	list_for_each_entry(child, &channels, node)
		if (!wire->is_guest && is_child(child, channel) && !list_empty(&child->parcels) &&
		    list_first_entry(&child->parcels, struct parcel, node)->number < number)
			return false;
	return true;
}

static ssize_t transmit(struct channel *channel, struct parcel *parcel)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(parcel->fds))] = { 0 };
	struct iovec rest = { parcel->data + parcel->done, parcel->size - parcel->done };
	size_t size = parcel->done ? 0 : parcel->nr_fds * sizeof(int);
	const struct msghdr packet = { .msg_iov = &rest,
				       .msg_iovlen = 1,
				       .msg_control = control,
				       .msg_controllen = size ? CMSG_SPACE(size) : 0 };

	/* The user's own streams may block, but not for this much after a poll. */
	if (!channel->is_socket)
		return write(channel->fd, rest.iov_base,
			     wire->is_guest ? rest.iov_len : min(rest.iov_len, (size_t)PIPE_BUF));
	*(struct cmsghdr *)control = (struct cmsghdr){ .cmsg_len = CMSG_LEN(size),
						       .cmsg_level = SOL_SOCKET,
						       .cmsg_type = SCM_RIGHTS };
	memcpy(CMSG_DATA((struct cmsghdr *)control), parcel->fds, size);
	return sendmsg(channel->fd, &packet, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void deliver(struct channel *channel)
{
	struct parcel *parcel = list_first_entry(&channel->parcels, struct parcel, node);
	ssize_t size;

	if (parcel->is_end) {
		if (channel->is_socket)
			shutdown(channel->fd, SHUT_WR);
		stop_writing(channel);
		return;
	}
	size = transmit(channel, parcel);
	if (size < 0) {
		if (errno != EAGAIN && errno != EINTR)
			refuse_more(channel);
		return;
	}
	parcel->done += size;
	channel->taken += size;
	if (channel->taken >= WINDOW / 2) {
		say(channel->id, TAKEN, channel->taken);
		channel->taken = 0;
	}
	if (parcel->done == parcel->size) {
		list_del(&parcel->node);
		free_parcel(parcel);
	}
}

/* The terminal's master stays here, so this message is not for the init. */
static bool resize_terminal(const struct channel *channel, const struct parcel *parcel)
{
	const struct channel *child;
	struct mg_message message;
	bool is_done = false;

	if (parcel->size != sizeof(message))
		return false;
	memcpy(&message, parcel->data, sizeof(message));
	list_for_each_entry(child, &channels, node)
		if (is_child(child, channel) && message.kind == MG_MESSAGE_RESIZE)
			is_done |=
				!ioctl(child->fd, TIOCSWINSZ,
				       &(struct winsize){ .ws_row = (uint32_t)message.value >> 16,
							  .ws_col = message.value });
	return is_done;
}

static void take_parcel(struct channel *channel, const struct frame *frame, const char *rest)
{
	static uint64_t nr_parcels;
	struct parcel *parcel = must(calloc(1, sizeof(*parcel) + frame->size));
	int fd = -1;

	parcel->number = ++nr_parcels;
	parcel->is_end = frame->verb == END;
	parcel->size = frame->size;
	while (parcel->nr_fds < frame->nr_attached) {
		struct attachment attachment;

		memcpy(&attachment, rest, sizeof(attachment));
		rest += sizeof(attachment);
		parcel->fds[parcel->nr_fds++] = fd = stand_in(frame->id, &attachment, fd);
	}
	memcpy(parcel->data, rest, parcel->size);
	if (channel && channel->writes && !(wire->is_guest && resize_terminal(channel, parcel)))
		list_add_tail(&parcel->node, &channel->parcels);
	else
		free_parcel(parcel);
}

static void connect_door(uint32_t id, uint32_t number)
{
	const struct mg_wire_door *door = &wire->doors[number % MG_MAX_WIRE_DOORS];
	int fd = door->name && !door->listener ?
			 mg_unix_socket(wire->dir, door->name, door->type | SOCK_NONBLOCK, false) :
			 -ENOENT;

	if (fd >= 0) {
		add_channel(id, LINK_ID, fd, true, true);
		return;
	}
	say(id, END, 0);
	say(id, GONE, 0);
}

static void obey(const struct frame *frame, const char *rest)
{
	struct channel *channel = find_channel(frame->id);

	if (frame->verb == DATA || frame->verb == END)
		take_parcel(channel, frame, rest);
	else if (frame->verb == CONNECT)
		connect_door(frame->id, frame->value);
	else if (channel && frame->verb == GONE)
		channel->reads = false;
	else if (channel)
		channel->ahead -= frame->value;
}

/* Returns false at the port's end, or if something else than our other end writes to it. */
static bool hear_port(void)
{
	ssize_t size = read(wire->port, make_room(&incoming, 2 * CHUNK), 2 * CHUNK);
	struct frame frame;

	if (size <= 0)
		return size && (errno == EAGAIN || errno == EINTR);
	incoming.end += size;
	while (incoming.end - incoming.start >= sizeof(frame)) {
		const char *start = incoming.bytes + incoming.start;
		size_t whole;

		memcpy(&frame, start, sizeof(frame));
		if (frame.nr_attached > MG_MESSAGE_FDS || frame.size > CHUNK)
			return false;
		whole = sizeof(frame) + frame.nr_attached * sizeof(struct attachment) + frame.size;
		if (incoming.end - incoming.start < whole)
			break;
		obey(&frame, start + sizeof(frame));
		incoming.start += whole;
	}
	return true;
}

static void write_port(void)
{
	ssize_t size = 1;

	while (outgoing.start < outgoing.end && size > 0) {
		size = write(wire->port, outgoing.bytes + outgoing.start,
			     outgoing.end - outgoing.start);
		outgoing.start += max(size, 0l);
	}
}

static void admit(unsigned int door)
{
	int fd = accept4(wire->doors[door].listener, NULL, NULL, SOCK_CLOEXEC);
	uint32_t id = new_id();

	if (fd < 0)
		return;
	add_channel(id, LINK_ID, fd, true, true);
	say(id, CONNECT, door);
}

/* A hang-up is reported unasked, so a channel that only waits for its turn is not polled. */
static struct pollfd interest_of(const struct channel *channel)
{
	bool has_parcel = !list_empty(&channel->parcels);
	short events = channel->reads && channel->ahead < WINDOW ? POLLIN : 0;

	if (has_parcel &&
	    may_deliver(channel, list_first_entry(&channel->parcels, struct parcel, node)->number))
		events |= POLLOUT;
	return (struct pollfd){ events || !channel->reads ? channel->fd : -1, events, 0 };
}

static void serve(struct channel *channel, const struct pollfd *fd)
{
	bool has_hung_up = fd->revents & (POLLHUP | POLLERR | POLLNVAL);

	if (fd->events & POLLIN && (fd->revents & POLLIN || has_hung_up))
		forward_in_order(channel);
	if (fd->events & POLLOUT && (fd->revents & POLLOUT || has_hung_up))
		deliver(channel);
	if (has_hung_up && !channel->reads && channel->writes)
		refuse_more(channel);
}

/* One whose descriptor could not be made ends at once. */
static void sweep(void)
{
	struct channel *channel, *next;

	list_for_each_entry_safe(channel, next, &channels, node) {
		if (channel->fd < 0) {
			say(channel->id, END, 0);
			refuse_more(channel);
		} else if (channel->reads || channel->writes) {
			continue;
		}
		close(channel->fd);
		list_del(&channel->node);
		free(channel);
		nr_channels--;
	}
}

/* Older channels are served first, so a process's end is told before what was asked after it. */
static bool turn(void)
{
	size_t count = nr_channels, i = 0;
	struct pollfd *fds = must(calloc(count + MG_MAX_WIRE_DOORS + 1, sizeof(*fds)));
	struct pollfd *doors = fds + count, *port = doors + MG_MAX_WIRE_DOORS;
	struct channel *channel;
	bool goes_on;

	list_for_each_entry(channel, &channels, node)
		fds[i++] = interest_of(channel);
	for (i = 0; i < MG_MAX_WIRE_DOORS; i++)
		doors[i] = (struct pollfd){ wire->doors[i].listener ?: -1, POLLIN, 0 };
	*port = (struct pollfd){ wire->port, POLLIN | (outgoing.start < outgoing.end ? POLLOUT : 0),
				 0 };
	poll(fds, port + 1 - fds, -1);
	i = 0;
	list_for_each_entry(channel, &channels, node)
		if (i < count)
			serve(channel, &fds[i++]);
	for (i = 0; i < MG_MAX_WIRE_DOORS; i++)
		if (doors[i].revents)
			admit(i);
	goes_on = !(port->revents & ~POLLOUT) || hear_port();
	free(fds);
	sweep();
	write_port();
	return goes_on && find_channel(LINK_ID);
}

void mg_wire_run(const struct mg_wire *ends)
{
	wire = ends;
	fcntl(wire->port, F_SETFL, O_NONBLOCK);
	add_channel(LINK_ID, LINK_ID, wire->link, true, true);
	while (turn())
		;
}

int mg_wire_open_doors(struct mg_wire *ends, bool hides_truth)
{
	const struct {
		const char *name;
		int type;
		bool is_in_guest;
	} doors[] = {
		{ MG_SHELL_SOCKET, SOCK_SEQPACKET, false },
		{ MG_SYSTEM_SOCKET, SOCK_STREAM, true },
		{ hides_truth ? NULL : MG_CONTROL_SOCKET, SOCK_STREAM, true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(doors) && doors[i].name; i++) {
		int fd = doors[i].is_in_guest == ends->is_guest ?
				 mg_unix_socket(ends->dir, doors[i].name, doors[i].type, true) :
				 0;

		if (fd < 0)
			return fd;
		ends->doors[i] = (struct mg_wire_door){ doors[i].name, doors[i].type, fd };
	}
	return 0;
}
