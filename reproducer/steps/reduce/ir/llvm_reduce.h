#pragma once

#include "reproducer/steps/reduce/search.h"

namespace gpurepro::reducer {

/// Runs the bad toolchain's llvm-reduce on the best job's source, with `search` as the test. Does
/// nothing if the toolchain has no llvm-reduce.
Error runLlvmReduce(Reduction &reduction, Search &search);

} // namespace gpurepro::reducer
