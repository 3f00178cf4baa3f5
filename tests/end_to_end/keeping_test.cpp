// A run that learns less never destroys what an earlier one learnt, and nothing stale is shown.
#include "reproducer/case/storage.h"
#include "tests/support/cases.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <random>

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// A finished case of PTX that cuda@12.6 refuses and cuda@12.8 takes.
class Keeping : public CaseTest {
protected:
  void SetUp() override {
    for (const char *name : {"build.log", "store.ptx"})
      write(name, must(readFile(stored("ptxas-isa-floor") / name)));
    folder = at(line(with({"build.log"}, {bad, good})), "case");
    finished = must(readFiles(folder));
  }

  static Strings with(Strings args, const Strings &toolchains) {
    for (const std::string &name : toolchains)
      llvm::append_values(args, "--toolchain", name);
    args.emplace_back("--offline");
    return args;
  }

  void expectUntouched() const { EXPECT_EQ(must(readFiles(folder)), finished); }

  const std::string bad = "cuda@12.6", good = "cuda@12.8";
  Path folder;
  Files finished;
};

TEST_F(Keeping, TheLogAgainWithoutItsSourceOrWithItFixed) {
  write("store.ptx", ".version 8.0\n.target sm_80\n");
  gpurepro(with({"build.log"}, {bad, good}));
  expectUntouched();
  removeTree(path("store.ptx"));
  gpurepro(with({"build.log"}, {bad, good}));
  expectUntouched();
  Ran ran = gpurepro(with({"build.log"}, {good}));
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.out, HasSubstr("keeps what earlier runs found"));
  expectUntouched();
}

TEST_F(Keeping, AskingWhetherItIsFixed) {
  json::Value answer = line(with({"replay", folder}, {good}), 1);
  EXPECT_EQ(at(answer, "reproduced"), "false");
  EXPECT_THAT(at(answer, "missing"), HasSubstr("compiles on cuda@12.8"));
  expectUntouched();
}

TEST_F(Keeping, AnotherArchitectureGetsAFolderOfItsOwn) {
  EXPECT_NE(at(line(with({folder, "--arch", "sm_90"}, {bad, good})), "case"), folder);
  expectUntouched();
}

TEST_F(Keeping, ANarrowerSearchKeepsTheTimelineAndAWiderOneAddsToIt) {
  EXPECT_EQ(at(line(with({folder}, {bad})), "boundaries.0.good"), "cuda@12.8.93");
  json::Value wider = line(with({"bisect", folder}, {"cuda@12.0", bad}));
  EXPECT_EQ(at(wider, "timeline.0.toolchain"), "cuda@12.0.76");
  EXPECT_EQ(at(wider, "timeline.2.toolchain"), "cuda@12.8.93");
  // The bundle is kept, and is not offered as the report of the new timeline.
  EXPECT_EQ(at(wider, "bundle"), "null");
  EXPECT_EQ(must(readFile(folder / "repro.zip")), finished["repro.zip"]);
}

TEST_F(Keeping, WhatIsReplacedByLessIsCopiedFirst) {
  EXPECT_EQ(at(line(with({folder, "--no-cache"}, {bad})), "boundaries"), "[]");
  Case earlier = must(loadCase(folder / "earlier/1", Isolation::Namespaces));
  EXPECT_EQ(earlier.bisection.value().boundaries.size(), 1U);
  EXPECT_EQ(must(readFile(folder / "earlier/1/repro.zip")), finished["repro.zip"]);
}

TEST_F(Keeping, AnEditedIssue) {
  std::string edited = finished["issue.md"] + "My notes.\n";
  must(writeFile(folder / "issue.md", edited));
  EXPECT_EQ(at(line(with({folder}, {bad, good})), "issue"), folder / "issue.md");
  for (const char *tracker : {"llvm", "rocm"})
    EXPECT_EQ(at(line(with({"report", folder, "--tracker", tracker}, {})), "issue"),
              folder / "issue-2.md");
  EXPECT_EQ(must(readFile(folder / "issue.md")), edited);
}

TEST_F(Keeping, AnEditedInputIsNotGivenTheOldResults) {
  must(writeFile(folder / "input/store.ptx", finished["input/store.ptx"] + "\nnonsense\n"));
  EXPECT_EQ(at(line(with({"replay", folder}, {bad})), "boundaries"), "[]");
  EXPECT_EQ(must(readFile(folder / "earlier/1/reduced/store.ptx")), finished["reduced/store.ptx"]);
}

TEST_F(Keeping, ATimelineDoesNotOutliveARebuiltToolchain) {
  Strings own = {"XDG_CACHE_HOME=" + path("cache").string()};
  for (const auto &[name, release] : {std::pair("old", bad), {"new", good}}) {
    must(makeFolder(path(name) / "bin"));
    std::filesystem::copy_file(rootOf(release.c_str()) + "/bin/ptxas", path(name) / "bin/ptxas");
    ASSERT_EQ(gpurepro({"toolchains", "add", name}, own).status, 0);
  }
  ASSERT_EQ(at(line(with({folder}, {}), 0, own), "timeline.1.verdict"), "pass");
  // The rebuilt one has the same version, and the old one's fault.
  must(writeScript(path("new/bin/ptxas"),
                   "#!/bin/sh\n[ \"$1\" = --version ] && echo 'release 12.8, V12.8.93' && exit\n"
                   "exec \"$0.old\" \"$@\"\n"));
  std::filesystem::copy_file(path("old/bin/ptxas"), path("new/bin/ptxas.old"));
  EXPECT_EQ(at(line(with({"replay", folder}, {}), 0, own), "boundaries"), "[]");
  json::Value again = line(with({folder}, {}), 0, own);
  EXPECT_EQ(at(again, "timeline.1.verdict"), "reproduced");
  EXPECT_THAT(at(again, "workarounds"), Not(HasSubstr("12.8")));
}

TEST_F(Keeping, AfterAnySequenceOfCommands) {
  const std::vector<Strings> commands = {{"build.log"},
                                         {"reconstruct", "build.log"},
                                         {folder},
                                         {"replay", folder},
                                         {"bisect", folder},
                                         {"reduce", folder},
                                         {"explain", folder},
                                         {"report", folder},
                                         {"capture", "--", rootOf("cuda@12.6") + "/bin/ptxas",
                                          "-arch=sm_80", "store.ptx", "-o", "store.cubin"}};
  const std::vector<Strings> toolchains = {
      {}, {bad}, {good}, {bad, good}, {"cuda@12.0", "cuda@13.0"}, {"cuda@99"}};
  const std::vector<Strings> options = {{},
                                        {},
                                        {"--no-cache"},
                                        {"--no-cache", "--budget", "0"},
                                        {"--timeout", "0.001"},
                                        {"--no-sandbox"},
                                        {"--arch", "sm_90"}};
  const std::string source = read("store.ptx");
  const Strings sources = {source, source, "", ".version 8.0\n.target sm_80\n", source + "\n"};
  std::mt19937 random(13);
  auto pick = [&](const auto &choices) { return choices[random() % choices.size()]; };
  for (int round = 0; round < 120; ++round) {
    std::string text = pick(sources);
    text.empty() ? removeTree(path("store.ptx")) : (void)write("store.ptx", text);
    Strings argv = pick(commands), more = with(pick(options), pick(toolchains));
    argv.insert(llvm::find(argv, "--"), more.begin(), more.end());
    argv.insert(argv.begin(), gpureproProgram());
    // One run in three is stopped at some moment, gently or not.
    if (random() % 3 == 0)
      argv.insert(argv.begin(), {"timeout", "-s", random() % 2 ? "INT" : "KILL",
                                 std::to_string(0.01 + 0.01 * (random() % 40))});
    run(argv);

    SCOPED_TRACE(std::to_string(round) + ": " + shellJoin(argv));
    Case left = must(loadCase(folder, Isolation::Namespaces));
    ASSERT_EQ(left.job.value().files.at("store.ptx"), source);
    ASSERT_TRUE(left.reproduction && left.reduction && left.reduction->finished);
    ASSERT_LT(countTokens(left.reduction->job), 20U);
    ASSERT_TRUE(isFile(folder / "issue.md"));
    Case bundled = must(loadCase(folder / "repro.zip", Isolation::Namespaces));
    ASSERT_THAT(bundled.job.value().files.at("store.ptx"), HasSubstr(".version 8.7"));
  }
}

} // namespace
} // namespace gpurepro::test
