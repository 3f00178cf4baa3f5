// Takes each new failure, once, through bisect, reduce, explain and report.
#pragma once

#include "reproducer/nightly/compare.h"
#include "reproducer/nightly/rows.h"

namespace gpurepro::nightly {

/// Fills the dossiers of the night's new failures, the most widespread first, with cases under
/// `settings.outputFolder`. Those that `budget` seconds do not reach stay open for the next night.
Error triage(const Settings &settings, double budget, const Rows &rows, const Night &night,
             Ledger &ledger);

} // namespace gpurepro::nightly
