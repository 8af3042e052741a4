/* SPDX-License-Identifier: MIT */
/* One board. Its thread serves the driver's mailbox, its firmware and its timers. */
#ifndef MG_FW_BOARD_INTERNAL_H
#define MG_FW_BOARD_INTERNAL_H

#include <limits.h>
#include <pthread.h>

#include "board.h"
#include "silicon.h"
#include "util/random.h"

#define MG_MAX_INJECTED 64

enum mg_fault_phase {
	MG_PHASE_SCHEDULED, /* its trigger has not come */
	MG_PHASE_ARMED, /* it strikes when it gets the chance */
	MG_PHASE_LATCHED,
};

struct mg_injected {
	struct mg_fault_spec spec; /* @when is absolute for a time, and counts down otherwise */
	enum mg_fault_phase phase;
	uint64_t strikes;
	uint64_t place; /* picks the link or row that it damages, the same each time */
	struct mg_random random;
};

struct mg_sample {
	int64_t time, sm_busy, copy_busy;
	uint64_t bytes[MG_NR_TRAFFICS];
};

struct mg_sensors {
	struct mg_clock_settings settings;
	struct mg_telemetry telemetry;
	struct mg_sample period_start;
	int64_t updated;
	double celsius, millijoules;
};

struct mg_chassis {
	struct mg_chassis_config config;
	int vram, silicon_fd;
	struct mg_silicon *silicon;
	struct mg_board *boards[MG_MAX_GPUS];
};

struct mg_board {
	struct mg_chassis *chassis;
	const struct mg_model *model;
	unsigned int minor;
	struct mg_board_wiring wiring;
	struct mg_regs *regs;
	struct mg_silicon *silicon;
	int regs_fd;
	char path[PATH_MAX]; /* of its record; empty if it keeps none */
	int store_error; /* while that file is behind */
	pthread_t thread;
	bool has_thread;

	/** @lock: Guards all below, and the board's writes to @regs and @silicon. */
	pthread_mutex_t lock;
	bool unplugging;
	bool on_bus;
	bool shows_damaged_record;
	int aperture;
	uint64_t driver_id;
	uint64_t node_strikes;
	pid_t firmware; /* 0 if it is not running */
	int firmware_socket;
	bool firmware_has_booted;
	struct mg_inforom record;
	struct mg_sensors sensors;
	struct mg_random random;
	unsigned int nr_faults;
	struct mg_injected faults[MG_MAX_INJECTED];
};

/* The driver may be reading, so registers are written a word at a time. */
static inline void mg_regs_write(void *to, const void *from, size_t size)
{
	for (size_t i = 0; i < size; i += sizeof(uint32_t)) {
		uint32_t word;

		memcpy(&word, (const char *)from + i, sizeof(word));
		WRITE_ONCE(*(uint32_t *)((char *)to + i), word);
	}
}

/* Every function below needs the board's lock. */

/* board.c */
void mg_board_interrupt(struct mg_board *board);
int mg_board_restart(struct mg_board *board, enum mg_remedy remedy);

/* mailbox.c */
void mg_mailbox_serve(struct mg_board *board);

/* faults.c */
int mg_faults_add(struct mg_board *board, const struct mg_fault_spec *spec, uint64_t place);
struct mg_verdict mg_faults_at(struct mg_board *board, enum mg_moment moment);
int64_t mg_faults_run_timers(struct mg_board *board);
void mg_faults_remedy(struct mg_board *board, enum mg_remedy remedy);
void mg_faults_cure(struct mg_board *board, enum mg_fault_kind kind);
void mg_faults_blame_hardware(struct mg_board *board, enum mg_fault_kind kind);
const struct mg_injected *mg_faults_latched(const struct mg_board *board, enum mg_fault_kind kind);
json_t *mg_faults_describe(const struct mg_board *board);

/* effects.c */
void mg_effects_strike(struct mg_board *board, struct mg_injected *fault, uint32_t times);
void mg_effects_update(struct mg_board *board);
void mg_effects_on_attach(struct mg_board *board);
void mg_effects_pay_flips(struct mg_board *board);
int mg_vram_scrub(struct mg_board *board, uint64_t address, uint64_t size);

/* process.c */
int mg_firmware_start(struct mg_board *board);
void mg_firmware_stop(struct mg_board *board);
void mg_firmware_serve(struct mg_board *board);
bool mg_firmware_is_ticking(const struct mg_board *board);

/* record.c */
void mg_record_new(struct mg_board *board);
int mg_record_load(struct mg_board *board, struct mg_why *why);
int mg_record_store(struct mg_board *board);
void mg_record_show(struct mg_board *board);

/* sensors.c */
#define MG_SAMPLE_PERIOD_NS (200 * NSEC_PER_MSEC)
void mg_sensors_boot(struct mg_board *board);
void mg_sensors_update(struct mg_board *board);

#endif
