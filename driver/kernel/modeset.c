// SPDX-License-Identifier: MIT
/* nvidia_modeset, through which nvidia_drm holds nvidia. */
#include "exports.h"

int mg_display_attach(void)
{
	return mg_module_attach(MG_HOLDER_DRM);
}
EXPORT_SYMBOL(mg_display_attach);

void mg_display_detach(void)
{
	mg_module_detach(MG_HOLDER_DRM);
}
EXPORT_SYMBOL(mg_display_detach);

static int __init modeset_init(void)
{
	return mg_module_attach(MG_HOLDER_MODESET);
}
module_init(modeset_init);

static void __exit modeset_exit(void)
{
	mg_module_detach(MG_HOLDER_MODESET);
}
module_exit(modeset_exit);

MG_MODULE("mockgpu's mode setting");
