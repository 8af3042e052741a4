// SPDX-License-Identifier: MIT
/* A client that speaks the uapi itself, and badly. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"
#include "fixture.h"
#include "uapi/manage.h"
#include "util/checksum.h"
#include "util/futex.h"
#include "util/random.h"

static struct mg_cmd sound_command(const struct client *client)
{
	return (struct mg_cmd){
		.header = { .valid = MG_CMD_VALID,
			    .opcode = MG_OP_FILL,
			    .size = MG_CMD_SIZE(fill),
			    .seqno = 1 },
		.fill = { .to = client->home.address + offsetof(struct mg_channel_page, print),
			  .size = 4,
			  .byte = 7 },
	};
}

static void seal(struct mg_cmd *cmd)
{
	cmd->header.checksum = mg_cmd_checksum(
		cmd, min((size_t)max(cmd->header.size, (__u16)sizeof(cmd->header)), sizeof(*cmd)));
}

/* Returns the channel's error, or 0 once the command has run. */
static int submit(struct client *client, const struct mg_cmd *cmd, uint64_t doorbell)
{
	struct mg_channel_page *page = client->page;

	memcpy(page->ring, cmd, sizeof(*cmd));
	store_ordered(&page->doorbell, doorbell);
	mg_futex_wake(&client->doorbell->wake, 1);
	while (!load_ordered(&page->error) &&
	       !load_ordered(&page->fences[cmd->header.stream % MG_MAX_STREAMS].word))
		usleep(200);
	return page->error;
}

static void check_ioctls(const char *options)
{
	struct mg_alloc vram = { .size = 1 };
	struct client client;
	struct mg_dev *ctl;

	node_up(options);
	connect_client(&client);
	CHECK_EQ(mg_dev_open(MG_MINOR_CTL, &ctl), 0);
	CHECK_EQ(mg_dev_open(1, &(struct mg_dev *){ NULL }), -ENXIO);
	CHECK_EQ(mg_dev_ioctl(ctl, _IO(MG_IOCTL_TYPE, 0xff), NULL), -ENOTTY);
	CHECK_EQ(mg_dev_ioctl(ctl, MG_IOCTL_ALLOC, &vram), -ENOTTY);
	CHECK_EQ(mg_dev_ioctl(ctl, MG_IOCTL_GPU_INFO, &(struct mg_gpu_info){ .minor = ~0u }),
		 -ENXIO);
	CHECK_EQ(mg_dev_ioctl(ctl, MG_IOCTL_GPU_SET,
			      &(struct mg_gpu_set){ .setting = MG_NR_SETTINGS }),
		 -EINVAL);
	CHECK_EQ(mg_dev_ioctl(ctl, MG_IOCTL_EVENT_READ, &(struct mg_event_record){ 0 }), -EAGAIN);
	CHECK_EQ(mg_dev_ioctl(client.uvm, MG_IOCTL_VM_CREATE,
			      &(struct mg_vm_create){ BASE, MG_VM_ALIGN, 0 }),
		 -EEXIST);
	CHECK_EQ(mg_dev_ioctl(client.uvm, MG_IOCTL_ALLOC,
			      &(struct mg_alloc){ .size = 1, .flags = 1 }),
		 -EINVAL);
	CHECK_EQ(mg_dev_ioctl(client.uvm, MG_IOCTL_ALLOC, &(struct mg_alloc){ .size = ~0ull }),
		 -ENOMEM);
	CHECK_EQ(mg_dev_ioctl(client.uvm, MG_IOCTL_FREE, &(struct mg_free){ client.home.address }),
		 -EBUSY);
	CHECK_EQ(mg_dev_ioctl(client.gpu, MG_IOCTL_CHANNEL_CREATE, &client.channel), -EEXIST);
	CHECK_EQ(mg_dev_ioctl(client.gpu, MG_IOCTL_PEER, &(struct mg_peer){ 5, MG_PEER_FULL }),
		 -ENXIO);
	CHECK_EQ(mg_dev_ioctl(client.gpu, MG_IOCTL_ALLOC, &vram), 0);
	CHECK_EQ(mg_dev_ioctl(client.uvm, MG_IOCTL_FREE, &(struct mg_free){ vram.address }),
		 -EINVAL);
	CHECK_EQ(mg_dev_ioctl(client.gpu, MG_IOCTL_FREE, &(struct mg_free){ vram.address }), 0);

	CHECK_EQ(mg_dev_ioctl(ctl, MG_IOCTL_EVENT_SUBSCRIBE,
			      &(struct mg_event_subscribe){ 0, MG_EVENT_XID }),
		 0);
	CHECK_EQ(mg_dev_poll(ctl, 0), -ETIMEDOUT);
	SH("mockgpu inject firmware-halt,at=50ms");
	CHECK_EQ(mg_dev_poll(ctl, -1), 0);
	SH("mockgpu reboot");
	CHECK_EQ(mg_dev_ioctl(client.gpu, MG_IOCTL_ALLOC, &vram), -ENODEV);
	disconnect_client(&client);
	mg_dev_close(ctl);
	node_down();
}

TEST(uapi_ioctls_over_fuse)
{
	need_fuse();
	check_ioctls("");
}

TEST(uapi_ioctls_over_the_socket)
{
	check_ioctls("--set transport=socket");
}

static void check_refusal(struct client *client, struct mg_cmd *cmd, uint64_t doorbell,
			  const char *xid)
{
	CHECK_EQ(submit(client, cmd, doorbell), MG_CHANNEL_FAILURE);
	CHECK_HAS(SH("mockgpu log | tail -1"), xid);
	disconnect_client(client);
	connect_client(client);
	*cmd = sound_command(client);
}

TEST(uapi_garbage_fails_its_sender_alone)
{
	struct mg_random random = { .seed = 4 };
	struct client client;
	struct mg_cmd cmd;
	pid_t neighbour;

	node_up("");
	neighbour = job_start("job", 0, "check", "wait=go check");
	connect_client(&client);
	cmd = sound_command(&client);
	check_refusal(&client, &cmd, MG_CMD_ALIGN, "): 32, ");
	seal(&cmd);
	check_refusal(&client, &cmd, ~0ull, "): 32, ");
	cmd.header.opcode = 999;
	seal(&cmd);
	check_refusal(&client, &cmd, MG_CMD_ALIGN, "): 69, ");
	cmd.fill.size = ~0ull;
	cmd.fill.to = BASE - 1;
	seal(&cmd);
	check_refusal(&client, &cmd, MG_CMD_ALIGN, "): 31, ");
	seal(&cmd);
	CHECK_EQ(submit(&client, &cmd, MG_CMD_ALIGN), 0);
	CHECK_EQ(client.page->print[3], 7);

	for (int round = 0; round < 300; round++) {
		uint64_t *body = (uint64_t *)&cmd.launch;

		disconnect_client(&client);
		connect_client(&client);
		cmd = sound_command(&client);
		cmd.header.opcode = mg_random_next(&random) % MG_NR_OPCODES;
		cmd.header.size = sizeof(cmd.header) + mg_random_next(&random) % 7 * 8;
		for (size_t i = 0; i < sizeof(cmd.launch) / sizeof(*body); i++)
			body[i] = mg_random_next(&random) | 1ull << 62;
		seal(&cmd);
		CHECK_EQ(submit(&client, &cmd, ALIGN(cmd.header.size, MG_CMD_ALIGN)) ?:
				 cmd.header.opcode == MG_OP_WRITE ? MG_CHANNEL_FAILURE :
								    0,
			 MG_CHANNEL_FAILURE);
	}
	disconnect_client(&client);
	SH("touch go");
	CHECK_STR(job_finish("job", neighbour), "ok\n");
	node_down();
}
