// SPDX-License-Identifier: MIT
/* A user's resources, kept for as long as a graph may use them. */
#include "graph.h"

struct mg_user_object {
	struct mg_handle handle;
	void (*destroy)(void *data);
	void *data;
	uint64_t references;
};

struct hold {
	struct list_head node;
	struct mg_user_object *object;
	uint64_t count;
};

static void put(struct mg_user_object *object, uint64_t count)
{
	if (__atomic_sub_fetch(&object->references, count, __ATOMIC_ACQ_REL))
		return;
	mg_handle_remove(&object->handle);
	mg_call_user(object->destroy, object->data);
	free(object);
}

enum mg_error mg_user_object_create(struct mg_user_object **result, void (*destroy)(void *data),
				    void *data, unsigned int references)
{
	enum mg_error error = result && destroy && references && references <= INT32_MAX ?
				      mg_enter() :
				      MG_ERROR_INVALID_VALUE;
	struct mg_user_object *object;

	if (error)
		return error;
	object = calloc(1, sizeof(*object));
	if (!object || !mg_handle_add(&object->handle, MG_HANDLE_USER_OBJECT, NULL, NULL)) {
		free(object);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	object->destroy = destroy;
	object->data = data;
	object->references = references;
	*result = object;
	return MG_SUCCESS;
}

static enum mg_error check(const struct mg_user_object *object, unsigned int count)
{
	return count && count <= INT32_MAX ? mg_graph_check(object, MG_HANDLE_USER_OBJECT) :
					     MG_ERROR_INVALID_VALUE;
}

enum mg_error mg_user_object_retain(struct mg_user_object *object, unsigned int count)
{
	enum mg_error error = check(object, count);

	if (!error)
		__atomic_add_fetch(&object->references, count, __ATOMIC_RELAXED);
	return error;
}

enum mg_error mg_user_object_release(struct mg_user_object *object, unsigned int count)
{
	enum mg_error error = check(object, count);

	if (error || count > READ_ONCE(object->references))
		return error ?: MG_ERROR_INVALID_VALUE;
	put(object, count);
	return MG_SUCCESS;
}

static struct hold *find_hold(const struct mg_graph *graph, const struct mg_user_object *object)
{
	struct hold *hold;

	list_for_each_entry(hold, &graph->holds, node)
		if (hold->object == object)
			return hold;
	return NULL;
}

static enum mg_error add_hold(struct mg_graph *graph, struct mg_user_object *object, uint64_t count,
			      bool move)
{
	struct hold *hold = find_hold(graph, object);

	if (!hold) {
		hold = calloc(1, sizeof(*hold));
		if (!hold)
			return MG_ERROR_OUT_OF_MEMORY;
		hold->object = object;
		list_add(&hold->node, &graph->holds);
	}
	hold->count += count;
	if (!move)
		__atomic_add_fetch(&object->references, count, __ATOMIC_RELAXED);
	return MG_SUCCESS;
}

static enum mg_error reduce_hold(struct hold *hold, uint64_t count)
{
	if (!hold || count > hold->count)
		return mg_refuse(MG_ERROR_INVALID_VALUE, "the graph has not that many references");
	put(hold->object, count);
	hold->count -= count;
	if (!hold->count) {
		list_del(&hold->node);
		free(hold);
	}
	return MG_SUCCESS;
}

enum mg_error mg_graph_retain(struct mg_graph *graph, struct mg_user_object *object,
			      unsigned int count, int move)
{
	return mg_with_graphs(graph, GRAPH,
			      check(object, count) ?: add_hold(graph, object, count, move));
}

enum mg_error mg_graph_release(struct mg_graph *graph, struct mg_user_object *object,
			       unsigned int count)
{
	return mg_with_graphs(graph, GRAPH,
			      check(object, count) ?: reduce_hold(find_hold(graph, object), count));
}

enum mg_error mg_graph_copy_holds(struct mg_graph *to, const struct mg_graph *from)
{
	enum mg_error error = MG_SUCCESS;
	const struct hold *hold;

	list_for_each_entry(hold, &from->holds, node)
		error = error ?: add_hold(to, hold->object, hold->count, false);
	return error;
}

void mg_graph_drop_holds(struct mg_graph *graph)
{
	struct hold *hold, *next;

	list_for_each_entry_safe(hold, next, &graph->holds, node)
		reduce_hold(hold, hold->count);
}
