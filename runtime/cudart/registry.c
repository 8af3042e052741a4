// SPDX-License-Identifier: MIT
/*
 * Before main, a program registers each image of device code, and the host address by which it
 * will name each kernel and variable in it. That only takes notes. An image becomes a module on
 * a device when one of its names is first used there.
 */
#include <errno.h>
#include <error.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "abi.h"
#include "load.h"
#include "util/notice.h"

enum name_kind {
	NAME_KERNEL,
	NAME_VARIABLE,
	NAME_MANAGED,
};

/* What a name stands for on one device. */
struct binding {
	bool bound;
	union {
		struct cudart_kernel kernel;
		struct cudart_variable variable;
	};
};

struct name {
	/* First, as the key. For NAME_MANAGED, the pointer through which the host reaches it. */
	const void *host;
	const char *in_ptx;
	enum name_kind kind;
	size_t managed_size;
	struct image *image;
	struct name *next;
	struct binding on[CUDART_MAX_DEVICES];
};

struct image {
	const void **units;
	size_t nr_units;
	const void *joins; /* the ELF object whose further units belong here, if any do */
	bool has_managed, has_variables;
	int home; /* the device whose module has the managed variables */
	char *text; /* of a library */
	struct name *names;
	struct image *next;
	struct {
		struct mg_module *module;
		unsigned int arch;
		cudaError_t failure; /* one that trying again would not mend */
	} on[CUDART_MAX_DEVICES];
};

/* Guards all of the above. A launch holds it only to read, and only while it looks. */
static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static struct image *images;
static void *names_by_host;
static bool exiting;

static int compare_pointers(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static int compare_hosts(const void *a, const void *b)
{
	return compare_pointers(*(const void *const *)a, *(const void *const *)b);
}

/* Images that instantiate the same template share its stub. Any of them will serve. */
static int compare_names(const void *a, const void *b)
{
	return compare_hosts(a, b) ?: compare_pointers(a, b);
}

/* Registration has no way to fail. */
static void *must_have(void *allocated)
{
	if (!allocated)
		error(EXIT_FAILURE, ENOMEM, "mockgpu: cannot register device code");
	return allocated;
}

static struct image *add_image_locked(void)
{
	struct image *image = must_have(calloc(1, sizeof(*image)));

	image->next = images;
	images = image;
	return image;
}

static void add_unit_locked(struct image *image, const void *code)
{
	image->units = must_have(reallocarray(image->units, image->nr_units + 1, sizeof(code)));
	image->units[image->nr_units++] = code;
}

static void add_name(struct image *image, enum name_kind kind, const void *host, const char *in_ptx,
		     size_t managed_size)
{
	struct name *name = must_have(calloc(1, sizeof(*name)));

	name->host = host;
	name->in_ptx = in_ptx;
	name->kind = kind;
	name->managed_size = managed_size;
	name->image = image;
	pthread_rwlock_wrlock(&lock);
	name->next = image->names;
	image->names = name;
	image->has_variables |= kind == NAME_VARIABLE;
	image->has_managed |= kind == NAME_MANAGED;
	must_have(tsearch(name, &names_by_host, compare_names));
	pthread_rwlock_unlock(&lock);
}

struct image *__cudaRegisterFatBinary(const struct fatbin_wrapper *wrapper)
{
	struct image *image;

	pthread_rwlock_wrlock(&lock);
	image = add_image_locked();
	if (fatbin_has_units(wrapper))
		for (const void *const *unit = wrapper->units; *unit; unit++)
			add_unit_locked(image, *unit);
	else
		add_unit_locked(image, wrapper->code);
	pthread_rwlock_unlock(&lock);
	return image;
}

void __cudaRegisterUnit(void (*register_names)(struct image *image),
			const struct fatbin_wrapper *wrapper)
{
	const void *object = front_elf_object(wrapper).base;
	struct image *image;

	pthread_rwlock_wrlock(&lock);
	for (image = images; image && image->joins != object; image = image->next)
		;
	image = image ?: add_image_locked();
	image->joins = object;
	add_unit_locked(image, wrapper->code);
	pthread_rwlock_unlock(&lock);
	register_names(image);
}

void __cudaRegisterFunction(struct image *image, const void *stub, char *unused, const char *name)
{
	add_name(image, NAME_KERNEL, stub, name, 0);
}

void __cudaRegisterVar(struct image *image, const void *shadow, char *unused, const char *name)
{
	add_name(image, NAME_VARIABLE, shadow, name, 0);
}

void __cudaRegisterManagedVar(struct image *image, void **pointer, char *unused, const char *name,
			      int is_extern, size_t size)
{
	add_name(image, NAME_MANAGED, pointer, name, size);
}

void __cudaRegisterFatBinaryEnd(struct image *image)
{
}

static void remove_image_locked(struct image *image)
{
	struct image **link = &images;

	while (*link != image)
		link = &(*link)->next;
	*link = image->next;
	for (struct name *name = image->names, *next; name; name = next) {
		next = name->next;
		tdelete(name, &names_by_host, compare_names);
		if (image->text)
			free((char *)name->in_ptx);
		free(name);
	}
	for (int device = 0; device < CUDART_MAX_DEVICES; device++)
		if (image->on[device].module)
			mg_module_unload(image->on[device].module);
	free(image->text);
	free(image->units);
	free(image);
}

/* Runs at dlclose() and at exit. Unloading waits for kernels, which an exit must not do. */
void __cudaUnregisterFatBinary(struct image *image)
{
	if (READ_ONCE(exiting))
		return;
	pthread_rwlock_wrlock(&lock);
	remove_image_locked(image);
	pthread_rwlock_unlock(&lock);
}

static void note_exit(void)
{
	WRITE_ONCE(exiting, true);
}

static bool is_loaded_locked(const struct image *image)
{
	for (int device = 0; device < CUDART_MAX_DEVICES; device++)
		if (image->on[device].module)
			return true;
	return false;
}

static cudaError_t bind_locked(struct name *name, int device)
{
	struct mg_module *module = name->image->on[device].module;
	struct binding *binding = &name->on[device];
	enum mg_error ret;

	binding->kernel.arch = name->image->on[device].arch;
	if (name->kind == NAME_KERNEL)
		ret = mg_module_get_kernel(module, name->in_ptx, &binding->kernel.handle);
	else
		ret = mg_module_get_symbol(module, name->in_ptx, &binding->variable.address,
					   &binding->variable.size);
	if (!ret && name->kind == NAME_MANAGED)
		*(void **)name->host = binding->variable.address;
	binding->bound = !ret;
	return cudart_core(ret);
}

static cudaError_t load_locked(struct image *image, int device)
{
	cudaError_t ret = image->on[device].failure;

	if (ret)
		return cudart_fail(ret);
	if (image->on[device].module)
		return cudaSuccess;
	if (!is_loaded_locked(image))
		image->home = device;
	ret = cudart_load(image->units, image->nr_units, device, &image->on[device].module,
			  &image->on[device].arch);
	if (ret == cudaErrorInvalidPtx || ret == cudaErrorInvalidKernelImage ||
	    ret == cudaErrorNoKernelImageForDevice)
		image->on[device].failure = ret;
	if (ret)
		return ret;
	if (image->has_managed && image->home != device) {
		if (image->has_variables)
			mg_notice(
				"in a file with __managed__ variables, devices share its __device__ and __constant__ ones too");
		ret = cudart_core(mg_module_share_variables(image->on[device].module,
							    image->on[image->home].module));
	}
	/* Exit handlers run newest first, so this one comes before the image's own. */
	atexit(note_exit);
	for (struct name *name = image->names; name && !ret; name = name->next)
		if (name->kind == NAME_MANAGED)
			ret = bind_locked(name, device);
	return ret;
}

char __cudaInitModule(struct image *image)
{
	cudaError_t ret = cudaSuccess;
	int device;

	pthread_rwlock_wrlock(&lock);
	if (!is_loaded_locked(image))
		ret = cudart_current_device(&device) ?: load_locked(image, device);
	/* The program is about to touch them regardless. Let it live to see the error. */
	for (struct name *name = image->names; name && ret; name = name->next)
		if (name->kind == NAME_MANAGED && !*(void **)name->host)
			*(void **)name->host = must_have(calloc(1, name->managed_size));
	pthread_rwlock_unlock(&lock);
	return !ret;
}

/* The host knows a managed variable by its real address. */
static struct name *find_managed_locked(const void *address)
{
	for (struct image *image = images; image; image = image->next)
		for (struct name *name = image->names; name && image->has_managed;
		     name = name->next)
			if (name->kind == NAME_MANAGED && *(void **)name->host == address)
				return name;
	return NULL;
}

static struct name *find_locked(const void *host, bool is_kernel)
{
	struct name **found = tfind(&host, &names_by_host, compare_hosts);

	if (found)
		return ((*found)->kind == NAME_KERNEL) == is_kernel ? *found : NULL;
	return is_kernel || !host ? NULL : find_managed_locked(host);
}

static cudaError_t resolve_slowly(const void *host, bool is_kernel, int device,
				  struct binding *binding)
{
	struct name *name;
	cudaError_t ret;

	pthread_rwlock_wrlock(&lock);
	name = find_locked(host, is_kernel);
	if (name) {
		ret = load_locked(name->image, device) ?: bind_locked(name, device);
		*binding = name->on[device];
	} else {
		ret = cudart_fail(is_kernel ? cudaErrorInvalidResourceHandle :
					      cudaErrorInvalidSymbol);
	}
	pthread_rwlock_unlock(&lock);
	return ret;
}

static cudaError_t resolve(const void *host, bool is_kernel, struct binding *binding)
{
	struct name *name;
	int device;
	cudaError_t ret = cudart_current_device(&device);

	*binding = (struct binding){};
	if (ret)
		return ret;
	pthread_rwlock_rdlock(&lock);
	name = find_locked(host, is_kernel);
	if (name)
		*binding = name->on[device];
	pthread_rwlock_unlock(&lock);
	return likely(binding->bound) ? cudaSuccess :
					resolve_slowly(host, is_kernel, device, binding);
}

cudaError_t cudart_find_kernel(const void *function, struct cudart_kernel *kernel)
{
	struct binding binding;
	cudaError_t ret = resolve(function, true, &binding);

	*kernel = binding.kernel;
	return ret;
}

cudaError_t cudart_find_variable(const void *symbol, struct cudart_variable *variable)
{
	struct binding binding;
	cudaError_t ret = resolve(symbol, false, &binding);

	*variable = binding.variable;
	return ret;
}

const void *cudart_function_of(const struct mg_kernel *kernel)
{
	const void *function = NULL;

	pthread_rwlock_rdlock(&lock);
	for (const struct image *image = images; image; image = image->next)
		for (const struct name *name = image->names; name; name = name->next)
			for (int device = 0; device < CUDART_MAX_DEVICES; device++)
				if (name->kind == NAME_KERNEL && name->on[device].bound &&
				    name->on[device].kernel.handle == kernel)
					function = name->host;
	pthread_rwlock_unlock(&lock);
	return function;
}

struct image *cudart_add_library(char *text)
{
	struct image *image;

	pthread_rwlock_wrlock(&lock);
	image = add_image_locked();
	image->text = text;
	add_unit_locked(image, text);
	pthread_rwlock_unlock(&lock);
	return image;
}

static cudaError_t check_library_locked(const struct image *library)
{
	for (const struct image *image = images; image; image = image->next)
		if (image == library && image->text)
			return cudaSuccess;
	return cudart_fail(library ? cudaErrorInvalidResourceHandle : cudaErrorInvalidValue);
}

cudaError_t cudart_remove_library(struct image *library)
{
	cudaError_t ret;

	pthread_rwlock_wrlock(&lock);
	ret = check_library_locked(library);
	if (!ret)
		remove_image_locked(library);
	pthread_rwlock_unlock(&lock);
	return ret;
}

cudaError_t cudart_library_module(struct image *library, struct mg_module **module)
{
	cudaError_t ret;
	int device;

	pthread_rwlock_wrlock(&lock);
	ret = FIRST_ERROR(check_library_locked(library), cudart_current_device(&device),
			  load_locked(library, device));
	*module = ret ? NULL : library->on[device].module;
	pthread_rwlock_unlock(&lock);
	return ret;
}

/* With no stub to stand for it, its handle is the address of our copy of its name. */
cudaError_t cudart_library_kernel(struct image *library, const char *wanted, cudaKernel_t *kernel)
{
	const struct name *name;
	char *copy;

	pthread_rwlock_rdlock(&lock);
	for (name = library->names; name && strcmp(name->in_ptx, wanted) != 0; name = name->next)
		;
	pthread_rwlock_unlock(&lock);
	copy = name ? (char *)name->in_ptx : strdup(wanted);
	if (!copy)
		return cudart_fail(cudaErrorMemoryAllocation);
	if (!name)
		add_name(library, NAME_KERNEL, copy, copy, 0);
	*kernel = (cudaKernel_t)copy;
	return cudaSuccess;
}

static void forget_locked(struct image *image, int device)
{
	image->on[device].module = NULL;
	for (struct name *name = image->names; name; name = name->next)
		name->on[device].bound = false;
}

/* Its managed variables have gone with the device that had them. */
static void unload_everywhere_locked(struct image *image)
{
	for (int device = 0; device < CUDART_MAX_DEVICES; device++) {
		if (image->on[device].module)
			mg_module_unload(image->on[device].module);
		forget_locked(image, device);
	}
}

cudaError_t cudart_reset_and_unload(int device)
{
	cudaError_t ret;

	pthread_rwlock_wrlock(&lock);
	ret = cudart_core(mg_device_reset());
	for (struct image *image = images; image && !ret; image = image->next) {
		forget_locked(image, device);
		if (image->has_managed && image->home == device)
			unload_everywhere_locked(image);
	}
	pthread_rwlock_unlock(&lock);
	return ret;
}
