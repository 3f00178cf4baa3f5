// LLVM IR is edited as text, because IR printed by the worker's LLVM would not parse in older
// releases. These passes make the large cuts first, since llvm-reduce needs one test for every
// attribute and operand that it removes.
#pragma once

#include "reproducer/diagnostics/signature.h"
#include "reproducer/steps/reduce/pass.h"

namespace gpurepro::reducer {

/// Cuts to the function that `hint` names.
EditSet irShortcuts(const Job &job, const Signature &hint);
Passes irPasses();

} // namespace gpurepro::reducer
