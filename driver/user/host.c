// SPDX-License-Identifier: MIT
/* Boots, the driver's loading and unloading, and what the driver asks of its host. */
#include <fcntl.h>
#include <limits.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

#include "internal.h"
#include "util/futex.h"

#define APERTURE_UNIT (1ull << 30)

static void on_interrupt(struct mg_source *source)
{
	struct mg_interrupt_line *line = container_of(source, struct mg_interrupt_line, source);
	eventfd_t count;

	pthread_mutex_lock(&line->host->lock);
	line->is_parked = line->host->is_lent;
	if (!line->is_parked) {
		eventfd_read(source->fd, &count);
		mg_loop_arm(source);
	}
	if (line->gpu)
		mg_gpu_interrupt(line->gpu);
	pthread_mutex_unlock(&line->host->lock);
}

/* Pinned memory is the host's own, so there can be no more of it. */
static u64 own_aperture_size(void)
{
	return ALIGN((u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), APERTURE_UNIT);
}

void mg_host_lend(struct mg_host *host, u64 size)
{
	pthread_mutex_lock(&host->lock);
	host->is_lent = size;
	host->next_aperture_size = size ?: own_aperture_size();
	memset(host->copiers, 0, sizeof(host->copiers));
	for (unsigned int i = 0; !size && i < host->config.nr_slots; i++) {
		if (host->interrupts[i].is_parked)
			mg_loop_arm(&host->interrupts[i].source);
		host->interrupts[i].is_parked = false;
	}
	pthread_mutex_unlock(&host->lock);
}

static void bind_interrupt(void *data, unsigned int minor, struct mg_gpu *gpu)
{
	struct mg_host *host = data;

	pthread_mutex_lock(&host->lock);
	host->interrupts[minor].gpu = gpu;
	pthread_mutex_unlock(&host->lock);
}

static void ring(void *data, unsigned int minor, enum mg_doorbell_id doorbell)
{
	const struct mg_host *host = data;

	eventfd_write(host->config.slots[minor].doorbells[doorbell], 1);
}

static void wake(void *data, u32 *word)
{
	mg_futex_wake(word, INT_MAX);
}

static void discard(void *data, u64 offset, u64 size)
{
	const struct mg_host *host = data;

	madvise(host->aperture + offset, size, MADV_REMOVE);
}

static void log_line(void *data, enum mg_log_level level, const char *line)
{
	mg_host_log(data, MG_KERNEL_SOURCE, level, line);
}

static void publish(void *data, u32 gpus, u32 holders)
{
	struct mg_host *host = data;

	WRITE_ONCE(host->bound, gpus);
	WRITE_ONCE(host->modules, holders | BIT(MG_MODULE_NVIDIA));
}

static void notify(void *data, void *cookie)
{
	struct mg_handle *handle = cookie;

	handle->notify(handle);
}

static const struct mg_host_ops ops = { bind_interrupt, ring,	 wake,	discard,
					log_line,	publish, notify };

static void drop_aperture(struct mg_host *host)
{
	if (host->aperture)
		munmap(host->aperture, host->aperture_size);
	host->aperture = NULL;
	close(host->aperture_fd);
}

int mg_host_boot(struct mg_host *host)
{
	int fd = memfd_create("mockgpu-aperture", MFD_CLOEXEC | MFD_ALLOW_SEALING), ret;
	u64 size = host->next_aperture_size;
	void *aperture = MAP_FAILED;

	/* Sealed, or a client could shrink it and bring SIGBUS on all the others. */
	if (fd >= 0 && !ftruncate(fd, size) &&
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		aperture = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (aperture == MAP_FAILED) {
		ret = mg_errno();
		close(fd);
		return ret;
	}
	pthread_mutex_lock(&host->lock);
	drop_aperture(host);
	host->aperture = aperture;
	host->aperture_size = size;
	host->aperture_fd = fd;
	pthread_mutex_unlock(&host->lock);
	mg_log_restart(&host->log);
	host->was_unloaded = false;
	WRITE_ONCE(host->enumerated, BIT(host->config.nr_slots) - 1);
	return fd;
}

int mg_host_load(struct mg_host *host)
{
	struct mg_driver_config config = {
		.ops = &ops,
		.host = host,
		.id = ++host->nr_loads,
		.aperture = host->aperture,
		.aperture_size = host->aperture_size,
		.has_fabric = host->config.has_fabric,
		.timeouts = host->config.timeouts,
		.nr_slots = host->config.nr_slots,
	};
	int ret;

	for (unsigned int i = 0; i < config.nr_slots; i++)
		config.slots[i] = host->config.slots[i].pci;
	pthread_rwlock_wrlock(&host->driver_lock);
	config.enumerated = host->enumerated;
	ret = mg_driver_load(&config, &host->driver);
	WRITE_ONCE(host->modules, ret ? 0 : BIT(MG_MODULE_NVIDIA));
	if (!ret && host->was_unloaded)
		mg_host_note(host, ".remedy", "reload");
	pthread_rwlock_unlock(&host->driver_lock);
	return ret;
}

static void unload_locked(struct mg_host *host)
{
	WRITE_ONCE(host->bound, 0);
	WRITE_ONCE(host->modules, 0);
	host->was_unloaded = true;
	mg_handles_revoke(host);
	mg_driver_unload(host->driver);
	host->driver = NULL;
}

static bool is_held(struct mg_host *host, u32 along)
{
	struct mg_task task;

	return mg_holders(host->driver) & ~along || mg_host_users(host, MG_ANY_MINOR, &task, 1);
}

int mg_host_unload(struct mg_host *host, u32 along)
{
	bool held;

	mg_host_settle(host);
	/* First without the lock, so that a refusal holds up no client. */
	if (is_held(host, along))
		return -EBUSY;
	pthread_rwlock_wrlock(&host->driver_lock);
	held = is_held(host, along);
	if (!held)
		unload_locked(host);
	pthread_rwlock_unlock(&host->driver_lock);
	return held ? -EBUSY : 0;
}

void mg_host_shut_down(struct mg_host *host)
{
	if (!host->driver)
		return;
	mg_driver_halt(host->driver);
	pthread_rwlock_wrlock(&host->driver_lock);
	unload_locked(host);
	pthread_rwlock_unlock(&host->driver_lock);
	mg_fuse_free_trapped(host);
}

void mg_host_probe_again(struct mg_host *host, unsigned int minor)
{
	mg_host_settle_gpu(host, minor);
	pthread_mutex_lock(&host->pci_lock);
	if (!mg_driver_unbind(host->driver, minor))
		mg_driver_bind(host->driver, minor);
	pthread_mutex_unlock(&host->pci_lock);
}

struct mg_driver *mg_host_driver(struct mg_host *host)
{
	return host->driver;
}

int mg_host_file_ioctl(struct mg_host *host, struct mg_file *file, unsigned int command,
		       void *argument)
{
	const struct mg_gpu_reset *reset = argument;
	int ret = mg_file_ioctl(file, command, argument);

	if (command == MG_IOCTL_GPU_RESET)
		mg_host_notef(host, ret || reset->blockers ? ".refused" : ".remedy", "reset %u",
			      reset->minor);
	return ret;
}

int mg_host_ioctl(struct mg_host *host, unsigned int command, void *argument)
{
	const struct mg_task task = { getpid(), "mockgpu" };
	struct mg_file *file;
	int ret = host->driver ? mg_file_open(host->driver, MG_MINOR_CTL, &task, NULL, &file) :
				 -ENXIO;

	if (ret)
		return ret;
	ret = mg_host_file_ioctl(host, file, command, argument);
	mg_file_release(file);
	return ret;
}

bool mg_host_has_fuse(const struct mg_host *host)
{
	return host->fuse;
}

static void init_host(struct mg_host *host, const struct mg_host_config *config)
{
	pthread_rwlockattr_t writer_first;

	host->config = *config;
	host->aperture_fd = -1;
	host->next_aperture_size = own_aperture_size();
	pthread_rwlockattr_init(&writer_first);
	pthread_rwlockattr_setkind_np(&writer_first, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
	pthread_rwlock_init(&host->driver_lock, &writer_first);
	pthread_mutex_init(&host->pci_lock, NULL);
	pthread_mutex_init(&host->lock, NULL);
	pthread_mutex_init(&host->log.lock, NULL);
	pthread_cond_init(&host->released, NULL);
	INIT_LIST_HEAD(&host->handles);
}

/* After a failure the process is to exit. */
int mg_host_create(const struct mg_host_config *config, struct mg_host **result, struct mg_why *why)
{
	struct mg_host *host = calloc(1, sizeof(*host));
	int ret;

	if (!host)
		return mg_fail(why, -ENOMEM, "out of memory");
	*result = host;
	init_host(host, config);
	ret = mg_loop_start() ?: mg_work_start();
	if (ret)
		return mg_fail(why, ret, "cannot start the driver's threads: %s", strerror(-ret));
	for (unsigned int i = 0; i < config->nr_slots; i++) {
		struct mg_interrupt_line *line = &host->interrupts[i];

		line->host = host;
		line->source = (struct mg_source){ .fd = config->slots[i].interrupt,
						   .ready = on_interrupt };
		mg_loop_arm(&line->source);
	}
	if (config->tries_fuse)
		mg_fuse_mount(host);
	ret = mg_sockets_listen(host);
	return ret ? mg_fail(why, ret, "cannot make a socket in %s: %s", config->dir,
			     strerror(-ret)) :
		     0;
}

void mg_host_destroy(struct mg_host *host)
{
	WRITE_ONCE(host->is_stopping, true);
	mg_host_shut_down(host);
	mg_host_settle(host);
	mg_loop_stop();
	mg_work_stop();
	mg_sockets_free(host);
	mg_fuse_unmount(host);
	drop_aperture(host);
	free(host);
}
