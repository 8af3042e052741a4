/* SPDX-License-Identifier: MIT */
/* Getting a description or an image: from the cache, or else from the compiler. */
#ifndef MG_FW_SM_LOAD_H
#define MG_FW_SM_LOAD_H

#include <xxhash.h>

#include "fw/sm/sm.h"
#include "util/util.h"

/* Private anonymous pages, so that an image can be made executable where it lies. */
struct mg_blob {
	void *data;
	size_t size;
};

/* load.c */
int mg_blob_read(struct mg_blob *blob, int fd, size_t offset, size_t size);
void mg_blob_free(struct mg_blob *blob);
bool mg_write_all(int fd, const void *data, size_t size);

/* compiler.c */
/* Changes with the compiler's build and the host's processor. */
XXH128_hash_t mg_compiler_identity(void);
/* @kernel is an index, a block's shape and a variant, or NULL for the module's description. */
int mg_compiler_run(const char *ptx, size_t size, const uint32_t *kernel, struct mg_blob *output,
		    struct mg_sm_load *load);

/* cache.c */
bool mg_cache_fetch(XXH128_hash_t key, struct mg_blob *blob);
void mg_cache_store(XXH128_hash_t key, const struct mg_blob *blob);

#endif
