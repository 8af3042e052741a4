// SPDX-License-Identifier: MIT
/*
 * The library's names. Each has a weak definition here that fails by name, so a call is supported
 * exactly when another file defines it. This file knows no call's type, and includes no header
 * that does.
 */
#include <string.h>

#include "entry.h"

#define EXPORT __attribute__((visibility("default")))

/* No call has more parameters, and those of a twin are all integers or pointers. */
#define PARAMETERS \
	long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k

__thread bool libcuda_per_thread;

#define ENTRY(call, suffix, version)                                                    \
	EXPORT int call##suffix(PARAMETERS);                                            \
	__attribute__((weak)) int call##suffix(PARAMETERS)                              \
	{                                                                               \
		return libcuda_refuse_call(#call #suffix, __builtin_return_address(0)); \
	}
#define TWINNED(call, suffix, version, twin)       \
	ENTRY(call, suffix, version)               \
	EXPORT int call##suffix##twin(PARAMETERS); \
	int call##suffix##twin(PARAMETERS)         \
	{                                          \
		int ret;                           \
                                                   \
		libcuda_per_thread = true;         \
		ret = call##suffix(ARGUMENTS);     \
		libcuda_per_thread = false;        \
		return ret;                        \
	}
#include "entries.def"
#undef TWINNED
#undef ENTRY

static const struct entry {
	const char *call;
	int version;
	void *plain, *per_thread;
} entries[] = {
#define ENTRY(call, suffix, version) { #call, version, call##suffix, call##suffix },
#define TWINNED(call, suffix, version, twin) { #call, version, call##suffix, call##suffix##twin },
#include "entries.def"
};

bool libcuda_find_entry(const char *call, int version, bool per_thread, void **function)
{
	bool is_known = false;

	*function = NULL;
	for (const struct entry *entry = entries; entry < entries + ARRAY_SIZE(entries); entry++) {
		if (strcmp(entry->call, call) != 0)
			continue;
		is_known = true;
		if (entry->version <= version)
			*function = per_thread ? entry->per_thread : entry->plain;
	}
	return is_known;
}
