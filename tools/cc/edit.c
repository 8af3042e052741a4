// SPDX-License-Identifier: MIT
/* Edits the text that one step of clang leaves for the next. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cc.h"

char *read_text(const char *path)
{
	FILE *file = fopen(path, "r");
	char *text = NULL;
	size_t room;

	if (!file || (getdelim(&text, &room, '\0', file) < 0 && ferror(file)))
		die("cannot read %s: %m", path);
	if (!ftell(file)) {
		free(text);
		text = format("%s", "");
	}
	fclose(file);
	return text;
}

const char *write_text(const char *name, const char *text)
{
	const char *path = temporary(name);
	FILE *file = fopen(path, "w");

	if (!file || fputs(text, file) == EOF || fclose(file))
		die("cannot write %s: %m", path);
	return path;
}

char *edit_lines(const char *text, line_editor *edit, void *context)
{
	char *edited, *rest = format("%s", text);
	size_t size;
	FILE *out = open_memstream(&edited, &size);

	while (out && rest)
		fprintf(out, "%s\n", edit(strsep(&rest, "\n"), context));
	if (!out || fclose(out))
		die("out of memory");
	return edited;
}

const char *replace(const char *line, const char *old, const char *new)
{
	const char *at = strstr(line, old);

	return at ? format("%.*s%s%s", (int)(at - line), line, new, at + strlen(old)) : line;
}
