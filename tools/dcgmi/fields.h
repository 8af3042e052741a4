/* SPDX-License-Identifier: MIT */
/* DCGM's fields, by its numbers and names, for dcgmi and the exporter. Each is read afresh. */
#ifndef MG_DCGMI_FIELDS_H
#define MG_DCGMI_FIELDS_H

#include "dcgmi.h"

#define FIELD_TEXT_SIZE 32

struct field;
typedef bool read_fn(const struct field *field, nvmlDevice_t device, unsigned long long *value);

struct field {
	unsigned int id;
	const char *name, *tag, *unit;
	read_fn *read;
	unsigned int which;
	nvmlReturn_t (*get)(nvmlDevice_t device, unsigned int *number);
};

/* Ends with an id of 0. */
extern const struct field fields[];

/* NULL if we have no such field. */
const struct field *field_by_id(unsigned long id);
/* Its value, in its unit. Fails if the GPU does not tell. */
bool field_read(const struct field *field, nvmlDevice_t device, char text[FIELD_TEXT_SIZE]);

#endif
