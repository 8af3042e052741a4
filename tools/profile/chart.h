/* SPDX-License-Identifier: MIT */
/* The pictures of the HTML page, as SVG. */
#ifndef MG_TOOLS_PROFILE_CHART_H
#define MG_TOOLS_PROFILE_CHART_H

#include "profile.h"
#include "tools/drill/page.h"

/* One for each model and precision. The kernels are numbered from 1. */
void draw_rooflines(struct kernel *const *kernels, size_t count);
void draw_sms(const struct launch *launch);
void draw_limits(const struct launch *launch);

#endif
