/* SPDX-License-Identifier: MIT */
/*
 * The native API of mockgpu. Link with -lmockgpu.
 *
 * Every call is safe from any thread. The first one connects to the node that MOCKGPU_NODE
 * names, or starts a private node that ends with the program. Each thread has a current
 * device, 0 at first. A NULL stream is that device's default stream.
 *
 * An error raised by the device (a bad address, a failed assert, a hardware fault) is sticky:
 * from then on every call that needs the device returns it, until the process exits.
 */
#ifndef MOCKGPU_H
#define MOCKGPU_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The numbers are those of the CUDA runtime. */
#define MG_ERRORS(X)                                                                      \
	X(MG_SUCCESS, 0, "success")                                                       \
	X(MG_ERROR_INVALID_VALUE, 1, "invalid argument")                                  \
	X(MG_ERROR_OUT_OF_MEMORY, 2, "out of memory")                                     \
	X(MG_ERROR_INITIALIZATION, 3, "the runtime could not start")                      \
	X(MG_ERROR_NO_DRIVER, 35, "the node cannot be reached")                           \
	X(MG_ERROR_DEVICE_UNAVAILABLE, 46, "the device is unavailable")                   \
	X(MG_ERROR_NO_DEVICE, 100, "the node has no device")                              \
	X(MG_ERROR_INVALID_DEVICE, 101, "no such device")                                 \
	X(MG_ERROR_ECC_UNCORRECTABLE, 214, "uncorrectable ECC error")                     \
	X(MG_ERROR_PEER_UNSUPPORTED, 217, "these devices cannot be peers")                \
	X(MG_ERROR_INVALID_PTX, 218, "the PTX could not be compiled")                     \
	X(MG_ERROR_NVLINK_UNCORRECTABLE, 220, "uncorrectable NVLink error")               \
	X(MG_ERROR_FILE_NOT_FOUND, 301, "the file cannot be read")                        \
	X(MG_ERROR_INVALID_HANDLE, 400, "invalid handle")                                 \
	X(MG_ERROR_NOT_FOUND, 500, "no such kernel or symbol")                            \
	X(MG_ERROR_NOT_READY, 600, "the work has not finished")                           \
	X(MG_ERROR_ILLEGAL_ADDRESS, 700, "illegal memory access")                         \
	X(MG_ERROR_OUT_OF_RESOURCES, 701, "a block of the launch does not fit on an SM")  \
	X(MG_ERROR_LAUNCH_TIMEOUT, 702, "a kernel ran past the node's time limit")        \
	X(MG_ERROR_PEER_ALREADY_ENABLED, 704, "peer access is already enabled")           \
	X(MG_ERROR_PEER_NOT_ENABLED, 705, "peer access is not enabled")                   \
	X(MG_ERROR_ASSERT, 710, "an assertion failed in a kernel")                        \
	X(MG_ERROR_STACK_OVERFLOW, 714, "a thread's call stack overflowed")               \
	X(MG_ERROR_ILLEGAL_INSTRUCTION, 715, "illegal instruction")                       \
	X(MG_ERROR_MISALIGNED_ADDRESS, 716, "misaligned address")                         \
	X(MG_ERROR_INVALID_PC, 718, "call through an invalid function pointer")           \
	X(MG_ERROR_LAUNCH_FAILURE, 719, "launch failure")                                 \
	X(MG_ERROR_COOPERATIVE_TOO_LARGE, 720, "the blocks cannot all be resident")       \
	X(MG_ERROR_SYSTEM_NOT_READY, 802, "the fabric manager is not running")            \
	X(MG_ERROR_INVALID_CLUSTER_SIZE, 912, "the grid cannot have such clusters")       \
	X(MG_ERROR_WRONG_CONTEXT, 201, "a process cannot open its own handle")            \
	X(MG_ERROR_MAP_FAILED, 205, "the memory cannot be mapped")                        \
	X(MG_ERROR_OPERATING_SYSTEM, 304, "a system call failed")                         \
	X(MG_ERROR_ILLEGAL_STATE, 401, "not in a state for this call")                    \
	X(MG_ERROR_ALREADY_REGISTERED, 712, "the host memory is already registered")      \
	X(MG_ERROR_NOT_REGISTERED, 713, "the host memory is not registered")              \
	X(MG_ERROR_NOT_PERMITTED, 800, "a host callback may not use the GPU")             \
	X(MG_ERROR_NOT_SUPPORTED, 801, "not supported")                                   \
	X(MG_ERROR_CAPTURE_UNSUPPORTED, 900, "not permitted during a capture")            \
	X(MG_ERROR_CAPTURE_INVALIDATED, 901, "an earlier error has spoilt the capture")   \
	X(MG_ERROR_CAPTURE_MERGE, 902, "this would merge two captures")                   \
	X(MG_ERROR_CAPTURE_UNMATCHED, 903, "the capture began in another stream")         \
	X(MG_ERROR_CAPTURE_UNJOINED, 904, "a stream has not joined the capture's origin") \
	X(MG_ERROR_CAPTURE_ISOLATION, 905, "captured work cannot wait for other work")    \
	X(MG_ERROR_CAPTURE_IMPLICIT, 906, "the default stream would wait for a capture")  \
	X(MG_ERROR_CAPTURED_EVENT, 907, "the event was last recorded in a capture")       \
	X(MG_ERROR_CAPTURE_WRONG_THREAD, 908, "the capture began in another thread")      \
	X(MG_ERROR_UPDATE_FAILED, 910, "the graph differs too much for an update")        \
	X(MG_ERROR_DRIVER_MISMATCH, 803, "the driver's version differs from the library's")

#define MG_ERROR_ID(id, number, text) id = (number),
enum mg_error {
	MG_ERRORS(MG_ERROR_ID)
};
#undef MG_ERROR_ID

const char *mg_error_name(enum mg_error error);
const char *mg_error_string(enum mg_error error);
/* The cause of this thread's latest failed call, such as a line of PTX; "" if there is no more. */
const char *mg_error_detail(void);
/* The sticky error, if the device has raised one. Starts nothing. */
enum mg_error mg_sticky_error(void);

/* Devices */

struct mg_device_info {
	char name[64];
	char model[32]; /* as --model spells it */
	unsigned char uuid[16];
	unsigned int pci_domain, pci_bus, pci_slot;
	unsigned int pci_device_id;
	unsigned int cc_major, cc_minor;
	unsigned int sms;
	unsigned int threads_per_sm;
	size_t memory_size;
	unsigned int ecc_enabled;
	unsigned int compute_mode; /* numbered as in CUDA */
	unsigned int kernel_limit_ms; /* 0 if kernels may run for ever */
};

enum mg_limit {
	MG_LIMIT_STACK_SIZE, /* bytes of call stack for each thread */
	MG_LIMIT_PRINT_SIZE, /* bytes of printf output held between waits; fixed */
	MG_LIMIT_HEAP_SIZE, /* bytes for malloc() in kernels; fixed once one has been launched */
};

enum mg_error mg_device_count(int *count);
enum mg_error mg_device_get_info(int device, struct mg_device_info *info);
enum mg_error mg_device_set(int device);
enum mg_error mg_device_get(int *device);
/* Waits for all work on the current device, and prints what its kernels printed. */
enum mg_error mg_device_synchronize(void);
/* Frees the current device's memory, streams, events and modules, and lets go of the GPU. */
enum mg_error mg_device_reset(void);
enum mg_error mg_device_get_limit(enum mg_limit limit, size_t *value);
enum mg_error mg_device_set_limit(enum mg_limit limit, size_t value);
/* Lets kernels on the current device use the memory of @peer. */
enum mg_error mg_peer_enable(int peer);
enum mg_error mg_peer_disable(int peer);

/* Streams and events */

struct mg_stream;
struct mg_event;

/* Without this flag a stream and the default stream wait for each other's earlier work. */
#define MG_STREAM_NON_BLOCKING 0x1u
/* Two streams that need no creating: the default one, and the calling thread's own. */
#define MG_STREAM_LEGACY ((struct mg_stream *)1)
#define MG_STREAM_PER_THREAD ((struct mg_stream *)2)
/* Lower numbers go first. Others are clamped to this range. */
#define MG_LEAST_PRIORITY 0
#define MG_GREATEST_PRIORITY (-5)

enum mg_error mg_stream_create(struct mg_stream **stream, unsigned int flags);
enum mg_error mg_stream_create_with_priority(struct mg_stream **stream, unsigned int flags,
					     int priority);
/* Work that is already queued still runs. */
enum mg_error mg_stream_destroy(struct mg_stream *stream);
enum mg_error mg_stream_get_flags(struct mg_stream *stream, unsigned int *flags);
enum mg_error mg_stream_get_device(struct mg_stream *stream, int *device);
enum mg_error mg_stream_query(struct mg_stream *stream);
enum mg_error mg_stream_synchronize(struct mg_stream *stream);
/* Later work on @stream waits for @event, which may belong to another device. */
enum mg_error mg_stream_wait_event(struct mg_stream *stream, struct mg_event *event);

/* Never the same for two streams of a process. */
enum mg_error mg_stream_get_id(struct mg_stream *stream, unsigned long long *id);

/*
 * Attributes of streams and kernel nodes, with CUDA's numbers. A value is an int, but for the
 * window (struct mg_access_window), a cluster (struct mg_dim3) and the domain map (two bytes).
 */
enum mg_attribute {
	MG_ATTRIBUTE_ACCESS_WINDOW = 1,
	MG_ATTRIBUTE_COOPERATIVE,
	MG_ATTRIBUTE_SYNC_POLICY,
	MG_ATTRIBUTE_CLUSTER,
	MG_ATTRIBUTE_CLUSTER_POLICY,
	MG_ATTRIBUTE_PRIORITY = 8,
	MG_ATTRIBUTE_SYNC_DOMAIN_MAP,
	MG_ATTRIBUTE_SYNC_DOMAIN,
	MG_ATTRIBUTE_CARVEOUT = 14,
};

struct mg_access_window {
	void *base;
	size_t size;
	float hit_ratio;
	int on_hit, on_miss;
};

enum mg_error mg_stream_get_attribute(struct mg_stream *stream, enum mg_attribute attribute,
				      void *value);
enum mg_error mg_stream_set_attribute(struct mg_stream *stream, enum mg_attribute attribute,
				      const void *value);
enum mg_error mg_stream_copy_attributes(struct mg_stream *to, struct mg_stream *from);

/*
 * Calls a function on a thread of the runtime's, after the stream's earlier work and before its
 * later work. After a sticky error the first kind is skipped, and the second is told of it.
 */
enum mg_error mg_launch_host(struct mg_stream *stream, void (*function)(void *data), void *data);
enum mg_error mg_stream_add_callback(struct mg_stream *stream,
				     void (*callback)(struct mg_stream *stream,
						      enum mg_error status, void *data),
				     void *data);

#define MG_EVENT_NO_TIMING 0x2u
#define MG_EVENT_INTERPROCESS 0x4u /* only together with the flag above */

enum mg_error mg_event_create(struct mg_event **event, unsigned int flags);
enum mg_error mg_event_destroy(struct mg_event *event);
enum mg_error mg_event_record(struct mg_event *event, struct mg_stream *stream);
enum mg_error mg_event_query(struct mg_event *event);
enum mg_error mg_event_synchronize(struct mg_event *event);
enum mg_error mg_event_elapsed_ms(float *ms, struct mg_event *start, struct mg_event *end);

/* Memory. One address space spans the host and all devices, so a copy needs no direction. */

enum mg_memory_kind {
	MG_MEMORY_PAGEABLE, /* anything that the runtime did not allocate */
	MG_MEMORY_PINNED,
	MG_MEMORY_DEVICE,
	MG_MEMORY_MANAGED,
};

struct mg_pointer_info {
	enum mg_memory_kind kind;
	int device; /* the device that was current at allocation; -1 for pageable memory */
	void *base;
	size_t size;
};

/* Device memory, aligned to 512 bytes. A size of 0 gives NULL. */
enum mg_error mg_malloc(void **pointer, size_t size);
/* Memory that the host and all devices may use; it lives on the host. Free it with mg_free(). */
enum mg_error mg_malloc_managed(void **pointer, size_t size);
/* Waits for the work of the devices that may use the memory. */
enum mg_error mg_free(void *pointer);
/* Pinned host memory: copies skip staging, and kernels may use it directly. */
enum mg_error mg_malloc_host(void **pointer, size_t size);
enum mg_error mg_free_host(void *pointer);
enum mg_error mg_memory_get_info(size_t *free_bytes, size_t *total_bytes);
enum mg_error mg_pointer_get_info(const void *pointer, struct mg_pointer_info *info);

enum mg_error mg_memcpy(void *to, const void *from, size_t size);
/* A pageable source has been read, and a pageable target written, when the call returns. */
enum mg_error mg_memcpy_async(void *to, const void *from, size_t size, struct mg_stream *stream);
enum mg_error mg_memset(void *to, int byte, size_t size);
enum mg_error mg_memset_async(void *to, int byte, size_t size, struct mg_stream *stream);

/* Where the rows of a box lie. */
struct mg_box {
	void *start;
	size_t row_pitch, slice_pitch;
};

struct mg_box_copy {
	struct mg_box to, from;
	size_t width, height, depth; /* the width in bytes */
};

struct mg_box_fill {
	void *to;
	size_t pitch;
	unsigned int value, element_size; /* 1, 2 or 4 bytes */
	size_t width, height; /* the width in elements */
};

/* Each checks the whole box first, and is one node in a capture. */
enum mg_error mg_copy_box_async(const struct mg_box_copy *copy, struct mg_stream *stream);
enum mg_error mg_fill_box_async(const struct mg_box_fill *fill, struct mg_stream *stream);

/* Pinned and managed memory */

/* Flags are kept so that they read back: all pinned memory is portable and mapped. */
#define MG_HOST_PORTABLE 0x1u
#define MG_HOST_MAPPED 0x2u
#define MG_HOST_WRITE_COMBINED 0x4u /* for allocation */
#define MG_HOST_READ_ONLY 0x8u /* for registration */

enum mg_error mg_host_alloc(void **pointer, size_t size, unsigned int flags);
enum mg_error mg_host_get_flags(const void *pointer, unsigned int *flags);
/* Pins memory of the program's own. It keeps its contents, and kernels use the same addresses. */
enum mg_error mg_host_register(void *pointer, size_t size, unsigned int flags);
enum mg_error mg_host_unregister(void *pointer);

#define MG_ON_HOST (-1) /* in place of a device */
#define MG_NOWHERE (-2)

enum mg_advice {
	MG_ADVISE_READ_MOSTLY = 1,
	MG_ADVISE_NOT_READ_MOSTLY,
	MG_ADVISE_PREFERRED,
	MG_ADVISE_NO_PREFERRED,
	MG_ADVISE_ACCESSED_BY,
	MG_ADVISE_NOT_ACCESSED_BY,
};

/* What holds for every page of a range. */
struct mg_managed_info {
	int read_mostly;
	int preferred, last_prefetch;
	unsigned int accessed_by; /* bit 0 for the host, and bit N + 1 for device N */
};

/* Managed memory never moves: these are checked, and kept so that they read back. */
enum mg_error mg_managed_advise(const void *pointer, size_t size, enum mg_advice advice,
				int device);
enum mg_error mg_managed_prefetch(const void *pointer, size_t size, int device,
				  struct mg_stream *stream);
enum mg_error mg_managed_get_info(const void *pointer, size_t size, struct mg_managed_info *info);

/* Pools: memory that is allocated and freed in a stream's order, without waiting. */

struct mg_pool;

enum mg_pool_attribute {
	MG_POOL_FOLLOW_EVENTS = 1, /* these three allow kinds of reuse across streams */
	MG_POOL_OPPORTUNISTIC,
	MG_POOL_ADD_DEPENDENCIES,
	MG_POOL_RELEASE_THRESHOLD, /* how much it keeps at a synchronisation */
	MG_POOL_RESERVED,
	MG_POOL_RESERVED_HIGH,
	MG_POOL_USED,
	MG_POOL_USED_HIGH,
};

/* @device may be MG_ON_HOST. A @max_size of 0 sets no limit. */
enum mg_error mg_pool_create(struct mg_pool **pool, int device, size_t max_size);
/* Its allocations last until they are freed. */
enum mg_error mg_pool_destroy(struct mg_pool *pool);
enum mg_error mg_pool_get_default(struct mg_pool **pool, int device);
enum mg_error mg_pool_get_current(struct mg_pool **pool, int device);
enum mg_error mg_pool_set_current(struct mg_pool *pool, int device);
/* As in CUDA, @value points to an int for the first three, and otherwise to a uint64_t. */
enum mg_error mg_pool_get_attribute(struct mg_pool *pool, enum mg_pool_attribute attribute,
				    void *value);
enum mg_error mg_pool_set_attribute(struct mg_pool *pool, enum mg_pool_attribute attribute,
				    const void *value);
enum mg_error mg_pool_get_device(struct mg_pool *pool, int *device);
enum mg_error mg_pool_trim(struct mg_pool *pool, size_t keep);
enum mg_error mg_pool_get_access(struct mg_pool *pool, int device, int *allowed);
enum mg_error mg_pool_set_access(struct mg_pool *pool, int device, int allowed);
/* A NULL @pool is the current one of the stream's device. */
enum mg_error mg_malloc_async(void **pointer, size_t size, struct mg_pool *pool,
			      struct mg_stream *stream);
enum mg_error mg_free_async(void *pointer, struct mg_stream *stream);

/* Sharing with other processes of the node. What one has opened outlives its exporter. */

struct mg_ipc_handle {
	char bytes[64];
};

enum mg_error mg_ipc_export_memory(struct mg_ipc_handle *handle, void *pointer);
/* Gives the start of the allocation, and lets the current device use it. */
enum mg_error mg_ipc_open_memory(void **pointer, const struct mg_ipc_handle *handle);
enum mg_error mg_ipc_close_memory(void *pointer);
/* The same for a pool, which travels as a descriptor, and its memory, which mg_free() closes. */
enum mg_error mg_ipc_export_pool(int *fd, struct mg_pool *pool);
enum mg_error mg_ipc_open_pool(struct mg_pool **pool, int fd);
enum mg_error mg_ipc_export_pooled(struct mg_ipc_handle *handle, void *pointer);
enum mg_error mg_ipc_open_pooled(void **pointer, const struct mg_ipc_handle *handle);
enum mg_error mg_ipc_export_event(struct mg_ipc_handle *handle, struct mg_event *event);
enum mg_error mg_ipc_open_event(struct mg_event **event, const struct mg_ipc_handle *handle);

/* Arrays, textures and surfaces */

struct mg_array;
struct mg_mipmap;

enum mg_channel_kind {
	MG_CHANNEL_SIGNED,
	MG_CHANNEL_UNSIGNED,
	MG_CHANNEL_FLOAT,
	MG_CHANNEL_SNORM, /* integers that always read as -1 to 1 */
	MG_CHANNEL_UNORM, /* and as 0 to 1 */
};

struct mg_format {
	enum mg_channel_kind kind;
	unsigned int bits; /* of a channel: 8, 16 or 32 */
	unsigned int channels; /* 1, 2 or 4 */
};

#define MG_ARRAY_LAYERED 0x1u
#define MG_ARRAY_SURFACE 0x2u
#define MG_ARRAY_CUBE 0x4u
#define MG_ARRAY_GATHER 0x8u

struct mg_array_desc {
	struct mg_format format;
	size_t width, height, depth; /* 0 for an axis that it lacks; layers and faces are depth */
	unsigned int flags;
};

/* @x and @width are in bytes. */
struct mg_array_box {
	size_t x, y, z, width, height, depth;
};

/* The size of a texel, or 0 if there is no such format. */
size_t mg_format_size(struct mg_format format);
enum mg_error mg_array_create(struct mg_array **array, const struct mg_array_desc *desc);
/* Like the other calls here that destroy, it waits for the device's work. */
enum mg_error mg_array_destroy(struct mg_array *array);
enum mg_error mg_array_get_desc(struct mg_array *array, struct mg_array_desc *desc);
/* For copies: where a box lies in device memory, or @size bytes that run on from row to row. */
enum mg_error mg_array_locate(struct mg_array *array, struct mg_array_box box,
			      struct mg_box *place);
enum mg_error mg_array_locate_run(struct mg_array *array, size_t x, size_t y, size_t size,
				  void **start);
/* It gets at least one level, and none past the one of a single texel. */
enum mg_error mg_mipmap_create(struct mg_mipmap **mipmap, const struct mg_array_desc *desc,
			       unsigned int levels);
enum mg_error mg_mipmap_destroy(struct mg_mipmap *mipmap);
enum mg_error mg_mipmap_get_level(struct mg_mipmap *mipmap, unsigned int level,
				  struct mg_array **array);

enum mg_resource_kind {
	MG_RESOURCE_ARRAY,
	MG_RESOURCE_MIPMAP,
	MG_RESOURCE_LINEAR,
	MG_RESOURCE_PITCHED,
};

struct mg_resource {
	enum mg_resource_kind kind;
	void *source; /* the array, the mipmap, or memory that is aligned to 512 bytes */
	struct mg_format format; /* of memory */
	size_t size; /* of linear memory, in bytes */
	size_t width, height, pitch; /* of pitched memory; the pitch is a multiple of 32 bytes */
};

enum mg_address_mode {
	MG_ADDRESS_WRAP, /* this and mirroring need normalized coordinates, and otherwise clamp */
	MG_ADDRESS_CLAMP,
	MG_ADDRESS_MIRROR,
	MG_ADDRESS_BORDER,
};

#define MG_SAMPLER_INTEGERS 0x1u /* those of 8 and 16 bits are not turned into floats */
#define MG_SAMPLER_NORMALIZED 0x2u /* coordinates; those of a mipmap always are */
#define MG_SAMPLER_SRGB 0x10u
#define MG_SAMPLER_FULL_TRILINEAR 0x20u /* changes nothing */
#define MG_SAMPLER_SEAMLESS 0x40u

struct mg_sampler {
	enum mg_address_mode address[3];
	unsigned int linear, linear_levels; /* 1 to filter texels, and levels */
	unsigned int flags;
	unsigned int anisotropy; /* changes nothing */
	float level_bias, lowest_level, highest_level;
	float border[4];
};

/* Some levels and layers of an array, in any format of the same size. */
struct mg_view {
	struct mg_format format;
	size_t width, height, depth; /* the array's */
	unsigned int first_level, last_level, first_layer, last_layer;
};

struct mg_texture_desc {
	struct mg_resource resource;
	struct mg_sampler sampler;
	struct mg_view view; /* all zeros for the whole resource */
};

/* Textures and surfaces are numbers to pass to kernels. */
enum mg_error mg_texture_create(unsigned long long *texture, const struct mg_texture_desc *desc);
enum mg_error mg_surface_create(unsigned long long *surface, struct mg_array *array);
/* These two serve surfaces as well. Destroying what is no texture does nothing. */
enum mg_error mg_texture_destroy(unsigned long long texture);
enum mg_error mg_texture_get_desc(unsigned long long texture, struct mg_texture_desc *desc);
/* How many texels of @format a texture of linear memory may have. */
size_t mg_texture_max_linear(struct mg_format format);

/* Modules and kernels */

struct mg_module;
struct mg_kernel;

struct mg_dim3 {
	unsigned int x, y, z;
};

struct mg_kernel_info {
	unsigned int nr_args;
	unsigned int max_threads; /* in a block */
	unsigned int registers; /* for each thread; an estimate */
	size_t shared_size; /* static, for each block */
	size_t max_dynamic_shared;
	size_t local_size; /* for each thread */
	size_t const_size; /* of its module */
};

/* Loads PTX text on the current device. A kernel is compiled at its first launch. */
enum mg_error mg_module_load(struct mg_module **module, const char *ptx);
enum mg_error mg_module_load_file(struct mg_module **module, const char *path);
/* The same for separately compiled units, whose .extern names resolve against each other. */
enum mg_error mg_module_link(struct mg_module **module, const char *const *units, size_t count);
/* Gives up its variables for those of @home: the same code, with managed ones, on another device. */
enum mg_error mg_module_share_variables(struct mg_module *module, struct mg_module *home);
enum mg_error mg_module_unload(struct mg_module *module);
enum mg_error mg_module_get_kernel(struct mg_module *module, const char *name,
				   struct mg_kernel **kernel);
/* Finds a __device__ or __constant__ variable. @address and @size may be NULL. */
enum mg_error mg_module_get_symbol(struct mg_module *module, const char *name, void **address,
				   size_t *size);

enum mg_error mg_kernel_get_info(struct mg_kernel *kernel, struct mg_kernel_info *info);
/* Lets launches ask for more than 48 KiB of shared memory, up to the model's limit. */
enum mg_error mg_kernel_set_max_dynamic_shared(struct mg_kernel *kernel, size_t size);
enum mg_error mg_kernel_blocks_per_sm(struct mg_kernel *kernel, unsigned int threads,
				      size_t dynamic_shared, int *blocks);
/* The most dynamic shared memory with which an SM holds that many blocks. */
enum mg_error mg_kernel_spare_shared(struct mg_kernel *kernel, unsigned int threads,
				     unsigned int blocks, size_t *dynamic_shared);

/* How an SM should divide its memory. A kernel's choice goes before its device's. */
enum mg_cache_preference {
	MG_PREFER_NONE,
	MG_PREFER_SHARED,
	MG_PREFER_L1,
	MG_PREFER_EQUAL,
};

enum mg_error mg_device_get_cache(enum mg_cache_preference *preference);
enum mg_error mg_device_set_cache(enum mg_cache_preference preference);
enum mg_error mg_kernel_set_cache(struct mg_kernel *kernel, enum mg_cache_preference preference);
/* The same as a percentage for shared memory, or -1. It goes before either preference. */
enum mg_error mg_kernel_get_carveout(struct mg_kernel *kernel, int *percent);
enum mg_error mg_kernel_set_carveout(struct mg_kernel *kernel, int percent);

/* Queues a launch. @args points to each argument in turn; they are copied before it returns. */
enum mg_error mg_launch(struct mg_kernel *kernel, struct mg_dim3 grid, struct mg_dim3 block,
			size_t dynamic_shared, struct mg_stream *stream, void **args);

/* All blocks are resident together, and may synchronise as a grid. */
#define MG_LAUNCH_COOPERATIVE 0x1u
#define MG_LAUNCH_PRIORITY 0x2u /* @priority goes before the stream's */
#define MG_LAUNCH_CARVEOUT 0x4u /* @carveout goes before the kernel's */

struct mg_launch_options {
	unsigned int flags;
	struct mg_dim3
		cluster; /* blocks that share their shared memory; zeros for the kernel's own */
	int priority, carveout;
};

/* The same with @options, which may be NULL. */
enum mg_error mg_launch_with(struct mg_kernel *kernel, struct mg_dim3 grid, struct mg_dim3 block,
			     size_t dynamic_shared, struct mg_stream *stream, void **args,
			     const struct mg_launch_options *options);
/* Lets launches have clusters of more than 8 blocks. */
enum mg_error mg_kernel_allow_large_clusters(struct mg_kernel *kernel, int allow);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
