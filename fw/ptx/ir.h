/* SPDX-License-Identifier: MIT */
/*
 * Short words for LLVM's builder. Every value is an integer, or a vector of one for each lane,
 * except while a floating-point instruction works on it.
 */
#ifndef MG_PTX_IR_H
#define MG_PTX_IR_H

#include <llvm-c/Core.h>

#include "fw/ptx/ptx.h"

#define MAX_VECTOR_WIDTH MG_MAX_SPAN

typedef LLVMValueRef ir;
typedef LLVMTypeRef ir_type;
typedef LLVMBasicBlockRef ir_block;

extern LLVMContextRef ir_context;
extern LLVMModuleRef ir_module;
extern LLVMBuilderRef builder;

/* clang-format off */
#define IR_BINARY(X) \
	X(add, Add) X(sub, Sub) X(mul, Mul) X(udiv, UDiv) X(sdiv, SDiv) X(urem, URem) X(and, And) \
	X(or, Or) X(xor, Xor) X(shl, Shl) X(lshr, LShr) X(ashr, AShr) X(fadd, FAdd) X(fsub, FSub) \
	X(fmul, FMul) X(fdiv, FDiv)
/* clang-format on */

/* A constant of @model's type. */
ir ir_like(ir model, uint64_t value);
ir ir_real(ir model, double value);

/* ir_add(a, b), and ir_addi(a, constant), and so on. */
#define IR_DEFINE(name, Name)                              \
	static inline ir ir_##name(ir a, ir b)             \
	{                                                  \
		return LLVMBuild##Name(builder, a, b, ""); \
	}                                                  \
	static inline ir ir_##name##i(ir a, uint64_t b)    \
	{                                                  \
		return ir_##name(a, ir_like(a, b));        \
	}
IR_BINARY(IR_DEFINE)

#define ir_cmp(test, a, b) LLVMBuildICmp(builder, LLVMInt##test, a, b, "")
#define ir_fcmp(test, a, b) LLVMBuildFCmp(builder, LLVMReal##test, a, b, "")
#define ir_cmpi(test, a, b) ir_compare_with(LLVMInt##test, a, b)
#define ir_select(test, yes, no) LLVMBuildSelect(builder, test, yes, no, "")
#define ir_not(a) LLVMBuildNot(builder, a, "")
#define ir_neg(a) LLVMBuildNeg(builder, a, "")
#define ir_fneg(a) LLVMBuildFNeg(builder, a, "")
#define ir_cast(value, type) LLVMBuildBitCast(builder, value, type, "")
#define ir_i32(value) ir_int(32, value)
#define ir_i64(value) ir_int(64, value)
#define IR_LIST(...) (ir[]){ __VA_ARGS__ }, sizeof((ir[]){ __VA_ARGS__ }) / sizeof(ir)
/* An intrinsic that is overloaded on the type of its first argument. */
#define ir_call(name, ...) ir_intrinsic("llvm." name, NULL, 1, IR_LIST(__VA_ARGS__))

ir ir_int(unsigned int bits, uint64_t value);
ir ir_compare_with(LLVMIntPredicate test, ir a, uint64_t b);
ir ir_intrinsic(const char *name, ir_type *overloads, size_t nr_overloads, ir *args,
		size_t nr_args);

/* 0 for a scalar. */
unsigned int ir_width(ir value);
unsigned int ir_bits(ir value);
ir_type ir_int_type(unsigned int bits, unsigned int width);
ir_type ir_real_type(unsigned int bits, unsigned int width);
ir_type ir_pointer_type(void);
ir ir_resize(ir value, unsigned int bits, bool extend_sign);
ir ir_as_real(ir value);
ir ir_as_int(ir value);
ir ir_resize_real(ir value, unsigned int bits);

ir ir_splat(ir scalar, unsigned int width);
/* The vector 0, @stride, 2 * @stride and so on, starting again after every @period lanes. */
ir ir_steps(unsigned int bits, int64_t stride, unsigned int period);
ir ir_shuffle(ir a, ir b, const unsigned int *picks, unsigned int count);
/* @count lanes: @first, then every @step-th. */
ir ir_slice(ir vector, unsigned int first, unsigned int step, unsigned int count);
/* @count is a power of two. */
ir ir_concat(const ir *vectors, unsigned int count);
/* Between a vector of predicates and a 32-bit mask. */
ir ir_lanes(ir mask);
ir ir_mask(ir predicates);

ir ir_offset(ir pointer, ir bytes);
ir ir_at(ir pointer, int64_t bytes);
ir ir_load(ir_type type, ir pointer, unsigned int align);
ir ir_store(ir value, ir pointer, unsigned int align);
/* Marks a load of what cannot change during a call of compiled code. */
ir ir_invariant(ir load);

ir_block ir_new_block(void);
ir_block ir_here(void);
void ir_enter(ir_block block);
void ir_jump(ir_block block);
void ir_branch(ir test, ir_block yes, ir_block no);
/* The same, where @no is rare. */
void ir_expect(ir test, ir_block yes, ir_block no);
void ir_feed(ir phi, ir value, ir_block from);
/* A phi of two values, in the current block. */
ir ir_merge(ir a, ir_block from_a, ir b, ir_block from_b);
ir ir_function(const char *name, ir_type result, ir_type *params, unsigned int nr_params);

#endif
