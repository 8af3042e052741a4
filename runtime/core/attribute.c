// SPDX-License-Identifier: MIT
/* Attributes of streams and kernel nodes. Those about the L2 cache and fences only read back. */
#include "runtime.h"

#define LAST_ACCESS_PROPERTY 2
#define LAST_SYNC_POLICY 4
#define LAST_CLUSTER_POLICY 2
#define LAST_SYNC_DOMAIN 1
#define MAX_SYNC_DOMAINS 4
#define MAX_WINDOW_SIZE (128u << 20)

/* Guards the attributes of every stream. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *locate(struct mg_hints *hints, struct mg_launch_options *options,
		    enum mg_attribute attribute, size_t *size)
{
#define FIELD(id, field)               \
	case MG_ATTRIBUTE_##id:        \
		*size = sizeof(field); \
		return &(field)
	switch (attribute) {
		FIELD(ACCESS_WINDOW, hints->window);
		FIELD(SYNC_POLICY, hints->sync_policy);
		FIELD(CLUSTER, options->cluster);
		FIELD(CLUSTER_POLICY, hints->cluster_policy);
		FIELD(PRIORITY, options->priority);
		FIELD(SYNC_DOMAIN_MAP, hints->domain_map);
		FIELD(SYNC_DOMAIN, hints->sync_domain);
		FIELD(CARVEOUT, options->carveout);
	default:
		return NULL;
	}
#undef FIELD
}

enum mg_error mg_attribute_get(struct mg_hints *hints, struct mg_launch_options *options,
			       enum mg_attribute attribute, void *value)
{
	int is_cooperative = !!(options->flags & MG_LAUNCH_COOPERATIVE);
	size_t size = sizeof(is_cooperative);
	void *field = attribute == MG_ATTRIBUTE_COOPERATIVE ?
			      &is_cooperative :
			      locate(hints, options, attribute, &size);

	if (!field || !value)
		return MG_ERROR_INVALID_VALUE;
	memcpy(value, field, size);
	return MG_SUCCESS;
}

static bool is_valid(enum mg_attribute attribute, const void *value)
{
	const struct mg_access_window *window = value;
	const unsigned int *number = value;
	const uint8_t *map = value;

	switch (attribute) {
	case MG_ATTRIBUTE_ACCESS_WINDOW:
		return window->hit_ratio >= 0 && window->hit_ratio <= 1 &&
		       window->size <= MAX_WINDOW_SIZE &&
		       (unsigned int)window->on_hit <= LAST_ACCESS_PROPERTY &&
		       (unsigned int)window->on_miss < LAST_ACCESS_PROPERTY;
	case MG_ATTRIBUTE_SYNC_POLICY:
		return *number && *number <= LAST_SYNC_POLICY;
	case MG_ATTRIBUTE_CLUSTER_POLICY:
		return *number <= LAST_CLUSTER_POLICY;
	case MG_ATTRIBUTE_SYNC_DOMAIN_MAP:
		return map[0] < MAX_SYNC_DOMAINS && map[1] < MAX_SYNC_DOMAINS;
	case MG_ATTRIBUTE_SYNC_DOMAIN:
		return *number <= LAST_SYNC_DOMAIN;
	case MG_ATTRIBUTE_CARVEOUT:
		return mg_is_carveout(*number);
	default:
		return true;
	}
}

enum mg_error mg_attribute_set(struct mg_hints *hints, struct mg_launch_options *options,
			       enum mg_attribute attribute, const void *value)
{
	size_t size;
	void *field = locate(hints, options, attribute, &size);

	if (!value || !is_valid(attribute, value))
		return MG_ERROR_INVALID_VALUE;
	if (attribute == MG_ATTRIBUTE_COOPERATIVE)
		options->flags = (options->flags & ~MG_LAUNCH_COOPERATIVE) |
				 (*(const int *)value ? MG_LAUNCH_COOPERATIVE : 0);
	else if (attribute == MG_ATTRIBUTE_PRIORITY)
		WRITE_ONCE(options->priority, mg_clamp_priority(*(const int *)value));
	else if (field)
		memcpy(field, value, size);
	else
		return MG_ERROR_INVALID_VALUE;
	if (attribute == MG_ATTRIBUTE_CARVEOUT)
		options->flags |= MG_LAUNCH_CARVEOUT;
	return MG_SUCCESS;
}

static enum mg_error resolve(struct mg_stream **stream, enum mg_attribute attribute)
{
	const uint32_t of_streams = BIT(MG_ATTRIBUTE_ACCESS_WINDOW) |
				    BIT(MG_ATTRIBUTE_SYNC_POLICY) | BIT(MG_ATTRIBUTE_PRIORITY) |
				    BIT(MG_ATTRIBUTE_SYNC_DOMAIN_MAP) |
				    BIT(MG_ATTRIBUTE_SYNC_DOMAIN);

	if (attribute > MG_ATTRIBUTE_SYNC_DOMAIN || !(of_streams & BIT(attribute)))
		return mg_refuse(MG_ERROR_INVALID_VALUE, "a stream has no attribute %d", attribute);
	return mg_stream_resolve(stream);
}

enum mg_error mg_stream_get_attribute(struct mg_stream *stream, enum mg_attribute attribute,
				      void *value)
{
	enum mg_error error = resolve(&stream, attribute);

	pthread_mutex_lock(&lock);
	error = error ?: mg_attribute_get(&stream->hints, &stream->options, attribute, value);
	pthread_mutex_unlock(&lock);
	return error;
}

enum mg_error mg_stream_set_attribute(struct mg_stream *stream, enum mg_attribute attribute,
				      const void *value)
{
	enum mg_error error = resolve(&stream, attribute);

	pthread_mutex_lock(&lock);
	error = error ?: mg_attribute_set(&stream->hints, &stream->options, attribute, value);
	pthread_mutex_unlock(&lock);
	return error;
}

enum mg_error mg_stream_copy_attributes(struct mg_stream *to, struct mg_stream *from)
{
	enum mg_error error = mg_stream_resolve(&to) ?: mg_stream_resolve(&from);

	if (error)
		return error;
	pthread_mutex_lock(&lock);
	to->hints = from->hints;
	WRITE_ONCE(to->options.priority, from->options.priority);
	pthread_mutex_unlock(&lock);
	return MG_SUCCESS;
}
