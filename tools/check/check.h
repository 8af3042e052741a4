/* SPDX-License-Identifier: MIT */
#ifndef MG_TOOLS_CHECK_H
#define MG_TOOLS_CHECK_H

#include "tools/profile/collect.h"
#include "uapi/check.h"

/* origin.c */
void mg_origin_keep(const struct mg_origin *origin, uint32_t pid);
/* Where the host code made the allocation, as far as its symbols tell; or "". */
const char *mg_origin_text(uint32_t origin, uint32_t pid);

/* print.c: the caller frees these. Findings with the same heading are told as one. */
char *mg_finding_heading(const struct mg_finding *finding, uint32_t pid);
char *mg_finding_details(const struct mg_finding *finding, uint32_t pid);

#endif
