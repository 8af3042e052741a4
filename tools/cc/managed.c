// SPDX-License-Identifier: MIT
/*
 * __managed__ variables, which clang has only for HIP. Our header makes them device variables
 * in a section of their own. For the device, they then get the attribute. On the host each becomes
 * an external name, so that code loads its address from the global offset table; in the assembly
 * that load is turned to NAME.managed, a pointer that the runtime sets before main.
 */
#include <string.h>

#include "cc.h"

#define SECTION ", section \"mockgpu.managed\""
/* Above any number that clang gives to metadata of its own. */
#define FIRST_NODE 2000000000

/* The name, without its @, if @line declares or defines a managed variable. */
static const char *managed_name(const char *line)
{
	if (*line != '@' || !strstr(line, SECTION))
		return NULL;
	return format("%.*s", (int)strcspn(line + 1, " "), line + 1);
}

static const char *annotate(const char *line, void *context)
{
	const char *name = managed_name(line);
	struct words *names = context;
	size_t node = FIRST_NODE + names->count;

	if (!name)
		return line;
	add(names, name);
	return format("%s\n!nvvm.annotations = !{!%zu}\n"
		      "!%zu = !{ptr addrspace(1) @%s, !\"managed\", i32 1}",
		      replace(line, SECTION, ""), node, node, name);
}

char *manage_on_device(const char *ir, struct words *names)
{
	return edit_lines(ir, annotate, names);
}

static const char *declare(const char *line, const char *name)
{
	const char *pointer = "hidden global ptr null";

	if (strstr(line, " = external "))
		pointer = "external hidden global ptr";
	else if (strstr(line, " = internal "))
		pointer = "internal global ptr null";
	else if (strstr(line, " = linkonce_odr ") || strstr(line, " = weak"))
		pointer = "weak hidden global ptr null";
	return format("@%s = external global [0 x i8]\n@%s.managed = %s", name, name, pointer);
}

static const char *point(const char *line, void *context)
{
	static const char call[] = "call void @__cudaRegisterVar(ptr %0, ptr @";
	const char *name = managed_name(line);
	struct words *names = context;

	if (name) {
		add(names, name);
		return declare(line, name);
	}
	if (strstr(line, "declare void @__cudaRegisterManagedVar(") == line)
		return "declare void @__cudaRegisterManagedVar(ptr, ptr, ptr, ptr, i32, i64, i32, i32)\n"
		       "@mockgpu.image = external hidden global ptr";
	/* This list only keeps other files' objects in a link, and their pointers do that too. */
	for (size_t i = 0; strstr(line, "@__clang_gpu_used_external = ") && i < names->count; i++)
		for (const char *end = ",]"; *end; end++)
			line = replace(line, format("@%s%c", names->word[i], *end),
				       format("@%s.managed%c", names->word[i], *end));
	for (size_t i = 0; strstr(line, call) && i < names->count; i++)
		line = replace(
			line, format("%s%s,", call, names->word[i]),
			format("store ptr %%0, ptr @mockgpu.image\n"
			       "call void @__cudaRegisterManagedVar(ptr %%0, ptr @%s.managed,",
			       names->word[i]));
	/* Every file must have registered before any asks for its variables. */
	return replace(line, "i32 65535, ptr @__cuda_module_ctor,",
		       "i32 101, ptr @__cuda_module_ctor,");
}

char *manage_on_host(const char *ir, struct words *names)
{
	return edit_lines(ir, point, names);
}

static const char *load_pointer(const char *line, void *context)
{
	const struct words *names = context;

	for (size_t i = 0; strstr(line, "@GOTPCREL") && i < names->count; i++)
		line = replace(line, format("\t%s@GOTPCREL", names->word[i]),
			       format("\t%s.managed", names->word[i]));
	return line;
}

char *manage_in_assembly(const char *assembly, struct words *names)
{
	static const char constructor[] = ".text\n"
					  "1: movq mockgpu.image(%rip), %rdi\n"
					  "jmp __cudaInitModule@PLT\n"
					  ".section .init_array.102, \"aw\", @init_array\n"
					  ".p2align 3\n"
					  ".quad 1b\n";

	return format("%s.local mockgpu.image\n.comm mockgpu.image, 8, 8\n%s",
		      edit_lines(assembly, load_pointer, names),
		      strstr(assembly, "mockgpu.image(%rip)") ? constructor : "");
}
