/* SPDX-License-Identifier: MIT */
/* What the generator and the harness agree on. */
#ifndef MG_TESTS_RANDOM_SIZES_H
#define MG_TESTS_RANDOM_SIZES_H

#define MOST_THREADS 256
#define MOST_BLOCKS 4
#define INPUTS 32768 /* words, which span two pages */
#define SLOTS 8 /* words of output for each thread */
#define BINS 64
#define SHARED_WORDS (2 * MOST_THREADS)

#endif
