#include "tests/kernels/catalog_support.h"

#include <random>

namespace gpurepro::test {
namespace {

using namespace kernels;

std::string found(StringRef name) {
  std::optional<Kernel> kernel = findKernel(name);
  return kernel ? kernel->name() : "none";
}

TEST(Catalog, HasTensorFlowsTargetsInEachMode) {
  auto count = [](Mode mode) { return std::ranges::count(catalog(), mode, &Kernel::mode); };
  EXPECT_EQ(count(Mode::Ahead), 215);
  EXPECT_EQ(count(Mode::AheadAndJit), 149);
  // TensorFlow's 273, less digamma, polygamma and zeta.
  EXPECT_EQ(count(Mode::Jit), 273 - 3 - 2 - 2);
}

TEST(Catalog, FindsEveryKernelByEachOfItsNames) {
  for (const Kernel &kernel : catalog())
    for (const std::string &name :
         {kernel.name(), kernel.symbol(), kernel.symbol() + "_6", kernel.stem(),
          "//tensorflow/core/kernels/mlir_generated:" + kernel.stem() + "_kernel_generator",
          "bazel-out/k8-opt/bin/" + kernel.stem() + "_kernel_generator_kernel.o",
          "generate_" + kernel.stem() + "_mlir", kernel.stem() + "_gen_test",
          kernel.stem() + ".mlir",
          std::string(kernel.op->name) + "_gpu_" + spell(kernel.input) + "_" +
              spell(kernel.output)})
      EXPECT_EQ(found(name), kernel.name()) << name;
}

TEST(Catalog, ReadsOlderNamesAndOtherTypes) {
  EXPECT_EQ(found("abs_f16_kernel_cubin"), "abs_f16_f16");
  EXPECT_EQ(found("is_nan_f32.mlir"), "is_nan_f32_i1");
  EXPECT_EQ(found("_mlir_ciface_AddV2_GPU_DT_HALF_DT_HALF"), "add_v2_f16_f16");
  EXPECT_EQ(found("less_gpu_i32_i1"), "less_i32_i1");
  for (const char *name : {"", "less", "cast_f32", "less_f32_f32", "sin_i8_i8", "zeta_f32_f32",
                           "add_v2_gpu_bf16_bf16", "f32_f32"})
    EXPECT_EQ(found(name), "none") << name;
}

TEST(Catalog, FindsOnlyKernelsWithAFormulaInShuffledNames) {
  const Strings pieces = {"less",    "cast", "_gpu", "_f32", "_i1", "_c64",
                          "_kernel", "_0",   "/",    ":",    "."};
  std::mt19937 engine(7);
  int hits = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string name;
    for (unsigned count = engine() % 6; count > 0; --count)
      name += pieces[engine() % pieces.size()];
    if (std::optional<Kernel> kernel = findKernel(name)) {
      ++hits;
      EXPECT_TRUE(isOneOf(kernel->input, kernel->formula->inputs)) << name;
      EXPECT_EQ(found(kernel->symbol()), kernel->name());
    }
  }
  EXPECT_GT(hits, 0);
}

TEST(Catalog, FollowsTensorFlowsLaunchShapes) {
  EXPECT_EQ(kernelNamed("less_ui64_i1").symbol(), "Less_GPU_DT_UINT64_DT_BOOL_kernel");
  EXPECT_EQ(kernelNamed("less_ui64_i1").unroll(), 1U);
  EXPECT_EQ(kernelNamed("less_f32_i1").unroll(), 4U);
  EXPECT_EQ(kernelNamed("div_f16_f16").unroll(), 8U);
  EXPECT_EQ(kernelNamed("mul_c64_c64").unroll(), 1U);
}

TEST(Catalog, SelectsByGlobOnceEach) {
  EXPECT_EQ(must(selectKernels({"less_[fiu]*", "less_f32_i1"})).size(), 10U);
  EXPECT_EQ(toProblem(selectKernels({"lesser_*"}).takeError()).kind, ProblemKind::BadInput);
}

/// Values worked out from XLA's rules, so that the two halves of a row cannot be wrong together.
TEST(Catalog, ReferenceFollowsXlasScalarRules) {
  auto result = [](StringRef name, Scalar x, Scalar y = {}) {
    Kernel kernel = kernelNamed(name);
    std::string bytes = bytesOf(kernel.output, kernel.formula->evaluate(kernel.input, {x, y}));
    return printScalar(loadElement(kernel.output, bytes, 0));
  };
  EXPECT_EQ(result("less_ui64_i1", uint64_t{1}, (uint64_t{1} << 63) + 1), "1");
  EXPECT_EQ(result("div_i8_i8", 5, 0), "-1");
  EXPECT_EQ(result("div_i8_i8", -128, -1), "-128");
  EXPECT_EQ(result("div_ui8_ui8", 5, 0), "255");
  EXPECT_EQ(result("floor_div_i16_i16", -7, 2), "-4");
  EXPECT_EQ(result("floor_mod_i16_i16", -7, 2), "1");
  EXPECT_EQ(result("floor_mod_f32_f32", 7.0, -2.0), "-1");
  EXPECT_EQ(result("pow_i64_i64", 2, -1), "0");
  EXPECT_EQ(result("pow_i64_i64", -1, -3), "-1");
  EXPECT_EQ(result("pow_i64_i64", 3, 5), "243");
  EXPECT_EQ(result("right_shift_i8_i8", -4, 9), "-1");
  EXPECT_EQ(result("left_shift_i8_i8", 1, -1), "0");
  EXPECT_EQ(result("rint_f32_f32", 2.5), "2");
  EXPECT_EQ(result("rint_f32_f32", -0.25), "0");
  EXPECT_EQ(result("cast_f32_i1", double{NAN}), "1");
  EXPECT_EQ(result("cast_c64_i8", std::complex<double>(-3.5, 9)), "-3");
}

} // namespace
} // namespace gpurepro::test
