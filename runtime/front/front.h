/* SPDX-License-Identifier: MIT */
/* What CUDA's two APIs have in common: the numbers of attributes and errors, and bus ids. */
#ifndef MG_FRONT_H
#define MG_FRONT_H

#include "mockgpu.h"
#include "util/util.h"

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

/* object.c */

/* The executable or library in whose memory an address lies. */
struct elf_object {
	const void *base;
	const char *name;
	size_t readable; /* bytes from the address on */
};

struct elf_object front_elf_object(const void *address);

#endif
