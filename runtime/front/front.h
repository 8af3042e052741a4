/* SPDX-License-Identifier: MIT */
/* What CUDA's two APIs have in common, apart from the core: their numbers, and rules of their own. */
#ifndef MG_FRONT_H
#define MG_FRONT_H

#include "mockgpu.h"
#include "util/util.h"

/* Evaluates two to four steps in turn, until one fails. */
#define FIRST_ERROR(...) FIRST_OF_FOUR(__VA_ARGS__, 0, 0)
#define FIRST_OF_FOUR(a, b, c, d, ...) ((a) ?: (b) ?: (c) ?: (d))

struct cudaDeviceProp;

/* attributes.c */

enum mg_error front_attribute(int device, int attribute, int *value);
enum mg_error front_properties(int device, struct cudaDeviceProp *properties);
enum mg_error front_bus_id(int device, char *id, int size);
enum mg_error front_device_by_bus_id(const char *id, int *device);

/* errors.c */

/* NULL for a number that the runtime API does not have. */
const char *front_error_text(int error);
/* Prints the cause of the core's @error, if its name alone leaves a user with no way forward. */
void front_explain(enum mg_error error);

/* file.c */

/*
 * Fails with -ENOENT if it cannot be opened, -EINVAL if it is not a regular file, -ERANGE if it is
 * empty or over 1 GiB, -ENOMEM or -EIO. The caller frees *@data, which has a NUL after @size bytes.
 */
int front_read_file(const char *path, char **data, size_t *size);

/* limits.c: the last two take only a limit that the first admits. */

bool front_has_limit(unsigned int limit);
enum mg_error front_get_limit(unsigned int limit, size_t *value);
enum mg_error front_set_limit(unsigned int limit, size_t value);

/* options.c */

bool front_are_device_flags(unsigned int flags);
/* Whether @flags name one of the ways to attach managed memory. */
bool front_is_attachment(unsigned int flags);
/* Returns whether a launch can have such an attribute. */
bool front_launch_attribute(int id, const void *value, struct mg_launch_options *options);
enum mg_error front_range_attribute(void *value, size_t value_size, int attribute,
				    const void *pointer, size_t size);

/* object.c */

/* The executable or library in whose memory an address lies. */
struct elf_object {
	const void *base;
	const char *name;
	size_t readable; /* bytes from the address on */
};

struct elf_object front_elf_object(const void *address);

#endif
