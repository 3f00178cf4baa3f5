// LLVM IR, edited as text: IR that the worker's LLVM printed would not parse in older releases.
// These passes take the long steps. llvm-reduce, which takes a test for each attribute and operand
// that it removes, then has little left to do.
#pragma once

#include "reproducer/diagnostics/signature.h"
#include "reproducer/reduce/pass.h"

namespace gpurepro::reducer {

/// Cuts to the function that `hint` names.
Menu irShortcuts(const Job &job, const Signature &hint);
/// Function bodies, then metadata and attributes, then instructions.
Passes irPasses();

} // namespace gpurepro::reducer
