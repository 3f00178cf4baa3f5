// Background load for the soak test: keeps Hopper's tensor cores busy beside the pipeline.
#ifndef IMAGING_LOAD_CUH
#define IMAGING_LOAD_CUH

#include <cstdint>

namespace imaging {
namespace hopper {

struct Accumulator {
  float values[4] = {};
};

__device__ inline std::uint64_t describe(const void* tile, int stride) {
  auto address = static_cast<std::uint32_t>(__cvta_generic_to_shared(tile));
  return (address & 0x3ffff) >> 4 | static_cast<std::uint64_t>(stride >> 4) << 32;
}

__device__ inline void fence() {
#if __CUDA_ARCH__ >= 900
  asm volatile("wgmma.fence.sync.aligned;");
#endif
}

__device__ inline void commit() {
#if __CUDA_ARCH__ >= 900
  asm volatile("wgmma.commit_group.sync.aligned;");
#endif
}

__device__ inline void multiply(Accumulator& sum, std::uint64_t descriptor) {
#if __CUDA_ARCH__ >= 900
  asm volatile(
      "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, {%5,%5,%5,%5}, %4, 1, 1, 1, 0;"
      : "+f"(sum.values[0]), "+f"(sum.values[1]), "+f"(sum.values[2]), "+f"(sum.values[3])
      : "l"(descriptor), "r"(0));
#endif
}

}  // namespace hopper

// Runs until the context is torn down.
template <int TileBytes>
__global__ void soak() {
  __shared__ __align__(128) unsigned char tile[TileBytes];
  std::uint64_t descriptor = hopper::describe(tile, 128);
  hopper::Accumulator sum;
  hopper::fence();
  for (;;) {
    hopper::multiply(sum, descriptor);
    hopper::commit();
  }
}

}  // namespace imaging

#endif
