#pragma once

#include "reproducer/steps/report/tracker.h"

namespace gpurepro {

/// What the bundle's scripts run, and what that printed.
struct Shown {
  /// Null when the bundle holds no input; `whyNoInput` then says why.
  const Job *job = nullptr;
  std::string whyNoInput;
  /// The failing stage alone, where it is another job.
  const Job *stageJob = nullptr;
  std::string output;
  std::string hostCompiler;
  /// Where the toolchain came from, which its scrubbed folder no longer tells.
  std::string source;
  /// The toolkit libraries whose headers the original input includes.
  std::vector<const ToolkitLibrary *> originalLibraries;
};

std::string issueTitle(const Case &subject, Tracker tracker);

/// Markdown in which all text from a log or a compiler stays text, within GitHub's limit on size.
std::string issueText(const Case &subject, Tracker tracker, const Shown &shown);

} // namespace gpurepro
