// SPDX-License-Identifier: MIT
/* The module nvidia: loading and unloading it, and the modules that stand on it. */
#include "internal.h"

struct mg_driver *mg_core;

static void log_line(void *host, enum mg_log_level level, const char *line)
{
	printk(KERN_SOH "%d%s\n", level, line);
}

/* The kernel shows which GPUs are bound, and which modules are loaded, by itself. */
static void publish(void *host, u32 gpus, u32 holders)
{
}

static const struct mg_host_ops ops = {
	.bind_interrupt = mg_pci_bind_interrupt,
	.ring = mg_pci_ring,
	.wake = mg_aperture_wake,
	.discard = mg_aperture_discard,
	.log = log_line,
	.publish = publish,
	.notify = mg_files_notify,
};

int mg_module_attach(enum mg_holder module)
{
	mg_holder_add(mg_core, module);
	return 0;
}
EXPORT_SYMBOL(mg_module_attach);

void mg_module_detach(enum mg_holder module)
{
	WARN_ON(mg_holder_remove(mg_core, module));
	mg_note("module", "unload %s", mg_holder_types[module].name);
}
EXPORT_SYMBOL(mg_module_detach);

static int __init mg_init(void)
{
	static struct mg_driver_config config __initdata = { .ops = &ops };
	int ret = mg_aperture_init(&config);

	if (ret)
		return ret;
	mg_files_prepare();
	ret = mg_slots_init(&config);
	if (ret)
		goto err_unbind_aperture;
	ret = mg_driver_load(&config, &mg_core);
	if (ret)
		goto err_unbind_aperture;
	if (config.id > 1)
		mg_note("remedy", "reload");
	ret = mg_procfs_init();
	if (ret)
		goto err_unbind_aperture;
	ret = mg_pci_init();
	if (ret)
		goto err_remove_procfs;
	ret = mg_control_init();
	if (ret)
		goto err_unbind_gpus;
	ret = mg_files_init();
	if (ret)
		goto err_remove_control;
	return 0;

err_remove_control:
	mg_control_fini();
err_unbind_gpus:
	mg_pci_fini();
err_remove_procfs:
	mg_procfs_fini();
err_unbind_aperture:
	mg_aperture_unbind();
	if (mg_core)
		mg_driver_unload(mg_core);
	mg_slots_fini();
	mg_aperture_fini();
	return ret;
}
module_init(mg_init);

static void __exit mg_exit(void)
{
	mg_files_fini();
	mg_control_fini();
	mg_pci_fini();
	mg_procfs_fini();
	mg_aperture_unbind();
	mg_driver_unload(mg_core);
	mg_slots_fini();
	mg_aperture_fini();
	mg_note("module", "unload nvidia");
}
module_exit(mg_exit);

MG_MODULE("mockgpu's driver");
