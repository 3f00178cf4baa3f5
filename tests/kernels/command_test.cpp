// `gpurepro kernels`, and logs whose kernel comes from the catalog, through the real binary.
#include "tests/kernels/catalog_support.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

class KernelsCommand : public FolderTest {
protected:
  /// The log without its dumps, and about another kernel.
  void expectRegenerated(const Path &log, StringRef kernel) {
    std::string text;
    bool inDump = false;
    std::string whole = must(readFile(log));
    for (StringRef line : splitLines(whole)) {
      inDump |= line.contains("see current operation");
      inDump &= !line.contains("hlo_to_kernel.cc");
      if (!inDump)
        text += llvm::join(llvm::split(line, kernelNamed("less_ui64_i1").stem()),
                           kernelNamed(kernel).stem()) +
                "\n";
    }
    Ran ran = gpurepro({"bisect", write("build.log", text), "--json", "--toolchain", "cuda@12.9",
                        "--toolchain", "cuda@13.0"});
    ASSERT_EQ(ran.status, 0) << kernel.str() << ran.err;
    json::Value line = ran.lines().at(0);
    EXPECT_EQ(at(line, "origin"), "regenerated");
    EXPECT_EQ(at(line, "boundaries.0.good"), "cuda@12.9.86");
    EXPECT_EQ(at(line, "boundaries.0.bad"), "cuda@13.0.88");
    EXPECT_THAT(read(Path(at(line, "case")) / "input/kernel.mlir"),
                HasSubstr(kernelNamed(kernel).symbol()));
  }
};

TEST_F(KernelsCommand, ListsAndShows) {
  std::vector<json::Value> listed = gpurepro({"kernels", "list", "--json"}).lines();
  ASSERT_EQ(listed.size(), 630U);
  EXPECT_EQ(at(listed[0], "name"), "acos_f16_f16");
  EXPECT_EQ(at(listed[0], "symbol"), "Acos_GPU_DT_HALF_DT_HALF_kernel");
  for (auto [view, sign] : {std::pair{"mlir", "math.sinh"},
                            {"dump", "__nv_sinhf"},
                            {"llvm", "ptx_kernel"},
                            {"ptx", ".entry Sinh_GPU"},
                            {"amdgcn", "s_endpgm"},
                            {"cuda", "sinh(x)"},
                            {"hip", "hip_runtime.h"}})
    EXPECT_THAT(gpurepro({"kernels", "show", "sinh_f32_f32", "--as", view}).out, HasSubstr(sign));
  for (const Strings &more :
       std::vector<Strings>{{"sinh_*"},
                            {"none"},
                            {"sinh_f32_f32", "--as", "sass"},
                            {"sinh_f32_f32", "--as", "ptx", "--arch", "gfx90a"}}) {
    Strings args = {"kernels", "show"};
    llvm::append_range(args, more);
    EXPECT_EQ(gpurepro(args).status, 2) << more.back();
  }
}

TEST_F(KernelsCommand, CaseOfASoundKernelPassesAndRuns) {
  json::Value made =
      gpurepro({"kernels", "case", "sinh_f32_f32", "--arch", "gfx90a", "--json"}).lines().at(0);
  EXPECT_EQ(at(made, "origin"), "regenerated");
  Ran again = gpurepro({"replay", at(made, "case"), "--json"});
  EXPECT_EQ(again.status, 0) << again.err;
  EXPECT_EQ(at(again.lines().at(0), "timeline.0.verdict"), "pass");
  EXPECT_EQ(gpurepro({"run", at(made, "case"), "--device", "cpu"}).status, 0);
}

TEST_F(KernelsCommand, CaseOfAFailingKernelIsBisected) {
  json::Value made = gpurepro({"kernels", "case", "less_ui64_i1", "--arch", "sm_70", "--json",
                               "--toolchain", "cuda@13.0"})
                         .lines()
                         .at(0);
  EXPECT_EQ(at(made, "stage"), "ptxas");
  Ran ran = gpurepro(
      {at(made, "case"), "--json", "--toolchain", "cuda@12.9", "--toolchain", "cuda@13.0"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(at(ran.lines().at(0), "boundaries.0.bad"), "cuda@13.0.88");
}

TEST_F(KernelsCommand, LogWithoutItsDumpStillBisects) {
  for (const char *kernel :
       {"less_ui64_i1", "tanh_f32_f32", "div_no_nan_c128_c128", "cast_f16_ui8"})
    expectRegenerated(sourcePath("examples/tensorflow-fatbinary.log"), kernel);
}

TEST_F(KernelsCommand, PublicLogWithoutItsDumpStillBisects) {
  SKIP_WITHOUT_SHARED();
  for (const char *kernel : {"less_ui64_i1", "floor_div_i16_i16", "complex_abs_c64_f32"})
    expectRegenerated(sharedPath("logs/public/000_b99f90b69fa7d933.txt"), kernel);
}

} // namespace
} // namespace gpurepro::test
