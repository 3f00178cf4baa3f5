#include "tests/nightly/job_support.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST_F(NightlyJob, TheFatbinaryRegressionIsNewThenKnownThenFixed) {
  saveTensorFlowCase();
  std::string rows = std::string(cases) + kernels;
  configure("'cuda@12.9'", rows);
  EXPECT_EQ(night(), "exit 0:");
  EXPECT_EQ(at(last, "cells") + " " + at(last, "cached"), "5 0");

  pointToolkitAt("cuda@13.0");
  configure("'cuda@12.9', 'toolkit'", rows);
  ASSERT_EQ(night(), "exit 1: 1 new");
  EXPECT_EQ(at(last, "cells") + " " + at(last, "cached"), "10 5");
  EXPECT_EQ(at(last, "new.0.toolchain"), "toolkit");
  EXPECT_EQ(at(last, "groups.0.message"), "Unknown option '-image'");
  EXPECT_THAT(at(last, "groups.0.boundaries.0.good"), StartsWith("cuda@12.9"));
  EXPECT_EQ(at(last, "groups.1"), "<absent>");
  Path bundle = at(last, "groups.0.bundle");
  ASSERT_EQ(run({"cmake", "-E", "tar", "xf", bundle}).status, 0);
  EXPECT_EQ(run({"sh", "check.sh", roots["cuda@13.0"]}).status, 1);
  EXPECT_EQ(run({"sh", "check.sh", roots["cuda@12.9"]}).status, 0);
  EXPECT_THAT(read("job/report/junit.xml"), HasSubstr("<failure message=\"Unknown option"));
  EXPECT_THAT(read("job/report/index.html"), HasSubstr("data:application/zip;base64,UEs"));

  auto written = std::filesystem::last_write_time(bundle);
  EXPECT_EQ(night(), "exit 0: 1 known");
  EXPECT_EQ(at(last, "cached"), "10");
  EXPECT_TRUE(std::filesystem::last_write_time(bundle) == written) << "it is bundled once";
  EXPECT_THAT(read("job/report/junit.xml"), Not(HasSubstr("<failure")));

  pointToolkitAt("cuda@12.9");
  EXPECT_EQ(night(), "exit 0: 1 fixed");
  EXPECT_EQ(night(), "exit 0:");
}

TEST_F(NightlyJob, ADroppedArchitectureIsOneGroupForAllItsKernels) {
  std::string rows = "archs = ['sm_70', 'gfx90a']\nkernels = ['less_ui*']";
  configure("'cuda@12.9'", rows);
  EXPECT_EQ(night(), "exit 0:");
  EXPECT_EQ(at(last, "cells"), "4") << "CUDA does not pair with gfx90a";
  configure("'cuda@12.9..13.0'", rows);
  EXPECT_EQ(night(), "exit 1: 4 new");
  EXPECT_EQ(at(last, "groups.0.cells"), "4");
  EXPECT_THAT(at(last, "groups.0.boundaries.0.bad"), StartsWith("cuda@13.0"));
  EXPECT_TRUE(isFile(at(last, "groups.0.bundle"))) << at(last, "groups.0.trouble");
}

TEST_F(NightlyJob, ALostToolchainIsNeitherARegressionNorAPass) {
  saveTensorFlowCase();
  pointToolkitAt("cuda@13.0");
  configure("'toolkit', 'cuda@12.9'", cases);
  EXPECT_EQ(night(), "exit 0: 1 known");
  std::filesystem::remove(path("job/toolkit"));
  EXPECT_EQ(night(), "exit 3: 1 lost");
  EXPECT_THAT(read("job/report/junit.xml"), HasSubstr("name=\"toolkit\"><error message="));
  // Half built.
  must(makeFolder(path("job/toolkit/bin")));
  std::filesystem::create_symlink(roots["cuda@13.0"] / "bin/ptxas", path("job/toolkit/bin/ptxas"));
  EXPECT_EQ(night(), "exit 3: 1 lost");
  EXPECT_THAT(at(last, "lost.0.why"), HasSubstr("no fatbinary"));
  removeTree(path("job/toolkit"));
  pointToolkitAt("cuda@13.0");
  EXPECT_EQ(night(), "exit 0: 1 known");
  EXPECT_THAT(night({"--toolchain", "cuda@13.0..99"}), StartsWith("exit 3:"));
}

TEST_F(NightlyJob, AHipCaseRunsOnTheLlvmReleaseThatRocmHasToo) {
  Path saved = sourcePath("tests/data/cases/hip-int128-modulo");
  ASSERT_EQ(gpurepro({"reconstruct", saved / "build.log", "--source-dir", saved, "--toolchain",
                      "rocm@5.2.3", "-o", "job/cases"})
                .status,
            0);
  configure("'llvm@15'", cases);
  EXPECT_EQ(night(), "exit 0: 1 known");
}

TEST_F(NightlyJob, KernelsRunOnTheGpu) {
  Strings standIn = {"LD_LIBRARY_PATH=" +
                     (gpureproProgram().parent_path() / "../stand-in-drivers").string()};
  std::string rows = "archs = ['sm_80']\nkernels = ['less_ui64_i1']\n";
  configure("'cuda@12.9'", rows);
  EXPECT_EQ(night({}, standIn), "exit 0:");
  EXPECT_EQ(at(last, "cells"), "2") << "a GPU that is there is used unasked";
  // This stand-in gives wrong results for what ptxas 13 made.
  configure("'cuda@12.9', 'cuda@13.0'", rows + "gpu = 'cuda:6'");
  EXPECT_EQ(night({"--budget", "2"}, standIn), "exit 1: 1 new");
  EXPECT_EQ(at(last, "new.0.arch") + " " + at(last, "cached"), "gpu:sm_86 1");
  EXPECT_TRUE(isFile(at(last, "groups.0.bundle"))) << at(last, "groups.0.trouble");
  EXPECT_EQ(night({"--device", "cuda:99"}, standIn), "exit 3: 1 lost");
}

TEST_F(NightlyJob, BuildLogsFeedTheSameRun) {
  must(makeFolder(path("job/logs")));
  configure("", "logs = ['logs']");
  EXPECT_EQ(night(), "exit 0:");
  write("job/logs/monday.log", must(readFile(sourcePath("examples/tensorflow-fatbinary.log"))));
  EXPECT_EQ(night(), "exit 1: 1 new");
  EXPECT_TRUE(isFile(at(last, "groups.0.bundle")));
  std::filesystem::rename(path("job/logs/monday.log"), path("job/logs/tuesday.log"));
  EXPECT_EQ(night(), "exit 0: 1 known");
  removeTree(path("job/logs"));
  EXPECT_EQ(night(), "exit 3: 1 lost");
}

TEST_F(NightlyJob, ShardsMergeToTheSameResultAndAMissingOneIsNoticed) {
  saveTensorFlowCase();
  configure("'cuda@12.9', 'cuda@13.0'", std::string(cases) + kernels);
  EXPECT_EQ(night(), "exit 0: 1 known");
  std::string whole = printJson(last) + read("job/report/junit.xml");
  std::filesystem::remove(path("job/history.db"));
  for (const char *shard : {"1/3", "2/3", "3/3"})
    EXPECT_EQ(night({"--shard", shard}), "exit 0:");
  EXPECT_EQ(night({"--merge"}), "exit 0: 1 known");
  EXPECT_EQ(printJson(last) + read("job/report/junit.xml"), whole);

  EXPECT_EQ(night({"--merge"}), "exit 3: 1 lost") << "shards are merged once";
  night({"--shard", "1/3", "--run", "today"});
  night({"--shard", "3/3", "--run", "yesterday"});
  EXPECT_EQ(night({"--merge", "--run", "today"}), "exit 3: 2 lost");
  EXPECT_EQ(at(last, "lost.0.what"), "shard 2/3");
  EXPECT_THAT(at(last, "lost.1.why"), HasSubstr("another run"));
  EXPECT_THAT(night({"--shard", "0/3"}), StartsWith("exit 2:"));
}

TEST_F(NightlyJob, RetentionDeletesOnlyWhatIsStillItsOwn) {
  saveTensorFlowCase();
  std::string rows = std::string(cases) + "keep_nights = 1";
  auto comeAndGo = [&](auto adopt) {
    configure("'toolkit'", rows);
    pointToolkitAt("cuda@12.9");
    night();
    pointToolkitAt("cuda@13.0");
    EXPECT_EQ(night(), "exit 1: 1 new");
    Path folder = at(last, "groups.0.case");
    adopt(folder);
    pointToolkitAt("cuda@12.9");
    night();
    night();
    return isFile(folder / "case.json");
  };
  EXPECT_FALSE(comeAndGo([](const Path &) {}));
  EXPECT_TRUE(comeAndGo([&](const Path &folder) { write(folder / "notes.txt", "mine"); }));
  EXPECT_TRUE(comeAndGo([&](const Path &folder) {
    std::filesystem::create_directory_symlink(folder, path("job/cases/adopted"));
  }));
  EXPECT_EQ(listFolder(path("job/cases")).size(), 2);
}

TEST_F(NightlyJob, ItReplacesNoFileOfAnothers) {
  configure("'cuda@12.9'", kernels);
  write("job/report/index.html", "<h1>Mine</h1>");
  EXPECT_THAT(night(), StartsWith("exit 2:"));
  EXPECT_EQ(read("job/report/index.html"), "<h1>Mine</h1>");
}

TEST_F(NightlyJob, TheStarterConfigurationRuns) {
  EXPECT_EQ(gpurepro({"nightly", "--init"}).status, 0);
  EXPECT_EQ(gpurepro({"nightly", "--init"}).status, 2);
  EXPECT_EQ(gpurepro({"nightly", "nightly.toml", "--offline"}).status, 0);
  EXPECT_THAT(read("gpurepro-out/summary.md"), HasSubstr("Baseline recorded"));
}

TEST_F(NightlyJob, TheOutputOptionOutranksTheConfigurationEvenWithItsDefault) {
  configure("'cuda@12.9'", std::string(kernels) + "output = 'report'");
  EXPECT_EQ(gpurepro({"nightly", "job/nightly.toml", "--offline", "-o", "gpurepro-out"}).status, 0);
  EXPECT_TRUE(isFile(path("gpurepro-out/summary.md")));
  EXPECT_FALSE(isFile(path("job/report/summary.md")));
}

TEST_F(NightlyJob, MistakesInTheConfigurationNameTheLineAndTheFix) {
  const std::pair<const char *, const char *> mistakes[] = {
      {"arch = ['sm_80']", ":2: there is no key 'arch'.*did you mean 'archs'"},
      {"archs = 'sm_80'", R"(:2: 'archs' is a list.*archs = \["sm_80"\])"},
      {"archs = [\n'sm_80',\n'8.0']", ":4: .*8.0"},
      {"archs = [sm_80]", ":2: .*TOML"},
      {"kernels = ['lss_*']", ":2: the catalog has no kernel.*kernels list"},
      {"budget = '1h'", ":2: expected a number"},
      {"gpu = 'cpu'", ":2: 'cpu' is not a GPU"},
      {"[nightly]", ":2: the file has no sections"},
      {"kernels = ['less_*']", "no architecture.*add archs"},
      {"kernels = ['less_*']\narchs = ['gfx90a']", "no kernel or case pairs"},
      {"", "nothing to run"},
  };
  for (auto [text, message] : mistakes) {
    configure("'cuda@12.9'", text);
    EXPECT_THAT(night(), ::testing::ContainsRegex(std::string("^exit 2: .*") + message));
  }
  configure("'cuda@13.0..12.9'", kernels);
  EXPECT_THAT(night(), HasSubstr(":1: 'cuda@13.0..12.9' is not a toolchain"));
  configure("'cuda@12.9'", kernels);
  EXPECT_THAT(night({"--device", "cpu"}), ::testing::ContainsRegex("^exit 2: .*is not a GPU"));
}

} // namespace
} // namespace gpurepro::test
