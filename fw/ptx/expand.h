/* SPDX-License-Identifier: MIT */
/*
 * Instructions of the class MACRO are rewritten as other PTX while they are parsed. That text
 * reads its sources as %s0, %s1 and so on, and writes %d0 onwards. It may use %t0-15 (32 bits),
 * %w0-3 (64), %h0-3 (16) and %p0-1, any modifier, and the compiler's own operations.
 */
#ifndef MG_PTX_EXPAND_H
#define MG_PTX_EXPAND_H

#include "fw/ptx/parse.h"

/* Returns false for a form that is not supported. */
#define EXPANDER(op) bool expand_##op(const struct insn *in)
#define MACRO_ONLY_PURE(...)
#define MACRO_ONLY_MEMORY(...)
#define MACRO_ONLY_EFFECT(...)
#define MACRO_ONLY_SYNC(...)
#define MACRO_ONLY_FLOW(...)
#define MACRO_ONLY_ALIAS(...)
#define MACRO_ONLY_HINT(...)
#define MACRO_ONLY_MACRO(...) __VA_ARGS__
#define DECLARE_EXPANDER(op, name, class, ...) MACRO_ONLY_##class(EXPANDER(op);)
PTX_OPS(DECLARE_EXPANDER)

__printf(1, 2) void ptx(const char *format, ...);
/* Makes all 32 lanes run the expansion together. */
void gather_warp(void);
/* Of the mnemonic's words that @choices lists as "a|b|c", the place of the @nth in that list, or -1. */
int find_word(const char *choices, unsigned int nth);
/* The first such word itself, or "". */
const char *word_among(const char *choices);

static inline bool has_word(const char *word)
{
	return find_word(word, 0) >= 0;
}

/* ".shared", ".global" or "". */
const char *space_suffix(const struct insn *in);

#endif
