/* SPDX-License-Identifier: MIT */
/*
 * mockgpu-cc reads an nvcc command line and runs clang: for each CUDA file once to make PTX and
 * once to make a host object that embeds it, and then to link. It is short-lived, so it frees
 * nothing, and an error ends it.
 */
#ifndef MG_TOOLS_CC_H
#define MG_TOOLS_CC_H

#include "util/util.h"

#define LINE_NUMBERS "-gline-directives-only"

/* A growing list of words that ends in NULL. */
struct words {
	const char **word;
	size_t count;
};

enum goal {
	GOAL_PROGRAM,
	GOAL_OBJECTS,
	GOAL_PTX,
	GOAL_ARCHIVE,
	GOAL_DEVICE_LINK,
	GOAL_PREPROCESS,
};

struct options {
	enum goal goal;
	const char *output;
	const char *language; /* of -x, as a file's suffix */
	const char *standard;
	unsigned int arch;
	bool relocatable, per_thread_stream, verbose, run;
	struct words inputs;
	/* Flags for both sides, for one of them, and for the linker. */
	struct words common, host, device, link;
};

/* options.c */
void parse_options(struct options *options, char **argv);

/* compile.c */
bool is_source(const struct options *options, const char *input);
void compile_ptx(const struct options *options, const char *source, const char *output);
void compile_object(const struct options *options, const char *source, const char *output);
void preprocess(const struct options *options, const char *source, const char *output);
void link_program(const struct options *options, const struct words *objects, const char *output);

/* edit.c */
typedef const char *line_editor(const char *line, void *context);
char *read_text(const char *path);
/* Returns the path of a temporary file. */
const char *write_text(const char *name, const char *text);
char *edit_lines(const char *text, line_editor *edit, void *context);
const char *replace(const char *line, const char *old, const char *new);

/* managed.c: the first two add the variables that they find to @names. */
char *manage_on_device(const char *ir, struct words *names);
char *manage_on_host(const char *ir, struct words *names);
char *manage_in_assembly(const char *assembly, struct words *names);

/* relocatable.c */
char *redirect_registration(const char *ir);
char *join_static_variables(char *ir);

/* run.c */
#define add(words, ...) add_list(words, (const char *[]){ __VA_ARGS__, NULL })
void add_list(struct words *words, const char *const *list);
__printf(1, 2) char *format(const char *text, ...);
_Noreturn __printf(1, 2) void die(const char *text, ...);
/* A new file name, in a folder that goes when we do, even by a signal. */
const char *temporary(const char *name);
/* Exits as the command did, if it fails. */
void run(const struct options *options, const struct words *command);

#endif
