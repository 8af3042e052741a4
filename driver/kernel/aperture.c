// SPDX-License-Identifier: MIT
/*
 * The aperture: a BAR of a function of its own, which the firmware has as plain memory. Our own
 * mapping lasts as long as the module, and clients' as long as they like, so none can fault.
 */
#include <linux/interrupt.h>
#include <linux/mm.h>
#include <linux/pfn_t.h>
#include <linux/uaccess.h>

#include "internal.h"
#include "uapi/kernel.h"
#include "uapi/queue.h"

#define NR_PAGES PHYS_PFN(MG_PLATFORM_OFFSET)
#define PAGES_PER_FAULT (MG_PAGE_SIZE / PAGE_SIZE)

static struct mg_function function;
static phys_addr_t start;
static u8 *memory;
static struct mg_platform *platform;
/* Guards the platform's mailbox. */
static DEFINE_MUTEX(discard_lock);
/* Read to ring the function; written to take it away. */
static DECLARE_RWSEM(function_lock);
static DECLARE_WAIT_QUEUE_HEAD(discarder);
static DECLARE_WAIT_QUEUE_HEAD(sleepers);
static atomic_t nr_wakes;

static bool ring(unsigned int vector)
{
	bool is_there;

	down_read(&function_lock);
	is_there = function.pdev;
	if (is_there)
		mg_function_ring(&function, vector);
	up_read(&function_lock);
	return is_there;
}

void mg_aperture_discard(void *host, u64 offset, u64 size)
{
	struct mg_mailbox *mailbox = &platform->discard;
	u32 posted;

	mutex_lock(&discard_lock);
	posted = mailbox->posted + 1;
	mailbox->args[0] = offset;
	mailbox->args[1] = size;
	/* Pairs with the host's load, before it reads the arguments. */
	smp_store_release(&mailbox->posted, posted);
	while (ring(MG_VECTOR_DISCARD) &&
	       !wait_event_timeout(discarder, READ_ONCE(mailbox->done) == posted, HZ))
		;
	mutex_unlock(&discard_lock);
}

static irqreturn_t on_interrupt(int irq, void *unused)
{
	wake_up(&discarder);
	return IRQ_HANDLED;
}

void mg_aperture_wake_all(void)
{
	atomic_inc(&nr_wakes);
	wake_up_all(&sleepers);
}

void mg_aperture_wake(void *host, u32 *word)
{
	atomic_inc((atomic_t *)word);
	mg_aperture_wake_all();
}

int mg_ioctl_sleep(void *argument)
{
	const struct mg_sleep *args = argument;
	/* Pairs with a waker, which changes the word first and this count after it. */
	int wakes = atomic_read_acquire(&nr_wakes);
	u32 word;

	if (get_user(word, (u32 __user *)u64_to_user_ptr(args->address)))
		return -EFAULT;
	if (word != args->seen)
		return 0;
	return wait_event_interruptible_timeout(sleepers, atomic_read(&nr_wakes) != wakes,
						msecs_to_jiffies(args->timeout_ms)) < 0 ?
		       -EINTR :
		       0;
}

int mg_ioctl_kick(void *argument)
{
	const struct mg_kick *args = argument;

	if (args->pad)
		return -EINVAL;
	if (args->minor >= min_t(u32, READ_ONCE(platform->nr_slots), MG_MAX_GPUS))
		return -ENXIO;
	return ring(MG_VECTOR_KICK + args->minor) ? 0 : -ENODEV;
}

/* Page by page, since a range that is remapped at once cannot be split, moved or doubled. */
static vm_fault_t fault(struct vm_fault *vmf)
{
	unsigned long address = vmf->address, page = vmf->pgoff;
	vm_fault_t ret = VM_FAULT_SIGBUS;

	while (page < NR_PAGES && address < vmf->vma->vm_end) {
		ret = vmf_insert_mixed(vmf->vma, address,
				       __pfn_to_pfn_t(PHYS_PFN(start) + page, PFN_DEV));
		address += PAGE_SIZE;
		if (ret != VM_FAULT_NOPAGE || !(++page % PAGES_PER_FAULT))
			break;
	}
	return ret;
}

static const struct vm_operations_struct vm_ops = { .fault = fault };

int mg_aperture_mmap(struct file *file, struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_SHARED) || vma_pages(vma) > NR_PAGES ||
	    vma->vm_pgoff > NR_PAGES - vma_pages(vma))
		return -EINVAL;
	/* A forked child gets none of it unasked, and so does not hold the module. */
	vma->vm_flags |= VM_MIXEDMAP | VM_DONTDUMP | VM_DONTCOPY;
	vma->vm_ops = &vm_ops;
	return 0;
}

/* One that was removed is not taken back before the next load: its BAR may have moved. */
static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	int ret;

	if (memory || pci_resource_len(pdev, MG_IVSHMEM_MEMORY_BAR) != MG_PLATFORM_BAR_SIZE)
		return -ENODEV;
	ret = mg_function_start(&function, pdev, on_interrupt);
	if (ret)
		return ret;
	start = pci_resource_start(pdev, MG_IVSHMEM_MEMORY_BAR);
	memory = memremap(start, MG_PLATFORM_BAR_SIZE, MEMREMAP_WB);
	if (!memory) {
		mg_function_stop(&function);
		return -ENOMEM;
	}
	return 0;
}

static void remove(struct pci_dev *pdev)
{
	if (mg_core)
		mg_driver_halt(mg_core);
	down_write(&function_lock);
	mg_function_stop(&function);
	up_write(&function_lock);
}

static struct pci_driver driver = {
	.name = "mockgpu-aperture",
	.id_table = mg_pci_ids,
	.probe = probe,
	.remove = remove,
	.driver.suppress_bind_attrs = true,
};

static void read_platform(struct mg_driver_config *config)
{
	config->id = ++platform->nr_loads;
	config->aperture = memory;
	config->aperture_size = MG_PLATFORM_OFFSET;
	config->has_fabric = platform->has_fabric;
	config->timeouts = (struct mg_timeouts){ platform->firmware_ms, platform->stall_ms,
						 platform->kernel_ms };
	config->nr_slots = min_t(u32, READ_ONCE(platform->nr_slots), MG_MAX_GPUS);
	for (unsigned int minor = 0; minor < config->nr_slots; minor++) {
		const struct mg_platform_slot *slot = &platform->slots[minor];

		config->slots[minor] = (struct mg_slot){ .pci_device_id = slot->pci_device_id,
							 .bus = slot->bus,
							 .device = slot->device };
		((struct mg_doorbell *)(memory + minor * MG_DOORBELL_SIZE))->interrupts = true;
	}
}

int mg_aperture_init(struct mg_driver_config *config)
{
	int ret = pci_register_driver(&driver);

	if (ret)
		return ret;
	if (!memory) {
		pr_err("NVRM: this is mockgpu's module, and runs only in the guest of 'mockgpu vm'\n");
		pci_unregister_driver(&driver);
		return -ENODEV;
	}
	platform = (struct mg_platform *)(memory + MG_PLATFORM_OFFSET);
	read_platform(config);
	return 0;
}

void mg_aperture_unbind(void)
{
	pci_unregister_driver(&driver);
}

void mg_aperture_fini(void)
{
	memunmap(memory);
}
