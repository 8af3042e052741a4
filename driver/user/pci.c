// SPDX-License-Identifier: MIT
/* The PCI bus: what its files show of each function, and what writing to them does. */
#include <linux/pci_regs.h>
#include <sys/eventfd.h>

#include "internal.h"
#include "tables/models.h"

#define CLASS_AND_REVISION 0x030200a1
#define SUBSYSTEM_DEVICE 0x16c1
#define EXPRESS 0x60 /* where that capability is */
#define BAR_SIZE (16ull << 20)
#define BAR_FLAGS (PCI_BASE_ADDRESS_MEM_TYPE_64 | PCI_BASE_ADDRESS_MEM_PREFETCH)
#define RESOURCE_FLAGS 0x14220c
#define NR_RESOURCES 7

static const struct mg_slot *slot_of(const struct mg_text *text)
{
	return &text->host->config.slots[text->index].pci;
}

static const struct mg_model *model_of(const struct mg_text *text)
{
	return mg_model_by_pci_device(slot_of(text)->pci_device_id);
}

static bool answers(const struct mg_slot *slot)
{
	return readl(&slot->regs->id) != MG_ALL_ONES;
}

/* Where its registers would be mapped. */
static u64 bar_of(const struct mg_text *text)
{
	return (0x200ull + text->index) << 36;
}

/* Off the bus, these read as all ones like the rest. */
static u32 link_generation(const struct mg_text *text)
{
	return readl(&slot_of(text)->regs->telemetry.pcie_generation) & PCI_EXP_LNKSTA_CLS;
}

static u32 link_width(const struct mg_text *text)
{
	return readl(&slot_of(text)->regs->telemetry.pcie_width) &
	       PCI_EXP_LNKSTA_NLW >> PCI_EXP_LNKSTA_NLW_SHIFT;
}

void mg_read_config(struct mg_text *text)
{
	const struct mg_model *model = model_of(text);
	const u32 words[PCI_CFG_SPACE_SIZE / sizeof(u32)] = {
		[PCI_VENDOR_ID / 4] = readl(&slot_of(text)->regs->id),
		[PCI_COMMAND / 4] =
			PCI_STATUS_CAP_LIST << 16 | PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER,
		[PCI_CLASS_REVISION / 4] = CLASS_AND_REVISION,
		[PCI_BASE_ADDRESS_0 / 4] = BAR_FLAGS,
		[PCI_BASE_ADDRESS_1 / 4] = bar_of(text) >> 32,
		[PCI_SUBSYSTEM_VENDOR_ID / 4] = SUBSYSTEM_DEVICE << 16 | MG_PCI_VENDOR,
		[PCI_CAPABILITY_LIST / 4] = EXPRESS,
		[PCI_INTERRUPT_LINE / 4] = 1 << 8,
		[EXPRESS / 4] = 2 << 16 | PCI_CAP_ID_EXP,
		[(EXPRESS + PCI_EXP_DEVCAP) / 4] = PCI_EXP_DEVCAP_FLR,
		[(EXPRESS + PCI_EXP_LNKCAP) / 4] =
			model->pcie_width << PCI_EXP_LNKSTA_NLW_SHIFT | model->pcie_generation,
		[(EXPRESS + PCI_EXP_LNKCTL) / 4] =
			(link_width(text) << PCI_EXP_LNKSTA_NLW_SHIFT | link_generation(text))
			<< 16,
	};

	text->length = sizeof(words);
	memcpy(text->bytes, words, sizeof(words));
	if (!answers(slot_of(text)))
		memset(text->bytes, 0xff, sizeof(words));
}

void mg_read_device(struct mg_text *text)
{
	mg_text_add(text, "0x%04x\n", slot_of(text)->pci_device_id);
}

void mg_read_subsystem_device(struct mg_text *text)
{
	mg_text_add(text, "0x%04x\n", SUBSYSTEM_DEVICE);
}

void mg_read_irq(struct mg_text *text)
{
	mg_text_add(text, "%u\n", MG_FIRST_IRQ + text->index);
}

void mg_read_resource(struct mg_text *text)
{
	for (int i = 0; i < NR_RESOURCES; i++)
		mg_text_add(text, "0x%016llx 0x%016llx 0x%016x\n", i ? 0 : bar_of(text),
			    i ? 0 : bar_of(text) + BAR_SIZE - 1, i ? 0 : RESOURCE_FLAGS);
}

static bool is_bound(const struct mg_text *text)
{
	return READ_ONCE(text->host->bound) & BIT(text->index);
}

void mg_read_uevent(struct mg_text *text)
{
	mg_text_add(text, "%sPCI_CLASS=%X\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=" MG_BDF_FORMAT "\n",
		    is_bound(text) ? "DRIVER=nvidia\n" : "", CLASS_AND_REVISION >> 8, MG_PCI_VENDOR,
		    slot_of(text)->pci_device_id, MG_BDF_ARGS(slot_of(text)));
}

static void add_speed(struct mg_text *text, u32 generation)
{
	static const char *const speeds[] = { "2.5", "5.0", "8.0", "16.0", "32.0" };

	if (generation - 1 < ARRAY_SIZE(speeds))
		mg_text_add(text, "%s GT/s PCIe\n", speeds[generation - 1]);
	else
		mg_text_add(text, "Unknown\n");
}

void mg_read_current_link_speed(struct mg_text *text)
{
	add_speed(text, link_generation(text));
}

void mg_read_max_link_speed(struct mg_text *text)
{
	add_speed(text, model_of(text)->pcie_generation);
}

void mg_read_current_link_width(struct mg_text *text)
{
	mg_text_add(text, "%u\n", link_width(text));
}

void mg_read_max_link_width(struct mg_text *text)
{
	mg_text_add(text, "%u\n", model_of(text)->pcie_width);
}

/* Returns 1 for a request to act, 0 for a 0, or -EINVAL. */
static int parse_switch(const struct mg_text *text)
{
	char *end;
	unsigned long value = strtoul(text->bytes, &end, 0);

	return end == text->bytes || (*end && strcmp(end, "\n") != 0) ? -EINVAL : value != 0;
}

static int parse_address(struct mg_text *text)
{
	text->bytes[strcspn(text->bytes, "\n")] = '\0';
	for (text->index = 0; text->index < text->host->config.nr_slots; text->index++) {
		char name[MG_NAME_SIZE];

		snprintf(name, sizeof(name), MG_BDF_FORMAT, MG_BDF_ARGS(slot_of(text)));
		if (text->host->enumerated & BIT(text->index) && !strcmp(name, text->bytes))
			return 0;
	}
	return -ENODEV;
}

static bool is_kept_by_persistenced(const struct mg_text *text)
{
	struct mg_driver *driver = text->host->driver;

	return mg_holders(driver) & BIT(MG_HOLDER_PERSISTENCED) &&
	       mg_held_gpus(driver, MG_HOLDER_PERSISTENCED) & BIT(text->index);
}

/* The driver complains once, and then holds the writer until the GPU has been let go. */
static int unbind(struct mg_text *text)
{
	char line[MG_LOG_LINE_SIZE];
	int ret = is_kept_by_persistenced(text) ? -EBUSY :
						  mg_driver_unbind(text->host->driver, text->index);

	if (ret != -EBUSY)
		return ret;
	snprintf(line, sizeof(line),
		 "NVRM: Attempting to remove device " MG_BDF_FORMAT " with non-zero usage count!",
		 MG_BDF_ARGS(slot_of(text)));
	if (!text->is_repeated)
		mg_host_log(text->host, MG_KERNEL_SOURCE, MG_LOG_ERROR, line);
	return -EINPROGRESS;
}

int mg_write_unbind(struct mg_text *text)
{
	int ret = parse_address(text) ?: unbind(text);

	if (!ret)
		mg_host_notef(text->host, ".remedy", "unbind %u", text->index);
	return ret;
}

int mg_write_bind(struct mg_text *text)
{
	return parse_address(text) ?: mg_driver_bind(text->host->driver, text->index);
}

int mg_write_remove(struct mg_text *text)
{
	int ret = parse_switch(text);

	if (ret <= 0)
		return ret;
	ret = is_bound(text) ? unbind(text) : 0;
	if (ret)
		return ret;
	WRITE_ONCE(text->host->enumerated, text->host->enumerated & ~BIT(text->index));
	mg_host_notef(text->host, ".remedy", "remove %u", text->index);
	return 0;
}

/* A function that is off the bus is not found again. */
int mg_write_rescan(struct mg_text *text)
{
	struct mg_host *host = text->host;
	int ret = parse_switch(text);

	if (ret <= 0)
		return ret;
	mg_host_note(host, ".remedy", "rescan");
	for (unsigned int minor = 0; minor < host->config.nr_slots; minor++) {
		if (host->enumerated & BIT(minor) || !answers(&host->config.slots[minor].pci))
			continue;
		WRITE_ONCE(host->enumerated, host->enumerated | BIT(minor));
		if (host->driver)
			mg_driver_bind(host->driver, minor);
	}
	return 0;
}

/* No driver is using the board's mailbox. */
static int reset_unbound(const struct mg_host_slot *slot)
{
	struct mg_mailbox *mailbox = &slot->pci.regs->mailbox[MG_DOORBELL_BOARD];
	u32 posted = readl(&mailbox->posted) + 1;

	if (!answers(&slot->pci))
		return -EIO;
	writel(MG_BOARD_RESET, &mailbox->op);
	writel(posted, &mailbox->posted);
	eventfd_write(slot->doorbells[MG_DOORBELL_BOARD], 1);
	while (readl(&mailbox->done) != posted && answers(&slot->pci))
		msleep(1);
	return answers(&slot->pci) ? 0 : -EIO;
}

int mg_write_reset(struct mg_text *text)
{
	struct mg_host *host = text->host;
	int ret;

	if (parse_switch(text) != 1)
		return -EINVAL;
	ret = is_bound(text) ? mg_driver_function_reset(host->driver, text->index) :
			       reset_unbound(&host->config.slots[text->index]);
	mg_host_notef(host, ret ? ".refused" : ".remedy", "reset %u", text->index);
	return ret;
}
