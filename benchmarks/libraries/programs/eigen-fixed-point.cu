// Applies a 3x3 filter in a number format that remembers whether it ever saturated.
#include <Eigen/Core>

namespace dsp {

struct Scaled {
  int mantissa;
  signed char exponent;
  __host__ __device__ Scaled(int value = 0, int shift = 0) : mantissa(value), exponent(shift) {}
};

struct Sample {
  [[no_unique_address]] Scaled value;
  bool saturated;
  __host__ __device__ Sample(int given = 0) : value(given), saturated(false) {}
};

__host__ __device__ inline Sample clamped(long long wide, bool before) {
  Sample result(wide > 32767 ? 32767 : wide < -32768 ? -32768 : int(wide));
  result.saturated = before || result.value.mantissa != wide;
  return result;
}

__host__ __device__ inline Sample operator+(const Sample &a, const Sample &b) {
  return clamped(1LL * a.value.mantissa + b.value.mantissa, a.saturated || b.saturated);
}

__host__ __device__ inline Sample operator*(const Sample &a, const Sample &b) {
  return clamped(1LL * a.value.mantissa * b.value.mantissa >> 15, a.saturated || b.saturated);
}

} // namespace dsp

template <> struct Eigen::NumTraits<dsp::Sample> : Eigen::GenericNumTraits<int> {
  using Real = dsp::Sample;
  using NonInteger = dsp::Sample;
  using Nested = dsp::Sample;
  using Literal = dsp::Sample;
  enum { RequireInitialization = 1 };
};

__global__ void convolve(const int *image, const int *taps, int width, int *out) {
  using Window = Eigen::Map<const Eigen::Matrix3i, 0, Eigen::OuterStride<>>;
  Window pixels(image + blockIdx.x * width + threadIdx.x, Eigen::OuterStride<>(width));
  Eigen::Map<const Eigen::Matrix3i> weights(taps);
  auto products = pixels.cast<dsp::Sample>().cwiseProduct(weights.cast<dsp::Sample>());
  out[blockIdx.x * width + threadIdx.x] = products.sum().value.mantissa;
}
