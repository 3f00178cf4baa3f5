// Tests of a parallel loop, and of the queue that stores its bodies.
#include <gtest/gtest.h>

#include <vector>

namespace {

template <int Bytes> struct Task {
  template <class Line> static constexpr auto lines() { return (Bytes + sizeof(Line) - 1) / sizeof(Line); }
};

__global__ void saxpy(float a, const float *x, float *y) { y[threadIdx.x] += a * x[threadIdx.x]; }

class Loop : public testing::TestWithParam<int> {
protected:
  void SetUp() override { ASSERT_EQ(cudaMallocManaged(&data, 2048 * sizeof(float)), cudaSuccess); }
  void TearDown() override { cudaFree(data); }
  float *data = nullptr;
};

TEST_P(Loop, ScalesAndAdds) {
  std::fill_n(data, 2048, 1.0f);
  saxpy<<<1, GetParam()>>>(2.0f, data, data + 1024);
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  for (int i = 0; i < GetParam(); ++i) EXPECT_FLOAT_EQ(data[1024 + i], 3.0f) << "at " << i;
}

INSTANTIATE_TEST_SUITE_P(Sizes, Loop, testing::Values(1, 32, 1024));

TEST(Queue, PacksTasksIntoLines) {
  std::vector<size_t> lines{Task<16>::lines<float4>(), Task<17>::lines<float4>()};
  EXPECT_EQ(lines, (std::vector<size_t>{1, 2}));
  lines.push_back(Task<sizeof([] {})>::lines<float4>());
  EXPECT_EQ(lines.back(), 1u) << "an empty body still takes a line";
  EXPECT_LT(lines.size(), 4u);
}

} // namespace
