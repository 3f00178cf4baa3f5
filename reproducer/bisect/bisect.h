#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Finds where a reproduced case's failure came and went, and fills in `subject.bisection`.
Error bisect(Session &session, Case &subject);

/// How to run a case for a verdict that a boundary or a workaround will rest on.
Sampling confirmingRuns(const Session &session, const Case &subject);

} // namespace gpurepro
