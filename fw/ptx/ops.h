/* SPDX-License-Identifier: MIT */
/*
 * Every instruction, type, modifier and special register that the compiler knows.
 *
 * A row of PTX_OPS gives the operation (emit_NAME builds it), its PTX name, its class, the types
 * that it takes first and second, its modifiers and its operands. Rows that share a PTX name
 * follow each other, and the first that fits is taken. A name may have dots.
 *
 * Modifiers come in groups of alternatives; a group that starts with ! is required. Operands:
 *
 *   d  result of the first type       a  source of the first type     m  address
 *   D  the same, doubled by .wide     A  the same, doubled by .wide   v  vector of results
 *   U  32-bit result                  b  source of the second type    V  vector of sources
 *   P  predicate result               u  32-bit source                ?  the rest are optional
 *   |  an optional "|predicate"       p  predicate source             *  has a parser of its own
 *   l  list of results, of words      L  list of sources              r  any further sources
 *   E  result with a video selector   e  source with one              x  address of a MACRO
 *   w  64-bit source
 */
#ifndef MG_PTX_OPS_H
#define MG_PTX_OPS_H

/* clang-format off */
#define PTX_TYPES(X) \
	X(pred, 1, BITS) X(b8, 8, BITS) X(b16, 16, BITS) X(b32, 32, BITS) X(b64, 64, BITS) \
	X(u8, 8, UNSIGNED) X(u16, 16, UNSIGNED) X(u32, 32, UNSIGNED) X(u64, 64, UNSIGNED) \
	X(s8, 8, SIGNED) X(s16, 16, SIGNED) X(s32, 32, SIGNED) X(s64, 64, SIGNED) \
	X(f32, 32, FLOAT) X(f64, 64, FLOAT) X(tf32, 32, SMALL) \
	X(f16, 16, SMALL) X(f16x2, 32, SMALL) X(bf16, 16, SMALL) X(bf16x2, 32, SMALL) \
	X(e4m3x2, 16, SMALL) X(e5m2x2, 16, SMALL)

#define T(type) (1u << TYPE_##type)
#define T_I32 (T(u32) | T(s32))
#define T_LONG (T_I32 | T(u64) | T(s64))
#define T_SIGNED (T(s16) | T(s32) | T(s64))
#define T_INT (T_LONG | T(u16) | T(s16))
#define T_WORD (T(b32) | T(b64))
#define T_BITS (T_WORD | T(b16))
#define T_REAL (T(f32) | T(f64))
#define T_HALF (T(f16) | T(f16x2) | T(bf16) | T(bf16x2))
#define T_FLOAT (T_REAL | T_HALF)
#define T_VALUE (T_BITS | T_INT | T_REAL)
#define T_MEMORY (T_VALUE | T(b8) | T(u8) | T(s8))
#define T_NUMBER (T_INT | T(u8) | T(s8) | T_FLOAT | T(e4m3x2) | T(e5m2x2))
#define T_MATRIX (T(none) | T_REAL | T(f16) | T(bf16) | T(tf32) | T(s32) | T(s8) | T(u8))
#define T_ATOMIC (T_BITS | T_LONG | T_FLOAT)

/* Those that change what an instruction does. Any other that a row lists is a mere hint. */
#define PTX_MODIFIERS(X) \
	X(rn) X(rm) X(rp) X(rz) X(rni) X(rmi) X(rpi) X(rzi) X(rna) X(approx) X(ftz) X(sat) \
	X(satfinite) X(relu) X(NaN) X(cc) X(lo) X(hi) X(wide) X(eq) X(ne) X(lt) X(le) X(gt) X(ge) \
	X(ls) X(hs) X(equ) X(neu) X(ltu) X(leu) X(gtu) X(geu) X(num) X(nan) X(and) X(or) X(xor) \
	X(add) X(min) X(max) X(inc) X(dec) X(exch) X(cas) X(global) X(shared) X(local) X(param) \
	X(const) X(v2) X(v4) X(volatile) X(relaxed) X(acquire) X(release) X(to) X(shiftamt) \
	X(clamp) X(l) X(f4e) X(b4e) X(rc8) X(ecl) X(ecr) X(rc16) X(finite) X(infinite) X(number) \
	X(notanumber) X(normal) X(subnormal) X(sync) X(up) X(down) X(bfly) X(all) X(any) X(uni) \
	X(ballot) X(cv) X(cg) X(nc) X(warp) X(arrive) X(red) X(popc) X(cta) X(cluster) X(v8) X(xorsign) \
	X(po) X(shr7) X(shr15) X(acq_rel)

#define M_ROUND "rn|rz|rm|rp"
#define M_ORDER "!eq|ne|lt|le|gt|ge"
#define M_INT_TEST M_ORDER "|lo|ls|hi|hs and|or|xor"
#define M_FLOAT_TEST M_ORDER "|equ|neu|ltu|leu|gtu|geu|num|nan and|or|xor ftz"
#define M_SCOPE "cta|cluster|gpu|sys"
#define M_SHARED "shared|shared::cta|shared::cluster"
#define M_HINT " L2::cache_hint"
#define M_PREFETCH " L2::64B|L2::128B|L2::256B"
#define M_SPACE M_SHARED "|global|local|const|param|param::entry|param::func"
#define M_ACCESS M_SPACE " v2|v4 " M_SCOPE " mmio L1::evict_normal|L1::evict_unchanged|" \
	"L1::evict_first|L1::evict_last|L1::no_allocate L2::evict_normal|L2::evict_first|" \
	"L2::evict_last" M_HINT " "
#define M_LOAD M_ACCESS "weak|volatile|relaxed|acquire ca|cg|cs|lu|cv nc" M_PREFETCH
#define M_STORE M_ACCESS "weak|volatile|relaxed|release wb|cg|cs|wt"
#define M_ORDERED M_SHARED "|global relaxed|acquire|release|acq_rel " M_SCOPE M_HINT
#define M_VECTOR_ATOMIC M_ORDERED " noftz !v2|v4|v8 !add|min|max"
#define M_ATOMIC M_ORDERED " noftz !add|min|max|inc|dec|and|or|xor"
#define M_BARRIER "cta warp !sync|arrive|red popc|and|or aligned"
#define M_MBARRIER M_SHARED " relaxed|acquire|release cta|cluster"
#define M_TRANSFER M_SHARED " weak|relaxed cluster !mbarrier::complete_tx::bytes"
#define M_PAIR "!s16x2|u16x2"
#define M_ROWS "!sync !aligned !m8n8 !x1|x2|x4 trans shared|shared::cta"
#define M_SUBWORD "s4|u4|b1|e4m3|e5m2"
#define M_MMA_SHAPE "m8n8k4|m8n8k16|m8n8k32|m8n8k128|m16n8k4|m16n8k8|m16n8k16|m16n8k32|" \
	"m16n8k64|m16n8k128|m16n8k256"
#define M_WMMA_SHAPE "m16n16k16|m32n8k16|m8n32k16|m16n16k8|m8n8k4|m8n8k32|m8n8k128"
#define M_PRODUCT "!sync aligned !row|col !row|col " M_SUBWORD " " M_SUBWORD " " M_ROUND \
	" satfinite and|xor popc !"
#define M_FRAGMENT "!sync aligned !row|col global|shared|shared::cta s4|u4|b1 !" M_WMMA_SHAPE
#define M_VIDEO "sat add|min|max"
#define M_FLAT "1d|2d|3d|a1d|a2d"
#define M_SURFACE "!b !" M_FLAT " !trap|clamp|zero "
#define M_EXTENT "!width|height|depth|array_size"
#define T_TEXEL (T_I32 | T(f32))
#define T_SURFACE (T_BITS | T(b8))

#define PTX_OPS(X) \
	X(add,       "add",       PURE,   T_INT, 0, "sat|cc", "daa") \
	X(fadd,      "add",       PURE,   T_FLOAT, 0, M_ROUND " ftz sat", "daa") \
	X(add_pair,  "add",       MACRO,  0, 0, M_PAIR, "Uuu") \
	X(sub,       "sub",       PURE,   T_INT, 0, "sat|cc", "daa") \
	X(fsub,      "sub",       PURE,   T_FLOAT, 0, M_ROUND " ftz sat", "daa") \
	X(mul,       "mul",       PURE,   T_INT, 0, "!lo|hi|wide", "Daa") \
	X(fmul,      "mul",       PURE,   T_FLOAT, 0, M_ROUND " ftz sat", "daa") \
	X(mad,       "mad",       PURE,   T_INT, 0, "!lo|hi|wide sat|cc", "DaaA") \
	X(fmad,      "mad",       ALIAS,  T_REAL, 0, M_ROUND " ftz sat", "daaa") \
	X(fma,       "fma",       PURE,   T_FLOAT, 0, "!" M_ROUND " ftz sat|relu", "daaa") \
	X(addc,      "addc",      PURE,   T_LONG, 0, "cc", "daa") \
	X(subc,      "subc",      PURE,   T_LONG, 0, "cc", "daa") \
	X(madc,      "madc",      PURE,   T_LONG, 0, "!lo|hi cc", "daaa") \
	X(mul24,     "mul24",     PURE,   T_I32, 0, "!lo|hi", "daa") \
	X(mad24,     "mad24",     PURE,   T_I32, 0, "!lo|hi sat", "daaa") \
	X(sad,       "sad",       PURE,   T_INT, 0, "", "daaa") \
	X(div,       "div",       PURE,   T_INT, 0, "", "daa") \
	X(fdiv,      "div",       PURE,   T_REAL, 0, "!approx|full|" M_ROUND " ftz", "daa") \
	X(rem,       "rem",       PURE,   T_INT, 0, "", "daa") \
	X(abs,       "abs",       PURE,   T_SIGNED, 0, "", "da") \
	X(fabs,      "abs",       PURE,   T_FLOAT, 0, "ftz", "da") \
	X(neg,       "neg",       PURE,   T_SIGNED, 0, "", "da") \
	X(fneg,      "neg",       PURE,   T_FLOAT, 0, "ftz", "da") \
	X(min,       "min",       PURE,   T_INT, 0, "relu", "daa") \
	X(fmin,      "min",       PURE,   T_FLOAT, 0, "ftz NaN xorsign abs", "daa") \
	X(min_pair,  "min",       MACRO,  0, 0, M_PAIR " relu", "Uuu") \
	X(max,       "max",       PURE,   T_INT, 0, "relu", "daa") \
	X(fmax,      "max",       PURE,   T_FLOAT, 0, "ftz NaN xorsign abs", "daa") \
	X(max_pair,  "max",       MACRO,  0, 0, M_PAIR " relu", "Uuu") \
	X(dp4a,      "dp4a",      PURE,   T_I32, T_I32, "", "Uuuu") \
	X(dp2a,      "dp2a",      PURE,   T_I32, T_I32, "!lo|hi", "Uuuu") \
	X(and,       "and",       PURE,   T_BITS | T(pred), 0, "", "daa") \
	X(or,        "or",        PURE,   T_BITS | T(pred), 0, "", "daa") \
	X(xor,       "xor",       PURE,   T_BITS | T(pred), 0, "", "daa") \
	X(not,       "not",       PURE,   T_BITS | T(pred), 0, "", "da") \
	X(cnot,      "cnot",      PURE,   T_BITS, 0, "", "da") \
	X(lop3,      "lop3",      PURE,   T(b32), 0, "", "daaau") \
	X(lop3_test, "lop3",      MACRO,  T(b32), 0, "!and|or", "d|aaaup") \
	X(shl,       "shl",       PURE,   T_BITS, 0, "", "dau") \
	X(shr,       "shr",       PURE,   T_BITS | T_INT, 0, "", "dau") \
	X(shf,       "shf",       PURE,   T(b32), 0, "!l|r !clamp|wrap", "daau") \
	X(popc,      "popc",      PURE,   T_WORD, 0, "", "Ua") \
	X(clz,       "clz",       PURE,   T_WORD, 0, "", "Ua") \
	X(brev,      "brev",      PURE,   T_WORD, 0, "", "da") \
	X(bfind,     "bfind",     PURE,   T_LONG, 0, "shiftamt", "Ua") \
	X(fns,       "fns",       PURE,   T(b32), 0, "", "dauu") \
	X(bfe,       "bfe",       PURE,   T_LONG, 0, "", "dauu") \
	X(bfi,       "bfi",       PURE,   T_WORD, 0, "", "daauu") \
	X(bmsk,      "bmsk",      PURE,   T(b32), 0, "!clamp|wrap", "duu") \
	X(szext,     "szext",     PURE,   T_I32, 0, "!clamp|wrap", "dau") \
	X(prmt,      "prmt",      PURE,   T(b32), 0, "f4e|b4e|rc8|ecl|ecr|rc16", "daaa") \
	X(copysign,  "copysign",  PURE,   T_REAL, 0, "", "daa") \
	X(testp,     "testp",     PURE,   T_REAL, 0, \
	  "!finite|infinite|number|notanumber|normal|subnormal", "Pa") \
	X(rcp,       "rcp",       PURE,   T_REAL, 0, "!approx|" M_ROUND " ftz", "da") \
	X(sqrt,      "sqrt",      PURE,   T_REAL, 0, "!approx|" M_ROUND " ftz", "da") \
	X(rsqrt,     "rsqrt",     PURE,   T_REAL, 0, "!approx ftz", "da") \
	X(ex2,       "ex2",       PURE,   T(f32) | T_HALF, 0, "!approx ftz", "da") \
	X(lg2,       "lg2",       PURE,   T(f32), 0, "!approx ftz", "da") \
	X(sin,       "sin",       PURE,   T(f32), 0, "!approx ftz", "da") \
	X(cos,       "cos",       PURE,   T(f32), 0, "!approx ftz", "da") \
	X(tanh,      "tanh",      PURE,   T(f32) | T_HALF, 0, "!approx", "da") \
	X(setp,      "setp",      PURE,   T_BITS | T_INT, 0, M_INT_TEST, "P|aa?p") \
	X(fsetp,     "setp",      PURE,   T_FLOAT, 0, M_FLOAT_TEST, "P|aa?p") \
	X(set,       "set",       PURE,   T_I32 | T(f32), T_BITS | T_INT, M_INT_TEST, "dbb?p") \
	X(fset,      "set",       PURE,   T_INT | T(f32) | T_HALF, T_FLOAT, M_FLOAT_TEST, "dbb?p") \
	X(selp,      "selp",      PURE,   T_VALUE, 0, "", "daap") \
	X(slct,      "slct",      PURE,   T_VALUE, T(s32) | T(f32), "ftz", "daab") \
	X(mov,       "mov",       PURE,   T_VALUE | T(pred), 0, "v2|v4", "*") \
	X(cvt_pack,  "cvt.pack",  MACRO,  T_INT | T(u8) | T(s8), T(s32) | T(b32), \
	  "!sat u4|s4|u2|s2", "Uuur") \
	X(cvt,       "cvt",       PURE,   T_NUMBER | T(tf32), T_NUMBER, \
	  M_ROUND "|rni|rzi|rmi|rpi|rna ftz sat relu satfinite", "db?b") \
	X(cvta,      "cvta",      PURE,   T(u64), 0, "to !" M_SPACE, "da") \
	X(isspacep,  "isspacep",  PURE,   0, 0, "!" M_SPACE, "*") \
	X(mapa,      "mapa",      MACRO,  T(u32) | T(u64), 0, "shared::cluster", "dau") \
	X(getctarank, "getctarank", MACRO,  T(u32) | T(u64), 0, "shared::cluster", "Ua") \
	X(alloca,    "alloca",    EFFECT, T(u32) | T(u64), 0, "local", "dar") \
	X(stacksave, "stacksave", EFFECT, T(u32) | T(u64), 0, "", "d") \
	X(stackrestore, "stackrestore", EFFECT, T(u32) | T(u64), 0, "", "a") \
	X(ld,        "ld",        MEMORY, T_MEMORY, 0, M_LOAD, "vm") \
	X(ldu,       "ldu",       ALIAS,  T_MEMORY, 0, "global v2|v4", "vm") \
	X(st_async,  "st.async",  MACRO,  T_WORD | T_LONG | T_REAL, 0, \
	  M_TRANSFER " v2|v4", "xVx") \
	X(st,        "st",        MEMORY, T_MEMORY, 0, M_STORE, "mV") \
	X(atom,      "atom",      MEMORY, T_ATOMIC, 0, M_ATOMIC "|exch|cas", "dma?a") \
	X(atom_b128, "atom",      ALIAS,  T(b64), 0, M_ORDERED " !v2 !exch|cas", "vmV?V") \
	X(atom_vector, "atom",      MACRO,  T(f32) | T_HALF, 0, M_VECTOR_ATOMIC, "vxV") \
	X(red_async, "red.async", MACRO,  T(b32) | T_LONG, 0, \
	  M_TRANSFER " !add|min|max|inc|dec|and|or|xor", "xax") \
	X(red,       "red",       MEMORY, T_ATOMIC, 0, M_ATOMIC, "ma") \
	X(red_vector, "red",       MACRO,  T(f32) | T_HALF, 0, M_VECTOR_ATOMIC, "xV") \
	X(tex,       "tex",       EFFECT, T_TEXEL | T(f16) | T(f16x2), T(s32) | T(f32), \
	  "base|level|grad !" M_FLAT "|cube|acube !v2|v4", "*") \
	X(tld4,      "tld4",      EFFECT, T_TEXEL, T(f32), "!r|g|b|a !2d|a2d|cube|acube !v4", "*") \
	X(txq,       "txq",       EFFECT, T(b32), 0, "level " M_EXTENT "|num_mipmap_levels", "*") \
	X(suq,       "suq",       EFFECT, T(b32), 0, M_EXTENT, "*") \
	X(suld,      "suld",      EFFECT, T_SURFACE, 0, M_SURFACE "v2|v4 ca|cg|cs|cv", "*") \
	X(sust,      "sust",      EFFECT, T_SURFACE, 0, M_SURFACE "v2|v4 wb|cg|cs|wt", "*") \
	X(sured,     "sured",     EFFECT, T_LONG | T(b32), 0, M_SURFACE "!add|min|max|and|or", "*") \
	X(prefetch,  "prefetch",  EFFECT, 0, 0, "global|local !L1|L2|L2::evict_last|L2::evict_normal", "m") \
	X(prefetchu, "prefetchu", HINT,   0, 0, "!L1", "m") \
	X(applypriority, "applypriority", HINT,   0, 0, "global !L2::evict_normal", "mu") \
	X(discard,   "discard",   HINT,   0, 0, "global !L2", "mu") \
	X(createpolicy, "createpolicy", MACRO,  T(b64), 0, \
	  "fractional|range|cvt global L2|L2::evict_last|L2::evict_normal|L2::evict_first|" \
	  "L2::evict_unchanged L2::evict_first|L2::evict_unchanged", "dr") \
	X(cp_commit, "cp.async.commit_group", HINT,   0, 0, "", "") \
	X(cp_wait,   "cp.async.wait_group", HINT,   0, 0, "", "u") \
	X(cp_wait_all, "cp.async.wait_all", HINT,   0, 0, "", "") \
	X(cp_async_arrive, "cp.async.mbarrier.arrive", MACRO,  T(b64), 0, \
	  "noinc shared|shared::cta", "x") \
	X(bulk_commit, "cp.async.bulk.commit_group", HINT,   0, 0, "", "") \
	X(bulk_wait, "cp.async.bulk.wait_group", HINT,   0, 0, "read", "u") \
	X(bulk_prefetch, "cp.async.bulk.prefetch", HINT,   0, 0, "!L2 !global" M_HINT, "mu") \
	X(cp_async_bulk, "cp.async.bulk", MACRO,  0, 0, \
	  "!" M_SHARED " !global|shared::cta !mbarrier::complete_tx::bytes|bulk_group" M_HINT, "xxur") \
	X(cp_async,  "cp.async",  MACRO,  0, 0, \
	  "!ca|cg !shared|shared::cta !global" M_HINT M_PREFETCH, "xxur") \
	X(mbarrier_init, "mbarrier.init", MACRO,  T(b64), 0, "shared|shared::cta", "xu") \
	X(mbarrier_inval, "mbarrier.inval", HINT,   T(b64), 0, "shared|shared::cta", "m") \
	X(mbarrier_arrive, "mbarrier.arrive", MACRO,  T(b64), 0, \
	  M_MBARRIER " noComplete|expect_tx", "dxr") \
	X(mbarrier_drop, "mbarrier.arrive_drop", MACRO,  T(b64), 0, \
	  M_MBARRIER " noComplete|expect_tx", "dxr") \
	X(mbarrier_expect, "mbarrier.expect_tx", MACRO,  T(b64), 0, M_MBARRIER, "xu") \
	X(mbarrier_complete, "mbarrier.complete_tx", MACRO,  T(b64), 0, M_MBARRIER, "xu") \
	X(mbarrier_test, "mbarrier.test_wait", MACRO,  T(b64), 0, M_MBARRIER " parity", "Pxr") \
	X(mbarrier_try, "mbarrier.try_wait", MACRO,  T(b64), 0, M_MBARRIER " parity", "Pxr") \
	X(mbarrier_pending, "mbarrier.pending_count", MACRO,  T(b64), 0, "", "Ua") \
	X(ldmatrix,  "ldmatrix",  MACRO,  T(b16), 0, M_ROWS, "lx") \
	X(stmatrix,  "stmatrix",  MACRO,  T(b16), 0, M_ROWS, "xL") \
	X(movmatrix, "movmatrix", MACRO,  T(b16), 0, "!sync !aligned !m8n8 !trans", "Uu") \
	X(mma,       "mma",       MACRO,  T_MATRIX, T_MATRIX, M_PRODUCT M_MMA_SHAPE, "lLLL") \
	X(wmma_mma,  "wmma.mma",  MACRO,  T_MATRIX, T_MATRIX, M_PRODUCT M_WMMA_SHAPE, "lLLL") \
	X(wmma_load, "wmma.load", MACRO,  T_MATRIX, 0, M_FRAGMENT " !a|b|c", "lxr") \
	X(wmma_store, "wmma.store", MACRO,  T_MATRIX, 0, M_FRAGMENT " !d", "xLr") \
	X(pmevent,   "pmevent",   HINT,   0, 0, "mask", "u") \
	X(setmaxnreg, "setmaxnreg", HINT,   T(u32), 0, "!inc|dec !sync !aligned", "u") \
	X(griddepcontrol, "griddepcontrol", EFFECT, 0, 0, "!launch_dependents|wait", "") \
	X(membar_proxy, "membar.proxy", HINT,   0, 0, "!alias|async", "") \
	X(membar,    "membar",    ALIAS,  0, 0, "!cta|gl|sys", "") \
	X(fence_proxy, "fence.proxy", HINT,   0, 0, \
	  "!alias|async|async::generic global|" M_SHARED " acquire|release cluster " \
	  "sync_restrict::shared::cta|sync_restrict::shared::cluster", "") \
	X(fence,     "fence",     EFFECT, 0, 0, "sc|acq_rel|acquire|release !" M_SCOPE \
	  " mbarrier_init|sync_restrict::shared::cta|sync_restrict::shared::cluster", "") \
	X(activemask, "activemask", EFFECT, T(b32), 0, "", "d") \
	X(shfl,      "shfl",      SYNC,   T(b32), 0, "sync !up|down|bfly|idx", "d|auu?u") \
	X(vote,      "vote",      SYNC,   T(pred) | T(b32), 0, "sync !all|any|uni|ballot", "dp?u") \
	X(match,     "match",     SYNC,   T_WORD, 0, "!sync !all|any", "U|au") \
	X(redux,     "redux",     SYNC,   T_I32 | T(b32), 0, "!sync !add|min|max|and|or|xor", "dau") \
	X(elect,     "elect",     MACRO,  0, 0, "!sync", "U|u") \
	X(bar,       "bar",       SYNC,   T(u32) | T(pred) | T(none), 0, M_BARRIER, "*") \
	X(cluster_arrive, "barrier.cluster.arrive", EFFECT, 0, 0, "release|relaxed aligned", "") \
	X(cluster_wait, "barrier.cluster.wait", MACRO,  0, 0, "acquire aligned", "") \
	X(barrier,   "barrier",   ALIAS,  T(u32) | T(pred) | T(none), 0, M_BARRIER, "*") \
	X(vadd,      "vadd",      ALIAS,  T_I32, T_I32, M_VIDEO, "Eeer") \
	X(vadd2,     "vadd2",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vadd4,     "vadd4",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vsub,      "vsub",      ALIAS,  T_I32, T_I32, M_VIDEO, "Eeer") \
	X(vsub2,     "vsub2",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vsub4,     "vsub4",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vabsdiff,  "vabsdiff",  ALIAS,  T_I32, T_I32, M_VIDEO, "Eeer") \
	X(vabsdiff2, "vabsdiff2", ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vabsdiff4, "vabsdiff4", ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vmin,      "vmin",      ALIAS,  T_I32, T_I32, M_VIDEO, "Eeer") \
	X(vmin2,     "vmin2",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vmin4,     "vmin4",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vmax,      "vmax",      ALIAS,  T_I32, T_I32, M_VIDEO, "Eeer") \
	X(vmax2,     "vmax2",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vmax4,     "vmax4",     ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vset,      "vset",      ALIAS,  T_I32, T_I32, M_ORDER " add|min|max", "Eeer") \
	X(vset2,     "vset2",     ALIAS,  T_I32, T_I32, M_ORDER " add", "Eeee") \
	X(vset4,     "vset4",     ALIAS,  T_I32, T_I32, M_ORDER " add", "Eeee") \
	X(vavrg2,    "vavrg2",    ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vavrg4,    "vavrg4",    ALIAS,  T_I32, T_I32, "sat|add", "Eeee") \
	X(vshl,      "vshl",      ALIAS,  T_I32, T_I32, M_VIDEO " !clamp|wrap", "Eeer") \
	X(vshr,      "vshr",      ALIAS,  T_I32, T_I32, M_VIDEO " !clamp|wrap", "Eeer") \
	X(vmad,      "vmad",      ALIAS,  T_I32, T_I32, "po sat shr7|shr15", "Eeee") \
	X(nanosleep, "nanosleep", EFFECT, T(u32), 0, "", "a") \
	X(call,      "call",      FLOW,   0, 0, "uni", "*") \
	X(trap,      "trap",      EFFECT, 0, 0, "", "") \
	X(brkpt,     "brkpt",     ALIAS,  0, 0, "", "") \
	X(bra,       "bra",       FLOW,   0, 0, "uni", "*") \
	X(brx,       "brx",       FLOW,   0, 0, "!idx uni", "*") \
	X(ret,       "ret",       FLOW,   0, 0, "uni", "") \
	X(exit,      "exit",      FLOW,   0, 0, "", "") \
	/* The compiler's own. */ \
	X(label,     "",          FLOW,   0, 0, "", "") \
	X(video,     "",          PURE,   0, 0, "", "") \
	X(pick,      "",          EFFECT, T_WORD, 0, "", "dauw") \
	X(transpose, "",          EFFECT, T(b32), 0, "", "da") \
	X(tensor,    "",          EFFECT, T(b32), 0, "", "luL") \
	X(cluster_waits, "",          EFFECT, T(u32), 0, "", "d") \
	X(malloc,    "",          EFFECT, 0, 0, "", "") \
	X(free,      "",          EFFECT, 0, 0, "", "") \
	X(math,      "",          EFFECT, 0, 0, "", "") \
	X(probe,     "",          EFFECT, 0, 0, "", "") \
	X(printf,    "",          EFFECT, 0, 0, "", "") \
	X(assert,    "",          EFFECT, 0, 0, "", "")

/* Those with x, y and z come first. */
#define PTX_SPECIAL_VECTORS(X) \
	X(tid) X(ntid) X(ctaid) X(nctaid) X(clusterid) X(nclusterid) X(cluster_ctaid) \
	X(cluster_nctaid)
#define PTX_SPECIALS(X) PTX_SPECIAL_VECTORS(X) \
	X(laneid) X(warpid) X(nwarpid) X(smid) X(nsmid) X(lanemask_eq) X(lanemask_lt) \
	X(lanemask_le) X(lanemask_gt) X(lanemask_ge) X(clock) X(clock_hi) X(clock64) \
	X(globaltimer) X(globaltimer_lo) X(globaltimer_hi) X(dynamic_smem_size) \
	X(total_smem_size) X(cluster_ctarank) X(cluster_nctarank) X(is_explicit_cluster) \
	X(aggr_smem_size) X(gridid) X(envreg1) X(envreg2) X(current_graph_exec) \
	X(reserved_smem_offset_begin) X(reserved_smem_offset_0) X(reserved_smem_offset_1) \
	X(reserved_smem_offset_end) X(reserved_smem_offset_cap)
/* clang-format on */

#endif
