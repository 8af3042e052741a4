// SPDX-License-Identifier: MIT
/*
 * The passes from a lowered kernel to its image, and LLVM's part in them. The two versions are
 * compiled side by side. The masked one gets little effort, as it keeps nothing in registers.
 */
#include <llvm-c/Analysis.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <pthread.h>
#include <stdlib.h>

#include "fw/ptx/emit.h"

#define TRIPLE "x86_64-unknown-linux-gnu"

struct version {
	const char *passes;
	LLVMCodeGenOptLevel level;
	void (*build)(void);

	enum output output;
	LLVMTargetMachineRef machine;
	LLVMModuleRef module;
	LLVMMemoryBufferRef product;
};

static bool is_native(void)
{
	const char *forced = getenv(MG_AVX2_ONLY);

	return !forced || !*forced;
}

static void start_llvm(void)
{
	/* These passes take long, and gain next to nothing here. */
	static const char *const options[] = { "", "-disable-post-ra", "-disable-machine-sink",
					       "-disable-x86-domain-reassignment",
					       "-grow-region-complexity-budget=1000" };

	if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
		die("kernels need a processor with AVX2 and FMA");
	gen.has_avx512 = is_native() && __builtin_cpu_supports("avx512bw") &&
			 __builtin_cpu_supports("avx512vl");
	LLVMInitializeX86TargetInfo();
	LLVMInitializeX86Target();
	LLVMInitializeX86TargetMC();
	LLVMInitializeX86AsmPrinter();
	LLVMInitializeX86AsmParser();
	LLVMParseCommandLineOptions(ARRAY_SIZE(options), options, NULL);
	ir_context = LLVMContextCreate();
	builder = LLVMCreateBuilderInContext(ir_context);
}

static void build_version(struct version *version, enum output output)
{
	LLVMTargetRef target;
	char *error;

	if (LLVMGetTargetFromTriple(TRIPLE, &target, &error))
		die("%s", error);
	version->machine = LLVMCreateTargetMachine(
		target, TRIPLE, is_native() ? LLVMGetHostCPUName() : "x86-64-v3",
		is_native() ? LLVMGetHostCPUFeatures() : "", version->level, LLVMRelocPIC,
		LLVMCodeModelSmall);
	version->output = output;
	version->module = ir_module = LLVMModuleCreateWithNameInContext("kernel", ir_context);
	LLVMSetTarget(ir_module, TRIPLE);
	LLVMSetModuleDataLayout(ir_module, LLVMCreateTargetDataLayout(version->machine));
	version->build();
	if (LLVMVerifyModule(ir_module, LLVMReturnStatusAction, &error))
		die("internal error: %s", error);
}

static void *finish_version(void *argument)
{
	struct version *version = argument;
	LLVMErrorRef failure = LLVMRunPasses(version->module, version->passes, version->machine,
					     LLVMCreatePassBuilderOptions());
	char *text;

	if (failure)
		die("%s", LLVMGetErrorMessage(failure));
	if (version->output == OUTPUT_IR) {
		text = LLVMPrintModuleToString(version->module);
		version->product =
			LLVMCreateMemoryBufferWithMemoryRange(text, strlen(text), "", false);
	} else if (LLVMTargetMachineEmitToMemoryBuffer(
			   version->machine, version->module,
			   version->output == OUTPUT_IMAGE ? LLVMObjectFile : LLVMAssemblyFile,
			   &text, &version->product)) {
		die("%s", text);
	}
	return NULL;
}

/* A thread needs an LLVM context of its own, and bitcode is the way to move a module there. */
static void finish_both(struct version *here, struct version *apart)
{
	pthread_t thread;

	if (LLVMParseBitcodeInContext2(LLVMContextCreate(),
				       LLVMWriteBitcodeToMemoryBuffer(apart->module),
				       &apart->module) ||
	    pthread_create(&thread, NULL, finish_version, apart))
		die("cannot start the compiler's second thread");
	finish_version(here);
	pthread_join(thread, NULL);
}

void compile_program(const struct program *program, enum output output, FILE *out)
{
	/* PTX comes optimised, so the passes only tidy up after the emitters. */
	struct version versions[] = {
		{ .passes =
			  "mem2reg,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),early-cse<memssa>,adce",
		  .level = LLVMCodeGenLevelDefault,
		  .build = build_converged },
		{ .passes = "early-cse,adce",
		  .level = LLVMCodeGenLevelNone,
		  .build = build_masked },
	};

	build_graph(program);
	order_nodes();
	find_liveness();
	analyse_warps();
	plan_versions();

	start_llvm();
	gen.slots = NEW(struct mg_slot, graph.nr_lasting);
	gen.warp_size = sizeof(struct mg_warp);
	build_version(&versions[0], output);
	build_version(&versions[1], output);
	if (LLVMGetFirstFunction(versions[1].module))
		finish_both(&versions[0], &versions[1]);
	else
		finish_version(&versions[0]);
	for (size_t i = 0; i < ARRAY_SIZE(versions) && versions[i].product; i++) {
		const char *start = LLVMGetBufferStart(versions[i].product);

		if (output == OUTPUT_IMAGE)
			link_object((const uint8_t *)start);
		else
			fwrite(start, 1, LLVMGetBufferSize(versions[i].product), out);
	}
	if (output == OUTPUT_IMAGE)
		write_image(out);
}
