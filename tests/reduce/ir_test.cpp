// Commands, MLIR, LLVM IR and PTX, on the real tools.
#include "tests/reduce/reduce_support.h"

namespace gpurepro::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class ReduceIr : public ReduceTest {
protected:
  std::string generated(const std::string &script, const std::string &count) {
    return run({sourcePath("benchmarks/data/generated") / script, count}).out;
  }

  std::string product(const Job &job, StringRef toolchain) {
    Session session(settings);
    return must(replay(session, job, realToolchain(toolchain, needsOf(job)), {.keep = "product"}))
        .products.at("product");
  }
};

TEST_F(ReduceIr, FatbinaryKeepsOneCommandOneImageAndNoKernel) {
  Files files = caseFile("ptxas-isa-floor", "store.ptx");
  Job job =
      jobOf({"ptxas store.ptx -o store.cubin -arch=sm_80",
             "fatbinary --64 --link --compress-all --create=out "
             "--image=profile=sm_80,file=store.cubin --image=profile=compute_90,file=store.ptx"},
            "store.ptx", files);
  Job result = reduced(job, "cuda@13.0", "cuda@12.9");
  ASSERT_EQ(result.commands.size(), 1U);
  EXPECT_THAT(result.commands[0].args,
              ElementsAre("--create=out", "--image=profile=compute_90,file=store.ptx"));
  EXPECT_EQ(textOf(result), ".version 8.7\n.target sm_80\n.address_size 64\n");
}

TEST_F(ReduceIr, TheGeneratorKeepsItsRoleAndLosesItsKernel) {
  Job job =
      jobOf({"hlo_to_kernel --arch=sm_80,compute_90 --input=k.mlir"}, "k.mlir", {{"k.mlir", R"(
    gpu.module @kernels {
      llvm.func @store(%to: !llvm.ptr, %value: i32) attributes {gpu.kernel, nvvm.kernel} {
        llvm.store %value, %to : i32, !llvm.ptr
        llvm.return
      }
    })"}});
  Job result = reduced(job, "cuda@13.0", "cuda@12.9");
  EXPECT_EQ(result.commands, job.commands);
  EXPECT_THAT(textOf(result), AllOf(HasSubstr("gpu.module"), Not(HasSubstr("llvm.func"))));
}

TEST_F(ReduceIr, MlirIsRewiredAroundTheOneOperationThatMatters) {
  Job job = jobOf({"mlir-opt --convert-gpu-to-nvvm k.mlir"}, "k.mlir",
                  {{"k.mlir", generated("many-chains-mlir.sh", "10")}});
  EXPECT_THAT(textOf(reduced(job, "llvm@22", "")),
              AllOf(HasSubstr("llvm.intr.exp"), Not(HasSubstr("arith.")), Not(HasSubstr("math."))));
}

TEST_F(ReduceIr, MlirLosesTheBranchesAndLoopsAroundIt) {
  Job job = jobOf({"mlir-opt --convert-gpu-to-nvvm k.mlir"}, "k.mlir", {{"k.mlir", R"(
    gpu.module @kernels {
      func.func @f(%flag: i1, %x: f32, %n: index) -> f32 attributes {note} {
        cf.cond_br %flag, ^loop(%x : f32), ^done(%x : f32)
      ^loop(%start: f32):
        %sum = scf.for %i = %n to %n step %n iter_args(%last = %start) -> f32 {
          %next = llvm.intr.exp(%last) : (f32) -> f32
          scf.yield %next : f32
        }
        cf.br ^done(%sum : f32)
      ^done(%result: f32):
        return %result : f32
      }
    })"}});
  EXPECT_THAT(textOf(reduced(job, "llvm@22", "")),
              AllOf(Not(HasSubstr("cf.")), Not(HasSubstr("note")), Not(HasSubstr("i1"))));
}

TEST_F(ReduceIr, LlvmIrGoesDownToOneSmallFunction) {
  std::string module = product(jobOf({"clang -x hip -nogpuinc -nogpulib -O2 -g --cuda-device-only "
                                      "--offload-arch=gfx90a -S -emit-llvm k.hip -o product"},
                                     "k.hip", {{"k.hip", generated("many-kernels-hip.sh", "16")}}),
                               "llvm@22");
  Job result = reduced(jobOf({"llc -mcpu=gfx90a -O2 k.ll -o k.s"}, "k.ll", {{"k.ll", module}}),
                       "llvm@22", "");
  EXPECT_THAT(textOf(result), AllOf(HasSubstr("indirectbr"), Not(HasSubstr("!"))));
  EXPECT_LE(countTokens(result), 50U) << textOf(result);
}

TEST_F(ReduceIr, LlvmIrStaysReadableByAnOlderRelease) {
  Job job = jobOf({"llc -mcpu=sm_80 -mattr=+ptx70 divide.ll -o divide.ptx"}, "divide.ll",
                  caseFile("llc-nvptx-v2i8-window", "divide.ll"));
  EXPECT_THAT(textOf(reduced(job, "llvm@18", "llvm@15")), Not(HasSubstr("sdiv")));
}

TEST_F(ReduceIr, PtxGoesDownToAFewLines) {
  std::string ptx = product(jobOf({"nvcc -arch=sm_90a -lineinfo -ptx k.cu -o product"}, "k.cu",
                                  {{"k.cu", generated("many-kernels-cuda.sh", "20")}}),
                            "cuda@12.2");
  Job result = reduced(jobOf({"ptxas -arch=sm_90a k.ptx -o k.cubin"}, "k.ptx", {{"k.ptx", ptx}}),
                       "cuda@12.4", "cuda@12.2");
  EXPECT_LT(splitLines(textOf(result)).size(), 15U) << textOf(result);
}

TEST_F(ReduceIr, AJobThatDoesNotFailIsAnError) {
  Job job = jobOf({"ptxas -arch=sm_80 store.ptx -o store.cubin"}, "store.ptx",
                  caseFile("ptxas-isa-floor", "store.ptx"));
  ReduceRequest request = requestFor(job, "cuda@12.0", "");
  request.bad = realToolchain("cuda@13.0", needsOf(job));
  Session session(settings);
  EXPECT_THAT(toProblem(reduce(session, request).takeError()).cause, HasSubstr("no longer fails"));
}

} // namespace
} // namespace gpurepro::test
