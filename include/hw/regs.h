/* SPDX-License-Identifier: MIT */
/*
 * A GPU as its driver sees it: one page-aligned register file, two doorbells and one interrupt.
 * The registers are plain shared memory, so no access has a side effect. The interrupt carries
 * no cause: the device changes its registers first, and the driver looks at all of them.
 */
#ifndef MG_HW_REGS_H
#define MG_HW_REGS_H

#include "hw/page.h"
#include "hw/trap.h"
#include "uapi/manage.h"

/* What every register of a GPU that is off the bus reads as. */
#define MG_ALL_ONES 0xffffffffu

/* Each serves one mailbox. */
enum mg_doorbell_id {
	MG_DOORBELL_BOARD,
	MG_DOORBELL_FIRMWARE,
	MG_NR_DOORBELLS
};

#define MG_MAILBOX_ARGS 6

/* The driver fills in a request, changes @posted and rings; the device copies that to @done. */
struct mg_mailbox {
	__u32 posted;
	__u32 done;
	__u32 op;
	__s32 result; /* 0 or more, or -errno */
	__u64 args[MG_MAILBOX_ARGS];
};

/* The board answers these at once, whatever its firmware is doing. Their arguments follow. */
enum mg_board_op {
	MG_BOARD_ATTACH, /* an id of this load of the driver */
	MG_BOARD_RESET,
	MG_BOARD_FIRMWARE_START,
	MG_BOARD_FIRMWARE_STOP, /* once it is answered, the firmware touches no memory */
	MG_BOARD_FIRMWARE_PULSE, /* 1 if the firmware's core is ticking, however slowly */
	MG_BOARD_SCRUB, /* physical address, size */
	MG_BOARD_SAMPLE, /* refreshes the telemetry */
	MG_BOARD_SET_CLOCKS, /* takes them from their registers */
	/* These are answered once the InfoROM is safely stored. */
	MG_BOARD_RECORD_ECC, /* counter, how many more */
	MG_BOARD_RECORD_ROW, /* physical address, enum mg_row_state */
	MG_BOARD_RECORD_FLAGS, /* to set, to clear */
	MG_NR_BOARD_OPS
};

/* The admin queue. All but the first take a channel's id, then the arguments shown. */
enum mg_admin_op {
	MG_ADMIN_PING, /* also looks at every ring and fence, doorbell or none */
	MG_ADMIN_OPEN, /* aperture offset of its page, base and size of its addresses, salt */
	MG_ADMIN_CLOSE,
	MG_ADMIN_MAP, /* address, size, target, offset in the target, MG_MAP_ flags */
	MG_ADMIN_UNMAP, /* address, size */
	MG_ADMIN_EXPORT, /* peers are about to map its VRAM */
};

/* A mapping's target is a GPU's minor, or this. */
#define MG_TARGET_HOST MG_MAX_GPUS
#define MG_MAP_COPY_ONLY 0x1u

enum mg_firmware_state {
	MG_FIRMWARE_OFF,
	MG_FIRMWARE_BOOTING,
	MG_FIRMWARE_READY,
	MG_FIRMWARE_CRASHED,
	MG_FIRMWARE_HALTED,
};

/* These hold until a reset, whatever becomes of the driver. */
#define MG_STATUS_CHECK_FIRMWARE 0x1u /* the board has doubts about it: start it and ask */
#define MG_STATUS_UNCONTAINED 0x2u /* poison reached shared state, and all engines have stopped */
#define MG_STATUS_SRAM_POISON 0x4u

/* Row N lies in bank N % memory_banks. */
#define MG_ROW_SHIFT 11
#define MG_SPARES_PER_BANK 8

enum mg_row_state {
	MG_ROW_PENDING, /* the next reset remaps it */
	MG_ROW_REMAPPED,
	MG_ROW_FAILED, /* there was no spare for it */
};

struct mg_row {
	__u64 address;
	__u64 time;
	__u32 state;
	__u32 pad;
};

#define MG_RECORD_ECC_OFF 0x1u /* read at each reset */
#define MG_RECORD_REMAP_FAILED 0x2u
#define MG_RECORD_SRAM_THRESHOLD 0x4u

/* The board's lasting record. */
struct mg_inforom {
	__u32 crc; /* CRC-32 of the rest */
	__u32 flags;
	__u8 uuid[MG_UUID_SIZE];
	char serial[MG_SERIAL_SIZE];
	__u64 ecc[MG_NR_ECC_COUNTERS];
	__u32 nr_rows;
	__u32 pad;
	struct mg_row rows[MG_MAX_BAD_ROWS];
};

/* The firmware's account of one channel. */
struct mg_channel_regs {
	__u64 fetched; /* position in the ring */
	__u64 finished; /* commands */
	__u64 oldest_launch; /* the seqno of the one that has run longest; 0 if none runs */
	__u64 busy_ns;
	__u32 queued; /* fetched and not finished */
	__u32 full; /* it fetches no more until some finish */
	struct mg_trap trap; /* its kind is written last */
};

#define MG_HALT_WORDS 8

struct mg_regs {
	__u32 id; /* PCI device << 16 | vendor */
	__u32 status;
	__u32 firmware_state;
	__u32 crash_cause; /* the signal that ended the firmware, or 0x100 + its exit status */
	__u32 halt_words[MG_HALT_WORDS];
	__u32 nr_nvlinks;
	__u32 nvlinks_down;
	__u32 ecc_on;
	__u32 worn_bank; /* 1 + a bank whose spare rows have all failed; 0 if there is none */
	__u32 inforom_changes; /* counts changes that the driver did not ask for */
	__u32 pad;
	__u64 weak_row; /* an uncorrectable error that the scrubber found; the driver clears it */
	__u64 poison_address; /* with MG_STATUS_UNCONTAINED */
	__u32 ecc_events[MG_NR_ECC_COUNTERS];
	__u32 ecc_recorded[MG_NR_ECC_COUNTERS]; /* by the driver: how many of them it has counted */
	struct mg_mailbox mailbox[MG_NR_DOORBELLS];
	struct mg_clock_settings clocks; /* by the driver */
	struct mg_telemetry telemetry;
	struct mg_channel_regs channels[MG_MAX_CHANNELS];
	struct mg_inforom inforom;
};

/* The aperture starts with a struct mg_doorbell for each GPU, by minor. */
#define MG_APERTURE_RESERVED MG_PAGE_SIZE

#endif
