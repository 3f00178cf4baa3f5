#include "tests/support/cases.h"

#include "llvm/ADT/StringExtras.h"

namespace gpurepro::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class TensorFlow : public CaseTest {
protected:
  const Path example = sourcePath("examples/tensorflow-fatbinary.log");

  json::Value wholeJob(const Path &input, int status = 0) const {
    return line(
        {input, "--toolchain", "cuda@12.8", "--toolchain", "cuda@12.9", "--toolchain", "cuda@13.0"},
        status);
  }

  std::string exampleWith(StringRef from, StringRef to) const {
    return llvm::join(llvm::split(must(readFile(example)), from), to);
  }

  static void expectTheWholeStory(const json::Value &result) {
    EXPECT_EQ(at(result, "origin"), "dumped");
    EXPECT_EQ(at(result, "stage"), "fatbinary");
    EXPECT_EQ(at(result, "boundaries.0.good"), "cuda@12.9.86");
    EXPECT_EQ(at(result, "boundaries.0.bad"), "cuda@13.0.88");
    EXPECT_EQ(at(result, "nature"), "removal");
    EXPECT_THAT(at(result, "findings"),
                AllOf(HasSubstr("has been deprecated"), HasSubstr("body does not matter"),
                      HasSubstr("but --image="), HasSubstr("475320424a66")));
    EXPECT_THAT(at(result, "workarounds.0.change"), HasSubstr("fatbinary of cuda@12.9.86"));
    EXPECT_THAT(at(result, "workarounds.1.change"), HasSubstr("--image3="));
    EXPECT_THAT(at(result, "workarounds.2.change"), HasSubstr("one architecture"));
    EXPECT_THAT(at(result, "workarounds.2.caveat"), HasSubstr("not in your build"));
    EXPECT_THAT(at(result, "assumptions"), HasSubstr("is inferred"));
  }
};

TEST_F(TensorFlow, TheExampleGivesABundleThatRunsAnywhere) {
  json::Value result = wholeJob(example);
  expectTheWholeStory(result);
  unzip(result);
  EXPECT_TRUE(isFile(path("bundle/kernel/kernel.mlir")) &&
              isFile(path("bundle/kernel/kernel.ptx")));
  Ran bad = run({"sh", "bundle/repro.sh", rootOf("cuda@13.0")});
  EXPECT_EQ(bad.status, 1);
  EXPECT_THAT(bad.err + bad.out, HasSubstr("Unknown option '-image'"));
  EXPECT_EQ(run({"sh", "bundle/repro.sh", rootOf("cuda@12.9")}).status, 0);
  EXPECT_EQ(run({"sh", "bundle/check.sh", rootOf("cuda@13.0")}).status, 1);
  EXPECT_EQ(run({"sh", "bundle/check.sh", rootOf("cuda@12.0")}).status, 0);
  EXPECT_EQ(run({"sh", "bundle/check.sh", "/usr/include"}).status, 125);
  EXPECT_EQ(at(line({"replay", at(result, "bundle"), "-o", "again", "--toolchain", "cuda@13.0"}),
               "reproduced"),
            "true");
}

TEST_F(TensorFlow, ThePublicLogGivesTheSameStory) {
  SKIP_WITHOUT_SHARED();
  expectTheWholeStory(wholeJob(sharedPath("logs/public/000_b99f90b69fa7d933.txt")));
}

TEST_F(TensorFlow, AMessageThatFatbinaryDoesNotPrintIsNotReproduced) {
  json::Value result = wholeJob(write("other.log", exampleWith("'-image'", "'-picture'")), 1);
  EXPECT_EQ(at(result, "reproduced"), "false");
  EXPECT_EQ(at(result, "bundle"), "null");
}

TEST_F(TensorFlow, ACrashInItsOwnPassesGivesTheCommandToRun) {
  json::Value result = line(
      {sourcePath("tests/data/forms/bazel-sandboxdebug-tf-to-kernel-segv.log"), "--offline"}, 1);
  EXPECT_THAT(at(result, "missing"), HasSubstr("tf_to_kernel --unroll_factors=4"));
}

TEST_F(TensorFlow, ReplaysThroughTheGeneratorInTheBuildFolder) {
  // A stand-in for TensorFlow's binary, which cannot be had; the fatbinary that it runs is real.
  must(writeScript(
      path("tf/bazel-out/opt/bin/tensorflow/compiler/mlir/tools/kernel_gen/hlo_to_kernel"),
      R"(#!/bin/sh
case "$*" in *--input=input.mlir*--jit=False*) ;; *) exit 0 ;; esac
printf '.version 8.0\n.target sm_80\n' > k.ptx
said=$(fatbinary --create=k --image=profile=compute_80,file=k.ptx 2>&1) && exit 0
echo "<unknown>:0: error: fatbinary exited with non-zero error code 256, output: $said"
exit 1
)"));
  write("tf/bazel-out/k8-opt/bin/tensorflow/core/kernels/mlir_generated/"
        "less_gpu_less_kernels_gpu_ui64_i1.mlir",
        "module {}\n");
  std::filesystem::create_symlink("bazel-out/k8-opt/bin", path("tf/bazel-bin"));
  json::Value made =
      line({"reconstruct", example, "--build-dir", "tf", "--toolchain", "cuda@13.0"});
  EXPECT_EQ(at(made, "origin"), "exact");
  json::Value result = line({"bisect", at(made, "case"), "--build-dir", "tf", "--toolchain",
                             "cuda@12.9", "--toolchain", "cuda@13.0"});
  EXPECT_EQ(at(result, "boundaries.0.good"), "cuda@12.9.86");
}

TEST_F(TensorFlow, UnreadableInputGetsAClearLineAndExitTwo) {
  for (const auto &[file, cause] : {std::pair(path("absent.log"), "No such file"),
                                    {write("empty.log", ""), "empty"},
                                    {gpureproProgram(), "is not text"}}) {
    Ran ran = gpurepro({file});
    EXPECT_EQ(ran.status, 2) << file;
    EXPECT_THAT(ran.err, HasSubstr(cause));
  }
  EXPECT_EQ(gpurepro({"--no-such-option"}).status, 2);
}

TEST_F(TensorFlow, ALogWithNoGpuFailureIsDoneAndWritesNothing) {
  Ran ran = gpurepro({write("green.log", "[1/1] Building CXX object a.o\n")});
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, AllOf(HasSubstr("no GPU toolchain failure"), Not(HasSubstr("\033"))));
  EXPECT_FALSE(isFolder(path("gpurepro-out")));
}

TEST_F(TensorFlow, NeverOverwritesAFolderThatItDidNotWrite) {
  Path folder = at(line({"reconstruct", example, "--toolchain", "cuda@13.0"}), "case");
  removeTree(folder);
  must(writeFile(folder / "issue.md", "mine"));
  EXPECT_NE(at(line({"reconstruct", example, "--toolchain", "cuda@13.0"}), "case"), folder);
  EXPECT_EQ(must(readFile(folder / "issue.md")), "mine");
}

} // namespace
} // namespace gpurepro::test
