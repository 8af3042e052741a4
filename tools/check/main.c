// SPDX-License-Identifier: MIT
/* mockgpu run --check, which passes on its node options, "--" and the command. */
#include <stdlib.h>
#include <string.h>

#include "check.h"

#define MOST_TOLD 100

static bool is_sound(const struct mg_finding *finding)
{
	size_t room = finding->report.size - sizeof(*finding);

	if (finding->report.size < sizeof(*finding) || finding->defect >= MG_NR_DEFECTS)
		return false;
	return finding->defect == MG_DEFECT_LEAK ||
	       (room && !finding->names[room - 1] && finding->actor.deed < MG_NR_DEEDS &&
		finding->other.deed < MG_NR_DEEDS &&
		(!finding->actor.line || finding->actor.file < room) &&
		(!finding->other.line || finding->other.file < room));
}

static void gather(json_t *told, const struct mg_finding *finding, uint32_t pid)
{
	char *heading = mg_finding_heading(finding, pid);
	json_t *same = json_object_get(told, heading);

	if (!same) {
		char *details = mg_finding_details(finding, pid);

		same = mg_must(json_pack("{ss si}", "details", details, "count", 0));
		json_object_set_new(told, heading, same);
		free(details);
	}
	json_integer_set(json_object_get(same, "count"),
			 mg_number_of(same, "count") + (json_int_t)finding->count);
	free(heading);
}

static void tell(json_t *told, uint64_t lost)
{
	size_t count = json_object_size(told), shown = 0;
	const char *heading;
	json_t *same;

	json_object_foreach(told, heading, same) {
		if (shown++ == MOST_TOLD)
			break;
		fprintf(stderr, "\n%s\n%s", heading, mg_text_of(same, "details"));
		if (mg_number_of(same, "count") > 1)
			fprintf(stderr, "  This is the first of %lld like it.\n",
				mg_number_of(same, "count"));
	}
	fprintf(stderr, "%smockgpu: the check found ", count ? "\n" : "");
	if (count || lost)
		fprintf(stderr, "%s%zu defect%s", lost ? "more than " : "", count,
			count == 1 ? "" : "s");
	else
		fputs("no defect", stderr);
	if (count > MOST_TOLD)
		fprintf(stderr, ", of which the first %d are shown", MOST_TOLD);
	fputc('\n', stderr);
}

int main(int argc, char **argv)
{
	struct mg_arguments arguments = { .node_options = argv + 1 };
	json_t *told = mg_must(json_object());
	struct mg_collection collection;
	const struct mg_report *report;
	bool is_clean;

	for (argv++; *argv && strcmp(*argv, "--") != 0; argv++)
		arguments.nr_node_options++;
	arguments.words = argv + 1;
	arguments.nr_words = argc - 2 - arguments.nr_node_options;
	if (arguments.nr_words < 1)
		mg_die(MG_EXIT_USAGE, "use 'mockgpu run --check'");
	mg_collect(&collection, MG_VARIANT_check, &arguments);
	while ((report = mg_collection_next(&collection))) {
		if (report->kind == MG_REPORT_ORIGIN)
			mg_origin_keep((const void *)report, collection.batch.pid);
		else if (report->kind == MG_REPORT_FINDING && is_sound((const void *)report))
			gather(told, (const void *)report, collection.batch.pid);
		else
			collection.lost++;
	}
	is_clean = !json_object_size(told) && !collection.lost;
	if (!is_clean || (!collection.wait_status && !collection.is_incomplete))
		tell(told, collection.lost);
	json_decref(told);
	return mg_collection_end(&collection) ?: !is_clean;
}
