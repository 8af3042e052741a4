// SPDX-License-Identifier: MIT
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"
#include "tests/lib/test.h"

void connect_client(struct client *client)
{
	struct mg_vm_create space = { .base = BASE, .size = 1 << 30 };
	int aperture, lifeline;

	*client = (struct client){ .home.size = sizeof(*client->page) };
	CHECK_EQ(mg_dev_open(MG_MINOR_UVM, &client->uvm), 0);
	CHECK_EQ(mg_dev_open(0, &client->gpu), 0);
	CHECK_EQ(mg_dev_ioctl(client->uvm, MG_IOCTL_VM_CREATE, &space), 0);
	CHECK_EQ(mg_dev_ioctl(client->uvm, MG_IOCTL_ALLOC, &client->home), 0);
	client->channel =
		(struct mg_channel_create){ .token = space.token, .address = client->home.address };
	CHECK_EQ(mg_dev_ioctl(client->gpu, MG_IOCTL_CHANNEL_CREATE, &client->channel), 0);
	CHECK_EQ(mg_node_aperture(&aperture, &lifeline), 0);
	CHECK(ftruncate(aperture, 0) && errno == EPERM);
	client->page = mmap(NULL, client->home.size, PROT_READ | PROT_WRITE, MAP_SHARED, aperture,
			    client->home.offset);
	client->doorbell = mmap(NULL, MG_DOORBELL_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED,
				aperture, client->channel.doorbell_offset);
	CHECK(client->page != MAP_FAILED && client->doorbell != MAP_FAILED);
	close(aperture);
	close(lifeline);
}

void disconnect_client(struct client *client)
{
	munmap(client->page, client->home.size);
	munmap(client->doorbell, MG_DOORBELL_SIZE);
	mg_dev_close(client->gpu);
	mg_dev_close(client->uvm);
}
