// A single-precision GEMM that visits its tiles in bands, for the L2 cache's sake.
#include <cutlass/gemm/device/gemm.h>

struct Band {
  int height;
  char axis;
  __host__ __device__ constexpr Band() : height(4), axis('m') {}
};

struct Walk {
  [[no_unique_address]] Band band;
  char skew = 1;
};

__device__ Walk currentWalk{};
__device__ Walk *lastWalk;

struct BandSwizzle : cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<> {
  __device__ static cutlass::gemm::GemmCoord get_tile_offset(int) {
    constexpr Walk standard{};
    Walk walk = standard;
    if (blockIdx.z == 0) walk = currentWalk;
    lastWalk[0] = standard;
    lastWalk[1] = walk;
    int shift = blockIdx.x / walk.band.height * walk.skew;
    return {int(blockIdx.x), int((blockIdx.y + shift) % gridDim.y), int(blockIdx.z)};
  }
};

using Columns = cutlass::layout::ColumnMajor;
using Gemm = cutlass::gemm::device::Gemm<
    float, Columns, float, Columns, float, Columns, float, cutlass::arch::OpClassSimt,
    cutlass::arch::Sm50, cutlass::gemm::GemmShape<32, 32, 8>, cutlass::gemm::GemmShape<32, 32, 8>,
    cutlass::gemm::GemmShape<1, 1, 1>, cutlass::epilogue::thread::LinearCombination<float, 1>,
    BandSwizzle>;

bool multiply(int m, int n, int k, const float *a, const float *b, float *c) {
  Gemm gemm;
  return gemm({{m, n, k}, {a, m}, {b, k}, {c, m}, {c, m}, {1.0f, 0.0f}}) == cutlass::Status::kSuccess;
}
