#pragma once

#include "backends/support/clock.h"
#include "reproducer/steps/reduce/reduce.h"

#include <atomic>

namespace gpurepro::reducer {

/// What the parts of one reduction share.
struct Reduction {
  Session &session;
  ReduceRequest request;
  Stopwatch clock;
  /// In seconds on `clock`.
  double deadline = request.seconds;
  std::atomic<size_t> tests = 0;
  /// Set when the budget stopped work that was left to do.
  std::atomic<bool> cutShort = false;

  bool outOfTime() {
    if (clock.seconds() > deadline)
      cutShort = true;
    return cutShort;
  }
};

} // namespace gpurepro::reducer
