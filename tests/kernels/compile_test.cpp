// The catalog on the real compilers.
#include "kernels/catalog/sources.h"
#include "kernels/intrinsic_call.h"
#include "reproducer/kernel_jobs/catalog_jobs.h"
#include "tests/kernels/catalog_support.h"

namespace gpurepro::test {
namespace {

using namespace kernels;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class KernelCompile : public ::testing::Test {
protected:
  void compiles(const std::vector<Kernel> &kernels, const std::string &arch, StringRef name) {
    Toolchain toolchain = realToolchain(name, needsOf(catalogJob(kernels, {arch}, Family::Cuda)));
    expectAllPass(kernels, must(compileKernels(session, kernels, arch, toolchain)));
  }

  void sourceCompiles(Vendor vendor, const Command &command, StringRef toolchain) {
    Job job = {{command}, "kernels.cu"};
    for (const Kernel &kernel : sampledCatalog(7))
      job.files[job.source] += deviceSource(kernel, vendor);
    Outcome outcome = must(replay(session, job, realToolchain(toolchain, needsOf(job))));
    EXPECT_TRUE(outcome.passed()) << outcome.unavailable << outcome.output;
  }

  std::vector<Role> rolesRun(const Job &job, StringRef toolchain) {
    Outcome outcome = must(replay(session, job, realToolchain(toolchain, needsOf(job))));
    EXPECT_TRUE(outcome.passed()) << outcome.unavailable << outcome.output;
    std::vector<Role> roles;
    roles.reserve(outcome.ran.size());

    for (const Command &command : outcome.ran)
      roles.push_back(command.role);
    return roles;
  }

  Session session{{.jobs = 2, .useCache = false}};
};

TEST_F(KernelCompile, CatalogPassesPtxas) {
  compiles(catalog(), "sm_80", "cuda@13.0");
  compiles(sampledCatalog(9), "sm_90", "cuda@13.0");
  compiles(sampledCatalog(23), "sm_80", "cuda@12.0");
}

TEST_F(KernelCompile, CatalogLinksForAmd) {
  compiles(sampledCatalog(4), "gfx90a", "rocm@5.2.3");
  compiles(sampledCatalog(9), "gfx1100", "rocm@5.2.3");
  compiles(sampledCatalog(11), "gfx1100", "rocm@5.2.3+llvm@22");
}

TEST_F(KernelCompile, SourceCompilesWithNvcc) {
  sourceCompiles(Vendor::Cuda, {Role::Nvcc, {"-c", "-arch=sm_80", "kernels.cu"}}, "cuda@13.0");
}

TEST_F(KernelCompile, SourceCompilesWithHipcc) {
  sourceCompiles(Vendor::Rocm, {Role::Hipcc, {"-c", "--offload-arch=gfx90a", "kernels.cu"}},
                 "rocm@5.2.3");
}

TEST_F(KernelCompile, ToolchainRunsEveryStageThatItHas) {
  using enum Role;
  std::vector<Kernel> less = {kernelNamed("less_f32_i1")};
  std::vector<Kernel> sine = {kernelNamed("sin_f32_f32")};
  EXPECT_THAT(rolesRun(catalogJob(sine, {"sm_80"}, Family::Cuda), "cuda@13.0"), ElementsAre(Ptxas));
  EXPECT_THAT(rolesRun(catalogJob(less, {"sm_80"}, Family::Llvm), "llvm@22"),
              ElementsAre(MlirOpt, MlirTranslate, Opt, Llc));
  EXPECT_THAT(rolesRun(catalogJob(sine, {"sm_80"}, Family::Llvm), "llvm@22+cuda@13.0"),
              ElementsAre(MlirOpt, MlirTranslate, LlvmLink, Opt, Llc, Ptxas));
  EXPECT_THAT(rolesRun(catalogJob(sine, {"gfx90a"}, Family::Rocm), "rocm@5.2.3"),
              ElementsAre(LlvmLink, Opt, Llc, Lld));
}

TEST_F(KernelCompile, UnknownProcessorIsUnavailable) {
  Job job = catalogJob({kernelNamed("less_f32_i1")}, {"gfx1201"}, Family::Rocm);
  EXPECT_THAT(must(replay(session, job, realToolchain("rocm@5.2.3", needsOf(job)))).unavailable,
              HasSubstr("does not know gfx1201"));
}

TEST_F(KernelCompile, FailureIsPinnedToItsKernel) {
  std::vector<Kernel> kernels = must(selectKernels({"less_*"}));
  auto withOneBroken = [](const std::vector<Kernel> &group) {
    Job job = catalogJob(group, {"sm_80"}, Family::Cuda);
    std::string &mlir = job.files[kernelFile];
    if (size_t start = mlir.find("func @Less_GPU_DT_INT16"); start != std::string::npos)
      mlir.insert(mlir.find("gpu.return", start),
                  "llvm.inline_asm has_side_effects \"no_such_instruction;\", \"\" : () -> ()\n");
    return job;
  };
  std::vector<Outcome> outcomes = must(
      replayKernels(session, kernels, withOneBroken, realToolchain("cuda@13.0", {Role::Ptxas})));
  for (size_t index = 0; index < kernels.size(); ++index) {
    bool broken = kernels[index].name() == "less_i16_i1";
    EXPECT_EQ(outcomes[index].passed(), !broken) << kernels[index].name();
    EXPECT_EQ(outcomes[index].stage == Stage::Ptxas, broken) << outcomes[index].unavailable;
  }
}

TEST_F(KernelCompile, IntrinsicCallFailsOnlyWhereTheTargetLacksIt) {
  Strings modules =
      must(session.workers.call(mlirWorker(), IntrinsicCallRequest{"%llvm.amdgcn.fdot2.f32.bf16"}));
  auto compile = [&](const std::string &ir, const std::string &gpu, StringRef toolchain) {
    Job job = {{{Role::Llc, {"-mcpu=" + gpu, "call.ll"}}}, "call.ll", {{"call.ll", ir}}};
    return must(replay(session, job, realToolchain(toolchain, {Role::Llc})));
  };
  EXPECT_THAT(compile(modules.at(0), "gfx906", "llvm@22").output, HasSubstr("Cannot select"));
  EXPECT_TRUE(compile(modules.at(0), "gfx1100", "llvm@22").passed());
  EXPECT_THAT(compile(modules.at(1), "gfx906", "llvm@15").output, HasSubstr("Cannot select"));
  EXPECT_THAT(
      must(session.workers.call(mlirWorker(), IntrinsicCallRequest{"llvm.amdgcn.readlane.f64"})),
      ElementsAre(HasSubstr("call double")));
  EXPECT_EQ(
      toProblem(session.workers.call(mlirWorker(), IntrinsicCallRequest{"llvm.none"}).takeError())
          .kind,
      ProblemKind::Unavailable);
}

} // namespace
} // namespace gpurepro::test
