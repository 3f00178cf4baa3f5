#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Report = CaseTest;

TEST_F(Report, AnLlvmCrashIsDeliveredAsIrWithAnLlcLine) {
  json::Value result =
      fromLog("", "hip-int128-modulo", {"rocm@5.2.3", "llvm@19"}, {"--tracker", "llvm"});
  std::string issue = must(readFile(at(result, "issue")));
  EXPECT_THAT(
      issue, AllOf(HasSubstr("```llvm"), HasSubstr("\nllc "), HasSubstr("| toolchain | result |")));
  EXPECT_LT(issue.size(), 65536U);
  EXPECT_THAT(unzip(result), Not(HasSubstr("Miller-Rabin")));
  EXPECT_EQ(run({"sh", "bundle/check.sh", "/usr"}).status, 1);
  EXPECT_EQ(run({"sh", "bundle/repro.sh", "/usr", rootOf("llvm@19")}).status, 0);
}

TEST_F(Report, UnreducedSourceStaysOutUnlessAsked) {
  std::string folder = at(fromLog("reconstruct", "nvcc-sm70-removed", {"cuda@13.0"}), "case");
  EXPECT_THAT(unzip(line({"report", folder, "--toolchain", "cuda@13.0"})),
              Not(HasSubstr("factor")));
  EXPECT_EQ(run({"sh", "bundle/repro.sh"}).status, 125);
  EXPECT_THAT(unzip(line({"report", folder, "--toolchain", "cuda@13.0", "--include-source"})),
              HasSubstr("factor"));
  EXPECT_EQ(run({"sh", "bundle/check.sh", rootOf("cuda@13.0")}).status, 1);
}

TEST_F(Report, ADiagnosticStaysTextAndPrivateNamesStayOut) {
  std::string message = "<img src=x> ``` @octocat $(touch marker) marguerite 10.1.2.3";
  write("a.cu", "#error " + message + "\n");
  write("build.log",
        "FAILED: a.o\nnvcc -DKEY=ghp_0123456789abcdefghijklmn -c /home/marguerite/src/a.cu -o a.o\n"
        "/home/marguerite/src/a.cu:1:2: error: #error " +
            message + "\nninja: build stopped: subcommand failed.\n");
  json::Value result = line({"build.log", "--toolchain", "cuda@12.6"});
  EXPECT_THAT(unzip(result),
              AllOf(Not(HasSubstr("marguerite")), Not(HasSubstr("10.1.2.3")),
                    Not(HasSubstr("ghp_")), Not(HasSubstr(environmentValue("HOME") + "/"))));
  EXPECT_EQ(run({"sh", "bundle/check.sh", rootOf("cuda@12.6")}).status, 1);
  EXPECT_FALSE(isFile(path("marker")));
  std::string issue = read("bundle/issue.md");
  bool fenced = false;
  for (StringRef row : splitLines(issue)) {
    fenced ^= row.starts_with("```");
    if (!fenced)
      EXPECT_THAT(row.str(), AllOf(Not(HasSubstr("<img")), Not(HasSubstr("@octocat"))));
  }
}

TEST_F(Report, ACaseFromANewerReleaseIsRefusedClearly) {
  write("case/case.json", R"({"format": 99})");
  Ran ran = gpurepro({"case"});
  EXPECT_EQ(ran.status, 2);
  EXPECT_THAT(ran.err, HasSubstr("upgrade gpurepro"));
}

} // namespace
} // namespace gpurepro::test
