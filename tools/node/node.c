// SPDX-License-Identifier: MIT
/* Putting a node together, and its boots. */
#include "node.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include "hw/platform.h"
#include "protocol.h"
#include "util/tree.h"

void mg_node_cure(struct mg_node *node, enum mg_fault_kind kind)
{
	for (unsigned int gpu = 0; gpu < node->settings.nr_gpus; gpu++)
		mg_board_cure(mg_node_board(node, gpu), kind);
}

static int load_with(struct mg_node *node, u32 holders, struct mg_why *why)
{
	int ret = node->driver->load(node);

	if (ret)
		return mg_fail(why, ret, "cannot load the driver: %s", strerror(-ret));
	for (int holder = 0; holder < MG_NR_HOLDERS; holder++)
		if (holders & BIT(holder))
			node->driver->add_holder(node, holder);
	return 0;
}

int mg_node_load(struct mg_node *node, u32 holders, struct mg_why *why)
{
	int ret = load_with(node, holders, why);

	if (!ret)
		mg_node_cure(node, MG_FAULT_VERSION_MISMATCH);
	return ret;
}

static void name_boot(struct mg_node *node)
{
	const size_t room = sizeof("00000001");
	uuid_t random;

	if (!*node->boot_id) {
		uuid_generate_random(random);
		uuid_unparse_lower(random, node->boot_id);
	}
	snprintf(node->boot_id + sizeof(node->boot_id) - room, room, "%08x", node->boots);
}

static int begin_boot(struct mg_node *node, struct mg_why *why)
{
	int aperture = mg_host_boot(node->host);

	if (aperture < 0)
		return mg_fail(why, aperture, "cannot make the host's aperture: %s",
			       strerror(-aperture));
	node->aperture = aperture;
	node->boots++;
	name_boot(node);
	return 0;
}

static int finish_boot(struct mg_node *node, u32 holders, struct mg_why *why)
{
	int ret = mg_node_has_guest(node) ? mg_guest_boot(node, why) : 0;

	ret = ret ?: mg_node_load(node, holders, why);
	mg_services_sync(node);
	return ret;
}

/* A board that cannot store its record still boots, so that the node stays whole. */
static int boot_boards(struct mg_node *node, enum mg_remedy remedy, unsigned int replaced,
		       struct mg_why *why)
{
	int ret = begin_boot(node, why);

	if (ret)
		return ret;
	for (unsigned int gpu = 0; gpu < node->settings.nr_gpus; gpu++) {
		struct mg_board *board = mg_node_board(node, gpu);

		ret = mg_board_boot(board, gpu == replaced ? MG_REMEDY_REPLACE : remedy, node->aperture, why) ?:
			      ret;
		mg_board_take_node_strikes(board);
	}
	return ret;
}

static void shut_down(struct mg_node *node)
{
	mg_guest_halt(node);
	mg_node_kill_sandbox(node);
	mg_host_shut_down(node->host);
	mg_node_free_stuck(node);
	mg_node_reap_sandbox(node);
}

int mg_node_reboot(struct mg_node *node, enum mg_remedy remedy, unsigned int replaced,
		   struct mg_why *why)
{
	int ret;

	if (replaced != MG_NO_GPU)
		mg_host_notef(node->host, ".remedy", "replace %u", replaced);
	else if (node->boots)
		mg_host_note(node->host, ".remedy", mg_remedy_names[remedy]);
	shut_down(node);
	ret = boot_boards(node, remedy, replaced, why);
	return finish_boot(node, mg_services_unmasked(node, node->settings.holders), why) ?: ret;
}

static void choose_driver(struct mg_node *node)
{
	node->driver = *node->guest.folder ? &mg_guest_driver : &mg_own_driver;
	mg_host_lend(node->host, *node->guest.folder ? MG_PLATFORM_BAR_SIZE : 0);
}

/* The software is as it was, and so are its faults; but a stuck client ends with its machine. */
static int move(struct mg_node *node, const char *folder, const struct mg_driver_state *state,
		struct mg_why *why)
{
	int ret;

	shut_down(node);
	mg_node_cure(node, MG_FAULT_STUCK_CLIENT);
	mg_folder_drop_guest(node->dir);
	snprintf(node->guest.folder, sizeof(node->guest.folder), "%s", folder ?: "");
	choose_driver(node);
	ret = begin_boot(node, why);
	if (ret)
		return ret;
	for (unsigned int gpu = 0; gpu < node->settings.nr_gpus; gpu++)
		mg_board_move(mg_node_board(node, gpu), node->aperture);
	ret = folder ? mg_guest_boot(node, why) : 0;
	if (!ret && state->present) {
		ret = load_with(node, state->present, why);
		if (!ret)
			node->driver->set_version(node, state->version);
	}
	mg_services_sync(node);
	return ret;
}

int mg_node_move(struct mg_node *node, const char *folder, struct mg_why *why)
{
	struct mg_driver_state state = mg_node_driver(node);
	struct mg_task users[MG_MAX_LISTED_USERS];
	struct mg_why ignored;
	int ret;

	/* A guest that is off has no state to hand over, so the node starts as after a reboot. */
	if (mg_node_has_guest(node) && !node->guest.launcher)
		state = (struct mg_driver_state){ .present = mg_services_unmasked(
								     node, node->settings.holders) |
							     BIT(MG_MODULE_NVIDIA),
						  .version = MG_DRIVER_VERSION };
	mg_host_settle(node->host);
	if (folder && node->driver->users(node, MG_ANY_MINOR, users))
		return mg_fail(why, -EBUSY,
			       "no guest can have the node's GPUs while process %u is using them",
			       users[0].pid);
	ret = move(node, folder, &state, why);
	if (ret && folder)
		move(node, NULL, &state, &ignored);
	return ret;
}

static int build_chassis(struct mg_node *node, struct mg_why *why)
{
	static char firmware[PATH_MAX];
	const struct mg_settings *settings = &node->settings;
	const struct mg_chassis_config config = {
		.model = settings->model,
		.nr_gpus = settings->nr_gpus,
		.nr_nvlinks = settings->has_nvlinks && settings->nr_gpus > 1 ?
				      settings->model->nvlinks :
				      0,
		.seed = settings->seed,
		.dir = node->is_lasting ? node->dir : NULL,
		.firmware = firmware,
		.node_event = node->event,
	};

	if (mg_tree_path(firmware, MG_SELF, 1, "mockgpu-fw") || access(firmware, X_OK))
		return mg_fail(why, -ENOENT, "cannot run the firmware, %s: %m", firmware);
	return mg_chassis_create(&config, &node->chassis, why);
}

static int build_host(struct mg_node *node, struct mg_why *why)
{
	const struct mg_settings *settings = &node->settings;
	struct mg_host_config config = {
		.dir = node->dir,
		.tries_fuse = settings->tries_fuse && !*node->guest.folder,
		.has_fabric = node->has_fabric,
		.timeouts = settings->timeouts,
		.nr_slots = settings->nr_gpus,
	};

	for (unsigned int gpu = 0; gpu < settings->nr_gpus; gpu++) {
		const struct mg_board_wiring *wiring = mg_board_wiring(mg_node_board(node, gpu));
		struct mg_host_slot *slot = &config.slots[gpu];

		slot->pci = settings->slots[gpu];
		slot->pci.regs = wiring->regs;
		slot->interrupt = wiring->interrupt;
		memcpy(slot->doorbells, wiring->doorbells, sizeof(slot->doorbells));
	}
	return mg_host_create(&config, &node->host, why);
}

/* After a failure the process is to exit. */
int mg_node_start(struct mg_node *node, struct mg_why *why)
{
	const struct mg_settings *settings = &node->settings;
	int ret;

	node->has_fabric = settings->holders & BIT(MG_HOLDER_FABRIC_MANAGER);
	node->event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (node->event < 0)
		return mg_fail(why, mg_errno(), "cannot start the node: %m");
	ret = build_chassis(node, why) ?: build_host(node, why);
	if (!ret)
		choose_driver(node);
	ret = ret ?: mg_system_start(node, why);
	ret = ret ?: mg_node_reboot(node, MG_REMEDY_COLD, MG_NO_GPU, why);
	for (unsigned int i = 0; !ret && i < settings->nr_faults; i++)
		ret = mg_node_inject(node, &settings->faults[i], why);
	return ret;
}

void mg_node_stop(struct mg_node *node)
{
	shut_down(node);
	mg_host_destroy(node->host);
	mg_chassis_destroy(node->chassis);
	close(node->event);
}
