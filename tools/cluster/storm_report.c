// SPDX-License-Identifier: MIT
/* A storm's report, for a terminal and as a page, and "mockgpu cluster compare". */
#include "storm.h"
#include "tools/drill/page.h"

#define TITLE_WIDTH 22
#define CELL_WIDTH 22

static const char style[] =
	".lane{display:flex;align-items:center;margin:2px 0}.lane b{width:4rem;font-weight:normal}"
	".lane div{flex:1;position:relative;height:1.2rem;background:var(--pass);overflow:hidden}"
	".lane i{position:absolute;height:100%;min-width:3px;background:var(--tone)}"
	".harmless{--tone:var(--dim)}.strike{--tone:CanvasText}";

static const char *describe_program(json_t *report, const char *key)
{
	const char *name = basename(mg_text_of(json_object_get(report, "policy"), key));

	return mg_clean(name, strlen(name));
}

static const char *describe_share(json_t *report, const char *key)
{
	return mg_text("%.1f%%", 100 * json_number_value(json_object_get(report, key)));
}

static const char *describe_count(json_t *report, const char *key)
{
	return mg_text("%lld", mg_number_of(report, key));
}

static const char *describe_reached(json_t *report, const char *key)
{
	json_t *times = json_object_get(report, key);

	return mg_text("%lld of %lld", mg_number_of(times, "reached"), mg_number_of(times, "of"));
}

static const char *describe_mean(json_t *report, const char *key)
{
	json_t *times = json_object_get(report, key);

	if (!mg_number_of(times, "of"))
		return "-";
	return mg_text("%s%.1f s",
		       mg_number_of(times, "reached") < mg_number_of(times, "of") ? "over " : "",
		       (double)mg_number_of(times, "mean_ms") / 1000);
}

static const struct score {
	const char *title, *key;
	const char *(*describe)(json_t *report, const char *key);
} scores[] = {
	{ "Health check", "health_check", describe_program },
	{ "Recovery", "recover", describe_program },
	{ "Goodput", "goodput", describe_share },
	{ "Faults detected", "detect", describe_reached },
	{ "Mean time to detect", "detect", describe_mean },
	{ "Faults repaired", "repair", describe_reached },
	{ "Mean time to repair", "repair", describe_mean },
	{ "Drains", "drains", describe_count },
	{ "Needless drains", "needless_drains", describe_count },
	{ "Boards replaced", "replaced", describe_count },
	{ "Restarts of the job", "restarts", describe_count },
	{ "Alerts", "alerts", describe_count },
};

static const char *describe_plan(json_t *plan)
{
	return mg_text("Seed %lld: %zu fault(s) of %g days on %lld node(s) of %lld GPU(s), in %g s",
		       mg_number_of(plan, "seed"), json_array_size(json_object_get(plan, "faults")),
		       json_number_value(json_object_get(plan, "days")),
		       mg_number_of(plan, "nodes"), mg_number_of(plan, "gpus"),
		       (double)mg_number_of(plan, "duration_ms") / 1000);
}

void mg_print_plan(json_t *plan)
{
	puts(describe_plan(plan));
}

void mg_print_event(json_t *event)
{
	printf("%7.1fs %-7s %s\n", seconds_of(event), mg_text_of(event, "kind"),
	       mg_text_of(event, "text"));
}

void mg_print_scores(json_t *reports)
{
	for (const struct score *score = scores; score < scores + ARRAY_SIZE(scores); score++) {
		printf("%-*s", TITLE_WIDTH, score->title);
		mg_for_each(report, reports)
			printf(" %-*s", report_at + 1 < json_array_size(reports) ? CELL_WIDTH : 0,
			       score->describe(report, score->key));
		putchar('\n');
	}
}

static void write_span(json_t *report, const char *tone, const char *title, json_int_t from_ms,
		       json_int_t to_ms)
{
	double percent = 100.0 / (double)mg_number_of(report, "duration_ms");

	start_classed("i", tone);
	attribute("title", "%s", title);
	attribute("style", "left:%.2f%%;width:%.2f%%", (double)from_ms * percent,
		  (double)(to_ms - from_ms) * percent);
	end();
}

static void start_lane(const char *name)
{
	start_classed("div", "lane");
	element("b", "%s", name);
	start("div");
}

static void write_node_lane(json_t *report, const char *name)
{
	start_lane(name);
	mg_for_each(outage, json_object_get(report, "outages")) {
		bool is_needless = json_is_true(json_object_get(outage, "needless"));

		if (!strcmp(mg_text_of(outage, "node"), name))
			write_span(report, is_needless ? "warn" : "fail",
				   is_needless ? "drained needlessly" : "out of service",
				   mg_number_of(outage, "from_ms"), mg_number_of(outage, "to_ms"));
	}
	mg_for_each(fault, json_object_get(report, "faults"))
		if (!strcmp(mg_text_of(fault, "node"), name))
			write_span(report,
				   json_is_true(json_object_get(fault, "harmless")) ? "harmless" :
										      "strike",
				   mg_text_of(fault, "spec"), mg_number_of(fault, "ms"),
				   mg_number_of(fault, "ms"));
	end();
	end();
}

/* The job's events say by turns that it has stopped and that it runs. */
static void write_job_lane(json_t *report)
{
	json_int_t stop_ms = -1;

	start_lane("job");
	mg_for_each(event, json_object_get(report, "timeline")) {
		if (strcmp(mg_text_of(event, "kind"), "job") != 0)
			continue;
		if (stop_ms >= 0)
			write_span(report, "fail", "stopped", stop_ms, mg_number_of(event, "ms"));
		stop_ms = stop_ms < 0 ? mg_number_of(event, "ms") : -1;
	}
	if (stop_ms >= 0)
		write_span(report, "fail", "stopped", stop_ms, mg_number_of(report, "duration_ms"));
	end();
	end();
}

int mg_write_storm_page(json_t *report, FILE *out)
{
	mg_start_page(out, "mockgpu storm", style);
	element("h1", "Goodput %s", describe_share(report, "goodput"));
	element("p", "%s", describe_plan(report));
	start("table");
	for (const struct score *score = scores; score < scores + ARRAY_SIZE(scores); score++) {
		start("tr");
		element("td", "%s", score->title);
		element("td", "%s", score->describe(report, score->key));
		end();
	}
	end();
	element("h2", "Timeline");
	write_job_lane(report);
	for (int node = 1; node <= mg_number_of(report, "nodes"); node++)
		write_node_lane(report, mg_text("n%d", node));
	start_classed("p", "dim");
	text("Red: out of service. Amber: drained needlessly. A line is a fault; a grey one is harmless.");
	end();
	mg_write_timeline(json_object_get(report, "timeline"));
	return mg_end_markup();
}

MG_VERB(compare)
{
	static const char *const settings[] = { "seed",	       "nodes",	 "gpus",	 "days",
						"duration_ms", "spares", "technician_ms" };
	json_t *reports = json_array(), *first;

	for (int i = 0; i < request->nr_words; i++) {
		json_t *report = mg_read_report(request->words[i]);

		if (strcmp(mg_text_of(report, "format"), MG_STORM_FORMAT) != 0 ||
		    mg_number_of(report, "version") != MG_STORM_VERSION ||
		    !json_is_number(json_object_get(report, "goodput")))
			mg_die(MG_EXIT_USAGE, "%s is no storm's report of version %d",
			       request->words[i], MG_STORM_VERSION);
		json_array_append_new(reports, report);
		first = json_array_get(reports, 0);
		for (size_t key = 0; key < ARRAY_SIZE(settings); key++)
			if (!json_is_number(json_object_get(report, settings[key])))
				mg_die(MG_EXIT_USAGE, "%s: '%s' is not a number", request->words[i],
				       settings[key]);
			else if (!json_equal(json_object_get(report, settings[key]),
					     json_object_get(first, settings[key])))
				mg_die(MG_EXIT_USAGE,
				       "%s and %s are not the same storm: '%s' differs",
				       request->words[0], request->words[i], settings[key]);
	}
	mg_print_plan(json_array_get(reports, 0));
	mg_print_scores(reports);
	return 0;
}
