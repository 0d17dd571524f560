// Blocks, grids and tiles, for machines without a toolkit.

#pragma once

namespace cooperative_groups {

struct thread_block {
  __device__ static void sync() { __syncthreads(); }
  __device__ static unsigned size() {
    return blockDim.x * blockDim.y * blockDim.z;
  }
  __device__ static unsigned num_threads() { return size(); }
  __device__ static unsigned thread_rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  __device__ static dim3 group_index() { return blockIdx; }
  __device__ static dim3 thread_index() { return threadIdx; }
  __device__ static dim3 group_dim() { return blockDim; }
};

struct grid_group {
  __device__ static void sync() { __threadfence(); }
  __device__ static unsigned long long num_blocks() {
    return 1ULL * gridDim.x * gridDim.y * gridDim.z;
  }
  __device__ static unsigned long long block_rank() {
    return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x +
           blockIdx.x;
  }
  __device__ static unsigned long long size() {
    return num_blocks() * thread_block::size();
  }
  __device__ static unsigned long long num_threads() { return size(); }
  __device__ static unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
};

template <unsigned Size, class = void> struct thread_block_tile {
  __device__ static void sync() { __syncwarp(); }
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ static unsigned thread_rank() {
    return thread_block::thread_rank() % Size;
  }
  __device__ static unsigned meta_group_rank() {
    return thread_block::thread_rank() / Size;
  }
  __device__ static unsigned meta_group_size() {
    return thread_block::size() / Size;
  }
  template <class T> __device__ static T shfl(T __v, int __lane) {
    return __shfl_sync(~0U, __v, __lane, Size);
  }
  template <class T> __device__ static T shfl_up(T __v, unsigned __by) {
    return __shfl_up_sync(~0U, __v, __by, Size);
  }
  template <class T> __device__ static T shfl_down(T __v, unsigned __by) {
    return __shfl_down_sync(~0U, __v, __by, Size);
  }
  template <class T> __device__ static T shfl_xor(T __v, unsigned __mask) {
    return __shfl_xor_sync(~0U, __v, __mask, Size);
  }
};

/// Any group, as a function takes it that serves several kinds.
class thread_group {
public:
  template <class Group>
  __device__ thread_group(const Group &__group)
      : __size(__group.size()), __rank(__group.thread_rank()) {}
  __device__ static void sync() { __syncthreads(); }
  __device__ unsigned size() const { return __size; }
  __device__ unsigned num_threads() const { return __size; }
  __device__ unsigned thread_rank() const { return __rank; }

private:
  friend __device__ thread_group tiled_partition(thread_group, unsigned);
  unsigned __size, __rank;
};

__device__ inline thread_group tiled_partition(thread_group __group,
                                               unsigned __size) {
  __group.__size = __size;
  __group.__rank %= __size;
  return __group;
}

__device__ inline thread_block this_thread_block() { return {}; }
__device__ inline grid_group this_grid() { return {}; }
template <unsigned Size, class Parent>
__device__ thread_block_tile<Size> tiled_partition(const Parent &) {
  return {};
}
template <class Group> __device__ void sync(const Group &__group) {
  __group.sync();
}

template <class T> struct plus {
  __device__ T operator()(T __a, T __b) const { return __a + __b; }
};
template <class Group, class T, class Operation>
__device__ T reduce(const Group &__group, T __value, Operation __combine) {
  for (unsigned __mask = __group.size() / 2; __mask > 0; __mask /= 2)
    __value = __combine(__value, __group.shfl_xor(__value, __mask));
  return __value;
}

} // namespace cooperative_groups
