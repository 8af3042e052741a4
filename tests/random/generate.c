// SPDX-License-Identifier: MIT
/*
 * Random CUDA kernels with one right result, from a grammar. In a rule, $ and a letter stands for
 * one of that letter's rules, and #N for a number from 1 to N. A rule that begins with > nests, and
 * is passed over once that has gone deep enough. Kernels have no race and no undefined behaviour.
 */
#include <stdlib.h>

#include "generate.h"
#include "util/random.h"
#include "util/util.h"

#define DEEPEST 6
#define RULES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* clang-format off */
static const char *const *const grammar[128] = {
	/* Variables, and numbers that vary by thread in a regular way or not at all */
	['v'] = RULES("a", "b", "c", "d"),
	['u'] = RULES("#9u", "#99999u", "uniform", "me.block", "me.threads", "(uniform >> #28)"),
	['t'] = RULES("me.t", "me.g", "me.g", "me.x", "me.y", "me.z", "(me.t % 32)", "(me.t / #40)",
		      "(me.y * #70 + me.x)", "(me.x * #40 + me.y)", "(me.g * #5)", "(me.all - me.g)"),
	/* Indices of the input, which are below INPUTS / 4 */
	['i'] = RULES("($t % 4096 + #999)", "(me.g + #4000)", "(me.g * #7)", "(me.g + 7100 - #99)",
		      "(me.y * #25 + me.x)", "($u % 8192)", "clamp((int)$t - #20, #900)",
		      "(($t + $u) & #8191)", "($v % 8192)", "(me.g + 0xfffffff0u + #30) % 8192",
		      ">($e % 8192)"),
	/* Words */
	['e'] = RULES("$v", "$v", "$v", "$t", "$u", "(u32)(w >> #40)", "bits(f)", "own[$v % 8]",
		      "m->in[$i]", "m->in[$i + 16000]", "(u32)((short *)m->in)[$i]",
		      "(u32)((unsigned char *)m->in)[$i]", ">($e + $e)", ">($e - $e)", ">($e * $e)",
		      ">($e ^ $e)", ">($e & $e)", ">($e | $e)", ">($e << $e % 32)", ">($e >> #31)",
		      ">(u32)((int)$e >> $e % 32)", ">($e / ($e | 1))", ">($e % #999)",
		      ">(u32)((int)$e / (int)($e % 99 + 1))", ">(u32)((int)$e % #99)",
		      ">($c ? $e : $e)", ">(u32)(signed char)$e", ">(u32)whole($f)"),
	['l'] = RULES("w", "(u64)$e", "(u64)(int)$e", "(u64)(int)($t - #40)", ">($l * $l)",
		      ">($l + $l)", ">($l << $e % 64)", ">(u64)((long long)$l >> #63)",
		      ">($l / ($l | 1))", "((u64 *)m->in)[$i]"),
	['f'] = RULES("f", "f", "#99.25f", "(float)(int)$e", "(float)$t", ">($f + $f)", ">($f * $f)",
		      ">($f / $f)", ">fmaf($f, $f, $f)", ">sqrtf(fabsf($f))", ">floorf($f)",
		      ">(float)((double)$f * 0.#999 - (double)$l)"),
	['c'] = RULES("($t < #90)", "($t % #7 == 0)", "($v & #7)", "($u & 2)", "(me.g < me.all - #40)",
		      "((int)$t - #30 >= 0)", ">($e < $e)", ">((int)$e >= (int)$e)", ">($f < $f)",
		      ">($c && $c)", ">($c || $c)"),
	/* How many times to loop */
	['n'] = RULES("#5u", "$u % 5", "$t % #5", "$v % 4"),
	/* Statements that any set of threads may run */
	['s'] = RULES("$v = $e;", "$v += $e;", "$v ^= $e;", "w += $l;", "f = $f;", "own[$e % 8] += $e;",
		      "OUT($u % 4) += $e;", "OUT(#3) ^= $v;", "((unsigned char *)&OUT(1))[$v % 4] = $e;",
		      "{ uint4 q = ((uint4 *)m->in)[$i]; $v += q.x - q.y; $v ^= q.z + q.w; }",
		      "add_to(&m->sums[$e % BINS], $e);", "raise_to(&m->maxima[$t % BINS], $e);",
		      ">$v += recurse($e, $n);", ">$s\n$s", ">if ($c) {\n$s\n}",
		      ">if ($c) {\n$s\n$s\n} else {\n$s\n}",
		      ">for (u32 i = 0, n = $n; i < n; i++) {\n$v += m->in[$i + i * #99];\n$s\n$b\n$s\n}",
		      ">for (u32 i = me.t; i < #700; i += me.threads) {\n$v += m->in[i];\n$s\n}",
		      ">{ u32 left = $n; do {\n$s\n$b\n} while (left--); }",
		      ">switch ($e % 5) {\ncase 0: { $s }\ncase 1: { $s } break;\ncase 3: { $s } break;\ndefault: { $s }\n}"),
	['b'] = RULES("", "", "if ($c) break;", "if ($c) continue;\n$v++;"),
	/* Statements that the whole block runs */
	['S'] = RULES("$s", "$s", "$s\n$s",
		      "me.shared[me.t] = $e; barrier(); $v += me.shared[$i % me.threads]; barrier();",
		      "me.shared[2 * me.t] = $e; me.shared[2 * me.t + 1] = $v; barrier();\n"
		      "if ($c) $v ^= me.shared[me.t + #2 - 1];\nbarrier();",
		      "me.shared[me.t] = 0; barrier(); if ($c) add_to(&me.shared[$e % me.threads], $e);\n"
		      "barrier(); $v += me.shared[me.t]; barrier();",
		      "{ u32 count = barrier_count($c); $v += count; }",
		      "{ u32 got = shuffle(whole_warp(me), $e, me.t ^ #31, me.t); $v += got; }",
		      "{ bool in = $c; u32 mask = ballot(whole_warp(me), in);\n"
		      "if (in) {\n$s\nu32 got = shuffle(mask, $v, $e, me.t); $v ^= got + mask; } }",
		      ">for (u32 round = 0; round < $u % 3 + 1; round++) {\n$S\n$S\n}",
		      ">if ($u & 1) {\n$S\n}"),
	/* The end, where threads may leave early or jump into a loop */
	['E'] = RULES("$s", "if ($c) return;\n$s", "if ($c) {\n$s\nif ($c) return;\n}\n$s",
		      "u32 left = $n;\nif ($c) goto inside;\nagain: { $s }\ninside: { $s }\nif (left--) goto again;"),
	['o'] = RULES("me.g * SLOTS + (slot)", "(slot) * me.all + me.g", "(slot) * me.all + me.all - 1 - me.g",
		      "(me.block * SLOTS + (slot)) * me.threads + me.t"),
	['K'] = RULES("#undef OUT\n#define OUT(slot) m->out[$o]\n"
		      "u32 a = $t, b = m->in[me.g], c = $u, d = $t + $u, own[8] = { a, b, c };\n"
		      "u64 w = b;\nfloat f = a;\n$S\n$S\n$S\n$E\n"
		      "OUT(4) = a + own[b % 8]; OUT(5) = b ^ bits(f); OUT(6) = c + (u32)w; OUT(7) = d ^ (u32)(w >> 32);"),
	/* The shapes of blocks */
	['B'] = RULES("32", "64", "128", "256", "#256", "#40", "8, 8", "16, 16", "32, #8", "16, #4, #4",
		      "12, 12", "4, #30", "#16, #16", "#6, #6, #6", "24, #10", "1, #60"),
};
/* clang-format on */

struct generator {
	FILE *file;
	struct mg_random random;
};

static unsigned int below(struct generator *g, unsigned int limit)
{
	return mg_random_next(&g->random) % max(limit, 1u);
}

static const char *choose(struct generator *g, const char *const *rules, unsigned int depth)
{
	unsigned int count = 1;
	const char *rule;

	while (rules[count])
		count++;
	do
		rule = rules[below(g, count)];
	while (*rule == '>' && depth > below(g, DEEPEST));
	return rule + (*rule == '>');
}

static void expand(struct generator *g, const char *text, unsigned int depth)
{
	for (char *end; *text; text++) {
		if (*text == '$') {
			expand(g, choose(g, grammar[(int)*++text], depth), depth + 1);
		} else if (*text == '#' && text[1] >= '1' && text[1] <= '9') {
			fprintf(g->file, "%u", 1 + below(g, strtoul(text + 1, &end, 10)));
			text = end - 1;
		} else {
			fputc(*text, g->file);
		}
	}
}

void generate_program(FILE *file, unsigned int first_seed, unsigned int count)
{
	fputs("#include \"harness.h\"\n", file);
	for (unsigned int seed = first_seed; seed < first_seed + count; seed++) {
		struct generator g = { file, { .seed = seed } };

		fprintf(file, "\nBOTH void body%u(memory *m, const thread &me, u32 uniform)\n{\n",
			seed);
		expand(&g, *grammar['K'], 0);
		fprintf(file, "\n}\nstatic void check%u(void) { compare<body%u>(%u, ", seed, seed,
			seed);
		expand(&g, "dim3($B), #4); }\n", 0);
	}
	fputs("\nint main(void)\n{\n", file);
	for (unsigned int seed = first_seed; seed < first_seed + count; seed++)
		fprintf(file, "\tcheck%u();\n", seed);
	fputs("}\n", file);
}
