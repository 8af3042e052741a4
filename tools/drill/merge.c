// SPDX-License-Identifier: MIT
/* mockgpu drill merge. Parts are dealt back together, into the order of a single run. */
#include "attempt.h"

static bool is_sound(json_t *result)
{
	static const char *const lists[] = { "errors",	    "failures", "warnings",
					     "unsupported", "outputs",	"accepted" };
	const char *verdict = mg_text_of(result, "verdict");

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		mg_for_each(item, json_object_get(result, lists[i]))
			if (!json_is_string(item))
				return false;
	/* A drill that never ran has no time. */
	return !json_unpack(result, "{s?I}", "ms", &(json_int_t){ 0 }) &&
	       (!strcmp(verdict, "pass") || !strcmp(verdict, "fail") || !strcmp(verdict, "error"));
}

static json_t *read_drill_report(const char *path)
{
	json_t *report = mg_read_report(path), *results = json_object_get(report, "drills");
	bool is_ours = json_is_array(results) && json_is_array(json_object_get(report, "script")) &&
		       json_is_integer(json_object_get(report, "ms"));

	mg_for_each(result, results)
		is_ours &= is_sound(result);
	mg_for_each(word, json_object_get(report, "script"))
		is_ours &= json_is_string(word);
	if (!is_ours || mg_number_of(report, "version") != MG_REPORT_VERSION)
		mg_die(MG_EXIT_USAGE, "%s is no drill report of version %d", path,
		       MG_REPORT_VERSION);
	return report;
}

static json_int_t part_of(json_t *report, size_t which)
{
	return json_integer_value(json_array_get(json_object_get(report, "part"), which));
}

static void check_alike(json_t *report, const char *path, json_t *first, const char *first_path)
{
	static const char *const keys[] = { "mode", "strict", "script" };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		if (!json_equal(json_object_get(report, keys[i]), json_object_get(first, keys[i])))
			mg_die(MG_EXIT_USAGE, "%s and %s differ in '%s', so they cannot be merged",
			       first_path, path, keys[i]);
	if (part_of(report, 1) != part_of(first, 1))
		mg_die(MG_EXIT_USAGE, "%s and %s are not parts of one run", first_path, path);
}

static json_t *missing_part(json_int_t part, json_int_t parts)
{
	return json_pack("{so ss ss s[s]}", "name", json_sprintf("part-%lld-of-%lld", part, parts),
			 "title", "A part of the run", "verdict", "error", "errors",
			 "Its report is missing, so its drills have no verdict.");
}

static void deal(json_t *reports, char **paths, json_t *results)
{
	json_int_t parts = part_of(json_array_get(reports, 0), 1);
	json_t *lists[MG_MAX_DRILLS] = { 0 };
	size_t longest = 1;

	mg_for_each(report, reports) {
		json_int_t part = part_of(report, 0);

		if (part < 1 || part > parts || parts > MG_MAX_DRILLS || lists[part - 1])
			mg_die(MG_EXIT_USAGE,
			       "%s is part %lld of %lld, which is there twice or cannot be",
			       paths[report_at], part, parts);
		lists[part - 1] = json_object_get(report, "drills");
		longest = max(longest, json_array_size(lists[part - 1]));
	}
	for (size_t round = 0; round < longest; round++) {
		for (json_int_t i = 0; i < parts; i++) {
			if (!lists[i] && !round)
				json_array_append_new(results, missing_part(i + 1, parts));
			json_array_append(results, json_array_get(lists[i], round));
		}
	}
}

int mg_merge(char **paths, const struct mg_options *options)
{
	json_t *reports = json_array(), *results = json_array(), *merged;
	json_int_t longest_ms = 0;

	mg_check_report_files(options);
	for (char **path = paths; *path; path++) {
		json_t *report = read_drill_report(*path);

		json_array_append_new(reports, report);
		check_alike(report, *path, json_array_get(reports, 0), *paths);
		longest_ms = max(longest_ms, mg_number_of(report, "ms"));
		if (!part_of(report, 1))
			json_array_extend(results, json_object_get(report, "drills"));
	}
	merged = json_copy(json_array_get(reports, 0));
	if (part_of(merged, 1))
		deal(reports, paths, results);
	json_object_del(merged, "part");
	json_decref(reports);
	mg_for_each(result, results)
		mg_print_result(result, false);
	return mg_finish_report(merged, results, longest_ms, options);
}
