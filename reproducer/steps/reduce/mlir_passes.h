#pragma once

#include "backends/process/worker.h"
#include "reproducer/steps/reduce/pass.h"

namespace gpurepro::reducer {

/// Passes that edit MLIR in the worker. They fall back to plain text edits if the worker cannot
/// parse the IR, as with a private dialect's custom syntax.
Passes mlirPasses(Workers &workers, const std::string &source);

} // namespace gpurepro::reducer
