#include "tests/support/cases.h"

#include <fstream>
#include <thread>

namespace gpurepro::test {
namespace {

using Capture = CaseTest;

TEST_F(Capture, PassesOnOutputArgumentsAndStatusUnchanged) {
  Ran ran = gpurepro({"capture", "--", "sh", "-c", "printf '<%s>' \"$@\"; echo err >&2; exit 7",
                      "sh", "[a,b]", "", "-o", "--", "--json"});
  EXPECT_EQ(ran.status, 7);
  EXPECT_EQ(ran.out, "<[a,b]><><-o><--><--json>");
  EXPECT_EQ(ran.err, "err\n");
  EXPECT_FALSE(isFolder(path("gpurepro-out")));
  EXPECT_EQ(gpurepro({"capture", "--", "no-such-compiler"}).status, 127);
}

TEST_F(Capture, AHangBecomesACaseWithItsStage) {
  Ran ran = gpurepro({"capture", "--timeout", "8", "--", rootOf("cuda@12.0") + "/bin/nvcc",
                      "-arch=sm_80", "-c", stored("cicc-page-aligned-hang") / "page.cu"});
  EXPECT_EQ(ran.status, 124);
  json::Value result = line({"replay", listFolder(path("gpurepro-out")).at(0), "--offline"});
  EXPECT_EQ(at(result, "failure.kind"), "hang");
  EXPECT_EQ(at(result, "stage"), "cicc");
  EXPECT_EQ(at(result, "reproduced_on"), "cuda@12.0.76");
}

TEST_F(Capture, AMemoryBlowUpBecomesACase) {
  write("big.hip",
        "template <int N, class T> struct Twice : Twice<N - 1, T *>, Twice<N - 1, T (*)()> {};\n"
        "template <class T> struct Twice<0, T> {};\nTwice<30, int> huge;\n");
  gpurepro({"capture", "--memory", "200", "--", "clang++-22", "-x", "hip", "-nogpuinc", "-nogpulib",
            "--offload-arch=gfx90a", "--cuda-device-only", "-S", "big.hip"});
  json::Value result =
      line({"replay", listFolder(path("gpurepro-out")).at(0), "--toolchain", "llvm@22"});
  EXPECT_EQ(at(result, "failure.kind"), "oom");
  EXPECT_EQ(at(result, "stage"), "clang-frontend");
}

class Interrupt : public CaseTest, public ::testing::WithParamInterface<const char *> {};

TEST_P(Interrupt, LeavesNoCompilerRunningAndTheCaseWhole) {
  std::string name = std::string("hangs_until_") + GetParam() + "_" + std::to_string(::getpid());
  write(name + ".cu", must(readFile(stored("cicc-page-aligned-hang") / "page.cu")));
  gpurepro(
      {"capture", "--timeout", "1", "--", rootOf("cuda@12.0") + "/bin/nvcc", "-c", name + ".cu"});
  Path folder = listFolder(path("gpurepro-out")).at(0);
  std::string before = textUnder(folder);
  auto compilerRuns = [&] {
    return std::ranges::any_of(globPaths("/proc/[0-9]*/cmdline"), [&](const Path &file) {
      std::string words;
      std::getline(std::ifstream(file), words);
      return words.find("cicc") != std::string::npos && words.find(name) != std::string::npos;
    });
  };
  std::jthread signaller([&] {
    for (int waited = 0; waited < 600 && !compilerRuns(); ++waited)
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    run({"sh", "-c", std::string("kill -") + GetParam() + " $(cat pid)"});
  });
  Ran ran = run({"sh", "-c", "echo $$ > pid; exec \"$@\"", "sh", gpureproProgram(), "replay",
                 folder, "--timeout", "100", "--offline"});
  EXPECT_EQ(ran.status, StringRef(GetParam()) == "INT" ? 130 : 137);
  for (int waited = 0; waited < 50 && compilerRuns(); ++waited)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_FALSE(compilerRuns());
  EXPECT_EQ(textUnder(folder), before);
}

INSTANTIATE_TEST_SUITE_P(Signals, Interrupt, ::testing::Values("INT", "KILL"),
                         [](const auto &info) { return info.param; });

} // namespace
} // namespace gpurepro::test
