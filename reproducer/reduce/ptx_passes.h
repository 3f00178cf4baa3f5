#pragma once

#include "reproducer/diagnostics/signature.h"
#include "reproducer/reduce/pass.h"

namespace gpurepro::reducer {

/// The longest steps first: no function at all, or only the one that `hint` points at.
Expected<Menu> ptxShortcuts(const Job &job, const Signature &hint);
/// Functions and variables, then blocks, instructions and declarations, then parameters.
Passes ptxPasses();

} // namespace gpurepro::reducer
