// The case as others may see it. Every report is made from this, the nightly's too.
//
// It is built up from what the failure needs, and nothing is copied from the log. The input is the
// reduced one, less its private text. Every quoted diagnostic comes from a replay of that very
// input.
#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

struct SharedCase {
  Case subject;
  /// Why `subject` has no input. Empty when it has one.
  std::string whyNoInput;
  /// A generated kernel as MLIR, source and assembly.
  Files kernelViews;
};

/// For an explained case that reproduces on `bad`. Fails if what is left no longer shows the
/// failure.
Expected<SharedCase> shareCase(Session &session, const Case &subject, const Toolchain &bad);

/// Once a report has been anonymized, later ones are too, unless the user asks for the source.
bool isAnonymized(const Settings &settings, const Case &subject);

/// The user and host names that the case gives away.
PrivateNames privateNamesOf(const Case &subject);

} // namespace gpurepro
