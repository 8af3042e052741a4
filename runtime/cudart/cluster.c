// SPDX-License-Identifier: MIT
/* How large the clusters of a launch may be, and how many the device holds. */
#include "cudart.h"
#include "uapi/module.h"

#define PORTABLE_CLUSTER_BLOCKS 8

struct room {
	int blocks; /* on the whole device */
	unsigned int largest, required; /* blocks in a cluster; none is required if that is 0 */
};

static cudaError_t find_room(struct room *room, const void *function,
			     const cudaLaunchConfig_t *config)
{
	int device, has_clusters, sms,
		threads = (int)(config->blockDim.x * config->blockDim.y * config->blockDim.z);
	struct mg_kernel_layout layout;
	struct cudart_kernel kernel;
	cudaError_t ret = FIRST_ERROR(cudart_find_kernel(function, &kernel),
				      cudart_core(mg_kernel_get_layout(kernel.handle, &layout)),
				      cudart_current_device(&device));

	if (ret)
		return ret;
	ret = FIRST_ERROR(cudaDeviceGetAttribute(&has_clusters, cudaDevAttrClusterLaunch, device),
			  cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, device),
			  cudaOccupancyMaxActiveBlocksPerMultiprocessor(
				  &room->blocks, function, threads, config->dynamicSmemBytes));
	if (ret)
		return ret;
	room->blocks *= sms;
	room->largest =
		layout.allows_large_clusters ? MG_MAX_CLUSTER_BLOCKS : PORTABLE_CLUSTER_BLOCKS;
	room->largest *= has_clusters && room->blocks;
	room->required = layout.required_cluster[0] * layout.required_cluster[1] *
			 layout.required_cluster[2];
	return cudaSuccess;
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int *size, const void *function,
						 const cudaLaunchConfig_t *config)
{
	struct room room;
	cudaError_t ret;

	if (!size || !config)
		return cudart_fail(cudaErrorInvalidValue);
	ret = find_room(&room, function, config);
	if (!ret)
		*size = (int)(room.required ?: room.largest);
	return ret;
}

cudaError_t cudaOccupancyMaxActiveClusters(int *count, const void *function,
					   const cudaLaunchConfig_t *config)
{
	struct mg_launch_options options = { 0 };
	struct room room;
	cudaError_t ret;
	uint64_t size;

	if (!count || !config || (config->numAttrs && !config->attrs))
		return cudart_fail(cudaErrorInvalidValue);
	ret = find_room(&room, function, config);
	if (ret)
		return ret;
	for (unsigned int i = 0; i < config->numAttrs; i++)
		front_launch_attribute(config->attrs[i].id, &config->attrs[i].val, &options);
	size = (uint64_t)options.cluster.x * options.cluster.y * options.cluster.z ?: room.required;
	if (!size || (room.blocks && size > room.largest) ||
	    (room.required && size != room.required))
		return cudart_fail(cudaErrorInvalidClusterSize);
	*count = (int)(room.blocks / size);
	return cudaSuccess;
}
