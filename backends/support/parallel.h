#pragma once

#include "backends/support/problem.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace gpurepro {

/// Calls `body(0)` to `body(count - 1)` on up to `threads` threads, starting them in order. After
/// a failure no more are started, and the first failure is returned. Calls may nest.
Error forEachIndex(size_t count, unsigned threads, llvm::function_ref<Error(size_t)> body);

} // namespace gpurepro
