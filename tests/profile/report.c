// SPDX-License-Identifier: MIT
/* Reads a profile's JSON. */
#include "report.h"

const char *summary;

json_t *profile(const char *arguments)
{
	static json_t *whole;

	summary = SH("mockgpu profile --json profile.json %s", arguments);
	json_decref(whole);
	whole = json_load_file("profile.json", JSON_REJECT_DUPLICATES, NULL);
	CHECK_EQ(number(whole, "version"), 1);
	CHECK_EQ(number(whole, "counted.lost_launches"), 0);
	return member(whole, "launches");
}

json_t *member(json_t *json, const char *path)
{
	for (const char *key = path; *key; key += !!*key) {
		size_t size = strcspn(key, ".");

		json = json_is_array(json) ? json_array_get(json, strtoul(key, NULL, 10)) :
					     json_object_getn(json, key, size);
		key += size;
	}
	if (!json)
		test_fail(__FILE__, __LINE__, "the profile has no %s", path);
	return json;
}

double number(json_t *json, const char *path)
{
	return json_number_value(member(json, path));
}

const char *text(json_t *json, const char *path)
{
	return json_string_value(member(json, path)) ?: "";
}
