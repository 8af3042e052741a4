// SPDX-License-Identifier: MIT
/* The clang command for each step. */
#include <unistd.h>

#include "cc.h"
#include "util/tree.h"

#define HEADERS MG_PRIVATE_DIR "/include"
/* It has every instruction up to sm_90. */
#define PTX_VERSION "--cuda-feature=+ptx80"
/* Keeps clang away from any toolkit that is installed. */
#define NO_TOOLKIT "--cuda-path=/nonexistent"
#define DEVICE_TARGET(options)                                   \
	"--target=nvptx64-nvidia-cuda", NO_TOOLKIT, PTX_VERSION, \
		format("-march=sm_%u", (options)->arch)

enum language {
	NOT_SOURCE,
	CUDA,
	CXX,
	PLAIN_C,
};

static enum language language_of(const struct options *options, const char *input)
{
	static const struct {
		const char *suffix;
		enum language language;
	} suffixes[] = {
		{ ".cu", CUDA },       { ".cpp", CXX },	     { ".cc", CXX },
		{ ".cxx", CXX },       { ".c++", CXX },	     { ".C", CXX },
		{ ".c", PLAIN_C },     { ".o", NOT_SOURCE }, { ".a", NOT_SOURCE },
		{ ".so", NOT_SOURCE },
	};
	const char *own = strstr(basename(input), ".so.") ? ".so" : strrchr(input, '.') ?: "";
	const char *suffix = options->language ?: own;

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (!strcmp(own, suffixes[i].suffix) && suffixes[i].language == NOT_SOURCE)
			return NOT_SOURCE;
	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
		if (!strcmp(suffix, suffixes[i].suffix))
			return suffixes[i].language;
	die("%s: unknown kind of file; name its language with -x", input);
}

bool is_source(const struct options *options, const char *input)
{
	return language_of(options, input) != NOT_SOURCE;
}

static const char *in_tree(const char *relative)
{
	char path[PATH_MAX];

	if (mg_tree_path(path, MG_SELF, 2, relative) || access(path, R_OK))
		die("%s is missing from the tree that holds mockgpu-cc", relative);
	return format("%s", path);
}

static struct words clang(void)
{
	const char *chosen = getenv("MOCKGPU_CLANG");
	struct words command = {};

	add(&command, chosen && *chosen ? chosen : MG_CLANG);
	return command;
}

static void add_cuda_flags(struct words *command, const struct options *options, const char *source)
{
	add(command, "-x", "cuda", NO_TOOLKIT, "-nocudainc", "-nocudalib", PTX_VERSION,
	    format("--cuda-gpu-arch=sm_%u", options->arch), "-Xclang", "-target-sdk-version=12.0",
	    "-D__CUDACC__", "-D__CUDACC_VER_MAJOR__=13", "-D__CUDACC_VER_MINOR__=0",
	    format("-D__CUDA_ARCH_LIST__=%u0", options->arch), "-include",
	    in_tree(HEADERS "/cuda_runtime.h"));
	if (options->relocatable) {
		/* Both passes must give a static name the same unique suffix. */
		const char *id = format("-cuid=%s %s", realpath(source, NULL) ?: source,
					options->output ?: "");

		add(command, "-fgpu-rdc", "--no-offload-new-driver", "-D__CUDACC_RDC__", id,
		    "-Xclang", id);
	}
	if (options->per_thread_stream)
		add(command, "-fgpu-default-stream=per-thread");
}

static struct words compiler(const struct options *options, const char *source)
{
	enum language language = language_of(options, source);
	struct words command = clang();

	/* Ours come first, in case the build also names a toolkit's headers. */
	add(&command, "-I", in_tree(HEADERS), "-I", in_tree("include"), "-D__MOCKGPU__");
	if (language == CUDA)
		add_cuda_flags(&command, options, source);
	else
		add(&command, "-x", language == CXX ? "c++" : "c");
	/* nvcc takes what gcc takes. */
	if (language != PLAIN_C)
		add(&command, "-Wno-c++11-narrowing", "-Wno-register", "-Wno-vla-cxx-extension",
		    "-Wno-reserved-user-defined-literal");
	if (options->standard && (language == PLAIN_C) == !strstr(options->standard, "++"))
		add(&command, format("-std=%s", options->standard));
	if (options->per_thread_stream)
		add(&command, "-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
	add_list(&command, options->common.word);
	return command;
}

static struct words host_compiler(const struct options *options, const char *source)
{
	struct words command = compiler(options, source);

	if (language_of(options, source) == CUDA)
		add(&command, "--cuda-host-only");
	/* Sample code overflows its ints in ways that gcc lets pass and clang would not. */
	add(&command, "-fPIC", "-fwrapv", "-Wno-unknown-warning-option", "-Qunused-arguments");
	add_list(&command, options->host.word);
	return command;
}

/* Finishes @command so that it writes LLVM IR, not yet optimised, and returns that. */
static char *make_ir(const struct options *options, struct words *command, const char *source,
		     const char *output)
{
	add(command, "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-S", source, "-o", output);
	run(options, command);
	return read_text(output);
}

/* Returns whether the file has __managed__ variables. */
static bool run_device_pass(const struct options *options, const char *source, const char *output,
			    bool is_embedded)
{
	struct words command = compiler(options, source), managed = {};
	enum language language = language_of(options, source);

	if (language == CUDA)
		add(&command, "--cuda-device-only");
	else if (language == PLAIN_C)
		add(&command, DEVICE_TARGET(options), "-ffreestanding", "-ffp-contract=fast",
		    "-nostdlibinc", "-isystem", in_tree(HEADERS "/c"), "-include",
		    in_tree("include/mockgpu_kernel.h"));
	else
		die("%s: -ptx takes CUDA or plain C; for CUDA in this file, add -x cu", source);
	/* include/cuda/detail/math.h says why errno. */
	add(&command, "-O3", "-fmath-errno", "-fno-stack-protector", "-Qunused-arguments");
	add_list(&command, options->device.word);
	/* The host pass reads the same text, and warns about it. */
	if (is_embedded)
		add(&command, "-w", LINE_NUMBERS);
	if (language == CUDA) {
		char *ir = make_ir(options, &command, source, temporary("device.ll"));

		if (options->relocatable)
			ir = join_static_variables(ir);
		source = write_text("device.ll", manage_on_device(ir, &managed));
		command = clang();
		add(&command, DEVICE_TARGET(options), "-O3", "-ffp-contract=fast",
		    "-Qunused-arguments");
		add_list(&command, options->device.word);
	}
	add(&command, "-S", source, "-o", output);
	run(options, &command);
	return managed.count;
}

void compile_ptx(const struct options *options, const char *source, const char *output)
{
	run_device_pass(options, source, output, false);
}

/* clang embeds the file as it is, and the runtime needs to see where the text ends. */
static void terminate_text(const char *path)
{
	FILE *file = fopen(path, "a");

	if (!file || fputc('\0', file) == EOF || fclose(file))
		die("cannot write %s: %m", path);
}

/* The IR is first written to @output, so that a list of dependencies is named after that. */
static void compile_with_edits(const struct options *options, struct words *command,
			       const char *source, const char *output)
{
	char *ir = redirect_registration(make_ir(options, command, source, output));
	const char *assembly = temporary("host.s");
	struct words managed = {}, generate = clang(), assemble = clang();

	add(&generate, "-fPIC", "-w", "-Qunused-arguments");
	add_list(&generate, options->host.word);
	add(&generate, "-S", write_text("host.ll", manage_on_host(ir, &managed)), "-o", assembly);
	run(options, &generate);
	assembly = write_text("host.s", manage_in_assembly(read_text(assembly), &managed));
	add(&assemble, "-c", assembly, "-o", output);
	run(options, &assemble);
}

void compile_object(const struct options *options, const char *source, const char *output)
{
	struct words command = host_compiler(options, source);
	bool needs_edits = false;

	if (language_of(options, source) == CUDA) {
		const char *ptx = temporary("device.ptx");

		needs_edits = run_device_pass(options, source, ptx, true) || options->relocatable;
		terminate_text(ptx);
		add(&command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", ptx);
	}
	if (needs_edits) {
		compile_with_edits(options, &command, source, output);
		return;
	}
	add(&command, "-c", source, "-o", output);
	run(options, &command);
}

void preprocess(const struct options *options, const char *source, const char *output)
{
	struct words command = host_compiler(options, source);

	add(&command, "-E", source, "-o", output);
	run(options, &command);
}

void link_program(const struct options *options, const struct words *objects, const char *output)
{
	const char *private = in_tree(MG_PRIVATE_DIR), *public = in_tree("lib");
	struct words command = clang();

	add(&command, "--driver-mode=g++", "-Qunused-arguments", "-Wno-unknown-warning-option",
	    "-o", output);
	/* Libraries built with a sanitizer need its runtime loaded first. */
#if defined(__SANITIZE_ADDRESS__)
	add(&command, "-lasan");
#elif defined(__SANITIZE_THREAD__)
	add(&command, "-ltsan");
#endif
	add(&command, "-L", private, "-L", public);
	add_list(&command, objects->word);
	add_list(&command, options->link.word);
	/*
	 * An RPATH, unlike a RUNPATH, beats a toolkit on LD_LIBRARY_PATH. A library stays loaded,
	 * because relocatable device code never unregisters.
	 */
	add(&command, "-Wl,--as-needed", "-lcudart", "-lmockgpu", "-pthread",
	    "-Wl,--disable-new-dtags", "-Xlinker", "-rpath", "-Xlinker", private, "-Xlinker",
	    "-rpath", "-Xlinker", public);
	if (options->relocatable)
		add(&command, "-Wl,-z,nodelete");
	run(options, &command);
}
