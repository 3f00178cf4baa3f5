// A scan's results in the documented format of `--json`.
#pragma once

#include "backends/support/json.h"
#include "reproducer/log/scan.h"

namespace gpurepro {

json::Value contractJson(const Failure &failure);
json::Object contractJson(const ScanResult &result, Commands commands);
/// A `compile_commands.json` of the commands that have a source.
json::Value compilationDatabase(const std::vector<LoggedCommand> &commands);

} // namespace gpurepro
