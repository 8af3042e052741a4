// SPDX-License-Identifier: MIT
/* A SPEC is refused with a reason, or reads the same once it has been written out. */
#include <stdlib.h>

#include "fuzz.h"
#include "fw/board/board.h"

void fuzz_one(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), first[MG_SPEC_SIZE], second[MG_SPEC_SIZE];
	struct mg_fault_spec spec;
	struct mg_why why = { "" };
	int ret = mg_spec_parse(text, 8, &spec, &why);

	free(text);
	if (ret) {
		CHECK(*why.text);
		return;
	}
	mg_spec_format(&spec, first);
	CHECK_EQ(mg_spec_parse(first, 8, &spec, &why), 0);
	mg_spec_format(&spec, second);
	CHECK(!strcmp(first, second));
}
