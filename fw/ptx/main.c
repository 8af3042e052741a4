// SPDX-License-Identifier: MIT
/*
 * mockgpu-ptxc, the firmware's compiler. It reads PTX units from the file on standard input, and
 * writes to standard output either the module's description or the image of one kernel for one
 * shape of block. It runs for a single request, so LLVM can neither crash nor bloat the firmware.
 */
#include <errno.h>
#include <linux/oom.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fw/ptx/ptx.h"
#include "uapi/report.h"

static char *read_input(size_t *size)
{
	struct stat status;
	char *text;

	if (fstat(STDIN_FILENO, &status) || !S_ISREG(status.st_mode))
		die("standard input must be a file of PTX");
	*size = status.st_size;
	text = NEW(char, *size + 1);
	if (pread(STDIN_FILENO, text, *size, 0) != status.st_size)
		die("cannot read the PTX: %s", strerror(errno));
	return text;
}

static enum output parse_choices(struct program *program, char **words)
{
	enum output output = OUTPUT_IMAGE;

	for (; *words; words++) {
		if (!strcmp(*words, "ir") || !strcmp(*words, "asm"))
			output = **words == 'i' ? OUTPUT_IR : OUTPUT_ASSEMBLY;
		else if (mg_variant_by_name(*words))
			program->variant = mg_variant_by_name(*words);
		else
			die("'%s' is neither 'ir', 'asm' nor a variant", *words);
	}
	return output;
}

static void compile(const struct module *module, char **numbers)
{
	unsigned long index = strtoul(numbers[0], NULL, 10);
	struct program program;
	enum output output;

	if (index >= module->kernels.size)
		die("the module has no kernel %lu", index);
	gather_program(&program, module, module->kernels.at[index]);
	for (int i = 0; i < 3; i++) {
		program.block[i] = strtoul(numbers[1 + i], NULL, 10);
		if (program.block[i] - 1 >= 1024)
			die("a block cannot be %s threads across", numbers[1 + i]);
	}
	output = parse_choices(&program, numbers + 4);
	if (program.variant)
		lower_variant(&program);
	else
		lower_program(&program);
	compile_program(&program, output, stdout);
}

/* Where the host must kill something for memory, the loss of this process costs least. */
static void volunteer_for_oom(void)
{
	FILE *score = fopen("/proc/self/oom_score_adj", "we");

	if (!score)
		return;
	fprintf(score, "%d", OOM_SCORE_ADJ_MAX);
	fclose(score);
}

int main(int argc, char **argv)
{
	struct module module = { 0 };
	size_t size;
	char *text;

	if (argc != 2 && argc < 6)
		die("usage: mockgpu-ptxc PARENT_PID [KERNEL_INDEX X Y Z [VARIANT] [ir|asm]] <PTX >OUTPUT\n");
	if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != strtol(argv[1], NULL, 10))
		die("process %s is not the parent", argv[1]);
	volunteer_for_oom();
	text = read_input(&size);
	parse_module(&module, text, size);
	link_module(&module);
	if (argc == 2)
		describe_module(&module, stdout);
	else
		compile(&module, argv + 2);
	if (fflush(stdout) || ferror(stdout))
		die("cannot write the output: %s", strerror(errno));
	/* Skips LLVM's destructors. */
	_exit(EXIT_SUCCESS);
}
