// Tests a three-point stencil in both precisions.
#include <catch2/catch.hpp>

#include <algorithm>
#include <numeric>

constexpr int kWarp = 32, kWarps = 4, kPoints = kWarp * kWarps;

template <class T>
__global__ void __launch_bounds__([] { return kWarp * kWarps; }()) laplacian(const T *in, T *out) {
  int i = threadIdx.x;
  out[i] = i == 0 || i == kPoints - 1 ? 0 : in[i - 1] - 2 * in[i] + in[i + 1];
}

TEMPLATE_TEST_CASE("the Laplacian is exact on polynomials", "[stencil]", float, double) {
  TestType *in = nullptr;
  REQUIRE(cudaMallocManaged(&in, 2 * kPoints * sizeof(TestType)) == cudaSuccess);
  TestType *out = in + kPoints;
  std::iota(in, out, TestType(0));
  TestType expected = 0;

  SECTION("a line") { expected = 0; }
  SECTION("a parabola") {
    std::transform(in, out, in, [](TestType x) { return x * x; });
    expected = 2;
  }

  laplacian<<<1, kPoints>>>(in, out);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  int point = GENERATE(1, 17, kPoints - 2);
  CHECK(out[point] == Approx(expected).margin(1e-4));
  cudaFree(in);
}
