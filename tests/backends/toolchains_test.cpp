#include "backends/toolchain/fingerprint.h"
#include "tests/support/harness.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class ToolchainsTest : public FolderTest {
protected:
  Strings ownCache() const { return {"XDG_CACHE_HOME=" + path("cache").string()}; }

  void copyPtxas(const char *release, const Path &root) const {
    must(makeFolder(root / "bin"));
    std::filesystem::copy_file(must(realToolchain(release, {Role::Ptxas}).part(Role::Ptxas)),
                               root / "bin/ptxas",
                               std::filesystem::copy_options::overwrite_existing);
  }
};

TEST(Release, AnAbbreviationCoversOnlyWholeNumbers) {
  EXPECT_TRUE(Release::parse("cuda@12.1")->covers(*Release::parse("cuda@12.1.105")));
  EXPECT_FALSE(Release::parse("cuda@12.1")->covers(*Release::parse("cuda@12.10.1")));
  EXPECT_EQ(Release::parse("llvm@19.1.7")->name(), "llvm@19");
  EXPECT_FALSE(Release::parse("/opt/cuda@12"));
}

TEST_F(ToolchainsTest, TellsFoldersApartByContent) {
  copyPtxas("cuda@12.9", path("a"));
  copyPtxas("cuda@12.9", path("b"));
  copyPtxas("cuda@13.0", path("c"));
  auto of = [&](const char *name) {
    return fingerprint(realToolchain(path(name).string(), {}), {Role::Ptxas});
  };
  EXPECT_EQ(of("a"), of("b"));
  EXPECT_NE(of("a"), of("c"));
}

TEST_F(ToolchainsTest, AddsAndForgetsAFolderWithoutDeletingIt) {
  copyPtxas("cuda@12.4", path("own"));
  EXPECT_EQ(gpurepro({"toolchains", "add", "own"}, ownCache()).status, 0);
  EXPECT_THAT(gpurepro({"toolchains", "list"}, ownCache()).out, HasSubstr(path("own")));
  EXPECT_EQ(gpurepro({"toolchains", "remove", "cuda@12.4"}, ownCache()).status, 0);
  EXPECT_THAT(gpurepro({"toolchains", "list"}, ownCache()).out, Not(HasSubstr(path("own"))));
  EXPECT_TRUE(isFile(path("own/bin/ptxas")));
}

TEST_F(ToolchainsTest, DoesNotTakeAnUnfinishedDownloadForWhole) {
  copyPtxas("cuda@12.4", path("cache/gpurepro/toolchains/cuda-12.4.131-tools"));
  EXPECT_THAT(gpurepro({"toolchains", "list"}, ownCache()).out, Not(HasSubstr("12.4.131-tools")));
}

TEST_F(ToolchainsTest, SaysHowToGetMoreWithoutACondaClient) {
  Strings environment = ownCache();
  environment.insert(environment.end(), {"PATH=/nonexistent", "MAMBA_EXE=", "CONDA_EXE="});
  Ran ran = gpurepro({"toolchains", "install", "cuda@12.1"}, environment);
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("install micromamba"));
}

} // namespace
} // namespace gpurepro::test
