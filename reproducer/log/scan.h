// From a log, however it was saved or pasted, to what failed in it. Runs nothing.
#pragma once

#include "backends/support/files.h"
#include "reproducer/log/failure.h"

namespace gpurepro {

/// Failures that are not the GPU toolchain's, with one cause.
struct OtherFailure {
  std::string message;
  uint64_t count = 1;
};

struct ScanResult {
  std::vector<Failure> failures;
  std::vector<OtherFailure> otherFailures; ///< The most frequent first.
  /// The other failures that may still be a GPU toolchain's. The log may not show that hipcc built
  /// a
  /// `.cpp` file, and a toolkit may be the cause of a host compiler's or linker's error.
  std::vector<Failure> undecided;
  Strings toolchains;
  std::vector<LoggedCommand> commands; ///< Only with `Commands::List`.
  Strings archs;                       ///< Those configured, and those of `commands`.
  uint64_t gpuObjects = 0;             ///< That the build system says it built.
  std::string opening; ///< As it came; that is where a build says whose it is, and where it runs.
};

enum class Commands { Skip, List };

/// `-` is standard input. A missing, empty or binary file is `BadInput`.
Expected<ScanResult> scanLog(const Path &path, Commands commands = Commands::Skip);
ScanResult scanText(StringRef text, Commands commands = Commands::Skip);

} // namespace gpurepro
