// Runs the cells that have changed since the ledger saw them.
#pragma once

#include "reproducer/nightly/ledger.h"
#include "reproducer/nightly/rows.h"

namespace gpurepro::nightly {

/// Part `index` of `count`, from 1. A row and all its cells go to one shard.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;

  bool takes(size_t row) const { return row % count == index - 1; }
};

/// The results of the kernels and cases. What cannot be run is a loss; only an interrupt is an
/// error.
Expected<Results> measure(Session &session, const Config &config, const Rows &rows,
                          const Ledger &ledger, Shard shard);

/// Adds a failing cell for each failure in the configured build logs.
Error addLogFailures(const Config &config, Results &results);

} // namespace gpurepro::nightly
