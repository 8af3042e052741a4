// SPDX-License-Identifier: MIT
/* Totals for each kernel. The slowest launch of each stands for the others. */
#include <search.h>

#include "profile.h"

static int compare_kinds(const void *a, const void *b)
{
	const struct launch *one = a, *other = b;

	return strcmp(mangled_name(one), mangled_name(other))				   ?:
		       memcmp(one->raw->block, other->raw->block, sizeof(one->raw->block)) ?:
		       strcmp(one->model->id, other->model->id)				   ?:
		       (int)one->bottleneck - (int)other->bottleneck;
}

static void keep(struct kernel *kernel, const struct launch *launch)
{
	void *raw = mg_must(realloc((void *)kernel->slowest.raw, launch->raw->report.size));

	kernel->slowest = *launch;
	kernel->slowest.raw = memcpy(raw, launch->raw, launch->raw->report.size);
}

static struct kernel *add_kernel(struct profile *profile, const struct launch *launch)
{
	struct kernel *kernel = mg_must(calloc(1, sizeof(*kernel)));

	keep(kernel, launch);
	mg_must(tsearch(&kernel->slowest, &profile->tree, compare_kinds));
	profile->kernels =
		mg_must(reallocarray(profile->kernels, profile->nr_kernels + 1, sizeof(void *)));
	profile->kernels[profile->nr_kernels++] = kernel;
	return kernel;
}

void add_to_kernels(struct profile *profile, const struct launch *launch)
{
	struct launch **found = tfind(launch, &profile->tree, compare_kinds);
	struct kernel *kernel =
		found ? container_of(*found, struct kernel, slowest) : add_kernel(profile, launch);

	if (launch->time_ns > kernel->slowest.time_ns)
		keep(kernel, launch);
	kernel->nr_launches++;
	kernel->time_ns += launch->time_ns;
	profile->nr_launches++;
	profile->time_ns += launch->time_ns;
}

static int compare_times(const void *a, const void *b)
{
	const struct kernel *one = *(struct kernel *const *)a, *other = *(struct kernel *const *)b;

	return (one->time_ns < other->time_ns) - (one->time_ns > other->time_ns);
}

void sort_kernels(struct profile *profile)
{
	if (profile->kernels)
		qsort(profile->kernels, profile->nr_kernels, sizeof(void *), compare_times);
}

static void free_kernel(void *slowest)
{
	struct kernel *kernel = container_of(slowest, struct kernel, slowest);

	free((void *)kernel->slowest.raw);
	free(kernel);
}

void free_kernels(struct profile *profile)
{
	tdestroy(profile->tree, free_kernel);
	free(profile->kernels);
}
