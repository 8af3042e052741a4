// SPDX-License-Identifier: MIT
/* The log as files. A reader that goes on from where it stopped misses nothing that is still kept. */
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "internal.h"

#define RECORD_SIZE (MG_LOG_LINE_SIZE + 192)
#define USER_FACILITY 1
#define NR_FACILITIES 256

static bool shows(enum mg_log_view view, const struct mg_log_line *line)
{
	return view == MG_VIEW_SYSLOG ? *line->source != '.' :
					!strcmp(line->source, MG_KERNEL_SOURCE);
}

static size_t format_syslog(const struct mg_log_line *line, char record[RECORD_SIZE])
{
	char date[32], name[HOST_NAME_MAX + 1] = "", stamp[32] = "";
	time_t seconds = line->wall_ns / NSEC_PER_SEC;
	struct tm local;

	strftime(date, sizeof(date), "%b %e %T", localtime_r(&seconds, &local));
	gethostname(name, sizeof(name) - 1);
	if (!strcmp(line->source, MG_KERNEL_SOURCE))
		snprintf(stamp, sizeof(stamp), "[%5lld.%06lld] ", line->ns / NSEC_PER_SEC,
			 line->ns % NSEC_PER_SEC / NSEC_PER_USEC);
	return scnprintf(record, RECORD_SIZE, "%s %s %s: %s%s\n", date, name, line->source, stamp,
			 line->text);
}

/* Returns the length of the reader's next record, or 0 at the end. */
static size_t peek(struct mg_host *host, const struct mg_log_reader *reader,
		   struct mg_log_line *line, char record[RECORD_SIZE])
{
	int64_t boot_ns;

	pthread_mutex_lock(&host->log.lock);
	line->number = max(reader->after, reader->view == MG_VIEW_KMSG ? host->log.kmsg_after : 0);
	boot_ns = host->log.boot_ns;
	pthread_mutex_unlock(&host->log.lock);
	do {
		if (!mg_host_read_log(host, line->number, line))
			return 0;
	} while (!shows(reader->view, line));
	if (reader->is_inside)
		mg_log_line_localize(line);
	if (reader->view != MG_VIEW_KMSG)
		return format_syslog(line, record);
	/* By the reader's clock, from which "dmesg -T" works out the date. */
	return scnprintf(record, RECORD_SIZE, "%u,%llu,%lld,-;%s\n",
			 line->facility * MG_NR_LOG_LEVELS + line->level, (u64)line->sequence,
			 (line->ns + (reader->is_inside ? 0 : boot_ns)) / NSEC_PER_USEC,
			 line->text);
}

/* /dev/kmsg gives one record for each read. */
size_t mg_logfile_read(struct mg_host *host, struct mg_log_reader *reader, off_t offset,
		       char *buffer, size_t size)
{
	struct mg_log_line line;
	char record[RECORD_SIZE];
	size_t used = 0, length;

	if (offset < reader->offset) {
		reader->after = 0;
		reader->offset = 0;
	}
	while (used < size && !(used && reader->view == MG_VIEW_KMSG) &&
	       (length = peek(host, reader, &line, record))) {
		size_t skip = min((size_t)(offset + used - reader->offset), length),
		       part = min(length - skip, size - used);

		memcpy(buffer + used, record + skip, part);
		used += part;
		if (skip + part < length)
			break;
		reader->after = line.number;
		reader->offset += length;
	}
	return used;
}

/* From the start, or from where @reader is. */
off_t mg_logfile_size(struct mg_host *host, struct mg_log_reader reader)
{
	struct mg_log_line line;
	char record[RECORD_SIZE];

	for (size_t length; (length = peek(host, &reader, &line, record));
	     reader.after = line.number)
		reader.offset += length;
	return reader.offset;
}

void mg_host_copy_logs(struct mg_host *host, const char *folder)
{
	for (size_t i = 0; i < ARRAY_SIZE(host->copiers); i++) {
		struct mg_log_reader *reader = &host->copiers[i];
		char path[PATH_MAX], text[8 * RECORD_SIZE];
		size_t length;

		reader->view = i ? MG_VIEW_SYSLOG : MG_VIEW_KERN_LOG;
		snprintf(path, sizeof(path), "%s/%s", folder, i ? "syslog" : "kern.log");
		while ((length = mg_logfile_read(host, reader, reader->offset, text,
						 sizeof(text)))) {
			int fd = open(path,
				      O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW | O_NONBLOCK |
					      O_CLOEXEC,
				      0640);

			/* A record that was cut off is read again, whole. */
			length = (char *)memrchr(text, '\n', length) + 1 - text;
			if (fd < 0)
				break;
			dprintf(fd, "%.*s", (int)length, text);
			close(fd);
		}
	}
}

void mg_logfile_write(struct mg_host *host, enum mg_log_view view, char *text)
{
	unsigned int priority = MG_LOG_WARNING;
	char *line, *end;

	if (view == MG_VIEW_KMSG && *text == '<') {
		priority = strtoul(text + 1, &end, 10);
		text = *end == '>' ? end + 1 : text;
	}
	/* As in Linux, no user writes in the kernel's name. */
	priority %= NR_FACILITIES * MG_NR_LOG_LEVELS;
	if (priority < MG_NR_LOG_LEVELS)
		priority += USER_FACILITY * MG_NR_LOG_LEVELS;
	while ((line = strsep(&text, "\n")))
		if (*line)
			mg_log_add(host, view == MG_VIEW_SYSLOG ? "root" : MG_KERNEL_SOURCE,
				   priority, line);
}
