// Converts activations to half precision after a list of element-wise steps.
#include <cutlass/array.h>
#include <cutlass/epilogue/thread/activation.h>
#include <cutlass/numeric_conversion.h>

using Wide = cutlass::Array<float, 8>;
using Narrow = cutlass::Array<cutlass::half_t, 8>;

template <class Function> struct Step {
  Function function;
  constexpr Step(Function given) : function(given) {}
};

template <class... Steps> struct Fusion {
  static constexpr int kSteps = sizeof...(Steps);
  constexpr Fusion(Steps...) {}
};

struct Rectified {
  using Activation = cutlass::epilogue::thread::ReLu<Wide>;
  static CUTLASS_HOST_DEVICE constexpr auto fusion() {
    return Fusion(Step([](auto fragment) { return fragment + fragment; }));
  }
};

template <class Policy> __global__ void quantize(const Wide *in, Narrow *out, float scale) {
  constexpr auto fusion = Policy::fusion();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Wide fragment = cutlass::multiplies<Wide>()(in[i], scale);
  for (int step = 0; step < fusion.kSteps; ++step) fragment = typename Policy::Activation()(fragment);
  out[i] = cutlass::NumericArrayConverter<cutlass::half_t, float, 8>()(fragment);
}

void quantizeRectified(const Wide *in, Narrow *out, int fragments, float scale) {
  quantize<Rectified><<<fragments / 128, 128>>>(in, out, scale);
}
