#include "kernels/catalog/sources.h"
#include "kernels/launch/launch.h"
#include "kernels/lowering.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "tests/kernels/catalog_support.h"

namespace gpurepro::test {
namespace {

using namespace kernels;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class RunOnCpu : public ::testing::Test {
protected:
  Outcome run(const std::string &mlir, double seconds = 600) {
    return must(replay(session, launchJob(mlir, std::nullopt, 0), {}, {.limits = {{seconds}}}));
  }

  /// A kernel that has one form, with a piece of its text replaced.
  Outcome runEdited(StringRef name, StringRef from, StringRef to, double seconds = 600) {
    return run(replaced(mlirSource({kernelNamed(name)}), from, to), seconds);
  }

  void expectUnsignedLess(const std::string &dump) {
    Outcome sound = run(dump);
    EXPECT_TRUE(sound.passed()) << sound.unavailable << sound.output;
    Outcome wrong = run(replaced(dump, "predicate = 6", "predicate = 2"));
    EXPECT_EQ(diagnose(wrong).root.kind, FailureKind::Runtime);
    EXPECT_EQ(diagnose(wrong).root.message, "wrong result");
    EXPECT_THAT(wrong.output, HasSubstr("first bad element 9\n  x = 0\n  y = 9223372036854775808\n"
                                        "  got 0, expected 1"));
  }

  Session session{{.jobs = 2, .device = "cpu"}};
};

TEST_F(RunOnCpu, EveryKernelAgreesWithItsReference) {
  auto job = [](const std::vector<Kernel> &group) {
    return launchJob(mlirSource(group), std::nullopt, 0);
  };
  expectAllPass(catalog(), must(replayKernels(session, catalog(), job, {})));
}

TEST_F(RunOnCpu, ExampleDumpComparesUnsigned) { expectUnsignedLess(exampleDump()); }

TEST_F(RunOnCpu, TensorFlowsOwnDumpComparesUnsigned) {
  SKIP_WITHOUT_SHARED();
  expectUnsignedLess(dumpIn(sharedPath("logs/public/000_b99f90b69fa7d933.txt")));
}

TEST_F(RunOnCpu, RocdlDumpsAreRetargeted) {
  std::string mlir = mlirSource(must(selectKernels({"sin_f*", "atan2_f16_f16", "is_finite_*"})));
  std::string dump = must(lower(session.workers, {mlir, "gfx90a", Emit::DeviceMlir})).code;
  ASSERT_THAT(dump, HasSubstr("__ocml_sin_f16"));
  Outcome outcome = run(dump);
  EXPECT_TRUE(outcome.passed()) << outcome.unavailable << outcome.output;
}

TEST_F(RunOnCpu, CatchesAnErrorOfOneUlpWhereNoneIsAllowed) {
  EXPECT_THAT(runEdited("square_f32_f32", "%r = arith.mulf %x, %x : f32",
                        "%s = arith.mulf %x, %x : f32\n%k = arith.constant 1.0000001 : f32\n"
                        "%r = arith.mulf %s, %k : f32")
                  .output,
              ContainsRegex("expected 1 within 0 ULP"));
  EXPECT_THAT(runEdited("sin_f64_f64", "math.sin", "math.tanh").output, HasSubstr("wrong result"));
}

TEST_F(RunOnCpu, CatchesOverrunsAndElementsLeftOut) {
  EXPECT_THAT(runEdited("invert_i32_i32", "cmpi slt", "cmpi sle").output,
              HasSubstr("write outside the result"));
  EXPECT_THAT(runEdited("neg_f32_f32", "%c0 to %unroll", "%c1 to %unroll").output,
              HasSubstr("first bad element 0"));
}

TEST_F(RunOnCpu, CrashAndHangAreOutcomes) {
  Outcome crashed = runEdited("invert_i32_i32", "gpu.return", "llvm.intr.trap\ngpu.return");
  EXPECT_EQ(diagnose(crashed).root.kind, FailureKind::Crash) << crashed.unavailable;
  EXPECT_EQ(crashed.stage, Stage::Launch);
  Outcome hung =
      runEdited("invert_i32_i32", "gpu.return", "cf.br ^again\n^again:\ncf.br ^again", 1);
  EXPECT_EQ(diagnose(hung).root.kind, FailureKind::Hang) << hung.unavailable;
}

TEST_F(RunOnCpu, WhatCannotBeJudgedIsNoPass) {
  EXPECT_THAT(runEdited("invert_i32_i32", "func @Invert", "func @Mine").unavailable,
              HasSubstr("nothing to compare"));
  EXPECT_THAT(runEdited("invert_i32_i32", "%count: index", "%count: index, %more: f32").unavailable,
              HasSubstr("cannot tell how to launch"));
  EXPECT_THAT(runEdited("invert_i32_i32", "gpu.return", "gpu.barrier\ngpu.return").unavailable,
              HasSubstr("no twin on the CPU"));
  EXPECT_THAT(run("not MLIR").unavailable, HasSubstr("cannot read"));
}

TEST_F(RunOnCpu, RunsNothingUnlessTheUserNamesADevice) {
  Session unasked({});
  EXPECT_THAT(must(replay(unasked, launchJob(exampleDump(), std::nullopt, 0), {})).unavailable,
              HasSubstr("only when asked"));
}

} // namespace
} // namespace gpurepro::test
