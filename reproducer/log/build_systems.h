// The second layer of scanning: what build systems print around the commands that they run.
#pragma once

#include "backends/process/process.h"
#include "reproducer/diagnostics/pattern.h"
#include "reproducer/log/command_line.h"
#include "reproducer/log/window.h"

namespace gpurepro {

enum class BuildEvent {
  Ignore,
  Enter, ///< `folder` is now the current one.
  Leave,
  Building,  ///< A `target` in a GPU `language` was started.
  FailsNext, ///< A job failed; its command and output follow.
  Checks,    ///< CMake's message follows, which may hold a whole failed build.
  Failed,    ///< A job failed; its output came before, perhaps among that of others.
  Cause,     ///< The cause of a failure outside the compilers.
  Complaint, ///< Reported only if the log holds nothing more specific.
};

/// The groups of `pattern` fill the BuildJob: `target`, `source`, `command`, `code`, `death`.
struct BuildRule {
  const char *cues;
  Pattern pattern;
  BuildEvent event;
};
const PatternTable<BuildRule> &buildTable();

/// A step of the build that failed.
struct BuildJob {
  size_t index = 0; ///< The line that reports the failure.
  std::string description;
  std::string target;
  std::string source;
  std::string folder;
  ExitStatus status{Ending::Exited, 1};
  std::optional<CommandLine> command;
  /// The log shows the command, and it does not run a GPU tool.
  bool hostCommand = false;
  /// The compiler that CMake checked, and the flags of that check.
  std::string compiler;
  Strings flags;
  /// The language that the build system announced for the target.
  std::optional<Vendor> language;
  /// The job's output, if the build system prints it in one piece.
  Span output;

  /// Set if the job is known to have run a GPU toolchain.
  std::optional<Vendor> vendor() const;
};

BuildJob readJob(const Window &window, size_t index, BuildEvent event, const Match &match,
                 StringRef folder);

/// True for a line that the build system or shell printed between the outputs of commands.
bool separatesOutputs(StringRef line);
/// Joins line `index` and its backslash continuations, and moves `index` to the last of them.
std::string continuedLine(const Window &window, size_t &index);

} // namespace gpurepro
