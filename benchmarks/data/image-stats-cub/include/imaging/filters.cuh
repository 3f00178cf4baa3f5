// Point and neighbourhood filters.
#ifndef IMAGING_FILTERS_CUH
#define IMAGING_FILTERS_CUH

#include "image.cuh"

namespace imaging {

template <int Radius>
struct Taps {
  static constexpr int kCount = 2 * Radius + 1;
  float weights[kCount];

  static Taps gaussian(float sigma) {
    Taps taps{};
    float total = 0;
    for (int i = 0; i < kCount; ++i) {
      total += taps.weights[i] = expf(-0.5f * (i - Radius) * (i - Radius) / (sigma * sigma));
    }
    for (float& weight : taps.weights) weight /= total;
    return taps;
  }
};

enum class Axis { X, Y };

__global__ void to_luma(View<Rgb> colour, View<float> grey) {
  int2 at = this_pixel();
  if (grey.extent.contains(at.x, at.y)) grey(at.x, at.y) = colour(at.x, at.y).luma();
}

template <Axis Along, class Border, int Radius>
__global__ void __launch_bounds__(kTile* kTile)
    convolve(View<float> in, View<float> out, Taps<Radius> taps) {
  int2 at = this_pixel();
  if (!out.extent.contains(at.x, at.y)) return;
  float total = 0;
#pragma unroll
  for (int i = -Radius; i <= Radius; ++i) {
    int x = Along == Axis::X ? at.x + i : at.x;
    int y = Along == Axis::Y ? at.y + i : at.y;
    total = fmaf(taps.weights[i + Radius], in.sample<Border>(x, y), total);
  }
  out(at.x, at.y) = total;
}

__global__ void gradient_magnitude(View<float> in, View<float> out) {
  __shared__ float tile[kTile + 2][kTile + 2];
  for (int y = threadIdx.y; y < kTile + 2; y += kTile) {
    for (int x = threadIdx.x; x < kTile + 2; x += kTile) {
      tile[y][x] = in.sample<Replicate>(blockIdx.x * kTile + x - 1, blockIdx.y * kTile + y - 1);
    }
  }
  __syncthreads();
  int2 at = this_pixel();
  if (!out.extent.contains(at.x, at.y)) return;
  int x = threadIdx.x + 1, y = threadIdx.y + 1;
  float across = tile[y - 1][x + 1] + 2 * tile[y][x + 1] + tile[y + 1][x + 1] -
                 tile[y - 1][x - 1] - 2 * tile[y][x - 1] - tile[y + 1][x - 1];
  float down = tile[y + 1][x - 1] + 2 * tile[y + 1][x] + tile[y + 1][x + 1] -
               tile[y - 1][x - 1] - 2 * tile[y - 1][x] - tile[y - 1][x + 1];
  out(at.x, at.y) = hypotf(across, down);
}

__global__ void remap(View<float> image, const float* curve) {
  int2 at = this_pixel();
  if (!image.extent.contains(at.x, at.y)) return;
  float& value = image(at.x, at.y);
  value = curve[min(255, max(0, __float2int_rn(value)))];
}

}  // namespace imaging

#endif
