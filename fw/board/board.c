// SPDX-License-Identifier: MIT
/* The chassis, which holds the memory that boards share, and each board's power and thread. */
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>
#include <uuid/uuid.h>

#include "internal.h"

#define FLIP_POLL_NS NSEC_PER_MSEC
#define FLIP_PATIENCE_NS NSEC_PER_SEC
#define REGS_SIZE (64 << 10)

_Static_assert(sizeof(struct mg_regs) <= REGS_SIZE, "the registers must fit");

void mg_board_interrupt(struct mg_board *board)
{
	eventfd_write(board->wiring.interrupt, 1);
}

static void wake_thread(struct mg_board *board)
{
	eventfd_write(board->wiring.doorbells[MG_DOORBELL_BOARD], 1);
}

static void *run_board(void *data)
{
	struct mg_board *board = data;

	pthread_mutex_lock(&board->lock);
	while (!board->unplugging) {
		int64_t due = board->aperture < 0 ? INT64_MAX : mg_faults_run_timers(board);
		int64_t wait = min(max(due - mg_now_ns(), 0l),
				   board->firmware ? MG_SAMPLE_PERIOD_NS : INT64_MAX);
		struct timespec timeout = mg_timespec(wait);
		struct pollfd fds[] = {
			{ board->wiring.doorbells[MG_DOORBELL_BOARD], POLLIN, 0 },
			{ board->firmware_socket, POLLIN, 0 },
		};
		eventfd_t rings;

		pthread_mutex_unlock(&board->lock);
		ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL);
		if (fds[0].revents)
			eventfd_read(fds[0].fd, &rings);
		pthread_mutex_lock(&board->lock);
		if (fds[1].revents)
			mg_firmware_serve(board);
		mg_mailbox_serve(board);
	}
	mg_firmware_stop(board);
	pthread_mutex_unlock(&board->lock);
	return NULL;
}

/* What a reset does, and so any boot. */
int mg_board_restart(struct mg_board *board, enum mg_remedy remedy)
{
	struct mg_inforom *record = &board->record;
	int ret;

	mg_firmware_stop(board);
	mg_vram_scrub(board, 0, MG_VRAM_STRIDE);
	for (uint32_t i = 0; i < record->nr_rows; i++)
		if (record->rows[i].state == MG_ROW_PENDING)
			record->rows[i].state = MG_ROW_REMAPPED;
	WRITE_ONCE(board->regs->ecc_on, board->model->ecc && !(record->flags & MG_RECORD_ECC_OFF));
	board->sensors.settings = (struct mg_clock_settings){ 0 };
	mg_faults_remedy(board, remedy);
	ret = mg_record_store(board);
	mg_record_show(board);
	return ret;
}

int mg_board_boot(struct mg_board *board, enum mg_remedy remedy, int aperture, struct mg_why *why)
{
	int ret;

	pthread_mutex_lock(&board->lock);
	mg_firmware_stop(board);
	if (remedy == MG_REMEDY_REPLACE)
		mg_record_new(board);
	memset(board->regs, 0, sizeof(*board->regs));
	board->regs->id = board->model->pci_device << 16 | MG_PCI_VENDOR;
	board->regs->nr_nvlinks = board->chassis->config.nr_nvlinks;
	board->on_bus = true;
	board->aperture = aperture;
	board->driver_id = 0;
	mg_sensors_boot(board);
	ret = mg_board_restart(board, remedy);
	mg_faults_run_timers(board);
	pthread_mutex_unlock(&board->lock);
	return ret ? mg_fail(why, ret, "cannot write %s: %s", board->path, strerror(-ret)) : 0;
}

void mg_board_move(struct mg_board *board, int aperture)
{
	pthread_mutex_lock(&board->lock);
	mg_firmware_stop(board);
	board->aperture = aperture;
	board->driver_id = 0;
	pthread_mutex_unlock(&board->lock);
}

int mg_board_check_fault(struct mg_board *board, const struct mg_fault_spec *spec,
			 struct mg_why *why)
{
	const struct mg_fault_type *type = &mg_fault_types[spec->kind];

	if (type->flags & MG_FAULT_NEEDS_ECC && !board->model->ecc)
		return mg_fail(why, -EINVAL, "%s needs ECC memory, which the model %s lacks",
			       type->name, board->model->id);
	if (type->flags & MG_FAULT_NEEDS_ECC && !READ_ONCE(board->regs->ecc_on))
		return mg_fail(why, -EINVAL, "%s needs ECC, which is switched off on GPU %u",
			       type->name, board->minor);
	if (type->flags & MG_FAULT_NEEDS_NVLINK && !board->chassis->config.nr_nvlinks)
		return mg_fail(why, -EINVAL,
			       "%s needs NVLinks: two or more GPUs of a model that has them",
			       type->name);
	return 0;
}

int mg_board_inject(struct mg_board *board, const struct mg_fault_spec *spec, struct mg_why *why)
{
	int64_t deadline = mg_now_ns() + FLIP_PATIENCE_NS;
	int ret = mg_board_check_fault(board, spec, why);

	if (ret)
		return ret;
	pthread_mutex_lock(&board->lock);
	ret = mg_faults_add(board, spec, 0);
	mg_faults_run_timers(board);
	pthread_mutex_unlock(&board->lock);
	if (ret)
		return mg_fail(why, ret, "GPU %u has %d faults already, which is the limit",
			       board->minor, MG_MAX_INJECTED);
	wake_thread(board);
	while (READ_ONCE(board->silicon->flips_owed) && mg_now_ns() < deadline)
		mg_sleep_ns(FLIP_POLL_NS);
	return 0;
}

/* Writes the record if the disk refused its last change. */
int mg_board_flush(struct mg_board *board, struct mg_why *why)
{
	int ret;

	pthread_mutex_lock(&board->lock);
	ret = board->store_error ? mg_record_store(board) : 0;
	pthread_mutex_unlock(&board->lock);
	return ret ? mg_fail(why, ret,
			     "cannot write %s: %s; the change holds while the node is up, and is stored once there is room",
			     board->path, strerror(-ret)) :
		     0;
}

uint64_t mg_board_take_node_strikes(struct mg_board *board)
{
	uint64_t strikes;

	pthread_mutex_lock(&board->lock);
	strikes = board->node_strikes;
	board->node_strikes = 0;
	pthread_mutex_unlock(&board->lock);
	return strikes;
}

void mg_board_cure(struct mg_board *board, enum mg_fault_kind kind)
{
	pthread_mutex_lock(&board->lock);
	mg_faults_cure(board, kind);
	pthread_mutex_unlock(&board->lock);
}

json_t *mg_board_describe(struct mg_board *board)
{
	char uuid[4 + UUID_STR_LEN] = "GPU-";
	json_t *description;

	pthread_mutex_lock(&board->lock);
	uuid_unparse_lower(board->record.uuid, uuid + strlen(uuid));
	description = json_pack("{si ss ss ss sb so so}", "index", board->minor, "name",
				board->model->name, "uuid", uuid, "serial", board->record.serial,
				"on_bus", board->on_bus, "firmware_pid",
				board->firmware ? json_integer(board->firmware) : json_null(),
				"faults", mg_faults_describe(board));
	pthread_mutex_unlock(&board->lock);
	return description;
}

const struct mg_board_wiring *mg_board_wiring(const struct mg_board *board)
{
	return &board->wiring;
}

struct mg_board *mg_chassis_board(struct mg_chassis *chassis, unsigned int gpu)
{
	return chassis->boards[gpu];
}

/* Makes sparse memory, and maps it if @map is given. */
static int make_memory(const char *name, uint64_t size, int *fd, void *map)
{
	void *memory;

	*fd = memfd_create(name, MFD_CLOEXEC);
	if (*fd < 0 || ftruncate(*fd, size))
		return mg_errno();
	if (!map)
		return 0;
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, *fd, 0);
	if (memory == MAP_FAILED)
		return mg_errno();
	memcpy(map, &memory, sizeof(memory));
	return 0;
}

static void destroy_board(struct mg_board *board)
{
	if (board->has_thread) {
		pthread_mutex_lock(&board->lock);
		board->unplugging = true;
		pthread_mutex_unlock(&board->lock);
		wake_thread(board);
		pthread_join(board->thread, NULL);
	}
	if (board->store_error)
		mg_record_store(board);
	if (board->regs)
		munmap(board->regs, REGS_SIZE);
	close(board->regs_fd);
	close(board->wiring.interrupt);
	for (int i = 0; i < MG_NR_DOORBELLS; i++)
		close(board->wiring.doorbells[i]);
	free(board);
}

static int wire_board(struct mg_board *board)
{
	struct mg_board_wiring *wiring = &board->wiring;
	int ret = make_memory("mockgpu-regs", REGS_SIZE, &board->regs_fd, &board->regs);

	wiring->regs = board->regs;
	wiring->regs_fd = board->regs_fd;
	wiring->interrupt = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	ret = wiring->interrupt < 0 ? mg_errno() : ret;
	for (int i = 0; i < MG_NR_DOORBELLS; i++) {
		wiring->doorbells[i] = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
		ret = wiring->doorbells[i] < 0 ? mg_errno() : ret;
	}
	return ret;
}

static int add_board(struct mg_chassis *chassis, unsigned int minor, struct mg_why *why)
{
	const struct mg_chassis_config *config = &chassis->config;
	struct mg_board *board = calloc(1, sizeof(*board));
	int ret;

	if (!board)
		return mg_fail(why, -ENOMEM, "out of memory");
	chassis->boards[minor] = board;
	board->chassis = chassis;
	board->model = config->model;
	board->minor = minor;
	board->silicon = &chassis->silicon[minor];
	board->aperture = -1;
	board->firmware_socket = -1;
	board->random.seed = XXH3_64bits_withSeed(&minor, sizeof(minor), config->seed);
	board->silicon->first_sm = mg_random_next(&board->random) % board->model->sms;
	pthread_mutex_init(&board->lock, NULL);
	if (config->dir)
		snprintf(board->path, sizeof(board->path), "%s/gpu%u.json", config->dir, minor);
	ret = wire_board(board);
	if (ret)
		return mg_fail(why, ret, "cannot make GPU %u: %s", minor, strerror(-ret));
	ret = mg_record_load(board, why);
	if (ret)
		return ret;
	ret = -pthread_create(&board->thread, NULL, run_board, board);
	board->has_thread = !ret;
	return ret ? mg_fail(why, ret, "cannot start a thread: %s", strerror(-ret)) : 0;
}

void mg_chassis_destroy(struct mg_chassis *chassis)
{
	for (int i = 0; i < MG_MAX_GPUS; i++)
		if (chassis->boards[i])
			destroy_board(chassis->boards[i]);
	if (chassis->silicon)
		munmap(chassis->silicon, MG_MAX_GPUS * sizeof(*chassis->silicon));
	close(chassis->silicon_fd);
	close(chassis->vram);
	free(chassis);
}

int mg_chassis_create(const struct mg_chassis_config *config, struct mg_chassis **result,
		      struct mg_why *why)
{
	struct mg_chassis *chassis = calloc(1, sizeof(*chassis));
	int ret;

	if (!chassis)
		return mg_fail(why, -ENOMEM, "out of memory");
	chassis->config = *config;
	chassis->silicon_fd = -1;
	ret = make_memory("mockgpu-vram", config->nr_gpus * MG_VRAM_STRIDE, &chassis->vram, NULL);
	if (!ret)
		ret = make_memory("mockgpu-silicon", MG_MAX_GPUS * sizeof(*chassis->silicon),
				  &chassis->silicon_fd, &chassis->silicon);
	if (ret)
		mg_fail(why, 0, "cannot make the GPUs' memory: %s", strerror(-ret));
	for (unsigned int i = 0; !ret && i < config->nr_gpus; i++)
		ret = add_board(chassis, i, why);
	if (ret)
		mg_chassis_destroy(chassis);
	else
		*result = chassis;
	return ret;
}
