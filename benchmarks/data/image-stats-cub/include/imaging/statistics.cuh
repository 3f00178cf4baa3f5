// Histograms, moments and integral rows, on CUB's block primitives.
#ifndef IMAGING_STATISTICS_CUH
#define IMAGING_STATISTICS_CUH

#include <cub/block/block_histogram.cuh>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include <cfloat>

#include "image.cuh"

namespace imaging {

constexpr int kBins = 256;

struct Spread {
  float low = FLT_MAX, high = -FLT_MAX, total = 0, squares = 0;

  __host__ __device__ static Spread of(float value) { return {value, value, value, value * value}; }
};

struct Widen {
  __host__ __device__ Spread operator()(const Spread& a, const Spread& b) const {
    return {fminf(a.low, b.low), fmaxf(a.high, b.high), a.total + b.total, a.squares + b.squares};
  }
};

template <int Threads>
__global__ void row_spreads(View<float> image, Spread* rows) {
  using Reduce = cub::BlockReduce<Spread, Threads>;
  __shared__ typename Reduce::TempStorage scratch;
  Spread mine;
  for (int x = threadIdx.x; x < image.extent.width; x += Threads) {
    mine = Widen{}(mine, Spread::of(image(x, blockIdx.x)));
  }
  Spread all = Reduce(scratch).Reduce(mine, Widen{});
  if (threadIdx.x == 0) rows[blockIdx.x] = all;
}

template <int Threads, int Items>
__global__ void histogram(const float* pixels, int size, unsigned* bins) {
  using Load = cub::BlockLoad<float, Threads, Items, cub::BLOCK_LOAD_TRANSPOSE>;
  using Histogram = cub::BlockHistogram<unsigned char, Threads, Items, kBins>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Histogram::TempStorage histogram;
  } scratch;
  __shared__ unsigned local[kBins];
  int first = blockIdx.x * Threads * Items;
  float values[Items];
  Load(scratch.load).Load(pixels + first, values, size - first, 0.0f);
  __syncthreads();
  unsigned char levels[Items];
  for (int i = 0; i < Items; ++i) levels[i] = static_cast<unsigned char>(fminf(values[i], 255));
  Histogram(scratch.histogram).Histogram(levels, local);
  __syncthreads();
  for (int bin = threadIdx.x; bin < kBins; bin += Threads) atomicAdd(bins + bin, local[bin]);
}

__global__ void equalising_curve(const unsigned* bins, float* curve) {
  using Scan = cub::BlockScan<unsigned, kBins>;
  __shared__ Scan::TempStorage scratch;
  unsigned below, total;
  Scan(scratch).InclusiveSum(bins[threadIdx.x], below, total);
  curve[threadIdx.x] = 255.0f * below / total;
}

struct RunningTotal {
  float total = 0;

  __device__ float operator()(float more) {
    float before = total;
    total += more;
    return before;
  }
};

template <int Threads>
__global__ void integrate_rows(View<float> in, View<float> out) {
  using Scan = cub::BlockScan<float, Threads>;
  __shared__ typename Scan::TempStorage scratch;
  RunningTotal running;
  for (int first = 0; first < in.extent.width; first += Threads) {
    int x = first + threadIdx.x;
    float value = x < in.extent.width ? in(x, blockIdx.x) : 0.0f;
    Scan(scratch).InclusiveSum(value, value, running);
    if (x < in.extent.width) out(x, blockIdx.x) = value;
    __syncthreads();
  }
}

}  // namespace imaging

#endif
