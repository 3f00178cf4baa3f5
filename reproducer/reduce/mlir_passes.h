#pragma once

#include "backends/process/worker.h"
#include "reproducer/reduce/pass.h"

namespace gpurepro::reducer {

/// For IR that the worker cannot read, such as a private dialect's own syntax, they offer the
/// edits of plain text instead.
Passes mlirPasses(Workers &workers, const std::string &source);

} // namespace gpurepro::reducer
