// Reducing CUDA and HIP.
//
// A real compile of a GPU source takes seconds, nearly all of it in headers and in stages that do
// not fail. So the search runs on a model: preprocessed text, given straight to the failing stage.
// The slicer cuts it to some hundreds of tokens, and the fine passes go on from there. What they
// find is put back among real includes and confirmed with the real driver; where the two disagree,
// the search backs up to the last step on which they agreed.
#pragma once

#include "reproducer/steps/reduce/search.h"

namespace gpurepro::reducer {

/// One nvcc, hipcc or clang command on one source file.
bool isSourceJob(const Job &job);

enum class Testing {
  FailingStage, ///< On the first architecture. This reduces the flags too.
  WholeCommand,
};

/// Leaves its result in `confirmed`, whose oracle is the real one. False where this way of testing
/// does not show the failure.
Expected<bool> reduceSource(Reduction &reduction, Search &confirmed, Testing testing);

} // namespace gpurepro::reducer
