// SPDX-License-Identifier: MIT
/* Modules and kernels. A module keeps its PTX, and each kernel is compiled when first wanted. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fw/sm/block.h"
#include "fw/sm/load.h"

struct mg_sm_module {
	XXH128_hash_t hash;
	struct mg_blob description;
	size_t size;
	char ptx[];
};

int mg_blob_read(struct mg_blob *blob, int fd, size_t offset, size_t size)
{
	void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (data == MAP_FAILED)
		return -ENOMEM;
	*blob = (struct mg_blob){ data, size };
	if (pread(fd, data, size, offset) == (ssize_t)size)
		return 0;
	mg_blob_free(blob);
	return -EIO;
}

void mg_blob_free(struct mg_blob *blob)
{
	munmap(blob->data, blob->size);
}

bool mg_write_all(int fd, const void *data, size_t size)
{
	return write(fd, data, size) == (ssize_t)size;
}

static int explain(struct mg_sm_load *load, int status)
{
	if (status && !*load->message)
		snprintf(load->message, sizeof(load->message), "cannot load the code: %s",
			 strerror(-status));
	return status;
}

static int obtain(const struct mg_sm_module *module, const uint32_t *kernel, struct mg_blob *blob,
		  struct mg_sm_load *load)
{
	struct {
		XXH128_hash_t ptx;
		XXH128_hash_t compiler;
		uint32_t kernel[5];
	} wanted = { module->hash, mg_compiler_identity(), { 0 } };
	XXH128_hash_t key;
	int status;

	if (kernel)
		memcpy(wanted.kernel, kernel, sizeof(wanted.kernel));
	key = XXH3_128bits(&wanted, sizeof(wanted));
	if (mg_cache_fetch(key, blob))
		return 0;
	status = mg_compiler_run(module->ptx, module->size, kernel, blob, load);
	if (!status)
		mg_cache_store(key, blob);
	return status;
}

int mg_sm_module_load(const char *ptx, size_t size, struct mg_sm_module **module,
		      struct mg_sm_load *load)
{
	struct mg_sm_module *loaded = malloc(sizeof(*loaded) + size);
	int status;

	*load->message = '\0';
	if (!loaded)
		return explain(load, -ENOMEM);
	memcpy(loaded->ptx, ptx, size);
	loaded->size = size;
	loaded->hash = XXH3_128bits(loaded->ptx, size);
	status = obtain(loaded, NULL, &loaded->description, load);
	if (status)
		free(loaded);
	else
		*module = loaded;
	return explain(load, status);
}

const struct mg_module_desc *mg_sm_module_desc(const struct mg_sm_module *module)
{
	return module->description.data;
}

void mg_sm_module_free(struct mg_sm_module *module)
{
	mg_blob_free(&module->description);
	free(module);
}

int mg_sm_kernel_load(struct mg_sm_module *module, uint32_t index, const uint32_t block[3],
		      struct mg_sm_kernel **kernel, struct mg_sm_load *load)
{
	const struct mg_image *image;
	struct mg_blob blob;
	int status;

	*load->message = '\0';
	status = obtain(module, (uint32_t[]){ index, block[0], block[1], block[2], load->variant },
			&blob, load);
	if (status)
		return explain(load, status);
	*kernel = mprotect(blob.data, blob.size, PROT_READ | PROT_EXEC) ? NULL :
									  malloc(sizeof(**kernel));
	if (!*kernel) {
		status = -errno;
		mg_blob_free(&blob);
		return explain(load, status);
	}
	image = blob.data;
	**kernel = (struct mg_sm_kernel){
		.image = image,
		.size = blob.size,
		.nodes = blob.data + image->nodes,
		.slots = blob.data + image->slots,
		.numbers = blob.data + image->numbers,
		.block = { block[0], block[1], block[2] },
		.nr_warps = image->nr_warps,
	};
	return 0;
}

void mg_sm_kernel_free(struct mg_sm_kernel *kernel)
{
	mg_blob_free(&(struct mg_blob){ (void *)kernel->image, kernel->size });
	free(kernel);
}
