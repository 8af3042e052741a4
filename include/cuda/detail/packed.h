/* SPDX-License-Identifier: MIT */
/* Operations on the four bytes or two halves of a word, for CUDA and plain C alike. */
#ifndef __MG_DETAIL_PACKED_H
#define __MG_DETAIL_PACKED_H
#pragma clang system_header

/* clang-format off */

__MG_DEVICE int __mg_part(unsigned word, int at, int bits, int is_signed)
{
	unsigned top = word << (32 - bits - at);

	return is_signed ? (int)top >> (32 - bits) : (int)(top >> (32 - bits));
}

/* @result sees each part as x and y, and its range as least to most. @fold joins it to the total. */
#define __MG_PARTS(name, parameters, other, bits, is_signed, fold, result)                      \
	__MG_DEVICE unsigned name parameters                                                    \
	{                                                                                       \
		const int least = -(is_signed << (bits - 1)), most = least + (1 << bits) - 1;   \
		unsigned total = 0;                                                             \
		for (int at = 0; at < 32; at += bits) {                                         \
			int x = __mg_part(a, at, bits, is_signed), y = __mg_part(other, at, bits, is_signed); \
			total += fold((result), bits, at);                                      \
		}                                                                               \
		return total;                                                                   \
	}
#define __MG_WRAP(value, bits, at) (((unsigned)value & ((1u << bits) - 1)) << at)
#define __MG_CLAMP(value, bits, at) __MG_WRAP(min(max(value, least), most), bits, at)
#define __MG_SUM(value, bits, at) value
#define __MG_PACKED1(name, fold, result)                                \
	__MG_PARTS(__v##name##2, (unsigned a), 0, 16, 1, fold, result)  \
	__MG_PARTS(__v##name##4, (unsigned a), 0, 8, 1, fold, result)
#define __MG_PACKED2(name, is_signed, fold, result)                                             \
	__MG_PARTS(__v##name##2, (unsigned a, unsigned b), b, 16, is_signed, fold, result)      \
	__MG_PARTS(__v##name##4, (unsigned a, unsigned b), b, 8, is_signed, fold, result)
#define __MG_EACH_SIGN(name, fold, result) \
	__MG_PACKED2(name##s, 1, fold, result) __MG_PACKED2(name##u, 0, fold, result)
#define __MG_PACKED_TEST(name, is_signed, sign)                         \
	__MG_PACKED2(set##name, is_signed, __MG_WRAP, x sign y)         \
	__MG_PACKED2(cmp##name, is_signed, __MG_WRAP, -(x sign y))
#define __MG_PACKED_ORDER(name, sign) __MG_PACKED_TEST(name##s, 1, sign) __MG_PACKED_TEST(name##u, 0, sign)

__MG_PACKED1(abs, __MG_WRAP, max(x, -x)) __MG_PACKED1(absss, __MG_CLAMP, max(x, -x))
__MG_PACKED1(neg, __MG_WRAP, -x) __MG_PACKED1(negss, __MG_CLAMP, -x)
__MG_PACKED2(add, 0, __MG_WRAP, x + y) __MG_PACKED2(sub, 0, __MG_WRAP, x - y)
__MG_PACKED2(addss, 1, __MG_CLAMP, x + y) __MG_PACKED2(subss, 1, __MG_CLAMP, x - y)
__MG_PACKED2(addus, 0, __MG_CLAMP, x + y) __MG_PACKED2(subus, 0, __MG_CLAMP, x - y)
__MG_PACKED2(haddu, 0, __MG_WRAP, (x + y) >> 1)
__MG_EACH_SIGN(avg, __MG_WRAP, (x + y + (x + y >= 0)) >> 1)
__MG_EACH_SIGN(absdiff, __MG_WRAP, max(x - y, y - x)) __MG_EACH_SIGN(sad, __MG_SUM, max(x - y, y - x))
__MG_EACH_SIGN(min, __MG_WRAP, min(x, y)) __MG_EACH_SIGN(max, __MG_WRAP, max(x, y))
__MG_PACKED_TEST(eq, 0, ==) __MG_PACKED_TEST(ne, 0, !=)
__MG_PACKED_ORDER(lt, <) __MG_PACKED_ORDER(le, <=) __MG_PACKED_ORDER(gt, >) __MG_PACKED_ORDER(ge, >=)

#define __MG_DOT(T, name, instruction)                                                  \
	__MG_OVERLOAD T name(T a, T b, T c)                                             \
	{                                                                               \
		__asm__(instruction " %0, %1, %2, %0;" : "+r"(c) : "r"(a), "r"(b));     \
		return c;                                                               \
	}
#define __MG_DOTS(T, types) \
	__MG_DOT(T, __dp4a, "dp4a" types) __MG_DOT(T, __dp2a_lo, "dp2a.lo" types) __MG_DOT(T, __dp2a_hi, "dp2a.hi" types)
__MG_DOTS(int, ".s32.s32")
__MG_DOTS(unsigned, ".u32.u32")

#endif
