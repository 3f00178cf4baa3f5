// What a user sees while a job runs, and when it is stopped.
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

/// Its toolchains are real ones, whose ptxas first runs the script `hook` beside it, if there is
/// one.
class Progress : public CaseTest {
protected:
  void SetUp() override {
    write("k.ptx", ".version 8.7\n.target sm_80\n.address_size 64\n.visible .entry "
                   "private_kernel() { ret; }\n");
    write("build.log", "ptxas -arch=sm_80 k.ptx -o k.cubin\nptxas k.ptx, line 1; fatal   : "
                       "Unsupported .version 8.7; current version is '8.5'\n");
    for (std::string name : {"12.6", "12.8"}) {
      Path folder = path(name) / "bin";
      std::filesystem::create_directories(folder / "real");
      std::filesystem::copy_file(
          realPath(must(realToolchain("cuda@" + name, {Role::Ptxas}).part(Role::Ptxas))),
          folder / "real/ptxas");
      must(writeScript(folder / "ptxas", "#!/bin/sh\nhere=${0%/*}\n[ -e \"$here/hook\" ] && . "
                                         "\"$here/hook\"\nexec \"$here/real/ptxas\" \"$@\"\n"));
      llvm::append_values(args, "--toolchain", path(name));
    }
  }

  /// Every candidate of the reduction hangs.
  void stallTheReduction() const {
    write("12.6/bin/hook",
          "[ $1 = --version ] || grep -q 'private_kernel() { ret; }' k.ptx || sleep 600\n");
  }

  Strings args = {"build.log", "--no-cache"};
};

TEST_F(Progress, AnInterruptKeepsTheBoundaryAndWritesTheReportSoFar) {
  stallTheReduction();
  // The interrupt comes only once the boundary can be read from the redirected output.
  Ran ran = run({"bash", "-mc",
                 gpureproProgram().string() + " " + shellJoin(args) +
                     " >out & until grep -q 'Fixed after\\|Result' out; do sleep 0.1; done; kill "
                     "-INT $!; wait $!"});
  EXPECT_EQ(ran.status, 130) << ran.err;
  EXPECT_THAT(read("out"), ContainsRegex("Failed.*Reproduced.*Fixed after.*Report.*Not ready"));
  std::string issue = read(globPaths(path("gpurepro-out/*/issue.md")).at(0));
  EXPECT_THAT(issue, HasSubstr("Fixed after"));
  EXPECT_THAT(issue, HasSubstr("the run was stopped before this step"));
  EXPECT_THAT(issue, Not(HasSubstr("private_kernel")));

  removeTree(path("12.6/bin/hook"));
  EXPECT_EQ(at(line(args), "reduction_finished"), "true");
}

TEST_F(Progress, TheBudgetEndsACompileThatIsRunning) {
  write("12.8/bin/hook", "[ $1 = --version ] || sleep 600\n");
  llvm::append_values(args, "--budget", "13");
  Ran ran = gpurepro(args);
  EXPECT_EQ(ran.status, 0);
  EXPECT_THAT(ran.out, HasSubstr("The search was stopped before its end."));
  EXPECT_THAT(ran.out, Not(HasSubstr("No release tried passes")));
  EXPECT_THAT(ran.err, HasSubstr("the budget ran out"));
  // A pipe gets plain lines.
  EXPECT_THAT(ran.err, ContainsRegex("trying .*s left]\n"));
  EXPECT_THAT(ran.err, Not(HasSubstr("\r")));
}

TEST_F(Progress, EachStepIsTimed) {
  json::Value result = line(args);
  for (std::string step : {"reconstruct", "bisect", "reduce", "explain", "report"})
    EXPECT_NE(at(result, "seconds." + step).find_first_of("0123456789"), std::string::npos) << step;
}

} // namespace
} // namespace gpurepro::test
