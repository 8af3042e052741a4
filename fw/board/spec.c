// SPDX-License-Identifier: MIT
/* The text that names a fault and says where, when and how often it strikes. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "board.h"

#define MAX_COUNT 1000000
#define MAX_DURATION_NS (365e0 * 24 * 3600 * NSEC_PER_SEC)

static const struct unit {
	const char *name;
	int64_t ns;
} units[] = {
	{ "h", 3600 * NSEC_PER_SEC }, { "m", 60 * NSEC_PER_SEC }, { "s", NSEC_PER_SEC },
	{ "ms", NSEC_PER_MSEC },      { "us", NSEC_PER_USEC },
};

static const char *const counted_triggers[] = {
	[MG_TRIGGER_LAUNCH] = "launch:",
	[MG_TRIGGER_COPY] = "copy:",
};

struct parse {
	struct mg_fault_spec *spec;
	unsigned int nr_gpus;
	struct mg_why *why;
};

static bool parse_number(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
	char *end;

	*number = strtoull(text, &end, 10);
	return isdigit((unsigned char)*text) && !*end && *number >= least && *number <= most;
}

int mg_duration_parse(const char *text, uint64_t *ns, struct mg_why *why)
{
	char *unit;
	long double number = strtold(text, &unit); /* which holds a year to the nanosecond */

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		long double total = number * units[i].ns;

		if (unit == text || strcasecmp(unit, units[i].name) != 0)
			continue;
		if (!(total >= 0 && total <= MAX_DURATION_NS))
			break;
		*ns = llroundl(total);
		return 0;
	}
	return mg_fail(why, -EINVAL,
		       "'%s' is no duration of up to a year: write a number and us, ms, s, m or h",
		       text);
}

static int parse_gpu(struct parse *parse, const char *value)
{
	uint64_t gpu;

	if (parse_number(value, 0, parse->nr_gpus - 1, &gpu)) {
		parse->spec->gpu = gpu;
		return 0;
	}
	mg_fail(parse->why, 0, "unknown gpu '%s'; the node has:", value);
	for (unsigned int i = 0; i < parse->nr_gpus; i++)
		mg_why_add(parse->why, "%s %u", i ? "," : "", i);
	return -EINVAL;
}

static int parse_at(struct parse *parse, const char *value)
{
	struct mg_fault_spec *spec = parse->spec;

	if (!strcasecmp(value, "now") || !mg_duration_parse(value, &spec->when, parse->why))
		return 0;
	for (spec->trigger = MG_TRIGGER_LAUNCH; spec->trigger <= MG_TRIGGER_COPY; spec->trigger++) {
		const char *prefix = counted_triggers[spec->trigger];

		if (!strncasecmp(value, prefix, strlen(prefix)) &&
		    parse_number(value + strlen(prefix), 1, INT64_MAX, &spec->when))
			return 0;
	}
	return mg_fail(
		parse->why, -EINVAL,
		"bad at '%s'; choose now, a duration such as 250ms or 2s, launch:N or copy:N (N from 1)",
		value);
}

static int parse_cause(struct parse *parse, const char *value)
{
	struct mg_fault_spec *spec = parse->spec;
	const char *name = mg_fault_types[spec->kind].name;
	int choices = 0;

	mg_fail(parse->why, 0, "%s cannot have the cause '%s'", name, value);
	for (enum mg_cause cause = MG_CAUSE_DRIVER; cause < MG_NR_CAUSES; cause++) {
		if (!mg_fault_cure(spec->kind, cause))
			continue;
		if (!strcasecmp(value, mg_cause_names[cause])) {
			spec->cause = cause;
			return 0;
		}
		mg_why_add(parse->why, "%s %s",
			   choices++ ? "," : "; choose from:", mg_cause_names[cause]);
	}
	if (!choices)
		mg_why_add(parse->why, ", or any other: it is not in the device");
	return -EINVAL;
}

static int parse_count(struct parse *parse, const char *value)
{
	uint64_t count;

	if (!parse_number(value, 1, MAX_COUNT, &count))
		return mg_fail(parse->why, -EINVAL, "bad count '%s'; choose from 1 to %d", value,
			       MAX_COUNT);
	parse->spec->count = count;
	return 0;
}

static int parse_rate(struct parse *parse, const char *value)
{
	char *end;
	double rate = strtod(value, &end);

	if (*end || !(rate > 0 && rate <= 1))
		return mg_fail(parse->why, -EINVAL,
			       "bad rate '%s'; it is a probability, above 0 and at most 1", value);
	parse->spec->rate = rate;
	return 0;
}

static const struct key {
	const char *name;
	int (*parse)(struct parse *parse, const char *value);
} keys[] = {
	{ "gpu", parse_gpu },	  { "at", parse_at },	  { "cause", parse_cause },
	{ "count", parse_count }, { "rate", parse_rate },
};

static char *trim(char *text)
{
	char *end = text + strlen(text);

	while (end > text && isspace((unsigned char)end[-1]))
		*--end = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

static int parse_pair(struct parse *parse, char *pair, unsigned long *seen)
{
	const char *key = trim(strsep(&pair, "="));

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strcasecmp(key, keys[i].name) != 0)
			continue;
		if (!pair)
			return mg_fail(parse->why, -EINVAL, "'%s' needs a value: %s=...", key, key);
		if (*seen & BIT(i))
			return mg_fail(parse->why, -EINVAL, "'%s' is given twice", key);
		*seen |= BIT(i);
		return keys[i].parse(parse, trim(pair));
	}
	mg_fail(parse->why, 0, "unknown key '%s'; choose from:", key);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		mg_why_add(parse->why, "%s %s", i ? "," : "", keys[i].name);
	return -EINVAL;
}

static int parse_name(struct parse *parse, const char *name)
{
	mg_fail(parse->why, 0, "unknown fault '%s'; choose from:", name);
	for (enum mg_fault_kind kind = 0; kind < MG_NR_FAULTS; kind++) {
		if (!strcasecmp(name, mg_fault_types[kind].name)) {
			parse->spec->kind = kind;
			return 0;
		}
		mg_why_add(parse->why, "%s %s", kind ? "," : "", mg_fault_types[kind].name);
	}
	return -EINVAL;
}

int mg_spec_parse(const char *text, unsigned int nr_gpus, struct mg_fault_spec *spec,
		  struct mg_why *why)
{
	struct parse parse = { spec, nr_gpus, why };
	char copy[MG_SPEC_SIZE], *rest = copy;
	unsigned long seen = 0;
	int ret;

	*spec = (struct mg_fault_spec){ 0 };
	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return mg_fail(why, -EINVAL, "a SPEC has at most %d characters", MG_SPEC_SIZE - 1);
	ret = parse_name(&parse, trim(strsep(&rest, ",")));
	while (!ret && rest)
		ret = parse_pair(&parse, strsep(&rest, ","), &seen);
	return ret;
}

void mg_spec_format(const struct mg_fault_spec *spec, char text[MG_SPEC_SIZE])
{
	struct mg_why out = { "" };

	mg_why_add(&out, "%s,gpu=%u", mg_fault_types[spec->kind].name, spec->gpu);
	if (spec->trigger != MG_TRIGGER_TIME)
		mg_why_add(&out, ",at=%s%" PRIu64, counted_triggers[spec->trigger], spec->when);
	else if (spec->when)
		mg_why_add(&out, ",at=%.*Lfs", spec->when % NSEC_PER_MSEC ? 9 : 3,
			   (long double)spec->when / NSEC_PER_SEC);
	if (spec->cause)
		mg_why_add(&out, ",cause=%s", mg_cause_names[spec->cause]);
	if (spec->count)
		mg_why_add(&out, ",count=%u", spec->count);
	if (spec->rate > 0)
		mg_why_add(&out, ",rate=%.15g", spec->rate);
	snprintf(text, MG_SPEC_SIZE, "%.*s", MG_SPEC_SIZE - 1, out.text);
}

json_t *mg_spec_describe(const struct mg_fault_spec *spec)
{
	char text[MG_SPEC_SIZE];

	mg_spec_format(spec, text);
	return json_pack("{sb ss ss ss ss}", "recurs",
			 !spec->cause && (spec->count > 1 || (!spec->count && spec->rate > 0)),
			 "name", mg_fault_types[spec->kind].name, "spec", text, "cause",
			 mg_cause_names[spec->cause], "cure",
			 mg_remedy_names[mg_fault_cure(spec->kind, spec->cause)]);
}
