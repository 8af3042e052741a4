/* SPDX-License-Identifier: MIT */
/* Device code in any of its containers, and the logs in which its faults are reported. */
#ifndef MG_LIBCUDA_IMAGE_H
#define MG_LIBCUDA_IMAGE_H

#include "libcuda.h"
#include "util/error.h"

/* jit.c */

struct jit_log {
	char *text;
	size_t room;
	void **used; /* the program's own value of the size option */
};

/* One request to load or link. All zeros is one with no options. */
struct jit {
	struct jit_log info, error;
	void **wall_time;
	int64_t start;
	struct mg_why why; /* of its latest failure */
};

#define jit_fail(jit, error, ...) ((CUresult)mg_fail(&(jit)->why, error, __VA_ARGS__))

CUresult jit_begin(struct jit *jit, unsigned int count, const CUjit_option *options, void **values);
/* Fills in the options that are results, and returns @ret. A failure with no log is printed. */
CUresult jit_end(struct jit *jit, CUresult ret);

/* image.c */

struct image {
	char **units; /* of PTX */
	size_t count;
	unsigned int arch; /* of the first */
	/* Bare PTX must be right throughout. A compiler's output fails only in the kernels it must. */
	bool has_text;
};

/* @code is PTX, a fatbin, its wrapper, a cubin, or what a link gave. A @size of 0 is unknown. */
CUresult image_add(struct image *image, const void *code, size_t size, CUdevice device,
		   struct jit *jit);
/* Adds each fatbin in a host object or archive. */
CUresult image_add_embedded(struct image *image, const void *file, size_t size, CUdevice device,
			    struct jit *jit);
/* Gives it as one text, which the caller frees; or NULL. */
char *image_join(const struct image *image);
/* The caller frees *@data, which has a NUL after its @size bytes. */
CUresult image_read_file(const char *path, char **data, size_t *size, struct jit *jit);
/* Loads it on the device of @context, which does not own it yet. */
CUresult image_load(const struct image *image, CUcontext context, struct mg_module **module,
		    struct jit *jit);
void image_free(struct image *image);

/* module.c */

CUresult libcuda_load(const struct image *image, CUcontext context, CUlibrary library,
		      CUmodule *module, struct jit *jit);

#endif
