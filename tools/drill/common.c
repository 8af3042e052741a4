// SPDX-License-Identifier: MIT
/* What drills and clusters both do with their options: numbers, and the files of reports. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "drill.h"

#define MAX_REPORT_SIZE (256 << 20)

long mg_parse_number(const char *text, long least, long most, struct argp_state *state)
{
	char *end;
	long number;

	errno = 0;
	number = strtol(text, &end, 10);
	if (errno || end == text || *end || number < least || number > most)
		argp_error(state, "'%s' is not a whole number from %ld to %ld", text, least, most);
	return number;
}

void mg_check_writable(const char *path)
{
	bool is_new;
	int fd;

	if (!path)
		return;
	is_new = access(path, F_OK);
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
	if (fd < 0)
		mg_die(MG_EXIT_USAGE, "cannot write %s: %m", path);
	close(fd);
	if (is_new)
		unlink(path);
}

int mg_write_json(json_t *report, FILE *out)
{
	const size_t flags = JSON_INDENT(2) | JSON_REAL_PRECISION(10);

	return json_dumpf(report, out, flags) || fputc('\n', out) < 0 ? -EIO : 0;
}

void mg_write_report(const char *path, json_t *report, int (*writer)(json_t *report, FILE *out))
{
	FILE *out = path ? fopen(path, "we") : NULL;

	if (path && (!out || writer(report, out) || fclose(out)))
		mg_die(MG_EXIT_REFUSED, "cannot write %s: %m", path);
}

static void skip_to_last_line(FILE *in)
{
	long start = 0, line = 0;
	int byte;

	while ((byte = getc(in)) != EOF) {
		if (byte == '\n')
			line = ftell(in);
		else if (byte != '\r' && byte != ' ')
			start = line;
	}
	fseek(in, start, SEEK_SET);
}

json_t *mg_read_report(const char *path)
{
	FILE *in = fopen(path, "re");
	struct stat status;
	json_error_t error;
	json_t *report;
	char mark[3];

	if (!in)
		mg_die(MG_EXIT_USAGE, "cannot read %s: %m", path);
	if (fstat(fileno(in), &status) || !S_ISREG(status.st_mode) ||
	    status.st_size > MAX_REPORT_SIZE)
		mg_die(MG_EXIT_USAGE, "%s is no file of at most 256 MiB", path);
	if (!fread(mark, sizeof(mark), 1, in) || memcmp(mark, "\xef\xbb\xbf", sizeof(mark)) != 0)
		fseek(in, 0, SEEK_SET);
	report = json_loadf(in, 0, &error);
	if (!report && !fseek(in, 0, SEEK_SET)) {
		skip_to_last_line(in);
		report = json_loadf(in, 0, NULL);
	}
	fclose(in);
	if (!report)
		mg_die(MG_EXIT_USAGE, "%s:%d: this is no JSON report: %s", path, error.line,
		       error.text);
	return report;
}
