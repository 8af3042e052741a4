// SPDX-License-Identifier: MIT
/*
 * Whatever commands one client writes, another goes on working. Each begins as a sound command of
 * its opcode, and the input then changes bytes of it, before or after it gets its checksum.
 */
#include <unistd.h>

#include "fuzz.h"
#include "tests/node/client.h"
#include "tests/node/kernels.h"
#include "util/checksum.h"
#include "util/futex.h"

#define ROOM 192 /* for each command */
#define PATIENCE_US 20000 /* a command may rightly wait or run for ever */
#define PAUSE_US 100

#define SIZE_ROW(opcode, body, has_tail) [MG_OP_##opcode] = MG_CMD_SIZE(body) + 16 * (has_tail),
static const uint16_t sizes[] = { MG_OPCODES(SIZE_ROW) };

union slot {
	struct mg_cmd cmd;
	uint64_t words[ROOM / sizeof(uint64_t)];
	uint8_t bytes[ROOM];
};

/* The print ring serves as the client's memory: first PTX, then a reply, then data. */
#define REPLY 4096
#define DATA 8192

static uint64_t address_of(const struct client *client, size_t offset)
{
	return client->home.address + offsetof(struct mg_channel_page, print) + offset;
}

static union slot sound(const struct client *client, enum mg_opcode opcode, const uint32_t *handles)
{
	uint64_t data = address_of(client, DATA), reply = address_of(client, REPLY);
	union slot slot = { .words = { 0 } };
	struct mg_cmd *cmd = &slot.cmd;

	cmd->header =
		(struct mg_cmd_header){ MG_CMD_VALID, .opcode = opcode, .size = sizes[opcode] };
	switch (opcode) {
	case MG_OP_LAUNCH:
		cmd->launch = (struct mg_cmd_launch){ data, handles[1], { 3, 1, 1 }, { 40, 1, 1 } };
		cmd->header.size = ALIGN(MG_CMD_SIZE(launch), 16) + sizeof(data);
		slot.words[cmd->header.size / sizeof(data) - 1] = data;
		break;
	case MG_OP_COPY:
		cmd->copy = (struct mg_cmd_copy){ data, data + 4096, 100 };
		break;
	case MG_OP_FILL:
		cmd->fill = (struct mg_cmd_fill){ data, 100, 7 };
		break;
	case MG_OP_MODULE_LOAD:
		cmd->module_load = (struct mg_cmd_module_load){ reply, address_of(client, 0),
								sizeof(kernels_ptx) };
		break;
	case MG_OP_MODULE_DESCRIBE:
		cmd->module_describe = (struct mg_cmd_module_describe){ data, handles[0] };
		break;
	case MG_OP_MODULE_UNLOAD:
		cmd->module_unload.module = handles[0];
		break;
	case MG_OP_KERNEL_LOAD:
		cmd->kernel_load =
			(struct mg_cmd_kernel_load){ reply, handles[0], 0, { 40, 1, 1 } };
		break;
	default:
		/* The others begin with an address. */
		cmd->timestamp.to = data;
	}
	return slot;
}

static void post(struct client *client, union slot slot, struct input *input)
{
	struct mg_channel_page *page = client->page;
	unsigned int changes = take_bytes(input, 1);
	size_t size;

	slot.cmd.header.seqno = ++client->seqno;
	for (unsigned int i = 0; i < changes % 8; i++) {
		unsigned int at = take_bytes(input, 1) % (slot.cmd.header.size % ROOM + 1);

		slot.bytes[at] = take_bytes(input, 1);
	}
	size = min(max((size_t)slot.cmd.header.size, sizeof(slot.cmd.header)), sizeof(slot));
	slot.cmd.header.checksum = mg_cmd_checksum(&slot.cmd, size) ^ (changes == 0xff);
	for (size_t i = 0; i < size; i++)
		page->ring[(page->doorbell + i) % MG_RING_SIZE] = slot.bytes[i];
	store_ordered(&page->doorbell, page->doorbell + ALIGN(size, MG_CMD_ALIGN));
	mg_futex_wake(&client->doorbell->wake, 1);
}

static bool has_finished(const struct client *client)
{
	return load_ordered(&client->page->error) ||
	       mg_fence_seqno(load_ordered(&client->page->fences[0].word)) == client->seqno;
}

/* Returns the handle that a load gives. */
static uint32_t run_sound(struct client *client, enum mg_opcode opcode, const uint32_t *handles)
{
	const struct mg_load_reply *reply = (void *)(client->page->print + REPLY);

	post(client, sound(client, opcode, handles), &(struct input){ 0 });
	while (!has_finished(client))
		usleep(PAUSE_US);
	CHECK_EQ(client->page->error, 0);
	CHECK_EQ(reply->status, 0);
	return reply->handle;
}

void fuzz_one(const uint8_t *data, size_t size)
{
	struct input input = { data, data + size };
	static struct client bystander;
	uint32_t handles[2] = { 0 };
	struct client client;

	watch_node();
	if (!bystander.page)
		connect_client(&bystander);
	connect_client(&client);
	memcpy(client.page->print, kernels_ptx, sizeof(kernels_ptx));
	handles[0] = run_sound(&client, MG_OP_MODULE_LOAD, handles);
	handles[1] = run_sound(&client, MG_OP_KERNEL_LOAD, handles);
	while (input.at < input.end)
		post(&client,
		     sound(&client, 1 + take_bytes(&input, 1) % (MG_NR_OPCODES - 1), handles),
		     &input);
	for (int waited = 0; waited < PATIENCE_US && !has_finished(&client); waited += PAUSE_US)
		usleep(PAUSE_US);
	disconnect_client(&client);
	run_sound(&bystander, MG_OP_FILL, handles);
}
