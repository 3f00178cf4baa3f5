// Maps high-dynamic-range pixels to a display's range.
#include <Eigen/Core>

namespace imaging {

struct Curve {
  int white, knee;
};

template <class Scalar> struct Compress {
  Scalar exposure;
  __device__ Scalar operator()(const Scalar &light) const {
    static auto [white, knee] = Curve{255, 4};
    Scalar exposed = light * exposure;
    return white * exposed / (exposed + knee);
  }
};

using Pixel = Eigen::Vector3f;

__global__ void tonemap(const float *in, float *out, Eigen::Matrix3f balance, float exposure) {
  int i = 3 * (blockIdx.x * blockDim.x + threadIdx.x);
  Pixel balanced = balance * Eigen::Map<const Pixel>(in + i);
  Eigen::Map<Pixel>(out + i) = balanced.cwiseMax(0.0f).unaryExpr(Compress<float>{exposure});
}

void develop(const float *in, float *out, int pixels, const Pixel &gains, float exposure) {
  Eigen::Matrix3f balance = gains.normalized().asDiagonal();
  tonemap<<<pixels / 256, 256>>>(in, out, balance, exposure);
}

} // namespace imaging
