// One set of recognizers reads both users' logs and our own replays.
#pragma once

#include "backends/process/process.h"
#include "reproducer/diagnostics/signature.h"
#include "reproducer/diagnostics/tool.h"

namespace gpurepro {

struct Diagnosis {
  Signature root;
  /// The messages of the errors after the root that are not just its echoes.
  Strings otherErrors;
  /// The lines that say why the root is an error: `argument types are: (float2 *, float2)`, or
  /// `candidate function not viable: ...`. Two errors with the same message may differ in these.
  Strings details;
  /// The root's message with what else tells a reader what happened: `error in vendor: X`.
  std::string headline;
  /// The program whose diagnostic it is, and the one that ran it, where the text tells.
  std::optional<Tool> tool;
  std::optional<Tool> driver;
  /// Set where the text alone proves that a GPU toolchain failed.
  std::optional<Vendor> vendor;
  std::string arch;
  /// The file that the compiler says it was compiling.
  std::string source;
  /// False when the message is a guess, or only a driver's word that a step failed.
  bool recognized = false;
  /// True when the cause is the machine or the host's linker, whoever ran into it.
  bool hostFault = false;
  size_t lineIndex = 0; ///< Of the root within the output, from 0.
  size_t repeats = 1;   ///< How often the root's very line was printed.
};

/// Reads what a program printed before it ended with `status`, which is not a success. Output that
/// no recognizer knows still gives a Signature. Thread-safe, and cheap enough for every test of a
/// reduction.
Diagnosis diagnose(StringRef output, ExitStatus status);
Diagnosis diagnoseLines(const std::vector<StringRef> &lines, ExitStatus status);

} // namespace gpurepro
