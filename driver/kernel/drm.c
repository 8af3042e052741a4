// SPDX-License-Identifier: MIT
/* nvidia_drm. It always keeps the GPUs from being reset, as the real one does with modeset=1. */
#include "exports.h"

static bool modeset = true;
module_param(modeset, bool, 0400);
MODULE_PARM_DESC(modeset, "Must be 1");

static int __init drm_init(void)
{
	return modeset ? mg_display_attach() : -EINVAL;
}
module_init(drm_init);

static void __exit drm_exit(void)
{
	mg_display_detach();
}
module_exit(drm_exit);

MG_MODULE("mockgpu's display");
