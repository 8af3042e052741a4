// SPDX-License-Identifier: MIT
/* The JUnit and HTML reports. libxml2 escapes every text, and the page has no script. */
#include "attempt.h"
#include "page.h"

#define MAX_OPEN 3

static const char *const finding_lists[] = { "errors", "failures", "warnings" };

static void write_words(json_t *list, const char *separator)
{
	mg_for_each(word, list)
		text("%s%s", word_at ? separator : "", json_string_value(word));
}

static const char *first_finding(json_t *result)
{
	for (size_t i = 0; i < ARRAY_SIZE(finding_lists); i++)
		mg_for_each(finding, json_object_get(result, finding_lists[i]))
			return json_string_value(finding);
	return "";
}

static void write_plain_findings(json_t *result)
{
	for (size_t i = 0; i < ARRAY_SIZE(finding_lists); i++)
		mg_for_each(finding, json_object_get(result, finding_lists[i]))
			text("%s\n", json_string_value(finding));
	mg_for_each(refusal, json_object_get(result, "unsupported"))
		text("The mock cannot do this: %s\n", json_string_value(refusal));
}

static void write_test_case(json_t *report, json_t *result)
{
	const char *verdict = mg_text_of(result, "verdict");

	start("testcase");
	attribute("name", "%s", mg_text_of(result, "name"));
	attribute("classname", "drill.%s", mg_text_of(report, "mode"));
	attribute("time", "%.3f", seconds_of(result));
	if (strcmp(verdict, "pass") != 0) {
		start(strcmp(verdict, "fail") ? "error" : "failure");
		attribute("message", "%s", first_finding(result));
		write_plain_findings(result);
		mg_for_each(event, json_object_get(result, "timeline"))
			text("%6.2fs %-8s %s\n", seconds_of(event), mg_text_of(event, "kind"),
			     mg_text_of(event, "text"));
		end();
	}
	start("system-out");
	write_words(json_object_get(result, "outputs"), "\n");
	end();
	start("system-err");
	write_plain_findings(result);
	end();
	end();
}

static void write_totals(json_t *report)
{
	attribute("name", "mockgpu drills");
	attribute("tests", "%zu", json_array_size(json_object_get(report, "drills")));
	attribute("failures", "%lld", mg_number_of(report, "failed"));
	attribute("errors", "%lld", mg_number_of(report, "errors"));
	attribute("time", "%.3f", seconds_of(report));
}

int mg_write_junit(json_t *report, FILE *out)
{
	mg_start_markup(out);
	xmlTextWriterSetIndent(mg_writer, 1);
	xmlTextWriterStartDocument(mg_writer, NULL, "UTF-8", NULL);
	start("testsuites");
	write_totals(report);
	start("testsuite");
	write_totals(report);
	mg_for_each(result, json_object_get(report, "drills"))
		write_test_case(report, result);
	return mg_end_markup();
}

static const char *tone_of(json_t *result)
{
	const char *verdict = mg_text_of(result, "verdict");

	return !strcmp(verdict, "pass") && *first_finding(result) ? "warn" : verdict;
}

static void write_summary(json_t *result)
{
	start("summary");
	element("b", "%s", tone_of(result));
	element("strong", "%s", mg_text_of(result, "name"));
	element("span", " %s", mg_text_of(result, "title"));
	for (size_t i = 0; i < ARRAY_SIZE(finding_lists); i++)
		mg_for_each(finding, json_object_get(result, finding_lists[i]))
			element("p", "%s", json_string_value(finding));
	mg_for_each(refusal, json_object_get(result, "unsupported"))
		element("p", "The mock cannot do this: %s", json_string_value(refusal));
	end();
}

static void write_drill(json_t *result, size_t index, bool is_open)
{
	start_classed("details", tone_of(result));
	if (is_open)
		attribute("open", "open");
	write_summary(result);
	/* A link to something inside opens the details. */
	start("section");
	attribute("id", "drill-%zu", index);
	element("h3", "Expected");
	element("p", "%s", mg_text_of(result, "debrief"));
	start_classed("p", "dim");
	text("Health: %s. Remedies: ", mg_text_of(result, "health"));
	write_words(json_object_get(result, "accepted"), ", ");
	text(". Source: %s",
	     *mg_text_of(result, "source") ? mg_text_of(result, "source") : "none.");
	end();
	element("h3", "Timeline");
	mg_write_timeline(json_object_get(result, "timeline"));
	mg_for_each(output, json_object_get(result, "outputs")) {
		if (!json_string_length(output))
			continue;
		element("h3", "Output of run %zu", output_at + 1);
		element("pre", "%s", json_string_value(output));
	}
	end();
	end();
}

static void write_group(json_t *report, const char *tone, const char *heading)
{
	bool has_few_findings = mg_number_of(report, "warned") + mg_number_of(report, "failed") +
					mg_number_of(report, "errors") <=
				MAX_OPEN;
	bool has_heading = false;

	mg_for_each(result, json_object_get(report, "drills")) {
		if (strcmp(tone_of(result), tone) != 0)
			continue;
		if (!has_heading)
			element("h2", "%s", heading);
		write_drill(result, result_at, has_few_findings && *first_finding(result));
		has_heading = true;
	}
}

static void write_header(json_t *report)
{
	json_t *drills = json_object_get(report, "drills");

	element("h1", "%lld of %zu drills passed", mg_number_of(report, "passed"),
		json_array_size(drills));
	start("p");
	start("code");
	write_words(json_object_get(report, "script"), " ");
	end();
	start_classed("span", "dim");
	text(" as a %s%s, in %.1f s",
	     strcmp(mg_text_of(report, "mode"), "detect") ? "recovery script" : "health check",
	     json_is_true(json_object_get(report, "strict")) ? ", judged strictly" : "",
	     seconds_of(report));
	end();
	end();
	start("nav");
	mg_for_each(result, drills) {
		start_classed("a", tone_of(result));
		attribute("href", "#drill-%zu", result_at);
		attribute("title", "%s: %s", mg_text_of(result, "name"), tone_of(result));
		end();
	}
	end();
}

int mg_write_html(json_t *report, FILE *out)
{
	mg_start_page(out, "mockgpu drills", "");
	write_header(report);
	write_group(report, "error", "Errors");
	write_group(report, "fail", "Failed");
	write_group(report, "warn", "Passed with a warning");
	write_group(report, "pass", "Passed");
	return mg_end_markup();
}
