// SPDX-License-Identifier: MIT
/* Source lines: reads .file and .loc, and lists the lines that a variant refers to. */
#include <fnmatch.h>
#include <stdlib.h>

#include "fw/ptx/parse.h"
#include "fw/ptx/variant.h"

#define MAX_FILE_NAME 4096

struct file {
	uint32_t unit;
	uint32_t number;
	struct name name;
	bool is_library;
	uint32_t offset; /* among the variant's names, or 0 */
};

struct file_line {
	uint32_t file;
	uint32_t line;
};

/* A place's @loc is an index into these, plus one. */
struct loc {
	uint32_t unit;
	uint32_t before; /* the function's previous one */
	struct file_line own;
	struct file_line caller;
	uint32_t source; /* plus one, once it is known */
};

static ARRAY(struct file) files;
static ARRAY(struct loc) locs;

/* What is inlined from these belongs to the line that called it. */
static const char *const library_headers[] = {
	"*/cuda*/include/*",  "/usr/include/*",	  "*/clang/*/include/*",
	"*/include/detail/*", "*/include/cuda_*", "*/include/cooperative_groups*",
};

static struct file_line parse_file_line(struct parser *p)
{
	struct file_line result;

	result.file = expect_integer(p, UINT32_MAX);
	result.line = expect_integer(p, UINT32_MAX);
	expect_integer(p, UINT64_MAX);
	return result;
}

void parse_loc(struct parser *p)
{
	struct loc loc = { .unit = p->at.unit, .before = p->at.loc, .own = parse_file_line(p) };

	if (accept(p, ",")) {
		while (!looking_at(p, "inlined_at") && p->token.kind != TOKEN_END)
			advance(p);
		expect(p, "inlined_at");
		loc.caller = parse_file_line(p);
	}
	/* Line 0 is code that belongs to no one line. */
	if (!loc.own.line)
		return;
	PUSH(locs, loc);
	p->token.at.loc = p->at.loc = locs.size;
}

void parse_file(struct parser *p)
{
	struct file file = { .unit = p->at.unit, .number = expect_integer(p, UINT32_MAX) };
	char *path = NEW(char, MAX_FILE_NAME);
	size_t size = 0;

	/* A folder may come before the name. */
	for (; p->token.kind == TOKEN_STRING; advance(p)) {
		const char *s = p->token.name.text + 1, *end = s + p->token.name.size - 2;

		if (*s == '/')
			size = 0;
		else if (size && size < MAX_FILE_NAME - 1)
			path[size++] = '/';
		for (; s < end && size < MAX_FILE_NAME - 1; s++)
			path[size++] = *s == '\\' ? *++s : *s;
	}
	path[size] = '\0';
	while (accept(p, ","))
		expect_integer(p, UINT64_MAX);
	file.name = (struct name){ realloc(path, size + 1), size };
	for (size_t i = 0; i < ARRAY_SIZE(library_headers); i++)
		file.is_library |= !fnmatch(library_headers[i], file.name.text, 0);
	PUSH(files, file);
}

uint32_t add_variant_name(struct name name)
{
	uint32_t offset = variant.names.size;

	for (int i = 0; i < name.size; i++)
		PUSH(variant.names, name.text[i]);
	PUSH(variant.names, '\0');
	return offset;
}

static struct file *find_file(uint32_t unit, uint32_t number)
{
	static struct file unknown = { .name = { "", 0 } };

	for_each(file, files)
		if (file->unit == unit && file->number == number)
			return file;
	return &unknown;
}

static uint32_t add_source(uint32_t unit, struct file_line at)
{
	struct file *file = find_file(unit, at.file);

	file->offset = file->offset ?: add_variant_name(file->name);
	for (uint32_t i = variant.sources.size; i--;)
		if (variant.sources.at[i].file == file->offset &&
		    variant.sources.at[i].line == at.line)
			return i;
	PUSH(variant.sources, (struct mg_source){ file->offset, at.line });
	return variant.sources.size - 1;
}

static uint32_t resolve(const struct loc *first)
{
	for (const struct loc *loc = first;; loc = &locs.at[loc->before - 1]) {
		if (!find_file(loc->unit, loc->own.file)->is_library)
			return add_source(loc->unit, loc->own);
		if (loc->caller.line && !find_file(loc->unit, loc->caller.file)->is_library)
			return add_source(loc->unit, loc->caller);
		if (!loc->before)
			return add_source(first->unit, first->own);
	}
}

uint32_t source_of(struct place at)
{
	struct loc *loc;

	if (!at.loc)
		return add_source(MG_NONE, (struct file_line){ 0 });
	loc = &locs.at[at.loc - 1];
	loc->source = loc->source ?: resolve(loc) + 1;
	return loc->source - 1;
}
