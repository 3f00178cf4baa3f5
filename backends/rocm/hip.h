#pragma once

#include "backends/invocation.h"

namespace gpurepro {

/// The flags that point a clang at this toolchain's HIP headers and device libraries.
Expected<Strings> hipSetup(const Toolchain &toolchain);

/// What this ROCm release's hipcc puts before the user's flags. hipcc cannot be made to run
/// another clang, so a paired toolchain calls that clang with these.
Strings hipccDefaults(const Command &command, const Toolchain &toolchain);

} // namespace gpurepro
