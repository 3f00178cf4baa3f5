// CUDA and HIP, on the real compilers.
#include "tests/reduce/reduce_support.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

using ReduceSource = ReduceTest;

Job realCase(const std::string &name, const std::string &source, const std::string &command) {
  return jobOf({command + " -c " + source}, source, caseFile(name, source));
}

Job cuda(const std::string &flags, const std::string &text) {
  return jobOf({"nvcc " + flags + " -c a.cu"}, "a.cu", {{"a.cu", text}});
}

TEST_F(ReduceSource, AThrustProgramLosesThrust) {
  Job result =
      reduced(realCase("cicc-layout-ice-thrust", "particles.cu", "nvcc -std=c++20 -arch=sm_80"),
              "cuda@12.6", "cuda@12.8");
  EXPECT_LE(countTokens(result), 63U) << textOf(result);
  EXPECT_THAT(textOf(result),
              AllOf(HasSubstr("struct Status {\n  [[no_unique_address]] Origin tag;\n"),
                    HasSubstr("__global__ void"), Not(HasSubstr("#include"))));
}

TEST_F(ReduceSource, AHipProgramKeepsAKernelAndItsInclude) {
  Job result =
      reduced(realCase("hip-int128-modulo", "primes.hip", "hipcc --offload-arch=gfx90a -O3"),
              "rocm@5.2.3", "rocm@5.2.3+llvm@19");
  EXPECT_LE(countTokens(result), 60U) << textOf(result);
  EXPECT_THAT(textOf(result),
              testing::StartsWith("#include <hip/hip_runtime.h>\n\n__global__ void"));
}

TEST_F(ReduceSource, ARemovedNameIsShownByItself) {
  Job result = reduced(realCase("cub-sum-removed", "row_stats.cu", "nvcc -arch=sm_80"), "cuda@13.0",
                       "cuda@12.9");
  EXPECT_EQ(textOf(result), "#include <cub/thread/thread_operators.cuh>\n\nusing cub::Sum;\n");
}

TEST_F(ReduceSource, ProjectHeadersMacrosAndDefinesGo) {
  Job job = jobOf(
      {"nvcc -arch=sm_80 -Iinclude -DVERBOSE=1 -include config.h -c a.cu"}, "a.cu",
      {{"config.h", "#define FIELD clockRate\n"},
       {"include/unused.h", "#error never included\n"},
       {"include/query.h", R"(#pragma once
                      #include <cstdio>
                      inline int speed(int device) {
                        cudaDeviceProp properties;
                        cudaGetDeviceProperties(&properties, device);
                      #if VERBOSE
                        std::printf("%s\n", properties.name);
                      #endif
                        return properties.FIELD / 1000;
                      })"},
       {"a.cu", "#include \"query.h\"\n#include <query.h>\nint main() { return speed(0); }"}});
  Job result = reduced(job, "cuda@13.0", "cuda@12.9");
  EXPECT_EQ(result.files.size(), 1U);
  EXPECT_THAT(result.commands[0].args, ElementsAre("-arch=sm_80", "-c", "a.cu"));
  EXPECT_LE(countTokens(result), 16U) << textOf(result);
}

TEST_F(ReduceSource, AMissingHeaderIsShownByItsInclude) {
  Job job = cuda("", "#include <cstdio>\n"
                     "#include <missing.h>\n__global__ void k() { printf(\"a\"); }\n");
  EXPECT_EQ(textOf(reduced(job, "cuda@12.9", "")), "#include <missing.h>\n");
}

TEST_F(ReduceSource, TheFlagsThatMatterStay) {
  Job job = realCase("cicc-static-binding-debug", "window.cu",
                     "nvcc -std=c++20 -arch=sm_80 -G -DA -Xptxas -v,-O1 --use_fast_math");
  EXPECT_THAT(reduced(job, "cuda@12.2", "cuda@12.4").commands[0].args,
              ElementsAre("-std=c++20", "-arch=sm_80", "-G", "-c", "window.cu"));
}

TEST_F(ReduceSource, TheArchitectureThatFailsStays) {
  Job job = realCase("hip-wbinvl1-rdna-segv", "poll.hip",
                     "hipcc --offload-arch=gfx906 --offload-arch=gfx1030");
  EXPECT_THAT(reduced(job, "rocm@5.2.3", "").commands[0].args,
              AllOf(Contains("--offload-arch=gfx1030"), Not(Contains("--offload-arch=gfx906"))));
}

TEST_F(ReduceSource, AFailureOfTheFlagsNeedsNoSource) {
  Job job =
      realCase("nvcc-sm70-removed", "scale.cu",
               "nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_70,code=sm_70");
  EXPECT_EQ(reduced(job, "cuda@13.0", "cuda@12.9"),
            jobOf({"nvcc -gencode arch=compute_70,code=sm_70 -c scale.cu"}, "scale.cu",
                  {{"scale.cu", ""}}));
}

TEST_F(ReduceSource, OfTwoCrashesTheOneAskedForStays) {
  // Without the first, which is the larger, the second would crash the same stage.
  std::string text =
      caseFile("clang-amdgpu-computed-goto", "interpret.hip").begin()->second +
      "__attribute__((global)) void flush() { __builtin_amdgcn_buffer_wbinvl1(); }\n";
  Job job = jobOf(
      {"clang -x hip -nogpuinc -nogpulib --offload-arch=gfx1030 --cuda-device-only -O2 -S a.hip"},
      "a.hip", {{"a.hip", text}});
  ReduceRequest request = requestFor(job, "llvm@22", "");
  EXPECT_THAT(textOf(reduced(request)), AllOf(HasSubstr("goto"), Not(HasSubstr("wbinvl1"))));

  job.files["a.hip"] = text.substr(text.rfind("__attribute__"));
  Signature other = requestFor(job, "llvm@22", "").signature;
  EXPECT_EQ(other.kind, FailureKind::Crash);
  EXPECT_FALSE(sameFailure(request.signature, other));
}

TEST_F(ReduceSource, TheResultDoesNotDependOnTheThreads) {
  ReduceRequest request =
      requestFor(realCase("cudafe-closure-size-segv", "slots.cu", "nvcc -std=c++20"), "cuda@12.8",
                 "cuda@12.9");
  settings.jobs = 1;
  Job alone = reduced(request);
  settings.jobs = 5;
  EXPECT_EQ(reduced(request), alone);
}

TEST_F(ReduceSource, EachStepIsOfferedForSavingAndCanBeGoneOnFrom) {
  ReduceRequest request =
      requestFor(realCase("nvcc-ctad-lambda-window", "stages.cu", "nvcc -std=c++17"), "cuda@12.2",
                 "cuda@12.6");
  std::vector<Job> drafts;
  request.saveDraft = [&](const Job &job) {
    drafts.push_back(job);
    return Error::success();
  };
  size_t tokens = countTokens(reduced(request));
  ASSERT_GT(drafts.size(), 3U);
  EXPECT_EQ(countTokens(drafts.back()), tokens);
  EXPECT_LT(countTokens(reduced(Job(drafts[drafts.size() / 2]), "cuda@12.2", "cuda@12.6")),
            countTokens(request.job));
}

TEST_F(ReduceSource, AFlakyCrashReduces) {
  Job job =
      realCase("clang-amdgpu-computed-goto", "interpret.hip",
               "clang -x hip -nogpuinc -nogpulib --offload-arch=gfx90a --cuda-device-only -O2 -S");
  ReduceRequest request = requestFor(job, "llvm@21", "llvm@19");
  // The crash is a wild read, which now and then lands in another function. The test takes its
  // usual form, and measures how often that shows.
  constexpr int runs = 40;
  Session session(settings);
  std::vector<Signature> crashes;
  for (int run = 0; run < runs; ++run)
    if (Outcome outcome = must(replay(session, job, request.bad, {Freshness::Fresh}));
        !outcome.passed())
      crashes.push_back(diagnose(outcome).root);
  ASSERT_FALSE(crashes.empty());
  auto timesSeen = [&](const Signature &form) {
    return llvm::count_if(crashes,
                          [&](const Signature &other) { return sameFailure(form, other); });
  };
  request.signature = *std::ranges::max_element(crashes, {}, timesSeen);
  request.failureRate = std::min(0.5, 1.0 * timesSeen(request.signature) / runs);
  Job result = reduced(request);
  EXPECT_THAT(textOf(result), HasSubstr("goto"));
  EXPECT_LE(countTokens(result), countTokens(job) * 3 / 4) << textOf(result);
}

TEST_F(ReduceSource, AHangReduces) {
  settings.timeout = 3;
  Job job = realCase("cicc-page-aligned-hang", "page.cu", "nvcc -arch=sm_80");
  ReduceRequest request = requestFor(job, "cuda@12.0", "");
  ASSERT_EQ(request.signature.kind, FailureKind::Hang);
  EXPECT_THAT(textOf(reduced(request)), AllOf(HasSubstr("4096"), Not(HasSubstr("++"))));
}

TEST_F(ReduceSource, BacksUpWhereTheRealDriverDisagrees) {
  // cicc alone does not need -rdc. The good release's ptxas needs it for the undefined `mark`.
  Job job = cuda("-arch=sm_80 -rdc=true -DUNUSED", R"(
    struct Origin { int emitter; char generation; Origin(); };
    struct Status { [[no_unique_address]] Origin tag; char alive; };
    template <class T> __device__ void mark(T);
    __global__ void k(Status *status, int unused) { mark(*status); })");
  ReduceRequest request = requestFor(job, "cuda@12.6", "cuda@12.8");
  Job lastDraft;
  request.saveDraft = [&](const Job &draft) {
    lastDraft = draft;
    return Error::success();
  };
  Job result = reduced(request);
  // The search on cicc alone dropped the flag, so the result can have it only after a back-up.
  ASSERT_EQ(lastDraft.commands.size(), 1U);
  EXPECT_THAT(lastDraft.commands[0].args, Not(Contains("-rdc=true")));
  EXPECT_THAT(result.commands[0].args, AllOf(Contains("-rdc=true"), Not(Contains("-DUNUSED"))));
  EXPECT_THAT(textOf(result), Not(HasSubstr("unused")));
}

/// `Status` has a layout that cicc 12.6 crashes on.
const std::string statusAndFunctor = R"(
  struct Origin { int emitter; char generation; __host__ __device__ Origin() : emitter(1) {} };
  struct Status { [[no_unique_address]] Origin tag; char alive = 1; };
  struct ByAge {
    __device__ bool operator()(int a, int b) const { Status status; return a * status.alive < b; }
  };)";

TEST_F(ReduceSource, AFunctorThatOnlyALibraryCallsBecomesTheRoot) {
  Job result = reduced(cuda("-std=c++20 -arch=sm_80",
                            "#include <thrust/sort.h>\n#include <thrust/execution_policy.h>\n" +
                                statusAndFunctor +
                                "void order(int *ages, int count) { thrust::sort(thrust::device, "
                                "ages, ages + count, ByAge()); }"),
                       "cuda@12.6", "cuda@12.8");
  EXPECT_LE(countTokens(result), 63U) << textOf(result);
  EXPECT_THAT(textOf(result), AllOf(HasSubstr("struct Status"), Not(HasSubstr("thrust"))));
}

TEST_F(ReduceSource, APreprocessedSourceReduces) {
  std::string text =
      "# 1 \"a.cu\"\n# 1 \"/elsewhere/lib.h\" 1\nstruct Spare { int spare; };\n" +
      statusAndFunctor +
      "\n# 2 \"a.cu\" 2\n__attribute__((global)) void k(bool *out) { *out = ByAge()(1, 2); }\n";
  for (StringRef keyword : {"host", "device"})
    text = llvm::join(llvm::split(text, "__" + keyword.str() + "__"),
                      "__attribute__((" + keyword.str() + "))");
  Job result =
      reduced(jobOf({"nvcc -std=c++20 -arch=sm_80 -cubin a.cup"}, "a.cup", {{"a.cup", text}}),
              "cuda@12.6", "cuda@12.8");
  EXPECT_THAT(textOf(result), AllOf(HasSubstr("no_unique_address"), Not(HasSubstr("Spare")),
                                    Not(HasSubstr("elsewhere"))));
}

TEST_F(ReduceSource, AFailureInCodeThatNothingUsesIsFound) {
  Job job = jobOf({"nvcc -std=c++20 -Ilib -c a.cu"}, "a.cu",
                  {{"a.cu", "#include <map>\n#include <slots.h>\nstd::map<int, int> spare;\n"},
                   {"lib/slots.h", R"(
    template <int Bytes> struct Slot { template <class W> static constexpr auto words() { return Bytes / sizeof(W); } };
    inline int neverCalled() { return Slot<sizeof([] {})>::words<int>(); })"}});
  Job result = reduced(job, "cuda@12.8", "cuda@12.9");
  EXPECT_LE(countTokens(result), 50U) << textOf(result);
  EXPECT_EQ(result.files.size(), 1U);
}

TEST_F(ReduceSource, ALibraryThatHoldsTheTriggerIsInlined) {
  Job job = cuda("-std=c++20 -arch=sm_80", R"(#include <algorithm>
    struct Origin { int emitter; char generation; Origin(); };
    __global__ void mark(std::ranges::in_out_result<Origin, char> *pairs) { pairs->out = 1; })");
  ReduceRequest request = requestFor(job, "cuda@12.6", "cuda@12.8");
  request.seconds = 4000; // So that a slow machine gets the same result.
  Job result = reduced(request);
  EXPECT_THAT(textOf(result),
              AllOf(HasSubstr("struct in_out_result {"), Not(HasSubstr("#include"))));
  EXPECT_LE(countTokens(result), 63U) << textOf(result);
}

} // namespace
} // namespace gpurepro::test
