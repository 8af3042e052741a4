/* SPDX-License-Identifier: MIT */
/* Prefix sums over a tile or a coalesced group. */
#ifndef __MG_COOPERATIVE_GROUPS_SCAN_H
#define __MG_COOPERATIVE_GROUPS_SCAN_H

#include "reduce.h"

/* clang-format off */
namespace cooperative_groups {

template <class Group, class T, class Op = plus<T>>
__device__ T inclusive_scan(const Group &group, T value, Op op = {})
{
	for (unsigned delta = 1; delta < group.size(); delta *= 2) {
		T below = group.shfl_up(value, delta);

		if (group.thread_rank() >= delta)
			value = op(below, value);
	}
	return value;
}

template <class Group, class T, class Op = plus<T>>
__device__ T exclusive_scan(const Group &group, T value, Op op = {})
{
	T below = group.shfl_up(inclusive_scan(group, value, op), 1);

	return group.thread_rank() ? below : T{};
}

}

#endif
