/* SPDX-License-Identifier: MIT */
/* Cooperative groups: the grid, the block, its tiles of up to a warp, and sets of lanes. */
#ifndef __MG_COOPERATIVE_GROUPS_H
#define __MG_COOPERATIVE_GROUPS_H

#include "cuda_runtime.h"

/* clang-format off */
namespace cooperative_groups {

namespace detail {
inline __device__ unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }
inline __device__ unsigned block_rank()
{
	return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
inline __device__ unsigned lane() { return block_rank() % 32; }
inline __device__ unsigned lowest(unsigned count) { return count < 32 ? (1u << count) - 1 : ~0u; }

/* The lane of the member of @lanes that has @rank. */
inline __device__ unsigned lane_of(unsigned lanes, unsigned rank)
{
	for (; rank; rank--)
		lanes &= lanes - 1;
	return __ffs(lanes) - 1;
}

/* Moves a value of any type, a word at a time. */
template <class T, class Move> __device__ T by_words(T value, Move move)
{
	int words[(sizeof(T) + 3) / 4] = {};

	__builtin_memcpy(words, &value, sizeof(T));
	for (int &word : words)
		word = move(word);
	__builtin_memcpy(&value, words, sizeof(T));
	return value;
}
}

/* Some lanes of this thread's warp, or with none, its whole block. */
class thread_group {
public:
	unsigned __lanes;

	__device__ unsigned num_threads() const { return __lanes ? __popc(__lanes) : detail::block_size(); }
	__device__ unsigned size() const { return num_threads(); }
	__device__ unsigned thread_rank() const
	{
		return __lanes ? __popc(__lanes & detail::lowest(detail::lane())) : detail::block_rank();
	}
	__device__ void sync() const { __lanes ? __syncwarp(__lanes) : __syncthreads(); }
};

class thread_block : public thread_group {
public:
	__device__ thread_block() : thread_group{ 0 } {}
	static __device__ void sync() { __syncthreads(); }
	static __device__ unsigned num_threads() { return detail::block_size(); }
	static __device__ unsigned size() { return num_threads(); }
	static __device__ unsigned thread_rank() { return detail::block_rank(); }
	static __device__ dim3 group_index() { return blockIdx; }
	static __device__ dim3 thread_index() { return threadIdx; }
	static __device__ dim3 dim_threads() { return blockDim; }
	static __device__ dim3 group_dim() { return blockDim; }
};

class grid_group {
	/* A cooperative launch gives the grid two words, of which the second is for barriers. */
	static __device__ unsigned *workspace()
	{
		unsigned high, low;

		__asm__("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
		return (unsigned *)__mg_join(high, low);
	}

public:
	static __device__ bool is_valid() { return workspace(); }
	static __device__ dim3 dim_blocks() { return gridDim; }
	static __device__ dim3 group_dim() { return gridDim; }
	static __device__ dim3 block_index() { return blockIdx; }
	static __device__ __mg_u64 num_blocks() { return (__mg_u64)gridDim.x * gridDim.y * gridDim.z; }
	static __device__ __mg_u64 block_rank()
	{
		return blockIdx.x + gridDim.x * (blockIdx.y + (__mg_u64)gridDim.y * blockIdx.z);
	}
	static __device__ __mg_u64 num_threads() { return num_blocks() * detail::block_size(); }
	static __device__ __mg_u64 size() { return num_threads(); }
	static __device__ __mg_u64 thread_rank() { return block_rank() * detail::block_size() + detail::block_rank(); }

	/* The word's low half counts arrivals. The last one empties it, and steps the high half. */
	static __device__ void sync()
	{
		if (!is_valid())
			__trap();
		__syncthreads();
		if (!detail::block_rank()) {
			unsigned *word = workspace() + 1;

			__threadfence();
			unsigned seen = atomicAdd(word, 1);

			if ((seen & 0xffff) == num_blocks() - 1)
				atomicAdd(word, 0x10000 - (unsigned)num_blocks());
			while (*(volatile unsigned *)word >> 16 == seen >> 16)
				;
			__threadfence();
		}
		__syncthreads();
	}
};

class coalesced_group : public thread_group {
public:
	__device__ explicit coalesced_group(unsigned lanes) : thread_group{ lanes } {}
	__device__ void sync() const { __syncwarp(__lanes); }
	__device__ int any(int predicate) const { return __any_sync(__lanes, predicate); }
	__device__ int all(int predicate) const { return __all_sync(__lanes, predicate); }
	__device__ unsigned ballot(int predicate) const
	{
		return __reduce(predicate ? 1u << thread_rank() : 0, [](unsigned a, unsigned b) { return a | b; });
	}
	template <class T> __device__ unsigned match_any(T value) const
	{
		unsigned lanes = __match_any_sync(__lanes, value), ranks = 0;

		for (; lanes; lanes &= lanes - 1)
			ranks |= 1u << __popc(__lanes & detail::lowest(__ffs(lanes) - 1));
		return ranks;
	}
	template <class T> __device__ unsigned match_all(T value, int &all) const
	{
		return __match_all_sync(__lanes, value, &all) ? detail::lowest(size()) : 0;
	}
	template <class T> __device__ T shfl(T value, unsigned rank) const
	{
		unsigned lane = detail::lane_of(__lanes, rank % size());

		return detail::by_words(value, [&](int word) { return __shfl_sync(__lanes, word, lane); });
	}
	template <class T> __device__ T shfl_up(T value, unsigned delta) const
	{
		return shfl(value, thread_rank() - (thread_rank() >= delta ? delta : 0));
	}
	template <class T> __device__ T shfl_down(T value, unsigned delta) const
	{
		return shfl(value, thread_rank() + (thread_rank() + delta < size() ? delta : 0));
	}
	template <class T, class Op> __device__ T __reduce(T value, Op op) const
	{
		for (unsigned delta = 1; delta < size(); delta *= 2) {
			T above = shfl_down(value, delta);

			if (thread_rank() + delta < size())
				value = op(value, above);
		}
		return shfl(value, 0);
	}
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public thread_group {
	static_assert(Size && Size <= 32 && !(Size & (Size - 1)), "mockgpu-cc has tiles of 1, 2, 4, 8, 16 or 32 threads");
	unsigned rank_in_parent, parent_size;

	static __device__ unsigned first_lane() { return detail::lane() / Size * Size; }

public:
	__device__ thread_block_tile(unsigned rank, unsigned threads)
		: thread_group{ detail::lowest(Size) << first_lane() }, rank_in_parent(rank), parent_size(threads) {}
	static constexpr __device__ unsigned num_threads() { return Size; }
	static constexpr __device__ unsigned size() { return Size; }
	static __device__ unsigned thread_rank() { return detail::lane() % Size; }
	__device__ unsigned meta_group_rank() const { return rank_in_parent / Size; }
	__device__ unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
	__device__ void sync() const { __syncwarp(__lanes); }
	__device__ int any(int predicate) const { return __any_sync(__lanes, predicate); }
	__device__ int all(int predicate) const { return __all_sync(__lanes, predicate); }
	__device__ unsigned ballot(int predicate) const
	{
		return (__ballot_sync(__lanes, predicate) & __lanes) >> first_lane();
	}
	template <class T> __device__ unsigned match_any(T value) const
	{
		return __match_any_sync(__lanes, value) >> first_lane();
	}
	template <class T> __device__ unsigned match_all(T value, int &all) const
	{
		return __match_all_sync(__lanes, value, &all) >> first_lane();
	}
#define __MG_TILE_SHUFFLE(name)                                                                            \
	template <class T> __device__ T name(T value, unsigned n) const                                    \
	{                                                                                                  \
		return detail::by_words(value, [&](int word) { return __##name##_sync(__lanes, word, n, Size); }); \
	}
	__MG_TILE_SHUFFLE(shfl) __MG_TILE_SHUFFLE(shfl_up) __MG_TILE_SHUFFLE(shfl_down) __MG_TILE_SHUFFLE(shfl_xor)
#undef __MG_TILE_SHUFFLE
	template <class T, class Op> __device__ T __reduce(T value, Op op) const
	{
		for (unsigned delta = Size / 2; delta; delta /= 2)
			value = op(value, shfl_xor(value, delta));
		return value;
	}
};

template <unsigned Size, class Parent> class thread_block_tile : public thread_block_tile<Size, void> {
public:
	using thread_block_tile<Size, void>::thread_block_tile;
};

inline __device__ grid_group this_grid() { return {}; }
inline __device__ thread_block this_thread_block() { return {}; }
inline __device__ coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
inline __device__ thread_block_tile<1> this_thread() { return { detail::block_rank(), detail::block_size() }; }

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(const Parent &parent)
{
	return { (unsigned)parent.thread_rank(), (unsigned)parent.size() };
}

inline __device__ coalesced_group tiled_partition(const thread_group &parent, unsigned size)
{
	unsigned lanes = parent.__lanes ?: detail::lowest(detail::block_size() - detail::block_rank() / 32 * 32);
	unsigned first = __popc(lanes & detail::lowest(detail::lane())) / size * size;

	assert(size <= 32 && !(size & (size - 1)));
	return coalesced_group(lanes & ~detail::lowest(detail::lane_of(lanes, first)) &
			       detail::lowest(detail::lane_of(lanes, first + size)));
}

template <class Group, class Label> __device__ coalesced_group labeled_partition(const Group &parent, Label label)
{
	return coalesced_group(__match_any_sync(parent.__lanes, (__mg_u64)label));
}

template <class Group> __device__ coalesced_group binary_partition(const Group &parent, bool side)
{
	return labeled_partition(parent, side);
}

template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group &group, Function &&function, Arguments &&...arguments)
{
	if (!group.thread_rank())
		function(static_cast<Arguments &&>(arguments)...);
}

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ auto thread_rank(const Group &group) -> decltype(group.size()) { return group.thread_rank(); }
template <class Group> __device__ auto group_size(const Group &group) -> decltype(group.size()) { return group.size(); }

}

#endif
