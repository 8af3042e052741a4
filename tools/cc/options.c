// SPDX-License-Identifier: MIT
/*
 * nvcc's command line, which no getopt reads: long names take one dash or two, a value follows
 * "=" or a space, and one-letter options may also be joined to theirs.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cc.h"
#include "tables/nvidia_libraries.h"

#define DEFAULT_ARCH 75

struct flag {
	const char *name, *long_name;
	const char *value; /* what the help calls it; NULL if there is none */
	void (*apply)(struct options *options, const struct flag *flag, const char *value);
	const char *help; /* NULL if it changes nothing here */
	int number;
	const char *clang; /* clang's flag, if it is not the same */
};

#define HANDLER(name) \
	static void name(struct options *options, const struct flag *flag, const char *value)

/* Splits at any of @separators that no backslash escapes, and drops double quotes. */
static struct words split(const char *list, const char *separators)
{
	char *word = format("%s", list), *end = word;
	struct words words = {};

	for (;; list++) {
		if (*list == '\\' && list[1]) {
			*end++ = *++list;
		} else if (strchr(separators, *list)) {
			*end++ = '\0';
			if (*word)
				add(&words, word);
			if (!*list)
				return words;
			word = end;
		} else if (*list != '"') {
			*end++ = *list;
		}
	}
}

static bool is_one_of(const char *value, const char *choices)
{
	return strstr(format("|%s|", choices), format("|%s|", value));
}

/* For options whose help lists their values. */
static void check_choice(const struct flag *flag, const char *value)
{
	if (!is_one_of(value, flag->value))
		die("%s takes %s, not '%s'", flag->name, flag->value, value);
}

static void pass(struct words *to, const struct flag *flag, const char *value)
{
	add(to, flag->clang ?: flag->name, value);
}

HANDLER(to_both)
{
	pass(&options->common, flag, value);
}
HANDLER(to_host)
{
	pass(&options->host, flag, value);
}
HANDLER(to_device)
{
	pass(&options->device, flag, value);
}
HANDLER(to_linker)
{
	pass(&options->link, flag, value);
}
HANDLER(set_goal)
{
	options->goal = flag->number;
}
HANDLER(set_output)
{
	options->output = value;
}
HANDLER(set_standard)
{
	options->standard = value;
}
HANDLER(set_verbose)
{
	options->verbose = true;
}
HANDLER(set_run)
{
	options->run = true;
}
HANDLER(optimize)
{
	add(&options->host, format("-O%s", value));
}

HANDLER(set_language)
{
	check_choice(flag, value);
	options->language = format(".%s", value);
}

HANDLER(set_relocatable)
{
	check_choice(flag, value);
	options->relocatable = !strcmp(value, "true");
}

HANDLER(compile_relocatable)
{
	options->relocatable = true;
	options->goal = GOAL_OBJECTS;
}

HANDLER(set_default_stream)
{
	check_choice(flag, value);
	options->per_thread_stream = !strcmp(value, "per-thread");
}

HANDLER(set_fmad)
{
	check_choice(flag, value);
	add(&options->device,
	    strcmp(value, "true") != 0 ? "-ffp-contract=off" : "-ffp-contract=fast");
}

HANDLER(set_ftz)
{
	check_choice(flag, value);
	if (!strcmp(value, "true"))
		pass(&options->device, flag, NULL);
}

HANDLER(add_include_path)
{
	/* A path with a comma in it is one path, if it exists. */
	struct words paths = split(value, ",");

	if (!access(value, F_OK))
		pass(&options->common, flag, value);
	else
		for (size_t i = 0; i < paths.count; i++)
			pass(&options->common, flag, paths.word[i]);
}

/* One PTX is embedded: that of the highest architecture asked for which clang 19 and a model have. */
HANDLER(add_arch)
{
	static const unsigned int known[] = { 90, 89, 87, 86, 80, 75, 72, 70,
					      62, 61, 60, 53, 52, 50, 37, 35 };
	const char *name = strstr(value, "compute_") ?: strstr(value, "sm_");
	unsigned long arch = name ? strtoul(strchr(name, '_') + 1, NULL, 10) : 0;
	size_t i = 0;

	if (is_one_of(value, "native|all|all-major"))
		return;
	if (!arch)
		die("%s: '%s' names no architecture, such as sm_80", flag->name, value);
	while (i + 1 < ARRAY_SIZE(known) && known[i] > arch)
		i++;
	options->arch = max(options->arch, known[i]);
}

HANDLER(add_host_flags)
{
	struct words flags = split(value, ", ");

	for (size_t i = 0; i < flags.count; i++) {
		const char *word = flags.word[i];
		bool preprocesses = word[0] == '-' && word[1] && strchr("DUI", word[1]) && word[2];

		add(preprocesses ? &options->common : &options->host, word);
		if (!preprocesses)
			add(&options->link, word);
	}
}

HANDLER(add_linker_flags)
{
	struct words flags = split(value, ",");

	for (size_t i = 0; i < flags.count; i++)
		add(&options->link, "-Xlinker", flags.word[i]);
}

HANDLER(add_libraries)
{
	struct words names = split(value, ",");

	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.word[i], *product = mg_nvidia_library(name);

		if (product)
			fprintf(stderr,
				"mockgpu-cc: NVIDIA's %s is not supported; linking without -l%s\n",
				product, name);
		else if (!is_one_of(name, "cudart|cudart_static|cudadevrt"))
			add(&options->link, format("-l%s", name));
	}
}

HANDLER(show_version)
{
	puts("mockgpu-cc: CUDA compiler driver for mockgpu, release 13.0, on " MG_CLANG);
	exit(EXIT_SUCCESS);
}

HANDLER(show_help);

#define FLUSH_TO_ZERO "-fgpu-flush-denormals-to-zero"

/* clang-format off */
static const struct flag flags[] = {
	{ "-o", "--output-file", "FILE", set_output, "name the output" },
	{ "-c", "--compile", NULL, set_goal, "make objects", .number = GOAL_OBJECTS },
	{ "-ptx", "--ptx", NULL, set_goal, "make PTX, from CUDA or plain C", .number = GOAL_PTX },
	{ "-E", "--preprocess", NULL, set_goal, "preprocess", .number = GOAL_PREPROCESS },
	{ "-lib", "--lib", NULL, set_goal, "make a static library", .number = GOAL_ARCHIVE },
	{ "-shared", "--shared", NULL, to_linker, "make a shared library" },
	{ "-run", "--run", NULL, set_run, "run the program" },
	{ "-rdc", "--relocatable-device-code", "true|false", set_relocatable,
	  "let device code refer to other files" },
	{ "-dc", "--device-c", NULL, compile_relocatable, "-rdc=true -c" },
	{ "-dlink", "--device-link", NULL, set_goal, "make an empty object: linking is at run time",
	  .number = GOAL_DEVICE_LINK },
	{ "-x", "--x", "cu|c++|c", set_language, "the language of all sources" },
	{ "-std", "--std", "STANDARD", set_standard, "c++11 or later; c++17 by default" },
	{ "-arch", "--gpu-architecture", "ARCH", add_arch, "sm_75 by default" },
	{ "-gencode", "--generate-code", "arch=ARCH,...", add_arch, "the highest one is used" },
	{ "-O", "--optimize", "LEVEL", optimize, "optimise host code; device code always is" },
	{ "-g", "--debug", NULL, to_host, "debug information for host code" },
	{ "-lineinfo", "--generate-line-info", NULL, to_device, "line numbers with -ptx too",
	  .clang = LINE_NUMBERS },
	{ "-G", "--device-debug", NULL, to_device, "the same", .clang = LINE_NUMBERS },
	{ "-I", "--include-path", "DIR", add_include_path, "search for headers" },
	{ "-isystem", "--system-include", "DIR", add_include_path, "search for system headers" },
	{ "-include", "--pre-include", "FILE", to_both, "include a header first" },
	{ "-D", "--define-macro", "NAME[=VALUE]", to_both, "define a macro" },
	{ "-U", "--undefine-macro", "NAME", to_both, "undefine a macro" },
	{ "-L", "--library-path", "DIR", to_linker, "search for libraries" },
	{ "-l", "--library", "NAME", add_libraries, "link a library" },
	{ "-Xcompiler", "--compiler-options", "FLAG,...", add_host_flags, "flags for host code" },
	{ "-Xlinker", "--linker-options", "FLAG,...", add_linker_flags, "flags for the linker" },
	{ "-MD", "--generate-dependencies-with-compile", NULL, to_host, "also list dependencies" },
	{ "-MMD", "--generate-nonsystem-dependencies-with-compile", NULL, to_host,
	  "the same, without system headers" },
	{ "-MF", "--dependency-output", "FILE", to_host, "name that list" },
	{ "-MT", "--dependency-target-name", "TARGET", to_host, "name its target" },
	{ "-MP", "--generate-dependency-targets", NULL, to_host, "add a target for each header" },
	{ "-default-stream", "--default-stream", "legacy|null|per-thread", set_default_stream,
	  "what stream 0 means" },
	{ "-use_fast_math", "--use_fast_math", NULL, to_device, "-ftz=true; functions stay exact",
	  .clang = FLUSH_TO_ZERO },
	{ "-ftz", "--ftz", "true|false", set_ftz, "flush denormal floats", .clang = FLUSH_TO_ZERO },
	{ "-fmad", "--fmad", "true|false", set_fmad, "fuse multiplies and adds" },
	{ "-w", "--disable-warnings", NULL, to_both, "no warnings" },
	{ "-v", "--verbose", NULL, set_verbose, "show the commands" },
	{ "-V", "--version", NULL, show_version, "show the version" },
	{ "-h", "--help", NULL, show_help, "show this help" },

#define IGNORED(short, long, argument) { .name = short, .long_name = long, .value = argument }
	IGNORED("-cudart", "--cudart", "KIND"),
	IGNORED("-code", "--gpu-code", "CODE"),
	IGNORED("-ccbin", "--compiler-bindir", "PATH"),
	IGNORED("-m64", "--m64", NULL),
	IGNORED("-t", "--threads", "N"),
	IGNORED("-Xptxas", "--ptxas-options", "FLAGS"),
	IGNORED("-Xcudafe", "--cudafe-options", "FLAGS"),
	IGNORED("-Xfatbin", "--fatbin-options", "FLAGS"),
	IGNORED("-maxrregcount", "--maxrregcount", "N"),
	IGNORED("-res-usage", "--resource-usage", NULL),
	IGNORED("-prec-div", "--prec-div", "BOOL"),
	IGNORED("-prec-sqrt", "--prec-sqrt", "BOOL"),
	IGNORED("-Werror", "--Werror", "KINDS"),
	IGNORED("-diag-suppress", "--diag-suppress", "NUMBERS"),
	IGNORED("-extended-lambda", "--extended-lambda", NULL),
	IGNORED("-expt-extended-lambda", "--expt-extended-lambda", NULL),
	IGNORED("-expt-relaxed-constexpr", "--expt-relaxed-constexpr", NULL),
	IGNORED("-allow-unsupported-compiler", "--allow-unsupported-compiler", NULL),
	IGNORED("-Wno-deprecated-gpu-targets", "--Wno-deprecated-gpu-targets", NULL),
	IGNORED("-forward-unknown-to-host-compiler", "--forward-unknown-to-host-compiler", NULL),
};
/* clang-format on */

HANDLER(show_help)
{
	puts("Usage: mockgpu-cc [OPTION...] FILE...\n"
	     "Compiles CUDA for mockgpu, with clang and no CUDA toolkit. The options are nvcc's.\n");
	for (flag = flags; flag < flags + ARRAY_SIZE(flags); flag++)
		if (flag->help)
			printf("  %-27s  %s\n", format("%s %s", flag->name, flag->value ?: ""),
			       flag->help);
	puts("\nThese are accepted and change nothing:");
	for (flag = flags; flag < flags + ARRAY_SIZE(flags); flag++)
		if (!flag->help)
			printf("  %s %s\n", flag->name, flag->value ?: "");
	exit(EXIT_SUCCESS);
}

static bool is_named(const char *word, const char *name)
{
	size_t length = strcspn(word, "=");

	return length == strlen(name) && !strncmp(word, name, length);
}

/* Sets @value if @word holds it. */
static const struct flag *find_flag(const char *word, const char **value)
{
	const struct flag *flag;

	for (flag = flags; flag < flags + ARRAY_SIZE(flags); flag++) {
		if (is_named(word, flag->name) || is_named(word, flag->long_name)) {
			*value = strchr(word, '=') ? strchr(word, '=') + 1 : NULL;
			return flag;
		}
	}
	for (flag = flags; word[1] && strchr("ODUILl", word[1]) && flag->help; flag++) {
		if (flag->name[1] == word[1] && !flag->name[2]) {
			*value = word + 2;
			return flag;
		}
	}
	die("unknown option '%s'; see --help, and pass flags for host code with -Xcompiler", word);
}

void parse_options(struct options *options, char **argv)
{
	while (*argv) {
		const char *word = *argv++, *value;
		const struct flag *flag;

		if (*word != '-') {
			add(&options->inputs, word);
			continue;
		}
		flag = find_flag(word, &value);
		if (value && !flag->value)
			die("%s takes no value", flag->name);
		if (!value && flag->value) {
			if (!*argv)
				die("%s needs a value: %s", word, flag->value);
			value = *argv++;
		}
		if (flag->apply)
			flag->apply(options, flag, value);
	}
	options->arch = options->arch ?: DEFAULT_ARCH;
}
