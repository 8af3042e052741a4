// SPDX-License-Identifier: MIT
/* A run's report: its totals and its files. */
#include "attempt.h"

void mg_check_report_files(const struct mg_options *options)
{
	mg_check_writable(options->json);
	mg_check_writable(options->junit);
	mg_check_writable(options->html);
}

static void add_totals(json_t *report, json_t *results, json_int_t ms)
{
	int passed = 0, failed = 0, warned = 0;

	mg_for_each(result, results) {
		passed += !strcmp(mg_text_of(result, "verdict"), "pass");
		failed += !strcmp(mg_text_of(result, "verdict"), "fail");
		warned += !strcmp(mg_text_of(result, "verdict"), "pass") &&
			  json_array_size(json_object_get(result, "warnings"));
	}
	json_object_update_new(report, json_pack("{sI si si si si so}", "ms", ms, "passed", passed,
						 "warned", warned, "failed", failed, "errors",
						 (int)json_array_size(results) - passed - failed,
						 "drills", results));
}

static void print_totals(json_t *report, size_t count)
{
	printf("%lld of %zu drills passed", mg_number_of(report, "passed"), count);
	if (mg_number_of(report, "warned"))
		printf(" (%lld with a warning)", mg_number_of(report, "warned"));
	if (mg_number_of(report, "failed"))
		printf(", %lld failed", mg_number_of(report, "failed"));
	if (mg_number_of(report, "errors"))
		printf(", %lld ended in an error", mg_number_of(report, "errors"));
	printf(" (%.1f s)\n", (double)mg_number_of(report, "ms") / 1000);
}

int mg_finish_report(json_t *report, json_t *results, json_int_t ms,
		     const struct mg_options *options)
{
	size_t count = json_array_size(results);
	int status;

	add_totals(report, results, ms);
	print_totals(report, count);
	if (options->is_task) {
		json_dumpf(report, stdout, JSON_COMPACT);
		putchar('\n');
	}
	fflush(stdout);
	mg_write_report(options->json, report, mg_write_json);
	mg_write_report(options->junit, report, mg_write_junit);
	mg_write_report(options->html, report, mg_write_html);
	/* A failed drill is a result, and Slurm should not take it for a failed job. */
	status = options->is_task || (size_t)mg_number_of(report, "passed") == count ?
			 0 :
			 MG_EXIT_REFUSED;
	json_decref(report);
	return status;
}
