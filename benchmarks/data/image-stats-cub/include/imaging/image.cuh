// Pixels, and views of images that kernels can take by value.
#ifndef IMAGING_IMAGE_CUH
#define IMAGING_IMAGE_CUH

#include <cstdint>

#include "runtime.cuh"

namespace imaging {

struct Rgb {
  std::uint8_t red, green, blue;

  __host__ __device__ float luma() const { return 0.2126f * red + 0.7152f * green + 0.0722f * blue; }
};

struct Extent {
  int width = 0, height = 0;

  __host__ __device__ int area() const { return width * height; }
  __host__ __device__ bool contains(int x, int y) const {
    return x >= 0 && y >= 0 && x < width && y < height;
  }
};

struct Replicate {
  __device__ static int fold(int position, int size) { return min(max(position, 0), size - 1); }
};

struct Mirror {
  __device__ static int fold(int position, int size) {
    position = position < 0 ? -position : position;
    return position >= size ? 2 * size - position - 2 : position;
  }
};

template <class Pixel>
struct View {
  Pixel* pixels;
  Extent extent;

  __device__ Pixel& operator()(int x, int y) const { return pixels[y * extent.width + x]; }

  template <class Border>
  __device__ Pixel sample(int x, int y) const {
    return (*this)(Border::fold(x, extent.width), Border::fold(y, extent.height));
  }
};

template <class Pixel>
class Image {
 public:
  explicit Image(Extent extent) : extent_(extent), pixels_(extent.area()) {}

  View<Pixel> view() const { return {pixels_.data(), extent_}; }
  Extent extent() const { return extent_; }
  DeviceBuffer<Pixel>& pixels() { return pixels_; }

 private:
  Extent extent_;
  DeviceBuffer<Pixel> pixels_;
};

constexpr int kTile = 16;

inline dim3 tiles_over(Extent extent) {
  return dim3((extent.width + kTile - 1) / kTile, (extent.height + kTile - 1) / kTile);
}

__device__ __forceinline__ int2 this_pixel() {
  return make_int2(blockIdx.x * kTile + threadIdx.x, blockIdx.y * kTile + threadIdx.y);
}

}  // namespace imaging

#endif
