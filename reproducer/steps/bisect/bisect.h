// Search on the small job, confirm on the original. Where the original is slow, the search runs the
// reduced input, and only the two ends of each boundary run the original:
//
//   release    12.0  12.2  12.4  12.6  12.8  13.0
//   reduced    fail        fail  fail  pass  pass
//   original   fail              fail  pass          so the boundary is 12.6 | 12.8
//
// If the original disagrees at either end, the reduced input's verdicts are dropped, and the search
// goes on with the original.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

enum class Scope {
  Refresh, ///< Only the toolchains of the stored timeline.
  Search,  ///< The user's toolchains, or else every release that can be had.
};

/// Gets the reduced input's boundaries, before the slow runs that confirm them on the original.
using OnLikelyBoundary = std::function<void(const Bisection &)>;

/// Finds where a reproduced case's failure came and went, and fills in `subject.bisection`. Stored
/// verdicts that still hold are kept and not run again, so a narrower search loses none of them.
Error bisect(Session &session, Case &subject, Scope scope, const OnLikelyBoundary &onLikely = {});

/// True when a toolchain, a system header or a limit has changed since the timeline was made.
bool isBisectionOutdated(Session &session, const Case &subject);

} // namespace gpurepro
