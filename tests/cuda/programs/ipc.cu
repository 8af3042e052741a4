// SPDX-License-Identifier: MIT
/* Two processes of one node. The exporter is a child, forked before either uses the GPU. */
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cases.h"

struct handles {
	cudaIpcMemHandle_t memory;
	cudaIpcEventHandle_t event;
	cudaMemPoolPtrExportData pooled;
	char pool_path[64];
};

static int peer;

__global__ void increment(char *byte)
{
	++*byte;
}

static void hold(void *)
{
	char go;

	EXPECT(read(peer, &go, 1) == 1);
}

static void tell(void)
{
	EXPECT(write(peer, "", 1) == 1);
}

/* It fills the memory when told, and at last ends with a record that is never reached. */
static void export_and_end(void)
{
	handles out;
	cudaEvent_t event;
	char *memory, *pooled;
	cudaMemPoolProps shareable = { cudaMemAllocationTypePinned,
				       cudaMemHandleTypePosixFileDescriptor,
				       { cudaMemLocationTypeDevice, 0 } };
	cudaMemPool_t pool;
	int file;

	for (int i = 0; i < 2; i++)
		OK(cudaMalloc(&memory, 1024));
	OK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
	OK(cudaIpcGetMemHandle(&out.memory, memory));
	OK(cudaIpcGetEventHandle(&out.event, event));
	OK(cudaMemPoolCreate(&pool, &shareable));
	OK(cudaMemPoolExportToShareableHandle(&file, pool, shareable.handleTypes, 0));
	snprintf(out.pool_path, sizeof(out.pool_path), "/proc/%d/fd/%d", getpid(), file);
	OK(cudaMallocFromPoolAsync((void **)&pooled, 8, pool, 0));
	OK(cudaMemPoolExportPointer(&out.pooled, pooled));
	OK(cudaLaunchHostFunc(0, hold, NULL));
	OK(cudaMemsetAsync(pooled, 9, 8));
	OK(cudaMemsetAsync(memory, 7, 1024));
	OK(cudaEventRecord(event));
	EXPECT(write(peer, &out, sizeof(out)) == sizeof(out));
	finish();
	OK(cudaLaunchHostFunc(0, [](void *) { pause(); }, NULL));
	OK(cudaEventRecord(event));
	hold(NULL);
	_exit(0);
}

CASE(outlives_the_exporter)
{
	int ends[2], status;
	cudaEvent_t event, brief;
	void *memory, *again, *pooled;
	cudaMemPool_t pool;
	char last;
	handles in;

	EXPECT(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	peer = ends[!fork()];
	if (peer == ends[1])
		export_and_end();
	EXPECT(read(peer, &in, sizeof(in)) == sizeof(in));
	OK(cudaSetDevice(1));
	OK(cudaIpcOpenMemHandle(&memory, in.memory, cudaIpcMemLazyEnablePeerAccess));
	OK(cudaIpcOpenMemHandle(&again, in.memory, cudaIpcMemLazyEnablePeerAccess));
	OK(cudaIpcOpenEventHandle(&event, in.event));
	EXPECT(again == memory && cudaEventQuery(event) == cudaErrorNotReady);
	OK(cudaIpcOpenEventHandle(&brief, in.event));
	OK(cudaStreamWaitEvent(0, brief));
	OK(cudaEventDestroy(brief));
	tell();
	OK(cudaMemcpy(&last, (char *)memory + 1023, 1, cudaMemcpyDeviceToHost));
	EXPECT(last == 7);
	OK(cudaMemPoolImportFromShareableHandle(&pool, (void *)(long)open(in.pool_path, O_RDONLY),
						cudaMemHandleTypePosixFileDescriptor, 0));
	OK(cudaMemPoolImportPointer(&pooled, pool, &in.pooled));
	increment<<<1, 1>>>((char *)pooled);
	OK(cudaMemcpy(&last, pooled, 1, cudaMemcpyDeviceToHost));
	EXPECT(last == 10);
	OK(cudaFreeAsync(pooled, 0));

	tell();
	EXPECT(wait(&status) > 0 && !status);
	OK(cudaEventSynchronize(event));
	OK(cudaIpcCloseMemHandle(memory));
	OK(cudaMemcpy(&last, memory, 1, cudaMemcpyDeviceToHost));
	EXPECT(last == 7);
	OK(cudaIpcCloseMemHandle(memory));
	EXPECT(cudaIpcOpenMemHandle(&memory, in.memory, 1) == cudaErrorInvalidResourceHandle);
}
