// SPDX-License-Identifier: MIT
/* Memory and events that processes share. A handle holds the core's. */
#include "cudart.h"

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer)
{
	return cudart_core(mg_ipc_export_memory((struct mg_ipc_handle *)handle, pointer));
}

cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle, unsigned int flags)
{
	return FIRST_ERROR(
		cudart_require(flags <= cudaIpcMemLazyEnablePeerAccess),
		cudart_core(mg_ipc_open_memory(pointer, (struct mg_ipc_handle *)&handle)));
}

cudaError_t cudaIpcCloseMemHandle(void *pointer)
{
	return cudart_core(mg_ipc_close_memory(pointer));
}

cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *handle, cudaEvent_t event)
{
	return cudart_core(mg_ipc_export_event((struct mg_ipc_handle *)handle, CORE(event)));
}

cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *event, cudaIpcEventHandle_t handle)
{
	return cudart_core(mg_ipc_open_event(CORE(event), (struct mg_ipc_handle *)&handle));
}
