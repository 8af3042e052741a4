// SPDX-License-Identifier: MIT
/* Device code gives text, or a reason why not. */
#include <errno.h>
#include <stdlib.h>

#include "fuzz.h"
#include "runtime/front/fatbin.h"
#include "uapi/module.h"

static void check_result(int ret, struct fatbin_ptx *ptx)
{
	if (ret) {
		CHECK(ret == -ENOENT || (ret == -EINVAL && ptx->problem));
		return;
	}
	CHECK(strlen(ptx->text) <= MG_MAX_PTX_SIZE);
	free(ptx->text);
}

void fuzz_one(const uint8_t *data, size_t size)
{
	struct fatbin_ptx ptx;

	check_result(fatbin_extract(data, size, 90, &ptx), &ptx);
}
