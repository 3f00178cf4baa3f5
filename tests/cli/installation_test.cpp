// What `cmake --install` leaves, used as a user would.
#include "tests/support/cases.h"

namespace gpurepro::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

class Installation : public CaseTest {
protected:
  void SetUp() override {
    Ran ran = run({"cmake", "--install", gpureproProgram().parent_path().parent_path(), "--prefix",
                   path("first")});
    ASSERT_EQ(ran.status, 0) << ran.err;
    std::filesystem::rename(path("first"), path("moved"));
  }

  Ran shell(const Strings &argv) const {
    return run(argv, {"PATH=" + path("moved/bin").string() + ":" + environmentValue("PATH"),
                      "HOME=" + path().string(),
                      "XDG_CACHE_HOME=" + cacheFolder().parent_path().string()});
  }
};

TEST_F(Installation, TakesItsExampleToABundle) {
  Ran ran = shell({"gpurepro", "moved/share/doc/gpurepro/examples/tensorflow-fatbinary.log",
                   "--toolchain", "cuda@12.9", "--toolchain", "cuda@13.0"});
  EXPECT_EQ(ran.status, 0) << ran.err;
  EXPECT_EQ(globPaths(path("gpurepro-out/*/repro.zip")).size(), 1U);
}

TEST_F(Installation, EachCommandHasAnExampleInItsHelpAndInTheManual) {
  Ran manual = run({"sh", "-c",
                    "mandoc -Werror -Tascii -Owidth=200 moved/share/man/man1/gpurepro.1.gz >page "
                    "&& sed 's/.\b//g' page"});
  ASSERT_EQ(manual.status, 0) << manual.err;
  size_t commands = 0;
  for (const std::string &name : splitList(gpurepro({"--complete", ""}).out, '\n')) {
    Strings members = splitList(gpurepro({"--complete", name, ""}).out, '\n');
    for (const std::string &member : members.empty() ? Strings{""} : members) {
      std::string command = StringRef(name + " " + member).trim().str();
      std::string help = gpurepro(splitCommand(command + " --help")).out;
      StringRef example = StringRef(help).split("Example:").second.trim();
      EXPECT_THAT(example.str(), ::testing::StartsWith("gpurepro " + command));
      EXPECT_THAT(manual.out, HasSubstr(example.str()));
      ++commands;
    }
  }
  EXPECT_GE(commands, 20U);
  EXPECT_THAT(manual.out, HasSubstr("--source-dir DIR"));
}

TEST_F(Installation, ShellsComplete) {
  rootOf("cuda@12.9");
  auto bash = [&](const std::string &typed, const std::string &word) {
    return shell({"bash", "-c", R"(. moved/share/bash-completion/completions/gpurepro
      COMP_LINE=$0 COMP_POINT=${#0} && _gpurepro gpurepro "$1" && echo "${COMPREPLY[@]}")",
                  typed, word})
        .out;
  };
  EXPECT_EQ(bash("gpurepro red", "red"), "reduce\n");
  EXPECT_EQ(bash("gpurepro cache ", ""), "show prune\n");
  EXPECT_EQ(bash("gpurepro -o scan cache prune --old", "--old"), "--older-than\n");
  EXPECT_EQ(bash("gpurepro --toolchain cuda@12.9", "@12.9"), "@12.9.86\n");
  EXPECT_EQ(bash("gpurepro kernels show less_ui64", "less_ui64"), "less_ui64_i1\n");
  EXPECT_EQ(bash("gpurepro capture -- nvcc --ar", "--ar"), "\n");
  EXPECT_THAT(shell({"fish", "-c",
                     "source moved/share/fish/vendor_completions.d/gpurepro.fish; complete -C "
                     "'gpurepro cache '"})
                  .out,
              AllOf(HasSubstr("show\n"), HasSubstr("prune\n")));
  // Outside its line editor, zsh has no compadd.
  EXPECT_EQ(shell({"zsh", "-c", R"(compadd() { print ${(P)2} }; words=(gpurepro cache '') CURRENT=3
                   fpath=(moved/share/zsh/vendor-completions); autoload _gpurepro; _gpurepro)"})
                .out,
            "show prune\n");
}

TEST_F(Installation, OutputThatCannotBeWrittenIsAFailure) {
  Ran ran = shell({"sh", "-c", "gpurepro kernels list >/dev/full"});
  EXPECT_EQ(ran.status, 1);
  EXPECT_THAT(ran.err, HasSubstr("standard output"));
}

} // namespace
} // namespace gpurepro::test
