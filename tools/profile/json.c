// SPDX-License-Identifier: MIT
/* The writer of --json. Each launch is a line of the file, written as soon as it is read. */
#include "profile.h"

#define STYLE (JSON_COMPACT | JSON_REAL_PRECISION(7))

void write_and_drop(FILE *out, json_t *json, size_t flags)
{
	char *text = mg_must(json_dumps(json, flags));

	fputs(text, out);
	free(text);
	json_decref(json);
}

static void begin(FILE *out, const struct profile *profile)
{
	fprintf(out, "{\"format\":\"mockgpu-profile\",\"version\":%d,\"launches\":[",
		PROFILE_VERSION);
}

static void add_launch(FILE *out, const struct launch *launch)
{
	fputs(launch->index ? ",\n" : "\n", out);
	write_and_drop(out, describe_launch(launch), STYLE);
}

static void end(FILE *out, const struct profile *profile)
{
	fputs("\n],\n", out);
	write_and_drop(out, describe_profile(profile), STYLE | JSON_EMBED);
	fputs("}\n", out);
}

const struct writer json_writer = { begin, add_launch, end };
