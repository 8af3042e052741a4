// SPDX-License-Identifier: MIT
/* The first call: reaches the node, checks its driver, and numbers the devices. */
#include <ctype.h>
#include <uuid/uuid.h>

#include "runtime.h"

#define UUID_PREFIX "GPU-"

struct mg_runtime mg_runtime = { .context_lock = PTHREAD_MUTEX_INITIALIZER };

static struct {
	pthread_once_t once;
	enum mg_error error;
	struct mg_why why;
} start = { .once = PTHREAD_ONCE_INIT };

struct gpu_list {
	int count;
	struct mg_gpu_info gpus[MG_MAX_GPUS];
};

static bool has_uuid_prefix(const struct mg_gpu_info *gpu, const char *prefix)
{
	char uuid[sizeof(UUID_PREFIX) + UUID_STR_LEN] = UUID_PREFIX;

	uuid_unparse_lower(gpu->uuid, uuid + strlen(UUID_PREFIX));
	return strlen(prefix) > strlen(UUID_PREFIX) && !strncasecmp(uuid, prefix, strlen(prefix));
}

/* An index, or the start of just one GPU's UUID. Otherwise -1. */
static int find_gpu(const struct gpu_list *all, char *word)
{
	int found = -1;

	word += strspn(word, " \t");
	word[strcspn(word, " \t\r\n")] = '\0';
	if (isdigit((unsigned char)*word)) {
		unsigned long index = strtoul(word, NULL, 10);

		return index < (unsigned long)all->count ? (int)index : -1;
	}
	for (int i = 0; i < all->count; i++) {
		if (!has_uuid_prefix(&all->gpus[i], word))
			continue;
		if (found >= 0)
			return -1;
		found = i;
	}
	return found;
}

/* As in CUDA, the list ends at its first entry that names no GPU. */
static enum mg_error keep_visible(struct gpu_list *list, const char *visible)
{
	const struct gpu_list all = *list;
	char *copy = strdup(visible), *rest = copy;
	uint32_t seen = 0;
	int index = -1;

	if (!copy)
		return MG_ERROR_OUT_OF_MEMORY;
	list->count = 0;
	while (rest && (index = find_gpu(&all, strsep(&rest, ","))) >= 0 && !(seen & BIT(index))) {
		seen |= BIT(index);
		list->gpus[list->count++] = all.gpus[index];
		index = -1;
	}
	free(copy);
	return index < 0 ? MG_SUCCESS :
			   mg_refuse(MG_ERROR_INVALID_DEVICE,
				     "CUDA_VISIBLE_DEVICES names GPU %d twice", index);
}

static enum mg_error list_gpus(uint32_t minors, struct gpu_list *list)
{
	const char *visible = getenv("CUDA_VISIBLE_DEVICES");
	enum mg_error error = MG_SUCCESS;

	for (; minors && !error; minors &= minors - 1) {
		struct mg_gpu_info *gpu = &list->gpus[list->count++];

		gpu->minor = __builtin_ctz(minors);
		error = mg_ioctl(mg_runtime.control, MG_IOCTL_GPU_INFO, gpu);
	}
	if (!error && visible)
		error = keep_visible(list, visible);
	return error ?: list->count ? MG_SUCCESS : MG_ERROR_NO_DEVICE;
}

static enum mg_error make_contexts(const struct gpu_list *list)
{
	mg_runtime.contexts = calloc(list->count, sizeof(*mg_runtime.contexts));
	if (!mg_runtime.contexts)
		return MG_ERROR_OUT_OF_MEMORY;
	for (int device = 0; device < list->count; device++) {
		struct mg_context *context = &mg_runtime.contexts[device];

		context->device = device;
		context->gpu = list->gpus[device];
		context->model = mg_model_by_pci_device(context->gpu.pci_device_id);
		if (!context->model)
			return mg_refuse(
				MG_ERROR_DRIVER_MISMATCH,
				"the node has a model of GPU that this library does not know");
		pthread_mutex_init(&context->lock, NULL);
		pthread_mutex_init(&context->load_lock, NULL);
		pthread_mutex_init(&context->print_lock, NULL);
	}
	mg_runtime.nr_devices = list->count;
	return MG_SUCCESS;
}

static enum mg_error find_devices(void)
{
	struct mg_version version = { .client = MG_DRIVER_VERSION, .uapi = MG_UAPI_VERSION };
	struct gpu_list list = { 0 };
	struct mg_node_info node;
	enum mg_error error = mg_ioctl(mg_runtime.control, MG_IOCTL_VERSION, &version);

	if (!error && !version.compatible)
		return mg_refuse(MG_ERROR_DRIVER_MISMATCH,
				 "the library is of version " MG_DRIVER_VERSION
				 ", the loaded driver of %.*s",
				 MG_VERSION_SIZE, version.driver);
	error = error ?: mg_ioctl(mg_runtime.control, MG_IOCTL_NODE_INFO, &node);
	if (error)
		return error;
	if (node.flags & MG_NODE_FABRIC_DOWN)
		return MG_ERROR_SYSTEM_NOT_READY;
	mg_runtime.vm_size = node.vm_size;
	return list_gpus(node.gpus & ~node.drained, &list) ?: make_contexts(&list);
}

static void disable_in_child(void)
{
	start.error = mg_fail(
		&start.why, MG_ERROR_INITIALIZATION,
		"a process that was forked after its parent began to use the GPU cannot use it");
	mg_runtime.active = 0;
}

static void start_once(void)
{
	int ret = mg_dev_open(MG_MINOR_CTL, &mg_runtime.control);

	if (ret)
		start.error = ret == -ENXIO ? MG_ERROR_NO_DEVICE : MG_ERROR_NO_DRIVER;
	else
		start.error = find_devices();
	start.why = mg_detail;
	if (!start.error)
		pthread_atfork(NULL, NULL, disable_in_child);
	else if (!ret)
		mg_dev_close(mg_runtime.control);
}

enum mg_error mg_start(void)
{
	mg_detail.text[0] = '\0';
	pthread_once(&start.once, start_once);
	if (unlikely(start.error))
		mg_detail = start.why;
	return start.error;
}

enum mg_error mg_enter(void)
{
	if (unlikely(mg_in_callback))
		return MG_ERROR_NOT_PERMITTED;
	return mg_start() ?: mg_check_channels();
}
