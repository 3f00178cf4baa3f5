// Makes a stranger's command safe to run. nvcc and hipcc hand their arguments to a shell, and
// every compiler has flags that load, run, read or write something.
#pragma once

#include "backends/drivers/command.h"
#include "backends/process/process.h"

namespace gpurepro {

/// The header that carries the defines which a shell would take apart.
constexpr const char *definesHeader = "command_line_defines.h";

struct Sanitized {
  Command command;
  /// The flags that were dropped, as written. Dependency-file and colour flags go unlisted.
  Strings dropped;
  /// When not empty, `command` includes `definesHeader`, which must get this text.
  std::string defines;
  /// The host compiler that the command named, where another will run in its place.
  std::string replacedHostCompiler;
};

/// Paths must already be relative to the working folder. Without namespaces, flags that the table
/// does not know are dropped too. A sanitized command comes through unchanged.
Sanitized sanitize(const Command &command, Isolation isolation);

/// True for a path inside the working folder that no shell or option parser takes for more.
bool isHarmlessPath(StringRef path);
/// True for a path in the system's include folders.
bool isSystemInclude(const Path &path);

} // namespace gpurepro
