// What is going on, on standard error. Safe to call from any thread.
#pragma once

#include "llvm/ADT/StringRef.h"

namespace gpurepro::progress {

/// A line that stays.
void note(llvm::StringRef line);
/// A line that the next one replaces. Shown on a terminal only; an empty one clears it.
void status(llvm::StringRef line);

} // namespace gpurepro::progress
