// SPDX-License-Identifier: MIT
/* Descriptions, bad PTX, the compiler as a process, and the disk cache. */
#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "device.h"

#define STORES(value) HEADER KERNEL "st.global.u32 [%at], " #value "; }"

TEST(load_describes_the_module)
{
	static const char ptx[] = HEADER
		".const .u16 primes[] = { 2, 3, 5 }; .global .u64 last = generic(primes) + 4;"
		".global .attribute(.managed) .b8 big[4096];"
		".entry one(.param .u8 a, .param .align 16 .b8 b[20]) .maxntid 8, 4 {"
		".shared .u32 s[10]; .local .u64 l[3]; st.shared.u32 [s], 1; } .entry two() { wgmma.fence; }";
	struct mg_sm_load load = { .cancel_fd = -1 };
	const struct mg_module_desc *desc;
	const struct mg_kernel_desc *one;
	struct mg_sm_module *module;

	device_reset();
	CHECK_EQ(mg_sm_module_load(ptx, sizeof(ptx), &module, &load), 0);
	desc = mg_sm_module_desc(module);
	one = mg_desc_kernels(desc);
	CHECK_EQ(desc->nr_kernels, 2);
	CHECK_STR(mg_desc_strings(desc) + one->name, "one");
	CHECK_EQ(mg_desc_params(desc)[1].offset, 16);
	CHECK_EQ(one->arg_size, 36);
	CHECK_EQ(one->shared_size, 40);
	CHECK_EQ(one->local_size, 24);
	CHECK_EQ(one->max_threads, 32);
	CHECK_EQ(desc->const_size, 6);
	CHECK_EQ(desc->nr_relocs, 1);
	CHECK_EQ(mg_desc_symbols(desc)[2].flags, MG_SYMBOL_MANAGED);
	mg_sm_module_free(module);
	/* A kernel is not refused for what another one uses. */
	CHECK_EQ(try_load(ptx, &load), 0);
}

static void check_refusal(const char *ptx, const char *message)
{
	struct mg_sm_load load = { .cancel_fd = -1 };

	CHECK_EQ(try_load(ptx, &load), -ENOEXEC);
	CHECK_HAS(load.message, message);
}

TEST(load_names_what_is_wrong)
{
	FILE *out;

	device_reset();
	check_refusal("", "line 1");
	check_refusal(HEADER KERNEL "\nfrob.u32 %r0, 1; }",
		      "line 7: unsupported instruction 'frob.u32'");
	check_refusal(HEADER KERNEL "add.hi.u32 %r0, 1, 2; }",
		      "line 6: unsupported modifier '.hi' in 'add.hi.u32'");
	check_refusal(HEADER KERNEL "add.u32 %r0, 1; }", "add.u32");
	check_refusal(HEADER KERNEL "add.u32 %r0, %d0, 1; }", "'%d0' is a .b64 register");
	check_refusal(HEADER KERNEL "mov.u32 %r99, 1; }", "undeclared register '%r99'");
	check_refusal(HEADER KERNEL "bra nowhere; }", "line 6: undeclared label 'nowhere'");
	check_refusal(HEADER ".extern .func lost();" KERNEL "call lost; }", "function 'lost'");
	out = text_begin();
	fputs(HEADER KERNEL, out);
	for (int i = 0; i < 100000; i++)
		fputc('{', out);
	check_refusal(text_end(), "nested more than");
}

/* $ENGINE_THOROUGH tries many more. */
TEST(load_survives_damaged_ptx)
{
	static const char intact[] = HEADER
		".global .u32 g[2] = {1, 2}; .func (.reg .b32 y) f(.reg .b32 x) { call (y), f, (x); }" KERNEL
		".shared .u32 s[8]; top: ld.global.v2.u32 {%r0, %r1}, [g]; setp.lt.u32 %p0|%p1, %r0, %t;"
		"@%p0 bar.sync 0; shfl.sync.up.b32 %r2|%p2, %r1, 1, 0, -1; mov.b64 %d0, {%r2, %r1};"
		"cvt.rn.f32.s64 %r3, %d0; @!%p1 call (%r3), f, (%r2); atom.shared.max.s32 %r4, [s+4], %r3; @%p2 bra top; }";
	unsigned int seed = 1, refused = 0, count = getenv("ENGINE_THOROUGH") ? 2000 : 40;
	struct mg_sm_load load = { .cancel_fd = -1 };

	device_reset();
	CHECK_EQ(try_load(intact, &load), 0);
	for (unsigned int i = 0; i < count; i++) {
		size_t size = 1 + rand_r(&seed) % 4, span = sizeof(intact) - 1 - size;
		char ptx[sizeof(intact)];
		int status;

		memcpy(ptx, intact, sizeof(ptx));
		memcpy(ptx + rand_r(&seed) % span, intact + rand_r(&seed) % span, size);
		status = try_load(ptx, &load);
		refused += !!status;
		if (status && (status != -ENOEXEC || !strstr(load.message, "line ")))
			test_fail(__FILE__, __LINE__, "%s, from\n%s", load.message, ptx);
	}
	CHECK(refused > count / 2);
}

TEST(load_reports_a_bad_compiler_and_can_be_cancelled)
{
	struct mg_sm_load load = { .cancel_fd = -1 };

	mg_sm_set_compiler("./missing");
	CHECK_EQ(try_load(STORES(1), &load), -ENOENT);
	CHECK_HAS(load.message, "cannot run ./missing");
	SH("printf '#!/bin/sh\\nkill -9 $$' >dies; printf '#!/bin/sh\\nexec sleep 999' >hangs; chmod +x dies hangs");
	mg_sm_set_compiler("./dies");
	CHECK_EQ(try_load(STORES(1), &load), -ENOMEM);
	CHECK_HAS(load.message, "compiler died");
	mg_sm_set_compiler("./hangs");
	load.cancel_fd = eventfd(1, EFD_CLOEXEC);
	CHECK_EQ(try_load(STORES(1), &load), -ECANCELED);
	close(load.cancel_fd);
}

/* Returns how many times the compiler ran for it. */
static long count_compiles(const char *ptx, uint32_t threads, uint32_t want)
{
	SH(": >log");
	device.data[0] = 0;
	RUN(.ptx = ptx, .block = { threads });
	CHECK_EQ(device.data[0], want);
	return strtol(SH("wc -l <log"), NULL, 10);
}

static void log_compiles(void)
{
	device_reset();
	setenv("MOCKGPU_CACHE", "deep/cache", 1);
	SH("printf '#!/bin/sh\\necho >>log\\nexec \"$BUILD/lib/mockgpu/mockgpu-ptxc\" \"$@\"' >ptxc; chmod +x ptxc");
	mg_sm_set_compiler("./ptxc");
}

TEST(cache_is_keyed_on_all_that_matters)
{
	log_compiles();
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 2);
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 0);
	CHECK_EQ(count_compiles(STORES(1), 64, 1), 1);
	CHECK_EQ(count_compiles(STORES(2), 32, 2), 2);
	SH("echo >>ptxc");
	mg_sm_set_compiler("./ptxc");
	CHECK_EQ(count_compiles(STORES(2), 32, 2), 2);
	CHECK_STR(SH("stat -c %%a deep/cache deep/cache/* | sort -u"), "600\n700\n");
}

TEST(cache_is_not_trusted_when_damaged_or_open)
{
	log_compiles();
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 2);
	SH("for f in deep/cache/*; do printf xy | dd of=$f bs=1 seek=90 conv=notrunc; done");
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 2);
	SH("truncate -s 9 deep/cache/*");
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 2);
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 0);
	SH("chmod 777 deep/cache");
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 2);
	setenv("MOCKGPU_CACHE", "log/no-folder", 1);
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 2);
}

TEST(cache_evicts_its_oldest_entries_only)
{
	log_compiles();
	setenv("MOCKGPU_CACHE_KIB", "8", 1);
	CHECK_EQ(count_compiles(STORES(1), 32, 1), 2);
	SH("touch -d yesterday deep/cache/* deep/cache/notes");
	CHECK_EQ(count_compiles(STORES(2), 32, 2), 2);
	CHECK_EQ(count_compiles(STORES(2), 32, 2), 0);
	CHECK_STR(SH("ls deep/cache | sed 's/.*mgc/entry/' | sort"), "entry\nentry\nnotes\n");
}
