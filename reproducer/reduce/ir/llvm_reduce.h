#pragma once

#include "reproducer/reduce/search.h"

namespace gpurepro::reducer {

/// Runs the bad toolchain's own llvm-reduce on the search's source, with the search as its test.
/// Does nothing where the toolchain has none.
Error runLlvmReduce(Reduction &reduction, Search &search);

} // namespace gpurepro::reducer
