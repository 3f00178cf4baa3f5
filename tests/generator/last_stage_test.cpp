// TensorFlow's last stage, replayed on the real tools.
#include "reproducer/kernel_jobs/from_failure.h"
#include "reproducer/kernel_jobs/other_vendor.h"

#include "reproducer/log/scan.h"
#include "reproducer/replay/replay.h"
#include "tests/kernels/catalog_support.h"

namespace gpurepro::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Key;

class LastStage : public ::testing::Test {
protected:
  GeneratorJob jobFor(const Failure &from, const Strings &archs = {}) {
    return must(generatorJob(session.workers, from, archs));
  }

  Outcome run(const Job &job, StringRef toolchain) {
    return must(
        replay(session, job, realToolchain(toolchain, needsOf(job)), {.keep = "*.{ptx,o}"}));
  }

  Outcome runFor(const Strings &archs, StringRef toolchain, const Strings &more = {}) {
    Job job = jobFor(failure, archs).job;
    llvm::append_range(job.commands[0].args, more);
    return run(job, toolchain);
  }

  Session session{{}};
  Failure failure = must(scanLog(sourcePath("examples/tensorflow-fatbinary.log"))).failures.at(0);
};

TEST_F(LastStage, FatbinaryRefusesTheImageOptionFromCuda13) {
  ASSERT_TRUE(isGeneratorFailure(failure));
  GeneratorJob made = jobFor(failure);
  EXPECT_EQ(made.origin, KernelOrigin::Dumped);
  EXPECT_THAT(made.assumptions, ElementsAre(HasSubstr("architectures")));
  EXPECT_EQ(needsOf(made.job), (Roles{Role::Ptxas, Role::Fatbinary}));
  Outcome bad = run(made.job, "cuda@13.0");
  EXPECT_EQ(judge(bad, failure.signature), Verdict::Reproduced);
  EXPECT_THAT(bad.output,
              HasSubstr("error: fatbinary exited with non-zero error code 256, output: "));
  Outcome good = run(made.job, "cuda@12.9");
  EXPECT_TRUE(good.passed());
  EXPECT_THAT(good.output, HasSubstr("deprecated"));
  EXPECT_TRUE(runFor({"sm_80"}, "cuda@13.0").passed());
}

TEST_F(LastStage, PtxFollowsTensorFlowsVersionAndTargetRules) {
  auto ptx = [&](const std::string &arch, StringRef toolchain, const Strings &more = {}) {
    return runFor({arch}, toolchain, more).products["kernel." + arch + ".ptx"];
  };
  EXPECT_THAT(ptx("sm_80", "cuda@12.0"), HasSubstr(".version 8.0\n.target sm_80"));
  EXPECT_THAT(ptx("sm_90", "cuda@12.9"), HasSubstr(".version 8.8\n.target sm_90a"));
  EXPECT_THAT(ptx("sm_110", "cuda@13.0"), HasSubstr(".version 8.8\n.target sm_103a"));
  EXPECT_THAT(ptx("sm_80", "cuda@13.0", {"--portable"}), HasSubstr(".version 7.0"));
}

TEST_F(LastStage, PtxasErrorsAreSwallowedUnlessTheLogShowsOne) {
  Outcome swallowed = runFor({"sm_70", "sm_80"}, "cuda@13.0");
  EXPECT_THAT(swallowed.output, HasSubstr("Falling back to compilation by driver"));
  EXPECT_THAT(swallowed.ran.back().args, Contains(HasSubstr("profile=compute_70")));
  EXPECT_EQ(swallowed.ran.size(), 2U);
  failure.signature.stage = Stage::Ptxas;
  EXPECT_EQ(runFor({"sm_70", "sm_80"}, "cuda@13.0").stage, Stage::Ptxas);
}

TEST_F(LastStage, TensorFlowsOwnMessagesAreNoReproduction) {
  Outcome outcome = runFor({"sm_90a"}, "cuda@13.0");
  EXPECT_THAT(outcome.unavailable, HasSubstr("Could not parse cuda architecture number"));
  EXPECT_THAT(outcome.unavailable, HasSubstr("drop the suffix"));
}

TEST_F(LastStage, ChecksItsArguments) {
  for (const char *argument : {"--input=../kernel.mlir", "--input=missing.mlir", "--output=x",
                               "--arch=sm_80 -o x", "--arch=sm_99999999999", "--arch="}) {
    Outcome outcome = runFor({}, "cuda@13.0", {argument});
    EXPECT_NE(outcome.unavailable, "") << argument;
    EXPECT_TRUE(outcome.ran.empty()) << argument;
  }
}

TEST_F(LastStage, DumpIsRetargetedToRocm) {
  Outcome outcome = run(*otherVendorJob(jobFor(failure).job), "rocm@5.2.3");
  EXPECT_TRUE(outcome.passed()) << outcome.unavailable << outcome.output;
  EXPECT_EQ(outcome.ran.back().role, Role::Bundler);
  EXPECT_THAT(outcome.assumptions, Contains(HasSubstr("retargeted")));
}

TEST_F(LastStage, RegeneratesWhereTheDumpIsCutOffOrUnreadable) {
  failure.target = "//tensorflow/core/kernels/mlir_generated:sinh_gpu_f32_f32_kernel_generator";
  failure.dumps[0].text = "\"gpu.module\"() ({ !llvm.ptr<f32>";
  for (bool cutOff : {true, false}) {
    failure.dumps[0].cutOff = cutOff;
    GeneratorJob made = jobFor(failure);
    EXPECT_EQ(made.origin, KernelOrigin::Regenerated);
    EXPECT_THAT(made.job.commands[0].args, Contains("--enable_ftz=True"));
    Outcome outcome = run(made.job, "cuda@13.0");
    EXPECT_EQ(judge(outcome, failure.signature), Verdict::Reproduced);
    EXPECT_THAT(outcome.products["kernel.sm_80.ptx"], HasSubstr(".ftz."));
    Outcome onAmd = run(*otherVendorJob(made.job), "rocm@5.2.3");
    EXPECT_TRUE(onAmd.passed()) << onAmd.unavailable << onAmd.output;
  }
  failure.target = "//tensorflow/core/kernels/mlir_generated:zeta_gpu_f32_f32_kernel_generator";
  failure.kernel = failure.source = "";
  EXPECT_EQ(jobFor(failure).origin, KernelOrigin::StandIn);
}

TEST_F(LastStage, RestoresTheArgumentsThatBazelSkipped) {
  std::string stem =
      "bazel-bin/tensorflow/core/kernels/mlir_generated/less_gpu_less_kernels_gpu_ui64_i1";
  EXPECT_THAT(restoredGeneratorCommand(failure, {"sm_86"}),
              ElementsAre(HasSubstr("hlo_to_kernel"), "--tile_sizes=1024",
                          HasSubstr("--host-triple"), "--arch=sm_86", "--input=" + stem + ".mlir",
                          "--output=" + stem + "_kernel_generator_kernel.o", "--enable_ftz=False",
                          "--jit_i64_indexed_for_large_tensors=True", "--jit=False"));
}

TEST_F(LastStage, BundleGetsTheKernelInFourForms) {
  EXPECT_THAT(
      must(kernelViews(session.workers, jobFor(failure).job, "",
                       realToolchain("cuda@13.0", {Role::Ptxas}))),
      ElementsAre(Key("kernel.cu"), Key("kernel.hip"), Key("kernel.mlir"), Key("kernel.ptx")));
}

} // namespace
} // namespace gpurepro::test
