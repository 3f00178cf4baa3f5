// PTX for a diagnostic about an instruction. Only ptxas knows an instruction's valid forms, so it
// is asked: one file holds many guesses, and the guess that draws the log's diagnostic is kept.
#pragma once

#include "backends/support/text.h"

#include <optional>

namespace gpurepro {

/// A module with `declarations`, and a kernel of that name whose body is `body`.
std::string ptxModule(StringRef version, StringRef target, StringRef declarations, StringRef kernel,
                      StringRef body);

/// One statement a line, for an instruction (`dp4a`, `cp.async`) or a modifier (`.bf16`).
Strings guessStatements(StringRef feature);

/// The registers that guessed statements use.
extern const char *const guessRegisters;

/// The line of `probe` whose first diagnostic in `output` is `message`, if possible its only one.
std::optional<std::string> statementThatDraws(StringRef probe, StringRef output, StringRef message);

} // namespace gpurepro
