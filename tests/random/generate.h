/* SPDX-License-Identifier: MIT */
#ifndef MG_TESTS_RANDOM_GENERATE_H
#define MG_TESTS_RANDOM_GENERATE_H

#include <stdio.h>

/* Writes a CUDA program, for harness.h, that has a kernel for each of @count seeds. */
void generate_program(FILE *file, unsigned int first_seed, unsigned int count);

#endif
