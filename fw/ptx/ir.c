// SPDX-License-Identifier: MIT
/* Short words for LLVM's builder. */
#include "fw/ptx/ir.h"

LLVMContextRef ir_context;
LLVMModuleRef ir_module;
LLVMBuilderRef builder;

unsigned int ir_width(ir value)
{
	ir_type type = LLVMTypeOf(value);

	return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 0;
}

static ir_type element_type(ir value)
{
	return ir_width(value) ? LLVMGetElementType(LLVMTypeOf(value)) : LLVMTypeOf(value);
}

unsigned int ir_bits(ir value)
{
	switch (LLVMGetTypeKind(element_type(value))) {
	case LLVMHalfTypeKind:
		return 16;
	case LLVMFloatTypeKind:
		return 32;
	case LLVMIntegerTypeKind:
		return LLVMGetIntTypeWidth(element_type(value));
	default:
		return 64;
	}
}

ir_type ir_int_type(unsigned int bits, unsigned int width)
{
	ir_type type = LLVMIntTypeInContext(ir_context, bits);

	return width ? LLVMVectorType(type, width) : type;
}

ir_type ir_real_type(unsigned int bits, unsigned int width)
{
	ir_type type = bits == 16 ? LLVMHalfTypeInContext(ir_context) :
		       bits == 32 ? LLVMFloatTypeInContext(ir_context) :
				    LLVMDoubleTypeInContext(ir_context);

	return width ? LLVMVectorType(type, width) : type;
}

ir_type ir_pointer_type(void)
{
	return LLVMPointerTypeInContext(ir_context, 0);
}

ir ir_int(unsigned int bits, uint64_t value)
{
	return LLVMConstInt(ir_int_type(bits, 0), bits < 64 ? value & (BIT(bits) - 1) : value,
			    false);
}

ir ir_splat(ir scalar, unsigned int width)
{
	ir lone, zeros;

	if (!width)
		return scalar;
	lone = LLVMBuildInsertElement(builder, LLVMGetPoison(LLVMVectorType(LLVMTypeOf(scalar), 1)),
				      scalar, ir_i32(0), "");
	zeros = LLVMConstNull(ir_int_type(32, width));
	return LLVMBuildShuffleVector(builder, lone, LLVMGetPoison(LLVMTypeOf(lone)), zeros, "");
}

ir ir_like(ir model, uint64_t value)
{
	return ir_splat(ir_int(ir_bits(model), value), ir_width(model));
}

ir ir_real(ir model, double value)
{
	return ir_splat(LLVMConstReal(element_type(model), value), ir_width(model));
}

ir ir_compare_with(LLVMIntPredicate test, ir a, uint64_t b)
{
	return LLVMBuildICmp(builder, test, a, ir_like(a, b), "");
}

ir ir_intrinsic(const char *name, ir_type *overloads, size_t nr_overloads, ir *args, size_t nr_args)
{
	unsigned int id = LLVMLookupIntrinsicID(name, strlen(name));
	ir_type first = LLVMTypeOf(args[0]);
	ir function;

	if (!id)
		die("LLVM lacks %s", name);
	function = LLVMGetIntrinsicDeclaration(ir_module, id, overloads ?: &first, nr_overloads);
	return LLVMBuildCall2(builder, LLVMGlobalGetValueType(function), function, args, nr_args,
			      "");
}

ir ir_resize(ir value, unsigned int bits, bool extend_sign)
{
	return LLVMBuildIntCast2(builder, value, ir_int_type(bits, ir_width(value)), extend_sign,
				 "");
}

ir ir_as_real(ir value)
{
	return ir_cast(value, ir_real_type(ir_bits(value), ir_width(value)));
}

ir ir_as_int(ir value)
{
	return ir_cast(value, ir_int_type(ir_bits(value), ir_width(value)));
}

ir ir_resize_real(ir value, unsigned int bits)
{
	return LLVMBuildFPCast(builder, value, ir_real_type(bits, ir_width(value)), "");
}

ir ir_steps(unsigned int bits, int64_t stride, unsigned int period)
{
	ir steps[MG_LANES];

	for (unsigned int i = 0; i < MG_LANES; i++)
		steps[i] = ir_int(bits, stride * (i % period));
	return LLVMConstVector(steps, MG_LANES);
}

ir ir_shuffle(ir a, ir b, const unsigned int *picks, unsigned int count)
{
	ir numbers[MAX_VECTOR_WIDTH];

	for (unsigned int i = 0; i < count; i++)
		numbers[i] = ir_i32(picks[i]);
	return LLVMBuildShuffleVector(builder, a, b, LLVMConstVector(numbers, count), "");
}

ir ir_slice(ir vector, unsigned int first, unsigned int step, unsigned int count)
{
	unsigned int picks[MAX_VECTOR_WIDTH];

	if (count == ir_width(vector))
		return vector;
	for (unsigned int i = 0; i < count; i++)
		picks[i] = first + i * step;
	return ir_shuffle(vector, LLVMGetPoison(LLVMTypeOf(vector)), picks, count);
}

ir ir_concat(const ir *vectors, unsigned int count)
{
	unsigned int picks[MAX_VECTOR_WIDTH], width = count * ir_width(vectors[0]);
	ir low, high;

	if (count == 1)
		return vectors[0];
	for (unsigned int i = 0; i < width; i++)
		picks[i] = i;
	low = ir_concat(vectors, count / 2);
	high = ir_concat(vectors + count / 2, count / 2);
	return ir_shuffle(low, high, picks, width);
}

ir ir_lanes(ir mask)
{
	return ir_cast(mask, ir_int_type(1, ir_bits(mask)));
}

ir ir_mask(ir predicates)
{
	return ir_cast(predicates, ir_int_type(ir_width(predicates), 0));
}

ir ir_offset(ir pointer, ir bytes)
{
	return LLVMBuildGEP2(builder, ir_int_type(8, 0), pointer, &bytes, 1, "");
}

ir ir_at(ir pointer, int64_t bytes)
{
	return bytes ? ir_offset(pointer, ir_i64(bytes)) : pointer;
}

ir ir_load(ir_type type, ir pointer, unsigned int align)
{
	ir load = LLVMBuildLoad2(builder, type, pointer, "");

	LLVMSetAlignment(load, align);
	return load;
}

ir ir_store(ir value, ir pointer, unsigned int align)
{
	ir store = LLVMBuildStore(builder, value, pointer);

	LLVMSetAlignment(store, align);
	return store;
}

static void annotate(ir instruction, const char *kind, LLVMMetadataRef *items, size_t count)
{
	LLVMSetMetadata(
		instruction, LLVMGetMDKindIDInContext(ir_context, kind, strlen(kind)),
		LLVMMetadataAsValue(ir_context, LLVMMDNodeInContext2(ir_context, items, count)));
}

ir ir_invariant(ir load)
{
	annotate(load, "invariant.load", NULL, 0);
	return load;
}

ir_block ir_here(void)
{
	return LLVMGetInsertBlock(builder);
}

ir_block ir_new_block(void)
{
	return LLVMAppendBasicBlockInContext(ir_context, LLVMGetBasicBlockParent(ir_here()), "");
}

void ir_enter(ir_block block)
{
	LLVMPositionBuilderAtEnd(builder, block);
}

void ir_jump(ir_block block)
{
	LLVMBuildBr(builder, block);
}

void ir_branch(ir test, ir_block yes, ir_block no)
{
	LLVMBuildCondBr(builder, test, yes, no);
}

void ir_expect(ir test, ir_block yes, ir_block no)
{
	static const char kind[] = "branch_weights";
	LLVMMetadataRef weights[] = {
		LLVMMDStringInContext2(ir_context, kind, strlen(kind)),
		LLVMValueAsMetadata(ir_i32(100000)),
		LLVMValueAsMetadata(ir_i32(1)),
	};

	annotate(LLVMBuildCondBr(builder, test, yes, no), "prof", weights, ARRAY_SIZE(weights));
}

void ir_feed(ir phi, ir value, ir_block from)
{
	LLVMAddIncoming(phi, &value, &from, 1);
}

ir ir_merge(ir a, ir_block from_a, ir b, ir_block from_b)
{
	ir phi = LLVMBuildPhi(builder, LLVMTypeOf(a), "");

	ir_feed(phi, a, from_a);
	ir_feed(phi, b, from_b);
	return phi;
}

/* Also enters its first block. */
ir ir_function(const char *name, ir_type result, ir_type *params, unsigned int nr_params)
{
	static const char *const flags[] = { "nounwind", "noredzone" };
	static const char *const settings[][2] = {
		{ "no-builtins", "" },
		{ "probe-stack", "inline-asm" },
		{ "min-legal-vector-width", "512" },
		{ "prefer-vector-width", "512" },
	};
	ir function = LLVMAddFunction(ir_module, name,
				      LLVMFunctionType(result, params, nr_params, false));

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		LLVMAddTargetDependentFunctionAttr(function, settings[i][0], settings[i][1]);
	for (size_t i = 0; i < ARRAY_SIZE(flags); i++) {
		unsigned int kind = LLVMGetEnumAttributeKindForName(flags[i], strlen(flags[i]));

		LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
					LLVMCreateEnumAttribute(ir_context, kind, 0));
	}
	ir_enter(LLVMAppendBasicBlockInContext(ir_context, function, ""));
	return function;
}
