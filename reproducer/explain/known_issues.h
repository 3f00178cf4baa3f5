// What is on public record about a failure. It is cited, never taken for a measurement.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

struct KnownIssue {
  const char *message; ///< A piece of the diagnostic.
  Role driver;
  const char *fact;
  /// A script that stands in for `wrapped`, and calls the real one as `<its own name>.real`.
  std::optional<Role> wrapped;
  const char *wrapper = nullptr;
  const char *wrapperDoes = nullptr;
};

const KnownIssue *findKnownIssue(const Case &subject);

/// Where a case's folder and bundle hold the wrapper.
std::string wrapperPath(const KnownIssue &issue);

} // namespace gpurepro
