// From a cell's first run to its result, with as many more runs as that takes.
#pragma once

#include "reproducer/nightly/ledger.h"

namespace gpurepro::nightly {

/// What is known of a cell before it runs.
struct Expectation {
  /// The failure that it has been giving, which needs no confirming.
  std::optional<Signature> failing;
  /// The failure that a saved case was saved for.
  std::optional<Signature> saved;
  bool wasFlaky = false;
  bool sameKey = false;
  bool quotesSource = false;
};

/// Runs the cell once more, past the cache.
using RunAgain = llvm::function_ref<Expected<Outcome>()>;

/// Sets the cell's result. A failure is confirmed, and so is a pass where a crash might hide.
Error settle(Cell &cell, Outcome first, const Expectation &expected, RunAgain runAgain);

/// True when the toolchain does not know the architecture, whatever the input.
bool refusesArchitecture(const Outcome &outcome);

} // namespace gpurepro::nightly
