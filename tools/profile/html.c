// SPDX-License-Identifier: MIT
/* The writer of --html: one page with no script. Each kernel's slowest launch stands for the rest. */
#include "chart.h"

#define MAX_KERNELS 40
#define MAX_OPEN 3
#define MAX_ROWS 200 /* of a kernel's lines, and of its forks */

static const char style[] =
	":root{--ink:#2f6fdb;--guess:#a8620a}"
	"@media(prefers-color-scheme:dark){:root{--ink:#6ea8ff;--guess:#e3a84e}}"
	"a{color:var(--ink)}table{font:14px/1.5 system-ui,sans-serif}"
	"table td,table th{padding:.1rem .9rem .1rem 0;border-bottom:1px solid var(--line)}"
	"table tr td:nth-child(n),th{text-align:right;color:inherit;white-space:nowrap}"
	"table tr td.words,th.words{text-align:left;white-space:normal}th{overflow-wrap:normal}"
	"table tr td.estimated,.estimated{color:var(--guess)}"
	"section{margin:0 0 1rem}details details{border:0}summary strong{font-size:1.05rem}"
	".pair{display:flex;flex-wrap:wrap;gap:0 2.5rem;align-items:start}.pair div{flex:1 1 22rem}"
	".wide{overflow-x:auto}ul{margin:.2rem 0;padding-left:1.2rem}"
	"svg{width:100%;font:12px system-ui,sans-serif;fill:currentColor}"
	".roofline{max-width:48rem}.grid{stroke:var(--line)}"
	".roof{fill:none;stroke:currentColor;stroke-width:2}.mark{fill:var(--ink)}"
	".number{fill:Canvas;font-weight:bold}.sm{fill:var(--ink);stroke:var(--line)}";

static void words(const char *tag, const char *content)
{
	start_classed(tag, "words");
	text("%s", content);
	end();
}

static __printf(2, 3) void figure(bool is_estimate, const char *format, ...)
{
	va_list args;

	start_classed("td", is_estimate ? "estimated" : "counted");
	text("%s", is_estimate ? "~" : "");
	va_start(args, format);
	xmlTextWriterWriteVFormatString(mg_writer, format, args);
	va_end(args);
	end();
}

#define ROW(title, ...) (start("tr"), words("td", title), figure(__VA_ARGS__), end())

/* The first column is of words. */
static void start_table(const char *const *titles)
{
	start("table");
	start("tr");
	words("th", *titles);
	while (*++titles)
		element("th", "%s", *titles);
	end();
}

#define START_TABLE(...) start_table((const char *const[]){ __VA_ARGS__, NULL })

static void write_highlights(const struct launch *launch)
{
	const struct mg_profile *raw = launch->raw;
	bool guessed = !raw->from_cubin;

	element("h3", "At a glance");
	start("table");
	ROW("Occupancy", guessed, "%.0f%%, limited by %s", 100 * occupancy(launch),
	    resource_words[launch->limiter]);
	ROW("Blocks on an SM at once", guessed, "%u", launch->blocks_per_sm);
	ROW("Registers of a thread", guessed, "%u, with %u B spilled", raw->registers,
	    raw->spilled);
	ROW("Active lanes", false, "%.1f of 32",
	    ratio(COUNT(launch, lane_instructions), COUNT(launch, instructions)));
	ROW("Idle warps", false, "%llu of %lu", raw->idle_warps, launch->warps);
	ROW("FLOPs over unique bytes", false, "%s over %s: %s-bound", SCALED(launch->flops, ""),
	    SCALED(launch->unique_bytes, "B"), is_compute_bound(launch) ? "compute" : "memory");
	ROW("L1 hits", true, "%.0f%%", hit_percent(COUNT(launch, l1_misses), l1_sectors(launch)));
	ROW("L2 hits", true, "%.0f%%",
	    hit_percent(COUNT(launch, l2_misses), COUNT(launch, l2_sectors)));
	ROW("DRAM reads", true, "%s", SCALED(COUNT(launch, dram_read_bytes), "B"));
	ROW("DRAM writes", true, "%s", SCALED(COUNT(launch, dram_write_bytes), "B"));
	end();
}

/* Those that are zero are left out. */
static void write_figures(json_t *described, const char *basis)
{
	bool is_estimate = !strcmp(basis, "estimated");
	const char *name;
	json_t *value;

	start("div");
	element("h3", "%s", basis);
	start("table");
	json_object_foreach(json_object_get(described, basis), name, value) {
		if (json_integer_value(value))
			ROW(name, is_estimate, "%lld", json_integer_value(value));
		else if (json_real_value(value))
			ROW(name, is_estimate, "%.4g", json_real_value(value));
	}
	end();
	end();
}

static void write_place(const json_t *source)
{
	start_classed("td", "words");
	attribute("title", "%s", mg_text_of(source, "file"));
	if (mg_number_of(source, "line"))
		text("%s:%lld", basename(mg_text_of(source, "file")), mg_number_of(source, "line"));
	else
		text("no line information");
	end();
}

static void end_table(const json_t *rows)
{
	end();
	if (json_array_size(rows) > MAX_ROWS)
		element("p", "--json has %zu more.", json_array_size(rows) - MAX_ROWS);
}

/* Of the counters whose names start and end so. */
static json_int_t sum(json_t *counters, const char *prefix, const char *suffix)
{
	json_int_t total = 0;
	const char *name;
	json_t *value;

	json_object_foreach(counters, name, value)
		if (!strncmp(name, prefix, strlen(prefix)) && strstr(name, suffix))
			total += json_integer_value(value);
	return total;
}

static void write_line(const json_t *line)
{
	json_t *counted = json_object_get(line, "counted");
	json_int_t instructions = mg_number_of(counted, "instructions");

	start("tr");
	write_place(line);
	figure(false, "%lld", instructions);
	figure(false, "%.1f", ratio(mg_number_of(counted, "lane_instructions"), instructions));
	figure(false, "%lld", sum(counted, "divergent_", ""));
	figure(false, "%lld", sum(counted, "global_", "_requests"));
	figure(false, "%lld", sum(counted, "global_", "_sectors"));
	figure(false, "%lld", sum(counted, "shared_", "_requests"));
	figure(false, "%lld", sum(counted, "shared_", "_conflicts"));
	figure(true, "%lld", mg_number_of(json_object_get(line, "estimated"), "issue_slots"));
	end();
}

static void write_lines(json_t *lines)
{
	element("h3", "Source lines");
	if (!json_array_size(lines)) {
		element("p", "Build with -lineinfo to get counts for each line.");
		return;
	}
	start_classed("div", "wide");
	START_TABLE("Line", "Instructions", "Active lanes", "Splits", "Global requests", "Sectors",
		    "Shared requests", "Conflicts", "Issue slots");
	mg_for_each(line, lines)
		if (line_at < MAX_ROWS)
			write_line(line);
	end_table(lines);
	end();
}

static void write_divergence(json_t *forks)
{
	if (!json_array_size(forks))
		return;
	element("h3", "Divergence");
	start_classed("div", "wide");
	START_TABLE("Line", "Kind", "Runs", "Splits", "Lanes of one arm", "Lanes of the other");
	mg_for_each(fork, forks) {
		if (fork_at == MAX_ROWS)
			break;
		start("tr");
		write_place(fork);
		element("td", "%s", mg_text_of(fork, "kind"));
		figure(false, "%lld", mg_number_of(fork, "runs"));
		figure(false, "%lld", mg_number_of(fork, "splits"));
		mg_for_each(mask, json_object_get(fork, "masks"))
			figure(false, "%s", json_string_value(mask));
		end();
	}
	end_table(forks);
	end();
}

static void write_advice(const struct launch *launch, json_t *advice)
{
	start("p");
	element("strong", "Bottleneck: ");
	start_classed("span", "estimated");
	text("~%s", limit_words[launch->bottleneck]);
	end();
	end();
	start("ul");
	mg_for_each(sentence, advice)
		element("li", "%s", json_string_value(sentence));
	end();
}

static void write_kernel(const struct kernel *kernel, size_t index)
{
	const struct launch *launch = &kernel->slowest;
	json_t *described = describe_launch(launch);

	start("details");
	if (index < MAX_OPEN)
		attribute("open", "open");
	start("summary");
	element("strong", "%zu. %s", index + 1, mg_text_of(described, "kernel"));
	element("span", "<<<%s, %s>>> ~%s on %s%s%s", SHAPE(launch->raw->grid),
		SHAPE(launch->raw->block), DURATION(launch->time_ns), launch->model->id,
		kernel->nr_launches > 1 ? ", its slowest launch" : "",
		launch->raw->trapped ? ", which did not finish" : "");
	end();
	start("section");
	attribute("id", "kernel-%zu", index + 1);
	write_advice(launch, json_object_get(described, "advice"));
	start_classed("div", "pair");
	start("div");
	write_highlights(launch);
	end();
	start("div");
	element("h3", "Blocks on each SM, shaded by work (estimated)");
	draw_sms(launch);
	element("h3", "The time if each were the only limit (estimated)");
	draw_limits(launch);
	end();
	end();
	write_lines(json_object_get(described, "lines"));
	write_divergence(json_object_get(described, "divergence"));
	start("details");
	element("summary", "All figures");
	start_classed("div", "pair");
	write_figures(described, "counted");
	write_figures(described, "estimated");
	end();
	end();
	end();
	end();
	json_decref(described);
}

static void write_overview(const struct profile *profile, size_t shown)
{
	element("h2", "Kernels");
	start_classed("div", "wide");
	START_TABLE("Kernel", "Launches", "Time", "Share", "Bottleneck");
	for (size_t i = 0; i < shown; i++) {
		const struct kernel *kernel = profile->kernels[i];
		char *name = short_name(&kernel->slowest);

		start("tr");
		start_classed("td", "words");
		start("a");
		attribute("href", "#kernel-%zu", i + 1);
		text("%zu. %s", i + 1, name);
		end();
		end();
		figure(false, "%lu", kernel->nr_launches);
		figure(true, "%s", DURATION(kernel->time_ns));
		figure(true, "%.0f%%", 100 * kernel->time_ns / profile->time_ns);
		figure(true, "%s", limit_words[kernel->slowest.bottleneck]);
		end();
		free(name);
	}
	end();
	end();
	if (profile->nr_kernels > shown)
		element("p", "--json has %zu more.", profile->nr_kernels - shown);
}

static void write_header(const struct profile *profile)
{
	element("h1", "%lu launch%s, ~%s", profile->nr_launches,
		profile->nr_launches == 1 ? "" : "es", DURATION(profile->time_ns));
	start("p");
	start("code");
	for (char **word = profile->command; *word; word++) {
		char *clean = mg_clean_text(*word);

		text("%s ", clean);
		free(clean);
	}
	end();
	text("ended with status %d. ", profile->exit_status);
	if (profile->lost)
		text("The reports of %lu launches were lost. ", profile->lost);
	start_classed("span", "estimated");
	text("A ~ marks an estimate;");
	end();
	text(" other figures are counted.");
	end();
}

static void write_page(FILE *out, const struct profile *profile)
{
	size_t shown = min(profile->nr_kernels, (size_t)MAX_KERNELS);

	mg_start_page(out, "mockgpu profile", style);
	write_header(profile);
	if (shown)
		write_overview(profile, shown);
	draw_rooflines(profile->kernels, shown);
	for (size_t i = 0; i < shown; i++)
		write_kernel(profile->kernels[i], i);
	if (mg_end_markup() && !ferror(out))
		mg_must(NULL);
}

const struct writer html_writer = { .end = write_page };
