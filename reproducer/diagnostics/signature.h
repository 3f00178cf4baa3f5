// What makes two failures the same.
#pragma once

#include "backends/support/text.h"
#include "backends/toolchain/role.h"

namespace gpurepro {

enum class FailureKind { Error, Crash, Hang, OutOfMemory, Runtime };
constexpr auto spellings(FailureKind) {
  return std::array{"error", "crash", "hang", "oom", "runtime"};
}

/// Fields that the text does not show stay empty.
struct Signature {
  FailureKind kind = FailureKind::Error;
  std::optional<Stage> stage;
  /// The root diagnostic as printed, without its location, tool name and severity. For a crash
  /// that printed none, the line that reports the crash.
  std::string message;
  /// True when `message` says no more than that the program crashed, hung or was killed.
  bool bare = false;
  std::optional<int> signal;
  /// The innermost LLVM or MLIR pass that was running.
  std::string pass;
  /// The top named frames of the stack, innermost first, without the crash handler's own.
  Strings frames;
  /// Where the diagnostic points. A hint for the reducer, and never compared.
  std::string file;
  unsigned line = 0;
  std::string function;

  static void fields(auto &self, auto field) {
    field("kind", self.kind);
    field("stage", self.stage);
    field("message", self.message);
    field("bare", self.bare);
    field("signal", self.signal);
    field("pass", self.pass);
    field("frames", self.frames);
    field("file", self.file);
    field("line", self.line);
    field("function", self.function);
  }
};

/// `message` without folders and spelling suggestions, which the failure does not need.
std::string essentialMessage(StringRef message);

/// `signature` without the file and function that it points at, and with its essential message.
Signature essentialSignature(Signature signature);

/// `message` without what differs between runs of one bug: paths, addresses, temporary names,
/// counts, the tool's own version and assertion line numbers.
std::string comparableMessage(StringRef message);

/// True when nothing that both know differs.
bool sameFailure(const Signature &wanted, const Signature &seen);

/// `known` with its empty fields taken from `seen`, a replay that matched it.
Signature completeSignature(Signature known, const Signature &seen);

} // namespace gpurepro
