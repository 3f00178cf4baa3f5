// Turns a compiler report into a Failure: its tool, command, source, versions and dumps.
#pragma once

#include "reproducer/log/history.h"
#include "reproducer/log/reports.h"
#include "reproducer/log/tally.h"

namespace gpurepro {

/// Adds `report` to `tally` as a GPU failure or another failure, or drops it as a repeat.
void recordReport(CompilerReport report, const Window &window, const CommandHistory &history,
                  StringRef member, Tally &tally);

} // namespace gpurepro
