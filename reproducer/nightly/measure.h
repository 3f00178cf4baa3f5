// Runs the cells that have changed since the history recorded them.
#pragma once

#include "reproducer/log/scan.h"
#include "reproducer/nightly/history.h"
#include "reproducer/nightly/rows.h"

namespace gpurepro::nightly {

/// Part `index` of `count`, from 1. A row and all its cells go to one shard.
struct Shard {
  unsigned index = 1;
  unsigned count = 1;

  bool takes(size_t row) const { return row % count == index - 1; }
};

/// Runs the kernels and cases. What cannot run goes in `Results::missing`; only an interrupt is an
/// error.
Expected<Results> measure(Session &session, const Config &config, const Rows &rows,
                          const History &history, Shard shard);

/// Adds a failing cell for each failure in the configured build logs.
Error addLogFailures(const Config &config, Results &results);

/// The failure from which `addLogFailures` made `cell`, or null if the log no longer shows it.
const Failure *findLogFailure(const ScanResult &scanned, const Cell &cell);

} // namespace gpurepro::nightly
