// SPDX-License-Identifier: MIT
/* The character devices. An ioctl's number says how much to copy; the core knows the rest. */
#include <linux/pagemap.h>
#include <linux/poll.h>
#include <linux/uaccess.h>

#include "internal.h"
#include "uapi/kernel.h"

/* The open files of one GPU, or all the others. */
struct group {
	/** @lock: Guards @files. A GPU's is held while one of them enters or leaves the core. */
	struct mutex lock;
	struct list_head files;
};

struct open_file {
	struct list_head node;
	unsigned int minor;
	struct mg_task task;
	wait_queue_head_t readable;

	/** @lock: Read for a call on @core, and written to take that away. */
	struct rw_semaphore lock;
	struct mg_file *core;
};

static struct group groups[MG_MAX_GPUS + 1];
static u32 pid_to_trap;
static atomic_t nr_trapped;

static struct group *group_of(unsigned int minor)
{
	return &groups[min_t(unsigned int, minor, MG_MAX_GPUS)];
}

static int open(struct inode *inode, struct file *filp)
{
	struct open_file *file = kzalloc(sizeof(*file), GFP_KERNEL);
	struct group *group;
	int ret;

	if (!file)
		return -ENOMEM;
	file->minor = imajor(inode) == MG_UVM_MAJOR ? MG_MINOR_UVM : iminor(inode);
	file->task.pid = task_tgid_nr(current);
	get_task_comm(file->task.comm, current->group_leader);
	init_waitqueue_head(&file->readable);
	init_rwsem(&file->lock);

	group = group_of(file->minor);
	mutex_lock(&group->lock);
	ret = mg_file_open(mg_core, file->minor, &file->task, file, &file->core);
	if (!ret)
		list_add_tail(&file->node, &group->files);
	mutex_unlock(&group->lock);
	if (ret) {
		kfree(file);
		return ret;
	}
	filp->private_data = file;
	return nonseekable_open(inode, filp);
}

static void revoke(struct open_file *file)
{
	down_write(&file->lock);
	if (file->core)
		mg_file_release(file->core);
	file->core = NULL;
	up_write(&file->lock);
	wake_up_all(&file->readable);
}

static int release(struct inode *inode, struct file *filp)
{
	struct open_file *file = filp->private_data;
	struct group *group = group_of(file->minor);

	/* An address space may have to wait for a hung GPU, which must hold up nobody else. */
	if (file->minor >= MG_MAX_GPUS)
		revoke(file);
	mutex_lock(&group->lock);
	revoke(file);
	list_del(&file->node);
	mutex_unlock(&group->lock);
	kfree(file);
	return 0;
}

void mg_files_revoke(unsigned int minor)
{
	struct group *group = group_of(minor);
	struct open_file *file;

	mutex_lock(&group->lock);
	list_for_each_entry(file, &group->files, node)
		revoke(file);
	mutex_unlock(&group->lock);
}

static unsigned int add_user(struct mg_task *tasks, unsigned int count, const struct mg_task *task)
{
	for (unsigned int i = 0; i < count; i++)
		if (tasks[i].pid == task->pid)
			return count;
	if (count < MG_MAX_LISTED_USERS)
		tasks[count++] = *task;
	return count;
}

unsigned int mg_files_users(unsigned int minor, struct mg_task tasks[MG_MAX_LISTED_USERS])
{
	const struct open_file *file;
	unsigned int count = 0;

	for (struct group *group = groups; group < groups + ARRAY_SIZE(groups); group++) {
		mutex_lock(&group->lock);
		list_for_each_entry(file, &group->files, node)
			if (minor == MG_ANY_MINOR || minor == file->minor)
				count = add_user(tasks, count, &file->task);
		mutex_unlock(&group->lock);
	}
	return count;
}

void mg_files_trap(u32 pid)
{
	WRITE_ONCE(pid_to_trap, pid);
}

unsigned int mg_files_nr_trapped(void)
{
	return atomic_read(&nr_trapped);
}

static void __noreturn stay_until_reboot(void)
{
	atomic_inc(&nr_trapped);
	for (;;)
		schedule_timeout_uninterruptible(MAX_SCHEDULE_TIMEOUT);
}

int mg_files_call(struct mg_file *file, unsigned int command, void *argument)
{
	const struct mg_gpu_reset *reset = argument;
	int ret = mg_file_ioctl(file, command, argument);

	if (command == MG_IOCTL_GPU_RESET && ret != -ENOTTY)
		mg_note("%s", "reset %u", ret || reset->blockers ? "refused" : "remedy",
			reset->minor);
	return ret;
}

static int call(struct open_file *file, unsigned int command, void *argument)
{
	int ret;

	if (command == MG_IOCTL_SLEEP)
		return mg_ioctl_sleep(argument);
	if (command == MG_IOCTL_KICK)
		return mg_ioctl_kick(argument);
	if (command == MG_IOCTL_FREE && file->task.pid == READ_ONCE(pid_to_trap))
		stay_until_reboot();
	down_read(&file->lock);
	ret = file->core ? mg_files_call(file->core, command, argument) : -ENODEV;
	up_read(&file->lock);
	return ret;
}

static long ioctl(struct file *filp, unsigned int command, unsigned long address)
{
	bool takes = _IOC_DIR(command) & _IOC_WRITE, gives = _IOC_DIR(command) & _IOC_READ;
	void __user *user = (void __user *)address;
	size_t size = _IOC_SIZE(command);
	void *argument;
	int ret;

	if (_IOC_TYPE(command) != MG_IOCTL_TYPE || size > MG_MAX_IOCTL_SIZE)
		return -ENOTTY;
	argument = kzalloc(size, GFP_KERNEL);
	if (!argument)
		return -ENOMEM;
	/* A call whose answer could not be delivered is not made. */
	if ((takes && copy_from_user(argument, user, size)) ||
	    (gives && (!access_ok(user, size) || fault_in_safe_writeable(user, size))))
		ret = -EFAULT;
	else
		ret = call(filp->private_data, command, argument);
	if (!ret && gives && copy_to_user(user, argument, size))
		ret = -EFAULT;
	kfree(argument);
	return ret;
}

void mg_files_notify(void *host, void *cookie)
{
	wake_up_all(&((struct open_file *)cookie)->readable);
}

static __poll_t poll(struct file *filp, poll_table *table)
{
	struct open_file *file = filp->private_data;
	bool is_readable;

	poll_wait(filp, &file->readable, table);
	down_read(&file->lock);
	is_readable = !file->core || mg_file_is_readable(file->core);
	up_read(&file->lock);
	return is_readable ? EPOLLIN | EPOLLOUT : EPOLLOUT;
}

const struct file_operations mg_device_fops = {
	.owner = THIS_MODULE,
	.open = open,
	.release = release,
	.unlocked_ioctl = ioctl,
	.mmap = mg_aperture_mmap,
	.poll = poll,
};
EXPORT_SYMBOL(mg_device_fops);

void mg_files_prepare(void)
{
	for (struct group *group = groups; group < groups + ARRAY_SIZE(groups); group++) {
		mutex_init(&group->lock);
		INIT_LIST_HEAD(&group->files);
	}
}

int mg_files_init(void)
{
	return register_chrdev(MG_MAJOR, KBUILD_MODNAME, &mg_device_fops);
}

void mg_files_fini(void)
{
	unregister_chrdev(MG_MAJOR, KBUILD_MODNAME);
}
