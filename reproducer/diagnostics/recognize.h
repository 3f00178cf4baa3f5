// One set of recognizers reads both users' logs and our own replays.
#pragma once

#include "backends/process/process.h"
#include "reproducer/diagnostics/signature.h"

namespace gpurepro {

struct Diagnosis {
  Signature root;
  /// The messages of the errors after the root that are not just its echoes.
  Strings otherErrors;
};

/// Reads what a program printed before it ended with `status`, which is not a success. Output that
/// no recognizer knows still gives a Signature. Thread-safe, and cheap enough for every test of a
/// reduction.
Diagnosis diagnose(StringRef output, ExitStatus status);

} // namespace gpurepro
