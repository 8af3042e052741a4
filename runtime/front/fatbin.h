/* SPDX-License-Identifier: MIT */
/* Gets PTX out of the containers in which compilers embed device code. */
#ifndef MG_FRONT_FATBIN_H
#define MG_FRONT_FATBIN_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define FATBIN_MAGIC 0xba55ed50
#define FATBIN_VERSION_AND_SIZE 0x00100001 /* the next word, as nvcc writes it */
#define FATBIN_WRAPPER_MAGIC 0x466243b1
#define FATBIN_WRAPPER_LINKED 2

struct fatbin_wrapper {
	uint32_t magic;
	uint32_t version;
	const void *code;
	/* In version FATBIN_WRAPPER_LINKED: the code of each source file, then NULL. */
	const void *const *units;
};

/* Reads no further than a text's NUL. */
static inline bool fatbin_has_magic(const void *code, size_t size, const void *magic)
{
	return size >= sizeof(uint32_t) && !strncmp(code, magic, sizeof(uint32_t));
}

static inline bool fatbin_has_units(const struct fatbin_wrapper *wrapper)
{
	return wrapper->version == FATBIN_WRAPPER_LINKED && wrapper->units && *wrapper->units;
}

struct fatbin_ptx {
	char *text; /* the caller frees it */
	unsigned int arch; /* 75 for compute_75 */
	const char *problem; /* set on -EINVAL */
};

/*
 * @code is a fatbin or PTX text, and at most @size bytes of it may be read. Takes the PTX of the
 * highest architecture that is not above @device_arch, or else of the lowest.
 * Returns 0, -ENOENT if there is no PTX, -EINVAL if @code is damaged, or -ENOMEM.
 */
int fatbin_extract(const void *code, size_t size, unsigned int device_arch, struct fatbin_ptx *ptx);

/* The same for the copy of its source that machine code holds if it has line information. */
int cubin_extract(const void *cubin, size_t size, struct fatbin_ptx *ptx);
/* Adds to @ptx what the machine code says of its kernels' registers, if it can. */
void cubin_annotate(const void *cubin, size_t size, struct fatbin_ptx *ptx);

#endif
