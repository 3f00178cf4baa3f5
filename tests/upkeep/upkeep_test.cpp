#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

class Upkeep : public CaseTest {
protected:
  /// Each check's status, what it found and its next step, by topic.
  static std::map<std::string, std::string> checksOf(const Ran &ran) {
    std::map<std::string, std::string> checks;
    for (const json::Value &check : ran.lines()) {
      EXPECT_EQ(at(check, "status") == "ok", at(check, "next_step").empty()) << printJson(check);
      checks[at(check, "check")] =
          at(check, "status") + ": " + at(check, "found") + "; " + at(check, "next_step");
    }
    return checks;
  }

  bool has(const std::string &file) const { return isFile(path("cache/gpurepro") / file); }

  const std::string ownCache = "XDG_CACHE_HOME=" + path("cache").string();
};

TEST_F(Upkeep, DoctorFindsWhatTheTestsRunOn) {
  rootOf("cuda@13.0");
  Ran ran = gpurepro(
      {"doctor", "--json"},
      {"LD_LIBRARY_PATH=" + (gpureproProgram().parent_path() / "../stand-in-drivers").string()});
  EXPECT_EQ(ran.status, 0);
  auto checks = checksOf(ran);
  for (const char *topic :
       {"workers", "conda", "g++", "cuda", "rocm", "llvm", "nvidia-gpu", "amd-gpu"})
    EXPECT_THAT(checks[topic], ::testing::StartsWith("ok")) << topic;
  EXPECT_THAT(checks["nvidia-gpu"], HasSubstr("cuda:1 "));
}

TEST_F(Upkeep, DoctorNamesTheNextStep) {
  rootOf("cuda@13.0");
  must(writeScript(path("g++"), "#!/bin/sh\nexit 1\n"));
  auto checks = checksOf(gpurepro(
      {"doctor", "--json"},
      {"PATH=/nonexistent", "MAMBA_EXE=", "CONDA_EXE=", "CUDAHOSTCXX=" + path("g++").string()}));
  EXPECT_THAT(checks["conda"], HasSubstr("install micromamba"));
  EXPECT_THAT(checks["sandbox"], HasSubstr("install bubblewrap"));
  EXPECT_THAT(checks["cuda"], HasSubstr("cannot compile an empty kernel"));

  write("cache", "a file in the folder's place");
  Ran ran = gpurepro({"doctor", "--json", "--offline"}, {ownCache});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(checksOf(ran)["cache"], HasSubstr("XDG_CACHE_HOME"));
}

TEST_F(Upkeep, AnEmptyCacheVariableIsNotTheCurrentFolder) {
  EXPECT_EQ(at(line({"cache", "show"}, 0, {"XDG_CACHE_HOME=", "HOME=" + path("home").string()}),
               "folder"),
            realPath(path("home/.cache/gpurepro")));
}

TEST_F(Upkeep, PruningKeepsWholeToolchainsAndTheUsersOwn) {
  for (std::string file :
       {"outcomes/ab/old", "outcomes/ab/new", "conda-packages/a/b", "scratch/run-1/left",
        "toolchains/whole/.complete", "toolchains/half/file", "added-toolchains"})
    write("cache/gpurepro/" + file, std::string(100'000, 'x'));
  write("mine/file", "");
  std::filesystem::create_directory_symlink(path("mine"), path("cache/gpurepro/outcomes/link"));
  ASSERT_EQ(
      run({"touch", "-d", "40 days ago", "cache/gpurepro/outcomes/ab/old", "mine/file"}).status, 0);
  EXPECT_GE(std::stoi(at(line({"cache", "show"}, 0, {ownCache}), "outcomes")), 200'000);

  EXPECT_GE(std::stoi(at(line({"cache", "prune", "--older-than", "30"}, 0, {ownCache}), "freed")),
            400'000);
  for (const char *gone :
       {"outcomes/ab/old", "conda-packages/a/b", "scratch/run-1/left", "toolchains/half/file"})
    EXPECT_FALSE(has(gone)) << gone;
  EXPECT_TRUE(has("outcomes/ab/new"));
  line({"cache", "prune"}, 0, {ownCache});
  EXPECT_FALSE(has("outcomes/ab/new"));
  {
    FileLock running = must(
        FileLock::acquire(path("cache/gpurepro/scratch/run-2/owner.lock"), FileLock::Wait::No));
    EXPECT_THAT(gpurepro({"cache", "prune", "--all"}, {ownCache}).err,
                HasSubstr("another gpurepro"));
  }
  EXPECT_TRUE(has("toolchains/whole/.complete"));
  line({"cache", "prune", "--all"}, 0, {ownCache});
  EXPECT_FALSE(has("toolchains/whole/.complete"));
  EXPECT_TRUE(has("added-toolchains"));
  EXPECT_TRUE(isFile(path("mine/file")));
}

} // namespace
} // namespace gpurepro::test
