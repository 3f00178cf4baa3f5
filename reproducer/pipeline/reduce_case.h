#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Reduces a reproduced case's job, going on from an earlier reduction, and then the failing
/// stage's own input. Saves the case at every step.
Error reduceCase(Session &session, Case &subject);

/// Keeps the failing stage's input, unless the case has it already.
Error isolateCase(Session &session, Case &subject);

/// True when the reduction ran to its end, held to the good side of the nearest boundary.
bool isReduced(const Case &subject);

/// True when the toolchain that last reproduced the case is here, and the user has not ruled it
/// out.
bool reproducesHere(Session &session, const Case &subject);

} // namespace gpurepro
