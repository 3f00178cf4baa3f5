// Where a failure is best reported, and what that tracker asks for.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

enum class Tracker { TensorFlow, Llvm, Rocm, Nvidia, Generic };
constexpr auto spellings(Tracker) {
  return std::array{"tensorflow", "llvm", "rocm", "nvidia", "generic"};
}

/// What an issue can say.
enum class Topic {
  Summary,
  Repro,
  Output,
  Timeline,
  Cause,
  Workarounds,
  Assumptions,
  IssueType,
  Release,
  Origin,
  System,
  Gpu,
  HostCompiler,
  Component,
  Unknown, ///< Only the user knows; the field is left for them.
};

struct TrackerForm {
  const char *audience;
  const char *repository; ///< On GitHub; null where it is elsewhere, or unknown.
  const char *titlePrefix;
  std::vector<std::pair<const char *, Topic>> fields;
};

const TrackerForm &formOf(Tracker tracker);

/// A compiler's bug goes to its makers. What was removed on purpose, or never allowed, goes to the
/// project that still uses it.
Tracker suggestTracker(const Case &subject);

} // namespace gpurepro
