#pragma once

#include "reproducer/diagnostics/signature.h"
#include "reproducer/steps/reduce/pass.h"

namespace gpurepro::reducer {

/// Big first cuts: keep no function at all, or only the function that `hint` points at.
Expected<EditSet> ptxShortcuts(const Job &job, const Signature &hint);
Passes ptxPasses();

} // namespace gpurepro::reducer
