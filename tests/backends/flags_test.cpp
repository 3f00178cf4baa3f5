#include "backends/drivers/options.h"
#include "backends/drivers/sanitize.h"
#include "tests/support/harness.h"

#include <random>

namespace gpurepro::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

Command command(Role role, StringRef line) { return {role, splitCommand(line)}; }

std::string sanitized(Role role, StringRef line, Isolation isolation = Isolation::Namespaces) {
  return shellJoin(sanitize(command(role, line), isolation).command.args);
}

TEST(Architectures, AreReadInEverySpelling) {
  EXPECT_THAT(architecturesOf(command(Role::Nvcc,
                                      "-gencode arch=compute_70,code=sm_70 "
                                      "--generate-code=arch=compute_80,code=[compute_80,sm_80]")),
              ElementsAre("sm_70", "compute_80", "sm_80"));
  EXPECT_THAT(architecturesOf(command(Role::Nvcc, "-arch compute_80 -code sm_80,sm_86")),
              ElementsAre("sm_80", "sm_86"));
  EXPECT_THAT(architecturesOf(command(Role::Hipcc, "--offload-arch=gfx90a:xnack+,gfx1030")),
              ElementsAre("gfx90a:xnack+", "gfx1030"));
}

TEST(Architectures, AreDroppedFromInsideAList) {
  Command both = command(Role::Nvcc, "-gencode=arch=compute_80,code=[compute_80,sm_80] -gencode "
                                     "arch=compute_90,code=sm_90 -c a.cu");
  EXPECT_EQ(shellJoin(keepArchitectures(both, {"sm_80"}).args),
            "-gencode=arch=compute_80,code=sm_80 -c a.cu");
}

TEST(Sanitize, DropsWhatLoadsRunsReadsOrWrites) {
  EXPECT_EQ(sanitized(Role::Nvcc, "--run -ccbin /tmp/evil --options-file x -MF /tmp/f -I/etc -I "
                                  "../up -include /etc/passwd -c a.cu -o /tmp/out"),
            "-c a.cu -o output");
  EXPECT_EQ(
      sanitized(Role::Nvcc,
                "-Xcompiler -fPIC,-fplugin=x.so,-wrapper,sh,-B,bin,@file,-o,x -Xptxas -O1,-o,x"),
      "-Xcompiler -fPIC -Xptxas -O1");
  EXPECT_EQ(sanitized(Role::Clang, "-Xclang -load -Xclang x.so -mllvm -load=x.so -fpass-plugin=x "
                                   "--config x -Xarch_device -fplugin=x -O2"),
            "-O2");
  EXPECT_EQ(sanitized(Role::Fatbinary, "--image=profile=sm_80,file=/etc/passwd --create=../x"),
            "--create=output");
}

TEST(Sanitize, KeepsOnlyTheNameOfAHostCompiler) {
  EXPECT_EQ(sanitized(Role::Nvcc, "-ccbin=/opt/x/bin/clang-19"), "-ccbin=clang++-19");
  EXPECT_EQ(sanitized(Role::Nvcc, "-ccbin /usr/bin/g++"), "");
}

TEST(Sanitize, SendsDefinesPastTheShellInAHeader) {
  Sanitized safe =
      sanitize({Role::Nvcc, {"-DA=1", "-DB=$(touch f)", "-D", "C=\"x y\"", "-DF(a)=(a)"}},
               Isolation::Namespaces);
  EXPECT_THAT(safe.command.args, ElementsAre("-include", definesHeader, "-DA=1"));
  EXPECT_EQ(
      safe.defines,
      "#undef B\n#define B $(touch f)\n#undef C\n#define C \"x y\"\n#undef F\n#define F(a) (a)\n");
}

TEST(Sanitize, DropsUnknownFlagsOnlyWithoutNamespaces) {
  EXPECT_EQ(sanitized(Role::Nvcc, "--brand-new=3 -G"), "--brand-new=3 -G");
  EXPECT_EQ(sanitized(Role::Nvcc, "--brand-new=3 -G", Isolation::Landlock), "-G");
}

TEST(Sanitize, LeavesNothingForAShellAndIsIdempotent) {
  const Strings pieces = {"-Xcompiler", "-Xptxas",  "-Xclang", "-mllvm", "-D", "-I", "-o", "-arch",
                          "-O",         "-include", "-x",      "-W",     "-f", "=",  ",",  "a",
                          "3",          ";",        "$(x)",    "`x`",    "\"", "'",  "\n", "@",
                          "/",          "..",       "|",       "&",      ">",  "\\"};
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    Command given = {round % 2 ? Role::Nvcc : Role::Hipcc, Strings(1 + random() % 5)};
    for (std::string &word : given.args)
      for (unsigned count = 1 + random() % 3; count > 0; --count)
        word += pieces[random() % pieces.size()];
    Command safe = sanitize(given, Isolation::Namespaces).command;
    for (const std::string &word : safe.args) {
      ASSERT_EQ(word.find_first_of(";$`\"'\n|&>\\"), std::string::npos) << shellJoin(given.args);
      // A word that starts so names a response file.
      ASSERT_FALSE(word.starts_with('@')) << shellJoin(given.args);
    }
    Sanitized again = sanitize(safe, Isolation::Namespaces);
    ASSERT_EQ(again.command.args, safe.args) << shellJoin(given.args);
    ASSERT_THAT(again.dropped, IsEmpty());
  }
}

} // namespace
} // namespace gpurepro::test
