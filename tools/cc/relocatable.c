// SPDX-License-Identifier: MIT
/* Two edits to the LLVM IR that clang makes of a file under -rdc=true. */
#include <string.h>

#include "cc.h"

static const char *redirect_line(const char *line, void *unused)
{
	const char *name = strstr(line, "@__cudaRegisterLinkedBinary__nv_");

	if (strstr(line, "@__fatbinwrap__nv_") == line)
		return "";
	if (!name)
		return line;
	return replace(line, format("%.*s", (int)strcspn(name, "("), name), "@__cudaRegisterUnit");
}

/*
 * A relocatable object registers itself through a name of its own, which a device link would
 * define. We link device code at run time, so that name becomes libcudart's one for all.
 */
char *redirect_registration(const char *ir)
{
	return edit_lines(ir, redirect_line, NULL);
}

/* If @line declares "@NAME = external" and @ir defines NAME with a suffix, makes it an alias. */
static const char *join_declaration(const char *line, void *ir)
{
	const char *space = strstr(line, "addrspace("), *defined;
	int length = strcspn(line, " ");

	if (*line != '@' || !space || strstr(line, " = external ") != line + length)
		return line;
	defined = strstr(ir, format("\n%.*s__static__", length, line));
	if (!defined)
		return line;
	return format("%.*s = private alias i8, ptr %.*s %.*s", length, line,
		      (int)strcspn(space, " "), space, (int)strcspn(defined + 1, " "), defined + 1);
}

/*
 * clang adds a suffix to a static device variable's name once it sees host code use it. Kernels
 * that come earlier in the file are left with the old name, which nothing defines.
 */
char *join_static_variables(char *ir)
{
	return edit_lines(ir, join_declaration, ir);
}
