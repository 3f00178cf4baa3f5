#include "reproducer/case/storage.h"
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

class Bisect : public CaseTest {
protected:
  /// Commits that each select a real llc, and the subject of the one that `git bisect run` finds.
  std::string gitBisect(const Strings &releases, const Strings &extra) const {
    std::string folder = at(fromLog("reconstruct", "llc-nvptx-v2i8-window", {"llvm@18"}), "case");
    std::string script = "git init -q llvm && cd llvm && mkdir bin && git config user.name t && "
                         "git config user.email t@example.org\n";
    for (size_t index = 0; index < releases.size(); ++index) {
      std::string llc = releases[index] == "broken"
                            ? "/nonexistent"
                            : must(realToolchain(releases[index], {Role::Llc}).part(Role::Llc));
      script += "ln -sf " + llc +
                " bin/llc && git add bin && git commit -q --allow-empty -m commit-" +
                std::to_string(index) + "\n";
    }
    script += "git bisect start HEAD HEAD~" + std::to_string(releases.size() - 1) +
              " && git bisect run " +
              shellJoin({gpureproProgram(), "replay", folder, "--git-bisect", "--toolchain", "."}) +
              " " + shellJoin(extra) + " >&2 && git log -1 --format=%s refs/bisect/bad | tail -n 1";
    return splitLines(run({"sh", "-ec", script}).out).back().str();
  }
};

TEST_F(Bisect, GitBisectFindsTheCommitThatBrokeIt) {
  EXPECT_EQ(gitBisect({"llvm@15", "llvm@15", "broken", "llvm@15", "llvm@18", "llvm@18"}, {}),
            "commit-4");
}

TEST_F(Bisect, GitBisectFindsTheCommitThatFixedIt) {
  EXPECT_EQ(gitBisect({"llvm@18", "llvm@18", "llvm@19", "llvm@22", "llvm@22"}, {"--find-fix"}),
            "commit-2");
}

TEST_F(Bisect, GitBisectStopsOnAnErrorOfOurOwn) {
  EXPECT_EQ(gpurepro({"replay", "no-such-case", "--git-bisect", "--toolchain", "llvm@22"}).status,
            128);
}

TEST_F(Bisect, FindsAWindowOverFoldersInTheOrderGiven) {
  Strings args = {"bisect",
                  at(fromLog("reconstruct", "llc-nvptx-v2i8-window", {"llvm@18"}), "case")};
  Strings roots;
  for (const char *release : {"llvm@22", "llvm@18", "llvm@15"})
    args.insert(args.end(),
                {"--toolchain", roots.emplace_back(realToolchain(release, {Role::Llc}).roots[0])});
  json::Value result = line(args);
  EXPECT_EQ(at(result, "boundaries.0.good"), roots[0]);
  EXPECT_EQ(at(result, "boundaries.1.good"), roots[2]);
  EXPECT_EQ(at(result, "boundaries.1.change"), "fix");
  EXPECT_GE(std::stoi(at(result, "timeline.0.runs")), 2);
}

TEST_F(Bisect, AStoredVerdictThatNoLongerHoldsIsNotKept) {
  std::string folder = at(fromLog("reconstruct", "llc-nvptx-v2i8-window", {"llvm@18"}), "case");
  Strings args = {"bisect", folder, "--toolchain", "llvm@18", "--toolchain", "llvm@19"};
  line(args);
  Case stale = must(loadCase(folder, Isolation::Namespaces));
  stale.bisection.value().timeline.at(1).verdict = Verdict::Reproduced;
  stale.bisection.value().boundaries.clear();
  must(saveCase(stale));
  args[0] = "explain";
  EXPECT_EQ(at(line(args), "boundaries.0.good"), "llvm@19");
}

// The reduced job is an empty file, which 12.9 compiles.
TEST_F(Bisect, ReportsTheOriginalsBoundaryWhereTheReducedJobHasAnother) {
  write("a.cu",
        "#if __CUDACC_VER_MINOR__ == 9\n#error not this one\n#endif\n__global__ void k() {}\n");
  write("build.log",
        "nvcc -arch=sm_70 -c a.cu -o a.o\nnvcc fatal   : Unsupported gpu architecture 'sm_70'\n");
  json::Value result = line({"build.log", "--toolchain", "cuda@12.8", "--toolchain", "cuda@12.9",
                             "--toolchain", "cuda@13.0"});
  EXPECT_THAT(at(result, "boundaries.0.good"), HasSubstr("cuda@12.8"));
  EXPECT_EQ(at(result, "timeline.1.verdict"), "different");
  EXPECT_THAT(read(at(result, "issue")), HasSubstr("so the original was searched"));
}

TEST_F(Bisect, ReportsARangeWhereAnotherErrorHidesTheBoundary) {
  Strings toolchains = {"--toolchain", "rocm@5.2.3",  "--toolchain",
                        "llvm@19",     "--toolchain", "llvm@22"};
  toolchains.insert(
      toolchains.begin(),
      {"bisect", at(fromLog("reconstruct", "hip-divergent-alloca-segv", {"rocm@5.2.3"}), "case")});
  Ran ran = gpurepro(toolchains);
  EXPECT_THAT(ran.out, HasSubstr("This is a range: rocm@5.2.3+llvm@19 gave no verdict"));
  EXPECT_THAT(ran.out, HasSubstr("the change is LLVM's, not ROCm's"));
}

} // namespace
} // namespace gpurepro::test
