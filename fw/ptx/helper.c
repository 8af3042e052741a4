// SPDX-License-Identifier: MIT
/* Calls of the run time's C routines, and the instructions that are no more than such a call. */
#include "fw/ptx/emit.h"

/* clang-format off */
#define EACH(items, line) ".irp i," items "\n" line "\n.endr\n"
#define SCRATCH "rax,rcx,rdx,rsi,rdi,r8,r9,r10,r11"
#define SCRATCH_REVERSED "r11,r10,r9,r8,rdi,rsi,rdx,rcx,rax"
#define FIRST_8 "0,1,2,3,4,5,6,7"
#define FIRST_16 FIRST_8 ",8,9,10,11,12,13,14,15"
#define FIRST_32 FIRST_16 ",16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31"
/* Calls the helper at offset %rax of the context, and leaves every register as it was. */
#define PRESERVE(save, restore) \
	"preserve:\n" EACH(SCRATCH, "push %\\i") \
	"push %rbp; mov %rsp, %rbp; sub $2112, %rsp; and $-64, %rsp\n" save \
	"vzeroupper; call *(%rdi,%rax)\n" restore \
	"leave\n" EACH(SCRATCH_REVERSED, "pop %\\i") "ret\n"

static const char preserve_avx2[] = PRESERVE(
	EACH(FIRST_16, "vmovaps %ymm\\i, 32*\\i(%rsp)"),
	EACH(FIRST_16, "vmovaps 32*\\i(%rsp), %ymm\\i"));
static const char preserve_avx512[] = PRESERVE(
	EACH(FIRST_32, "vmovaps %zmm\\i, 64*\\i(%rsp)") EACH(FIRST_8, "kmovq %k\\i, 2048+8*\\i(%rsp)"),
	EACH(FIRST_32, "vmovaps 64*\\i(%rsp), %zmm\\i") EACH(FIRST_8, "kmovq 2048+8*\\i(%rsp), %k\\i"));
/* clang-format on */

static size_t helper_offset(enum mg_helper helper)
{
	return offsetof(struct mg_context, helpers) + helper * sizeof(void *);
}

ir call_helper(enum mg_helper helper, uint64_t request, ir lanes, uint64_t detail)
{
	ir_type params[] = { ir_pointer_type(), ir_int_type(64, 0), ir_int_type(32, 0),
			     ir_int_type(64, 0) };
	ir_type type = LLVMFunctionType(ir_int_type(64, 0), params, ARRAY_SIZE(params), false);
	ir target = ir_load(ir_pointer_type(), ir_at(gen.context, helper_offset(helper)), 8);

	return LLVMBuildCall2(builder, type, target,
			      IR_LIST(gen.context, ir_i64(request), lanes, ir_i64(detail)), "");
}

/* LLVM takes very long to keep many vectors alive across many calls, so it is shown no call. */
void call_rarely(enum mg_helper helper, uint64_t request, uint64_t detail)
{
	static const char code[] = "call preserve",
			  operands[] = "{rdi},{rsi},{edx},{rcx},{rax},~{memory},~{flags}";
	ir_type params[] = { ir_pointer_type(), ir_int_type(64, 0), ir_int_type(32, 0),
			     ir_int_type(64, 0), ir_int_type(64, 0) };
	ir_type type = LLVMFunctionType(LLVMVoidTypeInContext(ir_context), params,
					ARRAY_SIZE(params), false);
	const char *preserve = gen.has_avx512 ? preserve_avx512 : preserve_avx2;

	if (gen.is_masked) {
		call_helper(helper, request, gen.mask, detail);
		return;
	}
	LLVMSetModuleInlineAsm2(ir_module, preserve, strlen(preserve));
	LLVMBuildCall2(builder, type,
		       LLVMGetInlineAsm(type, code, strlen(code), operands, strlen(operands), true,
					false, LLVMInlineAsmDialectATT, false),
		       IR_LIST(gen.context, ir_i64(request), gen.mask, ir_i64(detail),
			       ir_i64(helper_offset(helper))),
		       "");
}

ir plane_at(unsigned int plane)
{
	return ir_at(FIELD(data), plane * sizeof(union mg_plane));
}

void put_plane(unsigned int plane, ir value)
{
	ir_store(value, plane_at(plane), 64);
}

ir get_plane(unsigned int plane, unsigned int bits, unsigned int width)
{
	return ir_load(ir_int_type(bits, width), plane_at(plane), 64);
}

ir call_on_planes(enum mg_helper helper, uint64_t request, const ir *args, size_t count)
{
	unsigned int width = ir_width(args[0]);

	for (size_t i = 0; i < count; i++)
		put_plane(i, args[i]);
	call_helper(helper, request, width ? gen.mask : ir_i32(1), 0);
	return get_plane(0, ir_bits(args[0]), width);
}

ir apply_helper(enum mg_helper helper, uint64_t request, unsigned int bits, const ir *args,
		size_t count)
{
	ir wide[MAX_OPERANDS] = { 0 };

	for (size_t i = 0; i < count; i++)
		wide[i] = ir_resize(ir_as_int(args[i]), 64, false);
	return ir_resize(call_on_planes(helper, request, wide, count), bits, false);
}

/* A helper that reads one operand more than the instruction has finds 0. */
static void forward_as(const struct insn *in, enum mg_helper helper, uint64_t request,
		       unsigned int count)
{
	ir args[MAX_OPERANDS] = { 0 }, result;

	for (unsigned int i = 0; i < count; i++)
		args[i] = i < in->nr_src ? read_vector(&in->src[i]) : ir_splat(ir_i64(0), MG_LANES);
	result = apply_helper(helper, request, in->nr_dst ? types[in->dst->type].bits : 64, args,
			      count);
	if (in->nr_dst)
		write_operand(in->dst, varying_value(result));
}

static void forward(const struct insn *in, enum mg_helper helper)
{
	forward_as(in, helper, in->target, in->nr_src);
}

EFFECT_EMITTER(malloc)
{
	forward_as(in, MG_HELPER_malloc, 0, 2);
}

EFFECT_EMITTER(free)
{
	forward(in, MG_HELPER_free);
}

EFFECT_EMITTER(alloca)
{
	forward_as(in, MG_HELPER_stack, MG_STACK_ALLOCATE, 2);
}

EFFECT_EMITTER(stacksave)
{
	forward_as(in, MG_HELPER_stack, MG_STACK_SAVE, 1);
}

EFFECT_EMITTER(stackrestore)
{
	forward_as(in, MG_HELPER_stack, MG_STACK_RESTORE, 1);
}

EFFECT_EMITTER(cluster_arrive)
{
	call_helper(MG_HELPER_cluster, true, gen.mask, 0);
}

EFFECT_EMITTER(cluster_waits)
{
	forward_as(in, MG_HELPER_cluster, false, 1);
}

EFFECT_EMITTER(math)
{
	forward(in, MG_HELPER_math);
}

EFFECT_EMITTER(printf)
{
	forward(in, MG_HELPER_print);
}

EFFECT_EMITTER(assert)
{
	forward(in, MG_HELPER_assert_failed);
}

EFFECT_EMITTER(trap)
{
	call_helper(MG_HELPER_trap, in->target, gen.mask, 0);
}
