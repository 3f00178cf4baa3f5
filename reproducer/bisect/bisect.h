#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

enum class Scope {
  Refresh, ///< Only the toolchains of the stored timeline.
  Search,  ///< The user's toolchains, or else every release that can be had.
};

/// Finds where a reproduced case's failure came and went, and fills in `subject.bisection`. Stored
/// verdicts that still hold are kept and not run again, so a narrower search loses none of them.
Error bisect(Session &session, Case &subject, Scope scope);

/// True when a toolchain, a system header or a limit has changed since the timeline was made.
bool isBisectionOutdated(Session &session, const Case &subject);

/// How to run a case for a verdict that a boundary or a workaround will rest on.
Sampling confirmingRuns(const Session &session, const Case &subject);

} // namespace gpurepro
