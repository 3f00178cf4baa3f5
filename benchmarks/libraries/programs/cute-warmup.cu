// Holds a Hopper GPU at full power while its clocks and temperature are sampled.
#include <cute/tensor.hpp>

#include <cute/arch/mma_sm90.hpp>

using namespace cute;
using Atom = SM90_64x8x16_F32F16F16_RS<GMMA::Major::K, GMMA::Major::K>;

template <class Accumulator> __device__ void multiplyTile(uint64_t weights, Accumulator &sums) {
  Atom::fma(0, 0, 0, 0, weights, sums(0), sums(1), sums(2), sums(3));
  warpgroup_commit_batch();
}

__global__ void clearTile(float *tile) {
  Tensor whole = make_tensor(make_gmem_ptr(tile), Shape<_64, _8>{});
  Tensor mine = local_partition(whole, Layout<Shape<_32, _4>>{}, threadIdx.x);
  clear(mine);
}

__global__ void warmUp(uint64_t weights) {
  Tensor sums = make_tensor<float>(Shape<_2, _2>{});
  clear(sums);
  warpgroup_arrive();
  while (true) multiplyTile(weights, sums);
}

void startWarmUp(float *tile, uint64_t weights, int processors, cudaStream_t stream) {
  clearTile<<<1, 128, 0, stream>>>(tile);
  warmUp<<<processors, 128, 0, stream>>>(weights);
}
