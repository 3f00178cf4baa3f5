#include "reproducer/steps/explain/explain.h"
#include "reproducer/steps/report/tracker.h"
#include "tests/support/harness.h"

namespace gpurepro::test {
namespace {

TEST(Tracker, FollowsTheCauseAndTheFailingProgram) {
  using enum Role;
  struct Row {
    Role role;
    Stage stage;
    Nature nature;
    const char *failsOn;
    Tracker expected;
  };
  const Row rows[] = {
      {Nvcc, Stage::Cicc, Nature::CompilerBug, "cuda@12.0", Tracker::Nvidia},
      {Nvcc, Stage::Driver, Nature::Removal, "cuda@13.0", Tracker::Generic},
      {Clang, Stage::Ptxas, Nature::CompilerBug, "llvm@19+cuda@12.0", Tracker::Nvidia},
      {Clang, Stage::Ptxas, Nature::Removal, "llvm@19+cuda@13.0", Tracker::Llvm},
      {Hipcc, Stage::LlvmCodegen, Nature::CompilerBug, "rocm@5.2.3", Tracker::Rocm},
      {Hipcc, Stage::LlvmCodegen, Nature::CompilerBug, "rocm@5.2.3+llvm@19", Tracker::Llvm},
      {Llc, Stage::LlvmCodegen, Nature::CompilerBug, "llvm@18", Tracker::Llvm},
      {KernelGenerator, Stage::Fatbinary, Nature::Removal, "cuda@13.0", Tracker::TensorFlow},
      {KernelGenerator, Stage::Ptxas, Nature::CompilerBug, "cuda@13.0", Tracker::Nvidia},
  };
  for (const Row &row : rows) {
    Case subject = {.signature = {.stage = row.stage},
                    .job = Job{{{row.role}}},
                    .bisection =
                        Bisection{{{.toolchain = row.failsOn, .verdict = Verdict::Reproduced}}},
                    .explanation = Explanation{row.nature}};
    EXPECT_EQ(spell(suggestTracker(subject)), spell(row.expected)) << &row - rows;
  }
}

TEST(Nature, FollowsTheFailureAndItsHistory) {
  auto nature = [](FailureKind kind, const char *message, Verdict other,
                   std::optional<Change> change) {
    Bisection bisection = {{{.verdict = Verdict::Reproduced}, {.verdict = other}}};
    if (change)
      bisection.boundaries = {{.change = *change}};
    return spell(natureOf({.signature = {.kind = kind, .message = message}, .bisection = bisection},
                          /*isInterfaceChange=*/false));
  };
  using enum FailureKind;
  const char *gone = "identifier \"x\" is undefined";
  EXPECT_EQ(nature(Crash, "Segmentation fault", Verdict::Pass, Change::Fix), "compiler-bug");
  EXPECT_EQ(nature(Error, gone, Verdict::Pass, Change::Regression), "removal");
  EXPECT_EQ(nature(Error, gone, Verdict::Pass, Change::Fix), "not-yet-supported");
  EXPECT_EQ(nature(Error, gone, Verdict::Reproduced, {}), "rejected");
  // A release that could not take the input says nothing about it.
  EXPECT_EQ(nature(Error, gone, Verdict::Unavailable, {}), "unknown");
}

} // namespace
} // namespace gpurepro::test
