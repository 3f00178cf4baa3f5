// What is going on, on standard error. Safe to call from any thread.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace gpurepro::progress {

/// A line that stays.
void note(llvm::StringRef line);
/// Says what is being done now, with the time spent and left. An empty line clears it. A terminal
/// shows it in place, and a pipe gets it as a plain line every ten seconds.
void status(llvm::StringRef line);

} // namespace gpurepro::progress
