// SPDX-License-Identifier: MIT
/* /proc/driver/nvidia, whose text is the core's. */
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#include "internal.h"

static struct proc_dir_entry *top, *gpus;

static int show_version(struct seq_file *file, void *unused)
{
	char *text;
	size_t size = seq_get_buf(file, &text);

	seq_commit(file, mg_proc_version(mg_core, text, size));
	return 0;
}

static int show_information(struct seq_file *file, void *unused)
{
	char *text;
	size_t size = seq_get_buf(file, &text);

	seq_commit(file, mg_proc_information(mg_core, (uintptr_t)file->private, text, size));
	return 0;
}

struct proc_dir_entry *mg_procfs_add_gpu(const char *address, unsigned int minor)
{
	struct proc_dir_entry *folder = proc_mkdir(address, gpus);

	if (folder)
		proc_create_single_data("information", 0444, folder, show_information,
					(void *)(uintptr_t)minor);
	return folder;
}

int mg_procfs_init(void)
{
	top = proc_mkdir("driver/nvidia", NULL);
	if (!top)
		return -ENOMEM;
	gpus = proc_mkdir("gpus", top);
	if (gpus && proc_create_single("version", 0444, top, show_version))
		return 0;
	proc_remove(top);
	return -ENOMEM;
}

void mg_procfs_fini(void)
{
	proc_remove(top);
}
