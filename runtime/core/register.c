// SPDX-License-Identifier: MIT
/*
 * Registered host memory. Its pages are replaced by those of a pinned buffer, a window, and each
 * device is told that the program's addresses are another name for that buffer. Registrations
 * that touch the same page share a window.
 *
 * A mapping that the program shares with others cannot be replaced. It gets no window: copies
 * treat it as pageable, and kernels cannot use it.
 */
#include "runtime.h"
#include "util/notice.h"

#define FLAGS (MG_HOST_PORTABLE | MG_HOST_MAPPED | MG_HOST_READ_ONLY)

struct window {
	struct list_head node;
	uint8_t *start, *buffer;
	size_t size;
	bool is_writable;
};

struct registration {
	struct mg_keeper keeper;
	struct list_head node;
	struct mg_pointer_info info;
};

static struct {
	/** @lock: Guards both lists. Nests inside mg_runtime.context_lock. */
	pthread_mutex_t lock;
	struct list_head windows, all;
	pthread_once_t once;
} pinned = { PTHREAD_MUTEX_INITIALIZER, LIST_HEAD_INIT(pinned.windows), LIST_HEAD_INIT(pinned.all),
	     PTHREAD_ONCE_INIT };

static bool overlap(const void *one, size_t one_size, const void *other, size_t other_size)
{
	return (uintptr_t)one < (uintptr_t)other + other_size &&
	       (uintptr_t)other < (uintptr_t)one + one_size;
}

static enum mg_error tell(struct mg_context *context, const struct window *window, bool exists)
{
	struct mg_point done;

	mg_queue_begin(&context->load_stream, MG_OP_ALIAS, MG_CMD_SIZE(alias))->alias =
		(struct mg_cmd_alias){ (uintptr_t)window->start, exists ? window->size : 0,
				       (uintptr_t)window->buffer };
	return mg_queue_end(&context->load_stream, &done) ?: mg_point_wait(&done);
}

static enum mg_error tell_all(const struct window *window, bool exists)
{
	enum mg_error error = MG_SUCCESS;
	struct mg_context *context;

	mg_for_each_active(context)
		error = error ?: tell(context, window, exists);
	return error;
}

void mg_registered_announce(struct mg_context *context)
{
	const struct window *window;

	pthread_mutex_lock(&pinned.lock);
	list_for_each_entry(window, &pinned.windows, node)
		tell(context, window, true);
	pthread_mutex_unlock(&pinned.lock);
}

static struct window *find_window_locked(const void *start, size_t size)
{
	struct window *window;

	list_for_each_entry(window, &pinned.windows, node)
		if (overlap(window->start, window->size, start, size))
			return window;
	return NULL;
}

void *mg_registered_alias(const void *pointer)
{
	const struct window *window;
	void *alias = NULL;

	pthread_mutex_lock(&pinned.lock);
	window = find_window_locked(pointer, 1);
	if (window)
		alias = window->buffer + ((const uint8_t *)pointer - window->start);
	pthread_mutex_unlock(&pinned.lock);
	return alias;
}

/* The program may have unmapped some of the pages, and mapped others there since. */
static bool make_private(const struct window *window, uint8_t *start, size_t size)
{
	struct mg_survey survey;
	size_t half = size / 2 / MG_HOST_PAGE * MG_HOST_PAGE;
	bool is_first_private;

	if (!mg_remap_survey(start, size, &survey) &&
	    (!survey.shared_size || survey.shared_size == size))
		return !survey.shared_size || mg_remap(start, size, NULL, window->is_writable);
	if (!half)
		return true;
	is_first_private = make_private(window, start, half);
	return make_private(window, start + half, size - half) && is_first_private;
}

static void close_window_locked(struct window *window)
{
	tell_all(window, false);
	list_del(&window->node);
	/* Pages that the program still has must not be given to another client. */
	if (make_private(window, window->start, window->size))
		mg_pages_put(NULL, window->buffer, window->size);
	free(window);
}

/*
 * A child must not share these pages. Those at the ends may hold its stack or heap, which it
 * writes before any handler runs, so for the length of the fork the parent's are private too.
 */
static void swap_ends_locked(bool shared)
{
	const struct registration *each;

	list_for_each_entry(each, &pinned.all, node) {
		uint8_t *ends[] = { each->info.base, (uint8_t *)each->info.base + each->info.size };
		const struct window *window = find_window_locked(each->info.base, 1);

		for (size_t i = 0; window && i < ARRAY_SIZE(ends); i++) {
			uint8_t *page = ends[i] - (uintptr_t)ends[i] % MG_HOST_PAGE;
			struct mg_survey survey;

			if (page != ends[i] && !mg_remap_survey(page, MG_HOST_PAGE, &survey) &&
			    !survey.shared_size == shared)
				mg_remap(page, MG_HOST_PAGE,
					 shared ? window->buffer + (page - window->start) : NULL,
					 window->is_writable);
		}
	}
}

static void before_fork(void)
{
	pthread_mutex_lock(&pinned.lock);
	swap_ends_locked(false);
}

static void after_fork_in_parent(void)
{
	swap_ends_locked(true);
	pthread_mutex_unlock(&pinned.lock);
}

static void after_fork_in_child(void)
{
	struct window *window, *next;

	list_for_each_entry_safe(window, next, &pinned.windows, node) {
		make_private(window, window->start, window->size);
		list_del(&window->node);
		free(window);
	}
	pthread_mutex_unlock(&pinned.lock);
}

static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

static struct window pages_of(const struct registration *registration)
{
	size_t before = (uintptr_t)registration->info.base % MG_HOST_PAGE;

	return (struct window){ .start = (uint8_t *)registration->info.base - before,
				.size = ALIGN(before + registration->info.size, MG_HOST_PAGE) };
}

/* Returns whether any registration on its pages reached beyond them. */
static bool widen_locked(struct window *window)
{
	const struct registration *each;
	size_t before = window->size;

	list_for_each_entry(each, &pinned.all, node) {
		struct window other = pages_of(each);
		uint8_t *end = max(window->start + window->size, other.start + other.size);

		if (overlap(window->start, window->size, other.start, other.size)) {
			window->start = min(window->start, other.start);
			window->size = end - window->start;
		}
	}
	return window->size != before;
}

/* Pages that cannot be replaced are left without one, and that is no error. */
static enum mg_error open_window_locked(struct window wanted)
{
	struct mg_survey survey;
	struct window *window;

	while (widen_locked(&wanted))
		;
	if (mg_remap_survey(wanted.start, wanted.size, &survey) || survey.shared_size)
		return MG_SUCCESS;
	window = malloc(sizeof(*window));
	if (!window || mg_pages_get(NULL, wanted.size, (void **)&wanted.buffer)) {
		free(window);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	*window = wanted;
	window->is_writable = survey.is_writable;
	list_add(&window->node, &pinned.windows);
	if (mg_remap(window->start, window->size, window->buffer, window->is_writable))
		return tell_all(window, true);
	close_window_locked(window);
	return MG_SUCCESS;
}

/* Windows on any of these pages are made anew, once the devices have finished with them. */
static enum mg_error cover_locked(struct window pages)
{
	struct window *other = find_window_locked(pages.start, pages.size);
	const struct registration *each;
	enum mg_error error;

	if (!other)
		return open_window_locked(pages);
	error = mg_wait_for_all();
	for (; !error && other; other = find_window_locked(pages.start, pages.size))
		close_window_locked(other);
	list_for_each_entry(each, &pinned.all, node)
		if (!error && !find_window_locked(each->info.base, 1))
			error = open_window_locked(pages_of(each));
	return error;
}

static bool is_registered_locked(const void *start, size_t size)
{
	const struct registration *each;

	list_for_each_entry(each, &pinned.all, node)
		if (overlap(each->info.base, each->info.size, start, size))
			return true;
	return false;
}

static void unregister_locked(struct registration *registration)
{
	struct window *window = find_window_locked(registration->info.base, 1);

	mg_memory_free(registration->info.base);
	list_del(&registration->node);
	free(registration);
	if (window && !is_registered_locked(window->start, window->size))
		close_window_locked(window);
}

static enum mg_error register_locked(const struct mg_pointer_info *info, unsigned int flags)
{
	uint8_t *start = (uint8_t *)info->base - (uintptr_t)info->base % MG_HOST_PAGE;
	size_t size = ALIGN((uint8_t *)info->base - start + info->size, MG_HOST_PAGE);
	const struct window *window = find_window_locked(start, size);
	struct registration *registration;
	struct mg_survey survey;
	enum mg_error error = mg_remap_survey(start, size, &survey);

	if (is_registered_locked(info->base, info->size))
		return MG_ERROR_ALREADY_REGISTERED;
	if (error || (!survey.is_writable && !(flags & MG_HOST_READ_ONLY)))
		return error ?: mg_refuse(MG_ERROR_INVALID_VALUE, "%p is read-only", info->base);
	registration = calloc(1, sizeof(*registration));
	if (!registration)
		return MG_ERROR_OUT_OF_MEMORY;
	registration->keeper.host_flags = flags;
	registration->info = *info;
	if (mg_memory_adopt(info, &registration->keeper)) {
		free(registration);
		return MG_ERROR_OUT_OF_MEMORY;
	}
	list_add(&registration->node, &pinned.all);
	if (!window || start < window->start || start + size > window->start + window->size ||
	    survey.shared_size != size)
		error = cover_locked(pages_of(registration));
	if (error)
		unregister_locked(registration);
	else if (flags & MG_HOST_MAPPED && !find_window_locked(start, size))
		mg_notice(
			"registered memory that cannot be remapped, such as a shared mapping, serves copies but not kernels");
	return error;
}

enum mg_error mg_host_register(void *pointer, size_t size, unsigned int flags)
{
	struct mg_context *context;
	enum mg_error error = mg_context_current(&context) ?: mg_capture_refuse_unsafe(NULL);

	if (error)
		return error;
	if (!pointer || !size || flags & ~FLAGS || size > mg_runtime.vm_size ||
	    (uintptr_t)pointer > INTPTR_MAX ||
	    overlap(pointer, size, mg_runtime.base, mg_runtime.vm_size))
		return MG_ERROR_INVALID_VALUE;
	pthread_once(&pinned.once, watch_forks);
	pthread_mutex_lock(&pinned.lock);
	error = register_locked(
		&(struct mg_pointer_info){ MG_MEMORY_PINNED, context->device, pointer, size },
		flags);
	pthread_mutex_unlock(&pinned.lock);
	return error;
}

enum mg_error mg_host_unregister(void *pointer)
{
	enum mg_error error = mg_enter() ?: mg_capture_refuse_unsafe(NULL);
	struct registration *each, *found = NULL;
	struct mg_pointer_info info;

	if (error || !pointer)
		return error ?: MG_ERROR_INVALID_VALUE;
	mg_memory_find(pointer, &info);
	if (info.kind == MG_MEMORY_PAGEABLE)
		return MG_ERROR_NOT_REGISTERED;
	error = mg_wait_for_all();
	pthread_mutex_lock(&pinned.lock);
	list_for_each_entry(each, &pinned.all, node)
		if (each->info.base == pointer)
			found = each;
	if (found)
		unregister_locked(found);
	pthread_mutex_unlock(&pinned.lock);
	return found ? error : MG_ERROR_INVALID_VALUE;
}

/* The device is about to be reset. */
void mg_registered_forget(struct mg_context *context)
{
	struct registration *each, *next;

	pthread_mutex_lock(&pinned.lock);
	list_for_each_entry_safe(each, next, &pinned.all, node)
		if (each->info.device == context->device)
			unregister_locked(each);
	pthread_mutex_unlock(&pinned.lock);
}
