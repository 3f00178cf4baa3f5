#pragma once

#include "reproducer/case/case.h"

namespace gpurepro {

/// Where compiling the original is slow, cuts it down to what the failing kernel uses, and keeps
/// that as the case's draft. No good toolchain is needed, so this can come before the bisection.
Error reduceCoarsely(Session &session, Case &subject);

enum class Start {
  FromLastResult,
  Anew,      ///< From the case's draft if that can be resumed, else from the original.
  FromDraft, ///< As `Anew`, but nothing is done unless the draft can be resumed.
};

using SaveCase = llvm::function_ref<Error(const Case &)>;

/// Reduces a reproduced case's job, and then the failing stage's own input. Saves the case at every
/// step. A finished reduction stays in the case until the next one has finished.
Error reduceCase(Session &session, Case &subject, Start start, SaveCase save);

/// Keeps the failing stage's input on the toolchain of `reproduction`, unless the case has it.
Error isolateCase(Session &session, Case &subject, const Sample &reproduction);

/// True when the reduction finished, between today's bad and good toolchains.
bool isReduced(Session &session, const Case &subject);

/// True when the toolchain that last reproduced the case is here, and the user has not ruled it
/// out.
bool reproducesHere(Session &session, const Case &subject);

} // namespace gpurepro
