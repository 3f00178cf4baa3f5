#pragma once

#include "backends/invocation.h"

namespace gpurepro {

/// The flags that point a clang at this toolchain's HIP headers and device libraries.
Expected<Strings> hipSetup(const Command &command, const Toolchain &toolchain);

/// Defines, for each of the command's GPUs, a macro that older HIP headers need and clang 22
/// dropped.
Strings wavefrontSizeFlags(const Command &command);

/// What this ROCm release's hipcc puts before the user's flags. hipcc cannot be made to run
/// another clang, so a paired toolchain calls that clang with these.
Strings hipccDefaults(const Command &command, const Toolchain &toolchain);

} // namespace gpurepro
