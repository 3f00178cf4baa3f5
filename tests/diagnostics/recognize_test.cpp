#include "reproducer/diagnostics/clue.h"
#include "reproducer/diagnostics/recognize.h"

#include <gmock/gmock.h>

#include <csignal>

namespace gpurepro {
namespace {

using enum FailureKind;
constexpr FailureKind plainError = FailureKind::Error;
constexpr ExitStatus exitOne{Ending::Exited, 1};
constexpr ExitStatus segfault{Ending::Signalled, SIGSEGV};

struct Example {
  const char *output;
  FailureKind kind;
  std::optional<Stage> stage;
  const char *message;
};

// clang-format off
const Example examples[] = {
  {"nvcc fatal   : Unsupported gpu architecture 'compute_70'", plainError, Stage::Driver, "Unsupported gpu architecture 'compute_70'"},
  {"ptxas a.ptx, line 3; error   : Unknown symbol 'x'\nptxas fatal   : Ptx assembly aborted due to errors", plainError, Stage::Ptxas, "Unknown symbol 'x'"},
  {"<unknown>:0: error: fatbinary exited with non-zero error code 256, output: fatbinary fatal   : Unknown option '-image'", plainError, Stage::Fatbinary, "Unknown option '-image'"},
  {"ptxas exited with non-zero error code 139, output: ", Crash, Stage::Ptxas, "ptxas exited with non-zero error code 139, output:"},
  {"nvlink error   : Undefined reference to 'f' in 'a.o'", plainError, Stage::Nvlink, "Undefined reference to 'f' in 'a.o'"},
  {"a.cu(1): warning #177-D: error: x\na.cu(74): error: no member \"Sum\"", plainError, {}, "no member \"Sum\""},
  {"C:\\My Code\\a.cu(7): error : identifier \"x\" is undefined [C:\\b\\a.vcxproj]", plainError, {}, "identifier \"x\" is undefined"},
  {"a.cu(37): error: Internal Compiler Error (codegen): \"layout!\"", Crash, Stage::Cicc, "Internal Compiler Error (codegen): \"layout!\""},
  {"Global variable initializer type is wrong!\ni32* @x\nerror: Broken module found, compilation aborted!", Crash, Stage::Cicc, "Broken module found, compilation aborted!"},
  {"Global is external, but has no linkage!\ni32* @x\nSegmentation fault", Crash, {}, "Global is external, but has no linkage!"},
  {"nvcc error   : 'cicc' died due to signal 11 (Invalid memory reference)", Crash, Stage::Cicc, "'cicc' died due to signal 11 (Invalid memory reference)"},
  {"nvcc error   : '\"$CICC_PATH/cicc\"' died due to signal 9 (Kill signal)", OutOfMemory, Stage::Cicc, "'\"$CICC_PATH/cicc\"' died due to signal 9 (Kill signal)"},
  {"Segmentation fault (core dumped)", Crash, {}, "Segmentation fault"},
  {"Killed", OutOfMemory, {}, "Killed"},
  {"LLVM ERROR: out of memory", OutOfMemory, {}, "out of memory"},
  {"fatal error: error in backend: no libcall\nclang: error: clang frontend command failed with exit code 70", Crash, Stage::LlvmCodegen, "no libcall"},
  {"LLVM ERROR: no libcall", Crash, Stage::LlvmCodegen, "no libcall"},
  {"error: no conversion\nStack dump:\n0.\tProgram arguments: llc-18 a.ll", Crash, Stage::LlvmCodegen, "no conversion"},
  {"Stack dump:\n0.\tProgram arguments: clang -cc1\n2.\tOptimizer\nclang: error: unable to execute command: Segmentation fault", Crash, Stage::LlvmOpt, "unable to execute command: Segmentation fault"},
  {"a.hip:3:17: error: unsupported dynamic alloca", plainError, {}, "unsupported dynamic alloca"},
  {"error: <unknown>:0:0: in function f void (i32): unsupported dynamic alloca", plainError, {}, "unsupported dynamic alloca"},
  {"lld: error: <unknown>:0:0: local memory (9) exceeds limit", plainError, {}, "local memory (9) exceeds limit"},
  {"lld: error: undefined hidden symbol: f", plainError, Stage::Lld, "undefined hidden symbol: f"},
  {"llc: error: llc: a.ll:3:1: error: expected type", plainError, {}, "expected type"},
  {"RuntimeError: HIP error: invalid device function", Runtime, Stage::Launch, "invalid device function"},
  {"starting\nthe flux is unsupported here\nbye", plainError, {}, "the flux is unsupported here"},
};
// clang-format on

TEST(Diagnose, FindsTheRootOfEachForm) {
  for (const Example &example : examples) {
    SCOPED_TRACE(example.output);
    Signature root = diagnose(example.output, exitOne).root;
    EXPECT_EQ(root.kind, example.kind);
    EXPECT_EQ(root.stage, example.stage);
    EXPECT_EQ(root.message, example.message);
  }
}

TEST(Diagnose, EveryRuleCompiles) {
  for (const Rule &rule : ruleTable().rows)
    EXPECT_FALSE(rule.pattern.foundIn("all is well")) << rule.cues;
}

TEST(Diagnose, ASilentDeathIsBare) {
  for (ExitStatus status : {segfault, ExitStatus{Ending::Exited, 139}}) {
    Signature root = diagnose("ptxas info    : 0 bytes gmem\n", status).root;
    EXPECT_EQ(root.kind, Crash);
    EXPECT_TRUE(root.bare);
    EXPECT_EQ(root.signal, SIGSEGV);
  }
  EXPECT_EQ(diagnose("", {Ending::TimedOut}).root.kind, Hang);
  EXPECT_EQ(diagnose("", {Ending::OutOfMemory}).root.kind, OutOfMemory);
}

TEST(Diagnose, ADiagnosticBeforeASignalIsAnError) {
  Signature root = diagnose("ptxas a.ptx, line 1; fatal   : Unsupported .version", segfault).root;
  EXPECT_EQ(root.kind, plainError);
  EXPECT_EQ(root.signal, std::nullopt);
  EXPECT_EQ(root.file, "a.ptx");
}

TEST(Diagnose, BothFormsOfAStackGiveTheSameFrames) {
  std::string head = "Stack dump:\n0.\tProgram arguments: opt a.ll\n"
                     "1.\tRunning pass \"function(sroa<modify-cfg>)\" on module \"a.ll\"\n"
                     "2.\tRunning pass \"sroa<modify-cfg>\" on function \"f\"\n";
  for (const char *frames :
       {" #0 0x00007fef894b8786 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) (/l.so+0x4)\n"
        " #1 0x00007fef893e84b0 (/l.so+0x4de84b0)\n"
        " #2 0x00007fef896245e6 bool llvm::Pass<int, a<b> >::run(llvm::Function&) (/l.so+0x5)\n"
        " #3 0x00007fef896245e6 main (/opt+0x5)\n",
        "0  l.so 0x00007f77762b73c6 llvm::sys::PrintStackTrace(llvm::raw_ostream&, int) + 54\n"
        "1  libc.so.6 0x00007f7774e44472 abort + 211\n2  l.so 0x00007f77762b7a8b\n"
        "3  l.so 0x00007f77762b7a8b bool llvm::Pass<int, a<b>>::run(llvm::Function&) + 7\n"
        "4  opt  0x00005640d078d370 main + 1072\n"}) {
    Signature root = diagnose(head + frames, segfault).root;
    EXPECT_THAT(root.frames, testing::ElementsAre("llvm::Pass::run", "main"));
    EXPECT_EQ(root.pass, "sroa");
    EXPECT_EQ(root.function, "f");
    EXPECT_EQ(root.stage, Stage::LlvmOpt);
    EXPECT_TRUE(root.bare);
  }
}

TEST(Diagnose, ListsLaterErrorsButNotEchoes) {
  Diagnosis diagnosis = diagnose("a.cu(1): error: one\na.cu(2): error: one\na.cu(3): error: two\n"
                                 "3 errors detected in the compilation of \"a.cu\".\n",
                                 exitOne);
  EXPECT_THAT(diagnosis.otherErrors, testing::ElementsAre("two"));
}

TEST(ToolNamed, IgnoresFolderVersionAndExtension) {
  EXPECT_EQ(toolNamed("C:\\CUDA\\bin\\nvcc.exe"), Tool::Nvcc);
  EXPECT_EQ(toolNamed("/usr/bin/clang++-19"), Tool::Clang);
  EXPECT_EQ(toolNamed("ld.lld-22"), Tool::Lld);
  EXPECT_EQ(toolNamed("clang-offload-bundler-15"), Tool::Bundler);
  for (const char *other : {"g++", "clang-tidy", "triton", "nvcc.profile", ""})
    EXPECT_EQ(toolNamed(other), std::nullopt) << other;
}

TEST(CueFinder, FindsACueAtEveryOffset) {
  CueFinder finder;
  finder.add("hipcc", 0);
  finder.add("other|ptxas", 1);
  for (size_t before = 0; before < 20; ++before)
    for (size_t after = 0; after < 12; ++after) {
      auto padded = [&](const char *cue) {
        return std::string(before, '.') + cue + std::string(after, '.');
      };
      EXPECT_THAT(finder.rowsIn(padded("hipcc")), testing::ElementsAre(0));
      EXPECT_THAT(finder.rowsIn(padded("ptxas")), testing::ElementsAre(1));
      EXPECT_THAT(finder.rowsIn(padded("ptxa")), testing::IsEmpty());
    }
}

} // namespace
} // namespace gpurepro
