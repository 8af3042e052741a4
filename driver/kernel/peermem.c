// SPDX-License-Identifier: MIT
/* nvidia_peermem, which does nothing but hold nvidia. */
#include "exports.h"

static int __init peermem_init(void)
{
	return mg_module_attach(MG_HOLDER_PEERMEM);
}
module_init(peermem_init);

static void __exit peermem_exit(void)
{
	mg_module_detach(MG_HOLDER_PEERMEM);
}
module_exit(peermem_exit);

MG_MODULE("mockgpu's peer memory");
