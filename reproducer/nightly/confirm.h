// Decides a cell's result from its first run, repeating the run where one is not enough.
#pragma once

#include "reproducer/nightly/history.h"

namespace gpurepro::nightly {

/// What is known of a cell before it runs.
struct Expectation {
  /// The cell's current failure. It is not confirmed again.
  std::optional<Signature> failing;
  /// The failure that a saved case was saved for.
  std::optional<Signature> saved;
  bool wasFlaky = false;
  bool sameKey = false;
  bool quotesSource = false;
};

/// Runs the cell again without the cache.
using RunAgain = llvm::function_ref<Expected<Outcome>()>;

/// Sets the cell's result. Reruns a new failure to confirm it, and reruns a pass if the cell has
/// crashed or been flaky before.
Error confirmResult(Cell &cell, Outcome first, const Expectation &expected, RunAgain runAgain);

/// True when the toolchain does not know the architecture, whatever the input.
bool refusesArchitecture(const Outcome &outcome);

} // namespace gpurepro::nightly
