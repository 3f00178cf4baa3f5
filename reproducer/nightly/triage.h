// Takes each new failure, once, through bisect, reduce, explain and report.
#pragma once

#include "reproducer/nightly/compare.h"
#include "reproducer/nightly/rows.h"

namespace gpurepro::nightly {

/// Investigates the night's new failures, the most widespread first, and writes their cases under
/// `settings.outputFolder`. Failures not reached in `budget` seconds stay open for the next night.
Error triage(const Settings &settings, double budget, const Rows &rows, const Night &night,
             History &history);

} // namespace gpurepro::nightly
