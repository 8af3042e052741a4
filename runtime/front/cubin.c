// SPDX-License-Identifier: MIT
/*
 * Machine code is never run. But with line information its ELF file keeps the PTX that it was
 * made from, with a NUL for each newline, and "mockgpu run" makes nvcc ask for that. It also
 * says how many registers each kernel has.
 */
#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fatbin.h"
#include "uapi/module.h"
#include "util/util.h"

/* With separate compilation, a number follows. */
#define PTX_SECTION ".nv_debug_ptx_txt"

/* A record of the section ".nv.info". */
struct attribute {
	uint8_t format;
	uint8_t kind;
	uint16_t size; /* of the rest, in FORMAT_SIZED */
	uint32_t symbol;
	uint32_t value;
};

#define FORMAT_SIZED 4
#define KIND_FRAME_SIZE 0x11
#define KIND_REGISTERS 0x2f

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

/* The first whose name begins with @length bytes of @name. */
static int find_section(const char *cubin, size_t size, const char *name, size_t length,
			Elf64_Shdr *section)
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
		if (within(names.sh_size, section->sh_name, length) &&
		    !memcmp(cubin + names.sh_offset + section->sh_name, name, length))
			return within(size, section->sh_offset, section->sh_size) ? 0 : -EINVAL;
	}
	return -ENOENT;
}

int cubin_extract(const void *cubin, size_t size, struct fatbin_ptx *ptx)
{
	Elf64_Shdr section;
	int ret = find_section(cubin, size, PTX_SECTION, strlen(PTX_SECTION), &section);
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

struct figures {
	uint32_t registers, frame_size;
};

static void read_attributes(const char *at, size_t size, struct figures *figures, size_t count)
{
	while (size >= sizeof(struct attribute)) {
		struct attribute attribute;
		size_t length = offsetof(struct attribute, symbol);

		memcpy(&attribute, at, sizeof(attribute));
		if (attribute.format == FORMAT_SIZED)
			length += attribute.size;
		if (length == sizeof(attribute) && attribute.symbol < count) {
			if (attribute.kind == KIND_REGISTERS)
				figures[attribute.symbol].registers = attribute.value;
			else if (attribute.kind == KIND_FRAME_SIZE)
				figures[attribute.symbol].frame_size = attribute.value;
		}
		at += min(length, size);
		size -= min(length, size);
	}
}

static void write_pragma(FILE *out, const char *name, size_t room, const struct figures *figures)
{
	size_t length = strnlen(name, room);

	if (length < room && !strpbrk(name, "\"\\\n"))
		fprintf(out, "\n.pragma \"" MG_REGISTERS_PRAGMA " %u %u %s\";", figures->registers,
			figures->frame_size, name);
}

static void write_pragmas(FILE *out, const char *cubin, size_t size)
{
	Elf64_Shdr info, symbols, names;
	struct figures *figures;
	size_t count;

	if (find_section(cubin, size, ".nv.info", sizeof(".nv.info"), &info) ||
	    find_section(cubin, size, ".symtab", sizeof(".symtab"), &symbols) ||
	    find_section(cubin, size, ".strtab", sizeof(".strtab"), &names))
		return;
	count = symbols.sh_size / sizeof(Elf64_Sym);
	figures = calloc(count + 1, sizeof(*figures));
	if (!figures)
		return;
	read_attributes(cubin + info.sh_offset, info.sh_size, figures, count);
	for (size_t i = 0; i < count; i++) {
		Elf64_Sym symbol;

		memcpy(&symbol, cubin + symbols.sh_offset + i * sizeof(symbol), sizeof(symbol));
		if (figures[i].registers && symbol.st_name < names.sh_size)
			write_pragma(out, cubin + names.sh_offset + symbol.st_name,
				     names.sh_size - symbol.st_name, &figures[i]);
	}
	free(figures);
}

void cubin_annotate(const void *cubin, size_t size, struct fatbin_ptx *ptx)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return;
	fputs(ptx->text, out);
	write_pragmas(out, cubin, size);
	if (ferror(out) | fclose(out)) {
		free(text);
		return;
	}
	free(ptx->text);
	ptx->text = text;
}
