// Seals the pages of a journal that is written straight to disk.
#include <cub/block/block_reduce.cuh>
#include <cub/iterator/transform_input_iterator.cuh>

namespace journal {

constexpr int kThreads = 64;

struct alignas(4096) Superblock {
  unsigned generation;
};

struct NextGeneration {
  __device__ Superblock operator()(Superblock block) const {
    ++block.generation;
    return block;
  }
};

struct Mix {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a ^ b; }
};

__global__ void checksum(const unsigned *words, unsigned *sums) {
  using Reduce = cub::BlockReduce<unsigned, kThreads>;
  __shared__ Reduce::TempStorage storage;
  unsigned sum = Reduce(storage).Reduce(words[blockIdx.x * kThreads + threadIdx.x], Mix());
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

template <class Iterator> __global__ void publish(Iterator from, Superblock *to) { *to = *from; }

void seal(const unsigned *words, unsigned *sums, int pages, Superblock *head) {
  checksum<<<pages, kThreads>>>(words, sums);
  cub::TransformInputIterator<Superblock, NextGeneration, Superblock *> next(head, {});
  publish<<<1, 1>>>(next, head);
}

} // namespace journal
