#pragma once

#include "reproducer/diagnostics/signature.h"
#include "reproducer/diagnostics/tool.h"

namespace gpurepro {

enum class DumpKind { Mlir, MlirReproducer, LlvmIr, Ptx, Source };
constexpr auto spellings(DumpKind) {
  return std::array{"mlir", "mlir-reproducer", "llvm-ir", "ptx", "source"};
}

/// IR or source that was printed with a failure, unwrapped.
struct Dump {
  DumpKind kind = DumpKind::Mlir;
  std::string text;
  bool cutOff = false;

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("text", self.text);
    field("cut_off", self.cutOff);
  }
};

/// A compiler command, passing or not.
struct LoggedCommand {
  Strings argv;
  std::string folder;
  std::string source;
  Strings archs;
  std::string output;

  static void fields(auto &self, auto field) {
    field("argv", self.argv);
    field("folder", self.folder);
    field("output", self.output);
  }
};

/// A Signature and everything else that the log shows about the failure. Unknown fields are empty.
struct Failure {
  Signature signature;
  Vendor vendor = Vendor::Cuda;
  Tool tool = Tool::Nvcc;     ///< The program whose diagnostic it is.
  std::optional<Tool> driver; ///< What the build ran, where known.
  uint64_t line = 0;          ///< In the user's file, from 1.
  uint64_t count = 1;
  std::string source; ///< The file being compiled, as the log spells it.
  std::string target; ///< The output or Bazel label that the build system names.
  std::string folder; ///< Where the command ran.
  Strings archs;
  std::string kernel;
  /// Starts at the compiler, without any `cd`, `env`, sandbox or ccache before it.
  std::optional<Strings> command;
  /// How many arguments Bazel left off the end of `command`.
  unsigned skippedArguments = 0;
  /// Flags that the log shows apart from any command, as in CMake's compiler check.
  Strings flags;
  /// The releases that ran, most precise first: `cuda@13.0.88`, `rocm@6.4.1`, `llvm@19`.
  Strings toolchains;
  /// What the failing command printed, unwrapped, with the dumps left out.
  std::string output;
  std::vector<Dump> dumps;
  /// The signature's message plus the context that a reader needs: `error in vendor: X`.
  std::string headline;
  /// The file that `line` is in, where the log is an archive.
  std::string member;
  /// The GCC release that the log names, such as `gcc@14`.
  std::string hostCompiler;
  /// The command's other distinct errors.
  Strings otherErrors;
  /// For a link: the commands in the log that made its objects.
  std::vector<LoggedCommand> producers;

  const std::string &message() const { return headline.empty() ? signature.message : headline; }

  static void fields(auto &self, auto field) {
    field("signature", self.signature);
    field("backend", self.vendor);
    field("tool", self.tool);
    field("driver", self.driver);
    field("line", self.line);
    field("count", self.count);
    field("source", self.source);
    field("target", self.target);
    field("folder", self.folder);
    field("archs", self.archs);
    field("kernel", self.kernel);
    field("command", self.command);
    field("skipped_arguments", self.skippedArguments);
    field("flags", self.flags);
    field("toolchains", self.toolchains);
    field("output", self.output);
    field("dumps", self.dumps);
    field("headline", self.headline);
    field("member", self.member);
    field("host_compiler", self.hostCompiler);
    field("other_errors", self.otherErrors);
    field("producers", self.producers);
  }
};

} // namespace gpurepro
