#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using Nvrtc = CaseTest;

// CUDA 13 added `double4_32a`.
TEST_F(Nvrtc, ADumpedSourceIsBisectedAndReduced) {
  write("run.log", R"(Traceback (most recent call last):
RuntimeError: default_program(8): error: identifier "double4_32a" is undefined

1 error detected in the compilation of "default_program".

nvrtc compilation failed: 

#define TILE 256
__device__ float twice(float x) { return 2 * x; }

extern "C" __global__
void scale(const float* src, float* dst, int count) {
  int idx = blockIdx.x * TILE + threadIdx.x;
  if (idx < count) {
    double4_32a wide = {};
    dst[idx] = twice(src[idx]) + wide.x;
  }
}
)");
  json::Value result = line({"run.log", "--toolchain", "cuda@12.4", "--toolchain", "cuda@12.9",
                             "--toolchain", "cuda@13.0"});
  EXPECT_EQ(at(result, "origin"), "dumped");
  EXPECT_THAT(at(result, "boundaries.0.bad"), HasSubstr("cuda@12.9"));
  EXPECT_THAT(at(result, "boundaries.0.good"), HasSubstr("cuda@13.0"));
  EXPECT_EQ(at(result, "culprits.0"), "nvrtc");
  EXPECT_LE(std::stoi(at(result, "reduced_tokens")), 20);
  unzip(result);
  EXPECT_EQ(run({"sh", "bundle/check.sh", at(result, "timeline.1.roots.0")}).status, 1);
  EXPECT_EQ(run({"sh", "bundle/check.sh", at(result, "timeline.2.roots.0")}).status, 0);
}

} // namespace
} // namespace gpurepro::test
