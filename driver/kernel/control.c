// SPDX-License-Identifier: MIT
/* The node's calls: see control.h. Removing the file waits for those in progress. */
#include <linux/proc_fs.h>
#include <linux/uaccess.h>

#include "internal.h"

static struct proc_dir_entry *entry;
/* One call at a time. */
static DEFINE_MUTEX(lock);

/* A service that runs holds the module, as its open files would. */
static int switch_service(u32 service, bool on)
{
	if (service >= MG_NR_HOLDERS || mg_holder_types[service].is_module)
		return -EINVAL;
	if (on == !!(mg_holders(mg_core) & BIT(service)))
		return 0;
	if (on && !try_module_get(THIS_MODULE))
		return -ENXIO;
	if (on) {
		mg_holder_add(mg_core, service);
	} else {
		mg_holder_remove(mg_core, service);
		module_put(THIS_MODULE);
	}
	return 0;
}

static void set_version(char *version)
{
	char *in_sysfs = (char *)THIS_MODULE->version;

	version[MG_VERSION_SIZE - 1] = '\0';
	mg_driver_set_version(mg_core, version);
	strscpy(in_sysfs, version, sizeof(MG_DRIVER_VERSION));
}

static int call_nvidiactl(unsigned int command, void *argument)
{
	const struct mg_task task = { task_tgid_nr(current), "mockgpu" };
	struct mg_file *file;
	int ret = mg_file_open(mg_core, MG_MINOR_CTL, &task, NULL, &file);

	if (ret)
		return ret;
	ret = mg_files_call(file, command, argument);
	mg_file_release(file);
	return ret;
}

static int serve_locked(struct mg_control *call)
{
	switch (call->op) {
	case MG_CONTROL_DESCRIBE:
		mg_driver_describe(mg_core, &call->state);
		return 0;
	case MG_CONTROL_HOLD:
	case MG_CONTROL_RELEASE:
		return switch_service(call->number, call->op == MG_CONTROL_HOLD);
	case MG_CONTROL_SET_VERSION:
		set_version(call->text);
		return 0;
	case MG_CONTROL_CATCH_UP:
		mg_driver_catch_up(mg_core, call->number);
		return 0;
	case MG_CONTROL_PROBE_AGAIN:
		mg_pci_probe_again(call->number);
		return 0;
	case MG_CONTROL_USERS:
		return mg_files_users(call->number, call->users);
	case MG_CONTROL_IOCTL:
		/* That file has nobody to tell of events. */
		if (call->number == MG_IOCTL_EVENT_SUBSCRIBE)
			return -ENOTTY;
		return call_nvidiactl(call->number, call->argument);
	case MG_CONTROL_TRAP:
		mg_files_trap(call->number);
		return 0;
	case MG_CONTROL_NR_TRAPPED:
		return mg_files_nr_trapped();
	default:
		return -EINVAL;
	}
}

static long ioctl(struct file *file, unsigned int command, unsigned long address)
{
	void __user *user = (void __user *)address;
	struct mg_control *call;
	int ret;

	if (command != MG_IOCTL_CONTROL)
		return -ENOTTY;
	call = memdup_user(user, sizeof(*call));
	if (IS_ERR(call))
		return PTR_ERR(call);
	mutex_lock(&lock);
	ret = serve_locked(call);
	mutex_unlock(&lock);
	if (ret >= 0 && copy_to_user(user, call, sizeof(*call)))
		ret = -EFAULT;
	kfree(call);
	return ret;
}

static const struct proc_ops ops = { .proc_ioctl = ioctl, .proc_lseek = noop_llseek };

int mg_control_init(void)
{
	entry = proc_create(MG_CONTROL_NAME, 0600, NULL, &ops);
	return entry ? 0 : -ENOMEM;
}

void mg_control_fini(void)
{
	proc_remove(entry);
}
