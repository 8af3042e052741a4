/* SPDX-License-Identifier: MIT */
/*
 * The targets for libFuzzer. Each runs in a scratch folder, and a finding is a sanitizer's report
 * or a failed CHECK. Code that runs in another process is guided by its coverage all the same.
 */
#ifndef MG_TESTS_FUZZ_H
#define MG_TESTS_FUZZ_H

#include <stdint.h>

#include "tests/lib/test.h"

/* The file through which a node's daemon and firmware show their counters, a half each. */
#define COUNTERS_VARIABLE "FUZZ_COUNTERS"
#define COUNTERS_OF_A_PROGRAM (64 << 10)

extern char fuzz_counters[], fuzz_counters_end[];

/* Each target defines this. */
void fuzz_one(const uint8_t *data, size_t size);

void write_input(const char *path, const void *data, size_t size);
/*
 * Runs the main() of the program that the target is linked with in a child, with standard input
 * from the file "input". Returns its wait status.
 */
int run_main(char **argv);
const char *errors_of_main(void);
/* Starts the process's private node with its counters shared. */
void watch_node(void);

struct input {
	const uint8_t *at, *end;
};

/* Zeros follow the end. */
static inline uint64_t take_bytes(struct input *input, unsigned int count)
{
	uint64_t value = 0;

	for (unsigned int i = 0; i < count && input->at < input->end; i++)
		value |= (uint64_t)*input->at++ << 8 * i;
	return value;
}

#endif
