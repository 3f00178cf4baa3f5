#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Names what changed and what gets around it, for a bisected case, in `subject.explanation`.
Error explain(Session &session, Case &subject);

/// What kind of trouble a bisected case is. `isInterfaceChange` says that a release announced the
/// change, or that the headers alone bring it.
Nature natureOf(const Case &subject, bool isInterfaceChange);

/// A digest of the results that an explanation rests on.
std::string explanationInputs(const Case &subject);

} // namespace gpurepro
