/* SPDX-License-Identifier: MIT */
/* Copies that a group makes together. Each thread's share is done at once. */
#ifndef __MG_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H
#define __MG_COOPERATIVE_GROUPS_MEMCPY_ASYNC_H

#include "../cooperative_groups.h"

/* clang-format off */
namespace cooperative_groups {

template <class Group, class T>
__device__ void memcpy_async(const Group &group, T *to, size_t room, const T *from, size_t count)
{
	for (size_t i = group.thread_rank(); i < room && i < count; i += group.size())
		to[i] = from[i];
}

template <class Group> __device__ void memcpy_async(const Group &group, void *to, const void *from, size_t bytes)
{
	if (((size_t)to | (size_t)from | bytes) % 4)
		memcpy_async(group, (char *)to, bytes, (const char *)from, bytes);
	else
		memcpy_async(group, (int *)to, bytes / 4, (const int *)from, bytes / 4);
}

template <class Group> __device__ void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> __device__ void wait_prior(const Group &group) { group.sync(); }

}

#endif
