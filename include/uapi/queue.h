/* SPDX-License-Identifier: MIT */
/*
 * A channel: the memory through which one process drives one GPU without system calls.
 *
 * The client writes a command into the ring, sets its valid word last, and moves the doorbell
 * past it. The device copies the command, checks the copy, and queues it on its stream. When it
 * has run, the device posts its number on that stream's fence. Streams run side by side.
 */
#ifndef MG_UAPI_QUEUE_H
#define MG_UAPI_QUEUE_H

#include <linux/types.h>

#define MG_RING_SIZE (256u << 10)
#define MG_PRINT_SIZE (8u << 20)
#define MG_MAX_STREAMS 1024u
#define MG_CMD_ALIGN 64u /* of each command's place in the ring; its body may wrap */
#define MG_MAX_CMD_SIZE (33u << 10)
#define MG_CMD_VALID 0x444c4156u

/* Opcode, the structure that follows the header, and whether more bytes may follow that. */
#define MG_OPCODES(X)                          \
	X(LAUNCH, launch, 1)                   \
	X(COPY, copy, 0)                       \
	X(WRITE, write, 1)                     \
	X(FILL, fill, 0)                       \
	X(TIMESTAMP, timestamp, 0)             \
	X(WAIT, wait, 0)                       \
	X(MODULE_LOAD, module_load, 0)         \
	X(MODULE_DESCRIBE, module_describe, 0) \
	X(MODULE_UNLOAD, module_unload, 0)     \
	X(KERNEL_LOAD, kernel_load, 0)         \
	X(ALIAS, alias, 0)                     \
	X(WATCH, watch, 0)                     \
	X(WAIT_VALUE, wait_value, 0)

#define MG_OPCODE_ID(opcode, body, has_tail) MG_OP_##opcode,
enum mg_opcode {
	MG_OP_NONE,
	MG_OPCODES(MG_OPCODE_ID) MG_NR_OPCODES
};

/* The runtime's own work, or a later piece of a copy: not a launch or copy of the program's. */
#define MG_CMD_INTERNAL 0x1u

/* A launch has three more fields in its header's flags. Each is 0 by default. */
#define MG_CMD_LAUNCH_HINTS 0xfff0u
#define MG_CMD_HINTS(urgency, cache, carveout) \
	((urgency) << 4 | (cache) << 7 | ((carveout) + 1) << 9)
#define MG_CMD_URGENCY(flags) ((flags) >> 4 & 7) /* its priority, negated */
#define MG_CMD_CACHE(flags) ((flags) >> 7 & 3) /* prefer: 1 shared memory, 2 L1, 3 both alike */
#define MG_CMD_CARVEOUT(flags) (((flags) >> 9 & 127) - 1) /* percent for shared memory, or -1 */

struct mg_cmd_header {
	__u32 valid;
	__u32 checksum; /* the low half of XXH3, from @opcode to the end of the command */
	__u16 opcode;
	__u16 flags;
	__u16 size; /* with this header */
	__u16 stream;
	__u64 seqno; /* counts the channel's commands from 1 */
};

/* All blocks are resident together. It needs @scratch. */
#define MG_CMD_COOPERATIVE 0x1u

/* The arguments follow, aligned to 16 within the command. */
struct mg_cmd_launch {
	__u64 segment; /* the module's variables */
	__u32 kernel; /* from KERNEL_LOAD, for this block shape */
	__u32 grid[3];
	__u32 block[3];
	__u32 dynamic_shared;
	__u32 stack_size;
	__u8 flags;
	__u8 cluster[3]; /* blocks in a cluster; all 0 if there are no clusters */
	__u64 scratch; /* see uapi/scratch.h; may be 0 */
};

struct mg_cmd_copy {
	__u64 to, from, size;
};

/* The bytes follow. */
struct mg_cmd_write {
	__u64 to;
};

struct mg_cmd_fill {
	__u64 to, size;
	__u32 byte;
	__u32 more_bytes; /* 1 or 3 if the pattern has that many more of @byte, lowest first */
};

/* Stores the device's clock, 8 bytes of nanoseconds. */
struct mg_cmd_timestamp {
	__u64 to;
};

/* Holds the stream until the fence word at @fence, of any channel, has reached @seqno. */
struct mg_cmd_wait {
	__u64 fence;
	__u64 seqno;
	__u32 salt; /* of the fence's channel: a damaged word releases nothing */
	__u32 pad;
};

#define MG_ALIAS_ALIGN 4096u

/* Kernels may use @size bytes at @start, outside the address space, for those at @target. */
struct mg_cmd_alias {
	__u64 start;
	__u64 size; /* 0 ends the alias */
	__u64 target;
};

enum mg_value_test {
	MG_VALUE_REACHED, /* counting round the end of its range */
	MG_VALUE_EQUAL,
	MG_VALUE_ANY_BIT,
	MG_VALUE_NOR, /* some bit is clear in both */
	MG_NR_VALUE_TESTS
};

/* Holds the stream until a word of 4 or 8 bytes passes a test against @value. */
struct mg_cmd_wait_value {
	__u64 word;
	__u64 value;
	__u32 size;
	__u32 test;
};

/* A load that fails says so here and leaves the channel working. */
struct mg_load_reply {
	__s32 status; /* 0, -ENOEXEC for bad PTX, or another -errno */
	__u32 handle;
	__u64 desc_size; /* of a module: see uapi/module.h */
	char message[1024];
};

struct mg_cmd_module_load {
	__u64 reply;
	__u64 ptx, size; /* one or more units, each ending in a NUL */
};

struct mg_cmd_module_describe {
	__u64 to;
	__u32 module;
	__u32 pad;
};

/* Unloads its kernels too. None of them may be queued or running. */
struct mg_cmd_module_unload {
	__u32 module;
	__u32 pad;
};

struct mg_cmd_kernel_load {
	__u64 reply;
	__u32 module;
	__u32 index;
	__u32 block[3];
	__u32 pad;
};

#define MG_WATCH_TRACE 0x1u /* see uapi/trace.h */

/* Before any load: all the channel's kernels are to be this variant. See uapi/report.h. */
struct mg_cmd_watch {
	__u64 ring;
	__u32 variant;
	__u32 flags;
	__u64 ledger; /* see uapi/check.h; may be 0 */
};

#define MG_OPCODE_BODY(opcode, body, has_tail) struct mg_cmd_##body body;
struct mg_cmd {
	struct mg_cmd_header header;
	union {
		MG_OPCODES(MG_OPCODE_BODY)
	};
};

#define MG_CMD_SIZE(body) (sizeof(struct mg_cmd_header) + sizeof(struct mg_cmd_##body))

struct mg_fence {
	__u64 word; /* by the device: 0, or mg_fence_word() of the stream's last finished command */
	__u64 wanted; /* by a client about to sleep: the lowest seqno that should wake it, or 0 */
};

#define MG_FENCE_CHECK_BITS 16

/* The check catches any one flipped bit, and a completion meant for an earlier channel. */
static inline __u64 mg_fence_word(__u64 seqno, __u32 salt)
{
	return seqno << MG_FENCE_CHECK_BITS | (__u16)(seqno ^ seqno >> 16 ^ seqno >> 32 ^ salt);
}

static inline __u64 mg_fence_seqno(__u64 word)
{
	return word >> MG_FENCE_CHECK_BITS;
}

static inline int mg_fence_is_sound(__u64 word, __u32 salt)
{
	return !word || word == mg_fence_word(mg_fence_seqno(word), salt);
}

static inline int mg_fence_has_reached(__u64 word, __u64 seqno, __u32 salt)
{
	return mg_fence_seqno(word) >= seqno && mg_fence_is_sound(word, salt);
}

/* Why the driver stopped a channel. The numbers are those of the CUDA runtime. */
enum mg_channel_error {
	MG_CHANNEL_OK = 0,
	MG_CHANNEL_NO_MEMORY = 2,
	MG_CHANNEL_ECC = 214,
	MG_CHANNEL_NVLINK = 220,
	MG_CHANNEL_ILLEGAL_ADDRESS = 700,
	MG_CHANNEL_TIMEOUT = 702,
	MG_CHANNEL_ASSERT = 710,
	MG_CHANNEL_STACK = 714,
	MG_CHANNEL_ILLEGAL_INSTRUCTION = 715,
	MG_CHANNEL_MISALIGNED = 716,
	MG_CHANNEL_INVALID_PC = 718,
	MG_CHANNEL_FAILURE = 719,
};

/* Before each text in the print ring, which pads it to a multiple of this structure's size. */
struct mg_print_record {
	__u32 size;
	__u32 is_error;
};

/* Positions count bytes from the channel's start and never wrap. Each writer has its own line. */
struct mg_channel_page {
	__u64 doorbell; /* by the client: the end of its last command */
	__u64 print_read;
	__u64 pad0[6];
	__u64 fetched; /* by the device: the ring is free up to here */
	__u64 pad1[7];
	__u32 error; /* by the driver, once, after it has logged the cause */
	__u32 wake; /* changes when sleepers should look again; they sleep on it */
	__u64 print_written;
	__u64 print_lost; /* texts that found the print ring full */
	__u64 pad2[5];
	struct mg_fence fences[MG_MAX_STREAMS];
	__u8 ring[MG_RING_SIZE];
	__u8 print[MG_PRINT_SIZE];
};

#define MG_DOORBELL_SIZE 4096u

/* One for each GPU, shared by its clients. */
struct mg_doorbell {
	__u32 asleep; /* nobody is watching the channels: after ringing, change @wake and wake it */
	__u32 wake;
	__u32 interrupts; /* by the driver: clients sleep where only an interrupt reaches them */
};

#endif
