#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::HasSubstr;

std::string testName(const ::testing::TestParamInfo<std::string> &info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char letter) { return !std::isalnum(letter); }, '_');
  return name;
}

Strings storedCases() {
  Strings names;
  for (const Path &folder : listFolder(sourcePath("tests/data/cases")))
    if (folder.filename() !=
        "cicc-page-aligned-hang") // Its log shows nothing: see capture_test.cpp.
      names.push_back(folder.filename());
  return names;
}

class FromSource : public CaseTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(FromSource, ReproducesInTheRightStage) {
  json::Value expected = must(json::parse(must(readFile(stored(GetParam()) / "expected.json"))));
  json::Value result = fromLog("reconstruct", GetParam(), {at(expected, "log_from")});
  EXPECT_EQ(at(result, "origin"), "exact");
  EXPECT_EQ(at(result, "stage"), at(expected, "stage"));
}

INSTANTIATE_TEST_SUITE_P(Cases, FromSource, ::testing::ValuesIn(storedCases()), testName);

/// The rows of the forms' answers, by log.
std::map<std::string, json::Value> formRows() {
  std::map<std::string, json::Value> rows;
  std::string text = must(readFile(sourcePath("tests/data/forms/expected.jsonl")));
  for (StringRef row : splitLines(text))
    rows.emplace(at(must(json::parse(row)), "log"), must(json::parse(row)));
  return rows;
}

Strings formsThatNeedNoSource() {
  Strings logs;
  for (const auto &[log, row] : formRows())
    if (row.getAsObject()->getObject("from_log_alone"))
      logs.push_back(log);
  return logs;
}

class FromLogAlone : public CaseTest, public ::testing::WithParamInterface<std::string> {};

TEST_P(FromLogAlone, Reproduces) {
  json::Value result =
      line({"reconstruct", sourcePath("tests/data/forms") / GetParam(), "--toolchain",
            at(formRows().at(GetParam()), "from_log_alone.toolchain")});
  EXPECT_EQ(at(result, "reproduced"), "true");
  if (at(result, "origin") == "synthesized")
    EXPECT_THAT(at(result, "assumptions"), HasSubstr("need not be the same bug"));
}

INSTANTIATE_TEST_SUITE_P(Forms, FromLogAlone, ::testing::ValuesIn(formsThatNeedNoSource()),
                         testName);

class Synthesized : public CaseTest {
protected:
  /// Compiles `source` for real, deletes it, and reconstructs from what the compiler printed.
  std::string originFromOutputOf(const char *toolchain, const std::string &command,
                                 const char *file, StringRef source) {
    write(file, source);
    Ran ran = run({"sh", "-c", "PATH=" + rootOf(toolchain) + "/bin:$PATH; " + command + " 2>&1"});
    EXPECT_NE(ran.status, 0);
    removeTree(path(file));
    write("build.log", command + "\n" + ran.out + "make: *** [Makefile:2: a.o] Error 1\n");
    return at(line({"reconstruct", "build.log", "--toolchain", toolchain}), "origin");
  }

  std::string cuda(const std::string &flags, StringRef source) {
    return originFromOutputOf("cuda@12.6", "nvcc " + flags + " -c a.cu -o a.o", "a.cu", source);
  }

  std::string hip(StringRef source) {
    return originFromOutputOf("rocm@5.2", "hipcc --offload-arch=gfx906 -c a.hip -o a.o", "a.hip",
                              "#include <hip/hip_runtime.h>\n" + source.str());
  }
};

TEST_F(Synthesized, AnOptionThatNvccLacks) {
  EXPECT_EQ(cuda("--no-such-thing", ""), "synthesized");
}

TEST_F(Synthesized, AnInstructionThatTheTargetLacks) {
  EXPECT_EQ(cuda("-arch=sm_70",
                 R"(__global__ void k(float *p) { asm("tanh.approx.f32 %0, %0;" : "+f"(*p)); })"),
            "synthesized");
}

TEST_F(Synthesized, TooMuchConstantData) {
  EXPECT_EQ(cuda("-arch=sm_80",
                 "__constant__ char c[70000];\n__global__ void k(char *p) { *p = c[*p]; }"),
            "synthesized");
}

TEST_F(Synthesized, AFunctionThatPtxasCannotResolve) {
  EXPECT_EQ(cuda("-arch=sm_80", "__device__ int f(int);\n__global__ void k(int *p) { *p = f(1); }"),
            "synthesized");
}

TEST_F(Synthesized, AnUndefinedHipSymbol) {
  EXPECT_EQ(hip("__device__ int f(int);\n__global__ void k(int *p) { *p = f(1); }"), "synthesized");
}

TEST_F(Synthesized, TooMuchLocalMemory) {
  EXPECT_EQ(hip("__global__ void k(int *p) { __shared__ volatile char s[70000]; s[*p] = 1; }"),
            "synthesized");
}

TEST_F(Synthesized, NothingForAnErrorInTheUsersOwnCode) {
  json::Value result =
      line({"reconstruct", sourcePath("tests/data/forms/hiprtc-ctest-undeclared-identifier.log"),
            "--toolchain", "rocm@5.2"},
           1);
  EXPECT_EQ(at(result, "origin"), "null");
  EXPECT_THAT(at(result, "missing"), HasSubstr("--source-dir"));
}

using CrashFiles = CaseTest;

TEST_F(CrashFiles, AClangCrashScriptIsAnInput) {
  run({"clang++-22", "-x", "hip", "-nogpuinc", "-nogpulib", "--offload-arch=gfx90a",
       "--cuda-device-only", "-O2", "-S", "-fcrash-diagnostics-dir=crash",
       stored("clang-amdgpu-computed-goto") / "interpret.hip"},
      {"LLVM_DISABLE_SYMBOLIZATION=1"});
  std::vector<Path> scripts = globPaths(path("crash/*.sh"));
  ASSERT_EQ(scripts.size(), 1U);
  json::Value result = line({"reconstruct", scripts[0], "--offline"});
  EXPECT_EQ(at(result, "stage"), "llvm-codegen");
  EXPECT_EQ(at(result, "reproduced_on"), "llvm@22");
}

TEST_F(CrashFiles, AnMlirReproducerIsAnInput) {
  write("in.mlir", "gpu.module @m { gpu.func @k() kernel { gpu.return } }\n");
  ASSERT_NE(run({"mlir-opt-22", "in.mlir", "--gpu-module-to-binary",
                 "--mlir-pass-pipeline-crash-reproducer=crash.mlir"})
                .status,
            0);
  json::Value result = line({"reconstruct", "crash.mlir", "--toolchain", "llvm@22"});
  EXPECT_EQ(at(result, "stage"), "mlir");
}

} // namespace
} // namespace gpurepro::test
