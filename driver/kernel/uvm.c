// SPDX-License-Identifier: MIT
/* nvidia_uvm. Its device file is nvidia's code, but holds this module. Opening it loads it. */
#include "exports.h"
#include "uapi/kernel.h"

#define NAME "nvidia-uvm"

static struct file_operations fops __ro_after_init;

static int __init uvm_init(void)
{
	int ret;

	fops = mg_device_fops;
	fops.owner = THIS_MODULE;
	ret = __register_chrdev(MG_UVM_MAJOR, 0, 1, NAME, &fops);
	return ret ?: mg_module_attach(MG_HOLDER_UVM);
}
module_init(uvm_init);

static void __exit uvm_exit(void)
{
	__unregister_chrdev(MG_UVM_MAJOR, 0, 1, NAME);
	mg_module_detach(MG_HOLDER_UVM);
}
module_exit(uvm_exit);

MG_MODULE("mockgpu's unified memory");
MODULE_ALIAS("char-major-" __stringify(MG_UVM_MAJOR) "-0");
