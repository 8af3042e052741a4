// SPDX-License-Identifier: MIT
/* Reads the file that a program names as its device code. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "front.h"

#define MAX_FILE_SIZE (1l << 30)

static int read_stream(FILE *file, char **data, size_t *size)
{
	struct stat status;

	if (fstat(fileno(file), &status) || !S_ISREG(status.st_mode))
		return -EINVAL;
	if (!status.st_size || status.st_size > MAX_FILE_SIZE)
		return -ERANGE;
	*size = status.st_size;
	*data = calloc(1, *size + 1);
	if (!*data)
		return -ENOMEM;
	return fread(*data, *size, 1, file) == 1 ? 0 : -EIO;
}

int front_read_file(const char *path, char **data, size_t *size)
{
	FILE *file = fopen(path, "re");
	int ret;

	*data = NULL;
	if (!file)
		return -ENOENT;
	ret = read_stream(file, data, size);
	fclose(file);
	return ret;
}
