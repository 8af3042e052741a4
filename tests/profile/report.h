/* SPDX-License-Identifier: MIT */
#ifndef MG_TESTS_PROFILE_REPORT_H
#define MG_TESTS_PROFILE_REPORT_H

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "tests/lib/test.h"

#define SOURCES "\"$TOP\"/tests/profile/"
#define CASES "\"$BUILD\"/tests/profile-programs/cases"

/* What the last profile() printed. */
extern const char *summary;

/* Runs "mockgpu profile --json FILE ARGUMENTS", and returns the launches. */
json_t *profile(const char *arguments);
/* @path has dots between keys or indexes. These fail the test if there is no such member. */
json_t *member(json_t *json, const char *path);
double number(json_t *json, const char *path);
const char *text(json_t *json, const char *path);

#endif
