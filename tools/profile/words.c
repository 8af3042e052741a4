// SPDX-License-Identifier: MIT
/* Figures and names, as every writer puts them. */
#include "profile.h"

const char *scale(char *text, double value, const char *unit)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P" };
	size_t prefix = 0;

	for (; value >= 999.5 && prefix + 1 < ARRAY_SIZE(prefixes); prefix++)
		value /= 1000;
	sprintf(text, "%.3g%s%s%s", value, *unit ? " " : "", prefixes[prefix], unit);
	return text;
}

const char *duration(char *text, double ns)
{
	if (ns < 999.5e3)
		sprintf(text, "%.3g us", ns / 1e3);
	else if (ns < 999.5e6)
		sprintf(text, "%.3g ms", ns / 1e6);
	else
		sprintf(text, "%.1f s", ns / 1e9);
	return text;
}

const char *shape(char *text, const uint32_t sizes[3])
{
	sprintf(text, "%ux%ux%u", sizes[0], sizes[1], sizes[2]);
	for (int i = 2; i && sizes[i] == 1; i--)
		*strrchr(text, 'x') = '\0';
	return text;
}

char *short_name(const struct launch *launch)
{
	char *name = mg_demangle(mangled_name(launch)), *end = name + strlen(name);

	for (int depth = 0; end > name && (depth || end[-1] == ')');) {
		end--;
		depth += (*end == ')') - (*end == '(');
		if (!depth)
			break;
	}
	*end = '\0';
	if (!strncmp(name, "void ", 5))
		memmove(name, name + 5, end - name - 4);
	return name;
}
