#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Names what changed and what gets around it, for a bisected case, in `subject.explanation`.
Error explain(Session &session, Case &subject);

/// A digest of the results that an explanation rests on.
std::string explanationInputs(const Case &subject);

/// The warning in a good release's `output` that announces the failure: it shares a name with the
/// diagnostic, or speaks of the architectures that the diagnostic refuses. Empty if there is none.
std::string findDeprecation(const Signature &signature, StringRef output);

} // namespace gpurepro
