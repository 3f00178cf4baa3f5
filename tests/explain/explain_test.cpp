#include "backends/drivers/binary.h"
#include "reproducer/steps/explain/load_error.h"
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

class Explain : public CaseTest {
protected:
  json::Value explain(const std::string &name, const char *first, const char *second) const {
    return line({"explain", at(fromLog("reconstruct", name, {first, second}), "case"),
                 "--toolchain", first, "--toolchain", second});
  }
};

TEST_F(Explain, BlamesPtxasAndFindsAFlagThatHolds) {
  json::Value result = explain("ptxas-wgmma-loop-segv", "cuda@12.2", "cuda@12.4");
  EXPECT_EQ(at(result, "culprits"), R"(["ptxas"])");
  EXPECT_EQ(at(result, "nature"), "compiler-bug");
  EXPECT_EQ(at(result, "workarounds.1.change"), "Add -G");
  EXPECT_EQ(at(result, "workarounds.1.verified_on"), "cuda@12.4.131");
}

TEST_F(Explain, BlamesTheHeadersForARemovedApi) {
  // The whole job, so that the swaps run on the reduced input.
  json::Value result = fromLog("", "cub-sum-removed", {"cuda@12.9", "cuda@13.0"});
  EXPECT_EQ(at(result, "culprits"), R"(["cuda-headers"])");
  EXPECT_EQ(at(result, "nature"), "removal");
}

TEST_F(Explain, BlamesCiccAcrossAFix) {
  json::Value result = explain("cicc-static-binding-debug", "cuda@12.2", "cuda@12.4");
  EXPECT_EQ(at(result, "boundaries.0.good"), "cuda@12.4.131");
  EXPECT_EQ(at(result, "culprits"), R"(["cicc"])");
  EXPECT_THAT(at(result, "workarounds"), HasSubstr("Drop -G"));
}

TEST_F(Explain, NamesThePassAndTheArchitecturesAffected) {
  json::Value result = explain("hip-wbinvl1-rdna-segv", "rocm@5.2.3", "llvm@19");
  EXPECT_EQ(at(result, "timeline.1.toolchain"), "rocm@5.2.3+llvm@19");
  EXPECT_EQ(at(result, "boundaries"), "[]");
  EXPECT_EQ(at(result, "pass"), "Branch relaxation pass");
  EXPECT_EQ(at(result, "affected"), R"(["gfx1030"])");
  EXPECT_EQ(at(result, "unaffected"), R"(["gfx906"])");
}

TEST_F(Explain, AnotherFailureIsNeitherGoodNorBad) {
  json::Value result = explain("cicc-broken-module-padding", "cuda@12.6", "cuda@12.8");
  EXPECT_EQ(at(result, "timeline.0.verdict"), "different");
  EXPECT_EQ(at(result, "boundaries"), "[]");
  EXPECT_THAT(at(result, "workarounds"), Not(HasSubstr("cuda@12.6")));
}

TEST_F(Explain, ComparesWhatABinaryHoldsWithWhatTheGpuNeeds) {
  write("a.cu", "__global__ void k() {}\n");
  ASSERT_EQ(
      run({rootOf("cuda@12.6") + "/bin/nvcc", "-c", "a.cu", "-gencode=arch=compute_80,code=sm_80",
           "-gencode=arch=compute_90a,code=sm_90a", "-gencode=arch=compute_86,code=compute_86"})
          .status,
      0);
  Toolchains toolchains(Network::Online);
  EXPECT_THAT(must(targetsIn(path("a.o"), toolchains, bestIsolation())),
              UnorderedElementsAre("sm_80", "sm_90a", "compute_86"));
  std::string folder =
      at(line({sourcePath("tests/data/forms/runtime-flattened-no-kernel-image.log")}, 1), "case");
  json::Value result = line({"explain", folder, "--binary", "a.o", "--arch", "sm_61,sm_120"});
  EXPECT_EQ(at(result, "affected"), R"(["sm_61"])");
  EXPECT_EQ(at(result, "unaffected"), R"(["sm_120"])");
}

TEST(LoadError, MachineCodeRunsOnlyWithinItsMajorVersion) {
  EXPECT_TRUE(canLoad("sm_86", "sm_80"));
  EXPECT_FALSE(canLoad("sm_90", "sm_80"));
  EXPECT_FALSE(canLoad("sm_100", "compute_90a"));
  EXPECT_FALSE(canLoad("gfx1031", "gfx1030"));
}

} // namespace
} // namespace gpurepro::test
