// SPDX-License-Identifier: MIT
/* Finds the ELF object that holds embedded code, and so how far that may be read. */
#include <errno.h>
#include <link.h>

#include "front.h"

struct search {
	uintptr_t address;
	struct elf_object found;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uintptr_t offset = search->address - (object->dlpi_addr + segment->p_vaddr);

		if (segment->p_type != PT_LOAD || offset >= segment->p_memsz)
			continue;
		search->found.base = object->dlpi_phdr;
		search->found.readable = segment->p_memsz - offset;
		if (*object->dlpi_name)
			search->found.name = object->dlpi_name;
		return 1;
	}
	return 0;
}

struct elf_object front_elf_object(const void *address)
{
	/* Code that a program builds on its heap has no bounds that we could know. */
	struct search search = { (uintptr_t)address,
				 { NULL, program_invocation_name, PTRDIFF_MAX } };

	dl_iterate_phdr(search_object, &search);
	return search.found;
}
