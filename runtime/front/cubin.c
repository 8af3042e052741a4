// SPDX-License-Identifier: MIT
/*
 * Machine code is never run. But with line information its ELF file keeps the PTX that it was
 * made from, with a NUL for each newline, and "mockgpu run" makes nvcc ask for that.
 */
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fatbin.h"
#include "util/util.h"

/* With separate compilation, a number follows. */
#define PTX_SECTION ".nv_debug_ptx_txt"

static bool within(size_t size, uint64_t offset, uint64_t length)
{
	return length <= size && offset <= size - length;
}

static Elf64_Shdr section_at(const char *cubin, const Elf64_Ehdr *elf, unsigned int index)
{
	Elf64_Shdr section;

	memcpy(&section, cubin + elf->e_shoff + index * sizeof(section), sizeof(section));
	return section;
}

static int find_ptx_section(const char *cubin, size_t size, Elf64_Shdr *section)
{
	Elf64_Shdr names;
	Elf64_Ehdr elf;

	if (size < sizeof(elf) || memcmp(cubin, ELFMAG, SELFMAG) != 0)
		return -ENOENT;
	memcpy(&elf, cubin, sizeof(elf));
	if (!within(size, elf.e_shoff, elf.e_shnum * sizeof(*section)) ||
	    elf.e_shstrndx >= elf.e_shnum)
		return -EINVAL;
	names = section_at(cubin, &elf, elf.e_shstrndx);
	if (!within(size, names.sh_offset, names.sh_size))
		return -EINVAL;
	for (unsigned int i = 0; i < elf.e_shnum; i++) {
		*section = section_at(cubin, &elf, i);
		if (within(names.sh_size, section->sh_name, strlen(PTX_SECTION)) &&
		    !memcmp(cubin + names.sh_offset + section->sh_name, PTX_SECTION,
			    strlen(PTX_SECTION)))
			return within(size, section->sh_offset, section->sh_size) ? 0 : -EINVAL;
	}
	return -ENOENT;
}

int cubin_extract(const void *cubin, size_t size, struct fatbin_ptx *ptx)
{
	Elf64_Shdr section;
	int ret = find_ptx_section(cubin, size, &section);
	const char *lines;

	if (ret == -EINVAL)
		ptx->problem = "a section of its machine code is out of bounds";
	if (ret)
		return ret;
	ptx->text = malloc(section.sh_size + 1);
	if (!ptx->text)
		return -ENOMEM;
	lines = (const char *)cubin + section.sh_offset;
	for (size_t i = 0; i < section.sh_size; i++)
		ptx->text[i] = lines[i] ?: '\n';
	ptx->text[section.sh_size] = '\0';
	return 0;
}
