/* SPDX-License-Identifier: MIT */
#ifndef MG_LIBCUDA_ENTRY_H
#define MG_LIBCUDA_ENTRY_H

#include "util/util.h"

/* Gives the form of @call that a release had, or NULL. Returns whether any release has it. */
bool libcuda_find_entry(const char *call, int version, bool per_thread, void **function);
/* Returns CUDA_ERROR_NOT_SUPPORTED. */
int libcuda_refuse_call(const char *name, const void *caller);

#endif
