// SPDX-License-Identifier: MIT
/* The FUSE requests on open files. */
#include <fcntl.h>
#include <poll.h>

#include "fuse.h"

#define RETRY_MS 20

struct open_file {
	struct list_head node;
	struct mg_fuse *fuse;
	struct work_struct release;
	struct mg_entry entry;
	struct fuse_pollhandle *poller;
	union {
		struct mg_handle handle;
		struct mg_text text;
		struct mg_log_reader reader; /* under the session's lock */
	};
};

/* A request on its way to the pool. */
struct call {
	struct work_struct work;
	fuse_req_t request;
	struct open_file *file;
	struct mg_entry entry;
	unsigned int command;
	size_t size;
	off_t offset;
	int flags;
	__u64 argument[];
};

static bool is_device(const struct open_file *file)
{
	return file->entry.kind == MG_ENTRY_DEVICE;
}

static bool is_kmsg(const struct open_file *file)
{
	return file->entry.kind == MG_ENTRY_LOG && file->entry.number == MG_VIEW_KMSG;
}

static struct open_file *file_of(fuse_req_t request, const struct fuse_file_info *info)
{
	struct mg_fuse *fuse = fuse_of(request);

	/* Pairs with the end of the open, in a thread that the kernel alone orders before this one. */
	pthread_mutex_lock(&fuse->lock);
	pthread_mutex_unlock(&fuse->lock);
	return (struct open_file *)(uintptr_t)info->fh;
}

static struct call *new_call(fuse_req_t request, size_t argument_size)
{
	struct call *call = calloc(1, sizeof(*call) + argument_size);

	if (call)
		call->request = request;
	else
		fuse_reply_err(request, ENOMEM);
	return call;
}

static void set_poller(struct open_file *file, struct fuse_pollhandle *poller, bool wake)
{
	pthread_mutex_lock(&file->fuse->lock);
	if (file->poller && wake)
		fuse_lowlevel_notify_poll(file->poller);
	if (file->poller)
		fuse_pollhandle_destroy(file->poller);
	file->poller = poller;
	pthread_mutex_unlock(&file->fuse->lock);
}

static void notify(struct mg_handle *handle)
{
	set_poller(container_of(handle, struct open_file, handle), NULL, true);
}

static void release_file(struct work_struct *work)
{
	struct open_file *file = container_of(work, struct open_file, release);

	if (is_device(file))
		mg_handle_release(&file->handle);
	set_poller(file, NULL, false);
	pthread_mutex_lock(&file->fuse->lock);
	list_del(&file->node);
	pthread_mutex_unlock(&file->fuse->lock);
	free(file);
}

static int open_file(struct open_file *file, fuse_req_t request, const struct mg_entry *entry)
{
	pid_t thread = fuse_req_ctx(request)->pid;

	file->fuse = fuse_of(request);
	file->entry = *entry;
	if (entry->kind == MG_ENTRY_LOG) {
		file->reader = (struct mg_log_reader){ .view = entry->number,
						       .is_inside = mg_thread_is_inside(thread) };
		return 0;
	}
	if (entry->kind == MG_ENTRY_TEXT)
		return entry->is_readable ?
			       mg_tree_read(file->fuse->host, entry->inode, &file->text) :
			       0;
	file->handle.socket = -1;
	file->handle.notify = notify;
	return mg_handle_open(file->fuse->host, &file->handle, entry->number, thread);
}

static void run_open(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);
	struct open_file *file = calloc(1, sizeof(*file));
	int ret = file ? open_file(file, call->request, &call->entry) : -ENOMEM;

	if (ret) {
		fuse_reply_err(call->request, -ret);
		free(file);
	} else {
		pthread_mutex_lock(&file->fuse->lock);
		list_add(&file->node, &file->fuse->files);
		pthread_mutex_unlock(&file->fuse->lock);
		if (fuse_reply_open(call->request, &(struct fuse_file_info){ .fh = (uintptr_t)file,
									     .direct_io = true,
									     .noflush = true }))
			release_file(&file->release);
	}
	free(call);
}

static void on_open(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info)
{
	struct mg_entry entry;
	struct call *call;

	if (!mg_tree_get(fuse_of(request)->host, inode, &entry)) {
		fuse_reply_err(request, ENOENT);
	} else if ((!entry.is_writable && (info->flags & O_ACCMODE) != O_RDONLY) ||
		   (!entry.is_readable && (info->flags & O_ACCMODE) != O_WRONLY)) {
		fuse_reply_err(request, EACCES);
	} else {
		call = new_call(request, 0);
		if (!call)
			return;
		call->entry = entry;
		mg_work_once(&call->work, run_open);
	}
}

static void on_release(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info)
{
	struct open_file *file = file_of(request, info);

	file->fuse->has_heard = true;
	if (is_device(file))
		mg_handle_mark_closing(&file->handle);
	mg_work_once(&file->release, release_file);
	fuse_reply_err(request, 0);
}

/* Pairs with file_of() in the release that may follow the reply. */
static void leave_file(struct open_file *file)
{
	pthread_mutex_lock(&file->fuse->lock);
	pthread_mutex_unlock(&file->fuse->lock);
}

/* Sleeps a little. False once the caller has had a signal, or the node is going down. */
static bool wait_on(const struct call *call)
{
	msleep(RETRY_MS);
	return !fuse_req_interrupted(call->request) &&
	       !READ_ONCE(call->file->fuse->host->is_stopping);
}

static size_t read_log(struct call *call)
{
	struct mg_fuse *fuse = call->file->fuse;
	size_t length;

	pthread_mutex_lock(&fuse->lock);
	length = mg_logfile_read(fuse->host, &call->file->reader, call->offset,
				 (char *)call->argument, call->size);
	pthread_mutex_unlock(&fuse->lock);
	return length;
}

static void run_log_read(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);
	bool has_end = !is_kmsg(call->file), waits = !has_end && !(call->flags & O_NONBLOCK);
	size_t length;

	while (!(length = read_log(call)) && waits && wait_on(call))
		;
	leave_file(call->file);
	if (length || has_end)
		fuse_reply_buf(call->request, (char *)call->argument, length);
	else
		fuse_reply_err(call->request, waits ? EINTR : EAGAIN);
	free(call);
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
		    struct fuse_file_info *info)
{
	struct open_file *file = file_of(request, info);
	struct call *call;

	if (is_device(file)) {
		fuse_reply_err(request, EINVAL);
	} else if (file->entry.kind == MG_ENTRY_TEXT) {
		offset = min(offset, (off_t)file->text.length);
		fuse_reply_buf(request, file->text.bytes + offset,
			       min(size, file->text.length - offset));
	} else {
		call = new_call(request, size);
		if (!call)
			return;
		*call = (struct call){ .request = request,
				       .file = file,
				       .size = size,
				       .offset = offset,
				       .flags = info->flags };
		mg_work_once(&call->work, run_log_read);
	}
}

static int write_text(struct call *call)
{
	struct mg_text text = { 0 };
	int ret;

	mg_text_add(&text, "%s", (char *)call->argument);
	while ((ret = mg_tree_write(call->file->fuse->host, call->file->entry.inode, &text)) ==
	       -EINPROGRESS) {
		if (!wait_on(call))
			return -EINTR;
		text.is_repeated = true;
	}
	return ret;
}

static void run_write(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);
	struct open_file *file = call->file;
	int ret = 0;

	if (file->entry.kind == MG_ENTRY_LOG)
		mg_logfile_write(file->fuse->host, file->entry.number, (char *)call->argument);
	else
		ret = is_device(file) ? -EINVAL : write_text(call);
	leave_file(file);
	if (ret)
		fuse_reply_err(call->request, -ret);
	else
		fuse_reply_write(call->request, call->size);
	free(call);
}

static void on_write(fuse_req_t request, fuse_ino_t inode, const char *bytes, size_t size,
		     off_t offset, struct fuse_file_info *info)
{
	struct call *call = new_call(request, size + 1);

	if (!call)
		return;
	call->file = file_of(request, info);
	call->size = size;
	memcpy(call->argument, bytes, size);
	mg_work_once(&call->work, run_write);
}

static off_t size_of(const struct open_file *file)
{
	if (file->entry.kind == MG_ENTRY_TEXT)
		return file->text.length;
	return mg_logfile_size(file->fuse->host,
			       (struct mg_log_reader){ .view = file->reader.view,
						       .is_inside = file->reader.is_inside });
}

/* Only SEEK_DATA and SEEK_HOLE come here. A file's one hole is its end, and a device has none. */
static void on_lseek(fuse_req_t request, fuse_ino_t inode, off_t offset, int whence,
		     struct fuse_file_info *info)
{
	const struct open_file *file = file_of(request, info);
	bool has_end = !is_device(file) && !is_kmsg(file);
	off_t end = has_end ? size_of(file) : 0;

	if (has_end && (offset < 0 || offset >= end))
		fuse_reply_err(request, ENXIO);
	else if (whence == SEEK_DATA || has_end)
		fuse_reply_lseek(request, whence == SEEK_DATA ? offset : end);
	else
		fuse_reply_err(request, EINVAL);
}

static void run_ioctl(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);
	int ret = mg_handle_ioctl(&call->file->handle, call->command, call->argument);

	leave_file(call->file);
	if (ret)
		fuse_reply_err(call->request, -ret);
	else
		fuse_reply_ioctl(call->request, 0, call->argument,
				 _IOC_DIR(call->command) & _IOC_READ ? _IOC_SIZE(call->command) :
								       0);
	free(call);
}

static struct trapped *find_trapped_locked(struct mg_fuse *fuse, pid_t pid)
{
	for (unsigned int i = 0; i < fuse->nr_trapped; i++)
		if (fuse->trapped[i].pid == pid)
			return &fuse->trapped[i];
	return NULL;
}

static void on_ioctl(fuse_req_t request, fuse_ino_t inode, unsigned int command, void *user,
		     struct fuse_file_info *info, unsigned int flags, const void *in,
		     size_t in_size, size_t out_size)
{
	struct open_file *file = flags & FUSE_IOCTL_DIR ? NULL : file_of(request, info);
	struct trapped *trapped;
	struct call *call;

	if (!file || !is_device(file) || in_size > _IOC_SIZE(command)) {
		fuse_reply_err(request, ENOTTY);
		return;
	}
	/* The kernel keeps a caller whose request was read and not answered, through SIGKILL too. */
	trapped = find_trapped_locked(file->fuse, file->handle.task.pid);
	if (trapped && !trapped->request && command == MG_IOCTL_FREE) {
		trapped->request = request;
		return;
	}
	call = new_call(request, _IOC_SIZE(command));
	if (!call)
		return;
	call->file = file;
	call->command = command;
	if (in_size)
		memcpy(call->argument, in, in_size);
	mg_work_once(&call->work, run_ioctl);
}

static bool is_readable(struct open_file *file)
{
	struct mg_log_reader reader;

	if (!is_kmsg(file))
		return !is_device(file) || mg_handle_is_readable(&file->handle);
	pthread_mutex_lock(&file->fuse->lock);
	reader = file->reader;
	pthread_mutex_unlock(&file->fuse->lock);
	return mg_logfile_size(file->fuse->host, reader) > reader.offset;
}

static void run_poll(struct work_struct *work)
{
	struct call *call = container_of(work, struct call, work);
	bool readable = is_readable(call->file);

	leave_file(call->file);
	fuse_reply_poll(call->request, POLLOUT | (readable ? POLLIN : 0));
	free(call);
}

static void on_poll(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info,
		    struct fuse_pollhandle *poller)
{
	struct open_file *file = file_of(request, info);
	struct call *call;

	if (poller)
		set_poller(file, poller, false);
	call = new_call(request, 0);
	if (!call)
		return;
	call->file = file;
	mg_work_once(&call->work, run_poll);
}

void mg_host_trap_process(struct mg_host *host, pid_t pid)
{
	struct mg_fuse *fuse = host->fuse;

	pthread_mutex_lock(&fuse->read_lock);
	if (fuse->nr_trapped < MAX_TRAPPED)
		fuse->trapped[fuse->nr_trapped++] = (struct trapped){ pid, NULL };
	pthread_mutex_unlock(&fuse->read_lock);
}

bool mg_host_has_trapped(struct mg_host *host, pid_t pid)
{
	const struct trapped *trapped;
	bool waits;

	pthread_mutex_lock(&host->fuse->read_lock);
	trapped = find_trapped_locked(host->fuse, pid);
	waits = trapped && trapped->request;
	pthread_mutex_unlock(&host->fuse->read_lock);
	return waits;
}

void mg_host_free_process(struct mg_host *host, pid_t pid)
{
	struct mg_fuse *fuse = host->fuse;
	struct trapped *trapped;

	pthread_mutex_lock(&fuse->read_lock);
	trapped = find_trapped_locked(fuse, pid);
	if (trapped && trapped->request)
		fuse_reply_err(trapped->request, ENODEV);
	if (trapped)
		*trapped = fuse->trapped[--fuse->nr_trapped];
	pthread_mutex_unlock(&fuse->read_lock);
}

void mg_fuse_free_trapped(struct mg_host *host)
{
	struct mg_fuse *fuse = host->fuse;

	if (!fuse)
		return;
	pthread_mutex_lock(&fuse->read_lock);
	while (fuse->nr_trapped)
		if (fuse->trapped[--fuse->nr_trapped].request)
			fuse_reply_err(fuse->trapped[fuse->nr_trapped].request, ENODEV);
	pthread_mutex_unlock(&fuse->read_lock);
}

void mg_fuse_log_grew(struct mg_host *host)
{
	struct open_file *file;

	if (!host->fuse)
		return;
	pthread_mutex_lock(&host->fuse->lock);
	list_for_each_entry(file, &host->fuse->files, node)
		if (file->entry.kind == MG_ENTRY_LOG && file->poller)
			fuse_lowlevel_notify_poll(file->poller);
	pthread_mutex_unlock(&host->fuse->lock);
}

void mg_fuse_release_files(struct mg_fuse *fuse)
{
	struct open_file *file, *next;

	list_for_each_entry_safe(file, next, &fuse->files, node)
		release_file(&file->release);
}

void mg_fuse_add_file_operations(struct fuse_lowlevel_ops *operations)
{
	operations->open = on_open;
	operations->release = on_release;
	operations->read = on_read;
	operations->write = on_write;
	operations->lseek = on_lseek;
	operations->ioctl = on_ioctl;
	operations->poll = on_poll;
}
