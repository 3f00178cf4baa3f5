// From a report to a Failure: whose it is, and all that the log shows of it.
#pragma once

#include "reproducer/log/history.h"
#include "reproducer/log/reports.h"
#include "reproducer/log/tally.h"

namespace gpurepro {

/// Adds `report` to `tally` as a GPU failure or as another, or drops it as an echo.
void recordReport(CompilerReport report, const Window &window, const CommandHistory &history,
                  StringRef member, Tally &tally);

} // namespace gpurepro
