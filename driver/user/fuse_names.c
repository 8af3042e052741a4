// SPDX-License-Identifier: MIT
/* The FUSE requests about names and attributes. */
#include <sys/stat.h>
#include <unistd.h>

#include "fuse.h"

#define LASTING_SECONDS 3600.0

/* Devices are plain files here: a FUSE mount cannot hold a character device that opens. */
static mode_t mode_of(const struct mg_entry *entry)
{
	if (entry->kind == MG_ENTRY_DIRECTORY)
		return S_IFDIR | 0555;
	if (entry->kind == MG_ENTRY_LINK)
		return S_IFLNK | 0777;
	if (entry->kind == MG_ENTRY_DEVICE)
		return S_IFREG | 0666;
	return S_IFREG | (entry->is_readable ? 0444 : 0) | (entry->is_writable ? 0200 : 0);
}

/* A seek to a log's end never reaches us, so its size has to be true. */
static struct fuse_entry_param describe(fuse_req_t request, const struct mg_entry *entry)
{
	double valid = entry->is_lasting ? LASTING_SECONDS : 0;
	struct fuse_entry_param result = {
		.ino = entry->inode,
		.attr = { .st_ino = entry->inode,
			  .st_mode = mode_of(entry),
			  .st_nlink = 1,
			  .st_uid = getuid(),
			  .st_gid = getgid(),
			  .st_mtime = time(NULL) },
		.attr_timeout = entry->kind == MG_ENTRY_LOG ? 0 : valid,
		.entry_timeout = valid,
	};

	if (entry->kind == MG_ENTRY_LOG)
		result.attr.st_size = mg_logfile_size(
			fuse_of(request)->host,
			(struct mg_log_reader){
				.view = entry->number,
				.is_inside = mg_thread_is_inside(fuse_req_ctx(request)->pid) });
	/* tar takes a file with no blocks for one great hole. */
	result.attr.st_blocks = ALIGN(result.attr.st_size, S_BLKSIZE) / S_BLKSIZE;
	return result;
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
	struct mg_entry entry = { 0 };

	while (mg_tree_next(fuse_of(request)->host, parent, entry.inode, &entry)) {
		if (!strcmp(entry.name, name)) {
			struct fuse_entry_param result = describe(request, &entry);

			fuse_reply_entry(request, &result);
			return;
		}
	}
	fuse_reply_err(request, ENOENT);
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info)
{
	struct fuse_entry_param result;
	struct mg_entry entry;

	if (!mg_tree_get(fuse_of(request)->host, inode, &entry)) {
		fuse_reply_err(request, ENOENT);
		return;
	}
	result = describe(request, &entry);
	fuse_reply_attr(request, &result.attr, result.attr_timeout);
}

/* Some writers truncate first. Nothing changes. */
static void on_setattr(fuse_req_t request, fuse_ino_t inode, struct stat *wanted, int which,
		       struct fuse_file_info *info)
{
	on_getattr(request, inode, info);
}

static void on_readlink(fuse_req_t request, fuse_ino_t inode)
{
	struct mg_text text;

	mg_tree_read_link(fuse_of(request)->host, inode, &text);
	fuse_reply_readlink(request, text.bytes);
}

static void on_readdir(fuse_req_t request, fuse_ino_t inode, size_t size, off_t after,
		       struct fuse_file_info *info)
{
	struct mg_entry entry = { .inode = after };
	char buffer[4096];
	size_t used = 0;

	size = min(size, sizeof(buffer));
	while (mg_tree_next(fuse_of(request)->host, inode, entry.inode, &entry)) {
		struct stat status = { .st_ino = entry.inode, .st_mode = mode_of(&entry) };
		size_t need = fuse_add_direntry(request, buffer + used, size - used, entry.name,
						&status, entry.inode);

		if (need > size - used)
			break;
		used += need;
	}
	fuse_reply_buf(request, buffer, used);
}

void mg_fuse_add_name_operations(struct fuse_lowlevel_ops *operations)
{
	operations->lookup = on_lookup;
	operations->getattr = on_getattr;
	operations->setattr = on_setattr;
	operations->readlink = on_readlink;
	operations->readdir = on_readdir;
}
