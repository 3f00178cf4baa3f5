#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Finds where a reproduced case's failure came and went, and fills in `subject.bisection`.
Error bisect(Session &session, Case &subject);

/// True when the case's bisection chose among the releases that a new one would, and each still
/// gives its verdict. A folder may have been rebuilt since, so one with a folder in it never is.
Expected<bool> isBisectionCurrent(Session &session, const Case &subject);

/// How to run a case for a verdict that a boundary or a workaround will rest on.
Sampling confirmingRuns(const Session &session, const Case &subject);

} // namespace gpurepro
